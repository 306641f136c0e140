#include "core/search/judge.h"

#include "core/rig/timing.h"
#include "core/rig/warmth.h"
#include "core/search/faults.h"

static void record_colors(fly_judge *judge, const fly_color_block *colors, fly_vec3 key, float *record, int worker)
{
    float *picture = fly_response_picture(&judge->response, colors, worker);
    fly_program_record(&judge->program, picture, key, judge->desks[worker].frame_scratch, record);
}

void fly_judge_collect(fly_judge *judge)
{
    fly_darkroom *room = judge->response.darkroom;
    fly_color_block *colors = judge->response.easels[0].colors;
    size_t count = room->rig_count;
    fly_darkroom_develop(room);
    for (size_t i = 0; i < count; i++) {
        fly_darkroom_take(room, i, judge->orders[i].before, colors);
        record_colors(judge, colors, judge->orders[i].key, judge->orders[i].record, 0);
    }
}

static void order_picture(fly_judge *judge, const fly_rig *rig, fly_order order)
{
    fly_darkroom *room = judge->response.darkroom;
    fly_placed_light emitters[FLY_DARKROOM_LIGHTS];
    size_t count = 0;
    for (size_t i = 0; i < rig->light_count; i++) {
        count += fly_emit(rig, i, &judge->surface.space, 0.0f, FLY_COARSE, emitters + count);
    }
    judge->orders[room->rig_count] = order;
    fly_darkroom_add(room, emitters, count);
    if (room->rig_count == FLY_DARKROOM_RIGS) {
        fly_judge_collect(judge);
    }
}

/* With the host's renderer, the record is written only when the pictures are collected. */
static void take_picture(fly_judge *judge, fly_light *lights, size_t count, fly_order order, float *delivered,
                         int worker)
{
    bool is_hosted = judge->response.darkroom != NULL;
    const fly_color_block *colors = !is_hosted || delivered ? fly_response_shade(&judge->response, order.before, lights,
                                                                                 count, 0.0f, delivered, worker)
                                                            : NULL;
    if (is_hosted) {
        order_picture(judge, &(fly_rig){.light_count = count, .lights = lights}, order);
    } else {
        record_colors(judge, colors, order.key, order.record, worker);
    }
}

static void record_key_at(fly_judge *judge, const fly_choice *choice, fly_vec3 key, float phase, float *record,
                          int worker)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    fly_design_lights(&judge->design, choice, key, phase, lights);
    take_picture(judge, lights, fly_design_travelling_count(&judge->design),
                 (fly_order){judge->fixed_light, key, record}, NULL, worker);
}

/* A change of warmth keeps the key's luminance, so one record serves for all colours. */
void fly_judge_record_node(void *user, fly_vec3 direction, float nearness, void *record, int worker)
{
    fly_judge *judge = user;
    record_key_at(judge, &judge->design.start, fly_scale(direction, 1.0f / nearness), 0.0f, record, worker);
}

/* Room among `records` for one moment's own. */
static float *own_record(const fly_judge *judge, fly_moments *moments, float *records, size_t moment)
{
    float *record = records + moment * judge->program.sizes[FLY_STORE_RECORD];
    moments->records[moment] = fly_blend_of(record, 1.0f);
    return record;
}

static void begin_path(fly_judge *judge, const fly_choice *choice, bool rough, fly_trial *trial, int worker)
{
    fly_track track;
    fly_path path;
    fly_moments *moments = &trial->moments;
    moments->count = judge->program.most_moments;
    fly_design_path(&judge->design, choice, &track);
    fly_path_build(&path, track.values, track.count);
    fly_path_sample(&path, (int)moments->count, moments->keys, moments->bends);
    for (size_t i = 0; i < moments->count; i++) {
        float phase = (float)i / (float)moments->count;
        fly_vec3 key = moments->keys[i] =
            track.timed ? fly_path_at(&path, fly_timed_share(&track, &path, phase)) : moments->keys[i];
        moments->warmths[i] = fly_design_warmth(choice, phase);
        if (judge->caches_records) {
            moments->records[i] = fly_cache_look_up(&judge->records, key, 1.0f / fly_length(key), rough, worker);
        } else {
            record_key_at(judge, choice, key, phase, own_record(judge, moments, trial->records, i), worker);
        }
    }
    trial->fault = fly_path_fault(&judge->design, &path, moments);
}

