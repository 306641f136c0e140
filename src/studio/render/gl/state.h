/* What the parts of the OpenGL renderer share. */
#ifndef FLY_GL_STATE_H
#define FLY_GL_STATE_H

#include "core/base/error.h"
#include "core/surface/space.h"
#include "firefly/studio/gl.h"
#include "studio/scene/model/material.h"

#include <epoxy/gl.h>
#include <string.h>

enum { FLY_GL_LIGHTS = 48, FLY_GL_MAPS = 48, FLY_GL_BAND_WIDTH = 512, FLY_GL_MAP_SLOTS = FLY_THICKNESS_MAP };

typedef enum fly_gl_program {
    FLY_GL_PLAIN_MESH,
    FLY_GL_TEXTURED_MESH,
    FLY_GL_SPHERES, /* then the same three for depth maps */
    FLY_GL_PLAIN_SHADOW,
    FLY_GL_TEXTURED_SHADOW,
    FLY_GL_SPHERE_SHADOW,
    FLY_GL_OCCLUDE,
    FLY_GL_SHADOWS,
    FLY_GL_FILTER,
    FLY_GL_SHADE,
    FLY_GL_LOCAL,
    FLY_GL_TONE,
    FLY_GL_RESOLVE,
    FLY_GL_CANDIDATES,
    FLY_GL_PROGRAM_COUNT
} fly_gl_program;

/* Texture units. Passes over the picture use again those that meshes and spheres do. */
enum {
    FLY_UNIT_MAPS = 0,
    FLY_UNIT_LAST_LAYER = FLY_GL_MAP_SLOTS,
    FLY_UNIT_SPHERES,
    FLY_UNIT_GBUFFER = 0,
    FLY_UNIT_AMBIENT_OCCLUSION = 8,
    FLY_UNIT_VISIBILITIES,
    FLY_UNIT_DEPTH_MAPS = FLY_UNIT_SPHERES + 3,
    FLY_UNIT_LIGHT,
    FLY_UNIT_LOCAL_WEIGHTS,
    FLY_UNIT_PANORAMA,
    FLY_UNIT_PLACES,
    FLY_UNIT_SKY
};

typedef struct fly_vec4 {
    fly_vec3 xyz;
    float w;
} fly_vec4;

/* These two are laid out as in the shaders, which describe them. */
typedef struct fly_gl_eye {
    fly_vec4 eye, right, down, ahead;
    float range[4], shift[4];
} fly_gl_eye;

