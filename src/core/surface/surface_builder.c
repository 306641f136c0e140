#include "core/surface/surface_builder.h"

#include "core/base/error.h"
#include "core/shading/rows.h"
#include "core/surface/gbuffer.h"
#include "core/surface/material_facts.h"
#include "core/surface/pixel_sets.h"
#include "core/surface/pyramid_builder.h"
#include "core/surface/relief.h"
#include "core/surface/space.h"
#include "core/surface/voxels.h"

#define RAY_OFFSET 3e-4f    /* in radii */
#define SCENERY_EXTENT 1.8f /* holds a frame that is fitted to the subject */

enum { MOST_SHIFTS = 16 };
enum { SCENERY, OUTLINE, SMOOTH_PAIRS, SET_COUNT };

typedef struct sampler {
    fly_surface *surface;
    const fly_scan *scan, *frame; /* without and with the scenery */
    const fly_tile *tiles;
    fly_pixel_set sets[SET_COUNT];
    fly_material *materials; /* of each sample, as given */
    fly_arena *arena;
} sampler;

/* Returns whether it is a hole. */
static bool take_sample(const sampler *job, size_t index, fly_pixel pixel, bool is_clay)
{
    fly_surface *surface = job->surface;
    const fly_space *space = &surface->space;
    fly_vec3 to_eye, smooth_normal;
    fly_point point = fly_scan_point(job->frame, pixel.x, pixel.y, &to_eye, &smooth_normal);
    fly_cover_with_glass(job->frame, pixel, &point);
    smooth_normal = fly_space_turn_in(space, smooth_normal);
    surface->places[index][0] = fly_scan_place(job->scan, 0, pixel.x);
    surface->places[index][1] = fly_scan_place(job->scan, 1, pixel.y);
    surface->ray_origins[index] =
        fly_along(point.lifted, point.face_normal,
                  RAY_OFFSET * space->radius * (surface->kind == FLY_SUBJECT_ROOM ? FLY_ROOM_RADII : 1.0f));
    job->materials[index] = point.material;
    point.position = fly_space_from_world(space, point.position);
    point.normal = is_clay ? smooth_normal : fly_space_turn_in(space, point.normal);
    point.clearcoat_normal = fly_space_turn_in(space, point.clearcoat_normal);
    point.material = fly_tone_material(surface->sampling.tone, is_clay ? fly_clay() : point.material);
    fly_sample_store(surface->samples, surface->emission, index, &point, fly_space_turn_in(space, to_eye));

    fly_probe_block *probe = &surface->probes[index / FLY_BLOCK];
    float pixel_size = fly_view_pixel_size(&surface->view, surface->view.eye.z - point.position.z);
    fly_rows_set(probe->in_view, index % FLY_BLOCK, fly_along(point.position, smooth_normal, 0.3f * pixel_size));
    fly_rows_set(probe->in_voxels, index % FLY_BLOCK, fly_along(point.position, smooth_normal, 0.5f * FLY_VOXEL_SIZE));
    return point.is_hole;
}

static int all_planes(fly_sampling sampling)
{
    return sampling.plane_count + (sampling.with_pairs && !sampling.is_dense ? 2 : 0);
}

static void sample_tile(const sampler *job, size_t index)
{
    fly_surface *surface = job->surface;
    const fly_tile *tile = &job->tiles[index];
    for (int plane = 0; plane < all_planes(surface->sampling); plane++) {
        const int side = plane - surface->sampling.plane_count;
        const fly_pixel pixel =
            side >= 0 && tile->shape > 0.0f ? tile->pair.pixels[side] : tile->pixels[side < 0 ? plane : 0];
        const bool is_hole = take_sample(job, (size_t)plane * surface->tile_count + index, pixel, false);
        if (plane == 0) {
            surface->tile_weights[index] = is_hole ? 1e-4f * tile->weight : tile->weight;
        }
    }
}

