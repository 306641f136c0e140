#include "core/energy/fixture_goal.h"

#include "core/base/number.h"
#include "core/energy/terms.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const fly_installation *fly_goal_installation(const fly_goal *goal)
{
    return goal->fixtures ? &goal->fixtures->installation : NULL;
}

static fly_result assign_entries(fly_fixture_template *fixtures, const fly_fixture *fixture, fly_error *error)
{
    char entries[sizeof fixture->entries + 1] = {0};
    memcpy(entries, fixture->entries, sizeof fixture->entries);
    for (const char *text = entries; *(text += strspn(text, " "));) {
        const size_t length = strcspn(text, " "), name_length = strcspn(text, "= ");
        if (name_length == length) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "%s: expected NAME=VALUE, found \"%.*s\"", fixture->name,
                            (int)length, text);
        }
        char name[sizeof entries + FLY_FIXTURE_NAME_SIZE];
        snprintf(name, sizeof name, "%s.%.*s", fixture->name, (int)name_length, text);
        if (fly_fixture_template_assign(fixtures, name, text + name_length + 1, length - name_length - 1, error) !=
            FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
        text += length;
    }
    return FLY_OK;
}

fly_result fly_goal_add_fixtures(fly_goal *goal, const fly_installation *installation, fly_error *error)
{
    if (goal->motion == FLY_MOVING) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "fixtures stand still, so this goal can neither fly nor adapt: solve it as a still rig, with "
                        "firefly light, and use the rig that it saves");
    }
    goal->settings[FLY_SET_TONE_CURVE] = 1 + FLY_TONE_SRGB; /* which shows dim light, and keeps the albedos */
    goal->fixtures = fly_fixture_template_create(installation, error);
    fly_result result = goal->fixtures ? FLY_OK : FLY_ERROR_ARGUMENT;
    for (size_t i = 0; result == FLY_OK && i < installation->fixture_count; i++) {
        result = assign_entries(goal->fixtures, &installation->fixtures[i], error);
    }
    return result;
}

bool fly_setting_suits_fixtures(int setting)
{
    return setting == FLY_SET_EXPOSURE || setting == FLY_SET_TONE_CURVE || setting == FLY_SET_CANDIDATES ||
           setting == FLY_SET_ITERATIONS;
}

fly_result fly_goal_set_for_fixtures(fly_goal *goal, const char *name, float value, fly_error *error)
{
    if (!strchr(name, '.')) {
        return fly_fail(
            error, FLY_ERROR_ARGUMENT,
            "%s has no effect on fixtures, whose only settings are exposure, tone-curve, candidates and iterations",
            name);
    }
    char text[FLY_NUMBER_SIZE] = "auto";
    if (isfinite(value)) {
        fly_number_write(value, text);
    }
    return fly_fixture_template_assign(goal->fixtures, name, text, strlen(text), error);
}

static fly_result check_reads(const fly_goal *goal, const fly_formula *node, fly_error *error)
{
    const fly_term_info *info = fly_term_describe(node->term);
    const bool is_parameter = node->term == FLY_TERM_PARAMETER;
    if (info->kind == FLY_BUILDING_BLOCK || (is_parameter && strcmp(node->parameter, "gamma") == 0)) {
        fly_error_set(
            error, FLY_ERROR_FORMULA,
            "a goal with fixtures reads its surfaces and lamps, as in table.mean and total.watts, and not \"%s\"",
            *info->name ? info->name : node->parameter);
        return fly_error_at(error, node->column);
    }
    if (is_parameter && strchr(node->parameter, '.') &&
        fly_find_quantity(&goal->fixtures->installation, node->parameter, error) < 0) {
        if (error) {
            error->code = FLY_ERROR_FORMULA;
        }
        return fly_error_at(error, node->column);
    }
    fly_result result = FLY_OK;
    for (int i = 0; result == FLY_OK && i < info->operand_count; i++) {
        result = check_reads(goal, node->operands[i], error);
    }
    return result;
}

fly_result fly_goal_check_fixtures(const fly_goal *goal, fly_error *error)
{
    const fly_result result = check_reads(goal, goal->formula, error);
    return result == FLY_OK ? fly_fixture_template_check(goal->fixtures, error) : result;
}
