#include "studio/scene/model/color_scale.h"

#include "studio/io/tokenizer.h"
#include "studio/scene/model/color.h"

#include <stdlib.h>
#include <string.h>

#define TAIL 0.02      /* of the values, at either end, that may be outliers */
#define LONG_TAIL 0.05 /* the same, for those that lie over 3 interquartile ranges out */
#define SLACK 0.25f    /* of the range without them: nearer than this, they are not */
enum { MOST_SAMPLES = 50000, MOST_STOPS = 9, TEXELS = 256 };

/* As displayed, and evenly spaced. Viridis is Smith and van der Walt's, and pLDDT's classes are AlphaFold's. */
static const struct {
    int count;
    uint32_t colors[MOST_STOPS];
    const char *classes[MOST_STOPS + 1];
} palettes[] = {
    [FLY_VIRIDIS] = {9,
                     {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725},
                     {NULL}},
    [FLY_BLUE_WHITE_RED] = {5, {0x2F55D4, 0x8FB0F5, 0xF0EEEC, 0xF59E84, 0xD42B2B}, {NULL}},
    [FLY_RED_WHITE_BLUE] = {5, {0xD42B2B, 0xF59E84, 0xF0EEEC, 0x8FB0F5, 0x2F55D4}, {NULL}},
    [FLY_RAINBOW] = {7, {0x3D55E0, 0x35A0F0, 0x35D0C0, 0x62D055, 0xF0DC3C, 0xF7952F, 0xE63C32}, {NULL}},
    [FLY_PLDDT_CLASSES] = {4, {0xFF7D45, 0xFFDB13, 0x65CBF3, 0x0053D6}, {"< 50", "50–70", "70–90", "> 90"}},
    [FLY_SECONDARY_CLASSES] = {4, {0xC9CDD1, 0xE8605A, 0xF2C744, 0x7D9BE8}, {"loop", "helix", "strand", "nucleic"}},
};

void fly_color_scale_add_class(fly_color_scale *scale, fly_color_class added)
{
    for (const fly_color_class *listed = scale->classes; listed < scale->classes + scale->class_count; listed++) {
        if (strcmp(listed->name, added.name) == 0 && fly_distance(listed->color, added.color) == 0.0f) {
            return;
        }
    }
    if (scale->class_count < FLY_MOST_CLASSES) {
        scale->classes[scale->class_count++] = added;
    } else {
        scale->has_more_classes = true;
    }
}

void fly_color_scale_list_palette(fly_color_scale *scale, unsigned mask)
{
    const char *const *names = palettes[scale->palette].classes;
    for (int c = 0; names[c]; c++) {
        if (mask >> c & 1) {
            fly_color_scale_add_class(scale, (fly_color_class){names[c], fly_color_scale_at(scale, (float)c)});
        }
    }
}

/* A field's own name may hold a colon, so only two numbers after the last one are a range. */
static const char *find_range(const char *choice, double range[2])
{
    const char *colon = strrchr(choice, ':');
    g_autofree char *spaced = g_strdelimit(g_strdup(colon ? colon + 1 : ""), ",", ' ');
    char *cursor = spaced;
    return fly_next_numbers(&cursor, range, 2) == 2 && !fly_next_word(&cursor) ? colon : NULL;
}

bool fly_choice_is(const char *choice, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(choice, name, length) == 0 &&
           (!choice[length] || choice + length == find_range(choice, (double[2]){0}));
}

const char *const *fly_find_choice(const char *const *colors, const char *field)
{
    const char *const *latest = NULL;
    for (; colors && *colors; colors++) {
        latest = fly_choice_is(strchr(*colors, '=') ? strrchr(*colors, '=') + 1 : *colors, field) ? colors : latest;
    }
    return latest;
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void find_bulk(const float *values, size_t count, size_t finite_count, const float extremes[2], double range[2])
{
    const size_t stride = 1 + finite_count / MOST_SAMPLES;
    g_autofree float *sorted = g_new(float, MOST_SAMPLES + 1);
    size_t size = 0;
    for (size_t i = 0, seen = 0; i < count; i++) {
        if (isfinite(values[i]) && seen++ % stride == 0) {
            sorted[size++] = values[i];
        }
    }
    qsort(sorted, size, sizeof *sorted, by_value);
    const size_t tail = (size_t)(TAIL * (double)size);
    const size_t long_tail = (size_t)(LONG_TAIL * (double)size);
    const double first = sorted[size / 4], third = sorted[size - 1 - size / 4],
                 fence = third > first ? 3 * (third - first) : INFINITY;
    const double low = CLAMP(first - fence, sorted[tail], sorted[long_tail]),
                 high = CLAMP(third + fence, sorted[size - 1 - long_tail], sorted[size - 1 - tail]);
    range[0] = low == high || low - extremes[0] < SLACK * (high - low) ? extremes[0] : low;
    range[1] = low == high || extremes[1] - high < SLACK * (high - low) ? extremes[1] : high;
}

/* Outwards, to a step of 1, 2 or 5 that is at most a tenth of the range. */
static void round_range(double range[2])
{
    const double span = range[1] > range[0] ? range[1] - range[0] : MAX(fabs(range[0]), 1.0);
    const double decade = pow(10, floor(log10(span / 10))), digit = span / 10 / decade;
    const double step = decade * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1), margin = range[1] > range[0] ? -1e-4 : 1;
    range[0] = step * floor(range[0] / step - margin) + 0.0;
    range[1] = step * ceil(range[1] / step + margin) + 0.0;
}

