/* The window, and what its parts share. A control changes the UI state, and view_show then hands that to the engine and
 * updates every control. */
#ifndef VIEW_APP_H
#define VIEW_APP_H

#include "viewer/engine.h"

#include <adwaita.h>

typedef struct view_editor view_editor;
typedef struct view_final view_final;
typedef struct view_parts view_parts;

typedef struct view_app {
    const cli_plan *plan; /* of the viewer's own command line */
    view_engine *engine;
    view_ui_state ui;
    unsigned revision, openings;
    GArray *past, *future; /* of view_design */
    view_design committed;
    guint committing;  /* the timer of view_commit_soon */
    view_model *model; /* that is open, or NULL */
    view_options home; /* its camera's options, as it was opened */
    bool is_home_fitted;
    view_frame frame; /* the last, without its pixels */
    GdkTexture *picture;
    view_final *final;
    bool wants_final;
    char *report;
    GHashTable *notices; /* that this file has had */
    bool is_showing;     /* controls are being set from the UI state, so their signals are not the user's */

    GtkWidget *window, *title, *toasts, *viewport, *status, *flap, *pages, *editor_pane;
    GtkWidget *undo, *redo, *play, *motion, *edit, *lock, *split, *final_toggle, *tail, *clips, *timeline, *clock;
    GtkWidget *goals, *lights, *map, *plot, *photo, *figure;
    view_editor *editor;
    view_parts *parts;
    const char *part;    /* that the Parts page is about: interned, and "" for the whole model */
    GPtrArray *controls; /* of view_control */

    double pointer[2]; /* in the viewport */
    bool is_spotting, is_dragging, is_loading;
    void (*on_file_chosen)(struct view_app *app, const char *path); /* from the open file chooser */
    void (*update_controls)(struct view_app *app);                  /* so that state.c need not know them */
} view_app;

/* state.c */
void view_show(view_app *app);        /* submits the UI state, and updates the controls */
void view_commit(view_app *app);      /* the same, as a step that can be undone */
void view_commit_soon(view_app *app); /* the same, but a run of small changes is one step */
void view_undo(view_app *app, bool is_redo);
void view_open(view_app *app, const char *path);
void view_notify(view_app *app, const char *text);
GdkTexture *view_texture(const view_event *event, GdkMemoryFormat format);

/* Gives the design these options, or says why not. The camera keeps to its side, unless they move it. */
bool view_set_options(view_app *app, view_options options);
void view_set_focus(view_app *app, const char *name); /* NULL for none. It is framed from the present side */

/* request.c */
void view_take_request(view_app *app, const cli_plan *plan);
bool view_light_moves(const view_app *app);
bool view_holds_key(
    const view_app *app); /* a picture of a paused light is a still rig, with the key where it stopped */

/* All that the figure has, for an output that it does not yet name; NULL for a picture. */
view_command view_command_of(const view_app *app, const char *output);
view_command view_command_for(const view_app *app, view_command command, const char *output);

/* final.c */
typedef enum view_final_state { VIEW_DRAFT, VIEW_RENDERING, VIEW_FINAL } view_final_state;

view_final *view_final_create(void);
void view_final_finish(view_app *app); /* stops its commands, and runs the main loop until they have ended */
void view_final_destroy(view_final *final);
void view_final_update(view_app *app, bool has_new_frame);
bool view_can_be_final(const view_app *app);
bool view_expects_final(const view_app *app); /* by the UI state alone */
view_final_state view_final_state_of(const view_app *app);
GdkTexture *view_final_picture(const view_app *app); /* to show in place of the draft, or NULL */
const view_lighting *view_shown_lighting(const view_app *app);

/* events.c */
void view_handle_event(void *user, view_event *event);

/* widgets.c */
GtkWidget *view_button(const char *icon, const char *label, const char *tip, const char *action);
GtkWidget *view_column(int margin);
GtkWidget *view_heading(const char *text);
GtkWidget *view_remark(void); /* small, grey text that wraps */
GtkWidget *view_dialog(view_app *app, const char *title, GtkWidget *body);
char *view_free_name(const view_app *app, const char *extension); /* in the working folder, and not yet taken */
void view_choose_file(view_app *app, const char *title, const char *saved_name,
                      void (*then)(view_app *app, const char *path));

/* window.c */
enum { VIEW_PAGE_COUNT = 5 };

extern const char *const view_page_names[VIEW_PAGE_COUNT][2]; /* and titles */

void view_window_create(view_app *app);
bool view_is_on_page(const view_app *app, const char *name);
void view_window_update(view_app *app);
void view_window_list_clips(view_app *app);
void view_window_show_status(view_app *app);
void view_window_show_time(view_app *app);

/* actions.c */
void view_add_actions(view_app *app);

/* viewport.c */
GtkWidget *view_viewport_create(view_app *app);
void view_move_spot(view_app *app);
graphene_rect_t view_picture_box(const view_app *app); /* in the viewport */
void view_measure_picture(view_app *app);              /* sets the UI state's sizes */

/* dial.c: lights as dots on a ball that faces the camera, in the viewport and on the map. */
typedef struct view_dial {
    double x, y, radius;
} view_dial;

fly_vec3 view_handle_of(const view_app *app, const view_lighting *lighting, const view_light *light);
void view_dial_draw(const view_app *app, view_dial dial, cairo_t *canvas, bool has_handles);
int view_dial_role_at(const view_app *app, view_dial dial, double x, double y); /* or -1 */
void view_dial_drag(view_app *app, view_dial dial, double x, double y);

/* goals.c, lights.c, photo.c */
GtkWidget *view_goals_create(view_app *app);
void view_goals_update(view_app *app);
void view_goals_set_thumbnail(view_app *app, const view_event *event);
GtkWidget *view_lights_create(view_app *app);
void view_lights_update(view_app *app);
GtkWidget *view_photo_create(view_app *app);
void view_photo_show(view_app *app, const view_event *event);

/* parts.c, part_controls.c, model_controls.c, figure.c */
GtkWidget *view_parts_create(view_app *app);
void view_parts_update(view_app *app);
void view_parts_destroy(view_parts *parts);
void view_parts_search(view_app *app);
void view_parts_toggle_chosen(view_app *app);
GtkWidget *view_add_part_controls(view_app *app, GtkWidget *page); /* returns their heading */
void view_add_model_controls(view_app *app, GtkWidget *page);
const fly_part_facts *view_find_part(const view_app *app, const char *name); /* or NULL */
GtkWidget *view_figure_create(view_app *app);
void view_figure_update(view_app *app);
void view_figure_edit_options(view_app *app);

/* report.c: the lights and the view, as JSON. Free with g_free. */
char *view_describe(const view_app *app);
void view_update_report(view_app *app); /* writes that for --report */
fly_pin view_angles_of(fly_vec3 direction);

/* editor.c */
GtkWidget *view_editor_create(view_app *app);
void view_editor_update(view_app *app);
void view_editor_destroy(view_editor *editor);

/* export.c */
void view_export(view_app *app);
void view_export_to(view_app *app, const char *path);

#endif
