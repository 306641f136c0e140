#include "core/surface/scan.h"

#include "core/base/error.h"
#include "core/base/workers.h"
#include "core/surface/mesh.h"
#include "core/surface/space.h"
#include "core/surface/voxels.h"

#include <stdatomic.h>

/* Each drawer has pictures of its own, merged at the end, and takes parts of the geometry until none is left. */
enum { PARTS = 32, MOST_DRAWERS = 8 };

typedef struct drawer {
    uint64_t *pixels;
    uint8_t *voxels;
    bool marks_voxels, bad_index;
} drawer;

typedef struct scan_job {
    const fly_scan *scan;
    const fly_kernels *kernels;
    atomic_int next_part;
    drawer drawers[MOST_DRAWERS];
} scan_job;

static inline void keep_nearer(uint64_t *pixel, float depth, uint32_t primitive, bool inside)
{
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    uint64_t key = (uint64_t)bits << 32 | primitive | ((uint64_t)(inside & (depth > 0.0f)) - 1);
    *pixel = key < *pixel ? key : *pixel;
}

/* Narrows a row of a large triangle to the pixels between its edges. `side` makes the weights positive inside. */
static void clip_row(fly_vec3 weights, fly_vec3 per_column, float side, int *first, int *last)
{
    const float at[3] = {weights.x, weights.y, weights.z}, slope[3] = {per_column.x, per_column.y, per_column.z};
    float low = (float)*first, high = (float)*last;
    for (int k = 0; k < 3; k++) {
        float crossing = -at[k] / slope[k];
        low = slope[k] * side > 0.0f ? fly_maxf(crossing - 0.01f, low) : low;
        high = slope[k] * side < 0.0f ? fly_minf(crossing + 0.01f, high) : high;
    }
    *first = (int)fly_minf(low + 0.999f, (float)*last + 1.0f);
    *last = (int)(fly_maxf(high, -1.0f) + 1.0f) - 1;
}

static void draw_triangle(const fly_triangle_batch *batch, size_t i, uint32_t primitive, int width, uint64_t *pixels)
{
    fly_vec3 per_column = {batch->edges[0][0][i], batch->edges[1][0][i], batch->edges[2][0][i]};
    fly_vec3 per_row = {batch->edges[0][1][i], batch->edges[1][1][i], batch->edges[2][1][i]};
    fly_vec3 origin = {batch->edges[0][2][i], batch->edges[1][2][i], batch->edges[2][2][i]};
    fly_vec3 depths = {batch->depths[0][i], batch->depths[1][i], batch->depths[2][i]};
    int last_column = batch->box[2][i] - batch->box[0][i], last_row = batch->box[3][i] - batch->box[1][i];
    bool is_wide = last_column > 6 && fly_minf(depths.x, fly_minf(depths.y, depths.z)) > 0.0f;
    pixels += batch->box[1][i] * width + batch->box[0][i];
    for (int y = 0; y <= last_row; y++, pixels += width) {
        fly_vec3 row = fly_along(origin, per_row, (float)y);
        int first = 0, last = last_column;
        if (is_wide) {
            clip_row(row, per_column, per_column.x * per_row.y - per_column.y * per_row.x, &first, &last);
        }
        for (int x = first; x <= last; x++) {
            fly_vec3 weights = fly_along(row, per_column, (float)x);
            weights = fly_scale(weights, 1.0f / (weights.x + weights.y + weights.z));
            bool inside = fly_minf(weights.x, fly_minf(weights.y, weights.z)) >= -FLY_EDGE_SLACK;
            keep_nearer(&pixels[x], fly_dot(weights, depths), primitive, inside);
        }
    }
}

/* Copies corners into rows for the vector kernel, and repeats the last triangle to fill its block. */
static bool gather(const fly_mesh *mesh, size_t first, size_t count, fly_triangle_batch *batch)
{
    const uint32_t *indices = mesh->indices + 3 * first;
    uint32_t greatest = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        greatest = indices[i] > greatest ? indices[i] : greatest;
    }
    if (greatest >= mesh->vertex_count) {
        return false;
    }
    const float *positions = mesh->positions;
    const size_t stride = mesh->position_stride ? mesh->position_stride : 3 * sizeof(float);
    for (size_t i = 0; i < fly_round_up(count, FLY_BLOCK); i++) {
        const uint32_t *triangle = indices + 3 * (i < count ? i : count - 1);
        for (int k = 0; k < 3; k++) {
            const float *position = fly_strided(positions, stride, triangle[k]);
            batch->corners[k][0][i] = position[0];
            batch->corners[k][1][i] = position[1];
            batch->corners[k][2][i] = position[2];
        }
    }
    return true;
}

