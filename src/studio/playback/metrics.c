#include "studio/playback/play.h"

#include "core/rig/emitters.h"
#include "core/surface/space.h"
#include "studio/playback/probe.h"
#include "studio/render/cpu/tracer.h"

enum { GAINS = 13, SPARSE_INTERVAL = 5 };

typedef struct mean {
    double sum, count;
} mean;

typedef struct character_metrics {
    mean lightness, clipped, incident, color_error;
    float darkest, lightest;
} character_metrics;

struct fly_play_metrics {
    const fly_play *play;
    fly_probe probe;
    size_t frames, focus_frames, lit_by_stage, lit_by_level, lit_by_rig[GAINS], most_lights, walled_lights;
    mean key_to_practical, face_contrast, depth_contrast;
    character_metrics *characters;
    GArray *update_seconds;

    /* Of the frame before. A lightness is NAN if there is none to compare with. */
    double seconds;
    int focus;
    float lightness[2];
    size_t light_count;
    struct light_record {
        int id, actor;
        fly_vec3 direction;
        float value;
    } lights[FLY_MAX_STAGE_LIGHTS];
    float key_speed, head_steps[2], light_step;
};

fly_play_metrics *fly_play_metrics_create(const fly_play *play)
{
    fly_play_metrics *metrics = g_new0(fly_play_metrics, 1);
    metrics->play = play;
    metrics->characters = g_new0(character_metrics, play->facts.character_count);
    metrics->update_seconds = g_array_new(FALSE, FALSE, sizeof(double));
    return metrics;
}

void fly_play_metrics_destroy(fly_play_metrics *metrics)
{
    if (metrics) {
        fly_probe_clear(&metrics->probe);
        g_array_unref(metrics->update_seconds);
        g_free(metrics->characters);
        g_free(metrics);
    }
}

static void add_to(mean *total, double value)
{
    total->sum += value;
    total->count++;
}

static json_t *json_of(mean total)
{
    return fly_json_float((float)(total.sum / total.count));
}

static bool is_well_lit(fly_lightness head)
{
    return head.incident >= 0.6f && head.incident <= 1.6f && head.color_error <= 8.0f;
}

/* The rig passes through walls, as it must to follow a camera indoors. It is tried at every half stop. */
static void score_three_point(fly_play_metrics *metrics, const fly_probe_colors *given)
{
    static const float lamps[3][3] = {{-35.0f, 30.0f, 1.0f}, {55.0f, 5.0f, 1.0f / 3.0f}, {140.0f, 30.0f, 1.0f / 1.5f}};
    const fly_play_frame *frame = &metrics->play->frame;
    fly_space eye = {0};
    fly_space_face(&eye, &frame->camera, NULL);
    for (int gain = 0; gain < GAINS; gain++) {
        fly_probe_colors lit = *given;
        for (int i = 0; i < 3; i++) {
            const fly_placed_light light = {
                .position = fly_space_turn_out(&eye, fly_direction(fly_radians(lamps[i][0]), fly_radians(lamps[i][1]))),
                .power = fly_splat(lamps[i][2] * exp2f(0.5f * (float)gain - 3.0f)),
                .spread = 0.18f};
            fly_probe_add_light(&metrics->probe, &(fly_listed_light){light, .is_on_cast = true, .is_on_level = true},
                                NULL, &lit);
        }
        metrics->lit_by_rig[gain] += is_well_lit(fly_probe_lightness(&metrics->probe, frame->lights.tone, &lit));
    }
}

static fly_lightness measure_under(fly_play_metrics *metrics, const fly_light_list *lights, bool tries_rig)
{
    fly_probe_colors lit;
    fly_probe_shade(metrics->play, &metrics->probe, lights, &lit);
    if (tries_rig) {
        score_three_point(metrics, &lit);
    }
    return fly_probe_lightness(&metrics->probe, lights->tone, &lit);
}

