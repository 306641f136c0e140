/* The request in the library's terms, checked as far as it can be before any model is read. */
#ifndef FLY_CLI_PLAN_H
#define FLY_CLI_PLAN_H

#include "cli/request.h"
#include "firefly/studio/job.h"
#include "firefly/studio/sheet.h"

enum { CLI_MOST_GOALS = 32 };

typedef struct cli_plan {
    const cli_request *request;
    fly_job_options job;     /* it points to the next three, and has no callbacks */
    fly_scene_options scene; /* of the first model */
    fly_view_options view;
    fly_solver_options solver;
    fly_render_options render; /* of one cell of the sheet */
    fly_sheet sheet;           /* a cell for each goal */
    size_t goal_count;
    fly_job_goal goals[CLI_MOST_GOALS];
    fly_goal_text *goal_file;
    fly_match_method method;
    fly_motion motion;
    double photo_box[4];
    const fly_host *hosts[4]; /* one for each kind of export, ended by NULL. Pictures show the first one's rig */
} cli_plan;

/* FLY_ERROR_FILE is a bad input; any other error is one of usage. The plan may not move afterwards. */
fly_result cli_plan_create(cli_plan *plan, const cli_request *request, fly_error *error);
void cli_plan_clear(cli_plan *plan);

extern const char *const cli_method_names[];

/* The goal of --match, with the request's settings. */
fly_goal *cli_plan_match(const cli_plan *plan, const fly_look *look, fly_error *error);

static inline bool cli_wants_summary(const cli_request *request)
{
    return g_strcmp0(request->report, "-") != 0 && g_strcmp0(request->report, "/dev/stdout") != 0;
}

/* A goal of the catalogue or, if the name ends in .json, from a file; `owned` then gets it too. */
const fly_goal_text *cli_find_goal(const char *name, fly_goal_text **owned, fly_error *error);

static inline bool cli_wants_all_goals(const cli_request *request)
{
    return g_strcmp0(request->goal, "all") == 0;
}

bool cli_keeps_depth(const cli_request *request, fly_file_kind kind);

#endif
