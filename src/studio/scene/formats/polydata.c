#include "studio/scene/formats/polydata.h"

#include "studio/scene/model/color.h"
#include "studio/scene/model/color_scale.h"
#include "studio/scene/model/lines.h"
#include "studio/scene/model/normals.h"
#include "studio/scene/model/polygon.h"

static void clear_field(void *field)
{
    g_array_unref(((vtk_field *)field)->numbers);
}

void vtk_piece_clear(vtk_piece *piece)
{
    g_clear_pointer(&piece->points, g_array_unref);
    g_clear_pointer(&piece->fields, g_array_unref);
    for (int kind = 0; kind < VTK_CELL_KINDS; kind++) {
        g_clear_pointer(&piece->connectivity[kind], g_array_unref);
        g_clear_pointer(&piece->ends[kind], g_array_unref);
    }
}

void vtk_piece_add_field(vtk_piece *piece, vtk_field field)
{
    if (!piece->fields) {
        piece->fields = g_array_new(FALSE, FALSE, sizeof field);
        g_array_set_clear_func(piece->fields, clear_field);
    }
    g_array_append_val(piece->fields, field);
}

GArray *vtk_binary_numbers(const void *bytes, size_t count, fly_scalar type, bool big_endian)
{
    GArray *numbers = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(double)), (guint)count);
    for (size_t i = 0; i < count; i++) {
        *FLY_AT(numbers, double, i) =
            fly_scalar_read((const char *)bytes + i * fly_scalar_size(type), type, big_endian);
    }
    return numbers;
}

GArray *vtk_text_numbers(const char **cursor, size_t most)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    while (numbers->len < most) {
        char *end;
        const double number = g_ascii_strtod(*cursor, &end);
        if (end == *cursor) {
            break;
        }
        g_array_append_val(numbers, number);
        *cursor = end;
    }
    return numbers;
}

static size_t length_of(const GArray *array)
{
    return array ? array->len : 0;
}

