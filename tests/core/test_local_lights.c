#include "core/shading/rows.h"
#include "core/solver/solver.h"
#include "random_formula.h"

#include <stdlib.h>
#include <string.h>

static fly_solver *started(const fixture *model, const fly_goal *goal, fly_solver_options options)
{
    options.iterations = 1;
    fly_solver *solver = fly_solver_create(&model->geometry, &model->camera, goal, &options, NULL);
    assert_non_null(solver);
    while (solver->local.iteration == 0) {
        fly_solver_step(solver);
    }
    return solver;
}

/* The energy's slope along a direction, by the gradient and by central differences. The direction has random lengths,
 * and the gradient's signs, so that the slope stands clear of rounding. */
static void assert_gradient(fly_local_search *search, uint64_t seed, float tolerance, const char *name)
{
    const size_t count = search->lattice.node_count * FLY_BLOCK;
    float *variables = (float *)search->variables, *direction = malloc(count * sizeof *direction), energies[2];
    const float step = 0.01f;
    for (size_t i = 0; i < count; i++) {
        variables[i] = (i % FLY_BLOCK ? -4.0f : -1.0f) + fly_random_unit(&seed);
    }
    fly_local_search_differentiate(search);
    double slope = 0;
    for (size_t i = 0; i < count; i++) {
        const float gradient = ((const float *)search->gradient)[i];
        direction[i] = copysignf(fly_random_unit(&seed), gradient);
        slope += direction[i] * gradient;
    }
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < count; i++) {
            variables[i] += (side ? -2.0f : 1.0f) * step * direction[i];
        }
        energies[side] = fly_local_search_energy(search);
    }
    const double differenced = (energies[0] - energies[1]) / (2.0 * step);
    if (!(slope > 1e-4 && fabs(differenced / slope - 1) < tolerance)) {
        fail_msg("%s: the gradient gives %g, and differences %g", name, slope, differenced);
    }
    free(direction);
}

static void gradients_agree_with_finite_differences(void **state)
{
    (void)state;
    static const struct {
        const char *formula, *settings;
        float tolerance; /* wider for a histogram, or for ramps with corners */
    } cases[] = {
        {"avg_P(avg_I(brightness^2 * position.x) + image_variance)", "", 0.02f},
        {"avg_P(avg_I(variance * exp(position.y)))", "", 0.02f},
        {"avg_P(avg_I(shape * ramp(contrast, 12, 0)))", "", 0.02f},
        {"avg_P(avg_I(local.change^2) + local.invented + 10 * local.inverted + local.spill)", "", 0.02f},
        {"avg_P(incident.level)", "", 0.02f},
        {"avg_P(0.05 * color.error)", "", 0.15f},
        {"avg_P(local.blotches)", "", 0.1f},
        {"avg_P(outline.lost)", "", 0.1f},
        {"avg_P(edges.false)", "key.azimuth=-90 key.elevation=0 key.strength=5 lights=1 softness=0", 0.1f},
        {"-avg_P(frame.burnt)", "key.strength=10", 0.1f},
        {"-avg_P(outline.burnt)", "back.strength=10 key.strength=0.5", 0.2f},
    };
    fixture *lumps = make_lumps();
    lumps->mesh.material.color = fly_v3(0.8f, 0.6f, 0.4f);
    lumps->geometry.subject = (fly_subject){FLY_SUBJECT_PART, {{0.3f, 0.0f, 0.5f}, 0.8f}};
    fly_solver_options options = fly_default_solver_options();
    options.tone = FLY_TONE_FAITHFUL;
    options.has_background = true;
    options.background = fly_v3(0.1f, 0.05f, 0.02f);
    for (size_t i = 0; i < FLY_COUNT(cases); i++) {
        fly_goal *goal = goal_of(cases[i].formula, "local-effect=1 local-cells=12", FLY_STILL);
        assert_int_equal(fly_goal_assign(goal, cases[i].settings, NULL), FLY_OK);
        fly_solver *solver = started(lumps, goal, options);
        assert_gradient(&solver->local, i, cases[i].tolerance, cases[i].formula);
        fly_solver_destroy(solver);
        fly_goal_destroy(goal);
    }
    free(lumps);
}

