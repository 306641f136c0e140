/* Shows where a moving light is, so that viewers do not take moving shadows for a moving subject. */
#ifndef FLY_CPU_MARKER_H
#define FLY_CPU_MARKER_H

#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"

typedef struct fly_marker {
    const fly_tracer *tracer;
    const fly_lens *lens;
    const fly_space *space;
    const fly_light *light;
    float phase, tail;
    bool has_map;
} fly_marker;

/* Draws the light and its tail where they are in view and, if asked, on a map in the corner. A light that is NULL or
 * still gets neither, and one with no tail only the map. */
void fly_marker_draw(const fly_marker *marker, const fly_picture *picture);

#endif
