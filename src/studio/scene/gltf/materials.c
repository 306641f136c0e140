/* Reads materials and textures. A texture that cannot be read gives one warning, and the plain colour is used. */
#include "studio/scene/gltf/gltf.h"

#include <string.h>

static const fly_texture *decode_image(gltf_reader *gltf, const json_t *image)
{
    const char *uri = gltf_text(image, "uri"), *given_name = gltf_text(image, "name");
    g_autofree char *file = NULL;
    g_autoptr(GBytes) embedded = uri ? gltf_open_uri(uri, &file) : NULL;
    if (file) {
        return fly_read_texture_beside(gltf->path, file, gltf->model);
    }
    fly_error cause, *fatal = gltf->error;
    gltf->error = &cause;
    GBytes *bytes = embedded ? embedded : gltf_view(gltf, json_object_get(image, "bufferView"));
    gltf->error = fatal;
    const json_t *layout = gltf_arrays_mark(gltf) ? json_object_get(image, "extras") : NULL;
    fly_texture *texture =
        !bytes   ? NULL
        : layout ? gltf_bare_texture(layout, bytes, &cause)
                 : fly_texture_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL, &cause);
    return fly_model_add_texture(texture, given_name ? given_name : "embedded", &cause, gltf->model);
}

/* WebP is preferred to the plain source. KTX2 is not decoded, and comes last to be named in the warning. */
json_t *gltf_image_of(const gltf_reader *gltf, const json_t *texture)
{
    const json_t *owners[] = {gltf_extension(texture, "EXT_texture_webp"), texture,
                              gltf_extension(texture, "EXT_texture_avif"), gltf_extension(texture, "MSFT_texture_dds"),
                              gltf_extension(texture, "KHR_texture_basisu")};
    json_t *image = NULL;
    for (size_t i = 0; !image && i < FLY_COUNT(owners); i++) {
        const json_t *source = json_object_get(owners[i], "source");
        image = source ? json_array_get(json_object_get(gltf->root, "images"), gltf_size(owners[i], "source")) : NULL;
    }
    return image;
}

const json_t *gltf_texture_of(const gltf_reader *gltf, const json_t *use)
{
    return use ? json_array_get(json_object_get(gltf->root, "textures"), gltf_size(use, "index")) : NULL;
}

static const fly_texture *read_texture(gltf_reader *gltf, const json_t *texture)
{
    json_t *image = gltf_image_of(gltf, texture);
    if (image && !g_hash_table_contains(gltf->images, image)) {
        g_hash_table_insert(gltf->images, image, (void *)decode_image(gltf, image));
    }
    return g_hash_table_lookup(gltf->images, image);
}

static fly_wrap wrap_of(const json_t *sampler, const char *key)
{
    size_t code = gltf_size(sampler, key);
    return code == 33071 ? FLY_CLAMP : code == 33648 ? FLY_MIRROR : FLY_REPEAT;
}

static fly_map read_map(gltf_reader *gltf, const json_t *owner, const char *key)
{
    const json_t *use = json_object_get(owner, key), *change = gltf_extension(use, "KHR_texture_transform");
    const json_t *texture = gltf_texture_of(gltf, use);
    const json_t *sampler = json_object_get(texture, "sampler")
                                ? json_array_get(json_object_get(gltf->root, "samplers"), gltf_size(texture, "sampler"))
                                : NULL;
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = gltf_number(change, "rotation", 0);
    gltf_numbers(change, "offset", offset, 2);
    gltf_numbers(change, "scale", scale, 2);
    const double uv_set = gltf_number(change, "texCoord", gltf_number(use, "texCoord", 0));
    if (uv_set > 1) {
        fly_model_note_omitted(gltf->model, "maps on a third set of texture coordinates");
    }
    return (fly_map){
        .texture = texture && uv_set <= 1 ? read_texture(gltf, texture) : NULL,
        .uv_set = uv_set >= 1,
        .transform = {{(float)(cos(angle) * scale[0]), (float)(sin(angle) * scale[1]), (float)offset[0]},
                      {(float)(-sin(angle) * scale[0]), (float)(cos(angle) * scale[1]), (float)offset[1]}},
        .wrap = {wrap_of(sampler, "wrapS"), wrap_of(sampler, "wrapT")},
        .is_nearest = gltf_size(sampler, "magFilter") == 9728,
    };
}

static float bounded(const json_t *object, const char *key, double fallback, float low, float high)
{
    return fly_clampf((float)gltf_number(object, key, fallback), low, high);
}

static float share(const json_t *object, const char *key, double fallback)
{
    return bounded(object, key, fallback, 0.0f, 1.0f);
}

static void read_color(gltf_reader *gltf, const json_t *owner, const char *factor, const char *texture,
                       fly_model_material *material)
{
    double rgba[4] = {1, 1, 1, 1};
    gltf_numbers(owner, factor, rgba, 4);
    material->factors.color = gltf_color(owner, factor, 1.0f);
    material->alpha = fly_clampf((float)rgba[3], 0.0f, 1.0f);
    material->maps[FLY_COLOR_MAP] = read_map(gltf, owner, texture);
}

