#include "studio/render/cpu/visibility.h"

#include <string.h>

enum { BATCH = FLY_SCATTERED_RAYS, FEW_NEIGHBOURS = 4, LEAST_STRATA = 5, ALL_STRATA = (1 << STRATA) - 1 };

enum { RIM, CORE };

#define PARTLY 0.5f
#define RIPPLE 0.2f /* a bend in the anchors' values that is no longer taken for noise */
#define DOUBT 1.2f  /* the change that missing anchors stand for, times their weight: creases lack them */
#define STEEP 0.1f  /* a change between anchors, times its strength, that interpolation would visibly blur */

/* Some fragments of a grid, and the values of all. */
typedef struct sampler {
    const fly_tracer *tracer;
    const fly_source *source;
    fly_fragment_grid grid;
    const fly_anchors *anchors; /* if it is their grid */
    float *values;
    float *bends; /* of anchors */
    uint16_t *chosen;
    size_t count;
    float *sums; /* for each that is chosen */

    bool has_points[FLY_MOST_RAYS + 1]; /* for each count of rays, and at 0 for the penumbra's */
    fly_vec3 points[FLY_MOST_RAYS + 1][FLY_MOST_RAYS][STRATA];

    size_t queued;
    fly_ray rays[BATCH];
    float weights[BATCH];
    uint16_t owners[BATCH];
} sampler;

/* Traces the queued rays, and adds the weight of each clear one to its owner's sum. */
static void flush(sampler *job)
{
    bool blocked[BATCH];
    fly_tracer_occluded_scattered(job->tracer, job->rays, job->queued, blocked);
    for (size_t i = 0; i < job->queued; i++) {
        job->sums[job->owners[i]] += blocked[i] ? 0.0f : job->weights[i];
    }
    job->queued = 0;
}

/* A normal plus a point of the unit sphere is a direction with the cosine's distribution. */
static inline void push(sampler *job, size_t owner, fly_vec3 point, float weight)
{
    const fly_fragment *fragment = &job->grid.fragments[job->chosen[owner]];
    if (job->source->kind == FLY_SKY_SOURCE) {
        const fly_vec3 direction = fly_along(point, fragment->normal, 1.001f);
        job->rays[job->queued] =
            (fly_ray){fragment->origin, fly_scale(direction, 1.0f / fly_length(direction)), job->source->range};
    } else if (job->source->kind == FLY_DISTANT_SOURCE) {
        job->rays[job->queued] = (fly_ray){fragment->origin, point, INFINITY};
    } else {
        job->rays[job->queued] = (fly_ray){fragment->origin, fly_sub(point, fragment->origin), 1.0f};
    }
    job->weights[job->queued] = weight;
    job->owners[job->queued++] = (uint16_t)owner;
    if (job->queued == BATCH) {
        flush(job);
    }
}

/* On the light, or the way to it. The sky's are on the unit sphere. */
static fly_vec3 point_at(const fly_source *source, int rays, int ray, int stratum)
{
    const int index = ray * STRATA + (source->kind == FLY_SKY_SOURCE ? (stratum + 2 * ray) % STRATA : stratum);
    if (source->kind == FLY_SKY_SOURCE) {
        return fly_spiral_point(index, rays * STRATA);
    }
    const float out = ray == RIM ? 0.97f : stratum == 0 ? 0.0f : stratum % 2 ? 0.63f : 0.39f;
    const fly_vec3 point = rays > 0
                               ? fly_light_disc_sample(&source->disc, index, rays * STRATA)
                               : fly_light_disc_point(&source->disc, out, (float)stratum * (8.0f * FLY_PI / STRATA));
    return source->kind == FLY_DISTANT_SOURCE ? fly_unit(point) : point;
}

/* Makes the even pattern that has this many rays in each stratum or, for 0, the rim's and the core's. */
static inline void need_points(sampler *job, int rays)
{
    for (int i = 0; !job->has_points[rays] && i < (rays > 0 ? rays : CORE + 1) * STRATA; i++) {
        job->points[rays][i / STRATA][i % STRATA] = point_at(job->source, rays, i / STRATA, i % STRATA);
    }
    job->has_points[rays] = true;
}

static void push_stratum(sampler *job, size_t owner, int stratum, int rays, float weight)
{
    need_points(job, rays);
    for (int ray = 0; ray < rays; ray++) {
        push(job, owner, job->points[rays][ray][stratum], weight / (float)rays);
    }
}

/* A fragment that covers little of its pixel gets fewer rays, but an anchor stands for others. The sky's are filtered
 * twice, so half as many do. */
static int rays_of(const sampler *job, const fly_fragment *fragment)
{
    const float most = job->source->kind == FLY_SKY_SOURCE ? 0.5f : 1.0f;
    const float share = job->anchors ? 1.0f : most * fly_minf(1.5f * fly_largest(fragment->weight), 1.0f);
    return 1 + (int)(share * ((float)job->source->rays - 0.5f));
}

