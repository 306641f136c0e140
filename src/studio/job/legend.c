/* A job's legend: room for it in the frame, and its place on each picture. */
#include "studio/job/job.h"
#include "studio/render/legend.h"

#include <string.h>

static bool has_legend(const fly_job *job)
{
    return job->options.draws_legend && fly_scene_describe(job->scene)->scale_count > 0;
}

static int text_size(const fly_job *job)
{
    const fly_sheet sheet = fly_job_sheet(job);
    return fly_print_text_size(sheet.cell_width, sheet.cell_height);
}

/* The subject is framed in the rest of the picture, and the frame is then extended downwards. */
fly_result fly_job_choose_view(fly_job *job, fly_view_options options, fly_error *error)
{
    const bool makes_room = has_legend(job) && !options.position && options.camera_index < 0;
    const float taken = makes_room ? (float)fly_legend_height(job->scene, text_size(job)) : 0.0f,
                kept = fly_maxf(1.0f - taken / (float)fly_job_sheet(job).cell_height, 0.5f), aspect = options.aspect;
    options.aspect /= kept;
    const fly_result result = fly_view_choose(job->tracer, &options, &job->facts.view, error);
    if (result == FLY_OK && makes_room) {
        fly_camera *camera = &job->facts.view.camera;
        const float slope = tanf(0.5f * fly_radians(camera->fov_y_degrees)) / kept;
        const fly_vec3 shift =
            fly_scale(fly_unit(camera->up), (kept - 1.0f) * slope * fly_distance(camera->position, camera->target));
        camera->aspect = aspect;
        camera->fov_y_degrees = 2.0f * fly_degrees(atanf(slope));
        camera->position = fly_add(camera->position, shift);
        camera->target = fly_add(camera->target, shift);
    }
    return result;
}

const fly_picture *fly_job_add_legend(const fly_job *job, const fly_picture *picture, fly_picture *copy,
                                      fly_error *error)
{
    if (!picture || !has_legend(job)) {
        return picture;
    }
    *copy = (fly_picture){picture->format, g_realloc(copy->pixels, fly_picture_size(picture->format))};
    memcpy(copy->pixels, picture->pixels, fly_picture_size(picture->format));
    return fly_legend_draw(job->scene, copy, text_size(job), job->background, error) == FLY_OK ? copy : NULL;
}