/* The default specular colour is a white mirror's, which hides the diffuse one. Nobody means that who gives a diffuse
 * colour and no specular, or whose specular map is lost. */
static void read_specular_glossiness(gltf_reader *gltf, const json_t *glossy, fly_model_material *material)
{
    read_color(gltf, glossy, "diffuseFactor", "diffuseTexture", material);
    const fly_map map = read_map(gltf, glossy, "specularGlossinessTexture");
    const bool is_lost = !map.texture && json_object_get(glossy, "specularGlossinessTexture");
    const bool is_unstated =
        !map.texture && !json_object_get(glossy, "specularFactor") && fly_largest(material->factors.color) > 0.0f;
    gltf_convert_specular(gltf->model, material,
                          is_lost || is_unstated ? fly_splat(0.04f) : gltf_color(glossy, "specularFactor", 1.0f),
                          is_lost ? 0.5f : share(glossy, "glossinessFactor", 1), &map);
}

/* The specular colour may exceed 1. An index of 0 stands for an infinite one. */
static void read_specular(gltf_reader *gltf, const json_t *json, fly_model_material *material)
{
    const json_t *specular = gltf_extension(json, "KHR_materials_specular");
    const float ior = bounded(gltf_extension(json, "KHR_materials_ior"), "ior", 1.5, 0.0f, FLY_INFINITE_IOR);
    double color[3] = {1, 1, 1};
    gltf_numbers(specular, "specularColorFactor", color, 3);
    material->factors.specular = share(specular, "specularFactor", 1);
    material->factors.specular_offset =
        fly_v3((float)CLAMP(color[0], 0, 1e4) - 1.0f, (float)CLAMP(color[1], 0, 1e4) - 1.0f,
               (float)CLAMP(color[2], 0, 1e4) - 1.0f);
    material->factors.ior = ior == 0.0f ? FLY_INFINITE_IOR : fly_maxf(ior, 1.0f);
    material->maps[FLY_SPECULAR_MAP] = read_map(gltf, specular, "specularTexture");
    material->maps[FLY_SPECULAR_COLOR_MAP] = read_map(gltf, specular, "specularColorTexture");
}

/* Unlit materials become matte. */
static void read_reflectance(gltf_reader *gltf, const json_t *json, fly_model_material *material)
{
    const json_t *glossy = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
    fly_material *factors = &material->factors;
    if (glossy) {
        read_specular_glossiness(gltf, glossy, material);
        return;
    }
    read_color(gltf, pbr, "baseColorFactor", "baseColorTexture", material);
    if (gltf_extension(json, "KHR_materials_unlit")) {
        factors->specular = 0.0f;
        return;
    }
    const json_t *finish = gltf_own_finish(pbr) ? gltf_own_finish(pbr) : pbr;
    factors->metallic = share(finish, "metallicFactor", 1);
    factors->roughness = share(finish, "roughnessFactor", 1);
    read_specular(gltf, json, material);
    material->maps[FLY_METAL_MAP] = read_map(gltf, pbr, "metallicRoughnessTexture");
    if (json_object_get(pbr, "metallicRoughnessTexture") && !material->maps[FLY_METAL_MAP].texture) {
        factors->metallic = 0.0f; /* the factors were only there to let the lost map through */
        factors->roughness *= 0.6f;
    }
}

/* A layer of no strength is off, and its maps are not decoded. */
static void read_layers(gltf_reader *gltf, const json_t *json, fly_model_material *material)
{
    const json_t *coat = gltf_extension(json, "KHR_materials_clearcoat");
    const json_t *sheen = gltf_extension(json, "KHR_materials_sheen");
    fly_material *factors = &material->factors;
    if ((factors->clearcoat = share(coat, "clearcoatFactor", 0)) > 0.0f) {
        factors->clearcoat_roughness = share(coat, "clearcoatRoughnessFactor", 0);
        material->maps[FLY_CLEARCOAT_MAP] = read_map(gltf, coat, "clearcoatTexture");
        material->maps[FLY_CLEARCOAT_ROUGHNESS_MAP] = read_map(gltf, coat, "clearcoatRoughnessTexture");
        material->maps[FLY_CLEARCOAT_NORMAL_MAP] = read_map(gltf, coat, "clearcoatNormalTexture");
        material->clearcoat_normal_scale =
            bounded(json_object_get(coat, "clearcoatNormalTexture"), "scale", 1, -100.0f, 100.0f);
    }
    if (fly_largest(factors->sheen = gltf_color(sheen, "sheenColorFactor", 0.0f)) > 0.0f) {
        factors->sheen_roughness = share(sheen, "sheenRoughnessFactor", 0);
        material->maps[FLY_SHEEN_MAP] = read_map(gltf, sheen, "sheenColorTexture");
        material->maps[FLY_SHEEN_ROUGHNESS_MAP] = read_map(gltf, sheen, "sheenRoughnessTexture");
    }
}

