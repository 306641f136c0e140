#ifndef FLY_JOB_FIXTURES_H
#define FLY_JOB_FIXTURES_H

#include "studio/job/job.h"

/* Designs a goal's fixtures, or measures the given rig by it, and adds the result to the job's. */
fly_result fly_job_solve_fixtures(fly_job *job, const fly_goal *goal, fly_error *error);

/* A note on how a glTF's lamps are to be exposed; NULL unless the rig is photometric. */
char *fly_job_describe_candela(const fly_job *job);

#endif
