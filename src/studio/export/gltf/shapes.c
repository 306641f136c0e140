/* Triangles, atoms and points to meshes. */
#include "studio/export/gltf/baked.h"
#include "studio/export/gltf/writer.h"

enum { MOST_ATOMS = 1000000, ATOM_VERTICES = 1500000 /* for all, unless each then gets too few */ };

static void add_attribute(gltf_writer *out, json_t *attributes, const char *name, const void *values, size_t count,
                          int width)
{
    if (values) {
        json_object_set_new(attributes, name,
                            json_integer(gltf_add_accessor(out, values, count, width, GLTF_FLOAT, GLTF_VERTICES)));
    }
}

/* Other renderers trust the winding, so it is made to agree with the normals, unless it says which side is drawn. */
static int add_indices(gltf_writer *out, const fly_shape *shape, const fly_vec3 *positions, const fly_vec3 *normals)
{
    g_autofree uint32_t *indices = g_memdup2(shape->indices, 3 * shape->triangle_count * sizeof *indices);
    for (uint32_t *corners = indices;
         normals && shape->sides == FLY_TWO_SIDED && corners < indices + 3 * shape->triangle_count; corners += 3) {
        const uint32_t a = corners[0], b = corners[1], c = corners[2];
        if (fly_dot(
                fly_cross(fly_unit(fly_sub(positions[b], positions[a])), fly_unit(fly_sub(positions[c], positions[a]))),
                fly_add(normals[a], fly_add(normals[b], normals[c]))) < 0.0f) {
            corners[1] = c, corners[2] = b;
        }
    }
    const size_t count = out->drops_doubles && !shape->bindings && shape->morph_count == 0
                             ? gltf_drop_doubles(positions, indices, shape->triangle_count)
                             : shape->triangle_count;
    return gltf_add_accessor(out, indices, 3 * count, 1, GLTF_INT, GLTF_INDICES);
}

static json_t *bare_primitive(gltf_writer *out, const fly_shape *shape, const fly_vec3 *positions,
                              const fly_vec3 *normals, float scale, bool is_clay)
{
    const size_t count = shape->vertex_count;
    json_t *attributes = json_object();
    g_autofree fly_vec3 *values = g_new(fly_vec3, count);
    for (size_t v = 0; v < count; v++) {
        values[v] = fly_scale(positions[v], scale);
    }
    add_attribute(out, attributes, "POSITION", values, count, 3);
    for (size_t v = 0; normals && v < count; v++) {
        values[v] = fly_unit(normals[v]);
    }
    add_attribute(out, attributes, "NORMAL", normals ? values : NULL, count, 3);
    for (int set = 0; set < 2 && shape->uvs[set]; set++) {
        add_attribute(out, attributes, set ? "TEXCOORD_1" : "TEXCOORD_0", shape->uvs[set], count, 2);
    }
    g_autofree float *colors =
        shape->colors && !is_clay ? g_memdup2(shape->colors, count * sizeof *shape->colors) : NULL;
    for (size_t i = 0; colors && i < 4 * count; i++) {
        colors[i] = fly_clampf(colors[i], 0.0f, 1.0f);
    }
    add_attribute(out, attributes, "COLOR_0", colors, count, 4);
    return shape->indices
               ? json_pack("{so si}", "attributes", attributes, "indices", add_indices(out, shape, positions, normals))
               : json_pack("{so si}", "attributes", attributes, "mode", 0);
}

json_t *gltf_primitive(gltf_writer *out, const fly_scene *scene, const fly_shape *shape, const fly_vec3 *positions,
                       const fly_vec3 *normals, float scale)
{
    json_t *primitive = bare_primitive(out, shape, positions, normals, scale, scene->options.clay);
    json_object_set_new(
        primitive, "material",
        json_integer(gltf_add_material(out, FLY_AT(scene->model.materials, fly_model_material, shape->material), shape,
                                       scene->options.clay)));
    return primitive;
}

/* Its faces cut inside the sphere, so its corners stand a little outside. */
static void add_ball(fly_shape *shape, fly_sphere sphere, uint32_t rings)
{
    const uint32_t sides = 2 * rings, first = (uint32_t)shape->vertex_count;
    for (uint32_t i = 0; i < (rings + 1) * sides; i++) {
        const uint32_t ring = i / sides, vertex = first + i, next = first + ring * sides + (i + 1) % sides;
        shape->normals[vertex] =
            fly_direction(FLY_PI * (float)(i % sides) / (float)rings, FLY_PI * ((float)ring / (float)rings - 0.5f));
        shape->positions[vertex] =
            fly_along(sphere.center, shape->normals[vertex], sphere.radius / cosf(0.5f * FLY_PI / (float)rings));
        if (ring > 0 && ring < rings) {
            memcpy(shape->indices + 3 * shape->triangle_count,
                   (uint32_t[]){vertex, next, vertex + sides, next, vertex, next - sides}, 6 * sizeof vertex);
            shape->triangle_count += 2;
        }
    }
    shape->vertex_count += (size_t)(rings + 1) * sides;
}

