#include "core/solver/setup.h"

#include "core/base/workers.h"
#include "core/energy/terms.h"
#include "core/solver/face_frame.h"
#include "core/solver/path_meter.h"
#include "core/visibility/clearance.h"
#include "core/visibility/shadows.h"

#define SHELL_RATIO 1.2f
#define LEAST_GAPS 8          /* a narrow range is there to set exposure finely */
#define SCENE_SHARE 0.5f      /* of the light, for the scene's lights that join the rig */
#define LEAST_OWN_SHARE 0.15f /* however bright the lamps are, the rig has a say */
#define CLEARLY_BRIGHTER 1.2f
#define LARGEST_CACHE ((size_t)256 << 20)

static void prepare_record_cache(fly_objective *objective, fly_arena *arena)
{
    float nearest = objective->parameters.settings[FLY_SET_NEAREST],
          farthest = objective->parameters.settings[FLY_SET_FARTHEST];
    int gaps = 2 * fly_mini((int)ceilf(0.5f * logf(farthest / nearest) / logf(SHELL_RATIO)), FLY_MAX_SHELLS / 2);
    gaps = fly_maxi(gaps, LEAST_GAPS);
    fly_cache *cache = &objective->records;
    *cache = (fly_cache){.shell_count = gaps + 1,
                         .coarse_shells = farthest < 2.0f * nearest ? gaps / 2 : 2,
                         .fill = fly_objective_record_node,
                         .user = objective};
    cache->record_size = objective->program.sizes[FLY_STORE_RECORD] * sizeof(float);
    for (int i = 0; i <= gaps; i++) {
        cache->nearness[i] = powf(farthest / nearest, (float)i / (float)gaps) / farthest;
    }
    if (objective->parameters.holds_distance) { /* the second shell is never reached */
        cache->shell_count = 2, cache->coarse_shells = 1;
        cache->nearness[0] = 1.0f / objective->parameters.settings[FLY_SET_DISTANCE];
        cache->nearness[1] = 2.0f * cache->nearness[0];
    }
    objective->caches_records =
        cache->record_size * (size_t)cache->shell_count * FLY_LATTICE_DIRECTIONS <= LARGEST_CACHE &&
        fly_cache_prepare(cache, arena);
}

/* The meter needs the lights before there is a program. */
static bool prepare_desks(fly_objective *objective, fly_arena *arena)
{
    size_t worker_count = fly_worker_count(objective->response.workers);
    objective->worker_buffers = fly_arena_zeroed(arena, worker_count, sizeof *objective->worker_buffers);
    for (size_t i = 0; objective->worker_buffers && i < worker_count; i++) {
        objective->worker_buffers[i].lights =
            fly_arena_reserve(arena, (size_t)objective->parameters.lights.count, sizeof(fly_light));
        if (objective->parameters.varies_fill) {
            objective->worker_buffers[i].fill = fly_shaded_create(&objective->surface, arena);
        }
    }
    return !arena->failed;
}

static bool equip_desks(fly_objective *objective, fly_arena *arena)
{
    const fly_program *program = &objective->program;
    for (fly_objective_scratch *buffers = objective->worker_buffers;
         buffers < objective->worker_buffers + fly_worker_count(objective->response.workers); buffers++) {
        buffers->frame_scratch = fly_arena_zeroed(arena, program->sizes[FLY_FRAME], sizeof(float));
        buffers->loop_scratch = fly_arena_zeroed(arena, program->sizes[FLY_LOOP], sizeof(float));
        buffers->records =
            fly_arena_reserve(arena, program->sizes[FLY_STORE_RECORD] * program->most_moments, sizeof(float));
    }
    return !arena->failed;
}

static fly_meter_reading read_meter(const fly_objective *objective, fly_shaded shaded)
{
    return fly_read_incident(&objective->surface, objective->response.kernels, shaded.incident);
}

static bool adopt_scene_lights(fly_objective *objective, const fly_rig *given, fly_arena *arena)
{
    fly_response *response = &objective->response;
    const size_t count = objective->scene_light_count = given->light_count;
    fly_light *lights = objective->scene_lights = fly_arena_reserve(arena, count, sizeof *lights);
    if (!lights) {
        return false;
    }
    objective->exposure.rig_share *= 1.0f - SCENE_SHARE;
    const fly_meter_reading reading =
        read_meter(objective, fly_response_shade(response, response->dark, given->lights, count, 0.0f, NULL, 0));
    const float gain = fly_exposure_gain(response, (fly_exposure){objective->exposure.level, SCENE_SHARE, true},
                                         reading, given->lights, count);
    for (size_t i = 0; i < count; i++) {
        lights[i] = given->lights[i];
        lights[i].intensity *= gain;
    }
    fly_shaded_copy(&objective->surface, objective->given_light,
                    fly_response_shade(response, objective->given_light, lights, count, 0.0f, NULL, 0));
    return true;
}

