/* Programs blend displayed values, by one alpha for all channels. So alpha comes from the difference between the glass
 * as displayed on white and on black, and its tint is painted in. */
#include "studio/render/cpu/glass_matte.h"

#include "studio/scene/model/color.h"

static fly_vec3 displayed(fly_vec3 linear, float cover)
{
    return fly_displayed_color(fly_scale(linear, 1.0f / cover));
}

void fly_matte_glass(fly_vec3 page, fly_vec3 bare, fly_vec3 *behind, fly_vec3 *color)
{
    const fly_vec3 passed = fly_sub(*behind, bare);
    const float cover = 1.0f - fly_luminance(bare);
    if (fminf(fly_largest(passed), cover) <= 0.0f) {
        return;
    }
    const fly_vec3 on_black = displayed(*color, cover);
    const float clear = -fly_largest(fly_sub(on_black, displayed(fly_add(*color, passed), cover)));
    const fly_vec3 own =
        fly_along(displayed(fly_add(*color, fly_mul(passed, page)), cover), fly_displayed_color(page), -clear);
    *color = fly_scale(fly_color_decode((double[]){own.x, own.y, own.z}, fly_maxf(1.0f - clear, 1e-6f)),
                       (1.0f - clear) * cover);
    *behind = fly_add(bare, fly_splat(clear * cover));
}
