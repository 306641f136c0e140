/* The solver, the director, photos and the stage behind calls that take only numbers, text and flat arrays, for
 * bindings in other languages:
 *
 *     fly_session *session = fly_session_create();
 *     fly_session_set_host(session, "three", NULL, 1);
 *     fly_session_add_mesh(session, ...);
 *     fly_session_set_goal(session, "reveal", NULL, 1);
 *     each frame:
 *         fly_session_update(session, seconds, camera, NULL, 0, 0.002);
 *         read fly_session_light_count(session) rows from fly_session_lights(session);
 *
 * Everything given is copied. A result is an int, and fly_session_error explains any but 0. Flags are ints too.
 * One thread at a time may call a session.
 *
 * Only the C API has G-buffers, the host's own rays or renderer, a room or a region as the subject, building blocks of
 * your own, emission, seeds, caps on lights and shadows, and a stage's named areas and measured heads. */
#ifndef FIREFLY_SESSION_H
#define FIREFLY_SESSION_H

#include "firefly/base.h"

typedef struct fly_session fly_session;

/* The layouts of the arrays of floats. hosts/generate_layouts.py copies them to the other languages. */

/* A light. The members are those of fly_live_light, but intensities are the host's. */
enum {
    FLY_ROW_ID,
    FLY_ROW_ROLE,
    FLY_ROW_TYPE,
    FLY_ROW_POSITION,
    FLY_ROW_DIRECTION = FLY_ROW_POSITION + 3,
    FLY_ROW_COLOR = FLY_ROW_DIRECTION + 3,
    FLY_ROW_INTENSITY = FLY_ROW_COLOR + 3,
    FLY_ROW_RANGE,
    FLY_ROW_INNER_DEGREES,
    FLY_ROW_OUTER_DEGREES,
    FLY_ROW_SHADOWS, /* their strength. A lamp is read up to here */
    FLY_ROW_SIZE_DEGREES,
    FLY_ROW_RADIUS,
    FLY_ROW_DISTANCE, /* to what it lights */
    FLY_ROW_AREA,
    FLY_ROW_HALF_WIDTH,
    FLY_ROW_HALF_HEIGHT = FLY_ROW_HALF_WIDTH + 3,
    FLY_ROW_IS_ON_CAST = FLY_ROW_HALF_HEIGHT + 3,
    FLY_ROW_IS_ON_LEVEL,
    FLY_ROW_FEATHER, /* from here on, a solved rig's, as in fly_light. A graded sky's top is +Y */
    FLY_ROW_GRADE,
    FLY_ROW_OPACITY,
    FLY_ROW_ABOVE,
    FLY_ROW_BELOW,
    FLY_ROW_HAS_PANORAMA, /* the half width and half height are then its own X and Y */
    FLY_ROW_SIZE
};

/* As in fly_material. */
enum {
    FLY_MATERIAL_COLOR,
    FLY_MATERIAL_METALLIC = FLY_MATERIAL_COLOR + 3,
    FLY_MATERIAL_ROUGHNESS,
    FLY_MATERIAL_SPECULAR,
    FLY_MATERIAL_SIZE
};

/* As in fly_camera. */
enum {
    FLY_CAMERA_POSITION,
    FLY_CAMERA_TARGET = FLY_CAMERA_POSITION + 3,
    FLY_CAMERA_UP = FLY_CAMERA_TARGET + 3,
    FLY_CAMERA_FOV_Y_DEGREES = FLY_CAMERA_UP + 3,
    FLY_CAMERA_ASPECT,
    FLY_CAMERA_ORTHOGRAPHIC,
    FLY_CAMERA_SPOT, /* x, y and radius */
    FLY_CAMERA_SIZE = FLY_CAMERA_SPOT + 3
};

/* As in fly_actor, with a round head of one colour. */
enum {
    FLY_ACTOR_HEAD,
    FLY_ACTOR_HEAD_RADIUS = FLY_ACTOR_HEAD + 3,
    FLY_ACTOR_FACING,
    FLY_ACTOR_HEIGHT = FLY_ACTOR_FACING + 3,
    FLY_ACTOR_IMPORTANCE,
    FLY_ACTOR_SKIN,
    FLY_ACTOR_BODY_ALBEDO = FLY_ACTOR_SKIN + 3,
    FLY_ACTOR_EXPOSURE,
    FLY_ACTOR_SIZE
};

/* As in fly_look. */
enum { FLY_LOOK_TO_LIGHT, FLY_LOOK_KEY_TO_FILL = FLY_LOOK_TO_LIGHT + 3, FLY_LOOK_CONFIDENCE, FLY_LOOK_SIZE };

/* As in fly_pymol_settings. */
enum {
    FLY_EQUAL_AMBIENT,
    FLY_EQUAL_HEADLIGHT,
    FLY_EQUAL_REFLECT,
    FLY_EQUAL_COUNT,
    FLY_EQUAL_DIRECTIONS,
    FLY_EQUAL_SIZE = FLY_EQUAL_DIRECTIONS + 21
};

/* NULL without memory. */
FLY_API fly_session *fly_session_create(void);
FLY_API void fly_session_destroy(fly_session *session);
FLY_API const char *fly_session_error(const fly_session *session);

/* Of the list "goal", "style", "role", "type", "area", "frame", "anchor" or "tone". NULL past the last. */
FLY_API const char *fly_session_name(const char *list, int index);

/* See host.h. A NULL tone is the host's usual one. Call it before the rest. */
FLY_API fly_result fly_session_set_host(fly_session *session, const char *host, const char *tone, int thread_count);

