/* Automatic exposure. */
#ifndef FLY_METER_H
#define FLY_METER_H

#include "core/response/response.h"
#include "core/search/design.h"

/* The mean brightness to aim for. */
float fly_meter_target(const fly_goal *goal, const fly_surface *surface);

/* The factor on some lights' intensities that gives this mean brightness. `scratch` has room for every sample. */
float fly_meter_lights(const fly_light *lights, size_t count, fly_response *response, float brightness, fly_color_block *scratch);

/* The same for a design, with the key at its starting direction and the metering distance. */
float fly_meter_design(const fly_design *design, fly_response *response, float brightness, fly_color_block *scratch);

#endif
