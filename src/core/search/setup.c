#include "core/search/setup.h"

#include "core/base/workers.h"
#include "core/energy/terms.h"
#include "core/response/clearance.h"
#include "core/response/shadows.h"
#include "core/search/meter.h"

#define SHELL_RATIO 1.2f
#define LEAST_GAPS 8            /* a narrow range is there to set exposure finely */
#define SHARED_BRIGHTNESS 0.65f /* what half of the light gives, through a tone curve */
#define LARGEST_CACHE ((size_t)256 << 20)

static void shade_fixed_lights(fly_judge *judge)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    const fly_design *design = &judge->design;
    size_t first = fly_design_travelling_count(design);
    size_t count = fly_design_lights(design, &design->start, fly_design_key(&design->start), 0.0f, lights) - first;
    memcpy(judge->fixed_light,
           fly_response_shade(&judge->response, judge->given_light, lights + first, count, 0.0f, NULL, 0),
           judge->surface.block_count * sizeof *judge->fixed_light);
}

static void prepare_record_cache(fly_judge *judge, fly_arena *arena)
{
    float nearest = judge->design.settings[FLY_SET_NEAREST], farthest = judge->design.settings[FLY_SET_FARTHEST];
    int gaps = 2 * fly_mini((int)ceilf(0.5f * logf(farthest / nearest) / logf(SHELL_RATIO)), FLY_MAX_SHELLS / 2);
    gaps = fly_maxi(gaps, LEAST_GAPS);
    fly_cache *cache = &judge->records;
    *cache = (fly_cache){.shell_count = gaps + 1,
                         .coarse_shells = farthest < 2.0f * nearest ? gaps / 2 : 2,
                         .fill = fly_judge_record_node,
                         .user = judge};
    cache->record_size = judge->program.sizes[FLY_STORE_RECORD] * sizeof(float);
    for (int i = 0; i <= gaps; i++) {
        cache->nearness[i] = powf(farthest / nearest, (float)i / (float)gaps) / farthest;
    }
    judge->caches_records = cache->record_size * (size_t)cache->shell_count * FLY_LATTICE_DIRECTIONS <= LARGEST_CACHE &&
                            fly_cache_prepare(cache, arena);
}

static bool prepare_desks(fly_judge *judge, fly_arena *arena)
{
    const fly_program *program = &judge->program;
    size_t worker_count = fly_worker_count(judge->response.workers);
    judge->desks = fly_arena_reserve(arena, worker_count, sizeof *judge->desks);
    for (size_t i = 0; judge->desks && i < worker_count; i++) {
        judge->desks[i] = (fly_desk){
            fly_arena_zeroed(arena, program->sizes[FLY_FRAME], sizeof(float)),
            fly_arena_zeroed(arena, program->sizes[FLY_LOOP], sizeof(float)),
            fly_arena_reserve(arena, program->sizes[FLY_STORE_RECORD] * program->most_moments, sizeof(float)),
        };
    }
    return !arena->failed;
}

static bool adopt_scene_lights(fly_judge *judge, const fly_rig *given, float brightness, fly_arena *arena)
{
    fly_response *response = &judge->response;
    judge->scene_lights = fly_arena_reserve(arena, given->light_count, sizeof(fly_light));
    if (!judge->scene_lights) {
        return false;
    }
    judge->scene_light_count = given->light_count;
    float factor =
        fly_meter_lights((fly_meter){response, judge->fixed_light}, given->lights, given->light_count, brightness);
    for (size_t i = 0; i < given->light_count; i++) {
        judge->scene_lights[i] = given->lights[i];
        judge->scene_lights[i].intensity *= factor;
    }
    memcpy(judge->given_light,
           fly_response_shade(response, judge->given_light, judge->scene_lights, given->light_count, 0.0f, NULL, 0),
           judge->surface.block_count * sizeof *judge->given_light);
    return true;
}

/* Returns the brightness that the host's lamps give. */
static float count_lamps(fly_judge *judge, const fly_solver_options *options)
{
    size_t size = judge->surface.block_count * sizeof *judge->given_light;
    const fly_color_block *sum = judge->surface.emission;
    const size_t count = options->lamps_only_suggest ? 0 : options->lamp_count;
    for (size_t i = 0; i < count; i++) {
        fly_placed_light lamp = fly_placed_from_world(options->lamps[i], &judge->surface.space);
        lamp.casts_shadows &= lamp.type != FLY_LIGHT_AMBIENT;
        sum = fly_response_add(&judge->response, sum, &lamp, 1, NULL, 0);
    }
    memcpy(judge->given_light, sum, size);
    memcpy(judge->lamp_light, sum, size);
    return count > 0 ? fly_meter_colors((fly_meter){&judge->response, judge->fixed_light}, judge->lamp_light) : 0.0f;
}

static bool uses(const fly_goal *goal, fly_term term)
{
    return fly_formula_uses(goal->formula, term, term);
}

