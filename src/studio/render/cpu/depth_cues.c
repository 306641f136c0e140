/* Rays through the corners of the pixels find where the depth or the normal jumps. Bisection then places each jump
 * within its pixel, and tells it from a steep slope. The outline joins those places, so it is as smooth as a drawn
 * line. Its weight grows steadily with the jump, so no line switches on or off between the frames of a film. */
#include "firefly/studio/depth_cues.h"

#include "core/base/error.h"
#include "core/base/vec.h"
#include "core/surface/mesh.h"
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"
#include "studio/render/overlay.h"
#include "studio/scene/model/color.h"
#include "studio/scene/scene.h"

enum { TILE = 64, BATCH = 64, BISECTIONS = 6, MOST_LAYERS = 16, SUBSAMPLES = 4 };

/* Jumps in depth, in widths of the line at that depth, that get no line and a full one. */
#define LEAST_JUMP 2.0f
#define FULL_JUMP 8.0f

#define OUTSET                                                                                                         \
    0.5f /* of its radius: a line lies mostly beside the near surface, so that thin things keep their colour */

#define NOTHING 1e30f    /* the depth of the background */
#define FADE_START 0.2f  /* of the subject's depth */
#define MOST_FADE 0.62f  /* at its far end */
#define LEAST_DEPTH 0.5f /* in the world: the relief of a flat thing is not spread over the whole fade */

/* The cosines of the angles between normals at which a crease gets no line and a full one, which is the thinner. */
#define LEAST_CREASE 0.86f
#define FULL_CREASE 0.7f
#define CREASE_WIDTH 0.6f

/* The corners lie a little off those of the pixels, or a row of rays might run down the seam of a symmetric mesh. */
#define OFF_GRID 0.0137f

/* A veil has an outline, and so has what is seen through it. The solid surface also has creases. */
enum { SEE_THROUGH, SOLID, CREASE, LAYER_COUNT };

struct fly_depth_cues {
    fly_depth_cue_options options;
    uint16_t *fades; /* for each pixel. Either may be NULL */
    uint8_t *ink;
};

typedef struct tracing {
    fly_depth_cues *cues;
    const fly_tracer *tracer;
    const fly_scene *scene;
    fly_lens lens;
    float fade_from, fade_to; /* depths */
    bool has_creases;         /* a molecule's are only where its atoms and ribbons meet, and would be clutter */
    int border, tiles_across;
} tracing;

typedef struct point {
    float x, y;
} point;

/* What one ray finds. */
typedef struct probe {
    point at;
    float depths[CREASE];        /* of the first surface, and of the first solid one */
    float darkness[LAYER_COUNT]; /* of each layer's line */
    fly_vec3 normal;             /* of the solid surface, if it has creases */
    float coverage, fade;        /* the fade is weighted by the coverage */
} probe;

/* Two probes between which one layer's depth, or normal, jumps. */
typedef struct jump {
    probe near, far;
    int edge; /* of the tile's grid: twice its first corner, plus 1 if it runs down */
} jump;

typedef struct tile {
    int left, top, width, height;
    int columns, rows; /* of corners, with the border */
    probe *corners;
} tile;

static float fade_at(const tracing *trace, float depth)
{
    return trace->cues->fades
               ? MOST_FADE * fly_clampf((depth - trace->fade_from) / (trace->fade_to - trace->fade_from), 0.0f, 1.0f)
               : 0.0f;
}

/* Returns whether the ray goes on. Glass that refracts or scatters counts as solid, since it moves what is behind it.
 */
