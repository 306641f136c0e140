/* Fixtures inside an integrating sphere, where the bounces have a closed form. */
#include "fixtures.h"

#include "firefly/director.h"
#include "firefly/fixtures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RADIUS 2.0f
#define AREA (4.0f * FLY_PI * RADIUS * RADIUS)

static float distance_to_wall(const fly_ray *ray)
{
    const float along = fly_dot(ray->origin, ray->direction);
    return sqrtf(fly_maxf(along * along - fly_dot(ray->origin, ray->origin) + RADIUS * RADIUS, 0.0f)) - along;
}

static void test_rays(void *albedo, const fly_ray *rays, size_t count, bool *blocked)
{
    (void)albedo;
    for (size_t i = 0; i < count; i++) {
        blocked[i] = distance_to_wall(&rays[i]) < rays[i].reach;
    }
}

static void intersect(void *albedo, const fly_ray *rays, size_t count, fly_diffuse_hit *hits)
{
    for (size_t i = 0; i < count; i++) {
        const float distance = distance_to_wall(&rays[i]);
        hits[i] = (fly_diffuse_hit){distance < rays[i].reach ? distance : INFINITY,
                                    fly_unit(fly_scale(fly_along(rays[i].origin, rays[i].direction, distance), -1.0f)),
                                    *(const fly_vec3 *)albedo, false};
    }
}

/* The lower half if the surface faces up, and otherwise the upper. */
static fly_result sample(void *albedo, const fly_named_surface *surface, size_t count, fly_surface_sample *samples,
                         float *area, fly_error *error)
{
    (void)albedo, (void)error;
    for (size_t i = 0; i < count; i++) {
        const float height = (float)fmod(0.5 + 0.7548776662 * (double)i, 1),
                    turn = (float)fmod(0.569840291 * (double)i, 1);
        const fly_vec3 out =
            fly_direction(2.0f * FLY_PI * turn, asinf(surface->facing == FLY_FACING_UP ? -height : height));
        samples[i] = (fly_surface_sample){fly_scale(out, RADIUS), fly_scale(out, -1.0f), false};
    }
    *area = AREA / 2;
    return FLY_OK;
}

static fly_goal *goal_for(const char *energy, const char *entries, int bounces)
{
    fly_installation *room = malloc(sizeof *room);
    assert_non_null(room);
    fly_installation_clear(room);
    room->fixture_count = 1, room->surface_count = 2, room->bounces = bounces;
    room->fixtures[0] = (fly_fixture){.name = "lamp"};
    snprintf(room->fixtures[0].entries, sizeof room->fixtures[0].entries, "%s", entries);
    room->surfaces[0] = (fly_named_surface){.name = "lower", .facing = FLY_FACING_UP};
    room->surfaces[1] = (fly_named_surface){.name = "upper", .facing = FLY_FACING_DOWN};
    fly_goal *goal = fly_goal_create(
        &(fly_goal_text){.energy = energy, .settings = "iterations=24 candidates=12", .installation = room}, FLY_STILL,
        NULL);
    assert_non_null(goal);
    free(room);
    return goal;
}

/* Takes the goal. */
static fly_rig *solve(fly_goal *goal, fly_vec3 albedo, int thread_count, fly_photometry *photometry)
{
    const fly_transport transport = {{test_rays, &albedo}, intersect, sample, &albedo, .unit = 1, .lift = 1e-4f};
    fly_pool *pool = fly_pool_create(thread_count);
    fly_solver_options options = fly_default_solver_options();
    options.workers = fly_pool_workers(pool);
    fly_fixture_solver *solver = fly_fixture_solver_create(goal, &transport, &options, NULL);
    assert_non_null(solver);
    while (fly_fixture_solver_step(solver)) {
    }
    assert_true(fly_fixture_solver_progress(solver) == 1.0f);
    fly_rig *rig = fly_fixture_solver_rig(solver, NULL);
    assert_int_equal(fly_fixture_solver_measure(solver, rig, photometry, NULL), FLY_OK);
    fly_fixture_solver_destroy(solver);
    fly_pool_destroy(pool);
    fly_goal_destroy(goal);
    return rig;
}

static double series(double albedo, int bounces)
{
    return albedo * (1 - pow(albedo, bounces)) / (1 - albedo);
}

/* Each bounce spreads evenly over a sphere, wherever it starts. A spot gives the upper half nothing else. */
static void bounces_sum_to_a_geometric_series(void **state)
{
    const fly_vec3 albedo = {0.8f, 0.5f, 0.2f};
    (void)state;
    for (int bounces = 0; bounces <= FLY_MAX_BOUNCES; bounces = bounces ? bounces * 16 : 2) {
        fly_photometry light;
        fly_rig_destroy(
            solve(goal_for("total.watts", "x=0.3 y=0 z=0 cone=60 lumens=1000", bounces), albedo, 1, &light));
        const double bounced = 1000 / AREA *
                               (0.2126 * series(albedo.x, bounces) + 0.7152 * series(albedo.y, bounces) +
                                0.0722 * series(albedo.z, bounces));
        assert_near(light.surfaces[1].mean, bounced, 0.01 * bounced);
        assert_near(light.surfaces[1].least, bounced, 0.1 * bounced);
        assert_near(light.surfaces[1].greatest, bounced, 0.1 * bounced);
        assert_near(light.surfaces[0].mean - light.surfaces[0].bounced, 2 * 1000 / AREA, 0.02 * 2 * 1000 / AREA);
        assert_near(light.surfaces[0].area, AREA / 2, 1e-3);
        assert_near(light.energy, 10, 1e-3);
    }
}

/* A bare bulb is even only from the middle, and 100 lux then take 100 A / (1 + series) lumens. */
static void the_search_finds_the_place_and_power_on_any_workers(void **state)
{
    const char *energy = "lower.spread + upper.spread + total.lumens / 1e5 + max(1 - lower.mean / 100, 0)";
    const char *entries = "x=-1..0.7..1 y=-0.5..1.5 z=0 lumens=0..20000";
    fly_photometry light;
    (void)state;
    fly_rig *alone = solve(goal_for(energy, entries, 2), fly_splat(0.5f), 1, &light);
    fly_rig *together = solve(goal_for(energy, entries, 2), fly_splat(0.5f), 3, &light);
    assert_same_rig(alone, together);
    assert_near(fly_length(alone->lights[0].position), 0, 0.03);
    assert_near(light.lumens, 100 * AREA / 1.75, 0.02 * 100 * AREA / 1.75);
    assert_near(alone->lights[0].candela, light.lumens / (4 * FLY_PI), 0.01);
    fly_rig_destroy(alone);
    fly_rig_destroy(together);
}

static void what_cannot_bounce_light_says_so(void **state)
{
    fly_goal *goal = goal_for("total.watts", "x=0 y=0 z=0 lumens=1", 0);
    fixture *ball = make_ball();
    fly_director *director = fly_director_create(NULL, NULL);
    fly_error error;
    (void)state;
    assert_null(fly_solve(&ball->geometry, &ball->camera, goal, NULL, &error));
    assert_non_null(strstr(error.message, "fixtures"));
    assert_int_equal(fly_director_set_goal(director, goal, NULL, &error), FLY_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "director"));
    assert_null(fly_fixture_solver_create(goal, &(fly_transport){0}, NULL, &error));
    assert_non_null(strstr(error.message, "callbacks"));
    fly_director_destroy(director);
    fly_goal_destroy(goal);
    free(ball);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounces_sum_to_a_geometric_series),
        cmocka_unit_test(the_search_finds_the_place_and_power_on_any_workers),
        cmocka_unit_test(what_cannot_bounce_light_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
