#include "fixtures.h"

#include <assert.h>
#include <stdlib.h>

#define FRAME (1.0 / 60)

enum { MOST = 40 };

typedef struct troupe {
    fly_stage *stage;
    fly_actor actors[MOST];
    fly_stage_moment now;
    const fly_stage_lighting *lighting;
} troupe;

/* A room from -6 to 6 and 3 high, with a screen at x = 0 from z = -6 to -1. */
static void test_room(void *user, const fly_ray *rays, size_t count, bool *blocked)
{
    (void)user;
    for (size_t i = 0; i < count; i++) {
        const fly_vec3 from = rays[i].origin, to = fly_along(from, rays[i].direction, fly_minf(rays[i].reach, 99));
        blocked[i] = fly_maxf(fabsf(to.x), fabsf(to.z)) > 6 || to.y < 0 || to.y > 3 ||
                     (from.x * to.x < 0 && fly_mix(from, to, from.x / (from.x - to.x)).z < -1);
    }
}

static fly_actor standing_at(float x, float z, float importance)
{
    return (fly_actor){{{x, 1.63f, z}, 0.11f}, {0, 0, 1}, 1.75f, importance, NULL, 0};
}

static troupe *gather(int budget, size_t count)
{
    troupe *own = calloc(1, sizeof *own);
    fly_stage_options options = fly_default_stage_options();
    options.budget = budget, options.most_actors = MOST, options.rays.test = test_room;
    own->stage = fly_stage_create(&options, NULL);
    own->now = (fly_stage_moment){.camera = {{0, 1.6f, 5.5f}, {0, 1.4f, 0}, {0, 1, 0}, 50, .aspect = 1.8f},
                                  .actors = own->actors,
                                  .actor_count = count};
    own->actors[0] = standing_at(1, 1, 1);
    return own;
}

static void disperse(troupe *own)
{
    fly_stage_destroy(own->stage);
    free(own);
}

static void play(troupe *own, double seconds)
{
    long frames = lrint(seconds / FRAME);
    do {
        own->now.seconds += FRAME;
        assert_non_null(own->lighting = fly_stage_update(own->stage, &own->now, NULL));
        own->now.is_cut = false;
    } while (--frames > 0);
}

static void set_mood(troupe *own, const char *name, float value)
{
    fly_mood mood;
    assert_int_equal(fly_mood_of_style("natural", &mood, NULL), FLY_OK);
    assert_int_equal(fly_mood_set(&mood, name, value, NULL), FLY_OK);
    assert_int_equal(fly_stage_set_mood(own->stage, &mood, NULL), FLY_OK);
}

static const fly_stage_light *light_for(const troupe *own, fly_role role, int actor)
{
    for (const fly_stage_light *light = own->lighting->lights;
         light < own->lighting->lights + own->lighting->light_count; light++) {
        for (size_t k = 0; light->light.role == role && k < light->actor_count; k++) {
            if (light->actors[k] == actor) {
                return light;
            }
        }
    }
    return NULL;
}

static fly_vec3 way_to(const troupe *own, const fly_stage_light *light)
{
    return fly_unit(fly_sub(light->light.position, own->actors[light->actors[0]].head.center));
}

static void mill_about(troupe *own, uint64_t seed)
{
    for (size_t i = 0; i < own->now.actor_count; i++) {
        const float turn =
                        (0.15f + 0.2f * fly_random_unit(&seed)) * (float)own->now.seconds + 7 * fly_random_unit(&seed),
                    radius = 0.3f + 2.2f * fly_random_unit(&seed);
        own->actors[i] = standing_at((i % 2 ? 2.9f : -2.9f) + radius * sinf(turn), 2.2f * radius * cosf(turn),
                                     (size_t)(own->now.seconds / 7) % own->now.actor_count == i ? 1 : 0.5f);
        own->actors[i].facing = fly_direction(turn + 1.57f, 0);
    }
    own->now.camera.target.x = 4 * sinf(0.3f * (float)own->now.seconds);
}

