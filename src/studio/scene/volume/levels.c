#include "studio/scene/volume/levels.h"

#define AIR (-1024.0f) /* in Hounsfield units */

enum { BINS = 1024 };

/* Otsu's threshold: the split of the histogram with the most variance between its sides. Where several bins tie, as
 * in a mask of 0 and 1, the middle one. `below` gets the lower side's mean. */
static double best_split(const double *histogram, double *below)
{
    double total = 0, moment = 0, best = -1, first = 0, last = 0, weight = 0, partial = 0;
    for (int i = 0; i < BINS; i++) {
        total += histogram[i];
        moment += histogram[i] * i;
    }
    for (int i = 0; i + 1 < BINS && (weight += histogram[i]) < total; i++) {
        partial += histogram[i] * i;
        double gap = weight > 0 ? (moment - partial) / (total - weight) - partial / weight : 0;
        double between = weight * (total - weight) * gap * gap;
        if (between > best) {
            best = between, first = i, *below = partial / MAX(weight, 1);
        }
        last = between == best ? i : last;
    }
    return (first + last) / 2 + 1;
}

/* A CT scanner pads the corners of its slices with a value far below air's. */
float fly_scan_level(const fly_field *field, const float range[2])
{
    float low = range[0] < 1.4f * AIR && range[0] > -40000.0f && range[1] > AIR && range[0] == field->values[0]
                    ? AIR
                    : range[0];
    double histogram[BINS] = {0}, below = 0;
    for (size_t i = 0; i < fly_field_count(field); i++) {
        histogram[(int)fly_clampf((field->values[i] - low) / (range[1] - low) * BINS, 0.0f, BINS - 1)]++;
    }
    double split = best_split(histogram, &below);
    /* Skin is dimmer than what it covers, so in a scan with soft edges the split itself would cut holes in it. */
    double softness = MIN(20 * histogram[(int)split] * split / (double)fly_field_count(field), 1.0);
    return low + (float)(split - 0.5 * softness * (split - below)) / BINS * (range[1] - low);
}

/* A CT has a peak in its histogram at air, where a signed map's thins out towards both ends. */
static bool has_air(const fly_field *field)
{
    size_t count = fly_field_count(field), at_air = 0, above_air = 0;
    for (size_t i = 0; i < count; i++) {
        at_air += fabsf(field->values[i] - AIR) < 250.0f;
        above_air += fabsf(field->values[i] - AIR - 500.0f) < 250.0f;
    }
    return at_air > above_air && at_air > count / 100;
}

/* A CT that was cropped to within the body is near zero at its walls too: fat and muscle, with gas far below. */
static bool has_zero_background(const fly_volume *volume, const fly_field *field, float least)
{
    double sum = 0, count = 0, tissue = 0;
    for (size_t i = 0; i < fly_field_count(field); i = fly_volume_next_on_wall(volume, i)) {
        sum += field->values[i];
        tissue += fabsf(field->values[i]) > 20.0f && fabsf(field->values[i]) < 150.0f;
        count++;
    }
    bool is_cropped_ct = fabsf(least - AIR) < 300.0f && tissue > count / 2;
    return fabs(sum) < -0.1 * least * count && !is_cropped_ct;
}

static double count_from(const double *histogram, double first_bin)
{
    double count = 0;
    for (int i = (int)first_bin; i < BINS; i++) {
        count += histogram[i];
    }
    return count;
}

/* The standard deviation of noise, in bins, from the median magnitude. Zeros are a mask's, so they do not count. A map
 * that was thresholded has nothing near zero, and no noise left. */
static double noise_of(const double *magnitudes, double zeros)
{
    double half = (count_from(magnitudes, 0) - zeros) / 2, passed = magnitudes[0] - zeros;
    int median = 0, least = passed > 0 ? 0 : BINS;
    while (passed < half) {
        passed += magnitudes[++median];
        least = passed > 0 ? MIN(least, median) : least;
    }
    return 4 * least > median ? 0 : median / 0.6745;
}

float fly_signed_level(const fly_volume *volume, const fly_field *field, const float range[2])
{
    /* Interpolation leaves a scan with negative values too, but only shallow ones. */
    if (-range[0] < 0.2f * fly_maxf(range[1], 0.0f) || range[0] >= 0.0f ||
        !has_zero_background(volume, field, range[0]) || has_air(field)) {
        return NAN;
    }
    float peak = fly_maxf(-range[0], range[1]);
    double magnitudes[BINS] = {0}, negatives[BINS] = {0}, zeros = 0, below = 0;
    for (size_t i = 0; i < fly_field_count(field); i++) {
        int bin = (int)fly_minf(fabsf(field->values[i]) / peak * BINS, BINS - 1);
        magnitudes[bin]++;
        negatives[bin] += field->values[i] < 0.0f;
        zeros += field->values[i] == 0.0f;
    }
    double noise = noise_of(magnitudes, zeros), weaker_peak = fly_minf(-range[0], range[1]) / peak * BINS;
    double level = MAX(best_split(magnitudes, &below), MIN(3 * noise, 0.5 * BINS));
    if (weaker_peak > MAX(6 * noise, 0.2 * BINS)) {
        level = MIN(level, 0.5 * weaker_peak);
    }
    return count_from(negatives, level) > 0.01 * count_from(magnitudes, level) ? (float)level / BINS * peak : NAN;
}

float fly_ct_water(const fly_field *field, const float range[2])
{
    if (has_air(field)) {
        return 0.0f;
    }
    /* Stored values are often Hounsfield units plus 1024. Soft tissue then makes a narrow peak near that. */
    size_t count = fly_field_count(field), dense = 0, soft = 0;
    for (size_t i = 0; range[1] > -1.5f * AIR && i < count; i++) {
        dense += field->values[i] > -0.5f * AIR;
        soft += fabsf(field->values[i] + AIR) < 150.0f;
    }
    return 2 * soft > dense && dense > count / 100 ? -AIR : NAN;
}

float fly_field_quantile(const fly_field *field, const float range[2], double share)
{
    double histogram[BINS] = {0}, passed = 0;
    for (size_t i = 0; i < fly_field_count(field); i++) {
        histogram[(int)fly_clampf((field->values[i] - range[0]) / (range[1] - range[0]) * BINS, 0.0f, BINS - 1)]++;
    }
    int bin = 0;
    while (bin + 1 < BINS && (passed += histogram[bin]) < share * (double)fly_field_count(field)) {
        bin++;
    }
    return range[0] + ((float)bin + 0.5f) / BINS * (range[1] - range[0]);
}
