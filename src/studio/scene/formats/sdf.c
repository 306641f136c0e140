/* MOL and SDF, in V2000's fixed columns or V3000's free fields. The records of one molecule are its frames. */
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/molecule/molecule.h"

#include <string.h>

#define V30 "M  V30 "

typedef struct sdf_reader {
    fly_lines lines;
    fly_molecule *molecule;
    fly_error *error;
} sdf_reader;

/* A number in fixed columns, which may touch its neighbours. */
static bool read_columns(const char *line, size_t first, size_t width, double *value)
{
    char field[16] = {0}, *cursor = field;
    if (strlen(line) > first) {
        g_strlcpy(field, line + first, width + 1);
    }
    return fly_next_number(&cursor, value) && !fly_next_word(&cursor);
}

static fly_result add_bond(const sdf_reader *sdf, const double numbers[3], double atom_count)
{
    if (!(numbers[0] >= 1 && numbers[0] <= atom_count && numbers[1] >= 1 && numbers[1] <= atom_count)) {
        return fly_bad_file(sdf->error, "a bond joins an atom that does not exist");
    }
    int order = numbers[2] == 2 ? 2 : numbers[2] == 3 ? 3 : numbers[2] == 4 ? FLY_AROMATIC : 1;
    fly_molecule_add_bond(sdf->molecule, (fly_bond){{(uint32_t)numbers[0] - 1, (uint32_t)numbers[1] - 1}, order});
    return FLY_OK;
}

/* Three numbers in fixed columns or, from writers that ignore those, between blanks. Moves past them. */
static bool read_three(char **line, size_t width, double numbers[3])
{
    if (strlen(*line) >= 3 * width && read_columns(*line, 0, width, &numbers[0]) &&
        read_columns(*line, width, width, &numbers[1]) && read_columns(*line, 2 * width, width, &numbers[2]) &&
        (width == 3 || g_ascii_isspace((*line)[3 * width]))) {
        *line += 3 * width;
        return true;
    }
    return fly_next_numbers(line, numbers, 3) == 3;
}

static fly_result read_v2000(sdf_reader *sdf, char *counts)
{
    double sizes[2];
    bool has_sizes = (read_columns(counts, 0, 3, &sizes[0]) && read_columns(counts, 3, 3, &sizes[1])) ||
                     fly_next_numbers(&counts, sizes, 2) == 2;
    if (!has_sizes || !(sizes[0] >= 0 && sizes[1] >= 0 && sizes[0] + sizes[1] < 1e6)) {
        return fly_bad_file(sdf->error, "expected the counts of atoms and bonds");
    }
    int atom_count = (int)sizes[0], bond_count = (int)sizes[1];
    fly_result result = FLY_OK;
    for (int i = 0; result == FLY_OK && i < atom_count + bond_count; i++) {
        char *line = fly_next_line(&sdf->lines);
        double numbers[3];
        bool is_atom = i < atom_count, has_numbers = line && read_three(&line, is_atom ? 10 : 3, numbers);
        const char *symbol = has_numbers && is_atom ? fly_next_word(&line) : "";
        if (!has_numbers || !symbol) {
            return fly_bad_file(sdf->error, "expected %s %d of %d; is the file cut short?", is_atom ? "atom" : "bond",
                                is_atom ? i + 1 : i + 1 - atom_count, is_atom ? atom_count : bond_count);
        }
        result = is_atom ? fly_molecule_add_atom(sdf->molecule, fly_element_number(symbol), numbers, sdf->error)
                         : add_bond(sdf, numbers, atom_count);
    }
    return result;
}

/* The next V3000 statement, joined where lines end in "-"; false past the last. */
static bool next_statement(sdf_reader *sdf, GString *statement)
{
    g_string_truncate(statement, 0);
    for (char *line; (line = fly_next_line(&sdf->lines)) && g_str_has_prefix(line, V30);) {
        g_string_append(statement, g_strchomp(line + strlen(V30)));
        if (!g_str_has_suffix(statement->str, "-")) {
            return true;
        }
        g_string_truncate(statement, statement->len - 1);
    }
    return false;
}

