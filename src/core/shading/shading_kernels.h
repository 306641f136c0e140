/* From samples and lights to colours, and from colours to tiles. Part of kernel_table.c. */
#ifndef FLY_SHADING_SHADING_KERNELS_H
#define FLY_SHADING_SHADING_KERNELS_H

#include "core/base/vec.h"
#include "core/shading/kernels.h"
#include "core/shading/surround_kernels.h"
#include "core/shading/wide.h"

#include "core/shading/appearance.h"

/* How much of the model a block needs. */
typedef enum lobes { DIFFUSE_ONLY, WITH_SPECULAR, WITH_LAYERS } lobes;

FLY_INLINE lobes lobes_of(const fly_sample_block *block)
{
    uint32_t any = 0;
    for (int lane = 0; lane < FLY_BLOCK; lane++) {
        any |= block->has_layers[lane];
    }
    return any ? WITH_LAYERS : WITH_SPECULAR;
}

/* The share of a lobe that this light gives. The rest is mirrored from the surround. */
FLY_INLINE fly_wide lobe_left(const fly_placed_light *light, fly_wide roughness)
{
    return 1.0f - (light->is_in_surround ? 1.0f : 0.0f) * fly_surround_share(roughness);
}

/* Adds the light to some lanes of a block, and returns how much of it arrives. */
FLY_INLINE fly_wide add_light(const fly_placed_light *light, lobes needed, const fly_sample_block *block, int lane,
                              fly_wide visibility, fly_wide3 *color)
{
    fly_wide3 normal = fly_load_rows(block->normal, lane);
    fly_wide3 to_light = {fly_real(light->position.x), fly_real(light->position.y), fly_real(light->position.z)};
    fly_wide per_length = fly_real(1.0f);
    if (light->type != FLY_LIGHT_DIRECTIONAL) {
        to_light = fly_towards(light->position, fly_load_rows(block->position, lane), 1.0f);
        per_length = fly_rsqrt(fly_at_least(fly_dot_wide(to_light, to_light), 1e-30f));
        visibility *= per_length * per_length;
    }
    if (light->type == FLY_LIGHT_SPOT) {
        fly_wide cosine = -fly_dot_each(to_light, light->aim) * per_length;
        fly_wide inside = fly_clamp((cosine - light->cos_outer) / (light->cos_inner - light->cos_outer), 0.0f, 1.0f);
        visibility *= inside * inside;
    }
    fly_wide nl = fly_at_least(fly_dot_wide(normal, to_light) * per_length, 0.0f);
    fly_wide3 reflected = fly_load_rows(block->diffuse, lane);
    if (needed != DIFFUSE_ONLY) {
        fly_wide3 to_eye = fly_load_rows(block->to_eye, lane), specular = fly_load_rows(block->specular, lane);
        fly_wide nv = fly_abs(fly_dot_wide(normal, to_eye));
        fly_wide lv = fly_dot_wide(to_light, to_eye) * per_length;
        fly_wide roughness = fly_load(block->roughness + lane);
        fly_wide lobe = fly_ggx_specular(nl, nv, lv, roughness, light->spread) * lobe_left(light, roughness);
        fly_wide grazing = fly_schlick_weight(fly_half_cosine(lv));
        fly_wide edge_on = fly_load(block->edge_on + lane);
        reflected.x = fly_reflected(reflected.x, specular.x, edge_on, lobe, grazing);
        reflected.y = fly_reflected(reflected.y, specular.y, edge_on, lobe, grazing);
        reflected.z = fly_reflected(reflected.z, specular.z, edge_on, lobe, grazing);
        if (needed == WITH_LAYERS) {
            fly_wide3 sheen = fly_load_rows(block->sheen, lane), outer = fly_load_rows(block->clearcoat_normal, lane);
            fly_wide fibers = fly_sheen_lobe(nl, nv, lv, fly_load(block->sheen_roughness + lane));
            fly_wide outer_nl = fly_at_least(fly_dot_wide(outer, to_light) * per_length, 0.0f);
            roughness = fly_load(block->clearcoat_roughness + lane);
            fly_wide coat =
                fly_load(block->clearcoat + lane) * lobe_left(light, roughness) * outer_nl / fly_at_least(nl, 0.05f) *
                fly_ggx_specular(outer_nl, fly_abs(fly_dot_wide(outer, to_eye)), lv, roughness, light->spread);
            reflected.x += sheen.x * fibers + coat;
            reflected.y += sheen.y * fibers + coat;
            reflected.z += sheen.z * fibers + coat;
        }
    }
    fly_wide arriving = nl * visibility;
    color->x += reflected.x * arriving * light->power.x;
    color->y += reflected.y * arriving * light->power.y;
    color->z += reflected.z * arriving * light->power.z;
    return arriving;
}

