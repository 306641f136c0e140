#include "core/director/sampled_rig.h"
#include "stagehand.h"

#include <string.h>

static void it_settles_on_what_a_solver_finds_and_then_rests(void **state)
{
    (void)state;
    stagehand hand = hire(make_lumps(), NULL);
    tick(&hand, 0);
    assert_true(hand.lighting->light_count > 0 && hand.lighting->is_searching);
    fly_goal *goal = goal_named("even", FLY_MOVING);
    fly_director_set_goal(hand.director, goal, NULL, NULL);
    settle(&hand);
    size_t searches = hand.lighting->search_count;
    for (int frame = 0; frame < 600; frame++) {
        fly_director_set_geometry(hand.director, &hand.model->geometry, NULL);
        fly_director_set_lamps(hand.director, NULL, 0, NULL);
        tick(&hand, FRAME);
        assert_true(hand.lighting->is_settled);
    }
    assert_int_equal(hand.lighting->search_count, searches);

    fly_rig *live = fly_director_rig(hand.director, NULL),
            *solved = fly_solve(&hand.model->geometry, &hand.model->camera, goal, NULL, NULL);
    const char *energy = "avg_I(max_P(abs(brightness - gamma)))";
    assert_near(energy_of(hand.model, energy, live, false) / energy_of(hand.model, energy, solved, false), 1, 0.01);
    fly_placed_light key = fly_light_place_in_world(&live->lights[0], &hand.lighting->space, hand.lighting->phase);
    assert_near(fly_distance(key.position, key_position(&hand)), 0, 0.01);
    assert_near(key.power.y / (hand.lighting->lights[0].intensity * hand.lighting->lights[0].color.y), 1, 0.01);
    fly_rig_destroy(live);
    fly_rig_destroy(solved);
    fly_goal_destroy(goal);
    dismiss(&hand);
}

static void the_path_turns_with_the_camera_and_travels_with_the_subject(void **state)
{
    (void)state;
    stagehand hand = hire(make_ball(), NULL);
    settle(&hand);
    const fly_live_light before = hand.lighting->lights[0];
    const float doubled_and_moved[12] = {2, 0, 0, 10, 0, 2, 0, 0, 0, 0, 2, 0};
    hand.now.transform = doubled_and_moved;
    hand.now.camera.position = fly_v3(20, 0, 0);
    hand.now.camera.target = fly_v3(10, 0, 0);
    tick(&hand, 0);
    fly_vec3 expected = fly_v3(10 + 2 * before.position.z, 2 * before.position.y, -2 * before.position.x);
    assert_near(fly_distance(key_position(&hand), expected), 0, 1e-3);
    assert_near(hand.lighting->lights[0].intensity, 4 * before.intensity, 1e-3 * before.intensity);
    settle(&hand);
    assert_null(hand.lighting->search_error);
    assert_near(fly_distance(hand.lighting->space.center, fly_v3(10, 0, 0)), 0, 1e-3);

    fly_vec3 path[33], tail[2];
    assert_true(fly_director_trail(hand.director, FLY_KEY_ID, 1, path, 33));
    assert_near(fly_distance(path[0], path[32]) + fly_distance(path[0], key_position(&hand)), 0, 1e-3);
    tick(&hand, 1.5);
    assert_true(fly_director_trail(hand.director, FLY_KEY_ID, 0.25f, tail, 2));
    assert_near(fly_distance(tail[1], path[0]), 0, 1e-3);
    assert_false(fly_director_trail(hand.director, FLY_DIRECTOR_LIGHTS, 1, path, 33));
    dismiss(&hand);
}

static float key_height(const stagehand *hand)
{
    return -hand->lighting->lights[0].direction.y;
}

