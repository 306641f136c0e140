/* Hands a solved job's lights to other tools, and says what those will lack. */
#include "studio/job/fixtures.h"
#include "studio/job/local_lights.h"

fly_result fly_gltf_write_with_notes(fly_gltf *gltf, const char *path, fly_file_kind kind, const char *limits,
                                     fly_message_function *note, void *user, fly_error *error)
{
    bool needs_pointer = false;
    const fly_result result = fly_gltf_write(gltf, path, kind, &needs_pointer, error);
    if (result == FLY_OK && note) {
        for (const char *const *embedded = fly_gltf_notes(gltf); *embedded; embedded++) {
            note(user, *embedded);
        }
        g_autofree char *text = g_strconcat(
            limits,
            needs_pointer
                ? "; strengths change through KHR_animation_pointer, and a tool that lacks it keeps their means"
                : "",
            NULL);
        note(user, text);
    }
    return result;
}

static int moment_count(const fly_job *job)
{
    return job->facts.moves ? job->facts.timing.frame_count : 1;
}

#define BAKED "the light is baked into unlit vertex colours; metal, glass and what glows are left to the plain lights"

static fly_gltf *create_gltf(fly_job *job, fly_error *error)
{
    if (!fly_job_bakes(job)) {
        return fly_gltf_create(job->scene, job->facts.host, error);
    }
    const fly_export_frame first = fly_job_lights_at(job, 0, 0);
    fly_gltf *gltf = fly_job_tracer(job, error)
                         ? fly_gltf_create_baked(job->tracer, job->facts.host, &first, job->facts.workers, error)
                         : NULL;
    fly_rig_destroy(first.rig);
    return gltf;
}

/* The lights were solved as hard, which is how tools import them. The file notes the size that they would have had. */
static void restore_softness(const fly_job *job, fly_rig *rig)
{
    const fly_rig *given = job->given_rig;
    for (size_t i = 0; i < rig->light_count; i++) {
        rig->lights[i].size_degrees = given && i < given->light_count
                                          ? given->lights[i].size_degrees
                                          : fly_goal_get(fly_job_goal_at(job, 0)->goal, "softness");
    }
}

/* The first frame comes again at the end, to close the loop. */
static fly_result write_gltf(fly_job *job, const char *path, fly_file_kind kind, fly_error *error)
{
    fly_gltf *gltf = create_gltf(job, error);
    const int count = moment_count(job);
    const bool poses = count > 1 && job->clip && !fly_gltf_keeps_file(job->scene);
    fly_result result = gltf ? FLY_OK : FLY_ERROR_FILE;
    for (int frame = 0; result == FLY_OK && frame < count + (count > 1); frame++) {
        const double phase = (double)(frame % count) / count;
        const fly_export_frame moment = fly_job_lights_at(job, 0, phase);
        moment.rig->light_count -= job->kept_light_count;
        restore_softness(job, moment.rig);
        result = poses ? fly_job_pose_at_phase(job, phase, false, error) : FLY_OK;
        fly_gltf_add_frame(gltf, frame / job->facts.timing.frame_rate, &moment);
        fly_rig_destroy(moment.rig);
    }
    g_autofree char *units = fly_job_describe_candela(job);
    result = result == FLY_OK ? fly_gltf_write_with_notes(gltf, path, kind,
                                                          units                ? units
                                                          : fly_job_bakes(job) ? BAKED
                                                                               : job->facts.host->limits,
                                                          job->options.note, job->options.user, error)
                              : result;
    fly_gltf_destroy(gltf);
    return result;
}

static fly_result write_environments(const fly_job *job, const char *const *paths, int count, fly_error *error)
{
    fly_result result = FLY_OK;
    for (int frame = 0; result == FLY_OK && frame < count; frame++) {
        const fly_export_frame moment = fly_job_lights_at(job, 0, (double)frame / count);
        result = fly_environment_write(job->scene, &moment, paths[frame], error);
        fly_rig_destroy(moment.rig);
    }
    return result;
}

static fly_result write_pymol(const fly_job *job, const char *path, fly_error *error)
{
    const int count = moment_count(job);
    g_autofree fly_export_frame *moments = g_new(fly_export_frame, (size_t)count);
    for (int frame = 0; frame < count; frame++) {
        moments[frame] = fly_job_lights_at(job, 0, (double)frame / count);
    }
    const fly_result result = fly_pymol_write(job->scene, moments, count, job->facts.timing.frame_rate,
                                              job->is_given_background ? &job->given_background : NULL, path, error);
    for (int frame = 0; frame < count; frame++) {
        fly_rig_destroy(moments[frame].rig);
    }
    return result;
}

fly_result fly_job_export(fly_job *job, fly_file_kind kind, const char *const *paths, int path_count, fly_error *error)
{
    const fly_host *host = fly_export_host(kind, job->options.tool);
    if (!host || path_count < 1 || (path_count > 1 && kind != FLY_HDR)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "an export is one glb, gltf or pml file, or any number of hdr files");
    }
    if (job->facts.result_count != 1 || job->facts.host != host) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "this export needs one goal, solved for the host %s", host->name);
    }
    const bool is_gltf = host == job->options.tool;
    const fly_result result = kind == FLY_HDR   ? write_environments(job, paths, path_count, error)
                              : kind == FLY_PML ? write_pymol(job, paths[0], error)
                                                : write_gltf(job, paths[0], kind, error);
    if (result != FLY_OK) {
        return result;
    }
    if (!is_gltf) {
        fly_job_note(job, host->limits);
    }
    if (job->kept_light_count > 0) {
        fly_job_note(job, "the model's own lights stay in it, and the rig allows for them");
    }
    if (!is_gltf && job->facts.view.geometry.subject.kind == FLY_SUBJECT_ROOM) {
        fly_job_note(job, "these lights are outside the room, whose walls will shadow them");
    }
    return FLY_OK;
}
