/* The solve step for a goal with fixtures. Their light is measured on the model, so the view has no part in it. */
#include "studio/job/fixtures.h"

#include "studio/render/cpu/transport.h"

static fly_rig *search(const fly_job *job, fly_fixture_solver *solver, fly_job_result *result, fly_error *error)
{
    fly_photometry start;
    fly_rig *first = fly_fixture_solver_rig(solver, NULL);
    result->start_energy =
        first && fly_fixture_solver_measure(solver, first, &start, NULL) == FLY_OK ? start.energy : NAN;
    fly_rig_destroy(first);
    do {
        fly_job_report_progress(job, FLY_JOB_SEARCHING, fly_fixture_solver_progress(solver));
    } while (fly_fixture_solver_step(solver));
    fly_job_report_progress(job, FLY_JOB_IDLE, 1);
    return fly_fixture_solver_rig(solver, error);
}

static void warn_of_coarse_surfaces(const fly_job *job, const fly_photometry *photometry)
{
    for (size_t i = 0; job->options.warn && i < photometry->surface_count; i++) {
        if (photometry->surfaces[i].is_coarse) {
            g_autofree char *message = g_strdup_printf("a beam is too fine for the samples of the surface \"%s\", so "
                                                       "its figures are rough: narrow it by a box",
                                                       photometry->surfaces[i].name);
            job->options.warn(job->options.user, message);
        }
    }
}

static fly_result design(fly_job *job, const fly_goal *goal, const fly_solver_options *options, fly_job_result *result,
                         fly_error *error)
{
    const gint64 start = g_get_monotonic_time();
    const fly_transport transport = fly_tracer_transport(job->tracer);
    fly_fixture_solver *solver = fly_fixture_solver_create(goal, &transport, options, error);
    if (!solver) {
        return error->code;
    }
    const gint64 prepared = g_get_monotonic_time();
    fly_rig *rig = job->given_rig ? fly_rig_copy_with_room(job->given_rig, 0) : search(job, solver, result, error);
    fly_photometry *photometry = g_new0(fly_photometry, 1);
    job->facts.search_milliseconds += fly_milliseconds_since(prepared);
    result->rig = rig;
    result->photometry = photometry;
    const fly_result status = rig ? fly_fixture_solver_measure(solver, rig, photometry, error) : error->code;
    fly_fixture_solver_destroy(solver);
    job->facts.solve_milliseconds += fly_milliseconds_since(start);
    warn_of_coarse_surfaces(job, photometry);
    result->final_energy = photometry->energy;
    result->start_energy = job->given_rig ? result->final_energy : result->start_energy;
    if (rig) {
        fly_rig_expose(rig, job->given_rig ? fly_goal_get(goal, "exposure") : 0.0f);
        rig->tone = options->tone;
        rig->duration = (float)job->facts.timing.duration;
    }
    return status;
}

fly_result fly_job_solve_fixtures(fly_job *job, const fly_goal *goal, fly_error *error)
{
    fly_job_facts *facts = &job->facts;
    fly_solver_options options = job->solver;
    options.iterations = job->given_rig ? 0 : options.iterations;
    if (!fly_job_tracer(job, error) || fly_job_solver_options(job, &options, error) != FLY_OK ||
        fly_space_create(&facts->view.geometry, &facts->view.camera, facts->workers, &facts->space, error) != FLY_OK) {
        return error->code;
    }
    if (job->gpu) {
        fly_job_note(job, "the GPU traces no bounces, so its picture is darker than the measured light");
    }
    fly_scene_use_display_colors(job->scene, false); /* albedos are linear, whatever the picture's curve */
    fly_job_result result = {.device_energy = NAN};
    const fly_result status = design(job, goal, &options, &result, error);
    g_array_append_val(job->results, result);
    fly_scene_use_display_colors(job->scene, options.tone == FLY_TONE_DISPLAY);
    return status;
}

char *fly_job_describe_candela(const fly_job *job)
{
    const fly_rig *rig = job->facts.results[0].rig;
    if (!fly_rig_is_photometric(rig) || job->facts.host->falloff != FLY_INVERSE_SQUARE) {
        return NULL;
    }
    float candela = 0.0f, intensity = 0.0f;
    for (size_t i = 0; i < rig->light_count; i++) {
        candela += rig->lights[i].candela;
        intensity += rig->lights[i].intensity;
    }
    const double white = intensity > 0.0f ? candela / intensity : 1;
    return g_strdup_printf(
        "the lamps are in candela, and Firefly's picture shows white at %.0f lux: in three.js that is "
        "an exposure of %.2g. Only a path tracer shows their bounces%s",
        white, G_PI / white,
        fly_scene_describe(job->scene)->lights && fly_gltf_keeps_file(job->scene)
            ? ". The model's own lights stay in it, and were not counted"
            : "");
}
