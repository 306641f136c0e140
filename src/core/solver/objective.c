#include "core/solver/objective.h"

#include "core/rig/local_lights.h"
#include "core/rig/timing.h"
#include "core/rig/warmth.h"
#include "core/solver/constraints.h"
#include "core/solver/steady_fill.h"

enum { STEADY_MOMENTS = 4 };

static void record_colors(fly_objective *objective, const fly_color_block *colors, fly_pending_picture order,
                          int worker)
{
    float *picture = fly_response_picture(&objective->response, colors, order.level, worker);
    fly_program_record(&objective->program, picture, order.key, objective->worker_buffers[worker].frame_scratch,
                       order.record);
}

static float level_of(const fly_objective *objective, fly_shaded shaded)
{
    return objective->reads_level
               ? fly_read_incident(&objective->surface, objective->response.kernels, shaded.incident).subject /
                     objective->exposure.level
               : 0.0f;
}

static fly_balance balance_of(const fly_light *lights, size_t count)
{
    const fly_light *key = fly_rig_find(&(fly_rig){.light_count = count, .lights = (fly_light *)lights}, FLY_KEY);
    float backs = 0.0f, panorama = 0.0f, all = 0.0f;
    for (size_t i = 0; i < count; i++) {
        backs += lights[i].role == FLY_BACK ? lights[i].intensity : 0.0f;
        panorama += lights[i].panorama ? lights[i].intensity : 0.0f;
        all += lights[i].intensity;
    }
    return (fly_balance){backs / fly_maxf((key ? key : lights)->intensity, 1e-6f),
                         panorama > 0.0f ? 1.0f - panorama / all : 0.0f};
}

void fly_objective_collect(fly_objective *objective)
{
    fly_render_batch *room = objective->response.render_batch;
    fly_color_block *colors = objective->response.worker_shading[0].shaded.colors;
    size_t count = room->rig_count;
    fly_render_batch_draw(room);
    for (size_t i = 0; i < count; i++) {
        fly_render_batch_read(room, i, objective->pending_pictures[i].before, colors);
        record_colors(objective, colors, objective->pending_pictures[i], 0);
    }
}

/* The record is written only when the pictures are collected. */
static void order_picture(fly_objective *objective, const fly_rig *rig, fly_pending_picture order)
{
    fly_render_batch *room = objective->response.render_batch;
    for (size_t i = 0; i < rig->light_count; i++) {
        fly_placed_light emitters[FLY_MAX_EMITTERS];
        fly_render_batch_add(room, emitters, fly_emit(rig, i, &objective->surface.space, 0.0f, FLY_COARSE, emitters));
    }
    objective->pending_pictures[room->rig_count] = order;
    fly_render_batch_end_rig(room);
    if (room->rig_count == FLY_RENDER_BATCH_RIGS ||
        room->light_count + (size_t)FLY_MAX_TEMPLATE_LIGHTS * FLY_MAX_EMITTERS > FLY_RENDER_BATCH_LIGHTS) {
        fly_objective_collect(objective);
    }
}

/* A candidate's lights with the key at one place, in the solver's own shading. The lights are in the worker's buffers.
 */
typedef struct exposed_rig {
    fly_rig rig;
    float delivered[FLY_MAX_TEMPLATE_LIGHTS];
    fly_color_block *colors; /* with the scene's light */
    float gain;              /* that the meter has put on the candidate's */
    float level;
} exposed_rig;

