#include "studio/playback/probe.h"

#include "core/rig/tones.h"
#include "core/shading/rows.h"
#include "core/surface/point.h"
#include "studio/render/measures/color_error.h"
#include "studio/scene/model/color.h"

#include <string.h>

#define HEAD_MARGIN 1.25f /* half the side of the square round a head, in its radii */

static bool are_alike(fly_vec3 a, fly_vec3 b)
{
    return fly_distance(a, b) <= 0.15f * fly_length(fly_add(a, b));
}

/* Skin is the commonest colour of the head's lower half. The pixels run from the top down. */
static void find_skin(fly_probe *probe)
{
    fly_vec3 skin = {0};
    size_t most = 0;
    for (size_t trial = probe->tile.count / 2; trial < probe->tile.count; trial += 4) {
        size_t alike = 0;
        for (size_t i = probe->tile.count / 2; i < probe->tile.count; i++) {
            alike += are_alike(probe->base_colors[i], probe->base_colors[trial]);
        }
        skin = alike > most ? probe->base_colors[trial] : skin;
        most = MAX(alike, most);
    }
    for (size_t i = 0; i < probe->tile.count; i++) {
        probe->is_skin[i] = are_alike(probe->base_colors[i], skin);
    }
}

void fly_probe_clear(fly_probe *probe)
{
    fly_render_tile_clear(&probe->tile);
}

/* Traces the lens's first `columns` x `rows` pixels, and lists those in the frame that show the character's head or,
 * with NULL, the level. */
static size_t find_hits(const fly_play *play, const fly_lens *lens, int columns, int rows,
                        const fly_character_model *character, fly_pixel_hit *hits)
{
    const float half_height = fly_camera_half_height(&play->frame.camera) / lens->pixel,
                half_width = half_height * play->frame.camera.aspect;
    fly_ray rays[FLY_PROBE_PIXELS];
    fly_intersection intersections[FLY_PROBE_PIXELS];
    size_t traced = 0, count = 0;
    for (int i = 0; i < columns * rows; i++) {
        const int column = i % columns, row = i / columns;
        const float x = (float)column + 0.5f, y = (float)row + 0.5f;
        rays[traced] = fly_lens_ray(lens, x, y);
        hits[traced] = (fly_pixel_hit){column, row, .ray = rays[traced]};
        traced += fabsf(x - lens->middle[0]) <= half_width && fabsf(y - lens->middle[1]) <= half_height;
    }
    fly_tracer_intersect(play->frame.tracer, rays, traced, intersections);
    for (size_t i = 0; i < traced; i++) {
        const fly_hit *hit = &intersections[i].hit;
        if (intersections[i].distance < INFINITY &&
            (character ? fly_character_model_is_head(character, hit) : hit->mesh < play->level->meshes->len)) {
            hits[count] = hits[i];
            hits[count++].intersection = intersections[i];
        }
    }
    return count;
}

static void build_tile(const fly_play *play, const fly_lens *lens, const fly_pixel_hit *hits, size_t count,
                       fly_probe *probe)
{
    const fly_light_list *lights = &play->frame.lights;
    fly_render_tile *tile = &probe->tile;
    fly_render_tile_clear(tile);
    fly_render_tile_from_hits(tile, play->frame.tracer, lens, lights->tone, hits, count);
    fly_render_tile_occlude(tile, play->frame.tracer, lights->occlusion_range, 1.0f, 0.0f);
    memcpy(probe->clay, tile->samples, tile->block_count * sizeof *probe->clay);
    for (size_t i = 0; i < count; i++) {
        fly_rows_set(probe->clay[i / FLY_BLOCK].diffuse, i % FLY_BLOCK, fly_splat(1.0f));
        fly_rows_set(probe->clay[i / FLY_BLOCK].specular, i % FLY_BLOCK, fly_splat(0.0f));
    }
    memset(probe->is_skin, 0, sizeof probe->is_skin);
}

bool fly_probe_head(const fly_play *play, int character, fly_probe *probe)
{
    fly_lens lens = fly_lens_of(&play->frame.camera, 0, 1);
    const fly_sphere head = play->actors[character].head;
    const fly_vec3 center = fly_lens_project(&lens, head.center);
    if (center.z < 1.5f * head.radius) {
        return false;
    }
    /* Zoom and shift the lens until the square round the head is its first FLY_PROBE_SIDE pixels each way. */
    const float zoom = FLY_PROBE_SIDE * fly_lens_footprint(&lens, center.z) / (2.0f * HEAD_MARGIN * head.radius);
    lens.pixel /= zoom;
    lens.middle[0] = 0.5f * FLY_PROBE_SIDE + (lens.middle[0] - center.x) * zoom;
    lens.middle[1] = 0.5f * FLY_PROBE_SIDE + (lens.middle[1] - center.y) * zoom;
    fly_pixel_hit hits[FLY_PROBE_PIXELS];
    const size_t count = find_hits(play, &lens, FLY_PROBE_SIDE, FLY_PROBE_SIDE, &play->models[character], hits);
    if ((float)count <= 0.25f * FLY_PI / (HEAD_MARGIN * HEAD_MARGIN) * FLY_PROBE_PIXELS / 3.0f) {
        return false;
    }
    build_tile(play, &lens, hits, count, probe);
    for (size_t i = 0; i < count; i++) {
        fly_hit *hit = &hits[i].intersection.hit;
        hit->footprint = fly_lens_footprint(&lens, hits[i].intersection.distance);
        probe->base_colors[i] =
            fly_geometry_painted(&play->combined.geometry, hit, fly_scale(hits[i].ray.direction, -1.0f)).material.color;
    }
    find_skin(probe);
    return true;
}

