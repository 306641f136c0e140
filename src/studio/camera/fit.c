/* Moves a camera until the subject fills its frame. */
#include "core/surface/mesh.h"
#include "core/surface/space.h"
#include "studio/camera/auto_camera.h"
#include "studio/render/floor.h"
#include "studio/scene/scene.h"

#define FILL 0.9f        /* of the frame that the subject spans */
#define LOOSE_FILL 0.75f /* leaves it room to move, or shows a part in its place */
#define ATOM_RADIUS 1.7f /* angstroms */

enum { SWING_STEP = 15 }; /* degrees between the views of a swing that are framed */

/* Four planes, parallel to the sides of the view, pushed in until they touch the subject. */
typedef struct framing {
    fly_space axes;
    float slopes[2], secants[2]; /* of the half-angles across and up */
    float extents[2][2];         /* by axis, then side */
    bool is_orbited;             /* about the upright line through `pivot` */
    fly_vec3 pivot, upright;
    float reach;     /* of the subject, from the pivot */
    int swing_count; /* of views along a swing about that line */
    fly_space swing[360 / SWING_STEP + 1];
} framing;

static inline void enclose_once(framing *frame, fly_vec3 center, float radius)
{
    fly_vec3 seen = fly_space_turn_in(&frame->axes, center);
    const float side[2] = {seen.x, seen.y};
    for (int axis = 0; axis < 2; axis++) {
        float margin = seen.z * frame->slopes[axis] + radius * frame->secants[axis];
        frame->extents[axis][0] = fly_maxf(frame->extents[axis][0], margin - side[axis]);
        frame->extents[axis][1] = fly_maxf(frame->extents[axis][1], margin + side[axis]);
    }
}

static inline void enclose(framing *frame, fly_vec3 center, float radius)
{
    frame->reach = fly_maxf(frame->reach, fly_distance(center, frame->pivot) + radius);
    if (!frame->is_orbited) {
        enclose_once(frame, center, radius);
        for (int i = 0; i < frame->swing_count; i++) {
            const fly_vec3 offset = fly_space_turn_in(&frame->swing[i], fly_sub(center, frame->pivot));
            enclose_once(frame, fly_add(frame->pivot, fly_space_turn_out(&frame->axes, offset)), radius);
        }
        return;
    }
    /* On its circle, a point comes nearest to each plane in one of these directions. */
    fly_vec3 hub = fly_along(frame->pivot, frame->upright, fly_dot(fly_sub(center, frame->pivot), frame->upright));
    fly_vec3 front = fly_cross(frame->axes.right, frame->upright);
    float out = fly_length(fly_sub(center, hub)), aside = out / frame->secants[0];
    for (int side = -1; side <= 1; side += 2) {
        enclose_once(frame, fly_along(hub, front, (float)side * out), radius);
        enclose_once(frame,
                     fly_along(fly_along(hub, frame->axes.right, (float)side * aside), front, aside * frame->slopes[0]),
                     radius);
    }
}

/* Objects and chains in focus are framed as they are. A ligand, or an object that is widened, is framed by its sphere.
 */
static void enclose_subject(framing *frame, const fly_scene *scene)
{
    const fly_geometry *geometry = &scene->geometry;
    const GArray *atoms = scene->model.focus_atoms;
    if (geometry->subject.kind == FLY_SUBJECT_PART && atoms->len > 0) {
        const fly_double3 center = scene->model.focus_center;
        for (guint i = 0; i < atoms->len; i++) {
            const fly_vec3 offset = *FLY_AT(atoms, fly_vec3, i);
            const fly_double3 place = {center.x + offset.x, center.y + offset.y, center.z + offset.z};
            enclose(frame, fly_scene_from_file(scene, place),
                    (float)((ATOM_RADIUS + scene->options.within) / scene->facts.unit));
        }
        return;
    }
    if (geometry->subject.kind == FLY_SUBJECT_PART && (scene->model.molecule || scene->options.within > 0.0f)) {
        enclose(frame, geometry->subject.region.center, 0.85f * geometry->subject.region.radius);
        return;
    }
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        for (size_t v = 0; !geometry->meshes[m].is_scenery && v < geometry->meshes[m].vertex_count; v++) {
            enclose(frame, fly_mesh_vertex(&geometry->meshes[m], v), 0.0f);
        }
    }
    for (size_t i = 0; i < geometry->sphere_count; i++) {
        if (!fly_sphere_is_scenery(geometry, i)) {
            enclose(frame, geometry->spheres[i].center, geometry->spheres[i].radius);
        }
    }
}

/* The last, faint part of it may lie in the frame's margin. */
static void enclose_shadow(framing *frame, const fly_scene *scene, const fly_camera *camera)
{
    const fly_floor floor = fly_floor_under(scene, camera);
    fly_vec3 corners[FLY_FLOOR_CORNERS];
    fly_floor_outline(&floor, scene, 0.45f * floor.margin, corners);
    for (int k = 0; k < FLY_FLOOR_CORNERS; k++) {
        enclose(frame, corners[k], 0.0f);
    }
}

