/* The CPU renderer, which draws tiles in parallel. A still frees each tile once it is drawn, so its memory does not
 * grow with the picture. A film keeps them, with the unchanging lights already added. */
#include "core/base/error.h"
#include "core/rig/emitters.h"
#include "core/shading/rows.h"
#include "firefly/local_lights.h"
#include "firefly/studio/depth_cues.h"
#include "studio/render/cpu/bins.h"
#include "studio/render/cpu/glass_matte.h"
#include "studio/render/cpu/marker.h"
#include "studio/render/cpu/shadow_keyframes.h"
#include "studio/render/cpu/virtual_lights.h"
#include "studio/render/floor.h"
#include "studio/render/surround.h"
#include "studio/scene/model/color.h"
#include "studio/scene/scene.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

enum { ENCODING_STEPS = 16384 };

#define LOCAL_LIGHT_VALUE 0.3f     /* about what local lights give, for choosing the rays of ambient occlusion */
#define LEVEL_OCCLUSION_SHARE 0.4f /* a stage's level is only the background, and gets fewer of them */
#define FRONTAL_COSINE 0.9f
#define FRONTAL_SHARE 0.25f /* that still reaches a surface which turns away */

struct fly_renderer {
    fly_tracer *tracer;
    const fly_rig *rig; /* NULL if it was given a list */
    fly_space space;
    fly_lens lens;
    fly_vec3 low, high; /* the scene lies between these places in the picture */
    fly_render_options options;
    fly_picture picture;

    int tile_count, tiles_across;
    fly_bin *bins; /* for each tile, while they are first drawn; or NULL */
    fly_render_tile *tiles;
    bool has_tiles;
    atomic_int finished;
    fly_shadow_keyframes keyframes;
    fly_light_list list;
    fly_surround surround; /* of the list */
    bool has_surround;
    float frontal_light;                /* of a rig; 0 for a list */
    fly_listed_light *lights;           /* the list's */
    bool *changes;                      /* for each of those */
    fly_virtual_lights *virtual_lights; /* the bounces of a photometric rig; or NULL */
    uint8_t encoded[ENCODING_STEPS + 1];
};

/* Sets `out` to the tile's colours plus either the lights that change or those that do not. */
static void add_lights(const fly_renderer *renderer, fly_render_tile *tile, bool moving, fly_color_block *out)
{
    g_autofree float *visibility = g_new(float, tile->block_count *FLY_BLOCK);
    g_autofree fly_placed_light *bouncing = g_new(fly_placed_light, renderer->list.count);
    size_t bouncing_count = 0;
    const fly_color_block *sum = tile->colors;
    for (size_t i = 0; i < renderer->list.count; i++) {
        const fly_listed_light *listed = &renderer->lights[i];
        fly_placed_light light = fly_shaded_light(listed);
        bool is_lit = renderer->changes[i] == moving &&
                      (moving || (fly_largest(light.power) > 0.0f && ((tile->has_cast && listed->is_on_cast) ||
                                                                      (tile->has_level && listed->is_on_level))));
        if (is_lit && light.bounces && light.type != FLY_LIGHT_AMBIENT && !tile->is_reflected) {
            light.bounces = false; /* it is traced, rather than estimated */
            bouncing[bouncing_count++] = light;
        }
        if (is_lit && light.casts_shadows &&
            !fly_shadow_keyframes_sample(&renderer->keyframes, tile, renderer->tracer, i, visibility)) {
            is_lit = fly_render_tile_shadow(tile, renderer->tracer, listed, visibility);
        }
        if (is_lit) {
            fly_render_tile_shade(tile, listed,
                                  &(fly_shading){tile->samples, tile->block_count, tile->matte, &light, visibility, sum,
                                                 out, .adds_surround = renderer->has_surround});
            sum = out;
        }
    }
    if (sum != out) {
        memcpy(out, sum, tile->block_count * sizeof *out);
    }
    if (bouncing_count > 0 && renderer->virtual_lights) {
        fly_render_tile_add_virtual_lights(tile, renderer->tracer, renderer->virtual_lights, out);
    } else if (bouncing_count > 0) {
        fly_render_tile_add_indirect(tile, renderer->tracer, renderer->list.tone, bouncing, bouncing_count, out);
    }
}

