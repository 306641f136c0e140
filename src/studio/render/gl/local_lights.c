/* Local lights (firefly/local_lights.h), as one pass over the light that the others have left. */
#include "firefly/local_lights.h"
#include "core/shading/lattice.h"
#include "studio/render/gl/state.h"

#include <stdlib.h>

enum { SLABS = FLY_BLOCK / 4 };

/* Four weights make a texel, and each four have a slab of the texture, so that the driver interpolates them. */
static bool upload(const fly_local_lights *local, GLuint texture)
{
    const size_t count = fly_lattice_node_count(local->size);
    float(*texels)[4] = malloc(SLABS * count * sizeof *texels);
    for (size_t i = 0; texels && i < SLABS * count; i++) {
        memcpy(texels[i], (const float *)&local->weights[i % count] + 4 * (i / count), sizeof texels[i]);
    }
    fly_gl_bind(FLY_UNIT_LOCAL_WEIGHTS, GL_TEXTURE_3D, texture);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA32F, local->size[0], local->size[1], SLABS * local->size[2], 0, GL_RGBA,
                 GL_FLOAT, texels);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    free(texels);
    return texels != NULL;
}

void fly_gl_add_local_lights(fly_gl *gl, const fly_light_list *list, const fly_gl_gbuffer *gbuffer, GLuint light)
{
    const fly_local_lights *local = list->local;
    const fly_vec3 origin = fly_along(list->space.center, local->origin, list->space.radius);
    fly_vec3 axes[3];
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = fly_scale(local->axes[axis], 1.0f / (local->spacing * list->space.radius));
    }
    GLuint texture;
    glGenTextures(1, &texture);
    if (upload(local, texture)) {
        fly_gl_use(gl, FLY_GL_LOCAL);
        glUniform3fv(fly_gl_uniform(gl, "origin"), 1, &origin.x);
        glUniformMatrix3fv(fly_gl_uniform(gl, "to_lattice"), 1, GL_TRUE, &axes->x);
        glUniform3fv(fly_gl_uniform(gl, "directions"), FLY_LOCAL_LIGHTS, &local->directions->x);
        glUniform1f(fly_gl_uniform(gl, "intensity"), local->intensity);
        glUniform1i(fly_gl_uniform(gl, "tone"), (int)list->tone);
        glUniform1i(fly_gl_uniform(gl, "stride"), gbuffer->stride);
        glUniform1i(fly_gl_uniform(gl, "has_ambient_occlusion"),
                    gbuffer->occlusion_range > 0.0f && list->occlusion_range > 0.0f);
        glBlendFunc(GL_ONE, GL_SRC_ALPHA);
        glEnable(GL_BLEND);
        fly_gl_gbuffer_run_pass(gl, gbuffer, light);
        glDisable(GL_BLEND);
    }
    glDeleteTextures(1, &texture);
}
