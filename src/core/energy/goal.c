#include "core/base/number.h"
#include "core/base/vec.h"
#include "core/energy/fixture_goal.h"
#include "core/energy/shorthands.h"
#include "core/energy/terms.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define GAMMA "gamma"
#define LOCAL_EFFECT "local.effect"

/* The paper's values, so that its equations can be typed as they stand. */
static const struct {
    const char *name;
    float value;
} usual_values[] = {{"alpha", 0.95f}, {"theta", 0.02f}, {"xi", 5.0f}, {"pi", FLY_PI}};

static const char *const target_names[FLY_TARGET_COUNT] = {GAMMA,
                                                           LOCAL_EFFECT,
                                                           "example.light.x",
                                                           "example.light.y",
                                                           "example.light.z",
                                                           "example.shade",
                                                           "example.likeness",
                                                           "example.x",
                                                           "example.y",
                                                           "example.beta",
                                                           "example.entropy",
                                                           "example.contrast"};

static int find_target(const char *name)
{
    int target = FLY_TARGET_COUNT - 1;
    while (target >= 0 && strcmp(target_names[target], name) != 0) {
        target--;
    }
    return target;
}

static bool is_setting_target(const char *name)
{
    return find_target(name) == FLY_TARGET_GAMMA || find_target(name) == FLY_TARGET_LOCAL_EFFECT;
}

static int find_parameter(const fly_goal *goal, const char *name)
{
    for (int i = 0; i < goal->parameter_count; i++) {
        if (strcmp(goal->parameters[i].first_use->parameter, name) == 0) {
            return i;
        }
    }
    return -1;
}

static int find_setting(const char *name)
{
    for (int i = 0; i < FLY_SETTING_COUNT; i++) {
        if (strcmp(fly_setting_at((size_t)i)->name, name) == 0) {
            return i;
        }
    }
    return strcmp(name, GAMMA) == 0 ? FLY_SET_BRIGHTNESS : -1;
}

static fly_result list_parameters(fly_goal *goal, const fly_formula *node, fly_error *error)
{
    for (int i = 0; i < fly_term_describe(node->term)->operand_count; i++) {
        if (list_parameters(goal, node->operands[i], error) != FLY_OK) {
            return FLY_ERROR_FORMULA;
        }
    }
    bool is_named = node->term == FLY_TERM_PARAMETER || node->term == FLY_TERM_HOST_BLOCK;
    if (!is_named || is_setting_target(node->parameter) || find_parameter(goal, node->parameter) >= 0) {
        return FLY_OK;
    }
    if (find_setting(node->parameter) >= 0) {
        fly_error_set(error, FLY_ERROR_FORMULA, "\"%s\" is a setting of the rig: give the parameter another name",
                      node->parameter);
        return fly_error_at(error, node->column);
    }
    if (goal->parameter_count == FLY_MAX_PARAMETERS) {
        fly_error_set(error, FLY_ERROR_FORMULA, "the formula has over %d parameters", FLY_MAX_PARAMETERS);
        return fly_error_at(error, node->column);
    }
    fly_parameter parameter = {.first_use = node, .value = NAN};
    for (size_t i = 0; i < FLY_COUNT(usual_values); i++) {
        parameter.value = strcmp(usual_values[i].name, node->parameter) == 0 ? usual_values[i].value : parameter.value;
    }
    goal->parameters[goal->parameter_count++] = parameter;
    return FLY_OK;
}

static fly_result unknown_name(const fly_goal *goal, const char *name, fly_error *error)
{
    fly_suggestion suggestion = {.typed = name};
    for (int i = 0; i < goal->parameter_count; i++) {
        fly_suggest(&suggestion, goal->parameters[i].first_use->parameter);
    }
    for (size_t i = 0; i < FLY_SETTING_COUNT; i++) {
        fly_suggest(&suggestion, fly_setting_at(i)->name);
    }
    fly_error_set(error, FLY_ERROR_ARGUMENT, "\"%s\" is neither a setting nor a parameter of this goal", name);
    fly_error_suggest(error, &suggestion);
    return FLY_ERROR_ARGUMENT;
}

