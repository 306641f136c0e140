/* libfirefly places lights so that people can see shape.
 *
 *     surface -> response -> energy -> search -> rig
 *
 * Start at solver.h. The library has no global state, touches no file and never exits. */
#ifndef FIREFLY_H
#define FIREFLY_H

#include "firefly/base.h"
#include "firefly/formula.h"
#include "firefly/geometry.h"
#include "firefly/goal.h"
#include "firefly/rig.h"
#include "firefly/shading.h"
#include "firefly/solver.h"

#endif