/* What is behind the subject, linear and as displayed; or NULL if that is not one colour. It may be set each frame. */
FLY_API void fly_session_set_background(fly_session *session, const float *color);

/* Begins the geometry anew: the same subject in another pose, or a new one. */
FLY_API void fly_session_clear(fly_session *session, int is_new_subject);

/* Normals, colours (three for each vertex), uvs (v runs down) and the transform (three rows of four) may be NULL. */
FLY_API fly_result fly_session_add_mesh(fly_session *session, const float *positions, const float *normals,
                                        const float *colors, const float *uvs, int vertex_count,
                                        const uint32_t *indices, int triangle_count, const float *transform,
                                        const float *material, int is_scenery);

/* The last mesh's colour map, as sRGB and alpha from the top. Some 128 pixels across are enough. */
FLY_API fly_result fly_session_add_texture(fly_session *session, const uint8_t *rgba, int width, int height);

/* Makes the last mesh glass: lights keep clear of it, but it neither hides nor shadows anything. */
FLY_API fly_result fly_session_mark_glass(fly_session *session);

/* The last mesh's clearcoat and transmission, as in fly_material. A studio is placed by them too. */
FLY_API fly_result fly_session_add_layers(fly_session *session, float clearcoat, float clearcoat_roughness,
                                          float transmission);

/* Centre and radius for each. Colours may be NULL. All spheres share the last material. */
FLY_API fly_result fly_session_add_spheres(fly_session *session, const float *spheres, const float *colors, int count,
                                           const float *material, int is_scenery);

/* The scene's own lights, as rows. They are counted, or on a stage are its practicals. */
FLY_API fly_result fly_session_set_lamps(fly_session *session, const float *rows, int count);

/* See fly_photo. `box` and `look`, which gets what was found, may be NULL. */
FLY_API fly_result fly_session_set_photo(fly_session *session, const uint8_t *pixels, int width, int height,
                                         int channels, const float *box, float *look);

/* A goal of the catalogue, a formula, or "match" for the photo. `settings` is "NAME=VALUE ...", or NULL. */
FLY_API fly_result fly_session_set_goal(fly_session *session, const char *goal, const char *settings, int moves);

/* Holds the "key", "fill" or "back" light in a direction, as fly_pin does. An azimuth of NAN frees it. */
FLY_API fly_result fly_session_pin(fly_session *session, const char *role, float azimuth, float elevation);

/* Keeps a role's live lights as they are, fixed to the "camera" or the "world"; "none" frees them. */
FLY_API fly_result fly_session_anchor(fly_session *session, const char *role, const char *anchor);

/* Each of the next four calls sets the lights. First: one rig, solved now, and its lights at a phase of its loop. */
FLY_API fly_result fly_session_solve(fly_session *session, const float *camera);
FLY_API fly_result fly_session_seek(fly_session *session, float phase);

/* Live light; see director.h. It searches for about `work_seconds`. If that is negative in the first call, it searches
 * on a thread of its own instead. `transform` carries the subject, and may be NULL. */
FLY_API fly_result fly_session_update(fly_session *session, double seconds, const float *camera, const float *transform,
                                      int is_cut, double work_seconds);

/* A stage, whose level is all the meshes; see stage.h. */
FLY_API fly_result fly_session_stage(fly_session *session, double seconds, const float *camera, const float *actors,
                                     int actor_count, int is_cut);

/* A style by name, or "match" for the photo's; and settings, as for a goal. */
FLY_API fly_result fly_session_set_mood(fly_session *session, const char *style, const char *settings, int budget,
                                        int has_layers);

/* In place of a solve: the text of a rig file, fitted to the host, the geometry and the camera. `loop_seconds` gets the
 * length of its loop, or 0 if it is still. */
FLY_API fly_result fly_session_fit(fly_session *session, const float *camera, const char *rig, float *loop_seconds);

/* Keeps the live lights' whole loop as the rig, for fly_session_seek; they go on undisturbed. Given a host, it is
 * brought within that one's limits and exposed for its tone curve, in the session's units. `loop_seconds` is as above.
 */
FLY_API fly_result fly_session_capture(fly_session *session, const char *host, float *loop_seconds);

/* These hold until the lights are next set. */
FLY_API int fly_session_light_count(const fly_session *session);
FLY_API const float *fly_session_lights(const fly_session *session);
FLY_API const float *fly_session_subject(const fly_session *session); /* its centre and radius */
FLY_API const float *fly_session_gains(const fly_session *session);   /* a stage's dimmer for each lamp */
FLY_API int fly_session_is_settled(const fly_session *session);       /* live light has nothing left to do */
FLY_API int fly_session_is_ready(const fly_session *session);         /* now is the time for a new pose */

/* The pixels of the solved rig's panorama, as fly_panorama_create takes them; or NULL. */
FLY_API const uint8_t *fly_session_panorama(const fly_session *session, int *width);

/* Why the last live search failed, as when the camera looks away; or NULL. The lights stay as they were. */
FLY_API const char *fly_session_search_error(const fly_session *session);

/* `count` places, from the key back along its path for this share of the loop. Keys are mostly out of frame, so
 * `radii`, unless 0, brings them to that distance from the subject's centre. */
FLY_API fly_result fly_session_tail(fly_session *session, float share, float radii, float *numbers, int count);

/* A solved rig as fly_pymol_settings has it, at the phase that was last sought. */
FLY_API fly_result fly_session_equal_lights(fly_session *session, float *numbers);

#endif
