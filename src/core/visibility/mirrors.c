#include "core/visibility/mirrors.h"

#include "core/shading/rows.h"
#include "core/shading/wide.h"

#include "core/shading/appearance.h"
#include "core/shading/surround_formulas.h"

#define SAMPLE_BLUR 0.02f  /* radians: a sample stands for a patch, whose normals differ */
#define SECOND_BOUNCE 0.7f /* of what a blocked ray would bring, per unit of reflectance */

#define GLASS_BLUR 0.3f

typedef enum lobe { BASE, COAT, GLASS, LOBE_COUNT } lobe;

/* Glass is not traced. Where it faces the eye it shows the page. Towards its outline, rays run far within it, and leave
 * sideways. */
FLY_INLINE fly_wide page_share(fly_wide nv)
{
    return fly_clamp((nv - 0.25f) * 3.0f, 0.0f, 1.0f);
}

FLY_INLINE fly_wide3 through_both_faces(const fly_sample_block *block, int lane, fly_wide share)
{
    const fly_wide3 one = fly_load_rows(block->transmitted, lane);
    return fly_three(share * one.x * one.x, share * one.y * one.y, share * one.z * one.z);
}

/* They bend as they would through a ball: away from the side that they enter. */
static void set_glass_rays(fly_mirror_block *mirror, const fly_sample_block *block, int lane)
{
    const fly_wide3 normal = fly_load_rows(block->normal, lane), to_eye = fly_load_rows(block->to_eye, lane);
    const fly_wide nv = fly_at_least(fly_dot_wide(normal, to_eye), 0.0f), per_length = fly_rsqrt(1.09f + 0.6f * nv);
    fly_store_rows(mirror->rays.direction, lane,
                   fly_three(-per_length * (normal.x + 0.3f * to_eye.x), -per_length * (normal.y + 0.3f * to_eye.y),
                             -per_length * (normal.z + 0.3f * to_eye.z)));
    fly_store(mirror->rays.blur + lane, fly_real(GLASS_BLUR));
    fly_store_rows(mirror->reflectance.rgb, lane, through_both_faces(block, lane, 1.0f - page_share(nv)));
}

static void set_rays(fly_mirror_block *mirror, const fly_sample_block *block, bool is_coat, int lane)
{
    const fly_wide3 normal = fly_load_rows(is_coat ? block->clearcoat_normal : block->normal, lane),
                    to_eye = fly_load_rows(block->to_eye, lane), specular = fly_load_rows(block->specular, lane);
    const fly_wide roughness = fly_load((is_coat ? block->clearcoat_roughness : block->roughness) + lane),
                   share = fly_surround_share(roughness), nv = fly_at_least(fly_dot_wide(normal, to_eye), 0.0f),
                   edge_on = fly_load(block->edge_on + lane), coat = share * fly_load(block->clearcoat + lane);
    fly_store_rows(mirror->rays.origin, lane, fly_load_rows(block->position, lane));
    fly_store_rows(mirror->rays.direction, lane, fly_mirrored(normal, to_eye));
    fly_store(mirror->rays.blur + lane, fly_at_least(fly_surround_blur(roughness), SAMPLE_BLUR));
    fly_store(mirror->escape + lane, fly_real(1.0f));
    fly_store_rows(mirror->reflectance.rgb, lane,
                   is_coat ? fly_three(coat, coat, coat)
                           : fly_three(share * fly_specular_albedo(specular.x, edge_on, nv, roughness),
                                       share * fly_specular_albedo(specular.y, edge_on, nv, roughness),
                                       share * fly_specular_albedo(specular.z, edge_on, nv, roughness)));
}

static bool has_lobe(const fly_sample_block *block, lobe kind)
{
    bool any = false;
    for (int lane = 0; lane < FLY_BLOCK; lane++) {
        any |= kind == GLASS  ? fly_largest(fly_rows_get(block->transmitted, lane)) > 0.0f
               : kind == COAT ? block->clearcoat[lane] > 0.0f && block->clearcoat_roughness[lane] < FLY_BLUNT_ROUGHNESS
                              : block->edge_on[lane] > 0.0f && block->roughness[lane] < FLY_BLUNT_ROUGHNESS;
    }
    return any;
}

bool fly_mirrors_create(fly_mirrors *mirrors, const fly_surface *surface, fly_arena *arena)
{
    size_t count = 0;
    for (size_t i = 0; i < LOBE_COUNT * surface->block_count; i++) {
        count += has_lobe(&surface->samples[i / LOBE_COUNT], (lobe)(i % LOBE_COUNT));
    }
    *mirrors = (fly_mirrors){0, count > 0 ? fly_arena_reserve(arena, count, sizeof *mirrors->blocks) : NULL};
    for (size_t i = 0; mirrors->blocks && i < LOBE_COUNT * surface->block_count; i++) {
        if (has_lobe(&surface->samples[i / LOBE_COUNT], (lobe)(i % LOBE_COUNT))) {
            fly_mirror_block *mirror = &mirrors->blocks[mirrors->count++];
            mirror->block = i / LOBE_COUNT;
            mirror->is_through_glass = i % LOBE_COUNT == GLASS;
            FLY_EACH_LANE (lane) {
                set_rays(mirror, &surface->samples[i / LOBE_COUNT], i % LOBE_COUNT == COAT, lane);
                if (mirror->is_through_glass) {
                    set_glass_rays(mirror, &surface->samples[i / LOBE_COUNT], lane);
                }
            }
        }
    }
    return mirrors->count == count;
}

