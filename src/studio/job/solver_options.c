/* How a rig is designed for a scene: the one place that chooses the tone curve, the rays and the lights to count. */
#include "core/base/options.h"
#include "core/rig/host.h"
#include "studio/job/face.h"
#include "studio/job/local_lights.h"

static const fly_host *limiting_host(const fly_job *job)
{
    return fly_job_bakes(job) ? NULL : job->facts.host;
}

fly_light fly_job_sky(const fly_job *job)
{
    const fly_host *host = limiting_host(job);
    fly_light sky = {FLY_AMBIENT, FLY_LIGHT_AMBIENT, .color = {1.0f, 1.0f, 1.0f}};
    if (host && job->kept_light_count < FLY_MAX_LAMPS && !fly_goal_installation(fly_job_goal_at(job, 0)->goal)) {
        sky.intensity = fly_host_sky(host);
        fly_host_limit(host->lacks & ~(unsigned)FLY_LACKS_AMBIENT, &sky, 1);
    }
    return sky;
}

/* Clay has no colour to keep. A texture has dark detail of its own, which the crisper curves would muddy. */
static fly_tone choose_tone(const fly_job *job)
{
    const fly_host *host = limiting_host(job);
    if (job->options.tone >= 0) {
        return (fly_tone)job->options.tone;
    }
    if (host) {
        return (host == fly_host_find("hdr", NULL) ? job->options.tool : host)->tone; /* an environment suits any */
    }
    const int of_goal = (int)fly_goal_get(fly_job_goal_at(job, 0)->goal, "tone-curve") - 1;
    return job->given_rig                                ? job->given_rig->tone
           : of_goal >= 0 && job->goals->len == 1        ? (fly_tone)of_goal
           : job->is_clay                                ? FLY_TONE_FIGURE
           : fly_scene_describe(job->scene)->is_textured ? FLY_TONE_NEUTRAL
                                                         : FLY_TONE_FAITHFUL;
}

bool fly_job_has_studio(const fly_job *job)
{
    return job->solver.panorama || fly_goal_is_studio(fly_job_goal_at(job, 0)->goal);
}

/* Through the job, since each pose has a new tracer. */
static void test_rays(void *user, const fly_ray *rays, size_t count, bool *blocked)
{
    const fly_job *job = user;
    if (job->tracer) {
        const fly_rays present = fly_tracer_rays(job->tracer);
        present.test(present.user, rays, count, blocked);
    } else {
        memset(blocked, 0, count * sizeof *blocked);
    }
}

fly_result fly_job_solver_options(fly_job *job, fly_solver_options *options, fly_error *error)
{
    const fly_scene_facts *scene = fly_scene_describe(job->scene);
    options->tone = choose_tone(job);
    options->workers = job->facts.workers;
    options->host = limiting_host(job);
    options->has_background = job->knows_background;
    options->background = fly_job_background(job);
    options->scene_lights = job->options.keeps_scene_lights && job->kept_light_count == 0 ? scene->lights : NULL;
    options->renderer =
        job->gpu && !fly_job_has_studio(job) ? fly_gl_candidates(fly_offscreen_gl(job->gpu)) : options->renderer;
    if (job->kept_light_count > 0) {
        options->lamps = job->kept_lamps;
        options->lamp_count = job->kept_light_count;
    } else if (fly_job_goal_at(job, 0)->is_match && scene->lights) {
        options->lamps = scene->lamps;
        options->lamp_count = MIN(scene->lights->light_count, FLY_MAX_LAMPS);
        options->lamps_only_suggest = true;
    }
    const fly_light sky = fly_job_sky(job);
    if (sky.intensity > 0.0f && !options->lamps_only_suggest &&
        (options->lamp_count == 0 || job->kept_light_count > 0)) {
        job->kept_lamps[job->kept_light_count] =
            (fly_placed_light){.type = sky.type, .power = fly_splat(sky.intensity), .bounces = sky.bounces};
        options->lamps = job->kept_lamps;
        options->lamp_count = job->kept_light_count + 1;
    }
    fly_scene_use_display_colors(job->scene, options->tone == FLY_TONE_DISPLAY);
    if (options->face.region.radius == 0.0f && fly_job_find_face(job, &options->face, error) != FLY_OK) {
        return FLY_ERROR_MEMORY;
    }
    if (!fly_job_needs_rays(job)) {
        return FLY_OK;
    }
    options->rays = (fly_rays){test_rays, job};
    return fly_job_tracer(job, error) ? FLY_OK : FLY_ERROR_MEMORY;
}

/* A director takes the file's lights as lamps, at the strength that the solve gave them. */
fly_result fly_job_configure_director(fly_job *job, fly_director *director, const fly_solver_options *options,
                                      fly_error *error)
{
    fly_solver_options settings = fly_default_solver_options();
    fly_options_overlay(&settings, sizeof settings, options);
    const fly_rig *solved = job->facts.result_count > 0 ? job->facts.results[0].rig : NULL;
    const size_t kept_count =
        solved && settings.scene_lights ? MIN(settings.scene_lights->light_count, solved->light_count) : 0;
    g_autofree fly_placed_light *kept = g_new0(fly_placed_light, kept_count + 1);
    for (size_t i = 0; i < kept_count; i++) {
        kept[i] =
            fly_light_place_in_world(&solved->lights[solved->light_count - kept_count + i], &job->facts.space, 0.0f);
    }
    const fly_placed_light *lamps = kept_count > 0 ? kept : settings.lamps;
    const size_t lamp_count = kept_count > 0 ? kept_count : settings.lamp_count;
    settings.lamps_only_suggest &= kept_count == 0;
    settings.scene_lights = NULL;
    settings.lamp_count = 0;
    const fly_result result = fly_director_set_goal(director, fly_job_goal_at(job, 0)->goal, &settings, error);
    return result == FLY_OK ? fly_director_set_lamps(director, lamps, lamp_count, error) : result;
}
