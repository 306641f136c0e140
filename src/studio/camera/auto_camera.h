/* The steps of the automatic camera. */
#ifndef FLY_CAMERA_AUTO_CAMERA_H
#define FLY_CAMERA_AUTO_CAMERA_H

#include "firefly/studio/camera.h"
#include "studio/render/cpu/tracer.h"

#include <glib.h>

typedef struct fly_view_axes {
    fly_vec3 back; /* from the subject towards the camera */
    fly_vec3 up;
} fly_view_axes;

/* The side from which a whole subject shows the most shape and the most parts. */
fly_view_axes fly_search_view(const fly_tracer *tracer);

/* The side from which the focus is least hidden. */
fly_view_axes fly_search_focus_view(const fly_tracer *tracer);

/* Molecules have no up, so the widest spread of these points lies across the picture. */
fly_view_axes fly_view_axes_from_points(fly_vec3 back, const GArray *points);

/* Keeps the camera's direction, and moves it until the subject is centred and fills the frame. */
void fly_camera_fit(const fly_scene *scene, const fly_view_options *options, fly_camera *camera);

typedef struct fly_extent {
    float width, height;
} fly_extent;

/* Of the least frame that an orthographic camera needs for the subject, with the usual margin. */
fly_extent fly_subject_extent(const fly_scene *scene, const fly_view_options *options, const fly_camera *camera);

/* Half the side of a square frame that holds it from every direction. */
float fly_subject_frame_radius(const fly_scene *scene);

/* Of an orthographic camera's frame, in the world. */
void fly_camera_set_height(fly_camera *camera, float height);

/* If the scene was made to be seen from within, sets the camera's position and target there. */
bool fly_find_indoor_camera(const fly_tracer *tracer, fly_camera *camera);

/* If the camera is in a room or looks into one, finds empty space there for the lights. */
bool fly_find_room(const fly_tracer *tracer, const fly_camera *camera, fly_sphere *region);

enum { FLY_COARSE_SIDE = 24, FLY_COARSE_RAYS = FLY_COARSE_SIDE * FLY_COARSE_SIDE };

/* A coarse grid of rays over the camera's frame. Returns the share that hit something. */
float fly_trace_coarse_view(const fly_tracer *tracer, const fly_camera *camera, fly_ray rays[FLY_COARSE_RAYS],
                            fly_intersection intersections[FLY_COARSE_RAYS]);

#endif
