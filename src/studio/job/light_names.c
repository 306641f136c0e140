#include "studio/job/light_names.h"

#include "core/solver/decoding.h"
#include "core/solver/solver.h"

#include <glib.h>

char **fly_solver_light_names(fly_solver *solver)
{
    const fly_parameters *parameters = &solver->objective.parameters;
    fly_candidate candidate = parameters->start;
    if (solver->optimizer.iteration + solver->descent.iteration > 0 &&
        !fly_solver_candidate(solver, &candidate, NULL)) {
        return NULL;
    }
    g_autofree fly_light *lights = g_new(fly_light, FLY_MAX_TEMPLATE_LIGHTS);
    int sources[FLY_MAX_TEMPLATE_LIGHTS];
    const size_t count = fly_decode_sources(parameters, &candidate, lights, sources);
    char **names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        names[i] = g_strdup(parameters->lights.lights[sources[i]].name);
    }
    return names;
}
