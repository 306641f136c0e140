/* What the engine's thread owns. */
#ifndef VIEW_ENGINE_STATE_H
#define VIEW_ENGINE_STATE_H

#include "firefly/studio/camera.h"
#include "firefly/studio/gl.h"
#include "firefly/studio/play.h"
#include "viewer/engine.h"

#define VIEW_BLEND_SECONDS 1.0f /* shorter than usual, since someone is waiting */

/* A model or a stage, as opened. */
typedef struct view_subject {
    unsigned opening;
    bool is_stage;
    view_options options; /* the last that it took without an error */
    view_plan *reading;   /* the scene points into it */
    view_plan *framing;   /* and the job into this */
    int width, height;    /* of the figure that it is framed for; 0 if it must be framed again */
    bool is_placed, has_floor;
    unsigned unused;
    fly_job *job; /* NULL for a stage, as are the next two */
    const fly_job_facts *facts;
    fly_director *director;
    fly_play *play;
} view_subject;

typedef struct view_load view_load;

typedef struct view_engine_state {
    view_engine *engine;
    void (*post)(view_engine *engine, view_event event);
    fly_gl *gl;
    fly_gl_canvas *canvas, *small_canvas;

    view_ui_state ui, applied;
    view_subject *subject;
    view_load *load; /* under way, or NULL */
    unsigned failures;
    fly_camera camera;
    fly_vec3 background;
    view_design design; /* that the goal below is of, with the subject's options */
    fly_goal *goal;
    fly_look *look; /* of this photo */
    char photo[VIEW_PATH_SIZE];
    double photo_box[4];
    view_options photo_options;
    fly_rig *rig, *lightkit;
    fly_space space;
    fly_local_lights *local; /* of the goal, over the director's rig */
    bool are_local_lights_fresh;

    double clock;   /* the director's */
    double seconds; /* of the clip, the stage or a rig's loop */
    bool needs_pose, is_new_scene, is_overriding[FLY_AMBIENT];
    view_frame frame;

    fly_camera thumbnail_camera; /* for the thumbnails and the energy */
    fly_solver *scorer;
    int next_thumbnail;
    gint64 camera_moved, scored;
} view_engine_state;

/* Queues an event for the window, which takes over its contents. */
static inline void view_post(view_engine_state *state, view_event event)
{
    state->post(state->engine, event);
}

static inline void view_post_text(view_engine_state *state, view_event_kind kind, const char *text)
{
    view_post(state, (view_event){kind, .text = text ? g_utf8_make_valid(text, -1) : NULL});
}

/* subject.c */
bool view_apply_subject(view_engine_state *state); /* returns whether the subject is a new one */
void view_apply_framing(view_engine_state *state);
void view_cancel_load(view_engine_state *state);
void view_subject_destroy(view_subject *subject);
void view_pick(view_engine_state *state);

/* apply_design.c */
void view_apply_design(view_engine_state *state, bool is_new_subject);
fly_result view_give_goal_to_job(const view_engine_state *state, fly_error *error);
fly_vec3 view_backdrop(const view_engine_state *state, const fly_solver_options *options);
fly_solver_options view_solver_options(const view_engine_state *state); /* without the pins */
fly_solver_options view_pinned_options(const view_engine_state *state); /* there must be a goal */

/* frame.c */
void view_update_camera(view_engine_state *state);

/* Fills in the frame. Returns whether it will go on changing by itself. */
bool view_draw_frame(view_engine_state *state, double step);

/* local_lights.c */
void view_update_local_lights(view_engine_state *state, const fly_rig *directed, bool is_at_rest);
void view_drop_local_lights(view_engine_state *state);

/* thumbnails.c: one thumbnail, or a point of the plot. Returns whether there is more to do. */
bool view_do_idle_work(view_engine_state *state);
void view_reset_idle_work(view_engine_state *state);

#endif
