/* A character's model: loaded, measured, and posed in the level. */
#ifndef FLY_PLAYBACK_CHARACTER_MODEL_H
#define FLY_PLAYBACK_CHARACTER_MODEL_H

#include "studio/playback/motion.h"
#include "studio/scene/scene.h"

typedef struct fly_character_model {
    const fly_character *character;
    fly_scene *scene;
    GArray *rest;                     /* the scene's nodes as loaded, from which each pose starts */
    int walk, idle;                   /* clip numbers, or FLY_NONE */
    int *idles;                       /* the same for each waypoint */
    fly_vec3 ground;                  /* the point under it, in its own world */
    float scale, height, head_radius; /* the scale from its world to the level's, and two lengths in the level's */
    fly_head head_model;
    fly_vec3 feet, ahead; /* as last posed: where its ground is in the level, and its own +Z */

    size_t mesh_count, first_mesh;   /* `first_mesh` is an index into the combined scene */
    fly_vec3 **positions, **normals; /* in the level's world, for each mesh */
    bool **is_head;                  /* for each vertex */
    float **facing_weights;          /* the sum of the vertices times these is the way that the head faces */
} fly_character_model;

/* Clear it whether or not this succeeds. */
fly_result fly_character_model_load(fly_character_model *model, const fly_character *character, const fly_scene *level,
                                    const fly_play_options *options, fly_error *error);
void fly_character_model_clear(fly_character_model *model);

/* Poses it, appends its meshes and parts to the combined scene, and fills in the actor that the stage lights. */
fly_result fly_character_model_pose(fly_character_model *model, const fly_character_state *state, float seconds,
                                    fly_scene *combined, fly_actor *actor, fly_error *error);

bool fly_character_model_is_head(const fly_character_model *model, const fly_hit *hit);

#endif