static bool may_show_anything(const fly_renderer *renderer, const fly_render_tile *tile)
{
    return (float)(tile->left + FLY_TILE_SPAN) > renderer->low.x &&
           (float)(tile->left - FLY_TILE_BORDER) < renderer->high.x &&
           (float)(tile->top + FLY_TILE_SPAN) > renderer->low.y &&
           (float)(tile->top - FLY_TILE_BORDER) < renderer->high.y;
}

/* What the lights near the camera give to nearly all that it sees. */
static float frontal_light(const fly_renderer *renderer)
{
    float sum = 0.0f;
    for (const fly_listed_light *listed = renderer->lights; listed < renderer->lights + renderer->list.count;
         listed++) {
        fly_vec3 to_light;
        const float value = fly_largest(fly_light_on(&listed->light, listed->subject, &to_light));
        const bool is_frontal = fly_dot(to_light, renderer->lens.axes.back) > FRONTAL_COSINE;
        sum += is_frontal ? FRONTAL_SHARE * value : 0.0f;
    }
    return sum;
}

/* Ambient occlusion and the lights that do not change, for a tile and all that it mirrors. */
static void light_tile(const fly_renderer *renderer, fly_render_tile *tile)
{
    if (renderer->list.local) {
        tile->emission = g_memdup2(tile->colors, tile->block_count * sizeof *tile->colors);
    }
    float dimmed = renderer->list.local ? LOCAL_LIGHT_VALUE : 0.0f;
    bool is_layered = false;
    for (size_t i = 0; i < renderer->list.count; i++) {
        const fly_listed_light *listed = &renderer->lights[i];
        is_layered |= !listed->is_on_cast;
        dimmed += listed->light.casts_shadows || !(tile->has_cast || listed->is_on_level)
                      ? 0.0f
                      : fly_largest(fly_arriving_at(&listed->light, listed->subject));
    }
    dimmed *= is_layered && !tile->has_cast ? LEVEL_OCCLUSION_SHARE : 1.0f;
    if (tile->count > 0 && dimmed > 0.0f && renderer->list.occlusion_range > 0.0f) {
        fly_render_tile_occlude(tile, renderer->tracer, renderer->list.occlusion_range, dimmed,
                                renderer->frontal_light);
    }
    if (tile->count > 0) {
        add_lights(renderer, tile, false, tile->colors);
    }
    for (int kind = 0; kind < FLY_LOBE_COUNT; kind++) {
        if (tile->reflections[kind].hits) {
            light_tile(renderer, tile->reflections[kind].hits);
        }
    }
}

static void prepare_tile(const fly_renderer *renderer, fly_render_tile *tile)
{
    const fly_bin *bin = renderer->bins ? &renderer->bins[tile - renderer->tiles] : NULL;
    if (bin ? fly_bin_size(bin) > 0 : may_show_anything(renderer, tile)) {
        fly_render_tile_trace(tile, bin, renderer->tracer, &renderer->lens, renderer->list.tone,
                              renderer->has_surround ? &renderer->surround : NULL,
                              renderer->list.occlusion_range > 0.0f);
    }
    light_tile(renderer, tile);
}

