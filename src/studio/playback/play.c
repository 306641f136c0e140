#include "studio/playback/play.h"

#include "core/rig/tones.h"
#include "studio/playback/primitives.h"
#include "studio/render/cpu/tracer.h"

#include <stdio.h>
#include <string.h>

#define CUE_SECONDS 2.0f
#define OCCLUSION_RANGE 0.45f /* of a character's height */

static void add_blocks(fly_scene *scene, const void *file)
{
    fly_add_blocks(&scene->model, ((const fly_stage_file *)file)->blocks);
}

static fly_placed_light place_practical(const fly_scene *level, const fly_practical *given)
{
    const float unit = (float)level->facts.unit, cone = fly_radians(given->cone_degrees);
    const bool is_near = given->type == FLY_LIGHT_POINT || given->type == FLY_LIGHT_SPOT;
    const fly_vec3 position = is_near ? fly_scene_from_file(level, given->position)
                                      : fly_unit(fly_scene_direction_from_file(level, fly_to_vec3(given->position)));
    return (fly_placed_light){given->type,
                              given->casts_shadows && given->type != FLY_LIGHT_AMBIENT,
                              position,
                              fly_scale(given->color, given->intensity / (is_near ? unit * unit : 1.0f)),
                              is_near ? 0.05f : 0.02f,
                              fly_unit(fly_sub(fly_scene_from_file(level, given->target), position)),
                              cosf(0.6f * cone),
                              cosf(cone),
                              .bounces = false};
}

/* In an export, lights from all round stand in for it. Walls would shadow those, so in a tool that casts shadows the
 * stage must not count on any, and its spots make up for it. */
static bool has_ambient(const fly_play *play)
{
    return !play->options.host || play->options.host->lacks & FLY_LACKS_SHADOWS;
}

static void add_practical(fly_play *play, fly_placed_light lamp, float radius)
{
    if (lamp.type == FLY_LIGHT_AMBIENT && !has_ambient(play)) {
        return;
    }
    const fly_vec3 tint = fly_tone_tint(play->file.tone, lamp.power);
    lamp.power = fly_scale(tint, fly_luminance(lamp.power) / fly_maxf(fly_luminance(tint), 1e-30f));
    const fly_listed_light listed = {
        lamp,
        fly_along(lamp.position, fly_v3(0.0f, -1.0f, 0.0f),
                  radius / (float)play->level->facts.unit / fly_maxf(lamp.spread, 1e-3f) + 1e-4f),
        true, true};
    g_array_append_val(play->practicals, lamp);
    g_array_append_val(play->level_lights, listed);
}

static void add_practicals(fly_play *play)
{
    const fly_stage_file *file = &play->file;
    const fly_scene_facts *facts = &play->level->facts;
    play->file.tone = play->options.host ? play->options.host->tone : file->tone;
    for (size_t i = 0; file->keeps_level_lights && facts->lights && i < facts->lights->light_count; i++) {
        add_practical(play, facts->lamps[i], 0.0f);
    }
    for (guint i = 0; i < file->practicals->len; i++) {
        add_practical(play, place_practical(play->level, FLY_AT(file->practicals, fly_practical, i)),
                      FLY_AT(file->practicals, fly_practical, i)->radius);
    }
}

static fly_result set_stage(fly_play *play, fly_error *error)
{
    const fly_stage_file *file = &play->file;
    const fly_scene_facts *facts = &play->level->facts;
    fly_stage_area areas[FLY_MAX_AREAS];
    for (guint i = 0; i < file->areas->len; i++) {
        const fly_stage_file_area *given = FLY_AT(file->areas, fly_stage_file_area, i);
        areas[i] = given->area;
        areas[i].bounds = (fly_sphere){fly_scene_from_file(play->level, given->center),
                                       given->area.bounds.radius / (float)facts->unit};
    }
    fly_stage_options options = fly_default_stage_options();
    options.budget = (int)file->budget;
    options.most_actors = MAX((int)file->characters->len, 1);
    options.tone = file->tone;
    options.exposure = play->options.exposure;
    options.has_layers = options.has_gels = !play->options.host;
    options.has_ambient = has_ambient(play);
    options.level_albedo = fly_geometry_albedo(&play->level->geometry);
    options.rays = fly_tracer_rays(play->level_tracer);
    play->stage = fly_stage_create(&options, error);
    fly_result result =
        play->stage ? fly_stage_set_areas(play->stage, areas, file->areas->len, error) : FLY_ERROR_MEMORY;
    return result == FLY_OK ? fly_stage_set_practicals(play->stage, (const fly_placed_light *)play->practicals->data,
                                                       play->practicals->len, error)
                            : result;
}

static void note_files(fly_play *play, const char *const *files)
{
    while (*files) {
        g_ptr_array_add(play->files, (void *)*files++);
    }
}

