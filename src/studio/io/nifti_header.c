#include "studio/io/nifti_header.h"

#include <glib.h>
#include <math.h>

/* Where a version keeps each field, in bytes, and how wide its numbers are. */
typedef struct layout {
    size_t size, magic, datatype, dim, pixdim, vox_offset, scl_slope, intent_code, qform_code, quatern_b, srow_x,
        xyzt_units;
    fly_scalar side, real, code, offset, units;
} layout;

static const layout layouts[] = {
    {348, 344, 70, 40, 76, 108, 112, 68, 252, 256, 280, 123, FLY_I16, FLY_F32, FLY_I16, FLY_F32, FLY_U8},
    {540, 4, 12, 16, 104, 168, 176, 504, 344, 352, 400, 500, FLY_I64, FLY_F64, FLY_I32, FLY_I64, FLY_I32},
};

typedef struct fields {
    const char *bytes;
    const layout *at;
    bool is_big_endian;
} fields;

static double number(const fields *from, size_t offset, fly_scalar type, size_t index)
{
    return fly_scalar_read(from->bytes + offset + index * fly_scalar_size(type), type, from->is_big_endian);
}

/* Writers leave NaN in fields that they do not use. */
static double real(const fields *from, size_t offset, size_t index)
{
    const double value = number(from, offset, from->at->real, index);
    return isfinite(value) ? value : 0;
}

static bool read_type(const fields *from, fly_nifti_header *header)
{
    static const struct {
        int code;
        fly_scalar type;
        size_t count;
        const char *unusual;
    } types[] = {
        {2, FLY_U8, 1, NULL},
        {4, FLY_I16, 1, NULL},
        {8, FLY_I32, 1, NULL},
        {16, FLY_F32, 1, NULL},
        {64, FLY_F64, 1, NULL},
        {128, FLY_U8, 3, NULL},
        {256, FLY_I8, 1, NULL},
        {512, FLY_U16, 1, NULL},
        {768, FLY_U32, 1, NULL},
        {1024, FLY_I64, 1, NULL},
        {1280, FLY_U64, 1, NULL},
        {2304, FLY_U8, 4, NULL},
        {32, FLY_F32, 2, "COMPLEX64"},
        {1792, FLY_F64, 2, "COMPLEX128"},
        {2048, FLY_F64, 4, "COMPLEX256"},
        {1536, FLY_F64, 2, "FLOAT128"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].code == number(from, from->at->datatype, FLY_I16, 0)) {
            header->type = types[i].type;
            header->voxel_size = types[i].count * fly_scalar_size(types[i].type);
            header->is_packed_color = types[i].type == FLY_U8 && types[i].count > 1;
            header->unusual_type = types[i].unusual;
            return true;
        }
    }
    return false;
}

/* The "qform": a unit quaternion less its real part, then a shift. A negative pixdim[0] mirrors the third axis. */
static void read_quaternion(const fields *from, double to_file[3][4])
{
    const layout *at = from->at;
    double b = real(from, at->quatern_b, 0), c = real(from, at->quatern_b, 1), d = real(from, at->quatern_b, 2);
    const double squared = b * b + c * c + d * d, a = 1 - squared < 1e-7 ? 0 : sqrt(1 - squared);
    if (a == 0) {
        b /= sqrt(squared), c /= sqrt(squared), d /= sqrt(squared);
    }
    const double turn[3][3] = {{a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c)},
                               {2 * (b * c + a * d), a * a + c * c - b * b - d * d, 2 * (c * d - a * b)},
                               {2 * (b * d - a * c), 2 * (c * d + a * b), a * a + d * d - c * c - b * b}};
    for (size_t axis = 0; axis < 3; axis++) {
        const double spacing = real(from, at->pixdim, axis + 1);
        const double step = (spacing > 0 ? spacing : 1) * (axis == 2 && real(from, at->pixdim, 0) < 0 ? -1 : 1);
        for (size_t row = 0; row < 3; row++) {
            to_file[row][axis] = turn[row][axis] * step;
        }
        to_file[axis][3] = real(from, at->quatern_b, 3 + axis);
    }
}

static void read_placement(const fields *from, bool is_nifti, fly_nifti_header *header)
{
    double(*to_file)[4] = header->to_file;
    const layout *at = from->at;
    const bool has_quaternion = is_nifti && number(from, at->qform_code, at->code, 0) > 0;
    const bool has_rows = is_nifti && number(from, at->qform_code, at->code, 1) > 0;
    header->is_oriented = has_quaternion || has_rows;
    if (has_quaternion && !has_rows) {
        read_quaternion(from, to_file);
        return;
    }
    for (size_t row = 0; row < 3; row++) {
        const double spacing = real(from, at->pixdim, row + 1);
        to_file[row][row] = spacing != 0 ? spacing : 1;
        for (size_t column = 0; has_rows && column < 4; column++) {
            to_file[row][column] = number(from, at->srow_x, at->real, 4 * row + column);
        }
    }
}

static bool read_fields(const fields *from, fly_nifti_header *header)
{
    const layout *at = from->at;
    *header = (fly_nifti_header){.size = at->size, .is_big_endian = from->is_big_endian};
    const double axes = number(from, at->dim, at->side, 0), offset = number(from, at->vox_offset, at->offset, 0);
    if (axes < 1 || axes > FLY_NIFTI_AXES || number(from, at->dim, at->side, 1) < 1 || !read_type(from, header)) {
        return false;
    }
    for (size_t axis = 0; axis < FLY_NIFTI_AXES; axis++) {
        header->sides[axis] = (double)axis < axes ? fmax(number(from, at->dim, at->side, axis + 1), 1) : 1;
    }
    const char *magic = from->bytes + at->magic;
    const bool is_nifti = magic[0] == 'n' && (magic[1] == '+' || magic[1] == 'i') && g_ascii_isdigit(magic[2]);
    header->voxel_offset = fmax(trunc(offset), is_nifti && magic[1] == '+' ? (double)at->size : 0);
    read_placement(from, is_nifti, header);
    if (is_nifti) {
        header->intent = (int)number(from, at->intent_code, at->code, 0);
        header->metres = (const double[8]){0, 1, 1e-3, 1e-6}[(int)number(from, at->xyzt_units, at->units, 0) & 7];
        header->slope = real(from, at->scl_slope, 0);
        header->intercept = real(from, at->scl_slope, 1);
    }
    return true;
}

/* The first word is the header's own size, which tells the version and the byte order. */
bool fly_nifti_header_read(const char *bytes, size_t size, fly_nifti_header *header)
{
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(layouts); i++) {
        const fields from = {bytes, &layouts[i / 2], i % 2 == 1};
        if (size >= from.at->size && number(&from, 0, FLY_I32, 0) == (double)from.at->size) {
            return read_fields(&from, header);
        }
    }
    return false;
}
