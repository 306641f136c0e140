/* A session's stage. */
#include "bindings/state.h"

#include <stdlib.h>
#include <string.h>

void fly_session_close_stage(fly_session *session)
{
    fly_stage_destroy(session->stage);
    fly_bvh_destroy(session->bvh);
    free(session->actors);
    free(session->head_models);
    session->stage = NULL, session->bvh = NULL, session->actors = NULL, session->head_models = NULL;
}

fly_result fly_session_set_mood(fly_session *session, const char *style, const char *settings, int budget,
                                int has_layers)
{
    fly_mood mood = session->has_look ? fly_mood_of_look(&session->look) : session->mood;
    fly_result result =
        session->has_look && strcmp(style, "match") == 0 ? FLY_OK : fly_mood_of_style(style, &mood, &session->error);
    if (result != FLY_OK || (result = fly_mood_assign(&mood, settings, &session->error)) != FLY_OK) {
        return result;
    }
    fly_stage_options *options = &session->stage_options;
    if (budget != options->budget || (has_layers != 0) != options->has_layers) {
        fly_session_close_stage(session);
    }
    options->budget = budget, options->has_layers = has_layers != 0;
    session->mood = mood;
    return FLY_OK;
}

static fly_result open_stage(fly_session *session, int actor_count)
{
    fly_stage_options *options = &session->stage_options;
    const fly_geometry level = fly_session_geometry_view(&session->geometry);
    fly_session_close_stage(session);
    options->tone = session->tone;
    options->most_actors = fly_maxi(options->most_actors, fly_mini(2 * actor_count, FLY_MAX_ACTORS));
    session->actors = calloc((size_t)options->most_actors, sizeof *session->actors);
    session->head_models = calloc((size_t)options->most_actors, sizeof *session->head_models);
    if (!(session->bvh = fly_bvh_create(&level)) || !session->actors || !session->head_models) {
        return fly_no_memory(&session->error);
    }
    options->rays = level.mesh_count > 0 ? fly_bvh_rays(session->bvh) : (fly_rays){0};
    options->level_albedo = level.mesh_count > 0 ? fly_geometry_albedo(&level) : options->level_albedo;
    return (session->stage = fly_stage_create(options, &session->error)) ? FLY_OK : session->error.code;
}

static void take_actor(fly_session *session, size_t index, const float *numbers)
{
    fly_head *head_model = &session->head_models[index];
    const fly_vec3 skin = fly_load3(numbers + FLY_ACTOR_SKIN);
    if (!session->actors[index].head_model || fly_distance(head_model->samples[0].material.color, skin) > 0.0f ||
        head_model->body_albedo != numbers[FLY_ACTOR_BODY_ALBEDO]) {
        *head_model = fly_head_plain((fly_material){.color = skin, .roughness = 0.55f, .specular = 1.0f},
                                     numbers[FLY_ACTOR_BODY_ALBEDO]);
    }
    session->actors[index] = (fly_actor){.head = {fly_load3(numbers + FLY_ACTOR_HEAD), numbers[FLY_ACTOR_HEAD_RADIUS]},
                                         .facing = fly_load3(numbers + FLY_ACTOR_FACING),
                                         .height = numbers[FLY_ACTOR_HEIGHT],
                                         .importance = numbers[FLY_ACTOR_IMPORTANCE],
                                         .head_model = head_model,
                                         .exposure = numbers[FLY_ACTOR_EXPOSURE]};
}

fly_result fly_session_stage(fly_session *session, double seconds, const float *camera, const float *actors,
                             int actor_count, int is_cut)
{
    fly_error *error = &session->error;
    if (session->director || actor_count < 0 || actor_count > FLY_MAX_ACTORS) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a stage needs a session of its own, and at most %d actors",
                        FLY_MAX_ACTORS);
    }
    const bool is_new =
        fly_session_commit_geometry(session) || !session->stage || actor_count > session->stage_options.most_actors;
    if ((is_new && open_stage(session, actor_count) != FLY_OK) ||
        fly_stage_set_mood(session->stage, &session->mood, error) != FLY_OK ||
        fly_stage_set_practicals(session->stage, session->lamps, session->lamp_count, error) != FLY_OK) {
        return error->code;
    }
    for (size_t i = 0; i < (size_t)actor_count; i++) {
        take_actor(session, i, actors + i * FLY_ACTOR_SIZE);
    }
    const fly_stage_moment now = {seconds, fly_session_camera(camera), session->actors, (size_t)actor_count,
                                  is_cut != 0};
    const fly_stage_lighting *lighting = fly_stage_update(session->stage, &now, error);
    if (!lighting) {
        return error->code;
    }
    session->row_count = 0;
    for (const fly_stage_light *assigned = lighting->lights; assigned < lighting->lights + lighting->light_count;
         assigned++) {
        float *row = fly_session_add_row(session, &assigned->light);
        row[FLY_ROW_IS_ON_CAST] = assigned->is_on_cast, row[FLY_ROW_IS_ON_LEVEL] = assigned->is_on_level;
    }
    memcpy(session->gains, lighting->practical_gains, session->lamp_count * sizeof *session->gains);
    return FLY_OK;
}
