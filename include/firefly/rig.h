/* Lights, and the rig that lists them. Outside the world frame a rig is free of scale, so it fits other models.
 *
 *     fly_light          the description: what a rig stores, with its tracks
 *         |  fly_rig_live_light
 *     fly_live_light     the light evaluated at one moment, in the world: what a rig, a director and a stage all give
 *         |  fly_live_light_place
 *     fly_placed_light   only the terms of the shading equation: what renderers and the solver read
 */
#ifndef FIREFLY_RIG_H
#define FIREFLY_RIG_H

#include "firefly/geometry.h"

/* What a light is for. */
typedef enum fly_role {
    FLY_KEY,
    FLY_FILL,
    FLY_BACK,
    FLY_AMBIENT,
    FLY_EXTRA,
    FLY_EYE,  /* from here on, a stage's: makes up what one face lacks */
    FLY_BODY, /* lifts dark clothes */
    FLY_SET,  /* lights an area of the level, and is named "area" */
    FLY_ROLE_COUNT
} fly_role;

typedef enum fly_light_type {
    FLY_LIGHT_DIRECTIONAL,
    FLY_LIGHT_POINT,
    FLY_LIGHT_SPOT,
    FLY_LIGHT_AMBIENT, /* an environment, occluded: uniform, graded, or a panorama */
    FLY_LIGHT_AREA,    /* flat, and facing the subject */
    FLY_LIGHT_TYPE_COUNT
} fly_light_type;

typedef enum fly_area {
    FLY_BOX,
    FLY_STRIP, /* upright, and FLY_STRIP_WIDTH as wide as it is long */
    FLY_RING,
    FLY_REFLECTOR, /* a box that throws back the key: its colour and strength follow what it catches */
    FLY_CARD,      /* a dark box, of intensity 0. It hides ambient light, but no lamp */
    FLY_AREA_COUNT
} fly_area;

#define FLY_STRIP_WIDTH 0.15f

typedef enum fly_frame {
    FLY_FRAME_CAMERA,  /* fly_space: turns with the camera, travels with the subject */
    FLY_FRAME_SUBJECT, /* the world's axes, about the subject's centre, in its radii */
    FLY_FRAME_WORLD,
    FLY_FRAME_COUNT
} fly_frame;

typedef enum fly_tone {
    FLY_TONE_FIGURE,  /* a grey is shown as linear^(1 / 1.4); hue is kept */
    FLY_TONE_NEUTRAL, /* Khronos PBR Neutral */
    FLY_TONE_SRGB,
    FLY_TONE_FILMIC,    /* Blender's */
    FLY_TONE_DISPLAY,   /* none: values are shown as they are, as PyMOL and VTK do. Give colours as displayed, too */
    FLY_TONE_FAITHFUL,  /* as crisp as `figure`, but a lit colour is shown as given. See fly_tone_material */
    FLY_TONE_AGX,       /* Blender's, its default from 4.0 */
    FLY_TONE_AGX_THREE, /* three.js's AgX, which is lighter and paler */
    FLY_TONE_ACES,      /* three.js's ACES Filmic: ACES 1, at 1 / 0.6 of the exposure */
    FLY_TONE_ACES_1,    /* Blender's view "ACES 1.3" */
    FLY_TONE_ACES_2,    /* and its "ACES 2.0" */
    FLY_TONE_COUNT
} fly_tone;

/* The enums' names in files and on the command line, each list ended by NULL. */
FLY_API const char *const fly_role_names[];
FLY_API const char *const fly_light_type_names[];
FLY_API const char *const fly_area_names[];
FLY_API const char *const fly_frame_names[];
FLY_API const char *const fly_tone_names[];

#define FLY_MAX_KEYS 32
#define FLY_NO_REACH 0.001f /* a `reach` this short or shorter means no ambient occlusion */

/* Values that repeat over one loop. Positions are the control points of a closed Bezier path; colours are blended
 * in straight lines. Untimed, a light flies at constant speed and colours are evenly spaced. */
typedef struct fly_track {
    int count; /* 0 for no track. A path needs three keys or more */
    bool timed;
    fly_vec3 values[FLY_MAX_KEYS];
    float times[FLY_MAX_KEYS]; /* shares of the loop, rising from 0 to under 1 */
} fly_track;