float fly_goal_get(const fly_goal *goal, const char *name)
{
    int parameter = find_parameter(goal, name), setting = find_setting(name);
    return parameter >= 0 ? goal->parameters[parameter].value
           : setting >= 0 ? goal->settings[setting]
                          : fly_template_get(&goal->own_template, name);
}

fly_result fly_goal_set(fly_goal *goal, const char *name, float value, fly_error *error)
{
    int parameter = find_parameter(goal, name), setting = find_setting(name);
    if (goal->fixtures && (strchr(name, '.') || (setting >= 0 && !fly_setting_suits_fixtures(setting)))) {
        return fly_goal_set_for_fixtures(goal, name, value, error);
    }
    if (parameter >= 0) {
        if (!isfinite(value)) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "%s must be a number", name);
        }
        goal->parameters[parameter].value = value;
        return FLY_OK;
    }
    if (setting < 0) {
        return strchr(name, '.') ? fly_template_set(&goal->own_template, name, value, error)
                                 : unknown_name(goal, name, error);
    }
    const fly_setting_info *info = fly_setting_at((size_t)setting);
    bool in_range = value >= info->low && value <= info->high && (!info->whole || value == floorf(value));
    if (!in_range && !(isnan(value) && info->may_be_auto)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s must be a %snumber from %g to %g%s", name,
                        info->whole ? "whole " : "", (double)info->low, (double)info->high,
                        info->may_be_auto ? ", or auto" : "");
    }
    goal->settings[setting] = value;
    fly_template_yield(&goal->own_template, (fly_setting)setting);
    return FLY_OK;
}

/* Returns the length read: 0 unless the text is "auto" or a number, up to a blank or the end. */
static size_t read_value(const char *text, float *value)
{
    size_t length = strcspn(text, BLANKS), sign = *text == '-' || *text == '+';
    if (length == 4 && strncmp(text, "auto", 4) == 0) {
        *value = NAN;
        return length;
    }
    if (length == sign || fly_number_read(text + sign, value) != length - sign) {
        return 0;
    }
    *value = *text == '-' ? -*value : *value;
    return length;
}

/* The same for a setting whose values have names. */
static size_t read_choice(const fly_setting_info *info, const char *text, float *value, fly_error *error)
{
    char word[FLY_NAME_SIZE] = {0};
    size_t length = strcspn(text, BLANKS);
    memcpy(word, text, length < sizeof word ? length : sizeof word - 1);
    *value = (float)fly_find_name(info->choices, word, info->name, error);
    return *value < 0.0f ? 0 : length;
}

bool fly_next_assignment(const char **cursor, fly_assignment *next, fly_error *error)
{
    const char *text = *cursor ? *cursor + strspn(*cursor, BLANKS) : "";
    size_t length = strcspn(text, "=" BLANKS);
    const char *equals = text + length + strspn(text + length, BLANKS);
    *next = (fly_assignment){.is_faulty = *text != '\0'};
    if (*equals != '=' || length == 0 || length >= sizeof next->name) {
        fly_error_set(*text ? error : NULL, FLY_ERROR_ARGUMENT, "expected NAME=VALUE, found \"%.40s\"", text);
        return false;
    }
    memcpy(next->name, text, length);
    text = equals + 1 + strspn(equals + 1, BLANKS);
    if (strchr(next->name, '.')) {
        next->value = read_value(text, &next->value) > 0 ? next->value : NAN;
        next->text = text;
        next->length = strcspn(text, BLANKS);
        next->is_faulty = false;
        *cursor = text + next->length;
        return true;
    }
    const fly_setting_info *info = fly_setting_at((size_t)find_setting(next->name));
    const bool is_choice = info && info->choices;
    length = is_choice ? read_choice(info, text, &next->value, error) : read_value(text, &next->value);
    if (length == 0 && !is_choice) {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "%s: \"%.*s\" is not a number such as 0.5", next->name,
                      (int)strcspn(text, BLANKS), text);
    }
    *cursor = text + length;
    next->is_faulty = length == 0;
    return length > 0;
}

