/* Where in a track a moment of the loop falls. */
#ifndef FLY_TIMING_H
#define FLY_TIMING_H

#include "core/rig/path.h"

/* The key at or before `phase`, and how far the phase is towards the next. */
int fly_track_find(const fly_track *track, float phase, float *part);

/* How far along its path, from 0 to 1, a timed track has come. */
float fly_timed_share(const fly_track *track, const fly_path *path, float phase);

#endif