static void check_light(const troupe *own, const fly_stage_light *light, const fly_stage_light *former,
                        fly_vec3 former_way)
{
    assert_true(isfinite(light->light.intensity) && light->light.intensity >= 0 && fly_finite(light->light.position));
    assert_true(light->light.inner_degrees < light->light.outer_degrees && light->is_on_cast != light->is_on_level);
    if (light->actor_count > 0 && light->light.role != FLY_BODY) {
        const fly_vec3 head = own->actors[light->actors[0]].head.center;
        bool blocked;
        test_room(NULL, &(fly_ray){head, way_to(own, light), fly_distance(head, light->light.position)}, 1, &blocked);
        assert_false(blocked);
    }
    if (!own->lighting->has_snapped) {
        const float before = former ? former->light.intensity_at_subject : 0;
        assert_near(light->light.intensity_at_subject, before, 0.15 * fmaxf(before, 1));
        if (former && light->light.role == FLY_KEY && former->area == light->actors[0]) {
            assert_near(fly_degrees(fly_distance(former_way, way_to(own, light))) / FRAME, 0, 60);
        }
    }
}

static void random_walks_keep_the_budget_the_walls_and_continuity(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        const int budget = (int[]){1, 2, 3, 5, 8, 12, 16, 64}[seed - 1];
        troupe *own = gather(budget, seed % 2 ? 3 : MOST);
        fly_stage_light former[FLY_MAX_STAGE_LIGHTS];
        fly_vec3 ways[FLY_MAX_STAGE_LIGHTS];
        size_t former_count = 0;
        int keyed = 0;
        for (int frame = 0; frame < 1200; frame++) {
            mill_about(own, seed);
            own->now.is_cut = frame == 700;
            set_mood(own, "tension", (float)(frame / 300 % 2));
            play(own, FRAME);
            const fly_stage_lighting *lighting = own->lighting;
            assert_in_range(lighting->light_count, 0, (size_t)budget);
            assert_int_equal(lighting->has_snapped, frame % 700 == 0);
            keyed += light_for(own, FLY_KEY, lighting->focus) != NULL;
            for (size_t i = 0; i < lighting->light_count; i++) {
                size_t k = 0;
                while (k < former_count && former[k].light.id != lighting->lights[i].light.id) {
                    k++;
                }
                check_light(own, &lighting->lights[i], k < former_count ? &former[k] : NULL,
                            k < former_count ? ways[k] : fly_splat(0));
            }
            for (former_count = 0; former_count < lighting->light_count; former_count++) {
                const fly_stage_light *light = &lighting->lights[former_count];
                former[former_count] = *light;
                former[former_count].area = light->actor_count > 0 ? light->actors[0] : -1;
                ways[former_count] = light->actor_count > 0 ? way_to(own, light) : fly_splat(0);
            }
        }
        assert_true(keyed > 1080);
        disperse(own);
    }
}

static void near_characters_share_lights_but_not_through_a_wall(void **state)
{
    (void)state;
    troupe *own = gather(16, 3);
    own->actors[0] = standing_at(0.4f, -2.5f, 1);
    own->actors[1] = standing_at(1.2f, -2.5f, 0.5f);
    own->actors[2] = standing_at(-0.4f, -2.5f, 0.5f);
    play(own, 2);
    for (fly_role role = FLY_KEY; role <= FLY_FILL; role++) {
        assert_ptr_equal(light_for(own, role, 0), light_for(own, role, 1));
        assert_non_null(light_for(own, role, 2));
        assert_ptr_not_equal(light_for(own, role, 0), light_for(own, role, 2));
    }
    assert_true(way_to(own, light_for(own, FLY_BACK, 0)).z < 0);
    assert_int_equal(light_for(own, FLY_EYE, 0)->kind, FLY_FOCUS);
    disperse(own);
}

static void areas_are_found_or_named(void **state)
{
    (void)state;
    troupe *own = gather(8, 1);
    for (int is_named = 0; is_named < 2; is_named++) {
        const fly_stage_area area = {{{-3, 1.5f, -5.8f}, 1.5f}, FLY_BACKGROUND, 1, 0};
        assert_int_equal(fly_stage_set_areas(own->stage, &area, (size_t)is_named, NULL), FLY_OK);
        play(own, 4);
        int count = 0;
        for (const fly_stage_light *light = own->lighting->lights;
             light < own->lighting->lights + own->lighting->light_count; light++) {
            count += light->light.role == FLY_SET && light->area == is_named - 1 && light->light.intensity > 0;
        }
        assert_true(is_named ? count == 1 : count >= 2);
    }
    disperse(own);
}

