/* The figure that the user wants. It is plain data, so that it can be compared, handed to the engine, and undone. */
#ifndef VIEW_DESIGN_H
#define VIEW_DESIGN_H

#include "viewer/command.h"

enum { VIEW_NAME_SIZE = 256, VIEW_PATH_SIZE = 4096, VIEW_TEXT_SIZE = 8192 };

typedef enum view_goal_source { VIEW_CATALOGUE, VIEW_FORMULA, VIEW_PHOTO, VIEW_RIG } view_goal_source;

/* The options that say where the camera is. Its roll and its projection are apart from that. */
#define VIEW_AIM_OPTIONS "camera-direction camera-view-up camera-azimuth-angle camera-elevation-angle camera-index"
#define VIEW_CAMERA_OPTIONS                                                                                            \
    VIEW_AIM_OPTIONS " view same-scale camera-position camera-focal-point camera-view-angle camera-zoom-factor"

/* Those that the UI state holds in other forms, or that are no part of a figure. */
#define VIEW_STATE_OPTIONS "goal energy set rig pin match blend photo-box spot animation-time report help version"

/* What only the final picture shows. */
#define VIEW_OVERLAY_OPTIONS "outline depth-cue floor legend scale-bar no-background dpi bit-depth"

/* A camera before its roll, in the file's coordinates, which stay as parts come and go. */
typedef struct view_placement {
    fly_double3 position, target, up;
    double fov_y_degrees; /* 0 for no camera */
} view_placement;

typedef struct view_design {
    view_options options;     /* all but the goal, the pins, and the placement */
    view_placement placement; /* once the user has moved the camera; there are then no VIEW_CAMERA_OPTIONS */

    view_goal_source source;
    char name[VIEW_NAME_SIZE];
    char energy[2][VIEW_TEXT_SIZE], settings[2][VIEW_TEXT_SIZE]; /* by fly_motion */
    char changes[VIEW_TEXT_SIZE];                                /* "NAME=VALUE ...", over those settings */
    char file[VIEW_PATH_SIZE];                                   /* the photo or the rig */
    double box[4];                                               /* in the photo; all 0 for none */
    fly_pin pins[FLY_AMBIENT];
    bool moves, is_locked;
    bool stands_still; /* the goal has local lights, which cannot move */
} view_design;

/* Padded with zeros, so that equal texts have equal bytes. */
void view_copy_text(char *to, size_t size, const char *text);
#define VIEW_SET_TEXT(array, text) view_copy_text((array), sizeof(array), (text))

static inline bool view_designs_agree(const view_design *a, const view_design *b)
{
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

void view_design_set_goal(view_design *design, view_goal_source source, const fly_goal_text *text);
void view_design_set_file(view_design *design, view_goal_source source, const char *path);
void view_design_change(view_design *design, const char *name, double value);

/* One of the changes, as text. NULL is none. */
const char *view_design_setting(const view_design *design, const char *name);
void view_design_set_setting(view_design *design, const char *name, const char *value);

static inline bool view_design_is_placed(const view_design *design)
{
    return design->placement.fov_y_degrees > 0;
}

bool view_design_is_plate(const view_design *design);

/* The camera stays where it is, whatever the model and the picture. */
void view_design_place(view_design *design, view_placement placement, bool is_orthographic);

/* The camera looks from that side, and is fitted to whatever is drawn. */
view_options view_options_aim(view_options options, view_placement side);

/* Its options, with the placement. */
view_options view_design_options(const view_design *design);

/* Settings that an edited formula no longer has are left out, and `used` gets the rest: all of them for a formula, else
 * only the changes. `look` is for a photo. Both may be NULL. */
fly_goal *view_design_goal(const view_design *design, const fly_look *look, fly_match_method method, GString *used,
                           fly_error *error);

#endif
