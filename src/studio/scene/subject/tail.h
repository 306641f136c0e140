/* A long tail that is held out has the outline of a neck, but it is thin all the way and carries no head. */
#ifndef FLY_SUBJECT_TAIL_H
#define FLY_SUBJECT_TAIL_H

#include "studio/scene/subject/shape_features.h"

/* If the likeliest orientation shows four legs and such a tail, this moves chances between it and its reverse. Those
 * of each top stay as they are. */
void fly_put_tail_behind(const fly_vec3 *points, size_t count, float probabilities[FLY_ORIENTATIONS]);

#endif
