/* Where "[-]PLANE[:OFFSET]" lies, and how it is best seen. */
#include "studio/scene/cut.h"

#define TURN 30.0f /* degrees from facing the cut squarely, so that the body behind it shows */
#define RISE 12.0f

const char *const fly_plane_names[] = {"sagittal", "axial", "coronal", "x", "y", "z", NULL};

enum { NAMED_PLANES = 3 };

/* In the world. The named planes follow the subject's own axes, and the others the file's. */
static fly_vec3 axis_of(const fly_scene *scene, int plane)
{
    const int axis = plane % NAMED_PLANES;
    return plane < NAMED_PLANES ? fly_scene_subject_axis(scene, axis)
                                : fly_scene_direction_from_file(scene, fly_v3(axis == 0, axis == 1, axis == 2));
}

static fly_result parse(const char *text, int *plane, float *sign, double *offset, fly_error *error)
{
    const char *equals = strrchr(text, '='), *value = equals ? equals + 1 : text, *colon = strchr(value, ':');
    *sign = *value == '-' ? -1.0f : 1.0f;
    value += *value == '-' || *value == '+';
    g_autofree char *name = g_ascii_strdown(value, colon ? colon - value : -1);
    char *end = NULL;
    *offset = colon ? g_ascii_strtod(colon + 1, &end) : NAN;
    if (colon && (end == colon + 1 || *end || !isfinite(*offset))) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a cut's offset is a number, as in axial:12.5, not \"%s\"",
                        colon + 1);
    }
    *plane = fly_find_name(fly_plane_names, name, "plane", error);
    return *plane < 0 ? FLY_ERROR_ARGUMENT : FLY_OK;
}

fly_result fly_cut_check(const char *text, fly_error *error)
{
    return parse(text, &(int){0}, &(float){0}, &(double){0}, error);
}

/* A level cut is seen from above, with the front nearest. An upright one is seen a little from the front. */
static void face(fly_scene *scene, fly_vec3 normal)
{
    const fly_vec3 left = fly_scene_subject_axis(scene, 0), front = fly_scene_subject_axis(scene, 2);
    fly_vec3 back;
    if (fabsf(normal.y) > 0.9f) {
        back = fly_direction(atan2f(front.x, front.z), copysignf(fly_radians(90.0f - TURN), normal.y));
    } else {
        const float azimuth = atan2f(normal.x, normal.z);
        back = fly_direction(azimuth + fly_radians(fly_dot(normal, left) > 0.1f ? -TURN : TURN), fly_radians(RISE));
    }
    scene->favoured_back = fly_scene_direction_to_file(scene, back);
    scene->favoured_up = fly_scene_direction_to_file(scene, fly_v3(0.0f, 1.0f, 0.0f));
}

static fly_cut_plane plane_facing(fly_vec3 normal)
{
    fly_cut_plane plane = {.normal = normal};
    fly_tangents(normal, &plane.right, &plane.up);
    plane.up = fly_cross(normal, plane.right);
    return plane;
}

fly_result fly_scene_cut_plane(fly_scene *scene, fly_cut_plane *plane, fly_error *error)
{
    const fly_model *model = &scene->model;
    if (!scene->options.cut) {
        *plane = plane_facing(fly_scene_direction_from_file(scene, model->section_normal));
        plane->offset = fly_dot(fly_scene_from_file(scene, model->focus_center), plane->normal) +
                        (float)(model->section_offset / scene->facts.unit);
        return FLY_OK;
    }
    int number;
    float sign;
    double offset;
    if (parse(scene->options.cut, &number, &sign, &offset, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    const int axis = number % NAMED_PLANES;
    *plane = plane_facing(fly_scale(axis_of(scene, number), sign));
    if (isnan(scene->cut_offset)) {
        const fly_double3 middle = fly_box_middle(scene->framed);
        const double from_middle =
            number < NAMED_PLANES ? offset : offset - (double[]){middle.x, middle.y, middle.z}[axis];
        scene->cut_offset = isnan(offset) ? fly_dot(scene->geometry.subject.region.center, plane->normal)
                                          : sign * (float)CLAMP(from_middle / scene->facts.unit, -1e6, 1e6);
        face(scene, plane->normal);
    }
    plane->offset = scene->cut_offset;
    return FLY_OK;
}

double fly_scene_measure_cut(const fly_scene *scene, double range[2])
{
    int number = 0;
    float sign = 1.0f;
    parse(scene->options.cut, &number, &sign, &(double){0}, NULL);
    const int axis = number % NAMED_PLANES;
    const fly_vec3 forwards = axis_of(scene, number);
    const fly_double3 middle = fly_box_middle(scene->framed);
    const double center = number < NAMED_PLANES ? 0 : (double[]){middle.x, middle.y, middle.z}[axis],
                 reach = fly_dot(fly_scene_half_size(scene), fly_max3(forwards, fly_scale(forwards, -1.0f))) *
                         scene->facts.unit;
    range[0] = center - reach, range[1] = center + reach;
    return center + sign * scene->cut_offset * scene->facts.unit;
}
