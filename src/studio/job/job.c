/* Loads, frames and poses a job's scene, and keeps what it is to be solved for. */
#include "studio/job/job.h"
#include "studio/render/cpu/tracer.h"

#include "core/base/options.h"

#include <string.h>

#define LOOP_SECONDS 6
#define ORBIT_SECONDS 12

void fly_job_report_progress(const fly_job *job, fly_job_step step, double share)
{
    if (job->options.progress) {
        job->options.progress(job->options.user, step, share);
    }
}

void fly_job_note(const fly_job *job, const char *message)
{
    if (job->options.note) {
        job->options.note(job->options.user, message);
    }
}

fly_rig *fly_rig_copy_with_room(const fly_rig *rig, size_t spare_lights)
{
    fly_rig *copy = fly_rig_create(rig->light_count + spare_lights);
    fly_local_lights *local = rig->local ? fly_local_lights_copy(rig->local) : NULL;
    if (!copy || (rig->local && !local)) {
        g_error("no room for a rig");
    }
    *copy = (fly_rig){rig->tone, rig->duration, rig->light_count, copy->lights, .local = local};
    memcpy(copy->lights, rig->lights, rig->light_count * sizeof *rig->lights);
    fly_rig_hold_panorama(copy);
    return copy;
}

fly_timing fly_timing_complete(fly_timing given, double default_duration)
{
    double rate = given.frame_rate > 0 ? given.frame_rate : 30;
    const double duration = given.duration > 0 ? given.duration : default_duration;
    const int count = given.frame_count > 0 ? given.frame_count : (int)CLAMP(round(duration * rate), 1, 1e6);
    rate = given.frame_count > 0 && given.duration > 0 ? count / duration : rate;
    return (fly_timing){count, rate, count / rate};
}

/* A rig, or a clip that plays, has a length of its own. A short clip repeats, so that the light need not race. */
static void choose_timing(fly_job *job)
{
    const fly_job_options *options = &job->options;
    const double loop = job->view.is_orbited ? ORBIT_SECONDS : job->given_rig ? job->given_rig->duration : LOOP_SECONDS;
    job->facts.timing =
        fly_timing_complete((fly_timing){options->frame_count, options->frame_rate, options->duration},
                            job->clip ? job->clip->seconds * MAX(round(loop / job->clip->seconds), 1) : loop);
}

void fly_job_drop_results(fly_job *job)
{
    g_array_set_size(job->results, 0);
    g_array_set_size(job->energies, 0);
    g_clear_pointer(&job->keyframes, g_array_unref);
    job->kept_light_count = job->facts.result_count = job->facts.energy_count = 0;
    job->facts.host = NULL;
    job->facts.solve_milliseconds = job->facts.search_milliseconds = 0;
}

fly_result fly_job_check_solved(const fly_job *job, fly_error *error)
{
    return job->facts.result_count > 0 ? FLY_OK : fly_fail(error, FLY_ERROR_ARGUMENT, "the job is not solved yet");
}

static void clear_goal(void *item)
{
    const fly_job_goal *goal = item;
    g_free((char *)goal->name);
    fly_goal_destroy((fly_goal *)goal->goal);
}

static void clear_result(void *item)
{
    const fly_job_result *result = item;
    fly_rig_destroy((fly_rig *)result->rig);
    g_free((fly_photometry *)result->photometry);
    g_strfreev((char **)result->light_names);
}

