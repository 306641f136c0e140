#include "studio/scene/molecule/molecule.h"

static void destroy(fly_molecule *molecule)
{
    g_array_unref(molecule->frames);
    g_array_unref(molecule->residues);
    g_array_unref(molecule->atoms);
    g_array_unref(molecule->bonds);
    g_hash_table_unref(molecule->strands);
    g_free(molecule);
}

fly_molecule *fly_molecule_create(fly_model *model)
{
    model->destroy_molecule = destroy;
    model->molecule = g_new(fly_molecule, 1);
    *model->molecule = (fly_molecule){
        .model = model,
        .frames = g_array_new(FALSE, TRUE, sizeof(fly_conformation)),
        .residues = g_array_new(FALSE, TRUE, sizeof(fly_residue)),
        .atoms = g_array_new(FALSE, TRUE, sizeof(fly_atom)),
        .bonds = g_array_new(FALSE, TRUE, sizeof(fly_bond)),
        .strands = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    return model->molecule;
}

static fly_conformation *latest_frame(const fly_molecule *molecule)
{
    return FLY_AT(molecule->frames, fly_conformation, molecule->frames->len - 1);
}

void fly_molecule_add_copy(fly_molecule *molecule)
{
    g_hash_table_remove_all(molecule->strands);
}

void fly_molecule_add_frame(fly_molecule *molecule)
{
    fly_conformation frame = {.first_atom = molecule->atoms->len, .first_bond = molecule->bonds->len};
    if (molecule->frames->len == 0 || latest_frame(molecule)->atom_count > 0) {
        g_array_append_val(molecule->frames, frame);
    }
    molecule->strand_count = 0;
    fly_molecule_add_copy(molecule);
}

void fly_molecule_add_residue(fly_molecule *molecule, const char *chain, const char *name, int number,
                              fly_residue_kind kind)
{
    fly_residue residue = {fly_model_intern(molecule->model, chain), fly_model_intern(molecule->model, name), number,
                           .kind = kind};
    if (!g_hash_table_contains(molecule->strands, residue.chain)) {
        g_hash_table_insert(molecule->strands, (void *)residue.chain,
                            g_memdup2(&molecule->strand_count, sizeof(guint)));
        molecule->strand_count++;
    }
    residue.strand = *(guint *)g_hash_table_lookup(molecule->strands, residue.chain);
    g_array_append_val(molecule->residues, residue);
}

fly_result fly_molecule_add_atom(fly_molecule *molecule, int element, const double position[3], fly_error *error)
{
    fly_atom atom = {fly_datum_offset(&molecule->anchor, position), molecule->residues->len - 1, .element = element};
    if (!(fly_length(atom.position) < 1e7f)) {
        return fly_bad_file(error, "an atom's position is not a number, or is over a millimetre from the others");
    }
    g_array_append_val(molecule->atoms, atom);
    return fly_check_limit(++latest_frame(molecule)->atom_count, FLY_MAX_ATOMS, "or more atoms", error);
}

void fly_molecule_describe_atom(fly_molecule *molecule, const char *name, double b_factor, double charge)
{
    fly_atom *atom = FLY_AT(molecule->atoms, fly_atom, molecule->atoms->len - 1);
    for (size_t i = 0; i < sizeof atom->name && name[i]; i++) {
        atom->name[i] = (char)(name[i] == '*' ? '\'' : name[i]); /* as old files write a sugar's primes */
    }
    atom->b_factor = fabs(b_factor) < 1e30 ? (float)b_factor : 0.0f;
    atom->charge = fabs(charge) < 1e30 ? (float)charge : 0.0f;
}

void fly_molecule_set_secondary(fly_molecule *molecule, fly_secondary secondary, bool starts_anew)
{
    fly_residue *residue = FLY_AT(molecule->residues, fly_residue, molecule->residues->len - 1);
    residue->secondary = (uint8_t)secondary;
    residue->starts_anew = starts_anew;
}

void fly_molecule_add_bond(fly_molecule *molecule, fly_bond bond)
{
    g_array_append_val(molecule->bonds, bond);
    latest_frame(molecule)->bond_count++;
}

void fly_molecule_add_small(fly_molecule *molecule, const char *name)
{
    fly_molecule_add_frame(molecule);
    fly_molecule_add_residue(molecule, "", name, 1, FLY_LIGAND);
}

void fly_molecule_skip_alternate(fly_molecule *molecule)
{
    latest_frame(molecule)->alternate_count++;
}

void fly_molecule_list_assembly(fly_molecule *molecule, const char *name, bool has_copies)
{
    const fly_model *model = molecule->model;
    g_ptr_array_add(model->assemblies, (void *)fly_model_intern(model, name));
    if (model->assemblies->len == 1 && has_copies && !model->options->assembly) {
        fly_model_note_omitted(model, "the symmetry copies of assembly %s (--assembly %s builds it)", name, name);
    }
}

int fly_molecule_choose(fly_molecule *molecule, const char *const *names, guint count, fly_error *error)
{
    const char *wanted = molecule->model->options->molecule;
    molecule->was_chosen = true;
    if (!wanted) {
        if (count > 1) {
            fly_model_note(molecule->model,
                           "the file has %u molecules, and the first%s%s%s is drawn: choose with --molecule NAME or "
                           "--molecule 1 to %u",
                           count, *names[0] ? " (" : "", names[0], *names[0] ? ")" : "", count);
        }
        return 0;
    }
    guint64 number;
    bool is_number = g_ascii_string_to_unsigned(wanted, 10, 1, count, &number, NULL);
    for (guint i = 0; !is_number && i < count; i++) {
        if (g_ascii_strcasecmp(names[i], wanted) == 0) {
            return (int)i;
        }
    }
    if (!is_number) {
        g_autoptr(GString) known = g_string_new(NULL);
        for (guint i = 0; i < MIN(count, 6); i++) {
            g_string_append_printf(known, "%s%u%s%.24s", i > 0 ? ", " : "", i + 1, *names[i] ? " " : "", names[i]);
        }
        fly_error_set(error, FLY_ERROR_ARGUMENT, "there is no molecule \"%s\"; the file has %u: %s%s", wanted, count,
                      known->str, count > 6 ? ", ..." : "");
    }
    return is_number ? (int)number - 1 : -1;
}

fly_result fly_molecule_finish(fly_molecule *molecule, const char *frames_are, fly_error *error)
{
    if (molecule->atoms->len == 0) {
        return fly_bad_file(error, "the file has no atoms");
    }
    g_array_set_size(molecule->frames, molecule->frames->len - (latest_frame(molecule)->atom_count == 0));
    fly_model *model = molecule->model;
    guint frame_count = molecule->frames->len,
          alternates = FLY_AT(molecule->frames, fly_conformation, 0)->alternate_count;
    for (guint f = 0; f < frame_count; f++) {
        fly_molecule_kekulize(molecule, FLY_AT(molecule->frames, fly_conformation, f));
    }
    if (frame_count > 1) {
        fly_model_add_clip(model, "models", (float)frame_count / FLY_FRAMES_PER_SECOND);
    }
    if (frame_count > 1 && !model->options->clip) {
        fly_model_note_omitted(model, "all but the first of %u %s (--animation models plays them)", frame_count,
                               frames_are);
    }
    if (alternates > 0) {
        fly_model_note_omitted(model, "%u alternate location%s of atoms", alternates, alternates > 1 ? "s" : "");
    }
    if (model->options->molecule && !molecule->was_chosen) {
        fly_model_warn(model, "the choice of molecule is not used: only SDF, MOL2 and CIF files list several");
    }
    return FLY_OK;
}