/* A tile's linear colours in this frame, with what they mirror. Free them with g_free. */
static fly_color_block *shade_tile(const fly_renderer *renderer, fly_render_tile *tile)
{
    if (tile->count == 0) {
        return NULL;
    }
    fly_color_block *colors = g_new(fly_color_block, tile->block_count);
    add_lights(renderer, tile, true, colors);
    if (renderer->list.local) {
        fly_local_lights_shade(renderer->list.local, &renderer->list.space, tile->samples, tile->emission,
                               tile->block_count, colors);
    }
    for (fly_lobe_kind kind = FLY_BASE_LOBE; kind < FLY_LOBE_COUNT; kind++) {
        const fly_reflection *reflection = &tile->reflections[kind];
        g_autofree fly_color_block *hit_colors = reflection->hits ? shade_tile(renderer, reflection->hits) : NULL;
        if (reflection->weights) {
            fly_render_tile_add_reflection(tile, kind, &renderer->surround, hit_colors, colors);
        }
    }
    return colors;
}

/* `behind` is the pixel's share of the background. */
static inline void store_pixel(const fly_renderer *renderer, fly_vec3 color, fly_vec3 behind, void *pixel)
{
    fly_picture_format format = renderer->picture.format;
    float alpha =
        format.has_alpha ? fly_clampf(fly_maxf(1.0f - fly_luminance(behind), fly_largest(color)), 0.0f, 1.0f) : 1.0f;
    color = format.has_alpha ? fly_scale(color, 1.0f / fly_maxf(alpha, 1e-6f))
                             : fly_add(color, fly_mul(behind, renderer->options.background));
    const float channels[3] = {color.x, color.y, color.z};
    for (int c = 0; c < 3; c++) {
        if (format.is_deep) {
            ((uint16_t *)pixel)[c] = (uint16_t)lrintf(fly_minf(fly_srgb_from_linear(channels[c]), 1.0f) * UINT16_MAX);
        } else {
            ((uint8_t *)pixel)[c] = renderer->encoded[(int)(fly_clampf(channels[c], 0.0f, 1.0f) * ENCODING_STEPS)];
        }
    }
    if (format.has_alpha && format.is_deep) {
        ((uint16_t *)pixel)[3] = (uint16_t)lrintf(alpha * UINT16_MAX);
    } else if (format.has_alpha) {
        ((uint8_t *)pixel)[3] = (uint8_t)lrintf(alpha * UINT8_MAX);
    }
}

/* `sums` is NULL for an empty tile. */
static void store_tile(const fly_renderer *renderer, const fly_render_tile *tile, const fly_vec3 *sums,
                       const fly_vec3 *background)
{
    fly_picture_format format = renderer->picture.format;
    size_t size = fly_pixel_size(format), stride = size * (size_t)format.width;
    int width = MIN(FLY_TILE_SIDE, format.width - tile->left), height = MIN(FLY_TILE_SIDE, format.height - tile->top);
    char *first = (char *)renderer->picture.pixels + (size_t)tile->top * stride + (size_t)tile->left * size;
    const fly_floor_shadow *shadow = renderer->options.floor_shadow;
    for (int y = 0; y < height; y++) {
        if (!sums && !shadow && y > 0) {
            memcpy(first + (size_t)y * stride, first, (size_t)width * size);
            continue;
        }
        for (int x = 0, pixel = (y + FLY_TILE_BORDER) * FLY_TILE_SPAN + FLY_TILE_BORDER; x < width; x++, pixel++) {
            fly_vec3 behind = sums ? background[pixel] : fly_splat(1.0f);
            if (shadow && fly_largest(behind) > 0.0f) {
                behind = fly_scale(behind, fly_floor_shadow_leaves(shadow, &renderer->lens, tile->left + x,
                                                                   tile->top + y, format.has_alpha));
            }
            store_pixel(renderer, sums ? sums[pixel] : fly_splat(0.0f), behind,
                        first + (size_t)y * stride + (size_t)x * size);
        }
    }
}

