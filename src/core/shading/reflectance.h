/* What a material's index of refraction and specular factors mean. */
#ifndef FLY_SHADING_REFLECTANCE_H
#define FLY_SHADING_REFLECTANCE_H

#include "core/base/vec.h"
#include "firefly/geometry.h"

static inline float fly_ior_of(const fly_material *material)
{
    return material->ior > 0.0f ? material->ior : 1.5f;
}

/* What the index of refraction gives, times the specular colour, which may take it over 1. */
static inline fly_vec3 fly_unclamped_reflectance(const fly_material *material)
{
    const float ratio = (fly_ior_of(material) - 1.0f) / (fly_ior_of(material) + 1.0f);
    return fly_scale(fly_add(fly_splat(1.0f), material->specular_offset), ratio * ratio);
}

/* Of a non-metal, head-on, as KHR_materials_ior and KHR_materials_specular define it. */
static inline fly_vec3 fly_reflectance_of(const fly_material *material)
{
    return fly_scale(fly_min3(fly_unclamped_reflectance(material), fly_splat(1.0f)), material->specular);
}

#endif
