/* Wavefront OBJ. Each run of faces or lines with one name and one material becomes a shape. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/model/color.h"
#include "studio/scene/model/lines.h"
#include "studio/scene/model/normals.h"
#include "studio/scene/model/polygon.h"

#include <stdlib.h>
#include <string.h>

enum { POSITION, UV, NORMAL, KINDS };

/* One distinct corner of the current shape. Numbers count from 1, with 0 for none. */
typedef struct corner {
    uint32_t numbers[KINDS];
    uint32_t next; /* with the same position */
} corner;

typedef struct obj_reader {
    fly_model *model;
    const char *path;
    fly_datum anchor;
    GArray *lists[KINDS]; /* of fly_vec3 */
    GArray *colors;       /* as given, for the first positions */
    float color_range;
    GHashTable *materials;

    const char *name;
    guint material;
    GArray *first_corners; /* for each position */
    GArray *corners, *positions, *indices, *polygon;
    GArray *ends; /* of its lines' segments */

    guint first_of_run; /* the first position since the last face */
    bool is_in_run, has_points, has_free_forms;
    bool may_be_cut; /* this is the last line, and it has no end */
} obj_reader;

static void fill_attributes(const obj_reader *obj, fly_shape *shape, size_t v, const uint32_t numbers[KINDS])
{
    if (numbers[UV]) {
        fly_vec3 uv = *FLY_AT(obj->lists[UV], fly_vec3, numbers[UV] - 1);
        shape->uvs[0] = shape->uvs[0] ? shape->uvs[0] : g_malloc0_n(shape->vertex_count, sizeof *shape->uvs[0]);
        shape->uvs[0][v][0] = uv.x;
        shape->uvs[0][v][1] = 1.0f - uv.y;
    }
    if (numbers[NORMAL]) {
        shape->normals = shape->normals ? shape->normals : g_new0(fly_vec3, shape->vertex_count);
        shape->normals[v] = *FLY_AT(obj->lists[NORMAL], fly_vec3, numbers[NORMAL] - 1);
    }
    if (shape->colors) {
        fly_vec3 rgb = *FLY_AT(obj->colors, fly_vec3, MIN(numbers[POSITION], obj->colors->len) - 1);
        fly_shape_set_color(shape, v, fly_color_decode((double[]){rgb.x, rgb.y, rgb.z}, obj->color_range));
    }
}

static void finish_shape(obj_reader *obj)
{
    if (obj->corners->len == 0) {
        return;
    }
    g_auto(fly_shape) shape = {.vertex_count = obj->corners->len, .material = obj->material};
    bool is_textured = FLY_AT(obj->model->materials, fly_model_material, obj->material)->maps[FLY_COLOR_MAP].texture;
    shape.colors = obj->colors->len > 0 && !is_textured ? g_malloc_n(shape.vertex_count, sizeof *shape.colors) : NULL;
    for (size_t v = 0; v < shape.vertex_count; v++) {
        const uint32_t *numbers = FLY_AT(obj->corners, corner, v)->numbers;
        fill_attributes(obj, &shape, v, numbers);
        *FLY_AT(obj->first_corners, uint32_t, numbers[POSITION] - 1) = 0;
    }
    g_array_set_size(obj->corners, 0);
    shape.positions = g_array_steal(obj->positions, NULL);
    fly_shape_take_indices(&shape, obj->indices);
    const bool has_lines = obj->ends->len > 0;
    if (has_lines) {
        fly_shape lines = fly_shape_of_lines(&shape, FLY_AT(obj->ends, uint32_t, 0), obj->ends->len);
        fly_model_add_object(obj->model, obj->name, &lines, obj->anchor.origin);
        g_array_set_size(obj->ends, 0);
    }
    if (shape.triangle_count > 0 || !has_lines) {
        fly_shape_ensure_normals(&shape);
        fly_model_add_object(obj->model, obj->name, &shape, obj->anchor.origin);
    }
}

