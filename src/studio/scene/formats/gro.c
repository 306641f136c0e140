/* GROMACS coordinates: for each frame a title, a count, the atoms in fixed columns and nanometres, and the box. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/molecule/periodic.h"

enum { NAME_WIDTH = 5, FIRST_COORDINATE = 20, WIDEST_COORDINATE = 30 };

#define ANGSTROMS_PER_NANOMETRE 10

static char *column(const char *line, size_t first, size_t width, char *field)
{
    memcpy(field, line + first, width);
    field[width] = '\0';
    return g_strstrip(field);
}

/* The file may have any precision, which the distance between two decimal points gives. */
static size_t coordinate_width(const char *line)
{
    const char *first = strlen(line) > FIRST_COORDINATE ? strchr(line + FIRST_COORDINATE, '.') : NULL,
               *second = first ? strchr(first + 1, '.') : NULL;
    return second && second - first <= WIDEST_COORDINATE ? (size_t)(second - first) : 0;
}

static bool read_position(const char *line, double position[3])
{
    const size_t width = coordinate_width(line);
    bool is_whole = width > 0 && strlen(line) >= FIRST_COORDINATE + 3 * width;
    for (size_t axis = 0; is_whole && axis < 3; axis++) {
        char field[WIDEST_COORDINATE + 1], *cursor = column(line, FIRST_COORDINATE + axis * width, width, field);
        is_whole = fly_next_number(&cursor, &position[axis]);
        position[axis] *= ANGSTROMS_PER_NANOMETRE;
    }
    return is_whole;
}

static fly_result read_frame(fly_lines *lines, fly_molecule *molecule, fly_periodic_track *track, fly_error *error)
{
    fly_next_line(lines); /* the title */
    char *line = fly_next_line(lines);
    double count;
    if (!line || !fly_next_number(&line, &count) || !(count >= 0) || count != floor(count)) {
        return fly_bad_file(error, "expected the number of atoms, on the line after a title");
    }
    fly_result result = fly_check_limit(count, FLY_MAX_ATOMS, "atoms", error);
    fly_molecule_add_frame(molecule);
    for (int i = 0; result == FLY_OK && i < (int)count; i++) {
        double position[3] = {0};
        if (!(line = fly_next_line(lines)) || !read_position(line, position)) {
            return fly_bad_file(error, "expected atom %d of %.0f, with x, y and z in columns from the 21st%s", i + 1,
                                count, *lines->rest ? "" : "; is the file cut short?");
        }
        char fields[3][NAME_WIDTH + 1];
        const char *number = column(line, 0, NAME_WIDTH, fields[0]),
                   *residue = column(line, NAME_WIDTH, NAME_WIDTH, fields[1]),
                   *name = column(line, (size_t)2 * NAME_WIDTH, NAME_WIDTH, fields[2]);
        fly_molecule_enter_residue(molecule, "", residue, (int)g_ascii_strtoll(number, NULL, 10));
        result = fly_molecule_add_atom(molecule, fly_element_of_atom(name, residue, 0, false), position, error);
        if (result == FLY_OK) {
            fly_molecule_describe_atom(molecule, name, 0, 0);
        }
    }
    double box[9] = {0};
    if (result == FLY_OK && (!(line = fly_next_line(lines)) || fly_next_numbers(&line, box, 9) < 3)) {
        return fly_bad_file(error, "expected the size of the box after %.0f atoms", count);
    }
    for (int k = 0; k < 9; k++) {
        box[k] = fabs(box[k]) < 1e6 ? box[k] * ANGSTROMS_PER_NANOMETRE : 0;
    }
    /* The diagonal comes first. The first edge lies along X, and the second in the XY plane. */
    const fly_vec3 edges[3] = {fly_to_vec3((fly_double3){box[0], 0, 0}), fly_to_vec3((fly_double3){box[5], box[1], 0}),
                               fly_to_vec3((fly_double3){box[7], box[8], box[2]})};
    if (result == FLY_OK) {
        fly_molecule_make_whole(molecule, edges, track);
    }
    return result;
}

fly_result fly_read_gro(fly_source *source, fly_model *model, fly_error *error)
{
    fly_result result = fly_source_as_text(source, error);
    if (result != FLY_OK) {
        return result;
    }
    fly_lines lines = {.rest = source->bytes};
    fly_molecule *molecule = fly_molecule_create(model);
    fly_periodic_track track = {0};
    while (result == FLY_OK && lines.rest[strspn(lines.rest, " \t\n")]) {
        result = read_frame(&lines, molecule, &track, error);
    }
    if (result != FLY_OK) {
        fly_error_prefix(error, "line %zu", lines.number);
        return result;
    }
    fly_molecule_find_chains(molecule);
    return fly_molecule_finish(molecule, "frames", error);
}
