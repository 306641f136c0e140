#include "cli/stage.h"

#include "cli/frame_sink.h"
#include "cli/plot.h"
#include "firefly/studio/offscreen.h"

#include <stdlib.h>

enum { LEAST_RATE = 24 }; /* of updates, so that a film of few frames is lit as one of many */

typedef struct playback {
    const cli_plan *plan;
    fly_play *play;
    fly_play_metrics *review;
    fly_pool *pool;
    fly_offscreen *gpu;
    bool has_drawn;
    cli_frame_sink sinks[2]; /* the stage alone, and beside the level's own lighting */
    fly_sheet sheet;
    fly_picture both;
    GPtrArray *exports; /* of fly_gltf, or NULL, for each output */
} playback;

static fly_result draw(playback *state, const fly_play_frame *now, int frame, fly_error *error)
{
    const bool compares = frame < state->sinks[1].frame_count && state->sinks[1].frame_count > 0;
    fly_render_options options = state->plan->render;
    options.workers = fly_pool_workers(state->pool);
    fly_result result =
        state->gpu ? fly_gl_set_scene(fly_offscreen_gl(state->gpu), now->scene, !state->has_drawn, error) : FLY_OK;
    state->has_drawn = true;
    for (int side = 1; result == FLY_OK && side >= !compares; side--) {
        const fly_light_list *lights = side ? &now->lights : &now->level_lights;
        fly_renderer *renderer =
            state->gpu ? NULL : fly_renderer_create_for_list(now->tracer, &now->camera, lights, &options, error);
        const fly_picture *picture = state->gpu ? fly_offscreen_draw(state->gpu, &now->camera, lights, &options, error)
                                     : renderer ? fly_renderer_draw(renderer, 0.0f)
                                                : NULL;
        result = !picture ? FLY_ERROR_MEMORY
                 : side   ? cli_frame_sink_add(&state->sinks[0], picture, frame, error)
                          : FLY_OK;
        result = result == FLY_OK && compares
                     ? fly_sheet_place(&state->sheet, side, picture, side ? "the stage" : "the level's lights",
                                       &state->both, error)
                     : result;
        fly_renderer_destroy(renderer);
    }
    return result == FLY_OK && compares ? cli_frame_sink_add(&state->sinks[1], &state->both, frame, error) : result;
}

static fly_result run(playback *state, fly_error *error)
{
    const fly_timing timing = state->sinks[0].timing;
    const int first_frame = MIN(state->sinks[0].first_frame, state->sinks[1].first_frame);
    const int drawn = MAX(state->sinks[0].frame_count, state->sinks[1].frame_count),
              steps = (int)ceil(LEAST_RATE / timing.frame_rate - 1e-6);
    g_auto(cli_progress) progress = cli_progress_start("Playing");
    for (int frame = first_frame; frame < timing.frame_count; frame++) {
        for (int step = 0; step < (frame < 0 ? 1 : steps); step++) {
            const fly_play_frame *now = fly_play_advance(
                state->play,
                (fly_frame_phase(timing, frame) + (double)step / steps / timing.frame_count) * timing.duration, error);
            if (!now || (step == 0 && frame < drawn && draw(state, now, frame, error) != FLY_OK)) {
                return FLY_ERROR_FILE;
            }
            for (guint i = 0; frame >= 0 && step == 0 && i < state->exports->len; i++) {
                if (state->exports->pdata[i]) {
                    fly_gltf_add_play_frame(state->exports->pdata[i], now);
                }
            }
            if (frame >= 0) {
                fly_play_metrics_add(state->review);
            }
        }
        cli_progress_update(&progress, (double)MAX(frame, 0) / timing.frame_count);
    }
    return FLY_OK;
}

static double share_of(const json_t *report, const char *rig)
{
    return 100 * json_number_value(json_object_get(json_object_get(report, "focus_lit"), rig));
}

static fly_result conclude(const playback *state, cli_job *job, fly_error *error)
{
    static const char limits[] = "glTF has no shadows or layers of light, and other lights stand in for ambient light";
    g_autoptr(json_t) report = json_pack("{so}", "stage", fly_json_text(job->model));
    json_object_update_new(report, fly_play_metrics_describe(state->review));
    for (const cli_output *output = job->outputs->items; output < job->outputs->items + job->outputs->count; output++) {
        g_autofree char *path = cli_output_draft(output, 0, 1);
        fly_gltf *gltf = state->exports->pdata[output - job->outputs->items];
        job->exporting = output;
        if ((output->kind == FLY_JSON && !output->is_plot && fly_json_write(report, path, error) != FLY_OK) ||
            (gltf && fly_gltf_write_with_notes(gltf, path, output->kind, limits, cli_job_note, job, error) != FLY_OK)) {
            return cli_output_blame(output, error);
        }
    }
    if (cli_wants_summary(job->plan->request)) {
        cli_say("%s", job->model);
        cli_say("  the focus is in view in %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " frames",
                json_integer_value(json_object_get(report, "focus_frames")),
                json_integer_value(json_object_get(report, "frames")));
        cli_say("  well lit in %.1f%%; by the level's lights %.1f%%, with a three-point rig %.1f%%",
                share_of(report, "stage"), share_of(report, "level"), share_of(report, "three_point"));
    }
    return FLY_OK;
}

