#include "core/surface/scan.h"

#include "core/base/error.h"
#include "core/base/workers.h"
#include "core/surface/gbuffer.h"
#include "core/surface/mesh.h"
#include "core/surface/point.h"
#include "core/surface/raster.h"
#include "core/surface/space.h"
#include "core/surface/voxels.h"

static size_t pixel_count(const fly_scan *scan)
{
    return (size_t)scan->view.width * (size_t)scan->view.height;
}

/* Fits the pixels to where the frame and the subject's sphere overlap. False if they do not. */
static bool fit_view(fly_scan *scan, float radius)
{
    const fly_camera *camera = scan->camera;
    fly_projection *view = &scan->view;
    view->eye = fly_space_from_world(scan->space, camera->position);
    view->orthographic = camera->orthographic;
    float half_height = fly_camera_half_height(camera) / (camera->orthographic ? scan->space->radius : 1.0f);
    float across[2], up[2], size = FLY_VIEW_SIZE;
    fly_sphere_span(-view->eye.x, view->eye.z, radius, view->orthographic, across);
    fly_sphere_span(-view->eye.y, view->eye.z, radius, view->orthographic, up);
    float left = fly_maxf(across[0], -half_height * camera->aspect), top = fly_minf(up[1], half_height);
    float width = fly_minf(across[1], half_height * camera->aspect) - left;
    float height = top - fly_maxf(up[0], -half_height);
    if (!(width > 0.0f && height > 0.0f)) {
        return false;
    }
    if (scan->gbuffer) { /* finer pixels than its own would show steps */
        size = fly_clampf(fly_maxf(width, height) * (float)scan->gbuffer->height / (2.0f * half_height), 16.0f, size);
    }
    float scale = size / fly_maxf(width, height);
    view->scale[0] = scale;
    view->scale[1] = -scale;
    view->offset[0] = -left * scale - 0.5f;
    view->offset[1] = top * scale - 0.5f;
    view->width = fly_maxi((int)(width * scale + 0.5f), 1);
    view->height = fly_maxi((int)(height * scale + 0.5f), 1);
    scan->frame[0] = 2.0f * half_height * camera->aspect * scale;
    scan->frame[1] = 2.0f * half_height * scale;
    return true;
}

fly_result fly_scan_begin(fly_scan *scan, bool for_shadows, fly_arena *arena, fly_error *error)
{
    if (!fit_view(scan, scan->kind == FLY_SUBJECT_ROOM   ? INFINITY
                        : scan->kind == FLY_SUBJECT_PART ? scan->extent
                                                         : 1.0f)) {
        return fly_fail(error, FLY_ERROR_GEOMETRY, "the camera sees nothing: the model is outside its view");
    }
    scan->canvas_count = scan->gbuffer ? 1 : fly_mini((int)fly_worker_count(scan->workers), FLY_MOST_CANVASES);
    for (int i = 0; i < scan->canvas_count; i++) {
        bool has_surroundings = for_shadows && scan->kind != FLY_SUBJECT_WHOLE;
        scan->canvases[i] = (fly_canvas){
            .pixels = fly_arena_reserve(arena, pixel_count(scan), sizeof(uint64_t)),
            .voxels = for_shadows ? fly_arena_reserve(arena, FLY_VOXEL_COUNT, 1) : NULL,
            .surroundings = has_surroundings ? fly_arena_zeroed(arena, 1, sizeof(fly_surroundings)) : NULL,
            .glass = scan->with_glass && scan->kind == FLY_SUBJECT_WHOLE && !scan->gbuffer
                         ? fly_arena_reserve(arena, pixel_count(scan), sizeof(uint64_t))
                         : NULL,
        };
    }
    scan->pixels = scan->kind == FLY_SUBJECT_WHOLE ? scan->canvases[0].pixels
                                                   : fly_arena_reserve(arena, pixel_count(scan), sizeof(uint64_t));
    size_t mesh_count = scan->gbuffer ? 0 : scan->geometry->mesh_count;
    scan->first_primitives = fly_arena_zeroed(arena, mesh_count + 1, sizeof(uint32_t));
    if (arena->failed) {
        return fly_no_memory(error);
    }
    for (size_t m = 0; m < mesh_count; m++) {
        scan->first_primitives[m + 1] = scan->first_primitives[m] + (uint32_t)scan->geometry->meshes[m].triangle_count;
    }
    return FLY_OK;
}

