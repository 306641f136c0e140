/* A list of command-line options: the one description of a figure's model, camera and picture.
 *
 * Lists and their texts are interned. They never change and are never freed, so equal lists are equal pointers, and any
 * thread may keep one. NULL is the empty list. */
#ifndef VIEW_OPTIONS_H
#define VIEW_OPTIONS_H

#include "cli/options.h"

/* A flag's value is "". Each further file of the picture is a value of "together". A NULL name ends the list. */
typedef struct view_option {
    const char *name, *value;
} view_option;

typedef const view_option *view_options;

/* Wherever there are `names`, blanks separate them. */
#define VIEW_FOR_OPTIONS(item, options, names)                                                                         \
    for (const view_option *item = view_options_next((options), (names)); item; /* NOLINT(bugprone-macro-*) */         \
         item = view_options_next(item + 1, (names)))                           /* NOLINT(bugprone-macro-*) */

/* The first with one of these names, or with any if they are NULL; or NULL. */
const view_option *view_options_next(view_options options, const char *names);

/* The last value, as on a command line; or NULL. */
const char *view_options_get(view_options options, const char *name);
double view_options_number(view_options options, const char *name, double fallback);
bool view_options_hold(view_options options, const char *name, const char *value);

/* In place of all of that name. A NULL value removes them. */
view_options view_options_set(view_options options, const char *name, const char *value);

/* Puts one before `place`, which is an item of the list, or NULL for its end. */
view_options view_options_insert(view_options options, const view_option *place, const char *name, const char *value);

/* Gives an item of the list another value, or with NULL removes it. */
view_options view_options_replace(view_options options, const view_option *item, const char *value);

/* Adds this one if the list lacks it, or removes it. */
view_options view_options_include(view_options options, const char *name, const char *value, bool is_in);

view_options view_options_only(view_options options, const char *names);
view_options view_options_without(view_options options, const char *names);
view_options view_options_join(view_options first, view_options second);

const cli_option *view_option_named(const char *name); /* which the table must have */

/* The names of those that say how the model is read. To change one is to read it again. */
const char *view_scene_option_names(void);

/* All that a request gives but its operands. */
view_options view_options_of(const cli_request *request);

/* The two sides of "[NAME=]VALUE". The name is "" if there is none. */
const char *view_name_in(const char *assignment);
const char *view_value_in(const char *assignment);

const char *view_format(const char *format, ...) G_GNUC_PRINTF(1, 2); /* interned */

#endif