static uint32_t vertex_for(obj_reader *obj, corner wanted)
{
    if (obj->first_corners->len < obj->lists[POSITION]->len) {
        g_array_set_size(obj->first_corners, obj->lists[POSITION]->len);
    }
    uint32_t *first = FLY_AT(obj->first_corners, uint32_t, wanted.numbers[POSITION] - 1);
    /* The search is short even at the hub of a large fan: a corner that it misses is merely stored twice. */
    for (uint32_t known = *first, tries = 0; known && tries < 16; tries++) {
        const corner *other = FLY_AT(obj->corners, corner, known - 1);
        if (memcmp(other->numbers, wanted.numbers, sizeof wanted.numbers) == 0) {
            return known - 1;
        }
        known = other->next;
    }
    wanted.next = *first;
    *first = g_array_append_val(obj->corners, wanted)->len;
    g_array_append_vals(obj->positions, FLY_AT(obj->lists[POSITION], fly_vec3, wanted.numbers[POSITION] - 1), 1);
    return *first - 1;
}

/* As strtoll, which is slow for the usual few digits. */
static long long read_integer(char **cursor)
{
    long long value = 0;
    char *at = *cursor;
    for (; *at >= '0' && *at <= '9' && at < *cursor + 12; at++) {
        value = 10 * value + (*at - '0');
    }
    if (at == *cursor || g_ascii_isdigit(*at)) {
        return strtoll(*cursor, cursor, 10);
    }
    *cursor = at;
    return value;
}

/* "v", "v/t", "v//n" or "v/t/n". Negative numbers count back from the latest. */
static fly_result read_corner(obj_reader *obj, char *word, fly_error *error)
{
    corner found = {0};
    char *at = word;
    for (int kind = POSITION; kind < KINDS; kind++) {
        long long count = obj->lists[kind]->len, given = read_integer(&at);
        long long number = given < 0 ? count + 1 + given : given;
        bool exists = number >= 1 && number <= count;
        if (!exists && kind == POSITION && given != 0) {
            return fly_bad_file(error, "a face or line uses vertex %lld, but only %lld come before it", given, count);
        }
        found.numbers[kind] = exists ? (uint32_t)number : 0; /* some writers name normals that they leave out */
        if (*at != '/') {
            break;
        }
        at++;
    }
    if (*at || !found.numbers[POSITION]) {
        return fly_bad_file(error, "\"%.40s\" is not a vertex number; they count from 1", word);
    }
    g_array_append_vals(obj->polygon, (uint32_t[]){vertex_for(obj, found)}, 1);
    return FLY_OK;
}

