/* Several views of a job's subject in one picture, at one scale and under one rig. */
#ifndef FLY_JOB_PLATE_H
#define FLY_JOB_PLATE_H

#include "studio/job/job.h"

static inline bool fly_job_is_plate(const fly_job *job)
{
    return job->views.count > 1;
}

/* Sets the job's panels and its view, which is the first. They share the picture above its last `footer` rows. Each
 * holds a sphere of `radius`, or if that is 0, just its view of the subject. */
fly_result fly_job_lay_out_plate(fly_job *job, fly_view_options options, int footer, float radius, fly_error *error);

/* Under each panel. */
fly_result fly_job_label_plate(const fly_job *job, const fly_picture *picture, fly_error *error);

/* Narrows a key's search to the upper left, unless the goal or the user puts it elsewhere. */
void fly_job_keep_key_upper_left(const fly_job *job, fly_goal *goal);

/* For the first view from `panel` on that shows anything, as a sheet seen edge-on does not. `panel` moves past it. */
fly_solver *fly_job_next_solver(const fly_job *job, const fly_goal *goal, const fly_solver_options *options,
                                size_t *panel, fly_error *error);

/* Searches for the views from `panel` on too, and returns the rig whose energy over all the views is least. It takes
 * `rig`, which `first` found for an earlier view. `light_names` gets the fly_solver_light_names of the winner. */
fly_rig *fly_job_choose_plate_rig(const fly_job *job, fly_solver *first, fly_rig *rig, size_t panel,
                                  fly_solver_options options, char ***light_names, fly_error *error);

#endif
