#include "core/optimize/optimizer.h"

#include "core/base/random.h"
#include "core/base/vec.h"
#include "core/energy/settings.h"

#include <float.h>
#include <string.h>

#define COLD 2e-3f             /* a distribution this small, in steps, has converged */
#define EXPLORATION_RANGE 5.0f /* in steps from the start */
#define GUIDED_PRICE 3.0f      /* of a violation, over a first guess, since a guide does not steer it */
#define RESUMED_RANGE 1.0f
#define RESUMED_PROGRESS 0.5f
#define RESTART_SEPARATION 6.0f  /* squared steps between the restarts' starts */
#define OVERSHOOT_VIOLATION 0.2f /* for each squared step outside the bounds */

enum { ITERATIONS_PER_RESTART = 18, RESTART_LENGTH = 4, QUENCH_LENGTH = 12 };
enum { KEY_AXES = 2 }; /* optima differ first in where the key is, which the leading axes say */
enum { RESUMED_RESTART_LENGTH = 5, RESUMED_LENGTH = 22 };

/* The standard normal quantile, by Tukey's lambda approximation: within 1% over the range used. */
static float normal_quantile(float share)
{
    return 4.91f * (powf(share, 0.14f) - powf(1.0f - share, 0.14f));
}

bool fly_optimizer_prepare(fly_optimizer *optimizer, const fly_bounds *bounds, int member_count, int iteration_count,
                           uint64_t seed, fly_arena *arena)
{
    *optimizer =
        (fly_optimizer){.bounds = *bounds, .random = seed, .member_count = member_count, .reach = EXPLORATION_RANGE};
    optimizer->best.score = (fly_score){INFINITY, INFINITY};
    optimizer->iteration_count = iteration_count;
    optimizer->parent_count = (int)((float)member_count * 0.3f);
    optimizer->restart_count = fly_maxi(fly_mini(iteration_count / ITERATIONS_PER_RESTART, FLY_MAX_RESTARTS), 1);
    optimizer->exploration_end = fly_maxi(fly_mini(iteration_count / 16, 16), 1);
    optimizer->restarts_end =
        optimizer->exploration_end + optimizer->restart_count * fly_mini(iteration_count / 4, RESTART_LENGTH);

    size_t members = (size_t)member_count;
    optimizer->members = fly_arena_zeroed(arena, members, sizeof(fly_member));
    optimizer->explored = fly_arena_reserve(arena, members * (size_t)optimizer->exploration_end, sizeof(fly_member));
    optimizer->quantiles = fly_arena_reserve(arena, members, sizeof(float));
    optimizer->weights = fly_arena_reserve(arena, members, sizeof(float));
    if (arena->failed) {
        return false;
    }
    for (int i = 0; i + 1 < member_count; i++) {
        optimizer->quantiles[i] = normal_quantile(((float)i + 0.5f) / (float)(member_count - 1));
    }
    float sum = 0.0f;
    for (int i = 0; i < optimizer->parent_count; i++) {
        optimizer->weights[i] = logf(((float)optimizer->parent_count + 0.5f) / (float)(i + 1));
        sum += optimizer->weights[i];
    }
    for (int i = 0; i < optimizer->parent_count; i++) {
        optimizer->weights[i] /= sum;
    }
    return true;
}

/* Every axis's range is 1 in the guide's units. */
bool fly_optimizer_guide(fly_optimizer *optimizer, fly_cost_model model, fly_arena *arena)
{
    const size_t tries = (size_t)optimizer->member_count * (size_t)fly_maxi(optimizer->iteration_count, 1);
    fly_trust_region *guide = optimizer->guide = fly_trust_region_create(model, optimizer->bounds.count, tries, arena);
    for (int i = 0; guide && i < optimizer->bounds.count; i++) {
        const fly_axis *axis = &optimizer->bounds.axes[i];
        optimizer->guide_scales[i] = axis->step / fly_maxf(axis->high - axis->low, axis->step);
        guide->low[i] = (axis->low - axis->start) / axis->step * optimizer->guide_scales[i];
        guide->high[i] = (axis->high - axis->start) / axis->step * optimizer->guide_scales[i];
    }
    optimizer->exploration_end = fly_mini(optimizer->iteration_count / 12 + 2, 8);
    optimizer->restarts_end = 0;
    return guide != NULL;
}

