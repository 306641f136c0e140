/* Where characters and camera are at any moment, in the level's world. Waypoints are joined by straight lines, and the
 * corners rounded by a short moving average. */
#ifndef FLY_PLAYBACK_MOTION_H
#define FLY_PLAYBACK_MOTION_H

#include "studio/playback/stage_file.h"

typedef struct fly_character_state {
    fly_vec3 feet, facing;
    float walked;   /* so far, in the file's units */
    float walking;  /* 0 standing to 1 on the move */
    guint waypoint; /* the last that was reached */
} fly_character_state;

/* A grounded character is put on the floor, if one is within a step of its waypoints. */
fly_character_state fly_character_state_at(const fly_stage_file *file, const fly_tracer *level_tracer, int character,
                                           float seconds);

/* Sets all but the aspect. `shot` gets the number of the camera key at the last cut. */
fly_camera fly_camera_at(const fly_stage_file *file, const fly_scene *level, float seconds, guint *shot);

/* The mood and the focus. Its time is that of the last cue, or -INFINITY. */
fly_stage_file_cue fly_cue_at(const fly_stage_file *file, float seconds);

#endif
