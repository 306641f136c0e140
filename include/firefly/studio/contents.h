/* What a scene's options can name and choose, for an interface that offers only what applies. */
#ifndef FIREFLY_STUDIO_CONTENTS_H
#define FIREFLY_STUDIO_CONTENTS_H

#include "firefly/studio/scene.h"

typedef enum fly_part_kind {
    FLY_PART_OBJECT, /* or a level of a volume */
    FLY_PART_FILE,   /* one of several */
    FLY_PART_LABEL,
    FLY_PART_CHAIN,
    FLY_PART_LIGAND,
    FLY_PART_ATOMS /* of one kind, such as "hydrogen" */
} fly_part_kind;

typedef struct fly_part_facts {
    const char *name; /* as the scene's options take it */
    fly_part_kind kind;
    int depth;      /* how many of the parts before it hold it */
    bool has_atoms; /* so it has a representation */
    bool is_drawn;  /* false for a mesh that is hidden, set aside or cut away */
    bool has_color; /* it is drawn, and has no texture */
    fly_vec3 color; /* linear, at one place on it */
    float opacity;  /* of a veil; otherwise 0 */
} fly_part_facts;

/* Lists end with NULL, and are empty if the option does not apply. */
typedef struct fly_contents {
    size_t part_count;
    const fly_part_facts *parts; /* hidden ones too */
    const char *const *representations;
    const char *const *mesh_colors, *const *atom_colors; /* the values to colour by */
    const char *const *levels;                           /* those with names, such as "bone" */
    const char *level_file; /* of several files, the first that is drawn at a level; or NULL */
    const char *const *planes, *const *views;
    const char *const *variants, *const *assemblies;
    double cut_range[2], cut_offset; /* of the present cut, as its option gives an offset; 0 without one */
} fly_contents;

/* A copy, which outlives the scene. */
FLY_API fly_contents *fly_contents_create(const fly_scene *scene);
FLY_API void fly_contents_destroy(fly_contents *contents);

#endif