static fly_result load(fly_play *play, fly_error *error)
{
    const fly_stage_file *file = &play->file;
    play->level = fly_scene_make(
        file->level, add_blocks, file,
        &(fly_scene_options){.up = file->up, .warn = play->options.warn, .user = play->options.user}, error);
    if (!play->level ||
        !(play->level_tracer = fly_tracer_create_for_film(play->level, play->options.thread_count, error))) {
        return FLY_ERROR_FILE;
    }
    add_practicals(play);
    fly_play_settle_unit(play);
    play->combined = *play->level;
    play->combined.meshes = g_array_copy(play->level->meshes);
    play->combined.parts = g_array_copy(play->level->parts);
    for (guint m = 0; m < play->combined.meshes->len; m++) {
        FLY_AT(play->combined.meshes, fly_mesh, m)->is_scenery = true;
    }
    note_files(play, (const char *const *)file->files->pdata);
    note_files(play, play->level->facts.files);
    play->models = g_new0(fly_character_model, file->characters->len);
    play->actors = g_new0(fly_actor, file->characters->len);
    for (guint i = 0; i < file->characters->len; i++) {
        const fly_character *character = FLY_AT(file->characters, fly_character, i);
        if (fly_character_model_load(&play->models[i], character, play->level, &play->options, error) != FLY_OK) {
            fly_error_prefix(error, "character \"%s\"", character->name);
            return FLY_ERROR_FILE;
        }
        note_files(play, play->models[i].scene->facts.files);
    }
    play->facts = (fly_play_facts){file->duration,
                                   (int)file->budget,
                                   file->characters->len,
                                   (const char *const *)file->names->pdata,
                                   (const char *const *)play->files->pdata,
                                   play->level};
    return set_stage(play, error);
}

fly_play *fly_play_load(const char *path, const fly_play_options *options, fly_error *error)
{
    fly_play *play = g_new(fly_play, 1);
    *play = (fly_play){.options = *options,
                       .files = g_ptr_array_new_null_terminated(1, NULL, TRUE),
                       .practicals = g_array_new(FALSE, FALSE, sizeof(fly_placed_light)),
                       .lights = g_array_new(FALSE, FALSE, sizeof(fly_listed_light)),
                       .level_lights = g_array_new(FALSE, FALSE, sizeof(fly_listed_light)),
                       .shot = G_MAXUINT};
    fly_result result = fly_stage_file_read(&play->file, path, !options->is_for_plan, error);
    result = result == FLY_OK ? fly_play_parse_settings(options->settings, &play->overrides, error) : result;
    play->file.budget = play->overrides.budget > 0 ? (float)play->overrides.budget : play->file.budget;
    result = result == FLY_OK && load(play, error) != FLY_OK ? FLY_ERROR_FILE : result;
    if (result == FLY_ERROR_FILE && error) {
        fly_error_prefix(error, "%s", path);
        error->code = result;
    }
    if (result != FLY_OK) {
        g_clear_pointer(&play, fly_play_destroy);
    }
    return play;
}

void fly_play_destroy(fly_play *play)
{
    if (!play) {
        return;
    }
    fly_stage_destroy(play->stage);
    fly_tracer_destroy(play->frame.tracer);
    fly_tracer_destroy(play->level_tracer);
    for (guint i = 0; play->models && i < play->file.characters->len; i++) {
        fly_character_model_clear(&play->models[i]);
    }
    GArray **arrays[] = {&play->combined.meshes, &play->combined.parts, &play->practicals, &play->lights,
                         &play->level_lights};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_clear_pointer(arrays[i], g_array_unref);
    }
    fly_scene_destroy(play->level);
    fly_stage_file_clear(&play->file);
    g_ptr_array_unref(play->files);
    g_free(play->models);
    g_free(play->actors);
    g_free(play);
}

const fly_play_facts *fly_play_describe(const fly_play *play)
{
    return &play->facts;
}

void fly_play_set_aspect(fly_play *play, float aspect)
{
    play->options.aspect = aspect;
}

