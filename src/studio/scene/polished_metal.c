/* Polished metal shows only what it mirrors, so among point lights and nothing else it is black. A wider highlight
 * stands in for the lights' size, and a little matte colour for the surround. hosts/three/page does the same. */
#include "core/base/vec.h"
#include "studio/scene/scene.h"

#define POLISHED_BELOW 0.25f
#define DULLED_ROUGHNESS 0.3f
#define DULLED_METAL 0.7f

enum { MAP_SIDE = 16 };

/* By the mean roughness of its metal. */
static bool is_polished_metal(const fly_model_material *material)
{
    const fly_map *map = &material->maps[FLY_METAL_MAP];
    const int count = map->texture ? MAP_SIDE * MAP_SIDE : 1;
    float metal = 0.0f, roughness = 0.0f;
    for (int i = 0; i < count; i++) {
        const int x = i % MAP_SIDE, y = i / MAP_SIDE;
        float rgba[4] = {1.0f, 1.0f, 1.0f, 1.0f};
        if (map->texture) {
            fly_texture_sample(map->texture, map->wrap,
                               (float[]){((float)x + 0.5f) / MAP_SIDE, ((float)y + 0.5f) / MAP_SIDE},
                               1.0f / (float)count, rgba);
        }
        if (material->factors.metallic * rgba[2] > DULLED_METAL) {
            metal++;
            roughness += material->factors.roughness * rgba[1];
        }
    }
    return roughness < POLISHED_BELOW * metal;
}

bool fly_scene_dull_polished_metal(fly_scene *scene, bool dulls)
{
    bool has_changed = false;
    for (guint i = 0; !scene->options.clay && i < scene->model.materials->len; i++) {
        fly_model_material *material = FLY_AT(scene->model.materials, fly_model_material, i);
        fly_material *factors = &material->factors;
        if (dulls == material->is_dulled || (dulls && !is_polished_metal(material))) {
            continue;
        }
        if (dulls) {
            material->own_metallic = factors->metallic;
            material->own_roughness = factors->roughness;
        }
        factors->metallic = material->own_metallic * (dulls ? DULLED_METAL : 1.0f);
        factors->roughness = fly_maxf(material->own_roughness, dulls ? DULLED_ROUGHNESS : 0.0f);
        material->is_dulled = dulls;
        has_changed = true;
    }
    for (guint i = 0; has_changed && i < scene->meshes->len; i++) {
        const fly_material *factors = &FLY_AT(scene->parts, fly_part, i)->material->factors;
        FLY_AT(scene->meshes, fly_mesh, i)->material.metallic = factors->metallic;
        FLY_AT(scene->meshes, fly_mesh, i)->material.roughness = factors->roughness;
    }
    return has_changed;
}
