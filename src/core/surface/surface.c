#include "core/surface/surface.h"

#include "core/base/error.h"
#include "core/kernels/rows.h"
#include "core/surface/gbuffer.h"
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
    const fly_space *space = &surface->space;
    const fly_tile *tile = &job->tiles[tile_index];
    int side = plane - surface->sampling.plane_count;
    bool in_pair = side >= 0 && tile->shape > 0.0f;
    fly_pixel pixel = in_pair ? tile->pair.pixels[side] : tile->pixels[side < 0 ? plane : 0];

    fly_vec3 to_eye, smooth_normal;
    fly_point point = fly_scan_point(job->scan, pixel.x, pixel.y, &to_eye, &smooth_normal);
    smooth_normal = fly_space_turn_in(space, smooth_normal);
    size_t index = (size_t)plane * surface->tile_count + tile_index, lane = index % FLY_BLOCK;
    surface->places[index][0] = fly_scan_place(job->scan, 0, pixel.x);
    surface->places[index][1] = fly_scan_place(job->scan, 1, pixel.y);
    surface->ray_origins[index] =
        fly_along(point.lifted, point.face_normal,
                  RAY_OFFSET * space->radius * (surface->kind == FLY_SUBJECT_ROOM ? FLY_ROOM_RADII : 1.0f));
    point.position = fly_space_from_world(space, point.position);
    point.normal = fly_space_turn_in(space, point.normal);
    point.material = fly_tone_material(surface->sampling.tone, point.material);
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
    fly_vec3 normal = {0}, position = {0};
    float xx = 0.0f, xy = 0.0f, yy = 0.0f, albedo = 0.0f;
    for (int plane = 0; plane < count; plane++) {
        size_t index = (size_t)plane * surface->tile_count + tile, lane = index % FLY_BLOCK;
        const fly_sample_block *block = &surface->samples[index / FLY_BLOCK];
        fly_vec3 n = fly_rows_get(block->normal, lane), g = fly_scale(n, -1.0f / fly_maxf(n.z, 0.2f));
        xx += g.x * g.x, xy += g.x * g.y, yy += g.y * g.y;
        normal = fly_add(normal, n);
        position = fly_add(position, fly_rows_get(block->position, lane));
        albedo += fly_luminance(fly_add(fly_rows_get(block->diffuse, lane), fly_rows_get(block->specular, lane)));
    }
    float gap = sqrtf((xx - yy) * (xx - yy) + 4.0f * xy * xy);
    fly_vec3 axis = xx > yy ? fly_v3(xx - yy + gap, 2.0f * xy, 0.0f) : fly_v3(2.0f * xy, yy - xx + gap, 0.0f);
    axis = fly_unit_or(fly_scale(axis, axis.y < 0.0f ? -1.0f : 1.0f), fly_v3(0.0f, 1.0f, 0.0f));
    normal = fly_unit(normal);
    fly_surface_fact(surface, FLY_TERM_EXAMPLE_BRIGHTNESS)[tile] = 0.0f;
    surface->pair_scales[tile] = job->tiles[tile].pair.scale;
    fly_surface_fact(surface, FLY_TERM_SHAPE)[tile] = job->tiles[tile].shape;
    fly_surface_fact(surface, FLY_TERM_ALBEDO)[tile] = albedo / (float)count;
    fly_surface_fact(surface, FLY_TERM_DEPTH)[tile] = -position.z / (float)count;
    fly_surface_fact(surface, FLY_TERM_POSITION_X)[tile] = position.x / (float)count;
    fly_surface_fact(surface, FLY_TERM_POSITION_Y)[tile] = position.y / (float)count;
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
        const uint8_t *voxels = job->scan->canvases[0].voxels;
        surface->occluders = voxels ? fly_voxels_to_points(voxels, job->arena, &surface->occluder_block_count) : NULL;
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

static void undo_spot(const fly_surface *surface, const fly_tile *tiles)
{
    float area = 0.0f, *undo = fly_surface_fact(surface, FLY_TERM_SPOT_UNDO);
    for (size_t i = 0; i < surface->tile_count; i++) {
        area += surface->tile_weights[i] / tiles[i].attention;
    }
    for (size_t i = 0; i < surface->tile_count; i++) {
        undo[i] = surface->camera.spot.radius > 0.0f ? 1.0f / (tiles[i].attention * area) : 1.0f;
        surface->area_weights[i] = surface->tile_weights[i] * undo[i];
    }
}

/* `coverage` gets the share of the frame that the subject fills. */
static float clutter_of(const fly_scan *scan, float *coverage)
{
    int covered = 0, broken = 0, seen = 0;
    for (int y = 0; y < scan->view.height; y += 2) {
        const uint64_t *row = scan->pixels + (size_t)y * (size_t)scan->view.width;
        for (int x = 1; x + 1 < scan->view.width; x++) {
            float depth = fly_pixel_depth(row[x]);
            float bend = fabsf(fly_pixel_depth(row[x - 1]) - 2.0f * depth + fly_pixel_depth(row[x + 1]));
            seen += depth < INFINITY;
            covered += bend < INFINITY;
            broken += bend < INFINITY && bend > fly_view_pixel_size(&scan->view, depth);
        }
    }
    *coverage = 2.0f * (float)seen / (scan->frame[0] * scan->frame[1]);
    return (float)broken / (float)fly_maxi(covered, 1);
}

