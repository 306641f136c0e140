/* Chooses a scene's camera: from the options, from the file, or automatically. */
#ifndef FIREFLY_STUDIO_CAMERA_H
#define FIREFLY_STUDIO_CAMERA_H

#include "firefly/studio/floor.h"

enum { FLY_CAMERA_AUTOMATIC = -1, FLY_CAMERA_FILE_OR_AUTOMATIC = -2 };

enum { FLY_MOST_VIEWS = 10 };

/* The default is none, or for a job what its first goal's setting `floor-shadow` says. */
typedef enum fly_floor_choice { FLY_FLOOR_DEFAULT, FLY_FLOOR_SHADOW, FLY_FLOOR_NONE } fly_floor_choice;

/* Whatever is NULL or zero is chosen automatically. Positions and directions are in the file's coordinates. */
typedef struct fly_view_options {
    float aspect;
    int camera_index; /* of one of the file's cameras, or one of the above */
    const fly_double3 *position, *target, *up;
    const fly_double3 *direction; /* of sight */
    float fov_y_degrees;
    float azimuth_degrees, elevation_degrees; /* turn the camera about its target */
    float zoom;
    bool orthographic;
    fly_spot spot;
    bool is_orbited;        /* frame the subject so that it fits from every side */
    float rock_degrees;     /* or from all of a swing to and fro, this wide from end to end */
    fly_floor_choice floor; /* a fitted camera leaves room for its shadow */
    float roll_degrees;     /* turns the picture anticlockwise */

    /* Orthographic views: front, back, left, right, top, bottom, anterior, posterior, superior, inferior, or all. Left
     * is the subject's own. The list ends with NULL, and an item may hold several, between commas. A job draws them
     * all, as a plate; fly_view_choose takes the first. `direction`, `up` and the azimuth then say what the front view
     * is, and the position and the file's cameras do not count. */
    const char *const *names;
} fly_view_options;

/* A camera, and the geometry with the subject that this camera gives it: from inside, a room. */
typedef struct fly_view {
    fly_camera camera;
    fly_geometry geometry;
    fly_floor floor; /* a room has none */
} fly_view;

FLY_API fly_result fly_view_choose(const fly_tracer *tracer, const fly_view_options *options, fly_view *view,
                                   fly_error *error);

/* How many views those names give, or -1 on error. */
FLY_API int fly_view_count(const char *const *names, fly_error *error);

/* The camera, turned to the right about its target and its up direction. */
FLY_API fly_camera fly_camera_orbit(const fly_camera *camera, float degrees);

/* Where the view's camera is at a share `phase` of the loop: round its orbit, along its swing, or where it was. */
FLY_API fly_camera fly_camera_at_phase(const fly_camera *camera, const fly_view_options *options, double phase);

static inline bool fly_camera_moves(const fly_view_options *options)
{
    return options->is_orbited || options->rock_degrees > 0.0f;
}

#endif
