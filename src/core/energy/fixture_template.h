/* The template of a goal with fixtures, and the quantities that its formula can read. */
#ifndef FLY_FIXTURE_TEMPLATE_H
#define FLY_FIXTURE_TEMPLATE_H

#include "core/energy/template.h"
#include "firefly/fixtures.h"

typedef enum fly_fixture_parameter {
    FLY_FIXTURE_X, /* then y and z, in the file's coordinates */
    FLY_FIXTURE_AIM = FLY_FIXTURE_X + 3,
    FLY_FIXTURE_CONE = FLY_FIXTURE_AIM + 3, /* half-angle in degrees; unset for a bare bulb */
    FLY_FIXTURE_LUMENS,
    FLY_FIXTURE_SEARCHABLE_COUNT,
    FLY_FIXTURE_FADE = FLY_FIXTURE_SEARCHABLE_COUNT, /* the share of the cone's angle over which it fades out */
    FLY_FIXTURE_WARMTH,
    FLY_FIXTURE_RADIUS,   /* in metres */
    FLY_FIXTURE_EFFICACY, /* lumens per watt */
    FLY_FIXTURE_PARAMETER_COUNT
} fly_fixture_parameter;

/* A tied entry's `source` counts entries, through all the fixtures. */
typedef struct fly_fixture_template {
    fly_installation installation;
    fly_entry entries[FLY_MAX_FIXTURES * FLY_FIXTURE_PARAMETER_COUNT];
} fly_fixture_template;

static inline const fly_entry *fly_fixture_entries(const fly_fixture_template *fixtures, size_t fixture)
{
    return &fixtures->entries[fixture * FLY_FIXTURE_PARAMETER_COUNT];
}

/* Checks an installation, and copies it. Its fixtures' entries are still to be assigned. Free the result with free. */
fly_fixture_template *fly_fixture_template_create(const fly_installation *installation, fly_error *error);

/* Sets the entry FIXTURE.PARAMETER from text of this length. */
fly_result fly_fixture_template_assign(fly_fixture_template *fixtures, const char *name, const char *text,
                                       size_t length, fly_error *error);

/* Fails if a fixture lacks an entry, or has one with no effect. */
fly_result fly_fixture_template_check(const fly_fixture_template *fixtures, fly_error *error);

/* Brings a tied value within what its parameter allows. */
float fly_fixture_limit(fly_fixture_parameter parameter, float value);

/* Where a fly_photometry holds the float that a formula calls this, in bytes; or -1, having offered all the names. */
ptrdiff_t fly_find_quantity(const fly_installation *installation, const char *name, fly_error *error);

/* Fails on any option of the solver that fixtures cannot honour. */
fly_result fly_fixture_options_check(const fly_solver_options *options, fly_error *error);

#endif
