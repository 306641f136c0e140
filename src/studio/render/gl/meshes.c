/* Geometry on the device, and drawing it from any eye. */
#include "core/shading/reflectance.h"
#include "core/surface/mesh.h"
#include "studio/render/gl/state.h"

#include <stdlib.h>
#include <string.h>

enum { POSITIONS, NORMALS, COLORS, UVS, INDICES = UVS + 2 };

static GLuint upload_picture(const fly_texture *source)
{
    GLint largest;
    GLuint texture;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    glGenTextures(1, &texture);
    fly_gl_bind(FLY_UNIT_LIGHT, GL_TEXTURE_2D, texture);
    GLint count = 0;
    for (const struct fly_texture_level *level = source->levels; level < source->levels + source->level_count;
         level++) {
        if (fly_maxi(level->width, level->height) <= largest) {
            glTexImage2D(GL_TEXTURE_2D, count++, GL_RGBA8, level->width, level->height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                         level->texels);
        }
    }
    return texture;
}

/* 0 without memory. */
static GLuint picture_for(fly_gl *gl, const fly_texture *source)
{
    for (size_t i = 0; i < gl->picture_count; i++) {
        if (gl->pictures[i].source == source) {
            return gl->pictures[i].texture;
        }
    }
    fly_gl_cached_texture *pictures = realloc(gl->pictures, (gl->picture_count + 1) * sizeof *pictures);
    if (!pictures) {
        return 0;
    }
    gl->pictures = pictures;
    pictures[gl->picture_count] = (fly_gl_cached_texture){source, upload_picture(source)};
    return pictures[gl->picture_count++].texture;
}

static void upload_attribute(const fly_gl_mesh *uploaded, GLuint index, const float *values, int width, size_t stride)
{
    stride = stride ? stride : (size_t)width * sizeof(float);
    glDisableVertexAttribArray(index);
    if (values && uploaded->mesh.vertex_count > 0) {
        glBindBuffer(GL_ARRAY_BUFFER, uploaded->buffers[index]);
        glBufferData(GL_ARRAY_BUFFER,
                     (GLsizeiptr)((uploaded->mesh.vertex_count - 1) * stride + (size_t)width * sizeof(float)), values,
                     GL_STATIC_DRAW);
        glVertexAttribPointer(index, width, GL_FLOAT, GL_FALSE, (GLsizei)stride, NULL);
        glEnableVertexAttribArray(index);
    }
}

static bool has_layers(const fly_material *material)
{
    return material->clearcoat > 0.0f || fly_largest(material->sheen) > 0.0f || material->occlusion > 0.0f ||
           fly_ior_of(material) != 1.5f || fly_length(material->specular_offset) > 0.0f;
}

static void apply_attributes(fly_gl *gl, fly_gl_mesh *uploaded, const fly_gl_attributes *attributes)
{
    uploaded->material = attributes->material ? *attributes->material : (fly_model_material){0};
    uploaded->is_glass = uploaded->material.alpha_mode == FLY_BLENDED || uploaded->material.factors.transmission > 0.0f;
    uploaded->is_textured = attributes->colors || uploaded->is_glass || uploaded->material.alpha_mode != FLY_OPAQUE;
    uploaded->has_layers = false;
    for (int slot = 0; slot < FLY_GL_MAP_SLOTS; slot++) {
        const fly_map *map = &uploaded->material.maps[slot];
        uploaded->maps[slot] = map->texture && attributes->uvs[map->uv_set] ? picture_for(gl, map->texture) : 0;
        uploaded->is_textured |= uploaded->maps[slot] != 0;
        uploaded->has_layers |= uploaded->maps[slot] != 0 && slot >= FLY_OCCLUSION_MAP;
    }
    upload_attribute(uploaded, COLORS, attributes->colors, 4, 0);
    upload_attribute(uploaded, UVS, attributes->uvs[0], 2, 0);
    upload_attribute(uploaded, UVS + 1, attributes->uvs[1], 2, 0);
    const size_t size = 3 * sizeof(uint32_t), count = uploaded->mesh.triangle_count;
    uploaded->coarse_count = attributes->coarse_count;
    gl->coarse_error = fly_maxf(gl->coarse_error, attributes->coarse_error);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, uploaded->buffers[INDICES]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)((count + uploaded->coarse_count) * size), NULL, GL_STATIC_DRAW);
    glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, 0, (GLsizeiptr)(count * size), uploaded->mesh.indices);
    glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, (GLintptr)(count * size), (GLsizeiptr)(uploaded->coarse_count * size),
                    attributes->coarse_indices);
}