static void read_glass(gltf_reader *gltf, const json_t *json, fly_model_material *material)
{
    const json_t *glass = gltf_extension(json, "KHR_materials_transmission");
    const json_t *volume = gltf_extension(json, "KHR_materials_volume");
    if ((material->factors.transmission = share(glass, "transmissionFactor", 0)) > 0.0f) {
        const float distance = (float)gltf_number(volume, "attenuationDistance", INFINITY);
        material->maps[FLY_TRANSMISSION_MAP] = read_map(gltf, glass, "transmissionTexture");
        material->maps[FLY_THICKNESS_MAP] = read_map(gltf, volume, "thicknessTexture");
        material->thickness = bounded(volume, "thicknessFactor", 0, 0.0f, 1e30f);
        material->attenuation_color = gltf_color(volume, "attenuationColor", 1.0f);
        material->attenuation_distance = distance > 0.0f ? distance : INFINITY;
    }
}

/* The reflectance of a thin film on a non-metal, seen squarely, by Airy's sum. Each channel is a band of wavelengths,
 * in nanometres. */
static fly_vec3 film_reflectance(float film_ior, float base_ior, float thickness)
{
    enum { SAMPLES = 3 };
    const float outer = (1.0f - film_ior) / (1.0f + film_ior), inner = (film_ior - base_ior) / (film_ior + base_ior);
    float bands[3] = {0};
    for (int k = 0; k < 3 * SAMPLES; k++) {
        const float wavelength = 640.0f - 26.0f * (float)k;
        const float interference = 2.0f * outer * inner * cosf(4.0f * FLY_PI * film_ior * thickness / wavelength);
        bands[k / SAMPLES] += (outer * outer + inner * inner + interference) /
                              (1.0f + outer * outer * inner * inner + interference) / SAMPLES;
    }
    return fly_load3(bands);
}

/* The film's colour does not change with the angle here. It is taken at all because it may be the only gloss of a
 * coated lens, whose own index is 1. Solid glass must keep its index, to refract. Returns whether it is drawn. */
static bool read_film(const json_t *json, fly_model_material *material)
{
    const json_t *film = gltf_extension(json, "KHR_materials_iridescence");
    fly_material *factors = &material->factors;
    const float strength = share(film, "iridescenceFactor", 0), ior = factors->ior;
    if (strength == 0.0f || ior == 0.0f || json_object_get(film, "iridescenceTexture") ||
        json_object_get(film, "iridescenceThicknessTexture") || material->thickness > 0.0f ||
        factors->metallic == 1.0f) {
        return false;
    }
    const fly_vec3 bare = fly_scale(fly_add(factors->specular_offset, fly_splat(1.0f)), powf((ior - 1) / (ior + 1), 2));
    const fly_vec3 coated = film_reflectance(bounded(film, "iridescenceIor", 1.3, 1.0f, 10.0f), ior,
                                             bounded(film, "iridescenceThicknessMaximum", 400, 0.0f, 1e4f));
    factors->ior = 1.5f; /* whose reflectance is 0.04 */
    factors->specular_offset = fly_sub(fly_scale(fly_mix(bare, coated, strength), 1.0f / 0.04f), fly_splat(1.0f));
    return true;
}

bool gltf_read_material(gltf_reader *gltf, const json_t *index, guint *number)
{
    json_t *json = gltf_item(gltf, "materials", index);
    if (json && !gltf_cached(gltf, json)) {
        fly_model_material material = fly_default_material();
        material.number_in_file = (size_t)json_number_value(index) + 1;
        bool has_film = false;
        read_reflectance(gltf, json, &material);
        if (!gltf_extension(json, "KHR_materials_unlit")) {
            read_layers(gltf, json, &material);
            read_glass(gltf, json, &material);
            has_film = read_film(json, &material);
            material.maps[FLY_OCCLUSION_MAP] = read_map(gltf, json, "occlusionTexture");
            material.occlusion_strength = share(json_object_get(json, "occlusionTexture"), "strength", 1);
        }
        const char *mode = gltf_text(json, "alphaMode");
        material.alpha_mode = g_strcmp0(mode, "MASK") == 0    ? FLY_MASKED
                              : g_strcmp0(mode, "BLEND") == 0 ? FLY_BLENDED
                                                              : FLY_OPAQUE;
        material.alpha_cutoff = share(json, "alphaCutoff", 0.5);
        material.maps[FLY_NORMAL_MAP] = read_map(gltf, json, "normalTexture");
        material.normal_scale = bounded(json_object_get(json, "normalTexture"), "scale", 1, -100.0f, 100.0f);
        material.maps[FLY_EMISSION_MAP] = read_map(gltf, json, "emissiveTexture");
        bool map_is_lost = json_object_get(json, "emissiveTexture") && !material.maps[FLY_EMISSION_MAP].texture;
        float strength =
            (float)gltf_number(gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
        material.factors.emission =
            fly_scale(gltf_color(json, "emissiveFactor", 0.0f), map_is_lost ? 0.0f : fly_clampf(strength, 0.0f, 1e4f));
        gltf_note_material(gltf, json, has_film);
        gltf_cache(gltf, json, fly_model_add_material(gltf->model, material), 1);
    }
    *number = json ? gltf_cached(gltf, json)->first : 0;
    return json != NULL;
}
