/* The surround along rays. Part of kernel_table.c. */
#ifndef FLY_SHADING_SURROUND_KERNELS_H
#define FLY_SHADING_SURROUND_KERNELS_H

#include "core/shading/panorama.h"
#include "core/shading/surround_state.h"
#include "core/shading/wide.h"

#include "core/shading/appearance.h"
#include "core/shading/surround_formulas.h"

FLY_INLINE fly_wide3 fly_on_axes(fly_wide3 v, fly_vec3 x, fly_vec3 y, fly_vec3 z)
{
    return fly_three(fly_dot_each(v, x), fly_dot_each(v, y), fly_dot_each(v, z));
}

/* The factor on an ambient emitter's power, for a surface that faces this way. */
FLY_INLINE fly_wide fly_sky_facing(const fly_sky_shape *shape, fly_wide3 normal)
{
    return fly_sky_matte(fly_dot_each(normal, shape->slope),
                         fly_dot_wide(normal, fly_on_axes(normal, shape->bend[0], shape->bend[1], shape->bend[2])));
}

FLY_INLINE fly_wide3 fly_sky_along(const fly_surround *surround, fly_wide3 direction, fly_wide blur)
{
    const fly_wide graded =
        fly_sky_seen(fly_dot_each(direction, surround->zenith), blur, surround->above, surround->below);
    fly_wide3 sky = {surround->uniform.x + surround->horizon.x * graded,
                     surround->uniform.y + surround->horizon.y * graded,
                     surround->uniform.z + surround->horizon.z * graded};
    if (surround->panorama) {
        const fly_vec3 *axes = surround->panorama_axes;
        const fly_wide3 turned = fly_on_axes(direction, axes[0], axes[1], axes[2]);
        for (int i = 0; i < FLY_LANES; i++) {
            const fly_vec3 seen =
                fly_mul(fly_panorama_seen(surround->panorama, fly_v3(turned.x[i], turned.y[i], turned.z[i]), blur[i]),
                        surround->panorama_power);
            sky.x[i] += seen.x, sky.y[i] += seen.y, sky.z[i] += seen.z;
        }
    }
    return sky;
}

/* Other kernels may call this. */
static inline fly_wide3 fly_surround_along(const fly_surround *surround, fly_wide3 origin, fly_wide3 direction,
                                           fly_wide blur)
{
    fly_wide3 lamps = {0};
    fly_wide open = fly_real(1.0f);
    for (const fly_panel *panel = surround->panels; panel < surround->panels + surround->panel_count; panel++) {
        const fly_wide3 offset = {origin.x - panel->center.x, origin.y - panel->center.y, origin.z - panel->center.z};
        const fly_wide seen = fly_panel_seen(fly_on_axes(offset, panel->across, panel->along, panel->away),
                                             fly_on_axes(direction, panel->across, panel->along, panel->away), blur,
                                             panel->half_width, panel->half_length, panel->feather, panel->grade);
        lamps.x += seen * panel->radiance.x, lamps.y += seen * panel->radiance.y, lamps.z += seen * panel->radiance.z;
        open *= fly_at_least(1.0f - seen * panel->opacity, 0.0f);
    }
    const fly_wide3 sky = fly_sky_along(surround, direction, blur);
    return fly_three(lamps.x + sky.x * open, lamps.y + sky.y * open, lamps.z + sky.z * open);
}

static void look_around(const fly_surround *surround, const fly_ray_block *rays, size_t block_count,
                        fly_color_block *radiance)
{
    for (size_t b = 0; b < block_count; b++) {
        FLY_EACH_LANE (lane) {
            fly_store_rows(radiance[b].rgb, lane,
                           fly_surround_along(surround, fly_load_rows(rays[b].origin, lane),
                                              fly_load_rows(rays[b].direction, lane), fly_load(rays[b].blur + lane)));
        }
    }
}

#endif