static float fill_of(const fly_scene *scene)
{
    const bool is_object_in_focus =
        scene->geometry.subject.kind == FLY_SUBJECT_PART && !scene->model.molecule && scene->options.within == 0.0f;
    return scene->clip != FLY_NONE || is_object_in_focus ? LOOSE_FILL : FILL;
}

/* `slopes` are 0 for an orthographic camera. */
static framing enclose_view(const fly_scene *scene, const fly_view_options *options, const fly_camera *camera,
                            const float slopes[2])
{
    framing frame = {.extents = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}},
                     .is_orbited = options->is_orbited,
                     .pivot = scene->geometry.subject.region.center,
                     .upright = fly_unit(camera->up)};
    for (int axis = 0; axis < 2; axis++) {
        frame.slopes[axis] = slopes[axis];
        frame.secants[axis] = hypotf(1.0f, frame.slopes[axis]);
    }
    fly_space_face(&frame.axes, camera, NULL);
    frame.swing_count = options->rock_degrees > 0.0f ? (int)ceilf(options->rock_degrees / SWING_STEP) + 1 : 0;
    for (int i = 0; i < frame.swing_count; i++) {
        const fly_camera turned =
            fly_camera_orbit(camera, options->rock_degrees * ((float)i / (float)(frame.swing_count - 1) - 0.5f));
        fly_space_face(&frame.swing[i], &turned, NULL);
    }
    enclose_subject(&frame, scene);
    if (options->floor == FLY_FLOOR_SHADOW && scene->geometry.subject.kind == FLY_SUBJECT_WHOLE) {
        enclose_shadow(&frame, scene, camera);
    }
    for (int i = 0; fly_camera_moves(options) && i < 4; i++) { /* the target must stay on that line */
        const int axis = i / 2, side = i % 2;
        const float offset = (float)(2 * side - 1) * fly_dot(frame.pivot, axis ? frame.axes.up : frame.axes.right);
        frame.extents[axis][side] = fly_maxf(frame.extents[axis][side], frame.extents[axis][1 - side] + 2.0f * offset);
    }
    return frame;
}

fly_extent fly_subject_extent(const fly_scene *scene, const fly_view_options *options, const fly_camera *camera)
{
    const framing frame = enclose_view(scene, options, camera, (const float[2]){0});
    return (fly_extent){(frame.extents[0][0] + frame.extents[0][1]) / fill_of(scene),
                        (frame.extents[1][0] + frame.extents[1][1]) / fill_of(scene)};
}

float fly_subject_frame_radius(const fly_scene *scene)
{
    framing frame = {.pivot = scene->geometry.subject.region.center};
    enclose_subject(&frame, scene);
    return fly_maxf(frame.reach, 1e-6f) / fill_of(scene);
}

/* It backs away rather than widen its angle past a right angle, where the angle would lose the height's precision. */
void fly_camera_set_height(fly_camera *camera, float height)
{
    const fly_vec3 offset = fly_sub(camera->position, camera->target);
    const float distance = fly_maxf(fly_length(offset), 0.5f * height);
    camera->position = fly_along(camera->target, fly_unit(offset), distance);
    camera->fov_y_degrees = 2.0f * fly_degrees(atanf(0.5f * height / distance));
}

void fly_camera_fit(const fly_scene *scene, const fly_view_options *options, fly_camera *camera)
{
    const float slope = tanf(0.5f * fly_radians(camera->fov_y_degrees)) * fill_of(scene);
    const float slopes[2] = {slope * camera->aspect, slope};
    const framing frame = enclose_view(scene, options, camera, camera->orthographic ? (const float[2]){0} : slopes);
    float distance = fly_maxf((frame.extents[0][0] + frame.extents[0][1]) / slopes[0],
                              (frame.extents[1][0] + frame.extents[1][1]) / slopes[1]) /
                     2.0f;
    fly_vec3 middle =
        fly_v3(0.5f * (frame.extents[0][1] - frame.extents[0][0]), 0.5f * (frame.extents[1][1] - frame.extents[1][0]),
               fly_dot(scene->geometry.subject.region.center, frame.axes.back));
    distance = fly_maxf(distance - (camera->orthographic ? 0.0f : middle.z), 1e-5f);
    if (camera->orthographic && distance < 2.0f) {
        camera->fov_y_degrees =
            2.0f * fly_degrees(atanf(tanf(0.5f * fly_radians(camera->fov_y_degrees)) * distance / 2.0f));
        distance = 2.0f; /* clear of the geometry, with the same height of view */
    }
    camera->target = fly_space_turn_out(&frame.axes, middle);
    camera->position = fly_along(camera->target, frame.axes.back, distance);
}
