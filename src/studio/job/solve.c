/* From a job's scene and view to its rigs. */
#include "core/rig/host.h"
#include "studio/job/fixtures.h"
#include "studio/job/keyframes.h"
#include "studio/job/light_names.h"
#include "studio/job/local_lights.h"
#include "studio/job/plate.h"
#include "studio/scene/scene.h"

/* A glTF that is passed on keeps its lights, and the tool will read them in its own units. */
static void keep_lights(fly_job *job)
{
    const fly_scene_facts *scene = fly_scene_describe(job->scene);
    const fly_host *host = job->facts.host;
    if (!host || host != job->options.tool || !scene->lights || !fly_gltf_keeps_file(job->scene) ||
        fly_job_bakes(job)) {
        return;
    }
    job->kept_light_count = MIN(scene->lights->light_count, FLY_MAX_LAMPS);
    if (scene->lights->light_count > FLY_MAX_LAMPS && job->options.warn) {
        job->options.warn(job->options.user, "the export keeps all the model's lights, but only the first " G_STRINGIFY(
                                                 FLY_MAX_LAMPS) " are allowed for");
    }
    for (size_t i = 0; i < job->kept_light_count; i++) {
        job->kept_lamps[i] = scene->lamps[i];
        job->kept_lamps[i].power = fly_scale(scene->lamps[i].power, FLY_PI / host->unit);
        job->kept_lamps[i].casts_shadows = !(host->lacks & FLY_LACKS_SHADOWS);
    }
}

/* So that pictures show them too. */
static void add_kept_lights(fly_job *job, fly_job_result *result)
{
    fly_rig *both = fly_rig_copy_with_room(result->rig, job->kept_light_count);
    for (size_t i = 0; i < job->kept_light_count; i++) {
        fly_light *light = &both->lights[both->light_count++];
        *light = fly_scene_describe(job->scene)->lights->lights[i];
        light->intensity *=
            fly_largest(job->kept_lamps[i].power) /
            fly_maxf(fly_largest(fly_light_place_in_world(light, &job->facts.space, 0.0f).power), 1e-30f);
        fly_host_limit(job->facts.host->lacks, light, 1);
    }
    fly_rig_destroy((fly_rig *)result->rig);
    result->rig = both;
}

/* Keeps the best rig after each iteration, if there is a list for them. */
static fly_rig *search(const fly_job *job, fly_solver *solver, GPtrArray *history, fly_error *error)
{
    fly_job_report_progress(job, FLY_JOB_SEARCHING, 0);
    while (fly_solver_progress(solver) < 1.0f) {
        fly_solver_step(solver);
        fly_job_report_progress(job, FLY_JOB_SEARCHING, fly_solver_progress(solver));
        if (history) {
            g_ptr_array_add(history, fly_solver_rig(solver, NULL));
        }
    }
    fly_job_report_progress(job, FLY_JOB_IDLE, 1);
    return fly_solver_rig(solver, error);
}

static fly_rig *adopt_given_rig(const fly_job *job, fly_solver *solver, fly_error *error)
{
    fly_rig *exposed = fly_rig_copy_with_room(job->given_rig, 0);
    fly_rig_expose(exposed, fly_goal_get(fly_job_goal_at(job, 0)->goal, "exposure"));
    fly_rig *rig =
        job->facts.host && !fly_job_bakes(job) ? fly_solver_fit(solver, exposed, error) : g_steal_pointer(&exposed);
    fly_rig_destroy(exposed);
    return rig;
}

static float energy_of(fly_solver *solver, const fly_rig *rig, const fly_rays *rays)
{
    float energy;
    return rig && fly_solver_score(solver, rig, rays, &energy, NULL) == FLY_OK ? energy : NAN;
}

static fly_result score(fly_job *job, fly_solver *solver, const GPtrArray *history, fly_job_result *result,
                        fly_error *error)
{
    const fly_rays rays = fly_tracer_rays(job->tracer);
    if (fly_solver_score(solver, result->rig, &rays, &result->final_energy, error) != FLY_OK) {
        return error->code;
    }
    result->device_energy = job->gpu ? energy_of(solver, result->rig, NULL) : NAN;
    fly_rig *first = job->given_rig ? NULL : fly_solver_first_rig(solver, NULL);
    result->start_energy = first ? energy_of(solver, first, &rays) : result->final_energy;
    fly_rig_destroy(first);
    g_array_set_size(job->energies, 0);
    for (guint i = 0; history && i <= history->len; i++) {
        const float energy = i == 0 ? result->start_energy : energy_of(solver, history->pdata[i - 1], &rays);
        g_array_append_val(job->energies, energy);
    }
    return FLY_OK;
}

