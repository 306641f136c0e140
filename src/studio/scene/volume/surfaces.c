/* Chooses and builds the surfaces of a volume: a scan, a signed map or a label map. */
#include "studio/scene/model/scan.h"
#include "studio/scene/model/units.h"
#include "studio/scene/volume/contours.h"
#include "studio/scene/volume/filters.h"
#include "studio/scene/volume/labels.h"

#include <float.h>

/* Layers count by their greatest value, and a colour by its channel that differs most from the background's. */
static double magnitude_at(const fly_volume *volume, size_t voxel, uint32_t background)
{
    double greatest = 0;
    uint32_t color = volume->components == FLY_COLOR_CHANNELS ? fly_volume_color(volume, voxel) : background;
    for (int shift = 0; shift < 24; shift += 8) {
        greatest = MAX(greatest, abs((int)(color >> shift & 255) - (int)(background >> shift & 255)));
    }
    for (size_t layer = 0; volume->components == FLY_LAYERS && layer < volume->component_count; layer++) {
        greatest = fmax(greatest, fly_volume_value(volume, voxel, layer));
    }
    return greatest;
}

/* Missing values become the least, or zero where the rest have both signs and are not a CT's. */
static void fill(const fly_volume *volume, const fly_field *field, float range[2])
{
    size_t count = fly_field_count(field);
    uint32_t background = volume->components == FLY_COLOR_CHANNELS ? fly_volume_color(volume, 0) : 0;
    background = background && background == fly_volume_color(volume, count - 1) ? background : 0;
    float low = FLT_MAX, high = -FLT_MAX;
    bool has_missing = false;
    for (size_t i = 0; i < count; i++) {
        float value = field->values[i] =
            (float)(volume->components == FLY_SERIES ? fly_volume_value(volume, i, 0)
                                                     : magnitude_at(volume, i, background));
        bool is_present = fabsf(value) < 1e30f;
        low = is_present ? fly_minf(low, value) : low;
        high = is_present ? fly_maxf(high, value) : high;
        has_missing |= !is_present;
    }
    float missing = low < 0.0f && high > 0.0f && low > -900.0f ? 0.0f : low;
    for (size_t i = 0; has_missing && i < count; i++) {
        field->values[i] = fabsf(field->values[i]) < 1e30f ? field->values[i] : missing;
    }
    range[0] = low, range[1] = high;
}

/* For a file that does not say, slices are taken to be axial. An end that the subject does not reach is its top. If
 * both ends cut it, it is most likely a head, whose neck is the slimmer half. */
static void guess_up(const fly_volume *volume, const size_t *areas, fly_model *model)
{
    size_t slices = (size_t)volume->size[2], first = areas[0], last = areas[slices - 1], halves[2] = {0};
    for (size_t z = 0; z < slices / 2; z++) {
        halves[0] += areas[z];
        halves[1] += areas[slices - 1 - z];
    }
    bool top_comes_first = 5 * MIN(first, last) <= MAX(first, last) ? first < last : 10 * halves[0] > 11 * halves[1];
    model->up = fly_v3(0.0f, 0.0f, top_comes_first ? -1.0f : 1.0f);
    model->front = fly_v3(0.0f, -1.0f, 0.0f);
}

/* `areas` counts each slice's voxels inside a scan's surface. */
static fly_result add_isosurfaces(const fly_volume *volume, size_t *areas, fly_model *model, fly_error *error)
{
    g_auto(fly_field) field = {{(int)volume->size[0], (int)volume->size[1], (int)volume->size[2]},
                               g_try_new(float, fly_volume_count(volume))};
    if (!field.values) {
        return fly_no_memory(error);
    }
    float range[2];
    fill(volume, &field, range);
    if (!(range[0] < range[1])) {
        return fly_bad_file(error, "every voxel has the same value, so there is no surface");
    }
    model->value_range[0] = range[0];
    model->value_range[1] = range[1];
    const fly_result result = fly_volume_add_levels(volume, &field, range, model, error);
    for (int z = 0; !volume->is_oriented && z < field.size[2]; z++) {
        for (const float *at = fly_field_at(&field, 0, 0, z); at < fly_field_at(&field, 0, 0, z + 1); at++) {
            areas[z] += *at > model->iso_level;
        }
    }
    if (model->scan) {
        model->scan->field = field;
        field.values = NULL;
    }
    return result;
}

/* Some writers leave the alpha channel at zero throughout. */
static bool is_all_transparent(const fly_volume *volume)
{
    size_t voxel = 0, count = fly_volume_count(volume);
    while (voxel < count && fly_volume_value(volume, voxel, 3) == 0) {
        voxel++;
    }
    return voxel == count;
}

fly_result fly_volume_add_surfaces(const fly_volume *given, fly_model *model, fly_error *error)
{
    fly_volume volume = *given;
    if (volume.components == FLY_COLOR_CHANNELS && volume.component_count > 3 && is_all_transparent(&volume)) {
        volume.component_count = 3;
    }
    if (volume.components == FLY_SERIES && volume.component_count > 1) {
        fly_model_note_omitted(model, "all but the first of %zu volumes", volume.component_count);
    }
    g_autofree size_t *areas = g_new0(size_t, (size_t)volume.size[2]);
    const bool has_levels = model->options->iso_level || model->options->levels || volume.kind == FLY_CRYSTAL_MAP ||
                            volume.kind == FLY_QUANTUM_FIELD;
    model->is_anatomical = volume.is_oriented;
    model->is_scan = volume.kind == FLY_ANY_FIELD;
    model->metres = model->is_scan ? model->metres : FLY_ANGSTROM;
    fly_result result = has_levels ? FLY_OK : fly_volume_add_labels(&volume, areas, model, error);
    if (result == FLY_OK && model->labels->len == 0) {
        result = add_isosurfaces(&volume, areas, model, error);
    }
    if (!volume.is_oriented && volume.kind == FLY_ANY_FIELD) {
        guess_up(&volume, areas, model);
    }
    return result;
}
