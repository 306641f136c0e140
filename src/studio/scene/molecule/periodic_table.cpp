// Elements and standard residues, from gemmi's tables.
#include "studio/scene/molecule/atoms.h"

#include <cstring>
#include <gemmi/elem.hpp>
#include <gemmi/resinfo.hpp>

int fly_element_number(const char *symbol)
{
    return std::strlen(symbol) <= 2 ? gemmi::Element(symbol).atomic_number() : 0;
}

const char *fly_element_symbol(int element)
{
    return gemmi::Element(element).name();
}

float fly_covalent_radius(int element)
{
    return gemmi::Element(element != 0 ? element : FLY_CARBON).covalent_r();
}

float fly_van_der_waals_radius(int element)
{
    return gemmi::Element(element != 0 ? element : FLY_CARBON).vdw_r();
}

bool fly_is_standard_residue(const char *name)
{
    const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(name);
    return info.is_standard() && (info.is_amino_acid() || info.is_nucleic_acid()) && std::strcmp(name, "SEC") != 0;
}
