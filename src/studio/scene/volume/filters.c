#include "studio/scene/volume/filters.h"

#include "studio/scene/model/disjoint_sets.h"
#include "studio/scene/model/ranges.h"

enum { GRAIN = 1 << 16 /* voxels */ };

/* For each new voxel along an axis, the weights of `width` old ones from its first. */
typedef struct kernel {
    int width, *firsts;
    float *weights;
} kernel;

static kernel make_kernel(int from, int to, float sigma)
{
    const float step = (float)from / (float)to;
    sigma = fly_maxf(sigma, from == to ? 0.05f : 0.55f * fly_maxf(step, 1.0f));
    const int reach = (int)ceilf(fly_minf(3.0f * sigma, (float)from)), width = MIN(2 * reach + 1, from);
    const kernel made = {width, g_new(int, to), g_new0(float, (size_t)to *(size_t)width)};
    for (int i = 0; i < to; i++) {
        const float center = ((float)i + 0.5f) * step - 0.5f;
        const int nearest = CLAMP((int)lrintf(center), 0, from - 1);
        float *weights = made.weights + (size_t)i * (size_t)width, sum = 0.0f;
        made.firsts[i] = CLAMP(nearest - reach, 0, from - width);
        for (int k = nearest - reach; k <= nearest + reach; k++) {
            const float offset = ((float)k - center) / sigma, weight = expf(-0.5f * fly_minf(offset * offset, 40.0f));
            weights[CLAMP(k, 0, from - 1) - made.firsts[i]] += weight;
            sum += weight;
        }
        for (int k = 0; k < width; k++) {
            weights[k] /= sum;
        }
    }
    return made;
}

/* Along one axis. Its values come in runs of the faster axes' size, and each run that is made is one item of work. */
typedef struct resampling {
    const float *from;
    float *to;
    size_t run, from_length, to_length;
    kernel filter;
    const float *limits; /* or NULL */
} resampling;

static void sum_limited(float *restrict to, const float *restrict from, size_t run, const float *weights, size_t width,
                        const float limits[2])
{
    const float low = limits[0], high = limits[1];
    for (size_t k = 0; k < width; k++, from += run) {
        const float weight = weights[k];
        for (size_t x = 0; x < run; x++) {
            const float raised = from[x] < low ? low : from[x];
            to[x] += weight * (raised > high ? high : raised);
        }
    }
}

/* Three at a time, to store less often. */
static void sum_runs(float *restrict to, const float *restrict from, size_t run, const float *weights, size_t width)
{
    size_t k = 0;
    for (; k + 3 <= width; k += 3, from += 3 * run) {
        const float a = weights[k], b = weights[k + 1], c = weights[k + 2];
        for (size_t x = 0; x < run; x++) {
            to[x] = to[x] + a * from[x] + b * from[run + x] + c * from[2 * run + x];
        }
    }
    for (; k < width; k++, from += run) {
        const float weight = weights[k];
        for (size_t x = 0; x < run; x++) {
            to[x] += weight * from[x];
        }
    }
}

static void resample_runs(void *context, size_t first, size_t end)
{
    const resampling pass = *(const resampling *)context;
    const size_t width = (size_t)pass.filter.width;
    size_t block = first / pass.to_length, i = first % pass.to_length;
    for (size_t item = first; item < end; item++) {
        float *restrict to = pass.to + item * pass.run;
        const float *restrict from = pass.from + (block * pass.from_length + (size_t)pass.filter.firsts[i]) * pass.run;
        const float *weights = pass.filter.weights + i * width;
        if (pass.limits) {
            sum_limited(to, from, pass.run, weights, width, pass.limits);
        } else if (pass.run > 1) {
            sum_runs(to, from, pass.run, weights, width);
        } else {
            float sum = 0.0f;
            for (size_t k = 0; k < width; k++) {
                sum += weights[k] * from[k];
            }
            *to = sum;
        }
        block += ++i == pass.to_length;
        i = i == pass.to_length ? 0 : i;
    }
}

