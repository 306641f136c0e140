#include "studio/playback/motion.h"

#include "studio/render/cpu/tracer.h"

#define CORNER 0.4f /* seconds, either side */
#define CAMERA_CORNER 0.6f
#define AIMING_HEIGHT 0.78f
#define STEP_UP 0.2f /* in heights: how far the floor may be from a waypoint */
#define STEP_DOWN 0.25f
#define FOOT 0.06f

enum { TAPS = 24 };

/* The last item that has begun, or the first. Each item starts with its time. */
static guint item_at(const GArray *items, float seconds, float *share)
{
    const size_t size = g_array_get_element_size((GArray *)items);
    guint low = 0, high = items->len - 1;
    while (low < high) {
        guint middle = (low + high + 1) / 2;
        bool has_begun = *(const float *)(items->data + middle * size) <= seconds;
        low = has_begun ? middle : low;
        high = has_begun ? high : middle - 1;
    }
    const float start = *(const float *)(items->data + low * size),
                end = *(const float *)(items->data + MIN(low + 1, items->len - 1) * size);
    *share = end > start ? fly_clampf((seconds - start) / (end - start), 0.0f, 1.0f) : 0.0f;
    return low;
}

static const fly_waypoint *waypoint_of(const fly_stage_file *file, int character, guint index)
{
    const GArray *points = FLY_AT(file->characters, fly_character, character)->waypoints;
    return FLY_AT(points, fly_waypoint, MIN(index, points->len - 1));
}

static fly_vec3 stride_of(const fly_stage_file *file, const fly_scene *level, int character, guint index)
{
    return fly_sub(fly_scene_from_file(level, waypoint_of(file, character, index + 1)->position),
                   fly_scene_from_file(level, waypoint_of(file, character, index)->position));
}

static fly_vec3 feet_at(const fly_stage_file *file, const fly_scene *level, int character, float seconds)
{
    float share;
    guint index = item_at(FLY_AT(file->characters, fly_character, character)->waypoints, seconds, &share);
    return fly_along(fly_scene_from_file(level, waypoint_of(file, character, index)->position),
                     stride_of(file, level, character, index), share);
}

static fly_vec3 place_of(const fly_stage_file *file, const fly_scene *level, fly_aim_target target, float seconds)
{
    if (target.character == FLY_NONE) {
        return fly_scene_from_file(level, target.place);
    }
    const float height =
        FLY_AT(file->characters, fly_character, target.character)->height / (float)fly_scene_describe(level)->unit;
    return fly_add(feet_at(file, level, target.character, seconds), fly_v3(0.0f, AIMING_HEIGHT * height, 0.0f));
}

/* Towards what the waypoint names, or along the way, or as before. */
static float heading_at(const fly_stage_file *file, const fly_scene *level, int character, guint index, float seconds)
{
    for (guint i = index + 1; i-- > 0;) {
        const fly_aim_target target = waypoint_of(file, character, i)->facing;
        const fly_vec3 direction =
            target.is_given ? fly_sub(place_of(file, level, target, seconds), feet_at(file, level, character, seconds))
                            : stride_of(file, level, character, i);
        if (direction.x != 0.0f || direction.z != 0.0f) {
            return atan2f(direction.x, direction.z);
        }
    }
    return 0.0f;
}

static float tap_offset(int k)
{
    return ((float)k + 0.5f) * (2.0f / TAPS) - 1.0f;
}

static float tap_weight(int k)
{
    return (1.0f - fabsf(tap_offset(k))) * (2.0f / TAPS);
}

/* How far the floor is above the feet. It is the mean along a foot's length, so that a stair is climbed and not jumped.
 */
static float rise_of_floor(const fly_tracer *level_tracer, const fly_character_state *state, float height)
{
    fly_ray rays[TAPS];
    fly_intersection found[TAPS];
    for (int k = 0; k < TAPS; k++) {
        rays[k] = (fly_ray){
            fly_along(fly_along(state->feet, state->facing, FOOT * height * tap_offset(k)), FLY_UP, STEP_UP * height),
            {0.0f, -1.0f, 0.0f},
            (STEP_UP + STEP_DOWN) * height};
    }
    fly_tracer_intersect(level_tracer, rays, TAPS, found);
    float rise = 0.0f;
    for (int k = 0; k < TAPS; k++) {
        rise += found[k].distance < INFINITY ? (STEP_UP * height - found[k].distance) / TAPS : 0.0f;
    }
    return rise;
}

