/* Reads a host's strided, transformed arrays. */
#ifndef FLY_MESH_H
#define FLY_MESH_H

#include "core/base/vec.h"
#include "firefly/geometry.h"

static inline const float *fly_strided(const float *first, size_t stride, size_t index)
{
    return (const float *)((const char *)first + index * (stride ? stride : 3 * sizeof(float)));
}

static inline fly_vec3 fly_transform_point(const float rows[12], fly_vec3 p)
{
    return fly_v3(fly_dot(fly_load3(rows), p) + rows[3], fly_dot(fly_load3(rows + 4), p) + rows[7],
                  fly_dot(fly_load3(rows + 8), p) + rows[11]);
}

/* By the cofactors, which serve for the inverse transpose up to length and sign. */
static inline fly_vec3 fly_transform_normal(const float rows[12], fly_vec3 n)
{
    fly_vec3 a = fly_load3(rows), b = fly_load3(rows + 4), c = fly_load3(rows + 8);
    return fly_v3(fly_dot(fly_cross(b, c), n), fly_dot(fly_cross(c, a), n), fly_dot(fly_cross(a, b), n));
}

static inline fly_vec3 fly_mesh_vertex(const fly_mesh *mesh, size_t index)
{
    fly_vec3 position = fly_load3(fly_strided(mesh->positions, mesh->position_stride, index));
    return mesh->transform ? fly_transform_point(mesh->transform, position) : position;
}

static inline uint32_t fly_greatest_index(const uint32_t *indices, size_t count)
{
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        greatest = indices[i] > greatest ? indices[i] : greatest;
    }
    return greatest;
}

static inline bool fly_sphere_is_scenery(const fly_geometry *geometry, size_t index)
{
    return geometry->sphere_is_scenery && geometry->sphere_is_scenery[index];
}

/* Whether a point of the geometry belongs to the subject: the object mask. */
static inline bool fly_hit_is_subject(const fly_geometry *geometry, const fly_hit *hit)
{
    fly_sphere region = geometry->subject.region;
    fly_vec3 offset = fly_scale(fly_sub(hit->position, region.center), 1.0f / region.radius);
    return !(hit->mesh == FLY_SPHERES ? fly_sphere_is_scenery(geometry, hit->primitive)
                                      : geometry->meshes[hit->mesh].is_scenery) &&
           (geometry->subject.kind != FLY_SUBJECT_PART || fly_dot(offset, offset) <= 1.0f);
}

/* Part `item` of `item_count` equal parts of an array. */
typedef struct fly_range {
    size_t first, end;
} fly_range;

static inline fly_range fly_part_of(size_t count, int item, int item_count)
{
    uint64_t parts = (uint64_t)item_count, part = (uint64_t)item;
    return (fly_range){(size_t)(count * part / parts), (size_t)(count * (part + 1) / parts)};
}

/* The share of a mesh's array that falls to one item. A small mesh goes whole to one, so that batches stay full. */
static inline fly_range fly_share_of(size_t count, size_t mesh_index, int item, int item_count)
{
    if (count >= 256 * (size_t)item_count) {
        return fly_part_of(count, item, item_count);
    }
    return (fly_range){0, mesh_index % (size_t)item_count == (size_t)item ? count : 0};
}

#endif