static size_t shining_lamp_count(const fly_solver_options *options)
{
    return options->lamps_only_suggest ? 0 : options->lamp_count;
}

fly_shaded fly_shade_lamps(fly_response *response, const fly_solver_options *options)
{
    fly_shaded sum = {response->surface->emission, response->dark.incident};
    for (size_t i = 0; i < shining_lamp_count(options); i++) {
        fly_placed_light lamp = fly_placed_from_world(options->lamps[i], &response->surface->space);
        lamp.casts_shadows &= lamp.type != FLY_LIGHT_AMBIENT;
        sum = fly_response_add(response, sum, &lamp, 1, NULL, 0);
    }
    return sum;
}

static void count_lamps(fly_objective *objective, const fly_solver_options *options)
{
    const fly_shaded sum = fly_shade_lamps(&objective->response, options);
    const size_t count = shining_lamp_count(options);
    fly_shaded_copy(&objective->surface, objective->lamp_light, sum);
    fly_shaded_copy(&objective->surface, objective->given_light, sum);
    objective->exposure.rig_share =
        count > 0 ? fly_maxf(1.0f - read_meter(objective, sum).subject / objective->exposure.level, LEAST_OWN_SHARE)
                  : 1.0f;
}

/* Without emission or the scene's light. */
static fly_shaded shade_start(fly_objective *objective, fly_vec3 key)
{
    fly_light *lights = objective->worker_buffers[0].lights;
    const size_t count =
        fly_decode_lights(&objective->parameters, &objective->parameters.start, key, 0.0f, FLY_ALL_LIGHTS, lights);
    float delivered[FLY_MAX_TEMPLATE_LIGHTS];
    return fly_response_shade(&objective->response, objective->response.dark, lights, count, 0.0f,
                              objective->response.render_batch ? NULL : delivered, 0);
}

/* Scenery may hide the key where it starts. Metered there, it would burn the subject out from anywhere better. */
static fly_vec3 metering_place(fly_objective *objective)
{
    const fly_parameters *parameters = &objective->parameters;
    const fly_vec3 start = fly_unit(fly_decode_key(&parameters->start));
    fly_vec3 best = fly_scale(start, parameters->settings[FLY_SET_DISTANCE]);
    if (objective->surface.kind != FLY_SUBJECT_PART || parameters->key_is_pinned || start.z < 0.7f) {
        return best;
    }
    float most = 0.0f;
    for (int side = 1; side >= -1; side--) {
        const fly_vec3 trial = fly_scale(fly_unit(fly_v3(start.x * (float)side, start.y, start.z)),
                                         parameters->settings[FLY_SET_DISTANCE]);
        const float level = read_meter(objective, shade_start(objective, trial)).subject;
        best = level > CLEARLY_BRIGHTER * most ? trial : best;
        most = level > CLEARLY_BRIGHTER * most ? level : most;
    }
    return best;
}

/* The level at which the starting rig gives a mean brightness. */
static float level_for(fly_objective *objective, float brightness)
{
    const fly_shaded start = shade_start(objective, metering_place(objective));
    return fly_maxf(read_meter(objective, start).subject, 1e-3f) *
           fly_gain_for_brightness(&objective->response, start.colors, brightness);
}

/* An example of the same shape may be of another colour. Its brightness is followed only as far as a photographer's
 * exposure might stray, and beyond that the example itself is scaled. */
static float level_for_example(fly_objective *objective, float usual)
{
    const fly_surface *surface = &objective->surface;
    float *example = fly_surface_fact(surface, FLY_TERM_EXAMPLE_BRIGHTNESS);
    const float mean = 1e-3f + objective->response.kernels->reduce(
                                   FLY_TERM_ADD, example, objective->response.mean_weights, surface->tile_count);
    const float wanted = level_for(objective, mean), level = fly_clampf(wanted, 0.3f * usual, 1.3f * usual);
    const float scale = powf(level / wanted, 1.0f / fly_tone_power(objective->response.tone));
    for (size_t i = 0; i < surface->tile_count; i++) {
        example[i] *= scale;
    }
    return level;
}

static void set_basis(fly_objective *objective)
{
    const fly_parameters *parameters = &objective->parameters;
    fly_light *lights = objective->worker_buffers[0].lights;
    fly_response_extend_basis(&objective->response, lights,
                              fly_decode_lights(parameters, &parameters->start, fly_decode_key(&parameters->start),
                                                0.0f, FLY_STEADY_LIGHTS, lights));
}

