/* A model, posed and flattened into the world. */
#ifndef FLY_SCENE_SCENE_H
#define FLY_SCENE_SCENE_H

#include "studio/scene/model/box.h"
#include "studio/scene/model/nodes.h"

/* In the world, from the subject: 22 degrees to the right of its front, and 10 above. */
#define FLY_USUAL_VIEW fly_direction(fly_radians(22.0f), fly_radians(10.0f))

/* What a mesh of the geometry was made from. */
typedef struct fly_part {
    const fly_shape *shape;
    const fly_model_material *material;
    guint node;
    bool is_mirrored; /* so its front faces are wound clockwise */
} fly_part;

/* A second clip, blended over the first. */
typedef struct fly_blended_clip {
    float weight;
    guint clip;
    float time;
} fly_blended_clip;

struct fly_scene {
    fly_model model;
    fly_scene_options options;
    int clip; /* or FLY_NONE */
    fly_blended_clip overlay;
    bool has_display_colors;
    bool is_unit_assumed; /* a scan that states none is taken to be in millimetres */

    GArray *members;       /* of fly_member, if it has several files; or NULL. Its molecule is then the first one's */
    guint fixed_counts[3]; /* of the model's nodes, shapes and materials that are no molecule's */
    GPtrArray *lists;      /* that its options point to */
    const char *const *cut_names; /* of the nodes that are cut; NULL for all */
    float cut_offset;             /* in the world; NAN until the first pose */
    GPtrArray *cut_shapes;
    fly_vec3 favoured_back, favoured_up; /* of the view that a cut or a site calls for, in the file's axes; or zero */
    float front_chances[4];              /* of the upright orientations, if the search for up has left them */
    bool has_front_chances;
    fly_vec3 found_front; /* from the shape, in the file's axes; or zero */

    bool is_as_given; /* a stage's level or character: nothing is set aside but what is unseen, and nothing is turned */
    bool is_placed;   /* the first pose fixes the two below */
    fly_affine to_world, to_file;

    GArray *meshes, *parts, *spheres, *sphere_colors, *sphere_normals, *sphere_is_scenery;
    GArray *cameras; /* of fly_camera */
    GPtrArray *posed_arrays, *names;
    fly_rig *lights;
    fly_placed_light *lamps;
    fly_geometry geometry;
    fly_scene_facts facts;
    fly_box framed, strays; /* in the file's coordinates. What is framed is all but strays and backdrops */
};

/* Of the box that is framed, which is centred in the world. */
static inline fly_vec3 fly_scene_half_size(const fly_scene *scene)
{
    fly_vec3 corner = fly_scene_from_file(scene, scene->framed.high);
    return fly_max3(fly_max3(corner, fly_scale(corner, -1.0f)), fly_splat(1e-9f));
}

/* In the world: the subject's own left, top or front, for an axis of 0, 1 or 2. */
static inline fly_vec3 fly_scene_subject_axis(const fly_scene *scene, int axis)
{
    const fly_vec3 up = {0.0f, 1.0f, 0.0f}, usual = {0.0f, 0.0f, 1.0f};
    const fly_vec3 front =
        fly_length(scene->found_front) > 0.0f ? fly_scene_direction_from_file(scene, scene->found_front) : usual;
    return axis == 0 ? fly_cross(up, front) : axis == 1 ? up : front;
}

/* A place's cell in a grid over the cube that holds that box. */
static inline int fly_world_cell(fly_vec3 place, int side)
{
    const float at[3] = {place.x, place.y, place.z};
    int index = 0;
    for (int axis = 0; axis < 3; axis++) {
        index = index * side + (int)(fly_clampf(0.5f * at[axis] + 0.5f, 0.0f, 0.9999f) * (float)side);
    }
    return index;
}

/* That box's shortest side over its second shortest. */
static inline float fly_scene_thinness(const fly_scene *scene)
{
    const fly_vec3 size = fly_scene_half_size(scene);
    const float shortest = fly_minf(size.x, fly_minf(size.y, size.z));
    return shortest / fly_maxf(size.x + size.y + size.z - shortest - fly_largest(size), shortest);
}

static inline bool fly_scene_mesh_is_backdrop(const fly_scene *scene, size_t mesh)
{
    return mesh != FLY_SPHERES &&
           FLY_AT(scene->model.nodes, fly_node, FLY_AT(scene->parts, fly_part, mesh)->node)->role != FLY_ROLE_SUBJECT;
}

/* fly_scene_load, but `build` may add to the model before it is posed, and with no path there is nothing else. */
fly_scene *fly_scene_make(const char *path, void (*build)(fly_scene *scene, const void *user), const void *user,
                          const fly_scene_options *options, fly_error *error);

/* The steps of a load: an empty scene; its shapes and names, once the model is read; and the options that change it. */
fly_scene *fly_scene_create(const fly_scene_options *options);
fly_result fly_scene_list_contents(fly_scene *scene, fly_error *error);
fly_result fly_scene_apply_options(fly_scene *scene, fly_error *error);

/* Replaces the shapes of the scene's molecules with those at this time. */
fly_result fly_scene_draw_molecules(fly_scene *scene, float time, fly_error *error);

fly_result fly_scene_apply_opacities(fly_scene *scene, float time, fly_error *error);

/* Sets the facts `metres`, `unit_symbol` and `takes_units`. */
void fly_scene_find_length_unit(fly_scene *scene);

/* Each checks only how its option is written. */
fly_result fly_opacity_check(const char *text, fly_error *error);
fly_result fly_cut_check(const char *text, fly_error *error);

/* From the file's coordinates, for the core. */
fly_rig_converter fly_scene_converter(const fly_scene *scene);

/* By name or number. */
fly_result fly_scene_find_clip(const fly_scene *scene, const char *wanted, int *clip, fly_error *error);

/* Evaluates textures and vertex colours at a hit. It is the geometry's material callback, and `user` is the scene. */
void fly_scene_evaluate_material(void *user, const fly_hit *hit, fly_point *point);

/* For a tool that gives metal nothing to mirror; false undoes it. Returns whether any material has changed. */
bool fly_scene_dull_polished_metal(fly_scene *scene, bool dulls);

typedef struct fly_opacity {
    float alpha;        /* how much of the pixel the surface covers */
    float transmission; /* how much of that is glass */
} fly_opacity;

static inline bool fly_material_is_opaque(const fly_model_material *material)
{
    return material->alpha_mode == FLY_OPAQUE && material->factors.transmission == 0.0f;
}

fly_opacity fly_scene_opacity(const fly_scene *scene, const fly_hit *hit);
float fly_scene_alpha(const fly_scene *scene, const fly_hit *hit);

/* What --focus would call the object, chain or ligand there; or NULL. Free with g_free. */
char *fly_scene_name_at(const fly_scene *scene, const fly_hit *hit);

/* Applies the options that hide, recolour or retexture meshes, and checks the names in them. */
fly_result fly_scene_apply_overrides(fly_scene *scene, fly_error *error);

#endif
