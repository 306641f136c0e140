/* VTK's XML polydata. An array is text, or bytes after a header that counts them: inline in base64, or appended after
 * the XML in base64 or raw. Compressed bytes come in blocks, and their header gives the size of each. */
#include "studio/scene/formats/3mf.h"
#include "studio/scene/formats/polydata.h"

#include <zlib.h>

enum { MOST_RATIO = 50, MOST_EXCESS = 32 << 20 };

typedef struct vtp_reader {
    const char *appended, *end; /* from after its underscore; or NULL */
    bool is_raw, is_compressed, big_endian, has_piece;
    fly_scalar header_type;
    double budget; /* bytes that arrays may still take */

    vtk_piece piece;
    double point_count;
    const char *scalars, *normals, *uvs; /* the names that the open PointData or CellData gives these roles */
    struct open_array {
        vtk_field field;
        fly_scalar type;
        const char *parent; /* interned; NULL if no array is open, or it is of no use */
        bool is_text;
        double offset; /* if appended, and otherwise -1 */
    } array;
    GString *text;
    fly_model *model;
    fly_error *error;
    bool has_failed;
} vtp_reader;

/* Bytes, raw or in base64. VTK pads the header apart from the data, and other programs do not. */
typedef struct byte_stream {
    const char *at, *end;
    bool is_raw;
    guchar spare[6];
    size_t spare_count;
    gint state;
    guint saved;
} byte_stream;

/* NULL if there are not so many. Free with g_free. */
static guchar *take(byte_stream *stream, double count)
{
    if (!(count <= (double)(stream->end - stream->at) + (double)stream->spare_count)) {
        return NULL;
    }
    const size_t size = (size_t)count;
    guchar *bytes = g_malloc(size + 2 * sizeof stream->spare);
    if (stream->is_raw) {
        stream->at += size;
        return memcpy(bytes, stream->at - size, size);
    }
    size_t found = stream->spare_count;
    memcpy(bytes, stream->spare, found);
    while (found < size && stream->at < stream->end) {
        const size_t length = MIN(MAX(size - found, 4), (size_t)(stream->end - stream->at));
        found += g_base64_decode_step(stream->at, length, bytes + found, &stream->state, &stream->saved);
        stream->at += length;
    }
    if (found < size) {
        g_free(bytes);
        return NULL;
    }
    stream->spare_count = found - size;
    memcpy(stream->spare, bytes + size, stream->spare_count);
    return bytes;
}

/* NAN past the end. */
static double take_count(const vtp_reader *reader, byte_stream *stream)
{
    g_autofree guchar *bytes = take(stream, (double)fly_scalar_size(reader->header_type));
    return bytes ? fly_scalar_read(bytes, reader->header_type, reader->big_endian) : NAN;
}

static fly_result cut_short(const vtp_reader *reader)
{
    return fly_bad_file(reader->error, "the array \"%.60s\" promises more bytes than there are; is the file cut short?",
                        reader->array.field.name);
}

/* Arrays may share their bytes too, so all count towards one limit. */
static fly_result spend(vtp_reader *reader, double size)
{
    reader->budget -= size;
    return reader->budget < 0
               ? fly_bad_file(reader->error,
                              "the arrays unpack to over the limit of %d times the file's size and %d MiB", MOST_RATIO,
                              MOST_EXCESS >> 20)
               : fly_check_limit(floor(size / (double)fly_scalar_size(reader->array.type)), VTK_MOST_NUMBERS,
                                 "numbers in an array", reader->error);
}