static void realism_draws_the_key_to_the_practical_and_a_burning_one_is_dimmed(void **state)
{
    (void)state;
    fly_placed_light lamp = {FLY_LIGHT_POINT, true, {4, 2.6f, 0.7f}, .power = {2, 2, 2}};
    float last = -1;
    for (int step = 0; step <= 2; step++) {
        troupe *own = gather(6, 1);
        fly_stage_set_practicals(own->stage, &lamp, 1, NULL);
        set_mood(own, "realism", 0.5f * (float)step);
        play(own, 4);
        const float likeness = fly_dot(way_to(own, light_for(own, FLY_KEY, 0)),
                                       fly_unit(fly_sub(lamp.position, own->actors[0].head.center)));
        assert_true(likeness > last + 0.01f);
        last = likeness;
        const float usual = own->lighting->practical_gains[0];
        own->actors[0] = standing_at(3.8f, 0.1f, 1);
        own->actors[0].head.center.y = 2.3f;
        play(own, 3);
        assert_true(usual > 0.7f && own->lighting->practical_gains[0] < 0.4f);
        disperse(own);
    }
}

static void light_takes_a_practicals_colour_as_far_as_the_skin_allows(void **state)
{
    (void)state;
    const fly_placed_light lamp = {FLY_LIGHT_POINT, true, {4, 2.6f, 3}, .power = {2, 0.9f, 0.3f}};
    float blues[2];
    for (int is_free = 0; is_free < 2; is_free++) {
        troupe *own = gather(8, 1);
        fly_stage_set_practicals(own->stage, &lamp, 1, NULL);
        set_mood(own, "skin-tolerance", is_free ? 100 : 8);
        play(own, 3);
        blues[is_free] = light_for(own, FLY_KEY, 0)->light.color.z;
        disperse(own);
    }
    assert_true(blues[1] < 0.25f && blues[0] > blues[1] + 0.2f && blues[0] < 0.9f);
}

/* The brightest that any light on the level makes a surface, by rays all round its cone, over what it is aimed at. */
static float hottest_spot(const fly_live_light *light)
{
    const fly_placed_light placed = fly_live_light_place(light);
    float most = 0;
    for (int i = 0; i < 400; i++) {
        fly_ray ray = {light->position, fly_spiral_point(i, 400), 0};
        const float inside = fly_clampf(
            (fly_dot(ray.direction, placed.aim) - placed.cos_outer) / (placed.cos_inner - placed.cos_outer), 0, 1);
        for (bool blocked = inside == 0; !blocked;) {
            ray.reach += 0.05f;
            test_room(NULL, &ray, 1, &blocked);
        }
        most = fly_maxf(most, inside > 0 ? light->intensity * inside * inside / (ray.reach * ray.reach) : 0);
    }
    return most;
}

/* What a matte patch at the middle of the first head gets. */
static float light_facing(const troupe *own, fly_vec3 normal)
{
    float sum = 0;
    for (const fly_stage_light *light = own->lighting->lights;
         light < own->lighting->lights + own->lighting->light_count; light++) {
        if (light->is_on_cast && light->light.role != FLY_BODY) {
            sum += light->light.intensity_at_subject * fly_maxf(fly_dot(normal, way_to(own, light)), 0);
        }
    }
    return sum;
}

/* A head of two flat sides, each of its own colour, under a practical that only one of them faces. */
static void each_colour_of_a_head_is_lit(void **state)
{
    (void)state;
    const fly_vec3 normals[] = {fly_direction(0.9f, 0), fly_direction(-0.9f, -0.3f)},
                   colors[] = {{0.6f, 0.3f, 0.1f}, {0.3f, 0.3f, 0.3f}};
    fly_head head = fly_head_plain(fly_clay(), 0.3f);
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        const int side = head.samples[i].place.x < -0.1f;
        head.samples[i].normal = head.samples[i].place.z > 0 ? normals[side] : fly_v3(0, 0, -1);
        head.samples[i].material.color = colors[side];
    }
    troupe *own = gather(8, 1);
    own->actors[0].head_model = &head;
    const fly_placed_light lamp = {FLY_LIGHT_POINT, .position = {4, 2.5f, 2}, .power = {1, 1, 1}};
    assert_int_equal(fly_stage_set_practicals(own->stage, &lamp, 1, NULL), FLY_OK);
    play(own, 4);
    const float ratio = light_facing(own, normals[1]) / light_facing(own, normals[0]);
    assert_true(ratio > 0.55f && ratio < 1.1f);
    disperse(own);
}