/* V3000 atoms carry their own numbers, which need not run in order. */
static fly_result read_v3000_entry(sdf_reader *sdf, char *cursor, bool is_atom, GHashTable *places)
{
    const char *number = fly_next_word(&cursor), *kind = fly_next_word(&cursor);
    double numbers[3] = {0};
    if (!kind || (is_atom && fly_next_numbers(&cursor, numbers, 3) != 3)) {
        return fly_bad_file(sdf->error, "the atom or bond is incomplete");
    }
    if (is_atom) {
        double place = g_hash_table_size(places) + 1.0;
        g_hash_table_insert(places, g_strdup(number), g_memdup2(&place, sizeof place));
        return fly_molecule_add_atom(sdf->molecule, fly_element_number(kind), numbers, sdf->error);
    }
    for (int end = 0; end < 2; end++) {
        const char *atom = fly_next_word(&cursor);
        const double *place = atom ? g_hash_table_lookup(places, atom) : NULL;
        numbers[end] = place ? *place : 0;
    }
    numbers[2] = g_ascii_strtod(kind, NULL);
    return add_bond(sdf, numbers, g_hash_table_size(places));
}

static fly_result read_v3000(sdf_reader *sdf)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool in_atoms = false, in_bonds = false;
    while (next_statement(sdf, statement)) {
        char *text = g_strchug(statement->str);
        if (g_str_has_prefix(text, "END CTAB")) {
            return FLY_OK;
        }
        if (g_ascii_isalpha(*text)) {
            in_atoms = g_str_has_prefix(text, "BEGIN ATOM");
            in_bonds = g_str_has_prefix(text, "BEGIN BOND");
        } else if ((in_atoms || in_bonds) && read_v3000_entry(sdf, text, in_atoms, places) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
    }
    return fly_bad_file(sdf->error, "expected \"END CTAB\"; is the file cut short?");
}

/* The counts are on the fourth line, unless an editor has dropped a blank title or added a blank line: so a line that
 * names its version is taken wherever it stands in the header. */
static char *find_counts(sdf_reader *sdf)
{
    const char *old = g_strstr_len(sdf->lines.rest, 400, " V2000"),
               *later = g_strstr_len(sdf->lines.rest, 400, " V3000");
    const char *version = old && (!later || old < later) ? old : later;
    char *line = NULL;
    for (int i = 0; version ? sdf->lines.rest <= version : i < 4; i++) {
        line = fly_next_line(&sdf->lines);
    }
    return line;
}

static guint64 scramble(guint64 number)
{
    number = (number + 1) * 0x9E3779B97F4A7C15u;
    return (number ^ number >> 29) * 0xBF58476D1CE4E5B9u;
}

/* Equal for the same atoms and bonds, with the bonds in any order and the double ones in any Kekule structure. */
static guint64 hash_structure(const fly_molecule *molecule, const fly_conformation *frame)
{
    guint64 hash = 0;
    for (guint i = 0; i < frame->atom_count; i++) {
        hash = scramble(hash + (guint64)FLY_AT(molecule->atoms, fly_atom, frame->first_atom + i)->element);
    }
    for (guint b = 0; b < frame->bond_count; b++) {
        const fly_bond *bond = FLY_AT(molecule->bonds, fly_bond, frame->first_bond + b);
        guint64 ends = scramble(bond->atoms[0]) + scramble(bond->atoms[1]);
        hash += scramble(ends) + ends * (guint64)bond->order;
    }
    return hash;
}

