/* Builds one frame's spheres, sticks, cartoon and surface. */
#include "studio/scene/molecule/frames.h"

/* Among sticks, an ion would be lost if it were as thin as they are. */
static float drawn_radius(const fly_depiction *depiction, size_t i)
{
    const fly_atom *atom = &depiction->atoms[i];
    const float radius = fly_van_der_waals_radius(atom->element);
    if (!(depiction->styles[i] & FLY_STICKS_STYLE)) {
        return depiction->styles[i] & FLY_SPHERES_STYLE ? radius : 0.24f * radius;
    }
    const bool is_alone = (i == 0 || atom[-1].residue != atom->residue) &&
                          (i + 1 == depiction->count || atom[1].residue != atom->residue);
    return is_alone && atom->element > FLY_OXYGEN                                ? fly_maxf(0.5f * radius, 0.9f)
           : depiction->is_bonded[i] || depiction->styles[i] & FLY_CARTOON_STYLE ? depiction->stick_radii[i]
                                                                                 : 0.24f * radius;
}

static fly_shape make_balls(const fly_depiction *depiction, fly_representation styles, bool is_scenery)
{
    size_t count = 0;
    for (size_t i = 0; i < depiction->count; i++) {
        count += depiction->styles[i] & styles && depiction->is_scenery[i] == is_scenery;
    }
    fly_shape shape = {.positions = g_new(fly_vec3, count), .radii = g_new(float, count)};
    shape.colors = g_malloc_n(count, sizeof *shape.colors);
    for (size_t i = 0; shape.vertex_count < count; i++) {
        if (depiction->styles[i] & styles && depiction->is_scenery[i] == is_scenery) {
            shape.positions[shape.vertex_count] = depiction->places[i];
            shape.radii[shape.vertex_count] = drawn_radius(depiction, i);
            fly_shape_set_color(&shape, shape.vertex_count++, depiction->atom_colors[i]);
        }
    }
    return shape;
}

/* Sticks and surfaces are scenery only if all of their atoms are. */
static bool is_all_scenery(const fly_depiction *depiction, fly_representation style)
{
    bool is_scenery = true;
    for (size_t i = 0; i < depiction->count; i++) {
        is_scenery &= !(depiction->styles[i] & style) || depiction->is_scenery[i];
    }
    return is_scenery;
}

/* The name is the one that an opacity may be given for. */
static void add_part(fly_model *model, const char *name, fly_shape *shape, bool is_scenery)
{
    fly_model_add_object(model, name, shape, model->molecule->anchor.origin);
    FLY_AT(model->nodes, fly_node, model->nodes->len - 1)->is_scenery = is_scenery;
}

/* A polymer's ligands are bolder than its side chains. */
static void set_stick_radii(const fly_molecule *molecule, const fly_depiction *depiction)
{
    bool has_polymer = false;
    for (size_t i = 0; i < depiction->count; i++) {
        has_polymer |= fly_residue_of(molecule, &depiction->atoms[i])->kind == FLY_POLYMER;
    }
    for (size_t i = 0; i < depiction->count; i++) {
        const bool is_bold = has_polymer && fly_residue_of(molecule, &depiction->atoms[i])->kind == FLY_LIGAND;
        depiction->stick_radii[i] = is_bold ? 0.28f : 0.21f;
    }
}

static void depiction_init(fly_depiction *depiction, const fly_atom *atoms, size_t count)
{
    *depiction = (fly_depiction){atoms,
                                 count,
                                 .styles = g_new0(uint8_t, count),
                                 .colors = g_new0(fly_vec3, count),
                                 .surface_colors = g_new0(fly_vec3, count),
                                 .atom_colors = g_new0(fly_vec3, count),
                                 .places = g_new(fly_vec3, count),
                                 .stick_radii = g_new(float, count),
                                 .is_scenery = g_new0(bool, count),
                                 .is_bonded = g_new0(bool, count)};
    for (size_t i = 0; i < count; i++) {
        depiction->places[i] = atoms[i].position;
    }
}