static void score_focus(fly_play_metrics *metrics, bool is_steady)
{
    const fly_play_frame *frame = &metrics->play->frame;
    const int focus = frame->lighting->focus;
    if (focus < 0 || !fly_probe_head(metrics->play, focus, &metrics->probe)) {
        metrics->lightness[0] = metrics->lightness[1] = NAN;
        return;
    }
    const fly_lightness heads[2] = {measure_under(metrics, &frame->lights, false),
                                    measure_under(metrics, &frame->level_lights, true)};
    metrics->focus_frames++;
    metrics->lit_by_stage += is_well_lit(heads[0]);
    metrics->lit_by_level += is_well_lit(heads[1]);
    add_to(&metrics->face_contrast, heads[0].deviation);
    for (int i = 0; i < 2; i++) {
        metrics->head_steps[i] =
            fmaxf(metrics->head_steps[i],
                  is_steady && focus == metrics->focus ? fabsf(heads[i].mean - metrics->lightness[i]) : 0.0f);
        metrics->lightness[i] = heads[i].mean;
    }
    if (metrics->frames % SPARSE_INTERVAL == 0 && fly_probe_level(metrics->play, &metrics->probe)) {
        add_to(&metrics->depth_contrast, heads[0].mean - measure_under(metrics, &frame->lights, false).mean);
    }
}

static void score_characters(fly_play_metrics *metrics)
{
    for (size_t i = 0; i < metrics->play->facts.character_count; i++) {
        character_metrics *character = &metrics->characters[i];
        if ((metrics->frames + i) % SPARSE_INTERVAL == 0 && fly_probe_head(metrics->play, (int)i, &metrics->probe)) {
            const fly_lightness head = measure_under(metrics, &metrics->play->frame.lights, false);
            character->darkest = character->lightness.count > 0 ? fly_minf(character->darkest, head.mean) : head.mean;
            character->lightest = fly_maxf(character->lightest, head.mean);
            add_to(&character->lightness, head.mean);
            add_to(&character->clipped, head.clipped);
            add_to(&character->incident, head.incident);
            add_to(&character->color_error, head.color_error);
        }
    }
}

static float degrees_between(fly_vec3 a, fly_vec3 b)
{
    return fly_degrees(2.0f * asinf(fly_minf(0.5f * fly_distance(a, b), 1.0f)));
}

static bool is_behind_wall(const fly_play *play, fly_vec3 from, const fly_placed_light *light)
{
    bool blocked;
    const fly_ray ray = fly_ray_towards(from, light->position, light->type == FLY_LIGHT_DIRECTIONAL);
    fly_tracer_occluded(play->level_tracer, &ray, 1, &blocked);
    return blocked;
}

/* From the key to the practical that gives the head most light. */
static void score_realism(fly_play_metrics *metrics, fly_vec3 head, fly_vec3 to_key)
{
    float most = 0.0f, degrees = 0.0f;
    for (guint i = 0; i < metrics->play->practicals->len; i++) {
        const fly_placed_light *lamp = FLY_AT(metrics->play->practicals, fly_placed_light, i);
        fly_vec3 to_light;
        const float light = fly_luminance(fly_light_on(lamp, head, &to_light));
        if (lamp->type != FLY_LIGHT_AMBIENT && light > most && !is_behind_wall(metrics->play, head, lamp)) {
            most = light;
            degrees = degrees_between(to_light, to_key);
        }
    }
    if (most > 0.0f) {
        add_to(&metrics->key_to_practical, degrees);
    }
}

