/* The ways in for a host that has pictures of its scene, rather than meshes and spheres. */
#ifndef FIREFLY_PICTURES_H
#define FIREFLY_PICTURES_H

#include "firefly/rig.h"

/* What the camera sees in each pixel, row by row. Shadows are cast only by what it shows. Some 256 pixels across the
 * subject are enough. */
typedef struct fly_gbuffer {
    int width, height;
    bool is_bottom_up; /* as OpenGL has it */
    /* In front of the camera along its axis, in the world's units. Nothing is there unless it is finite and above 0. */
    const float *depths;

    /* Each is optional. */
    const fly_vec3 *normals; /* in the world; otherwise taken from the depths */
    const fly_vec3 *colors;  /* these three replace the material's */
    const float *metallic, *roughness;
    const uint8_t *mask; /* 0 marks scenery */

    fly_material material;
    fly_sphere bounds; /* round the subject. With a radius of 0, round what is seen of it */
} fly_gbuffer;

#define FLY_MAX_GBUFFER_SIDE 16384

/* Candidate rigs for the host to render, all from one camera. Only some places in each picture are needed, so a ray
 * caster can draw those alone. */
typedef struct fly_batch {
    const fly_camera *camera;
    size_t rig_count;
    const size_t *first_lights;     /* rig i has the lights from first_lights[i] to before first_lights[i + 1] */
    const fly_placed_light *lights; /* in the world. An area light comes as several points */
    size_t place_count;
    const float (*places)[2]; /* 0 to 1 across and down the picture */
    fly_vec3 *colors;         /* out: for rig i at place k, colors[i * place_count + k] */
    float spacing[2];         /* the places lie on a grid with these steps */
    fly_tone tone;            /* that will be applied: shade the materials that fly_tone_material gives for it */
} fly_batch;

/* Fills in one rig's colours from a whole picture of it, of any size. */
FLY_API void fly_batch_store_picture(const fly_batch *batch, size_t rig, const fly_vec3 *pixels, int width, int height,
                                     bool is_bottom_up);

/* The host's renderer. Colours are linear RGB before any tone curve, and hold what the given lights add, with no
 * emission or background. It is called only by the thread that steps the search. */
typedef struct fly_batch_renderer {
    void (*render)(void *user, const fly_batch *batch);
    void *user;
} fly_batch_renderer;

#endif