static const fly_fragment *chosen_fragment(const sampler *job, size_t k)
{
    return &job->grid.fragments[job->chosen[k]];
}

static void take_sums(sampler *job)
{
    flush(job);
    for (size_t k = 0; k < job->count; k++) {
        job->values[job->chosen[k]] = job->sums[k];
        job->sums[k] = 0.0f;
    }
}

static bool is_in_penumbra(const fly_fragment *fragment, float center, const float *values)
{
    int agreeing = 0, differing = 0;
    for (int k = 0; k < fragment->neighbour_count; k++) {
        const float other = values[fragment->neighbours[k]];
        agreeing += other == center;
        differing += other >= 0.0f && other != center;
    }
    return center == PARTLY || differing > 0 || agreeing < 2;
}

/* One ray goes to the rim of the light and, if that is blocked, one nearer its centre: a tunnel can hide all of a
 * broad light's rim and still show its middle. */
static void keep_penumbra(sampler *job)
{
    need_points(job, 0);
    for (size_t k = 0; k < job->count; k++) {
        push(job, k, job->points[0][RIM][chosen_fragment(job, k)->stratum], 1.0f);
    }
    flush(job);
    for (size_t k = 0; k < job->count; k++) {
        if (job->sums[k] == 0.0f) {
            push(job, k, job->points[0][CORE][chosen_fragment(job, k)->stratum], PARTLY);
        }
    }
    take_sums(job);
    size_t kept = 0;
    for (size_t k = 0; k < job->count; k++) {
        const uint16_t index = job->chosen[kept] = job->chosen[k];
        kept += is_in_penumbra(fly_grid_linked(job->grid, index), job->values[index], job->values);
    }
    job->count = kept;
}

/* An anchor's error would spread over many pixels, so it traces the strata that its neighbours do not have. */
static void complete_strata(sampler *job)
{
    for (size_t k = 0; k < job->count; k++) {
        const fly_fragment *anchor = fly_grid_linked(job->grid, job->chosen[k]);
        unsigned present = 1u << anchor->stratum;
        job->sums[k] = job->values[job->chosen[k]] / STRATA;
        for (int n = 0; n < anchor->neighbour_count; n++) {
            const float value = job->values[anchor->neighbours[n]];
            present |= (unsigned)(value >= 0.0f) << job->grid.fragments[anchor->neighbours[n]].stratum;
            job->sums[k] += fly_maxf(value, 0.0f) / STRATA;
        }
        if (fly_anchor_is_outermost(job->anchors, anchor) || __builtin_popcount(present) < LEAST_STRATA) {
            job->sums[k] = FLY_UNSEEN;
            continue;
        }
        for (int stratum = 0; present != ALL_STRATA && stratum < STRATA; stratum++) {
            if (!(present >> stratum & 1)) {
                push_stratum(job, k, stratum, (job->source->rays + 1) / 2, 1.0f / STRATA);
            }
        }
    }
    take_sums(job);
}

/* Evens out what is left of the strata, and notes how sharply the values bend at each anchor. Neighbours count only in
 * opposite pairs, which keeps a slope as it is, and gives an anchor that two tiles share the same value in both. */
static void smooth_anchors(sampler *job)
{
    for (size_t k = 0; k < job->count; k++) {
        const fly_fragment *anchor = chosen_fragment(job, k);
        const float center = job->values[job->chosen[k]];
        float sum = center, count = 1.0f, bends = 0.0f;
        for (int low = 0, high = anchor->neighbour_count - 1; center >= 0.0f && low < high;) {
            const uint16_t a = anchor->neighbours[low], b = anchor->neighbours[high];
            const int balance = job->grid.fragments[a].pixel + job->grid.fragments[b].pixel - 2 * anchor->pixel;
            if (balance == 0 && fly_minf(job->values[a], job->values[b]) >= 0.0f) {
                const float pair = job->values[a] + job->values[b], bend = pair - 2.0f * center;
                const float weight = fly_clampf(2.0f - 2.0f * fabsf(bend) / RIPPLE, 0.0f, 1.0f);
                sum += weight * pair, count += 2.0f * weight, bends += bend;
            }
            low += balance <= 0, high -= balance >= 0;
        }
        job->sums[k] = sum / count;
        job->bends[job->chosen[k]] = fabsf(bends) / 3.0f;
    }
    take_sums(job);
}

static void smooth(sampler *job)
{
    for (size_t k = 0; k < job->count; k++) {
        const uint16_t index = job->chosen[k];
        job->sums[k] = neighbourhood_mean(fly_grid_linked(job->grid, index), job->values[index], job->values);
    }
    take_sums(job);
}

