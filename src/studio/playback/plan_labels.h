/* The labels of a plan. Each goes on the side of its mark where it covers the least of the walls, marks and earlier
 * labels. Places are in pixels. */
#ifndef FLY_PLAYBACK_PLAN_LABELS_H
#define FLY_PLAYBACK_PLAN_LABELS_H

#include "core/base/vec.h"

#include <glib.h>

typedef struct fly_plan_labels fly_plan_labels;

fly_plan_labels *fly_plan_labels_create(int width, int height);
void fly_plan_labels_destroy(fly_plan_labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fly_plan_labels, fly_plan_labels_destroy)

/* Keeps labels off a line, or off a dot if its ends are one. */
void fly_plan_labels_avoid(fly_plan_labels *labels, fly_vec3 from, fly_vec3 to, float radius);

/* Takes the text, which g_free must be able to free. `color` is 0xRRGGBB. */
void fly_plan_labels_add(fly_plan_labels *labels, fly_vec3 mark, uint32_t color, char *text);

/* Call it once all the marks are drawn. */
void fly_plan_labels_draw(fly_plan_labels *labels, GString *svg);

#endif