static fly_result pose_cast(fly_play *play, float seconds, int focus, fly_error *error)
{
    fly_scene *combined = &play->combined;
    g_clear_pointer(&play->frame.tracer, fly_tracer_destroy);
    g_array_set_size(combined->meshes, play->level->meshes->len);
    g_array_set_size(combined->parts, play->level->parts->len);
    float greatest = 0.0f;
    for (guint i = 0; i < play->file.characters->len; i++) {
        const fly_character_state state = fly_character_state_at(&play->file, play->level_tracer, (int)i, seconds);
        if (fly_character_model_pose(&play->models[i], &state, seconds, combined, &play->actors[i], error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
        greatest = fly_maxf(greatest, play->actors[i].importance);
    }
    if (focus != FLY_NONE) {
        play->actors[focus].importance = 1.5f * greatest;
    }
    combined->geometry.meshes = (const fly_mesh *)combined->meshes->data;
    combined->geometry.mesh_count = combined->meshes->len;
    combined->geometry.paint_user = combined;
    play->frame.tracer = fly_tracer_create_over(play->level_tracer, combined, error);
    return play->frame.tracer ? FLY_OK : FLY_ERROR_MEMORY;
}

static void list_lights(fly_play *play)
{
    const fly_stage_lighting *lighting = play->frame.lighting;
    g_array_set_size(play->lights, 0);
    g_array_append_vals(play->lights, play->level_lights->data, play->level_lights->len);
    for (guint i = 0; i < play->lights->len; i++) {
        fly_listed_light *lamp = FLY_AT(play->lights, fly_listed_light, i);
        lamp->light.power = fly_mul(lamp->light.power, lighting->gels[i].on_level);
        lamp->is_on_cast = play->options.host != NULL;
    }
    for (const fly_stage_light *light = lighting->lights; light < lighting->lights + lighting->light_count; light++) {
        const fly_listed_light listed = {
            fly_live_light_place(&light->light),
            fly_along(light->light.position, light->light.direction, light->light.distance), light->is_on_cast,
            light->is_on_level};
        g_array_append_val(play->lights, listed);
    }
    for (guint i = 0; !play->options.host && i < play->level_lights->len; i++) {
        fly_listed_light lamp = *FLY_AT(play->level_lights, fly_listed_light, i);
        lamp.light.power = fly_mul(lamp.light.power, lighting->gels[i].on_cast);
        lamp.is_on_level = false;
        g_array_append_val(play->lights, lamp);
    }
    const fly_listed_light ambient[] = {
        {{FLY_LIGHT_AMBIENT, .power = lighting->ambient.on_cast}, .is_on_cast = true},
        {{FLY_LIGHT_AMBIENT, .power = lighting->ambient.on_level}, .is_on_level = true}};
    g_array_append_vals(play->lights, ambient, has_ambient(play) ? FLY_COUNT(ambient) : 0);
    const float occlusion_range = play->file.characters->len > 0 ? OCCLUSION_RANGE * play->actors[0].height : 0.08f;
    play->frame.lights = (fly_light_list){.tone = play->file.tone,
                                          .occlusion_range = occlusion_range,
                                          .count = play->lights->len,
                                          .lights = (const fly_listed_light *)play->lights->data};
    play->frame.level_lights = (fly_light_list){.tone = play->file.tone,
                                                .occlusion_range = occlusion_range,
                                                .count = play->level_lights->len,
                                                .lights = (const fly_listed_light *)play->level_lights->data};
}

const fly_play_frame *fly_play_advance(fly_play *play, double seconds, fly_error *error)
{
    fly_play_frame *frame = &play->frame;
    if (play->file.cameras->len == 0) {
        fly_error_set(error, FLY_ERROR_FILE, "%s: \"camera\" is missing", play->file.path);
        return NULL;
    }
    fly_stage_file_cue cue = fly_cue_at(&play->file, (float)seconds);
    cue.mood = play->overrides.has_style ? play->overrides.style : cue.mood;
    for (int i = 0; i < FLY_MOOD_SETTING_COUNT; i++) {
        cue.mood.values[i] = play->overrides.is_set[i] ? play->overrides.mood.values[i] : cue.mood.values[i];
    }
    if (pose_cast(play, (float)seconds, cue.focus, error) != FLY_OK ||
        fly_stage_set_mood(play->stage, &cue.mood, error) != FLY_OK) {
        return NULL;
    }
    const guint former_shot = play->shot;
    frame->camera = fly_camera_at(&play->file, play->level, (float)seconds, &play->shot);
    frame->camera.aspect = play->options.aspect;
    frame->is_cut = play->shot != former_shot || seconds < frame->seconds;
    frame->is_in_cue = cue.time > 0.0f && seconds - cue.time < CUE_SECONDS;
    frame->seconds = seconds;
    frame->scene = &play->combined;
    frame->actors = play->actors;
    const gint64 start = g_get_monotonic_time();
    frame->lighting = fly_stage_update(
        play->stage,
        &(fly_stage_moment){seconds, frame->camera, play->actors, play->file.characters->len, frame->is_cut}, error);
    frame->update_seconds = 1e-6 * (double)(g_get_monotonic_time() - start);
    if (!frame->lighting) {
        fly_error_prefix(error, "%s: at %.2f s", play->file.path, seconds);
        return NULL;
    }
    list_lights(play);
    return frame;
}

fly_result fly_play_check_settings(const char *const *settings, fly_error *error)
{
    fly_play_overrides overrides;
    return fly_play_parse_settings(settings, &overrides, error);
}
