/* What a glTF holds that is not drawn. */
#include "studio/scene/gltf/gltf.h"

#include <string.h>

/* Extensions that are drawn, or that say nothing of the picture. */
static bool is_covered(const char *name)
{
    static const char *const names[] = {GLTF_DRACO,
                                        GLTF_MESHOPT,
                                        GLTF_KHR_MESHOPT,
                                        GLTF_LIGHTS,
                                        "KHR_mesh_quantization",
                                        "EXT_mesh_gpu_instancing",
                                        "KHR_node_visibility",
                                        "KHR_texture_transform",
                                        "KHR_texture_basisu", /* which has its own warning */
                                        "EXT_texture_webp",
                                        "EXT_texture_avif",
                                        "MSFT_texture_dds",
                                        "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_transmission",
                                        "KHR_materials_volume",
                                        "KHR_materials_ior",
                                        "KHR_materials_specular",
                                        "KHR_materials_clearcoat",
                                        "KHR_materials_sheen",
                                        "KHR_materials_unlit",
                                        "KHR_xmp",
                                        "KHR_xmp_json_ld",
                                        "EXT_mesh_features",
                                        "EXT_instance_features",
                                        "EXT_structural_metadata",
                                        NULL};
    return g_strv_contains(names, name);
}

/* Exporters write extensions whose strength is zero. */
static bool has_effect(const char *name, const json_t *extension)
{
    static const char *const strengths[][2] = {{"KHR_materials_iridescence", "iridescenceFactor"},
                                               {"KHR_materials_anisotropy", "anisotropyStrength"},
                                               {"KHR_materials_dispersion", "dispersion"},
                                               {"KHR_materials_diffuse_transmission", "diffuseTransmissionFactor"}};
    for (size_t i = 0; i < FLY_COUNT(strengths); i++) {
        if (strcmp(name, strengths[i][0]) == 0) {
            return gltf_number(extension, strengths[i][1], 0) != 0;
        }
    }
    return !is_covered(name);
}

void gltf_note_material(const gltf_reader *gltf, json_t *material, bool has_film)
{
    const char *name;
    json_t *extension;
    json_object_foreach (json_object_get(material, "extensions"), name, extension) {
        if (has_film && strcmp(name, "KHR_materials_iridescence") == 0) {
            fly_model_note_omitted(gltf->model, "the change of iridescence with the angle");
        } else if (has_effect(name, extension)) {
            fly_model_note_omitted(gltf->model, "%.60s", name);
        }
    }
}

void gltf_note_document(const gltf_reader *gltf)
{
    size_t i, scenes = 0;
    json_t *entry;
    json_array_foreach (json_object_get(gltf->root, "scenes"), i, entry) {
        scenes += i != gltf_size(gltf->root, "scene") && json_array_size(json_object_get(entry, "nodes")) > 0;
    }
    if (scenes > 0) {
        fly_model_note_omitted(gltf->model, "%zu other scene%s", scenes, scenes > 1 ? "s" : "");
    }
    json_array_foreach (json_object_get(gltf->root, "extensionsUsed"), i, entry) {
        const char *name = json_string_value(entry);
        if (name && !g_str_has_prefix(name, "KHR_materials_") && !is_covered(name)) {
            fly_model_note_omitted(gltf->model, "%.60s", name);
        }
    }
}
