#include "core/energy/template.h"

#include "core/base/error.h"
#include "core/base/help.h"
#include "core/base/vec.h"

#include <string.h>

const char *const fly_lamp_shape_names[] = {"disc", "box", "strip", "ring", NULL};
const char *const fly_fill_shape_names[] = {"disc", "box", "strip", "ring", "reflector", NULL};

static const char *const standard_names[FLY_STANDARD_LIGHTS] = {"key", "fill", "back", "back2", "head", "ambient"};
static const char *const shape_names[] = {"disc", "box", "strip", "ring", "reflector", "card", NULL};
static const char *const parameter_names[] = {"azimuth", "elevation", "distance", "strength",     "size",  "warmth",
                                              "roll",    "aspect",    "feather",  "grade",        "above", "below",
                                              "shape",   "shadows",   "role",     "least-mirror", NULL};
static const float limits[FLY_LIGHT_PARAMETER_COUNT][2] = {
    [FLY_AZIMUTH] = {-360, 360},
    [FLY_ELEVATION] = {-90, 90},
    [FLY_DISTANCE] = {1.2f, 100},
    [FLY_STRENGTH] = {0, 100},
    [FLY_SIZE] = {0, 60},
    [FLY_WARMTH] = {-1, 1},
    [FLY_ROLL] = {-360, 360},
    [FLY_ASPECT] = {0, 1},
    [FLY_FEATHER] = {0, 1},
    [FLY_GRADE] = {-1, 1},
    [FLY_ABOVE] = {-1, 100},
    [FLY_BELOW] = {-1, 100},
    [FLY_SHAPE] = {0, FLY_AREA_COUNT},
    [FLY_SHADOWS] = {0, 1},
    [FLY_ROLE] = {FLY_FILL, FLY_EXTRA},
    [FLY_LEAST_MIRROR] = {0, 1},
};

void fly_template_clear(fly_template *lights)
{
    memset(lights, 0, sizeof *lights);
    lights->count = FLY_STANDARD_LIGHTS;
    for (int i = 0; i < FLY_STANDARD_LIGHTS; i++) {
        memcpy(lights->lights[i].name, standard_names[i], strlen(standard_names[i]));
    }
}

typedef struct address {
    char name[FLY_NAME_SIZE]; /* of the light */
    int light, parameter;     /* the light is one past the last if the address adds it */
} address;

static bool find_entry(const fly_template *lights, const char *name, address *at, fly_error *error)
{
    const size_t length = strcspn(name, ".");
    const char *names[FLY_MAX_TEMPLATE_LIGHTS + 1] = {0};
    for (int i = 0; i < lights->count; i++) {
        names[i] = lights->lights[i].name;
    }
    *at = (address){0};
    memcpy(at->name, name, length < sizeof at->name ? length : sizeof at->name - 1);
    const char *parameter = name + length + (name[length] == '.');
    at->parameter = fly_find_name(parameter_names, parameter, "parameter of a light", error);
    if (at->parameter < 0) {
        /* A rig has these two, and the command line prints them. */
        const char *hint = FLY_HELP("is a result, not a setting");
        if (*hint && (strcmp(parameter, "intensity") == 0 || strcmp(parameter, "opacity") == 0)) {
            fly_error_set(error, FLY_ERROR_ARGUMENT, "%s %s; set %s.strength instead", name, hint, at->name);
        }
        return false;
    }
    at->light = fly_find_name(names, at->name, "light", at->parameter == FLY_ROLE ? NULL : error);
    at->light = at->light < 0 && at->parameter == FLY_ROLE ? lights->count : at->light;
    return at->light >= 0;
}

static bool is_within_limits(int parameter, float value)
{
    return value >= limits[parameter][0] && value <= limits[parameter][1] &&
           (parameter < FLY_SEARCHABLE_COUNT || parameter == FLY_LEAST_MIRROR || value == floorf(value));
}

/* What is wrong with an entry in this place, or NULL. */
static const char *violation_of(const address *at, fly_entry entry)
{
    if (at->parameter == FLY_ROLE && at->light < FLY_STANDARD_LIGHTS) {
        return "a standard light keeps its role";
    }
    if (at->light == FLY_MAX_TEMPLATE_LIGHTS) {
        return "a template has at most 64 lights";
    }
    if (entry.kind != FLY_FIXED && at->parameter >= FLY_SEARCHABLE_COUNT) {
        return "this can be neither searched nor tied";
    }
    if (entry.kind == FLY_TIED && entry.source >= at->light) {
        return "a light can be tied only to an earlier one";
    }
    if (entry.kind == FLY_FREE && !(entry.low < entry.high && entry.low <= entry.value && entry.value <= entry.high)) {
        return "a range rises, as LOW..HIGH or LOW..START..HIGH";
    }
    if (at->light == FLY_KEY_LIGHT &&
        (at->parameter == FLY_LEAST_MIRROR
             ? entry.value > 0.0f
             : at->parameter == FLY_STRENGTH && (entry.kind == FLY_FREE ? entry.low : entry.value) == 0.0f)) {
        return "the key cannot go out";
    }
    if (at->light == FLY_KEY_LIGHT && at->parameter == FLY_SHAPE && entry.value >= 1 + FLY_REFLECTOR) {
        return entry.value == 1 + FLY_CARD ? "the key cannot be a dark card" : "the key cannot reflect itself";
    }
    return NULL;
}