static void a_better_rig_takes_three_seconds_and_a_cut_none(void **state)
{
    (void)state;
    stagehand hand = hire(make_lumps(), NULL);
    set_goal(hand.director, "dramatic", FLY_STILL, NULL);
    settle(&hand);
    float high = key_height(&hand);
    set_goal(hand.director, "threatening", FLY_STILL, NULL);
    tick(&hand, FRAME);
    tick(&hand, FRAME);
    assert_near(key_height(&hand), high, 1e-6);
    tick(&hand, 1.5);
    float halfway = key_height(&hand);
    tick(&hand, 1.4);
    assert_false(hand.lighting->is_settled);
    tick(&hand, 0.11);
    assert_true(hand.lighting->is_settled && key_height(&hand) < -0.7f);
    assert_true(halfway < high - 0.2f && halfway > key_height(&hand) + 0.2f);

    set_goal(hand.director, "dramatic", FLY_STILL, NULL);
    hand.now.is_cut = true;
    tick(&hand, FRAME);
    tick(&hand, FRAME);
    assert_true(hand.lighting->has_snapped && hand.lighting->is_settled);
    assert_near(key_height(&hand), high, 1e-6);
    dismiss(&hand);
}

static void anchored_lights_stay_and_the_others_adapt(void **state)
{
    (void)state;
    stagehand hand = hire(make_lumps(), NULL);
    set_goal(hand.director, "reveal", FLY_STILL, "back.strength=0.5 back.shape=disc back.azimuth=150");
    settle(&hand);
    const fly_lighting before = *hand.lighting;
    assert_int_equal(fly_director_anchor(hand.director, FLY_KEY, FLY_FIXED_TO_WORLD, NULL), FLY_OK);
    assert_int_equal(fly_director_anchor(hand.director, FLY_BACK, FLY_FIXED_TO_CAMERA, NULL), FLY_OK);
    orbit_to(&hand, FLY_PI);
    settle(&hand);
    assert_near(fly_distance(hand.lighting->lights[0].direction, before.lights[0].direction), 0, 1e-4);
    assert_near(hand.lighting->lights[0].intensity, before.lights[0].intensity, 1e-5 * before.lights[0].intensity);
    fly_vec3 back = light_with(&before, FLY_BACK_ID)->direction;
    assert_near(fly_distance(light_with(hand.lighting, FLY_BACK_ID)->direction, fly_v3(-back.x, back.y, -back.z)), 0,
                1e-4);
    assert_true(light_with(hand.lighting, FLY_FILL_ID)->intensity > 1.5f * light_with(&before, FLY_FILL_ID)->intensity);

    fly_director_anchor(hand.director, FLY_KEY, FLY_ADAPTIVE, NULL);
    tick(&hand, FRAME);
    assert_true(hand.lighting->lights[0].direction.z < 0);
    settle(&hand);
    assert_true(hand.lighting->lights[0].direction.z > 0.3f);
    dismiss(&hand);
}

static void the_scenes_lamps_are_counted(void **state)
{
    (void)state;
    stagehand hand = hire(make_ball(), NULL);
    set_goal(hand.director, "even", FLY_STILL, "lights=1 brightness=0.6 elevation=0");
    settle(&hand);
    float alone = hand.lighting->lights[0].intensity_at_subject;
    for (int side = -1; side <= 1; side += 2) {
        fly_placed_light lamp = {.type = FLY_LIGHT_POINT,
                                 .casts_shadows = true,
                                 .position = {8 * (float)side, 0, 3},
                                 .power = fly_splat(30)};
        assert_int_equal(fly_director_set_lamps(hand.director, &lamp, 1, NULL), FLY_OK);
        settle(&hand);
        assert_true(hand.lighting->lights[0].direction.x * (float)side > 0.2f);
        assert_true(hand.lighting->lights[0].intensity_at_subject < alone);
    }
    dismiss(&hand);
}

