/* The short way through a job: one file of any kind, with whichever steps it takes. */
#include "studio/job/job.h"

typedef struct destination {
    const char *path;
    fly_file_kind kind;
    double dpi;
    fly_film *film; /* NULL for a still picture */
} destination;

static fly_result add_frame(void *user, const fly_picture *picture, int frame, fly_error *error)
{
    const destination *to = user;
    (void)frame;
    return to->film ? fly_film_add(to->film, picture, error)
                    : fly_picture_write(picture, to->path, to->kind, to->kind == FLY_PNG || to->kind == FLY_TIFF,
                                        to->dpi, error);
}

static fly_result write_frames(fly_job *job, const char *path, fly_file_kind kind, fly_error *error)
{
    const fly_timing timing = job->facts.timing;
    destination to = {path, kind, job->options.dpi, NULL};
    fly_frame_sink sink = {0, 1, add_frame, &to};
    if (fly_is_film(kind, job->facts.moves && timing.frame_count > 1)) {
        if (!(to.film = fly_film_open(path, kind, job->options.format, timing.frame_rate, error))) {
            return FLY_ERROR_FILE;
        }
        sink.first_frame = kind == FLY_GIF ? -FLY_GIF_PALETTE_FRAMES : 0;
        sink.frame_count = timing.frame_count;
    }
    const fly_result drawn = fly_job_render(job, &sink, error),
                     closed = fly_film_close(to.film, drawn == FLY_OK ? error : NULL);
    return drawn == FLY_OK ? closed : drawn;
}

fly_result fly_job_write(fly_job *job, const char *path, fly_error *error)
{
    fly_file_kind kind = FLY_PNG;
    fly_result result = fly_file_kind_of(path, &kind, error);
    const fly_host *host = fly_export_host(kind, job->options.tool);
    const bool is_for_film = fly_is_film(kind, true);
    if (result == FLY_OK && (job->facts.result_count == 0 || (host && host != job->facts.host) ||
                             (is_for_film && job->facts.changes_view && !job->is_for_film && !job->facts.host))) {
        result = fly_job_solve(job, host, is_for_film, error);
    }
    if (result == FLY_OK) {
        result = host               ? fly_job_export(job, kind, &path, 1, error)
                 : kind == FLY_JSON ? fly_rig_write(job->facts.results[0].rig, job->scene, path, error)
                                    : write_frames(job, path, kind, error);
    }
    if (result != FLY_OK) {
        fly_error_prefix(error, "%s", path);
    }
    return result;
}
