/* ITK's MetaImage: lines of "Key = value", and voxels after them or in another file. Its space is left, posterior, up.
 */
#define ZLIB_CONST
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/volume/volume.h"

#include <zlib.h>

enum { BEST_DEFLATION = 1040 };

/* The first of several spellings that the file has; or "". */
static const char *field_of(GHashTable *fields, const char *names)
{
    g_auto(GStrv) spellings = g_strsplit(names, " ", -1);
    const char *value = NULL;
    for (char **name = spellings; !value && *name; name++) {
        value = g_hash_table_lookup(fields, *name);
    }
    return value ? value : "";
}

static int numbers_of(GHashTable *fields, const char *names, double *numbers, int most)
{
    g_autofree char *text = g_strdup(field_of(fields, names));
    char *cursor = text;
    return fly_next_numbers(&cursor, numbers, most);
}

static bool is_true(GHashTable *fields, const char *names)
{
    const char first = *field_of(fields, names);
    return first == 'T' || first == 't' || first == '1';
}

/* ElementDataFile comes last. Returns the size of the header, or 0 if it has no such line. */
static size_t read_fields(fly_source *source, GHashTable *fields)
{
    for (char *line = source->bytes, *end; *line; line = end) {
        end = line + strcspn(line, "\n");
        if (*end) {
            *end++ = '\0';
        }
        char *equals = strchr(line, '=');
        if (equals) {
            *equals = '\0';
            g_hash_table_insert(fields, g_strstrip(line), g_strstrip(equals + 1));
            if (strcmp(line, "ElementDataFile") == 0) {
                return (size_t)(end - source->bytes);
            }
        }
    }
    return 0;
}

static fly_result describe_voxels(GHashTable *fields, fly_volume *volume, double *series, fly_error *error)
{
    static const char *const types[] = {"MET_CHAR", "MET_UCHAR", "MET_SHORT",  "MET_USHORT",    "MET_INT",
                                        "MET_UINT", "MET_FLOAT", "MET_DOUBLE", "MET_LONG_LONG", "MET_ULONG_LONG",
                                        "MET_LONG", "MET_ULONG", NULL};
    double sides[5] = {0, 0, 0, 1}, channels = 1;
    const int axes = numbers_of(fields, "DimSize", sides, 5);
    numbers_of(fields, "ElementNumberOfChannels", &channels, 1);
    bool is_whole = channels >= 1 && channels <= 1000 && channels == floor(channels) && sides[3] >= 1 && sides[3] < 1e9;
    for (int i = 0; i < 4; i++) {
        is_whole &= sides[i] == floor(sides[i]);
    }
    if (axes < 3 || axes > 4 || !is_whole) {
        return fly_bad_file(error, "this is not a volume: expected 3 or 4 whole numbers in DimSize");
    }
    const int type = fly_find_name(types, field_of(fields, "ElementType"), "ElementType", error);
    if (type < 0) {
        return FLY_ERROR_FILE;
    }
    memcpy(volume->size, sides, sizeof volume->size);
    *series = sides[3];
    volume->type = type > FLY_U64 ? (fly_scalar)(FLY_I32 + type - FLY_U64 - 1) : (fly_scalar)type;
    volume->is_big_endian = is_true(fields, "BinaryDataByteOrderMSB ElementByteOrderMSB");
    volume->components = (channels == 3 || channels == 4) && volume->type == FLY_U8 ? FLY_COLOR_CHANNELS : FLY_SERIES;
    volume->component_count = (size_t)channels;
    volume->component_stride = fly_scalar_size(volume->type);
    volume->stride = volume->component_stride * volume->component_count;
    return fly_volume_check(volume, error);
}

/* Each row of the matrix is the direction of one axis. A file that gives only the identity has said nothing. */
static void place_grid(GHashTable *fields, fly_volume *volume)
{
    double spacings[3] = {1, 1, 1}, origin[3] = {0}, matrix[16];
    numbers_of(fields, "ElementSpacing ElementSize", spacings, 3);
    numbers_of(fields, "Offset Position Origin", origin, 3);
    const int count = numbers_of(fields, "TransformMatrix Rotation Orientation", matrix, 16);
    const int width = count == 16 ? 4 : count == 9 ? 3 : 0;
    volume->is_oriented = g_ascii_isalpha(*field_of(fields, "AnatomicalOrientation"));
    for (int axis = 0; axis < 3; axis++) {
        volume->to_file.m[axis][3] = origin[axis];
        for (int row = 0; row < 3; row++) {
            const double direction = width ? matrix[axis * width + row] : axis == row;
            volume->to_file.m[row][axis] = direction * spacings[axis];
            volume->is_oriented |= direction != (axis == row);
        }
    }
}

