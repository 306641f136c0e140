#include "studio/job/local_lights.h"

#include "studio/job/plate.h"
#include "studio/render/cpu/tracer.h"

#define ANCHOR_SLACK 0.02f /* in radii: a decimated copy of a model still fits */
#define EFFECT "local-effect"

enum { LEAST_ANCHORS = FLY_LOCAL_ANCHORS * 3 / 4 };

/* Short rays pass through the place along each axis, both ways, since a face may have one side. */
static bool is_on_surface(const fly_tracer *tracer, fly_vec3 place, float slack)
{
    fly_ray rays[6];
    fly_intersection intersections[FLY_COUNT(rays)];
    for (int k = 0; k < 6; k++) {
        const fly_vec3 direction = fly_scale(fly_v3(k / 2 == 0, k / 2 == 1, k / 2 == 2), k % 2 ? 1.0f : -1.0f);
        rays[k] = (fly_ray){fly_along(place, direction, -slack), direction, 2.0f * slack};
    }
    fly_tracer_intersect(tracer, rays, FLY_COUNT(rays), intersections);
    bool is_hit = false;
    for (int k = 0; k < 6; k++) {
        is_hit |= intersections[k].distance <= 2.0f * slack;
    }
    return is_hit;
}

fly_result fly_job_check_local_lights(fly_job *job, fly_rig *rig, fly_error *error)
{
    const fly_view *view = &job->facts.view;
    fly_space space;
    if (!rig->local) {
        return FLY_OK;
    }
    const fly_result result = fly_job_frame(job, error) != FLY_OK || !fly_job_tracer(job, error)
                                  ? FLY_ERROR_GEOMETRY
                                  : fly_space_create(&view->geometry, &view->camera, job->facts.workers, &space, error);
    int found = 0;
    for (int k = 0; result == FLY_OK && k < FLY_LOCAL_ANCHORS; k++) {
        found += is_on_surface(job->tracer, fly_along(space.center, rig->local->anchors[k], space.radius),
                               ANCHOR_SLACK * space.radius);
    }
    if (result == FLY_OK && found < LEAST_ANCHORS) {
        g_clear_pointer(&rig->local, fly_local_lights_destroy);
        fly_job_note(job, "the rig's local lights were made for another model, pose or focus, so only its other lights "
                          "are used");
    }
    return result;
}

static bool has_local_lights(const fly_job *job, size_t goal)
{
    return job->given_rig
               ? job->given_rig->local != NULL
               : fly_goal_get(fly_job_goal_at(job, goal)->goal, EFFECT) > 0.0f && job->solver.iterations != 0;
}

bool fly_job_bakes(const fly_job *job)
{
    return job->facts.host && job->facts.host == job->options.tool && has_local_lights(job, 0);
}

fly_result fly_job_vet_local_lights(fly_job *job, fly_error *error)
{
    for (size_t i = 0; i < job->goals->len; i++) {
        if (has_local_lights(job, i) && job->clip) {
            fly_job_note(job, "local lights would slide over a clip that plays, so they are left out; "
                              "--animation-time holds a pose");
            fly_goal_set((fly_goal *)fly_job_goal_at(job, i)->goal, EFFECT, 0.0f, NULL);
            if (job->given_rig) {
                g_clear_pointer(&job->given_rig->local, fly_local_lights_destroy);
            }
        }
    }
    if (has_local_lights(job, 0) && job->facts.host && !fly_job_bakes(job)) {
        fly_job_note(job, "this export has no local lights, and gets the other lights alone; a glb holds them all");
    }
    return job->given_rig ? fly_job_check_local_lights(job, job->given_rig, error) : FLY_OK;
}

size_t fly_job_other_cameras(const fly_job *job, fly_camera cameras[FLY_MOST_OTHER_CAMERAS])
{
    if (fly_job_is_plate(job)) {
        const size_t others = MIN(job->facts.panel_count - 1, FLY_MOST_OTHER_CAMERAS);
        for (size_t i = 0; i < others; i++) {
            cameras[i] = job->panels[i + 1].camera;
        }
        return others;
    }
    const size_t count = job->view.is_orbited ? FLY_MOST_OTHER_CAMERAS : fly_camera_moves(&job->view) ? 2 : 0;
    for (size_t i = 0; i < count; i++) {
        const double phase = job->view.is_orbited ? (double)(i + 1) / (double)(count + 1) : 0.25 + 0.5 * (double)i;
        cameras[i] = fly_camera_at_phase(&job->facts.view.camera, &job->view, phase);
    }
    return count;
}