static bool add_hit(const tracing *trace, const fly_ray *ray, const fly_intersection *found, probe *into)
{
    const uint32_t mesh = found->hit.mesh;
    const fly_model_material *material =
        mesh == FLY_SPHERES ? NULL : FLY_AT(trace->scene->parts, fly_part, mesh)->material;
    const fly_opacity opacity = fly_scene_opacity(trace->scene, &found->hit);
    const bool is_veil = material && material->is_veil,
               is_clear = material && material->thickness == 0.0f && material->factors.roughness < 0.2f;
    const float alpha = opacity.alpha * (1.0f - (is_clear ? 0.8f * opacity.transmission : 0.0f)),
                depth = -fly_space_from_world(&trace->lens.axes, found->hit.position).z, left = 1.0f - into->coverage,
                fade = fade_at(trace, depth),
                darkness = fly_scene_mesh_is_backdrop(trace->scene, mesh) ? 0.0f : 1.0f - fade;
    const bool is_solid = !is_veil && alpha > 0.5f;
    if (into->depths[SEE_THROUGH] == NOTHING) {
        into->depths[SEE_THROUGH] = depth;
        into->darkness[SEE_THROUGH] = is_solid ? 0.0f : darkness * (is_veil ? sqrtf(alpha) : opacity.alpha);
    }
    if (is_solid) {
        into->depths[SOLID] = depth;
        into->darkness[SOLID] = darkness * left;
    }
    if (is_solid && material && trace->has_creases) {
        into->darkness[CREASE] = into->darkness[SOLID];
        into->normal =
            fly_geometry_point(&trace->scene->geometry, &found->hit, fly_scale(ray->direction, -1.0f)).normal;
    }
    const float share = left * (is_solid  ? 1.0f
                                : is_veil ? fly_slanted_opacity(alpha, fabsf(fly_dot(found->normal, ray->direction)))
                                          : alpha);
    into->coverage += share;
    into->fade += share * fade;
    return !is_solid;
}

/* Each probe has its place set, and gets the rest. */
static void trace_probes(const tracing *trace, probe *probes, size_t count)
{
    for (size_t first = 0; first < count; first += BATCH) {
        fly_ray rays[BATCH];
        fly_intersection found[BATCH];
        probe *live[BATCH];
        size_t live_count = MIN(count - first, BATCH);
        for (size_t i = 0; i < live_count; i++) {
            live[i] = &probes[first + i];
            *live[i] = (probe){live[i]->at, .depths = {NOTHING, NOTHING}};
            rays[i] = fly_lens_ray(&trace->lens, live[i]->at.x, live[i]->at.y);
        }
        for (int layer = 0; live_count > 0 && layer < MOST_LAYERS; layer++) {
            fly_tracer_intersect(trace->tracer, rays, live_count, found);
            size_t kept = 0;
            for (size_t i = 0; i < live_count; i++) {
                if (found[i].distance < INFINITY && add_hit(trace, &rays[i], &found[i], live[i])) {
                    live[kept] = live[i];
                    rays[kept++] = (fly_ray){fly_along(found[i].hit.position, rays[i].direction, 5e-5f),
                                             rays[i].direction, INFINITY};
                }
            }
            live_count = kept;
        }
    }
}

/* From 0 to 1, of the line's full width. */
static float weight_of(const tracing *trace, const jump *step, int layer)
{
    if (layer == CREASE) {
        return step->near.darkness[CREASE] * step->far.darkness[CREASE] > 0.0f
                   ? CREASE_WIDTH *
                         fly_smoothstep(LEAST_CREASE, FULL_CREASE, fly_dot(step->near.normal, step->far.normal))
                   : 0.0f;
    }
    const float near = step->near.depths[layer], gap = step->far.depths[layer] - near,
                width = trace->cues->options.line_width * fly_lens_footprint(&trace->lens, near);
    return gap > 0.0f ? fly_smoothstep(LEAST_JUMP, FULL_JUMP, gap / width) : 0.0f;
}

static jump jump_between(const probe *a, const probe *b, int edge, int layer)
{
    return a->depths[MIN(layer, SOLID)] < b->depths[MIN(layer, SOLID)] ? (jump){*a, *b, edge} : (jump){*b, *a, edge};
}

