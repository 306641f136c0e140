/* From samples and lights to colours, and from colours to tiles. Part of kernel_table.c. */
#ifndef FLY_SHADING_SHADING_KERNELS_H
#define FLY_SHADING_SHADING_KERNELS_H

#include "core/base/vec.h"
#include "core/shading/kernels.h"
#include "core/shading/surround_kernels.h"
#include "core/shading/tone_estimates.h"
#include "core/shading/wide.h"

#include "core/shading/appearance.h"

FLY_INLINE bool has_layers(const fly_sample_block *block)
{
    fly_mask any = {0};
    FLY_EACH_LANE (lane) {
        any |= *(const fly_mask *)(block->has_layers + lane) != 0;
    }
    return fly_any(any);
}

FLY_INLINE bool is_any_above(const float row[FLY_BLOCK], float limit)
{
    fly_mask any = {0};
    FLY_EACH_LANE (lane) {
        any |= fly_load(row + lane) > limit;
    }
    return fly_any(any);
}

/* The share of a lobe that this light gives. The rest is mirrored from the surround. */
FLY_INLINE fly_wide lobe_left(const fly_placed_light *light, fly_wide roughness)
{
    return 1.0f - (light->is_in_surround ? 1.0f : 0.0f) * fly_surround_share(roughness);
}

/* A light is shaded in passes over a few blocks at a time, since the processor overlaps short chains of work better
 * than long ones. These are what one pass leaves for the next. */
enum { SHADED_RUN = 8 };

typedef struct lit_block {
    float to_light[3][FLY_BLOCK];
    float nl[FLY_BLOCK], nv[FLY_BLOCK], lv[FLY_BLOCK];
    float arriving[FLY_BLOCK];
    float lobe[FLY_BLOCK];
} lit_block;

#define EACH_VECTOR(job, b, lane)                                                                                      \
    for (size_t b = 0; (b) < (job)->block_count; (b)++)                                                                \
        FLY_EACH_LANE (lane)

/* Leaves the share of the light that reaches each sample, before the cosine. */
FLY_INLINE void find_directions(const fly_shading *job, const fly_placed_light *light, lit_block *restrict lit)
{
    EACH_VECTOR (job, b, lane) {
        const fly_sample_block *block = &job->samples[b];
        fly_wide3 to_light = {fly_real(light->position.x), fly_real(light->position.y), fly_real(light->position.z)};
        fly_wide reaching = fly_load((light->casts_shadows ? job->visibility + b * FLY_BLOCK : block->openness) + lane);
        if (light->type != FLY_LIGHT_DIRECTIONAL) {
            to_light = fly_towards(light->position, fly_load_rows(block->position, lane), 1.0f);
            const fly_wide per_length = fly_rsqrt(fly_dot_wide(to_light, to_light));
            to_light = fly_three(to_light.x * per_length, to_light.y * per_length, to_light.z * per_length);
            reaching *= per_length * per_length;
        }
        if (light->type == FLY_LIGHT_SPOT) {
            const fly_wide inside = fly_clamp((-fly_dot_each(to_light, light->aim) - light->cos_outer) /
                                                  (light->cos_inner - light->cos_outer),
                                              0.0f, 1.0f);
            reaching *= inside * inside;
        }
        fly_store_rows(lit[b].to_light, lane, to_light);
        fly_store(lit[b].arriving + lane, reaching);
    }
}

FLY_INLINE void find_cosines(const fly_shading *job, lit_block *restrict lit)
{
    EACH_VECTOR (job, b, lane) {
        const fly_wide3 normal = fly_load_rows(job->samples[b].normal, lane),
                        to_light = fly_load_rows(((const lit_block *)lit)[b].to_light, lane);
        const fly_wide nl = fly_at_least(fly_dot_wide(normal, to_light), 0.0f);
        fly_store(lit[b].nl + lane, nl);
        fly_store(lit[b].arriving + lane, fly_load(lit[b].arriving + lane) * nl);
        if (!job->matte) {
            const fly_wide3 to_eye = fly_load_rows(job->samples[b].to_eye, lane);
            fly_store(lit[b].nv + lane, fly_abs(fly_dot_wide(normal, to_eye)));
            fly_store(lit[b].lv + lane, fly_dot_wide(to_light, to_eye));
        }
    }
}

FLY_INLINE void find_lobes(const fly_shading *job, const fly_placed_light *light, lit_block *restrict lit)
{
    for (size_t b = 0; b < job->block_count; b++) {
        if (light->is_in_surround && !is_any_above(job->samples[b].roughness, FLY_SHARP_ROUGHNESS)) {
            __builtin_memset(lit[b].lobe, 0, sizeof lit[b].lobe);
            continue;
        }
        FLY_EACH_LANE (lane) {
            const fly_wide roughness = fly_load(job->samples[b].roughness + lane);
            const fly_wide lobe = fly_ggx_specular(fly_load(lit[b].nl + lane), fly_load(lit[b].nv + lane),
                                                   fly_load(lit[b].lv + lane), roughness, light->spread);
            fly_store(lit[b].lobe + lane, lobe * lobe_left(light, roughness));
        }
    }
}

