/* Creates and destroys the renderer, with its programs and samplers. */
#include "core/shading/surround_state.h"
#include "studio/render/gl/state.h"

#include "shaders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *defines, *common, *main;
} sources[FLY_GL_PROGRAM_COUNT] = {
    {"", store_glsl, mesh_glsl},
    {"#define TEXTURED\n", store_glsl, mesh_glsl},
    {"", store_glsl, spheres_glsl},
    {"#define SHADOW\n", "", mesh_glsl},
    {"#define SHADOW\n#define TEXTURED\n", "", mesh_glsl},
    {"#define SHADOW\n", "", spheres_glsl},
    {"#define OCCLUDE\n", light_glsl, screen_glsl},
    {"#define SHADOWS\n", light_glsl, screen_glsl},
    {"#define FILTER\n", light_glsl, screen_glsl},
    {"#define SHADE\n", light_glsl, screen_glsl},
    {"", light_glsl, local_glsl},
    {"#define TONE\n", light_glsl, screen_glsl},
    {"#define RESOLVE\n", light_glsl, screen_glsl},
    {"", light_glsl, candidates_glsl},
};

static const struct {
    const char *name;
    int unit;
} samplers[] = {
    {"last_layer", FLY_UNIT_LAST_LAYER},
    {"spheres", FLY_UNIT_SPHERES},
    {"sphere_colors", FLY_UNIT_SPHERES + 1},
    {"sphere_normals", FLY_UNIT_SPHERES + 2},
    {"shapes", FLY_UNIT_GBUFFER},
    {"colors", FLY_UNIT_GBUFFER + 1},
    {"parameters", FLY_UNIT_GBUFFER + 2},
    {"emissions", FLY_UNIT_GBUFFER + 3},
    {"transmittances", FLY_UNIT_GBUFFER + 4},
    {"sheens", FLY_UNIT_GBUFFER + 5},
    {"reflectances", FLY_UNIT_GBUFFER + 6},
    {"clearcoats", FLY_UNIT_GBUFFER + 7},
    {"ambient_occlusion", FLY_UNIT_AMBIENT_OCCLUSION},
    {"visibilities", FLY_UNIT_VISIBILITIES},
    {"depth_maps", FLY_UNIT_DEPTH_MAPS},
    {"light", FLY_UNIT_LIGHT},
    {"local_weights", FLY_UNIT_LOCAL_WEIGHTS},
    {"panorama", FLY_UNIT_PANORAMA},
    {"places", FLY_UNIT_PLACES},
    {"sky", FLY_UNIT_SKY},
};

static bool attach(GLuint program, GLenum stage, int source, fly_error *error)
{
    char sizes[128], log[800];
    snprintf(sizes, sizeof sizes,
             "#define MOST_LIGHTS %d\n#define MOST_MAPS %d\n#define BAND_WIDTH %d\n#define MOST_PANELS %d\n",
             FLY_GL_LIGHTS, FLY_GL_MAPS, FLY_GL_BAND_WIDTH, FLY_MAX_PANELS);
    const char *parts[] = {prelude_glsl,
                           sizes,
                           stage == GL_VERTEX_SHADER ? "#define VERTEX\n" : "",
                           sources[source].defines,
                           appearance_h,
                           local_model_h,
                           surround_formulas_h,
                           sources[source].common,
                           source == FLY_GL_SHADE ? surround_glsl : "",
                           sources[source].main};
    GLuint shader = glCreateShader(stage);
    GLint is_compiled;
    glShaderSource(shader, FLY_COUNT(parts), parts, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fly_error_set(error, FLY_ERROR_DEVICE, "the OpenGL driver refuses shader %d: %s", source, log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return is_compiled;
}

static bool build_program(fly_gl *gl, int source, fly_error *error)
{
    const GLuint program = gl->programs[source] = glCreateProgram();
    if (!attach(program, GL_VERTEX_SHADER, source, error) || !attach(program, GL_FRAGMENT_SHADER, source, error)) {
        return false;
    }
    GLint is_linked;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[800];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fly_error_set(error, FLY_ERROR_DEVICE, "the OpenGL driver cannot link shader %d: %s", source, log);
        return false;
    }
    fly_gl_use(gl, (fly_gl_program)source);
    for (size_t i = 0; i < FLY_COUNT(samplers); i++) {
        glUniform1i(fly_gl_uniform(gl, samplers[i].name), samplers[i].unit);
    }
    GLint units[FLY_GL_MAP_SLOTS];
    for (int slot = 0; slot < FLY_GL_MAP_SLOTS; slot++) {
        units[slot] = FLY_UNIT_MAPS + slot;
    }
    glUniform1iv(fly_gl_uniform(gl, "maps"), FLY_GL_MAP_SLOTS, units);
    for (GLuint binding = 0; binding < 2; binding++) {
        const GLuint block = glGetUniformBlockIndex(program, binding ? "Lights" : "Eye");
        if (block != GL_INVALID_INDEX) {
            glUniformBlockBinding(program, block, binding);
        }
    }
    return true;
}

static void make_samplers(fly_gl *gl)
{
    static const GLint wraps[] = {
        [FLY_REPEAT] = GL_REPEAT, [FLY_CLAMP] = GL_CLAMP_TO_EDGE, [FLY_MIRROR] = GL_MIRRORED_REPEAT};
    for (int i = 0; i < 18; i++) {
        GLuint *sampler = &gl->samplers[i / 9][i / 3 % 3][i % 3];
        glGenSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[i / 3 % 3]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[i % 3]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER,
                            fly_gl_is_software(gl) ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, i / 9 ? GL_NEAREST : GL_LINEAR);
        glSamplerParameterf(*sampler, GL_TEXTURE_LOD_BIAS, -0.5f);
    }
}

fly_gl *fly_gl_create(fly_error *error)
{
    fly_gl *gl = calloc(1, sizeof *gl);
    if (!gl) {
        fly_no_memory(error);
        return NULL;
    }
    snprintf(gl->device, sizeof gl->device, "%s", (const char *)glGetString(GL_RENDERER));
    glGenFramebuffers(1, &gl->framebuffer);
    glGenVertexArrays(1, &gl->no_vertices);
    glGenBuffers(1, &gl->eye_buffer);
    glGenBuffers(1, &gl->light_buffer);
    glGenBuffers(3, gl->sphere_buffers);
    glGenTextures(3, gl->sphere_textures);
    make_samplers(gl);
    for (int i = 0; i < FLY_GL_PROGRAM_COUNT; i++) {
        if (!build_program(gl, i, error)) {
            fly_gl_destroy(gl);
            return NULL;
        }
    }
    return gl;
}

void fly_gl_destroy(fly_gl *gl)
{
    if (!gl) {
        return;
    }
    fly_gl_release_geometry(gl);
    fly_gl_release_panorama(gl);
    fly_gl_batch_state_destroy(gl->batch_state);
    glUseProgram(0);
    for (int i = 0; i < FLY_GL_PROGRAM_COUNT; i++) {
        glDeleteProgram(gl->programs[i]);
    }
    glDeleteSamplers(18, (const GLuint *)gl->samplers);
    glDeleteTextures(3, gl->sphere_textures);
    glDeleteBuffers(3, gl->sphere_buffers);
    glDeleteBuffers(2, (const GLuint[]){gl->eye_buffer, gl->light_buffer});
    glDeleteVertexArrays(1, &gl->no_vertices);
    glDeleteFramebuffers(1, &gl->framebuffer);
    free(gl);
}
