#include "studio/export/gltf/baked.h"

#include "core/surface/point.h"
#include "studio/render/cpu/tracer.h"
#include "studio/scene/model/subdivide.h"

#define EDGES_IN_A_RADIUS 64.0f
#define TEXTURE_GREY 0.6f /* stands for a texture's colour, which the viewer multiplies in */
#define MOST_METAL 0.3f

enum { MOST_NEW_TRIANGLES = 600000 };

/* A triangle is cut into about 6 area / longest^2 pieces, and a sliver into more, by its length. */
static double piece_count(const fly_geometry *geometry, double longest)
{
    double count = 0;
    for (const fly_mesh *mesh = geometry->meshes; mesh < geometry->meshes + geometry->mesh_count; mesh++) {
        const fly_vec3 *positions = (const fly_vec3 *)mesh->positions;
        for (const uint32_t *at = mesh->indices; at < mesh->indices + 3 * mesh->triangle_count; at += 3) {
            const fly_vec3 a = fly_sub(positions[at[1]], positions[at[0]]),
                           b = fly_sub(positions[at[2]], positions[at[0]]);
            const double length = MAX(fly_length(a), fly_length(b)) / longest;
            count +=
                length > 1 ? 3 * fly_length(fly_cross(a, b)) / (longest * longest) + 2 * length * log2(2 * length) : 0;
        }
    }
    return count;
}

gltf_baker gltf_baker_for(const fly_bake *bake)
{
    const fly_scene *scene = fly_tracer_scene(bake->tracer);
    gltf_baker baker = {*bake, bake->lights.space.radius / EDGES_IN_A_RADIUS};
    while (piece_count(&scene->geometry, baker.longest) > MOST_NEW_TRIANGLES) {
        baker.longest *= 1.25f;
    }
    return baker;
}

static fly_point point_at(const gltf_baker *baker, uint32_t mesh, fly_barycentric place, fly_vec3 side)
{
    const fly_hit hit = {mesh, place.triangle, place.u, place.v, .footprint = 0.5f * baker->longest};
    return fly_geometry_painted(&fly_tracer_scene(baker->bake.tracer)->geometry, &hit, side);
}

static fly_vec3 front_of(const fly_shape *shape, uint32_t triangle)
{
    const uint32_t *corners = shape->indices + 3 * (size_t)triangle;
    const fly_vec3 first = shape->positions[corners[0]];
    const fly_vec3 face =
        fly_unit(fly_cross(fly_sub(shape->positions[corners[1]], first), fly_sub(shape->positions[corners[2]], first)));
    const fly_vec3 *normals = shape->normals;
    const bool disagrees = normals && fly_dot(face, fly_add(normals[corners[0]],
                                                            fly_add(normals[corners[1]], normals[corners[2]]))) < 0.0f;
    return fly_scale(face, disagrees ? -1.0f : 1.0f);
}

/* A vertex has one colour for both of its sides. It is that of the side that the camera sees or, where it sees neither,
 * of the side that it mostly sees of this part. */
static fly_point *find_points(const gltf_baker *baker, uint32_t mesh, const fly_shape *posed,
                              const fly_barycentric *places, size_t count)
{
    g_autofree fly_point *sides = g_new(fly_point, 2 * count);
    g_autofree bool *is_seen = g_new(bool, 2 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        const fly_barycentric place = places[i < count ? i : i - count];
        sides[i] = point_at(baker, mesh, place, fly_scale(front_of(posed, place.triangle), i < count ? 1.0f : -1.0f));
    }
    fly_bake_find_seen(&baker->bake, sides, 2 * count, is_seen);
    ptrdiff_t votes_for_back = 0;
    for (size_t i = 0; i < count; i++) {
        votes_for_back += is_seen[count + i] - is_seen[i];
    }
    for (size_t i = 0; i < count; i++) {
        const fly_vec3 to_eye = fly_unit(fly_sub(baker->bake.camera.position, sides[i].position));
        const bool is_clear = is_seen[i] != is_seen[count + i] && fabsf(fly_dot(sides[i].normal, to_eye)) > 0.2f;
        sides[i] = sides[(is_clear ? is_seen[count + i] : votes_for_back > 0) ? count + i : i];
    }
    return g_steal_pointer(&sides);
}

fly_shape gltf_bake_part(const gltf_baker *baker, uint32_t mesh, fly_model_material *material)
{
    const fly_scene *scene = fly_tracer_scene(baker->bake.tracer);
    const fly_part *part = FLY_AT(scene->parts, fly_part, mesh);
    *material = *part->material;
    if (material->factors.transmission > 0.0f || fly_largest(material->factors.emission) > 0.0f) {
        return (fly_shape){0};
    }
    fly_shape posed = *part->shape;
    posed.positions = (fly_vec3 *)scene->geometry.meshes[mesh].positions;
    posed.normals = (fly_vec3 *)scene->geometry.meshes[mesh].normals;
    g_autofree fly_barycentric *places = NULL;
    fly_shape finer = fly_shape_subdivide(&posed, baker->longest, &places);
    const size_t count = finer.vertex_count;
    g_autofree fly_point *points = find_points(baker, mesh, &posed, places, count);
    const bool is_textured = material->maps[FLY_COLOR_MAP].texture && finer.uvs[0] && !scene->options.clay;
    double metal = 0;
    for (size_t i = 0; i < count; i++) {
        metal += points[i].material.metallic / (double)count;
        points[i].material.color = is_textured ? fly_splat(TEXTURE_GREY) : points[i].material.color;
    }
    if (metal > MOST_METAL) {
        fly_shape_clear(&finer);
        return (fly_shape){0};
    }
    g_autofree fly_vec3 *colors = g_new(fly_vec3, count);
    fly_bake_points(&baker->bake, points, count, colors);
    const bool had_colors = finer.colors != NULL;
    finer.colors = had_colors ? finer.colors : g_malloc_n(count, sizeof *finer.colors);
    for (size_t i = 0; i < count; i++) {
        const float alpha = had_colors ? finer.colors[i][3] : 1.0f;
        const fly_vec3 tint = had_colors ? fly_load3(finer.colors[i]) : fly_splat(1.0f);
        fly_shape_set_color(&finer, i,
                            is_textured ? fly_mul(fly_scale(colors[i], 1.0f / TEXTURE_GREY), tint) : colors[i]);
        finer.colors[i][3] = alpha;
    }
    material->factors.color = is_textured ? material->factors.color : fly_splat(1.0f);
    return finer;
}

void gltf_bake_spheres(const gltf_baker *baker, fly_shape *shape)
{
    const fly_geometry *geometry = &fly_tracer_scene(baker->bake.tracer)->geometry;
    const size_t count = shape->vertex_count, each = count / geometry->sphere_count;
    g_autofree fly_point *points = g_new(fly_point, count);
    g_autofree fly_vec3 *colors = g_new(fly_vec3, count);
    for (size_t i = 0; i < count; i++) {
        const fly_vec3 normal = fly_unit_or(shape->normals[i], baker->bake.lights.space.back);
        const fly_sphere sphere = geometry->spheres[i / each];
        const fly_hit hit = {FLY_SPHERES, (uint32_t)(i / each),
                             .position = fly_along(sphere.center, normal, sphere.radius)};
        points[i] = fly_geometry_painted(geometry, &hit, normal);
    }
    fly_bake_points(&baker->bake, points, count, colors);
    for (size_t i = 0; i < count; i++) {
        fly_shape_set_color(shape, i, colors[i]);
    }
}
