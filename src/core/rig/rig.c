#include "firefly/rig.h"

#include "core/base/error.h"
#include "core/rig/emitters.h"
#include "core/rig/local_lights.h"

#include <stdlib.h>

const char *const fly_role_names[] = {"key", "fill", "back", "ambient", "extra", "eye", "body", "area", NULL};
const char *const fly_light_type_names[] = {"directional", "point", "spot", "ambient", "area", NULL};
const char *const fly_area_names[] = {"box", "strip", "ring", "reflector", "card", NULL};
const char *const fly_frame_names[] = {"camera", "subject", "world", NULL};
const char *const fly_tone_names[] = {"figure", "neutral",   "srgb", "filmic", "display", "faithful",
                                      "agx",    "agx-three", "aces", "aces-1", "aces-2",  NULL};

fly_rig *fly_rig_create(size_t light_count)
{
    bool fits = light_count < (SIZE_MAX - sizeof(fly_rig)) / sizeof(fly_light);
    fly_rig *rig = fits ? calloc(1, sizeof *rig + light_count * sizeof(fly_light)) : NULL;
    if (rig) {
        rig->duration = 6.0f;
        rig->light_count = light_count;
        rig->lights = (fly_light *)(rig + 1);
    }
    return rig;
}

void fly_rig_destroy(fly_rig *rig)
{
    fly_panorama_release(rig ? rig->panorama : NULL);
    if (rig) {
        fly_local_lights_destroy(rig->local);
    }
    free(rig);
}

static bool is_color(fly_vec3 color)
{
    return fly_finite(color) && color.x >= 0.0f && color.y >= 0.0f && color.z >= 0.0f;
}

static bool times_rise(const fly_track *track)
{
    for (int i = 0; track->timed && i < track->count; i++) {
        bool rises = i == 0 ? track->times[0] == 0.0f : track->times[i] > track->times[i - 1];
        if (!rises || track->times[i] >= 1.0f) {
            return false;
        }
    }
    return true;
}

static const char *track_violation(const fly_light *light)
{
    if (light->path.count != 0 && (light->path.count < 3 || light->path.count > FLY_MAX_KEYS)) {
        return "a path needs 3 to 32 points";
    }
    if (light->colors.count < 0 || light->colors.count > FLY_MAX_KEYS) {
        return "a colour track holds at most 32 colours";
    }
    if (!times_rise(&light->path) || !times_rise(&light->colors)) {
        return "times must start at 0, rise, and stay under 1";
    }
    for (int i = 0; i < light->path.count; i++) {
        if (!fly_finite(light->path.values[i])) {
            return "a point of the path is not finite";
        }
    }
    for (int i = 0; i < light->colors.count; i++) {
        if (!is_color(light->colors.values[i])) {
            return "colours must be finite and not negative";
        }
    }
    return NULL;
}

static bool is_between(float value, float low, float high)
{
    return value >= low && value <= high;
}

static const char *studio_violation(const fly_light *light)
{
    if (!is_between(light->aspect, 0.0f, 1.0f) || !is_between(light->feather, 0.0f, 1.0f) ||
        !is_between(light->opacity, 0.0f, 1.0f) || !is_between(light->grade, -1.0f, 1.0f)) {
        return "aspect, feather and opacity must be from 0 to 1, and grade from -1 to 1";
    }
    if (!is_between(light->above, -1.0f, 100.0f) || !is_between(light->below, -1.0f, 100.0f)) {
        return "above and below must be from -1 to 100";
    }
    if ((light->type != FLY_LIGHT_AREA || light->area == FLY_RING) &&
        (light->aspect != 0.0f || light->feather != 0.0f || light->grade != 0.0f)) {
        return "only a box, a strip or a card has an aspect, a feather or a grade";
    }
    if (fly_is_card(light) ? light->intensity != 0.0f : light->opacity != 0.0f) {
        return "a card has an opacity and no intensity, and any other light the reverse";
    }
    if ((light->panorama != NULL) + fly_is_graded_sky(light) > (light->type == FLY_LIGHT_AMBIENT)) {
        return "only ambient light has a panorama, or else an above and a below";
    }
    return track_violation(light);
}

