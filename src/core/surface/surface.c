#include "core/surface/surface.h"

#include "core/base/error.h"
#include "core/kernels/rows.h"
#include "core/surface/point.h"
#include "core/surface/space.h"
#include "core/surface/tiles.h"
#include "core/surface/voxels.h"

#define RAY_OFFSET 3e-4f /* in radii */

typedef struct sampler {
    fly_surface *surface;
    const fly_scan *scan;
    const fly_tile *tiles;
    fly_material *materials; /* of each tile's first sample */
    fly_arena *arena;
} sampler;

static void take_sample(const sampler *job, size_t tile_index, int plane)
{
    fly_surface *surface = job->surface;
    const fly_geometry *geometry = job->scan->geometry;
    const fly_space *space = &surface->space;
    const fly_tile *tile = &job->tiles[tile_index];
    int side = plane - surface->sampling.plane_count;
    bool in_pair = side >= 0 && tile->shape > 0.0f;
    fly_pixel pixel = in_pair ? tile->pair.pixels[side] : tile->pixels[side < 0 ? plane : 0];

    fly_vec3 to_eye;
    fly_hit hit = fly_scan_hit(job->scan, pixel.x, pixel.y, &to_eye);
    fly_hit_complete(geometry, &hit, to_eye);
    fly_point point = fly_geometry_point(geometry, &hit, to_eye);
    fly_vec3 smooth_normal = fly_space_turn_in(space, point.normal);
    if (geometry->paint) {
        geometry->paint(geometry->paint_user, &hit, &point);
    }
    size_t index = (size_t)plane * surface->tile_count + tile_index, lane = index % FLY_BLOCK;
    surface->ray_origins[index] =
        fly_along(point.lifted, point.face_normal,
                  RAY_OFFSET * space->radius * (surface->kind == FLY_SUBJECT_ROOM ? FLY_ROOM_RADII : 1.0f));
    point.position = fly_space_from_world(space, point.position);
    point.normal = fly_space_turn_in(space, point.normal);
    fly_sample_store(surface->samples, surface->emission, index, &point, fly_space_turn_in(space, to_eye));

    fly_probe_block *probe = &surface->probes[index / FLY_BLOCK];
    float pixel_size = fly_view_pixel_size(&surface->view, surface->view.eye.z - point.position.z);
    fly_rows_set(probe->in_view, lane, fly_along(point.position, smooth_normal, 0.3f * pixel_size));
    fly_rows_set(probe->in_voxels, lane, fly_along(point.position, smooth_normal, 0.5f * FLY_VOXEL_SIZE));
    if (plane == 0) {
        job->materials[tile_index] = point.material;
        surface->tile_weights[tile_index] = point.is_hole ? 1e-4f * tile->weight : tile->weight;
    }
}

/* The structure tensor sums g g^T over a tile, where g = -(n_x, n_y) / n_z is the gradient of depth (Stoppel et al.
 * 2019, Eq. 14 and 15). A floor under n_z keeps it finite at silhouettes. The main axis is turned to point up. */