/* Unpacks no more than the first `size` bytes. */
static char *unpack(const char *packed, size_t packed_size, size_t size)
{
    char *bytes = g_try_malloc(size);
    z_stream stream = {.next_in = (const Bytef *)packed, .next_out = (Bytef *)bytes};
    int status = bytes ? inflateInit2(&stream, MAX_WBITS + 32) : Z_MEM_ERROR;
    while (status == Z_OK && stream.total_out < size) {
        stream.avail_in = (uInt)MIN(packed_size - stream.total_in, 1u << 30);
        stream.avail_out = (uInt)MIN(size - stream.total_out, 1u << 30);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    if (stream.total_out < size || (status != Z_OK && status != Z_STREAM_END)) {
        g_clear_pointer(&bytes, g_free);
    }
    inflateEnd(&stream);
    return bytes;
}

static fly_result open_data(const char *header, const char *name, fly_model *model, GMappedFile **file,
                            fly_error *error)
{
    if (g_str_has_prefix(name, "LIST") || strchr(name, '%')) {
        return fly_bad_file(error, "voxels in a file for each slice are not read");
    }
    char *path = fly_find_beside(header, name);
    *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    fly_model_add_file(model, path);
    return *file ? FLY_OK : fly_bad_file(error, "cannot read its voxels' file, %s", name);
}

fly_result fly_read_metaimage(fly_source *source, fly_model *model, fly_error *error)
{
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    const size_t header_size = read_fields(source, fields);
    if (header_size == 0) {
        return fly_bad_file(error, "the MetaImage header is cut short or corrupt: it has no ElementDataFile");
    }
    if (*field_of(fields, "BinaryData") && !is_true(fields, "BinaryData")) {
        return fly_bad_file(error, "voxels written as text are not read");
    }
    fly_volume volume = {.slope = 1};
    double series, skipped = 0;
    const char *name = field_of(fields, "ElementDataFile");
    g_autoptr(GMappedFile) file = NULL;
    if (describe_voxels(fields, &volume, &series, error) != FLY_OK ||
        (g_ascii_strcasecmp(name, "LOCAL") != 0 && open_data(source->path, name, model, &file, error) != FLY_OK)) {
        return FLY_ERROR_FILE;
    }
    const size_t size = file ? g_mapped_file_get_length(file) : source->size - header_size;
    const size_t needed = fly_volume_count(&volume) * volume.stride;
    const bool is_packed = is_true(fields, "CompressedData");
    numbers_of(fields, "HeaderSize", &skipped, 1);
    skipped = skipped == -1 && !is_packed ? (double)size - (double)needed * series : file ? fmax(skipped, 0) : 0;
    if (skipped < 0 || (double)needed > ((double)size - skipped) * (is_packed ? BEST_DEFLATION : 1)) {
        return fly_bad_file(error, "the voxels are cut short: the header promises %zu bytes, but there are %zu", needed,
                            size);
    }
    volume.bytes = (file ? g_mapped_file_get_contents(file) : source->bytes + header_size) + (size_t)skipped;
    g_autofree char *unpacked = is_packed ? unpack(volume.bytes, size - (size_t)skipped, needed) : NULL;
    if (is_packed && !(volume.bytes = unpacked)) {
        return fly_bad_file(error, "the compressed voxels are cut short or corrupt");
    }
    if (series > 1) {
        fly_model_note_omitted(model, "all but the first of %.0f volumes", series);
    }
    place_grid(fields, &volume);
    model->up = fly_v3(0.0f, 0.0f, 1.0f);
    model->front = fly_v3(0.0f, -1.0f, 0.0f);
    return fly_volume_add_surfaces(&volume, model, error);
}
