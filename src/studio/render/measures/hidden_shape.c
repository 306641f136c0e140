/* Hidden shape and its guards, measured on finished pictures (docs/methods.md). */
#include "core/surface/mesh.h"
#include "core/surface/shape_pair.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"
#include "studio/scene/model/color.h"
#include "studio/scene/scene.h"

#include <string.h>

enum { LEVELS = 5, BLOTCH_LEVEL = 3 /* cells of 8 x 8 */ };

/* A cell is its normal, its depth, the soft mask's weight, then its L* in each frame. */
enum { DEPTH = 3, ATTENTION, LIGHTNESS };

typedef struct level {
    int width, height, frame_count;
    float cell_size; /* in pixels */
    float *cells;
} level;

static float *cell_at(const level *grid, int x, int y)
{
    return grid->cells + ((size_t)y * (size_t)grid->width + (size_t)x) * (size_t)(LIGHTNESS + grid->frame_count);
}

static float lightness_of(const fly_picture *picture, int x, int y, const float decoded[256])
{
    const uint8_t *rgb = (const uint8_t *)picture->pixels +
                         ((size_t)y * (size_t)picture->format.width + (size_t)x) * fly_pixel_size(picture->format);
    float luminance = fly_luminance(fly_v3(decoded[rgb[0]], decoded[rgb[1]], decoded[rgb[2]]));
    return luminance > 0.008856f ? 116.0f * cbrtf(luminance) - 16.0f : 903.3f * luminance;
}

static void trace_cells(const fly_tracer *tracer, const fly_camera *camera, const fly_lens *lens,
                        const fly_picture *pictures, const level *finest)
{
    const fly_geometry *geometry = &fly_tracer_scene(tracer)->geometry;
    float decoded[256];
    for (int i = 0; i < 256; i++) {
        decoded[i] = fly_linear_from_srgb((float)i / 255.0f);
    }
    g_autofree fly_ray *rays = g_new(fly_ray, (size_t)finest->width);
    g_autofree fly_intersection *intersections = g_new(fly_intersection, (size_t)finest->width);
    for (int y = 0; y < finest->height; y++) {
        for (int x = 0; x < finest->width; x++) {
            rays[x] = fly_lens_ray(lens, (float)x + 0.5f, (float)y + 0.5f);
        }
        fly_tracer_intersect(tracer, rays, (size_t)finest->width, intersections);
        for (int x = 0; x < finest->width; x++) {
            float *cell = cell_at(finest, x, y);
            bool is_subject =
                intersections[x].distance < INFINITY && fly_hit_is_subject(geometry, &intersections[x].hit);
            cell[DEPTH] =
                is_subject ? -intersections[x].distance * fly_dot(rays[x].direction, lens->axes.back) : INFINITY;
            cell[ATTENTION] = fly_camera_attention(camera, ((float)x + 0.5f) / (float)finest->width,
                                                   ((float)y + 0.5f) / (float)finest->height);
            if (cell[DEPTH] < INFINITY) {
                fly_vec3 normal =
                    fly_geometry_point(geometry, &intersections[x].hit, fly_scale(rays[x].direction, -1.0f)).normal;
                memcpy(cell, &normal, sizeof normal);
            }
            for (int f = 0; cell[DEPTH] < INFINITY && f < finest->frame_count; f++) {
                cell[LIGHTNESS + f] = lightness_of(&pictures[f], x, y, decoded);
            }
        }
    }
}

/* In place. A cell with any part off the subject gets an infinite depth. */
static level halved(const level *fine)
{
    level coarse = {fine->width / 2, fine->height / 2, fine->frame_count, 2.0f * fine->cell_size, fine->cells};
    for (int i = 0; i < coarse.width * coarse.height; i++) {
        int x = i % coarse.width, y = i / coarse.width;
        for (int c = 0; c < LIGHTNESS + fine->frame_count; c++) {
            cell_at(&coarse, x, y)[c] =
                0.25f * (cell_at(fine, 2 * x, 2 * y)[c] + cell_at(fine, 2 * x + 1, 2 * y)[c] +
                         cell_at(fine, 2 * x, 2 * y + 1)[c] + cell_at(fine, 2 * x + 1, 2 * y + 1)[c]);
        }
    }
    return coarse;
}

typedef struct tally {
    double shape_pairs, hidden, other_pairs, false_edges, flat_pairs, blotches;
    double *hidden_in_frame;
} tally;

static bool is_shown(const float *a, const float *b, int frame)
{
    return fabsf(a[LIGHTNESS + frame] - b[LIGHTNESS + frame]) >= 5.0f;
}

static void count_pair(const level *grid, const fly_lens *lens, const float *a, const float *b, tally *counts)
{
    if (a[DEPTH] == INFINITY || b[DEPTH] == INFINITY) {
        return;
    }
    int shown = 0, stark = 0;
    for (int f = 0; f < grid->frame_count; f++) {
        shown += is_shown(a, b, f);
        stark += fabsf(a[LIGHTNESS + f] - b[LIGHTNESS + f]) >= 10.0f;
    }
    float cell_width = grid->cell_size * fly_lens_footprint(lens, 0.5f * (a[DEPTH] + b[DEPTH]));
    const fly_vec3 normal = fly_unit(fly_load3(a)), other_normal = fly_unit(fly_load3(b));
    if (fly_is_shape_pair(normal, other_normal, a[DEPTH] - b[DEPTH], cell_width)) {
        float weight = 0.5f * (a[ATTENTION] + b[ATTENTION]);
        counts->shape_pairs += weight;
        counts->hidden += 4 * shown < grid->frame_count ? weight : 0.0f;
        for (int f = 0; f < grid->frame_count; f++) {
            counts->hidden_in_frame[f] += is_shown(a, b, f) ? 0.0f : weight;
        }
    } else {
        counts->other_pairs++;
        counts->false_edges += (double)stark / grid->frame_count;
        if (fly_dot(normal, other_normal) > FLY_FLAT_PAIR_COSINE) {
            counts->flat_pairs++;
            counts->blotches += (double)shown / grid->frame_count;
        }
    }
}

