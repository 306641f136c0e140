#ifndef FLY_EXAMPLE_SCENE_H
#define FLY_EXAMPLE_SCENE_H

#include "core/example/print.h"
#include "core/example/reading.h"

/* Replaces the light of a reading whose mask follows no true outline. `explained` is 0 if the picture shows none. */
void fly_read_scene(const fly_print *print, fly_reading *reading, fly_arena *arena);

#endif