void fly_show_page_through_glass(fly_surface *surface, fly_vec3 page)
{
    page = fly_mul(page, fly_along(fly_splat(1.0f), page, 0.5f)); /* about what a tone curve's shoulder takes */
    for (size_t b = 0; !surface->matte && b < surface->block_count; b++) {
        const fly_sample_block *block = &surface->samples[b];
        FLY_EACH_LANE (lane) {
            const fly_wide nv = fly_dot_wide(fly_load_rows(block->normal, lane), fly_load_rows(block->to_eye, lane));
            const fly_wide3 share = through_both_faces(block, lane, page_share(nv)),
                            own = fly_load_rows((const float(*)[FLY_BLOCK])surface->emission[b].rgb, lane);
            fly_store_rows(surface->emission[b].rgb, lane,
                           fly_three(own.x + share.x * page.x, own.y + share.y * page.y, own.z + share.z * page.z));
        }
    }
}

/* A ray that is blocked meets a like surface, and so still brings some light. */
static void set_escape(fly_mirror_block *mirror, const fly_sample_block *block, int lane, fly_wide open)
{
    const fly_wide3 specular = fly_load_rows(block->specular, lane);
    fly_store(mirror->escape + lane,
              open + (1.0f - open) * SECOND_BOUNCE * fly_luma(specular.x, specular.y, specular.z));
}

void fly_mirrors_trace(fly_mirrors *mirrors, const fly_surface *surface, fly_rays tracer)
{
    for (size_t i = 0; i < mirrors->count; i++) {
        fly_mirror_block *mirror = &mirrors->blocks[i];
        fly_ray rays[FLY_BLOCK];
        bool blocked[FLY_BLOCK];
        float open[FLY_BLOCK];
        for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
            rays[lane] = (fly_ray){
                surface->ray_origins[mirror->block * FLY_BLOCK + lane],
                fly_space_turn_out(&surface->space, fly_unit(fly_rows_get(mirror->rays.direction, lane))), INFINITY};
        }
        tracer.test(tracer.user, rays, FLY_BLOCK, blocked);
        for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
            open[lane] = blocked[lane] && !mirror->is_through_glass ? 0.0f : 1.0f;
        }
        FLY_EACH_LANE (lane) {
            set_escape(mirror, &surface->samples[mirror->block], lane, fly_load(open + lane));
        }
    }
}

/* A ray is as visible as the sky's directions near it are. Those that graze the surface are left out, since coarse
 * shadows would hide a flat face's glare. */
void fly_mirrors_occlude(fly_mirrors *mirrors, const fly_surface *surface, const float *sky, const fly_vec3 *directions,
                         size_t direction_count)
{
    for (size_t i = 0; i < mirrors->count; i++) {
        fly_mirror_block *mirror = &mirrors->blocks[i];
        const fly_sample_block *block = &surface->samples[mirror->block];
        for (int lane = 0; !mirror->is_through_glass && lane < FLY_BLOCK; lane += FLY_LANES) {
            const fly_wide3 ray = fly_load_rows(mirror->rays.direction, lane),
                            normal = fly_load_rows(block->normal, lane);
            fly_wide seen = fly_real(1e-6f), all = seen;
            for (size_t d = 0; d < direction_count; d++) {
                fly_wide weight = fly_at_least(fly_dot_each(ray, directions[d]) - 0.6f, 0.0f);
                weight *= weight * fly_clamp(3.0f * fly_dot_each(normal, directions[d]) - 1.0f, 0.0f, 1.0f);
                seen += weight * fly_load(sky + (d * surface->block_count + mirror->block) * FLY_BLOCK + lane);
                all += weight;
            }
            set_escape(mirror, block, lane, seen / all);
        }
    }
}

void fly_mirrors_add(const fly_mirrors *mirrors, const fly_kernels *kernels, const fly_surround *surround,
                     fly_color_block *colors)
{
    for (size_t i = 0; i < mirrors->count; i++) {
        const fly_mirror_block *mirror = &mirrors->blocks[i];
        fly_color_block seen;
        kernels->look_around(surround, &mirror->rays, 1, &seen);
        for (int c = 0; c < 3; c++) {
            FLY_EACH_LANE (lane) {
                float *sum = colors[mirror->block].rgb[c] + lane;
                fly_store(sum, fly_load(sum) + fly_load(seen.rgb[c] + lane) * fly_load(mirror->escape + lane) *
                                                   fly_load(mirror->reflectance.rgb[c] + lane));
            }
        }
    }
}