static void find_box(fly_surface *surface, const fly_scan *scan)
{
    int low[2] = {FLY_VIEW_SIZE, FLY_VIEW_SIZE}, high[2] = {0, 0};
    for (int y = 0; y < scan->view.height; y++) {
        int left = 0, right = scan->view.width - 1;
        while (left <= right && fly_scan_depth(scan, left, y) == INFINITY) {
            left++;
        }
        while (left < right && fly_scan_depth(scan, right, y) == INFINITY) {
            right--;
        }
        if (left <= right) {
            low[0] = fly_mini(low[0], left), high[0] = fly_maxi(high[0], right);
            low[1] = fly_mini(low[1], y), high[1] = y;
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        surface->spacing[axis] = 1.0f / scan->frame[axis];
        surface->box[axis][0] = fly_scan_place(scan, axis, (float)low[axis] - 0.5f);
        surface->box[axis][1] = (float)(high[axis] - low[axis] + 1) / scan->frame[axis];
    }
    surface->aspect = (float)(high[0] - low[0] + 1) / (float)(high[1] - low[1] + 1);
}

static void summarise(fly_surface *surface, const fly_material *materials)
{
    for (size_t i = 0; i < surface->tile_count; i++) {
        fly_vec3 color = materials[i].color;
        surface->reflectance += surface->area_weights[i] * 0.5f * (fly_luminance(color) + fly_largest(color));
        surface->mirroring += surface->area_weights[i] * materials[i].metallic *
                              fly_clampf((0.95f - materials[i].roughness) / 0.35f, 0.0f, 1.0f);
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
    surface->area_weights = fly_arena_reserve(arena, tiles, sizeof(float));
    surface->places = fly_arena_reserve(arena, samples, sizeof *surface->places);
    const fly_surroundings *around = job->scan->canvases[0].surroundings;
    surface->surroundings = around ? fly_arena_reserve(arena, 1, sizeof *around) : NULL;
    job->materials = fly_arena_reserve(scratch, tiles, sizeof *job->materials);
    if (arena->failed || !job->materials) {
        return fly_no_memory(error);
    }
    fly_workers_run(workers, sample, job, 1 + (int)(tiles / FLY_BLOCK));
    share_weights(surface, job->tiles);
    undo_spot(surface, job->tiles);
    summarise(surface, job->materials);
    surface->clutter = clutter_of(job->scan, &surface->coverage);
    find_box(surface, job->scan);
    surface->coverage /= surface->box[0][1] * surface->box[1][1];
    if (around) {
        *surface->surroundings = *around;
    }
    return arena->failed ? fly_no_memory(error) : FLY_OK;
}

static fly_result measure(fly_surveyor *surveyor, fly_arena *arena, fly_error *error)
{
    fly_surface *surface = surveyor->surface;
    fly_scan *scan = &surveyor->scan;
    const fly_gbuffer *gbuffer = scan->gbuffer;
    fly_result result = gbuffer
                            ? fly_gbuffer_measure(gbuffer, &surface->camera, &surface->space, error)
                            : fly_space_create(scan->geometry, &surface->camera, scan->workers, &surface->space, error);
    if (result != FLY_OK) {
        return result;
    }
    for (size_t i = 0; !gbuffer && i < scan->geometry->mesh_count; i++) {
        surface->has_glass |= scan->geometry->meshes[i].see_through;
    }
    scan->kind = surface->kind = !gbuffer                                         ? fly_geometry_kind(scan->geometry)
                                 : gbuffer->mask || gbuffer->bounds.radius > 0.0f ? FLY_SUBJECT_PART
                                                                                  : FLY_SUBJECT_WHOLE;
    scan->camera = &surface->camera;
    scan->space = &surface->space;
    result = fly_scan_begin(scan, surface->kind == FLY_SUBJECT_WHOLE || !surface->sampling.with_rays,
                            &surveyor->scratch, error);
    surface->view = scan->view;
    surface->depths = fly_arena_reserve(arena, (size_t)scan->view.width * (size_t)scan->view.height, sizeof(float));
    return result == FLY_OK && !surface->depths ? fly_no_memory(error) : result;
}

fly_result fly_survey_step(fly_surveyor *surveyor, int part_count, fly_arena *arena, fly_error *error)
{
    fly_surface *surface = surveyor->surface;
    fly_scan *scan = &surveyor->scan;
    if (surveyor->stage == FLY_DRAWING && !fly_scan_draw(scan, part_count)) {
        return FLY_OK;
    }
    sampler job = {.surface = surface, .scan = scan, .tiles = surveyor->tiles, .arena = arena};
    switch (surveyor->stage++) {
    case FLY_MEASURING: return measure(surveyor, arena, error);
    case FLY_DRAWING: return fly_scan_finish(scan, surface->depths, error);
    case FLY_TILING:
        return fly_choose_tiles(scan, surface->sampling, scan->workers, &surveyor->scratch, &surveyor->tiles,
                                &surface->tile_count, error);
    default: return sample_tiles(&job, scan->workers, &surveyor->scratch, error);
    }
}