static void depiction_clear(fly_depiction *depiction)
{
    void *arrays[] = {depiction->styles,     depiction->colors,    depiction->atom_colors, depiction->places,
                      depiction->is_scenery, depiction->is_bonded, depiction->stick_radii, depiction->surface_colors};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_free(arrays[i]);
    }
    g_clear_pointer(&depiction->backbone, g_array_unref);
    g_clear_pointer(&depiction->framed_atoms, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fly_depiction, depiction_clear)

fly_result fly_molecule_draw(fly_model *model, float time, fly_error *error)
{
    const fly_molecule *molecule = model->molecule;
    const fly_conformation *frame = fly_molecule_frame_at(molecule, time);
    g_auto(fly_depiction) depiction;
    depiction_init(&depiction, FLY_AT(molecule->atoms, fly_atom, frame->first_atom), frame->atom_count);
    set_stick_radii(molecule, &depiction);
    const fly_bond *bonds = frame->bond_count ? FLY_AT(molecule->bonds, fly_bond, frame->first_bond) : NULL;
    g_auto(fly_shape) sticks = {0}, far_halves = {0}, surface = {0}, cartoon = {0}, other_cartoon = {0};
    fly_result result = fly_molecule_depict(molecule, &depiction, error);
    result = result == FLY_OK ? fly_molecule_cartoon(molecule, &depiction, &cartoon, &other_cartoon, error) : result;
    result = result == FLY_OK ? fly_molecule_sticks(&depiction, bonds, frame->bond_count, &sticks, &far_halves, error)
                              : result;
    float range = 3.5f * (depiction.focus.radius + model->options->within); /* outside the frame */
    result =
        result == FLY_OK ? fly_molecule_surface(&depiction, range, model->options->workers, &surface, error) : result;
    if (result != FLY_OK) {
        return result;
    }
    const bool has_thin_parts = cartoon.triangle_count + other_cartoon.triangle_count + sticks.triangle_count > 0;
    fly_double3 origin = molecule->anchor.origin;
    g_array_set_size(model->shapes, 0);
    g_array_set_size(model->nodes, 0);
    for (int is_scenery = 0; is_scenery < 2; is_scenery++) {
        fly_shape spheres = make_balls(&depiction, FLY_SPHERES_STYLE, is_scenery),
                  balls = make_balls(&depiction, FLY_BONDED_STYLES, is_scenery);
        add_part(model, "spheres", &spheres, is_scenery);
        add_part(model, "sticks", &balls, is_scenery);
    }
    add_part(model, "sticks", &sticks, is_all_scenery(&depiction, FLY_BONDED_STYLES));
    add_part(model, "sticks", &far_halves, is_all_scenery(&depiction, FLY_BONDED_STYLES));
    add_part(model, "cartoon", &cartoon, false);
    add_part(model, "cartoon", &other_cartoon, true);
    add_part(model, "surface", &surface, is_all_scenery(&depiction, FLY_SURFACE_STYLE));
    model->atom_count = 0;
    for (size_t i = 0; i < depiction.count; i++) {
        model->atom_count += depiction.styles[i] != FLY_HIDDEN;
    }
    fly_vec3 center = depiction.focus.center;
    model->focus_center = (fly_double3){origin.x + center.x, origin.y + center.y, origin.z + center.z};
    model->focus_radius = depiction.focus.radius;
    g_array_set_size(model->focus_atoms, 0);
    for (guint i = 0; depiction.framed_atoms && i < depiction.framed_atoms->len; i++) {
        const fly_vec3 offset = fly_sub(*FLY_AT(depiction.framed_atoms, fly_vec3, i), center);
        g_array_append_val(model->focus_atoms, offset);
    }
    model->is_sectioned = depiction.is_sectioned;
    model->section_normal = depiction.view_back;
    model->section_offset = depiction.section_offset - fly_dot(center, depiction.view_back);
    model->molecule->was_drawn = true;
    model->molecule->view_back = depiction.view_back;
    model->molecule->view_up = depiction.view_up;
    model->molecule->is_veiled = depiction.is_veiled;
    model->molecule->has_thin_parts = has_thin_parts;
    return FLY_OK;
}
