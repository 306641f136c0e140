/* Rigs and goals as files. Errors give the cause; readers' errors name the file too. */
#ifndef FIREFLY_STUDIO_FILES_H
#define FIREFLY_STUDIO_FILES_H

#include "firefly/goal.h"
#include "firefly/studio/picture.h"
#include "firefly/studio/scene.h"

#define FLY_GOAL_FILE_VERSION 3

/* In a file, lights of the world frame are in the model file's coordinates. The scene converts them; with NULL they
 * are left as they are. */
FLY_API fly_rig *fly_rig_read(const char *path, const fly_scene *scene, fly_error *error);
FLY_API fly_result fly_rig_write(const fly_rig *rig, const fly_scene *scene, const char *path, fly_error *error);

FLY_API fly_goal_text *fly_goal_read(const char *path, fly_error *error);
FLY_API void fly_goal_text_destroy(fly_goal_text *text);
FLY_API fly_result fly_goal_write(const fly_goal_text *text, const char *path, fly_error *error);

#endif
