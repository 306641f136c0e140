/* Hands the shading pass the studio that glossy surfaces mirror, and the shape of the ambient light. */
#include "studio/render/surround.h"
#include "core/shading/panorama.h"
#include "studio/render/gl/state.h"

/* The renderer holds the one that is on the device, so that no other can take its address. */
static void upload_panorama(fly_gl *gl, fly_panorama *panorama)
{
    fly_gl_release_panorama(gl);
    atomic_fetch_add(&panorama->references, 1);
    gl->panorama = panorama;
    glGenTextures(1, &gl->panorama_texture);
    fly_gl_bind(FLY_UNIT_PANORAMA, GL_TEXTURE_2D, gl->panorama_texture);
    for (int level = 0; level < panorama->level_count; level++) {
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGB32F, panorama->width >> level, panorama->width / 2 >> level, 0, GL_RGB,
                     GL_FLOAT, panorama->levels[level]);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, panorama->level_count - 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void fly_gl_release_panorama(fly_gl *gl)
{
    glDeleteTextures(1, &gl->panorama_texture);
    fly_panorama_release(gl->panorama);
    gl->panorama = NULL, gl->panorama_texture = 0;
}

/* All ambient light is shaded at once, with the mean of its shapes. */
static void use_sky_shape(const fly_gl *gl, const fly_light_list *list)
{
    fly_vec3 sums[4] = {0};
    float total = 1e-20f;
    for (size_t i = 0; i < list->count; i++) {
        const fly_placed_light *light = &list->lights[i].light;
        const float weight = light->type == FLY_LIGHT_AMBIENT ? fly_luminance(light->power) : 0.0f;
        total += weight;
        for (int k = 0; k < 4; k++) {
            sums[k] = fly_mix(sums[k], k < 3 ? light->shape.bend[k] : light->shape.slope, weight / total);
        }
    }
    glUniformMatrix3fv(fly_gl_uniform(gl, "sky_bend"), 1, GL_FALSE, &sums->x);
    glUniform3fv(fly_gl_uniform(gl, "sky_slope"), 1, &sums[3].x);
}

void fly_gl_use_surround(fly_gl *gl, const fly_light_list *list, bool is_first)
{
    fly_surround surround;
    const bool has_surround = fly_list_surround(list, &surround);
    glUniform1i(fly_gl_uniform(gl, "has_surround"), has_surround);
    glUniform1i(fly_gl_uniform(gl, "adds_surround"), has_surround && is_first);
    use_sky_shape(gl, list);
    if (!has_surround || !is_first) {
        return;
    }
    fly_vec4 panels[FLY_MAX_PANELS][5] = {0};
    for (int i = 0; i < surround.panel_count; i++) {
        const fly_panel *panel = &surround.panels[i];
        memcpy(panels[i],
               (const fly_vec4[5]){{panel->center, panel->opacity},
                                   {panel->across, panel->half_width},
                                   {panel->along, panel->half_length},
                                   {panel->away, panel->feather},
                                   {panel->radiance, panel->grade}},
               sizeof panels[i]);
    }
    if (surround.panorama && surround.panorama != gl->panorama) {
        upload_panorama(gl, (fly_panorama *)surround.panorama);
    }
    const fly_vec4 sky[4] = {{surround.uniform, 0.0f},
                             {surround.horizon, surround.above},
                             {surround.zenith, surround.below},
                             {surround.panorama_power, surround.panorama ? (float)surround.panorama->width : 0.0f}};
    fly_gl_bind(FLY_UNIT_PANORAMA, GL_TEXTURE_2D, gl->panorama_texture);
    glUniform4fv(fly_gl_uniform(gl, "panels"), 5 * FLY_MAX_PANELS, (const float *)panels);
    glUniform1i(fly_gl_uniform(gl, "panel_count"), surround.panel_count);
    glUniform4fv(fly_gl_uniform(gl, "sky_parts"), 4, (const float *)sky);
    glUniformMatrix3fv(fly_gl_uniform(gl, "panorama_axes"), 1, GL_FALSE, &surround.panorama_axes->x);
}