/* Fragments are toned before they are averaged, so that a bright highlight does not undo the anti-aliasing. */
static void resolve_tile(const fly_renderer *renderer, fly_render_tile *tile)
{
    if (tile->count == 0) {
        store_tile(renderer, tile, NULL, NULL);
        return;
    }
    g_autofree fly_color_block *colors = shade_tile(renderer, tile);
    g_autofree fly_vec3 *sums = g_new0(fly_vec3, FLY_TILE_PIXELS);
    g_autofree fly_vec3 *background =
        tile->pages ? g_memdup2(tile->background, FLY_TILE_PIXELS * sizeof *background) : NULL;
    if (tile->pages) {
        fly_render_tile_add_transmitted(tile, &renderer->surround, colors, background);
    }
    fly_tone_map(renderer->list.tone, colors, tile->block_count);
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        if (fragment->host == FLY_NO_FRAGMENT) {
            sums[fragment->pixel] =
                fly_add(sums[fragment->pixel],
                        fly_mul(fly_rows_get(colors[i / FLY_BLOCK].rgb, i % FLY_BLOCK), fragment->weight));
        }
    }
    for (int i = 0; background && renderer->picture.format.has_alpha && i < FLY_TILE_PIXELS; i++) {
        fly_matte_glass(renderer->options.background, tile->background[i], &background[i], &sums[i]);
    }
    store_tile(renderer, tile, sums, tile->pages ? background : tile->background);
}

static void draw_tile(void *context, int item, int worker)
{
    fly_renderer *renderer = context;
    fly_render_tile *tile = &renderer->tiles[item];
    if (!renderer->has_tiles) {
        prepare_tile(renderer, tile);
    }
    resolve_tile(renderer, tile);
    if (renderer->options.frame_count < 2) {
        fly_render_tile_clear(tile);
    }
    int finished = atomic_fetch_add(&renderer->finished, 1) + 1;
    if (worker == 0 && renderer->options.progress) {
        renderer->options.progress(renderer->options.user, (float)finished / (float)renderer->tile_count);
    }
}

const fly_picture *fly_renderer_draw(fly_renderer *renderer, float phase)
{
    if (renderer->rig) {
        renderer->list = fly_list_rig(renderer->rig, &renderer->space, phase, renderer->lights, renderer->changes);
        renderer->has_surround = fly_list_surround(&renderer->list, &renderer->surround);
        renderer->frontal_light = frontal_light(renderer);
        fly_shadow_keyframes_seek(&renderer->keyframes, renderer->rig, &renderer->space, phase);
    }
    atomic_store(&renderer->finished, 0);
    renderer->bins =
        renderer->has_tiles
            ? NULL
            : fly_bins_create(&fly_tracer_scene(renderer->tracer)->geometry, &renderer->lens, renderer->tiles_across,
                              renderer->tile_count / renderer->tiles_across, renderer->options.workers);
    fly_workers_run(renderer->options.workers, draw_tile, renderer, renderer->tile_count);
    fly_bins_destroy(g_steal_pointer(&renderer->bins), renderer->tile_count);
    renderer->has_tiles = renderer->options.frame_count > 1;
    if (renderer->options.depth_cues) {
        fly_depth_cues_draw(renderer->options.depth_cues, &renderer->picture, renderer->options.background);
    }
    const fly_light *key = renderer->rig ? fly_rig_find(renderer->rig, FLY_KEY) : NULL;
    fly_marker marker = {renderer->tracer,
                         &renderer->lens,
                         &renderer->space,
                         key,
                         phase,
                         renderer->options.tail,
                         renderer->options.draws_path_map};
    fly_marker_draw(&marker, &renderer->picture);
    return &renderer->picture;
}

static void frame_scene(fly_renderer *renderer)
{
    fly_vec3 ends[2];
    fly_tracer_bounds(renderer->tracer, ends);
    renderer->low = fly_splat(INFINITY), renderer->high = fly_splat(-INFINITY);
    for (int k = 0; k < 8; k++) {
        fly_vec3 at = fly_lens_project(&renderer->lens, fly_v3(ends[k & 1].x, ends[k >> 1 & 1].y, ends[k >> 2].z));
        const bool is_ahead = at.z > 0.0f && fly_finite(at);
        renderer->low = fly_min3(renderer->low, is_ahead ? at : fly_splat(-INFINITY));
        renderer->high = fly_max3(renderer->high, is_ahead ? at : fly_splat(INFINITY));
    }
}

