#include "scene/volume.h"

#include <float.h>

enum { BINS = 1024 };

fly_result fly_volume_check(const fly_volume *volume, fly_error *error)
{
    const double *size = volume->size;
    if (!(size[0] >= 2 && size[1] >= 2 && size[2] >= 2)) {
        return fly_bad_file(error, "%.0f x %.0f x %.0f voxels are not a volume", size[0], size[1], size[2]);
    }
    return fly_check_limit(size[0] * size[1] * size[2], FLY_MAX_VOXELS, "voxels", error);
}

/* Missing values become the least. */
static void fill(const fly_volume *volume, const fly_field *field, float range[2])
{
    size_t count = fly_field_count(field);
    range[0] = FLT_MAX, range[1] = -FLT_MAX;
    for (size_t i = 0; i < count; i++) {
        double stored = fly_scalar_read(volume->bytes + i * volume->stride, volume->type, volume->is_big_endian);
        float value = field->values[i] = (float)(stored * volume->slope + volume->intercept);
        range[0] = fabsf(value) < 1e30f ? fly_minf(range[0], value) : range[0];
        range[1] = fabsf(value) < 1e30f ? fly_maxf(range[1], value) : range[1];
    }
    for (size_t i = 0; i < count; i++) {
        field->values[i] = fabsf(field->values[i]) < 1e30f ? field->values[i] : range[0];
    }
}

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

/* The boundary between air and the body. A CT scanner pads the corners of its slices with a value far below air's. */
static float automatic_level(const fly_field *field, const float range[2])
{
    const float air = -1024.0f;
    float low = range[0] < 1.4f * air && range[0] > -40000.0f && range[1] > air && range[0] == field->values[0]
                    ? air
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

static double count_inside(const fly_field *field, float level, int first_slice, int slice_count)
{
    size_t count = (size_t)field->size[0] * (size_t)field->size[1] * (size_t)slice_count, inside = 0;
    for (size_t i = 0; i < count; i++) {
        inside += fly_field_at(field, 0, 0, first_slice)[i] > level;
    }
    return (double)inside;
}

/* For a file that does not say, slices are taken to be axial. An end that the subject does not reach is its top. If
 * both ends cut it, it is most likely a head, whose neck is the slimmer half. */
static bool top_comes_first(const fly_field *field, float level)
{
    int slices = field->size[2];
    double first = count_inside(field, level, 0, 1), last = count_inside(field, level, slices - 1, 1);
    if (MIN(first, last) <= 0.2 * MAX(first, last)) {
        return first < last;
    }
    return count_inside(field, level, 0, slices / 2) >
           1.1 * count_inside(field, level, slices - slices / 2, slices / 2);
}

fly_result fly_volume_add_surface(const fly_volume *volume, fly_model *model, fly_error *error)
{
    fly_field field = {{(int)volume->size[0], (int)volume->size[1], (int)volume->size[2]}, NULL};
    g_autofree float *values = field.values = g_try_new0(float, fly_field_count(&field));
    if (!values) {
        return fly_no_memory(error);
    }
    float range[2];
    fill(volume, &field, range);
    if (!(range[0] < range[1])) {
        return fly_bad_file(error, "every voxel has the same value, so there is no surface");
    }
    float level = model->iso_level =
        model->options->iso_level ? *model->options->iso_level : automatic_level(&field, range);
    if (!(level >= range[0] && level < range[1])) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no surface at %g: the values run from %g to %g",
                        (double)level, (double)range[0], (double)range[1]);
    }
    g_auto(fly_shape) shape = {0};
    fly_result result = fly_isosurface(&field, level, &shape, error);
    fly_model_add_object(model, NULL, &shape, (fly_double3){0});
    fly_node *node = FLY_AT(model->nodes, fly_node, model->nodes->len - 1);
    node->has_matrix = true;
    node->matrix = volume->to_file;
    if (!volume->is_oriented) {
        model->up = fly_v3(0.0f, 0.0f, top_comes_first(&field, level) ? -1.0f : 1.0f);
        model->front = fly_v3(0.0f, -1.0f, 0.0f);
    }
    return result;
}