/* Keeps the frames of one molecule; or, where the options give a record's title, the frames that have it. */
static fly_result choose_records(fly_molecule *molecule, const GPtrArray *titles, fly_error *error)
{
    const char *wanted = molecule->model->options->molecule;
    g_autofree guint64 *hashes = g_new(guint64, titles->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new(), structures = g_ptr_array_new();
    const guint64 *titled = NULL;
    for (guint r = 0; r < titles->len; r++) {
        hashes[r] = hash_structure(molecule, FLY_AT(molecule->frames, fly_conformation, r));
        if (g_hash_table_add(seen, &hashes[r])) {
            g_ptr_array_add(names, titles->pdata[r]);
            g_ptr_array_add(structures, &hashes[r]);
        }
        titled = !titled && wanted && g_ascii_strcasecmp(titles->pdata[r], wanted) == 0 ? &hashes[r] : titled;
    }
    int chosen = fly_molecule_choose(molecule, (const char *const *)names->pdata, names->len, titled ? NULL : error);
    if (chosen < 0 && !titled) {
        return FLY_ERROR_ARGUMENT;
    }
    const guint64 *structure = chosen < 0 ? titled : structures->pdata[chosen];
    bool is_by_title = titled && *titled == *structure;
    fly_conformation *frames = FLY_AT(molecule->frames, fly_conformation, 0);
    guint count = 0;
    for (guint r = 0; r < titles->len; r++) {
        if (hashes[r] == *structure && (!is_by_title || g_ascii_strcasecmp(titles->pdata[r], wanted) == 0)) {
            frames[count++] = frames[r];
        }
    }
    g_array_set_size(molecule->frames, count);
    return FLY_OK;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The median ratio of a bond's length to the sum of its atoms' covalent radii. Drawings put hydrogens at any distance,
 * so those count only where there is nothing else. */
static float bond_scale(const fly_atom *atoms, const fly_bond *bonds, guint count)
{
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(float));
    for (int counts_all = 0; counts_all < 2 && ratios->len == 0; counts_all++) {
        for (guint b = 0; b < count; b++) {
            const fly_atom *one = &atoms[bonds[b].atoms[0]], *other = &atoms[bonds[b].atoms[1]];
            float ratio = fly_distance(one->position, other->position) /
                          (fly_covalent_radius(one->element) + fly_covalent_radius(other->element));
            if (counts_all || (one->element != FLY_HYDROGEN && other->element != FLY_HYDROGEN)) {
                g_array_append_val(ratios, ratio);
            }
        }
    }
    g_array_sort(ratios, compare_floats);
    return *FLY_AT(ratios, float, ratios->len / 2);
}

/* A chemist's drawing has bonds of any length, but balls and sticks are sized for angstroms. */
static fly_result scale_drawing(const fly_molecule *molecule, const fly_conformation *frame, fly_error *error)
{
    fly_atom *atoms = FLY_AT(molecule->atoms, fly_atom, frame->first_atom);
    fly_vec3 low = atoms[0].position, high = low;
    for (guint i = 0; i < frame->atom_count; i++) {
        low = fly_min3(low, atoms[i].position);
        high = fly_max3(high, atoms[i].position);
    }
    fly_vec3 size = fly_sub(high, low), middle = fly_mix(low, high, 0.5f);
    if (frame->atom_count > 1 && fly_largest(size) == 0.0f) {
        return fly_bad_file(error, "the molecule has no coordinates: all its atoms are at one place");
    }
    bool is_flat = fly_minf(size.x, fly_minf(size.y, size.z)) <= 0.02f * fly_largest(size);
    float scale = is_flat && frame->bond_count > 0
                      ? bond_scale(atoms, FLY_AT(molecule->bonds, fly_bond, frame->first_bond), frame->bond_count)
                      : 1.0f;
    /* A real triple bond is as short as 0.77. */
    if ((scale < 0.75f || scale > 1.2f) && fly_largest(size) < 1e5f * scale) {
        for (guint i = 0; i < frame->atom_count; i++) {
            atoms[i].position = fly_along(middle, fly_sub(atoms[i].position, middle), 1.0f / scale);
        }
        fly_model_note(molecule->model, "this is a 2D drawing, so it is scaled to real bond lengths");
    }
    return FLY_OK;
}

fly_result fly_read_sdf(fly_source *source, fly_model *model, fly_error *error)
{
    fly_result result = fly_source_as_text(source, error);
    sdf_reader sdf = {{.rest = source->bytes}, fly_molecule_create(model), error};
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    while (result == FLY_OK && sdf.lines.rest[strspn(sdf.lines.rest, " \t\n")]) {
        char *title = sdf.lines.rest, *counts = find_counts(&sdf);
        guint atoms_before = sdf.molecule->atoms->len;
        fly_molecule_add_small(sdf.molecule, "MOL");
        result = !counts                   ? fly_bad_file(error, "the file ends inside a record's header")
                 : strstr(counts, "V3000") ? read_v3000(&sdf)
                                           : read_v2000(&sdf, counts);
        if (result != FLY_OK) {
            fly_error_prefix(error, "line %zu", sdf.lines.number);
        } else if (sdf.molecule->atoms->len > atoms_before) {
            g_ptr_array_add(titles, (void *)fly_model_intern(model, title == counts ? "" : g_strstrip(title)));
        }
        for (const char *line; (line = fly_next_line(&sdf.lines)) && !g_str_has_prefix(line, "$$$$");) {
        }
    }
    result = result == FLY_OK && titles->len > 0 ? choose_records(sdf.molecule, titles, error) : result;
    for (guint f = 0; result == FLY_OK && titles->len > 0 && f < sdf.molecule->frames->len; f++) {
        result = scale_drawing(sdf.molecule, FLY_AT(sdf.molecule->frames, fly_conformation, f), error);
    }
    return result == FLY_OK ? fly_molecule_finish(sdf.molecule, "records", error) : result;
}