static void trace_chosen(sampler *job)
{
    const fly_source *source = job->source;
    memset(job->sums, 0, job->count * sizeof *job->sums);
    if (source->kind != FLY_SKY_SOURCE && source->rays > 1 && !source->is_dappled) {
        keep_penumbra(job);
    }
    for (size_t k = 0; k < job->count; k++) {
        const fly_fragment *fragment = fly_grid_linked(job->grid, job->chosen[k]);
        const bool is_lone = !job->anchors && fragment->neighbour_count < FEW_NEIGHBOURS &&
                             (source->kind == FLY_SKY_SOURCE || source->is_dappled);
        const int strata = is_lone ? 3 : 1;
        for (int s = 0; s < strata; s++) {
            push_stratum(job, k, (fragment->stratum + 3 * s) % STRATA, rays_of(job, fragment), 1.0f / (float)strata);
        }
    }
    take_sums(job);
    if (job->anchors) {
        complete_strata(job);
        smooth_anchors(job);
        return;
    }
    for (int pass = 0;
         pass < (source->kind == FLY_SKY_SOURCE || source->is_dappled ? 2 : source->rays > 1 || !source->is_sharp);
         pass++) {
        smooth(job);
    }
}

/* The value after the last is FLY_UNSEEN, and the bends follow. Free them with g_free. */
static float *sample_anchors(sampler *job, const fly_anchors *anchors, const float *wanted)
{
    float *values = g_new0(float, 2 * (anchors->count + 1));
    job->bends = values + anchors->count + 1;
    job->grid = anchors->grid, job->anchors = anchors, job->values = values, job->count = 0;
    for (size_t i = 0; i < anchors->count; i++) {
        job->chosen[job->count] = (uint16_t)i;
        job->count += wanted[anchors->sources[i]] >= 0.0f;
        values[i] = FLY_UNSEEN;
    }
    values[anchors->count] = FLY_UNSEEN;
    trace_chosen(job);
    return values;
}

/* The values at a patch's anchors. */
typedef struct patch_values {
    float values[4], known[4]; /* both are 0 for an anchor that has none */
    float change;
    float common; /* 0 or 1 if all four have that, FLY_UNSEEN if none has any, and otherwise PARTLY */
} patch_values;

/* Free them with g_free. */
static patch_values *read_patches(const fly_anchors *anchors, const float *values, const float *bends)
{
    patch_values *all = g_new(patch_values, anchors->patch_count);
    for (size_t i = 0; i < anchors->patch_count; i++) {
        patch_values *patch = &all[i];
        float least = 1.0f, most = FLY_UNSEEN, bend = 0.0f, known = 0.0f;
        for (int k = 0; k < 4; k++) {
            const float value = values[anchors->patches[i].anchors[k]];
            patch->values[k] = fly_maxf(value, 0.0f);
            known += patch->known[k] = value >= 0.0f;
            least = fly_minf(least, fabsf(value)), most = fly_maxf(most, value);
            bend = fly_maxf(bend, bends[anchors->patches[i].anchors[k]]);
        }
        patch->change = most - least + bend;
        patch->common = most < 0.0f || (known == 4.0f && most == 0.0f) ? most
                        : known == 4.0f && least > 0.9999f             ? 1.0f
                                                                       : PARTLY;
    }
    return all;
}

/* FLY_UNSEEN if the anchors differ by too much for the fragment's importance, or too few have a value. */
static inline float interpolate(const patch_values *patch, fly_stencil stencil, float importance)
{
    float sum = 0.0f, total = 0.0f;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        sum += fly_stencil_weight(stencil, k) * patch->values[k];
        total += fly_stencil_weight(stencil, k) * patch->known[k];
    }
    return (patch->change + DOUBT * (1.0f - total)) * importance > STEEP ? FLY_UNSEEN : sum / total;
}

void fly_render_tile_sample(const fly_render_tile *tile, const fly_tracer *tracer, const fly_source *source,
                            float *visibility)
{
    g_autofree uint16_t *chosen = g_new0(uint16_t, tile->count + 1);
    g_autofree float *sums = g_new(float, tile->count + 1);
    sampler job;
    job.tracer = tracer, job.source = source, job.chosen = chosen, job.sums = sums, job.queued = 0;
    memset(job.has_points, 0, sizeof job.has_points);
    g_autofree float *at_anchors =
        tile->anchors.stencils && !source->is_sharp ? sample_anchors(&job, &tile->anchors, visibility) : NULL;
    g_autofree patch_values *patches = at_anchors ? read_patches(&tile->anchors, at_anchors, job.bends) : NULL;
    size_t count = 0;
    for (size_t i = 0; i < tile->count; i++) {
        if (visibility[i] < 0.0f) {
            continue;
        }
        const patch_values *patch = patches ? &patches[tile->anchors.stencils[i].patch] : NULL;
        if (!patch || patch->common != PARTLY) {
            visibility[i] = patch ? patch->common : FLY_UNSEEN;
        } else {
            visibility[i] = interpolate(patch, tile->anchors.stencils[i],
                                        source->strength * visibility[i] * fly_largest(tile->fragments[i].weight));
        }
        chosen[count] = (uint16_t)i;
        count += visibility[i] < 0.0f;
    }
    job.grid = fly_render_tile_grid(tile), job.anchors = NULL, job.values = visibility, job.count = count;
    trace_chosen(&job);
}