static void shade_candidate(fly_objective *objective, const fly_candidate *candidate, fly_vec3 key, bool is_metered,
                            exposed_rig *out, int worker)
{
    fly_response *response = &objective->response;
    fly_light *lights = objective->worker_buffers[worker].lights;
    const size_t count = fly_decode_lights(&objective->parameters, candidate, key, 0.0f, FLY_ALL_LIGHTS, lights);
    const fly_shaded exposed = fly_response_shade(response, is_metered ? response->dark : objective->given_light,
                                                  lights, count, 0.0f, out->delivered, worker);
    out->rig = (fly_rig){.light_count = count, .lights = lights};
    out->colors = exposed.colors;
    out->gain = 1.0f;
    if (!is_metered) {
        out->level = level_of(objective, exposed);
        return;
    }
    const fly_meter_reading reading = fly_read_incident(&objective->surface, response->kernels, exposed.incident);
    out->gain = fly_exposure_gain(response, objective->exposure, reading, lights, count) *
                expf(candidate->values[FLY_VARIABLE(FLY_KEY_LIGHT, FLY_STRENGTH)]);
    out->level = out->gain * reading.subject / objective->exposure.level + 1.0f - objective->exposure.rig_share;
    fly_rig_expose(&out->rig, log2f(out->gain));
    const fly_blend sum = {{exposed.colors, objective->given_light.colors, exposed.colors, exposed.colors},
                           {out->gain, 1.0f}};
    response->kernels->blend(FLY_TERM_NUMBER, (float *)exposed.colors, &sum,
                             objective->surface.block_count * 3 * FLY_BLOCK);
}

void fly_objective_expose(fly_objective *objective, fly_candidate *candidate, fly_vec3 key, int worker)
{
    exposed_rig exposed;
    shade_candidate(objective, candidate, key, true, &exposed, worker);
    candidate->values[FLY_LOG_GAIN] += logf(exposed.gain);
}

void fly_objective_fix_lights(fly_objective *objective)
{
    const fly_parameters *parameters = &objective->parameters;
    const fly_vec3 key =
        fly_scale(fly_unit(fly_decode_key(&parameters->start)), parameters->settings[FLY_SET_DISTANCE]);
    fly_light *lights = objective->worker_buffers[0].lights;
    objective->balance =
        balance_of(lights, fly_decode_lights(parameters, &parameters->start, key, 0.0f, FLY_ALL_LIGHTS, lights));
    const size_t count = fly_decode_lights(parameters, &parameters->start, key, 0.0f, FLY_STEADY_LIGHTS, lights);
    fly_shaded_copy(&objective->surface, objective->fixed_light,
                    fly_response_shade(&objective->response, objective->given_light, lights, count, 0.0f, NULL, 0));
}

static void record_key_at(fly_objective *objective, const fly_candidate *candidate, fly_vec3 key, float phase,
                          float *record, int worker)
{
    fly_light *lights = objective->worker_buffers[worker].lights;
    const size_t count =
        fly_decode_lights(&objective->parameters, candidate, key, phase, FLY_TRAVELLING_LIGHTS, lights);
    const bool is_hosted = objective->response.render_batch != NULL;
    float delivered[FLY_MAX_TEMPLATE_LIGHTS];
    const fly_shaded exposed =
        objective->parameters.varies_fill
            ? fly_shade_steadied(&objective->response, objective->steady_brightness,
                                 objective->worker_buffers[worker].fill, objective->fixed_light, lights, count, worker)
            : fly_response_shade(&objective->response, objective->fixed_light, lights,
                                 is_hosted && !objective->reads_level ? 0 : count, 0.0f, delivered, worker);
    const fly_pending_picture order = {objective->fixed_light.colors, key, record, level_of(objective, exposed)};
    if (is_hosted) {
        order_picture(objective, &(fly_rig){.light_count = count, .lights = lights}, order);
    } else {
        record_colors(objective, exposed.colors, order, worker);
    }
}

/* A change of warmth keeps the key's luminance, so one record serves for all colours. */
void fly_objective_record_node(void *user, fly_vec3 direction, float nearness, void *record, int worker)
{
    fly_objective *objective = user;
    record_key_at(objective, &objective->parameters.start, fly_scale(direction, 1.0f / nearness), 0.0f, record, worker);
}

