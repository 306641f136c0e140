/* Adds to fragments the light that reaches them along reflected and refracted rays. That is done before the tone
 * curve, since 4% of a lamp can still be white. */
#include "core/rig/surround.h"
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/sampling.h"

/* Light that arrives at a fragment, and how much of its lobe or pixel is open to what lies beyond the subject. */
typedef struct arrival {
    fly_vec3 light, open; /* `open` is negative where no rays were sent */
} arrival;

static inline void add_arrival(arrival *sum, float *total, const arrival *other, float weight)
{
    if (other->open.x >= 0.0f) {
        *sum = (arrival){fly_along(sum->light, other->light, weight), fly_along(sum->open, other->open, weight)};
        *total += weight;
    }
}

static inline arrival mean_of(arrival sum, float total)
{
    return (arrival){fly_scale(sum.light, 1.0f / total), fly_scale(sum.open, 1.0f / total)};
}

static void add_hosted(const fly_render_tile *tile, const fly_color_block *colors, const fly_surround *surround,
                       arrival *arrivals)
{
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        if (fragment->host != FLY_NO_FRAGMENT) {
            const fly_vec3 light = fly_mul(fly_rows_get(colors[i / FLY_BLOCK].rgb, i % FLY_BLOCK), fragment->weight);
            arrivals[fragment->host].light = fly_add(arrivals[fragment->host].light, light);
        }
    }
    for (size_t first = 0; first < tile->escape_count; first += FLY_BLOCK) {
        const size_t count = MIN(tile->escape_count - first, FLY_BLOCK);
        fly_ray_block rays;
        fly_color_block seen;
        for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
            const fly_escape *escape = &tile->escapes[first + MIN(lane, count - 1)];
            fly_rows_set(rays.origin, lane, escape->origin);
            fly_rows_set(rays.direction, lane, escape->direction);
            rays.blur[lane] = escape->blur;
        }
        fly_surround_look(surround, &rays, 1, &seen);
        for (size_t lane = 0; lane < count; lane++) {
            const fly_escape *escape = &tile->escapes[first + lane];
            arrivals[escape->host].light =
                fly_add(arrivals[escape->host].light, fly_mul(fly_rows_get(seen.rgb, lane), escape->weight));
        }
    }
}

/* Puts the strata together, as smooth_over_neighbours does, but only as often as each fragment asks: with no `passes`,
 * once. */
static void filter(fly_fragment_grid grid, size_t count, const uint8_t *passes, arrival *arrivals)
{
    g_autofree arrival *means = g_new(arrival, count);
    g_autofree uint16_t *changed = g_new(uint16_t, count);
    for (int pass = 0; pass < 2; pass++) {
        size_t changed_count = 0;
        for (size_t i = 0; i < count; i++) {
            if ((passes ? passes[i] : 1) <= pass || arrivals[i].open.x < 0.0f) {
                continue;
            }
            const fly_fragment *fragment = fly_grid_linked(grid, i);
            arrival sum = arrivals[i];
            float total = 1.0f;
            for (int k = 0; k < fragment->neighbour_count; k++) {
                add_arrival(&sum, &total, &arrivals[fragment->neighbours[k]], 1.0f);
            }
            means[changed_count] = mean_of(sum, total);
            changed[changed_count++] = (uint16_t)i;
        }
        for (size_t k = 0; k < changed_count; k++) {
            arrivals[changed[k]] = means[k];
        }
    }
}

/* What the rays of a lobe found, for each fragment. Free it with g_free. */
static arrival *gather_hits(const fly_render_tile *tile, const fly_reflection *reflection, const fly_surround *surround,
                            const fly_color_block *hit_colors)
{
    arrival *arrivals = g_new(arrival, tile->count + tile->anchors.count + 1), *at_anchors = arrivals + tile->count;
    for (size_t i = 0; i <= tile->count + tile->anchors.count; i++) {
        arrivals[i] = (arrival){.open = fly_splat(reflection->open[i])};
    }
    add_hosted(reflection->hits, hit_colors, surround, arrivals);
    filter(tile->anchors.grid, tile->anchors.count, NULL, at_anchors);
    g_autofree uint8_t *passes = g_memdup2(reflection->filter_passes, tile->count);
    for (size_t i = 0; i < tile->count; i++) {
        if (reflection->open[i] == FLY_ANCHORS_RAYS) {
            const fly_stencil stencil = tile->anchors.stencils[i];
            arrival sum = {0};
            float total = 0.0f;
            for (int k = 0; k < 4; k++) {
                add_arrival(&sum, &total, &at_anchors[tile->anchors.patches[stencil.patch].anchors[k]],
                            fly_stencil_weight(stencil, k));
            }
            arrivals[i] = mean_of(sum, total);
            passes[i] = 0;
        }
    }
    filter(fly_render_tile_grid(tile), tile->count, passes, arrivals);
    return arrivals;
}