fly_result fly_job_set_goals(fly_job *job, const fly_job_goal *goals, size_t count, fly_error *error)
{
    const fly_picture_format format = job->options.format;
    const fly_sheet sheet = fly_sheet_of(format.width, format.height, (int)MIN(count, G_MAXINT16));
    if (count > G_MAXINT16 || MIN(sheet.cell_width, sheet.cell_height) < 1) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a picture of %d x %d cannot show %zu goals", format.width,
                        format.height, count);
    }
    if (count > 1 && fly_view_count(job->view.names, NULL) > 1) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a picture shows several goals or several views, not both");
    }
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof *goals);
    g_array_set_clear_func(copies, clear_goal);
    for (size_t i = 0; i < count; i++) {
        const fly_job_goal copy = {g_strdup(goals[i].name ? goals[i].name : ""), fly_goal_copy(goals[i].goal, error),
                                   goals[i].is_match};
        g_array_append_val(copies, copy);
        if (!copy.goal) {
            return FLY_ERROR_MEMORY;
        }
    }
    fly_job_drop_results(job);
    g_clear_pointer(&job->goals, g_array_unref);
    job->goals = g_steal_pointer(&copies);
    return FLY_OK;
}

void fly_job_set_rig(fly_job *job, const fly_rig *rig)
{
    fly_rig *copy = rig ? fly_rig_copy_with_room(rig, 0) : NULL; /* first, since it may be a result */
    fly_job_drop_results(job);
    fly_rig_destroy(job->given_rig);
    job->given_rig = copy;
    choose_timing(job);
}

const fly_host *fly_export_host(fly_file_kind kind, const fly_host *tool)
{
    if (kind == FLY_GLB || kind == FLY_GLTF) {
        return tool ? tool : fly_host_find("gltf-three", NULL);
    }
    return kind <= FLY_JSON ? NULL : fly_host_find(kind == FLY_HDR ? "hdr" : "pymol", NULL);
}

static fly_result check_options(const fly_job_options *options, fly_error *error)
{
    const fly_picture_format format = options->format;
    if (MIN(format.width, format.height) < 1 || MAX(format.width, format.height) > FLY_MAX_PICTURE_SIDE) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a picture's sides are from 1 to %d pixels, not %d x %d",
                        FLY_MAX_PICTURE_SIDE, format.width, format.height);
    }
    if (options->frame_count < 0 || !(options->frame_rate >= 0 && options->frame_rate < INFINITY) ||
        !(options->duration >= 0 && options->duration < INFINITY)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "frame count, frame rate and duration are finite and not negative");
    }
    if (!(options->dpi >= 0 && options->dpi < INFINITY && options->frame_radius >= 0)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "dpi and frame radius are finite and not negative");
    }
    return options->tone < FLY_TONE_COUNT ? FLY_OK
                                          : fly_fail(error, FLY_ERROR_ARGUMENT, "no tone curve %d", options->tone);
}

static void copy_options(fly_job *job, const fly_job_options *given)
{
    fly_job_options *options = &job->options;
    *options = fly_default_job_options();
    fly_options_overlay(options, sizeof *options, given);
    job->solver = fly_default_solver_options();
    fly_options_overlay(&job->solver, sizeof job->solver, options->solver);
    job->view = options->view ? *options->view : (fly_view_options){.camera_index = FLY_CAMERA_FILE_OR_AUTOMATIC};
    job->knows_background = options->background || !options->format.has_alpha;
    job->is_given_background = options->background;
    job->given_background = options->background ? *options->background : job->given_background;
    options->tool = fly_export_host(FLY_GLB, options->tool);
    options->thread_count =
        MIN(options->thread_count > 0 ? options->thread_count : (int)g_get_num_processors(), FLY_MAX_THREADS);
    options->view = NULL, options->solver = NULL, options->background = NULL;
}

static fly_result set_named_goal(fly_job *job, fly_error *error)
{
    const fly_goal_text *text = job->options.goal ? fly_catalogue_find(job->options.goal, error) : fly_catalogue_at(0);
    fly_goal *goal = text ? fly_goal_create(text, job->options.motion, error) : NULL;
    const fly_result result =
        goal ? fly_job_set_goals(job, &(fly_job_goal){text->name, goal, false}, 1, error) : FLY_ERROR_ARGUMENT;
    fly_goal_destroy(goal);
    return result;
}

static void choose_motion(fly_job *job)
{
    const fly_clip_facts *clip = fly_scene_describe(job->scene)->clip;
    job->clip = clip && clip->seconds > 0 && !job->options.holds_pose ? clip : NULL;
    job->facts.changes_view = fly_camera_moves(&job->view) || job->clip;
    choose_timing(job);
}