static float difference(const probe *a, const probe *b, int layer)
{
    return layer == CREASE ? fly_distance(a->normal, b->normal) : fabsf(a->depths[layer] - b->depths[layer]);
}

static point middle_of(const jump *step)
{
    return (point){0.5f * (step->near.at.x + step->far.at.x), 0.5f * (step->near.at.y + step->far.at.y)};
}

static GArray *list_jumps(const tracing *trace, const tile *area, int layer)
{
    GArray *jumps = g_array_new(FALSE, FALSE, sizeof(jump));
    for (int i = 0; i < area->columns * area->rows; i++) {
        for (int down = 0; down < 2; down++) {
            const bool has_next = down ? i / area->columns + 1 < area->rows : (i + 1) % area->columns > 0;
            const probe *here = &area->corners[i], *next = has_next ? here + (down ? area->columns : 1) : here;
            if (here->darkness[layer] + next->darkness[layer] > 0.0f) {
                const jump step = jump_between(here, next, 2 * i + down, layer);
                g_array_append_vals(jumps, &step, weight_of(trace, &step, layer) > 0.0f);
            }
        }
    }
    return jumps;
}

/* Keeps the half with more of the jump. A slope's share shrinks until it is dropped, and an edge's does not. */
static void bisect(const tracing *trace, GArray *jumps, int layer)
{
    g_autofree probe *middles = g_new(probe, jumps->len);
    jump *steps = (jump *)jumps->data;
    for (guint i = 0; i < jumps->len; i++) {
        middles[i].at = middle_of(&steps[i]);
    }
    trace_probes(trace, middles, jumps->len);
    guint kept = 0;
    for (guint i = 0; i < jumps->len; i++) {
        const bool is_near =
            difference(&middles[i], &steps[i].near, layer) < difference(&middles[i], &steps[i].far, layer);
        steps[kept] = jump_between(&middles[i], is_near ? &steps[i].far : &steps[i].near, steps[i].edge, layer);
        kept += weight_of(trace, &steps[kept], layer) > 0.0f;
    }
    g_array_set_size(jumps, kept);
}

/* With round ends. A pixel gets the share of it that the line covers, even if that is the thinner. */
static void draw_line(const tracing *trace, const tile *area, point from, point to, float radius, float darkness)
{
    const float dx = to.x - from.x, dy = to.y - from.y, per_square = 1.0f / (dx * dx + dy * dy + 1e-12f);
    const int left = MAX((int)floorf(fly_minf(from.x, to.x) - radius), area->left),
              right = MIN((int)ceilf(fly_maxf(from.x, to.x) + radius), area->left + area->width),
              top = MAX((int)floorf(fly_minf(from.y, to.y) - radius), area->top),
              bottom = MIN((int)ceilf(fly_maxf(from.y, to.y) + radius), area->top + area->height);
    for (int y = top; y < bottom; y++) {
        uint8_t *row = trace->cues->ink + (size_t)y * (size_t)trace->cues->options.width;
        for (int x = left; x < right; x++) {
            const float px = (float)x + 0.5f - from.x, py = (float)y + 0.5f - from.y,
                        along = fly_clampf((px * dx + py * dy) * per_square, 0.0f, 1.0f), ox = px - along * dx,
                        oy = py - along * dy, distance = sqrtf(ox * ox + oy * oy),
                        share = fly_clampf(0.5f + radius - distance, 0.0f, 1.0f) -
                                fly_clampf(0.5f - radius - distance, 0.0f, 1.0f);
            row[x] = MAX(row[x], (uint8_t)(share * darkness * UINT8_MAX + 0.5f));
        }
    }
}