static void draw_batch(const fly_triangle_batch *batch, size_t count, uint32_t first_primitive, int width, drawer *own)
{
    uint8_t covering[FLY_TRIANGLE_BATCH] = {0}, *voxels = own->voxels;
    const bool marks_voxels = own->marks_voxels;
    size_t covering_count = 0;
    for (size_t i = 0; i < count; i++) {
        covering[covering_count] = (uint8_t)i;
        covering_count += batch->may_cover[i] != 0;
        if (!marks_voxels) {
            continue;
        }
        if (batch->voxel[i] >= 0) {
            fly_voxels_mark(voxels, batch->voxel[i]);
            continue;
        }
        fly_vec3 corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = fly_v3(batch->corners[k][0][i], batch->corners[k][1][i], batch->corners[k][2][i]);
        }
        fly_voxels_mark_triangle(voxels, corners);
    }
    for (size_t i = 0; i < covering_count; i++) {
        draw_triangle(batch, covering[i], first_primitive + covering[i], width, own->pixels);
    }
}

static fly_projection project_mesh(const fly_scan *scan, const fly_mesh *mesh)
{
    static const float identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    const float *rows = mesh->transform ? mesh->transform : identity;
    fly_projection view = scan->view;
    for (int column = 0; column < 4; column++) {
        fly_vec3 given = fly_v3(rows[column], rows[4 + column], rows[8 + column]);
        fly_vec3 placed = column == 3 ? fly_space_from_world(scan->space, given)
                                      : fly_scale(fly_space_turn_in(scan->space, given), 1.0f / scan->space->radius);
        view.to_space[0][column] = placed.x;
        view.to_space[1][column] = placed.y;
        view.to_space[2][column] = placed.z;
    }
    return view;
}

static void draw_mesh(const scan_job *job, size_t m, int part, drawer *own)
{
    const fly_mesh *mesh = &job->scan->geometry->meshes[m];
    fly_range range = fly_share_of(mesh->triangle_count, m, part, PARTS);
    if (range.first == range.end || mesh->see_through) {
        return;
    }
    fly_projection view = project_mesh(job->scan, mesh);
    _Alignas(64) fly_triangle_batch batch;
    for (size_t first = range.first; first < range.end; first += FLY_TRIANGLE_BATCH) {
        size_t count = range.end - first < FLY_TRIANGLE_BATCH ? range.end - first : FLY_TRIANGLE_BATCH;
        if (!gather(mesh, first, count, &batch)) {
            own->bad_index = true;
            return;
        }
        job->kernels->project(&view, &batch, fly_round_up(count, FLY_BLOCK));
        draw_batch(&batch, count, job->scan->first_primitives[m] + (uint32_t)first, view.width, own);
    }
}

/* Where a sphere lies across the view, at unit distance in perspective: between its two tangents from the eye. */
static void sphere_span(float across, float depth, float radius, bool orthographic, float span[2])
{
    span[0] = orthographic ? across - radius : -INFINITY;
    span[1] = orthographic ? across + radius : INFINITY;
    if (!orthographic && depth > radius) {
        float flat = depth * depth - radius * radius, half = radius * sqrtf(across * across + flat);
        span[0] = (across * depth - half) / flat;
        span[1] = (across * depth + half) / flat;
    }
}

static int first_pixel(float edge, int size)
{
    return (int)fly_clampf(edge + 1.0f, 0.0f, (float)size);
}

