#include "firefly/studio/contents.h"

#include "core/surface/mesh.h"
#include "studio/camera/named_views.h"
#include "studio/scene/cut.h"
#include "studio/scene/members.h"
#include "studio/scene/molecule/depicter.h"
#include "studio/scene/volume/contours.h"

enum { MOST_DISTANCES = 20000000 }; /* that are taken to find the colours of a molecule's parts */

typedef enum list_name {
    STYLES,
    MESH_COLORS,
    ATOM_COLORS,
    LEVELS,
    PLANES,
    VIEWS,
    VARIANTS,
    ASSEMBLIES,
    LISTS
} list_name;

typedef struct owner {
    fly_contents contents;
    GStringChunk *strings;
    GArray *parts;
    GHashTable *places; /* of the parts, by name */
    GPtrArray *lists[LISTS];
} owner;

static void offer(owner *self, list_name list, const char *name)
{
    char *copy = g_string_chunk_insert_const(self->strings, name);
    if (!g_ptr_array_find(self->lists[list], copy, NULL)) {
        g_ptr_array_add(self->lists[list], copy);
    }
}

static void offer_all(owner *self, list_name list, const char *const *names)
{
    for (; *names; names++) {
        offer(self, list, *names);
    }
}

static fly_part_facts *find_part(const owner *self, const char *name)
{
    const guint *place = name ? g_hash_table_lookup(self->places, name) : NULL;
    return place ? FLY_AT(self->parts, fly_part_facts, *place) : NULL;
}

/* Returns NULL if there is a part of that name already. */
static fly_part_facts *add_part(owner *self, fly_part_facts part)
{
    if (!*part.name || find_part(self, part.name)) {
        return NULL;
    }
    part.name = g_string_chunk_insert_const(self->strings, part.name);
    g_hash_table_insert(self->places, (void *)part.name, g_memdup2(&self->parts->len, sizeof(guint)));
    g_array_append_val(self->parts, part);
    return FLY_AT(self->parts, fly_part_facts, self->parts->len - 1);
}

static void take_color(fly_part_facts *part, const fly_part *mesh, size_t vertex)
{
    part->has_color = !mesh->material->maps[FLY_COLOR_MAP].texture && !mesh->material->colored_by;
    part->color = fly_mul(mesh->material->factors.color, mesh->shape->colors && vertex < mesh->shape->vertex_count
                                                             ? fly_load3(mesh->shape->colors[vertex])
                                                             : fly_splat(1.0f));
}

/* A molecule's meshes are not divided by chain, so this takes the colour that is drawn nearest to an atom. */
static void take_color_near(fly_part_facts *part, const fly_scene *scene, fly_vec3 place)
{
    const fly_geometry *geometry = &scene->geometry;
    float least = 3.0f / (float)scene->facts.unit; /* a surface lies within so many angstroms of its atoms */
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        for (size_t v = 0; v < geometry->meshes[m].vertex_count; v++) {
            const float distance = fly_distance(fly_mesh_vertex(&geometry->meshes[m], v), place);
            if (distance < least) {
                least = distance;
                take_color(part, FLY_AT(scene->parts, fly_part, m), v);
            }
        }
    }
    for (size_t i = 0; i < MIN(geometry->sphere_count, scene->sphere_colors->len); i++) {
        const float distance = fly_distance(geometry->spheres[i].center, place);
        if (distance < least) {
            least = distance;
            part->has_color = true;
            part->color = *FLY_AT(scene->sphere_colors, fly_vec3, i);
        }
    }
}

static size_t count_vertices(const fly_geometry *geometry)
{
    size_t count = geometry->sphere_count;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        count += geometry->meshes[m].vertex_count;
    }
    return count;
}

