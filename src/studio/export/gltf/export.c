/* A model or a play, with its lights, as one glTF. */
#include "core/rig/emitters.h"
#include "studio/export/gltf/baked.h"
#include "studio/export/gltf/lights.h"
#include "studio/playback/play.h"
#include "studio/render/cpu/tracer.h"

typedef struct animated_model {
    gltf_skeleton skeleton;
    gltf_pose pose; /* of a character */
} animated_model;

struct fly_gltf {
    gltf_writer out;
    gltf_lighting lighting;
    GStrv notes;
    const fly_play *play;
    GArray *animated_models;
    int slot_ids[FLY_MAX_STAGE_LIGHTS]; /* the stage's light that each lamp stands for */
};

bool fly_gltf_keeps_file(const fly_scene *scene)
{
    const fly_scene_options *options = &scene->options;
    return scene->model.is_gltf && !options->clay && !options->base_color_texture && !options->normal_texture &&
           !options->hide && !options->colors && !options->opacities && !options->cut;
}

static fly_gltf *create(const fly_host *host)
{
    fly_gltf *gltf = g_new0(fly_gltf, 1);
    gltf_writer_init(&gltf->out);
    gltf->out.drops_doubles = host->lacks & FLY_LACKS_PLAIN_LIGHT;
    gltf->animated_models = g_array_new(FALSE, FALSE, sizeof(animated_model));
    return gltf;
}

void fly_gltf_destroy(fly_gltf *gltf)
{
    if (gltf) {
        for (guint i = 0; i < gltf->animated_models->len; i++) {
            g_free(FLY_AT(gltf->animated_models, animated_model, i)->skeleton.tracks);
        }
        g_array_unref(gltf->animated_models);
        g_clear_pointer(&gltf->lighting.lamps, g_array_unref);
        gltf_writer_clear(&gltf->out);
        g_strfreev(gltf->notes);
        g_free(gltf);
    }
}

/* Adds the scene's world times `scale`, with `middle` at the parent's origin. Shapes that never move are already in
 * that world; the others are in their file's coordinates. */
static fly_result add_model(fly_gltf *gltf, const fly_scene *scene, int parent, double scale, fly_vec3 middle,
                            animated_model *animated, fly_error *error)
{
    const bool moves = scene->clip != FLY_NONE && !scene->model.molecule && !gltf->out.baker && !scene->options.cut;
    const double size = moves ? scale : scale / scene->facts.unit;
    const fly_affine place = {{{size, 0, 0, -scale * middle.x},
                               {0, size, 0, -scale * middle.y},
                               {0, 0, size, -scale * middle.z}}},
                     matrix = moves ? fly_affine_times(&place, &scene->to_world) : place;
    const int node = moves || size != 1
                         ? gltf_add_node(&gltf->out, parent, json_pack("{so}", "matrix", gltf_matrix(&matrix)))
                         : parent;
    animated->skeleton = moves ? gltf_add_skeleton(&gltf->out, scene, node) : (gltf_skeleton){0};
    g_array_append_vals(gltf->animated_models, animated, 1);
    return gltf_record_converted(&gltf->out, scene, error) != FLY_OK ? FLY_ERROR_FILE
           : moves                                                   ? FLY_OK
                                                                     : gltf_add_posed(&gltf->out, scene, node, error);
}

static fly_result convert(fly_gltf *gltf, const fly_scene *scene, int *root, fly_error *error)
{
    g_autofree char *name = g_filename_display_basename(scene->facts.files[0] ? scene->facts.files[0] : "model");
    *root = gltf_add_node(
        &gltf->out, FLY_NONE,
        json_pack("{ss so}", "name", name, "translation", fly_json_double3(gltf_origin_of(scene, false))));
    return add_model(gltf, scene, *root, scene->facts.unit, fly_splat(0.0f), &(animated_model){0}, error);
}

static fly_gltf *create_for_scene(const fly_scene *scene, const fly_host *host, const gltf_baker *baker,
                                  fly_error *error)
{
    fly_gltf *gltf = create(host);
    const bool keeps_file = fly_gltf_keeps_file(scene) && !baker;
    gltf->out.baker = baker;
    if ((keeps_file ? gltf_load_original(&gltf->out, scene, host->lacks & FLY_LACKS_DECODERS, error)
                    : convert(gltf, scene, &(int){0}, error)) != FLY_OK) {
        fly_gltf_destroy(gltf);
        return NULL;
    }
    gltf->notes = gltf_describe_sources(&gltf->out);
    gltf_lighting_init(&gltf->lighting, &gltf->out, scene, host, keeps_file);
    gltf->out.baker = NULL;
    return gltf;
}

