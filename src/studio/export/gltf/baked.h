/* Shapes with their light in their vertex colours, for KHR_materials_unlit. */
#ifndef FLY_GLTF_BAKED_H
#define FLY_GLTF_BAKED_H

#include "studio/render/cpu/bake.h"
#include "studio/scene/scene.h"

typedef struct gltf_baker {
    fly_bake bake;
    float longest; /* of an edge, in the world */
} gltf_baker;

gltf_baker gltf_baker_for(const fly_bake *bake);

/* A finer copy of a posed part, with its light. It has no vertices if the part is metal or glass or glows, since those
 * look right only where a viewer shades them. `material` gets the one to draw it with. */
fly_shape gltf_bake_part(const gltf_baker *baker, uint32_t mesh, fly_model_material *material);

/* Lights the colours of a shape that has as many vertices for each of the scene's spheres. */
void gltf_bake_spheres(const gltf_baker *baker, fly_shape *shape);

#endif