/* A chain or a ligand is known by the first of its carbons. */
static void color_atom_parts(owner *self, const fly_scene *scene, const fly_molecule *molecule)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const size_t most = MOST_DISTANCES / (count_vertices(&scene->geometry) + 1);
    const guint count = FLY_AT(molecule->frames, fly_conformation, 0)->atom_count;
    for (guint i = 0; i < count && g_hash_table_size(seen) < most; i++) {
        const fly_atom *atom = FLY_AT(molecule->atoms, fly_atom, i);
        const fly_residue *residue = fly_residue_of(molecule, atom);
        const char *name = residue->kind == FLY_LIGAND ? residue->name : residue->chain;
        const bool stands_for_part = residue->kind == FLY_LIGAND ? atom->element == FLY_CARBON
                                                                 : fly_atom_is(atom, "CA") || fly_atom_is(atom, "C3'");
        if (stands_for_part && g_hash_table_add(seen, (void *)name) && find_part(self, name)) {
            const fly_double3 origin = molecule->anchor.origin;
            take_color_near(
                find_part(self, name), scene,
                fly_scene_from_file(scene, (fly_double3){origin.x + atom->position.x, origin.y + atom->position.y,
                                                         origin.z + atom->position.z}));
        }
    }
}

static void add_molecule(owner *self, const fly_scene *whole, const fly_molecule *molecule, int depth)
{
    bool has_polymer = false, has_hydrogen = false;
    for (fly_part_kind kind = FLY_PART_CHAIN; kind <= FLY_PART_LIGAND; kind++) {
        for (guint r = 0; r < molecule->residues->len; r++) {
            const fly_residue *residue = FLY_AT(molecule->residues, fly_residue, r);
            const char *name = kind == FLY_PART_CHAIN        ? residue->chain
                               : residue->kind == FLY_LIGAND ? residue->name
                                                             : "";
            add_part(self, (fly_part_facts){name, kind, depth, .has_atoms = true, .is_drawn = true});
            has_polymer |= residue->kind == FLY_POLYMER;
        }
    }
    for (guint i = 0; i < FLY_AT(molecule->frames, fly_conformation, 0)->atom_count; i++) {
        has_hydrogen |= FLY_AT(molecule->atoms, fly_atom, i)->element == FLY_HYDROGEN;
    }
    add_part(self, (fly_part_facts){has_hydrogen ? "hydrogen" : "", FLY_PART_ATOMS, depth, .has_atoms = true,
                                    .is_drawn = true});
    color_atom_parts(self, whole, molecule);
    for (int bit = 0; fly_representation_names[bit]; bit++) {
        if (has_polymer || 1u << bit != FLY_CARTOON_STYLE) {
            offer(self, STYLES, fly_representation_names[bit]);
        }
    }
    offer(self, ATOM_COLORS, "element");
    for (const char *const *name = fly_atom_value_names; *name; name++) {
        if (fly_molecule_has_value(molecule, *name)) {
            offer(self, ATOM_COLORS, *name);
        }
    }
}

static void add_meshes(owner *self, const fly_scene *scene, int depth)
{
    const fly_model *model = &scene->model;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < scene->names->len; i++) {
        g_hash_table_add(names, scene->names->pdata[i]);
    }
    g_autofree int *depths = g_new(int, model->nodes->len); /* of each node's children */
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        depths[n] = node->parent == FLY_NONE ? depth : depths[node->parent];
        if (node->name && g_hash_table_contains(names, node->name)) {
            const fly_part_kind kind = model->labels->len > 0 ? FLY_PART_LABEL : FLY_PART_OBJECT;
            depths[n] += add_part(self, (fly_part_facts){node->name, kind, .depth = depths[n]}) != NULL;
        }
    }
    offer_all(self, MESH_COLORS, (const char *const[]){"height", "radius", NULL});
    for (guint i = 0; i < model->fields->len; i++) {
        offer(self, MESH_COLORS, model->fields->pdata[i]);
    }
}

