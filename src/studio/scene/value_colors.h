/* Colours a model's meshes and points by a field of the file, by height or by radius. Molecules colour themselves. */
#ifndef FLY_SCENE_VALUE_COLORS_H
#define FLY_SCENE_VALUE_COLORS_H

#include "studio/scene/scene.h"

/* The file's field that a choice of colour names, or NULL. It wins over a colour or a value of the same name. */
const char *fly_field_named(const fly_model *model, const char *choice);

/* Whether a choice of colour is a value that this model has. */
bool fly_is_value_choice(const fly_model *model, const char *choice);

/* Gives each node shapes of its own, since a shape has one colour at each vertex wherever it stands. */
fly_result fly_model_unshare_shapes(fly_model *model, fly_error *error);

/* Both colour the shapes whose materials are `colored_by` such a value: one before the first pose, one after it. */
fly_result fly_model_color_by_fields(fly_model *model, fly_error *error);
fly_result fly_scene_color_by_position(fly_scene *scene, fly_error *error);

#endif
