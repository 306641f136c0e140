/* Where a job's subject, scale bar and legend lie in its picture. */
#include "studio/job/plate.h"
#include "studio/render/legend.h"
#include "studio/render/scale_bar.h"
#include "studio/scene/scene.h"

#include <string.h>

#define POINTS_PER_INCH 72.0
#define PRINT_POINTS 7.0 /* what journals ask of lettering */
#define LEAST_POINTS 5.0 /* and the least that they take */

static bool has_legend(const fly_job *job)
{
    return job->options.draws_legend && fly_scene_describe(job->scene)->scale_count > 0;
}

static int legend_height(const fly_job *job)
{
    return has_legend(job) ? fly_legend_height(job->scene->facts.scale_count, job->text_size) : 0;
}

/* Pictures at one scale leave the same room, whether or not each has anything for a legend. */
static int footer_height(const fly_job *job)
{
    return (job->options.same_scale && job->options.draws_legend ? fly_legend_height(1, job->text_size)
                                                                 : legend_height(job)) +
           (job->options.draws_scale_bar ? fly_scale_bar_height(job->text_size) : 0);
}

static void choose_text_size(fly_job *job)
{
    const fly_sheet sheet = fly_job_sheet(job);
    const double point = job->options.dpi / POINTS_PER_INCH,
                 for_print = MIN(ceil(PRINT_POINTS * point), MIN(sheet.cell_width, sheet.cell_height) / 20.0);
    job->text_size = MAX(fly_print_text_size(sheet.cell_width, sheet.cell_height), (int)for_print);
    if (job->text_size < LEAST_POINTS * point && (footer_height(job) > 0 || fly_job_is_plate(job))) {
        g_autofree char *note = g_strdup_printf(
            "the picture prints %.0f mm wide, with lettering of %.1f points; give a higher --resolution",
            25.4 * sheet.width / job->options.dpi, job->text_size / point);
        fly_job_note(job, note);
    }
}

/* A file whose unit is unknown counts as if in metres. */
static double metres_in_world(const fly_job *job)
{
    const fly_scene_facts *scene = fly_scene_describe(job->scene);
    return scene->unit * (scene->metres > 0 ? scene->metres : 1);
}

double fly_job_frame_radius(const fly_job *job)
{
    return fly_subject_frame_radius(job->scene) * metres_in_world(job);
}

/* The subject is framed in the picture above the footer, and the frame is then extended downwards. */
static fly_result frame_alone(fly_job *job, fly_view_options options, float radius, fly_error *error)
{
    const fly_sheet sheet = fly_job_sheet(job);
    const float taken = !options.position && options.camera_index < 0 ? (float)footer_height(job) : 0.0f,
                kept = fly_maxf(1.0f - taken / (float)sheet.cell_height, 0.5f), aspect = options.aspect;
    options.aspect /= kept;
    const fly_result result = fly_view_choose(job->tracer, &options, &job->facts.view, error);
    fly_camera *camera = &job->facts.view.camera;
    if (result == FLY_OK && radius > 0.0f) {
        fly_camera_set_height(camera, 2.0f * radius / fly_minf(options.aspect, 1.0f) /
                                          (options.zoom > 0.0f ? options.zoom : 1.0f));
    }
    if (result == FLY_OK && taken > 0.0f) {
        fly_space axes;
        fly_space_face(&axes, camera, NULL);
        const float slope = tanf(0.5f * fly_radians(camera->fov_y_degrees)) / kept;
        const fly_vec3 shift = fly_scale(fly_camera_moves(&options) ? fly_unit(camera->up) : axes.up,
                                         (kept - 1.0f) * slope * fly_distance(camera->position, camera->target));
        camera->aspect = aspect;
        camera->fov_y_degrees = 2.0f * fly_degrees(atanf(slope));
        camera->position = fly_add(camera->position, shift);
        camera->target = fly_add(camera->target, shift);
    }
    job->panels[0] = (fly_job_panel){job->views.names[0], *camera, 0, 0, sheet.cell_width, sheet.cell_height};
    return result;
}