/* A picture of all directions, prepared for lighting. It never changes, so any number of threads may share it. */
typedef struct fly_panorama fly_panorama;

#define FLY_MAX_PANORAMA_WIDTH 1024

/* Copies equirectangular pixels, in Radiance's four bytes each: red, green and blue times 2^(exponent - 136). The width
 * is a power of 2 from 16, and twice the height. As in three.js, the middle is +X and the top +Y. */
FLY_API fly_panorama *fly_panorama_create(const uint8_t *rgbe, int width, fly_error *error);
FLY_API const uint8_t *fly_panorama_pixels(const fly_panorama *panorama, int *width);

/* It is freed once no rig holds it either. */
FLY_API void fly_panorama_release(fly_panorama *panorama);

typedef struct fly_light {
    fly_role role;
    fly_light_type type;
    fly_frame frame;
    fly_vec3 position; /* for a directional light, the direction towards it. A path overrides it */
    fly_vec3 color;    /* linear. A colour track overrides it */
    /* The linear value of a white matte surface that faces the light at the subject's centre, at the start of the
     * loop. Points and spots keep their power from then on and fall as 1 / d^2. Exposure is folded in. */
    float intensity;
    float size_degrees;  /* angular radius seen from the subject: softens shadows and widens highlights */
    bool casts_shadows;  /* if not, it stands for a broad source and is dimmed by ambient occlusion */
    float reach;         /* of ambient occlusion, in radii; 0 for any distance */
    fly_vec3 target;     /* spot: where it aims */
    float inner_degrees; /* spot: half-angles between which it fades out */
    float outer_degrees;
    fly_track path;
    fly_track colors;
    fly_area area;      /* of an area light, whose size is half its longer side, or a ring's radius */
    float roll_degrees; /* turns an area light anticlockwise, as the subject sees it */
    bool bounces;       /* surfaces pass it on to each other, as in a path tracer */

    /* Of a box, a strip or a card. */
    float aspect;  /* its width over its length, up to 1; 0 for the shape's usual one */
    float feather; /* 0 to 1: each edge fades from this share of the half side within it to as far outside */
    float grade;   /* -1 to 1: its radiance runs across its width, from 1 - grade to 1 + grade times the mean */
    float opacity; /* of a card, 0 to 1 */

    /* Of ambient light. Its top lies towards `position`, or if that is 0 towards +Y, and `roll_degrees` turns it
     * anticlockwise as seen from there. A rig has at most one graded light, and one with a panorama. */
    float above, below;     /* -1 or more: its top and bottom are 1 + this times as bright as the horizon */
    fly_panorama *panorama; /* borrowed, or NULL. The intensity is then its mean luminance */

    /* A photometric light is a still point or spot of the world frame, with a `metre` above 0. Its intensity and size
     * are those at one metre, wherever the subject is, and exposure changes the intensity but not the candela. */
    float metre; /* in the world's units */
    float candela;
} fly_light;

typedef struct fly_local_lights fly_local_lights; /* see local_lights.h */

typedef struct fly_rig {
    fly_tone tone;  /* the curve that the intensities were chosen for */
    float duration; /* seconds in one loop */
    size_t light_count;
    fly_light *lights;
    fly_panorama *panorama;  /* see fly_rig_hold_panorama */
    fly_local_lights *local; /* or NULL. The list is a whole rig without them, for a host that has none */
} fly_rig;

/* A light at one moment, in the world. A white matte surface that faces it shows color * intensity, divided for a point
 * or area light by the squared distance in the world's units. Times pi, that is lux or candela for glTF at an exposure
 * of 1. */
typedef struct fly_live_light {
    int id;
    fly_role role;
    fly_light_type type; /* from a director never a spot, but see the cone */
    fly_vec3 position;   /* a directional light has one too, far off */
    fly_vec3 direction;  /* unit, from there to the subject */
    fly_vec3 color;      /* linear, with a greatest channel of 1 */
    float intensity;
    float intensity_at_subject; /* after that division */
    float distance;             /* from the subject */
    float size_degrees, radius; /* half its width: as the subject sees it, and in the world's units */
    float range;                /* it may be cut off here. INFINITY if directional or ambient */
    /* Half-angles of a cone that just holds the subject, for hosts whose spots are cheaper than points. */
    float inner_degrees, outer_degrees;
    bool casts_shadows;               /* if not, dim it by ambient occlusion */
    float shadow_strength;            /* 0 to 1: fades shadows in and out where a new goal changes that flag */
    fly_area area;                    /* never a reflector: that comes as a box */
    fly_vec3 half_width, half_height; /* an area light's extent */
} fly_live_light;