static fly_renderer *create(fly_tracer *tracer, const fly_camera *camera, size_t most_lights,
                            const fly_render_options *options, fly_error *error)
{
    fly_picture_format format = options->format;
    if (MIN(format.width, format.height) < 1 || MAX(format.width, format.height) > FLY_MAX_PICTURE_SIDE) {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "a picture's sides must be from 1 to %d pixels", FLY_MAX_PICTURE_SIDE);
        return NULL;
    }
    if (fly_space_face(&(fly_space){0}, camera, error) != FLY_OK) {
        return NULL;
    }
    int across = (format.width + FLY_TILE_SIDE - 1) / FLY_TILE_SIDE,
        down = (format.height + FLY_TILE_SIDE - 1) / FLY_TILE_SIDE;
    fly_renderer *renderer = g_new(fly_renderer, 1);
    *renderer = (fly_renderer){
        .tracer = tracer,
        .lens = fly_lens_of(camera, format.width, format.height),
        .options = *options,
        .picture = {format, g_try_malloc(fly_picture_size(format))},
        .tile_count = across * down,
        .tiles_across = across,
        .tiles = g_new0(fly_render_tile, (size_t)across * (size_t)down),
        .lights = g_new0(fly_listed_light, most_lights + 1),
        .changes = g_new0(bool, most_lights),
    };
    frame_scene(renderer);
    for (int i = 0; i < renderer->tile_count; i++) {
        renderer->tiles[i] = (fly_render_tile){.left = i % across * FLY_TILE_SIDE, .top = i / across * FLY_TILE_SIDE};
    }
    for (int i = 0; i <= ENCODING_STEPS; i++) {
        renderer->encoded[i] = (uint8_t)lrintf(fly_srgb_from_linear(((float)i + 0.5f) / ENCODING_STEPS) * UINT8_MAX);
    }
    if (!renderer->picture.pixels) {
        fly_no_memory(error);
        g_clear_pointer(&renderer, fly_renderer_destroy);
    }
    return renderer;
}

fly_renderer *fly_renderer_create(fly_tracer *tracer, const fly_camera *camera, const fly_space *space,
                                  const fly_rig *rig, const fly_render_options *options, fly_error *error)
{
    fly_renderer *renderer = fly_rig_check(rig, error) == FLY_OK
                                 ? create(tracer, camera, rig->light_count * FLY_MAX_EMITTERS, options, error)
                                 : NULL;
    if (renderer) {
        renderer->rig = rig;
        renderer->space = *space;
        renderer->virtual_lights = fly_virtual_lights_create(tracer, rig, space);
        renderer->keyframes = fly_shadow_keyframes_plan(rig, space, options->frame_count);
    }
    return renderer;
}

fly_renderer *fly_renderer_create_for_list(fly_tracer *tracer, const fly_camera *camera, const fly_light_list *list,
                                           const fly_render_options *options, fly_error *error)
{
    fly_renderer *renderer = create(tracer, camera, list->count, options, error);
    for (size_t i = 0; renderer && i < list->count; i++) {
        renderer->lights[i] = list->lights[i];
    }
    if (renderer) {
        renderer->list = *list;
        renderer->list.lights = renderer->lights;
        renderer->has_surround = fly_list_surround(list, &renderer->surround);
    }
    return renderer;
}

void fly_renderer_destroy(fly_renderer *renderer)
{
    if (!renderer) {
        return;
    }
    for (int i = 0; i < renderer->tile_count; i++) {
        fly_render_tile_clear(&renderer->tiles[i]);
    }
    fly_shadow_keyframes_clear(&renderer->keyframes);
    g_free(renderer->tiles);
    g_free(renderer->lights);
    g_free(renderer->changes);
    g_free(renderer->virtual_lights);
    g_free(renderer->picture.pixels);
    g_free(renderer);
}
