/* A hue here is the logarithms of red and of blue over green, in linear light, as x and z. So light and paint add. */
#include "photo/colors.h"

#include "core/base/least_squares.h"

#define KEY_SHARE 0.35f   /* of the difference in hue between an object's two sides; the rest is the fill's */
#define COLOR_NOISE 0.06f /* in hue */
#define LEAST_SPLIT 0.5f  /* in hue, between two sides of a scene that have lights of their own */

static const fly_vec3 usual_skin = {0.5f, 0.0f, -0.33f};

static fly_vec3 hue_of(fly_vec3 shown, float power)
{
    shown = fly_add(shown, fly_splat(0.02f + 0.06f * fly_largest(shown))); /* an empty channel says only "little" */
    return fly_scale(fly_v3(logf(shown.x / shown.y), 0.0f, logf(shown.z / shown.y)), 1.1f * power);
}

static fly_vec3 color_of(fly_vec3 hue)
{
    fly_vec3 color = fly_v3(expf(hue.x), 1.0f, expf(hue.z));
    return fly_scale(color, 1.0f / fly_luminance(color));
}

static fly_vec3 beyond(fly_vec3 hue, float least)
{
    return fly_scale(hue, 1.0f - least / fly_maxf(fly_length(hue), least));
}

static fly_vec3 without_noise(fly_vec3 hue)
{
    return beyond(hue, COLOR_NOISE);
}

/* Medians, which a few patches of another paint do not move. */
typedef struct color_histogram {
    fly_histogram channels[3];
} color_histogram;

static void add_color(color_histogram *histogram, fly_vec3 color, float weight)
{
    fly_histogram_add(&histogram->channels[0], color.x, weight);
    fly_histogram_add(&histogram->channels[1], color.y, weight);
    fly_histogram_add(&histogram->channels[2], color.z, weight);
}

static fly_vec3 median_of(const color_histogram *histogram)
{
    const fly_histogram *channels = histogram->channels;
    return fly_v3(fly_histogram_quantile(channels, 0.5f), fly_histogram_quantile(channels + 1, 0.5f),
                  fly_histogram_quantile(channels + 2, 0.5f));
}

/* Among the samples of about one brightness, or those that face a light other than the key. */
static fly_vec3 hue_among(const fly_light_estimate *estimate, float low, float high, fly_vec3 to_other,
                          fly_vec3 fallback)
{
    color_histogram hues = {0};
    const bool is_other = fly_length(to_other) > 0.0f;
    for (const fly_shading_sample *at = estimate->shading_samples; at < estimate->shading_samples + estimate->count;
         at += 1 + estimate->count / 1500) {
        const float grey = fly_sample_grey(at);
        if (grey >= low && grey <= high && fly_largest(at->color) < 0.99f) {
            add_color(&hues, fly_along(fly_splat(0.5f), hue_of(at->color, estimate->power), 0.1f),
                      is_other ? fly_maxf(fly_dot(at->normal, to_other) - 2.0f * fly_maxf(at->facing, 0.0f), 0.0f)
                               : !at->is_outline);
        }
    }
    fly_vec3 hue = fly_scale(fly_sub(median_of(&hues), fly_splat(0.5f)), 10.0f);
    return hues.channels[0].total > (is_other ? 2.0f : 8.0f) ? fly_v3(hue.x, 0.0f, hue.z) : fallback;
}

/* Skin runs from marble to deep brown along one hue, and is deeper in shadow. Only what lies off that range is surely
 * light, or what the picture as a whole has too. */
static fly_vec3 light_on_skin(fly_vec3 hue, float deepest, fly_vec3 overall)
{
    const float depth = fly_clampf(fly_dot(hue, usual_skin) / fly_dot(usual_skin, usual_skin), 0.0f, deepest);
    const fly_vec3 sure = fly_along(hue, usual_skin,
                                    -fly_towards_value(depth, 1.0f, 0.35f * fly_minf(depth * depth, 1.0f))),
                   all = fly_sub(hue, usual_skin);
    const float shared = fly_clampf(fly_dot(overall, all) / (fly_dot(all, all) + 0.05f), 0.0f, 1.0f);
    return without_noise(fly_mix(fly_scale(sure, 0.75f), all, 0.85f * shared));
}

static fly_vec3 overall_hue(const fly_working_image *image)
{
    color_histogram colors = {0};
    for (int i = 0; i < fly_grid_count(image->grey); i += 7) {
        add_color(&colors, fly_v3(image->rgb[0].values[i], image->rgb[1].values[i], image->rgb[2].values[i]), 1.0f);
    }
    return beyond(hue_of(median_of(&colors), 2.2f), 0.3f);
}

typedef struct hues {
    fly_vec3 key, fill, rim;
    fly_vec3 shown; /* of the lit side, beyond what the subject is known to have of its own */
} hues;

/* An object's own colour is on both its sides, and cancels in their ratio. Only where shadows are a deeper shade of it,
 * that is light bouncing about, or highlights fading, and no lamp's colour. */