static void upload_mesh(fly_gl *gl, fly_gl_mesh *uploaded, const fly_mesh *mesh, const fly_gl_attributes *attributes)
{
    const bool is_same = uploaded->vertex_array && uploaded->mesh.indices == mesh->indices &&
                         uploaded->mesh.vertex_count == mesh->vertex_count;
    if (is_same && mesh->is_lent) {
        return;
    }
    if (!uploaded->vertex_array) {
        glGenVertexArrays(1, &uploaded->vertex_array);
        glGenBuffers(FLY_COUNT(uploaded->buffers), uploaded->buffers);
    }
    uploaded->mesh = *mesh;
    uploaded->sides = attributes->sides;
    uploaded->is_mirrored = attributes->is_mirrored;
    memcpy(uploaded->transform,
           mesh->transform ? mesh->transform : (const float[12]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
           sizeof uploaded->transform);
    glBindVertexArray(uploaded->vertex_array);
    upload_attribute(uploaded, POSITIONS, mesh->positions, 3, mesh->position_stride);
    upload_attribute(uploaded, NORMALS, mesh->normals, 3, mesh->normal_stride);
    if (!is_same || !uploaded->coarse_count) {
        apply_attributes(gl, uploaded, attributes);
    }
    uploaded->low = fly_splat(INFINITY), uploaded->high = fly_splat(-INFINITY);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        uploaded->low = fly_min3(uploaded->low, fly_mesh_vertex(mesh, v));
        uploaded->high = fly_max3(uploaded->high, fly_mesh_vertex(mesh, v));
    }
}

/* False without memory. */
static bool upload_spheres(fly_gl *gl, const fly_geometry *geometry, const fly_vec3 *colors)
{
    const size_t count = gl->sphere_count = geometry->sphere_count;
    fly_vec4 *padded = malloc((count + 1) * sizeof *padded);
    for (int k = 1; padded && count > 0 && k < 3; k++) {
        for (size_t i = 0; i < count; i++) {
            padded[i] = (fly_vec4){k == 1                     ? colors ? colors[i] : fly_splat(1.0f)
                                                       : geometry->sphere_normals ? geometry->sphere_normals[i]
                                                              : fly_splat(0.0f),
                                   0.0f};
        }
        fly_gl_fill_buffer_texture(gl->sphere_textures[k], gl->sphere_buffers[k], GL_RGBA32F, padded,
                                   count * sizeof *padded);
    }
    fly_gl_fill_buffer_texture(gl->sphere_textures[0], gl->sphere_buffers[0], GL_RGBA32F, geometry->spheres,
                               count * sizeof *geometry->spheres);
    gl->sphere_material = geometry->sphere_material;
    gl->sphere_material.color = colors ? fly_splat(1.0f) : geometry->sphere_material.color;
    gl->has_sphere_normals = geometry->sphere_normals != NULL;
    gl->sphere_slack = 0.0f;
    for (const fly_sphere *sphere = geometry->spheres; count > 0 && sphere < geometry->spheres + count; sphere++) {
        gl->low = fly_min3(gl->low, fly_sub(sphere->center, fly_splat(sphere->radius)));
        gl->high = fly_max3(gl->high, fly_add(sphere->center, fly_splat(sphere->radius)));
        gl->sphere_slack +=
            gl->has_sphere_normals ? 1.2f * sphere->radius / (float)count : 0.0f; /* above a cloud's bumps */
    }
    const bool has_memory = padded != NULL;
    free(padded);
    return has_memory;
}