static const char *light_violation(const fly_light *light)
{
    if ((unsigned)light->role >= FLY_ROLE_COUNT || (unsigned)light->type >= FLY_LIGHT_TYPE_COUNT ||
        (unsigned)light->frame >= FLY_FRAME_COUNT || (unsigned)light->area >= FLY_AREA_COUNT) {
        return "unknown role, type, frame or shape";
    }
    if (!is_color(light->color) || !is_color(fly_splat(light->intensity))) {
        return "colour and intensity must be finite and not negative";
    }
    if (!(light->size_degrees >= 0.0f && light->size_degrees <= 60.0f)) {
        return "size must be from 0 to 60 degrees";
    }
    if (!is_color(fly_splat(light->reach))) {
        return "reach must be finite and not negative";
    }
    if (!fly_finite(light->position) || !fly_finite(light->target) || !isfinite(light->roll_degrees)) {
        return "position, target and roll must be finite";
    }
    bool needs_offset = light->type == FLY_LIGHT_DIRECTIONAL || light->frame != FLY_FRAME_WORLD;
    fly_vec3 start = light->path.count > 0 ? light->path.values[0] : light->position;
    if (light->type != FLY_LIGHT_AMBIENT && needs_offset && fly_dot(start, start) == 0.0f) {
        return "a position of 0, 0, 0 is the subject's own centre and gives no direction";
    }
    if (light->type == FLY_LIGHT_SPOT &&
        !(light->inner_degrees >= 0.0f && light->inner_degrees < light->outer_degrees && light->outer_degrees <= 90)) {
        return "a spot's cone needs 0 <= inner < outer <= 90 degrees";
    }
    const bool is_lamp = light->frame == FLY_FRAME_WORLD && !fly_light_moves(light) &&
                         (light->type == FLY_LIGHT_POINT || light->type == FLY_LIGHT_SPOT);
    if (light->metre != 0.0f ? !is_lamp || !is_color(fly_v3(light->metre, light->candela, 0.0f))
                             : light->candela != 0.0f) {
        return "candela and metre are finite and not negative, and are for a still point or spot in the world frame";
    }
    return studio_violation(light);
}

fly_result fly_rig_check(const fly_rig *rig, fly_error *error)
{
    if (rig->light_count == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the rig has no lights");
    }
    if ((unsigned)rig->tone >= FLY_TONE_COUNT) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the rig has an unknown tone curve");
    }
    if (!(rig->duration > 0.0f) || !isfinite(rig->duration)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the rig's duration must be above 0");
    }
    for (size_t i = 0, graded = 0, panoramas = 0; i < rig->light_count; i++) {
        graded += fly_is_graded_sky(&rig->lights[i]);
        panoramas += rig->lights[i].panorama != NULL;
        const char *violation = graded > 1 || panoramas > 1
                                    ? "a rig has at most one graded ambient light and one panorama"
                                    : light_violation(&rig->lights[i]);
        if (violation) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "light %zu: %s", i + 1, violation);
        }
    }
    const char *violation = rig->local ? fly_local_lights_violation(rig->local) : NULL;
    return violation ? fly_fail(error, FLY_ERROR_ARGUMENT, "local lights: %s", violation) : FLY_OK;
}

void fly_rig_expose(fly_rig *rig, float stops)
{
    if (rig->local) {
        rig->local->intensity *= exp2f(stops);
    }
    for (size_t i = 0; i < rig->light_count; i++) {
        rig->lights[i].intensity *= exp2f(stops);
    }
}

bool fly_light_moves(const fly_light *light)
{
    return light->path.count > 0 || light->colors.count > 0;
}

bool fly_rig_moves(const fly_rig *rig)
{
    for (size_t i = 0; i < rig->light_count; i++) {
        if (fly_light_moves(&rig->lights[i])) {
            return true;
        }
    }
    return false;
}

bool fly_rig_light_changes(const fly_rig *rig, size_t index)
{
    const fly_light *key = fly_rig_find(rig, FLY_KEY);
    return fly_light_moves(&rig->lights[index]) ||
           (fly_is_reflector(&rig->lights[index]) && key && fly_light_moves(key));
}

bool fly_rig_is_photometric(const fly_rig *rig)
{
    bool is_all = true;
    for (size_t i = 0; i < rig->light_count; i++) {
        is_all &= rig->lights[i].metre > 0.0f;
    }
    return is_all;
}

const fly_light *fly_rig_find(const fly_rig *rig, fly_role role)
{
    for (size_t i = 0; i < rig->light_count; i++) {
        if (rig->lights[i].role == role) {
            return &rig->lights[i];
        }
    }
    return NULL;
}

float fly_rig_reach(const fly_rig *rig)
{
    float reach = 0.0f;
    for (size_t i = 0; i < rig->light_count; i++) {
        reach = fly_maxf(reach, rig->lights[i].reach);
    }
    return reach;
}