/* Room among `records` for one moment's own. */
static float *own_record(const fly_objective *objective, fly_moments *moments, float *records, size_t moment)
{
    float *record = records + moment * objective->program.sizes[FLY_STORE_RECORD];
    moments->records[moment] = fly_blend_of(record, 1.0f);
    return record;
}

static void begin_path(fly_objective *objective, const fly_candidate *candidate, bool rough, fly_trial *trial,
                       int worker)
{
    fly_track track;
    fly_path path;
    fly_moments *moments = &trial->moments;
    moments->count = objective->program.most_moments;
    moments->balance = objective->balance;
    fly_decode_path(&objective->parameters, candidate, &track);
    fly_path_build(&path, track.values, track.count);
    fly_path_sample(&path, (int)moments->count, moments->keys, moments->bends);
    for (size_t i = 0; i < moments->count; i++) {
        float phase = (float)i / (float)moments->count;
        fly_vec3 key = moments->keys[i] =
            track.timed ? fly_path_at(&path, fly_timed_share(&track, &path, phase)) : moments->keys[i];
        moments->warmths[i] = fly_decode_warmth(candidate, phase);
        if (objective->caches_records) {
            const float nearness =
                objective->parameters.holds_distance ? objective->records.nearness[0] : 1.0f / fly_length(key);
            moments->records[i] =
                fly_cache_look_up(&objective->records, key, nearness, rough || objective->is_coarse, worker);
        } else {
            record_key_at(objective, candidate, key, phase, own_record(objective, moments, trial->records, i), worker);
        }
    }
    trial->margins[1] = trial->margins[2] = 0.0f;
    trial->margins[0] = fly_path_violation(&objective->parameters, &path, moments) +
                        fly_sight_violation(&objective->parameters, &objective->surface, &path, moments->keys[0]) +
                        fly_hollow_violation(&objective->parameters, &objective->surface, candidate, &track);
    if (objective->parameters.meters_path && objective->parameters.is_indoors) {
        /* The fill would make up for a key behind a wall, and so hide that from the energy. */
        trial->margins[0] += fly_wall_violation(&objective->response, moments);
    }
}

static void begin_still(fly_objective *objective, const fly_candidate *candidate, fly_trial *trial, int worker)
{
    fly_moments *moments = &trial->moments;
    moments->count = 1;
    moments->keys[0] = fly_decode_key(candidate);
    moments->bends[0] = 1.0f;
    moments->warmths[0] = fly_decode_warmth(candidate, 0.0f);
    exposed_rig exposed;
    shade_candidate(objective, candidate, moments->keys[0], objective->parameters.meters_each, &exposed, worker);
    moments->balance = balance_of(exposed.rig.lights, exposed.rig.light_count);
    trial->margins[0] = fly_off_axis_margin(&objective->parameters, exposed.rig.lights);
    trial->margins[1] =
        fly_rival_margin(&objective->parameters, exposed.rig.lights, exposed.delivered, exposed.rig.light_count);
    trial->margins[2] = fly_sight_violation(&objective->parameters, &objective->surface, NULL, moments->keys[0]);
    const fly_pending_picture order = {objective->given_light.colors, moments->keys[0],
                                       own_record(objective, moments, trial->records, 0), exposed.level};
    if (objective->response.render_batch) {
        order_picture(objective, &exposed.rig, order);
    } else {
        record_colors(objective, exposed.colors, order, worker);
    }
}

static fly_vec3 steady_key(const fly_objective *objective, const fly_track *track, size_t moment)
{
    return fly_scale(fly_unit(track->values[(int)moment * track->count / STEADY_MOMENTS]),
                     objective->parameters.settings[FLY_SET_DISTANCE]);
}

