#include "core/search/judge.h"

#include "core/base/vec.h"
#include "core/base/workers.h"
#include "core/energy/terms.h"
#include "core/search/faults.h"
#include "core/search/meter.h"

#include <string.h>

#define SHELL_RATIO 1.2f
#define LEAST_GAPS 8            /* a narrow range is there to set exposure finely */
#define SHARED_BRIGHTNESS 0.65f /* what half of the light gives, through a tone curve */
#define LARGEST_CACHE ((size_t)256 << 20)

static void record_colors(fly_judge *judge, const fly_color_block *colors, fly_vec3 key, float *record, int worker)
{
    float *picture = fly_response_picture(&judge->response, colors, worker);
    fly_program_record(&judge->program, picture, key, judge->desks[worker].frame_scratch, record);
}

static void record_key_at(fly_judge *judge, fly_vec3 key, float *record, int worker)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    size_t count = fly_design_travelling_count(&judge->design);
    fly_design_lights(&judge->design, &judge->design.start, key, NULL, lights);
    record_colors(judge, fly_response_shade(&judge->response, judge->fixed_light, lights, count, 0.0f, NULL, worker),
                  key, record, worker);
}

static void record_node(void *user, fly_vec3 direction, float nearness, void *record, int worker)
{
    record_key_at(user, fly_scale(direction, 1.0f / nearness), record, worker);
}

/* Room in the worker's desk for one moment's own record. */
static float *own_record(const fly_judge *judge, fly_moments *moments, size_t moment, int worker)
{
    float *record = judge->desks[worker].records + moment * judge->program.sizes[FLY_STORE_RECORD];
    moments->records[moment] = fly_blend_of(record, 1.0f);
    return record;
}

static fly_score judge_path(fly_judge *judge, const fly_choice *choice, bool rough, int worker)
{
    fly_track track;
    fly_path path;
    fly_moments moments;
    moments.count = judge->program.most_moments;
    fly_design_path(&judge->design, choice, &track);
    fly_path_build(&path, track.values, track.count);
    fly_path_sample(&path, (int)moments.count, moments.keys, moments.bends);
    for (size_t i = 0; i < moments.count; i++) {
        fly_vec3 key = moments.keys[i];
        if (judge->caches_records) {
            moments.records[i] = fly_cache_look_up(&judge->records, key, 1.0f / fly_length(key), rough, worker);
        } else {
            record_key_at(judge, key, own_record(judge, &moments, i, worker), worker);
        }
    }
    return (fly_score){fly_program_energy(&judge->program, &moments, judge->desks[worker].loop_scratch),
                       fly_path_fault(&judge->design, &path, &moments)};
}

static fly_score judge_still(fly_judge *judge, const fly_choice *choice, int worker)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    float delivered[FLY_DESIGN_LIGHTS];
    fly_moments moments;
    moments.count = 1;
    moments.keys[0] = fly_design_key(choice);
    moments.bends[0] = 1.0f;
    size_t count = fly_design_lights(&judge->design, choice, moments.keys[0], NULL, lights);
    const fly_color_block *colors =
        fly_response_shade(&judge->response, judge->given_light, lights, count, 0.0f, delivered, worker);
    record_colors(judge, colors, moments.keys[0], own_record(judge, &moments, 0, worker), worker);
    return (fly_score){fly_program_energy(&judge->program, &moments, judge->desks[worker].loop_scratch),
                       fly_still_fault(&judge->design, lights, delivered, count)};
}

fly_score fly_judge_choice(fly_judge *judge, const fly_choice *choice, bool rough, int worker)
{
    return judge->design.motion == FLY_MOVING ? judge_path(judge, choice, rough, worker)
                                              : judge_still(judge, choice, worker);
}

typedef struct rig_job {
    fly_judge *judge;
    const fly_rig *rig;
    fly_moments moments;
} rig_job;

static void record_rig_moment(void *context, int item, int worker)
{
    rig_job *job = context;
    fly_judge *judge = job->judge;
    const fly_color_block *colors =
        fly_response_shade(&judge->response, judge->surface.emission, job->rig->lights, job->rig->light_count,
                           (float)item / (float)job->moments.count, NULL, worker);
    record_colors(judge, colors, job->moments.keys[item], own_record(judge, &job->moments, (size_t)item, 0), worker);
}