FLY_INLINE void add_reflected(fly_color_block *after, const fly_color_block *before, int lane, fly_wide3 reflected,
                              fly_wide arriving, fly_vec3 power)
{
    const fly_wide3 color = fly_load_rows(before->rgb, lane);
    fly_store_rows(after->rgb, lane,
                   fly_three(color.x + reflected.x * (arriving * power.x), color.y + reflected.y * (arriving * power.y),
                             color.z + reflected.z * (arriving * power.z)));
}

FLY_INLINE void add_base(const fly_shading *job, const fly_placed_light *light, const lit_block *restrict lit)
{
    EACH_VECTOR (job, b, lane) {
        const fly_sample_block *block = &job->samples[b];
        fly_wide3 reflected = fly_load_rows(block->diffuse, lane);
        if (!job->matte) {
            const fly_wide3 specular = fly_load_rows(block->specular, lane);
            const fly_wide grazing = fly_schlick_weight(fly_half_cosine(fly_load(lit[b].lv + lane)));
            const fly_wide edge_on = fly_load(block->edge_on + lane), lobe = fly_load(lit[b].lobe + lane);
            reflected.x = fly_reflected(reflected.x, specular.x, edge_on, lobe, grazing);
            reflected.y = fly_reflected(reflected.y, specular.y, edge_on, lobe, grazing);
            reflected.z = fly_reflected(reflected.z, specular.z, edge_on, lobe, grazing);
        }
        add_reflected(&job->after[b], &job->before[b], lane, reflected, fly_load(lit[b].arriving + lane), light->power);
    }
}

FLY_INLINE void add_sheen(const fly_placed_light *light, const fly_sample_block *block, const lit_block *lit,
                          fly_color_block *colors)
{
    FLY_EACH_LANE (lane) {
        const fly_wide fibers = fly_sheen_lobe(fly_load(lit->nl + lane), fly_load(lit->nv + lane),
                                               fly_load(lit->lv + lane), fly_load(block->sheen_roughness + lane));
        add_reflected(colors, colors, lane, fly_load_rows(block->sheen, lane), fibers * fly_load(lit->arriving + lane),
                      light->power);
    }
}

FLY_INLINE void add_clearcoat(const fly_placed_light *light, const fly_sample_block *block, const lit_block *lit,
                              fly_color_block *colors)
{
    FLY_EACH_LANE (lane) {
        const fly_wide3 outer = fly_load_rows(block->clearcoat_normal, lane);
        const fly_wide nl = fly_at_least(fly_dot_wide(outer, fly_load_rows(lit->to_light, lane)), 0.0f),
                       nv = fly_abs(fly_dot_wide(outer, fly_load_rows(block->to_eye, lane)));
        const fly_wide roughness = fly_load(block->clearcoat_roughness + lane);
        const fly_wide coat = fly_load(block->clearcoat + lane) * lobe_left(light, roughness) * nl /
                              fly_at_least(fly_load(lit->nl + lane), 0.05f) *
                              fly_ggx_specular(nl, nv, fly_load(lit->lv + lane), roughness, light->spread);
        add_reflected(colors, colors, lane, fly_three(coat, coat, coat), fly_load(lit->arriving + lane), light->power);
    }
}

FLY_INLINE void add_light(const fly_shading *job, const fly_placed_light *light, lit_block *lit)
{
    find_directions(job, light, lit);
    find_cosines(job, lit);
    if (!job->matte) {
        find_lobes(job, light, lit);
    }
    add_base(job, light, lit);
    for (size_t b = 0; !job->matte && b < job->block_count; b++) {
        const fly_sample_block *block = &job->samples[b];
        if (!has_layers(block)) {
            continue;
        }
        if (is_any_above(block->sheen[0], 0.0f) || is_any_above(block->sheen[1], 0.0f) ||
            is_any_above(block->sheen[2], 0.0f)) {
            add_sheen(light, block, &lit[b], &job->after[b]);
        }
        if (is_any_above(block->clearcoat, 0.0f) &&
            (!light->is_in_surround || is_any_above(block->clearcoat_roughness, FLY_SHARP_ROUGHNESS))) {
            add_clearcoat(light, block, &lit[b], &job->after[b]);
        }
    }
}