void fly_objective_expect_steady_lights(fly_objective *objective)
{
    const fly_parameters *parameters = &objective->parameters;
    fly_light *lights = objective->worker_buffers[0].lights, travelling[2 * STEADY_MOMENTS];
    size_t count = 0;
    fly_track track;
    fly_decode_path(parameters, &parameters->start, &track);
    for (size_t i = 0; i < STEADY_MOMENTS; i++) {
        const size_t decoded = fly_decode_lights(parameters, &parameters->start, steady_key(objective, &track, i), 0.0f,
                                                 FLY_TRAVELLING_LIGHTS, lights);
        for (size_t k = 0; k < decoded && k < 2; k++) {
            travelling[count++] = lights[k];
        }
    }
    fly_response_extend_basis(&objective->response, travelling, count);
}

void fly_objective_begin_steady_lights(fly_objective *objective, const fly_candidate *candidate, fly_trial *trial,
                                       int worker)
{
    const fly_objective_scratch *buffers = &objective->worker_buffers[worker];
    fly_track track;
    fly_moments *moments = &trial->moments;
    float delivered[FLY_MAX_TEMPLATE_LIGHTS] = {0};
    size_t light_count = 0;
    fly_decode_path(&objective->parameters, candidate, &track);
    moments->count = STEADY_MOMENTS;
    for (size_t i = 0; i < STEADY_MOMENTS; i++) {
        exposed_rig exposed;
        moments->keys[i] = steady_key(objective, &track, i);
        moments->bends[i] = 1.0f;
        moments->warmths[i] = fly_decode_warmth(candidate, 0.0f);
        shade_candidate(objective, candidate, moments->keys[i], true, &exposed, worker);
        moments->balance = balance_of(exposed.rig.lights, exposed.rig.light_count);
        light_count = exposed.rig.light_count;
        for (size_t k = 0; k < light_count; k++) {
            delivered[k] += exposed.delivered[k];
        }
        record_colors(objective, exposed.colors,
                      (fly_pending_picture){NULL, moments->keys[i], own_record(objective, moments, trial->records, i),
                                            exposed.level},
                      worker);
    }
    trial->margins[0] = 0.0f;
    trial->margins[1] = fly_rival_margin(&objective->parameters, buffers->lights, delivered, light_count);
    trial->margins[2] = fly_hollow_violation(&objective->parameters, &objective->surface, candidate, &track);
}

void fly_objective_begin(fly_objective *objective, const fly_candidate *candidate, bool rough, fly_trial *trial,
                         int worker)
{
    if (objective->parameters.motion == FLY_MOVING) {
        begin_path(objective, candidate, rough, trial, worker);
    } else {
        begin_still(objective, candidate, trial, worker);
    }
}

fly_score fly_objective_end(fly_objective *objective, const fly_trial *trial, float *measures, int worker)
{
    float *scratch = objective->worker_buffers[worker].loop_scratch;
    fly_score score = {fly_program_energy(&objective->program, &trial->moments, scratch), 0.0f};
    for (int k = 0; k < FLY_MARGINS; k++) {
        score.violation += fly_maxf(trial->margins[k], 0.0f);
    }
    if (measures) {
        memcpy(measures, trial->margins, sizeof trial->margins);
        fly_summary_read(&objective->program, &objective->summary, scratch, measures + FLY_MARGINS);
    }
    return score;
}

static void energies_of_measures(void *user, const float *measures, float *energies, int worker)
{
    const fly_objective *objective = user;
    fly_summary_energies(&objective->program, &objective->summary, measures,
                         objective->worker_buffers[worker].loop_scratch, energies);
}

fly_cost_model fly_objective_cost_model(fly_objective *objective)
{
    return (fly_cost_model){objective->response.kernels, FLY_MARGINS + objective->summary.measure_count,
                            energies_of_measures, objective};
}

fly_score fly_objective_evaluate(fly_objective *objective, const fly_candidate *candidate, bool rough, int worker)
{
    fly_trial trial;
    trial.records = objective->worker_buffers[worker].records;
    fly_objective_begin(objective, candidate, rough, &trial, worker);
    return fly_objective_end(objective, &trial, NULL, worker);
}

