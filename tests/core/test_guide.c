/* The search that a surrogate guides, and the summary of a formula that it learns. */
#include "core/solver/solver.h"
#include "fixtures.h"

#include <stdlib.h>

/* |(x - 1)^2 + y - 0.5| + 0.2 (z - y)^2 + 0.1 x, where x >= 0.8. Its least, 0.08, lies on that limit and in a crease.
 */
static void crease_energies(void *user, const float *measures, float *energies, int worker)
{
    (void)user, (void)worker;
    for (int i = 0; i < FLY_BLOCK; i++) {
        energies[i] = fabsf(measures[i]) + measures[FLY_BLOCK + i];
    }
}

static fly_score search_crease(int iteration_count, uint64_t seed, float *point)
{
    const fly_axis axis = {0.0f, -2.0f, 2.0f, 0.5f};
    fly_arena arena = {0};
    fly_optimizer *optimizer = fly_arena_zeroed(&arena, 1, sizeof *optimizer);
    assert_true(
        fly_optimizer_prepare(optimizer, &(fly_bounds){3, 3, {axis, axis, axis}}, 8, iteration_count, seed, &arena));
    assert_true(fly_optimizer_guide(
        optimizer, (fly_cost_model){fly_kernels_at(0), FLY_MARGINS + 2, crease_energies, NULL}, &arena));
    while (!fly_optimizer_is_done(optimizer)) {
        fly_optimizer_sample(optimizer);
        for (int i = 0; i < optimizer->member_count; i++) {
            fly_optimizer_member_point(optimizer, i, point, 0);
            const float x = point[0], y = point[1], z = point[2];
            float *measures = optimizer->members[i].measures;
            measures[0] = 0.8f - x, measures[1] = measures[2] = -1.0f;
            measures[3] = (x - 1.0f) * (x - 1.0f) + y - 0.5f;
            measures[4] = z < -1.5f ? NAN : 0.2f * (z - y) * (z - y) + 0.1f * x; /* a formula may have no value */
            optimizer->members[i].score = (fly_score){fabsf(measures[3]) + measures[4], fmaxf(measures[0], 0.0f)};
        }
        fly_optimizer_update(optimizer);
    }
    fly_optimizer_best_point(optimizer, point);
    const fly_score best = optimizer->best.score;
    fly_arena_free(&arena);
    return best;
}

static void it_finds_an_optimum_on_a_limit_and_in_a_crease(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        fly_coordinates point;
        const fly_score best = search_crease(seed % 2 ? 16 : 2 * FLY_MAX_BASES / 8, seed, point); /* it fills up */
        assert_true(best.violation == 0.0f);
        assert_near(best.energy, 0.08, 0.01);
        assert_near(point[0], 0.8, 0.1);
    }
}

static void a_summary_gives_the_formulas_energy(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    for (size_t i = 0; fly_catalogue_at(i / 2); i++) {
        fly_goal *goal = goal_named(fly_catalogue_at(i / 2)->name, i % 2 ? FLY_MOVING : FLY_STILL);
        fly_solver *solver = fly_solver_create(&lumps->geometry, &lumps->camera, goal, NULL, NULL);
        fly_objective *objective = &solver->objective;
        fly_trial trial = {.records = objective->worker_buffers[0].records};
        float measures[FLY_MAX_MEASURES] = {0}, rows[FLY_MAX_MEASURES * FLY_BLOCK] = {0}, energies[FLY_BLOCK];
        fly_objective_begin(objective, &objective->parameters.start, false, &trial, 0);
        const float energy = fly_objective_end(objective, &trial, measures, 0).energy;
        for (size_t k = 0; k < objective->summary.measure_count; k++) {
            rows[k * FLY_BLOCK + i % FLY_BLOCK] = measures[FLY_MARGINS + k];
        }
        const fly_cost_model model = fly_objective_cost_model(objective);
        model.energies(model.user, rows, energies, 0);
        assert_near(energies[i % FLY_BLOCK], energy, 0);
        fly_solver_destroy(solver);
        fly_goal_destroy(goal);
    }
    free(lumps);
}

static float best_energy(const fixture *model, const char *settings)
{
    fly_goal *goal = goal_named("reveal", FLY_STILL);
    assert_int_equal(fly_goal_assign(goal, settings, NULL), FLY_OK);
    fly_solver *solver = fly_solver_create(&model->geometry, &model->camera, goal, NULL, NULL);
    while (fly_solver_step(solver)) {
    }
    const fly_score best = solver->optimizer.best.score;
    assert_true(best.violation == 0.0f);
    fly_solver_destroy(solver);
    fly_goal_destroy(goal);
    return best.energy;
}

static void a_guided_still_gains_what_eight_times_the_candidates_do(void **state)
{
    (void)state;
    fixture *models[] = {make_lumps(), make_cluster(3)};
    for (size_t i = 0; i < FLY_COUNT(models); i++) {
        const float long_search = best_energy(models[i], "candidates=40 iterations=48");
        assert_true(best_energy(models[i], "") < 1.04f * long_search);
        assert_true(best_energy(models[i], "iterations=2") > 1.04f * long_search);
        free(models[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_an_optimum_on_a_limit_and_in_a_crease),
        cmocka_unit_test(a_summary_gives_the_formulas_energy),
        cmocka_unit_test(a_guided_still_gains_what_eight_times_the_candidates_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
