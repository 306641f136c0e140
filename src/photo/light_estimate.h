/* The light that explains a picture, given a guess at the subject's shape, and the samples that it was fitted to. */
#ifndef FLY_PHOTO_LIGHT_ESTIMATE_H
#define FLY_PHOTO_LIGHT_ESTIMATE_H

#include "core/base/grid.h"
#include "firefly/photo.h"

typedef struct fly_shading_sample {
    fly_vec3 normal;
    fly_vec3 color; /* as displayed */
    float albedo;   /* that the shape expects there, as displayed */
    float facing;   /* the key's cosine; below 0 in any shadow */
    bool is_outline;
} fly_shading_sample;

typedef struct fly_light_estimate {
    fly_vec3 to_light;
    float power;     /* that makes displayed values linear */
    float explained; /* share of their variance */
    float confidence;
    float lit; /* the lit side's grey, once described */
    float softness_degrees;
    size_t count;
    fly_shading_sample *shading_samples;
} fly_light_estimate;

/* What a trained reader says of the key. */
typedef struct fly_key_reading {
    fly_vec3 to_light;
    float confidence;       /* the chance that it is within 20 degrees */
    float softness_degrees; /* of a face's key alone */
} fly_key_reading;

static inline float fly_sample_grey(const fly_shading_sample *shading_sample)
{
    return fly_luminance(shading_sample->color) / shading_sample->albedo;
}

/* Least squares for value = key a + fill b, from the sums of products, with neither below 0. The fill is drawn towards
 * a usual share of the key. Returns by how much the fit lessens the sum of squares. */
static inline float fly_fit_key_and_fill(const float aa_ab_bb[3], float ay, float by, float pull, float *key,
                                         float *fill)
{
    const float usual = 0.15f, aa = aa_ab_bb[0] + pull * usual * usual, ab = aa_ab_bb[1] - pull * usual,
                bb = aa_ab_bb[2] + pull;
    float determinant = fly_maxf(aa * bb - ab * ab, 1e-20f);
    *fill = fly_maxf((by * aa - ay * ab) / determinant, 0.0f);
    *key = fly_maxf((ay - *fill * ab) / fly_maxf(aa, 1e-20f), 0.0f);
    return *key > 0.0f ? *key * ay + *fill * by : 0.0f;
}

/* A cosine, with its corner at 0 rounded over about this width. */
static inline float fly_soft_cosine(float cosine, float width)
{
    return 0.5f * (cosine + sqrtf(cosine * cosine + width * width));
}

/* Sets the look's shade, lightness, key to fill and other lights. */
void fly_light_estimate_describe(fly_light_estimate *estimate, fly_look *look);

#endif
