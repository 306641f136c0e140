#include "studio/scene/model/units.h"

#include "core/base/error.h"

#include <glib.h>
#include <string.h>

enum { METRIC_STEPS = 6 };

static const fly_length_unit units[] = {
    {"km", 1e3, " km kilometre kilometer "},
    {"m", 1, " m metre meter "},
    {"mm", FLY_MILLIMETRE, " mm millimetre millimeter "},
    {"µm", 1e-6, " um µm μm micron micrometre micrometer "},
    {"nm", 1e-9, " nm nanometre nanometer "},
    {"Å", FLY_ANGSTROM, " a å angstrom ångström "},
    {"cm", 1e-2, " cm centimetre centimeter "},
    {"in", 0.0254, " in inch inches "},
    {"ft", 0.3048, " ft foot feet "},
};

const fly_length_unit *fly_unit_named(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1), *lower = g_strstrip(g_utf8_strdown(valid, -1));
    const size_t length = strlen(lower);
    g_autofree char *whole = g_strdup_printf(" %s ", lower),
                    *singular = length > 4 && lower[length - 1] == 's'
                                    ? g_strdup_printf(" %.*s ", (int)length - 1, lower)
                                    : g_strdup(whole);
    for (size_t i = 0; !strchr(lower, ' ') && i < G_N_ELEMENTS(units); i++) {
        if (strstr(units[i].spellings, whole) || strstr(units[i].spellings, singular)) {
            return &units[i];
        }
    }
    return NULL;
}

const fly_length_unit *fly_unit_within(double metres)
{
    const fly_length_unit *unit = units;
    while (unit < units + METRIC_STEPS - 1 && unit->metres > metres * (1 + 1e-9)) {
        unit++;
    }
    return unit;
}

const fly_length_unit *fly_unit_parse(const char *text, double *factor, fly_error *error)
{
    char *name = (char *)text;
    *factor = g_ascii_isdigit(*text) || *text == '.' ? g_ascii_strtod(text, &name) : 0;
    const fly_length_unit *unit = fly_unit_named(name);
    if (!unit || (name != text && !(*factor >= 1e-15 && *factor <= 1e15))) {
        fly_error_set(error, FLY_ERROR_ARGUMENT,
                      "a unit is km, m, cm, mm, um, nm, angstrom, in or ft, or a length such as 0.25mm; not \"%s\"",
                      text);
        return NULL;
    }
    return unit;
}
