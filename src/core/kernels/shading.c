#include "core/base/vec.h"
#include "core/kernels/kernels.h"
#include "core/kernels/rows.h"
#include "core/kernels/wide.h"

#include "core/kernels/appearance.h"

fly_material fly_tone_material(fly_tone tone, fly_material material)
{
    if (tone == FLY_TONE_FAITHFUL) {
        const fly_vec3 color = material.color, emission = material.emission;
        const fly_wide3 albedo =
            fly_faithful_albedo(fly_three(fly_real(color.x), fly_real(color.y), fly_real(color.z)));
        material.color = fly_v3(albedo.x[0], albedo.y[0], albedo.z[0]);
        if (fly_largest(emission) > 0.0f) {
            const fly_wide3 glow =
                fly_faithful_root(fly_three(fly_real(emission.x), fly_real(emission.y), fly_real(emission.z)));
            material.emission = fly_v3(glow.x[0], glow.y[0], glow.z[0]);
        }
    }
    return material;
}

void fly_sample_store(fly_sample_block *samples, fly_color_block *colors, size_t index, const fly_point *point,
                      fly_vec3 to_eye)
{
    const fly_material *material = &point->material;
    fly_sample_block *block = &samples[index / FLY_BLOCK];
    size_t lane = index % FLY_BLOCK;
    float reflectance = 0.04f * material->specular;
    fly_rows_set(block->position, lane, point->position);
    fly_rows_set(block->normal, lane, point->normal);
    fly_rows_set(block->to_eye, lane, to_eye);
    fly_rows_set(block->diffuse, lane, fly_scale(material->color, (1.0f - material->metallic) * (1.0f - reflectance)));
    fly_rows_set(block->specular, lane, fly_mix(fly_splat(reflectance), material->color, material->metallic));
    block->roughness[lane] = material->roughness;
    block->openness[lane] = 1.0f;
    fly_rows_set(colors[index / FLY_BLOCK].rgb, lane, material->emission);
}

void fly_shade(const fly_shading *shading)
{
    fly_kernels_at(0)->shade(shading, NULL);
}

void fly_tone_map(fly_tone tone, fly_color_block *colors, size_t block_count)
{
    fly_kernels_at(0)->tone_map(tone, colors, block_count);
}
