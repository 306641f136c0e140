#include "core/energy/fixture_template.h"

#include "core/base/error.h"
#include "core/base/vec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define ALL_FIXTURES "total"
#define FARTHEST 1e9f

enum { PARAMETERS = FLY_FIXTURE_PARAMETER_COUNT };

static const char *const parameter_names[] = {"x",      "y",    "z",      "aim_x",  "aim_y",    "aim_z", "cone",
                                              "lumens", "fade", "warmth", "radius", "efficacy", NULL};
static const float limits[PARAMETERS][2] = {{-FARTHEST, FARTHEST},
                                            {-FARTHEST, FARTHEST},
                                            {-FARTHEST, FARTHEST},
                                            {-FARTHEST, FARTHEST},
                                            {-FARTHEST, FARTHEST},
                                            {-FARTHEST, FARTHEST},
                                            {2, 89},
                                            {0, 1e7f},
                                            {0.05f, 1},
                                            {-1, 1},
                                            {0.001f, 1},
                                            {1, 683}};

void fly_installation_clear(fly_installation *installation)
{
    memset(installation, 0, sizeof *installation);
    installation->metre = 1.0f;
    installation->bounces = FLY_MAX_BOUNCES;
}

float fly_fixture_limit(fly_fixture_parameter parameter, float value)
{
    return fly_clampf(value, limits[parameter][0], limits[parameter][1]);
}

/* Fixtures come first, and then surfaces. */
static const char *name_at(const fly_installation *installation, size_t index)
{
    return index < installation->fixture_count ? installation->fixtures[index].name
                                               : installation->surfaces[index - installation->fixture_count].name;
}

static fly_result check_names(const fly_installation *installation, fly_error *error)
{
    for (size_t i = 0; i < installation->fixture_count + installation->surface_count; i++) {
        const char *name = name_at(installation, i);
        if (!memchr(name, '\0', FLY_FIXTURE_NAME_SIZE) || strspn(name, LETTERS) == 0 ||
            name[strspn(name, LETTERS "0123456789")]) {
            return fly_fail(
                error, FLY_ERROR_ARGUMENT,
                "a formula cannot read the name \"%.*s\": use letters, digits and _, and start with a letter",
                FLY_FIXTURE_NAME_SIZE, name);
        }
        bool is_taken = strcmp(name, ALL_FIXTURES) == 0;
        for (size_t k = 0; k < i; k++) {
            is_taken |= strcmp(name, name_at(installation, k)) == 0;
        }
        if (is_taken) {
            return fly_fail(
                error, FLY_ERROR_ARGUMENT,
                "the name \"%s\" is taken: each fixture and surface needs its own, other than " ALL_FIXTURES, name);
        }
    }
    return FLY_OK;
}

static fly_result check_installation(const fly_installation *installation, fly_error *error)
{
    if (installation->fixture_count < 1 || installation->fixture_count > FLY_MAX_FIXTURES ||
        installation->surface_count < 1 || installation->surface_count > FLY_MAX_NAMED_SURFACES) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a goal with fixtures has 1 to %d of them, and 1 to %d surfaces",
                        FLY_MAX_FIXTURES, FLY_MAX_NAMED_SURFACES);
    }
    if (!(installation->metre >= 1e-6f && installation->metre <= 1e6f)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "metre must be from 1e-6 to 1e6 of the model's units");
    }
    if (installation->bounces < 0 || installation->bounces > FLY_MAX_BOUNCES) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "bounces must be a whole number from 0 to %d", FLY_MAX_BOUNCES);
    }
    if (installation->white_lux != 0.0f && !(installation->white_lux >= 1e-3f && installation->white_lux <= 1e6f)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "white_lux must be from 0.001 to 1e6");
    }
    return check_names(installation, error);
}