static fly_result check_piece(const vtk_piece *piece, fly_error *error)
{
    const size_t point_count = length_of(piece->points) / 3;
    size_t cell_count = 0;
    for (int kind = 0; kind < VTK_CELL_KINDS; kind++) {
        double last = 0;
        for (size_t i = 0; i < length_of(piece->ends[kind]); i++, cell_count++) {
            const double end = *FLY_AT(piece->ends[kind], double, i);
            if (!(end >= last && end <= (double)length_of(piece->connectivity[kind]))) {
                return fly_bad_file(error, "the offset of cell %zu lies outside the list of the cells' points",
                                    cell_count);
            }
            last = end;
        }
        for (size_t i = 0; i < length_of(piece->connectivity[kind]); i++) {
            const double point = *FLY_AT(piece->connectivity[kind], double, i);
            if (!(point >= 0 && point < (double)point_count)) {
                return fly_bad_file(error, "a cell uses point %.0f, but there are only %zu", point, point_count);
            }
        }
        if (fly_check_limit((double)length_of(piece->connectivity[kind]) - 2.0 * (double)length_of(piece->ends[kind]),
                            FLY_MAX_TRIANGLES, "triangles", error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
    }
    for (size_t f = 0; f < length_of(piece->fields); f++) {
        const vtk_field *field = FLY_AT(piece->fields, vtk_field, f);
        const size_t wanted = field->is_of_cells ? cell_count : point_count;
        if (field->components == 0 || field->numbers->len / field->components != wanted) {
            return fly_bad_file(error, "the field \"%.60s\" has %u numbers, for %zu %s", field->name,
                                field->numbers->len, wanted, field->is_of_cells ? "cells" : "points");
        }
    }
    return FLY_OK;
}

/* The field that the last such option names, or else the file's own colours; or NULL. Lists the names too. */
static const vtk_field *choose_field(const vtk_piece *piece, fly_model *model)
{
    const vtk_field *chosen = NULL;
    const char *const *latest = NULL;
    for (size_t f = 0; f < length_of(piece->fields); f++) {
        const vtk_field *field = FLY_AT(piece->fields, vtk_field, f);
        chosen = !chosen && field->role == VTK_COLORS ? field : chosen;
        if (field->role != VTK_VALUES || !*field->name) {
            continue;
        }
        if (!g_ptr_array_find(model->fields, field->name, NULL)) {
            g_ptr_array_add(model->fields, (void *)field->name);
        }
        const char *const *choice = fly_find_choice(model->options->colors, field->name);
        if (choice && (!latest || choice > latest)) {
            chosen = field, latest = choice;
        }
    }
    return chosen;
}

/* A vector's value is its length. `tuples` gives each vertex its point or cell, and may be NULL if that is itself. */
static void apply_field(const vtk_field *field, const uint32_t *tuples, fly_shape *shape)
{
    if (field->role == VTK_COLORS) {
        shape->colors = g_malloc_n(shape->vertex_count, sizeof *shape->colors);
    } else {
        shape->values = g_new(float, shape->vertex_count);
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const double *tuple = FLY_AT(field->numbers, double, (tuples ? tuples[v] : v) * field->components);
        double value = tuple[0];
        for (size_t c = 1; c < field->components; c++) {
            value = hypot(value, tuple[c]);
        }
        if (field->role == VTK_COLORS) {
            const double grey[3] = {tuple[0], tuple[0], tuple[0]};
            fly_shape_set_color(shape, v, fly_color_decode(field->components >= 3 ? tuple : grey, field->white));
        } else {
            shape->values[v] = fabs(value) < 1e37 ? (float)value : NAN;
        }
    }
}

static fly_shape make_points(const vtk_piece *piece, fly_datum *anchor)
{
    fly_shape shape = {.vertex_count = length_of(piece->points) / 3};
    shape.positions = g_new(fly_vec3, shape.vertex_count);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        shape.positions[v] = fly_datum_offset(anchor, FLY_AT(piece->points, double, 3 * v));
    }
    for (size_t f = 0; f < length_of(piece->fields); f++) {
        const vtk_field *field = FLY_AT(piece->fields, vtk_field, f);
        const bool is_normal = field->role == VTK_NORMALS && field->components == 3 && !shape.normals,
                   is_uv = field->role == VTK_TEXTURE_COORDINATES && field->components >= 2 && !shape.uvs[0];
        if (field->is_of_cells || !(is_normal || is_uv)) {
            continue;
        }
        shape.normals = is_normal ? g_new(fly_vec3, shape.vertex_count) : shape.normals;
        shape.uvs[0] = is_uv ? g_malloc_n(shape.vertex_count, sizeof *shape.uvs[0]) : shape.uvs[0];
        for (size_t v = 0; v < shape.vertex_count; v++) {
            const double *tuple = FLY_AT(field->numbers, double, v * field->components);
            const fly_vec3 given = fly_to_vec3((fly_double3){tuple[0], tuple[1], is_normal ? tuple[2] : 0});
            const fly_vec3 sound = fly_finite(given) ? given : fly_splat(0.0f);
            if (is_normal) {
                shape.normals[v] = fly_unit_or(sound, fly_splat(0.0f));
            } else {
                shape.uvs[0][v][0] = sound.x, shape.uvs[0][v][1] = 1.0f - sound.y;
            }
        }
    }
    return shape;
}

/* Appends the vertices of each cell's triangles, segments or points, and for each of those its cell's number. */
static void list_cells(const vtk_piece *piece, vtk_cell_kind kind, const fly_vec3 *positions, GArray *vertices,
                       GArray *cells)
{
    uint32_t cell = 0;
    for (vtk_cell_kind earlier = VTK_VERTS; earlier < kind; earlier++) {
        cell += (uint32_t)length_of(piece->ends[earlier]);
    }
    g_autofree uint32_t *points = g_new(uint32_t, length_of(piece->connectivity[kind]) + 1);
    for (size_t i = 0; i < length_of(piece->connectivity[kind]); i++) {
        points[i] = (uint32_t)*FLY_AT(piece->connectivity[kind], double, i);
    }
    for (size_t i = 0, first = 0; i < length_of(piece->ends[kind]); i++, cell++) {
        const size_t end = (size_t)*FLY_AT(piece->ends[kind], double, i), count = end - first;
        if (kind == VTK_VERTS) {
            g_array_append_vals(vertices, points + first, (guint)count);
        } else if (kind == VTK_LINES) {
            fly_list_segments(points + first, count, false, vertices);
        } else if (count >= 3 && kind == VTK_POLYS) {
            fly_triangulate(positions, points + first, count, vertices);
        } else if (count >= 3) {
            fly_triangulate_strip(points + first, count, vertices);
        }
        while (cells->len < vertices->len) {
            g_array_append_val(cells, cell);
        }
        first = end;
    }
}

/* Normals are found before a field of cells splits the corners, so that the surface stays smooth. */
static fly_shape make_faces(const fly_shape *points, GArray *corners, bool splits)
{
    g_autofree uint32_t *all = g_new(uint32_t, points->vertex_count);
    for (uint32_t v = 0; v < points->vertex_count; v++) {
        all[v] = v;
    }
    fly_shape shape = fly_shape_copy_vertices(points, all, points->vertex_count);
    fly_shape_take_indices(&shape, corners);
    fly_shape_ensure_normals(&shape);
    if (splits) {
        fly_shape_split_corners(&shape);
    }
    return shape;
}

fly_result vtk_add_piece(const vtk_piece *piece, fly_model *model, fly_error *error)
{
    if (check_piece(piece, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    fly_datum anchor = {0};
    g_auto(fly_shape) points = make_points(piece, &anchor);
    const vtk_field *field = choose_field(piece, model);
    const bool is_of_cells = field && field->is_of_cells;
    if (field && !is_of_cells) {
        apply_field(field, NULL, &points);
    }
    const guint first_node = model->nodes->len;
    for (vtk_cell_kind kind = VTK_POLYS + 1; kind-- > VTK_VERTS;) {
        g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          cells = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        list_cells(piece, kind, points.positions, vertices, cells);
        if (kind == VTK_POLYS) {
            list_cells(piece, VTK_STRIPS, points.positions, vertices, cells);
        }
        if (vertices->len > 0 && kind == VTK_VERTS && model->nodes->len > first_node) {
            fly_model_note_omitted(model, "cells that are single points");
        } else if (vertices->len > 0) {
            const uint32_t *listed = FLY_AT(vertices, uint32_t, 0);
            fly_shape shape = kind == VTK_POLYS   ? make_faces(&points, vertices, is_of_cells)
                              : kind == VTK_LINES ? fly_shape_of_lines(&points, listed, vertices->len)
                                                  : fly_shape_copy_vertices(&points, listed, vertices->len);
            if (is_of_cells) {
                apply_field(field, FLY_AT(cells, uint32_t, 0), &shape);
            }
            fly_model_add_object(model, NULL, &shape, anchor.origin);
        }
    }
    if (model->nodes->len == first_node && points.vertex_count > 0) {
        fly_model_add_object(model, NULL, &points, anchor.origin);
    }
    return FLY_OK;
}
