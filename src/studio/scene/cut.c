/* The cut is made in the world, after each pose, so that it holds still while a clip plays. */
#include "studio/scene/cut.h"

#include "core/surface/mesh.h"
#include "studio/scene/model/outline_fill.h"
#include "studio/scene/model/polygon.h"
#include "studio/scene/model/sphere_mesh.h"

#define CAP_SHADE 0.7f    /* of the surface's colour, so that the rim shows */
#define CAP_GAP 6e-4f     /* between the lowest cap and the highest. Where they overlap, the smaller lies on top */
#define SECTION_GREY 0.4f /* of a cut that nobody asked for, which must not pass for surface */

typedef struct cap {
    fly_shape shape; /* in the plane's coordinates */
    fly_model_material material;
    float area;
    guint node;
} cap;

typedef struct cutter {
    fly_scene *scene;
    const fly_affine *placed;
    fly_cut_plane plane;
    GArray *caps;
    bool has_cut;
} cutter;

/* A vertex where the plane crosses an edge, from the end that stays. Neighbours thus find the same bits. */
typedef struct crossing {
    uint32_t from, to;
    float share;
} crossing;

static void interpolate(void *array, size_t width, size_t vertex, crossing edge)
{
    float *values = array;
    for (size_t k = 0; values && k < width; k++) {
        const float from = values[edge.from * width + k];
        values[vertex * width + k] = from + edge.share * (values[edge.to * width + k] - from);
    }
}

/* Each triangle that is cut adds two crossings: where its outline leaves the kept side, and where it comes back. */
static void cut_triangle(const uint32_t at[3], const float *heights, uint32_t old_count, GArray *indices,
                         GArray *crossings)
{
    uint32_t ring[4], count = 0;
    crossing found[2];
    bool is_cut = false;
    for (int k = 0; k < 3; k++) {
        const uint32_t a = at[k], b = at[(k + 1) % 3];
        const bool returns = heights[a] > 0.0f;
        if (!returns) {
            ring[count++] = a;
        }
        if (returns != (heights[b] > 0.0f)) {
            const uint32_t from = returns ? b : a, to = returns ? a : b;
            found[returns] = (crossing){from, to, heights[from] / (heights[from] - heights[to])};
            ring[count++] = old_count + crossings->len + returns;
            is_cut = true;
        }
    }
    g_array_append_vals(crossings, found, is_cut ? 2 : 0);
    fly_triangulate_fan(ring, count, indices);
}

/* The mean colour of the surface where it is cut. */
static fly_vec3 rim_color(fly_scene *scene, guint m, const GArray *triangles)
{
    enum { MOST_SAMPLES = 64 };
    const guint count = MIN(triangles->len, MOST_SAMPLES);
    fly_vec3 sum = {0};
    for (guint i = 0; i < count; i++) {
        const fly_hit hit = {.mesh = m,
                             .primitive = *FLY_AT(triangles, uint32_t, (size_t)i * triangles->len / count),
                             .u = 0.33f,
                             .v = 0.33f};
        fly_point point = {.normal = {0.0f, 0.0f, 1.0f}, .material = FLY_AT(scene->meshes, fly_mesh, m)->material};
        const bool was_displayed = scene->has_display_colors;
        scene->has_display_colors = false;
        fly_scene_evaluate_material(scene, &hit, &point);
        scene->has_display_colors = was_displayed;
        sum = fly_add(sum, point.material.color);
    }
    return fly_scale(sum, 1.0f / (float)count);
}