static void add_to(fly_color_block *colors, size_t index, fly_vec3 light)
{
    fly_color_block *block = &colors[index / FLY_BLOCK];
    fly_rows_set(block->rgb, index % FLY_BLOCK, fly_add(fly_rows_get(block->rgb, index % FLY_BLOCK), light));
}

void fly_render_tile_add_reflection(const fly_render_tile *tile, fly_lobe_kind kind, const fly_surround *surround,
                                    const fly_color_block *hit_colors, fly_color_block *colors)
{
    const fly_reflection *reflection = &tile->reflections[kind];
    g_autofree fly_color_block *seen = g_new(fly_color_block, reflection->look_count * tile->block_count);
    g_autofree arrival *arrivals = reflection->hits ? gather_hits(tile, reflection, surround, hit_colors) : NULL;
    fly_surround_look(surround, reflection->rays, reflection->look_count * tile->block_count, seen);
    for (size_t i = 0; i < tile->count; i++) {
        const size_t lane = i % FLY_BLOCK;
        if (reflection->weights[i].x >= 0.0f) {
            const float open = reflection->open[i] == FLY_NO_RAYS ? tile->samples[i / FLY_BLOCK].openness[lane]
                               : arrivals                         ? arrivals[i].open.x
                                                                  : 1.0f;
            fly_vec3 light = arrivals ? arrivals[i].light : fly_splat(0.0f);
            for (size_t k = 0; k < reflection->look_count; k++) {
                light = fly_along(light, fly_rows_get(seen[k * tile->block_count + i / FLY_BLOCK].rgb, lane),
                                  open / (float)reflection->look_count);
            }
            add_to(colors, i, fly_mul(reflection->weights[i], light));
        }
    }
}

/* About how much of what lies behind a host it lets through. It is never 0, so that it can be divided out. */
static fly_vec3 tint_of(const fly_render_tile *tile, size_t host)
{
    return fly_add(fly_rows_get(tile->samples[host / FLY_BLOCK].transmitted, host % FLY_BLOCK), fly_splat(0.1f));
}

/* Where glass scatters the rays, what they find is filtered, the page included. The glass's own tint is taken out
 * meanwhile, so that a label on it stays sharp. */
void fly_render_tile_add_transmitted(const fly_render_tile *tile, const fly_surround *surround, fly_color_block *colors,
                                     fly_vec3 *background)
{
    g_autofree arrival *arrivals = g_new0(arrival, tile->count);
    g_autofree uint8_t *passes = g_new(uint8_t, tile->count);
    add_hosted(tile, colors, surround, arrivals);
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        const fly_vec3 tint = fly_scale(tint_of(tile, i), fly_maxf(fly_largest(fragment->weight), 1e-6f));
        const fly_vec3 per_tint = fly_v3(1.0f / tint.x, 1.0f / tint.y, 1.0f / tint.z);
        arrivals[i] = (arrival){fly_mul(arrivals[i].light, per_tint),
                                fragment->is_host ? fly_mul(tile->pages[i], per_tint) : fly_splat(-1.0f)};
        passes[i] = fragment->filter_passes;
    }
    filter(fly_render_tile_grid(tile), tile->count, passes, arrivals);
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        if (fragment->is_host) {
            add_to(colors, i, fly_mul(arrivals[i].light, tint_of(tile, i)));
            background[fragment->pixel] =
                fly_along(background[fragment->pixel], fly_mul(arrivals[i].open, tint_of(tile, i)),
                          fly_largest(fragment->weight));
        }
    }
}
