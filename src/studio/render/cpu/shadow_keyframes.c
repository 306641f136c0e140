#include "studio/render/cpu/shadow_keyframes.h"

#include <glib.h>

#define LONGEST_STEP 0.55f /* between keyframes, in the light's own radii */

enum { LONGEST_STRIDE = 8, PHASE_SAMPLES = 64 };

/* How far a light has moved, in its own radii. */
static float step_between(const fly_listed_light *from, const fly_listed_light *to)
{
    const fly_placed_light *light = &to->light;
    const float distance = light->type == FLY_LIGHT_DIRECTIONAL ? 1.0f : fly_distance(light->position, to->subject);
    return light->type == FLY_LIGHT_SPOT
               ? INFINITY
               : fly_distance(from->light.position, light->position) / fly_maxf(light->spread * distance, 1e-9f);
}

fly_shadow_keyframes fly_shadow_keyframes_plan(const fly_rig *rig, const fly_space *space, int frame_count)
{
    const size_t capacity = rig->light_count * FLY_MAX_EMITTERS;
    fly_shadow_keyframes keyframes = {.held = {-1, -1},
                                      .lights = {g_new(fly_listed_light, capacity), g_new(fly_listed_light, capacity)}};
    g_autofree bool *changes = g_new(bool, capacity);
    const size_t count = fly_list_rig(rig, space, 0.0f, keyframes.lights[0], changes).count;
    float longest = 1e-9f;
    for (int step = 1; frame_count > 1 && step <= PHASE_SAMPLES; step++) {
        fly_list_rig(rig, space, (float)step / PHASE_SAMPLES, keyframes.lights[step % 2], NULL);
        for (size_t i = 0; i < count; i++) {
            if (changes[i] && keyframes.lights[0][i].light.casts_shadows) {
                longest = fly_maxf(longest, step_between(&keyframes.lights[0][i], &keyframes.lights[1][i]));
                keyframes.light_count += step == 1;
            }
        }
    }
    const float needed = fly_maxf(longest * PHASE_SAMPLES / LONGEST_STEP, (float)frame_count / LONGEST_STRIDE);
    keyframes.count = keyframes.light_count > 0 && needed < 0.8f * (float)frame_count ? (int)ceilf(needed) : 0;
    return keyframes;
}

void fly_shadow_keyframes_clear(fly_shadow_keyframes *keyframes)
{
    g_free(keyframes->lights[0]);
    g_free(keyframes->lights[1]);
}

void fly_shadow_keyframes_seek(fly_shadow_keyframes *keyframes, const fly_rig *rig, const fly_space *space, float phase)
{
    if (keyframes->count == 0) {
        return;
    }
    const int count = keyframes->count;
    const float place = (phase - floorf(phase)) * (float)count;
    const int first = (int)place;
    for (int keyframe = first; keyframe <= first + 1; keyframe++) {
        keyframes->is_new[keyframe % 2] = keyframes->held[keyframe % 2] != keyframe;
        keyframes->held[keyframe % 2] = keyframe;
        fly_list_rig(rig, space, (float)keyframe / (float)count, keyframes->lights[keyframe % 2], NULL);
    }
    keyframes->odd_share = fabsf((float)(first % 2) - (place - (float)first));
}

void fly_shadow_keyframes_sample(const fly_shadow_keyframes *keyframes, fly_render_tile *tile, const fly_tracer *tracer,
                                 size_t index, size_t rank, float *visibility)
{
    const size_t count = tile->block_count * FLY_BLOCK;
    tile->shadows = tile->shadows ? tile->shadows : g_new(float, 2 * count * keyframes->light_count);
    float *slots[2] = {tile->shadows + 2 * rank * count, tile->shadows + (2 * rank + 1) * count};
    for (int slot = 0; slot < 2; slot++) {
        if (keyframes->is_new[slot]) {
            fly_render_tile_shadow(tile, tracer, &keyframes->lights[slot][index], slots[slot]);
        }
    }
    /* Where a sample faced away from the light at one keyframe, only the other has a visibility for it. */
    for (size_t i = 0; i < count; i++) {
        const float even = slots[0][i], odd = slots[1][i];
        visibility[i] = signbit(even) || signbit(odd) ? even + odd : even + (odd - even) * keyframes->odd_share;
    }
}
