/* Automatic exposure. */
#ifndef FLY_METER_H
#define FLY_METER_H

#include "core/response/response.h"
#include "core/search/layout.h"

typedef struct fly_meter {
    fly_response *response;
    fly_color_block *scratch; /* room for every sample */
} fly_meter;

/* The factor on some lights' intensities that gives this mean brightness. */
float fly_meter_lights(fly_meter meter, const fly_light *lights, size_t count, float brightness);

/* The mean brightness of some lights, or of some colours. */
float fly_meter_brightness(fly_meter meter, const fly_light *lights, size_t count);
float fly_meter_colors(fly_meter meter, const fly_color_block *colors);

/* The factor on some lights of a design that exposes them as its goal asks. */
float fly_meter_exposure(fly_meter meter, const fly_design *design, const fly_light *lights, size_t count);

/* Sets the design's intensity so that, with the key at its starting direction and the metering distance, it gives
 * `share` of the goal's brightness, less what lamps of brightness `given` do. Returns the goal's brightness, which it
 * chooses if the goal does not. */
float fly_meter_design(fly_meter meter, fly_design *design, float share, float given);

#endif