static void caps_hold_through_any_change_of_goal(void **state)
{
    (void)state;
    for (int most = 1; most <= 4; most++) {
        fly_director_options options = fly_default_director_options();
        options.is_stepped = true;
        options.most_lights = most;
        options.most_shadows = most / 2;
        stagehand hand = hire(make_ball(), &options);
        for (int frame = 0; frame < 40; frame++) {
            if (frame % 10 == 0) {
                set_goal(hand.director, frame % 20 ? "calm" : "reveal", FLY_MOVING, frame == 10 ? "lights=1" : NULL);
            }
            tick(&hand, 0.2);
            int shadows = 0;
            for (size_t i = 0; i < hand.lighting->light_count; i++) {
                shadows += hand.lighting->lights[i].casts_shadows;
            }
            assert_in_range(hand.lighting->light_count, frame > 32 ? most : 1, most);
            assert_in_range(shadows, most > 1, most / 2);
        }
        dismiss(&hand);
    }
}

/* A value that eases towards random targets, as a hand on a mouse would move it. */
typedef struct dial {
    float value, halfway, target;
} dial;

static float turn_dial(dial *knob, uint64_t *random, float low, float high)
{
    knob->target = fly_random_below(random, 500) == 0 ? low + (high - low) * fly_random_unit(random) : knob->target;
    knob->halfway += (knob->target - knob->halfway) / 200;
    return knob->value += (knob->halfway - knob->value) / 200;
}

static fly_vec3 shine_of(const fly_live_light *light)
{
    return light ? fly_scale(light->color, light->intensity_at_subject) : fly_splat(0);
}

/* At 240 frames a second, a smooth value lies almost midway between its neighbours. At a kink or a jump it does
 * not. */
static void a_minute_of_random_use_has_no_jumps(void **state)
{
    (void)state;
    enum { RATE = 240, SECONDS = 60 };
    static const char *const shapes[] = {NULL, "key-shape=box", "lights=1", "fill-shape=reflector", "speed-range=2"};
    float transforms[2][12] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, {0, 0, 0.6f, 2, 0, 0.6f, 0, 0.5f, -0.6f, 0, 0, 0}};
    uint64_t random = 4;
    stagehand hand = hire(make_cluster(1), NULL);
    dial azimuth = {0}, elevation = {0}, distance = {8, 8, 8}, aim = {0};
    fly_lighting past[2] = {0};
    size_t goal_count = 0, cuts = 0, changes = 0;
    while (fly_catalogue_at(goal_count)) {
        goal_count++;
    }
    for (int frame = 0, calm = 0; frame < RATE * SECONDS; frame++) {
        fly_vec3 direction = fly_direction(turn_dial(&azimuth, &random, -3, 3), turn_dial(&elevation, &random, -1, 1));
        hand.now.camera.position = fly_scale(direction, turn_dial(&distance, &random, 6, 14));
        hand.now.camera.target.x = turn_dial(&aim, &random, 0, 1.5f);
        transforms[0][7] = 0.5f * sinf((float)frame / RATE);
        int event = fly_random_below(&random, 12 * RATE);
        if (event < 4) {
            const char *name = fly_catalogue_at((size_t)fly_random_below(&random, (int)goal_count))->name;
            set_goal(hand.director, strcmp(name, "product") != 0 ? name : "reveal", /* a studio is not for a director */
                     (fly_motion)fly_random_below(&random, 2), shapes[fly_random_below(&random, FLY_COUNT(shapes))]);
        }
        hand.now.subject ^= event == 4 || event == 5;
        hand.now.transform = transforms[hand.now.subject];
        hand.now.is_cut = event == 6;
        changes += event < 6;
        tick(&hand, 1.0 / RATE);
        cuts += hand.lighting->has_snapped;
        calm = hand.lighting->has_snapped ? 0 : calm + 1;
        for (int id = 0; calm >= 2 && id < FLY_DIRECTOR_LIGHTS; id++) {
            const fly_live_light *now = light_with(hand.lighting, id), *last = light_with(&past[0], id),
                                 *first = light_with(&past[1], id);
            assert_near(fly_distance(fly_mix(shine_of(now), shine_of(first), 0.5f), shine_of(last)), 0,
                        1e-3 * fly_maxf(fly_largest(shine_of(now)), 1));
            if (now && last && first && id != FLY_AMBIENT_ID) {
                float reach = fly_distance(now->position, hand.lighting->space.center);
                assert_near(fly_distance(now->position, last->position) / reach, 0, 0.03);
                assert_near(fly_distance(fly_mix(now->position, first->position, 0.5f), last->position) / reach, 0,
                            2e-4);
            }
        }
        past[1] = past[0];
        past[0] = *hand.lighting;
    }
    assert_true(cuts > 4 && changes > 15 && hand.lighting->search_count > 150);
    dismiss(&hand);
}