/* Of every operation, by each of its operands, and of every reduction. Near a corner the two differ, so a few may. */
static void random_formulas_have_their_derivatives(void **state)
{
    (void)state;
    enum { TILES = 16, FORMULAS = 400 };
    static const fly_term leaves[] = {FLY_TERM_NUMBER, FLY_TERM_BRIGHTNESS, FLY_TERM_CONTRAST, FLY_TERM_IMAGE_VARIANCE};
    fly_term branches[FLY_TERM_IMAGE_MAX];
    formula_pool pool = {7, leaves, branches, FLY_COUNT(leaves), .branch_count = 0};
    for (int term = FLY_TERM_ADD; term <= FLY_TERM_IMAGE_MAX; term++) {
        branches[pool.branch_count++] = (fly_term)term;
    }
    float weights[TILES], picture[1024] = {0};
    const fly_surface surface = {.tile_count = TILES, .tile_weights = weights};
    const size_t varied[] = {3, fly_picture_offset(&surface, FLY_TERM_CONTRAST) + 5,
                             fly_picture_offset(&surface, FLY_TERM_IMAGE_VARIANCE)};
    int checked = 0, wrong = 0;
    for (int n = 0; n < FORMULAS; n++) {
        char text[4096];
        fly_formula_print(random_formula(&pool, 3), text, sizeof text);
        fly_goal *goal = goal_of(text, "", FLY_STILL);
        for (size_t i = 0; i < fly_picture_size_of(&surface); i++) {
            picture[i] = 0.3f + 2.0f * fly_random_unit(&pool.random);
            weights[i % TILES] = picture[i] / TILES;
        }
        fly_arena arena = {0};
        fly_program program;
        const fly_moments still = {.count = 1};
        assert_true(fly_program_compile(&program, goal, NULL, &surface, fly_kernels_at(0), &arena));
        fly_tape tape = fly_tape_create(&program, fly_picture_size_of(&surface), &arena);
        for (size_t k = 0; k < FLY_COUNT(varied); k++) {
            const size_t lane = varied[k] % FLY_BLOCK;
            const float energy = fly_tape_record(&tape, &program, picture, &still), step = 0.003f;
            fly_tape_reverse(&tape, &program);
            const float *row = fly_tape_derivative(&tape, varied[k] - lane), slope = row ? row[lane] : 0.0f;
            picture[varied[k]] += step;
            const float above = fly_tape_record(&tape, &program, picture, &still);
            picture[varied[k]] -= 2.0f * step;
            const float differenced = (above - fly_tape_record(&tape, &program, picture, &still)) / (2.0f * step);
            if (fabsf(energy) < 50.0f && fabsf(differenced) + fabsf(slope) > 0.01f) {
                checked++;
                wrong += !(fabsf(differenced - slope) < 0.03f * fabsf(slope) + 0.002f * (1.0f + fabsf(energy)));
            }
        }
        fly_arena_free(&arena);
        fly_goal_destroy(goal);
    }
    assert_true(checked > FORMULAS / 2);
    assert_in_range(wrong, 0, checked / 50);
}

/* A white matte sample that faces +Z, which the rig's other lights show as 0.5. */
static float shown_at(const fly_local_lights *local, const fly_space *space, fly_vec3 position)
{
    fly_sample_block samples;
    fly_color_block emission, colors;
    for (size_t i = 0; i < FLY_BLOCK; i++) {
        const fly_point point = {.position = position, .normal = {0.0f, 0.0f, 1.0f}, .material = fly_clay()};
        fly_sample_store(&samples, &emission, i, &point, point.normal);
        fly_rows_set(colors.rgb, i, fly_splat(0.5f));
    }
    fly_local_lights_shade(local, space, &samples, &emission, 1, &colors);
    return colors.rgb[1][7];
}

