#include "core/base/vec.h"
#include "core/shading/kernels.h"
#include "core/shading/reflectance.h"
#include "core/shading/rows.h"
#include "core/shading/wide.h"

#include "core/shading/appearance.h"

static fly_wide figure_inverse(fly_vec3 color)
{
    return fly_figure_inverse((fly_wide){color.x, color.y, color.z, 0.0f});
}

static bool has_layers(const fly_material *material)
{
    return material->clearcoat > 0.0f || fly_largest(material->sheen) > 0.0f || material->occlusion > 0.0f;
}

bool fly_material_is_matte(const fly_material *material)
{
    return material->specular == 0.0f && material->metallic == 0.0f && !has_layers(material);
}

fly_material fly_tone_material(fly_tone tone, fly_material material)
{
    if (tone != FLY_TONE_FAITHFUL) {
        return material;
    }
    fly_wide rgb = figure_inverse(material.color);
    rgb = fly_faithful_albedo(rgb, rgb[0] + rgb[1] + rgb[2],
                              fly_luminance(fly_reflectance_of(&material)) * (1.0f - material.metallic));
    material.color = fly_v3(rgb[0], rgb[1], rgb[2]);
    if (fly_largest(material.emission) > 0.0f) {
        rgb = figure_inverse(material.emission);
        material.emission = fly_v3(rgb[0], rgb[1], rgb[2]);
    }
    return material;
}

/* Returns the share of light that the layers leave to the base, and dims the emission by the clearcoat's. */
static float store_layers(fly_sample_block *block, size_t lane, const fly_point *point, fly_vec3 to_eye,
                          fly_vec3 *emission)
{
    const fly_material *material = &point->material;
    fly_vec3 outer = point->normal;
    const float sheen_roughness = fly_maxf(material->sheen_roughness, FLY_LEAST_SHEEN_ROUGHNESS);
    float coat = 0.0f, fibers = 0.0f;
    if ((block->has_layers[lane] = has_layers(material))) {
        outer = fly_unit_or(point->clearcoat_normal, outer);
        coat = fly_clearcoat_share(fly_real(material->clearcoat), fly_real(fabsf(fly_dot(outer, to_eye))))[0];
        fibers =
            fly_largest(material->sheen) *
            fly_sheen_albedo(fly_real(fly_maxf(fly_dot(point->normal, to_eye), 0.0f)), fly_real(sheen_roughness))[0];
    }
    block->clearcoat[lane] = coat;
    block->clearcoat_roughness[lane] = material->clearcoat_roughness;
    fly_rows_set(block->clearcoat_normal, lane, outer);
    fly_rows_set(block->sheen, lane, fly_scale(material->sheen, 1.0f - coat));
    block->sheen_roughness[lane] = sheen_roughness;
    block->occlusion[lane] = material->occlusion;
    *emission = fly_scale(*emission, 1.0f - coat);
    return (1.0f - coat) * (1.0f - fibers);
}

void fly_sample_store(fly_sample_block *samples, fly_color_block *colors, size_t index, const fly_point *point,
                      fly_vec3 to_eye)
{
    const fly_material *material = &point->material;
    fly_sample_block *block = &samples[index / FLY_BLOCK];
    const size_t lane = index % FLY_BLOCK;
    fly_vec3 emission = material->emission;
    const float base = store_layers(block, lane, point, to_eye, &emission);
    const fly_vec3 reflectance = fly_reflectance_of(material);
    const fly_vec3 entering =
        fly_scale(material->color, base * (1.0f - material->metallic) * (1.0f - fly_largest(reflectance)));
    const float grazing = fly_schlick_weight(fly_real(fabsf(fly_dot(point->normal, to_eye))))[0];
    fly_rows_set(block->position, lane, point->position);
    fly_rows_set(block->normal, lane, point->normal);
    fly_rows_set(block->to_eye, lane, to_eye);
    fly_rows_set(block->diffuse, lane, fly_scale(entering, 1.0f - material->transmission));
    fly_rows_set(block->transmitted, lane,
                 fly_scale(entering, material->transmission * (1.0f - material->specular * grazing)));
    fly_rows_set(block->specular, lane, fly_scale(fly_mix(reflectance, material->color, material->metallic), base));
    block->edge_on[lane] = base * fly_towards_value(material->specular, 1.0f, material->metallic);
    block->roughness[lane] = material->roughness;
    block->openness[lane] = 1.0f;
    fly_rows_set(colors[index / FLY_BLOCK].rgb, lane, emission);
}

void fly_shade(const fly_shading *shading)
{
    fly_kernels_at(0)->shade(shading, NULL);
}

void fly_tone_map(fly_tone tone, fly_color_block *colors, size_t block_count)
{
    fly_kernels_at(0)->tone_map(tone, colors, block_count);
}
