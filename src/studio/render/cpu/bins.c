#include "studio/render/cpu/bins.h"

#include "core/surface/mesh.h"
#include "core/surface/raster.h"
#include "studio/render/cpu/tile.h"

#define NEAREST 1e-6f /* the depth at which a triangle that passes the eye is cut */

typedef struct binning {
    const fly_geometry *geometry;
    fly_lens lens;
    fly_bin *bins;
    int across, down;
    size_t most; /* entries for one part */
    bool has_failed[FLY_BIN_PARTS];
} binning;

/* A box in the picture, in pixels from its middle, with y upwards. */
typedef struct box {
    fly_vec3 low, high;
} box;

/* Returns how many bins it went into. */
static inline size_t add(const binning *job, int part, fly_primitive primitive, box bounds)
{
    const float *middle = job->lens.middle, per_side = 1.0f / FLY_TILE_SIDE;
    const float before = FLY_TILE_SPAN - FLY_TILE_BORDER - FLY_TILE_SIDE, after = FLY_TILE_SIDE + FLY_TILE_BORDER;
    const int left = (int)fly_clampf((middle[0] + bounds.low.x - before) * per_side, 0.0f, (float)job->across),
              right = (int)fly_clampf((middle[0] + bounds.high.x + after) * per_side, 0.0f, (float)job->across),
              top = (int)fly_clampf((middle[1] - bounds.high.y - before) * per_side, 0.0f, (float)job->down),
              bottom = (int)fly_clampf((middle[1] - bounds.low.y + after) * per_side, 0.0f, (float)job->down);
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            GArray **list = &job->bins[y * job->across + x].parts[part];
            *list = *list ? *list : g_array_sized_new(FALSE, FALSE, sizeof primitive, 128);
            g_array_append_val(*list, primitive);
        }
    }
    return (size_t)MAX(right - left, 0) * (size_t)MAX(bottom - top, 0);
}

static inline void include(box *bounds, const fly_lens *lens, fly_vec3 seen)
{
    const fly_vec3 at = fly_scale(seen, 1.0f / fly_lens_footprint(lens, -seen.z));
    *bounds = (box){fly_min3(bounds->low, at), fly_max3(bounds->high, at)};
}

static inline box bounds_of_triangle(const fly_lens *lens, const fly_vec3 seen[3])
{
    box bounds = {fly_splat(INFINITY), fly_splat(-INFINITY)};
    for (int k = 0; k < 3; k++) {
        const fly_vec3 corner = seen[k], next = seen[(k + 1) % 3];
        if (-corner.z > NEAREST) {
            include(&bounds, lens, corner);
        }
        if ((-corner.z > NEAREST) != (-next.z > NEAREST)) {
            const fly_vec3 cut = fly_mix(corner, next, (corner.z + NEAREST) / (corner.z - next.z));
            include(&bounds, lens, fly_v3(cut.x, cut.y, -NEAREST));
        }
    }
    return bounds;
}

static size_t add_triangles(const binning *job, int part, uint32_t m, size_t entries)
{
    const fly_mesh *mesh = &job->geometry->meshes[m];
    const fly_range range = fly_share_of(mesh->triangle_count, m, part, FLY_BIN_PARTS);
    const fly_lens lens = job->lens;
    for (size_t i = range.first; i < range.end && entries <= job->most; i++) {
        fly_vec3 seen[3];
        for (size_t k = 0; k < 3; k++) {
            seen[k] = fly_space_turn_in(&lens.axes,
                                        fly_sub(fly_mesh_vertex(mesh, mesh->indices[3 * i + k]), lens.axes.center));
        }
        entries += add(job, part, (fly_primitive){m, (uint32_t)i}, bounds_of_triangle(&lens, seen));
    }
    return entries;
}

static void bin_part(void *context, int part, int worker)
{
    binning *job = context;
    const fly_lens *lens = &job->lens;
    size_t entries = 0;
    (void)worker;
    for (uint32_t m = 0; m < job->geometry->mesh_count; m++) {
        entries = add_triangles(job, part, m, entries);
    }
    const fly_range range = fly_part_of(job->geometry->sphere_count, part, FLY_BIN_PARTS);
    for (size_t i = range.first; i < range.end && entries <= job->most; i++) {
        const float radius = job->geometry->spheres[i].radius;
        const fly_vec3 seen = fly_space_from_world(&lens->axes, job->geometry->spheres[i].center);
        float across[2], up[2];
        fly_sphere_span(seen.x, -seen.z, radius, lens->orthographic, across);
        fly_sphere_span(seen.y, -seen.z, radius, lens->orthographic, up);
        const box bounds = {{across[0] / lens->pixel, up[0] / lens->pixel, 0.0f},
                            {across[1] / lens->pixel, up[1] / lens->pixel, 0.0f}};
        job->has_failed[part] |= fabsf(seen.z) <= radius;
        entries += -seen.z > radius ? add(job, part, (fly_primitive){FLY_SPHERES, (uint32_t)i}, bounds) : 0;
    }
    job->has_failed[part] |= entries > job->most;
}

fly_bin *fly_bins_create(const fly_geometry *geometry, const fly_lens *lens, int across, int down, fly_workers workers)
{
    const size_t count = (size_t)across * (size_t)down, pixels = count * FLY_TILE_SIDE * FLY_TILE_SIDE;
    size_t primitives = geometry->sphere_count;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        primitives += geometry->meshes[m].triangle_count;
    }
    if (2 * primitives > pixels) {
        return NULL;
    }
    binning job = {geometry, *lens, g_new0(fly_bin, count), across, down, .most = MIN(pixels / 2, 1 << 20)};
    fly_workers_run(workers, bin_part, &job, FLY_BIN_PARTS);
    for (int part = 0; part < FLY_BIN_PARTS; part++) {
        if (job.has_failed[part]) {
            fly_bins_destroy(job.bins, across * down);
            return NULL;
        }
    }
    return job.bins;
}

void fly_bins_destroy(fly_bin *bins, int count)
{
    for (int i = 0; bins && i < count * FLY_BIN_PARTS; i++) {
        g_clear_pointer(&bins[i / FLY_BIN_PARTS].parts[i % FLY_BIN_PARTS], g_array_unref);
    }
    g_free(bins);
}
