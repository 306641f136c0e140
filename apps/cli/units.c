#include "cli/units.h"

#include "cli/placeholders.h"
#include "firefly/studio/scene.h"

#include <string.h>

/* Whether the FILE of "FILE=UNIT" is the model's path, its file's name, or that without the extension. */
static bool names_model(const char *assignment, const char *model)
{
    g_autofree char *name = g_strndup(assignment, (gsize)(strrchr(assignment, '=') - assignment)),
                    *base = g_path_get_basename(model), *stem = cli_model_name(model);
    return g_strv_contains((const char *const[]){model, base, stem, NULL}, name);
}

static fly_result check_file(const cli_request *request, const char *assignment, fly_error *error)
{
    if (request->together) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "--units %s: the files of --together share one unit, so name none",
                        assignment);
    }
    for (char **model = request->operands; model && *model; model++) {
        if (names_model(assignment, *model)) {
            return FLY_OK;
        }
    }
    return fly_fail(error, FLY_ERROR_ARGUMENT, "--units %s: no model's file has that name", assignment);
}

fly_result cli_check_units(const cli_request *request, fly_error *error)
{
    fly_result result = FLY_OK;
    for (char **given = request->units; result == FLY_OK && given && *given; given++) {
        const char *equals = strrchr(*given, '=');
        result = fly_scene_options_check(&(fly_scene_options){.units = equals ? equals + 1 : *given}, error);
        result = result == FLY_OK && equals ? check_file(request, *given, error) : result;
    }
    return result;
}

/* A file is named in order to correct it, so its unit goes as a length, which overrules the one that it states. */
const char *cli_units_for(const cli_request *request, const char *model)
{
    const char *common = NULL, *own = NULL;
    for (char **given = request->units; given && *given; given++) {
        const char *equals = strrchr(*given, '=');
        common = equals ? common : *given;
        own = equals && model && names_model(*given, model) ? equals + 1 : own;
    }
    g_autofree char *length = own ? g_strconcat(g_ascii_isdigit(*own) || *own == '.' ? "" : "1", own, NULL) : NULL;
    return length ? g_intern_string(length) : common;
}

char *cli_unit_name(double metres)
{
    return metres == 0       ? g_strdup("in an unknown unit")
           : metres == 1e-10 ? g_strdup("angstroms")
           : metres == 1e-3  ? g_strdup("mm")
           : metres == 1     ? g_strdup("m")
                             : g_strdup_printf("units of %g m", metres);
}