/* A flat face gets the same light whether it is raised towards the key or bowed. */
static void a_nod_is_metered(void **state)
{
    (void)state;
    fly_head head = fly_head_plain(fly_clay(), 0.3f);
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        head.samples[i].normal = fly_v3(0, 0, head.samples[i].place.z > 0 ? 1 : -1);
    }
    float lights[2];
    for (int i = 0; i < 2; i++) {
        troupe *own = gather(8, 1);
        own->actors[0].head_model = &head;
        own->actors[0].facing = fly_direction(0, i ? -0.7f : 0.5f);
        play(own, 4);
        lights[i] = light_facing(own, own->actors[0].facing);
        disperse(own);
    }
    assert_near(lights[1] / lights[0], 1, 0.15);
}

static void lights_on_the_level_make_no_hot_spots(void **state)
{
    (void)state;
    uint64_t random = 7;
    troupe *own = gather(12, 1);
    float most = 0;
    for (int shot = 0; shot < 20; shot++) {
        own->actors[0] = standing_at(10 * fly_random_unit(&random) - 5, 8 * fly_random_unit(&random) - 5, 1);
        own->now.camera.position.x = 10 * fly_random_unit(&random) - 5;
        own->now.camera.target = own->actors[0].head.center;
        own->now.is_cut = true;
        play(own, FRAME);
        for (size_t i = 0; i < own->lighting->light_count; i++) {
            most = fly_maxf(most,
                            own->lighting->lights[i].is_on_level ? hottest_spot(&own->lighting->lights[i].light) : 0);
        }
    }
    assert_true(most > 0.4f && most < 2.5f);
    disperse(own);
}

static void the_moods_settings_do_what_they_say(void **state)
{
    (void)state;
    troupe *own = gather(6, 1);
    for (int side = -1; side <= 1; side += 2) {
        set_mood(own, "mood-azimuth", 60 * (float)side);
        play(own, 6);
        const fly_vec3 key = way_to(own, light_for(own, FLY_KEY, 0));
        assert_near(fly_degrees(atan2f(key.x, key.z) - atan2f(-1, 4.5f)), 60 * side, 15);
    }
    const float usual_back = light_for(own, FLY_BACK, 0)->light.intensity_at_subject /
                             light_for(own, FLY_KEY, 0)->light.intensity_at_subject;
    set_mood(own, "back-lighting", 1);
    play(own, 4);
    assert_true(light_for(own, FLY_BACK, 0)->light.intensity_at_subject /
                    light_for(own, FLY_KEY, 0)->light.intensity_at_subject >
                3 * usual_back);
    set_mood(own, "under-lighting", 1);
    play(own, 5);
    assert_true(way_to(own, light_for(own, FLY_KEY, 0)).y < -0.35f);
    set_mood(own, "hue", 120);
    play(own, 5);
    fly_vec3 color = light_for(own, FLY_KEY, 0)->light.color;
    assert_true(color.y == 1 && fly_maxf(color.x, color.z) < 0.45f);
    fly_mood mood;
    fly_mood_of_style("natural", &mood, NULL);
    mood.palette[mood.palette_count++] = fly_v3(0.6f, 0.2f, 1);
    fly_stage_set_mood(own->stage, &mood, NULL);
    play(own, 5);
    assert_near(fly_distance(light_for(own, FLY_KEY, 0)->light.color, mood.palette[0]), 0, 0.12);
    disperse(own);
}

static void flicker_stays_under_three_flashes_a_second(void **state)
{
    (void)state;
    troupe *own = gather(4, 1);
    fly_stage_set_practicals(own->stage, &(fly_placed_light){FLY_LIGHT_POINT, true, {-4, 2, 0}, .power = {1, 1, 1}}, 1,
                             NULL);
    set_mood(own, "flicker", 1);
    play(own, 3);
    float gains[3] = {0}, least = 1;
    int peaks[200], count = 0;
    for (int frame = 0; frame < 1800; frame++) {
        play(own, FRAME);
        gains[0] = gains[1], gains[1] = gains[2], gains[2] = own->lighting->practical_gains[0];
        least = fly_minf(least, gains[2]);
        peaks[count] = frame;
        count += frame > 1 && gains[1] > gains[0] && gains[1] >= gains[2];
    }
    assert_true(least < 0.4f && count > 30 && count < 90);
    for (int i = 3; i < count; i++) {
        assert_true(peaks[i] - peaks[i - 3] > 60);
    }
    disperse(own);
}

