/* Runs the face detector on small pictures of the model. A face's pose is told best from in front, so the camera then
 * moves to where the face seems to look, and looks again. */
#include "studio/job/face.h"

#include "core/solver/face_frame.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"
#include "studio/vision/face_search.h"

#define FACE_RADIUS 85.0f   /* in the template's millimetres */
#define CLOSE_UP 1.6f       /* half its height, in face radii */
#define LEAST_EVIDENCE 0.9f /* from in front. Knots and wheels pass for faces at first sight, but not on that */

enum { SURVEY_SIDE = 224, CLOSE_UP_SIDE = 160, MOVES = 2 };

/* The template's middle lies within the head, just behind the first surface that is seen there. */
static bool place_face(const fly_job *job, const fly_lens *lens, const fly_found_face *found, fly_face *face)
{
    const fly_working_image *image = &found->image;
    const float *pose = found->pose.values, side = 2.0f * lens->middle[0];
    const float zoom = side * image->place.width / (float)image->grey.width, size = zoom * expf(pose[FLY_POSE_SIZE]);
    const float x = side * image->place.left + zoom * pose[FLY_POSE_X],
                y = side * image->place.top + zoom * pose[FLY_POSE_Y];
    fly_vec3 axes[3];
    fly_pose_axes(&found->pose, axes);
    const fly_ray ray = fly_lens_ray(lens, x - 15.0f * size * axes[2].x, y);
    fly_intersection hit;
    fly_tracer_intersect(job->tracer, &ray, 1, &hit);
    const float radius = FACE_RADIUS * size * fly_lens_footprint(lens, hit.distance);
    const fly_ray middle = fly_lens_ray(lens, x, y);
    *face = (fly_face){{fly_along(middle.origin, middle.direction, hit.distance + 0.3f * radius), radius},
                       fly_space_turn_out(&lens->axes, axes[2]),
                       fly_space_turn_out(&lens->axes, axes[1])};
    return hit.distance < INFINITY;
}

/* Returns the detector's evidence, or 0 if it sees no face. */
static float look_for_face(const fly_job *job, fly_camera camera, int side, const fly_face_template *template,
                           fly_face *face)
{
    camera.aspect = 1.0f;
    const fly_lens lens = fly_lens_of(&camera, side, side);
    fly_light lights[] = {
        {FLY_KEY, .position = {0.0f, 0.5f, 1.0f}, {1.0f, 1.0f, 1.0f}, 0.85f, .casts_shadows = true},
        {FLY_FILL, .position = {0.0f, 0.0f, 1.0f}, {1.0f, 1.0f, 1.0f}, 0.15f, .casts_shadows = true},
    };
    const fly_rig rig = {FLY_TONE_FIGURE, 1.0f, FLY_COUNT(lights), .lights = lights};
    const fly_render_options options = {.format = {.width = side, .height = side},
                                        .background = fly_splat(0.02f),
                                        .frame_count = 1,
                                        .workers = job->facts.workers};
    fly_space space = lens.axes;
    space.center = camera.target, space.radius = fly_distance(camera.position, camera.target);
    fly_renderer *renderer = fly_renderer_create(job->tracer, &camera, &space, &rig, &options, NULL);
    const fly_picture *picture = renderer ? fly_renderer_draw(renderer, 0.0f) : NULL;
    fly_arena arena = {0};
    fly_found_face found;
    const bool is_found =
        picture &&
        fly_search_for_face(&(fly_photo){side, side, 3, .pixels = picture->pixels}, template, &found, &arena) &&
        place_face(job, &lens, &found, face);
    fly_arena_free(&arena);
    fly_renderer_destroy(renderer);
    return is_found ? found.evidence : 0.0f;
}

static fly_camera camera_on(fly_sphere region, fly_vec3 back, fly_vec3 up)
{
    const float fov = 25.0f, distance = region.radius / tanf(fly_radians(0.5f * fov));
    return (fly_camera){fly_along(region.center, back, distance), region.center, up, fov, .orthographic = true};
}

/* By how much the depths of the face's two sides differ. Hair and whatever is missed count only so far. */
static float asymmetry(const fly_job *job, const fly_face *face)
{
    enum { COLUMNS = 16, ROWS = 12, RAYS = COLUMNS * ROWS };
    const fly_space axes = fly_face_axes(face->forward, face->up);
    const float radius = face->region.radius;
    fly_ray rays[RAYS];
    fly_intersection hits[RAYS];
    for (int i = 0; i < RAYS; i++) {
        const int column = i % COLUMNS / 2, row = i / COLUMNS;
        const fly_vec3 place = {(i % 2 ? 0.07f : -0.07f) * (float)(column + 1), 0.11f * (float)row - 0.6f, 1.5f};
        rays[i] = (fly_ray){fly_along(face->region.center, fly_space_turn_out(&axes, place), radius),
                            fly_scale(axes.back, -1.0f), INFINITY};
    }
    fly_tracer_intersect(job->tracer, rays, RAYS, hits);
    float sum = 0.0f;
    for (int i = 0; i < RAYS; i += 2) {
        const float difference = fabsf(hits[i].distance - hits[i + 1].distance) / radius;
        sum += difference < 0.25f ? difference : 0.25f;
    }
    return sum;
}

