/* CCP4 and MRC density maps. The voxels are read where they lie, since gemmi would copy them all. */
#include "studio/scene/formats/formats.h"
#include "studio/scene/volume/ccp4_header.h"
#include "studio/scene/volume/contours.h"

#define MOST_COPIED 268435456.0 /* voxels, that symmetry may have to fill */

static fly_result describe_voxels(const fly_ccp4_header *header, const fly_source *source, fly_volume *volume,
                                  fly_error *error)
{
    const int mode = header->mode;
    if (mode != 0 && mode != 1 && mode != 2 && mode != 6) {
        return fly_bad_file(error, "maps of mode %d are not read, only those of modes 0, 1, 2 and 6", mode);
    }
    *volume = (fly_volume){
        .size = {header->sides[0], header->sides[1], header->sides[2]},
        .type = mode == 0   ? (header->has_unsigned_bytes ? FLY_U8 : FLY_I8)
                : mode == 1 ? FLY_I16
                : mode == 2 ? FLY_F32
                            : FLY_U16,
        .is_big_endian = header->is_big_endian,
        .component_count = 1,
        .slope = 1,
    };
    if (fly_volume_check(volume, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    volume->stride = fly_scalar_size(volume->type);
    const size_t needed = header->size + fly_volume_count(volume) * volume->stride;
    if (needed > source->size) {
        return fly_bad_file(error, "the file is cut short: its header promises %zu bytes, but it has %zu", needed,
                            source->size);
    }
    volume->bytes = source->bytes + header->size;
    return FLY_OK;
}

/* Microscopists give the first voxel's place as an origin, and crystallographers as a start on the cell's grid. */
static fly_result place_grid(const fly_ccp4_header *header, fly_volume *volume, fly_error *error)
{
    const bool has_origin = header->origin[0] != 0 || header->origin[1] != 0 || header->origin[2] != 0;
    for (int row = 0; row < 3; row++) {
        volume->to_file.m[row][3] = header->origin[row];
        for (int i = 0; i < 3; i++) {
            const int axis = header->axes[i];
            volume->to_file.m[row][i] = header->cell[row][axis] / MAX(header->samples[axis], 1);
            volume->to_file.m[row][3] += has_origin ? 0 : volume->to_file.m[row][i] * header->starts[i];
        }
    }
    const double size = fabs(fly_affine_determinant(&volume->to_file));
    if (!(size > 1e-18 && size < 1e18) || !isfinite(header->origin[0] + header->origin[1] + header->origin[2])) {
        return fly_bad_file(error, "the map's cell or origin is corrupt");
    }
    /* Both kinds may say P1, but a microscope's map is the whole of a rectangular cell. */
    bool is_box = fabs(header->cell[0][1]) + fabs(header->cell[0][2]) + fabs(header->cell[1][2]) < 1e-3;
    for (int i = 0; i < 3; i++) {
        is_box &= header->sides[i] == header->samples[header->axes[i]];
    }
    const bool is_crystal = !has_origin && header->operation_count > 0 && header->space_group > is_box &&
                            MIN(header->samples[0], MIN(header->samples[1], header->samples[2])) > 0;
    volume->kind = is_crystal ? FLY_CRYSTAL_MAP : FLY_MICROSCOPE_MAP;
    return FLY_OK;
}

/* The value at a point of the cell's grid, from whichever of its symmetry mates the file holds; or NAN. `first` is the
 * operation to try first, and gets the one that served. */
static float value_by_symmetry(const fly_ccp4_header *header, const fly_volume *volume, const double point[3],
                               int *first)
{
    for (int tried = 0; tried < header->operation_count; tried++) {
        const int number = (*first + tried) % header->operation_count;
        size_t voxel = 0;
        int i = 2;
        for (; i >= 0; i--) {
            const double *row = header->operations[number][header->axes[i]], period = header->samples[header->axes[i]];
            const double mate = round((row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]) * period) -
                                header->starts[i];
            const double stored = mate - period * floor(mate / period);
            if (!(stored >= 0 && stored < header->sides[i])) {
                break;
            }
            voxel = voxel * (size_t)header->sides[i] + (size_t)stored;
        }
        if (i < 0) {
            *first = number;
            return (float)fly_volume_value(volume, voxel, 0);
        }
    }
    return NAN;
}

/* A crystal's map holds one part of the cell, and its model may lie in any other. */
static fly_result add_round_site(const fly_ccp4_header *header, const fly_volume *stored, fly_model *model,
                                 fly_error *error)
{
    const fly_box box = fly_site_box(model->site, &stored->to_file);
    const double low[3] = {floor(box.low.x) - 2, floor(box.low.y) - 2, floor(box.low.z) - 2};
    fly_volume volume = *stored;
    memcpy(volume.size,
           (double[]){ceil(box.high.x) + 3 - low[0], ceil(box.high.y) + 3 - low[1], ceil(box.high.z) + 3 - low[2]},
           sizeof volume.size);
    if (fly_check_limit(volume.size[0] * volume.size[1] * volume.size[2], MOST_COPIED, "voxels round the atoms",
                        error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    const fly_affine shift = {{{1, 0, 0, low[0]}, {0, 1, 0, low[1]}, {0, 0, 1, low[2]}}};
    volume.to_file = fly_affine_times(&stored->to_file, &shift);
    const size_t count = fly_volume_count(&volume);
    g_autofree float *values = g_new(float, count);
    bool has_values = false;
    int operation = 0;
    for (size_t voxel = 0; voxel < count; voxel++) {
        double point[3];
        size_t rest = voxel;
        for (int i = 0; i < 3; i++) {
            const int axis = header->axes[i];
            point[axis] =
                ((double)(rest % (size_t)volume.size[i]) + low[i] + header->starts[i]) / header->samples[axis];
            rest /= (size_t)volume.size[i];
        }
        values[voxel] = value_by_symmetry(header, stored, point, &operation);
        has_values |= !isnan(values[voxel]);
    }
    if (!has_values) {
        return fly_bad_file(error, "the map does not reach the atoms, even by its symmetry");
    }
    volume.bytes = (const char *)values;
    volume.type = FLY_F32;
    volume.stride = sizeof(float);
    volume.is_big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
    return fly_volume_add_surfaces(&volume, model, error);
}

/* The header's figures are of the whole cell, as contour levels are meant. A difference map has no skew. */
static void find_statistics(const fly_ccp4_header *header, fly_volume *volume)
{
    double moments[3] = {0};
    const size_t count = fly_volume_count(volume);
    for (size_t i = 0; i < count; i++) {
        const double value = fly_volume_value(volume, i, 0), share = isfinite(value) ? value / (double)count : 0;
        moments[0] += share;
        moments[1] += share != 0 ? share * value : 0;
        moments[2] += share != 0 ? share * value * value : 0;
    }
    const double mean = moments[0], deviation = sqrt(fmax(moments[1] - mean * mean, 0));
    const bool is_stated = header->deviation > 0.2 * deviation && header->deviation < 5 * deviation &&
                           fabs(header->mean - mean) < deviation;
    volume->mean = is_stated ? header->mean : mean;
    volume->deviation = is_stated ? header->deviation : deviation;
    volume->is_difference_map =
        volume->kind == FLY_CRYSTAL_MAP && fabs(mean) < 0.2 * deviation &&
        moments[2] - 3 * mean * deviation * deviation - mean * mean * mean < 0.3 * pow(deviation, 3);
}

fly_result fly_read_ccp4(fly_source *source, fly_model *model, fly_error *error)
{
    g_autofree fly_ccp4_header *header = g_new(fly_ccp4_header, 1);
    fly_volume volume;
    if (fly_ccp4_header_read(source->bytes, source->size, header, error) != FLY_OK ||
        describe_voxels(header, source, &volume, error) != FLY_OK || place_grid(header, &volume, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    if (header->is_skewed) {
        return fly_bad_file(error, "maps with a skew transformation are not read");
    }
    find_statistics(header, &volume);
    model->is_crystal_map = volume.kind == FLY_CRYSTAL_MAP;
    model->is_map = true;
    if (!model->is_crystal_map && model->site && !model->site->is_focus) {
        model->site = NULL; /* a microscope's map is shown whole, with what the model leaves unexplained */
    }
    return model->is_crystal_map && model->site ? add_round_site(header, &volume, model, error)
                                                : fly_volume_add_surfaces(&volume, model, error);
}
