#include "studio/scene/model/merge.h"

static guint clip_named(fly_model *model, const fly_clip_facts *clip)
{
    guint number = 0;
    while (number < model->clips->len && strcmp(FLY_AT(model->clips, fly_clip_facts, number)->name, clip->name) != 0) {
        number++;
    }
    if (number == model->clips->len) {
        g_array_append_vals(model->clips, clip, 1);
    }
    fly_clip_facts *kept = FLY_AT(model->clips, fly_clip_facts, number);
    kept->seconds = fly_maxf(kept->seconds, clip->seconds);
    return number;
}

static void merge_nodes(fly_model *into, const fly_model *from, guint first)
{
    for (guint n = 0; n < from->nodes->len; n++) {
        fly_node node = *FLY_AT(from->nodes, fly_node, n);
        node.parent += (int)first; /* so FLY_NONE becomes the new node, which lies just before */
        node.first_shape += into->shapes->len;
        node.first_joint += into->joints->len;
        node.first_weight += into->weights->len;
        g_array_append_val(into->nodes, node);
    }
    for (guint i = 0; i < from->joints->len; i++) {
        fly_joint joint = *FLY_AT(from->joints, fly_joint, i);
        joint.node += first;
        g_array_append_val(into->joints, joint);
    }
    for (guint i = 0; i < from->cameras->len; i++) {
        fly_model_camera camera = *FLY_AT(from->cameras, fly_model_camera, i);
        camera.node += first;
        g_array_append_val(into->cameras, camera);
    }
    for (guint i = 0; i < from->lights->len; i++) {
        fly_model_light light = *FLY_AT(from->lights, fly_model_light, i);
        light.node += first;
        g_array_append_val(into->lights, light);
    }
    g_array_append_vals(into->weights, from->weights->data, from->weights->len);
}

void fly_model_merge(fly_model *into, fly_model *from, const char *name, const fly_affine *matrix)
{
    fly_node *group = fly_model_add_node(into, name, FLY_NONE);
    group->has_matrix = true;
    group->matrix = *matrix;
    const guint first = into->nodes->len;
    merge_nodes(into, from, first);
    for (guint i = 0; i < from->channels->len; i++) {
        fly_channel *channel = FLY_AT(from->channels, fly_channel, i);
        channel->node += first;
        channel->clip = clip_named(into, FLY_AT(from->clips, fly_clip_facts, channel->clip));
        g_array_append_vals(into->channels, channel, 1);
        *channel = (fly_channel){0};
    }
    for (guint s = 0; s < from->shapes->len; s++) {
        fly_shape *shape = FLY_AT(from->shapes, fly_shape, s);
        shape->material += into->materials->len;
        g_array_append_vals(into->shapes, shape, 1);
        *shape = (fly_shape){0};
    }
    g_array_append_vals(into->materials, from->materials->data, from->materials->len);
}

void fly_model_merge_notes(const fly_model *into, const fly_model *from, const char *name)
{
    const char *prefix = name ? name : "", *colon = name ? ": " : "";
    for (guint i = 0; i < from->notes->len; i++) {
        fly_model_note(into, "%s%s%s", prefix, colon, (const char *)from->notes->pdata[i]);
    }
    for (guint i = 0; i < from->omitted->len; i++) {
        fly_model_note_omitted(into, "%s", (const char *)from->omitted->pdata[i]);
    }
    for (guint i = 0; i < from->set_aside->len; i++) {
        fly_model_note_set_aside(into, "%s", (const char *)from->set_aside->pdata[i]);
    }
}

void fly_model_merge_facts(fly_model *into, const fly_model *from, const char *name)
{
    for (guint i = 0; i < from->clips->len; i++) {
        clip_named(into, FLY_AT(from->clips, fly_clip_facts, i));
    }
    g_array_append_vals(into->labels, from->labels->data, from->labels->len);
    g_ptr_array_extend(into->assemblies, from->assemblies, NULL, NULL);
    g_ptr_array_extend(into->fields, from->fields, NULL, NULL);
    g_ptr_array_extend(into->variants, from->variants, NULL, NULL);
    for (guint i = 0; i < from->files->len; i++) {
        g_ptr_array_add(into->files, g_strdup(from->files->pdata[i]));
    }
    fly_model_merge_notes(into, from, name);
    into->iso_level = isnan(into->iso_level) ? from->iso_level : into->iso_level;
    if (isnan(into->value_range[0])) {
        memcpy(into->value_range, from->value_range, sizeof into->value_range);
    }
}
