/* Tripos MOL2: one or more molecules, each with sections of atoms and bonds. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/molecule/molecule.h"

#define SECTION "@<TRIPOS>"

typedef struct mol2_reader {
    fly_lines lines;
    fly_molecule *molecule;
    GHashTable *numbers; /* from an atom's identifier, which may be anything, to 1 more than its number */
    fly_error *error;
} mol2_reader;

/* The next line that is neither blank nor a comment. */
static char *next_entry(fly_lines *lines)
{
    char *line;
    while ((line = fly_next_line(lines)) && (!*g_strstrip(line) || *line == '#')) {
    }
    return line;
}

/* A protein's residue is named with its number, as in ALA12. A ligand's often has no name at all. */
static void enter_residue(fly_molecule *molecule, const char *identifier, char *name)
{
    gint64 number = identifier ? g_ascii_strtoll(identifier, NULL, 10) : 1;
    const bool is_named = name && g_ascii_isalnum(*name);
    if (is_named) {
        const size_t letters = strcspn(name, "0123456789-");
        if (letters > 0 && name[letters] && (letters >= 3 || strspn(name, "DRACGTU") == letters) &&
            g_ascii_string_to_signed(name + letters, 10, G_MININT, G_MAXINT, &number, NULL)) {
            name[letters] = '\0';
        }
    }
    fly_molecule_enter_residue(molecule, "", is_named ? name : "MOL", (int)CLAMP(number, G_MININT, G_MAXINT));
}

static fly_result read_atom(mol2_reader *reader, char *line)
{
    char *identifier = fly_next_word(&line), *name = fly_next_word(&line), *type;
    double position[3], charge = 0;
    if (!name || fly_next_numbers(&line, position, 3) != 3 || !(type = fly_next_word(&line))) {
        return fly_bad_file(reader->error, "expected an atom's number and name, x, y, z and its type");
    }
    const char *residue_identifier = fly_next_word(&line);
    char *residue = fly_next_word(&line);
    fly_next_number(&line, &charge);
    enter_residue(reader->molecule, residue_identifier, residue);
    /* Tripos types are symbols, as in C.ar and Cl. A force field's are not: GAFF's ca is a carbon, and AMBER's CA. */
    const bool is_symbol = strchr(type, '.') || (g_ascii_isupper(type[0]) && (!type[1] || g_ascii_islower(type[1])));
    type[strcspn(type, ".")] = '\0';
    const int element =
        is_symbol ? fly_element_number(type) : fly_element_of_atom(name, residue ? residue : "", 0, false);
    const fly_result result = fly_molecule_add_atom(reader->molecule, element, position, reader->error);
    if (result == FLY_OK) {
        fly_molecule_describe_atom(reader->molecule, name, 0, charge);
    }
    g_hash_table_insert(reader->numbers, identifier, g_memdup2(&reader->molecule->atoms->len, sizeof(guint)));
    return result;
}

/* Amide bonds are drawn as single. */
static fly_result read_bond(mol2_reader *reader, char *line)
{
    fly_next_word(&line);
    const char *ends[2], *type;
    ends[0] = fly_next_word(&line), ends[1] = fly_next_word(&line), type = fly_next_word(&line);
    if (!type) {
        return fly_bad_file(reader->error, "expected a bond's number, its two atoms and its type");
    }
    fly_bond bond = {.order = *type == '2' || *type == '3' ? *type - '0' : strcmp(type, "ar") == 0 ? FLY_AROMATIC : 1};
    for (int end = 0; end < 2; end++) {
        const guint *number = g_hash_table_lookup(reader->numbers, ends[end]);
        if (!number) {
            return fly_bad_file(reader->error, "a bond names atom %.20s, which the molecule lacks", ends[end]);
        }
        bond.atoms[end] = *number - 1;
    }
    if (strcmp(type, "nc") != 0 && bond.atoms[0] != bond.atoms[1]) {
        fly_molecule_add_bond(reader->molecule, bond);
    }
    return FLY_OK;
}

/* From its counts, which follow its title, to the next molecule. */
static fly_result read_molecule(mol2_reader *reader)
{
    char *line = next_entry(&reader->lines);
    double promised[2] = {0}, found[2] = {0};
    if (!line || fly_next_numbers(&line, promised, 2) < 1) {
        return fly_bad_file(reader->error, "expected the numbers of atoms and bonds, on the line after the title");
    }
    fly_result result = fly_check_limit(promised[0], FLY_MAX_ATOMS, "atoms", reader->error);
    fly_molecule_add_frame(reader->molecule);
    const char *section = "";
    while (result == FLY_OK && (line = next_entry(&reader->lines)) && strcmp(line, SECTION "MOLECULE") != 0) {
        if (*line == '@') {
            section = line;
        } else if (strcmp(section, SECTION "ATOM") == 0) {
            result = read_atom(reader, line), found[0]++;
        } else if (strcmp(section, SECTION "BOND") == 0) {
            result = read_bond(reader, line), found[1]++;
        }
    }
    if (result == FLY_OK && (found[0] < promised[0] || found[1] < promised[1])) {
        return fly_bad_file(
            reader->error,
            "the molecule promises %.0f atoms and %.0f bonds, but has %.0f and %.0f; is the file cut short?",
            promised[0], promised[1], found[0], found[1]);
    }
    return result;
}

fly_result fly_read_mol2(fly_source *source, fly_model *model, fly_error *error)
{
    if (fly_source_as_text(source, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(fly_lines));
    fly_lines at = {.rest = source->bytes};
    for (bool is_title = false; *at.rest;) {
        const char *line = at.rest;
        const size_t length = strcspn(line, "\n");
        at = (fly_lines){at.rest + length + (line[length] == '\n'), at.number + 1};
        if (is_title) {
            g_ptr_array_add(titles, g_strstrip(g_strndup(line, length)));
            g_array_append_val(starts, at);
        }
        is_title =
            !is_title && strncmp(line + strspn(line, " \t"), SECTION "MOLECULE", strlen(SECTION "MOLECULE")) == 0;
    }
    if (titles->len == 0) {
        return fly_bad_file(error, "this is not a MOL2 file: it has no " SECTION "MOLECULE");
    }
    fly_molecule *molecule = fly_molecule_create(model);
    const int chosen = fly_molecule_choose(molecule, (const char *const *)titles->pdata, titles->len, error);
    if (chosen < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    mol2_reader reader = {*FLY_AT(starts, fly_lines, chosen), molecule, numbers, error};
    if (read_molecule(&reader) != FLY_OK) {
        fly_error_prefix(error, "line %zu", reader.lines.number);
        return FLY_ERROR_FILE;
    }
    fly_molecule_find_chains(molecule);
    return fly_molecule_finish(molecule, "poses", error);
}