static fly_result inflate_blocks(vtp_reader *reader, byte_stream *stream, guchar **bytes, double *size)
{
    const double count = take_count(reader, stream), full = take_count(reader, stream),
                 last = take_count(reader, stream);
    const size_t width = fly_scalar_size(reader->header_type);
    g_autofree guchar *sizes = last <= full ? take(stream, count * (double)width) : NULL;
    if (!sizes) {
        return cut_short(reader);
    }
    *size = count > 0 ? (count - 1) * full + (last > 0 ? last : full) : 0;
    if (spend(reader, *size) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    *bytes = g_malloc((size_t)*size + 1);
    for (size_t block = 0, done = 0; block < (size_t)count; block++) {
        const double packed_size = fly_scalar_read(sizes + block * width, reader->header_type, reader->big_endian);
        g_autofree guchar *packed = take(stream, packed_size);
        const size_t wanted = (size_t)MIN(full, *size - (double)done);
        uLongf found = wanted;
        if (!packed) {
            return cut_short(reader);
        }
        if (uncompress(*bytes + done, &found, packed, (uLong)packed_size) != Z_OK || found != wanted) {
            return fly_bad_file(reader->error, "the compressed array \"%.60s\" is damaged", reader->array.field.name);
        }
        done += found;
    }
    return FLY_OK;
}

static GArray *read_numbers(vtp_reader *reader)
{
    const struct open_array *array = &reader->array;
    if (array->is_text) {
        return vtk_text_numbers(&(const char *){reader->text->str}, (size_t)VTK_MOST_NUMBERS);
    }
    byte_stream stream = {.at = reader->text->str, .end = reader->text->str + reader->text->len};
    if (array->offset >= 0) {
        if (!reader->appended || array->offset > (double)(reader->end - reader->appended)) {
            cut_short(reader);
            return NULL;
        }
        stream = (byte_stream){reader->appended + (size_t)array->offset, reader->end, .is_raw = reader->is_raw};
    }
    g_autofree guchar *bytes = NULL;
    double size = reader->is_compressed ? 0 : take_count(reader, &stream);
    fly_result result = reader->is_compressed           ? inflate_blocks(reader, &stream, &bytes, &size)
                        : (bytes = take(&stream, size)) ? spend(reader, size)
                                                        : cut_short(reader);
    const double count = floor(size / (double)fly_scalar_size(array->type));
    return result == FLY_OK ? vtk_binary_numbers(bytes, (size_t)count, array->type, reader->big_endian) : NULL;
}

/* Where the open array belongs, unless it is a field. */
static GArray **slot_of(vtp_reader *reader)
{
    static const char *const cell_elements[] = {"Verts", "Lines", "Polys", "Strips"};
    for (int kind = 0; kind < VTK_CELL_KINDS; kind++) {
        if (strcmp(reader->array.parent, cell_elements[kind]) == 0) {
            return strcmp(reader->array.field.name, "offsets") == 0 ? &reader->piece.ends[kind]
                                                                    : &reader->piece.connectivity[kind];
        }
    }
    return strcmp(reader->array.parent, "Points") == 0 ? &reader->piece.points : NULL;
}

static fly_result close_array(vtp_reader *reader)
{
    vtk_field field = reader->array.field;
    GArray **slot = slot_of(reader);
    if (!(field.numbers = read_numbers(reader))) {
        return FLY_ERROR_FILE;
    }
    if (slot) {
        g_clear_pointer(slot, g_array_unref);
        *slot = field.numbers;
    } else {
        vtk_piece_add_field(&reader->piece, field);
    }
    reader->array.parent = NULL;
    return FLY_OK;
}

static double number_in(tmf_attributes attributes, const char *name, double fallback)
{
    const char *text = tmf_text(attributes, name);
    return text ? g_ascii_strtod(text, NULL) : fallback;
}

/* Arrays of strings and of bits are passed over, and so is the data set's own FieldData. */
static void open_array(vtp_reader *reader, tmf_attributes attributes, const char *parent)
{
    static const char *const types[] = {"Int8",   "UInt8",   "Int16",   "UInt16", "Int32",
                                        "UInt32", "Float32", "Float64", "Int64",  "UInt64"}; /* as fly_scalar */
    size_t type = 0;
    while (type < FLY_COUNT(types) && g_strcmp0(tmf_text(attributes, "type"), types[type]) != 0) {
        type++;
    }
    const char *given = tmf_text(attributes, "Name"), *name = fly_model_intern(reader->model, given ? given : ""),
               *format = tmf_text(attributes, "format");
    const double components = number_in(attributes, "NumberOfComponents", 1);
    const bool is_color = type == FLY_U8 && (components == 3 || components == 4) &&
                          (g_strcmp0(name, reader->scalars) == 0 ||
                           g_regex_match_simple("^(rgba?|colou?rs?)$", name, G_REGEX_CASELESS, 0));
    reader->array = (struct open_array){
        {name,
         g_strcmp0(name, reader->normals) == 0 ? VTK_NORMALS
         : g_strcmp0(name, reader->uvs) == 0   ? VTK_TEXTURE_COORDINATES
         : is_color                            ? VTK_COLORS
                                               : VTK_VALUES,
         strcmp(parent, "CellData") == 0, components >= 1 && components < 1e6 ? (size_t)components : 0, UINT8_MAX,
         NULL},
        (fly_scalar)type,
        type < FLY_COUNT(types) && strcmp(parent, "FieldData") != 0 ? fly_model_intern(reader->model, parent) : NULL,
        g_strcmp0(format, "ascii") == 0,
        g_strcmp0(format, "appended") == 0 ? number_in(attributes, "offset", 0) : -1};
    g_string_truncate(reader->text, 0);
}

static fly_result open_file(vtp_reader *reader, tmf_attributes attributes)
{
    const char *type = tmf_text(attributes, "type"), *compressor = tmf_text(attributes, "compressor");
    reader->big_endian = g_strcmp0(tmf_text(attributes, "byte_order"), "BigEndian") == 0;
    reader->header_type = g_strcmp0(tmf_text(attributes, "header_type"), "UInt64") == 0 ? FLY_U64 : FLY_U32;
    reader->is_compressed = compressor && *compressor;
    if (g_strcmp0(type, "PolyData") != 0) {
        return fly_bad_file(reader->error, "it holds %.40s, and only PolyData is read", type ? type : "no VTK data");
    }
    return !reader->is_compressed || strcmp(compressor, "vtkZLibDataCompressor") == 0
               ? FLY_OK
               : fly_bad_file(reader->error, "%.40s is not read: save the file with ZLib, or uncompressed", compressor);
}

static void stop_unless_ok(vtp_reader *reader, fly_result result, GError **cause)
{
    if (result != FLY_OK) {
        reader->has_failed = true;
        g_set_error_literal(cause, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, "");
    }
}

static void start_element(GMarkupParseContext *context, const char *name, const char **names, const char **values,
                          void *user, GError **cause)
{
    vtp_reader *reader = user;
    const tmf_attributes attributes = {.names = names, .values = values};
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    if (!parent) {
        stop_unless_ok(reader, open_file(reader, attributes), cause);
    } else if (strcmp(name, "Piece") == 0) {
        reader->point_count = number_in(attributes, "NumberOfPoints", 0);
        reader->has_piece = true;
    } else if (strcmp(name, "PointData") == 0 || strcmp(name, "CellData") == 0) {
        reader->scalars = fly_model_intern(reader->model, tmf_text(attributes, "Scalars"));
        reader->normals = fly_model_intern(reader->model, tmf_text(attributes, "Normals"));
        reader->uvs = fly_model_intern(reader->model, tmf_text(attributes, "TCoords"));
    } else if (strcmp(name, "DataArray") == 0) {
        open_array(reader, attributes, parent->data);
    }
}

static void end_element(GMarkupParseContext *context, const char *name, void *user, GError **cause)
{
    (void)context;
    vtp_reader *reader = user;
    if (strcmp(name, "DataArray") == 0 && reader->array.parent) {
        stop_unless_ok(reader, close_array(reader), cause);
    } else if (strcmp(name, "Piece") == 0) {
        const guint count = reader->piece.points ? reader->piece.points->len : 0;
        stop_unless_ok(reader,
                       count == 3 * reader->point_count
                           ? vtk_add_piece(&reader->piece, reader->model, reader->error)
                           : fly_bad_file(reader->error, "a piece promises %.0f points, but has %u coordinates",
                                          reader->point_count, count),
                       cause);
        vtk_piece_clear(&reader->piece);
    }
}

static void add_text(GMarkupParseContext *context, const char *text, gsize size, void *user, GError **cause)
{
    (void)cause;
    const vtp_reader *reader = user;
    if (g_strcmp0(g_markup_parse_context_get_element(context), "DataArray") == 0) {
        g_string_append_len(reader->text, text, (gssize)size);
    }
}

fly_result fly_read_vtp(fly_source *source, fly_model *model, fly_error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    vtp_reader reader = {.end = source->bytes + source->size,
                         .budget = MOST_RATIO * (double)source->size + MOST_EXCESS,
                         .text = text,
                         .model = model,
                         .error = error};
    /* Raw bytes are not XML, so the parser stops before them. */
    const char *tag = strstr(source->bytes, "<AppendedData"), *underscore = tag ? strchr(tag, '_') : NULL;
    reader.appended = underscore ? underscore + 1 : NULL;
    reader.is_raw = underscore && g_strstr_len(tag, underscore - tag, "raw");
    const GMarkupParser parser = {start_element, end_element, .text = add_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
    g_autoptr(GError) cause = NULL;
    const bool is_whole =
        g_markup_parse_context_parse(context, source->bytes, (tag ? tag : reader.end) - source->bytes, &cause) &&
        (tag || g_markup_parse_context_end_parse(context, &cause));
    vtk_piece_clear(&reader.piece);
    return reader.has_failed  ? FLY_ERROR_FILE
           : !is_whole        ? fly_bad_file(error, "%s", cause->message)
           : reader.has_piece ? FLY_OK
                              : fly_bad_file(error, "there is no piece of polydata in it");
}
