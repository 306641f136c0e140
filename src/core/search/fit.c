/* A finished rig, for another host. */
#include "core/base/error.h"
#include "core/host/host.h"
#include "core/search/meter.h"
#include "core/search/solver.h"

#include <stdlib.h>
#include <string.h>

fly_rig *fly_solver_fit(fly_solver *solver, const fly_rig *given, fly_error *error)
{
    if (fly_rig_check(given, error) != FLY_OK) {
        return NULL;
    }
    fly_judge *judge = &solver->judge;
    fly_response *response = &judge->response;
    const fly_meter meter = {response, calloc(judge->surface.block_count, sizeof(fly_color_block))};
    fly_rig *rig = meter.scratch ? fly_rig_create(given->light_count) : NULL;
    if (!rig) {
        free(meter.scratch);
        fly_no_memory(error);
        return NULL;
    }
    *rig = (fly_rig){response->tone, given->duration, given->light_count, rig->lights};
    memcpy(rig->lights, given->lights, given->light_count * sizeof *rig->lights);
    rig->light_count = fly_host_limit(judge->design.lacks, rig->lights, rig->light_count);
    if (judge->design.lacks & FLY_LACKS_STRENGTHS) {
        fly_host_equalize(rig->lights, rig->light_count, &judge->surface.space);
    }
    const bool was_exact = response->is_exact;
    response->tone = given->tone;
    fly_response_use(response, true, fly_rig_reach(given));
    const float brightness = fly_meter_brightness(meter, given->lights, given->light_count);
    response->tone = rig->tone;
    fly_response_use(response, true, fly_rig_reach(rig));
    const float factor = fly_meter_lights(meter, rig->lights, rig->light_count, brightness);
    fly_response_use(response, was_exact, judge->design.reach);
    for (size_t i = 0; i < rig->light_count; i++) {
        rig->lights[i].intensity *= factor;
    }
    free(meter.scratch);
    return rig;
}