static hues find_on_subject(const fly_working_image *image, const fly_light_estimate *estimate, const fly_look *look)
{
    const float lit = estimate->lit, shaded = look->shade * lit;
    const fly_vec3 none = {0}, bright = hue_among(estimate, 0.8f * lit, 1.3f * lit, none, none);
    const fly_vec3 shadow = hue_among(estimate, fly_maxf(0.6f * shaded, 0.06f), 1.25f * shaded, none, bright),
                   dark = fly_length(look->to_fill) > 0.0f ? hue_among(estimate, 0.06f, 1.0f, look->to_fill, shadow)
                                                           : shadow,
                   rim = look->rim > 0.0f ? hue_among(estimate, 0.5f * lit, 1.0f, look->to_rim, bright) : bright;
    if (look->sitter == FLY_FACE) {
        const fly_vec3 overall = overall_hue(image);
        return (hues){light_on_skin(bright, 1.7f, overall), light_on_skin(dark, 2.2f, overall),
                      light_on_skin(rim, 1.7f, overall), fly_sub(bright, usual_skin)};
    }
    const fly_vec3 paint = fly_unit_or(fly_add(bright, dark), none), change = fly_sub(bright, dark);
    const float deepening = fly_clampf(-fly_dot(change, paint), 0.0f, 2.0f * fly_maxf(fly_dot(bright, paint), 0.0f));
    const fly_vec3 difference = without_noise(fly_along(change, paint, deepening)),
                   key = fly_scale(difference, KEY_SHARE);
    return (hues){key, fly_sub(key, difference), fly_add(key, without_noise(fly_sub(rim, bright))), bright};
}

/* Across many paints, what the bright parts have in common is the key's colour, and the dim parts the fill's. */
static hues find_in_scene(const fly_working_image *image, fly_look *look)
{
    fly_least_squares red = {.count = 3}, blue = {.count = 3};
    fly_vec3 bright = {0}, dim = {0};
    for (int i = 0; i < fly_grid_count(image->grey); i += 7) {
        const int x = i % image->grey.width, y = i / image->grey.width;
        const fly_vec3 color = fly_working_color(image, (float)x + 0.5f, (float)y + 0.5f), hue = hue_of(color, 2.2f);
        const float value = fly_largest(color), weight = value * value * (0.2f + image->mask.values[i]);
        const float place[FLY_MOST_UNKNOWNS] = {1.0f, (float)x / (float)image->grey.width - 0.5f,
                                                0.5f - (float)y / (float)image->grey.height};
        bright = fly_along(bright, color, weight * value * value);
        dim = fly_along(dim, color, (1.0f - value) * (1.0f - value));
        fly_least_squares_add(&red, place, hue.x, weight);
        fly_least_squares_add(&blue, place, hue.z, weight);
    }
    hues found = {.shown = hue_of(fly_unit(bright), 2.2f), .fill = hue_of(fly_unit(dim), 2.2f)};
    float r[3], b[3];
    const float red_explained = fly_least_squares_solve(&red, 0.002f, r),
                blue_explained = fly_least_squares_solve(&blue, 0.002f, b);
    const float *slope = hypotf(r[1], r[2]) > hypotf(b[1], b[2]) ? r : b;
    fly_vec3 side = fly_unit(fly_v3(slope[1], slope[2], 0.0f));
    side = fly_scale(side, fly_dot(side, look->to_light) < 0.0f ? -1.0f : 1.0f);
    const fly_vec3 middle = fly_v3(r[0], 0.0f, b[0]),
                   split = fly_v3(r[1] * side.x + r[2] * side.y, 0.0f, b[1] * side.x + b[2] * side.y);
    /* Under white light, a blue sky over brown ground splits a picture too, but about grey. */
    if ((slope == r ? red_explained : blue_explained) > 0.3f && fly_length(split) > LEAST_SPLIT &&
        fly_length(middle) > 1.0f) {
        found.shown = fly_along(middle, split, 0.3f), found.fill = fly_along(middle, split, -0.3f);
        look->to_fill = fly_along(fly_v3(0.0f, 0.0f, 0.5f), side, -0.866f);
        look->shade = 0.6f, look->key_to_fill = 1.7f; /* both sides are bright */
    }
    found.rim = found.key = without_noise(fly_scale(found.shown, 0.65f));
    found.fill = without_noise(fly_scale(found.fill, 0.65f));
    return found;
}

void fly_find_colors(const fly_working_image *image, const fly_light_estimate *estimate, fly_look *look)
{
    const hues found = !image->has_color           ? (hues){0}
                       : look->sitter == FLY_SCENE ? find_in_scene(image, look)
                                                   : find_on_subject(image, estimate, look);
    look->key_color = color_of(found.key);
    look->fill_color = color_of(found.fill);
    look->rim_color = color_of(found.rim);
    look->cast = color_of(fly_sub(found.shown, found.key));
}

void fly_find_backdrop(const fly_working_image *image, fly_look *look)
{
    color_histogram colors = {0};
    const fly_grid grey = image->grey;
    const bool is_face = look->sitter == FLY_FACE;
    const float face_x = (look->face[0] - image->place.left) / image->place.width * (float)grey.width,
                face_y = (look->face[1] - image->place.top) / image->place.height * (float)grey.height,
                radius = look->face[3] / image->place.height * (float)grey.height;
    for (int y = 0; y < grey.height; y += 2) {
        for (int x = 0; x < grey.width; x += 2) {
            /* Hair lies next to a face, and a body below it. */
            const float across = (float)x - face_x, down = (float)y - face_y;
            if (!(fly_grid_at(image->mask, x, y) > 0.0f) &&
                (!is_face || (down < 0.5f * radius && hypotf(across, down) > 1.7f * radius))) {
                add_color(&colors, fly_working_color(image, (float)x + 0.5f, (float)y + 0.5f), 1.0f);
            }
        }
    }
    const fly_vec3 shown = median_of(&colors);
    look->has_backdrop = colors.channels[0].total > 0.01f * (float)fly_grid_count(grey);
    look->backdrop = fly_v3(powf(shown.x, 2.2f), powf(shown.y, 2.2f), powf(shown.z, 2.2f));
}
