/* An opening through whatever shuts the focus in. Lengths are in radii of the focus, from its middle. */
#include "studio/scene/subject/subject.h"

#include <string.h>

enum { DIRECTIONS = 64, WALLS = 32, MOST_CORNERS = 3 + WALLS + 1 };

#define CAMERA_DISTANCE 3.0f /* what lies further off is behind the camera */

typedef struct plane {
    fly_vec3 normal; /* points out of the opening */
    float offset;
} plane;

/* A part of one triangle. Each corner is given by the weights of the triangle's. */
typedef struct polygon {
    int count;
    fly_vec3 corners[MOST_CORNERS];
} polygon;

typedef struct cutter {
    fly_model *model;
    fly_affine *placed;
    fly_double3 center;
    double radius;
    fly_vec3 directions[DIRECTIONS];
    bool is_blocked[DIRECTIONS];
    plane walls[WALLS + 1];
} cutter;

static fly_vec3 *place_vertices(const cutter *cut, guint node, const fly_shape *shape)
{
    g_auto(fly_deformer) deformer;
    fly_deformer_init(&deformer, cut->model, node, cut->placed, &FLY_IDENTITY);
    fly_vec3 *vertices = g_new(fly_vec3, shape->vertex_count);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        vertices[v] = fly_offset_in(cut->center, fly_deform(&deformer, shape, v, NULL), cut->radius);
    }
    return vertices;
}

/* A direction passes through a triangle if it lies on one side of all three planes through the origin and an edge. */
static void block_directions(cutter *cut, guint node, guint shape_number)
{
    const fly_shape *shape = FLY_AT(cut->model->shapes, fly_shape, shape_number);
    g_autofree fly_vec3 *vertices = place_vertices(cut, node, shape);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *at = shape->indices + 3 * t;
        const fly_vec3 a = vertices[at[0]], b = vertices[at[1]], c = vertices[at[2]];
        const fly_vec3 edges[3] = {fly_cross(a, b), fly_cross(b, c), fly_cross(c, a)};
        const float volume = fly_dot(edges[0], c);
        const bool is_near = fly_length(a) < CAMERA_DISTANCE + fly_distance(a, b) + fly_distance(a, c);
        for (int d = 0; is_near && d < DIRECTIONS; d++) {
            const fly_vec3 sides =
                fly_scale(fly_v3(fly_dot(edges[0], cut->directions[d]), fly_dot(edges[1], cut->directions[d]),
                                 fly_dot(edges[2], cut->directions[d])),
                          1.0f / volume);
            cut->is_blocked[d] |= sides.x >= 0.0f && sides.y >= 0.0f && sides.z >= 0.0f &&
                                  (sides.x + sides.y + sides.z) * CAMERA_DISTANCE > 1.0f;
        }
    }
}

/* Sutherland and Hodgman's step, keeping both halves. `heights` are those of the triangle's corners over the plane. */
static void split(const polygon *whole, fly_vec3 heights, polygon halves[2])
{
    halves[0].count = halves[1].count = 0;
    for (int i = 0; i < whole->count; i++) {
        const fly_vec3 from = whole->corners[i], to = whole->corners[(i + 1) % whole->count];
        const float before = fly_dot(from, heights), after = fly_dot(to, heights);
        for (int half = 0; half < 2; half++) {
            polygon *out = &halves[half];
            if ((before > 0.0f) == half && out->count < MOST_CORNERS) {
                out->corners[out->count++] = from;
            }
            if ((before > 0.0f) != (after > 0.0f) && out->count < MOST_CORNERS) {
                out->corners[out->count++] = fly_mix(from, to, before / (before - after));
            }
        }
    }
}

typedef struct new_vertex {
    uint32_t corners[3];
    fly_vec3 weights;
} new_vertex;

