#include "studio/job/keyframes.h"

#include "core/director/blend.h"
#include "studio/job/splay.h"

#define LIGHT_SECONDS 6.0 /* for the light's own loop, within a longer orbit */
#define KEYFRAMES_PER_SECOND 20

enum { LEAST_KEYFRAMES = 48, MOST_KEYFRAMES = 2048 };

typedef struct keyframe {
    fly_rig *rig; /* the director's, in the camera's frame */
    fly_sphere subject;
} keyframe;

static void clear_keyframe(void *item)
{
    fly_rig_destroy(((keyframe *)item)->rig);
}

const fly_light *fly_rig_counterpart(const fly_rig *rig, const fly_rig *other, size_t index)
{
    const fly_role role = other->lights[index].role;
    size_t rank = 0;
    for (size_t i = 0; i < index; i++) {
        rank += other->lights[i].role == role;
    }
    for (size_t i = 0; i < rig->light_count; i++) {
        if (rig->lights[i].role == role && rank-- == 0) {
            return &rig->lights[i];
        }
    }
    return NULL;
}

/* A light that only some views need, such as a rim, stands dark in the others, where it was last lit. */
static void give_all_the_same_lights(keyframe *keyframes, guint count)
{
    fly_rig *all = fly_rig_copy_with_room(keyframes[0].rig, FLY_DIRECTOR_LIGHTS);
    for (const keyframe *current = keyframes; current < keyframes + count; current++) {
        for (size_t i = 0; i < current->rig->light_count; i++) {
            if (!fly_rig_counterpart(all, current->rig, i)) {
                all->lights[all->light_count++] = current->rig->lights[i];
            }
        }
    }
    for (keyframe *current = keyframes; current < keyframes + count; current++) {
        for (size_t i = 0; i < all->light_count; i++) {
            const fly_light *light = fly_rig_counterpart(current->rig, all, i);
            all->lights[i].intensity = 0.0f;
            all->lights[i] = light ? *light : all->lights[i];
        }
        all->tone = current->rig->tone;
        fly_rig_destroy(current->rig);
        current->rig = fly_rig_copy_with_room(all, 0);
    }
    fly_rig_destroy(all);
}

static void mix_keyframe(keyframe *into, const keyframe *other, float share)
{
    into->subject.center = fly_mix(into->subject.center, other->subject.center, share);
    into->subject.radius = fly_towards_value(into->subject.radius, other->subject.radius, share);
    for (size_t i = 0; i < into->rig->light_count; i++) {
        fly_light_blend(&into->rig->lights[i], &other->rig->lights[i], share);
    }
}

static fly_camera camera_at(const fly_job *job, double phase)
{
    return fly_camera_at_phase(&job->facts.view.camera, &job->view, phase);
}

static float light_phase(const fly_job *job, double phase)
{
    double loops = job->view.is_orbited ? MAX(round(job->facts.timing.duration / LIGHT_SECONDS), 1) : 1;
    return (float)fmod(phase * loops, 1);
}

static fly_result show_pose(fly_job *job, fly_director *director, double phase, fly_error *error)
{
    const fly_result result = fly_job_pose_at_phase(job, phase, fly_job_needs_rays(job), error);
    const fly_geometry geometry = fly_job_geometry(job);
    return result == FLY_OK ? fly_director_set_geometry(director, &geometry, error) : result;
}

/* A film knows what is coming, so the director is shown each pose half a blend early, and the lights are on time. */
static fly_result follow(fly_job *job, fly_director *director, int first, int count, float blend, fly_error *error)
{
    fly_solver_options options = job->solver;
    fly_result result = fly_job_solver_options(job, &options, error);
    result = result == FLY_OK ? fly_job_configure_director(job, director, &options, error) : result;
    result = result == FLY_OK ? fly_director_set_geometry(director, &job->facts.view.geometry, error) : result;
    bool is_ready = true;
    for (int i = first; result == FLY_OK && i < count; i++) {
        double seconds = job->facts.timing.duration * i / count,
               phase = (seconds + 0.5 * blend) / job->facts.timing.duration;
        if (is_ready && job->clip && (result = show_pose(job, director, phase, error)) != FLY_OK) {
            break;
        }
        const fly_lighting *lighting = fly_director_update(
            director, &(fly_moment){.seconds = seconds, .camera = camera_at(job, seconds / job->facts.timing.duration)},
            error);
        keyframe here = {lighting ? fly_director_rig(director, error) : NULL, {{0, 0, 0}, 0}};
        if (!here.rig) {
            return error->code;
        }
        here.subject = (fly_sphere){lighting->space.center, lighting->space.radius};
        g_array_append_val(job->keyframes, here);
        is_ready = lighting->is_ready;
        fly_director_work(director, INFINITY);
        fly_job_report_progress(job, FLY_JOB_FOLLOWING, (double)(i - first) / (count - first));
    }
    return result;
}

