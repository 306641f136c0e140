#include "studio/render/cpu/lobes.h"

#include "core/shading/wide.h"
#include "studio/render/cpu/sampling.h"

#include "core/shading/appearance.h"
#include "core/shading/surround_formulas.h"

enum { LOBE_RAYS = 4 };

float fly_mirrored_share(float roughness)
{
    return fly_surround_share(fly_real(roughness))[0];
}

static fly_vec3 base_reflectance(const fly_sample_block *block, size_t lane, float cosine)
{
    const fly_vec3 head_on = fly_rows_get(block->specular, lane);
    const fly_wide rgb =
        fly_specular_albedo((fly_wide){head_on.x, head_on.y, head_on.z}, fly_real(block->edge_on[lane]),
                            fly_real(cosine), fly_real(block->roughness[lane]));
    return fly_v3(rgb[0], rgb[1], rgb[2]);
}

fly_lobe fly_lobe_of(const fly_sample_block *block, size_t lane, fly_lobe_kind kind)
{
    const bool is_coat = kind == FLY_CLEARCOAT_LOBE;
    const float roughness = is_coat ? block->clearcoat_roughness[lane] : block->roughness[lane];
    const float share = fly_mirrored_share(roughness);
    if (share == 0.0f || (is_coat ? block->clearcoat : block->edge_on)[lane] == 0.0f) {
        return (fly_lobe){0};
    }
    const fly_vec3 normal = fly_rows_get(is_coat ? block->clearcoat_normal : block->normal, lane);
    const float cosine = fly_maxf(fly_dot(normal, fly_rows_get(block->to_eye, lane)), 0.0f);
    const fly_vec3 reflectance = is_coat ? fly_splat(block->clearcoat[lane]) : base_reflectance(block, lane, cosine);
    return (fly_lobe){normal, fly_scale(reflectance, share), roughness, fly_surround_blur(fly_real(roughness))[0]};
}

bool fly_is_mirror(const fly_sample_block *block, size_t lane)
{
    return block->roughness[lane] <= FLY_SHARP_ROUGHNESS && block->clearcoat_roughness[lane] <= FLY_SHARP_ROUGHNESS &&
           fly_largest(fly_add(fly_rows_get(block->diffuse, lane), fly_rows_get(block->sheen, lane))) < 1e-3f;
}

/* A share u of GGX's slopes are under alpha sqrt(u / (1 - u)). */
fly_vec3 fly_microfacet(fly_vec3 normal, float roughness, int ray, int stratum)
{
    if (roughness < FLY_POLISHED) {
        return normal;
    }
    const int index = ray % LOBE_RAYS * STRATA + (stratum + 2 * (ray % LOBE_RAYS)) % STRATA;
    const float share = ((float)index + 0.5f) / (LOBE_RAYS * STRATA + 1), turn = FLY_GOLDEN_ANGLE * (float)index;
    const float slope = roughness * roughness * sqrtf(share / (1.0f - share));
    fly_vec3 right, up;
    fly_tangents(normal, &right, &up);
    return fly_unit(fly_along(fly_along(normal, right, slope * cosf(turn)), up, slope * sinf(turn)));
}

float fly_slanted_opacity(float head_on, float cosine)
{
    return fly_veil_opacity(fly_real(head_on), fly_real(cosine))[0];
}