/* A veil stays open, unless it is the outside of a scan. */
static void add_cap(cutter *cut, guint m, const fly_vec3 *rim, size_t count, const GArray *triangles)
{
    fly_scene *scene = cut->scene;
    const fly_part *part = FLY_AT(scene->parts, fly_part, m);
    const struct fly_scan *scan = FLY_AT(scene->model.nodes, fly_node, part->node)->scan;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    for (size_t i = 0; i < count && (scan || (!part->material->is_veil && part->shape->sides != FLY_HULL)); i++) {
        g_array_append_vals(ends, &(fly_vec3){fly_dot(rim[i], cut->plane.right), fly_dot(rim[i], cut->plane.up), 0.0f},
                            1);
    }
    cap made = {.material = fly_default_material(), .node = part->node};
    made.area = fly_fill_outline(ends, &made.shape);
    if (made.shape.triangle_count == 0) {
        fly_shape_clear(&made.shape);
        return;
    }
    made.material.factors.roughness = 0.9f;
    made.material.factors.color =
        scene->options.cut ? fly_scale(rim_color(scene, m, triangles), CAP_SHADE) : fly_splat(SECTION_GREY);
    if (scene->options.clay) {
        made.material.factors = fly_clay();
    } else if (scan) {
        const fly_affine to_world = fly_affine_times(&scene->to_world, &cut->placed[part->node]);
        fly_cap_show_scan(scene, scan, &to_world, &cut->plane, ends, &made.shape, &made.material);
    }
    g_array_append_val(cut->caps, made);
}

/* Makes a shape, which is in the world, the geometry of a mesh. The scene takes it. */
static void set_geometry(fly_scene *scene, fly_shape shape, fly_mesh *mesh, fly_part *part)
{
    shape.positions = g_renew(fly_vec3, shape.positions, shape.vertex_count + 1); /* Embree reads past the last */
    shape.normals = shape.normals ? g_renew(fly_vec3, shape.normals, shape.vertex_count + 1) : NULL;
    g_ptr_array_add(scene->cut_shapes, g_memdup2(&shape, sizeof shape));
    part->shape = scene->cut_shapes->pdata[scene->cut_shapes->len - 1];
    mesh->positions = (const float *)shape.positions;
    mesh->normals = (const float *)shape.normals;
    mesh->indices = shape.indices;
    mesh->vertex_count = shape.vertex_count;
    mesh->triangle_count = shape.triangle_count;
}

static void cut_mesh(cutter *cut, guint m)
{
    fly_mesh *mesh = FLY_AT(cut->scene->meshes, fly_mesh, m);
    fly_part *part = FLY_AT(cut->scene->parts, fly_part, m);
    const uint32_t old_count = (uint32_t)mesh->vertex_count;
    g_autofree float *heights = g_new0(float, old_count);
    bool loses_some = false;
    for (uint32_t v = 0; v < old_count; v++) {
        heights[v] = fly_height_above(&cut->plane, fly_mesh_vertex(mesh, v));
        loses_some |= heights[v] > 0.0f;
    }
    if (!loses_some) {
        return;
    }
    cut->has_cut = true;
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                      triangles = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                      crossings = g_array_new(FALSE, FALSE, sizeof(crossing));
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        cut_triangle(mesh->indices + 3 * (size_t)t, heights, old_count, indices, crossings);
        g_array_append_vals(triangles, &t, crossings->len > 2 * triangles->len);
    }
    g_autofree uint32_t *sources = g_new0(uint32_t, old_count + crossings->len);
    for (uint32_t v = 0; v < old_count; v++) {
        sources[v] = v;
    }
    const fly_shape posed = {.positions = (fly_vec3 *)mesh->positions,
                             .normals = (fly_vec3 *)mesh->normals,
                             .uvs = {part->shape->uvs[0], part->shape->uvs[1]},
                             .colors = part->shape->colors,
                             .material = part->shape->material,
                             .sides = part->shape->sides == FLY_HULL &&
                                              (!part->material->is_veil || part->material->alpha >= 0.5f)
                                          ? FLY_HULL
                                          : FLY_TWO_SIDED};
    fly_shape shape = fly_shape_copy_vertices(&posed, sources, old_count + crossings->len);
    for (guint i = 0; i < crossings->len; i++) {
        const crossing edge = *FLY_AT(crossings, crossing, i);
        interpolate(shape.positions, 3, old_count + i, edge);
        interpolate(shape.normals, 3, old_count + i, edge);
        interpolate(shape.uvs[0], 2, old_count + i, edge);
        interpolate(shape.uvs[1], 2, old_count + i, edge);
        interpolate(shape.colors, 4, old_count + i, edge);
    }
    add_cap(cut, m, shape.positions + old_count, crossings->len, triangles);
    fly_shape_take_indices(&shape, indices);
    fly_shape_drop_unused(&shape);
    set_geometry(cut->scene, shape, mesh, part);
}

