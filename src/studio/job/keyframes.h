/* Lights that adapt while the camera orbits or a clip plays. */
#ifndef FLY_JOB_KEYFRAMES_H
#define FLY_JOB_KEYFRAMES_H

#include "studio/job/job.h"

/* Runs a director over one loop of a solved job, and keeps its rigs. `error` is not NULL. */
fly_result fly_job_record_keyframes(fly_job *job, fly_error *error);

/* Whether each moment has two still fills of its own, for a tool that cannot dim one. See splay.h. */
bool fly_job_splays_fill(const fly_job *job, size_t goal);

#endif
