/* Gaussian's cube files: some atoms, and a field round them with z running fastest. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/molecule/molecule.h"
#include "studio/scene/volume/volume.h"

#define BOHR 0.529177210903 /* angstroms */

typedef struct cube_header {
    double atom_count, value_count; /* the second, for each voxel */
    bool lists_orbitals;
    double unit; /* in angstroms */
    fly_volume volume;
} cube_header;

static bool is_count(double number)
{
    return fabs(number) < 1e9 && number == floor(number);
}

/* A negative number of voxels means angstroms, and of atoms, that a list of orbitals follows them. */
static fly_result read_header(fly_source *source, fly_lines *lines, cube_header *header, fly_error *error)
{
    if (fly_source_as_text(source, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    *lines = (fly_lines){.rest = source->bytes};
    fly_next_line(lines);
    fly_next_line(lines);
    double rows[4][5] = {{0, 0, 0, 0, 1}};
    for (int i = 0; i < 4; i++) {
        char *line = fly_next_line(lines);
        if (!line || fly_next_numbers(&line, rows[i], 5) < 4 || !is_count(rows[i][0]) ||
            !(fabs(rows[i][1]) + fabs(rows[i][2]) + fabs(rows[i][3]) < 1e9)) {
            return fly_bad_file(error, "line %d: expected a count and three coordinates", i + 3);
        }
    }
    *header = (cube_header){fabs(rows[0][0]),
                            rows[0][4],
                            rows[0][0] < 0,
                            rows[1][0] < 0 ? 1 : BOHR,
                            {.type = FLY_F32,
                             .stride = sizeof(float),
                             .slope = 1,
                             .kind = FLY_QUANTUM_FIELD,
                             .is_big_endian = G_BYTE_ORDER == G_BIG_ENDIAN}};
    for (int axis = 0; axis < 3; axis++) {
        header->volume.size[axis] = fabs(rows[3 - axis][0]);
        header->volume.to_file.m[axis][3] = rows[0][axis + 1] * header->unit;
        for (int row = 0; row < 3; row++) {
            header->volume.to_file.m[row][axis] = rows[3 - axis][row + 1] * header->unit;
        }
    }
    return fly_volume_check(&header->volume, error);
}

/* `molecule` may be NULL. */
static fly_result read_atoms(fly_lines *lines, const cube_header *header, fly_molecule *molecule, fly_error *error)
{
    fly_result result = FLY_OK;
    for (int i = 0; result == FLY_OK && i < (int)header->atom_count; i++) {
        char *line = fly_next_line(lines);
        double numbers[5];
        if (!line || fly_next_numbers(&line, numbers, 5) < 5 || !is_count(numbers[0])) {
            return fly_bad_file(error, "line %zu: expected an atom's number, charge and place", lines->number);
        }
        const double place[3] = {numbers[2] * header->unit, numbers[3] * header->unit, numbers[4] * header->unit};
        const int element = numbers[0] >= 0 && numbers[0] <= FLY_LAST_ELEMENT ? (int)numbers[0] : 0;
        result = molecule ? fly_molecule_add_atom(molecule, element, place, error) : FLY_OK;
    }
    return result;
}

fly_result fly_read_cube_atoms(fly_source *source, fly_model *model, fly_error *error)
{
    fly_lines lines;
    cube_header header;
    const fly_result result = read_header(source, &lines, &header, error);
    if (result != FLY_OK || header.atom_count == 0) {
        return result;
    }
    fly_molecule *molecule = fly_molecule_create(model);
    fly_molecule_add_small(molecule, "MOL");
    return read_atoms(&lines, &header, molecule, error) == FLY_OK ? fly_molecule_finish(molecule, "frames", error)
                                                                  : FLY_ERROR_FILE;
}

/* Fortran runs a negative number into the one before it, and drops the E from an exponent of three digits. */
static bool next_value(char **cursor, double *value)
{
    const char *start = *cursor;
    *value = g_ascii_strtod(start, cursor);
    const char *rest = *cursor;
    if (rest != start && *rest == '-' && strspn(rest + 1, "0123456789") == 3 && rest[4] != '.') {
        *value = 0;
        *cursor += 4;
    }
    return rest != start;
}

fly_result fly_read_cube(fly_source *source, fly_model *model, fly_error *error)
{
    fly_lines lines;
    cube_header header;
    if (read_header(source, &lines, &header, error) != FLY_OK || read_atoms(&lines, &header, NULL, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    char *cursor = lines.rest ? lines.rest : source->bytes + source->size;
    if ((header.lists_orbitals && !next_value(&cursor, &header.value_count)) || !is_count(header.value_count) ||
        header.value_count < 1) {
        return fly_bad_file(error, "expected the number of values in each voxel");
    }
    const size_t count = fly_volume_count(&header.volume), each = (size_t)header.value_count;
    const size_t skipped = header.lists_orbitals ? each : 0;
    if ((double)count * (double)each > (double)source->size / 2) {
        return fly_bad_file(error, "the file is cut short: its header promises %.0f values",
                            (double)count * (double)each);
    }
    g_autofree float *values = g_new(float, count);
    for (size_t i = 0; i < skipped + count * each; i++) {
        double value;
        if (!next_value(&cursor, &value)) {
            return fly_bad_file(error, "the values are cut short or corrupt after %zu of %zu", i - MIN(i, skipped),
                                count * each);
        }
        if (i >= skipped && (i - skipped) % each == 0) {
            values[(i - skipped) / each] = fabs(value) < 1e30 ? (float)value : NAN;
        }
    }
    header.volume.bytes = (const char *)values;
    header.volume.component_count = each;
    return fly_volume_add_surfaces(&header.volume, model, error);
}
