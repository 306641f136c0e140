#include "core/optimize/trust_region.h"

#include "core/base/random.h"
#include "core/base/vec.h"

#include <float.h>
#include <string.h>

#define FIRST_RADIUS 0.6f
#define LAST_RADIUS 0.1f
#define SMALLEST_BOX 0.5f /* of one round's, over its largest */
#define SEPARATION 0.03f  /* between the regions' centres: a mean square along the axes */
#define RIVALS_END 0.67f  /* the progress by which one region is left */
#define SAFETY 0.005f     /* on a predicted margin, so that most proposals do keep their limits */

#define FIRST_STEP 0.87f /* of a proposal's own search, in radii */
#define STEP_DECAY 0.8f

enum { ROUNDS = 6 };

fly_trust_region *fly_trust_region_create(fly_cost_model model, int dimension_count, size_t most_tries,
                                          fly_arena *arena)
{
    const size_t capacity = most_tries < FLY_MAX_BASES ? most_tries : FLY_MAX_BASES;
    fly_trust_region *region = fly_arena_zeroed(arena, 1, sizeof *region);
    if (region) {
        region->model = model;
        region->surrogate =
            fly_surrogate_create(model.kernels, (size_t)dimension_count, model.measure_count, capacity, arena);
        region->tried = fly_arena_reserve(arena, capacity, sizeof *region->tried);
    }
    return arena->failed ? NULL : region;
}

static float cost_of(const fly_trust_region *region, size_t index)
{
    return region->tried[index].energy + region->violation_cost * region->tried[index].violation;
}

static void keep(fly_trust_region *region, const fly_tried_point *point)
{
    memmove(&region->tried[region->surrogate.count], point, sizeof *point);
    fly_surrogate_add(&region->surrogate, point->place, point->measures);
}

static void forget_worse_half(fly_trust_region *region)
{
    const size_t count = region->surrogate.count;
    float costs[FLY_MAX_BASES];
    for (size_t i = 0; i < count; i++) {
        costs[i] = cost_of(region, i);
    }
    region->surrogate.count = 0;
    for (int i = 0; i < (int)count; i++) {
        if (fly_rank_among(costs, (int)count, i) < (int)count / 2) {
            keep(region, &region->tried[i]);
        }
    }
}

void fly_trust_region_add(fly_trust_region *region, const fly_tried_point *point)
{
    float sum = point->energy;
    for (size_t k = 0; k < region->model.measure_count; k++) {
        sum += point->measures[k];
    }
    if (!isfinite(sum)) {
        return;
    }
    if (region->surrogate.count == region->surrogate.capacity) {
        forget_worse_half(region);
    }
    keep(region, point);
}

/* The best point that is far from the centres so far, or NULL. */
static const float *next_center(const fly_trust_region *region)
{
    const int dimensions = (int)region->surrogate.dimension_count;
    const float *center = NULL;
    float least = FLT_MAX;
    for (size_t i = 0; i < region->surrogate.count; i++) {
        bool is_new = cost_of(region, i) < least;
        for (int other = 0; is_new && other < region->region_count; other++) {
            is_new = fly_squared_distance(region->tried[i].place, region->centers[other], dimensions) >
                     SEPARATION * (float)dimensions;
        }
        least = is_new ? cost_of(region, i) : least;
        center = is_new ? region->tried[i].place : center;
    }
    return center;
}

void fly_trust_region_plan(fly_trust_region *region, float violation_cost, float progress)
{
    fly_surrogate_fit(&region->surrogate);
    region->violation_cost = violation_cost;
    region->radius = FIRST_RADIUS * powf(LAST_RADIUS / FIRST_RADIUS, progress);
    const int wanted = 1 + (int)((FLY_MOST_REGIONS - 0.01f) * fly_maxf(1.0f - progress / RIVALS_END, 0.0f));
    const float *center;
    for (region->region_count = 0; region->region_count < wanted && (center = next_center(region));) {
        memcpy(region->centers[region->region_count++], center, sizeof *region->centers);
    }
    region->region_count = fly_maxi(region->region_count, 1); /* the start, if nothing is known */
}

static void predict_costs(const fly_trust_region *region, const float *places, float *costs, int worker)
{
    float measures[FLY_MAX_MEASURES][FLY_BLOCK];
    fly_surrogate_predict(&region->surrogate, places, (float *)measures);
    region->model.energies(region->model.user, (float *)measures + (size_t)FLY_MARGINS * FLY_BLOCK, costs, worker);
    for (int k = 0; k < FLY_MARGINS; k++) {
        for (int lane = 0; lane < FLY_BLOCK; lane++) {
            costs[lane] += region->violation_cost * fly_maxf(measures[k][lane] + SAFETY, 0.0f);
        }
    }
}

/* A small evolution strategy on the surrogate, with mirrored samples and a step that shrinks by rote. */
void fly_trust_region_propose(const fly_trust_region *region, int index, int count, uint64_t seed, float *place,
                              int worker)
{
    static const float parents[] = {0.5f, 0.28f, 0.15f, 0.07f};
    const size_t dimensions = region->surrogate.dimension_count;
    const float *center = region->centers[index % region->region_count];
    const float radius =
        region->radius * powf(SMALLEST_BOX, (float)(index - index % region->region_count) / (float)count);
    fly_coordinates mean;
    memcpy(mean, center, sizeof mean);
    float step = FIRST_STEP * radius, least = 0.0f;
    for (int round = 0; round < ROUNDS; round++, step *= STEP_DECAY) {
        float places[FLY_MAX_DIMENSIONS][FLY_BLOCK], costs[FLY_BLOCK];
        for (size_t i = 0; i < dimensions; i++) {
            const float low = fly_maxf(region->low[i], center[i] - radius),
                        high = fly_minf(region->high[i], center[i] + radius);
            uint64_t bits = fly_random_bits(&seed);
            for (int lane = 0; lane < FLY_BLOCK; lane += 2, bits >>= 8) {
                const float offset = step * ((float)(int)(bits & 255) * (2.0f / 255.0f) - 1.0f);
                places[i][lane] = fly_clampf(mean[i] + offset, low, high);
                places[i][lane + 1] = fly_clampf(mean[i] - offset, low, high);
            }
            mean[i] = 0.0f;
        }
        predict_costs(region, (float *)places, costs, worker);
        for (size_t rank = 0; rank < FLY_COUNT(parents); rank++) {
            int best = 0;
            for (int lane = 1; lane < FLY_BLOCK; lane++) {
                best = costs[lane] < costs[best] ? lane : best;
            }
            const bool is_least = (round == 0 && rank == 0) || costs[best] < least;
            least = is_least ? costs[best] : least;
            costs[best] = INFINITY;
            for (size_t i = 0; i < dimensions; i++) {
                mean[i] += parents[rank] * places[i][best];
                place[i] = is_least ? places[i][best] : place[i];
            }
        }
    }
}
