/* Adam (Kingma and Ba, 2015) on the logarithms of the weights, which keeps every light positive. They are blurred along
 * the lattice before they are used, so that a light changes slowly, and only between nodes that the surface joins. */
#include "core/solver/local_search.h"

#include "core/rig/local_lights.h"

#define MOST_WEIGHT 3.0f   /* more would magnify the errors of the solver's shadows into white spots */
#define BLUR 0.15f         /* of each neighbour, across the view */
#define FIRST_WEIGHT 0.02f /* at the strongest effect */
#define LARGEST_STEP 0.7f
#define MEAN_DECAY 0.8f
#define SQUARE_DECAY 0.95f
#define FLOOR 0.01f /* a gradient far under this, over the number of nodes, moves nothing */

#define WARM_UP_STEPS 4.0f

enum { DEPTH_PASSES = 3 };

static const fly_kernels *kernels_of(const fly_local_search *search)
{
    return search->views[0].response.kernels;
}

static size_t variable_count(const fly_local_search *search)
{
    return search->lattice.node_count * FLY_BLOCK;
}

bool fly_local_search_prepare(fly_local_search *search, float cells, fly_arena *arena)
{
    if (!fly_local_lattice_create(&search->lattice, search->views, search->view_count, cells, arena)) {
        return false;
    }
    fly_local_weights **arrays[] = {&search->variables, &search->weights, &search->gradient,
                                    &search->mean,      &search->square,  &search->spare};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        *arrays[i] = fly_arena_zeroed(arena, search->lattice.node_count + 1, sizeof(fly_local_weights));
    }
    return !arena->failed;
}

void fly_local_search_start(fly_local_search *search, const fly_rig *rig, const fly_moments *still)
{
    fly_local_weights first = {.rig = logf(1.0f - 6.0f * FIRST_WEIGHT * search->effect)};
    for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
        first.lights[k] = logf(FIRST_WEIGHT * search->effect);
    }
    for (size_t i = 0; i < search->lattice.node_count; i++) {
        search->variables[i] = first;
    }
    search->weights[search->lattice.node_count].rig = 1.0f;
    search->iteration = 0;
    for (size_t i = 0; i < search->view_count; i++) {
        fly_local_view_light(&search->views[i], rig, still);
    }
}

/* Where the surface slopes away, many cells crowd into a few pixels, so the third axis, depth, is blurred further. Each
 * pass is symmetric, and the adjoint is the same passes in the other order. */
static void blur(const fly_local_search *search, const fly_local_weights *in, fly_local_weights *out, bool is_adjoint)
{
    const int passes = 2 + DEPTH_PASSES;
    for (int i = 0; i < passes; i++) {
        const int axis = fly_mini(is_adjoint ? passes - 1 - i : i, 2);
        fly_local_weights *to = (passes - i) % 2 ? out : search->spare;
        kernels_of(search)->lattice_blur(to, in, (const uint32_t(*)[2])search->lattice.neighbours[axis],
                                         axis == 2 ? 1.0f / 3.0f : BLUR, search->lattice.node_count);
        in = to;
    }
}

static void decode(const fly_local_search *search)
{
    const fly_operand logarithms = {(const float *)search->weights, 1};
    blur(search, search->variables, search->weights, false);
    kernels_of(search)->map(FLY_TERM_EXP, (float *)search->weights, (fly_operand[]){logarithms, logarithms, logarithms},
                            variable_count(search));
}

float fly_local_search_energy(fly_local_search *search)
{
    float sum = 0.0f;
    decode(search);
    for (size_t i = 0; i < search->view_count; i++) {
        sum += fly_local_view_energy(&search->views[i], search->weights, search->workers);
    }
    return sum / (float)search->view_count;
}

static void differentiate_view(void *context, int item, int worker)
{
    (void)worker;
    const fly_local_search *search = context;
    const fly_workers workers = search->view_count > 1 ? (fly_workers){0} : search->workers;
    fly_local_view_energy(&search->views[item], search->weights, workers);
    fly_local_view_differentiate(&search->views[item], search->lattice.node_count + 1, workers);
}

void fly_local_search_differentiate(fly_local_search *search)
{
    const fly_kernels *kernels = kernels_of(search);
    float *sum = (float *)search->views[0].gradient;
    decode(search);
    fly_workers_run(search->view_count > 1 ? search->workers : (fly_workers){0}, differentiate_view, search,
                    (int)search->view_count);
    for (size_t i = 0; search->view_count > 1 && i < search->view_count; i++) {
        const fly_blend view = fly_blend_of(search->views[i].gradient, 1.0f / (float)search->view_count);
        kernels->blend(i == 0 ? FLY_TERM_NUMBER : FLY_TERM_ADD, sum, &view, variable_count(search));
    }
    kernels->map(FLY_TERM_MULTIPLY, sum, (fly_operand[]){{sum, 1}, {(const float *)search->weights, 1}, {sum, 1}},
                 variable_count(search));
    blur(search, search->views[0].gradient, search->gradient, true);
}

void fly_local_search_step(fly_local_search *search)
{
    fly_local_search_differentiate(search);
    const float done = (float)search->iteration / (float)search->iteration_count, steps = (float)++search->iteration;
    kernels_of(search)->adam(&(fly_adam_job){
        .values = (float *)search->variables,
        .mean = (float *)search->mean,
        .square = (float *)search->square,
        .gradient = (const float *)search->gradient,
        .count = variable_count(search),
        .mean_rate = (1.0f - MEAN_DECAY) / (1.0f - powf(MEAN_DECAY, steps)),
        .square_rate = (1.0f - SQUARE_DECAY) / (1.0f - powf(SQUARE_DECAY, steps)),
        .step = LARGEST_STEP * fly_minf(2.0f * search->effect, 1.0f) * fly_minf(steps / WARM_UP_STEPS, 1.0f) *
                (1.0f - done),
        .most = logf(MOST_WEIGHT),
        .floor = FLOOR / (float)search->lattice.node_count,
    });
}

/* A formula with no finite value leaves none in the weights either. */
static float as_stored(float weight)
{
    return rintf(fly_clampf(weight, 0.0f, MOST_WEIGHT) * FLY_WEIGHT_STEPS) / FLY_WEIGHT_STEPS;
}

fly_local_lights *fly_local_search_result(fly_local_search *search)
{
    fly_local_lights *local = fly_local_lights_create(search->lattice.layout.size);
    if (local) {
        fly_local_weights *weights = local->weights;
        *local = search->lattice.layout;
        local->weights = weights;
        decode(search);
        for (size_t i = 0; i < search->lattice.node_count; i++) {
            fly_local_weights *node = &weights[search->lattice.places[i]];
            node->rig = as_stored(search->weights[i].rig);
            for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
                node->lights[k] = as_stored(search->weights[i].lights[k]);
            }
        }
    }
    return local;
}