FLY_INLINE bool has_shape(const fly_sky_shape *shape)
{
    const fly_vec3 *bend = shape->bend;
    return fly_length(shape->slope) + fly_length(bend[0]) + fly_length(bend[1]) + fly_length(bend[2]) > 0.0f;
}

/* Matte light comes from about the normal, and a GGX lobe's from about the mirror direction. */
FLY_INLINE fly_wide add_ambient(const fly_placed_light *light, bool is_graded, bool is_matte,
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
    if (!is_matte) {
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
        if (has_layers(block)) {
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
        fly_wide per_length = fly_rsqrt(fly_dot_wide(to_light, to_light));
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

FLY_INLINE void shade_run(const fly_shading *job, const fly_placed_light *light, lit_block *lit)
{
    if (light->type == FLY_LIGHT_AMBIENT) {
        const bool is_graded = has_shape(&light->shape);
        EACH_VECTOR (job, b, lane) {
            fly_wide3 color = fly_load_rows(job->before[b].rgb, lane);
            fly_store(lit[b].arriving + lane,
                      add_ambient(light, is_graded, job->matte, &job->samples[b], lane, &color));
            fly_store_rows(job->after[b].rgb, lane, color);
        }
    } else {
        add_light(job, light, lit);
    }
    if (light->bounces && light->type != FLY_LIGHT_SPOT) {
        EACH_VECTOR (job, b, lane) {
            fly_wide3 color = fly_load_rows(((const fly_color_block *)job->after)[b].rgb, lane);
            fly_store(lit[b].arriving + lane,
                      fly_load(lit[b].arriving + lane) + add_bounced(light, &job->samples[b], lane, &color));
            fly_store_rows(job->after[b].rgb, lane, color);
        }
    }
}

static float shade(const fly_shading *shading, const fly_incidence *incidence)
{
    fly_placed_light light = *shading->light; /* copies, so that stores cannot alias them */
    light.is_in_surround &= shading->adds_surround;
    const fly_incidence incident_light = incidence ? *incidence : (fly_incidence){0};
    const float power = fly_luminance(light.power);
    fly_wide totals[FLY_BLOCK / FLY_LANES] = {0};
    _Alignas(64) lit_block lit[SHADED_RUN];
    for (size_t first = 0; first < shading->block_count; first += SHADED_RUN) {
        fly_shading run = *shading;
        run.block_count = run.block_count - first < SHADED_RUN ? run.block_count - first : SHADED_RUN;
        run.samples += first, run.before += first, run.after += first;
        run.visibility = light.casts_shadows && run.visibility ? run.visibility + first * FLY_BLOCK : NULL;
        shade_run(&run, &light, lit);
        for (size_t b = 0; incidence && b < run.block_count; b++) {
            FLY_EACH_LANE (lane) {
                const size_t i = (first + b) * FLY_BLOCK + (size_t)lane;
                const fly_wide arriving = fly_load(lit[b].arriving + lane);
                fly_store(incident_light.after + i, fly_load(incident_light.before + i) + arriving * power);
                totals[lane / FLY_LANES] += arriving * fly_load(incident_light.weights + i);
            }
        }
    }
    return fly_fold_sum((const float *)totals) * power;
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
        if (tone != FLY_TONE_FIGURE && tone != FLY_TONE_FAITHFUL && tone != FLY_TONE_NEUTRAL) {
            toned = *block;
            tone_map(tone, &toned, 1);
            block = &toned;
        }
        FLY_EACH_LANE (lane) {
            fly_wide3 color = fly_load_rows(block->rgb, lane);
            if (tone == FLY_TONE_FAITHFUL) {
                color = fly_shoulder(color, FLY_FAITHFUL_KNEE);
                color = fly_three(color.x * fly_root(fly_abs(color.x)), color.y * fly_root(fly_abs(color.y)),
                                  color.z * fly_root(fly_abs(color.z)));
            } else if (tone == FLY_TONE_NEUTRAL) { /* the other default, which is too short to be worth a call */
                color = fly_toned(FLY_TONE_NEUTRAL, color);
            }
            fly_store(out + b * FLY_BLOCK + lane, fly_luma(color.x, color.y, color.z));
        }
    }
    /* In a loop of its own, since the processor overlaps short chains of work better than long ones. */
    for (size_t i = 0; i < block_count * FLY_BLOCK; i += FLY_LANES) {
        const fly_wide value = fly_load(out + i);
        fly_store(out + i, tone == FLY_TONE_FIGURE     ? estimate_figure(value)
                           : tone == FLY_TONE_FAITHFUL ? estimate_figure_of_shown(value)
                                                       : estimate_encoded(value));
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
                      fly_abs(estimate_lightness(fly_load(pair)) - estimate_lightness(fly_load(pair + job.count))) *
                          fly_load(job.pair_scales + i));
        }
    }
}

#endif