/* Across the line, from its near side to its far one. Two jumps that are almost in one place give only a rough idea. */
static point outward_at(const jump *step, const jump *other)
{
    const point from = middle_of(step), to = middle_of(other),
                own = {step->far.at.x - step->near.at.x, step->far.at.y - step->near.at.y};
    point across = {to.y - from.y, from.x - to.x};
    if (fabsf(across.x) + fabsf(across.y) < 0.1f) {
        across = (point){own.x + other->far.at.x - other->near.at.x, own.y + other->far.at.y - other->near.at.y};
    }
    const float scale = copysignf(1.0f / sqrtf(across.x * across.x + across.y * across.y + 1e-12f),
                                  across.x * own.x + across.y * own.y);
    return (point){across.x * scale, across.y * scale};
}

/* As in marching squares, the jumps on a pixel's sides are joined within it. */
static void join_jumps(const tracing *trace, const tile *area, const jump *const *jumps, int count, int layer)
{
    point center = {0.0f, 0.0f};
    for (int k = 0; k < count; k++) {
        const point at = middle_of(jumps[k]);
        center = (point){center.x + at.x / (float)count, center.y + at.y / (float)count};
    }
    for (int k = 0; k < count; k++) {
        const float radius = 0.5f * trace->cues->options.line_width * weight_of(trace, jumps[k], layer),
                    outset = layer == CREASE ? 0.0f : OUTSET * radius;
        const point at = middle_of(jumps[k]), outward = outward_at(jumps[k], jumps[count == 2 ? 1 - k : k]),
                    shift = {outset * outward.x, outset * outward.y};
        draw_line(trace, area, (point){at.x + shift.x, at.y + shift.y}, (point){center.x + shift.x, center.y + shift.y},
                  radius, jumps[k]->near.darkness[layer]);
    }
}

static void draw_outline(const tracing *trace, const tile *area, int layer)
{
    g_autoptr(GArray) jumps = list_jumps(trace, area, layer);
    for (int i = 0; i < BISECTIONS && jumps->len > 0; i++) {
        bisect(trace, jumps, layer);
    }
    if (jumps->len == 0) {
        return;
    }
    g_autofree const jump **by_edge = g_new0(const jump *, 2 * (size_t)area->columns * (size_t)area->rows);
    for (guint i = 0; i < jumps->len; i++) {
        by_edge[FLY_AT(jumps, jump, i)->edge] = FLY_AT(jumps, jump, i);
    }
    for (int i = 0; i < area->columns * (area->rows - 1); i++) {
        const int sides[4] = {2 * i, 2 * i + 1, 2 * (i + 1) + 1, 2 * (i + area->columns)};
        const jump *found[4];
        int count = 0;
        for (int k = 0; k < 4 && (i + 1) % area->columns > 0; k++) {
            found[count] = by_edge[sides[k]];
            count += found[count] != NULL;
        }
        join_jumps(trace, area, found, count, layer);
    }
}

/* Of what covers the pixel, leaving out the background. `spread` gets the range of the probes' own fades. */
static float mean_fade(const probe *probes, int count, float *spread)
{
    float fade = 0.0f, coverage = 1e-9f, least = 1.0f, most = 0.0f;
    for (const probe *one = probes; one < probes + count; one++) {
        if (one->coverage > 0.0f) {
            fade += one->fade, coverage += one->coverage;
            least = fly_minf(least, one->fade / one->coverage), most = fly_maxf(most, one->fade / one->coverage);
        }
    }
    *spread = most - least;
    return fade / coverage;
}

/* A pixel in which near meets far gets more rays. */
static void find_fades(const tracing *trace, const tile *area)
{
    for (int i = 0; i < area->width * area->height; i++) {
        const int column = i % area->width, row = i / area->width;
        const probe *corner = &area->corners[(row + trace->border) * area->columns + column + trace->border];
        probe probes[SUBSAMPLES * SUBSAMPLES];
        probes[0] = corner[0], probes[1] = corner[1];
        probes[2] = corner[area->columns], probes[3] = corner[area->columns + 1];
        float spread, fade = mean_fade(probes, 4, &spread);
        if (spread > 0.03f) {
            for (int k = 0; k < SUBSAMPLES * SUBSAMPLES; k++) {
                const int across = k % SUBSAMPLES, down = k / SUBSAMPLES;
                probes[k].at = (point){corner->at.x + ((float)across + 0.5f) / SUBSAMPLES,
                                       corner->at.y + ((float)down + 0.5f) / SUBSAMPLES};
            }
            trace_probes(trace, probes, FLY_COUNT(probes));
            fade = mean_fade(probes, SUBSAMPLES * SUBSAMPLES, &spread);
        }
        trace->cues
            ->fades[(size_t)(area->top + row) * (size_t)trace->cues->options.width + (size_t)(area->left + column)] =
            (uint16_t)(fade * UINT16_MAX);
    }
}