static fly_exposure choose_exposure(fly_objective *objective)
{
    const float brightness = objective->parameters.settings[FLY_SET_BRIGHTNESS],
                usual = fly_tone_level(objective->response.tone);
    return !isnan(brightness)                  ? (fly_exposure){level_for(objective, brightness), 1.0f, false}
           : objective->match_target.is_fitted ? (fly_exposure){level_for_example(objective, usual), 1.0f, false}
                                               : (fly_exposure){usual, 1.0f, true};
}

/* The mean brightness that the meter gives the starting rig, if it were alone. */
static float choose_gamma(fly_objective *objective)
{
    const float brightness = objective->parameters.settings[FLY_SET_BRIGHTNESS];
    return isnan(brightness)
               ? fly_mean_brightness(&objective->response, shade_start(objective, metering_place(objective)).colors,
                                     1.0f / objective->exposure.rig_share)
               : brightness;
}

static bool uses(const fly_goal *goal, fly_term term)
{
    return fly_formula_uses(goal->formula, term, term);
}

fly_sampling fly_objective_sampling(const fly_goal *goal, const fly_solver_options *options)
{
    const bool is_incident = isnan(goal->settings[FLY_SET_BRIGHTNESS]);
    /* A path's moments light the outline from several sides, which averages out much of the sampling's noise. */
    const size_t outline =
        (size_t)fly_maxf(goal->settings[FLY_SET_TILES] * (goal->motion == FLY_STILL ? 0.3125f : 0.2f), 120.0f);
    return (fly_sampling){
        .tone = options->tone,
        .most_tiles = (size_t)goal->settings[FLY_SET_TILES],
        .plane_count = goal->settings[FLY_SET_TILE_SAMPLES] > 1.0f || uses(goal, FLY_TERM_VARIANCE) ? 4 : 1,
        .with_pairs = uses(goal, FLY_TERM_CONTRAST) || uses(goal, FLY_TERM_SHAPE) || uses(goal, FLY_TERM_FALSE_EDGES),
        .with_rest = uses(goal, FLY_TERM_SPOT_UNDO),
        .with_rays = options->rays.test != NULL,
        .with_scenery = uses(goal, FLY_TERM_FRAME_BURNT) || is_incident,
        .most_outline = fly_formula_uses(goal->formula, FLY_TERM_OUTLINE_LOST, FLY_TERM_OUTLINE_BURNT) ? outline : 0,
        .discounts_outline = goal->motion == FLY_MOVING,
        .with_smooth_pairs = uses(goal, FLY_TERM_FALSE_EDGES),
        .with_palette = fly_formula_uses(goal->formula, FLY_TERM_COLOR_ERROR, FLY_TERM_COLOR_DIFFERENCE) &&
                        fly_tone_keeps_colors(options->tone),
        .with_glass = uses(goal, FLY_TERM_GLASS),
        .with_albedo_contrast = uses(goal, FLY_TERM_ALBEDO_CONTRAST),
        .with_relief = fly_formula_uses(goal->formula, FLY_TERM_RELATIVE_DEPTH, FLY_TERM_FORM_Z),
    };
}

