#include "studio/render/cpu/tile_raster.h"

#include "core/shading/kernels.h"
#include "core/shading/wide.h"
#include "core/surface/mesh.h"
#include "core/surface/raster.h"
#include "studio/scene/scene.h"

enum {
    SPAN = FLY_TILE_SPAN,
    STRIDE = (SPAN + 2 * FLY_LANES - 2) / FLY_LANES * FLY_LANES,
    AREA = SPAN * STRIDE,
    NOTHING = -1
};
enum { MOST_PRIMITIVES = 2 * FLY_TILE_PIXELS, MOST_FILLED = 50 * FLY_TILE_PIXELS };

#define SLACK 1e-5f /* closes cracks. One that is left only makes its pixel an edge, which is traced */

_Static_assert(FLY_LANES == 4, "the steps below are written out");

static const fly_wide steps = {0.0f, 1.0f, 2.0f, 3.0f};

/* A primitive that has been drawn. */
typedef struct drawn {
    fly_primitive primitive;
    fly_vec3 normal; /* a triangle's, by its winding */
} drawn;

typedef struct canvas {
    const fly_scene *scene;
    const fly_lens *lens;
    fly_projection view;
    float depths[AREA], us[AREA], vs[AREA];
    int32_t nearest[AREA]; /* among those that are drawn, or NOTHING */
    size_t filled;         /* pixels, which is what it has cost */
    int32_t drawn_count;
    drawn drawn[MOST_PRIMITIVES];

    size_t queued;
    fly_primitive queue[FLY_TRIANGLE_BATCH];
    fly_triangle_batch batch;
} canvas;

/* Keeps the lanes that are inside and nearer, for the primitive that is being drawn. */
FLY_INLINE fly_mask keep_nearer(canvas *to, int at, fly_mask is_inside, fly_wide depth)
{
    const fly_wide before = fly_load(to->depths + at);
    const fly_mask wins = is_inside & (depth > 0.0f) & (depth < before);
    fly_store(to->depths + at, fly_select(wins, depth, before));
    fly_store_ints(to->nearest + at, (wins & to->drawn_count) | (~wins & *(const fly_mask *)(to->nearest + at)));
    return wins;
}

/* Whether one edge has all of the box on its outside. `side` makes the weights positive inside. */
static bool misses_box(const fly_triangle_batch *batch, size_t i, float side, int columns, int rows)
{
    bool misses = false;
    for (int k = 0; k < 3; k++) {
        misses |= side * batch->edges[k][2][i] + fly_maxf(side * batch->edges[k][0][i], 0.0f) * (float)(columns + 1) +
                      fly_maxf(side * batch->edges[k][1][i], 0.0f) * (float)(rows + 1) <
                  -fabsf(batch->edges[k][0][i]) - fabsf(batch->edges[k][1][i]);
    }
    return misses;
}

/* The back of a face is drawn a little further off, so that a front in the same place hides it. */
static void fill_triangle(canvas *to, size_t i, float push)
{
    const fly_triangle_batch *batch = &to->batch;
    const int left = batch->box[0][i], top = batch->box[1][i], columns = batch->box[2][i] - left,
              rows = batch->box[3][i] - top;
    fly_wide starts[3], per_group[3], per_row[3], depths[3];
    for (int k = 0; k < 3; k++) {
        starts[k] = batch->edges[k][2][i] + batch->edges[k][0][i] * steps;
        per_group[k] = fly_real(batch->edges[k][0][i] * FLY_LANES);
        per_row[k] = fly_real(batch->edges[k][1][i]);
        depths[k] = fly_real(batch->depths[k][i] * push);
    }
    to->filled += (size_t)((columns + FLY_LANES) * (rows + 1));
    for (int x = 0, group = 0; x <= columns; x += FLY_LANES, group++) {
        const fly_wide first[3] = {starts[0] + per_group[0] * (float)group, starts[1] + per_group[1] * (float)group,
                                   starts[2] + per_group[2] * (float)group};
        const fly_mask is_in_box = steps <= (float)(columns - x);
        fly_wide y = {0};
        for (int at = top * STRIDE + left + x, last = at + rows * STRIDE; at <= last; at += STRIDE, y += 1.0f) {
            const fly_wide a = first[0] + per_row[0] * y, b = first[1] + per_row[1] * y, c = first[2] + per_row[2] * y;
            const fly_wide per_sum = 1.0f / (a + b + c), w = a * per_sum, u = b * per_sum, v = c * per_sum;
            const fly_mask wins = keep_nearer(to, at, is_in_box & (fly_min(w, fly_min(u, v)) >= -SLACK),
                                              w * depths[0] + u * depths[1] + v * depths[2]);
            fly_store(to->us + at, fly_select(wins, u, fly_load(to->us + at)));
            fly_store(to->vs + at, fly_select(wins, v, fly_load(to->vs + at)));
        }
    }
}