/* Now and then a ray slips between two triangles, which would leave a dot. So a lone deep one is traced again. */
static void mend_cracks(const tracing *trace, const tile *area)
{
    for (int y = 1; y + 1 < area->rows; y++) {
        for (int x = 1; x + 1 < area->columns; x++) {
            probe *here = &area->corners[y * area->columns + x];
            const probe *const round[4] = {here - 1, here + 1, here - area->columns, here + area->columns};
            for (int layer = 0; layer < CREASE; layer++) {
                int nearer = 0;
                while (nearer < 4 && round[nearer]->depths[layer] < here->depths[layer] - 1e-3f) {
                    nearer++;
                }
                if (nearer == 4) {
                    here->at.x += 2.0f * OFF_GRID, here->at.y -= 2.0f * OFF_GRID;
                    trace_probes(trace, here, 1);
                }
            }
        }
    }
}

static void trace_tile(void *context, int item, int worker)
{
    (void)worker;
    const tracing *trace = context;
    const fly_depth_cues *cues = trace->cues;
    tile area = {.left = item % trace->tiles_across * TILE, .top = item / trace->tiles_across * TILE};
    area.width = MIN(TILE, cues->options.width - area.left), area.height = MIN(TILE, cues->options.height - area.top);
    area.columns = area.width + 2 * trace->border + 1, area.rows = area.height + 2 * trace->border + 1;
    const int count = area.columns * area.rows;
    g_autofree probe *corners = area.corners = g_new0(probe, (size_t)count);
    for (int i = 0; i < count; i++) {
        const int x = area.left - trace->border + i % area.columns, y = area.top - trace->border + i / area.columns;
        corners[i].at = (point){(float)x + OFF_GRID, (float)y + 0.7f * OFF_GRID};
    }
    trace_probes(trace, corners, (size_t)count);
    mend_cracks(trace, &area);
    for (int layer = 0; cues->ink && layer < LAYER_COUNT; layer++) {
        draw_outline(trace, &area, layer);
    }
    if (cues->fades) {
        find_fades(trace, &area);
    }
}

static void extend_range(const tracing *trace, fly_vec3 center, float radius, float range[2])
{
    const float depth = -fly_space_from_world(&trace->lens.axes, center).z;
    range[0] = fly_minf(range[0], depth - radius), range[1] = fly_maxf(range[1], depth + radius);
}

/* By all of the subject, and not by what shows of it, which would change by fits and starts in a film. */
static void find_fade_range(tracing *trace)
{
    const fly_geometry *geometry = &trace->scene->geometry;
    const fly_sphere region = geometry->subject.region;
    const bool is_part = geometry->subject.kind == FLY_SUBJECT_PART;
    float range[2] = {INFINITY, -INFINITY};
    extend_range(trace, region.center, is_part ? region.radius : 0.0f, range);
    for (size_t m = 0; !is_part && m < geometry->mesh_count; m++) {
        for (size_t v = 0; !geometry->meshes[m].is_scenery && v < geometry->meshes[m].vertex_count; v++) {
            extend_range(trace, fly_mesh_vertex(&geometry->meshes[m], v), 0.0f, range);
        }
    }
    for (size_t i = 0; !is_part && i < geometry->sphere_count; i++) {
        if (!fly_sphere_is_scenery(geometry, i)) {
            extend_range(trace, geometry->spheres[i].center, geometry->spheres[i].radius, range);
        }
    }
    const float near = fly_maxf(range[0], 0.0f), depth = fly_maxf(range[1] - near, is_part ? 1e-9f : LEAST_DEPTH);
    trace->fade_from = near + (is_part ? 0.5f : FADE_START) * depth; /* the focus lies at the middle, and stays clear */
    trace->fade_to = near + (is_part ? 1.5f : 1.0f) * depth;
}

