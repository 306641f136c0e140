/* Picks the faces of a named surface, cuts them to its box, and spreads samples over them. */
#include "studio/scene/named_surfaces.h"

#include "core/surface/mesh.h"
#include "studio/scene/scene.h"

enum { MOST_CORNERS = 16 }; /* each of a box's six planes adds one at most; the rest is for rounding */

#define BOX_SLACK 1e-5 /* in the world, so that a face that lies in the box's side is in it */

typedef struct polygon {
    int count;
    fly_vec3 corners[MOST_CORNERS];
} polygon;

typedef struct piece {
    fly_vec3 corners[3], normal;
    bool is_two_sided;
    double area_so_far;
} piece;

typedef struct selection {
    const fly_scene *scene;
    const fly_named_surface *surface;
    fly_vec3 direction;
    GArray *pieces;
    double area;
} selection;

/* How far a point is inside one side of the box, in the file's units. */
static double depth_in(const selection *chosen, fly_vec3 point, int axis, int side)
{
    const fly_double3 place = fly_scene_to_file(chosen->scene, point);
    const double offset = (axis == 0 ? place.x : axis == 1 ? place.y : place.z) - chosen->surface->box[side][axis];
    return (side ? -offset : offset) + BOX_SLACK * chosen->scene->facts.unit;
}

/* Sutherland and Hodgman's clipping, by one side. */
static polygon clip(const selection *chosen, const polygon *whole, int axis, int side)
{
    polygon kept = {0};
    for (int i = 0; i < whole->count && kept.count + 2 <= MOST_CORNERS; i++) {
        const fly_vec3 from = whole->corners[i], to = whole->corners[(i + 1) % whole->count];
        const double here = depth_in(chosen, from, axis, side), there = depth_in(chosen, to, axis, side);
        if (here >= 0) {
            kept.corners[kept.count++] = from;
        }
        if ((here >= 0) != (there >= 0)) {
            kept.corners[kept.count++] = fly_mix(from, to, (float)(here / (here - there)));
        }
    }
    return kept;
}

static bool faces(const selection *chosen, fly_vec3 normal)
{
    const float angle = fly_radians(FLY_FACING_DEGREES);
    return chosen->surface->facing == FLY_FACING_ANY        ? true
           : chosen->surface->facing == FLY_FACING_SIDEWAYS ? fabsf(normal.y) <= sinf(angle)
                                                            : fly_dot(normal, chosen->direction) >= cosf(angle);
}

static void add_triangle(selection *chosen, polygon face, const fly_part *part)
{
    const fly_vec3 wound =
        fly_unit(fly_cross(fly_sub(face.corners[1], face.corners[0]), fly_sub(face.corners[2], face.corners[0])));
    const fly_vec3 front = fly_scale(wound, part->is_mirrored ? -1.0f : 1.0f), back = fly_scale(front, -1.0f);
    const bool has_front = faces(chosen, front), has_back = part->shape->sides == FLY_TWO_SIDED && faces(chosen, back);
    face.count = has_front || has_back ? face.count : 0;
    for (int plane = 0; chosen->surface->has_box && face.count > 0 && plane < 6; plane++) {
        face = clip(chosen, &face, plane / 2, plane % 2);
    }
    for (int i = 1; i + 1 < face.count; i++) {
        const fly_vec3 first = face.corners[0], second = face.corners[i], third = face.corners[i + 1];
        const double area = 0.5 * fly_length(fly_cross(fly_sub(second, first), fly_sub(third, first)));
        const piece added = {
            {first, second, third}, has_front ? front : back, has_front && has_back, chosen->area += area};
        g_array_append_vals(chosen->pieces, &added, area > 0);
    }
}

static void add_mesh(selection *chosen, size_t index, const char *const *names)
{
    const fly_mesh *mesh = &chosen->scene->geometry.meshes[index];
    const fly_part *part = FLY_AT(chosen->scene->parts, fly_part, index);
    if (mesh->see_through || part->shape->sides == FLY_HULL ||
        (*names && !fly_node_is_named(&chosen->scene->model, part->node, names))) {
        return;
    }
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        polygon face = {.count = 3};
        for (size_t k = 0; k < 3; k++) {
            face.corners[k] = fly_mesh_vertex(mesh, mesh->indices[3 * triangle + k]);
        }
        add_triangle(chosen, face, part);
    }
}

static double radical_inverse(size_t index, size_t base)
{
    double value = 0;
    for (double digit = 1.0 / (double)base; index > 0; index /= base) {
        value += digit * (double)(index % base);
        digit /= (double)base;
    }
    return value;
}

/* Halton's sequence. Its first number picks a piece by area, and what is left of it serves again within the piece. */
static fly_surface_sample sample_at(const selection *chosen, size_t index)
{
    const piece *pieces = (const piece *)chosen->pieces->data;
    const double wanted = radical_inverse(index + 1, 2) * chosen->area;
    size_t low = 0;
    for (size_t high = chosen->pieces->len - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (pieces[middle].area_so_far < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const piece *found = &pieces[low];
    const double before = low > 0 ? found[-1].area_so_far : 0;
    const double share = CLAMP((wanted - before) / (found->area_so_far - before), 1e-4, 0.999); /* off the edges */
    const fly_vec3 far = fly_mix(found->corners[1], found->corners[2], (float)radical_inverse(index + 1, 3));
    return (fly_surface_sample){fly_mix(found->corners[0], far, (float)sqrt(share)), found->normal,
                                found->is_two_sided};
}

fly_result fly_scene_sample_surface(const fly_scene *scene, const fly_named_surface *surface, size_t count,
                                    fly_surface_sample *samples, float *area, fly_error *error)
{
    const char *names[FLY_MAX_SURFACE_OBJECTS + 1] = {0};
    for (size_t i = 0; i < MIN(surface->object_count, FLY_MAX_SURFACE_OBJECTS); i++) {
        names[i] = surface->objects[i];
        if (!scene->facts.names[0]) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the model names no objects: give a box in place of \"%s\"",
                            names[i]);
        }
        if (fly_find_name(scene->facts.names, names[i], "object", error) < 0) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(piece));
    const double *to = surface->direction;
    selection chosen = {scene, surface, fly_v3(0.0f, surface->facing == FLY_FACING_DOWN ? -1.0f : 1.0f, 0.0f), pieces,
                        0};
    if (surface->facing == FLY_FACING_DIRECTION) {
        const fly_double3 given = {to[0], to[1], to[2]};
        chosen.direction = fly_unit(fly_scene_direction_from_file(
            scene, fly_offset_in((fly_double3){0}, given, hypot(hypot(given.x, given.y), given.z))));
    }
    for (size_t mesh = 0; mesh < scene->geometry.mesh_count; mesh++) {
        add_mesh(&chosen, mesh, names);
    }
    if (pieces->len == 0) {
        return fly_fail(error, FLY_ERROR_GEOMETRY, "it is empty: %s no opaque face%s%s",
                        *names ? "its objects have" : "the model has", surface->has_box ? " in its box" : "",
                        surface->facing != FLY_FACING_ANY ? " that faces that way" : "");
    }
    for (size_t i = 0; i < count; i++) {
        samples[i] = sample_at(&chosen, i);
    }
    *area = (float)chosen.area;
    return FLY_OK;
}