static void draw(void *context, int item, int worker)
{
    (void)worker;
    fly_scan *scan = context;
    fly_canvas *canvas = &scan->canvases[item];
    if (scan->drawn_parts == 0) {
        for (size_t i = 0, count = pixel_count(scan); i < count; i++) {
            canvas->pixels[i] = FLY_NOTHING;
        }
        if (canvas->glass) {
            memcpy(canvas->glass, canvas->pixels, pixel_count(scan) * sizeof *canvas->glass);
        }
        if (canvas->voxels) {
            memset(canvas->voxels, 0, FLY_VOXEL_COUNT);
        }
    }
    for (int part; (part = atomic_fetch_add(&scan->next_part, 1)) < scan->last_part;) {
        if (scan->gbuffer) {
            fly_gbuffer_draw(scan, part, canvas);
        } else {
            fly_draw_part(scan, part, canvas);
        }
    }
}

bool fly_scan_draw(fly_scan *scan, int part_count)
{
    scan->last_part = fly_mini(scan->drawn_parts + part_count, FLY_SCAN_PARTS);
    atomic_store(&scan->next_part, scan->drawn_parts);
    fly_workers_run(scan->workers, draw, scan, scan->canvas_count);
    scan->drawn_parts = scan->last_part;
    return scan->drawn_parts == FLY_SCAN_PARTS;
}

static void merge_occluders(const fly_canvas *into, const fly_canvas *other)
{
    uint8_t *restrict voxels = into->voxels;
    const uint8_t *restrict more = other->voxels;
    for (size_t i = 0; voxels && i < FLY_VOXEL_COUNT; i++) {
        voxels[i] |= more[i];
    }
    for (size_t i = 0; into->surroundings && i < FLY_SURROUNDINGS_CELLS; i++) {
        into->surroundings->shells[i] |= other->surroundings->shells[i];
    }
}

static void merge_pixels(uint64_t *restrict pixels, const uint64_t *restrict others, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        pixels[i] = others[i] < pixels[i] ? others[i] : pixels[i];
    }
}

/* Leaves u and v at 0. */
static fly_hit hit_at(const fly_scan *scan, int x, int y, fly_vec3 *to_eye)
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
    *to_eye = fly_space_turn_out(scan->space, fly_view_to_eye(&scan->view, position));
    return (fly_hit){
        .mesh = low == scan->geometry->mesh_count ? FLY_SPHERES : (uint32_t)low,
        .primitive = primitive - scan->first_primitives[low],
        .position = fly_space_to_world(scan->space, position),
        .footprint = 0.5f * fly_view_pixel_size(&scan->view, depth) * scan->space->radius,
    };
}

static bool is_subject(const fly_scan *scan, int x, int y)
{
    if (scan->gbuffer) {
        fly_vec3 position = fly_view_position(&scan->view, (float)x, (float)y, fly_scan_depth(scan, x, y));
        return fly_gbuffer_is_subject(scan->gbuffer, (uint32_t)scan->pixels[y * scan->view.width + x]) &&
               fly_dot(position, position) <= 1.0f;
    }
    fly_vec3 to_eye;
    fly_hit hit = hit_at(scan, x, y, &to_eye);
    return fly_hit_is_subject(scan->geometry, &hit);
}

enum { BANDS = 8 };

typedef struct finishing {
    const fly_scan *scan;
    float *depths;
    fly_pixel_box boxes[BANDS];
} finishing;

static fly_pixel_box united(fly_pixel_box a, fly_pixel_box b)
{
    return (fly_pixel_box){fly_mini(a.left, b.left), fly_mini(a.top, b.top), fly_maxi(a.right, b.right),
                           fly_maxi(a.bottom, b.bottom)};
}