fly_depth_cues *fly_depth_cues_create(const fly_tracer *tracer, const fly_camera *camera,
                                      const fly_depth_cue_options *options, fly_error *error)
{
    const int width = options->width, height = options->height;
    if (MIN(width, height) < 1 || MAX(width, height) > FLY_MAX_PICTURE_SIDE ||
        !(options->line_width >= 0.0f && options->line_width <= TILE)) {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "a picture's sides are from 1 to %d pixels, and an outline up to %d",
                      FLY_MAX_PICTURE_SIDE, TILE);
        return NULL;
    }
    if (fly_space_face(&(fly_space){0}, camera, error) != FLY_OK) {
        return NULL;
    }
    const size_t pixels = (size_t)width * (size_t)height;
    fly_depth_cues *cues = g_new(fly_depth_cues, 1);
    *cues = (fly_depth_cues){*options, options->fades ? g_new(uint16_t, pixels) : NULL,
                             options->line_width > 0.0f ? g_new0(uint8_t, pixels) : NULL};
    tracing trace = {cues,
                     tracer,
                     fly_tracer_scene(tracer),
                     fly_lens_of(camera, width, height),
                     .has_creases = options->line_width > 0.0f && !fly_tracer_scene(tracer)->model.molecule,
                     .border = 1 + (int)ceilf(0.5f * (1.0f + OUTSET) * options->line_width),
                     .tiles_across = (width + TILE - 1) / TILE};
    if (options->fades) {
        find_fade_range(&trace);
    }
    fly_workers_run(options->workers, trace_tile, &trace, trace.tiles_across * ((height + TILE - 1) / TILE));
    return cues;
}

void fly_depth_cues_destroy(fly_depth_cues *cues)
{
    if (cues) {
        g_free(cues->fades);
        g_free(cues->ink);
        g_free(cues);
    }
}

static void scale_alpha(const fly_picture *picture, size_t pixel, float factor)
{
    if (picture->format.is_deep) {
        uint16_t *alpha = (uint16_t *)picture->pixels + 4 * pixel + 3;
        *alpha = (uint16_t)lrintf((float)*alpha * factor);
    } else {
        uint8_t *alpha = (uint8_t *)picture->pixels + 4 * pixel + 3;
        *alpha = (uint8_t)lrintf((float)*alpha * factor);
    }
}

void fly_depth_cues_draw(const fly_depth_cues *cues, const fly_picture *picture, fly_vec3 background)
{
    const fly_vec3 shown = fly_displayed_color(background);
    for (int y = 0; y < MIN(cues->options.height, picture->format.height); y++) {
        for (int x = 0; x < MIN(cues->options.width, picture->format.width); x++) {
            const size_t at = (size_t)y * (size_t)cues->options.width + (size_t)x;
            const float fade = cues->fades ? (float)cues->fades[at] / UINT16_MAX : 0.0f;
            if (fade > 0.0f && picture->format.has_alpha) {
                scale_alpha(picture, (size_t)y * (size_t)picture->format.width + (size_t)x, 1.0f - fade);
            } else if (fade > 0.0f) {
                fly_blend_pixel(picture, x, y, shown, fade);
            }
            if (cues->ink && cues->ink[at] > 0) {
                fly_blend_pixel(picture, x, y, fly_splat(0.0f), (float)cues->ink[at] / UINT8_MAX);
            }
        }
    }
}
