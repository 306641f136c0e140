#include "core/surface/raster.h"

#include "core/surface/mesh.h"
#include "core/surface/space.h"
#include "core/surface/voxels.h"

FLY_SMALL void keep_nearer(uint64_t *pixel, float depth, uint32_t primitive, bool inside)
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
    if (fly_greatest_index(indices, 3 * count) >= mesh->vertex_count) {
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

static void draw_batch(const fly_triangle_batch *batch, size_t count, uint32_t first_primitive, int width,
                       fly_canvas *canvas)
{
    uint8_t covering[FLY_TRIANGLE_BATCH] = {0}, *voxels = canvas->voxels;
    size_t covering_count = 0;
    for (size_t i = 0; i < count; i++) {
        covering[covering_count] = (uint8_t)i;
        covering_count += batch->may_cover[i] != 0;
        if (!voxels) {
            continue;
        }
        if (batch->voxel[i] >= 0 && !canvas->surroundings) {
            fly_voxels_mark(voxels, batch->voxel[i]);
            continue;
        }
        fly_vec3 corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = fly_v3(batch->corners[k][0][i], batch->corners[k][1][i], batch->corners[k][2][i]);
        }
        if (canvas->surroundings) {
            fly_surroundings_mark_triangle(canvas->surroundings, voxels, corners[0], corners[1], corners[2]);
        } else {
            fly_voxels_mark_triangle(voxels, corners);
        }
    }
    for (size_t i = 0; i < covering_count; i++) {
        draw_triangle(batch, covering[i], first_primitive + covering[i], width, canvas->pixels);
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

static void draw_mesh(const fly_scan *scan, size_t m, int part, fly_canvas *canvas)
{
    const fly_mesh *mesh = &scan->geometry->meshes[m];
    fly_range range = fly_share_of(mesh->triangle_count, m, part, FLY_SCAN_PARTS);
    const bool is_glass = mesh->see_through && canvas->glass && mesh->material.transmission > 0.0f;
    if (range.first == range.end || (mesh->see_through && !is_glass)) {
        return;
    }
    fly_projection view = project_mesh(scan, mesh);
    _Alignas(64) fly_triangle_batch batch;
    for (size_t first = range.first; first < range.end; first += FLY_TRIANGLE_BATCH) {
        size_t count = range.end - first < FLY_TRIANGLE_BATCH ? range.end - first : FLY_TRIANGLE_BATCH;
        if (!gather(mesh, first, count, &batch)) {
            canvas->bad_index = true;
            return;
        }
        scan->kernels->project(&view, &batch, fly_round_up(count, FLY_BLOCK));
        draw_batch(&batch, count, scan->first_primitives[m] + (uint32_t)first, view.width,
                   is_glass ? &(fly_canvas){.pixels = canvas->glass} : canvas);
    }
}

void fly_sphere_span(float across, float depth, float radius, bool orthographic, float span[2])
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
    fly_sphere_span(center.x, -center.z, sphere.radius, view->orthographic, across);
    fly_sphere_span(center.y, -center.z, sphere.radius, view->orthographic, up);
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

void fly_draw_part(const fly_scan *scan, int part, fly_canvas *canvas)
{
    const fly_geometry *geometry = scan->geometry;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        draw_mesh(scan, m, part, canvas);
    }
    const fly_projection view = scan->view;
    fly_range range = fly_part_of(geometry->sphere_count, part, FLY_SCAN_PARTS);
    for (size_t i = range.first; i < range.end; i++) {
        fly_sphere sphere = {fly_space_from_world(scan->space, geometry->spheres[i].center),
                             geometry->spheres[i].radius / scan->space->radius};
        if (canvas->surroundings) {
            fly_surroundings_mark_sphere(canvas->surroundings, canvas->voxels, sphere);
        } else if (canvas->voxels) {
            fly_voxels_mark_sphere(canvas->voxels, sphere);
        }
        draw_sphere(&view, sphere, scan->first_primitives[geometry->mesh_count] + (uint32_t)i, canvas->pixels);
    }
}