fly_sampling fly_judge_sampling(const fly_goal *goal, const fly_solver_options *options)
{
    return (fly_sampling){
        .tone = options->tone,
        .most_tiles = (size_t)goal->settings[FLY_SET_TILES],
        .plane_count = goal->settings[FLY_SET_TILE_SAMPLES] > 1.0f || uses(goal, FLY_TERM_VARIANCE) ? 4 : 1,
        .with_pairs = uses(goal, FLY_TERM_CONTRAST) || uses(goal, FLY_TERM_SHAPE),
        .with_rest = uses(goal, FLY_TERM_SPOT_UNDO) || isnan(goal->settings[FLY_SET_BRIGHTNESS]),
        .with_rays = options->rays.test != NULL,
    };
}

fly_result fly_judge_design(fly_judge *judge, const fly_goal *goal, const fly_solver_options *options,
                            const fly_kernels *kernels, fly_arena *arena, fly_error *error)
{
    bool is_hosted = options->renderer.render != NULL;
    judge->response = (fly_response){
        .surface = &judge->surface,
        .kernels = kernels,
        .workers = is_hosted ? (fly_workers){0} : options->workers,
        .tone = options->tone,
        .rays = options->rays,
        .darkroom = is_hosted ? fly_darkroom_create(&judge->surface, options->renderer, arena) : NULL,
        .with_histogram = fly_formula_uses(goal->formula, FLY_TERM_IMAGE_VARIANCE, FLY_TERM_ENTROPY),
    };
    judge->lamp_light = fly_arena_reserve(arena, judge->surface.block_count, sizeof *judge->lamp_light);
    judge->given_light = fly_arena_reserve(arena, judge->surface.block_count, sizeof *judge->given_light);
    judge->fixed_light = fly_arena_reserve(arena, judge->surface.block_count, sizeof *judge->fixed_light);
    if (!fly_response_prepare(&judge->response, arena)) {
        return fly_no_memory(error);
    }
    judge->brief = goal->look ? fly_brief_create(goal, options, &judge->surface) : (fly_brief){0};
    fly_design *design = &judge->design;
    fly_design_create(design, goal, options, &judge->surface, fly_clearance(&judge->response),
                      goal->look ? &judge->brief : NULL);
    fly_shadows_expect(&judge->response, design->settings[FLY_SET_NEAREST], design->settings[FLY_SET_FARTHEST]);
    /* Always metered on the cache, so that an exact search starts from the very same rig. */
    fly_response_use(&judge->response, false, design->reach);
    return FLY_OK;
}

/* Weighing two squared distances comes to the same as aiming between the two points. */
static void set_targets(fly_judge *judge, float targets[FLY_TARGET_COUNT])
{
    const fly_brief *brief = &judge->brief;
    fly_illumination aim = brief->look->illumination;
    if (judge->response.plate && brief->blend < 1.0f) {
        const fly_choice natural = fly_design_choice_for(&judge->design, brief->scene.to_light, brief->scene.fill);
        const fly_illumination own = fly_judge_illumination(judge, &natural, 0);
        fly_vec3 side = fly_mix(fly_v3(own.x * own.beta, own.y * own.beta, 0.0f),
                                fly_v3(aim.x * aim.beta, aim.y * aim.beta, 0.0f), brief->blend);
        aim = (fly_illumination){fly_unit(side).x, fly_unit(side).y, fly_length(side),
                                 own.entropy + (aim.entropy - own.entropy) * brief->blend,
                                 own.contrast + (aim.contrast - own.contrast) * brief->blend};
    }
    const fly_vec3 key = brief->start.to_light;
    const float values[] = {key.x, key.y, key.z,    brief->shade, brief->is_same_shape,
                            aim.x, aim.y, aim.beta, aim.entropy,  aim.contrast};
    _Static_assert(FLY_COUNT(values) == FLY_TARGET_COUNT - FLY_TARGET_LIGHT_X, "in the order of fly_target");
    memcpy(targets + FLY_TARGET_LIGHT_X, values, sizeof values);
}

/* The scene's lights may be anywhere, also inside the subject, so the cache does not serve for them. */
fly_result fly_judge_meter(fly_judge *judge, const fly_goal *goal, const fly_solver_options *options, fly_arena *arena,
                           fly_error *error)
{
    fly_response *response = &judge->response;
    response->is_exact = true;
    float given = count_lamps(judge, options), own_share = options->scene_lights ? SHARED_BRIGHTNESS : 1.0f;
    response->is_exact = false;
    float brightness = fly_meter_design((fly_meter){response, judge->fixed_light}, &judge->design, own_share, given);
    if (fly_formula_uses(goal->formula, FLY_TERM_ILLUMINATION_X, FLY_TERM_ILLUMINATION_CONTRAST) &&
        !fly_response_add_plate(response, arena)) {
        return fly_no_memory(error);
    }
    float targets[FLY_TARGET_COUNT] = {brightness};
    if (goal->look) {
        set_targets(judge, targets);
    }
    response->is_exact = true;
    if ((options->scene_lights && !adopt_scene_lights(judge, options->scene_lights, brightness * own_share, arena)) ||
        !fly_program_compile(&judge->program, goal, targets, &judge->surface, response->kernels, arena) ||
        !prepare_desks(judge, arena)) {
        return fly_no_memory(error);
    }
    response->is_exact = false;
    if (options->exact) {
        fly_response_use(response, true, judge->design.reach);
    } else if (goal->motion == FLY_MOVING) {
        prepare_record_cache(judge, arena);
    }
    shade_fixed_lights(judge);
    return arena->failed ? fly_no_memory(error) : FLY_OK;
}
