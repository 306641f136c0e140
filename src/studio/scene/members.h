/* Several files in one scene. Each is read into a scene of its own, a member, with the options that concern it, and is
 * never posed. Their models are merged into the scene's. */
#ifndef FLY_SCENE_MEMBERS_H
#define FLY_SCENE_MEMBERS_H

#include "studio/scene/scene.h"

enum { FLY_MOST_MEMBERS = 256 };

typedef struct fly_member {
    fly_scene *scene;
    const char *path;
    const char *name; /* of its node in the whole; NULL for a scene that is its own member */
    bool is_volume;   /* by its format */
    bool is_hidden, is_scenery;
    bool is_in_focus; /* all of it */
} fly_member;

/* Reads the file and the options' others into the scene. */
fly_result fly_scene_read_members(fly_scene *scene, const char *path, fly_error *error);

/* Draws the members that are molecules as they are at this time, in place of how they were. */
fly_result fly_scene_draw_members(fly_scene *scene, float time, fly_error *error);

/* An empty list that ends with NULL, and lasts as long as the scene. */
GPtrArray *fly_scene_new_list(const fly_scene *scene);

/* The options' levels that concern a file, without its name. */
const char *const *fly_levels_for(const fly_scene *whole, const fly_member *member);

/* Gives a member the part of the focus that it holds. */
void fly_share_focus(const fly_scene *whole, fly_member *member);

/* Gives each member the names, colours, representations and opacities that concern it, and the whole its focus and the
 * names that are cut. Fails if a name is no member's. A scene of one file may be its own member. */
fly_result fly_share_options(fly_scene *whole, fly_member *members, size_t count, fly_error *error);

/* The atoms of the members' focus, or else all but their solvent. `atoms` is NULL if there are none. */
fly_map_site fly_find_site(const fly_member *members, size_t count);

/* Chooses what is drawn of molecules that are in a map or have company, and for a site in focus, the view. */
void fly_present_molecules(fly_scene *whole, fly_member *members, size_t count, const fly_map_site *site);

#endif
