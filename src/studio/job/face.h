/* The model's own face, for goals that place their key from it. */
#ifndef FLY_JOB_FACE_H
#define FLY_JOB_FACE_H

#include "studio/job/job.h"

/* Sets `face` if a goal asks for it. The search is made once, and warns if a goal that is no match finds none. */
fly_result fly_job_find_face(fly_job *job, fly_face *face, fly_error *error);

#endif
