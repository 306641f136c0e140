/* Lights, in other tools' formats. Solve for the matching fly_host first. Errors give the cause, but not the output. */
#ifndef FIREFLY_STUDIO_EXPORT_H
#define FIREFLY_STUDIO_EXPORT_H

#include "firefly/studio/files.h"
#include "firefly/studio/play.h"

/* A rig at one moment, and the camera that it is for. */
typedef struct fly_export_frame {
    fly_camera camera;
    fly_space space;
    fly_rig *rig;
    float phase; /* of the rig's own loop */
} fly_export_frame;

#define FLY_SUN_RADII 10.0f /* where a directional light is put, if it must be somewhere */

/* A glTF with a camera and KHR_lights_punctual. Add its frames in order; one alone makes a still file. */
typedef struct fly_gltf fly_gltf;

/* Whether the model's own file is passed on, its lights included, rather than converted as it is drawn. */
FLY_API bool fly_gltf_keeps_file(const fly_scene *scene);

/* Scene, play and host must outlive it. Each frame also takes the scene's present pose. */
FLY_API fly_gltf *fly_gltf_create(const fly_scene *scene, const fly_host *host, fly_error *error);
FLY_API void fly_gltf_add_frame(fly_gltf *gltf, double seconds, const fly_export_frame *frame);

/* The same for the tracer's scene in its present pose, with a frame's light baked into its vertices. */
FLY_API fly_gltf *fly_gltf_create_baked(const fly_tracer *tracer, const fly_host *host, const fly_export_frame *frame,
                                        fly_workers workers, fly_error *error);

FLY_API fly_gltf *fly_gltf_create_for_play(const fly_play *play, const fly_host *host, fly_error *error);
FLY_API void fly_gltf_add_play_frame(fly_gltf *gltf, const fly_play_frame *frame);

/* Sentences, ended by NULL, that name the other files whose data it embeds. Show them: an export is handed on. */
FLY_API const char *const *fly_gltf_notes(const fly_gltf *gltf);

/* As FLY_GLB or FLY_GLTF, which both hold all that they need. Call it once. `needs_pointer` says whether strengths or
 * colours change, which only tools that know KHR_animation_pointer will show. */
FLY_API fly_result fly_gltf_write(fly_gltf *gltf, const char *path, fly_file_kind kind, bool *needs_pointer,
                                  fly_error *error);
FLY_API void fly_gltf_destroy(fly_gltf *gltf);

/* An equirectangular Radiance picture, in the axes of that glTF. */
FLY_API fly_result fly_environment_write(const fly_scene *scene, const fly_export_frame *frame, const char *path,
                                         fly_error *error);

/* A PyMOL script that sets the view and the lights; for several frames, a movie. `background` is linear, or NULL to
 * leave PyMOL's. */
FLY_API fly_result fly_pymol_write(const fly_scene *scene, const fly_export_frame *frames, int count, double frame_rate,
                                   const fly_vec3 *background, const char *path, fly_error *error);

#endif