static void measure(fly_job *job)
{
    fly_job_facts *facts = &job->facts;
    const fly_scene_facts *scene = fly_scene_describe(job->scene);
    const fly_camera *camera = &facts->view.camera;
    facts->panels = job->panels;
    facts->panel_count = (size_t)MAX(job->views.count, 1);
    facts->units_per_pixel =
        camera->orthographic ? 2.0 * fly_camera_half_height(camera) * scene->unit / job->panels[0].height : 0;
    if (job->options.draws_scale_bar) {
        const fly_sheet sheet = fly_job_sheet(job);
        facts->scale_bar =
            fly_scale_bar_of(scene, facts->units_per_pixel, sheet.cell_width / (fly_job_is_plate(job) ? 6 : 4));
    }
}

/* The file's axis that is nearest to a direction in the world. */
static const char *axis_name(const fly_scene *scene, fly_vec3 direction)
{
    const fly_vec3 v = fly_scene_direction_to_file(scene, direction), size = fly_max3(v, fly_scale(v, -1.0f));
    return size.x == fly_largest(size) ? (v.x > 0.0f ? "+X" : "-X")
           : size.y > size.z           ? (v.y > 0.0f ? "+Y" : "-Y")
                                       : (v.z > 0.0f ? "+Z" : "-Z");
}

static void note_assumptions(const fly_job *job)
{
    const fly_scene *scene = job->scene;
    if (job->options.draws_scale_bar && scene->is_unit_assumed) {
        fly_job_note(job, "the file states no unit, so the scale bar takes it for mm (--units names another)");
    }
    const fly_model *model = &scene->model;
    const bool has_unknown_front =
        model->is_scan ? !model->is_anatomical || model->is_orientation_assumed : model->is_up_unstated;
    if (job->views.count > 0 && has_unknown_front && !job->view.direction && !job->view.up &&
        job->view.azimuth_degrees == 0.0f) {
        g_autofree char *note = g_strdup_printf(
            "the file does not say which way it faces, so %s is taken for its front and %s for its "
            "left (--up and --camera-direction turn it)",
            axis_name(scene, fly_scene_subject_axis(scene, 2)), axis_name(scene, fly_scene_subject_axis(scene, 0)));
        fly_job_note(job, note);
    }
}

fly_result fly_job_lay_out(fly_job *job, fly_view_options options, fly_error *error)
{
    const fly_job_options *asked = &job->options;
    if (fly_view_list_parse(options.names, job->scene->model.is_scan, &job->views, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    if (asked->draws_scale_bar && fly_scene_describe(job->scene)->metres == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the file states no unit for a scale bar; name it with --units");
    }
    choose_text_size(job);
    options.orthographic |= asked->draws_scale_bar || asked->same_scale;
    options.camera_index = asked->same_scale ? FLY_CAMERA_AUTOMATIC : options.camera_index;
    const float radius =
        asked->same_scale ? (float)(MAX(fly_job_frame_radius(job), asked->frame_radius) / metres_in_world(job)) : 0.0f;
    if (radius > 1e5f) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "at the scale of the largest model, this one is too small to see");
    }
    const fly_result result = fly_job_is_plate(job)
                                  ? fly_job_lay_out_plate(job, options, footer_height(job), radius, error)
                                  : frame_alone(job, options, radius, error);
    if (result == FLY_OK) {
        measure(job);
        note_assumptions(job);
    }
    return result;
}

const fly_picture *fly_job_add_footer(const fly_job *job, const fly_picture *picture, fly_picture *copy,
                                      fly_error *error)
{
    if (!picture || !(has_legend(job) || job->options.draws_scale_bar)) {
        return picture;
    }
    *copy = (fly_picture){picture->format, g_realloc(copy->pixels, fly_picture_size(picture->format))};
    memcpy(copy->pixels, picture->pixels, fly_picture_size(picture->format));
    fly_result result =
        has_legend(job) ? fly_legend_draw(job->scene, copy, job->text_size, fly_job_background(job), error) : FLY_OK;
    if (result == FLY_OK && job->options.draws_scale_bar) {
        result = fly_scale_bar_draw(&job->facts.scale_bar, copy, picture->format.height - legend_height(job),
                                    job->text_size, fly_job_background(job), error);
    }
    return result == FLY_OK ? copy : NULL;
}
