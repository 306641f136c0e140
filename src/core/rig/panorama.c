/* Prepares a panorama: blurred copies for reflections, and a few lights and a smooth rest for matte surfaces. */
#include "core/shading/panorama.h"

#include "core/base/error.h"
#include "core/rig/sky_shape.h"

#include <stdlib.h>
#include <string.h>

enum { NARROWEST = 16, SOURCE_WIDTH = 128, MOST_TAPS = 16 };

#define TAIL 0.3f             /* of a level, taken from the next: GGX's tail is long */
#define SOURCE_THRESHOLD 1.5f /* over the mean */
#define SOURCE_COSINE 0.9f    /* a source gathers what lies this near its brightest pixel */
#define FAINTEST_SOURCE 0.06f

static size_t area_of(int width)
{
    return (size_t)width * (size_t)(width / 2);
}

/* A pixel's share of the sphere. */
static float share_of(int width, int row)
{
    const float step = 2.0f * FLY_PI / (float)width;
    return sinf(step * ((float)row + 0.5f)) * sinf(0.5f * step) / (float)width;
}

static bool decode(fly_panorama *panorama)
{
    fly_vec3 *pixel = panorama->levels[0];
    const uint8_t *coded = panorama->rgbe;
    double mean = 0.0;
    for (int row = 0; row < panorama->width / 2; row++) {
        const double share = share_of(panorama->width, row);
        for (int column = 0; column < panorama->width; column++, pixel++, coded += 4) {
            *pixel = fly_scale(fly_v3(coded[0], coded[1], coded[2]), ldexpf(1.0f, fly_mini(coded[3], 200) - 136));
            mean += share * (double)fly_luminance(*pixel);
        }
    }
    for (size_t i = 0; mean > 1e-15 && i < area_of(panorama->width); i++) {
        panorama->levels[0][i] = fly_scale(panorama->levels[0][i], (float)(1.0 / mean));
    }
    return mean > 1e-15;
}

/* Halves a level through a tent, which widens towards the poles so as to stay round on the sphere. */
static void reduce(const fly_vec3 *fine, int width, fly_vec3 *coarse)
{
    for (int row = 0; row < width / 4; row++) {
        const float stretch = 1.0f / sinf(FLY_PI * (2.0f * (float)row + 1.0f) / (0.5f * (float)width));
        const int reach = fly_mini((int)(3.0f * stretch + 0.5f), fly_mini(width / 2, MOST_TAPS));
        float shares[6];
        for (int k = 0; k < 6; k++) {
            const int y = 2 * row + k - 2;
            shares[k] = y < 0 || y >= width / 2 ? 0.0f : share_of(width, y) * (3.0f - fabsf((float)k - 2.5f));
        }
        for (int column = 0; column < width / 2; column++) {
            fly_vec3 sum = {0};
            float total = 0.0f;
            for (int k = 0; k < 6; k++) {
                for (int x = 1 - reach; shares[k] > 0.0f && x <= reach; x++) {
                    const float weight = shares[k] * ((float)reach - fabsf((float)x - 0.5f));
                    sum = fly_along(sum, fine[(2 * row + k - 2) * width + ((2 * column + x) & (width - 1))], weight);
                    total += weight;
                }
            }
            *coarse++ = fly_scale(sum, 1.0f / total);
        }
    }
}

static void add_tails(fly_panorama *panorama)
{
    for (int level = panorama->level_count - 2; level > 0; level--) {
        const int width = panorama->width >> level;
        for (int i = 0; i < (int)area_of(width); i++) {
            const int row = i / width;
            const fly_vec3 wider =
                fly_panorama_texel(panorama->levels[level + 1], width / 2, ((float)(i % width) + 0.5f) / (float)width,
                                   (2.0f * (float)row + 1.0f) / (float)width);
            panorama->levels[level][i] = fly_mix(panorama->levels[level][i], wider, TAIL);
        }
    }
}

typedef struct patch {
    fly_vec3 direction, radiance;
    float share;
} patch;

