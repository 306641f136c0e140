/* KHR_materials_variants: named sets of materials for the same meshes. */
#include "studio/scene/gltf/gltf.h"

#define VARIANTS "KHR_materials_variants"

static void choose_material(json_t *primitive, int variant)
{
    size_t i, k;
    const json_t *mapping, *index;
    json_array_foreach (json_object_get(gltf_extension(primitive, VARIANTS), "mappings"), i, mapping) {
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

bool gltf_read_variants(gltf_reader *gltf)
{
    fly_model *model = gltf->model;
    size_t i;
    const json_t *variant;
    json_array_foreach (json_object_get(gltf_extension(gltf->root, VARIANTS), "variants"), i, variant) {
        g_autofree char *number = g_strdup_printf("%zu", i);
        const char *name = gltf_text(variant, "name");
        g_ptr_array_add(model->variants, (void *)fly_model_intern(model, name && *name ? name : number));
    }
    if (!model->options->variant || model->variants->len == 0) {
        return true;
    }
    model->variant =
        fly_find_name((const char *const *)model->variants->pdata, model->options->variant, "variant", gltf->error);
    gltf_apply_variant(gltf->root, model->variant);
    return model->variant != FLY_NONE;
}
