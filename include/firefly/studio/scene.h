/* Model files, read into geometry that the core can light.
 *
 * A scene's world is the file's turned Y-up, centred and scaled to about 1, so that no file's units or distance from
 * its origin cost precision. fly_scene_to_file and fly_scene_from_file go between the two. */
#ifndef FIREFLY_STUDIO_SCENE_H
#define FIREFLY_STUDIO_SCENE_H

#include "firefly/rig.h"
#include "firefly/studio/base.h"

typedef struct fly_scene fly_scene;

/* Zero is the default throughout. Lists end with NULL. What is pointed to must outlive the scene. */
typedef struct fly_scene_options {
    fly_vec3 up; /* in the file's axes */
    bool clay;   /* matte white on everything */
    const char *base_color_texture, *normal_texture;

    const char *clip; /* by name or number */
    float time;       /* seconds into it */

    const char *const *focus;           /* names of what the picture is about */
    float within;                       /* widens the focus by this distance, in the file's units */
    const char *const *hide;            /* names */
    const char *const *colors;          /* "[NAME=]COLOUR", or "[NAME=]VALUE[:LOW,HIGH]" such as "b-factor" */
    const char *const *representations; /* "[NAME=]spheres|ball-and-stick|sticks|cartoon|surface" */
    const char *assembly;               /* by name; NULL for the atoms as deposited */
    const float *iso_level;
    bool drops_exported_lights; /* those that Firefly itself put in a glTF */

    void (*warn)(void *user, const char *message);
    void *user;

    const char *molecule; /* of a file that lists several, by name or number */
    bool keeps_all;       /* strays, backdrops, hidden meshes and solvent count as the subject too */
    const char *variant;  /* of a glTF's materials, by name */

    const char *const *others;    /* more files, for the same scene. A name may then be a file's, or "FILE/PART" */
    const char *const *levels;    /* "[FILE=]LEVEL": a number, one such as "1.5sigma", "skin", "muscle" or "bone" */
    const char *const *labels;    /* the only ones of a label map to draw: names, values, "10-20" or "rib_*" */
    const char *const *opacities; /* "[NAME=]A" */
    const char *cut;              /* "[NAME=][-]PLANE[:OFFSET]": sagittal, coronal, axial, x, y or z */

    /* Of a file that states none, such as "mm". A length, such as "0.25mm", also overrules one that it states. */
    const char *units;

    fly_workers workers; /* for reading, posing and framing; they must outlive the scene. A job brings its own */
} fly_scene_options;

typedef struct fly_clip_facts {
    const char *name;
    float seconds;
} fly_clip_facts;

/* One region of a label map. */
typedef struct fly_label_facts {
    const char *name;
    double value;
    size_t voxel_count;
} fly_label_facts;

typedef struct fly_scene_facts {
    size_t triangle_count, atom_count, point_count; /* with instances and strays, but nothing hidden */
    fly_double3 low, high;                          /* in the file's coordinates */
    double unit;                                    /* the world's unit of length, in the file's */
    bool is_textured;
    float iso_level; /* NAN unless it is a volume */
    const char *const *names;
    const char *const *files; /* all that were read */
    const fly_clip_facts *clips;
    size_t clip_count;
    const fly_clip_facts *clip; /* the chosen one, or NULL */
    size_t camera_count;
    const fly_rig *lights;         /* the file's own, in the world frame; NULL if it has none */
    const fly_placed_light *lamps; /* the same lights, at their own strength */
    double value_range[2];         /* of a volume; otherwise NAN */
    const fly_label_facts *labels;
    size_t label_count;
    const char *const *assemblies;
    const char *const *notes; /* what was set aside, not drawn or inferred: a sentence each */
    const char *const *variants;
    const char *const *fields; /* of the file, to colour by */
    size_t scale_count;        /* of colours that stand for values: the rows of a legend */
    double metres;             /* in the file's unit; 0 if that is unknown */
    const char *unit_symbol;   /* in which to give lengths, such as "mm"; or NULL */
    bool takes_units;          /* the option `units` was given, and holds */
} fly_scene_facts;

/* Checks how the levels, opacities, cut and units are written, which needs no file. A load does so too. */
FLY_API fly_result fly_scene_options_check(const fly_scene_options *options, fly_error *error);

/* The extension decides the format, and a folder is DICOM. With a NULL path, a generated subject stands in. Errors name
 * the file. */
FLY_API fly_scene *fly_scene_load(const char *path, const fly_scene_options *options, fly_error *error);
FLY_API void fly_scene_destroy(fly_scene *scene);

/* Moves the chosen clip to another time. Geometry taken from the scene earlier becomes invalid. */
FLY_API fly_result fly_scene_pose(fly_scene *scene, float time, fly_error *error);

/* Whether the geometry gives its colours as displayed, for FLY_TONE_DISPLAY, rather than linear. */
FLY_API void fly_scene_use_display_colors(fly_scene *scene, bool as_displayed);

/* Both belong to the scene. */
FLY_API const fly_geometry *fly_scene_geometry(const fly_scene *scene);
FLY_API const fly_scene_facts *fly_scene_describe(const fly_scene *scene);

FLY_API fly_double3 fly_scene_to_file(const fly_scene *scene, fly_vec3 position);
FLY_API fly_vec3 fly_scene_from_file(const fly_scene *scene, fly_double3 position);
FLY_API fly_vec3 fly_scene_direction_to_file(const fly_scene *scene, fly_vec3 direction);
FLY_API fly_vec3 fly_scene_direction_from_file(const fly_scene *scene, fly_vec3 direction);

/* "#rrggbb", "R,G,B" from 0 to 1 as displayed, or a plain name such as "red". Gives linear RGB. */
FLY_API fly_result fly_color_parse(const char *text, fly_vec3 *color, fly_error *error);

#endif
