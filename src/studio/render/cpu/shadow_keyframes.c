#include "studio/render/cpu/shadow_keyframes.h"

#include <glib.h>

#define LONGEST_STEP 0.55f /* between keyframes, in the light's own radii */

enum { LONGEST_STRIDE = 15 /* in frames */, PHASE_SAMPLES = 64 };

/* Two keyframes are cached: slot 0 holds the even-numbered one, and slot 1 the odd. */
struct fly_shadow_track {
    bool is_used;
    size_t rank;                     /* among those that are */
    float places[PHASE_SAMPLES + 1]; /* how many keyframes have passed, at even steps of phase */
    int held[2];
    bool is_new[2];
    float odd_share;
    fly_listed_light lights[2];
};

/* How far a light has moved, in its own radii. */
static float step_between(const fly_listed_light *from, const fly_listed_light *to)
{
    const fly_placed_light *light = &to->light;
    const float distance = light->type == FLY_LIGHT_DIRECTIONAL ? 1.0f : fly_distance(light->position, to->subject);
    return light->type == FLY_LIGHT_SPOT
               ? INFINITY
               : fly_distance(from->light.position, light->position) / fly_maxf(light->spread * distance, 1e-9f);
}

fly_shadow_keyframes fly_shadow_keyframes_plan(const fly_rig *rig, const fly_space *space, int frame_count)
{
    const size_t capacity = rig->light_count * FLY_MAX_EMITTERS;
    fly_shadow_keyframes keyframes = {.tracks = g_new0(fly_shadow_track, capacity),
                                      .lights = g_new(fly_listed_light, 2 * capacity)};
    fly_listed_light *lights[2] = {keyframes.lights, keyframes.lights + capacity};
    g_autofree bool *changes = g_new(bool, capacity);
    keyframes.light_count = frame_count > 1 ? fly_list_rig(rig, space, 0.0f, lights[0], changes).count : 0;
    for (int step = 1; keyframes.light_count > 0 && step <= PHASE_SAMPLES; step++) {
        fly_list_rig(rig, space, (float)step / PHASE_SAMPLES, lights[step % 2], NULL);
        for (size_t i = 0; i < keyframes.light_count; i++) {
            float *places = keyframes.tracks[i].places;
            places[step] = places[step - 1] + fly_maxf(step_between(&lights[0][i], &lights[1][i]) / LONGEST_STEP,
                                                       (float)frame_count / (LONGEST_STRIDE * PHASE_SAMPLES));
        }
    }
    for (size_t i = 0; i < keyframes.light_count; i++) {
        fly_shadow_track *track = &keyframes.tracks[i];
        const float needed = track->places[PHASE_SAMPLES];
        track->is_used = changes[i] && lights[0][i].light.casts_shadows && ceilf(needed) < 0.8f * (float)frame_count;
        track->rank = keyframes.track_count;
        keyframes.track_count += track->is_used;
        track->held[0] = track->held[1] = -1;
        for (int step = 1; track->is_used && step <= PHASE_SAMPLES; step++) {
            track->places[step] *= ceilf(needed) / needed;
        }
    }
    return keyframes;
}

void fly_shadow_keyframes_clear(fly_shadow_keyframes *keyframes)
{
    g_free(keyframes->tracks);
    g_free(keyframes->lights);
}

static float place_at(const fly_shadow_track *track, float phase)
{
    const float at = (phase - floorf(phase)) * PHASE_SAMPLES;
    const int step = MIN((int)at, PHASE_SAMPLES - 1);
    return fly_towards_value(track->places[step], track->places[step + 1], at - (float)step);
}

static float phase_of(const fly_shadow_track *track, int keyframe)
{
    int step = 0;
    while (step + 1 < PHASE_SAMPLES && track->places[step + 1] < (float)keyframe) {
        step++;
    }
    const float share = ((float)keyframe - track->places[step]) / (track->places[step + 1] - track->places[step]);
    return ((float)step + share) / PHASE_SAMPLES;
}

void fly_shadow_keyframes_seek(fly_shadow_keyframes *keyframes, const fly_rig *rig, const fly_space *space, float phase)
{
    for (size_t i = 0; i < keyframes->light_count; i++) {
        fly_shadow_track *track = &keyframes->tracks[i];
        if (!track->is_used) {
            continue;
        }
        const float place = place_at(track, phase);
        const int first = (int)place;
        for (int keyframe = first; keyframe <= first + 1; keyframe++) {
            if ((track->is_new[keyframe % 2] = track->held[keyframe % 2] != keyframe)) {
                track->held[keyframe % 2] = keyframe;
                fly_list_rig(rig, space, phase_of(track, keyframe), keyframes->lights, NULL);
                track->lights[keyframe % 2] = keyframes->lights[i];
            }
        }
        track->odd_share = fabsf((float)(first % 2) - (place - (float)first));
    }
}

bool fly_shadow_keyframes_sample(const fly_shadow_keyframes *keyframes, fly_render_tile *tile, const fly_tracer *tracer,
                                 size_t index, float *visibility)
{
    if (index >= keyframes->light_count || !keyframes->tracks[index].is_used) {
        return false;
    }
    const fly_shadow_track *track = &keyframes->tracks[index];
    const size_t count = tile->block_count * FLY_BLOCK;
    tile->shadows = tile->shadows ? tile->shadows : g_new(float, 2 * count * keyframes->track_count);
    float *slots[2] = {tile->shadows + 2 * track->rank * count, tile->shadows + (2 * track->rank + 1) * count};
    for (int slot = 0; slot < 2; slot++) {
        if (track->is_new[slot]) {
            fly_render_tile_shadow(tile, tracer, &track->lights[slot], slots[slot]);
        }
    }
    const float odd_share = track->odd_share;
    /* Where a sample faced away from the light at one keyframe, only the other has a visibility for it. */
    for (size_t i = 0; i < count; i++) {
        const float even = slots[0][i], odd = slots[1][i];
        visibility[i] = signbit(even) || signbit(odd) ? even + odd : even + (odd - even) * odd_share;
    }
    return true;
}
