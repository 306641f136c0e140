/* Textures and vertex colours at one point of the surface. */
#include "core/surface/mesh.h"
#include "studio/scene/scene.h"

#include <string.h>

/* A map's value, and how its coordinates change along the triangle's two edges. */
typedef struct texel {
    float rgba[4];
    float steps[2][2];
} texel;

/* A material's maps mostly share their coordinates, and often a texture, so the last that was read is kept. */
typedef struct triangle_point {
    const fly_hit *hit;
    const fly_mesh *mesh;
    const fly_part *part;
    const uint32_t *corners;
    const fly_map *last_map;
    float uv[2], area; /* of the pixel, in those coordinates */
    texel last;
} triangle_point;

static inline triangle_point triangle_point_of(const fly_scene *scene, const fly_hit *hit)
{
    const fly_mesh *mesh = FLY_AT(scene->meshes, fly_mesh, hit->mesh);
    return (triangle_point){hit, mesh, FLY_AT(scene->parts, fly_part, hit->mesh),
                            .corners = mesh->indices + 3 * (size_t)hit->primitive};
}

/* In the world, from the first corner. */
static inline fly_vec3 edge_of(const triangle_point *at, int edge)
{
    return fly_sub(fly_mesh_vertex(at->mesh, at->corners[edge + 1]), fly_mesh_vertex(at->mesh, at->corners[0]));
}

static float across(const triangle_point *at, float first, float second, float third)
{
    return first + at->hit->u * (second - first) + at->hit->v * (third - first);
}

static float vertex_color(const triangle_point *at, int channel)
{
    float(*colors)[4] = at->part->shape->colors;
    return colors ? fly_clampf(across(at, colors[at->corners[0]][channel], colors[at->corners[1]][channel],
                                      colors[at->corners[2]][channel]),
                               0.0f, 1.0f)
                  : 1.0f;
}

static void find_coordinates(triangle_point *at, const fly_map *map)
{
    float(*uvs)[2] = at->part->shape->uvs[map->uv_set], (*steps)[2] = at->last.steps;
    for (int axis = 0; axis < 2; axis++) {
        const float *row = map->transform[axis];
        float corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = row[0] * uvs[at->corners[k]][0] + row[1] * uvs[at->corners[k]][1] + row[2];
        }
        at->uv[axis] = across(at, corners[0], corners[1], corners[2]);
        steps[0][axis] = corners[1] - corners[0];
        steps[1][axis] = corners[2] - corners[0];
    }
    const float area =
        at->hit->footprint * at->hit->footprint * fabsf(steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]);
    at->area = area > 0.0f ? area / fly_length(fly_cross(edge_of(at, 0), edge_of(at, 1))) : 0.0f;
}

static void sample_map(triangle_point *at, const fly_map *map)
{
    const fly_map *last = at->last_map;
    at->last_map = map;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a miss only costs time. */
    if (!last || last->uv_set != map->uv_set || memcmp(last->transform, map->transform, sizeof map->transform) != 0) {
        find_coordinates(at, map);
    } else if (last->texture == map->texture && last->is_nearest == map->is_nearest &&
               memcmp(last->wrap, map->wrap, sizeof map->wrap) == 0) {
        return;
    }
    float uv[2] = {at->uv[0], at->uv[1]};
    if (map->is_nearest) {
        fly_texture_snap(map->texture, at->area, uv);
    }
    fly_texture_sample(map->texture, map->wrap, uv, at->area, at->last.rgba);
}

static inline bool read_map(triangle_point *at, fly_map_slot slot, texel *found)
{
    const fly_map *map = &at->part->material->maps[slot];
    if (!map->texture || !at->part->shape->uvs[map->uv_set]) {
        return false;
    }
    sample_map(at, map);
    *found = at->last;
    return true;
}

static fly_vec3 linear_color(const texel *found)
{
    return fly_texel_decode(found->rgba);
}

/* The map's x follows rising u and its y points up the picture, which is falling v. */
static fly_vec3 bend_normal(const triangle_point *at, const texel *found, float scale, fly_vec3 normal)
{
    float side = copysignf(1.0f, found->steps[0][0] * found->steps[1][1] - found->steps[0][1] * found->steps[1][0]);
    const fly_vec3 edges[2] = {edge_of(at, 0), edge_of(at, 1)};
    fly_vec3 along_u =
        fly_scale(fly_along(fly_scale(edges[0], found->steps[1][1]), edges[1], -found->steps[0][1]), side);
    fly_vec3 along_v =
        fly_scale(fly_along(fly_scale(edges[1], found->steps[0][0]), edges[0], -found->steps[1][0]), side);
    fly_vec3 tangent = fly_unit_or(fly_along(along_u, normal, -fly_dot(along_u, normal)), fly_splat(0.0f));
    fly_vec3 bitangent = fly_cross(normal, tangent);
    fly_vec3 bent = fly_scale(normal, fly_maxf(2.0f * found->rgba[2] - 1.0f, 0.05f));
    bent = fly_along(bent, tangent, (2.0f * found->rgba[0] - 1.0f) * scale);
    bent = fly_along(bent, bitangent,
                     (2.0f * found->rgba[1] - 1.0f) * scale * -copysignf(1.0f, fly_dot(bitangent, along_v)));
    return fly_unit_or(bent, normal);
}

