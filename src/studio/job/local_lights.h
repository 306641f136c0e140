/* What a job does differently for a goal or a rig with local lights. */
#ifndef FLY_JOB_LOCAL_LIGHTS_H
#define FLY_JOB_LOCAL_LIGHTS_H

#include "studio/job/job.h"

enum { FLY_MOST_OTHER_CAMERAS = 7 };

/* Takes them out of the goals and the given rig, with a note, where the job cannot use them. The job must be framed. */
fly_result fly_job_vet_local_lights(fly_job *job, fly_error *error);

/* Whether the job is for a glTF that will hold its light in the vertices. No tool's limits apply then. */
bool fly_job_bakes(const fly_job *job);

/* The views that the camera passes through, other than its first. */
size_t fly_job_other_cameras(const fly_job *job, fly_camera cameras[FLY_MOST_OTHER_CAMERAS]);

#endif