fly_gltf *fly_gltf_create(const fly_scene *scene, const fly_host *host, fly_error *error)
{
    return create_for_scene(scene, host, NULL, error);
}

fly_gltf *fly_gltf_create_baked(const fly_tracer *tracer, const fly_host *host, const fly_export_frame *frame,
                                fly_workers workers, fly_error *error)
{
    g_autofree fly_listed_light *lights = g_new(fly_listed_light, frame->rig->light_count * FLY_MAX_EMITTERS);
    const gltf_baker baker = gltf_baker_for(&(fly_bake){
        tracer, frame->camera, fly_list_rig(frame->rig, &frame->space, frame->phase, lights, NULL), workers});
    return create_for_scene(fly_tracer_scene(tracer), host, &baker, error);
}

static void begin_frame(fly_gltf *gltf, double seconds, const fly_camera *camera)
{
    gltf_lighting_add_frame(&gltf->lighting, seconds, camera);
    for (guint i = 0; i < gltf->animated_models->len; i++) {
        gltf_skeleton_sample(&FLY_AT(gltf->animated_models, animated_model, i)->skeleton);
    }
}

/* glTF's unit is the candela, so a photometric light needs neither the picture's exposure nor the tool's scale. Its
 * range is far beyond the scene, which lies within 1 of the world's origin. */
static void restore_candela(const fly_light *source, const fly_host *host, fly_live_light *light)
{
    if (source->metre > 0.0f && host->falloff == FLY_INVERSE_SQUARE) {
        const float metres = light->distance / source->metre;
        light->intensity_at_subject =
            source->candela * fly_largest(source->color) / (metres * metres * host->near_unit);
        light->range = 16.0f * (1.0f + fly_length(source->position));
    }
}

void fly_gltf_add_frame(fly_gltf *gltf, double seconds, const fly_export_frame *frame)
{
    begin_frame(gltf, seconds, &frame->camera);
    for (guint i = 0, slot = 0; i < frame->rig->light_count; i++) {
        fly_live_light light = fly_rig_live_light(frame->rig, i, &frame->space, frame->phase);
        const bool is_headlight = light.role == FLY_EXTRA && frame->rig->lights[i].frame == FLY_FRAME_CAMERA;
        restore_candela(&frame->rig->lights[i], gltf->lighting.host, &light);
        light.type = light.type == FLY_LIGHT_AREA ? FLY_LIGHT_POINT : light.type;
        light.position = light.type == FLY_LIGHT_DIRECTIONAL
                             ? fly_along(frame->space.center, light.direction, -FLY_SUN_RADII * frame->space.radius)
                             : light.position;
        if (light.type != FLY_LIGHT_AMBIENT) {
            gltf_lighting_add_light(&gltf->lighting, slot++, is_headlight ? "headlight" : fly_role_names[light.role],
                                    &light);
        }
    }
}

fly_gltf *fly_gltf_create_for_play(const fly_play *play, const fly_host *host, fly_error *error)
{
    fly_gltf *gltf = create(host);
    int root;
    fly_result result = convert(gltf, play->level, &root, error);
    for (size_t i = 0; result == FLY_OK && i < play->facts.character_count; i++) {
        const fly_character_model *model = &play->models[i];
        const int node = gltf_add_node(&gltf->out, root, json_pack("{ss}", "name", play->facts.names[i]));
        result = add_model(gltf, model->scene, node, model->scale * play->level->facts.unit, model->ground,
                           &(animated_model){.pose = gltf_pose_of(&gltf->out, node)}, error);
    }
    if (result != FLY_OK) {
        fly_gltf_destroy(gltf);
        return NULL;
    }
    gltf->play = play;
    memset(gltf->slot_ids, -1, sizeof gltf->slot_ids);
    gltf->notes = gltf_describe_sources(&gltf->out);
    gltf_lighting_init(&gltf->lighting, &gltf->out, play->level, host, false);
    return gltf;
}

static void add_practical(fly_gltf *gltf, guint slot, const char *name, const fly_placed_light *lamp)
{
    const float distance = gltf->play->facts.character_count > 0 ? 2.0f * gltf->play->models->height : 0.3f;
    const bool is_near = lamp->type != FLY_LIGHT_DIRECTIONAL;
    const float value = fly_largest(lamp->power);
    const fly_live_light light = {.type = lamp->type,
                                  .position = lamp->position,
                                  .direction = is_near ? lamp->aim : fly_scale(lamp->position, -1.0f),
                                  .color = value > 0.0f ? fly_scale(lamp->power, 1.0f / value) : fly_splat(1.0f),
                                  .intensity_at_subject = value / (is_near ? distance * distance : 1.0f),
                                  .distance = distance,
                                  .range = INFINITY,
                                  .inner_degrees = fly_degrees(acosf(lamp->cos_inner)),
                                  .outer_degrees = fly_degrees(acosf(lamp->cos_outer))};
    gltf_lighting_add_light(&gltf->lighting, slot, name, &light);
}

