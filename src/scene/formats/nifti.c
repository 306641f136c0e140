/* NIfTI-1 and NIfTI-2. The library reads the header; the voxels are already in memory. */
#include "scene/formats/formats.h"
#include "scene/volume.h"

#include <nifti2_io.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(nifti_image, nifti_image_free)

static bool find_type(int datatype, fly_scalar *type)
{
    static const int codes[] = {
        [FLY_I8] = DT_INT8,   [FLY_U8] = DT_UINT8,   [FLY_I16] = DT_INT16,   [FLY_U16] = DT_UINT16,
        [FLY_I32] = DT_INT32, [FLY_U32] = DT_UINT32, [FLY_F32] = DT_FLOAT32, [FLY_F64] = DT_FLOAT64,
        [FLY_I64] = DT_INT64, [FLY_U64] = DT_UINT64};
    for (size_t i = 0; i < FLY_COUNT(codes); i++) {
        if (codes[i] == datatype) {
            *type = (fly_scalar)i;
            return true;
        }
    }
    return false;
}

fly_result fly_read_nifti(fly_source *source, fly_model *model, fly_error *error)
{
    nifti_set_debug_level(0);
    g_autoptr(nifti_image) header = source->size >= sizeof(nifti_1_header) ? nifti_image_read(source->path, 0) : NULL;
    if (!header) {
        return fly_bad_file(error, "the NIfTI header is cut short or corrupt");
    }
    bool is_scaled = header->scl_slope != 0 && isfinite(header->scl_slope + header->scl_inter);
    fly_volume volume = {
        .size = {(double)header->nx, (double)header->ny, (double)header->nz},
        .is_big_endian = header->byteorder == 2,
        .slope = is_scaled ? header->scl_slope : 1,
        .intercept = is_scaled ? header->scl_inter : 0,
        .is_oriented = true,
    };
    if (!find_type(header->datatype, &volume.type)) {
        return fly_bad_file(error, "voxels of type %s have no single value", nifti_datatype_string(header->datatype));
    }
    if (fly_volume_check(&volume, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    volume.stride = fly_scalar_size(volume.type);
    double needed =
        (double)header->iname_offset + volume.size[0] * volume.size[1] * volume.size[2] * (double)volume.stride;
    if (header->iname_offset < 0 || needed > (double)source->size) {
        return fly_bad_file(error, "the file is cut short: its header promises %.0f bytes, but it has %zu", needed,
                            source->size);
    }
    volume.bytes = source->bytes + header->iname_offset;
    /* The affine holds every sign, so a mirrored order of voxels comes out unmirrored. Its axes are right, front, up.
     */
    memcpy(volume.to_file.m, header->sform_code > 0 ? header->sto_xyz.m : header->qto_xyz.m, sizeof volume.to_file.m);
    model->up = fly_v3(0.0f, 0.0f, 1.0f);
    model->front = fly_v3(0.0f, 1.0f, 0.0f);
    return fly_volume_add_surface(&volume, model, error);
}