/* The maps of glTF's extensions. The point's normal must be the mesh's still: the clearcoat has a map of its own. */
static void evaluate_layers(triangle_point *at, fly_point *point)
{
    fly_material *material = &point->material;
    texel found;
    if (read_map(at, FLY_OCCLUSION_MAP, &found)) {
        material->occlusion = at->part->material->occlusion_strength * (1.0f - found.rgba[0]);
    }
    if (read_map(at, FLY_TRANSMISSION_MAP, &found)) {
        material->transmission *= found.rgba[0];
    }
    if (read_map(at, FLY_SPECULAR_MAP, &found)) {
        material->specular *= found.rgba[3];
    }
    if (read_map(at, FLY_SPECULAR_COLOR_MAP, &found)) {
        const fly_vec3 white = fly_splat(1.0f);
        material->specular_offset =
            fly_sub(fly_mul(fly_add(white, material->specular_offset), linear_color(&found)), white);
    }
    if (material->clearcoat > 0.0f) {
        material->clearcoat *= read_map(at, FLY_CLEARCOAT_MAP, &found) ? found.rgba[0] : 1.0f;
        material->clearcoat_roughness *= read_map(at, FLY_CLEARCOAT_ROUGHNESS_MAP, &found) ? found.rgba[1] : 1.0f;
        point->clearcoat_normal =
            read_map(at, FLY_CLEARCOAT_NORMAL_MAP, &found)
                ? bend_normal(at, &found, at->part->material->clearcoat_normal_scale, point->normal)
                : point->normal;
    }
    if (read_map(at, FLY_SHEEN_MAP, &found)) {
        material->sheen = fly_mul(material->sheen, linear_color(&found));
    }
    if (read_map(at, FLY_SHEEN_ROUGHNESS_MAP, &found)) {
        material->sheen_roughness *= found.rgba[3];
    }
}

static void evaluate(const fly_scene *scene, const fly_hit *hit, fly_point *point)
{
    if (hit->mesh == FLY_SPHERES) {
        point->material.color = *FLY_AT(scene->sphere_colors, fly_vec3, hit->primitive);
        return;
    }
    const fly_shape *shape = FLY_AT(scene->parts, fly_part, hit->mesh)->shape;
    if (!shape->colors && !shape->uvs[0] && !shape->uvs[1]) {
        return;
    }
    triangle_point at = triangle_point_of(scene, hit);
    fly_material *material = &point->material;
    texel found;
    material->color =
        fly_mul(material->color, fly_v3(vertex_color(&at, 0), vertex_color(&at, 1), vertex_color(&at, 2)));
    if (read_map(&at, FLY_COLOR_MAP, &found)) {
        material->color = fly_mul(material->color, linear_color(&found));
        point->is_hole =
            at.part->material->alpha_mode != FLY_OPAQUE && found.rgba[3] < 0.5f * at.part->material->alpha_cutoff;
    }
    if (read_map(&at, FLY_METAL_MAP, &found)) {
        material->roughness *= found.rgba[1];
        material->metallic *= found.rgba[2];
    }
    if (read_map(&at, FLY_EMISSION_MAP, &found)) {
        material->emission = fly_mul(material->emission, linear_color(&found));
    }
    evaluate_layers(&at, point);
    if (read_map(&at, FLY_NORMAL_MAP, &found)) {
        point->normal = bend_normal(&at, &found, at.part->material->normal_scale, point->normal);
    }
}

void fly_scene_evaluate_material(void *user, const fly_hit *hit, fly_point *point)
{
    const fly_scene *scene = user;
    evaluate(scene, hit, point);
    fly_vec3 *color = &point->material.color;
    if (scene->has_display_colors) {
        *color = fly_v3(powf(color->x, 1.0f / 2.2f), powf(color->y, 1.0f / 2.2f), powf(color->z, 1.0f / 2.2f));
    }
}

void fly_scene_use_display_colors(fly_scene *scene, bool as_displayed)
{
    scene->has_display_colors = as_displayed;
}

float fly_scene_alpha(const fly_scene *scene, const fly_hit *hit)
{
    const fly_model_material *material =
        hit->mesh == FLY_SPHERES ? NULL : FLY_AT(scene->parts, fly_part, hit->mesh)->material;
    if (!material || material->alpha_mode == FLY_OPAQUE) {
        return 1.0f;
    }
    const fly_texture *color_map = material->maps[FLY_COLOR_MAP].texture;
    triangle_point at = triangle_point_of(scene, hit);
    float alpha = material->alpha * vertex_color(&at, 3);
    texel found;
    if (read_map(&at, FLY_ALPHA_MAP, &found)) {
        alpha *= found.rgba[material->maps[FLY_ALPHA_MAP].texture->has_alpha ? 3 : 0];
    } else if (color_map && color_map->has_alpha && read_map(&at, FLY_COLOR_MAP, &found)) {
        alpha *= found.rgba[3];
    }
    return material->alpha_mode != FLY_MASKED ? alpha : alpha >= material->alpha_cutoff ? 1.0f : 0.0f;
}

fly_opacity fly_scene_opacity(const fly_scene *scene, const fly_hit *hit)
{
    if (hit->mesh == FLY_SPHERES || fly_material_is_opaque(FLY_AT(scene->parts, fly_part, hit->mesh)->material)) {
        return (fly_opacity){.alpha = 1.0f};
    }
    triangle_point at = triangle_point_of(scene, hit);
    texel found;
    return (fly_opacity){fly_scene_alpha(scene, hit),
                         at.part->material->factors.transmission *
                             (read_map(&at, FLY_TRANSMISSION_MAP, &found) ? found.rgba[0] : 1.0f)};
}