void fly_color_scale_admit(fly_color_scale *scale, const float extremes[2])
{
    const float tolerance = 1e-3f * (scale->high - scale->low);
    scale->is_open[0] = extremes[0] < scale->low - tolerance;
    scale->is_open[1] = extremes[1] > scale->high + tolerance;
}

fly_result fly_color_scale_fit(fly_color_scale *scale, const float *values, size_t count, bool is_centered,
                               fly_error *error)
{
    float extremes[2] = {INFINITY, -INFINITY};
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            extremes[0] = fly_minf(extremes[0], values[i]);
            extremes[1] = fly_maxf(extremes[1], values[i]);
            finite_count++;
        }
    }
    double range[2] = {0, 1};
    if (find_range(scale->choice, range)) {
        if (!(range[0] < range[1] && range[0] > -1e37 && range[1] < 1e37)) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the range of \"%s\" must run from low to high", scale->choice);
        }
    } else if (finite_count == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "nothing that is drawn has a value of %s", scale->choice);
    } else {
        find_bulk(values, count, finite_count, extremes, range);
        range[1] = is_centered ? MAX(fabs(range[0]), fabs(range[1])) : range[1];
        range[0] = is_centered ? -range[1] : range[0];
        round_range(range);
    }
    scale->low = (float)CLAMP(range[0], -1e37, 1e37);
    scale->high = (float)CLAMP(range[1], -1e37, 1e37);
    fly_color_scale_admit(scale, extremes);
    return FLY_OK;
}

const fly_color_scale *fly_keep_scale(GArray *scales, const fly_color_scale *scale)
{
    guint index = 0;
    while (index < scales->len && strcmp(g_array_index(scales, fly_color_scale, index).choice, scale->choice) != 0) {
        index++;
    }
    g_array_append_vals(scales, scale, index == scales->len);
    fly_color_scale *kept = &g_array_index(scales, fly_color_scale, index);
    for (int c = 0; c < scale->class_count; c++) {
        fly_color_scale_add_class(kept, scale->classes[c]);
    }
    kept->has_more_classes |= scale->has_more_classes;
    kept->is_open[0] |= scale->low < kept->low;
    kept->is_open[1] |= scale->high > kept->high;
    return kept;
}

bool fly_color_scale_is_signed(const fly_color_scale *scale)
{
    return fly_minf(-scale->low, scale->high) > 0.2f * (scale->high - scale->low);
}

fly_vec3 fly_color_scale_at(const fly_color_scale *scale, float value)
{
    const uint32_t *colors = palettes[scale->palette].colors;
    const int last = palettes[scale->palette].count - 1;
    if (isnan(value) || palettes[scale->palette].classes[0]) {
        return fly_color_from_hex(isnan(value) ? 0x999999 : colors[(int)fly_clampf(value, 0.0f, (float)last)]);
    }
    const float span = scale->high - scale->low;
    const float place = (float)last * (span > 0.0f ? fly_clampf((value - scale->low) / span, 0.0f, 1.0f) : 0.5f);
    const int stop = MIN((int)place, last - 1);
    double rgb[3];
    for (int c = 0; c < 3; c++) {
        const int shift = 16 - 8 * c;
        rgb[c] = fly_towards_value((float)(colors[stop] >> shift & 255), (float)(colors[stop + 1] >> shift & 255),
                                   place - (float)stop);
    }
    return fly_color_decode(rgb, 255);
}

/* Its lower half is for values that are not numbers. It is square so that its smaller copies keep the two apart. */
fly_texture *fly_color_scale_texture(const fly_color_scale *scale)
{
    fly_texture *texture = fly_texture_create(TEXELS, TEXELS);
    if (!texture) {
        g_error("no room for the picture of a colour scale");
    }
    for (int i = 0; i < 2 * TEXELS; i++) {
        const int x = i % TEXELS, half = i / TEXELS;
        const fly_vec3 color = fly_color_scale_at(
            scale, half == 0 ? fly_towards_value(scale->low, scale->high, ((float)x + 0.5f) / TEXELS) : NAN);
        const float channels[3] = {color.x, color.y, color.z};
        uint8_t texel[4] = {[3] = UINT8_MAX};
        for (int c = 0; c < 3; c++) {
            texel[c] = (uint8_t)lrintf(255.0f * fly_srgb_from_linear(channels[c]));
        }
        for (int y = half * TEXELS / 2; y < (half + 1) * TEXELS / 2; y++) {
            memcpy(texture->levels[0].texels[y * TEXELS + x], texel, sizeof texel);
        }
    }
    return fly_texture_complete(texture);
}

void fly_color_scale_uv(const fly_color_scale *scale, float value, float uv[2])
{
    const float share = (value - scale->low) / (scale->high - scale->low);
    uv[0] = isnan(share) ? 0.5f : fly_clampf(share, -100.0f, 100.0f);
    uv[1] = isnan(value) ? 0.75f : 0.25f;
}
