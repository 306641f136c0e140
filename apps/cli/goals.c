#include "cli/goals.h"

#include "cli/outputs.h"
#include "cli/plan.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>

static void print_goal(const fly_goal_text *goal)
{
    const char *const labels[] = {"energy", "settings", "still energy", "still settings"};
    const char *const parts[] = {goal->energy, goal->settings, goal->still_energy, goal->still_settings};
    cli_say("%s: %s", goal->name ? goal->name : "unnamed", goal->summary ? goal->summary : "");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i]) {
            cli_say("  %-15s %s", labels[i], parts[i]);
        }
    }
    for (size_t i = 0; goal->installation && i < goal->installation->fixture_count; i++) {
        const fly_fixture *fixture = &goal->installation->fixtures[i];
        cli_say("  %-15s %s: %s", "fixture", fixture->name, fixture->entries);
    }
}

static void print_terms(const char *heading, fly_term_kind kind)
{
    cli_say("%s", "");
    cli_say("%s:", heading);
    for (int term = 0; term < FLY_TERM_COUNT; term++) {
        const fly_term_info *info = fly_term_describe((fly_term)term);
        if (info->kind == kind && *info->name) {
            cli_say("  %-22s %s", info->name, info->help);
        }
    }
}

static void print_catalogue(void)
{
    for (size_t i = 0; fly_catalogue_at(i); i++) {
        print_goal(fly_catalogue_at(i));
        cli_say("%s", "");
    }
    cli_say("Settings for --set, beside a formula's own parameters (alpha=0.95, theta=0.02 and xi=5 unless set):");
    for (size_t i = 0; fly_setting_at(i); i++) {
        const fly_setting_info *info = fly_setting_at(i);
        g_autofree char *standard = info->choices           ? g_strdup(info->choices[(int)info->standard])
                                    : isnan(info->standard) ? g_strdup("auto")
                                                            : g_strdup_printf("%g", (double)info->standard);
        cli_say("  %-15s %-5s %s", info->name, standard, info->help);
    }
    puts("\nEntries of the rig's template, also for --set, as LIGHT.PARAMETER=VALUE:\n"
         "  LIGHT      key, fill, back, back2, head, ambient, or one that NAME.role=fill|back|ambient|extra adds\n"
         "  PARAMETER  azimuth, elevation, distance, strength, size, warmth, shape or shadows\n"
         "  VALUE      fixed (30), searched (-60..20 or -60..-40..20), or tied (key.azimuth+90, 0.5*fill.strength)");
    print_terms("Building blocks", FLY_BUILDING_BLOCK);
    print_terms("Reductions", FLY_REDUCTION);
    print_terms("Functions, beside + - * / ^", FLY_FUNCTION);
}

static fly_result save(const cli_request *request, const fly_goal_text *goal, fly_error *error)
{
    g_autoptr(cli_inputs) inputs = cli_inputs_create(request);
    g_auto(cli_drafts) drafts = {0};
    g_auto(cli_outputs) outputs = {0};
    fly_result result = cli_outputs_open(&outputs, request, (cli_task){0}, &drafts, error);
    for (size_t i = 0; result == FLY_OK && i < outputs.count; i++) {
        g_autofree char *path = cli_output_draft(&outputs.items[i], 0, 1);
        result = outputs.items[i].kind == FLY_JSON
                     ? fly_goal_write(goal, path, error)
                     : fly_fail(error, FLY_ERROR_ARGUMENT, "a goal's file name ends in .json");
    }
    return result == FLY_OK ? cli_outputs_publish(&outputs, inputs, error) : result;
}

int cli_run_goals(const cli_request *request)
{
    if (request->operands ? request->operands[1] != NULL : request->outputs != NULL) {
        cli_complain("name one goal, as in: firefly goals reveal -o mine.json");
        return EXIT_USAGE;
    }
    if (!request->operands) {
        print_catalogue();
        return EXIT_SUCCESS;
    }
    fly_error error;
    fly_goal_text *owned = NULL;
    const fly_goal_text *goal = cli_find_goal(request->operands[0], &owned, &error);
    bool is_done = goal && save(request, goal, &error) == FLY_OK;
    if (is_done) {
        print_goal(goal);
    } else {
        cli_complain("%s", error.message);
    }
    fly_goal_text_destroy(owned);
    return is_done ? EXIT_SUCCESS : error.code == FLY_ERROR_FILE ? EXIT_FAILURE : EXIT_USAGE;
}