static void assert_moment_refused(stagehand *hand, fly_moment moment)
{
    fly_error error = {0};
    assert_null(fly_director_update(hand->director, &moment, &error));
    assert_int_equal(error.code, FLY_ERROR_ARGUMENT);
}

static void bad_input_gets_an_error_and_changes_nothing(void **state)
{
    (void)state;
    stagehand hand = hire(make_lumps(), NULL);
    settle(&hand);
    fly_vec3 key = key_position(&hand);
    fly_moment bad[5] = {hand.now, hand.now, hand.now, hand.now, hand.now};
    bad[0].camera.position.x = NAN;
    bad[1].camera.fov_y_degrees = NAN;
    bad[2].camera.spot.radius = -1;
    bad[3].seconds = INFINITY;
    bad[4].transform = (const float[12]){1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0};
    for (size_t i = 0; i < FLY_COUNT(bad); i++) {
        assert_moment_refused(&hand, bad[i]);
    }
    hand.model->indices[7] = MOST_VERTICES;
    assert_int_equal(fly_director_set_geometry(hand.director, &hand.model->geometry, NULL), FLY_ERROR_GEOMETRY);
    assert_int_equal(fly_director_set_gbuffer(hand.director, &(fly_gbuffer){.width = 4, .height = 4}, &hand.now, NULL),
                     FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_director_set_lamps(hand.director, &(fly_placed_light){.power = {NAN, 0, 0}}, 1, NULL),
                     FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_director_anchor(hand.director, FLY_ROLE_COUNT, FLY_ADAPTIVE, NULL), FLY_ERROR_ARGUMENT);
    tick(&hand, 0);
    assert_true(hand.lighting->is_settled);

    /* What only the search can find comes back with the lighting. */
    hand.model->indices[7] = 0;
    hand.model->positions[3].x = NAN;
    assert_int_equal(fly_director_set_geometry(hand.director, &hand.model->geometry, NULL), FLY_OK);
    for (int loop = 0; loop < 3; loop++) {
        tick(&hand, 6);
    }
    assert_int_equal(hand.lighting->search_error->code, FLY_ERROR_GEOMETRY);
    assert_near(fly_distance(key_position(&hand), key), 0, 1e-4);
    dismiss(&hand);
}

static void small_steps_reach_the_same_lights(void **state)
{
    (void)state;
    stagehand whole = hire(make_lumps(), NULL), stepped = hire(make_lumps(), NULL);
    tick(&whole, 0);
    tick(&whole, 0);
    fly_director_update(stepped.director, &stepped.now, NULL);
    assert_true(fly_director_work(stepped.director, 0));
    while (fly_director_work(stepped.director, 1e-5)) {
    }
    tick(&stepped, 0);
    assert_int_equal(stepped.lighting->search_count, 1);
    assert_near(fly_distance(key_position(&whole), key_position(&stepped)), 0, 0);
    dismiss(&whole);
    dismiss(&stepped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_settles_on_what_a_solver_finds_and_then_rests),
        cmocka_unit_test(the_path_turns_with_the_camera_and_travels_with_the_subject),
        cmocka_unit_test(a_better_rig_takes_three_seconds_and_a_cut_none),
        cmocka_unit_test(anchored_lights_stay_and_the_others_adapt),
        cmocka_unit_test(the_scenes_lamps_are_counted),
        cmocka_unit_test(caps_hold_through_any_change_of_goal),
        cmocka_unit_test(a_minute_of_random_use_has_no_jumps),
        cmocka_unit_test(bad_input_gets_an_error_and_changes_nothing),
        cmocka_unit_test(small_steps_reach_the_same_lights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