/* One primitive for each run of a colour would be thousands, so atoms have vertex colours. */
static json_t *describe_spheres(gltf_writer *out, const fly_scene *scene)
{
    const fly_geometry *geometry = &scene->geometry;
    const size_t count = geometry->sphere_count;
    const uint32_t rings = (uint32_t)CLAMP(sqrt(0.5 * ATOM_VERTICES / (double)count) - 1, 3, 16);
    const size_t each = scene->model.molecule ? (size_t)2 * rings * (rings + 1) : 1;
    g_auto(fly_shape) shape = {.positions = g_new(fly_vec3, count * each),
                               .normals = g_new(fly_vec3, count * each),
                               .colors = g_malloc_n(count * each, sizeof *shape.colors),
                               .indices = each > 1 ? g_new(uint32_t, 6 * count * each) : NULL};
    for (size_t i = 0; i < count; i++) {
        if (each > 1) {
            add_ball(&shape, geometry->spheres[i], rings);
        } else {
            shape.positions[shape.vertex_count++] = geometry->spheres[i].center;
            shape.normals[i] = geometry->sphere_normals ? geometry->sphere_normals[i] : fly_splat(0.0f);
        }
        for (size_t v = i * each; v < shape.vertex_count; v++) {
            fly_shape_set_color(&shape, v, *FLY_AT(scene->sphere_colors, fly_vec3, i));
        }
    }
    fly_model_material material = fly_default_material();
    material.factors = geometry->sphere_material;
    material.factors.color = fly_splat(1.0f);
    if (out->baker) {
        gltf_bake_spheres(out->baker, &shape);
    }
    json_t *primitive = bare_primitive(out, &shape, shape.positions, out->baker ? NULL : shape.normals,
                                       (float)scene->facts.unit, scene->options.clay && !out->baker);
    json_object_set_new(
        primitive, "material",
        json_integer((out->baker ? gltf_add_unlit_material : gltf_add_material)(out, &material, NULL, false)));
    return primitive;
}

/* Posing has turned a mirrored part's faces and normals inside out. */
static json_t *posed_primitive(gltf_writer *out, const fly_scene *scene, uint32_t mesh)
{
    const fly_part *part = FLY_AT(scene->parts, fly_part, mesh);
    fly_model_material unlit;
    g_auto(fly_shape) baked = out->baker ? gltf_bake_part(out->baker, mesh, &unlit) : (fly_shape){0};
    const bool is_baked = baked.vertex_count > 0;
    fly_shape shape = is_baked ? baked : *part->shape;
    const fly_vec3 *positions = is_baked ? baked.positions : (const fly_vec3 *)scene->geometry.meshes[mesh].positions,
                   *normals = is_baked ? NULL : (const fly_vec3 *)scene->geometry.meshes[mesh].normals;
    g_autofree uint32_t *indices = part->is_mirrored ? g_new(uint32_t, 3 * shape.triangle_count) : NULL;
    g_autofree fly_vec3 *turned = part->is_mirrored && normals ? g_new(fly_vec3, shape.vertex_count) : NULL;
    for (size_t i = 0; indices && i < 3 * shape.triangle_count; i++) {
        indices[i] = shape.indices[i - i % 3 + 2 - i % 3];
    }
    for (size_t v = 0; turned && v < shape.vertex_count; v++) {
        turned[v] = fly_scale(normals[v], -1.0f);
    }
    shape.indices = indices ? indices : shape.indices;
    if (!is_baked) {
        return gltf_primitive(out, scene, &shape, positions, turned ? turned : normals, (float)scene->facts.unit);
    }
    json_t *primitive = bare_primitive(out, &shape, positions, NULL, (float)scene->facts.unit, false);
    json_object_set_new(primitive, "material",
                        json_integer(gltf_add_unlit_material(out, &unlit, &shape, scene->options.clay)));
    return primitive;
}

static json_t *add_object(gltf_writer *out, const char *name, int parent)
{
    json_t *primitives = json_array();
    gltf_add_node(out, parent,
                  json_pack("{ss* si}", "name", name, "mesh",
                            gltf_add(out, "meshes", json_pack("{so}", "primitives", primitives))));
    return primitives;
}

fly_result gltf_add_posed(gltf_writer *out, const fly_scene *scene, int parent, fly_error *error)
{
    const fly_geometry *geometry = &scene->geometry;
    if (scene->model.molecule && geometry->sphere_count > MOST_ATOMS) {
        return fly_bad_file(error, "over a million atoms are too many for a glTF; try --representation surface");
    }
    json_t *primitives = NULL;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const fly_part *part = FLY_AT(scene->parts, fly_part, m);
        if (m == 0 || part->node != part[-1].node) {
            primitives = add_object(out, FLY_AT(scene->model.nodes, fly_node, part->node)->name, parent);
        }
        json_array_append_new(primitives, posed_primitive(out, scene, (uint32_t)m));
    }
    if (geometry->sphere_count > 0) {
        json_array_append_new(add_object(out, scene->model.molecule ? "atoms" : "points", parent),
                              describe_spheres(out, scene));
    }
    return FLY_OK;
}