/* From the corners of a tetrahedron, which give a surface 0.82 to 1.15 times the ambient light, however it faces. */
static void add_ambient(fly_gltf *gltf, guint first_slot, const fly_light_list *list)
{
    static const fly_vec3 corners[] = {{1, 1, 1}, {-1, 1, -1}, {1, -1, -1}, {-1, -1, 1}};
    fly_placed_light lamp = {.type = FLY_LIGHT_DIRECTIONAL};
    bool has_any = false;
    for (const fly_listed_light *listed = list->lights; listed < list->lights + list->count; listed++) {
        if (listed->light.type == FLY_LIGHT_AMBIENT && listed->is_on_level) {
            lamp.power = fly_add(lamp.power, listed->light.power);
            has_any = true;
        }
    }
    for (guint i = 0; has_any && i < FLY_COUNT(corners); i++) {
        lamp.position = fly_unit(corners[i]);
        add_practical(gltf, first_slot + i, "ambient", &lamp);
    }
}

/* Gives each light the node that it had in the last frame, or else a free one, so that none jumps between nodes. */
static void assign_slots(fly_gltf *gltf, const fly_stage_lighting *lighting, const fly_stage_light **assigned)
{
    bool is_assigned[FLY_MAX_STAGE_LIGHTS] = {0};
    for (int takes_any = 0; takes_any < 2; takes_any++) {
        for (size_t i = 0; i < lighting->light_count; i++) {
            for (int slot = 0; !is_assigned[i] && slot < gltf->play->facts.budget; slot++) {
                is_assigned[i] = takes_any ? !assigned[slot] : gltf->slot_ids[slot] == lighting->lights[i].light.id;
                assigned[slot] = is_assigned[i] ? &lighting->lights[i] : assigned[slot];
                gltf->slot_ids[slot] = is_assigned[i] ? lighting->lights[i].light.id : gltf->slot_ids[slot];
            }
        }
    }
}

void fly_gltf_add_play_frame(fly_gltf *gltf, const fly_play_frame *frame)
{
    /* A tool that cannot dim an idle lamp still sees nothing of it: it is under the level, and faces down. */
    static const fly_live_light idle = {.type = FLY_LIGHT_SPOT,
                                        .position = {0.0f, -1.1f, 0.0f},
                                        .direction = {0.0f, -1.0f, 0.0f},
                                        .color = {1.0f, 1.0f, 1.0f},
                                        .distance = 0.5f,
                                        .range = INFINITY,
                                        .inner_degrees = 10.0f,
                                        .outer_degrees = 20.0f};
    const fly_play *play = gltf->play;
    begin_frame(gltf, frame->seconds, &frame->camera);
    for (size_t i = 0; i < play->facts.character_count; i++) {
        const fly_character_model *model = &play->models[i];
        gltf_pose_add(FLY_AT(gltf->animated_models, animated_model, i + 1)->pose,
                      fly_scale(model->feet, (float)play->level->facts.unit), model->ahead, fly_v3(0.0f, 1.0f, 0.0f));
    }
    const fly_stage_light *assigned[FLY_MAX_STAGE_LIGHTS] = {0};
    assign_slots(gltf, frame->lighting, assigned);
    guint slot = 0;
    for (; slot < (guint)play->facts.budget; slot++) {
        gltf_lighting_add_light(&gltf->lighting, slot, "spot", assigned[slot] ? &assigned[slot]->light : &idle);
    }
    for (size_t i = 0; i < frame->level_lights.count; i++) {
        if (frame->lights.lights[i].light.type != FLY_LIGHT_AMBIENT) {
            add_practical(gltf, slot++, "practical", &frame->lights.lights[i].light);
        }
    }
    add_ambient(gltf, slot, &frame->lights);
}

const char *const *fly_gltf_notes(const fly_gltf *gltf)
{
    return (const char *const *)gltf->notes;
}

fly_result fly_gltf_write(fly_gltf *gltf, const char *path, fly_file_kind kind, bool *needs_pointer, fly_error *error)
{
    *needs_pointer = gltf_write_tracks(&gltf->out);
    return gltf_save(&gltf->out, path, kind == FLY_GLB, error);
}
