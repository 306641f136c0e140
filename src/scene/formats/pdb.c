/* PDB and mmCIF, through gemmi. */
#include "scene/molecule/molecule.h"

#include <string.h>

static fly_result read_structure(fly_source *source, bool is_cif, fly_model *model, fly_error *error)
{
    fly_molecule *molecule = fly_molecule_create(model);
    fly_result result = fly_source_as_text(source, error);
    if (result == FLY_OK) {
        result = fly_gemmi_read(source->bytes, source->size, is_cif, model->options->assembly, molecule, error);
    }
    if (result == FLY_OK && is_cif && molecule->atoms->len == 0 && strstr(source->bytes, "_atom_site_fract_x")) {
        return fly_bad_file(error, "this is a small-molecule CIF, not mmCIF: convert it to SDF or XYZ");
    }
    return result == FLY_OK ? fly_molecule_finish(molecule, error) : result;
}

fly_result fly_read_pdb(fly_source *source, fly_model *model, fly_error *error)
{
    fly_result result = read_structure(source, false, model, error);
    if (result == FLY_OK && g_str_has_prefix(source->bytes, "HEADER") && strstr(source->bytes, "\nSEQRES") &&
        !g_strrstr(source->bytes, "\nEND")) {
        return fly_bad_file(error, "the file is cut short: this archive entry has no END record");
    }
    return result;
}

fly_result fly_read_mmcif(fly_source *source, fly_model *model, fly_error *error)
{
    return read_structure(source, true, model, error);
}
