/* VTK's legacy format, as text or big-endian binary: a line of words, then the numbers that it announces. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/polydata.h"

enum { MOST_WORDS = 5, LONGEST_LINE = 1024 };

typedef struct vtk_reader {
    const char *at, *end;
    bool is_binary, has_offsets; /* the second from version 5 */
    char line[LONGEST_LINE];
    const char *words[MOST_WORDS]; /* of that line; "" past its last */
    vtk_piece piece;
    double tuple_count; /* of the fields that follow, or -1 for those of the whole data set */
    bool is_of_cells;
    fly_model *model;
    fly_error *error;
} vtk_reader;

/* False at the end. */
static bool read_line(vtk_reader *reader)
{
    const char *first = reader->at, *stop = memchr(first, '\n', (size_t)(reader->end - first));
    const size_t length = MIN((size_t)((stop ? stop : reader->end) - first), sizeof reader->line - 1);
    reader->at = stop ? stop + 1 : reader->end;
    memcpy(reader->line, first, length);
    reader->line[length] = '\0';
    char *cursor = g_strdelimit(reader->line, "\r", ' ');
    for (int i = 0; i < MOST_WORDS; i++) {
        const char *word = fly_next_word(&cursor);
        reader->words[i] = word ? word : "";
    }
    return first < reader->end;
}

static bool is_keyword(const vtk_reader *reader, const char *keyword)
{
    return g_ascii_strcasecmp(reader->words[0], keyword) == 0;
}

/* Skips blank lines, and metadata, which runs to a blank line. */
static bool read_heading(vtk_reader *reader)
{
    for (bool is_metadata = false; read_line(reader);) {
        is_metadata = *reader->words[0] && (is_metadata || is_keyword(reader, "METADATA"));
        if (*reader->words[0] && !is_metadata) {
            return true;
        }
    }
    return false;
}

/* NAN unless the word is a whole number. */
static double count_in(const char *word)
{
    guint64 count;
    return g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT64, &count, NULL) ? (double)count : NAN;
}

static GArray *read_numbers(vtk_reader *reader, double count, const char *type_name)
{
    static const char *const names[] = {"char",         "unsigned_char", "short",     "unsigned_short", "int",
                                        "unsigned_int", "float",         "double",    "long",           "unsigned_long",
                                        "vtktypeint64", "vtktypeuint64", "vtkidtype", "vtktypeint32",   "signed_char"};
    static const fly_scalar types[] = {FLY_I8,  FLY_U8,  FLY_I16, FLY_U16, FLY_I32, FLY_U32, FLY_F32, FLY_F64,
                                       FLY_I64, FLY_U64, FLY_I64, FLY_U64, FLY_I32, FLY_I32, FLY_I8};
    size_t type = 0;
    while (type < FLY_COUNT(names) && g_ascii_strcasecmp(type_name, names[type]) != 0) {
        type++;
    }
    const char *heading = reader->words[0];
    if (type == FLY_COUNT(names) || isnan(count)) {
        fly_error_set(reader->error, FLY_ERROR_FILE, "%.40s needs a count and a type of number, not \"%.40s\"", heading,
                      isnan(count) ? reader->words[1] : type_name);
        return NULL;
    }
    const size_t size = reader->is_binary ? fly_scalar_size(types[type]) : 1;
    const bool fits = count * (double)size <= (double)(reader->end - reader->at);
    if (fits && fly_check_limit(count, VTK_MOST_NUMBERS, "numbers in an array", reader->error) != FLY_OK) {
        return NULL;
    }
    g_autoptr(GArray) numbers = !fits               ? NULL
                                : reader->is_binary ? vtk_binary_numbers(reader->at, (size_t)count, types[type], true)
                                                    : vtk_text_numbers(&reader->at, (size_t)count);
    if (!numbers || numbers->len < count) {
        fly_error_set(reader->error, FLY_ERROR_FILE,
                      "%.40s promises %.0f numbers, but there are fewer; is the file cut short?", heading, count);
        return NULL;
    }
    reader->at += reader->is_binary ? numbers->len * size : 0;
    return g_steal_pointer(&numbers);
}

static GArray *read_listed(vtk_reader *reader, const char *keyword, double count)
{
    if (!read_heading(reader) || !is_keyword(reader, keyword)) {
        fly_error_set(reader->error, FLY_ERROR_FILE, "expected the %s of some cells", keyword);
        return NULL;
    }
    return read_numbers(reader, count, reader->words[1]);
}