/* A picture tells a turn to within several degrees. The plane of symmetry tells it better. */
static fly_face centred(const fly_job *job, fly_face face)
{
    float least = asymmetry(job, &face);
    for (int trial = 0; trial < 6 * 14; trial++) {
        const int round = trial / 6, kind = trial / 2 % 3;
        const float step = (trial % 2 ? 0.1f : -0.1f) * powf(0.82f, (float)round), radius = face.region.radius;
        const fly_space axes = fly_face_axes(face.forward, face.up);
        const float turn = kind == 0 ? step : 0.0f, slide = kind == 1 ? 0.5f * step : -0.3f * turn; /* about the nose */
        const fly_face moved = {{fly_along(face.region.center, axes.right, slide * radius), radius},
                                fly_turned(axes.back, axes.up, turn),
                                fly_turned(axes.up, axes.back, kind == 2 ? step : 0.0f)};
        const float found = asymmetry(job, &moved);
        face = found < least ? moved : face;
        least = fly_minf(found, least);
    }
    return face;
}

static bool confirm(const fly_job *job, const fly_face_template *template, fly_face *face)
{
    float most = 0.0f;
    for (int move = 0; move < MOVES; move++) {
        const fly_camera camera =
            camera_on((fly_sphere){face->region.center, CLOSE_UP * face->region.radius}, face->forward, face->up);
        fly_face next = {0};
        const float evidence = look_for_face(job, camera, CLOSE_UP_SIDE, template, &next);
        if (evidence == 0.0f) {
            return false;
        }
        *face = centred(job, next);
        most = fly_maxf(most, evidence);
    }
    return most > LEAST_EVIDENCE;
}

/* The view itself comes first. Then the subject's top, where a standing figure has its head, and both from each side.
 */
static fly_face search(const fly_job *job, const fly_face_template *template)
{
    const fly_view *view = &job->facts.view;
    fly_space space = {0};
    const bool is_outside =
        view->geometry.subject.kind != FLY_SUBJECT_ROOM &&
        fly_space_create(&view->geometry, &view->camera, job->facts.workers, &space, NULL) == FLY_OK;
    for (int i = 0; i < (is_outside ? 6 : 1); i++) {
        static const float turns[] = {0.0f, -55.0f, 55.0f};
        fly_camera camera = fly_camera_orbit(&view->camera, turns[i / 2]);
        if (i % 2) {
            const fly_sphere top = {fly_along(space.center, fly_unit(camera.up), 0.68f * space.radius),
                                    0.36f * space.radius};
            camera = camera_on(top, fly_unit(fly_sub(camera.position, camera.target)), camera.up);
        }
        fly_face face = {0};
        if (look_for_face(job, camera, SURVEY_SIDE, template, &face) > 0.0f && confirm(job, template, &face)) {
            return face;
        }
    }
    return (fly_face){0};
}

fly_result fly_job_find_face(fly_job *job, fly_face *face, fly_error *error)
{
    const fly_job_goal *asker = NULL;
    for (guint i = job->goals->len; i-- > 0 && !job->given_rig;) {
        asker = fly_goal_get(fly_job_goal_at(job, i)->goal, "from-face") > 0.0f ? fly_job_goal_at(job, i) : asker;
    }
    if (asker && !job->has_sought_face) {
        fly_arena arena = {0};
        const fly_face_template *template = fly_face_template_create(&arena);
        const bool can_search = template && fly_job_tracer(job, error);
        job->face = can_search ? search(job, template) : job->face;
        fly_arena_free(&arena);
        if (!can_search) {
            return fly_no_memory(error);
        }
        job->has_sought_face = true;
    }
    if (asker && job->face.region.radius == 0.0f && !asker->is_match && job->goals->len == 1 && job->options.warn &&
        !job->has_warned_of_face) {
        job->has_warned_of_face = true;
        g_autofree char *message =
            g_strdup_printf("no face was found, so the goal %s takes the model to look at the camera; if it has "
                            "one, turn the camera towards it or move closer",
                            asker->name);
        job->options.warn(job->options.user, message);
    }
    *face = asker ? job->face : *face;
    return FLY_OK;
}
