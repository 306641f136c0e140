/* Ray tracing, the CPU renderer, and measures of its pictures. */
#ifndef FIREFLY_STUDIO_RENDER_H
#define FIREFLY_STUDIO_RENDER_H

#include "firefly/studio/picture.h"
#include "firefly/studio/scene.h"

/* A scene's present pose, ready for rays. Any number of threads may use it. The scene must outlive it. */
typedef struct fly_tracer fly_tracer;

FLY_API fly_tracer *fly_tracer_create(const fly_scene *scene, int thread_count, fly_error *error);
FLY_API void fly_tracer_destroy(fly_tracer *tracer);
FLY_API fly_rays fly_tracer_rays(fly_tracer *tracer);

typedef struct fly_floor_shadow fly_floor_shadow; /* see floor.h */
typedef struct fly_depth_cues fly_depth_cues;     /* see depth_cues.h */

typedef struct fly_render_options {
    fly_picture_format format;
    fly_vec3 background; /* linear. With alpha, the page on which tinted glass should look right */
    float tail;          /* share of the loop that a moving key's tail spans; 0 hides its marker too */
    int frame_count;     /* of a film: above 1, what does not move is kept, and later frames redo only the rest */
    fly_workers workers;
    void (*progress)(void *user, float share); /* optional; within one picture, on the calling thread */
    void *user;
    bool draws_path_map;                  /* in a corner, with a moving key's place on its path */
    const fly_floor_shadow *floor_shadow; /* optional; it darkens the background, and must outlive the renderer */
    const fly_depth_cues *depth_cues;     /* optional; they must outlive it too */
} fly_render_options;

/* The tracer and the rig must outlive it. */
typedef struct fly_renderer fly_renderer;

FLY_API fly_renderer *fly_renderer_create(fly_tracer *tracer, const fly_camera *camera, const fly_space *space,
                                          const fly_rig *rig, const fly_render_options *options, fly_error *error);

/* A light in the world at one moment. It can be limited to one of two layers: the level, which is the scenery, and
 * the cast, which is all else. */
typedef struct fly_listed_light {
    fly_placed_light light;
    fly_vec3 subject; /* from where its spread is seen */
    bool is_on_cast, is_on_level;
} fly_listed_light;

typedef struct fly_light_list {
    fly_tone tone;
    float occlusion_range; /* of ambient occlusion, in the world: INFINITY for any distance, 0 for none */
    size_t count;
    const fly_listed_light *lights;
    const fly_local_lights *local; /* or NULL */
    fly_space space;               /* of those, and of the rig */
    const fly_rig *rig;            /* whose area lights and sky are mirrored, or NULL */
    float phase;
} fly_light_list;

/* A rig at one phase. `lights` must have room for FLY_MAX_EMITTERS for each light of the rig. `changes`, if not
 * NULL, needs the same room, and is told which of them vary over the loop. */
FLY_API fly_light_list fly_list_rig(const fly_rig *rig, const fly_space *space, float phase, fly_listed_light *lights,
                                    bool *changes);

/* A renderer for lights that are not a rig. The list is copied, but a panorama is borrowed. */
FLY_API fly_renderer *fly_renderer_create_for_list(fly_tracer *tracer, const fly_camera *camera,
                                                   const fly_light_list *list, const fly_render_options *options,
                                                   fly_error *error);
FLY_API void fly_renderer_destroy(fly_renderer *renderer);

/* The picture belongs to the renderer, and holds until the next one is drawn. */
FLY_API const fly_picture *fly_renderer_draw(fly_renderer *renderer, float phase);

/* How true a picture is; docs/methods.md defines each figure. Shares run from 0 to 1. */
typedef struct fly_fidelity {
    float color_error; /* CIEDE2000, of the colour that is worst off */
    float lost_outline, burnt_outline, burnt;
} fly_fidelity;

/* Measures an 8-bit picture that this camera took. One with alpha is first laid over the background, which is linear.
 */
FLY_API fly_fidelity fly_measure_fidelity(const fly_tracer *tracer, const fly_camera *camera,
                                          const fly_picture *picture, fly_vec3 background);

/* How well pictures show shape. */
typedef struct fly_shape_score {
    float hidden_shape;
    float mean_lightness; /* L* */
    float lost, false_edges, blotches;
    float pulse;       /* the range of the frames' mean L* */
    float worst_frame; /* the greatest hidden shape of any one frame */
} fly_shape_score;

enum { FLY_SCORE_SIDE = 512, FLY_SCORE_FRAMES = 16 };

/* Scores 8-bit pictures of one size, all taken by this camera: one for a still rig, or the frames of one loop.
 * Only the scene's subject counts. The camera's soft mask weighs hidden shape, but not the guards. */
FLY_API fly_shape_score fly_score_pictures(const fly_tracer *tracer, const fly_camera *camera,
                                           const fly_picture *pictures, int count);

/* Draws a rig at the measure's size and scores it. Hidden shape proper is for a scene of clay. A loop's fidelity is the
 * mean of its frames'. */
FLY_API fly_result fly_score_rig(fly_tracer *tracer, const fly_camera *camera, const fly_space *space,
                                 const fly_rig *rig, fly_vec3 background, fly_workers workers, fly_shape_score *score,
                                 fly_fidelity *fidelity, fly_error *error);

#endif