/* Depth maps are sharpest on the least sphere. Lent meshes are not read again, but lie within the last one. */
static fly_sphere bounds_of(const fly_gl *gl, const fly_geometry *geometry, bool is_new)
{
    const fly_vec3 center = fly_mix(gl->low, gl->high, 0.5f);
    float radius = 1e-20f;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const fly_mesh *mesh = &geometry->meshes[m];
        const bool is_known = mesh->is_lent && !is_new;
        radius = fly_maxf(radius, is_known ? gl->bounds.radius + fly_distance(center, gl->bounds.center) : 0.0f);
        for (size_t v = 0; !is_known && v < mesh->vertex_count; v++) {
            radius = fly_maxf(radius, fly_distance(center, fly_mesh_vertex(mesh, v)));
        }
    }
    for (size_t i = 0; i < geometry->sphere_count; i++) {
        radius = fly_maxf(radius, fly_distance(center, geometry->spheres[i].center) + geometry->spheres[i].radius);
    }
    return (fly_sphere){center, fly_minf(radius, 0.5f * fly_distance(gl->low, gl->high) + 1e-20f)};
}

void fly_gl_release_geometry(fly_gl *gl)
{
    for (size_t m = 0; m < gl->mesh_count; m++) {
        glDeleteVertexArrays(1, &gl->meshes[m].vertex_array);
        glDeleteBuffers(FLY_COUNT(gl->meshes[m].buffers), gl->meshes[m].buffers);
    }
    for (size_t i = 0; i < gl->picture_count; i++) {
        glDeleteTextures(1, &gl->pictures[i].texture);
    }
    free(gl->meshes);
    free(gl->pictures);
    gl->meshes = NULL, gl->pictures = NULL;
    gl->mesh_count = gl->picture_count = gl->sphere_count = 0;
    gl->coarse_error = 0.0f;
}

fly_result fly_gl_upload(fly_gl *gl, const fly_geometry *geometry, const fly_gl_attributes *attributes,
                         const fly_vec3 *sphere_colors, bool is_new, fly_error *error)
{
    if (is_new || gl->mesh_count != geometry->mesh_count) {
        fly_gl_release_geometry(gl);
        if (!(gl->meshes = calloc(geometry->mesh_count + 1, sizeof *gl->meshes))) {
            return fly_no_memory(error);
        }
    }
    gl->version++;
    gl->mesh_count = geometry->mesh_count;
    gl->subject = is_new || gl->subject.kind != FLY_SUBJECT_ROOM ? geometry->subject : gl->subject;
    gl->low = fly_splat(INFINITY), gl->high = fly_splat(-INFINITY);
    gl->has_glass = false;
    gl->has_layers = geometry->sphere_count > 0 && has_layers(&geometry->sphere_material);
    gl->has_emission = geometry->sphere_count > 0 && fly_largest(geometry->sphere_material.emission) > 0.0f;
    for (size_t m = 0; m < gl->mesh_count; m++) {
        fly_gl_mesh *uploaded = &gl->meshes[m];
        upload_mesh(gl, uploaded, &geometry->meshes[m], attributes ? &attributes[m] : &(fly_gl_attributes){0});
        gl->low = fly_min3(gl->low, uploaded->low), gl->high = fly_max3(gl->high, uploaded->high);
        gl->has_layers |= uploaded->has_layers || has_layers(&uploaded->mesh.material);
        gl->has_glass |= uploaded->is_glass;
        gl->has_emission |= fly_largest(uploaded->mesh.material.emission) > 0.0f;
    }
    if (!upload_spheres(gl, geometry, sphere_colors)) {
        return fly_no_memory(error);
    }
    gl->bounds = bounds_of(gl, geometry, is_new);
    return fly_gl_check(error);
}