static void clip_triangle(const cutter *cut, const fly_vec3 *vertices, const uint32_t at[3], uint32_t old_count,
                          GArray *indices, GArray *added)
{
    fly_vec3 heights[WALLS + 1];
    for (int w = 0; w <= WALLS; w++) {
        const plane wall = cut->walls[w];
        heights[w] = fly_sub(fly_v3(fly_dot(vertices[at[0]], wall.normal), fly_dot(vertices[at[1]], wall.normal),
                                    fly_dot(vertices[at[2]], wall.normal)),
                             fly_splat(wall.offset));
        if (heights[w].x > 0.0f && heights[w].y > 0.0f && heights[w].z > 0.0f) {
            g_array_append_vals(indices, at, 3);
            return;
        }
    }
    polygon rest = {3, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, halves[2];
    for (int w = 0; w <= WALLS; w++) {
        split(&rest, heights[w], halves);
        rest = halves[0];
        const uint32_t first = old_count + added->len;
        for (uint32_t i = 0; i < (uint32_t)halves[1].count; i++) {
            g_array_append_vals(added, &(new_vertex){{at[0], at[1], at[2]}, halves[1].corners[i]}, 1);
            g_array_append_vals(indices, (uint32_t[]){first, first + i - 1, first + i}, i >= 2 ? 3 : 0);
        }
    }
}

static void interpolate(void *array, size_t width, size_t vertex, const new_vertex *from)
{
    float *values = array;
    for (size_t k = 0; values && k < width; k++) {
        values[vertex * width + k] =
            fly_dot(from->weights, fly_v3(values[from->corners[0] * width + k], values[from->corners[1] * width + k],
                                          values[from->corners[2] * width + k]));
    }
}

/* The shape may have other instances, so a copy is cut. */
static void cut_shape(cutter *cut, guint node, guint shape_number)
{
    const fly_shape *whole = FLY_AT(cut->model->shapes, fly_shape, shape_number);
    g_autofree fly_vec3 *vertices = place_vertices(cut, node, whole);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                      added = g_array_new(FALSE, FALSE, sizeof(new_vertex));
    const uint32_t old_count = (uint32_t)whole->vertex_count;
    for (size_t t = 0; t < whole->triangle_count; t++) {
        clip_triangle(cut, vertices, whole->indices + 3 * t, old_count, indices, added);
    }
    g_autofree uint32_t *sources = g_new(uint32_t, old_count + added->len);
    for (uint32_t v = 0; v < old_count + added->len; v++) {
        sources[v] = v < old_count ? v : FLY_AT(added, new_vertex, v - old_count)->corners[0];
    }
    fly_shape shape = fly_shape_copy_vertices(
        whole, sources, whole->triangle_count > 0 && indices->len == 0 ? 0 : old_count + added->len);
    for (size_t v = old_count; v < shape.vertex_count; v++) {
        const new_vertex *from = FLY_AT(added, new_vertex, v - old_count);
        interpolate(shape.positions, 3, v, from);
        interpolate(shape.normals, 3, v, from);
        interpolate(shape.uvs[0], 2, v, from);
        interpolate(shape.uvs[1], 2, v, from);
        interpolate(shape.colors, 4, v, from);
    }
    shape.triangle_count = indices->len / 3;
    shape.indices = g_array_steal(indices, NULL);
    fly_shape_drop_unused(&shape);
    fly_model_add_child(cut->model, node, g_array_append_val(cut->model->shapes, shape)->len - 1);
    FLY_AT(cut->model->nodes, fly_node, node)->shape_count = 0;
}

static void for_each_shape_outside_focus(cutter *cut, void (*act)(cutter *cut, guint node, guint shape))
{
    for (guint n = 0, count = cut->model->nodes->len; n < count; n++) {
        const fly_node node = *FLY_AT(cut->model->nodes, fly_node, n);
        const bool is_in_the_way =
            node.role == FLY_ROLE_SUBJECT && !fly_node_is_named(cut->model, n, cut->model->options->focus);
        for (guint s = node.first_shape; is_in_the_way && s < node.first_shape + node.shape_count; s++) {
            act(cut, n, s);
        }
    }
}

static void block_unless_clear(cutter *cut, guint node, guint shape)
{
    const fly_model_material *material =
        FLY_AT(cut->model->materials, fly_model_material, FLY_AT(cut->model->shapes, fly_shape, shape)->material);
    if (material->factors.transmission <= 0.5f && (material->alpha_mode != FLY_BLENDED || material->alpha >= 0.5f)) {
        block_directions(cut, node, shape);
    }
}

bool fly_cut_away_to_focus(fly_model *model, fly_box focus, fly_vec3 towards)
{
    g_autofree fly_affine *placed = fly_model_place_nodes(model);
    cutter cut = {model, placed, fly_box_middle(focus), .radius = fly_box_diagonal(focus) / 2};
    for (int d = 0; d < DIRECTIONS; d++) {
        cut.directions[d] = fly_spiral_point(d, DIRECTIONS);
    }
    for_each_shape_outside_focus(&cut, block_unless_clear);
    if (memchr(cut.is_blocked, false, DIRECTIONS)) {
        return false;
    }
    /* A funnel, so that light from the side gets in too. */
    fly_vec3 right, up;
    fly_tangents(towards, &right, &up);
    for (int w = 0; w < WALLS; w++) {
        const fly_vec3 outwards = fly_turned(right, towards, 2.0f * FLY_PI * (float)w / WALLS);
        cut.walls[w] = (plane){fly_along(outwards, towards, -0.3f), 0.36f};
    }
    cut.walls[WALLS] = (plane){fly_scale(towards, -1.0f), 0.0f};
    for_each_shape_outside_focus(&cut, cut_shape);
    fly_model_note(model, "the focus is buried, so what lies in front of it is cut away");
    return true;
}