static fly_field resample_axis(const fly_field *field, int axis, int length, float sigma, const float limits[2],
                               fly_workers workers)
{
    fly_field made = *field;
    made.size[axis] = length;
    made.values = g_new0(float, fly_field_count(&made));
    const size_t run = (axis > 0 ? (size_t)field->size[0] : 1) * (axis > 1 ? (size_t)field->size[1] : 1);
    resampling pass = {field->values,
                       made.values,
                       run,
                       (size_t)field->size[axis],
                       (size_t)length,
                       make_kernel(field->size[axis], length, sigma),
                       limits};
    fly_run_ranges(workers, resample_runs, &pass, fly_field_count(&made) / run, GRAIN / run + 1);
    g_free(pass.filter.firsts);
    g_free(pass.filter.weights);
    return made;
}

fly_field fly_field_resample(const fly_field *field, const int size[3], const float sigmas[3], const float limits[2],
                             fly_workers workers)
{
    g_auto(fly_field) first = resample_axis(field, 2, size[2], sigmas[2], limits, workers);
    g_auto(fly_field) second = resample_axis(&first, 1, size[1], sigmas[1], NULL, workers);
    fly_field_clear(&first);
    return resample_axis(&second, 0, size[0], sigmas[0], NULL, workers);
}

float fly_field_sample(const fly_field *field, fly_vec3 place)
{
    const float at[3] = {place.x, place.y, place.z};
    float weights[3][4], sum = 0.0f;
    int numbers[3][4];
    for (int axis = 0; axis < 3; axis++) {
        const float held = fly_clampf(at[axis], 0.0f, (float)field->size[axis] - 1.0f), t = held - floorf(held);
        weights[axis][0] = 0.5f * t * ((2.0f - t) * t - 1.0f);
        weights[axis][1] = 0.5f * (t * t * (3.0f * t - 5.0f) + 2.0f);
        weights[axis][2] = 0.5f * t * ((4.0f - 3.0f * t) * t + 1.0f);
        weights[axis][3] = 0.5f * t * t * (t - 1.0f);
        for (int k = 0; k < 4; k++) {
            numbers[axis][k] = CLAMP((int)held - 1 + k, 0, field->size[axis] - 1);
        }
    }
    for (int k = 0; k < 16; k++) {
        const float *row = fly_field_at(field, 0, numbers[1][k % 4], numbers[2][k / 4]);
        for (int x = 0; x < 4; x++) {
            sum += weights[0][x] * weights[1][k % 4] * weights[2][k / 4] * row[numbers[0][x]];
        }
    }
    return sum;
}

size_t fly_shape_drop_dust(fly_shape *shape, double share)
{
    g_autofree uint32_t *pieces = fly_sets_create(shape->vertex_count);
    g_autofree double *volumes = g_new0(double, shape->vertex_count);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        fly_sets_join(pieces, shape->indices[3 * t], shape->indices[3 * t + 1]);
        fly_sets_join(pieces, shape->indices[3 * t], shape->indices[3 * t + 2]);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *at = shape->indices + 3 * t, piece = fly_sets_find(pieces, at[0]);
        const fly_vec3 *p = shape->positions;
        volumes[piece] +=
            fly_dot(fly_sub(p[at[0]], p[piece]), fly_cross(fly_sub(p[at[1]], p[at[0]]), fly_sub(p[at[2]], p[at[0]])));
    }
    double least = 0;
    size_t dropped = 0, kept = 0;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        least = MAX(least, share * volumes[v]);
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        dropped += volumes[v] > 0 && volumes[v] < least;
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        if (fabs(volumes[fly_sets_find(pieces, shape->indices[3 * t])]) >= least) {
            memmove(shape->indices + 3 * kept++, shape->indices + 3 * t, 3 * sizeof *shape->indices);
        }
    }
    shape->triangle_count = kept;
    return dropped;
}