/* --resolution is the pictures', unless there are none. */
static fly_result write_plan(const cli_job *job, fly_error *error)
{
    const cli_request *request = job->plan->request;
    const fly_picture_format format = cli_wants_only_plan(request) && request->resolution.is_given
                                          ? job->plan->render.format
                                          : (fly_picture_format){.width = 1280, .height = 960};
    for (const cli_output *output = job->outputs->items; output < job->outputs->items + job->outputs->count; output++) {
        g_autofree char *svg =
            output->is_plot ? fly_play_plan_view(job->play, format.width, format.height, error) : NULL;
        if (output->is_plot && (!svg || cli_write_svg(svg, output, error) != FLY_OK)) {
            return cli_output_blame(output, error);
        }
    }
    return FLY_OK;
}

static fly_result present(playback *state, cli_job *job, fly_error *error)
{
    const cli_plan *plan = job->plan;
    const fly_play_facts *facts = fly_play_describe(state->play);
    const double duration = cli_number(plan->request->duration, facts->duration);
    const bool is_determined = plan->job.frame_count > 0 && plan->job.frame_rate > 0;
    /* --frames alone spreads over the play, and does not cut it short. */
    const fly_timing given = {plan->job.frame_count, cli_number(plan->request->frame_rate, LEAST_RATE),
                              is_determined ? 0 : duration};
    const fly_picture_format format = plan->render.format;
    state->sheet = (fly_sheet){2 * format.width, format.height, 2, 2, format.width, format.height};
    state->both = fly_sheet_picture(&state->sheet, &plan->render);
    const fly_timing timing = fly_timing_complete(given, duration);
    fly_result result = cli_outputs_check(job->outputs, timing.frame_count, job->inputs, error);
    result = result == FLY_OK ? write_plan(job, error) : result;
    if (cli_wants_only_plan(plan->request)) {
        return result;
    }
    for (size_t i = 0; result == FLY_OK && i < job->outputs->count; i++) {
        const bool is_export = job->outputs->items[i].kind > FLY_JSON;
        g_ptr_array_add(state->exports,
                        is_export ? fly_gltf_create_for_play(state->play, plan->job.tool, error) : NULL);
        result = is_export && !state->exports->pdata[i] ? cli_output_blame(&job->outputs->items[i], error) : FLY_OK;
    }
    for (int i = 0; result == FLY_OK && i < 2; i++) {
        state->sinks[i] = cli_frame_sink_plan(plan->request, job->outputs, timing, true, i == 1);
        result = cli_frame_sink_open(&state->sinks[i], i ? state->both.format : format, error);
    }
    result = result == FLY_OK ? run(state, error) : result;
    result = cli_frame_sink_close(&state->sinks[1], cli_frame_sink_close(&state->sinks[0], result, error), error);
    return result == FLY_OK ? conclude(state, job, error) : result;
}

fly_result cli_stage_load(cli_job *job, fly_error *error)
{
    const cli_plan *plan = job->plan;
    const fly_play_options options = {plan->view.aspect,
                                      plan->job.thread_count,
                                      (const char *const *)plan->request->settings,
                                      cli_job_warn,
                                      job,
                                      plan->hosts[0],
                                      (float)plan->request->exposure.values.x,
                                      cli_wants_only_plan(plan->request)};
    job->play = fly_play_load(job->model, &options, error);
    return job->play ? FLY_OK : FLY_ERROR_FILE;
}

fly_result cli_stage_run(cli_job *job, fly_error *error)
{
    const cli_plan *plan = job->plan;
    playback state = {.plan = plan, .play = job->play};
    state.exports = g_ptr_array_new_with_free_func((GDestroyNotify)fly_gltf_destroy);
    state.review = fly_play_metrics_create(state.play);
    state.pool = fly_pool_create(plan->job.thread_count);
    fly_result result = FLY_OK;
    if (plan->job.uses_gpu && !(state.gpu = fly_offscreen_create(error))) {
        fly_error_prefix(error, "--device gpu");
        result = FLY_ERROR_DEVICE;
    }
    result = result == FLY_OK ? present(&state, job, error) : result;
    g_ptr_array_unref(state.exports);
    fly_offscreen_destroy(state.gpu);
    free(state.both.pixels);
    fly_pool_destroy(state.pool);
    fly_play_metrics_destroy(state.review);
    return result;
}