fly_fixture_template *fly_fixture_template_create(const fly_installation *installation, fly_error *error)
{
    if (check_installation(installation, error) != FLY_OK) {
        return NULL;
    }
    fly_fixture_template *fixtures = calloc(1, sizeof *fixtures);
    if (!fixtures) {
        fly_no_memory(error);
        return NULL;
    }
    fixtures->installation = *installation;
    for (size_t i = 0; i < installation->fixture_count; i++) {
        fly_entry *entries = &fixtures->entries[i * PARAMETERS];
        entries[FLY_FIXTURE_FADE].value = 0.2f; /* unset entries hold the defaults */
        entries[FLY_FIXTURE_RADIUS].value = 0.02f;
        entries[FLY_FIXTURE_EFFICACY].value = 100.0f;
    }
    return fixtures;
}

/* The part of a name before its dot, as an index among the first `count` of name_at; or -1. */
static int find_owner(const fly_installation *installation, size_t count, const char *name, const char *what,
                      fly_error *error)
{
    const char *names[FLY_MAX_FIXTURES + FLY_MAX_NAMED_SURFACES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        names[i] = name_at(installation, i);
    }
    char owner[FLY_NAME_SIZE];
    snprintf(owner, sizeof owner, "%.*s", (int)strcspn(name, "."), name);
    return fly_find_name(names, owner, what, error);
}

static const char *after_dot(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot ? dot + 1 : "";
}

static int find_entry(const fly_installation *installation, const char *name, fly_error *error)
{
    const int fixture = find_owner(installation, installation->fixture_count, name, "fixture", error);
    const int parameter =
        fixture < 0 ? -1 : fly_find_name(parameter_names, after_dot(name), "parameter of a fixture", error);
    return parameter < 0 ? -1 : fixture * PARAMETERS + parameter;
}

/* What is wrong with an entry in this place, or NULL. */
static const char *violation_of(int index, fly_entry entry)
{
    if (entry.kind == FLY_FREE && index % PARAMETERS >= FLY_FIXTURE_SEARCHABLE_COUNT) {
        return "this cannot be searched";
    }
    if (entry.kind == FLY_FREE && !(entry.low < entry.high && entry.low <= entry.value && entry.value <= entry.high)) {
        return "a range rises, as LOW..HIGH or LOW..START..HIGH";
    }
    if (entry.kind == FLY_TIED && index % PARAMETERS >= FLY_FIXTURE_SEARCHABLE_COUNT) {
        return "this cannot be tied";
    }
    return entry.kind == FLY_TIED && (entry.source >= index || !isfinite(entry.gain + entry.value))
               ? "a tie has finite numbers, and goes to an earlier fixture, or from an aim to the fixture's own place"
               : NULL;
}

fly_result fly_fixture_template_assign(fly_fixture_template *fixtures, const char *name, const char *text,
                                       size_t length, fly_error *error)
{
    const int index = find_entry(&fixtures->installation, name, error);
    if (index < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    const fly_fixture_parameter parameter = (fly_fixture_parameter)(index % PARAMETERS);
    char word[FLY_ENTRY_SIZE] = {0};
    memcpy(word, text, length < sizeof word ? length : 0);
    fly_entry entry;
    const char *source;
    if (!fly_entry_read(word, parameter == FLY_FIXTURE_LUMENS, &entry, &source)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "%s: \"%.*s\" is not a number, a range such as 1..2.5, or a tie such as other.%s+1", name,
                        (int)length, text, parameter_names[parameter]);
    }
    if (entry.kind == FLY_TIED && (entry.source = find_entry(&fixtures->installation, source, error)) < 0) {
        fly_error_prefix(error, "%s", name);
        return FLY_ERROR_ARGUMENT;
    }
    const char *violation = violation_of(index, entry);
    if (violation) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s: %s", name, violation);
    }
    const float low = entry.kind == FLY_FREE ? entry.low : entry.value;
    const float high = entry.kind == FLY_FREE ? entry.high : entry.value;
    if (entry.kind != FLY_TIED && !(low >= limits[parameter][0] && high <= limits[parameter][1])) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s must be from %g to %g", name, (double)limits[parameter][0],
                        (double)limits[parameter][1]);
    }
    fixtures->entries[index] = entry;
    return FLY_OK;
}