/* It starts two blends early. The first lets it settle, and the loop's end is faded into the second, to close it. */
fly_result fly_job_record_keyframes(fly_job *job, fly_error *error)
{
    fly_director_options options = fly_default_director_options();
    options.is_stepped = true;
    options.workers = job->facts.workers;
    double usual = fly_camera_moves(&job->view) ? job->facts.timing.duration / 4 : options.blend_seconds;
    options.blend_seconds = (float)MIN(usual, job->facts.timing.duration / 2);
    int count = (int)CLAMP(job->facts.timing.duration * KEYFRAMES_PER_SECOND, LEAST_KEYFRAMES, MOST_KEYFRAMES);
    int overlap = MAX((int)(count * (double)options.blend_seconds / job->facts.timing.duration), 2);
    fly_director *director = fly_director_create(&options, error);
    job->keyframes = g_array_new(FALSE, FALSE, sizeof(keyframe));
    g_array_set_clear_func(job->keyframes, clear_keyframe);
    fly_result result =
        director ? follow(job, director, -2 * overlap, count, options.blend_seconds, error) : error->code;
    fly_job_report_progress(job, FLY_JOB_IDLE, 1);
    fly_director_destroy(director);
    if (result != FLY_OK) {
        return result;
    }
    keyframe *keyframes = (keyframe *)job->keyframes->data;
    give_all_the_same_lights(keyframes + overlap, job->keyframes->len - (guint)overlap);
    for (int i = 0; i < overlap; i++) {
        float t = (float)(i + 1) / (float)overlap;
        mix_keyframe(&keyframes[count + overlap + i], &keyframes[overlap + i], t * t * (3.0f - 2.0f * t));
    }
    g_array_remove_range(job->keyframes, 0, 2 * (guint)overlap);
    return job->clip ? fly_job_pose_at_phase(job, 0, true, error) : FLY_OK;
}

/* Its rig has room for one more light. */
static fly_export_frame moment_at(const fly_job *job, size_t goal, double phase)
{
    fly_export_frame moment = {camera_at(job, phase), job->facts.space, NULL, light_phase(job, phase)};
    const fly_rig *solved = job->facts.results[goal].rig;
    fly_space_face(&moment.space, &moment.camera, NULL);
    if (!job->keyframes) {
        moment.rig = fly_rig_copy_with_room(solved, 1);
        return moment;
    }
    const keyframe *keyframes = (const keyframe *)job->keyframes->data;
    double place = phase * job->keyframes->len;
    keyframe here = keyframes[(guint)place];
    here.rig = moment.rig = fly_rig_copy_with_room(here.rig, solved->light_count + 1);
    mix_keyframe(&here, &keyframes[((guint)place + 1) % job->keyframes->len], (float)(place - floor(place)));
    moment.space.center = here.subject.center;
    moment.space.radius = here.subject.radius;
    for (const fly_light *light = solved->lights; light < solved->lights + solved->light_count; light++) {
        if (light->frame == FLY_FRAME_WORLD) {
            /* The file's own. Its intensity is that at the subject's centre, which has moved. */
            fly_light *kept = &moment.rig->lights[moment.rig->light_count++];
            *kept = *light;
            kept->intensity *=
                fly_luminance(fly_light_place_in_world(light, &job->facts.space, 0.0f).power) /
                fly_maxf(fly_luminance(fly_light_place_in_world(light, &moment.space, 0.0f).power), 1e-30f);
        }
    }
    return moment;
}

/* Blender reads changes of strength from 4.2. A rig for Filmic, the view of its earlier versions, does without them. */
static bool lacks_dimming(const fly_host *host, fly_tone tone)
{
    return host->lacks & FLY_LACKS_DIMMING || (host == fly_host_find("gltf-blender", NULL) && tone == FLY_TONE_FILMIC);
}

bool fly_job_splays_fill(const fly_job *job, size_t goal)
{
    return job->facts.host && lacks_dimming(job->facts.host, job->facts.results[goal].rig->tone) &&
           fly_can_splay(fly_rig_find(job->facts.results[goal].rig, FLY_FILL));
}

fly_export_frame fly_job_lights_at(const fly_job *job, size_t goal, double phase)
{
    const fly_export_frame moment = moment_at(job, goal, phase);
    if (fly_job_splays_fill(job, goal)) {
        fly_splay_fill(job->tracer, &job->facts.view.geometry, &moment);
    }
    return moment;
}