void fly_optimizer_restart(fly_optimizer *optimizer, const fly_bounds *bounds)
{
    optimizer->bounds = *bounds;
    optimizer->best.score = (fly_score){INFINITY, INFINITY};
    optimizer->iteration = 0;
    optimizer->is_cold = false;
}

bool fly_optimizer_is_done(const fly_optimizer *optimizer)
{
    return optimizer->iteration >= optimizer->iteration_count || optimizer->is_cold;
}

bool fly_optimizer_is_rough(const fly_optimizer *optimizer)
{
    return optimizer->iteration < optimizer->restarts_end;
}

static bool is_exploring(const fly_optimizer *optimizer)
{
    return optimizer->iteration < optimizer->exploration_end;
}

/* Heats take turns. The winner is moved to the front. */
static int cma_es_number(const fly_optimizer *optimizer)
{
    return fly_optimizer_is_rough(optimizer)
               ? (optimizer->iteration - optimizer->exploration_end) % optimizer->restart_count
               : 0;
}

/* A surrogate would learn nothing from trying the start again. */
static bool has_centre(const fly_optimizer *optimizer)
{
    return !optimizer->guide || optimizer->iteration == 0;
}

/* Member 0 is the distribution's centre. Along each axis the others take every stratum once, in random order. */
void fly_optimizer_sample(fly_optimizer *optimizer)
{
    if (optimizer->guide && !is_exploring(optimizer)) {
        const int length = fly_maxi(optimizer->iteration_count - optimizer->exploration_end - 1, 1);
        const float share = (float)(optimizer->iteration - optimizer->exploration_end) / (float)length;
        fly_trust_region_plan(optimizer->guide, GUIDED_PRICE * optimizer->violation_cost,
                              fly_towards_value(optimizer->guide_start, 1.0f, share));
        fly_random_bits(&optimizer->random);
        return;
    }
    const int first = has_centre(optimizer), strata = optimizer->member_count - first;
    int count = fly_optimizer_is_rough(optimizer) ? optimizer->bounds.broad_count : optimizer->bounds.count;
    uint8_t order[FLY_MAX_CANDIDATES] = {0};
    for (int axis = 0; axis < count; axis++) {
        for (int i = 0; i < strata; i++) {
            int other = fly_random_below(&optimizer->random, i + 1);
            order[i] = order[other];
            order[other] = (uint8_t)i;
        }
        for (int i = 0; i < strata; i++) {
            optimizer->members[i + first].normal[axis] =
                is_exploring(optimizer) ? ((float)order[i] + fly_random_unit(&optimizer->random)) / (float)strata
                                        : optimizer->quantiles[order[i]];
        }
    }
}

static void to_point(const fly_bounds *bounds, const float *place, float *point)
{
    for (int i = 0; i < bounds->count; i++) {
        point[i] = bounds->axes[i].start + bounds->axes[i].step * place[i];
    }
}

/* The exploration covers each axis' range, but no more than a few steps from the start. A guide's is short, and so is
 * drawn towards the start. */
static float exploration_place(const fly_optimizer *optimizer, float share, float low, float high)
{
    const float reach = optimizer->reach;
    low = fly_maxf(low, fly_minf(-reach, high - reach));
    high = fly_minf(high, fly_maxf(reach, low + reach));
    const float place = low + (high - low) * share;
    return optimizer->guide && place != 0.0f ? place * sqrtf(fabsf(place / (place > 0.0f ? high : low))) : place;
}

static void propose(const fly_optimizer *optimizer, int index, float *place, int worker)
{
    uint64_t seed = optimizer->random + (uint64_t)index;
    fly_trust_region_propose(optimizer->guide, index, optimizer->member_count, fly_random_bits(&seed), place, worker);
    for (int i = 0; i < optimizer->bounds.count; i++) {
        place[i] /= optimizer->guide_scales[i];
    }
}