static void a_figure_is_measured_from_geometry(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    fly_head head_model;
    assert_int_equal(fly_head_measure(&lumps->geometry, (fly_sphere){{0, 0, 0}, 1}, fly_v3(1, 0, 0), &head_model, NULL),
                     FLY_OK);
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        assert_near(fly_distance(head_model.samples[i].material.color, lumps->mesh.material.color), 0, 1e-5);
        assert_true(head_model.samples[i].area > 0.2f &&
                    fly_dot(head_model.samples[i].normal, head_model.samples[i].place) > 0);
    }
    assert_int_equal(fly_head_measure(&lumps->geometry, (fly_sphere){{9, 0, 0}, 1}, fly_v3(1, 0, 0), &head_model, NULL),
                     FLY_ERROR_GEOMETRY);
    lumps->indices[5] = 1u << 30;
    assert_int_equal(fly_head_measure(&lumps->geometry, (fly_sphere){{0, 0, 0}, 1}, fly_v3(1, 0, 0), &head_model, NULL),
                     FLY_ERROR_GEOMETRY);
    free(lumps);
}

static void bad_input_changes_nothing_and_any_cast_is_survived(void **state)
{
    (void)state;
    troupe *own = gather(6, 1);
    play(own, 1);
    assert(own->lighting);
    const fly_stage_light before = own->lighting->lights[0];
    fly_stage_moment bad[] = {own->now, own->now, own->now, own->now};
    bad[0].seconds = NAN, bad[1].camera.position.x = NAN, bad[2].actor_count = MOST + 1;
    const fly_actor lost = standing_at(NAN, 0, 1);
    bad[3].actors = &lost;
    for (size_t i = 0; i < FLY_COUNT(bad); i++) {
        assert_null(fly_stage_update(own->stage, &bad[i], NULL));
    }
    assert_true(own->lighting->lights[0].light.intensity == before.light.intensity);
    fly_mood mood = {.values = {2}};
    assert_int_equal(fly_stage_set_mood(own->stage, &mood, NULL), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_mood_set(&mood, "tensoin", 1, NULL), FLY_ERROR_ARGUMENT);
    uint64_t random = 4;
    for (int frame = 0; frame < 3000; frame++) {
        own->actors[fly_random_below(&random, MOST)] =
            standing_at(4 * fly_random_unit(&random) - 2, 1, (float)fly_random_below(&random, 3));
        own->now.actor_count =
            frame % 50 ? own->now.actor_count : (size_t)fly_random_below(&random, MOST) * (frame % 400 != 0);
        own->now.seconds += (double[]){0, 0, -FRAME, 0, 0.3, 0, 0, 9}[frame % 97 % 8] - (frame % 500 == 0);
        play(own, FRAME);
        for (const fly_stage_light *light = own->lighting->lights;
             light < own->lighting->lights + own->lighting->light_count; light++) {
            assert_true(isfinite(light->light.intensity) && fly_finite(light->light.color) &&
                        fly_finite(light->light.direction));
            assert_true(light->actor_count == 0 ||
                        (size_t)light->actors[light->actor_count - 1] < own->now.actor_count);
        }
    }
    disperse(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_walks_keep_the_budget_the_walls_and_continuity),
        cmocka_unit_test(near_characters_share_lights_but_not_through_a_wall),
        cmocka_unit_test(areas_are_found_or_named),
        cmocka_unit_test(realism_draws_the_key_to_the_practical_and_a_burning_one_is_dimmed),
        cmocka_unit_test(light_takes_a_practicals_colour_as_far_as_the_skin_allows),
        cmocka_unit_test(each_colour_of_a_head_is_lit),
        cmocka_unit_test(a_nod_is_metered),
        cmocka_unit_test(lights_on_the_level_make_no_hot_spots),
        cmocka_unit_test(the_moods_settings_do_what_they_say),
        cmocka_unit_test(flicker_stays_under_three_flashes_a_second),
        cmocka_unit_test(a_figure_is_measured_from_geometry),
        cmocka_unit_test(bad_input_changes_nothing_and_any_cast_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
