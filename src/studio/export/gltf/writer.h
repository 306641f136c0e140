/* The parts of the glTF writer. */
#ifndef FLY_GLTF_WRITER_H
#define FLY_GLTF_WRITER_H

#include "firefly/studio/export.h"
#include "studio/io/json.h"
#include "studio/scene/gltf/gltf.h"
#include "studio/scene/scene.h"

enum { GLTF_SHORT = 5123, GLTF_INT = 5125, GLTF_FLOAT = 5126, GLTF_VERTICES = 34962, GLTF_INDICES = 34963 };

typedef struct gltf_writer {
    json_t *root;
    GString *binary;
    GHashTable *made; /* from a description of a material, texture or mesh to its index */
    bool is_marking;  /* what is added is Firefly's, for the next export to replace */
    bool drops_doubles;
    GArray *times;
    GPtrArray *tracks;
    GPtrArray *files, *outside_files, *links; /* names, for the notes on what is embedded and what is not */
    const struct gltf_baker *baker;           /* while shapes are added with their light; or NULL */
} gltf_writer;

/* writer.c */
void gltf_writer_init(gltf_writer *out);
void gltf_writer_clear(gltf_writer *out);

/* Members, made if they are absent. The root's "lights" are those of its extension. */
json_t *gltf_object(json_t *owner, const char *key);
json_t *gltf_list(json_t *owner, const char *key);
json_t *gltf_root_list(gltf_writer *out, const char *list);
void gltf_use(gltf_writer *out, const char *extension);

/* Each takes ownership of the JSON that it is given, and returns the new index. */
int gltf_add(gltf_writer *out, const char *list, json_t *item);
int gltf_add_node(gltf_writer *out, int parent, json_t *node); /* FLY_NONE is the scene */
int gltf_add_view(gltf_writer *out, const void *bytes, size_t size, int target);
int gltf_add_accessor(gltf_writer *out, const void *values, size_t count, int width, int component, int target);

size_t gltf_append(gltf_writer *out, const void *bytes, size_t size); /* returns their offset */
json_t *gltf_floats(const float *values, size_t count);
json_t *gltf_matrix(const fly_affine *matrix);
fly_result gltf_save(gltf_writer *out, const char *path, bool is_binary, fly_error *error);

/* tracks.c: a property, sampled at each of the writer's times. One that never changes is not animated. */
typedef struct gltf_track gltf_track;

gltf_track *gltf_node_track(gltf_writer *out, int node, const char *property, int width);
gltf_track *gltf_pointer_track(gltf_writer *out, json_t *owner, const char *pointer, int width);
void gltf_track_add(gltf_track *track, const float *values);

/* Returns whether a pointer was needed. */
bool gltf_write_tracks(gltf_writer *out);

/* A node that looks along -Z. */
typedef struct gltf_pose {
    gltf_track *translation, *rotation;
} gltf_pose;

gltf_pose gltf_pose_of(gltf_writer *out, int node);
void gltf_pose_add(gltf_pose pose, fly_vec3 position, fly_vec3 back, fly_vec3 up);

/* original.c: starts from the user's file, less what Firefly once added. */
fly_result gltf_load_original(gltf_writer *out, const fly_scene *scene, bool decompresses, fly_error *error);

/* For a glTF that is converted instead: records the files of the buffers that it uses. */
fly_result gltf_record_buffers(gltf_writer *out, const char *model, fly_error *error);

/* sources.c: pictures may come from anywhere, but shape only from the model's folder. */
void gltf_record_file(gltf_writer *out, const char *file, const char *model);
fly_result gltf_record_shape_file(gltf_writer *out, const char *file, const char *model, fly_error *error);
void gltf_record_link(gltf_writer *out, const char *name);
GStrv gltf_describe_sources(const gltf_writer *out);

/* converted.c */
fly_result gltf_record_converted(gltf_writer *out, const fly_scene *scene, fly_error *error);

/* materials.c */
int gltf_add_unlit_material(gltf_writer *out, const fly_model_material *material, const fly_shape *shape, bool is_clay);
int gltf_add_material(gltf_writer *out, const fly_model_material *material, const fly_shape *shape, bool is_clay);

/* If the material is dulled, writes that into its JSON, with its own factors for Firefly to read back. */
void gltf_write_dulling(json_t *json, const fly_model_material *material);

/* doubles.c: keeps the first of the triangles that coincide but for rounding, and returns how many are left. */
size_t gltf_drop_doubles(const fly_vec3 *positions, uint32_t *indices, size_t triangle_count);

/* shapes.c: the scene as it is posed, in its world times its unit. */
fly_result gltf_add_posed(gltf_writer *out, const fly_scene *scene, int parent, fly_error *error);
json_t *gltf_primitive(gltf_writer *out, const fly_scene *scene, const fly_shape *shape, const fly_vec3 *positions,
                       const fly_vec3 *normals, float scale);

/* skeleton.c: its nodes, skins and morphs, in its file's coordinates. Each sample takes their present pose. */
typedef struct gltf_skeleton {
    const fly_model *model;
    gltf_track *(*tracks)[4]; /* by node and fly_property; or NULL */
} gltf_skeleton;

gltf_skeleton gltf_add_skeleton(gltf_writer *out, const fly_scene *scene, int parent);
void gltf_skeleton_sample(const gltf_skeleton *skeleton);

#endif