float fly_judge_rig(fly_judge *judge, const fly_rig *rig)
{
    rig_job job = {judge, rig, {.count = fly_rig_moves(rig) ? judge->program.most_moments : 1}};
    fly_moments *moments = &job.moments;
    const fly_light *key = fly_rig_find(rig, FLY_KEY) ? fly_rig_find(rig, FLY_KEY) : &rig->lights[0];
    if (key->path.count > 0) {
        fly_path path;
        fly_path_build(&path, key->path.values, key->path.count);
        fly_path_sample(&path, (int)moments->count, moments->keys, moments->bends);
    }
    for (size_t i = 0; i < moments->count; i++) {
        fly_vec3 position = fly_light_place(key, &judge->surface.space, (float)i / (float)moments->count).position;
        moments->keys[i] =
            fly_scale(position, key->type == FLY_LIGHT_DIRECTIONAL ? judge->design.settings[FLY_SET_DISTANCE] : 1.0f);
        moments->bends[i] = key->path.count > 0 ? moments->bends[i] : 1.0f;
    }
    fly_tone own_tone = judge->response.tone;
    judge->response.tone = rig->tone;
    fly_workers_run(judge->response.workers, record_rig_moment, &job, (int)moments->count);
    judge->response.tone = own_tone;
    return fly_program_energy(&judge->program, moments, judge->desks[0].loop_scratch);
}

static void shade_fixed_lights(fly_judge *judge)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    const fly_design *design = &judge->design;
    size_t first = fly_design_travelling_count(design);
    size_t count = fly_design_lights(design, &design->start, fly_design_key(&design->start), NULL, lights) - first;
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
                         .fill = record_node,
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
    response->is_exact = true; /* they may be anywhere, also inside the subject */
    float factor =
        fly_meter_lights((fly_meter){response, judge->fixed_light}, given->lights, given->light_count, brightness);
    for (size_t i = 0; i < given->light_count; i++) {
        judge->scene_lights[i] = given->lights[i];
        judge->scene_lights[i].intensity *= factor;
    }
    memcpy(judge->given_light,
           fly_response_shade(response, judge->given_light, judge->scene_lights, given->light_count, 0.0f, NULL, 0),
           judge->surface.block_count * sizeof *judge->given_light);
    response->is_exact = false;
    return true;
}

static fly_sampling sampling_for(const fly_goal *goal)
{
    bool needs_four = goal->settings[FLY_SET_TILE_SAMPLES] > 1.0f ||
                      fly_formula_uses(goal->formula, FLY_TERM_VARIANCE, FLY_TERM_VARIANCE);
    return (fly_sampling){
        .most_tiles = (size_t)goal->settings[FLY_SET_TILES],
        .plane_count = needs_four ? 4 : 1,
        .with_pairs = fly_formula_uses(goal->formula, FLY_TERM_CONTRAST, FLY_TERM_CONTRAST) ||
                      fly_formula_uses(goal->formula, FLY_TERM_SHAPE, FLY_TERM_SHAPE),
    };
}

fly_result fly_judge_prepare(fly_judge *judge, const fly_geometry *geometry, const fly_camera *camera,
                             const fly_goal *goal, const fly_solver_options *options, const fly_kernels *kernels,
                             fly_arena *arena, fly_error *error)
{
    fly_result result = fly_surface_create(&judge->surface, geometry, camera, sampling_for(goal), kernels,
                                           options->workers, arena, error);
    if (result != FLY_OK) {
        return result;
    }
    judge->response = (fly_response){
        .surface = &judge->surface,
        .kernels = kernels,
        .workers = options->workers,
        .tone = options->tone,
        .rays = options->rays,
        .with_histogram = fly_formula_uses(goal->formula, FLY_TERM_IMAGE_VARIANCE, FLY_TERM_ENTROPY),
    };
    judge->given_light = fly_arena_reserve(arena, judge->surface.block_count, sizeof *judge->given_light);
    judge->fixed_light = fly_arena_reserve(arena, judge->surface.block_count, sizeof *judge->fixed_light);
    if (!fly_response_prepare(&judge->response, arena)) {
        return fly_no_memory(error);
    }
    fly_design_create(&judge->design, goal, options->pins, &judge->surface);
    /* Always metered on the cache, so that an exact search starts from the very same rig. */
    fly_response_use(&judge->response, false, judge->design.reach);
    float own_share = options->scene_lights ? SHARED_BRIGHTNESS : 1.0f;
    float brightness = fly_meter_design((fly_meter){&judge->response, judge->fixed_light}, &judge->design, own_share);
    memcpy(judge->given_light, judge->surface.emission, judge->surface.block_count * sizeof *judge->given_light);
    if ((options->scene_lights && !adopt_scene_lights(judge, options->scene_lights, brightness * own_share, arena)) ||
        !fly_program_compile(&judge->program, goal, brightness, &judge->surface, kernels, arena) ||
        !prepare_desks(judge, arena)) {
        return fly_no_memory(error);
    }
    if (options->exact) {
        fly_response_use(&judge->response, true, judge->design.reach);
    } else if (goal->motion == FLY_MOVING) {
        prepare_record_cache(judge, arena);
    }
    shade_fixed_lights(judge);
    return arena->failed ? fly_no_memory(error) : FLY_OK;
}