static fly_result store(fly_template *lights, const address *at, fly_entry entry, fly_error *error)
{
    const char *violation = violation_of(at, entry), *parameter = parameter_names[at->parameter];
    const bool is_far = at->parameter == FLY_DISTANCE && entry.value == INFINITY;
    if (violation) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s.%s: %s", at->name, parameter, violation);
    }
    if (entry.kind == FLY_FREE
            ? !is_within_limits(at->parameter, entry.low) || !is_within_limits(at->parameter, entry.high)
        : entry.kind == FLY_TIED ? !isfinite(entry.gain + entry.value)
                                 : !is_far && !is_within_limits(at->parameter, entry.value)) {
        return at->parameter == FLY_ROLE
                   ? fly_fail(error, FLY_ERROR_ARGUMENT, "%s.role must be fill, back, ambient or extra", at->name)
                   : fly_fail(error, FLY_ERROR_ARGUMENT, "%s.%s must be from %g to %g", at->name, parameter,
                              (double)limits[at->parameter][0], (double)limits[at->parameter][1]);
    }
    fly_template_light *light = &lights->lights[at->light];
    lights->count += at->light == lights->count;
    memcpy(light->name, at->name, sizeof light->name);
    light->is_lit = true;
    light->entries[at->parameter] = entry;
    return FLY_OK;
}

/* Strengths and distances are ratios. A tie is to the same parameter of another light. */
static bool read_entry(const fly_template *lights, char *text, int parameter, fly_entry *entry)
{
    const char *source;
    address at = {.parameter = parameter};
    const bool is_read = fly_entry_read(text, parameter == FLY_STRENGTH || parameter == FLY_DISTANCE, entry, &source) &&
                         (!source || find_entry(lights, source, &at, NULL));
    entry->source = at.light;
    return is_read && at.parameter == parameter;
}

fly_result fly_template_assign(fly_template *lights, const char *name, const char *text, size_t length,
                               fly_error *error)
{
    address at;
    if (!find_entry(lights, name, &at, error)) {
        return FLY_ERROR_ARGUMENT;
    }
    char word[FLY_ENTRY_SIZE] = {0};
    memcpy(word, text, length < sizeof word ? length : 0);
    if (at.parameter == FLY_SHAPE || at.parameter == FLY_ROLE) {
        const int choice = fly_find_name(at.parameter == FLY_ROLE ? fly_role_names : shape_names, word,
                                         parameter_names[at.parameter], error);
        return choice < 0 ? FLY_ERROR_ARGUMENT : store(lights, &at, fly_fixed((float)choice), error);
    }
    fly_entry entry = fly_fixed(0.0f);
    if (at.parameter == FLY_DISTANCE && strcmp(word, "far") == 0) {
        entry.value = INFINITY;
    } else if (!read_entry(lights, word, at.parameter, &entry)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "%s: \"%.*s\" is not a number, a range such as 0.1..0.5, or a tie such as 2*key.%s+1", name,
                        (int)length, text, parameter_names[at.parameter]);
    }
    return store(lights, &at, entry, error);
}

fly_result fly_template_set(fly_template *lights, const char *name, float value, fly_error *error)
{
    address at;
    return find_entry(lights, name, &at, error) ? store(lights, &at, fly_fixed(value), error) : FLY_ERROR_ARGUMENT;
}

float fly_template_get(const fly_template *lights, const char *name)
{
    address at;
    const bool is_known = find_entry(lights, name, &at, NULL) && at.light < lights->count;
    return is_known && lights->lights[at.light].entries[at.parameter].kind == FLY_FIXED
               ? lights->lights[at.light].entries[at.parameter].value
               : NAN;
}

void fly_template_overlay(fly_template *lights, const fly_template *over)
{
    lights->count = fly_maxi(lights->count, over->count);
    for (int i = 0; i < over->count; i++) {
        fly_template_light *light = &lights->lights[i];
        light->is_lit |= over->lights[i].is_lit;
        for (int k = 0; k < FLY_LIGHT_PARAMETER_COUNT; k++) {
            light->entries[k] =
                over->lights[i].entries[k].kind != FLY_UNSET ? over->lights[i].entries[k] : light->entries[k];
        }
    }
}