static bool load_scene(fly_job *job, const char *path, fly_error *error)
{
    const fly_scene_options *given = g_steal_pointer(&job->options.scene);
    fly_scene_options options = given ? *given : (fly_scene_options){0};
    options.warn = job->options.warn;
    options.user = job->options.user;
    job->pool = fly_pool_create(job->options.thread_count);
    options.workers = job->facts.workers = fly_pool_workers(job->pool);
    if (!(job->facts.scene = job->scene = fly_scene_load(path, &options, error))) {
        return false;
    }
    const fly_scene_facts *facts = fly_scene_describe(job->scene);
    for (const char *const *note = facts->notes; *note; note++) {
        fly_job_note(job, *note);
    }
    job->is_clay = options.clay;
    choose_motion(job);
    return true;
}

static bool load_environment(fly_job *job, fly_error *error)
{
    const char *path = g_steal_pointer(&job->options.environment);
    return !path || (job->solver.panorama = job->panorama = fly_panorama_read(path, error));
}

fly_job *fly_job_load(const char *path, const fly_job_options *options, fly_error *error)
{
    fly_job *job = g_new0(fly_job, 1);
    job->results = g_array_new(FALSE, FALSE, sizeof(fly_job_result));
    g_array_set_clear_func(job->results, clear_result);
    job->energies = g_array_new(FALSE, FALSE, sizeof(float));
    copy_options(job, options);
    if (check_options(&job->options, error) != FLY_OK || set_named_goal(job, error) != FLY_OK ||
        !load_environment(job, error) || !load_scene(job, path, error ? error : &(fly_error){0})) {
        g_clear_pointer(&job, fly_job_destroy);
    }
    return job;
}