/* Takes what is over the threshold round the brightest patch, if that is worth a shadow. */
static bool take_source(patch *patches, size_t count, fly_panorama_source *source)
{
    const patch *peak = patches;
    for (const patch *at = patches; at < patches + count; at++) {
        peak = fly_luminance(at->radiance) > fly_luminance(peak->radiance) ? at : peak;
    }
    for (int pass = 0; pass < 2; pass++) {
        fly_vec3 power = {0}, middle = {0};
        for (patch *at = patches; at < patches + count; at++) {
            const float luminance = fly_luminance(at->radiance);
            if (luminance > SOURCE_THRESHOLD && fly_dot(at->direction, peak->direction) > SOURCE_COSINE) {
                const float taken = 1.0f - SOURCE_THRESHOLD / luminance;
                power = fly_along(power, at->radiance, 4.0f * at->share * taken);
                middle = fly_along(middle, at->direction, 4.0f * at->share * taken * luminance);
                at->radiance = fly_scale(at->radiance, pass == 1 ? 1.0f - taken : 1.0f);
            }
        }
        if (fly_luminance(power) < FAINTEST_SOURCE) {
            return false;
        }
        /* The mean direction of a disc of angular radius r has the length (1 + cos r) / 2. */
        const float cosine = fly_clampf(2.0f * fly_length(middle) / fly_luminance(power) - 1.0f, 0.7f, 1.0f);
        *source = (fly_panorama_source){fly_unit(middle), power, sqrtf(1.0f - cosine * cosine) / cosine};
    }
    return true;
}

static bool find_sources(fly_panorama *panorama)
{
    int level = 0;
    while (panorama->width >> level > SOURCE_WIDTH) {
        level++;
    }
    const int width = panorama->width >> level;
    const size_t count = area_of(width);
    patch *patches = calloc(count, sizeof *patches);
    if (!patches) {
        return false;
    }
    for (int i = 0; i < (int)count; i++) {
        const int row = i / width;
        patches[i] = (patch){fly_panorama_direction(((float)(i % width) + 0.5f) / (float)width,
                                                    (2.0f * (float)row + 1.0f) / (float)width),
                             panorama->levels[level][i], share_of(width, row)};
    }
    while (panorama->source_count < FLY_PANORAMA_SOURCES &&
           take_source(patches, count, &panorama->sources[panorama->source_count])) {
        panorama->source_count++;
    }
    for (size_t i = 0; i < count; i++) {
        panorama->rest = fly_along(panorama->rest, patches[i].radiance, patches[i].share);
    }
    const float per_mean = 1.0f / fly_maxf(fly_luminance(panorama->rest), 1e-12f);
    for (size_t i = 0; i < count; i++) {
        fly_sky_shape_add_patch(&panorama->shape, patches[i].direction, patches[i].share,
                                fly_luminance(patches[i].radiance) * per_mean - 1.0f);
    }
    free(patches);
    return true;
}

fly_panorama *fly_panorama_create(const uint8_t *rgbe, int width, fly_error *error)
{
    if (width < NARROWEST || width > FLY_MAX_PANORAMA_WIDTH || (width & (width - 1)) != 0) {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "a panorama's width must be a power of 2 from %d to %d", NARROWEST,
                      FLY_MAX_PANORAMA_WIDTH);
        return NULL;
    }
    const size_t area = area_of(width), texels = area + area / 3;
    fly_panorama *panorama = calloc(1, sizeof *panorama + texels * sizeof(fly_vec3) + 4 * area);
    if (!panorama) {
        fly_no_memory(error);
        return NULL;
    }
    atomic_init(&panorama->references, 1);
    panorama->width = width;
    panorama->levels[panorama->level_count++] = (fly_vec3 *)(panorama + 1);
    panorama->rgbe = memcpy(panorama->levels[0] + texels, rgbe, 4 * area);
    const bool is_lit = decode(panorama);
    for (int k = 1; width >> k >= NARROWEST; k = ++panorama->level_count) {
        panorama->levels[k] = panorama->levels[k - 1] + area_of(width >> (k - 1));
        reduce(panorama->levels[k - 1], width >> (k - 1), panorama->levels[k]);
    }
    if (is_lit && find_sources(panorama)) {
        add_tails(panorama);
        return panorama;
    }
    if (is_lit) {
        fly_no_memory(error);
    } else {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "the panorama is black");
    }
    free(panorama);
    return NULL;
}

void fly_panorama_release(fly_panorama *panorama)
{
    if (panorama && atomic_fetch_sub(&panorama->references, 1) == 1) {
        free(panorama);
    }
}

const uint8_t *fly_panorama_pixels(const fly_panorama *panorama, int *width)
{
    *width = panorama->width;
    return panorama->rgbe;
}

void fly_rig_hold_panorama(fly_rig *rig)
{
    fly_panorama *held = rig->panorama;
    rig->panorama = NULL;
    for (size_t i = 0; !rig->panorama && i < rig->light_count; i++) {
        rig->panorama = rig->lights[i].panorama;
    }
    if (rig->panorama) {
        atomic_fetch_add(&rig->panorama->references, 1);
    }
    fly_panorama_release(held);
}