/* How ambient light varies: a matte surface with the normal n gets 1 + n . (slope + bend n) times its power. */
typedef struct fly_sky_shape {
    fly_vec3 slope, bend[3];
} fly_sky_shape;

/* A light reduced to what shading reads. A host gives the scene's own lights in this form. */
typedef struct fly_placed_light {
    fly_light_type type;
    bool casts_shadows;
    fly_vec3 position; /* unit for a directional light */
    fly_vec3 power;    /* colour times intensity; for points and spots, at unit distance */
    float spread;      /* tangent of the angular radius */
    fly_vec3 aim;      /* spot: unit */
    float cos_inner, cos_outer;
    bool bounces;
    bool is_in_surround; /* set by fly_rig_emitters: a glossy surface mirrors the light itself, in place of this lobe */
    fly_sky_shape shape; /* ambient: zeros if it is uniform */
} fly_placed_light;

/* A rig of zeroed lights, or NULL without memory. */
FLY_API fly_rig *fly_rig_create(size_t light_count);
FLY_API void fly_rig_destroy(fly_rig *rig);

/* Makes the rig keep its lights' panorama alive until it is destroyed. Call it after copying lights into a rig. */
FLY_API void fly_rig_hold_panorama(fly_rig *rig);

#define FLY_RIG_FILE_FORMAT "firefly-rig"
#define FLY_RIG_FILE_VERSION 4

/* Takes a position or direction in a rig file's world frame, which is the model file's, to the host's world. */
typedef struct fly_rig_converter {
    fly_vec3 (*to_world)(const void *user, const double xyz[3], bool is_direction);
    const void *user;
} fly_rig_converter;

/* Reads and checks the text of a rig file, in UTF-8. With no converter, the two worlds are the same. */
FLY_API fly_rig *fly_rig_parse(const char *text, const fly_rig_converter *converter, fly_error *error);

/* The calls below expect a rig that passes this check. Rigs from the solver do. */
FLY_API fly_result fly_rig_check(const fly_rig *rig, fly_error *error);

/* Each stop doubles every light. */
FLY_API void fly_rig_expose(fly_rig *rig, float stops);

FLY_API bool fly_light_moves(const fly_light *light);
FLY_API bool fly_rig_moves(const fly_rig *rig);

/* Whether all its lights are. */
FLY_API bool fly_rig_is_photometric(const fly_rig *rig);

/* The first light with this role, or NULL. */
FLY_API const fly_light *fly_rig_find(const fly_rig *rig, fly_role role);

/* The greatest `reach` of its lights. One ambient occlusion serves them all. */
FLY_API float fly_rig_reach(const fly_rig *rig);

/* The light at `phase` (0 to 1 spans one loop), in the coordinates of `space`, or of the world. An area light is given
 * as one point at its middle. */
FLY_API fly_placed_light fly_light_place(const fly_light *light, const fly_space *space, float phase);
FLY_API fly_placed_light fly_light_place_in_world(const fly_light *light, const fly_space *space, float phase);

/* One light of a rig at `phase`, with all that an engine needs to set it. Its id is its index. */
FLY_API fly_live_light fly_rig_live_light(const fly_rig *rig, size_t index, const fly_space *space, float phase);

/* For fly_shade. An area light comes as one broad point. */
FLY_API fly_placed_light fly_live_light_place(const fly_live_light *light);

#define FLY_MAX_EMITTERS 12

/* What a renderer shades for one light of a rig, in the world: the light itself, or for an area light or a panorama
 * several whose sum it is. Returns how many; a card has none. */
FLY_API size_t fly_rig_emitters(const fly_rig *rig, size_t index, const fly_space *space, float phase,
                                fly_placed_light emitters[FLY_MAX_EMITTERS]);

/* Whether a light of the rig changes over the loop. Unlike fly_light_moves, this knows that reflectors follow the key.
 */
FLY_API bool fly_rig_light_changes(const fly_rig *rig, size_t index);

#endif