static void weights_are_interpolated_in_the_subjects_frame(void **state)
{
    (void)state;
    fly_local_lights *local = fly_local_lights_create((int[]){2, 2, 2});
    const fly_space space = {.center = {10.0f, 0.0f, 0.0f}, .radius = 4.0f};
    local->intensity = 2.0f;
    local->directions[4] = fly_v3(0.6f, 0.0f, 0.8f);
    local->weights[1] = (fly_local_weights){.rig = 0.0f, .lights[4] = 1.0f};
    assert_near(shown_at(local, &space, space.center), 0.5, 1e-6);
    assert_near(shown_at(local, &space, fly_v3(11.0f, 2.0f, 0.0f)), 0.875 * 0.5 + 0.125 * 2 * 0.8, 1e-6);
    assert_near(shown_at(local, &space, fly_v3(99.0f, -5.0f, -5.0f)), 2 * 0.8, 1e-6);
    fly_local_lights_destroy(local);
    assert_null(fly_local_lights_create((int[]){1, 2, 2}));
    assert_null(fly_local_lights_create((int[]){1 << 16, 1 << 16, 2}));
}

/* A formula of a user's own asks for a dark floor. The ball before it, which the formula ignores, must not dim. */
static void nothing_bleeds_across_an_occluding_edge(void **state)
{
    (void)state;
    fixture *floor = make_floor(fly_v3(0.0f, 0.0f, 0.8f), 0.2f);
    fly_goal *goal = goal_of("avg_P(avg_I(brightness * ramp(depth, 0, 0.1)))",
                             "local-effect=1 local-steps=12 cast-shadows=0", FLY_STILL);
    fly_solver *solver = started(floor, goal, fly_default_solver_options());
    while (fly_solver_step(solver)) {
    }
    assert_near(fly_solver_progress(solver), 1, 0);
    fly_rig *rig = fly_solver_rig(solver, NULL);
    const fly_space *space = fly_solver_space(solver);
    assert_true(shown_at(rig->local, space, fly_v3(0.21f, 0.0f, 0.0f)) < 0.1f);
    assert_near(shown_at(rig->local, space, fly_v3(0.19f, 0.0f, 0.86f)), 0.6, 0.1);
    fly_rig_destroy(rig);
    fly_solver_destroy(solver);
    fly_goal_destroy(goal);
    free(floor);
}

static void one_result_at_any_width_and_thread_count(void **state)
{
    (void)state;
    fixture *cluster = make_cluster(3);
    fly_goal *goal = goal_named("collage", FLY_STILL);
    assert_int_equal(fly_goal_assign(goal, "local-steps=3 iterations=1", NULL), FLY_OK);
    fly_solver_options options = fly_default_solver_options();
    const fly_camera side = {.position = {cluster->camera.position.z, 0.0f, 0.0f},
                             .up = cluster->camera.up,
                             .fov_y_degrees = cluster->camera.fov_y_degrees,
                             .aspect = 1.0f};
    fly_pool *pool = fly_pool_create(3);
    options.other_cameras = &side;
    for (options.other_camera_count = 0; options.other_camera_count < 2; options.other_camera_count++) {
        fly_rig *first = NULL;
        for (size_t i = 0; i < 2 || (options.other_camera_count == 0 && fly_kernels_at(i)); i++) {
            options.workers = i % 2 ? fly_pool_workers(pool) : (fly_workers){0};
            fly_solver *solver = fly_solver_create_for(&(fly_problem){&cluster->geometry, NULL, &cluster->camera, goal,
                                                                      &options, .kernels = fly_kernels_at(i)},
                                                       NULL);
            while (fly_solver_step(solver)) {
            }
            fly_rig *rig = fly_solver_rig(solver, NULL);
            first = first ? first : rig;
            assert_memory_equal(rig->local->size, first->local->size, sizeof rig->local->size);
            assert_memory_equal(rig->local->weights, first->local->weights,
                                fly_lattice_node_count(rig->local->size) * sizeof(fly_local_weights));
            fly_rig_destroy(rig == first ? NULL : rig);
            fly_solver_destroy(solver);
        }
        fly_rig_destroy(first);
    }
    fly_pool_destroy(pool);
    fly_goal_destroy(goal);
    free(cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_agree_with_finite_differences),
        cmocka_unit_test(random_formulas_have_their_derivatives),
        cmocka_unit_test(weights_are_interpolated_in_the_subjects_frame),
        cmocka_unit_test(nothing_bleeds_across_an_occluding_edge),
        cmocka_unit_test(one_result_at_any_width_and_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
