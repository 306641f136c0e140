/* The rows of the side panel. Each shows one option as text, the way a command line gives it, and sets it. */
#ifndef VIEW_CONTROLS_H
#define VIEW_CONTROLS_H

#include "viewer/app.h"

typedef enum view_control_kind {
    VIEW_SWITCH,
    VIEW_CHOICE,
    VIEW_CHOICES, /* any number of them, between commas */
    VIEW_COLOR,
    VIEW_SLIDER,
    VIEW_FILE
} view_control_kind;

typedef struct view_range {
    double low, high, usual;
} view_range;

/* A NULL value is an option that is not given. Every callback is optional. */
typedef struct view_control_info {
    view_control_kind kind;
    const char *label;  /* with a mnemonic */
    const char *option; /* or a goal's setting, for a row with a `tip` and an `applies` */
    const char *usual;  /* what to call the lack of a value */
    const char *hint;   /* if a value may also be typed: an example */
    const char *tip;    /* if not the option's help */
    const char *on;     /* a switch's value, if it is no flag */
    const char *const *choices;
    view_range range;

    bool (*applies)(const view_app *app); /* or it is not shown. Nor is an option that the model would ignore */
    bool (*is_free)(const view_app *app); /* or it is shown, but another option has settled it */
    const char *(*get)(const view_app *app, const char *option);
    void (*set)(view_app *app, const char *option, const char *value);
    const char *const *(*list)(const view_app *app);
    view_range (*find_range)(const view_app *app);
} view_control_info;

typedef struct view_control {
    view_app *app;
    const view_control_info *info;
    GtkWidget *group, *row, *widget;
    GtkWidget *text, *swatch; /* of a button; or a slider's entry */
} view_control;

/* Returns the heading. The rows, which end with a NULL label, must be static. */
GtkWidget *view_add_controls(view_app *app, GtkWidget *page, const char *title, const view_control_info *rows);
void view_controls_update(view_app *app);

const char *view_control_get(const view_control *control);
void view_control_set(const view_control *control, const char *value); /* as a step that can be undone */

bool view_model_uses(const view_app *app, const char *option);

/* picker.c: a button that opens a list of choices. */
void view_picker_create(view_control *control);
void view_picker_show(const view_control *control, const char *value);

/* A small square of a colour, which is linear; or with NULL, of none. */
GtkWidget *view_swatch_create(void);
void view_swatch_set(GtkWidget *swatch, const fly_vec3 *color);

#endif