fly_result fly_objective_init_parameters(fly_objective *objective, const fly_goal *goal,
                                         const fly_solver_options *options, const fly_kernels *kernels,
                                         fly_arena *arena, fly_error *error)
{
    bool is_hosted = options->renderer.render != NULL;
    objective->response = (fly_response){
        .surface = &objective->surface,
        .kernels = kernels,
        .workers = is_hosted ? (fly_workers){0} : options->workers,
        .tone = options->tone,
        .rays = options->rays,
        .render_batch = is_hosted ? fly_render_batch_create(&objective->surface, options->renderer, arena) : NULL,
        .with_histogram = fly_formula_uses(goal->formula, FLY_TERM_IMAGE_VARIANCE, FLY_TERM_ENTROPY),
        .with_color_difference = uses(goal, FLY_TERM_COLOR_DIFFERENCE),
        .with_burnt = uses(goal, FLY_TERM_FRAME_BURNT),
        .background = options->has_background ? options->background : fly_splat(-1.0f),
        .mean_weights =
            uses(goal, FLY_TERM_SPOT_UNDO) ? objective->surface.area_weights : objective->surface.tile_weights,
    };
    objective->reads_level = uses(goal, FLY_TERM_INCIDENT_LEVEL);
    objective->lamp_light = fly_shaded_create(&objective->surface, arena);
    objective->given_light = fly_shaded_create(&objective->surface, arena);
    objective->fixed_light = fly_shaded_create(&objective->surface, arena);
    if (!fly_response_prepare(&objective->response, arena)) {
        return fly_no_memory(error);
    }
    if (goal->look) {
        fly_match_target_create(&objective->match_target, goal, options, &objective->surface);
    }
    if (fly_follows_face(goal, options) && !objective->match_target.is_same_shape &&
        objective->surface.camera.spot.radius == 0.0f) {
        fly_weigh_face(&objective->surface, &options->face);
    }
    fly_parameters *parameters = &objective->parameters;
    if (fly_parameters_create(parameters, goal, options, &objective->surface, fly_clearance(&objective->response),
                              goal->look ? &objective->match_target : NULL, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    fly_shadows_expect(&objective->response, parameters->settings[FLY_SET_NEAREST],
                       parameters->settings[FLY_SET_FARTHEST]);
    /* Always metered on the cache, so that an exact search starts from the very same rig. */
    fly_response_use(&objective->response, false, parameters->reach);
    return prepare_desks(objective, arena) ? FLY_OK : fly_no_memory(error);
}

/* Weighing two squared distances comes to the same as aiming between the two points. */
static void set_targets(fly_objective *objective, float targets[FLY_TARGET_COUNT])
{
    const fly_match_target *match_target = &objective->match_target;
    fly_illumination aim = match_target->look->illumination;
    if (objective->response.metric_image && match_target->blend < 1.0f) {
        const fly_candidate natural =
            fly_candidate_with_key(&objective->parameters, match_target->scene.to_light, match_target->scene.fill);
        const fly_illumination measured = fly_objective_illumination(objective, &natural, 0);
        fly_vec3 side = fly_mix(fly_v3(measured.x * measured.beta, measured.y * measured.beta, 0.0f),
                                fly_v3(aim.x * aim.beta, aim.y * aim.beta, 0.0f), match_target->blend);
        aim = (fly_illumination){fly_unit(side).x, fly_unit(side).y, fly_length(side),
                                 measured.entropy + (aim.entropy - measured.entropy) * match_target->blend,
                                 measured.contrast + (aim.contrast - measured.contrast) * match_target->blend};
    }
    const fly_vec3 key = match_target->start.to_light;
    const float values[] = {key.x, key.y, key.z,    match_target->shade, match_target->is_same_shape,
                            aim.x, aim.y, aim.beta, aim.entropy,         aim.contrast};
    _Static_assert(FLY_COUNT(values) == FLY_TARGET_COUNT - FLY_TARGET_LIGHT_X, "in the order of fly_target");
    memcpy(targets + FLY_TARGET_LIGHT_X, values, sizeof values);
}

/* The scene's lights may be anywhere, also inside the subject, so the cache does not serve for them. */
fly_result fly_objective_init_exposure(fly_objective *objective, const fly_goal *goal,
                                       const fly_solver_options *options, fly_arena *arena, fly_error *error)
{
    fly_response *response = &objective->response;
    objective->exposure = choose_exposure(objective);
    response->is_exact = true;
    count_lamps(objective, options);
    const bool has_room = !options->scene_lights || adopt_scene_lights(objective, options->scene_lights, arena);
    response->is_exact = false;
    if (!has_room || (fly_formula_uses(goal->formula, FLY_TERM_ILLUMINATION_X, FLY_TERM_ILLUMINATION_CONTRAST) &&
                      !fly_response_add_metric_image(response, arena))) {
        return fly_no_memory(error);
    }
    set_basis(objective);
    fly_objective_expose(objective, &objective->parameters.start, metering_place(objective), 0);
    float *targets = objective->targets;
    targets[FLY_TARGET_GAMMA] = choose_gamma(objective);
    targets[FLY_TARGET_LOCAL_EFFECT] = goal->settings[FLY_SET_LOCAL_EFFECT];
    if (goal->look) {
        set_targets(objective, targets);
    }
    return fly_program_compile(&objective->program, goal, targets, &objective->surface, response->kernels, arena) &&
                   fly_program_summarize(&objective->program, goal->motion == FLY_STILL, FLY_MAX_MEASURES - FLY_MARGINS,
                                         &objective->summary, arena) &&
                   equip_desks(objective, arena)
               ? FLY_OK
               : fly_no_memory(error);
}

fly_result fly_objective_init_search(fly_objective *objective, const fly_solver_options *options, fly_arena *arena,
                                     fly_error *error)
{
    if (objective->parameters.meters_path) {
        fly_meter_path(objective, &objective->parameters.start);
    } else if (objective->parameters.steady.bounds.count > 0) {
        fly_objective_expose(objective, &objective->parameters.start, metering_place(objective), 0);
    }
    if (options->exact) {
        fly_response_use(&objective->response, true, objective->parameters.reach);
        set_basis(objective);
    } else if (objective->parameters.motion == FLY_MOVING) {
        prepare_record_cache(objective, arena);
    }
    if (objective->parameters.motion == FLY_MOVING) {
        fly_objective_fix_lights(objective);
    }
    return arena->failed ? fly_no_memory(error) : FLY_OK;
}