static const char *fixture_violation(const fly_fixture_template *fixtures, const fly_entry *entries)
{
    int places = 0, aims = 0;
    for (int axis = 0; axis < 3; axis++) {
        places += entries[FLY_FIXTURE_X + axis].kind != FLY_UNSET;
        aims += entries[FLY_FIXTURE_AIM + axis].kind != FLY_UNSET;
    }
    for (int k = 0; k < PARAMETERS; k++) {
        if (entries[k].kind == FLY_TIED && fixtures->entries[entries[k].source].kind == FLY_UNSET) {
            return "is tied to an entry that is not given";
        }
    }
    if (places < 3 || entries[FLY_FIXTURE_LUMENS].kind == FLY_UNSET) {
        return "needs x, y, z and lumens";
    }
    if (entries[FLY_FIXTURE_CONE].kind == FLY_UNSET && (aims > 0 || entries[FLY_FIXTURE_FADE].kind != FLY_UNSET)) {
        return "shines all round, so an aim or a fade has no effect: give it a cone";
    }
    return aims % 3 != 0 ? "needs all of aim_x, aim_y and aim_z, or none to point down" : NULL;
}

fly_result fly_fixture_template_check(const fly_fixture_template *fixtures, fly_error *error)
{
    for (size_t i = 0; i < fixtures->installation.fixture_count; i++) {
        const fly_entry *entries = fly_fixture_entries(fixtures, i);
        const char *violation = fixture_violation(fixtures, entries);
        if (violation) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the fixture \"%s\" %s", fixtures->installation.fixtures[i].name,
                            violation);
        }
    }
    return FLY_OK;
}

ptrdiff_t fly_find_quantity(const fly_installation *installation, const char *name, fly_error *error)
{
    static const char *const of_lamps[] = {"lumens", "watts", NULL};
    static const char *const of_surfaces[] = {"area", "mean", "least", "greatest", "spread", "bounced", NULL};
    const size_t lamps = installation->fixture_count;
    size_t first = offsetof(fly_photometry, lumens); /* each list is in the order of its struct's floats */
    int owner = 0;
    if (strncmp(name, ALL_FIXTURES ".", sizeof ALL_FIXTURES) != 0) {
        owner = find_owner(installation, lamps + installation->surface_count, name, "surface or fixture", error);
        if (owner < 0) {
            return -1;
        }
        const size_t index = (size_t)owner;
        first = index < lamps
                    ? offsetof(fly_photometry, fixtures[0].lumens) + index * sizeof(fly_fixture_photometry)
                    : offsetof(fly_photometry, surfaces[0].area) + (index - lamps) * sizeof(fly_surface_photometry);
    }
    const int member =
        fly_find_name((size_t)owner < lamps ? of_lamps : of_surfaces, after_dot(name), "quantity", error);
    return member < 0 ? -1 : (ptrdiff_t)(first + (size_t)member * sizeof(float));
}

fly_result fly_fixture_options_check(const fly_solver_options *options, fly_error *error)
{
    const fly_host *host = options->host;
    if (host && host->falloff != FLY_INVERSE_SQUARE) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "fixtures need lamps that fade with the square of distance, which the host %s lacks",
                        host->name);
    }
    bool has_pin = false;
    for (int role = 0; role < FLY_AMBIENT; role++) {
        has_pin |= options->pins[role].pinned;
    }
    return has_pin || options->scene_lights || options->lamp_count > 0
               ? fly_fail(
                     error, FLY_ERROR_ARGUMENT,
                     "a goal's fixtures are all of its lights, so it has none to pin and keeps none of the scene's")
               : FLY_OK;
}