static void draw_triangle(canvas *to, size_t i)
{
    const fly_triangle_batch *batch = &to->batch;
    fly_vec3 seen[3];
    for (int k = 0; k < 3; k++) {
        seen[k] = fly_v3(batch->corners[k][0][i], batch->corners[k][1][i], batch->corners[k][2][i]);
    }
    const fly_vec3 normal = fly_cross(fly_sub(seen[1], seen[0]), fly_sub(seen[2], seen[0]));
    const bool winds_away = (to->view.orthographic ? -normal.z : fly_dot(normal, seen[0])) > 0.0f;
    const fly_part *part = FLY_AT(to->scene->parts, fly_part, to->queue[i].mesh);
    const bool is_back = winds_away != part->is_mirrored;
    const int columns = batch->box[2][i] - batch->box[0][i], rows = batch->box[3][i] - batch->box[1][i];
    if ((is_back && part->shape->sides != FLY_TWO_SIDED) ||
        (columns * rows > 64 && misses_box(batch, i, winds_away ? 1.0f : -1.0f, columns, rows))) {
        return;
    }
    fill_triangle(to, i, is_back && part->material->thickness == 0.0f ? 1.0f + FLY_COINCIDENT : 1.0f);
    to->drawn[to->drawn_count++] = (drawn){to->queue[i], normal};
}

static void draw_queue(canvas *to)
{
    const size_t padded = fly_round_up(to->queued, FLY_BLOCK);
    for (size_t i = 0; i < padded; i++) {
        const fly_primitive triangle = to->queue[MIN(i, to->queued - 1)];
        const fly_mesh *mesh = &to->scene->geometry.meshes[triangle.mesh];
        for (size_t k = 0; k < 3; k++) {
            const fly_vec3 corner = fly_mesh_vertex(mesh, mesh->indices[3 * (size_t)triangle.index + k]);
            to->batch.corners[k][0][i] = corner.x, to->batch.corners[k][1][i] = corner.y,
            to->batch.corners[k][2][i] = corner.z;
        }
    }
    fly_kernels_at(0)->project(&to->view, &to->batch, padded);
    for (size_t i = 0; i < to->queued; i++) {
        if (to->batch.may_cover[i]) {
            draw_triangle(to, i);
        }
    }
    to->queued = 0;
}

static int first_after(float place)
{
    return (int)fly_clampf(place + 1.0f, 0.0f, SPAN);
}

/* Measured from where each ray crosses the centre's depth, which keeps small spheres precise. */
static void draw_sphere(canvas *to, fly_primitive primitive)
{
    const fly_projection *view = &to->view;
    const fly_sphere sphere = to->scene->geometry.spheres[primitive.index];
    const fly_vec3 center = fly_space_from_world(&to->lens->axes, sphere.center);
    float across[2], up[2];
    fly_sphere_span(center.x, -center.z, sphere.radius, view->orthographic, across);
    fly_sphere_span(center.y, -center.z, sphere.radius, view->orthographic, up);
    const int left = first_after(across[0] * view->scale[0] + view->offset[0]),
              right = first_after(across[1] * view->scale[0] + view->offset[0]),
              top = first_after(up[1] * view->scale[1] + view->offset[1]),
              bottom = first_after(up[0] * view->scale[1] + view->offset[1]);
    const float pixel = to->lens->pixel, slant = view->orthographic ? 0.0f : 1.0f,
                w = view->orthographic ? 1.0f : -center.z;
    to->filled += (size_t)((right - left) * (bottom - top));
    for (int y = top; y < bottom; y++) {
        const float side_y = (view->offset[1] - (float)y) * pixel, ray_y = side_y * slant,
                    miss_y = side_y * w - center.y;
        for (int x = left; x < right; x += FLY_LANES) {
            const fly_wide side_x = (steps + ((float)x - view->offset[0])) * pixel, ray_x = side_x * slant,
                           miss_x = side_x * w - center.x;
            const fly_wide a = ray_x * ray_x + (ray_y * ray_y + 1.0f), b = ray_x * miss_x + ray_y * miss_y;
            const fly_wide square = b * b - a * (miss_x * miss_x + (miss_y * miss_y - sphere.radius * sphere.radius));
            keep_nearer(to, y * STRIDE + x, square >= 0.0f, -center.z - (b + fly_root(fly_abs(square))) / a);
        }
    }
    to->drawn[to->drawn_count++] = (drawn){.primitive = primitive};
}

