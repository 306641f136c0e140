#include "studio/scene/formats/ply_header.h"
#include "studio/io/tokenizer.h"

static ply_meaning meaning_of(const char *name, bool is_list)
{
    static const struct {
        const char *name;
        ply_meaning meaning;
    } names[] = {
        {"x", PLY_X},
        {"y", PLY_Y},
        {"z", PLY_Z},
        {"nx", PLY_NX},
        {"ny", PLY_NY},
        {"nz", PLY_NZ},
        {"normal_x", PLY_NX},
        {"normal_y", PLY_NY},
        {"normal_z", PLY_NZ},
        {"red", PLY_RED},
        {"green", PLY_GREEN},
        {"blue", PLY_BLUE},
        {"r", PLY_RED},
        {"g", PLY_GREEN},
        {"b", PLY_BLUE},
        {"diffuse_red", PLY_RED},
        {"diffuse_green", PLY_GREEN},
        {"diffuse_blue", PLY_BLUE},
        {"s", PLY_U},
        {"t", PLY_V},
        {"u", PLY_U},
        {"v", PLY_V},
        {"texture_u", PLY_U},
        {"texture_v", PLY_V},
        {"f_dc_0", PLY_SPLAT_RED},
        {"f_dc_1", PLY_SPLAT_GREEN},
        {"f_dc_2", PLY_SPLAT_BLUE},
        {"opacity", PLY_OPACITY},
        {"texnumber", PLY_TEXTURE},
        {"vertex1", PLY_FROM},
        {"vertex2", PLY_TO},
        {"v1", PLY_FROM},
        {"v2", PLY_TO},
        {"vertex_indices", PLY_CORNERS},
        {"vertex_index", PLY_CORNERS},
        {"texcoord", PLY_CORNER_UVS},
    };
    for (size_t i = 0; i < FLY_COUNT(names); i++) {
        if (g_ascii_strcasecmp(names[i].name, name) == 0 && is_list == (names[i].meaning >= PLY_CORNERS)) {
            return names[i].meaning;
        }
    }
    return PLY_UNUSED;
}

static bool read_type(const char *word, fly_scalar *type)
{
    static const char *const names[][2] = {
        {"char", "int8"},   {"uchar", "uint8"},   {"short", "int16"},    {"ushort", "uint16"}, {"int", "int32"},
        {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}, {"long", "int64"},    {"ulong", "uint64"}};
    for (size_t i = 0; word && i < FLY_COUNT(names); i++) {
        if (strcmp(word, names[i][0]) == 0 || strcmp(word, names[i][1]) == 0) {
            *type = (fly_scalar)i;
            return true;
        }
    }
    return false;
}

static fly_result read_property(ply_header *header, char *line, fly_error *error)
{
    if (header->element_count == 0 ||
        header->elements[header->element_count - 1].property_count == PLY_MOST_PROPERTIES) {
        return fly_bad_file(error, "a property must follow an element, which may have %d", PLY_MOST_PROPERTIES);
    }
    ply_element *element = &header->elements[header->element_count - 1];
    ply_property *property = &element->properties[element->property_count++];
    const char *word = fly_next_word(&line);
    property->is_list = g_strcmp0(word, "list") == 0;
    bool is_known = property->is_list ? read_type(fly_next_word(&line), &property->count_type) &&
                                            read_type(fly_next_word(&line), &property->type)
                                      : read_type(word, &property->type);
    if (!is_known) {
        return fly_bad_file(error, "the property's type is unknown");
    }
    property->name = g_strstrip(line);
    property->meaning = meaning_of(property->name, property->is_list);
    element->has[property->meaning] = true;
    element->color_type = property->meaning == PLY_RED ? property->type : element->color_type;
    return FLY_OK;
}

static fly_result read_element(ply_header *header, char *line, fly_error *error)
{
    const char *name = fly_next_word(&line);
    double count;
    if (!name || !fly_next_number(&line, &count) || !(count >= 0 && count < 1e18)) {
        return fly_bad_file(error, "an element needs a name and a count");
    }
    if (header->element_count == PLY_MOST_ELEMENTS) {
        return fly_bad_file(error, "there are over %d kinds of element", PLY_MOST_ELEMENTS);
    }
    ply_element *element = &header->elements[header->element_count++];
    element->name = name;
    element->count = (size_t)count;
    return FLY_OK;
}

static fly_result read_line(ply_header *header, char *line, fly_error *error)
{
    const char *keyword = fly_next_word(&line);
    if (g_strcmp0(keyword, "element") == 0) {
        return read_element(header, line, error);
    }
    if (g_strcmp0(keyword, "property") == 0) {
        return read_property(header, line, error);
    }
    const char *word = fly_next_word(&line);
    if (g_strcmp0(keyword, "format") == 0) {
        header->is_text = g_strcmp0(word, "ascii") == 0;
        header->is_big_endian = g_strcmp0(word, "binary_big_endian") == 0;
        if (!header->is_text && !header->is_big_endian && g_strcmp0(word, "binary_little_endian") != 0) {
            return fly_bad_file(error, "the format is neither ascii nor binary");
        }
    } else if (word && g_ascii_strcasecmp(word, "TextureFile") == 0 && header->texture_count < PLY_MOST_TEXTURES) {
        header->textures[header->texture_count++] = g_strstrip(line);
    }
    return FLY_OK;
}

static fly_result check_counts(const ply_header *header, size_t body_size, fly_error *error)
{
    double least = 0;
    for (int e = 0; e < header->element_count; e++) {
        const ply_element *element = &header->elements[e];
        for (int p = 0; p < element->property_count; p++) {
            const ply_property *property = &element->properties[p];
            size_t size =
                header->is_text ? 2 : fly_scalar_size(property->is_list ? property->count_type : property->type);
            least += (double)element->count * (double)size;
        }
        if (least > (double)body_size + header->is_text) {
            return fly_bad_file(error,
                                "the file is cut short: it cannot hold the %zu of \"%s\" that its header promises",
                                element->count, element->name);
        }
    }
    return FLY_OK;
}

fly_result fly_read_ply_header(fly_source *source, ply_header *header, fly_error *error)
{
    if (!strstr(source->bytes, "format binary") && fly_source_as_text(source, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    if (g_ascii_strncasecmp(source->bytes + strspn(source->bytes, " \n"), "ply", 3) != 0) {
        return fly_bad_file(error, "the file does not start with \"ply\"");
    }
    fly_lines lines = {.rest = source->bytes};
    for (char *line; (line = fly_next_line(&lines));) {
        if (g_str_has_prefix(line + strspn(line, " \t"), "end_header")) {
            header->body = lines.rest;
            return check_counts(header, source->size - (size_t)(header->body - source->bytes), error);
        }
        if (read_line(header, line, error) != FLY_OK) {
            fly_error_prefix(error, "line %zu", lines.number);
            return FLY_ERROR_FILE;
        }
    }
    return fly_bad_file(error, "the file is cut short: its header has no \"end_header\"");
}
