/* PQR, as APBS reads it: a PDB's atoms with a charge and a radius, parted by blanks and not by columns. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/molecule/molecule.h"

/* After the record's name: serial, atom, residue, perhaps a chain, its number, five numbers, perhaps an element. */
enum { FEWEST_WORDS = 9, MOST_WORDS = 11, NUMBERS = 5, LONGEST_NAME = 4 };

/* Programs that write columns let a negative number touch the one before it, and a residue's name of four letters
 * touch its atom's, as in HG21NTHR. */
static void part_numbers(const char *line, GString *spaced)
{
    g_string_truncate(spaced, 0);
    for (const char *at = line; *at; at++) {
        if (*at == '-' && at > line && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1])) {
            g_string_append_c(spaced, ' ');
        }
        g_string_append_c(spaced, *at);
    }
    const char *serial = spaced->str + strspn(spaced->str, " \t"), *name = serial + strcspn(serial, " \t");
    name += strspn(name, " \t");
    const size_t length = strcspn(name, " \t");
    if (length > LONGEST_NAME + 1) {
        g_string_insert_c(spaced, name + length - LONGEST_NAME - spaced->str, ' ');
    }
}

/* `insertion` is the last atom's code after its residue's number, as in 100A. */
static fly_result read_atom(char *line, char *insertion, fly_molecule *molecule, fly_error *error)
{
    char *words[MOST_WORDS + 1];
    int count = 0;
    while (count <= MOST_WORDS && (words[count] = fly_next_word(&line))) {
        count++;
    }
    const bool has_element = count > FEWEST_WORDS && g_ascii_isalpha(*words[count - 1]);
    const int given = has_element ? fly_element_number(words[--count]) : 0;
    double numbers[NUMBERS];
    bool is_whole = count == FEWEST_WORDS || count == FEWEST_WORDS + 1;
    for (int i = 0; is_whole && i < NUMBERS; i++) {
        is_whole = fly_next_number(&words[count - NUMBERS + i], &numbers[i]);
    }
    if (!is_whole) {
        return fly_bad_file(error, "expected an atom's number, name and residue, and then x, y, z, charge and radius");
    }
    const char *place = words[count - NUMBERS - 1];
    char touching[2] = {0}; /* as in A1000 */
    if (g_ascii_isalpha(*place)) {
        touching[0] = *place++;
    }
    char *code;
    const gint64 number = g_ascii_strtoll(place, &code, 10);
    const char *chain = count > FEWEST_WORDS ? words[3] : touching;
    if (*code != *insertion) {
        fly_molecule_add_residue(molecule, chain, words[2], (int)CLAMP(number, G_MININT, G_MAXINT), FLY_LIGAND);
        *insertion = *code;
    } else {
        fly_molecule_enter_residue(molecule, chain, words[2], (int)CLAMP(number, G_MININT, G_MAXINT));
    }
    const fly_result result =
        fly_molecule_add_atom(molecule, fly_element_of_atom(words[1], words[2], given, false), numbers, error);
    if (result == FLY_OK) {
        fly_molecule_describe_atom(molecule, words[1], 0, numbers[3]);
    }
    return result;
}

fly_result fly_read_pqr(fly_source *source, fly_model *model, fly_error *error)
{
    fly_result result = fly_source_as_text(source, error);
    if (result != FLY_OK) {
        return result;
    }
    fly_lines lines = {.rest = source->bytes};
    fly_molecule *molecule = fly_molecule_create(model);
    fly_molecule_add_frame(molecule);
    g_autoptr(GString) spaced = g_string_new(NULL);
    char insertion = '\0';
    for (const char *line; result == FLY_OK && (line = fly_next_line(&lines));) {
        if (g_str_has_prefix(line, "ATOM") || g_str_has_prefix(line, "HETATM")) {
            part_numbers(line + (*line == 'A' ? strlen("ATOM") : strlen("HETATM")), spaced);
            result = read_atom(spaced->str, &insertion, molecule, error);
        } else if (g_str_has_prefix(line, "ENDMDL")) {
            fly_molecule_add_frame(molecule);
        }
    }
    if (result != FLY_OK) {
        fly_error_prefix(error, "line %zu", lines.number);
        return result;
    }
    fly_molecule_find_chains(molecule);
    return fly_molecule_finish(molecule, "models", error);
}