static fly_sample_set *set_of(fly_surface *surface, int kind)
{
    return kind == SCENERY ? &surface->scenery : kind == OUTLINE ? &surface->outline : &surface->smooth_pairs;
}

static void sample_set(const sampler *job, int kind)
{
    const fly_sample_set *set = set_of(job->surface, kind);
    for (size_t i = 0; i < set->count; i++) {
        const fly_pick *pick = &job->sets[kind].picks[i];
        const bool is_hole = take_sample(job, set->first + i, pick->pixels[0], kind == SMOOTH_PAIRS);
        if (kind != SCENERY) {
            take_sample(job, set->first + set->count + i, pick->pixels[1], kind == SMOOTH_PAIRS);
        }
        set->weights[i] = is_hole ? 0.0f : pick->weight;
        set->scales[i] = pick->scale;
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
        albedo += fly_luminance(job->materials[index].color);
    }
    float gap = sqrtf((xx - yy) * (xx - yy) + 4.0f * xy * xy);
    fly_vec3 axis = xx > yy ? fly_v3(xx - yy + gap, 2.0f * xy, 0.0f) : fly_v3(2.0f * xy, yy - xx + gap, 0.0f);
    axis = fly_unit_or(fly_scale(axis, axis.y < 0.0f ? -1.0f : 1.0f), fly_v3(0.0f, 1.0f, 0.0f));
    normal = fly_unit(normal);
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

/* Item 0 makes what casts shadows, and is alone in using the arena. The next fill a set each, and the rest a block of
 * tiles. */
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
    if (item <= SET_COUNT) {
        sample_set(job, item - 1);
        return;
    }
    for (size_t first = (size_t)(item - 1 - SET_COUNT) * FLY_BLOCK, tile = first; tile < first + FLY_BLOCK; tile++) {
        sample_tile(job, tile);
        describe_tile(job, tile);
        fly_describe_material(surface, job->frame, &job->tiles[tile], &job->materials[tile], tile);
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

static void weigh_frame(const fly_surface *surface, float scenery_share)
{
    for (size_t i = 0; i < surface->tile_count; i++) {
        surface->frame_weights[i] = (1.0f - scenery_share) * surface->area_weights[i];
    }
    for (size_t i = 0; i < surface->scenery.count; i++) {
        surface->frame_weights[surface->scenery.first + i] = scenery_share * surface->scenery.weights[i];
    }
}

static void find_box(fly_surface *surface, const fly_scan *scan)
{
    int low[2] = {FLY_VIEW_SIZE, FLY_VIEW_SIZE}, high[2] = {0, 0}, covered = 0;
    for (int y = scan->covered.top; y < scan->covered.bottom; y++) {
        int left = scan->covered.left, right = scan->covered.right - 1;
        while (left <= right && fly_scan_depth(scan, left, y) == INFINITY) {
            left++;
        }
        while (left < right && fly_scan_depth(scan, right, y) == INFINITY) {
            right--;
        }
        for (int x = left; x <= right; x++) {
            covered += fly_scan_depth(scan, x, y) < INFINITY;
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
    surface->coverage = (float)covered / (float)((high[0] - low[0] + 1) * (high[1] - low[1] + 1));
}

static bool is_matte(const fly_surface *surface)
{
    bool matte = true;
    for (size_t i = 0; matte && i < surface->block_count * FLY_BLOCK; i++) {
        const fly_sample_block *block = &surface->samples[i / FLY_BLOCK];
        matte = block->edge_on[i % FLY_BLOCK] == 0.0f && !block->has_layers[i % FLY_BLOCK];
    }
    return matte;
}

/* The sets are sized by the goal's number of tiles. Returns the scenery's share of the frame. */
static float pick_sets(sampler *job, const fly_pair_finder *pairs, fly_arena *scratch)
{
    const fly_sampling sampling = job->surface->sampling;
    const size_t quarter = (size_t)fly_maxi((int)sampling.most_tiles / 4, 128);
    float scenery_share = 0.0f;
    const bool lacks_rest = job->surface->camera.spot.radius > 0.0f && !sampling.with_rest;
    if (sampling.with_scenery && (job->surface->kind == FLY_SUBJECT_PART || lacks_rest)) {
        job->sets[SCENERY] = fly_pick_scenery(job->scan, job->frame, lacks_rest, quarter, &scenery_share, scratch);
    }
    if (sampling.most_outline > 0) {
        job->sets[OUTLINE] = fly_pick_outline(job->frame, sampling.most_outline, scratch);
        if (sampling.discounts_outline && job->surface->kind == FLY_SUBJECT_PART) {
            fly_discount_short_outline(&job->sets[OUTLINE], job->scan, job->frame);
        }
    }
    if (sampling.with_smooth_pairs) {
        job->sets[SMOOTH_PAIRS] = fly_pick_smooth_pairs(
            job->scan, pairs, sampling.is_dense ? sampling.most_tiles : quarter - quarter / 4, scratch);
    }
    return scenery_share;
}

static void reserve_samples(sampler *job, fly_arena *scratch)
{
    fly_surface *surface = job->surface;
    fly_arena *arena = job->arena;
    size_t tiles = surface->tile_count, samples = tiles * (size_t)all_planes(surface->sampling);
    for (int kind = 0; kind < SET_COUNT; kind++) {
        const size_t count = kind == SMOOTH_PAIRS && surface->sampling.is_dense ? 0 : job->sets[kind].count;
        *set_of(surface, kind) = (fly_sample_set){samples, count, fly_arena_reserve(arena, count, sizeof(float)),
                                                  fly_arena_reserve(arena, count, sizeof(float))};
        samples += kind == SCENERY ? count : 2 * count;
    }
    surface->block_count = samples / FLY_BLOCK;
    for (int i = 0; i < FLY_FACT_COUNT; i++) {
        surface->facts[i] = fly_arena_zeroed(arena, tiles, sizeof(float));
    }
    surface->tile_weights = fly_arena_reserve(arena, tiles, sizeof(float));
    surface->pair_scales = fly_arena_reserve(arena, tiles, sizeof(float));
    surface->samples = fly_arena_reserve(arena, surface->block_count, sizeof *surface->samples);
    surface->emission = fly_arena_reserve(arena, surface->block_count, sizeof *surface->emission);
    surface->probes = fly_arena_reserve(arena, surface->block_count, sizeof *surface->probes);
    surface->ray_origins = fly_arena_reserve(arena, samples, sizeof *surface->ray_origins);
    surface->sample_weights = fly_arena_zeroed(arena, samples, sizeof(float));
    surface->frame_weights = fly_arena_zeroed(arena, samples, sizeof(float));
    surface->area_weights = fly_arena_reserve(arena, tiles, sizeof(float));
    surface->places = fly_arena_reserve(arena, samples, sizeof *surface->places);
    surface->surroundings =
        job->scan->canvases[0].surroundings ? fly_arena_reserve(arena, 1, sizeof *surface->surroundings) : NULL;
    job->materials = fly_arena_reserve(scratch, samples, sizeof *job->materials);
}

static fly_result sample_all(fly_surface_builder *builder, fly_arena *arena, fly_error *error)
{
    fly_surface *surface = builder->surface;
    fly_arena *scratch = &builder->scratch;
    const fly_scan *scan = &builder->scan, frame = fly_scan_with_scenery(scan);
    sampler job = {surface, scan, &frame, builder->tiling->tiles, .arena = arena};
    surface->tile_count = builder->tiling->count;
    const float scenery_share = pick_sets(&job, builder->tiling->pairs, scratch);
    reserve_samples(&job, scratch);
    if (arena->failed || scratch->failed) {
        return fly_no_memory(error);
    }
    fly_workers_run(scan->workers, sample, &job, 1 + SET_COUNT + (int)(surface->tile_count / FLY_BLOCK));
    share_weights(surface, job.tiles);
    undo_spot(surface, job.tiles);
    weigh_frame(surface, scenery_share);
    find_box(surface, scan);
    surface->matte = is_matte(surface);
    if (surface->surroundings) {
        *surface->surroundings = *scan->canvases[0].surroundings;
    }
    const bool is_whole =
        (!FLY_SEARCHES_LOCAL_LIGHTS || !surface->sampling.is_dense ||
         fly_pyramid_build(surface, job.tiles, job.sets[SMOOTH_PAIRS], arena, scratch)) &&
        (!surface->sampling.with_relief || fly_describe_relief(surface, scan, job.tiles, scratch)) &&
        (!surface->sampling.with_palette || fly_palette_create(&surface->palette, job.materials, surface->frame_weights,
                                                               surface->block_count * FLY_BLOCK, arena));
    return is_whole && !arena->failed ? FLY_OK : fly_no_memory(error);
}

static fly_result measure(fly_surface_builder *builder, fly_arena *arena, fly_error *error)
{
    fly_surface *surface = builder->surface;
    fly_scan *scan = &builder->scan;
    const fly_gbuffer *gbuffer = scan->gbuffer;
    fly_result result = gbuffer
                            ? fly_gbuffer_measure(gbuffer, &surface->camera, &surface->space, error)
                            : fly_space_create(scan->geometry, &surface->camera, scan->workers, &surface->space, error);
    if (result != FLY_OK) {
        return result;
    }
    scan->kind = surface->kind = !gbuffer                                         ? fly_geometry_kind(scan->geometry)
                                 : gbuffer->mask || gbuffer->bounds.radius > 0.0f ? FLY_SUBJECT_PART
                                                                                  : FLY_SUBJECT_WHOLE;
    scan->extent = surface->sampling.with_scenery ? SCENERY_EXTENT : 1.0f;
    scan->with_glass = surface->sampling.with_glass;
    scan->camera = &surface->camera;
    scan->space = &surface->space;
    result = fly_scan_begin(scan, surface->kind == FLY_SUBJECT_WHOLE || !surface->sampling.with_rays, &builder->scratch,
                            error);
    surface->view = scan->view;
    surface->depths = fly_arena_reserve(arena, (size_t)scan->view.width * (size_t)scan->view.height, sizeof(float));
    return result == FLY_OK && !surface->depths ? fly_no_memory(error) : result;
}

/* A thin subject can slip between the pixels that are read, so they are shifted by Roberts's R2 sequence and redrawn.
 */
static fly_result choose_tiles(fly_surface_builder *builder, fly_error *error)
{
    fly_scan *scan = &builder->scan;
    if (!(builder->tiling = fly_arena_reserve(&builder->scratch, 1, sizeof *builder->tiling))) {
        return fly_no_memory(error);
    }
    fly_result result = fly_choose_tiles(scan, builder->surface->sampling, &builder->scratch, builder->tiling, error);
    if (result != FLY_ERROR_GEOMETRY || builder->shifts++ == MOST_SHIFTS) {
        return result;
    }
    for (int axis = 0; axis < 2; axis++) {
        const float step = axis ? 0.5698403f : 0.7548777f, count = (float)builder->shifts;
        scan->view.offset[axis] += 2.0f * (step - floorf(count * step) + floorf((count - 1.0f) * step));
    }
    builder->surface->view = scan->view;
    scan->drawn_parts = 0;
    builder->stage = FLY_DRAWING;
    return FLY_OK;
}

fly_result fly_surface_build_step(fly_surface_builder *builder, int part_count, fly_arena *arena, fly_error *error)
{
    fly_surface *surface = builder->surface;
    fly_scan *scan = &builder->scan;
    if (builder->stage == FLY_DRAWING && !fly_scan_draw(scan, part_count)) {
        return FLY_OK;
    }
    switch (builder->stage++) {
    case FLY_MEASURING: return measure(builder, arena, error);
    case FLY_DRAWING: return fly_scan_finish(scan, surface->depths, error);
    case FLY_TILING: return choose_tiles(builder, error);
    default: return sample_all(builder, arena, error);
    }
}
