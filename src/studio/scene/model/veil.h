/* A surface that is there to be seen through. */
#ifndef FLY_MODEL_VEIL_H
#define FLY_MODEL_VEIL_H

#include "studio/scene/model/model.h"

/* Gives a shape a copy of its material with this opacity. Below 1 it is a veil. A closed veil shows its near side
 * alone, so that the opacity is the picture's, and casts no shadow. */
void fly_shape_set_opacity(fly_shape *shape, fly_model *model, float opacity);

bool fly_model_has_veil(const fly_model *model);

#endif