FLY_INLINE bool has_shape(const fly_sky_shape *shape)
{
    const fly_vec3 *bend = shape->bend;
    return fly_length(shape->slope) + fly_length(bend[0]) + fly_length(bend[1]) + fly_length(bend[2]) > 0.0f;
}

/* Matte light comes from about the normal, and a GGX lobe's from about the mirror direction. */
FLY_INLINE fly_wide add_ambient(const fly_placed_light *light, bool is_graded, lobes needed,
                                const fly_sample_block *block, int lane, fly_wide3 *color)
{
    const fly_wide3 normal = fly_load_rows(block->normal, lane);
    fly_wide facing = fly_real(1.0f);
    if (is_graded) {
        facing = fly_sky_facing(&light->shape, normal);
    }
    fly_wide3 matte = fly_load_rows(block->diffuse, lane), glossy = {0};
    fly_wide open = fly_load(block->openness + lane), arriving = facing * fly_ambient(fly_real(1.0f), open);
    fly_wide mirrored = facing;
    if (needed != DIFFUSE_ONLY) {
        const fly_wide3 specular = fly_load_rows(block->specular, lane), to_eye = fly_load_rows(block->to_eye, lane);
        const fly_wide nv = fly_at_least(fly_dot_wide(normal, to_eye), 0.0f);
        const fly_wide roughness = fly_load(block->roughness + lane), edge_on = fly_load(block->edge_on + lane);
        const fly_wide left = lobe_left(light, roughness);
        glossy = fly_three(left * fly_specular_albedo(specular.x, edge_on, nv, roughness),
                           left * fly_specular_albedo(specular.y, edge_on, nv, roughness),
                           left * fly_specular_albedo(specular.z, edge_on, nv, roughness));
        if (is_graded) {
            mirrored = fly_sky_facing(&light->shape, fly_mirrored(normal, to_eye));
        }
        if (needed == WITH_LAYERS) {
            const fly_wide3 sheen = fly_load_rows(block->sheen, lane);
            const fly_wide fibers = fly_sheen_albedo(nv, fly_load(block->sheen_roughness + lane));
            const fly_wide coat =
                fly_load(block->clearcoat + lane) * lobe_left(light, fly_load(block->clearcoat_roughness + lane));
            matte = fly_three(matte.x + sheen.x * fibers, matte.y + sheen.y * fibers, matte.z + sheen.z * fibers);
            glossy = fly_three(glossy.x + coat, glossy.y + coat, glossy.z + coat);
            open = fly_min(open, 1.0f - fly_load(block->occlusion + lane)); /* both find the same hollows */
        }
    }
    color->x += light->power.x * fly_graded_ambient(matte.x, glossy.x, facing, mirrored, open);
    color->y += light->power.y * fly_graded_ambient(matte.y, glossy.y, facing, mirrored, open);
    color->z += light->power.z * fly_graded_ambient(matte.z, glossy.z, facing, mirrored, open);
    return arriving;
}

/* Returns what arrives on the second pass and later. */
FLY_INLINE fly_wide add_bounced(const fly_placed_light *light, const fly_sample_block *block, int lane,
                                fly_wide3 *color)
{
    fly_wide caught = fly_caught(fly_real(0.0f));
    if (light->type != FLY_LIGHT_AMBIENT) {
        const bool is_near = light->type != FLY_LIGHT_DIRECTIONAL;
        fly_wide3 to_light = fly_towards(light->position, fly_load_rows(block->position, lane), is_near ? 1.0f : 0.0f);
        fly_wide per_length = fly_rsqrt(fly_at_least(fly_dot_wide(to_light, to_light), 1e-30f));
        fly_wide lv = fly_dot_wide(to_light, fly_load_rows(block->to_eye, lane)) * per_length;
        caught = fly_caught(lv) * per_length * per_length;
    }
    fly_wide3 albedo = fly_load_rows(block->diffuse, lane);
    fly_wide open = fly_load(block->openness + lane);
    fly_wide3 returned = {fly_bounced(albedo.x, open, caught), fly_bounced(albedo.y, open, caught),
                          fly_bounced(albedo.z, open, caught)};
    color->x += light->power.x * returned.x;
    color->y += light->power.y * returned.y;
    color->z += light->power.z * returned.z;
    return fly_luma(returned.x, returned.y, returned.z) / fly_at_least(fly_luma(albedo.x, albedo.y, albedo.z), 1e-3f);
}