/* The caller frees `hidden_in_frame`. */
static tally count_pairs(const level *grid, const fly_lens *lens)
{
    tally counts = {.hidden_in_frame = g_new0(double, (size_t)grid->frame_count)};
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            if (x + 1 < grid->width) {
                count_pair(grid, lens, cell_at(grid, x, y), cell_at(grid, x + 1, y), &counts);
            }
            if (y + 1 < grid->height) {
                count_pair(grid, lens, cell_at(grid, x, y), cell_at(grid, x, y + 1), &counts);
            }
        }
    }
    return counts;
}

static void score_exposure(const level *finest, fly_shape_score *score)
{
    double count = 0, lost = 0;
    g_autofree double *sums = g_new0(double, (size_t)finest->frame_count);
    for (int i = 0; i < finest->width * finest->height; i++) {
        const float *cell = cell_at(finest, i, 0);
        for (int f = 0; cell[DEPTH] < INFINITY && f < finest->frame_count; f++) {
            count++;
            sums[f] += cell[LIGHTNESS + f];
            lost += cell[LIGHTNESS + f] < 10.0f || cell[LIGHTNESS + f] > 99.0f;
        }
    }
    double sum = 0, least = INFINITY, most = 0;
    for (int f = 0; f < finest->frame_count; f++) {
        sum += sums[f];
        least = MIN(least, sums[f]);
        most = MAX(most, sums[f]);
    }
    score->pulse = (float)((most - least) * finest->frame_count / MAX(count, 1));
    score->mean_lightness = (float)(sum / MAX(count, 1));
    score->lost = (float)(lost / MAX(count, 1));
}

fly_shape_score fly_score_pictures(const fly_tracer *tracer, const fly_camera *camera, const fly_picture *pictures,
                                   int count)
{
    fly_picture_format format = pictures[0].format;
    fly_lens lens = fly_lens_of(camera, format.width, format.height);
    g_autofree float *cells = g_new0(float, (size_t)format.width *(size_t)format.height *(size_t)(LIGHTNESS + count));
    level grid = {format.width, format.height, count, 1.0f, cells};
    fly_shape_score score = {0};
    trace_cells(tracer, camera, &lens, pictures, &grid);
    score_exposure(&grid, &score);
    int levels_with_shape = 0;
    g_autofree float *hidden_in_frame = g_new0(float, (size_t)count);
    for (int i = 0; i < LEVELS; i++, grid = halved(&grid)) {
        tally counts = count_pairs(&grid, &lens);
        score.false_edges = i == 0 ? (float)(counts.false_edges / MAX(counts.other_pairs, 1)) : score.false_edges;
        score.hidden_shape += (float)(counts.hidden / MAX(counts.shape_pairs, 1e-30));
        score.blotches = i == BLOTCH_LEVEL ? (float)(counts.blotches / MAX(counts.flat_pairs, 1)) : score.blotches;
        for (int f = 0; f < count; f++) {
            hidden_in_frame[f] += (float)(counts.hidden_in_frame[f] / MAX(counts.shape_pairs, 1e-30));
        }
        g_free(counts.hidden_in_frame);
        levels_with_shape += counts.shape_pairs > 0;
    }
    for (int f = 0; f < count; f++) {
        score.worst_frame = fly_maxf(score.worst_frame, hidden_in_frame[f] / (float)MAX(levels_with_shape, 1));
    }
    score.hidden_shape /= (float)MAX(levels_with_shape, 1);
    return score;
}

fly_result fly_score_rig(fly_tracer *tracer, const fly_camera *camera, const fly_space *space, const fly_rig *rig,
                         fly_vec3 background, fly_workers workers, fly_shape_score *score, fly_fidelity *fidelity,
                         fly_error *error)
{
    int count = fly_rig_moves(rig) ? FLY_SCORE_FRAMES : 1;
    /* With alpha, the background does not leak into the subject's outline. */
    fly_picture_format format = {(int)lrintf(FLY_SCORE_SIDE * fly_clampf(camera->aspect, 0.125f, 8.0f)), FLY_SCORE_SIDE,
                                 .has_alpha = true};
    fly_renderer *renderer = fly_renderer_create(
        tracer, camera, space, rig, &(fly_render_options){format, .frame_count = count, .workers = workers}, error);
    if (!renderer) {
        return FLY_ERROR_ARGUMENT;
    }
    fly_picture pictures[FLY_SCORE_FRAMES];
    for (int f = 0; f < count; f++) {
        pictures[f] = (fly_picture){
            format, g_memdup2(fly_renderer_draw(renderer, (float)f / (float)count)->pixels, fly_picture_size(format))};
    }
    fly_renderer_destroy(renderer);
    *score = fly_score_pictures(tracer, camera, pictures, count);
    *fidelity = (fly_fidelity){0};
    for (int f = 0; f < count; f++) {
        const fly_fidelity frame = fly_measure_fidelity(tracer, camera, &pictures[f], background);
        fidelity->color_error += frame.color_error / (float)count;
        fidelity->lost_outline += frame.lost_outline / (float)count;
        fidelity->burnt_outline += frame.burnt_outline / (float)count;
        fidelity->burnt += frame.burnt / (float)count;
        g_free(pictures[f].pixels);
    }
    return FLY_OK;
}
