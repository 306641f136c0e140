/* The views that have names, each along an axis of the upright subject. */
#ifndef FLY_CAMERA_NAMED_VIEWS_H
#define FLY_CAMERA_NAMED_VIEWS_H

#include "studio/camera/auto_camera.h"

/* Each view, then "all", then NULL. */
extern const char *const fly_view_names[];

typedef struct fly_view_list {
    int count;
    const char *names[FLY_MOST_VIEWS]; /* static */
    bool is_all;                       /* then they are three pairs of opposites, in no order that the user chose */
} fly_view_list;

/* `names` is as in the view options. For a scan, `all` has anatomy's names. */
fly_result fly_view_list_parse(const char *const *names, bool is_scan, fly_view_list *list, fly_error *error);

/* A name of that list, for a subject with these axes as seen from its front. */
fly_view_axes fly_named_view_axes(const char *name, fly_view_axes front);

#endif