static fly_result solve_goal(fly_job *job, size_t index, fly_error *error)
{
    fly_job_facts *facts = &job->facts;
    fly_solver_options options = job->solver;
    options.iterations = job->given_rig ? 0 : options.iterations;
    fly_camera cameras[FLY_MOST_OTHER_CAMERAS];
    options.other_cameras = cameras;
    options.other_camera_count = fly_job_other_cameras(job, cameras);
    if (!fly_job_tracer(job, error) || fly_job_solver_options(job, &options, error) != FLY_OK) {
        return error->code;
    }
    g_autoptr(GPtrArray) history =
        job->options.records_energies ? g_ptr_array_new_with_free_func((GDestroyNotify)fly_rig_destroy) : NULL;
    const gint64 start = g_get_monotonic_time();
    size_t panel = 0;
    fly_solver *solver = fly_job_next_solver(job, fly_job_goal_at(job, index)->goal, &options, &panel, error);
    if (!solver) {
        return error->code;
    }
    const gint64 prepared = g_get_monotonic_time();
    fly_rig *rig = job->given_rig ? adopt_given_rig(job, solver, error) : search(job, solver, history, error);
    char **names = NULL;
    if (rig && fly_job_is_plate(job) && options.iterations != 0 && !rig->local) { /* local lights suit all views */
        rig = fly_job_choose_plate_rig(job, solver, rig, panel, options, &names, error);
    }
    facts->search_milliseconds += fly_milliseconds_since(prepared);
    facts->solve_milliseconds +=
        fly_milliseconds_since(start) + (index == 0 && options.rays.test ? job->tracer_milliseconds : 0);
    facts->space = *fly_solver_space(solver);
    fly_space_face(&facts->space, &facts->view.camera, NULL);
    names = rig && !names && !job->given_rig ? fly_solver_light_names(solver) : names;
    fly_job_result result = {.rig = rig, .light_names = (const char *const *)names};
    if (rig) {
        rig->tone = options.tone;
        rig->duration = (float)facts->timing.duration;
    }
    const fly_result status = rig ? score(job, solver, history, &result, error) : error->code;
    if (status == FLY_OK && job->kept_light_count > 0) {
        add_kept_lights(job, &result);
    }
    g_array_append_val(job->results, result);
    fly_solver_destroy(solver);
    return status;
}

static fly_result solve_goals(fly_job *job, fly_error *error)
{
    const fly_rig *scene_lights = fly_scene_describe(job->scene)->lights;
    if (job->options.keeps_scene_lights && scene_lights && scene_lights->light_count > FLY_MAX_LIGHTS) {
        return fly_fail(error, FLY_ERROR_FILE, "%zu lights are over the limit of %d that can be kept",
                        scene_lights->light_count, FLY_MAX_LIGHTS);
    }
    if (!fly_goal_installation(fly_job_goal_at(job, 0)->goal)) {
        keep_lights(job);
    }
    for (size_t i = 0; i < job->goals->len; i++) {
        const fly_goal *goal = fly_job_goal_at(job, i)->goal;
        if (job->views.count > 0) {
            fly_job_keep_key_upper_left(job, (fly_goal *)goal);
        }
        if ((fly_goal_installation(goal) ? fly_job_solve_fixtures(job, goal, error) : solve_goal(job, i, error)) !=
            FLY_OK) {
            return error->code;
        }
    }
    fly_job_facts *facts = &job->facts;
    facts->results = (const fly_job_result *)job->results->data;
    facts->result_count = job->results->len;
    facts->energies = (const float *)job->energies->data;
    facts->energy_count = job->energies->len;
    facts->moves = facts->changes_view || fly_rig_moves(facts->results[0].rig);
    const bool adapts = !job->given_rig && !fly_job_is_plate(job) && !fly_job_has_studio(job) &&
                        !facts->results[0].photometry && !facts->results[0].rig->local && facts->result_count == 1 &&
                        job->solver.iterations != 0 && facts->timing.frame_count > 1 && facts->changes_view &&
                        (facts->host || job->is_for_film);
    return adapts ? fly_job_record_keyframes(job, error) : FLY_OK;
}

/* three.js alone imports a glTF into a void. The other tools have a sky for metal to mirror. */
static fly_result suit_metal_to_host(fly_job *job, fly_error *error)
{
    const bool dulls = job->facts.host == fly_host_find("gltf-three", NULL);
    if (!fly_scene_dull_polished_metal(job->scene, dulls)) {
        return FLY_OK;
    }
    if (dulls) {
        fly_job_note(job, "polished metal is dulled, since a glTF gives it nothing to mirror; an hdr output does");
    }
    return job->gpu ? fly_gl_set_scene(fly_offscreen_gl(job->gpu), job->scene, true, error) : FLY_OK;
}

fly_result fly_job_solve(fly_job *job, const fly_host *host, bool is_for_film, fly_error *error)
{
    fly_error unread;
    error = error ? error : &unread;
    fly_job_drop_results(job);
    job->facts.host = host;
    job->is_for_film = is_for_film;
    job->splays_a_fill = false;
    fly_result result = fly_job_frame(job, error);
    result = result == FLY_OK ? suit_metal_to_host(job, error) : result;
    result = result == FLY_OK ? fly_job_vet_local_lights(job, error) : result;
    result = result == FLY_OK ? solve_goals(job, error) : result;
    if (result != FLY_OK) {
        fly_job_drop_results(job);
    }
    for (size_t goal = 0; goal < job->facts.result_count; goal++) {
        job->splays_a_fill |= fly_job_splays_fill(job, goal);
    }
    return job->splays_a_fill && !fly_job_tracer(job, error) ? FLY_ERROR_MEMORY : result;
}
