#include "studio/scene/model/veil.h"

/* The faces of a closed surface cancel, as vectors. It must be wound outwards too. */
static bool is_closed(const fly_shape *shape)
{
    double sum[3] = {0}, area = 0, volume = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *at = shape->indices + 3 * t;
        const fly_vec3 *p = shape->positions,
                       face = fly_cross(fly_sub(p[at[1]], p[at[0]]), fly_sub(p[at[2]], p[at[0]]));
        sum[0] += face.x, sum[1] += face.y, sum[2] += face.z;
        area += fly_length(face);
        volume += fly_dot(face, fly_sub(p[at[0]], p[0]));
    }
    return volume > 0 && hypot(hypot(sum[0], sum[1]), sum[2]) < 0.05 * area;
}

void fly_shape_set_opacity(fly_shape *shape, fly_model *model, float opacity)
{
    fly_model_material material = *FLY_AT(model->materials, fly_model_material, shape->material);
    shape->sides = material.is_veil ? FLY_TWO_SIDED : shape->sides;
    material.is_veil = opacity < 1.0f;
    material.alpha = opacity;
    material.alpha_mode = material.is_veil ? FLY_BLENDED : material.alpha_mode == FLY_MASKED ? FLY_MASKED : FLY_OPAQUE;
    shape->material = fly_model_add_material(model, material);
    shape->sides = material.is_veil && is_closed(shape) ? FLY_HULL : shape->sides;
}

bool fly_model_has_veil(const fly_model *model)
{
    bool found = false;
    for (guint s = 0; s < model->shapes->len; s++) {
        found |= FLY_AT(model->materials, fly_model_material, FLY_AT(model->shapes, fly_shape, s)->material)->is_veil;
    }
    return found;
}
