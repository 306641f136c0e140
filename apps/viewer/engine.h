/* The viewer's other thread. It loads, directs and draws, so the window never waits for any of that. The window submits
 * its UI state, and gets events back. */
#ifndef VIEW_ENGINE_H
#define VIEW_ENGINE_H

#include "firefly/studio/contents.h"
#include "viewer/camera.h"

enum {
    VIEW_TRAIL = 64,
    VIEW_MOST_LIGHTS = FLY_MAX_STAGE_LIGHTS,
    VIEW_ENERGIES = 90,
    VIEW_THUMBNAIL_WIDTH = 140,
    VIEW_THUMBNAIL_HEIGHT = 105
};

/* What the user has set. Raising one of its request counts asks for something once. */
typedef struct view_ui_state {
    view_design design;
    const char *model; /* or a stage file; interned, or NULL for the built-in subject */
    bool is_stage;
    unsigned opening;       /* counts the files that were opened; 0 before the first */
    unsigned failures_seen; /* VIEW_NOT_OPENED events. The engine tries nothing more until the window has had them */

    fly_spot spot;
    int width, height;               /* of the draft */
    int figure_width, figure_height; /* of the final picture */
    bool is_playing, is_split, wants_thumbnails;
    bool expects_final; /* so the draft is not shown for long */
    float tail;
    int dragged; /* the role whose pin is shown at once, or -1 */

    unsigned seek_requests, pick_requests;
    double seek_seconds; /* seconds */
    float picked[2];     /* 0 to 1 across and down */
} view_ui_state;

/* request.c: how to read and frame its subject. `unused` is from cli_options_unused_by. */
view_plan *view_plan_of(const view_ui_state *ui, unsigned unused, fly_error *error);

/* Directions are in the camera's frame. */
typedef struct view_light {
    const char *name;
    fly_role role;
    fly_light_type type;
    fly_vec3 direction, color;
    float intensity, size_degrees;
} view_light;

typedef struct view_lighting {
    size_t count;
    view_light lights[VIEW_MOST_LIGHTS];
    bool key_moves;
    fly_vec3 path[VIEW_TRAIL], tail[VIEW_TRAIL]; /* the key's directions, from where it is back */
} view_lighting;

/* lighting.c */
void view_lighting_add(view_lighting *lighting, const fly_space *space, const char *name, fly_role role,
                       const fly_placed_light *light, fly_vec3 subject);
void view_lighting_describe(view_lighting *lighting, const fly_rig *rig, const fly_space *space, float phase,
                            float tail);

typedef struct view_frame {
    GBytes *pixels; /* RGBA */
    int width, height;
    view_lighting lighting;
    fly_space space;
    float phase;
    bool is_settled;
    bool is_loading; /* it still shows what was there before */
    fly_camera camera;
    view_placement placement; /* the same camera */
    view_world world;
    bool is_fitted;           /* the camera is not the file's own, nor in a room */
    double seconds, duration; /* of a clip or a stage; the second is 0 without one */
    size_t energy_count;
    float energies[VIEW_ENERGIES];
    unsigned revision; /* of the UI state that it shows */
} view_frame;

/* What the window needs to know of an open model. */
typedef struct view_model {
    const char *path; /* as in the UI state, as are the next three */
    bool is_stage;
    unsigned opening;
    view_options options;

    fly_contents *contents; /* NULL for a stage */
    char **clips, *notes;
    unsigned unused; /* from cli_options_unused_by */
    bool has_lights;
    double level, value_range[2]; /* NAN unless it has a volume */
} view_model;

void view_model_destroy(view_model *model);

typedef enum view_event_kind {
    VIEW_FRAME,
    VIEW_BUSY,
    VIEW_OPENED,
    VIEW_NOT_OPENED,
    VIEW_DESIGN_FAILED,
    VIEW_NOTICE,
    VIEW_PICKED,
    VIEW_THUMBNAIL,
    VIEW_EXPLAINED
} view_event_kind;

typedef struct view_event {
    view_event_kind kind;
    char *text;
    view_frame *frame;
    GBytes *pixels;           /* RGBA for a thumbnail; RGB for a photo's explanation */
    int width, height, index; /* that is a thumbnail's goal */
    int photo_size[2];        /* within its explanation */
    view_model *model;        /* that was opened, which the window may take */
    unsigned opening;         /* of what was not opened, with its options, and the last options that did work */
    view_options options, former_options;
} view_event;

typedef struct view_engine view_engine;

/* `on_event` is called in the main loop. Fails if there is no OpenGL. */
view_engine *view_engine_start(void (*on_event)(void *user, view_event *event), void *user, fly_error *error);
bool view_engine_is_software(const view_engine *engine);

/* Returns the state's revision, which counts its changes. */
unsigned view_engine_submit(view_engine *engine, const view_ui_state *ui);
void view_engine_stop(view_engine *engine);

#endif
