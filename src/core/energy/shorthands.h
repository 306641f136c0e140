/* What the settings of a goal, such as `key-to-fill`, stand for in its template. */
#ifndef FLY_SHORTHANDS_H
#define FLY_SHORTHANDS_H

#include "core/energy/settings.h"
#include "firefly/solver.h"

#define FLY_START_DISTANCE 3.0f

/* A goal's whole template. Each of these replaces the one before: what `auto` stands for; the entries of an example's
 * template, which may be NULL; the settings that are numbers; the goal's own entries; and the pins. */
void fly_template_expand(fly_template *whole, const fly_goal *goal, const float settings[FLY_SETTING_COUNT],
                         const fly_template *example, const fly_pin pins[FLY_AMBIENT]);

/* Unsets the entries that a setting stands for, so that whichever was given last counts. */
void fly_template_yield(fly_template *lights, fly_setting setting);

#endif
