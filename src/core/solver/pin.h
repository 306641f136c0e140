#ifndef FLY_SOLVER_PIN_H
#define FLY_SOLVER_PIN_H

#include "core/base/vec.h"
#include "firefly/solver.h"

static inline fly_pin fly_pin_towards(fly_vec3 direction)
{
    float elevation = fly_degrees(asinf(fly_clampf(direction.y, -1.0f, 1.0f)));
    return (fly_pin){true, fly_degrees(atan2f(direction.x, direction.z)), fly_clampf(elevation, -90.0f, 90.0f)};
}

#endif
