#include "core/director/search_job.h"

#include "core/base/error.h"

#include <stdlib.h>

static void compose(const float outer[12], const float inner[12], float product[12])
{
    for (size_t row = 0; row < 3; row++) {
        for (size_t column = 0; column < 4; column++) {
            product[4 * row + column] =
                fly_dot(fly_load3(outer + 4 * row), fly_v3(inner[column], inner[4 + column], inner[8 + column])) +
                (column == 3 ? outer[4 * row + 3] : 0.0f);
        }
    }
}

/* Puts the subject where it is in the world. False without memory. */
static bool carry_geometry(fly_search_job *search_job)
{
    const fly_geometry *given = &search_job->scene->geometry;
    const fly_transform *placement = &search_job->view.placement, identity = fly_transform_of(NULL);
    bool is_identity = true;
    for (int i = 0; i < 12; i++) {
        is_identity &= placement->rows[i] == identity.rows[i];
    }
    search_job->geometry = *given;
    if (is_identity) {
        return true;
    }
    fly_mesh *meshes = fly_arena_reserve(&search_job->arena, given->mesh_count, sizeof *meshes);
    float(*transforms)[12] = fly_arena_reserve(&search_job->arena, given->mesh_count, sizeof *transforms);
    fly_sphere *spheres = fly_arena_reserve(&search_job->arena, given->sphere_count, sizeof *spheres);
    fly_vec3 *normals =
        given->sphere_normals ? fly_arena_reserve(&search_job->arena, given->sphere_count, sizeof *normals) : NULL;
    if (search_job->arena.failed) {
        return false;
    }
    for (size_t m = 0; m < given->mesh_count; m++) {
        meshes[m] = given->meshes[m];
        if (!meshes[m].is_scenery) {
            compose(placement->rows, meshes[m].transform ? meshes[m].transform : identity.rows, transforms[m]);
            meshes[m].transform = transforms[m];
        }
    }
    for (size_t i = 0; i < given->sphere_count; i++) {
        spheres[i] = fly_transform_sphere(placement, given->spheres[i]);
        if (normals) {
            normals[i] = fly_transform_normal(placement->rows, given->sphere_normals[i]);
        }
    }
    search_job->geometry.meshes = meshes;
    search_job->geometry.spheres = spheres;
    search_job->geometry.sphere_normals = normals;
    search_job->geometry.subject.region = fly_transform_sphere(placement, given->subject.region);
    return true;
}

static bool begin(fly_search_job *search_job)
{
    const fly_snapshot *scene = search_job->scene;
    search_job->error.code = FLY_OK;
    if (search_job->is_surface_stale) {
        free(search_job->surface);
        search_job->surface = NULL;
        search_job->is_surface_stale = false;
    }
    bool lacks_surface = fly_goal_descends(search_job->goal) && !search_job->surface &&
                         !(search_job->surface = calloc(1, sizeof *search_job->surface));
    if (lacks_surface || (!scene->is_gbuffer && !carry_geometry(search_job))) {
        return fly_no_memory(&search_job->error) == FLY_OK;
    }
    const fly_problem problem = {
        .lacks_local_lights = true,
        .geometry = scene->is_gbuffer ? NULL : &search_job->geometry,
        .gbuffer = scene->is_gbuffer ? &scene->gbuffer : NULL,
        .camera = &search_job->view.camera,
        .goal = search_job->goal,
        .options = &search_job->options,
        .carried = search_job->has_candidate ? &search_job->candidate : NULL,
        .is_incremental = search_job->is_incremental,
        .surface = search_job->surface,
        .camera_direction = fly_sub(
            fly_untransform_sphere(&search_job->view.placement, (fly_sphere){search_job->view.camera.position, 0.0f})
                .center,
            fly_untransform_sphere(&search_job->view.placement, (fly_sphere){search_job->view.camera.target, 0.0f})
                .center),
    };
    search_job->solver = fly_solver_begin(&problem, &search_job->error);
    return search_job->solver != NULL;
}

static void finish(fly_search_job *search_job)
{
    fly_candidate candidate;
    fly_rig *rig = fly_solver_candidate(search_job->solver, &candidate, &search_job->error)
                       ? fly_solver_rig_for(search_job->solver, &candidate, &search_job->error)
                       : NULL;
    if (!rig) {
        return;
    }
    const fly_space *space = fly_solver_space(search_job->solver);
    fly_sampled_rig *sampled_rig = &search_job->sampled_rig;
    fly_sample_rig(sampled_rig, rig, space);
    fly_rig_destroy(rig);
    sampled_rig->kind = search_job->solver->objective.surface.kind;
    sampled_rig->subject = search_job->view.subject;
    sampled_rig->local =
        fly_untransform_sphere(&search_job->view.placement, (fly_sphere){space->center, space->radius});
    search_job->candidate = candidate;
    search_job->has_candidate = true;
}

static bool advance(fly_search_job *search_job, bool is_small)
{
    fly_solver *solver = search_job->solver;
    if (!solver) {
        return begin(search_job);
    }
    if (!solver->is_ready) {
        return fly_solver_prepare(solver, is_small ? 2 : FLY_SCAN_PARTS, &search_job->error) == FLY_OK;
    }
    if (fly_solver_try(solver, is_small ? 1 : FLY_MAX_CANDIDATES)) {
        return true;
    }
    finish(search_job);
    return false;
}

bool fly_search_job_step(fly_search_job *search_job, bool is_small)
{
    bool has_more = advance(search_job, is_small);
    if (!has_more) {
        fly_search_job_stop(search_job);
    }
    return has_more;
}

void fly_search_job_stop(fly_search_job *search_job)
{
    fly_solver_destroy(search_job->solver);
    search_job->solver = NULL;
    fly_arena_free(&search_job->arena);
}
