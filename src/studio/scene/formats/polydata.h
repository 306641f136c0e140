/* VTK's polydata, as both of its formats hold it: points, four kinds of cell, and fields on either. */
#ifndef FLY_FORMATS_POLYDATA_H
#define FLY_FORMATS_POLYDATA_H

#include "studio/io/scalar.h"
#include "studio/scene/formats/formats.h"

#define VTK_MOST_NUMBERS 5e8 /* in one array */

/* In the order in which VTK numbers cells. */
typedef enum vtk_cell_kind { VTK_VERTS, VTK_LINES, VTK_POLYS, VTK_STRIPS, VTK_CELL_KINDS } vtk_cell_kind;

typedef enum vtk_role { VTK_VALUES, VTK_NORMALS, VTK_COLORS, VTK_TEXTURE_COORDINATES } vtk_role;

typedef struct vtk_field {
    const char *name; /* interned */
    vtk_role role;
    bool is_of_cells;
    size_t components;
    double white;    /* of colours */
    GArray *numbers; /* of double */
} vtk_field;

/* The arrays are of double, and may be NULL. */
typedef struct vtk_piece {
    GArray *points;
    GArray *connectivity[VTK_CELL_KINDS], *ends[VTK_CELL_KINDS]; /* where each cell's points end in the first */
    GArray *fields;                                              /* of vtk_field */
} vtk_piece;

void vtk_piece_clear(vtk_piece *piece);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vtk_piece, vtk_piece_clear)

/* Takes the field's numbers. */
void vtk_piece_add_field(vtk_piece *piece, vtk_field field);

/* Checks the piece, and adds its shapes, with the values of the field that the options colour by. */
fly_result vtk_add_piece(const vtk_piece *piece, fly_model *model, fly_error *error);

GArray *vtk_binary_numbers(const void *bytes, size_t count, fly_scalar type, bool big_endian);

/* Reads up to `most` numbers from text, and stops at anything else. */
GArray *vtk_text_numbers(const char **cursor, size_t most);

#endif
