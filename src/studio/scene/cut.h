/* A plane that takes one side of a posed scene away. */
#ifndef FLY_SCENE_CUT_H
#define FLY_SCENE_CUT_H

#include "studio/scene/scene.h"

/* Three that follow the world's axes, three that follow the file's, and then NULL. */
extern const char *const fly_plane_names[];

/* In the world. What lies more than `offset` along the unit normal goes. */
typedef struct fly_cut_plane {
    fly_vec3 normal, right, up; /* right-handed, with the normal last */
    float offset;
} fly_cut_plane;

/* A face that lies in the plane counts as above it. Otherwise it would stay, as a sliver of a part that is gone. */
static inline float fly_height_above(const fly_cut_plane *plane, fly_vec3 place)
{
    return fly_dot(place, plane->normal) - plane->offset + 2e-6f;
}

/* The plane of the options' cut, or else of a molecule's section. The first pose fixes a cut, and turns the scene's
 * favoured view to face it. */
fly_result fly_scene_cut_plane(fly_scene *scene, fly_cut_plane *plane, fly_error *error);

/* That plane's offset as an option gives it, and the offsets at which it would touch the ends of the model. */
double fly_scene_measure_cut(const fly_scene *scene, double range[2]);

/* Cuts the scene's meshes and spheres, and caps what was closed. `placed` has each node's transform to the file. */
fly_result fly_scene_cut(fly_scene *scene, const fly_affine *placed, fly_error *error);

/* Gives a cap, in the plane's coordinates, a picture of a scan's values. The scene keeps that until its next pose.
 * Along the segments `ends` it has a rim in the material's colour, or dark tissue would merge with a dark page. */
void fly_cap_show_scan(fly_scene *scene, const struct fly_scan *scan, const fly_affine *to_world,
                       const fly_cut_plane *plane, const GArray *ends, fly_shape *cap, fly_model_material *material);

#endif
