/* KHR_materials_variants: named sets of materials for the same meshes. */
#include "studio/scene/gltf/gltf.h"

#define VARIANTS "KHR_materials_variants"

static const json_t *mappings_of(const json_t *primitive)
{
    return json_object_get(gltf_extension(primitive, VARIANTS), "mappings");
}

static void choose_material(json_t *primitive, int variant)
{
    size_t i, k;
    const json_t *mapping, *index;
    json_array_foreach (mappings_of(primitive), i, mapping) {
        json_array_foreach (json_object_get(mapping, "variants"), k, index) {
            if (json_is_number(index) && json_number_value(index) == variant && json_object_get(mapping, "material")) {
                json_object_set(primitive, "material", json_object_get(mapping, "material"));
                return;
            }
        }
    }
}

void gltf_apply_variant(json_t *root, int variant)
{
    size_t i, k;
    json_t *mesh, *primitive;
    json_array_foreach (variant == FLY_NONE ? NULL : json_object_get(root, "meshes"), i, mesh) {
        json_array_foreach (json_object_get(mesh, "primitives"), k, primitive) {
            choose_material(primitive, variant);
        }
    }
}

static bool is_index_within(const json_t *index, size_t count)
{
    return json_is_number(index) && json_number_value(index) >= 0 && json_number_value(index) < (double)count;
}

static void mark_incomplete(const json_t *primitive, size_t material_count, bool *is_incomplete, size_t count)
{
    size_t i, k;
    const json_t *mapping, *index;
    json_array_foreach (mappings_of(primitive), i, mapping) {
        const json_t *material = json_object_get(mapping, "material");
        json_array_foreach (json_object_get(mapping, "variants"), k, index) {
            if (material && !is_index_within(material, material_count) && is_index_within(index, count)) {
                is_incomplete[(size_t)json_number_value(index)] = true;
            }
        }
    }
}

/* For each variant, whether it uses a material that the file lacks. Optimizers drop those that no mesh has by default.
 */
static bool *find_incomplete(const json_t *root, size_t count)
{
    bool *is_incomplete = g_new0(bool, count);
    size_t i, k;
    const json_t *mesh, *primitive;
    json_array_foreach (json_object_get(root, "meshes"), i, mesh) {
        json_array_foreach (json_object_get(mesh, "primitives"), k, primitive) {
            mark_incomplete(primitive, json_array_size(json_object_get(root, "materials")), is_incomplete, count);
        }
    }
    return is_incomplete;
}

bool gltf_read_variants(gltf_reader *gltf)
{
    fly_model *model = gltf->model;
    const char *wanted = model->options->variant;
    const json_t *variants = json_object_get(gltf_extension(gltf->root, VARIANTS), "variants"), *variant;
    g_autofree bool *is_incomplete = find_incomplete(gltf->root, json_array_size(variants));
    size_t i;
    json_array_foreach (variants, i, variant) {
        g_autofree char *number = g_strdup_printf("%zu", i);
        const char *given = gltf_text(variant, "name"), *name = given && *given ? given : number;
        const bool is_wanted = model->variant == FLY_NONE && g_strcmp0(name, wanted) == 0;
        if (is_incomplete[i] && is_wanted) {
            fly_error_set(gltf->error, FLY_ERROR_FILE, "the file names the variant \"%s\", but lacks its material",
                          name);
            return false;
        }
        if (is_incomplete[i]) {
            fly_model_note_omitted(model, "the variant \"%s\", whose material the file lacks", name);
        } else {
            g_ptr_array_add(model->variants, (void *)fly_model_intern(model, name));
            model->variant = is_wanted ? (int)i : model->variant;
        }
    }
    gltf_apply_variant(gltf->root, model->variant);
    return !wanted || model->variants->len == 0 ||
           fly_find_name((const char *const *)model->variants->pdata, wanted, "variant", gltf->error) >= 0;
}