bool fly_probe_level(const fly_play *play, fly_probe *probe)
{
    const float aspect = play->frame.camera.aspect;
    const int rows = (int)fly_clampf(FLY_PROBE_SIDE / sqrtf(aspect), 1.0f, FLY_TILE_SIDE),
              columns = (int)fly_clampf((float)rows * aspect, 1.0f, FLY_TILE_SIDE);
    const fly_lens lens = fly_lens_of(&play->frame.camera, columns, rows);
    fly_pixel_hit hits[FLY_PROBE_PIXELS];
    const size_t count = find_hits(play, &lens, MIN(columns, FLY_PROBE_PIXELS / rows), rows, NULL, hits);
    if (count > 0) {
        build_tile(play, &lens, hits, count, probe);
    }
    return count > 0;
}

void fly_probe_add_light(const fly_probe *probe, const fly_listed_light *listed, const float *visibility,
                         fly_probe_colors *lit)
{
    const fly_render_tile *tile = &probe->tile;
    const fly_placed_light light = fly_shaded_light(listed);
    fly_render_tile_shade(
        tile, listed,
        &(fly_shading){tile->samples, tile->block_count, false, &light, visibility, lit->colors, .after = lit->colors});
    fly_render_tile_shade(tile, listed,
                          &(fly_shading){probe->clay, tile->block_count, true, &light, visibility, lit->incident,
                                         .after = lit->incident});
}

void fly_probe_shade(const fly_play *play, const fly_probe *probe, const fly_light_list *lights, fly_probe_colors *lit)
{
    const fly_render_tile *tile = &probe->tile;
    *lit = (fly_probe_colors){0};
    memcpy(lit->colors, tile->colors, tile->block_count * sizeof *tile->colors);
    for (size_t i = 0; i < lights->count; i++) {
        const fly_placed_light light = fly_shaded_light(&lights->lights[i]);
        float visibility[FLY_PROBE_PIXELS];
        if (!light.casts_shadows || fly_render_tile_shadow(tile, play->frame.tracer, &lights->lights[i], visibility)) {
            fly_probe_add_light(probe, &lights->lights[i], visibility, lit);
        }
    }
}

static void measure_skin(const fly_probe *probe, fly_tone tone, const fly_probe_colors *lit, fly_lightness *found)
{
    fly_shown_color shown[FLY_PROBE_PIXELS], incident[FLY_PROBE_PIXELS];
    size_t count = 0;
    for (size_t i = 0; i < probe->tile.count; i++) {
        shown[count] =
            (fly_shown_color){probe->base_colors[i], fly_rows_get(lit->colors[i / FLY_BLOCK].rgb, i % FLY_BLOCK)};
        incident[count] = (fly_shown_color){.shown = fly_rows_get(lit->incident[i / FLY_BLOCK].rgb, i % FLY_BLOCK)};
        count += probe->is_skin[i];
    }
    if (count > 0) {
        found->color_error = fly_color_error(shown, count);
        found->incident = fly_luminance(fly_lit_side_of(incident, count).shown) / fly_tone_level(tone);
    }
}

fly_lightness fly_probe_lightness(const fly_probe *probe, fly_tone tone, fly_probe_colors *lit)
{
    fly_color_block *colors = lit->colors;
    fly_tone_map(tone, colors, probe->tile.block_count);
    fly_lightness found = {0};
    for (size_t i = 0; i < probe->tile.count; i++) {
        const float lightness = fly_lightness_of(fly_luminance(fly_rows_get(colors[i / FLY_BLOCK].rgb, i % FLY_BLOCK))),
                    share = 1.0f / (float)probe->tile.count;
        found.mean += share * lightness;
        found.deviation += share * lightness * lightness;
        found.clipped += lightness > 99.0f ? share : 0.0f;
    }
    found.deviation = sqrtf(fly_maxf(found.deviation - found.mean * found.mean, 0.0f));
    measure_skin(probe, tone, lit, &found);
    return found;
}