static float shade(const fly_shading *shading, const fly_incidence *incidence)
{
    const fly_shading job = *shading; /* copies, so that stores cannot alias them */
    fly_placed_light light = *job.light;
    light.is_in_surround &= job.adds_surround;
    const bool is_graded = light.type == FLY_LIGHT_AMBIENT && has_shape(&light.shape);
    const fly_incidence incident_light = incidence ? *incidence : (fly_incidence){0};
    const float power = fly_luminance(light.power);
    float totals[FLY_BLOCK] = {0};
    for (size_t b = 0; b < job.block_count; b++) {
        const fly_sample_block *block = &job.samples[b];
        const float *visibility = light.casts_shadows ? job.visibility + b * FLY_BLOCK : block->openness;
        const lobes needed = job.matte ? DIFFUSE_ONLY : lobes_of(block);
        FLY_EACH_LANE (lane) {
            fly_wide3 color = fly_load_rows(job.before[b].rgb, lane);
            fly_wide arriving = light.type == FLY_LIGHT_AMBIENT
                                    ? add_ambient(&light, is_graded, needed, block, lane, &color)
                                    : add_light(&light, needed, block, lane, fly_load(visibility + lane), &color);
            if (light.bounces && light.type != FLY_LIGHT_SPOT) {
                arriving += add_bounced(&light, block, lane, &color);
            }
            fly_store_rows(job.after[b].rgb, lane, color);
            if (incidence) {
                const size_t i = b * FLY_BLOCK + (size_t)lane;
                fly_store(incident_light.after + i, fly_load(incident_light.before + i) + arriving * power);
                fly_store(totals + lane, fly_load(totals + lane) + arriving * fly_load(incident_light.weights + i));
            }
        }
    }
    return fly_fold_sum(totals) * power;
}

static __attribute__((noinline)) void tone_map(fly_tone tone, fly_color_block *colors, size_t block_count)
{
    for (size_t b = 0; b < block_count; b++) {
        const fly_color_block *linear = &colors[b];
        FLY_EACH_LANE (lane) {
            fly_store_rows(colors[b].rgb, lane, fly_toned(tone, fly_load_rows(linear->rgb, lane)));
        }
    }
}

/* Brightness is the encoded value of a grey with the displayed luminance. `figure` gives that directly. Under
 * `faithful` a channel is displayed as nearly its 1.5th power, which is exact for greys and saves six powers. */
static void brightness(fly_tone tone, const fly_color_block *colors, size_t block_count, float *out)
{
    for (size_t b = 0; b < block_count; b++) {
        const fly_color_block *block = &colors[b];
        fly_color_block toned;
        if (tone != FLY_TONE_FIGURE && tone != FLY_TONE_FAITHFUL) {
            toned = *block;
            tone_map(tone, &toned, 1);
            block = &toned;
        }
        FLY_EACH_LANE (lane) {
            fly_wide3 color = fly_load_rows(block->rgb, lane);
            if (tone == FLY_TONE_FAITHFUL) {
                color = fly_shoulder(color, FLY_FAITHFUL_KNEE);
                color =
                    fly_three(color.x * fly_root(color.x), color.y * fly_root(color.y), color.z * fly_root(color.z));
            }
            fly_store(out + b * FLY_BLOCK + lane, fly_luma(color.x, color.y, color.z));
        }
    }
    /* In a loop of its own, since the processor overlaps short chains of work better than long ones. */
    for (size_t i = 0; i < block_count * FLY_BLOCK; i += FLY_LANES) {
        const fly_wide value = fly_load(out + i);
        fly_store(out + i, tone == FLY_TONE_FIGURE     ? fly_figure(value)
                           : tone == FLY_TONE_FAITHFUL ? fly_pow(value, 1.0f / (1.5f * 1.4f))
                                                       : fly_srgb_encode(value));
    }
}

static void tiles(const fly_tile_job *tile_job)
{
    const fly_tile_job job = *tile_job;
    for (size_t i = 0; i < job.count; i += FLY_LANES) {
        const float *planes = job.samples + i;
        fly_wide mean = fly_load(planes);
        if (job.plane_count == 4) {
            fly_wide a = mean, b = fly_load(planes + job.count);
            fly_wide c = fly_load(planes + 2 * job.count), d = fly_load(planes + 3 * job.count);
            mean = (a + b + c + d) * 0.25f;
            a -= mean, b -= mean, c -= mean, d -= mean;
            fly_store(job.variance + i, (a * a + b * b + c * c + d * d) * 0.25f);
        }
        fly_store(job.brightness + i, mean);
        if (job.contrast) {
            const float *pair = planes + (size_t)job.plane_count * job.count;
            fly_store(job.contrast + i,
                      fly_abs(fly_lightness(fly_load(pair)) - fly_lightness(fly_load(pair + job.count))) *
                          fly_load(job.pair_scales + i));
        }
    }
}

#endif