static void describe_tile(const sampler *job, size_t tile)
{
    const fly_surface *surface = job->surface;
    int count = surface->sampling.plane_count;
    fly_vec3 normal = {0};
    float xx = 0.0f, xy = 0.0f, yy = 0.0f, depth = 0.0f, albedo = 0.0f;
    for (int plane = 0; plane < count; plane++) {
        size_t index = (size_t)plane * surface->tile_count + tile, lane = index % FLY_BLOCK;
        const fly_sample_block *block = &surface->samples[index / FLY_BLOCK];
        fly_vec3 n = fly_rows_get(block->normal, lane), g = fly_scale(n, -1.0f / fly_maxf(n.z, 0.2f));
        xx += g.x * g.x, xy += g.x * g.y, yy += g.y * g.y;
        normal = fly_add(normal, n);
        depth -= block->position[2][lane];
        albedo += fly_luminance(fly_add(fly_rows_get(block->diffuse, lane), fly_rows_get(block->specular, lane)));
    }
    float gap = sqrtf((xx - yy) * (xx - yy) + 4.0f * xy * xy);
    fly_vec3 axis = xx > yy ? fly_v3(xx - yy + gap, 2.0f * xy, 0.0f) : fly_v3(2.0f * xy, yy - xx + gap, 0.0f);
    axis = fly_unit_or(fly_scale(axis, axis.y < 0.0f ? -1.0f : 1.0f), fly_v3(0.0f, 1.0f, 0.0f));
    normal = fly_unit(normal);
    surface->pair_scales[tile] = job->tiles[tile].pair.scale;
    fly_surface_fact(surface, FLY_TERM_SHAPE)[tile] = job->tiles[tile].shape;
    fly_surface_fact(surface, FLY_TERM_ALBEDO)[tile] = albedo / (float)count;
    fly_surface_fact(surface, FLY_TERM_DEPTH)[tile] = depth / (float)count;
    fly_surface_fact(surface, FLY_TERM_NORMAL_X)[tile] = normal.x;
    fly_surface_fact(surface, FLY_TERM_NORMAL_Y)[tile] = normal.y;
    fly_surface_fact(surface, FLY_TERM_NORMAL_Z)[tile] = normal.z;
    fly_surface_fact(surface, FLY_TERM_TENSOR_X)[tile] = axis.x;
    fly_surface_fact(surface, FLY_TERM_TENSOR_Y)[tile] = axis.y;
    fly_surface_fact(surface, FLY_TERM_TENSOR_GAP)[tile] = gap / (float)count;
}

static int all_planes(fly_sampling sampling)
{
    return sampling.plane_count + (sampling.with_pairs ? 2 : 0);
}

/* Item 0 makes what casts shadows, and is alone in using the arena; each other item fills a block of tiles. */
static void sample(void *context, int item, int worker)
{
    (void)worker;
    const sampler *job = context;
    fly_surface *surface = job->surface;
    if (item == 0) {
        surface->occluders = fly_voxels_to_points(job->scan->voxels, job->arena, &surface->occluder_block_count);
        for (int i = 0; i < surface->view.width * surface->view.height; i++) {
            surface->depths[i] = fly_pixel_depth(job->scan->pixels[i]);
        }
        return;
    }
    for (size_t tile = (size_t)(item - 1) * FLY_BLOCK; tile < (size_t)item * FLY_BLOCK; tile++) {
        for (int plane = 0; plane < all_planes(surface->sampling); plane++) {
            take_sample(job, tile, plane);
        }
        describe_tile(job, tile);
    }
}

/* Holes have taken some of the weight away. */
static void share_weights(const fly_surface *surface, const fly_tile *tiles)
{
    float left = 0.0f, given = 0.0f;
    for (size_t i = 0; i < surface->tile_count; i++) {
        left += surface->tile_weights[i];
        given += tiles[i].weight;
    }
    size_t planes = (size_t)surface->sampling.plane_count;
    memset(surface->sample_weights, 0, surface->block_count * FLY_BLOCK * sizeof *surface->sample_weights);
    for (size_t tile = 0; tile < surface->tile_count; tile++) {
        surface->tile_weights[tile] *= given / left;
        for (size_t plane = 0; plane < planes; plane++) {
            surface->sample_weights[plane * surface->tile_count + tile] = surface->tile_weights[tile] / (float)planes;
        }
    }
}

static float clutter_of(const fly_projection *view, const float *depths)
{
    int covered = 0, broken = 0;
    for (int y = 0; y < view->height; y += 2) {
        const float *row = depths + (size_t)y * (size_t)view->width;
        for (int x = 1; x + 1 < view->width; x++) {
            float bend = fabsf(row[x - 1] - 2.0f * row[x] + row[x + 1]);
            covered += bend < INFINITY;
            broken += bend < INFINITY && bend > fly_view_pixel_size(view, row[x]);
        }
    }
    return (float)broken / (float)fly_maxi(covered, 1);
}