static void add_mesh(fly_scene *scene, fly_shape shape, const fly_model_material *material, guint node, bool is_scenery)
{
    g_ptr_array_add(scene->posed_arrays, g_memdup2(material, sizeof *material));
    fly_part part = {.material = scene->posed_arrays->pdata[scene->posed_arrays->len - 1], .node = node};
    fly_mesh mesh = {.material = material->factors, .is_scenery = is_scenery, .is_lent = scene->clip == FLY_NONE};
    set_geometry(scene, shape, &mesh, &part);
    g_array_append_val(scene->meshes, mesh);
    g_array_append_val(scene->parts, part);
}

static int compare_areas(const void *a, const void *b)
{
    return (((const cap *)a)->area < ((const cap *)b)->area) - (((const cap *)a)->area > ((const cap *)b)->area);
}

static void place_caps(const cutter *cut)
{
    const fly_cut_plane *plane = &cut->plane;
    g_array_sort(cut->caps, compare_areas);
    for (guint c = 0; c < cut->caps->len; c++) {
        cap *next = FLY_AT(cut->caps, cap, c);
        const fly_vec3 origin = fly_scale(plane->normal, plane->offset + CAP_GAP * (float)c / (float)cut->caps->len);
        next->shape.normals = g_new(fly_vec3, next->shape.vertex_count);
        for (size_t v = 0; v < next->shape.vertex_count; v++) {
            const fly_vec3 flat = next->shape.positions[v];
            next->shape.positions[v] = fly_along(fly_along(origin, plane->right, flat.x), plane->up, flat.y);
            next->shape.normals[v] = plane->normal;
        }
        add_mesh(cut->scene, next->shape, &next->material, next->node,
                 FLY_AT(cut->scene->model.nodes, fly_node, next->node)->is_scenery);
    }
}

static void move_sphere(const fly_scene *scene, guint from, guint to)
{
    *FLY_AT(scene->spheres, fly_sphere, to) = *FLY_AT(scene->spheres, fly_sphere, from);
    *FLY_AT(scene->sphere_colors, fly_vec3, to) = *FLY_AT(scene->sphere_colors, fly_vec3, from);
    *FLY_AT(scene->sphere_is_scenery, bool, to) = *FLY_AT(scene->sphere_is_scenery, bool, from);
    if (scene->sphere_normals->len > 0) {
        *FLY_AT(scene->sphere_normals, fly_vec3, to) = *FLY_AT(scene->sphere_normals, fly_vec3, from);
    }
}

static bool is_cut(const fly_scene *scene, guint node)
{
    const char *const *names = scene->options.cut ? scene->cut_names : (const char *const[]){"surface", NULL};
    return FLY_AT(scene->model.nodes, fly_node, node)->role == FLY_ROLE_SUBJECT &&
           (!names || fly_node_is_named(&scene->model, node, names));
}

/* Atoms that the plane crosses become meshes, and the disc of one that is nearer to it lies on top. Points are kept or
 * dropped whole. Returns the number of the node's spheres. */