/* Before version 5, each cell is its number of points and then those. */
static fly_result read_cells(vtk_reader *reader, GArray **ends, GArray **connectivity)
{
    const double count = count_in(reader->words[1]), size = count_in(reader->words[2]);
    if (*ends) {
        return fly_bad_file(reader->error, "there are two lists of %.40s", reader->words[0]);
    }
    if (reader->has_offsets) {
        *ends = read_listed(reader, "OFFSETS", count);
        *connectivity = *ends ? read_listed(reader, "CONNECTIVITY", size) : NULL;
        if (*ends && (*ends)->len > 0) {
            g_array_remove_index(*ends, 0);
        }
        return *connectivity ? FLY_OK : FLY_ERROR_FILE;
    }
    GArray *list = *connectivity = read_numbers(reader, size, "int");
    *ends = g_array_new(FALSE, FALSE, sizeof(double));
    guint kept = 0;
    for (guint i = 0; list && i < list->len;) {
        const double length = *FLY_AT(list, double, i++);
        if (!(length >= 0 && length <= list->len - i)) {
            return fly_bad_file(reader->error, "cell %u of the %.40s runs past their end", (*ends)->len,
                                reader->words[0]);
        }
        memmove(FLY_AT(list, double, kept), FLY_AT(list, double, i), (size_t)length * sizeof(double));
        kept += (guint)length, i += (guint)length;
        g_array_append_vals(*ends, &(double){kept}, 1);
    }
    return list && g_array_set_size(list, kept) ? FLY_OK : FLY_ERROR_FILE;
}

static fly_result read_field(vtk_reader *reader, const char *name, vtk_role role, double components, double tuples,
                             const char *type)
{
    if (g_ascii_strcasecmp(type, "bit") == 0) { /* passed over, as in a .vtp */
        const double count = components * tuples;
        g_autoptr(GArray) unused = read_numbers(reader, reader->is_binary ? ceil(count / 8) : count, "unsigned_char");
        return unused ? FLY_OK : FLY_ERROR_FILE;
    }
    g_autofree char *plain = g_uri_unescape_string(name, NULL); /* a blank is written %20 */
    vtk_field field = {fly_model_intern(reader->model, plain ? plain : name), role, reader->is_of_cells,
                       .white = g_ascii_strcasecmp(type, "unsigned_char") == 0 ? UINT8_MAX : 1};
    if (!(field.numbers = read_numbers(reader, components * tuples, type))) {
        return FLY_ERROR_FILE;
    }
    field.components = (size_t)MIN(components, VTK_MOST_NUMBERS);
    if (reader->tuple_count < 0) {
        g_array_unref(field.numbers);
    } else {
        vtk_piece_add_field(&reader->piece, field);
    }
    return FLY_OK;
}

/* In binary, the first two bits of a string's length say whether that takes 8, 4, 2 or 1 bytes. */
static void skip_string(vtk_reader *reader)
{
    if (!reader->is_binary) {
        read_line(reader);
        return;
    }
    const int width = 8 >> ((uint8_t)*reader->at >> 6);
    uint64_t length = 0;
    for (int i = 0; i < width && reader->at < reader->end; i++) {
        length = length << 8 | ((uint8_t)*reader->at++ & (i == 0 ? 0x3Fu : 0xFFu));
    }
    reader->at += MIN(length, (uint64_t)(reader->end - reader->at));
}

static fly_result read_arrays(vtk_reader *reader)
{
    fly_result result = FLY_OK;
    const double count = count_in(reader->words[2]);
    for (size_t i = 0; result == FLY_OK && (double)i < count; i++) {
        if (!read_heading(reader)) {
            return fly_bad_file(reader->error, "a FIELD promises %.0f arrays, but has %zu; is the file cut short?",
                                count, i);
        }
        const double components = count_in(reader->words[1]), tuples = count_in(reader->words[2]);
        if (g_str_has_suffix(reader->words[3], "string")) {
            for (size_t k = 0; (double)k < components * tuples && reader->at < reader->end; k++) {
                skip_string(reader);
            }
        } else if (!is_keyword(reader, "NULL_ARRAY")) {
            result = read_field(reader, reader->words[0], VTK_VALUES, components, tuples, reader->words[3]);
        }
    }
    return result;
}

static fly_result read_scalars(vtk_reader *reader)
{
    g_autofree char *name = g_strdup(reader->words[1]), *type = g_strdup(reader->words[2]);
    const double components = *reader->words[3] ? count_in(reader->words[3]) : 1;
    if (g_ascii_strncasecmp(reader->at + strspn(reader->at, " \t\r\n"), "LOOKUP_TABLE", strlen("LOOKUP_TABLE")) == 0) {
        read_heading(reader);
        reader->words[0] = "SCALARS";
    }
    return read_field(reader, name, VTK_VALUES, components, reader->tuple_count, type);
}

