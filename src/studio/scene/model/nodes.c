#include "studio/scene/model/nodes.h"

bool fly_node_is_named(const fly_model *model, guint node, const char *const *names)
{
    for (int n = (int)node; names && *names && n != FLY_NONE; n = FLY_AT(model->nodes, fly_node, n)->parent) {
        const char *name = FLY_AT(model->nodes, fly_node, n)->name;
        if (name && g_strv_contains(names, name)) {
            return true;
        }
    }
    return false;
}

const char *fly_node_name(const fly_model *model, guint node)
{
    const fly_node *named = FLY_AT(model->nodes, fly_node, node);
    while (!named->name && named->parent != FLY_NONE) {
        named = FLY_AT(model->nodes, fly_node, named->parent);
    }
    return named->name;
}

guint *fly_model_count_uses(const fly_model *model)
{
    guint *uses = g_new0(guint, model->shapes->len);
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        for (guint s = node->first_shape; s < node->first_shape + node->shape_count; s++) {
            uses[s]++;
        }
    }
    return uses;
}

fly_node *fly_model_add_child(fly_model *model, guint parent, guint shape)
{
    fly_node *child = fly_model_add_node(model, NULL, (int)parent);
    const fly_node *above = FLY_AT(model->nodes, fly_node, parent);
    child->is_scenery = above->is_scenery;
    child->scan = above->scan;
    child->first_shape = shape, child->shape_count = 1;
    child->first_joint = above->first_joint, child->joint_count = above->joint_count;
    child->first_weight = above->first_weight, child->weight_count = above->weight_count;
    return child;
}