static fly_result read_corners(obj_reader *obj, char *line, fly_error *error)
{
    obj->is_in_run = false;
    g_array_set_size(obj->polygon, 0);
    for (char *word; (word = fly_next_word(&line)) && *word != '#';) {
        if (read_corner(obj, word, error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
    }
    return FLY_OK;
}

static fly_result read_polyline(obj_reader *obj, char *line, fly_error *error)
{
    if (read_corners(obj, line, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    if (obj->polygon->len == 1) { /* or its vertex would be taken for a cloud */
        g_array_append_vals(obj->polygon, (uint32_t[]){*FLY_AT(obj->polygon, uint32_t, 0)}, 1);
    }
    fly_list_segments((const uint32_t *)obj->polygon->data, obj->polygon->len, false, obj->ends);
    return FLY_OK;
}

static bool has_three_words(const char *line)
{
    for (int word = 0; word < 2; word++) {
        line += strspn(line, " \t");
        line += strcspn(line, " \t");
    }
    return line[strspn(line, " \t")] != '\0';
}

static fly_result read_face(obj_reader *obj, char *line, fly_error *error)
{
    if (!obj->may_be_cut && !has_three_words(line)) { /* as older Blenders write them */
        fly_model_note_omitted(obj->model, "loose edges");
        return FLY_OK;
    }
    if (read_corners(obj, line, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    if (obj->polygon->len < 3) {
        return fly_bad_file(error, "a face needs three vertices; is the file cut short?");
    }
    fly_triangulate(FLY_AT(obj->positions, fly_vec3, 0), FLY_AT(obj->polygon, uint32_t, 0), obj->polygon->len,
                    obj->indices);
    return obj->indices->len / 3 > FLY_MAX_TRIANGLES
               ? fly_check_limit(obj->indices->len / 3.0, FLY_MAX_TRIANGLES, "triangles", error)
               : FLY_OK;
}

static fly_result read_vector(obj_reader *obj, int kind, char *line, fly_error *error)
{
    double numbers[6] = {0};
    int count = fly_next_numbers(&line, numbers, 6);
    if (kind == POSITION && count < 3) {
        return fly_bad_file(error, "a vertex needs three numbers, written with a decimal point");
    }
    fly_vec3 vector = kind == POSITION ? fly_datum_offset(&obj->anchor, numbers)
                                       : fly_to_vec3((fly_double3){numbers[0], numbers[1], numbers[2]});
    if (kind == POSITION && !obj->is_in_run) {
        obj->first_of_run = obj->lists[POSITION]->len;
        obj->is_in_run = true;
    }
    g_array_append_val(obj->lists[kind], vector);
    if (kind == POSITION && count == 6) {
        fly_vec3 color = fly_to_vec3((fly_double3){numbers[3], numbers[4], numbers[5]});
        obj->color_range = fly_largest(color) > 1.5f ? 255.0f : obj->color_range;
        while (obj->colors->len < obj->lists[POSITION]->len) {
            g_array_append_val(obj->colors, color);
        }
    }
    return FLY_OK;
}

/* ZBrush's polypaint: after a run of vertices, comments hold a mask and a colour for each, as MMRRGGBB. */
static void read_polypaint(obj_reader *obj, const char *digits)
{
    const fly_vec3 white = fly_splat(obj->color_range);
    while (obj->colors->len < obj->first_of_run) {
        g_array_append_val(obj->colors, white);
    }
    for (size_t left = strspn(digits, "0123456789abcdefABCDEF"); left >= 8; left -= 8, digits += 8) {
        float rgb[3];
        for (size_t c = 0; c < 3; c++) {
            const int byte = 16 * g_ascii_xdigit_value(digits[2 + 2 * c]) + g_ascii_xdigit_value(digits[3 + 2 * c]);
            rgb[c] = (float)byte * obj->color_range / 255.0f;
        }
        g_array_append_vals(obj->colors, rgb, 1);
    }
}

/* The rest of the line is one name with spaces, or else several names. */
static void read_libraries(obj_reader *obj, char *line)
{
    g_autofree char *whole = g_strstrip(g_strdelimit(g_strdup(line), "\"", ' '));
    bool found = fly_read_mtl(obj->path, whole, obj->model, obj->materials);
    for (const char *name, *several = found ? NULL : line; several && (name = fly_next_word(&line));) {
        found |= fly_read_mtl(obj->path, name, obj->model, obj->materials);
    }
    if (!found) {
        fly_model_warn(obj->model, "materials \"%s\" are left out: there is no such file", whole);
    }
}

static fly_result read_line(obj_reader *obj, char *line, fly_error *error)
{
    static const char *const vector_keywords[KINDS] = {"v", "vt", "vn"};
    const char *keyword = fly_next_word(&line);
    if (!keyword) {
        return FLY_OK;
    }
    if (strcmp(keyword, "f") == 0) {
        return read_face(obj, line, error);
    }
    for (int kind = POSITION; kind < KINDS; kind++) {
        if (strcmp(keyword, vector_keywords[kind]) == 0) {
            return read_vector(obj, kind, line, error);
        }
    }
    if (strcmp(keyword, "o") == 0 || strcmp(keyword, "g") == 0) {
        finish_shape(obj);
        obj->name = *g_strstrip(line) ? line : obj->name;
    } else if (strcmp(keyword, "usemtl") == 0) {
        const guint *known = g_hash_table_lookup(obj->materials, g_strstrip(line));
        if ((known ? *known : 0) != obj->material) {
            finish_shape(obj);
            obj->material = known ? *known : 0;
        }
    } else if (strcmp(keyword, "mtllib") == 0) {
        read_libraries(obj, line);
    } else if (strcmp(keyword, "l") == 0) {
        return read_polyline(obj, line, error);
    } else if (strcmp(keyword, "#MRGB") == 0) {
        read_polypaint(obj, g_strchug(line));
    } else if (strcmp(keyword, "surf") == 0 || strcmp(keyword, "curv") == 0) {
        obj->has_free_forms = true;
        fly_model_note_omitted(obj->model, "free-form %s", *keyword == 's' ? "surfaces" : "curves");
    } else if (strcmp(keyword, "p") == 0) {
        obj->has_points = true;
    }
    return FLY_OK;
}

/* A file of vertices alone is a cloud of points. */
static void add_points(obj_reader *obj)
{
    guint count = obj->lists[POSITION]->len;
    for (uint32_t v = 1; v <= count; v++) {
        vertex_for(obj, (corner){.numbers = {v, 0, obj->lists[NORMAL]->len == count ? v : 0}});
    }
}

/* A backslash continues a line, except in a comment, where it may just end a Windows path. */
static void join_continued_lines(char *text)
{
    for (char *mark = strstr(text, "\\\n"); mark; mark = strstr(mark + 2, "\\\n")) {
        const char *before = mark;
        while (before > text && *before != '\n' && *before != '#' && mark - before < 4096) {
            before--;
        }
        if (*before != '#') {
            mark[0] = mark[1] = ' ';
        }
    }
}

fly_result fly_read_obj(fly_source *source, fly_model *model, fly_error *error)
{
    fly_result result = fly_source_as_text(source, error);
    if (result != FLY_OK) {
        return result;
    }
    g_autoptr(GHashTable) materials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    obj_reader obj = {.model = model, .path = source->path, .color_range = 1.0f, .materials = materials};
    GArray **arrays[] = {&obj.lists[POSITION], &obj.lists[UV], &obj.lists[NORMAL], &obj.colors,  &obj.positions,
                         &obj.first_corners,   &obj.indices,   &obj.polygon,       &obj.corners, &obj.ends};
    const guint sizes[] = {sizeof(fly_vec3), sizeof(fly_vec3), sizeof(fly_vec3), sizeof(fly_vec3), sizeof(fly_vec3),
                           sizeof(uint32_t), sizeof(uint32_t), sizeof(uint32_t), sizeof(corner),   sizeof(uint32_t)};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        *arrays[i] = g_array_new(FALSE, TRUE, sizes[i]);
    }
    join_continued_lines(source->bytes);
    const bool is_unended = !g_str_has_suffix(source->bytes, "\n");
    fly_lines lines = {.rest = source->bytes};
    for (char *line; result == FLY_OK && (line = fly_next_line(&lines));) {
        obj.may_be_cut = is_unended && !*lines.rest;
        result = read_line(&obj, line, error);
    }
    if (result != FLY_OK) {
        fly_error_prefix(error, "line %zu", lines.number);
    } else if (obj.lists[POSITION]->len == 0) {
        result = fly_bad_file(error, "the file has no vertices; is it really OBJ?");
    } else if (model->shapes->len > 0 || obj.corners->len > 0) {
        if (obj.has_points) {
            fly_model_note_omitted(model, "points among the faces");
        }
    } else if (obj.has_free_forms) {
        result = fly_bad_file(error, "free-form curves and surfaces are not read: export the model as polygons");
    } else {
        fly_model_warn(model, "the file has no faces, so its vertices are drawn as points");
        add_points(&obj);
    }
    if (result == FLY_OK) {
        finish_shape(&obj);
    }
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_array_unref(*arrays[i]);
    }
    return result;
}
