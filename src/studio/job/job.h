/* A job's state, and what all of its steps share. */
#ifndef FLY_JOB_JOB_H
#define FLY_JOB_JOB_H

#include "core/base/error.h"
#include "core/base/vec.h"
#include "firefly/local_lights.h"
#include "firefly/studio/job.h"
#include "firefly/studio/offscreen.h"
#include "studio/camera/named_views.h"

#include <glib.h>

struct fly_job {
    fly_job_options options; /* with its pointers to other options NULL: those are copied below */
    fly_view_options view;
    fly_solver_options solver;
    fly_vec3 given_background;
    bool knows_background, is_given_background, has_dark_outline, is_clay;
    const fly_clip_facts *clip; /* that plays over the loop, or NULL */
    fly_job_facts facts;

    GArray *goals;          /* of fly_job_goal, whose names and goals it owns */
    fly_rig *given_rig;     /* in place of a search */
    fly_panorama *panorama; /* of the option `environment` */

    fly_scene *scene;
    fly_tracer *tracer; /* NULL after a new pose, until it is needed */
    double tracer_milliseconds;
    fly_pool *pool;
    fly_offscreen *gpu;
    bool is_framed, has_sought_face, has_warned_of_face;
    fly_face face; /* the model's, in its first pose */
    fly_view_list views;
    fly_job_panel panels[FLY_MOST_VIEWS];
    int text_size; /* of labels, the scale bar and the legend */

    GArray *results;   /* of fly_job_result, whose rigs it owns */
    GArray *energies;  /* of float */
    GArray *keyframes; /* the director's rigs over one loop, if the lights adapt; otherwise NULL */
    bool is_for_film;
    bool splays_a_fill;      /* which takes a tracer in every pose */
    size_t kept_light_count; /* the first rig ends with so many of the model's lights, which its export has already */
    fly_placed_light kept_lamps[FLY_MAX_LAMPS]; /* and after them, if there is room, the tool's sky */
};

static inline const fly_job_goal *fly_job_goal_at(const fly_job *job, size_t index)
{
    return &g_array_index(job->goals, fly_job_goal, index);
}

static inline double fly_milliseconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1000;
}

/* A cell for each goal. */
static inline fly_sheet fly_job_sheet(const fly_job *job)
{
    return fly_sheet_of(job->options.format.width, job->options.format.height, (int)job->goals->len);
}

void fly_job_report_progress(const fly_job *job, fly_job_step step, double share);
void fly_job_note(const fly_job *job, const char *message);

void fly_job_drop_results(fly_job *job);
fly_result fly_job_check_solved(const fly_job *job, fly_error *error);

/* Whether much of the subject's outline has about the colour of FLY_DEFAULT_BACKGROUND. */
bool fly_has_dark_outline(const fly_tracer *tracer);

/* The one that is given, or a match's backdrop, or the default. An export cannot take white along, and keeps the
 * default. */
fly_vec3 fly_job_background(const fly_job *job);

/* Whether the solver's own shadows are too coarse for this job. */
bool fly_job_needs_rays(const fly_job *job);

/* A studio or a panorama is searched on the CPU, and stays as it is while the view changes, as round a turntable. */
bool fly_job_has_studio(const fly_job *job);

/* Moves the clip to a phase of the loop. The tracer is dropped, and made anew only if that is asked for. */
fly_result fly_job_pose_at_phase(fly_job *job, double phase, bool needs_tracer, fly_error *error);

/* Sets the job's view and panels. A camera that is fitted to the subject leaves the footer clear. */
fly_result fly_job_lay_out(fly_job *job, fly_view_options options, fly_error *error);

/* The picture itself if it has no legend or scale bar, or else `copy`, since a renderer keeps its pixels for the next
 * frame. NULL if the picture is, or on error. Free the copy's pixels with g_free. */
const fly_picture *fly_job_add_footer(const fly_job *job, const fly_picture *picture, fly_picture *copy,
                                      fly_error *error);

/* The light of the tool's own sky, which is counted and drawn but is no part of the rig. Its intensity may be 0. */
fly_light fly_job_sky(const fly_job *job);

/* With room for more lights. */
fly_rig *fly_rig_copy_with_room(const fly_rig *rig, size_t spare_lights);

#endif
