/* The camera and the lights, frame by frame, under one node at the middle of the scene. */
#ifndef FLY_GLTF_LIGHTS_H
#define FLY_GLTF_LIGHTS_H

#include "studio/export/gltf/writer.h"

typedef struct gltf_light_node {
    gltf_pose pose;
    gltf_track *intensity, *color, *cone[2];
    json_t *light;
    const char *role; /* static */
} gltf_light_node;

typedef struct gltf_lighting {
    gltf_writer *out;
    const fly_scene *scene;
    const fly_host *host;
    bool is_in_file_axes;
    int node;
    gltf_pose camera;
    gltf_track *view_angle;
    GArray *lamps;
} gltf_lighting;

/* From the scene's world to the glTF's, which keeps the file's units and origin but has Y up. */
fly_double3 gltf_origin_of(const fly_scene *scene, bool is_in_file_axes);

void gltf_lighting_init(gltf_lighting *lighting, gltf_writer *out, const fly_scene *scene, const fly_host *host,
                        bool is_in_file_axes);

/* Starts a frame. Then give each lamp, in the same order in every frame. */
void gltf_lighting_add_frame(gltf_lighting *lighting, double seconds, const fly_camera *camera);
void gltf_lighting_add_light(gltf_lighting *lighting, guint slot, const char *name, const fly_live_light *light);

#endif
