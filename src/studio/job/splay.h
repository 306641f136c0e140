/* A loop's fill, for a tool that can turn its lights but not dim them. */
#ifndef FLY_JOB_SPLAY_H
#define FLY_JOB_SPLAY_H

#include "firefly/studio/export.h"

/* Whether it is a distant fill whose strength changes. */
bool fly_can_splay(const fly_light *light);

/* Replaces the moment's first fill by two halves of its greatest strength, which swing apart until the subject
 * is as light as it makes it at this moment. Shadows count if the fill casts them. The rig needs room for one more
 * light. */
void fly_splay_fill(const fly_tracer *tracer, const fly_geometry *geometry, const fly_export_frame *moment);

#endif