static void finish_row(const fly_scan *scan, int y, float *depths, fly_pixel_box *box)
{
    const fly_canvas *canvas = &scan->canvases[0];
    const size_t first = (size_t)y * (size_t)scan->view.width, end = first + (size_t)scan->view.width;
    for (int i = 1; i < scan->canvas_count; i++) {
        merge_pixels(canvas->pixels, scan->canvases[i].pixels, first, end);
        merge_pixels(canvas->glass, scan->canvases[i].glass, first, canvas->glass ? end : first);
    }
    for (size_t i = first; i < end; i++) {
        depths[i] = fly_pixel_depth(canvas->pixels[i]);
    }
    for (size_t i = first; (canvas->glass || scan->pixels != canvas->pixels) && i < end; i++) {
        /* Glass is seen where nothing else is, but still casts no shadow. */
        scan->pixels[i] = canvas->glass && depths[i] == INFINITY ? canvas->glass[i] : canvas->pixels[i];
    }
    int left = 0, right = scan->view.width;
    while (left < right && fly_scan_depth(scan, left, y) == INFINITY) {
        left++;
    }
    while (left < right && fly_scan_depth(scan, right - 1, y) == INFINITY) {
        right--;
    }
    *box = left < right ? united(*box, (fly_pixel_box){left, y, right, y + 1}) : *box;
    for (int x = left; scan->kind != FLY_SUBJECT_WHOLE && x < right; x++) {
        if (fly_scan_depth(scan, x, y) < INFINITY && !is_subject(scan, x, y)) {
            scan->pixels[first + (size_t)x] = FLY_NOTHING;
        }
    }
}

/* The last item is the occluders. */
static void finish_band(void *context, int band, int worker)
{
    (void)worker;
    finishing *job = context;
    const fly_scan *scan = job->scan;
    if (band == BANDS) {
        for (int i = 1; i < scan->canvas_count; i++) {
            merge_occluders(&scan->canvases[0], &scan->canvases[i]);
        }
        return;
    }
    job->boxes[band] = (fly_pixel_box){FLY_VIEW_SIZE, FLY_VIEW_SIZE, 0, 0};
    for (int y = scan->view.height * band / BANDS; y < scan->view.height * (band + 1) / BANDS; y++) {
        finish_row(scan, y, job->depths, &job->boxes[band]);
    }
}

fly_result fly_scan_finish(fly_scan *scan, float *depths, fly_error *error)
{
    for (int i = 0; i < scan->canvas_count; i++) {
        if (scan->canvases[i].bad_index) {
            return fly_fail(error, FLY_ERROR_GEOMETRY, "a triangle uses a vertex that its mesh does not have");
        }
    }
    finishing job = {.scan = scan};
    job.depths = depths;
    fly_workers_run(scan->workers, finish_band, &job, BANDS + 1);
    scan->covered = job.boxes[0];
    for (int band = 1; band < BANDS; band++) {
        scan->covered = united(scan->covered, job.boxes[band]);
    }
    return FLY_OK;
}

fly_vec3 fly_scan_normal(const fly_scan *scan, int x, int y)
{
    if (scan->gbuffer) {
        return fly_gbuffer_normal(scan, (uint32_t)scan->pixels[y * scan->view.width + x]);
    }
    fly_vec3 to_eye;
    fly_hit hit = hit_at(scan, x, y, &to_eye);
    return fly_space_turn_in(scan->space, fly_hit_complete(scan->geometry, &hit, to_eye));
}

fly_point fly_scan_point(const fly_scan *scan, int x, int y, fly_vec3 *to_eye, fly_vec3 *smooth_normal)
{
    const fly_geometry *geometry = scan->geometry;
    if (scan->gbuffer) {
        fly_point point = fly_gbuffer_point(scan, x, y, to_eye);
        *smooth_normal = point.normal;
        return point;
    }
    fly_hit hit = hit_at(scan, x, y, to_eye);
    fly_hit_complete(geometry, &hit, *to_eye);
    fly_point point = fly_geometry_point(geometry, &hit, *to_eye);
    *smooth_normal = point.normal;
    if (geometry->paint) {
        geometry->paint(geometry->paint_user, &hit, &point);
    }
    return point;
}
