/* Triangles or spheres in their node's coordinates. */
#ifndef FLY_MODEL_SHAPE_H
#define FLY_MODEL_SHAPE_H

#include "studio/scene/model/material.h"

#include <glib.h>

typedef struct fly_morph {
    fly_vec3 *positions, *normals; /* offsets; either may be NULL */
} fly_morph;

enum { FLY_INFLUENCES = 8 };

typedef struct fly_binding {
    uint16_t joints[FLY_INFLUENCES];
    float weights[FLY_INFLUENCES];
} fly_binding;

/* With no triangles, each vertex is a sphere. All arrays but the positions may be NULL. */
typedef struct fly_shape {
    size_t vertex_count, triangle_count;
    fly_vec3 *positions, *normals;
    float (*uvs[2])[2]; /* v runs down the picture */
    float (*colors)[4]; /* linear, with alpha */
    float *radii;
    float *values; /* to colour by, until that is done */
    fly_binding *bindings;
    fly_morph *morphs;
    size_t morph_count;
    uint32_t *indices;
    guint material;
    fly_sides sides;
    bool is_solid; /* its spheres have radii of their own, and are no cloud's points */
    bool is_lines; /* each two vertices are a segment, until fly_model_thicken_lines */
} fly_shape;

static inline void fly_shape_set_color(fly_shape *shape, size_t vertex, fly_vec3 color)
{
    shape->colors[vertex][0] = color.x;
    shape->colors[vertex][1] = color.y;
    shape->colors[vertex][2] = color.z;
    shape->colors[vertex][3] = 1.0f;
}

void fly_shape_clear(fly_shape *shape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fly_shape, fly_shape_clear)

/* Makes vertex i a copy of what was vertex sources[i]. Indices are left to the caller. */
void fly_shape_pick_vertices(fly_shape *shape, const uint32_t *sources, size_t count);

/* Gives each corner of each triangle a vertex of its own, in their order. */
void fly_shape_split_corners(fly_shape *shape);

/* Splits the corners, to give each triangle one colour. */
void fly_shape_color_faces(fly_shape *shape, const fly_vec3 *colors);

/* A new shape whose vertex i is a copy of sources[i]. It has no triangles yet. */
fly_shape fly_shape_copy_vertices(const fly_shape *shape, const uint32_t *sources, size_t count);

/* Moves each triangle into the part that its group names. Parts with no triangles are empty. */
void fly_shape_partition(fly_shape *shape, const uint32_t *groups, fly_shape *parts, size_t part_count);

/* Drops vertices that no triangle uses or, from a cloud, the points that a scanner marks as missing with NaN. */
void fly_shape_drop_unused(fly_shape *shape);

#endif