fly_character_state fly_character_state_at(const fly_stage_file *file, const fly_tracer *level_tracer, int character,
                                           float seconds)
{
    const fly_scene *level = fly_tracer_scene(level_tracer);
    const fly_character *own = FLY_AT(file->characters, fly_character, character);
    const GArray *points = own->waypoints;
    const float start = waypoint_of(file, character, 0)->time;
    float share, heading = 0.0f, last = 0.0f;
    fly_character_state state = {0};
    for (int k = 0; k < TAPS; k++) {
        const float time = seconds + CORNER * tap_offset(k);
        const guint index = item_at(points, time, &share);
        last += remainderf(heading_at(file, level, character, index, time) - last, 2.0f * FLY_PI);
        heading += tap_weight(k) * last;
        state.feet = fly_along(state.feet, feet_at(file, level, character, time), tap_weight(k));
        state.walking += (time >= start || start == 0.0f) && fly_length(stride_of(file, level, character, index)) > 0.0f
                             ? tap_weight(k)
                             : 0.0f;
    }
    state.facing = fly_direction(heading, 0.0f);
    state.feet.y += own->is_grounded
                        ? rise_of_floor(level_tracer, &state, own->height / (float)fly_scene_describe(level)->unit)
                        : 0.0f;
    state.waypoint = item_at(points, seconds, &share);
    for (guint i = 0; i <= state.waypoint; i++) {
        state.walked += fly_length(stride_of(file, level, character, i)) * (i < state.waypoint ? 1.0f : share) *
                        (float)fly_scene_describe(level)->unit;
    }
    return state;
}

static void add_key(const fly_stage_file *file, const fly_scene *level, const fly_camera_key *key, float seconds,
                    float weight, fly_camera *sum)
{
    fly_vec3 position = fly_scene_from_file(level, key->position);
    if (key->followed != FLY_NONE) {
        const fly_vec3 offset = fly_to_vec3(key->position);
        position = fly_along(feet_at(file, level, key->followed, seconds), fly_scene_direction_from_file(level, offset),
                             fly_length(offset) / (float)fly_scene_describe(level)->unit);
    }
    sum->position = fly_along(sum->position, position, weight);
    sum->target = fly_along(sum->target, place_of(file, level, key->target, seconds), weight);
    sum->fov_y_degrees += weight * key->fov_y_degrees;
}

fly_camera fly_camera_at(const fly_stage_file *file, const fly_scene *level, float seconds, guint *shot)
{
    const fly_camera_key *keys = (const fly_camera_key *)file->cameras->data;
    float share;
    guint first = item_at(file->cameras, seconds, &share), last = first;
    while (first > 0 && !keys[first].is_cut) {
        first--;
    }
    while (last + 1 < file->cameras->len && !keys[last + 1].is_cut) {
        last++;
    }
    *shot = first;
    fly_camera camera = {.up = {0.0f, 1.0f, 0.0f}};
    for (int k = 0; k < TAPS; k++) {
        const float time = seconds + CAMERA_CORNER * tap_offset(k);
        const guint index = item_at(file->cameras, fly_clampf(time, keys[first].time, keys[last].time), &share);
        add_key(file, level, &keys[index], time, tap_weight(k) * (1.0f - share), &camera);
        add_key(file, level, &keys[MIN(index + 1, last)], time, tap_weight(k) * share, &camera);
    }
    return camera;
}

fly_stage_file_cue fly_cue_at(const fly_stage_file *file, float seconds)
{
    float share;
    fly_stage_file_cue cue = {.time = -INFINITY, .focus = FLY_NONE};
    if (file->cues->len > 0 && FLY_AT(file->cues, fly_stage_file_cue, 0)->time <= seconds) {
        cue = *FLY_AT(file->cues, fly_stage_file_cue, item_at(file->cues, seconds, &share));
    } else {
        fly_mood_of_style(fly_style_names[0], &cue.mood, NULL);
    }
    if (file->tension->len > 0) {
        const guint index = item_at(file->tension, seconds, &share);
        const fly_vec3 *points = (const fly_vec3 *)file->tension->data;
        cue.mood.values[FLY_TENSION] =
            fly_clampf(fly_mix(points[index], points[MIN(index + 1, file->tension->len - 1)], share).y, 0.0f, 1.0f);
    }
    return cue;
}