static void draw_sphere(const fly_projection *view, fly_sphere sphere, uint32_t primitive, uint64_t *pixels)
{
    fly_vec3 center = fly_sub(sphere.center, view->eye);
    if (center.z >= sphere.radius) {
        return;
    }
    float across[2], up[2];
    sphere_span(center.x, -center.z, sphere.radius, view->orthographic, across);
    sphere_span(center.y, -center.z, sphere.radius, view->orthographic, up);
    int left = first_pixel(across[0] * view->scale[0] + view->offset[0], view->width);
    int right = first_pixel(across[1] * view->scale[0] + view->offset[0], view->width);
    int top = first_pixel(up[1] * view->scale[1] + view->offset[1], view->height);
    int bottom = first_pixel(up[0] * view->scale[1] + view->offset[1], view->height);
    float step = 1.0f / view->scale[0], slant = view->orthographic ? 0.0f : 1.0f;
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            /* Measured from where the ray crosses the centre's depth, which keeps small spheres precise. */
            fly_vec3 side = fly_v3(((float)x - view->offset[0]) * step, (view->offset[1] - (float)y) * step, 0.0f);
            fly_vec3 ray = fly_v3(side.x * slant, side.y * slant, -1.0f);
            float w = view->orthographic ? 1.0f : -center.z;
            fly_vec3 miss = fly_v3(side.x * w - center.x, side.y * w - center.y, 0.0f);
            float a = fly_dot(ray, ray), b = fly_dot(ray, miss);
            float root = b * b - a * (fly_dot(miss, miss) - sphere.radius * sphere.radius);
            float depth = -center.z - (b + sqrtf(fabsf(root))) / a;
            keep_nearer(&pixels[y * view->width + x], depth, primitive, root >= 0.0f);
        }
    }
}

static void draw_part(const scan_job *job, int part, drawer *own)
{
    const fly_scan *scan = job->scan;
    const fly_geometry *geometry = scan->geometry;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        draw_mesh(job, m, part, own);
    }
    const fly_projection view = scan->view;
    fly_range range = fly_part_of(geometry->sphere_count, part, PARTS);
    for (size_t i = range.first; i < range.end; i++) {
        fly_sphere sphere = {fly_space_from_world(scan->space, geometry->spheres[i].center),
                             geometry->spheres[i].radius / scan->space->radius};
        if (own->marks_voxels) {
            fly_voxels_mark_sphere(own->voxels, sphere);
        }
        draw_sphere(&view, sphere, scan->first_primitives[geometry->mesh_count] + (uint32_t)i, own->pixels);
    }
}

static size_t pixel_count(const fly_scan *scan)
{
    return (size_t)scan->view.width * (size_t)scan->view.height;
}

static void draw(void *context, int item, int worker)
{
    (void)worker;
    scan_job *job = context;
    drawer *own = &job->drawers[item];
    for (size_t i = 0, count = pixel_count(job->scan); i < count; i++) {
        own->pixels[i] = FLY_NOTHING;
    }
    memset(own->voxels, 0, FLY_VOXEL_COUNT);
    for (int part; (part = atomic_fetch_add(&job->next_part, 1)) < PARTS;) {
        draw_part(job, part, own);
    }
}

static void merge(uint64_t *restrict pixels, uint8_t *restrict voxels, const drawer *other, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pixels[i] = other->pixels[i] < pixels[i] ? other->pixels[i] : pixels[i];
    }
    const uint8_t *restrict more = other->voxels;
    for (size_t i = 0; i < FLY_VOXEL_COUNT; i++) {
        voxels[i] |= more[i];
    }
}

/* Fits the pixels to where the frame and the subject's sphere overlap. False if they do not. */
static bool fit_view(fly_projection *view, const fly_camera *camera, const fly_space *space, float radius, int size)
{
    view->eye = fly_space_from_world(space, camera->position);
    view->orthographic = camera->orthographic;
    float half_height = fly_camera_half_height(camera) / (camera->orthographic ? space->radius : 1.0f);
    float across[2], up[2];
    sphere_span(-view->eye.x, view->eye.z, radius, view->orthographic, across);
    sphere_span(-view->eye.y, view->eye.z, radius, view->orthographic, up);
    float left = fly_maxf(across[0], -half_height * camera->aspect), top = fly_minf(up[1], half_height);
    float width = fly_minf(across[1], half_height * camera->aspect) - left;
    float height = top - fly_maxf(up[0], -half_height);
    if (!(width > 0.0f && height > 0.0f)) {
        return false;
    }
    float scale = (float)size / fly_maxf(width, height);
    view->scale[0] = scale;
    view->scale[1] = -scale;
    view->offset[0] = -left * scale - 0.5f;
    view->offset[1] = top * scale - 0.5f;
    view->width = fly_maxi((int)(width * scale + 0.5f), 1);
    view->height = fly_maxi((int)(height * scale + 0.5f), 1);
    return true;
}

