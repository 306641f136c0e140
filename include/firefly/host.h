/* What other tools can do with lights, and their units. Give one to the solver, and it stays within those limits. */
#ifndef FIREFLY_HOST_H
#define FIREFLY_HOST_H

#include "firefly/rig.h"

typedef enum fly_lack {
    FLY_LACKS_AMBIENT = 1 << 0, /* a light from the camera stands in */
    FLY_LACKS_OCCLUSION = 1 << 1,
    FLY_LACKS_SHADOWS = 1 << 2,
    FLY_LACKS_SHADOWLESS = 1 << 3, /* every light casts them */
    FLY_LACKS_SOFTNESS = 1 << 4,
    FLY_LACKS_AREAS = 1 << 5,
    FLY_LACKS_NEAR_LIGHTS = 1 << 6,    /* or they depend on the model's scale. Indoors they are used all the same */
    FLY_LACKS_CHANGING_COLOR = 1 << 7, /* a colour track keeps only its changes of strength */
    FLY_LACKS_COLOR = 1 << 8,
    FLY_LACKS_STRENGTHS = 1 << 9,    /* see fly_pymol_settings */
    FLY_LACKS_PLAIN_LIGHT = 1 << 10, /* all light bounces */
    FLY_LACKS_DIMMING = 1 << 11,     /* lights turn, but keep their strength. A job splays a changing fill instead */
    FLY_LACKS_DECODERS = 1 << 12,    /* for a glTF's Draco, meshopt and quantised geometry, in some of its builds */
    FLY_LACKS_SECOND_SUN = 1 << 13,  /* of the directional lights, only the key casts shadows */
} fly_lack;

typedef enum fly_falloff {
    FLY_INVERSE_SQUARE,
    FLY_INVERSE_DISTANCE,
    FLY_BY_RANGE, /* 1 / (1 + 25 (d / range)^2), as in Unity's built-in pipeline */
    FLY_NO_FALLOFF,
} fly_falloff;

typedef struct fly_host {
    const char *name;
    fly_tone tone;         /* what it shows by default */
    unsigned lacks;        /* of fly_lack */
    float unit, near_unit; /* its intensity for Firefly's 1: of a directional light, and of a point or spot */
    fly_falloff falloff;
    const char *limits; /* for a person: what it cannot reproduce */
} fly_host;

/* "firefly", "gltf-three", "gltf-blender", "gltf-unity", "gltf-godot", "hdr", "pymol", "vtk", "vtk-shadows",
 * "blender" (Cycles without bounces), "cycles", "eevee", "three", "unity" or "unity-urp". */
FLY_API const fly_host *fly_host_find(const char *name, fly_error *error);

/* What to tell the host, for a light that gives a white surface this value from this distance. */
FLY_API float fly_host_intensity(const fly_host *host, fly_light_type type, float value, float distance, float range);

enum { FLY_PYMOL_LIGHTS = 7 };

/* A rig at one moment as PyMOL has lights: all white and directional, and all but the headlight equally strong. A
 * stronger light is repeated. */
typedef struct fly_pymol_settings {
    float ambient, headlight;
    float reflect; /* PyMOL's setting of that name, which gives each of the others its strength */
    int count;
    fly_vec3 directions[FLY_PYMOL_LIGHTS]; /* in which they travel, in the camera's frame */
} fly_pymol_settings;

FLY_API fly_pymol_settings fly_rig_pymol_settings(const fly_rig *rig, const fly_space *space, float phase);

#endif
