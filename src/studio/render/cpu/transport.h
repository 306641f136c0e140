#ifndef FLY_CPU_TRANSPORT_H
#define FLY_CPU_TRANSPORT_H

#include "firefly/fixtures.h"
#include "firefly/studio/render.h"

/* A tracer's scene, for the core's search for fixtures. */
fly_transport fly_tracer_transport(fly_tracer *tracer);

#endif