fly_result fly_gl_set_geometry(fly_gl *gl, const fly_geometry *geometry, fly_error *error)
{
    const fly_camera any = {{0, 0, 1}, {0, 0, 0}, {0, 1, 0}, 30.0f, .aspect = 1.0f};
    fly_result result = fly_space_create(geometry, &any, (fly_workers){0}, &(fly_space){0}, error);
    for (size_t m = 0; result == FLY_OK && m < geometry->mesh_count; m++) {
        const fly_mesh *mesh = &geometry->meshes[m];
        result = mesh->triangle_count > 0 &&
                         fly_greatest_index(mesh->indices, 3 * mesh->triangle_count) >= mesh->vertex_count
                     ? fly_fail(error, FLY_ERROR_GEOMETRY, "an index is out of range")
                     : FLY_OK;
    }
    return result == FLY_OK ? fly_gl_upload(gl, geometry, NULL, NULL, true, error) : result;
}

static void set_material(const fly_gl *gl, const fly_material *material, bool is_level)
{
    glUniform4f(fly_gl_uniform(gl, "material_color"), material->color.x, material->color.y, material->color.z,
                material->metallic);
    glUniform4f(fly_gl_uniform(gl, "material_emission"), material->emission.x, material->emission.y,
                material->emission.z, 0.0f);
    glUniform4f(fly_gl_uniform(gl, "material_parameters"), material->roughness, material->specular, is_level,
                material->occlusion);
    const fly_vec3 reflectance = fly_unclamped_reflectance(material);
    glUniform4f(fly_gl_uniform(gl, "material_reflectance"), reflectance.x, reflectance.y, reflectance.z, 0.0f);
    glUniform4f(fly_gl_uniform(gl, "material_sheen"), material->sheen.x, material->sheen.y, material->sheen.z,
                material->sheen_roughness);
    glUniform2f(fly_gl_uniform(gl, "material_clearcoat"), material->clearcoat, material->clearcoat_roughness);
}

static void set_textures(const fly_gl *gl, const fly_gl_mesh *uploaded)
{
    const fly_model_material *material = &uploaded->material;
    fly_vec4 rows[FLY_GL_MAP_SLOTS][2];
    for (int slot = 0; slot < FLY_GL_MAP_SLOTS; slot++) {
        const fly_map *map = &material->maps[slot];
        rows[slot][0] = (fly_vec4){fly_load3(map->transform[0]), uploaded->maps[slot] ? (float)map->uv_set : -1.0f};
        rows[slot][1] = (fly_vec4){fly_load3(map->transform[1]), 0.0f};
        fly_gl_bind(FLY_UNIT_MAPS + slot, GL_TEXTURE_2D, uploaded->maps[slot]);
        glBindSampler((GLuint)(FLY_UNIT_MAPS + slot), gl->samplers[map->is_nearest][map->wrap[0]][map->wrap[1]]);
    }
    const float cutoff = material->alpha_mode == FLY_BLENDED  ? -1.0f - (float)material->is_veil
                         : material->alpha_mode == FLY_MASKED ? material->alpha_cutoff
                                                              : 0.0f;
    const bool has_channel = uploaded->maps[FLY_ALPHA_MAP] && material->maps[FLY_ALPHA_MAP].texture->has_alpha;
    glUniform4fv(fly_gl_uniform(gl, "map_rows"), 2 * FLY_GL_MAP_SLOTS, (const float *)rows);
    glUniform4f(fly_gl_uniform(gl, "opacity"), material->alpha, cutoff, material->factors.transmission,
                has_channel ? 3.0f : 0.0f);
    glUniform3f(fly_gl_uniform(gl, "layer_maps"), uploaded->has_layers, material->occlusion_strength,
                material->clearcoat_normal_scale);
    /* Light crosses two faces of a solid, so each takes half the thickness. */
    const fly_vec3 tint =
        fly_attenuation(material, fly_minf(0.5f * material->thickness, 0.5f * material->attenuation_distance));
    glUniform4f(fly_gl_uniform(gl, "tint"), tint.x, tint.y, tint.z, material->normal_scale);
}

static bool is_in_view(const fly_gl_eye *eye, const fly_gl_mesh *uploaded)
{
    const fly_vec3 offset = fly_sub(fly_mix(uploaded->low, uploaded->high, 0.5f), eye->eye.xyz);
    const float radius = 0.5f * fly_distance(uploaded->low, uploaded->high),
                depth = eye->eye.w > 0.0f ? fly_dot(offset, eye->ahead.xyz) + radius : 1.0f;
    return fabsf(fly_dot(offset, eye->right.xyz)) < (eye->right.w + fabsf(eye->shift[0])) * depth + radius &&
           fabsf(fly_dot(offset, eye->down.xyz)) < (eye->down.w + fabsf(eye->shift[1])) * depth + radius &&
           depth > 0.0f;
}