static void score_lights(fly_play_metrics *metrics, bool is_steady)
{
    const fly_play_frame *frame = &metrics->play->frame;
    const fly_stage_lighting *lighting = frame->lighting;
    struct light_record present[FLY_MAX_STAGE_LIGHTS];
    float brightest = 1.0f, step = 0.0f;
    for (size_t i = 0; i < lighting->light_count; i++) {
        const fly_stage_light *light = &lighting->lights[i];
        const int actor = light->actor_count > 0 ? light->actors[0] : FLY_NONE;
        const fly_vec3 head = actor >= 0 ? frame->actors[actor].head.center : light->light.position;
        struct light_record before = {.actor = FLY_NONE};
        present[i] = (struct light_record){light->light.id, actor, fly_unit(fly_sub(light->light.position, head)),
                                           light->light.intensity_at_subject};
        for (size_t k = 0; k < metrics->light_count; k++) {
            before = metrics->lights[k].id == light->light.id ? metrics->lights[k] : before;
        }
        brightest = fly_maxf(brightest, present[i].value);
        step = fly_maxf(step, fabsf(present[i].value - before.value));
        metrics->walled_lights +=
            actor >= 0 && light->light.role != FLY_BODY &&
            is_behind_wall(metrics->play, head,
                           &(fly_placed_light){FLY_LIGHT_POINT, .position = light->light.position});
        if (light->light.role == FLY_KEY && is_steady && before.actor == actor) {
            metrics->key_speed = fly_maxf(metrics->key_speed, degrees_between(before.direction, present[i].direction) /
                                                                  (float)(frame->seconds - metrics->seconds));
        }
        if (light->light.role == FLY_KEY && actor == lighting->focus) {
            score_realism(metrics, head, present[i].direction);
        }
    }
    metrics->light_step = fly_maxf(metrics->light_step, is_steady ? step / brightest : 0.0f);
    metrics->light_count = lighting->light_count;
    metrics->most_lights = MAX(metrics->most_lights, lighting->light_count);
    memcpy(metrics->lights, present, lighting->light_count * sizeof *present);
}

void fly_play_metrics_add(fly_play_metrics *metrics)
{
    const fly_play_frame *frame = &metrics->play->frame;
    const bool is_steady = !frame->is_cut && !frame->is_in_cue && frame->seconds > metrics->seconds;
    score_focus(metrics, is_steady);
    score_characters(metrics);
    score_lights(metrics, is_steady);
    g_array_append_val(metrics->update_seconds, frame->update_seconds);
    metrics->seconds = frame->seconds;
    metrics->focus = frame->lighting->focus;
    metrics->frames++;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static json_t *describe_characters(const fly_play_metrics *metrics)
{
    json_t *list = json_array();
    for (size_t i = 0; i < metrics->play->facts.character_count; i++) {
        const character_metrics *character = &metrics->characters[i];
        const bool was_seen = character->lightness.count > 0;
        json_array_append_new(list, json_pack("{ss so so so so so so}", "name", metrics->play->facts.names[i],
                                              "lightness", json_of(character->lightness), "darkest",
                                              fly_json_float(was_seen ? character->darkest : NAN), "lightest",
                                              fly_json_float(was_seen ? character->lightest : NAN), "clipped",
                                              json_of(character->clipped), "incident", json_of(character->incident),
                                              "color_error", json_of(character->color_error)));
    }
    return list;
}

json_t *fly_play_metrics_describe(const fly_play_metrics *metrics)
{
    size_t lit_by_rig = 0;
    for (int i = 0; i < GAINS; i++) {
        lit_by_rig = MAX(lit_by_rig, metrics->lit_by_rig[i]);
    }
    g_array_sort(metrics->update_seconds, compare);
    const double *seconds = (const double *)metrics->update_seconds->data, count = (double)metrics->focus_frames;
    return json_pack("{sI sI s{so so so} s{si sI sI} s{so so so so} so s{so so} so s{sf sf sf}}", "frames",
                     (json_int_t)metrics->frames, "focus_frames", (json_int_t)metrics->focus_frames, "focus_lit",
                     "stage", json_of((mean){(double)metrics->lit_by_stage, count}), "level",
                     json_of((mean){(double)metrics->lit_by_level, count}), "three_point",
                     json_of((mean){(double)lit_by_rig, count}), "lights", "budget", metrics->play->facts.budget,
                     "most", (json_int_t)metrics->most_lights, "behind_walls", (json_int_t)metrics->walled_lights,
                     "continuity", "key_degrees_a_second", fly_json_float(metrics->key_speed), "light_step",
                     fly_json_float(metrics->light_step), "head_step", fly_json_float(metrics->head_steps[0]),
                     "level_head_step", fly_json_float(metrics->head_steps[1]), "key_to_practical_degrees",
                     json_of(metrics->key_to_practical), "contrast", "face", json_of(metrics->face_contrast), "depth",
                     json_of(metrics->depth_contrast), "characters", describe_characters(metrics),
                     "update_microseconds", "median", 1e6 * seconds[metrics->frames / 2], "most_frames",
                     1e6 * seconds[metrics->frames * 99 / 100], "worst", 1e6 * seconds[metrics->frames - 1]);
}