void fly_optimizer_member_point(fly_optimizer *optimizer, int index, float *point, int worker)
{
    fly_member *member = &optimizer->members[index];
    const bool is_proposed = optimizer->guide && !is_exploring(optimizer);
    if (is_proposed) {
        propose(optimizer, index, member->place, worker);
    }
    const fly_cma_es *cma_es =
        is_exploring(optimizer) || is_proposed ? NULL : &optimizer->cma_runs[cma_es_number(optimizer)];
    if (cma_es) {
        fly_cma_es_shape(cma_es, member->normal, member->offset);
    }
    member->overshoot = 0.0f;
    for (int i = 0; i < optimizer->bounds.count; i++) {
        const fly_axis *axis = &optimizer->bounds.axes[i];
        float low = (axis->low - axis->start) / axis->step, high = (axis->high - axis->start) / axis->step;
        float wanted = optimizer->origin[i];
        if (is_proposed) {
            wanted = member->place[i];
        } else if (cma_es) {
            wanted = cma_es->mean[i] + cma_es->step_size * member->offset[i];
        } else if (index >= has_centre(optimizer) && (optimizer->guide || i < optimizer->bounds.broad_count)) {
            wanted += exploration_place(optimizer, member->normal[i], low - wanted, high - wanted);
        }
        member->place[i] = fly_clampf(wanted, low, high);
        member->overshoot += (wanted - member->place[i]) * (wanted - member->place[i]);
    }
    to_point(&optimizer->bounds, member->place, point);
}

static float cost_of(const fly_optimizer *optimizer, const fly_member *member)
{
    float cost = member->score.energy +
                 optimizer->violation_cost * (member->score.violation + OVERSHOOT_VIOLATION * member->overshoot);
    return isfinite(cost) ? cost : FLT_MAX;
}

static void rank_members(const fly_optimizer *optimizer, int *order)
{
    float costs[FLY_MAX_CANDIDATES];
    for (int i = 0; i < optimizer->member_count; i++) {
        costs[i] = cost_of(optimizer, &optimizer->members[i]);
    }
    for (int i = 0; i < optimizer->member_count; i++) {
        order[fly_rank_among(costs, optimizer->member_count, i)] = i;
    }
}

/* Formulas come in any unit, so faults are priced by the spread of the first ensemble's energies. */
static void price_faults(fly_optimizer *optimizer)
{
    int order[FLY_MAX_CANDIDATES] = {0};
    rank_members(optimizer, order);
    float spread =
        optimizer->members[order[optimizer->member_count / 2]].score.energy - optimizer->members[order[0]].score.energy;
    optimizer->violation_cost = 1.5f * (isfinite(spread) && spread > 1e-6f ? spread : 1e-6f);
}

static void start_restarts(fly_optimizer *optimizer)
{
    for (int restart = 0; restart < optimizer->restart_count; restart++) {
        const fly_member *pick = &optimizer->best;
        float least = FLT_MAX;
        for (int i = 0; i < optimizer->exploration_end * optimizer->member_count; i++) {
            const fly_member *find = &optimizer->explored[i];
            bool is_new = cost_of(optimizer, find) < least;
            for (int other = 0; is_new && other < restart; other++) {
                is_new =
                    fly_squared_distance(find->place, optimizer->cma_runs[other].mean, KEY_AXES) > RESTART_SEPARATION;
            }
            least = is_new ? cost_of(optimizer, find) : least;
            pick = is_new ? find : pick;
        }
        fly_cma_es_start(&optimizer->cma_runs[restart], pick->place, optimizer->bounds.broad_count);
    }
}

static void start_final(fly_optimizer *optimizer)
{
    int winner = 0;
    for (int restart = 1; restart < optimizer->restart_count; restart++) {
        winner = optimizer->cma_es_costs[restart] < optimizer->cma_es_costs[winner] ? restart : winner;
    }
    optimizer->cma_runs[0] = optimizer->cma_runs[winner];
    /* Most of a resumed search's time goes on the fine records that its distribution touches. */
    bool is_resumed = optimizer->exploration_end == 0;
    optimizer->cma_runs[0].step_size *= is_resumed ? 0.45f : 1.0f;
    fly_cma_es_widen(&optimizer->cma_runs[0], optimizer->bounds.count, is_resumed ? 0.7f : 1.0f);
    optimizer->best.score.energy = INFINITY; /* it was only a rough score */
}

/* The best rigs usually lie right on a limit, so the price of a violation is steered to keep the distribution astride
 * it. */