static fly_projection projection_of(const fly_render_tile *tile, const fly_lens *lens)
{
    fly_projection view = {.scale = {1.0f / lens->pixel, -1.0f / lens->pixel},
                           .offset = {lens->middle[0] - 0.5f - (float)(tile->left - FLY_TILE_BORDER),
                                      lens->middle[1] - 0.5f - (float)(tile->top - FLY_TILE_BORDER)},
                           .orthographic = lens->orthographic,
                           .width = SPAN,
                           .height = SPAN};
    const fly_vec3 axes[3] = {lens->axes.right, lens->axes.up, lens->axes.back};
    for (int k = 0; k < 3; k++) {
        const float row[4] = {axes[k].x, axes[k].y, axes[k].z, -fly_dot(axes[k], lens->axes.center)};
        memcpy(view.to_space[k], row, sizeof row);
    }
    return view;
}

static bool draw_bin(canvas *to, const fly_bin *bin)
{
    for (int i = 0; i < AREA; i++) {
        to->depths[i] = INFINITY, to->us[i] = to->vs[i] = 0.0f, to->nearest[i] = NOTHING;
    }
    to->filled = to->queued = 0, to->drawn_count = 0;
    for (int part = 0; part < FLY_BIN_PARTS; part++) {
        for (guint i = 0; bin->parts[part] && i < bin->parts[part]->len && to->filled <= MOST_FILLED; i++) {
            const fly_primitive primitive = g_array_index(bin->parts[part], fly_primitive, i);
            if (primitive.mesh == FLY_SPHERES) {
                draw_sphere(to, primitive);
                continue;
            }
            to->queue[to->queued++] = primitive;
            if (to->queued == FLY_TRIANGLE_BATCH) {
                draw_queue(to);
            }
        }
    }
    draw_queue(to);
    return to->filled <= MOST_FILLED;
}

static inline fly_intersection hit_at(const canvas *from, int at, const fly_ray *ray)
{
    const drawn *nearest = &from->drawn[from->nearest[at]];
    const float distance = from->depths[at] / -fly_dot(ray->direction, from->lens->axes.back);
    const fly_vec3 position = fly_along(ray->origin, ray->direction, distance);
    const fly_vec3 normal = nearest->primitive.mesh == FLY_SPHERES
                                ? fly_sub(position, from->scene->geometry.spheres[nearest->primitive.index].center)
                                : fly_space_turn_out(&from->lens->axes, nearest->normal);
    return (fly_intersection){
        {nearest->primitive.mesh, nearest->primitive.index, from->us[at], from->vs[at], position, 0.0f},
        distance,
        fly_unit(normal)};
}

bool fly_render_tile_rasterize(const fly_render_tile *tile, const fly_bin *bin, const fly_tracer *tracer,
                               const fly_lens *lens, const uint16_t *pixels, const fly_ray *rays, size_t count,
                               fly_intersection *hits)
{
    if (fly_bin_size(bin) > MOST_PRIMITIVES) {
        return false;
    }
    g_autofree canvas *to = g_new(canvas, 1);
    to->scene = fly_tracer_scene(tracer), to->lens = lens, to->view = projection_of(tile, lens);
    if (!draw_bin(to, bin)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const int at = pixels[i] / SPAN * STRIDE + pixels[i] % SPAN;
        hits[i] = to->nearest[at] == NOTHING ? (fly_intersection){.distance = INFINITY} : hit_at(to, at, &rays[i]);
    }
    fly_tracer_pass_holes(tracer, rays, count, hits);
    return true;
}