static void add_file(owner *self, const fly_scene *whole, const fly_scene *scene, const char *name)
{
    const fly_model *model = &scene->model;
    if (name) {
        add_part(self, (fly_part_facts){name, FLY_PART_FILE, .has_atoms = model->molecule != NULL});
    }
    if (model->molecule) {
        add_molecule(self, whole, model->molecule, name != NULL);
    } else {
        add_meshes(self, scene, name != NULL);
    }
    if (!isnan(model->iso_level) && !self->contents.level_file) {
        self->contents.level_file = name ? g_string_chunk_insert_const(self->strings, name) : NULL;
        for (size_t i = 0; i < model->tissue_count; i++) {
            offer(self, LEVELS, fly_tissue_name(i));
        }
    }
}

static void mark_drawn_from(const owner *self, const fly_model *model, guint node)
{
    for (int n = (int)node; n != FLY_NONE; n = FLY_AT(model->nodes, fly_node, n)->parent) {
        fly_part_facts *part = find_part(self, FLY_AT(model->nodes, fly_node, n)->name);
        if (part) {
            part->is_drawn = true;
        }
    }
}

/* A part has the colour of its own first mesh, so a group has none. Atoms and points are no meshes. */
static void mark_drawn(const owner *self, const fly_scene *scene)
{
    const fly_model *model = &scene->model;
    for (guint m = scene->parts->len; m-- > 0;) {
        const fly_part *mesh = FLY_AT(scene->parts, fly_part, m);
        fly_part_facts *part = find_part(self, fly_node_name(model, mesh->node));
        if (part && !part->has_atoms) {
            take_color(part, mesh, 0);
            part->opacity = mesh->material->is_veil ? mesh->material->alpha : 0.0f;
        }
        mark_drawn_from(self, model, mesh->node);
    }
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        if (node->shape_count > 0 && FLY_AT(model->shapes, fly_shape, node->first_shape)->triangle_count == 0) {
            mark_drawn_from(self, model, n);
        }
    }
}

static const char *const *items_of(const owner *self, list_name list)
{
    return (const char *const *)self->lists[list]->pdata;
}

fly_contents *fly_contents_create(const fly_scene *scene)
{
    owner *self = g_new0(owner, 1);
    self->strings = g_string_chunk_new(1024);
    self->parts = g_array_new(FALSE, FALSE, sizeof(fly_part_facts));
    self->places = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (int list = 0; list < LISTS; list++) {
        self->lists[list] = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    }
    for (guint m = 0; m < (scene->members ? scene->members->len : 1); m++) {
        const fly_member *member = scene->members ? FLY_AT(scene->members, fly_member, m) : NULL;
        add_file(self, scene, member ? member->scene : scene, member && scene->options.others ? member->name : NULL);
    }
    mark_drawn(self, scene);
    offer_all(self, PLANES, fly_plane_names);
    offer_all(self, VIEWS, fly_view_names);
    offer_all(self, VARIANTS, scene->facts.variants);
    offer_all(self, ASSEMBLIES, scene->facts.assemblies);
    self->contents = (fly_contents){self->parts->len,
                                    (const fly_part_facts *)self->parts->data,
                                    items_of(self, STYLES),
                                    items_of(self, MESH_COLORS),
                                    items_of(self, ATOM_COLORS),
                                    items_of(self, LEVELS),
                                    self->contents.level_file,
                                    items_of(self, PLANES),
                                    items_of(self, VIEWS),
                                    items_of(self, VARIANTS),
                                    .assemblies = items_of(self, ASSEMBLIES)};
    if (scene->options.cut) {
        self->contents.cut_offset = fly_scene_measure_cut(scene, self->contents.cut_range);
    }
    return &self->contents;
}

void fly_contents_destroy(fly_contents *contents)
{
    owner *self = (owner *)contents;
    if (!self) {
        return;
    }
    for (int list = 0; list < LISTS; list++) {
        g_ptr_array_unref(self->lists[list]);
    }
    g_hash_table_unref(self->places);
    g_array_unref(self->parts);
    g_string_chunk_free(self->strings);
    g_free(self);
}
