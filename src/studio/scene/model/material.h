/* Materials with their textures. */
#ifndef FLY_MODEL_MATERIAL_H
#define FLY_MODEL_MATERIAL_H

#include "firefly/geometry.h"
#include "firefly/vec.h"
#include "studio/scene/model/texture.h"

typedef enum fly_map_slot {
    FLY_COLOR_MAP,
    FLY_METAL_MAP,
    FLY_NORMAL_MAP,
    FLY_EMISSION_MAP,
    FLY_ALPHA_MAP,
    FLY_TRANSMISSION_MAP,
    FLY_OCCLUSION_MAP,
    FLY_SPECULAR_MAP,
    FLY_SPECULAR_COLOR_MAP,
    FLY_CLEARCOAT_MAP,
    FLY_CLEARCOAT_ROUGHNESS_MAP,
    FLY_CLEARCOAT_NORMAL_MAP,
    FLY_SHEEN_MAP,
    FLY_SHEEN_ROUGHNESS_MAP,
    FLY_THICKNESS_MAP, /* for exports: rays measure the thickness themselves */
    FLY_MAP_COUNT
} fly_map_slot;

typedef struct fly_map {
    const fly_texture *texture; /* NULL for none */
    int uv_set;
    float transform[2][3];
    fly_wrap wrap[2];
    bool is_nearest; /* enlarged texels are sharp squares */
} fly_map;

typedef enum fly_alpha_mode { FLY_OPAQUE, FLY_MASKED, FLY_BLENDED } fly_alpha_mode;

/* A hull is a shell that faces inwards round other shapes, as their outline or backdrop. It is one-sided, and casts no
 * shadow. */
typedef enum fly_sides { FLY_TWO_SIDED, FLY_ONE_SIDED, FLY_HULL } fly_sides;

#define FLY_INFINITE_IOR 1e4f /* what glTF writes as 0 */

typedef struct fly_model_material {
    fly_material factors; /* the maps multiply these */
    fly_alpha_mode alpha_mode;
    float alpha, alpha_cutoff;
    bool is_veil; /* the solver looks past it, however little else there is */
    float normal_scale, clearcoat_normal_scale, occlusion_strength;

    /* Glass with a thickness bounds a solid, which refracts and absorbs. Without one it is a thin wall. */
    float thickness;
    fly_vec3 attenuation_color; /* what is left of white light after the distance */
    float attenuation_distance; /* in the file's units */
    fly_map maps[FLY_MAP_COUNT];
    const char *colored_by; /* the value that its shapes' vertex colours show, or NULL */
    size_t number_in_file;  /* in a glTF's list, from 1; or 0 */

    bool is_dulled; /* see fly_scene_dull_polished_metal */
    float own_metallic, own_roughness;
} fly_model_material;

/* Beer's law, for a distance in the file's units. */
static inline fly_vec3 fly_attenuation(const fly_model_material *material, float distance)
{
    const fly_vec3 color = material->attenuation_color;
    const float depth = distance / material->attenuation_distance;
    return depth > 0.0f ? fly_v3(powf(color.x, depth), powf(color.y, depth), powf(color.z, depth)) : fly_splat(1.0f);
}

#endif
