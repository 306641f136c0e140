#ifndef FLY_RIG_HOST_H
#define FLY_RIG_HOST_H

#include "firefly/host.h"

#include <math.h>

/* Some hosts need every near light to end somewhere. */
static inline float fly_host_range(const fly_live_light *light)
{
    return isfinite(light->range) || light->type == FLY_LIGHT_DIRECTIONAL || light->type == FLY_LIGHT_AMBIENT
               ? light->range
               : 8.0f * light->distance;
}

/* The even, white light of a new scene in the tool, into which a glTF comes. */
float fly_host_sky(const fly_host *host);

/* Brings lights within a host's limits, but for equal strengths. Returns how many are left. */
size_t fly_host_limit(unsigned lacks, fly_light *lights, size_t count);

/* Rounds their strengths to what repeating equal lights can give. */
void fly_host_equalize(fly_light *lights, size_t count, const fly_space *space);

#endif
