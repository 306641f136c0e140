#include "studio/scene/molecule/gemmi.h"

#include <gemmi/cif.hpp>
#include <gemmi/mmcif.hpp>
#include <gemmi/pdb.hpp>
#include <gemmi/resinfo.hpp>
#include <gemmi/symmetry.hpp>

#include <map>

struct fly_cif {
    gemmi::cif::Document document;
};

namespace
{

// Water and ions are told from these later, by their atoms. Where chains have no names, all but the first come after a
// TER record, which gemmi takes for the end of the polymer.
fly_residue_kind kind_of(const gemmi::Residue &residue, const gemmi::Chain &chain)
{
    const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(residue.name);
    const bool links = info.is_amino_acid() || info.is_nucleic_acid() || (residue.het_flag != 'H' && !info.found());
    const bool is_apart = residue.entity_type == gemmi::EntityType::NonPolymer &&
                          (residue.het_flag != 'A' || !(info.found() || residue.get_ca() != nullptr));
    return links && chain.residues.size() > 1 && !is_apart ? FLY_POLYMER : FLY_LIGAND;
}

struct Element {
    fly_secondary kind;
    gemmi::SeqId end;
};

// The file's helices and strands, by the chain and residue that each starts at.
using Elements = std::map<std::tuple<std::string, int, char>, Element>;

Elements list_elements(const gemmi::Structure &structure)
{
    Elements elements;
    const auto add = [&](fly_secondary kind, const gemmi::AtomAddress &start, const gemmi::AtomAddress &end) {
        elements[{start.chain_name, start.res_id.seqid.num.value, start.res_id.seqid.icode}] = {kind, end.res_id.seqid};
    };
    for (const gemmi::Helix &helix : structure.helices) {
        add(FLY_HELIX, helix.start, helix.end);
    }
    for (const gemmi::Sheet &sheet : structure.sheets) {
        for (const gemmi::Sheet::Strand &strand : sheet.strands) {
            add(FLY_STRAND, strand.start, strand.end);
        }
    }
    return elements;
}

// Marks the latest residue. `open` is the element that the one before it left unfinished.
void follow_elements(const Elements &elements, const std::string &chain, gemmi::SeqId place, Element &open,
                     fly_molecule *molecule)
{
    const auto found = elements.find({chain, place.num.value, place.icode});
    // A sheet may list parts of one strand several times.
    const bool overlaps = found != elements.end() && open.kind == FLY_STRAND && found->second.kind == FLY_STRAND;
    if (found != elements.end() && !(overlaps && found->second.end.num.value < open.end.num.value)) {
        open = found->second;
    }
    open.kind = place.num.value > open.end.num.value ? FLY_COIL : open.kind;
    fly_molecule_set_secondary(molecule, open.kind, found != elements.end() && !overlaps);
    open.kind = place == open.end ? FLY_COIL : open.kind;
}

// Keeps blank atoms and the first alternate location that each place in the sequence has.
void add_chain(const gemmi::Chain &chain, const gemmi::Assembly::Gen *only, const gemmi::Transform &transform,
               const Elements &elements, fly_molecule *molecule)
{
    Element open = {FLY_COIL, {}};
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
        follow_elements(elements, chain.name, place, open, molecule);
        for (const gemmi::Atom &atom : residue.atoms) {
            location = location != 0 ? location : atom.altloc;
            if (atom.altloc != 0 && atom.altloc != location) {
                fly_molecule_skip_alternate(molecule);
                continue;
            }
            const gemmi::Vec3 p = transform.apply(atom.pos);
            const double position[3] = {p.x, p.y, p.z};
            int element = atom.element.atomic_number();
            if (element == 0 || atom.element.is_metal()) {
                element = fly_element_of_atom(atom.name.c_str(), residue.name.c_str(), element, false);
            }
            fly_error error;
            if (fly_molecule_add_atom(molecule, element, position, &error) != FLY_OK) {
                gemmi::fail(error.message);
            }
            fly_molecule_describe_atom(molecule, atom.name.c_str(), atom.b_iso, 0);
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

void add_model(const gemmi::Model &model, const gemmi::Assembly *assembly, const Elements &elements,
               fly_molecule *molecule)
{
    fly_molecule_add_frame(molecule);
    if (assembly == nullptr) {
        for (const gemmi::Chain &chain : model.chains) {
            add_chain(chain, nullptr, {}, elements, molecule);
        }
        return;
    }
    for (const gemmi::Assembly::Gen &generator : assembly->generators) {
        for (const gemmi::Assembly::Operator &copy : generator.operators) {
            fly_molecule_add_copy(molecule);
            for (const gemmi::Chain &chain : model.chains) {
                add_chain(chain, &generator, copy.transform, elements, molecule);
            }
        }
    }
}

void add_structure(const gemmi::Structure &structure, const char *assembly, fly_molecule *molecule)
{
    for (const gemmi::Assembly &listed : structure.assemblies) {
        const bool has_copies =
            std::any_of(listed.generators.begin(), listed.generators.end(), [](const auto &generator) {
                return std::any_of(generator.operators.begin(), generator.operators.end(),
                                   [](const auto &copy) { return !copy.transform.is_identity(); });
            });
        fly_molecule_list_assembly(molecule, listed.name.c_str(), has_copies);
    }
    const Elements elements = list_elements(structure);
    for (const gemmi::Model &model : structure.models) {
        add_model(model, assembly != nullptr ? &find_assembly(structure, assembly) : nullptr, elements, molecule);
    }
}

// gemmi finds no atoms unless all of these columns are there. Each is copied from its twin, or else has one value.
void complete_atom_sites(gemmi::cif::Block &block)
{
    static const char *const needed[][3] = {{"id", "", "."},
                                            {"type_symbol", "", "."},
                                            {"label_alt_id", "", "."},
                                            {"occupancy", "", "1"},
                                            {"B_iso_or_equiv", "", "0"},
                                            {"label_asym_id", "auth_asym_id", "A"},
                                            {"auth_seq_id", "label_seq_id", "1"},
                                            {"label_comp_id", "auth_comp_id", "UNL"},
                                            {"label_atom_id", "auth_atom_id", "X"}};
    const std::string category = "_atom_site.";
    gemmi::cif::Loop *loop = block.find_values(category + "Cartn_x").get_loop();
    gemmi::cif::Loop complete = {loop != nullptr ? loop->tags : std::vector<std::string>(), {}};
    std::vector<std::pair<int, const char *>> sources;
    for (const auto &[name, twin, value] : needed) {
        if (loop != nullptr && !loop->has_tag(category + name)) {
            complete.tags.push_back(category + name);
            sources.emplace_back(loop->find_tag(category + twin), value);
        } else if (!block.has_tag(category + name)) {
            const std::string *other = block.find_value(category + twin);
            block.set_pair(category + name, other != nullptr ? std::string(*other) : value);
        }
    }
    if (loop == nullptr || sources.empty()) {
        return;
    }
    complete.values.reserve(loop->length() * complete.width());
    for (size_t row = 0; row < loop->length(); row++) {
        complete.values.insert(complete.values.end(), &loop->val(row, 0), &loop->val(row, 0) + loop->width());
        for (const auto &[column, value] : sources) {
            complete.values.emplace_back(column >= 0 ? loop->val(row, static_cast<size_t>(column)).c_str() : value);
        }
    }
    *loop = std::move(complete);
}

gemmi::cif::Block &unwrap(fly_cif_block *block)
{
    return *reinterpret_cast<gemmi::cif::Block *>(block);
}

gemmi::cif::Column find_column(fly_cif_block *block, std::string tag)
{
    gemmi::cif::Column column = unwrap(block).find_values(tag);
    std::replace(tag.begin(), tag.end(), '.', '_');
    return column ? column : unwrap(block).find_values(tag);
}

template <typename Work> fly_result catching(fly_error *error, Work work)
{
    try {
        work();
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

} // namespace

fly_result fly_gemmi_read_pdb(const char *text, size_t size, const char *assembly, fly_molecule *molecule,
                              fly_error *error)
{
    return catching(error, [&] { add_structure(gemmi::read_pdb_from_memory(text, size, ""), assembly, molecule); });
}

// gemmi's own reader would refuse a tag or a block name that is repeated, which does no harm here.
fly_cif *fly_cif_parse(const char *text, size_t size, fly_error *error)
{
    fly_cif *cif = nullptr;
    catching(error, [&] {
        gemmi::cif::Document document;
        document.source = "line";
        tao::pegtl::memory_input<> input(text, size, document.source);
        gemmi::cif::parse_input(document, input);
        gemmi::cif::check_for_missing_values(document);
        cif = new fly_cif{std::move(document)};
    });
    return cif;
}

void fly_cif_destroy(fly_cif *cif)
{
    delete cif;
}

fly_cif_block *fly_cif_block_at(fly_cif *cif, size_t number)
{
    return number < cif->document.blocks.size() ? reinterpret_cast<fly_cif_block *>(&cif->document.blocks[number])
                                                : nullptr;
}

const char *fly_cif_block_name(fly_cif_block *block)
{
    return unwrap(block).name.c_str();
}

size_t fly_cif_row_count(fly_cif_block *block, const char *tag)
{
    return static_cast<size_t>(find_column(block, tag).length());
}

char **fly_cif_column(fly_cif_block *block, const char *tag, size_t row_count)
{
    const gemmi::cif::Column column = find_column(block, tag);
    const auto length = static_cast<size_t>(column.length());
    char **values = g_new0(char *, MAX(row_count, length) + 1);
    for (size_t row = 0; row < MAX(row_count, length); row++) {
        values[row] = g_strdup(row < length ? column.str(static_cast<int>(row)).c_str() : "");
    }
    return values;
}

fly_result fly_cif_read_structure(fly_cif_block *block, const char *assembly, fly_molecule *molecule, fly_error *error)
{
    return catching(error, [&] {
        complete_atom_sites(unwrap(block));
        add_structure(gemmi::make_structure_from_block(unwrap(block)), assembly, molecule);
    });
}

bool fly_space_group_operations(const char *name, double alpha, double gamma, GArray *operations)
{
    const gemmi::SpaceGroup *group = gemmi::find_spacegroup_by_name(name, alpha, gamma);
    if (group == nullptr) {
        return false;
    }
    for (const gemmi::Op operation : group->operations()) {
        g_array_append_vals(operations, operation.float_seitz().data(), 1);
    }
    return true;
}