static guint cut_spheres(cutter *cut, guint node, guint first, guint *kept)
{
    fly_scene *scene = cut->scene;
    const fly_node *owner = FLY_AT(scene->model.nodes, fly_node, node);
    guint count = 0;
    bool are_solid = scene->model.molecule;
    for (guint s = owner->first_shape; s < owner->first_shape + owner->shape_count; s++) {
        const fly_shape *shape = FLY_AT(scene->model.shapes, fly_shape, s);
        are_solid |= shape->is_solid;
        count += shape->triangle_count == 0 ? (guint)shape->vertex_count : 0;
    }
    const bool is_chosen = count > 0 && is_cut(scene, node), are_atoms = is_chosen && are_solid;
    size_t crossed = 0;
    for (guint i = first; are_atoms && i < first + count; i++) {
        const fly_sphere *sphere = FLY_AT(scene->spheres, fly_sphere, i);
        crossed += fabsf(fly_height_above(&cut->plane, sphere->center)) < sphere->radius;
    }
    uint32_t rings = 0;
    fly_shape shape = crossed > 0 ? fly_sphere_mesh_create(crossed, &rings) : (fly_shape){0};
    for (guint i = first; i < first + count; i++) {
        const fly_sphere sphere = *FLY_AT(scene->spheres, fly_sphere, i);
        const float above = is_chosen ? fly_height_above(&cut->plane, sphere.center) : -INFINITY;
        if (are_atoms && fabsf(above) < sphere.radius) {
            const float lift = CAP_GAP * (1.0f - fabsf(above) / sphere.radius);
            fly_sphere_mesh_add(&shape, rings, sphere, *FLY_AT(scene->sphere_colors, fly_vec3, i), cut->plane.normal,
                                (lift - above) / sphere.radius);
        } else if (above <= 0.0f) {
            move_sphere(scene, i, (*kept)++);
        }
    }
    if (crossed > 0) {
        fly_model_material material = fly_default_material();
        material.factors = scene->geometry.sphere_material;
        material.factors.color = scene->options.clay ? material.factors.color : fly_splat(1.0f);
        add_mesh(scene, shape, &material, node, owner->is_scenery);
    }
    return count;
}

static void drop_empty_meshes(fly_scene *scene)
{
    guint kept = 0;
    for (guint m = 0; m < scene->meshes->len; m++) {
        *FLY_AT(scene->meshes, fly_mesh, kept) = *FLY_AT(scene->meshes, fly_mesh, m);
        *FLY_AT(scene->parts, fly_part, kept) = *FLY_AT(scene->parts, fly_part, m);
        kept += FLY_AT(scene->meshes, fly_mesh, m)->triangle_count > 0;
    }
    g_array_set_size(scene->meshes, kept);
    g_array_set_size(scene->parts, kept);
}

fly_result fly_scene_cut(fly_scene *scene, const fly_affine *placed, fly_error *error)
{
    const bool is_first = isnan(scene->cut_offset);
    g_autoptr(GArray) caps = g_array_new(FALSE, FALSE, sizeof(cap));
    cutter cut = {scene, placed, .caps = caps};
    if (fly_scene_cut_plane(scene, &cut.plane, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    for (guint m = 0; m < scene->meshes->len; m++) {
        if (is_cut(scene, FLY_AT(scene->parts, fly_part, m)->node)) {
            cut_mesh(&cut, m);
        }
    }
    place_caps(&cut);
    guint kept = 0;
    for (guint n = 0, first = 0; n < scene->model.nodes->len; n++) {
        first += cut_spheres(&cut, n, first, &kept);
    }
    cut.has_cut |= kept < scene->spheres->len;
    GArray *arrays[] = {scene->spheres, scene->sphere_colors, scene->sphere_is_scenery, scene->sphere_normals};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_array_set_size(arrays[i], MIN(arrays[i]->len, kept));
    }
    drop_empty_meshes(scene);
    const bool is_empty = scene->meshes->len + kept == 0;
    if (scene->options.cut && (is_empty || (is_first && !cut.has_cut && scene->clip == FLY_NONE))) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the cut at %s %s; firefly info gives the bounds",
                        scene->options.cut, is_empty ? "leaves nothing" : "misses the model");
    }
    return FLY_OK;
}