const float *fly_objective_picture(fly_objective *objective, const fly_candidate *candidate, int worker)
{
    exposed_rig exposed;
    shade_candidate(objective, candidate, fly_decode_key(candidate), objective->parameters.meters_each, &exposed,
                    worker);
    if (objective->response.render_batch) {
        exposed.colors = fly_response_shade(&objective->response, objective->given_light, exposed.rig.lights,
                                            exposed.rig.light_count, 0.0f, NULL, worker)
                             .colors;
    }
    return fly_response_picture(&objective->response, exposed.colors, exposed.level, worker);
}

float fly_objective_illumination_energy(fly_objective *objective, fly_illumination illumination)
{
    const fly_objective_scratch *buffers = &objective->worker_buffers[0];
    float *picture = objective->response.worker_shading[0].picture;
    fly_moments moments;
    moments.count = 1;
    fly_picture_set_illumination(&objective->surface, picture, illumination);
    fly_program_record(&objective->program, picture, fly_splat(0.0f), buffers->frame_scratch,
                       own_record(objective, &moments, buffers->records, 0));
    return fly_program_energy(&objective->program, &moments, buffers->loop_scratch);
}

typedef struct rig_job {
    fly_objective *objective;
    const fly_rig *rig;
    fly_moments moments;
} rig_job;

static void record_rig_moment(void *context, int item, int worker)
{
    rig_job *job = context;
    fly_objective *objective = job->objective;
    const fly_shaded shaded =
        fly_response_shade(&objective->response, objective->lamp_light, job->rig->lights, job->rig->light_count,
                           (float)item / (float)job->moments.count, NULL, worker);
    const fly_surface *surface = &objective->surface;
    if (job->rig->local) {
        const fly_local_lights turned = fly_local_lights_turned_in(job->rig->local, &surface->space);
        fly_local_lights_shade(&turned, &(fly_space){.radius = 1.0f}, surface->samples, surface->emission,
                               surface->block_count, shaded.colors);
    }
    float *record = own_record(objective, &job->moments, objective->worker_buffers[0].records, (size_t)item);
    record_colors(objective, shaded.colors,
                  (fly_pending_picture){NULL, job->moments.keys[item], record, level_of(objective, shaded)}, worker);
}

void fly_objective_describe_key(const fly_objective *objective, const fly_rig *rig, size_t count, fly_moments *moments)
{
    moments->count = count;
    moments->balance = balance_of(rig->lights, rig->light_count);
    const fly_light *key = fly_rig_find(rig, FLY_KEY) ? fly_rig_find(rig, FLY_KEY) : &rig->lights[0];
    if (key->path.count > 0) {
        fly_path path;
        fly_path_build(&path, key->path.values, key->path.count);
        fly_path_sample(&path, (int)moments->count, moments->keys, moments->bends);
    }
    for (size_t i = 0; i < moments->count; i++) {
        fly_placed_light placed = fly_light_place(key, &objective->surface.space, (float)i / (float)moments->count);
        moments->warmths[i] = fly_warmth_of(placed.power);
        moments->keys[i] =
            fly_scale(placed.position,
                      key->type == FLY_LIGHT_DIRECTIONAL ? objective->parameters.settings[FLY_SET_DISTANCE] : 1.0f);
        moments->bends[i] = key->path.count > 0 ? moments->bends[i] : 1.0f;
    }
}

float fly_objective_evaluate_rig(fly_objective *objective, const fly_rig *rig)
{
    rig_job job = {.objective = objective, .rig = rig};
    fly_moments *moments = &job.moments;
    fly_objective_describe_key(objective, rig, fly_rig_moves(rig) ? objective->program.most_moments : 1, moments);
    fly_tone own_tone = objective->response.tone;
    objective->response.tone = rig->tone;
    fly_workers_run(objective->response.workers, record_rig_moment, &job, (int)moments->count);
    objective->response.tone = own_tone;
    return fly_program_energy(&objective->program, moments, objective->worker_buffers[0].loop_scratch);
}
