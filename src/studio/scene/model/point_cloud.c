#include "studio/scene/model/point_cloud.h"

#include "studio/scene/model/covariance.h"
#include "studio/scene/model/normals.h"
#include "studio/scene/model/spatial_hash.h"

#include <stdlib.h>

enum { PROBES = 101, NEIGHBOURS = 12, MOST_FOUND = 96 };

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The median distance within which a point has a dozen others. `closest` gets that to its nearest. */
static float typical_radius(const fly_shape *shape, float *closest)
{
    float distances[PROBES], gaps[PROBES];
    int wanted = (int)CLAMP(shape->vertex_count / 8, 1, NEIGHBOURS);
    for (size_t probe = 0; probe < PROBES; probe++) {
        fly_vec3 place = shape->positions[probe * shape->vertex_count / PROBES];
        double nearest[NEIGHBOURS];
        for (int k = 0; k < wanted; k++) {
            nearest[k] = INFINITY;
        }
        for (size_t v = 0; v < shape->vertex_count; v++) {
            fly_vec3 d = fly_sub(shape->positions[v], place);
            double squared = (double)d.x * d.x + (double)d.y * d.y + (double)d.z * d.z;
            for (int k = wanted - 1; k >= 0 && squared < nearest[k] && squared > 0; k--) {
                nearest[MIN(k + 1, wanted - 1)] = nearest[k];
                nearest[k] = squared;
            }
        }
        distances[probe] = isfinite(nearest[wanted - 1]) ? (float)sqrt(nearest[wanted - 1]) : 1.0f;
        gaps[probe] = isfinite(nearest[0]) ? (float)sqrt(nearest[0]) : 1.0f;
    }
    qsort(gaps, PROBES, sizeof *gaps, by_value);
    *closest = gaps[PROBES / 2];
    qsort(distances, PROBES, sizeof *distances, by_value);
    return distances[PROBES / 2];
}

void fly_shape_complete_cloud(fly_shape *shape)
{
    float closest;
    const float typical = typical_radius(shape, &closest), radius = 1.3f * typical;
    /* Points on a grid have their nearest at half of that distance, and scattered ones at a quarter. Those leave wider
     * gaps, which larger discs must cover. */
    const float widening = 1.0f + 0.55f * fly_clampf((0.45f - closest / typical) / 0.2f, 0.0f, 1.0f);
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, shape->positions, shape->vertex_count, radius);
    bool needs_normals = !fly_shape_has_normals(shape);
    shape->normals = shape->normals ? shape->normals : g_new0(fly_vec3, shape->vertex_count);
    shape->radii = g_new(float, shape->vertex_count);
    for (size_t i = 0; i < shape->vertex_count; i++) {
        struct fly_neighbour point = grid.points[i], found[MOST_FOUND]; /* in the grid's order, for the cache */
        size_t count = fly_spatial_hash_find(&grid, point.position, found, MOST_FOUND);
        /* On a surface, `count` points share a disc of radius `radius`. Strays stay small. */
        shape->radii[point.number] = widening * radius * fly_minf(1.55f / sqrtf((float)count), 0.5f);
        if (needs_normals && count >= 4) {
            fly_covariance covariance = {0};
            fly_vec3 axes[3];
            float deviations[3];
            for (size_t k = 0; k < count; k++) {
                fly_covariance_add(&covariance, fly_sub(found[k].position, point.position));
            }
            fly_covariance_axes(&covariance, axes, deviations);
            shape->normals[point.number] = deviations[2] < 0.75f * deviations[1] ? axes[2] : fly_splat(0.0f);
        }
    }
}
