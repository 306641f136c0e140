/* Lights as the shaders have them, with their depth maps: one that holds the scene, a finer one before it where the
 * view is close, or a cube's six round a light that stands within the scene. */
#include "studio/render/gl/state.h"

#define CUBE_SLOPE 1.25f /* wider than a face, for soft edges */
#define WIDEST_SLOPE 2.2f

fly_sphere fly_gl_sharp_region(const fly_gl *gl, const fly_camera *camera)
{
    const float half =
        fly_camera_half_height(camera) * (camera->orthographic ? 1.0f : fly_distance(camera->position, camera->target));
    const fly_sphere seen = {camera->target, 1.2f * half * hypotf(1.0f, camera->aspect)};
    return seen.radius < 0.6f * gl->bounds.radius ? seen : gl->bounds;
}

static fly_gl_eye eye_along(fly_vec3 position, fly_vec3 ahead, bool is_perspective, float half, float near, float far)
{
    fly_vec3 right, down;
    fly_tangents(ahead, &right, &down);
    return (fly_gl_eye){
        {position, is_perspective}, {right, half}, {down, half}, {ahead, 0.0f}, {near, far, 0.0f, 0.0f}, {0}};
}

/* Its depths span the whole scene, since anything may cast a shadow into the region. The half width is infinite if the
 * light is too near to hold that in one map. */
static fly_gl_eye eye_on(const fly_gl *gl, const fly_placed_light *light, fly_sphere region)
{
    const float size = gl->bounds.radius;
    if (light->type == FLY_LIGHT_DIRECTIONAL) {
        const float height = fly_dot(fly_sub(gl->bounds.center, region.center), light->position) + 1.1f * size;
        return eye_along(fly_along(region.center, light->position, height), fly_scale(light->position, -1.0f), false,
                         region.radius, 0.0f, 2.2f * size);
    }
    const fly_vec3 ahead = fly_unit(fly_sub(region.center, light->position));
    const float distance = fly_distance(region.center, light->position),
                middle = fly_dot(fly_sub(gl->bounds.center, light->position), ahead);
    const float slope = distance > 1.1f * region.radius
                            ? region.radius / sqrtf(distance * distance - region.radius * region.radius)
                            : INFINITY;
    return eye_along(light->position, ahead, true, slope, fly_maxf(middle - 1.1f * size, 2e-3f * size),
                     middle + 1.1f * size);
}

static int plan_maps(const fly_gl *gl, const fly_placed_light *light, fly_sphere sharp, fly_gl_eye eyes[6])
{
    const float near = 2e-3f * gl->bounds.radius,
                far = fly_distance(light->position, gl->bounds.center) + 1.1f * gl->bounds.radius;
    const float cone =
        light->type == FLY_LIGHT_SPOT && light->cos_outer > 0.0f ? 1.1f * tanf(acosf(light->cos_outer)) : INFINITY;
    int count = sharp.radius < gl->bounds.radius;
    eyes[0] = eye_on(gl, light, sharp);
    eyes[count] = eye_on(gl, light, gl->bounds);
    if (cone < fly_minf(WIDEST_SLOPE, eyes[count].right.w)) {
        eyes[0] = eye_along(light->position, light->aim, true, cone, near, far);
        return 1;
    }
    if (light->type == FLY_LIGHT_DIRECTIONAL || fly_maxf(eyes[0].right.w, eyes[count].right.w) < WIDEST_SLOPE) {
        return count + 1;
    }
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        eyes[face] =
            eye_along(light->position, fly_scale(fly_v3(axis == 0, axis == 1, axis == 2), face % 2 ? -1.0f : 1.0f),
                      true, CUBE_SLOPE, near, far);
    }
    return 6;
}

bool fly_gl_lighting_add(const fly_gl *gl, fly_gl_lighting *lighting, const fly_listed_light *listed, fly_sphere sharp,
                         bool is_coarse)
{
    const fly_placed_light *light = &listed->light;
    fly_gl_eye eyes[6];
    const int count = light->casts_shadows && light->type != FLY_LIGHT_AMBIENT ? plan_maps(gl, light, sharp, eyes) : 0;
    if (lighting->map_count + count > FLY_GL_MAPS || lighting->light_count == FLY_GL_LIGHTS) {
        return false;
    }
    const float distance = fly_distance(light->position, listed->subject);
    lighting->lights[lighting->light_count++] =
        (fly_gl_light){{light->position, (float)light->type},
                       {light->power, light->spread},
                       {light->aim, light->spread * distance},
                       {light->cos_inner, light->cos_outer, listed->is_on_cast, listed->is_on_level},
                       lighting->map_count,
                       count,
                       0,
                       (light->bounces && light->type != FLY_LIGHT_SPOT) + 2 * light->is_in_surround};
    for (int i = 0; i < count; i++) {
        eyes[i].range[2] =
            fly_minf(sharp.radius,
                     light->type == FLY_LIGHT_DIRECTIONAL ? INFINITY : fly_maxf(0.6f * distance, 0.1f * sharp.radius));
        eyes[i].range[3] = gl->sphere_slack + (is_coarse ? gl->coarse_error : 0.0f);
        lighting->maps[lighting->map_count++] = eyes[i];
    }
    return true;
}

static void grow(fly_gl_shadow_maps *maps, int side, int layer_count)
{
    glDeleteTextures(1, &maps->texture);
    *maps = (fly_gl_shadow_maps){.side = side, .layer_count = layer_count};
    glGenTextures(1, &maps->texture);
    fly_gl_bind(FLY_UNIT_DEPTH_MAPS, GL_TEXTURE_2D_ARRAY, maps->texture);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, side, side, layer_count, 0, GL_DEPTH_COMPONENT,
                 GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void fly_gl_lighting_prepare(fly_gl *gl, const fly_gl_lighting *lighting, fly_gl_shadow_maps *maps, int side,
                             bool is_coarse)
{
    if (lighting->map_count > 0 && (maps->side != side || maps->layer_count < lighting->map_count)) {
        grow(maps, side, lighting->map_count);
    }
    for (int i = 0; i < FLY_GL_MAPS; i++) {
        maps->eyes[i] = maps->version == gl->version ? maps->eyes[i] : (fly_gl_eye){0};
        if (i < lighting->map_count && !fly_gl_eyes_equal(&maps->eyes[i], &lighting->maps[i])) {
            maps->eyes[i] = lighting->maps[i];
            fly_gl_draw_to(gl, NULL, 0, 0, side, side);
            glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps->texture, 0, i);
            glDepthMask(GL_TRUE);
            glDepthFunc(GL_LESS);
            glClearBufferfv(GL_DEPTH, 0, &(float){1.0f});
            fly_gl_draw_geometry(gl, &maps->eyes[i], is_coarse ? FLY_GL_COARSE_DEPTHS : FLY_GL_DEPTHS);
        }
    }
    maps->version = gl->version;
    glBindBufferBase(GL_UNIFORM_BUFFER, 1, gl->light_buffer);
    glBufferData(GL_UNIFORM_BUFFER, offsetof(fly_gl_lighting, light_count), lighting, GL_STREAM_DRAW);
}

void fly_gl_lighting_use(const fly_gl *gl, const fly_gl_lighting *lighting, const fly_gl_shadow_maps *maps)
{
    fly_gl_bind(FLY_UNIT_DEPTH_MAPS, GL_TEXTURE_2D_ARRAY, maps->texture);
    glUniform1i(fly_gl_uniform(gl, "light_count"), lighting->light_count);
    glUniform1f(fly_gl_uniform(gl, "map_side"), (float)maps->side);
}