fly_result fly_job_set_options(fly_job *job, const fly_job_options *options, fly_error *error)
{
    fly_job_options given = fly_default_job_options();
    fly_options_overlay(&given, sizeof given, options);
    fly_panorama *panorama = NULL;
    if (check_options(&given, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    if (given.environment && !(panorama = fly_panorama_read(given.environment, error))) {
        return FLY_ERROR_FILE;
    }
    given.scene = NULL, given.environment = NULL;
    given.thread_count = job->options.thread_count;
    fly_job_drop_results(job);
    copy_options(job, &given);
    fly_panorama_release(job->panorama);
    job->panorama = panorama;
    job->solver.panorama = panorama ? panorama : job->solver.panorama;
    if (!given.uses_gpu) {
        g_clear_pointer(&job->gpu, fly_offscreen_destroy);
        job->facts.device = NULL;
    }
    job->is_framed = false;
    job->facts.scale_bar = (fly_scale_bar){0};
    choose_motion(job);
    return FLY_OK;
}

void fly_job_destroy(fly_job *job)
{
    if (job) {
        fly_job_drop_results(job);
        g_array_unref(job->results);
        g_array_unref(job->energies);
        g_clear_pointer(&job->goals, g_array_unref);
        fly_rig_destroy(job->given_rig);
        fly_panorama_release(job->panorama);
        fly_offscreen_destroy(job->gpu);
        fly_tracer_destroy(job->tracer);
        fly_scene_destroy(job->scene);
        fly_pool_destroy(job->pool);
        g_free(job);
    }
}

const fly_job_facts *fly_job_describe(const fly_job *job)
{
    return &job->facts;
}

fly_tracer *fly_job_tracer(fly_job *job, fly_error *error)
{
    if (!job->tracer) {
        const gint64 start = g_get_monotonic_time();
        const bool turns = fly_camera_moves(&job->view);
        job->tracer = (turns && !job->clip ? fly_tracer_create_for_film
                                           : fly_tracer_create)(job->scene, job->options.thread_count, error);
        job->tracer_milliseconds = fly_milliseconds_since(start);
    }
    return job->tracer;
}

static fly_result open_gpu(fly_job *job, fly_error *error)
{
    if (!job->gpu && !(job->gpu = fly_offscreen_create(error))) {
        return FLY_ERROR_DEVICE;
    }
    fly_gl *gl = fly_offscreen_gl(job->gpu);
    const fly_result result = fly_gl_set_scene(gl, job->scene, true, error);
    fly_gl_set_subject(gl, job->facts.view.geometry.subject);
    job->facts.device = fly_gl_device(gl);
    return result;
}

fly_result fly_job_frame(fly_job *job, fly_error *error)
{
    if (job->is_framed) {
        return FLY_OK;
    }
    const fly_sheet sheet = fly_job_sheet(job);
    fly_view_options view = job->view;
    view.aspect = view.aspect > 0.0f ? view.aspect : (float)((double)sheet.cell_width / sheet.cell_height);
    /* A named view sees the floor edge-on, or from above or below. */
    if (view.floor == FLY_FLOOR_DEFAULT && !view.names &&
        fly_goal_get(fly_job_goal_at(job, 0)->goal, "floor-shadow") > 0.0f) {
        view.floor = FLY_FLOOR_SHADOW;
    }
    fly_result result = fly_job_tracer(job, error) ? fly_job_lay_out(job, view, error) : FLY_ERROR_MEMORY;
    job->has_dark_outline =
        result == FLY_OK && job->knows_background && !job->is_given_background && !job->options.is_one_of_a_set &&
        job->facts.view.geometry.subject.kind != FLY_SUBJECT_ROOM && fly_has_dark_outline(job->tracer);
    result = result == FLY_OK && job->options.uses_gpu ? open_gpu(job, error) : result;
    job->is_framed = result == FLY_OK;
    return result;
}

bool fly_job_needs_rays(const fly_job *job)
{
    bool comes_close = false;
    for (guint i = 0; job->goals && i < job->goals->len; i++) {
        const fly_goal *goal = fly_job_goal_at(job, i)->goal;
        comes_close |= fly_goal_get(goal, "nearest") < 1.0f ||
                       (job->view.spot.radius > 0.0f && fly_goal_get(goal, "hollow-light") > 0.0f);
    }
    return job->solver.exact || fly_job_has_studio(job) || comes_close || job->kept_light_count > 0 ||
           (job->options.keeps_scene_lights && fly_scene_describe(job->scene)->lights) ||
           job->facts.view.geometry.subject.kind != FLY_SUBJECT_WHOLE;
}

static fly_result pose(fly_job *job, float seconds, bool needs_tracer, fly_error *error)
{
    needs_tracer |= job->splays_a_fill;
    g_clear_pointer(&job->tracer, fly_tracer_destroy);
    fly_result result = fly_scene_pose(job->scene, seconds, error);
    const fly_subject framed = job->facts.view.geometry.subject;
    job->facts.view.geometry = *fly_scene_geometry(job->scene);
    job->facts.view.geometry.subject = framed;
    result =
        result == FLY_OK && job->gpu ? fly_gl_set_scene(fly_offscreen_gl(job->gpu), job->scene, false, error) : result;
    return result == FLY_OK && needs_tracer && !fly_job_tracer(job, error) ? FLY_ERROR_MEMORY : result;
}

fly_result fly_job_pose(fly_job *job, float seconds, fly_error *error)
{
    return pose(job, seconds, fly_job_needs_rays(job), error);
}

fly_result fly_job_pose_at_phase(fly_job *job, double phase, bool needs_tracer, fly_error *error)
{
    const double seconds = job->clip->seconds, turns = phase * MAX(round(job->facts.timing.duration / seconds), 1);
    return pose(job, (float)((turns - floor(turns)) * seconds), needs_tracer, error);
}

/* A room is what the camera found. Any other subject moves with the clip. */
fly_geometry fly_job_geometry(const fly_job *job)
{
    const fly_geometry *framed = &job->facts.view.geometry;
    return framed->subject.kind == FLY_SUBJECT_ROOM ? *framed : *fly_scene_geometry(job->scene);
}
