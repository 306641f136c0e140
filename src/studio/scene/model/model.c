#include "studio/scene/model/model.h"

#include "studio/scene/model/color_scale.h"
#include "studio/scene/model/scan.h"

static void clear_shape(void *shape)
{
    fly_shape_clear(shape);
}

static void clear_channel(void *data)
{
    fly_channel *channel = data;
    g_free(channel->times);
    g_free(channel->values);
}

void fly_model_init(fly_model *model, const fly_scene_options *options)
{
    *model = (fly_model){
        .shapes = g_array_new(FALSE, TRUE, sizeof(fly_shape)),
        .materials = g_array_new(FALSE, TRUE, sizeof(fly_model_material)),
        .nodes = g_array_new(FALSE, TRUE, sizeof(fly_node)),
        .joints = g_array_new(FALSE, TRUE, sizeof(fly_joint)),
        .weights = g_array_new(FALSE, TRUE, sizeof(float)),
        .channels = g_array_new(FALSE, TRUE, sizeof(fly_channel)),
        .clips = g_array_new(FALSE, TRUE, sizeof(fly_clip_facts)),
        .cameras = g_array_new(FALSE, TRUE, sizeof(fly_model_camera)),
        .lights = g_array_new(FALSE, TRUE, sizeof(fly_model_light)),
        .labels = g_array_sized_new(FALSE, TRUE, sizeof(fly_label_facts), 1),
        .scales = g_array_new(FALSE, TRUE, sizeof(fly_color_scale)),
        .focus_atoms = g_array_new(FALSE, FALSE, sizeof(fly_vec3)),
        .fields = g_ptr_array_new_null_terminated(1, NULL, TRUE),
        .assemblies = g_ptr_array_new_null_terminated(1, NULL, TRUE),
        .variants = g_ptr_array_new_null_terminated(1, NULL, TRUE),
        .notes = g_ptr_array_new_null_terminated(1, NULL, TRUE),
        .omitted = g_ptr_array_new(),
        .set_aside = g_ptr_array_new(),
        .textures = g_ptr_array_new_with_free_func(g_free),
        .files = g_ptr_array_new_null_terminated(1, g_free, TRUE),
        .textures_by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_string_chunk_new(1024),
        .up = {0.0f, 1.0f, 0.0f},
        .variant = FLY_NONE,
        .iso_level = NAN,
        .value_range = {NAN, NAN},
        .options = options,
    };
    g_array_set_clear_func(model->shapes, clear_shape);
    g_array_set_clear_func(model->channels, clear_channel);
    fly_model_material material = fly_default_material();
    fly_model_add_material(model, material);
    material.factors.color = fly_splat(1.0f);
    fly_model_add_material(model, material);
}

void fly_model_clear(fly_model *model)
{
    GArray *arrays[] = {model->shapes,  model->materials, model->nodes,  model->joints,
                        model->weights, model->channels,  model->clips,  model->cameras,
                        model->lights,  model->labels,    model->scales, model->focus_atoms};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_array_unref(arrays[i]);
    }
    GPtrArray *lists[] = {model->textures, model->files,   model->assemblies, model->variants,
                          model->notes,    model->omitted, model->set_aside,  model->fields};
    for (size_t i = 0; i < FLY_COUNT(lists); i++) {
        g_ptr_array_unref(lists[i]);
    }
    g_hash_table_unref(model->textures_by_path);
    g_string_chunk_free(model->strings);
    if (model->scan) {
        g_free(model->scan->field.values);
        g_free(model->scan);
    }
    if (model->destroy_molecule) {
        model->destroy_molecule(model->molecule);
    }
}

fly_model_material fly_default_material(void)
{
    return (fly_model_material){
        .factors = {.color = {0.80f, 0.73f, 0.62f}, .roughness = 0.5f, .specular = 1.0f},
        .alpha = 1.0f,
        .alpha_cutoff = 0.5f,
        .normal_scale = 1.0f,
        .attenuation_color = {1.0f, 1.0f, 1.0f},
        .attenuation_distance = INFINITY,
    };
}

fly_map fly_map_of(const fly_texture *texture)
{
    return (fly_map){.texture = texture, .transform = {{1, 0, 0}, {0, 1, 0}}};
}

guint fly_model_add_material(fly_model *model, fly_model_material material)
{
    return g_array_append_val(model->materials, material)->len - 1;
}

fly_node *fly_model_add_node(fly_model *model, const char *name, int parent)
{
    fly_node node = {.name = fly_model_intern(model, name && *name ? name : NULL),
                     .parent = parent,
                     .rotation = {0, 0, 0, 1},
                     .scale = {1, 1, 1}};
    g_array_append_val(model->nodes, node);
    return FLY_AT(model->nodes, fly_node, model->nodes->len - 1);
}

void fly_model_add_shape(fly_model *model, fly_shape *shape)
{
    shape->material = shape->material == FLY_DEFAULT_MATERIAL && shape->colors ? FLY_WHITE_MATERIAL : shape->material;
    g_array_append_vals(model->shapes, shape, 1);
    *shape = (fly_shape){0};
}

void fly_model_add_object(fly_model *model, const char *name, fly_shape *shape, fly_double3 origin)
{
    fly_node *node = fly_model_add_node(model, name, FLY_NONE);
    node->translation[0] = origin.x;
    node->translation[1] = origin.y;
    node->translation[2] = origin.z;
    node->first_shape = model->shapes->len;
    node->shape_count = 1;
    fly_model_add_shape(model, shape);
}

void fly_model_add_file(fly_model *model, char *path)
{
    if (path && !g_ptr_array_find_with_equal_func(model->files, path, g_str_equal, NULL)) {
        g_ptr_array_add(model->files, g_steal_pointer(&path));
    }
    g_free(path);
}

void fly_model_add_clip(fly_model *model, const char *name, float seconds)
{
    g_autofree char *number = g_strdup_printf("%u", model->clips->len);
    fly_clip_facts clip = {fly_model_intern(model, name && *name ? name : number), seconds};
    g_array_append_val(model->clips, clip);
}

const char *fly_model_intern(const fly_model *model, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? g_string_chunk_insert_const(model->strings, valid) : NULL;
}