static inline bool fly_gl_eyes_equal(const fly_gl_eye *a, const fly_gl_eye *b)
{
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

typedef struct fly_gl_light {
    fly_vec4 position, power, aim;
    float cone[4];
    int32_t first_map, map_count, first_row, flags;
} fly_gl_light;

/* A mesh's attributes beyond those of fly_mesh. Each member is optional. */
typedef struct fly_gl_attributes {
    const fly_model_material *material;
    const float *uvs[2], *colors;
    const uint32_t *coarse_indices; /* a simpler mesh on the same vertices, for draft shadows */
    size_t coarse_count;
    float coarse_error;
    fly_sides sides;
    bool is_mirrored;
} fly_gl_attributes;

typedef struct fly_gl_mesh {
    fly_mesh mesh; /* its arrays may be gone */
    float transform[12];
    fly_model_material material;
    fly_sides sides;
    bool is_textured, has_layers, is_glass, is_mirrored;
    GLuint vertex_array, buffers[6], maps[FLY_GL_MAP_SLOTS];
    size_t coarse_count; /* those triangles follow the others */
    fly_vec3 low, high;
} fly_gl_mesh;

typedef struct fly_gl_cached_texture {
    const fly_texture *source;
    GLuint texture;
} fly_gl_cached_texture;

/* Depth maps, each with the eye that it was last drawn from. */
typedef struct fly_gl_shadow_maps {
    GLuint texture;
    int side, layer_count;
    unsigned version;
    fly_gl_eye eyes[FLY_GL_MAPS];
} fly_gl_shadow_maps;

/* The last three are filled only for geometry that `has_layers`. */
enum { FLY_GL_GBUFFER_TEXTURES = 8 };

typedef struct fly_gl_gbuffer {
    GLuint buffers[FLY_GL_GBUFFER_TEXTURES], depth;
    GLuint raw, ambient_occlusion, visibilities; /* with one cell for `stride` pixels, across and down */
    int width, height, stride;
    bool has_layers;
    fly_gl_eye eye;
    unsigned version;
    bool is_farthest;
    float occlusion_range; /* of the cached ambient occlusion; 0 if there is none */
} fly_gl_gbuffer;

struct fly_gl {
    char device[128];
    GLuint programs[FLY_GL_PROGRAM_COUNT], framebuffer, no_vertices, eye_buffer, light_buffer;
    GLuint samplers[2][3][3]; /* by `is_nearest` and the two wraps */
    GLuint program;           /* in use */

    unsigned version; /* of the geometry */
    fly_gl_mesh *meshes;
    fly_gl_cached_texture *pictures;
    size_t mesh_count, picture_count, sphere_count;
    GLuint sphere_buffers[3], sphere_textures[3];
    fly_material sphere_material;
    bool has_sphere_normals, has_emission, has_glass;
    bool has_layers; /* a clearcoat, sheen, occlusion map, or reflectance that is not 0.04 times the specular factor */
    fly_vec3 low, high;
    fly_sphere bounds;
    fly_subject subject;
    float sphere_slack, coarse_error;

    fly_panorama *panorama; /* held, or NULL */
    GLuint panorama_texture;

    struct fly_gl_batch_state *batch_state;
};

/* helpers.c */
void fly_gl_use(fly_gl *gl, fly_gl_program program);
GLint fly_gl_uniform(const fly_gl *gl, const char *name);
fly_result fly_gl_check(fly_error *error);
void fly_gl_bind(int unit, GLenum target, GLuint texture);
void fly_gl_fill_buffer_texture(GLuint texture, GLuint buffer, GLenum format, const void *bytes, size_t size);

/* Makes it anew, unfiltered. */
void fly_gl_allocate(GLuint *texture, GLenum format, int width, int height);

/* Any texture may be 0. */
void fly_gl_draw_to(const fly_gl *gl, const GLuint *colors, int count, GLuint depth, int width, int height);

/* meshes.c. `attributes` and `sphere_colors` may be NULL. Unless `is_new`, lent meshes that are there already stay. */
fly_result fly_gl_upload(fly_gl *gl, const fly_geometry *geometry, const fly_gl_attributes *attributes,
                         const fly_vec3 *sphere_colors, bool is_new, fly_error *error);
void fly_gl_release_geometry(fly_gl *gl);

typedef enum fly_gl_pass {
    FLY_GL_SOLIDS,
    FLY_GL_FIRST_GLASS,
    FLY_GL_MORE_GLASS,
    FLY_GL_DEPTHS,
    FLY_GL_COARSE_DEPTHS
} fly_gl_pass;

void fly_gl_use_eye(const fly_gl *gl, const fly_gl_eye *eye);
void fly_gl_draw_geometry(fly_gl *gl, const fly_gl_eye *eye, fly_gl_pass pass);

/* gbuffer.c */
fly_gl_eye fly_gl_eye_of(const fly_gl *gl, const fly_camera *camera, int width, int height);

/* Fills the G-buffer. The opaque pass is skipped unless the eye or the geometry has changed. A glass pass peels one
 * layer: the farthest that is left if `is_farthest`, or else the nearest. */
void fly_gl_gbuffer_draw(fly_gl *gl, fly_gl_gbuffer *gbuffer, const fly_gl_eye *eye, fly_gl_pass pass, int stride,
                         bool is_farthest);
void fly_gl_gbuffer_occlude(fly_gl *gl, fly_gl_gbuffer *gbuffer, float occlusion_range, int rays);
void fly_gl_gbuffer_bind(const fly_gl *gl, const fly_gl_gbuffer *gbuffer);
void fly_gl_gbuffer_run_pass(fly_gl *gl, const fly_gl_gbuffer *gbuffer,
                             GLuint target); /* runs the present program on the pixels that hold geometry */
void fly_gl_gbuffer_run_filtered_pass(fly_gl *gl, const fly_gl_gbuffer *gbuffer,
                                      GLuint target); /* the same at one pixel in `stride`, then filtered */
void fly_gl_gbuffer_clear(fly_gl_gbuffer *gbuffer);

/* shadows.c: some lights at a time. */
typedef struct fly_gl_lighting {
    fly_gl_light lights[FLY_GL_LIGHTS];
    fly_gl_eye maps[FLY_GL_MAPS];
    int light_count, map_count;
} fly_gl_lighting;

/* `sharp` is where shadows matter most. False if there is no room for its maps. */
bool fly_gl_lighting_add(const fly_gl *gl, fly_gl_lighting *lighting, const fly_listed_light *light, fly_sphere sharp,
                         bool is_coarse);

/* Draws the maps that have changed, and makes the lights those that the shaders see. */
void fly_gl_lighting_prepare(fly_gl *gl, const fly_gl_lighting *lighting, fly_gl_shadow_maps *maps, int side,
                             bool is_coarse);
void fly_gl_lighting_use(const fly_gl *gl, const fly_gl_lighting *lighting, const fly_gl_shadow_maps *maps);

/* A sphere round what the camera looks at, where shadow maps should be finest. */
fly_sphere fly_gl_sharp_region(const fly_gl *gl, const fly_camera *camera);

void fly_gl_batch_state_destroy(struct fly_gl_batch_state *batch_state);

/* surround.c, for the program in use. The first of a picture's shading passes adds what is mirrored. */
void fly_gl_use_surround(fly_gl *gl, const fly_light_list *list, bool is_first);
void fly_gl_release_panorama(fly_gl *gl);

/* local_lights.c: the list must have some. `light` is the texture of the G-buffer's light so far. */
void fly_gl_add_local_lights(fly_gl *gl, const fly_light_list *list, const fly_gl_gbuffer *gbuffer, GLuint light);

#endif