static void begin_still(fly_judge *judge, const fly_choice *choice, fly_trial *trial, int worker)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    float delivered[FLY_DESIGN_LIGHTS];
    fly_moments *moments = &trial->moments;
    moments->count = 1;
    moments->keys[0] = fly_design_key(choice);
    moments->bends[0] = 1.0f;
    moments->warmths[0] = fly_design_warmth(choice, 0.0f);
    size_t count = fly_design_rig(&judge->design, choice, lights);
    fly_order order = {judge->given_light, moments->keys[0], own_record(judge, moments, trial->records, 0)};
    take_picture(judge, lights, count, order, delivered, worker);
    trial->fault = fly_still_fault(&judge->design, lights, delivered, count);
}

void fly_judge_begin(fly_judge *judge, const fly_choice *choice, bool rough, fly_trial *trial, int worker)
{
    if (judge->design.motion == FLY_MOVING) {
        begin_path(judge, choice, rough, trial, worker);
    } else {
        begin_still(judge, choice, trial, worker);
    }
}

fly_score fly_judge_end(fly_judge *judge, const fly_trial *trial, int worker)
{
    return (fly_score){fly_program_energy(&judge->program, &trial->moments, judge->desks[worker].loop_scratch),
                       trial->fault};
}

fly_score fly_judge_choice(fly_judge *judge, const fly_choice *choice, bool rough, int worker)
{
    fly_trial trial;
    trial.records = judge->desks[worker].records;
    fly_judge_begin(judge, choice, rough, &trial, worker);
    return fly_judge_end(judge, &trial, worker);
}

const float *fly_judge_picture(fly_judge *judge, const fly_choice *choice, int worker)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    size_t count = fly_design_lights(&judge->design, choice, fly_design_key(choice), 0.0f, lights);
    const fly_color_block *colors =
        fly_response_shade(&judge->response, judge->given_light, lights, count, 0.0f, NULL, worker);
    return fly_response_picture(&judge->response, colors, worker);
}

float fly_judge_illumination_energy(fly_judge *judge, fly_illumination illumination)
{
    const fly_desk *desk = &judge->desks[0];
    float *picture = judge->response.easels[0].picture;
    fly_moments moments;
    moments.count = 1;
    fly_picture_set_illumination(&judge->surface, picture, illumination);
    fly_program_record(&judge->program, picture, fly_splat(0.0f), desk->frame_scratch,
                       own_record(judge, &moments, desk->records, 0));
    return fly_program_energy(&judge->program, &moments, desk->loop_scratch);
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
        fly_response_shade(&judge->response, judge->lamp_light, job->rig->lights, job->rig->light_count,
                           (float)item / (float)job->moments.count, NULL, worker);
    record_colors(judge, colors, job->moments.keys[item],
                  own_record(judge, &job->moments, judge->desks[0].records, (size_t)item), worker);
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
        fly_placed_light placed = fly_light_place(key, &judge->surface.space, (float)i / (float)moments->count);
        moments->warmths[i] = fly_warmth_of(placed.power);
        moments->keys[i] = fly_scale(
            placed.position, key->type == FLY_LIGHT_DIRECTIONAL ? judge->design.settings[FLY_SET_DISTANCE] : 1.0f);
        moments->bends[i] = key->path.count > 0 ? moments->bends[i] : 1.0f;
    }
    fly_tone own_tone = judge->response.tone;
    judge->response.tone = rig->tone;
    fly_workers_run(judge->response.workers, record_rig_moment, &job, (int)moments->count);
    judge->response.tone = own_tone;
    return fly_program_energy(&judge->program, moments, judge->desks[0].loop_scratch);
}