static fly_result read_attribute(vtk_reader *reader)
{
    static const struct {
        const char *keyword;
        int components;
    } plain[] = {{"VECTORS", 3},  {"NORMALS", 3},    {"TENSORS", 9},
                 {"TENSORS6", 6}, {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}};
    const char *const *words = reader->words, *color_type = reader->is_binary ? "unsigned_char" : "float";
    const double tuples = reader->tuple_count >= 0 ? reader->tuple_count : NAN;
    for (size_t i = 0; i < FLY_COUNT(plain); i++) {
        if (is_keyword(reader, plain[i].keyword)) {
            return read_field(reader, words[1], is_keyword(reader, "NORMALS") ? VTK_NORMALS : VTK_VALUES,
                              plain[i].components, tuples, words[2]);
        }
    }
    if (is_keyword(reader, "LOOKUP_TABLE")) {
        g_autoptr(GArray) unused = read_numbers(reader, 4 * count_in(words[2]), color_type);
        return unused ? FLY_OK : FLY_ERROR_FILE;
    }
    return is_keyword(reader, "SCALARS") && tuples >= 0 ? read_scalars(reader)
           : is_keyword(reader, "COLOR_SCALARS")
               ? read_field(reader, words[1], VTK_COLORS, count_in(words[2]), tuples, color_type)
           : is_keyword(reader, "TEXTURE_COORDINATES")
               ? read_field(reader, words[1], VTK_TEXTURE_COORDINATES, count_in(words[2]), tuples, words[3])
           : is_keyword(reader, "FIELD") ? read_arrays(reader)
                                         : fly_bad_file(reader->error, "expected a section of polydata, not \"%.40s\"",
                                                        fly_model_intern(reader->model, words[0]));
}

static fly_result read_section(vtk_reader *reader)
{
    static const char *const cell_keywords[] = {"VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS"};
    vtk_piece *piece = &reader->piece;
    for (int kind = 0; kind < VTK_CELL_KINDS; kind++) {
        if (is_keyword(reader, cell_keywords[kind])) {
            return read_cells(reader, &piece->ends[kind], &piece->connectivity[kind]);
        }
    }
    if (is_keyword(reader, "POINTS") && !piece->points) {
        piece->points = read_numbers(reader, 3 * count_in(reader->words[1]), reader->words[2]);
        return piece->points ? FLY_OK : FLY_ERROR_FILE;
    }
    if (is_keyword(reader, "POINT_DATA") || is_keyword(reader, "CELL_DATA")) {
        reader->is_of_cells = is_keyword(reader, "CELL_DATA");
        reader->tuple_count = count_in(reader->words[1]);
        return FLY_OK;
    }
    return read_attribute(reader);
}

fly_result fly_read_vtk(fly_source *source, fly_model *model, fly_error *error)
{
    vtk_reader reader = {source->bytes, source->bytes + source->size, .tuple_count = -1, .model = model,
                         .error = error};
    if (!read_line(&reader) || g_ascii_strcasecmp(reader.words[1], "vtk") != 0) {
        return fly_bad_file(error, "this is not a legacy VTK file: it does not start with \"# vtk DataFile\"");
    }
    reader.has_offsets = g_ascii_strtod(reader.words[4], NULL) >= 5;
    read_line(&reader); /* the title */
    read_heading(&reader);
    reader.is_binary = is_keyword(&reader, "BINARY");
    if (!(reader.is_binary || is_keyword(&reader, "ASCII")) || !read_heading(&reader) ||
        !is_keyword(&reader, "DATASET")) {
        return fly_bad_file(error, "expected a title, ASCII or BINARY, and then DATASET");
    }
    if (g_ascii_strcasecmp(reader.words[1], "POLYDATA") != 0) {
        return fly_bad_file(
            error,
            "it holds %.40s, and only POLYDATA is read: save its surface, as ParaView's Extract Surface gives it",
            fly_model_intern(model, reader.words[1]));
    }
    fly_result result = FLY_OK;
    while (result == FLY_OK && read_heading(&reader)) {
        result = read_section(&reader);
    }
    result = result == FLY_OK ? vtk_add_piece(&reader.piece, model, error) : result;
    vtk_piece_clear(&reader.piece);
    return result;
}
