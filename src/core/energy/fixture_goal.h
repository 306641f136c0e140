/* What a goal does differently if it has fixtures. */
#ifndef FLY_FIXTURE_GOAL_H
#define FLY_FIXTURE_GOAL_H

#include "core/energy/settings.h"

fly_result fly_goal_add_fixtures(fly_goal *goal, const fly_installation *installation, fly_error *error);

/* Sets a fixture's entry to a number, or refuses a setting that is for other lights. */
fly_result fly_goal_set_for_fixtures(fly_goal *goal, const char *name, float value, fly_error *error);
bool fly_setting_suits_fixtures(int setting);

/* Fails unless the template is whole, and the formula reads only what fixtures give. */
fly_result fly_goal_check_fixtures(const fly_goal *goal, fly_error *error);

#endif
