/* The one light of a plate. By the convention of scientific illustration it comes from the upper left. */
#include "core/energy/shorthands.h"
#include "studio/job/light_names.h"
#include "studio/job/plate.h"

#define LEAST_DEGREES 32.0f /* to the left of the camera, and above it */
#define MOST_AZIMUTH 80.0f
#define MOST_ELEVATION 60.0f

/* The part of a search's range that lies between two bounds; it is empty if its low end is not the lower. */
static fly_entry narrowed(fly_entry entry, float low, float high)
{
    low = fly_maxf(low, entry.low), high = fly_minf(high, entry.high);
    return fly_free(low, fly_clampf(entry.value, low, high), high);
}

void fly_job_keep_key_upper_left(const fly_job *job, fly_goal *goal)
{
    if (goal->motion != FLY_STILL || goal->look || goal->fixtures) {
        return;
    }
    g_autofree fly_template *whole = g_new(fly_template, 1);
    fly_template_expand(whole, goal, goal->settings, NULL, job->solver.pins);
    const fly_entry *key = whole->lights[FLY_KEY_LIGHT].entries,
                    azimuth = narrowed(key[FLY_AZIMUTH], -MOST_AZIMUTH, -LEAST_DEGREES),
                    elevation = narrowed(key[FLY_ELEVATION], LEAST_DEGREES, MOST_ELEVATION);
    const bool starts_there =
        key[FLY_AZIMUTH].value < 0.0f && key[FLY_AZIMUTH].value > -90.0f && key[FLY_ELEVATION].value > 0.0f;
    if (starts_there && key[FLY_AZIMUTH].kind == FLY_FREE && key[FLY_ELEVATION].kind == FLY_FREE &&
        azimuth.low < azimuth.high && elevation.low < elevation.high) {
        fly_template_light *own = &goal->own_template.lights[FLY_KEY_LIGHT];
        own->entries[FLY_AZIMUTH] = azimuth;
        own->entries[FLY_ELEVATION] = elevation;
    }
}

fly_solver *fly_job_next_solver(const fly_job *job, const fly_goal *goal, const fly_solver_options *options,
                                size_t *panel, fly_error *error)
{
    fly_solver *solver = NULL;
    do {
        solver = fly_solver_create(&job->facts.view.geometry, &job->panels[(*panel)++].camera, goal, options, error);
    } while (!solver && error->code == FLY_ERROR_GEOMETRY && *panel < job->facts.panel_count);
    return solver;
}

/* For each view, a solver and its best rig. */
typedef struct candidates {
    int count;
    fly_solver *solvers[FLY_MOST_VIEWS];
    fly_rig *rigs[FLY_MOST_VIEWS];
} candidates;

static bool search_next_view(const fly_job *job, const fly_solver_options *options, size_t *panel, candidates *found,
                             fly_error *error)
{
    fly_solver *solver = fly_job_next_solver(job, fly_job_goal_at(job, 0)->goal, options, panel, error);
    if (!solver) {
        return error->code == FLY_ERROR_GEOMETRY;
    }
    while (fly_solver_progress(solver) < 1.0f) {
        fly_solver_step(solver);
        fly_job_report_progress(job, FLY_JOB_SEARCHING,
                                ((double)*panel - 1 + fly_solver_progress(solver)) / job->views.count);
    }
    found->solvers[found->count] = solver;
    found->rigs[found->count] = fly_solver_rig(solver, error);
    return found->rigs[found->count++] != NULL;
}

static int least_in_sum(const candidates *found)
{
    int best = 0;
    float least = INFINITY;
    for (int r = 0; r < found->count; r++) {
        float sum = 0.0f;
        for (int view = 0; view < found->count; view++) {
            float energy;
            sum += fly_solver_score(found->solvers[view], found->rigs[r], NULL, &energy, NULL) == FLY_OK ? energy
                                                                                                         : INFINITY;
        }
        best = sum < least ? r : best;
        least = sum < least ? sum : least;
    }
    return best;
}

fly_rig *fly_job_choose_plate_rig(const fly_job *job, fly_solver *first, fly_rig *rig, size_t panel,
                                  fly_solver_options options, char ***light_names, fly_error *error)
{
    candidates found = {1, {first}, {rig}};
    options.renderer = (fly_batch_renderer){0}; /* the GPU's holds the first view */
    bool is_sound = true;
    while (is_sound && panel < job->facts.panel_count) {
        is_sound = search_next_view(job, &options, &panel, &found, error);
    }
    fly_job_report_progress(job, FLY_JOB_IDLE, 1);
    fly_rig *best = NULL;
    if (is_sound) {
        const int winner = least_in_sum(&found);
        best = g_steal_pointer(&found.rigs[winner]);
        *light_names = fly_solver_light_names(found.solvers[winner]);
    }
    for (int view = 0; view < found.count; view++) {
        fly_rig_destroy(found.rigs[view]);
        fly_solver_destroy(view > 0 ? found.solvers[view] : NULL);
    }
    return best;
}