static void draw_meshes(fly_gl *gl, const fly_gl_eye *eye, fly_gl_pass pass, bool is_textured)
{
    const bool is_depth = pass >= FLY_GL_DEPTHS;
    fly_gl_use(gl, (fly_gl_program)((is_depth ? FLY_GL_PLAIN_SHADOW : FLY_GL_PLAIN_MESH) + is_textured));
    glUniform1i(fly_gl_uniform(gl, "peeling"), is_depth ? 0 : (int)pass);
    const GLint transform = fly_gl_uniform(gl, "transform");
    for (const fly_gl_mesh *uploaded = gl->meshes; uploaded < gl->meshes + gl->mesh_count; uploaded++) {
        const bool has_holes = uploaded->is_glass || uploaded->material.alpha_mode != FLY_OPAQUE,
                   is_coarse = pass == FLY_GL_COARSE_DEPTHS && uploaded->coarse_count > 0;
        if ((is_depth ? has_holes : uploaded->is_textured) != is_textured ||
            (!is_depth && uploaded->is_glass != (pass != FLY_GL_SOLIDS)) || (is_depth && uploaded->sides == FLY_HULL) ||
            !is_in_view(eye, uploaded)) {
            continue;
        }
        if (is_textured) {
            set_textures(gl, uploaded);
        }
        if (!is_depth) {
            set_material(gl, &uploaded->mesh.material, uploaded->mesh.is_scenery);
            glFrontFace(uploaded->is_mirrored ? GL_CCW : GL_CW); /* rows run downwards */
            (uploaded->sides == FLY_TWO_SIDED ? glDisable : glEnable)(GL_CULL_FACE);
        }
        glUniformMatrix3x4fv(transform, 1, GL_FALSE, uploaded->transform);
        glBindVertexArray(uploaded->vertex_array);
        glVertexAttrib3f(NORMALS, 0.0f, 0.0f, 0.0f);
        glVertexAttrib4f(COLORS, 1.0f, 1.0f, 1.0f, 1.0f);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer. */
        const void *first = (const void *)(is_coarse ? 3 * sizeof(uint32_t) * uploaded->mesh.triangle_count : 0);
        glDrawElements(GL_TRIANGLES,
                       (GLsizei)(3 * (is_coarse ? uploaded->coarse_count : uploaded->mesh.triangle_count)),
                       GL_UNSIGNED_INT, first);
    }
    glDisable(GL_CULL_FACE);
}

void fly_gl_use_eye(const fly_gl *gl, const fly_gl_eye *eye)
{
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, gl->eye_buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof *eye, eye, GL_STREAM_DRAW);
}

void fly_gl_draw_geometry(fly_gl *gl, const fly_gl_eye *eye, fly_gl_pass pass)
{
    fly_gl_use_eye(gl, eye);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    draw_meshes(gl, eye, pass, false);
    draw_meshes(gl, eye, pass, true);
    glBindVertexArray(gl->no_vertices);
    if (gl->sphere_count > 0 && (pass == FLY_GL_SOLIDS || pass >= FLY_GL_DEPTHS)) {
        fly_gl_use(gl, pass == FLY_GL_SOLIDS ? FLY_GL_SPHERES : FLY_GL_SPHERE_SHADOW);
        for (int k = 0; k < 3; k++) {
            fly_gl_bind(FLY_UNIT_SPHERES + k, GL_TEXTURE_BUFFER, gl->sphere_textures[k]);
        }
        set_material(gl, &gl->sphere_material, true);
        glUniform1i(fly_gl_uniform(gl, "has_normals"), gl->has_sphere_normals);
        glDrawArrays(GL_TRIANGLES, 0, (GLsizei)(3 * gl->sphere_count));
    }
}