static fly_result assign_one(fly_goal *goal, const fly_assignment *next, fly_error *error)
{
    if (next->text && goal->fixtures) {
        return fly_fixture_template_assign(goal->fixtures, next->name, next->text, next->length, error);
    }
    return next->text && find_parameter(goal, next->name) < 0
               ? fly_template_assign(&goal->own_template, next->name, next->text, next->length, error)
               : fly_goal_set(goal, next->name, next->value, error);
}

/* `shared` text also serves another formula, and may name that one's parameters. */
static fly_result assign(fly_goal *goal, const char *text, const fly_goal *shared, fly_error *error)
{
    fly_assignment next;
    while (fly_next_assignment(&text, &next, error)) {
        bool is_for_other = shared && find_parameter(goal, next.name) < 0 && find_parameter(shared, next.name) >= 0;
        if (!is_for_other && assign_one(goal, &next, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    return next.is_faulty ? FLY_ERROR_ARGUMENT : FLY_OK;
}

fly_result fly_goal_assign(fly_goal *goal, const char *assignments, fly_error *error)
{
    return assign(goal, assignments, NULL, error);
}

static fly_goal *parse_goal(const char *energy, fly_motion motion, fly_error *error)
{
    fly_goal *goal = calloc(1, sizeof *goal);
    if (!goal) {
        fly_no_memory(error);
        return NULL;
    }
    goal->motion = motion;
    fly_template_clear(&goal->own_template);
    for (size_t i = 0; i < FLY_SETTING_COUNT; i++) {
        goal->settings[i] = fly_setting_at(i)->standard;
    }
    goal->formula = fly_formula_parse(energy ? energy : "", error);
    if (!goal->formula || list_parameters(goal, goal->formula, error) != FLY_OK) {
        fly_goal_destroy(goal);
        return NULL;
    }
    return goal;
}

fly_goal *fly_goal_create(const fly_goal_text *text, fly_motion motion, fly_error *error)
{
    fly_goal *moving = parse_goal(text->energy, FLY_MOVING, error);
    fly_goal *still =
        moving ? parse_goal(text->still_energy ? text->still_energy : text->energy, FLY_STILL, error) : NULL;
    fly_goal *wanted = motion == FLY_STILL ? still : moving, *other = motion == FLY_STILL ? moving : still;
    bool ready = still && (!text->installation || fly_goal_add_fixtures(wanted, text->installation, error) == FLY_OK) &&
                 assign(wanted, text->settings, other, error) == FLY_OK &&
                 (motion != FLY_STILL || assign(wanted, text->still_settings, NULL, error) == FLY_OK);
    fly_goal_destroy(other);
    if (!ready) {
        fly_goal_destroy(wanted);
        return NULL;
    }
    return wanted;
}

static fly_formula *copy_tree(const fly_formula *node, fly_formula **spare)
{
    fly_formula *copy = (*spare)++;
    *copy = *node;
    for (int i = 0; i < fly_term_describe(node->term)->operand_count; i++) {
        copy->operands[i] = copy_tree(node->operands[i], spare);
    }
    return copy;
}

fly_goal *fly_goal_copy(const fly_goal *goal, fly_error *error)
{
    fly_goal *copy = malloc(sizeof *copy);
    fly_formula *nodes = copy ? calloc(fly_formula_size(goal->formula), sizeof *nodes) : NULL;
    fly_look *look = nodes && goal->look ? malloc(sizeof *look) : NULL;
    fly_fixture_template *fixtures = nodes && goal->fixtures ? malloc(sizeof *fixtures) : NULL;
    if (!nodes || (goal->look && !look) || (goal->fixtures && !fixtures)) {
        free(fixtures);
        free(look);
        free(nodes);
        free(copy);
        fly_no_memory(error);
        return NULL;
    }
    *copy = *goal;
    copy->look = look ? memcpy(look, goal->look, sizeof *look) : NULL;
    copy->fixtures = fixtures ? memcpy(fixtures, goal->fixtures, sizeof *fixtures) : NULL;
    copy->formula = copy_tree(goal->formula, &nodes);
    copy->parameter_count = 0;
    list_parameters(copy, copy->formula, NULL);
    for (int i = 0; i < copy->parameter_count; i++) {
        copy->parameters[i].value = goal->parameters[i].value;
        copy->parameters[i].block = goal->parameters[i].block;
    }
    return copy;
}

/* The nodes are the goal's own, so they may be changed. */
static void rename_term(const fly_formula *node, const char *name, fly_term term)
{
    if (strcmp(node->parameter, name) == 0) {
        ((fly_formula *)node)->term = term;
    }
    for (int i = 0; i < fly_term_describe(node->term)->operand_count; i++) {
        rename_term(node->operands[i], name, term);
    }
}

fly_result fly_goal_add_block(fly_goal *goal, const char *name, fly_block_function *compute, void *user,
                              fly_error *error)
{
    int index = find_parameter(goal, name);
    if (index < 0 || !compute) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the block \"%s\" needs a function, and a place in the formula",
                        name);
    }
    rename_term(goal->formula, name, FLY_TERM_HOST_BLOCK);
    if (fly_formula_check_reduced(goal->formula, error) != FLY_OK) {
        rename_term(goal->formula, name, FLY_TERM_PARAMETER);
        return FLY_ERROR_FORMULA;
    }
    goal->parameters[index].value = 0.0f;
    goal->parameters[index].block = (fly_host_block){compute, user};
    return FLY_OK;
}

fly_host_block fly_goal_block(const fly_goal *goal, const char *name)
{
    return goal->parameters[find_parameter(goal, name)].block;
}

void fly_goal_destroy(fly_goal *goal)
{
    if (goal) {
        fly_formula_destroy(goal->formula);
        free(goal->look);
        free(goal->fixtures);
        free(goal);
    }
}

fly_result fly_goal_check(const fly_goal *goal, fly_error *error)
{
    const fly_result of_fixtures = goal->fixtures ? fly_goal_check_fixtures(goal, error) : FLY_OK;
    if (of_fixtures != FLY_OK) {
        return of_fixtures;
    }
    for (int i = 0; i < goal->parameter_count; i++) {
        const fly_formula *use = goal->parameters[i].first_use;
        const bool is_measured = goal->fixtures && strchr(use->parameter, '.');
        if (isnan(goal->parameters[i].value) && !is_measured && !(goal->look && find_target(use->parameter) >= 0)) {
            fly_suggestion suggestion = {.typed = use->parameter};
            fly_suggest_terms(&suggestion, FLY_BUILDING_BLOCK);
            fly_suggest(&suggestion, GAMMA);
            fly_error_set(error, FLY_ERROR_FORMULA, "\"%s\" is not a building block, and no value was set for it",
                          use->parameter);
            fly_error_suggest(error, &suggestion);
            return fly_error_at(error, use->column);
        }
    }
    if (goal->settings[FLY_SET_LOCAL_EFFECT] > 0.0f && (goal->look || goal->motion != FLY_STILL)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "local-effect is for a still rig that matches no example");
    }
    if (goal->settings[FLY_SET_FARTHEST] < 1.1f * goal->settings[FLY_SET_NEAREST]) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "farthest (%g) must be at least a tenth beyond nearest (%g)",
                        (double)goal->settings[FLY_SET_FARTHEST], (double)goal->settings[FLY_SET_NEAREST]);
    }
    return FLY_OK;
}

bool fly_goal_is_studio(const fly_goal *goal)
{
    bool is_studio = false;
    for (int i = 0; i < goal->own_template.count; i++) {
        const fly_entry *entries = goal->own_template.lights[i].entries;
        is_studio |= entries[FLY_SHAPE].value == 1 + FLY_CARD;
        for (int k = FLY_ROLL; k <= FLY_BELOW; k++) {
            is_studio |= entries[k].kind != FLY_UNSET && k != FLY_FEATHER && k != FLY_GRADE;
        }
    }
    return is_studio;
}

const fly_formula *fly_goal_formula(const fly_goal *goal)
{
    return goal->formula;
}

float fly_goal_parameter(const fly_goal *goal, const char *name, const float targets[FLY_TARGET_COUNT])
{
    int target = find_target(name);
    return is_setting_target(name) || (target >= 0 && goal->look) ? targets[target]
                                                                  : goal->parameters[find_parameter(goal, name)].value;
}