static void forget_surroundings(fly_scan *scan)
{
    for (int y = 0; y < scan->view.height; y++) {
        for (int x = 0; x < scan->view.width; x++) {
            fly_vec3 position = fly_view_position(&scan->view, (float)x, (float)y, fly_scan_depth(scan, x, y));
            if (!(fly_dot(position, position) <= 1.0f)) {
                scan->pixels[y * scan->view.width + x] = FLY_NOTHING;
            }
        }
    }
}

fly_result fly_scan_create(fly_scan *scan, const fly_geometry *geometry, const fly_camera *camera,
                           const fly_space *space, int size, const fly_kernels *kernels, fly_workers workers,
                           fly_arena *arena, fly_error *error)
{
    *scan = (fly_scan){.geometry = geometry, .space = space};
    if (!fit_view(&scan->view, camera, space, geometry->subject.kind == FLY_SUBJECT_ROOM ? INFINITY : 1.0f, size)) {
        return fly_fail(error, FLY_ERROR_GEOMETRY, "the camera sees nothing: the model is outside its view");
    }
    scan_job job = {.scan = scan, .kernels = kernels};
    int drawer_count = fly_mini((int)fly_worker_count(workers), MOST_DRAWERS);
    for (int i = 0; i < drawer_count; i++) {
        job.drawers[i].marks_voxels = geometry->subject.kind == FLY_SUBJECT_WHOLE;
        job.drawers[i].pixels = fly_arena_reserve(arena, pixel_count(scan), sizeof(uint64_t));
        job.drawers[i].voxels = fly_arena_reserve(arena, FLY_VOXEL_COUNT, 1);
    }
    scan->first_primitives = fly_arena_zeroed(arena, geometry->mesh_count + 1, sizeof(uint32_t));
    if (arena->failed) {
        return fly_no_memory(error);
    }
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        scan->first_primitives[m + 1] = scan->first_primitives[m] + (uint32_t)geometry->meshes[m].triangle_count;
    }
    fly_workers_run(workers, draw, &job, drawer_count);
    scan->pixels = job.drawers[0].pixels;
    scan->voxels = job.drawers[0].voxels;
    for (int i = 0; i < drawer_count; i++) {
        if (job.drawers[i].bad_index) {
            return fly_fail(error, FLY_ERROR_GEOMETRY, "a triangle uses a vertex that its mesh does not have");
        }
        if (i > 0) {
            merge(scan->pixels, scan->voxels, &job.drawers[i], pixel_count(scan));
        }
    }
    if (geometry->subject.kind == FLY_SUBJECT_PART) {
        forget_surroundings(scan);
    }
    return FLY_OK;
}

fly_hit fly_scan_hit(const fly_scan *scan, int x, int y, fly_vec3 *to_eye)
{
    uint32_t primitive = (uint32_t)scan->pixels[y * scan->view.width + x];
    size_t low = 0, high = scan->geometry->mesh_count;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (scan->first_primitives[middle] <= primitive) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    float depth = fly_scan_depth(scan, x, y);
    fly_vec3 position = fly_view_position(&scan->view, (float)x, (float)y, depth);
    *to_eye = scan->view.orthographic ? scan->space->back
                                      : fly_space_turn_out(scan->space, fly_unit(fly_sub(scan->view.eye, position)));
    return (fly_hit){
        .mesh = low == scan->geometry->mesh_count ? FLY_SPHERES : (uint32_t)low,
        .primitive = primitive - scan->first_primitives[low],
        .position = fly_space_to_world(scan->space, position),
        .footprint = 0.5f * fly_view_pixel_size(&scan->view, depth) * scan->space->radius,
    };
}