static void summarise(fly_surface *surface, const fly_material *materials)
{
    surface->clutter = clutter_of(&surface->view, surface->depths);
    for (size_t i = 0; i < surface->tile_count; i++) {
        fly_vec3 color = materials[i].color;
        surface->reflectance += surface->tile_weights[i] * 0.5f * (fly_luminance(color) + fly_largest(color));
        surface->metallic += surface->tile_weights[i] * materials[i].metallic;
    }
    surface->matte = true;
    for (size_t i = 0; surface->matte && i < surface->block_count * FLY_BLOCK; i++) {
        surface->matte = fly_largest(fly_rows_get(surface->samples[i / FLY_BLOCK].specular, i % FLY_BLOCK)) == 0.0f;
    }
}

static fly_result sample_tiles(sampler *job, fly_workers workers, fly_arena *scratch, fly_error *error)
{
    fly_surface *surface = job->surface;
    fly_arena *arena = job->arena;
    size_t tiles = surface->tile_count, samples = tiles * (size_t)all_planes(surface->sampling);
    surface->block_count = samples / FLY_BLOCK;
    for (int i = 0; i < FLY_FACT_COUNT; i++) {
        surface->facts[i] = fly_arena_reserve(arena, tiles, sizeof(float));
    }
    surface->tile_weights = fly_arena_reserve(arena, tiles, sizeof(float));
    surface->pair_scales = fly_arena_reserve(arena, tiles, sizeof(float));
    surface->samples = fly_arena_reserve(arena, surface->block_count, sizeof *surface->samples);
    surface->emission = fly_arena_reserve(arena, surface->block_count, sizeof *surface->emission);
    surface->probes = fly_arena_reserve(arena, surface->block_count, sizeof *surface->probes);
    surface->ray_origins = fly_arena_reserve(arena, samples, sizeof *surface->ray_origins);
    surface->sample_weights = fly_arena_reserve(arena, samples, sizeof(float));
    surface->view = job->scan->view;
    surface->depths =
        fly_arena_reserve(arena, (size_t)surface->view.width * (size_t)surface->view.height, sizeof(float));
    job->materials = fly_arena_reserve(scratch, tiles, sizeof *job->materials);
    if (arena->failed || !job->materials) {
        return fly_no_memory(error);
    }
    fly_workers_run(workers, sample, job, 1 + (int)(tiles / FLY_BLOCK));
    share_weights(surface, job->tiles);
    summarise(surface, job->materials);
    return surface->occluders ? FLY_OK : fly_no_memory(error);
}

fly_result fly_surface_create(fly_surface *surface, const fly_geometry *geometry, const fly_camera *camera,
                              fly_sampling sampling, const fly_kernels *kernels, fly_workers workers, fly_arena *arena,
                              fly_error *error)
{
    *surface = (fly_surface){.kind = geometry->subject.kind, .sampling = sampling};
    for (size_t i = 0; geometry->meshes && i < geometry->mesh_count; i++) {
        surface->has_glass |= geometry->meshes[i].see_through;
    }
    fly_arena scratch = {0};
    fly_scan scan;
    fly_tile *tiles = NULL;
    fly_result result = fly_space_create(geometry, camera, workers, &surface->space, error);
    if (result == FLY_OK) {
        result =
            fly_scan_create(&scan, geometry, camera, &surface->space, FLY_VIEW_SIZE, kernels, workers, &scratch, error);
    }
    if (result == FLY_OK) {
        result = fly_choose_tiles(&scan, sampling, workers, &scratch, &tiles, &surface->tile_count, error);
    }
    if (result == FLY_OK) {
        sampler job = {.surface = surface, .scan = &scan, .tiles = tiles, .arena = arena};
        result = sample_tiles(&job, workers, &scratch, error);
    }
    fly_arena_free(&scratch);
    return result;
}
