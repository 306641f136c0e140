/* Two people walk towards each other past a lamp, and come to share their lights. */
#include <firefly/firefly.h>

#include <stdio.h>

int main(void)
{
    fly_error error;
    fly_stage *stage = fly_stage_create(NULL, &error);
    const fly_placed_light lamp = {.type = FLY_LIGHT_POINT, .position = {2, 2.5f, 1}, .power = {2, 1.6f, 1.1f}};
    fly_mood mood;
    if (!stage || fly_stage_set_practicals(stage, &lamp, 1, &error) || fly_mood_of_style("noir", &mood, &error) ||
        fly_stage_set_mood(stage, &mood, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    const fly_head dark = fly_head_plain((fly_material){.color = {0.12f, 0.06f, 0.04f}, .roughness = 0.6f}, 0.3f);
    const fly_camera camera = {{0, 1.5f, 7}, {0, 1.3f, 0}, {0, 1, 0}, 40, .aspect = 1.78f};
    const fly_stage_lighting *lighting = NULL;
    for (int frame = 0; frame < 300; frame++) {
        const float x = frame < 150 ? 3 - (float)frame / 60 : 0.5f;
        const fly_actor actors[] = {{{{-x, 1.6f, 0}, 0.11f}, {1, 0, 0}, 1.7f, 1, NULL, 0},
                                    {{{x, 1.7f, 0}, 0.11f}, {-1, 0, 0}, 1.8f, 0.5f, &dark, 0.5f}};
        lighting = fly_stage_update(stage, &(fly_stage_moment){frame / 60.0, camera, actors, 2, false}, &error);
    }
    for (size_t i = 0; lighting && i < lighting->light_count; i++) {
        const fly_stage_light *assigned = &lighting->lights[i];
        printf("%s light of %.2f serves %zu\n", fly_role_names[assigned->light.role],
               (double)assigned->light.intensity_at_subject, assigned->actor_count);
    }
    fly_stage_destroy(stage);
    return 0;
}