static void reprice_faults(fly_optimizer *optimizer)
{
    int faulty = 0;
    for (int i = 0; i < optimizer->member_count; i++) {
        faulty += optimizer->members[i].score.violation > 0.0f;
    }
    float share = (float)faulty / (float)optimizer->member_count;
    optimizer->violation_cost *= share > 0.6f ? 1.3f : share > 0.0f && share < 0.2f ? 0.9f : 1.0f;
}

static void advance_cma_es(fly_optimizer *optimizer)
{
    int order[FLY_MAX_CANDIDATES] = {0}, number = cma_es_number(optimizer);
    const float *normals[FLY_MAX_CANDIDATES], *offsets[FLY_MAX_CANDIDATES];
    rank_members(optimizer, order);
    for (int k = 0, next = 0; k < optimizer->parent_count; k++, next++) {
        next += order[next] == 0; /* the centre says nothing of where to go */
        normals[k] = optimizer->members[order[next]].normal;
        offsets[k] = optimizer->members[order[next]].offset;
    }
    fly_cma_es *cma_es = &optimizer->cma_runs[number];
    fly_cma_es_update(cma_es, normals, offsets, optimizer->weights, optimizer->parent_count);
    optimizer->cma_es_costs[number] = cost_of(optimizer, &optimizer->members[order[0]]);
    if (!fly_optimizer_is_rough(optimizer)) {
        reprice_faults(optimizer);
        int left = optimizer->iteration_count - optimizer->iteration;
        cma_es->step_size *= left < QUENCH_LENGTH ? 0.8f : 1.0f;
        optimizer->is_cold = fly_cma_es_size(cma_es) < COLD;
    }
}

void fly_optimizer_resume(fly_optimizer *optimizer, const float *point)
{
    float *place = optimizer->origin;
    for (int i = 0; i < optimizer->bounds.count; i++) {
        place[i] = (point[i] - optimizer->bounds.axes[i].start) / optimizer->bounds.axes[i].step;
    }
    if (optimizer->guide) {
        optimizer->iteration_count = (optimizer->iteration_count + 1) / 2;
        optimizer->exploration_end = (optimizer->exploration_end + 1) / 2;
        optimizer->reach = RESUMED_RANGE;
        optimizer->guide_start = RESUMED_PROGRESS;
        return;
    }
    optimizer->iteration_count = fly_mini(optimizer->iteration_count, RESUMED_LENGTH);
    optimizer->exploration_end = 0;
    optimizer->restart_count = 1;
    optimizer->restarts_end = RESUMED_RESTART_LENGTH;
    fly_cma_es_start(&optimizer->cma_runs[0], place, optimizer->bounds.broad_count);
}

static void teach_guide(const fly_optimizer *optimizer)
{
    for (const fly_member *member = optimizer->members; member < optimizer->members + optimizer->member_count;
         member++) {
        fly_tried_point tried = {.energy = member->score.energy, .violation = member->score.violation};
        memcpy(tried.measures, member->measures, sizeof tried.measures);
        for (int i = 0; i < optimizer->bounds.count; i++) {
            tried.place[i] = member->place[i] * optimizer->guide_scales[i];
        }
        fly_trust_region_add(optimizer->guide, &tried);
    }
}

void fly_optimizer_update(fly_optimizer *optimizer)
{
    for (int i = 0; i < optimizer->member_count; i++) {
        if (fly_score_is_better(optimizer->members[i].score, optimizer->best.score)) {
            optimizer->best = optimizer->members[i];
        }
    }
    if (optimizer->iteration == 0) {
        price_faults(optimizer);
    }
    if (optimizer->guide) {
        teach_guide(optimizer);
        optimizer->iteration++;
        return;
    }
    if (is_exploring(optimizer)) {
        size_t count = (size_t)optimizer->member_count;
        memcpy(optimizer->explored + (size_t)optimizer->iteration * count, optimizer->members,
               count * sizeof(fly_member));
    } else {
        advance_cma_es(optimizer);
    }
    optimizer->iteration++;
    if (optimizer->iteration == optimizer->exploration_end) {
        start_restarts(optimizer);
    }
    if (optimizer->iteration == optimizer->restarts_end) {
        start_final(optimizer);
    }
}

void fly_optimizer_best_point(const fly_optimizer *optimizer, float *point)
{
    to_point(&optimizer->bounds, optimizer->best.place, point);
}
