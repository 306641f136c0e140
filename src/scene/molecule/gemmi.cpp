#include "scene/molecule/atoms.h"

#include <gemmi/cif.hpp>
#include <gemmi/mmcif.hpp>
#include <gemmi/pdb.hpp>
#include <gemmi/resinfo.hpp>

namespace
{

fly_residue_kind kind_of(const gemmi::Residue &residue, const gemmi::Chain &chain)
{
    if (residue.is_water() || residue.name == "SOL" || residue.name == "TIP") {
        return FLY_WATER;
    }
    const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(residue.name);
    const bool links = info.is_amino_acid() || info.is_nucleic_acid() || (residue.het_flag != 'H' && !info.found());
    return links && chain.residues.size() > 1 && residue.entity_type != gemmi::EntityType::NonPolymer ? FLY_POLYMER
                                                                                                      : FLY_LIGAND;
}

// With no element column, a name that starts in the wrong column makes carbon "CA" calcium.
int element_of(const gemmi::Atom &atom, const gemmi::Residue &residue)
{
    const bool is_organic = gemmi::find_tabulated_residue(residue.name).is_standard() && residue.atoms.size() > 1;
    if (atom.element == gemmi::El::X || (atom.element.is_metal() && is_organic)) {
        return fly_element_number(atom.name.substr(0, 1).c_str());
    }
    return atom.element.atomic_number();
}

// Keeps blank atoms and the first alternate location that each place in the sequence has.
void add_chain(const gemmi::Chain &chain, const gemmi::Assembly::Gen *only, const gemmi::Transform &transform,
               fly_molecule *molecule)
{
    gemmi::SeqId place;
    char location = 0;
    for (const gemmi::Residue &residue : chain.residues) {
        if (only != nullptr && !gemmi::in_vector(chain.name, only->chains) &&
            !gemmi::in_vector(residue.subchain, only->subchains)) {
            continue;
        }
        location = residue.seqid == place ? location : '\0';
        place = residue.seqid;
        fly_molecule_add_residue(molecule, chain.name.c_str(), residue.name.c_str(), place.num.value,
                                 kind_of(residue, chain));
        for (const gemmi::Atom &atom : residue.atoms) {
            location = location != 0 ? location : atom.altloc;
            if (atom.altloc != 0 && atom.altloc != location) {
                continue;
            }
            const gemmi::Vec3 p = transform.apply(atom.pos);
            const double position[3] = {p.x, p.y, p.z};
            const bool is_plain = !atom.element.is_metal() && atom.element != gemmi::El::X;
            fly_error error;
            if (fly_molecule_add_atom(molecule, is_plain ? atom.element.atomic_number() : element_of(atom, residue),
                                      position, &error) != FLY_OK) {
                gemmi::fail(error.message);
            }
        }
    }
}

const gemmi::Assembly &find_assembly(const gemmi::Structure &structure, const std::string &name)
{
    std::string names;
    for (const gemmi::Assembly &assembly : structure.assemblies) {
        if (assembly.name == name) {
            return assembly;
        }
        names += (names.empty() ? "" : ", ") + assembly.name;
    }
    gemmi::fail("there is no assembly \"", name, "\"; the file has ", names.empty() ? "none" : names);
}

void add_model(const gemmi::Model &model, const gemmi::Assembly *assembly, fly_molecule *molecule)
{
    fly_molecule_add_frame(molecule);
    if (assembly == nullptr) {
        for (const gemmi::Chain &chain : model.chains) {
            add_chain(chain, nullptr, {}, molecule);
        }
        return;
    }
    for (const gemmi::Assembly::Gen &generator : assembly->generators) {
        for (const gemmi::Assembly::Operator &copy : generator.operators) {
            fly_molecule_add_copy(molecule);
            for (const gemmi::Chain &chain : model.chains) {
                add_chain(chain, &generator, copy.transform, molecule);
            }
        }
    }
}

} // namespace

int fly_element_number(const char *symbol)
{
    return std::strlen(symbol) <= 2 ? gemmi::Element(symbol).atomic_number() : 0;
}

float fly_covalent_radius(int element)
{
    return gemmi::Element(element != 0 ? element : FLY_CARBON).covalent_r();
}

float fly_van_der_waals_radius(int element)
{
    return gemmi::Element(element != 0 ? element : FLY_CARBON).vdw_r();
}

fly_result fly_gemmi_read(const char *text, size_t size, bool is_cif, const char *assembly, fly_molecule *molecule,
                          fly_error *error)
{
    try {
        gemmi::PdbReadOptions options;
        // Before 1996, columns 73 to 80 held the entry's code and a line number.
        options.max_line_length = size > 80 && std::strncmp(text, "HEADER", 6) == 0 && std::isdigit(text[62]) != 0 &&
                                          std::strncmp(text + 62, text + 72, 4) == 0
                                      ? 72
                                      : 0;
        const gemmi::Structure structure = is_cif ? gemmi::make_structure(gemmi::cif::read_memory(text, size, "line"))
                                                  : gemmi::read_pdb_from_memory(text, size, "", options);
        for (const gemmi::Model &model : structure.models) {
            add_model(model, assembly != nullptr ? &find_assembly(structure, assembly) : nullptr, molecule);
        }
        return FLY_OK;
    } catch (const std::exception &cause) {
        if (error != nullptr) {
            *error = {FLY_ERROR_FILE, 0, {}};
            std::snprintf(error->message, sizeof error->message, "%.*s",
                          static_cast<int>(std::strcspn(cause.what(), "\n")), cause.what());
        }
        return FLY_ERROR_FILE;
    }
}
