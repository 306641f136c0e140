/* What every reader produces: shapes on a tree of nodes, with their materials and clips, in the file's coordinates.
 * Readers check every index, so that later code can trust them. */
#ifndef FLY_MODEL_MODEL_H
#define FLY_MODEL_MODEL_H

#include "studio/io/errors.h"
#include "studio/scene/model/affine.h"
#include "studio/scene/model/material.h"
#include "studio/scene/model/shape.h"

#include <glib.h>

#define FLY_MAX_TRIANGLES 100000000 /* as drawn */
#define FLY_MAX_VERTICES 300000000  /* as drawn */
#define FLY_MAX_ATOMS 20000000      /* and points */
#define FLY_MAX_NODES 2000000
#define FLY_MAX_LIGHTS 1024 /* of a model's that can be kept in a rig */

typedef struct fly_joint {
    guint node;
    fly_affine inverse_bind;
} fly_joint;

enum { FLY_NONE = -1 };

/* As the file says. It holds for the node's descendants too. */
typedef enum fly_visibility { FLY_NODE_VISIBLE, FLY_NODE_HIDDEN } fly_visibility;

/* Floors and surrounds are backdrops: they are drawn, but not framed. */
typedef enum fly_node_role { FLY_ROLE_SUBJECT, FLY_ROLE_FLOOR, FLY_ROLE_SURROUND, FLY_ROLE_STRAY } fly_node_role;

typedef struct fly_node {
    const char *name; /* or NULL */
    int parent;       /* comes earlier in the list, or is FLY_NONE */
    bool is_scenery;  /* outside the focus */
    fly_visibility visibility;
    fly_node_role role;
    bool has_matrix; /* instead of translation, rotation and scale */
    fly_affine matrix;
    double translation[3], rotation[4], scale[3];
    guint first_shape, shape_count;
    guint first_joint, joint_count;
    guint first_weight, weight_count; /* of its shapes' morphs */
    const struct fly_scan *scan;      /* whose voxels are its coordinates, if a cut is to show them; or NULL */
} fly_node;

typedef enum fly_property { FLY_TRANSLATION, FLY_ROTATION, FLY_SCALE, FLY_WEIGHTS } fly_property;
typedef enum fly_interpolation { FLY_LINEAR, FLY_STEP, FLY_CUBIC } fly_interpolation;

typedef struct fly_channel {
    guint clip, node;
    fly_property property;
    fly_interpolation interpolation;
    size_t key_count, width;
    float *times;
    float *values; /* `width` for each key; three times that if cubic: in-tangent, value, out-tangent */
} fly_channel;

/* Both look along their node's -Z. */
typedef struct fly_model_camera {
    guint node;
    float fov_y_degrees;
    float half_height; /* above 0 if orthographic */
} fly_model_camera;

typedef struct fly_model_light {
    guint node;
    fly_light light; /* its intensity is at unit distance */
} fly_model_light;

/* The atoms that a density map is cut down to. */
typedef struct fly_map_site {
    GArray *atoms; /* of fly_double3 */
    float radius;  /* round each */
    bool is_focus; /* and not all of the molecules */
} fly_map_site;

typedef struct fly_model {
    GArray *shapes, *materials, *nodes, *joints, *weights, *channels, *clips, *cameras, *lights;
    GArray *labels;
    GArray *scales;    /* of fly_color_scale: what its colours stand for */
    GPtrArray *fields; /* the names of the values that the file gives for its points or faces */
    GPtrArray *textures, *files;
    GPtrArray *assemblies, *variants, *notes, *omitted, *set_aside; /* of strings that the model keeps */
    GHashTable *textures_by_path;
    size_t lost_textures;
    const char *first_lost_texture;
    GStringChunk *strings;
    struct fly_molecule *molecule; /* or NULL. Its code lies above this folder, so it brings its own destructor */
    void (*destroy_molecule)(struct fly_molecule *molecule);

    fly_vec3 up, front; /* the format's convention; `front` is zero if it has none */
    bool is_gltf, is_in_metres, is_left_handed;
    double metres;       /* in its unit, if it states one and is neither a molecule nor in metres; or 0 */
    bool is_scan;        /* a volume that is no map or orbital */
    bool is_up_unstated; /* `up` is only the format's habit, so the shape may overrule it */
    bool is_molecular;   /* a molecular viewer's meshes, in which a far ion is no stray */
    float iso_level;
    double value_range[2];
    size_t tissue_count;         /* how many of the named levels suit it: skin any scan, and the rest a CT */
    bool is_anatomical;          /* its axes are a patient's, as `front` and `is_left_handed` say */
    bool is_orientation_assumed; /* they are so only by the format's default */
    bool is_map, is_crystal_map; /* of density */
    bool is_in_map;              /* a molecule that is drawn with one */
    struct fly_scan *scan;       /* or NULL */
    bool has_company;            /* these two tell a volume's reader of the scene's other files */
    const fly_map_site *site;
    int variant; /* the one that was chosen, or FLY_NONE */
    size_t atom_count;
    fly_double3 focus_center; /* a molecule finds its own focus */
    double focus_radius;
    GArray *focus_atoms;     /* of fly_vec3 from that centre; empty for a site, which is framed by its sphere */
    bool is_sectioned;       /* its surface is to be cut, to show a buried focus */
    fly_vec3 section_normal; /* towards what goes */
    float section_offset;    /* from the focus's centre */
    const fly_scene_options *options;
} fly_model;

#define FLY_AT(array, type, index) (&g_array_index((array), type, (index)))

/* For shapes that name no material: without vertex colours, and with. */
enum { FLY_DEFAULT_MATERIAL, FLY_WHITE_MATERIAL };

void fly_model_init(fly_model *model, const fly_scene_options *options);
void fly_model_clear(fly_model *model);

fly_model_material fly_default_material(void);
fly_map fly_map_of(const fly_texture *texture);
guint fly_model_add_material(fly_model *model, fly_model_material material);

/* The pointer holds until the next node is added. */
fly_node *fly_model_add_node(fly_model *model, const char *name, int parent);

/* Each takes ownership of the shape's arrays and leaves it empty. An object is a shape on a node of its own at
 * `origin`. */
void fly_model_add_shape(fly_model *model, fly_shape *shape);
void fly_model_add_object(fly_model *model, const char *name, fly_shape *shape, fly_double3 origin);

/* Adds a file to those that must not be overwritten, once, and takes the path. NULL is ignored. */
void fly_model_add_file(fly_model *model, char *path);

/* A clip with no name is called by its number. */
void fly_model_add_clip(fly_model *model, const char *name, float seconds);

/* An interned copy in valid UTF-8, which lasts as long as the model. NULL stays NULL. */
const char *fly_model_intern(const fly_model *model, const char *text);

void fly_model_warn(const fly_model *model, const char *format, ...) FLY_PRINTF(2);

/* A sentence for the scene's notes. Here and below, a repeat counts once. */
void fly_model_note(const fly_model *model, const char *format, ...) FLY_PRINTF(2);

/* Name something for the one note on what is not drawn, or the one on what `keeps_all` would bring back. */
void fly_model_note_omitted(const fly_model *model, const char *format, ...) FLY_PRINTF(2);
void fly_model_note_set_aside(const fly_model *model, const char *format, ...) FLY_PRINTF(2);

/* Turns those two lists into their notes. */
void fly_model_complete_notes(const fly_model *model);

#endif
