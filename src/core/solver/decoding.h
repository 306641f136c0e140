/* The lights that a candidate's variables stand for. */
#ifndef FLY_SOLVER_DECODING_H
#define FLY_SOLVER_DECODING_H

#include "core/solver/parameters.h"

/* The centre of the key's path, or its place if it is still. */
fly_vec3 fly_decode_key(const fly_candidate *candidate);

void fly_decode_path(const fly_parameters *parameters, const fly_candidate *candidate, fly_track *path);

/* False if there is no hollow light, or it is out. */
bool fly_decode_hollow_path(const fly_parameters *parameters, const fly_candidate *candidate, const fly_track *key_path,
                            fly_track *path);

/* Of the key, at a moment of the loop. */
float fly_decode_warmth(const fly_candidate *candidate, float phase);

typedef enum fly_light_group { FLY_ALL_LIGHTS, FLY_TRAVELLING_LIGHTS, FLY_STEADY_LIGHTS } fly_light_group;

/* Some of the rig, with its key at one place and moment. `lights` has room for all of the template's. */
size_t fly_decode_lights(const fly_parameters *parameters, const fly_candidate *candidate, fly_vec3 key, float phase,
                         fly_light_group group, fly_light *lights);

/* All of it, with its tracks. */
size_t fly_decode_rig(const fly_parameters *parameters, const fly_candidate *candidate, fly_light *lights);

/* Each of those lights' place in the template. `lights` is scratch. The WebAssembly package lacks this. */
size_t fly_decode_sources(const fly_parameters *parameters, const fly_candidate *candidate, fly_light *lights,
                          int *sources);

#endif
