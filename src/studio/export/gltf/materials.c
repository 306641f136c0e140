/* Writes a model's materials and textures. */
#include "core/shading/reflectance.h"
#include "studio/export/gltf/writer.h"
#include "studio/io/vips.h"

static int remember(gltf_writer *out, const char *key, int index)
{
    g_hash_table_insert(out->made, g_strdup(key), g_memdup2(&index, sizeof index));
    return index;
}

/* glTF keeps alpha in the colour map. */
static int add_image(gltf_writer *out, const fly_texture *texture, const fly_texture *alpha)
{
    g_autofree char *key = g_strdup_printf("image %p %p", (const void *)texture, (const void *)alpha);
    const int *known = g_hash_table_lookup(out->made, key);
    if (known) {
        return *known;
    }
    const struct fly_texture_level *level = (texture ? texture : alpha)->levels;
    const size_t count = (size_t)level->width * (size_t)level->height;
    g_autofree uint8_t *texels = g_memdup2(level->texels, 4 * count);
    for (size_t i = 0; alpha && i < count; i++) {
        const size_t row = i / (size_t)level->width;
        float rgba[4];
        fly_texture_sample(alpha, (fly_wrap[]){FLY_REPEAT, FLY_REPEAT},
                           (float[]){((float)(i % (size_t)level->width) + 0.5f) / (float)level->width,
                                     ((float)row + 0.5f) / (float)level->height},
                           0.0f, rgba);
        memset(texels + 4 * i, UINT8_MAX, texture ? 0 : 3);
        texels[4 * i + 3] = (uint8_t)lroundf(UINT8_MAX * rgba[alpha->has_alpha ? 3 : 0]);
    }
    g_autoptr(fly_image) whole =
        fly_vips()->image_new_from_memory(texels, 4 * count, level->width, level->height, 4, VIPS_FORMAT_UCHAR),
                         kept = NULL;
    g_autofree void *bytes = NULL;
    size_t size;
    if (!whole || fly_vips()->extract_band(whole, &kept, 0, "n", alpha || texture->has_alpha ? 4 : 3, NULL) ||
        fly_vips()->pngsave_buffer(kept, &bytes, &size, "compression", 3, "filter", VIPS_FOREIGN_PNG_FILTER_SUB,
                                   "strip", TRUE, NULL)) {
        g_error("cannot encode a texture");
    }
    return remember(
        out, key,
        gltf_add(out, "images",
                 json_pack("{si ss}", "bufferView", gltf_add_view(out, bytes, size, 0), "mimeType", "image/png")));
}

static json_t *describe_map(gltf_writer *out, const fly_model_material *material, fly_map_slot slot,
                            const fly_shape *shape)
{
    static const int wraps[] = {[FLY_REPEAT] = 10497, [FLY_CLAMP] = 33071, [FLY_MIRROR] = 33648};
    const fly_texture *alpha = slot == FLY_COLOR_MAP ? material->maps[FLY_ALPHA_MAP].texture : NULL;
    const fly_map *map = &material->maps[material->maps[slot].texture || !alpha ? slot : FLY_ALPHA_MAP];
    if (!map->texture || !shape || !shape->uvs[map->uv_set] || !shape->uvs[0]) {
        return NULL;
    }
    const int sampler = gltf_add(out, "samplers",
                                 json_pack("{si si so*}", "wrapS", wraps[map->wrap[0]], "wrapT", wraps[map->wrap[1]],
                                           "magFilter", map->is_nearest ? json_integer(9728) : NULL));
    json_t *use = json_pack("{si si}", "index",
                            gltf_add(out, "textures",
                                     json_pack("{si si}", "source", add_image(out, material->maps[slot].texture, alpha),
                                               "sampler", sampler)),
                            "texCoord", map->uv_set);
    const float(*rows)[3] = map->transform, angle = atan2f(-rows[1][0], rows[0][0]),
          scale[2] = {hypotf(rows[0][0], rows[1][0]), rows[0][1] * sinf(angle) + rows[1][1] * cosf(angle)};
    if (angle != 0.0f || scale[0] != 1.0f || scale[1] != 1.0f || rows[0][2] != 0.0f || rows[1][2] != 0.0f) {
        gltf_use(out, "KHR_texture_transform");
        json_object_set_new(gltf_object(use, "extensions"), "KHR_texture_transform",
                            json_pack("{s[ff] sf so}", "offset", rows[0][2], rows[1][2], "rotation", angle, "scale",
                                      gltf_floats(scale, 2)));
    }
    return use;
}

/* Takes the value, which may be NULL for none. */
static void extend(gltf_writer *out, json_t *json, const char *name, const char *key, json_t *value)
{
    if (value) {
        gltf_use(out, name);
        json_object_set_new(gltf_object(gltf_object(json, "extensions"), name), key, value);
    }
}

static json_t *number_unless(float value, float fallback)
{
    return value != fallback ? fly_json_float(value) : NULL;
}

static json_t *color_unless(fly_vec3 color, float fallback)
{
    return color.x != fallback || color.y != fallback || color.z != fallback ? fly_json_vec3(color) : NULL;
}

static json_t *with_number(json_t *use, const char *key, float value)
{
    json_object_set_new(use, key, fly_json_float(value));
    return use;
}

static void add_extensions(gltf_writer *out, json_t *json, const fly_model_material *material, const fly_shape *mapped)
{
    const fly_material *factors = &material->factors;
#define MAP(slot) describe_map(out, material, slot, mapped)
    const char *name = "KHR_materials_specular";
    extend(out, json, name, "specularFactor", number_unless(factors->specular, 1.0f));
    extend(out, json, name, "specularTexture", MAP(FLY_SPECULAR_MAP));
    extend(out, json, name, "specularColorFactor",
           color_unless(fly_add(factors->specular_offset, fly_splat(1.0f)), 1.0f));
    extend(out, json, name, "specularColorTexture", MAP(FLY_SPECULAR_COLOR_MAP));
    extend(out, json, "KHR_materials_ior", "ior",
           number_unless(factors->ior < FLY_INFINITE_IOR ? fly_ior_of(factors) : 0.0f, 1.5f));
    name = "KHR_materials_clearcoat";
    extend(out, json, name, "clearcoatFactor", number_unless(factors->clearcoat, 0.0f));
    extend(out, json, name, "clearcoatTexture", MAP(FLY_CLEARCOAT_MAP));
    extend(out, json, name, "clearcoatRoughnessFactor", number_unless(factors->clearcoat_roughness, 0.0f));
    extend(out, json, name, "clearcoatRoughnessTexture", MAP(FLY_CLEARCOAT_ROUGHNESS_MAP));
    extend(out, json, name, "clearcoatNormalTexture",
           with_number(MAP(FLY_CLEARCOAT_NORMAL_MAP), "scale", material->clearcoat_normal_scale));
    name = "KHR_materials_sheen";
    extend(out, json, name, "sheenColorFactor", color_unless(factors->sheen, 0.0f));
    extend(out, json, name, "sheenColorTexture", MAP(FLY_SHEEN_MAP));
    extend(out, json, name, "sheenRoughnessFactor", number_unless(factors->sheen_roughness, 0.0f));
    extend(out, json, name, "sheenRoughnessTexture", MAP(FLY_SHEEN_ROUGHNESS_MAP));
    if (factors->transmission > 0.0f) {
        name = "KHR_materials_transmission";
        extend(out, json, name, "transmissionFactor", fly_json_float(factors->transmission));
        extend(out, json, name, "transmissionTexture", MAP(FLY_TRANSMISSION_MAP));
        name = "KHR_materials_volume";
        extend(out, json, name, "thicknessFactor", number_unless(material->thickness, 0.0f));
        extend(out, json, name, "thicknessTexture", MAP(FLY_THICKNESS_MAP));
        extend(out, json, name, "attenuationColor", color_unless(material->attenuation_color, 1.0f));
        extend(out, json, name, "attenuationDistance", number_unless(material->attenuation_distance, INFINITY));
    }
    json_object_set_new(json, "occlusionTexture",
                        with_number(MAP(FLY_OCCLUSION_MAP), "strength", material->occlusion_strength));
#undef MAP
}

/* What a lit and an unlit material share. */
static json_t *describe_base(gltf_writer *out, const fly_model_material *material, const fly_shape *shape, bool is_clay)
{
    const fly_material *factors = &material->factors;
    const fly_vec3 color = fly_min3(fly_max3(factors->color, fly_splat(0.0f)), fly_splat(1.0f));
    return json_pack("{s{so so so so*} ss* so* sb}", "pbrMetallicRoughness", "baseColorFactor",
                     gltf_floats((float[]){color.x, color.y, color.z, material->alpha}, 4), "metallicFactor",
                     fly_json_float(factors->metallic), "roughnessFactor", fly_json_float(factors->roughness),
                     "baseColorTexture", describe_map(out, material, FLY_COLOR_MAP, is_clay ? NULL : shape),
                     "alphaMode",
                     material->alpha_mode == FLY_MASKED    ? "MASK"
                     : material->alpha_mode == FLY_BLENDED ? "BLEND"
                                                           : NULL,
                     "alphaCutoff", material->alpha_mode == FLY_MASKED ? fly_json_float(material->alpha_cutoff) : NULL,
                     "doubleSided", !shape || shape->sides == FLY_TWO_SIDED);
}

/* The extension's own advice, for a viewer that lacks it, is a rough non-metal. */
int gltf_add_unlit_material(gltf_writer *out, const fly_model_material *material, const fly_shape *shape, bool is_clay)
{
    fly_model_material rough = *material;
    rough.factors.metallic = 0.0f, rough.factors.roughness = 1.0f;
    json_t *json = describe_base(out, &rough, shape, is_clay);
    gltf_use(out, "KHR_materials_unlit");
    gltf_object(gltf_object(json, "extensions"), "KHR_materials_unlit");
    return gltf_add(out, "materials", json);
}

void gltf_write_dulling(json_t *json, const fly_model_material *material)
{
    if (json && material->is_dulled) {
        json_t *pbr = gltf_object(json, "pbrMetallicRoughness");
        json_object_set_new(pbr, "metallicFactor", fly_json_float(material->factors.metallic));
        json_object_set_new(pbr, "roughnessFactor", fly_json_float(material->factors.roughness));
        json_object_set_new(gltf_object(pbr, "extras"), GLTF_MARK,
                            json_pack("{so so}", "metallicFactor", fly_json_float(material->own_metallic),
                                      "roughnessFactor", fly_json_float(material->own_roughness)));
    }
}

int gltf_add_material(gltf_writer *out, const fly_model_material *material, const fly_shape *shape, bool is_clay)
{
    const bool is_two_sided = !shape || shape->sides == FLY_TWO_SIDED;
    g_autofree char *key = g_strdup_printf("material %p %d%d%d", (const void *)material, shape && shape->uvs[0],
                                           shape && shape->uvs[1], is_two_sided);
    const int *known = shape ? g_hash_table_lookup(out->made, key) : NULL;
    if (known) {
        return *known;
    }
    const fly_material *factors = &material->factors;
    const fly_shape *mapped = is_clay ? NULL : shape;
    const float strength = fly_maxf(fly_largest(factors->emission), 1.0f);
    json_t *json = describe_base(out, material, shape, is_clay);
    json_object_set_new(gltf_object(json, "pbrMetallicRoughness"), "metallicRoughnessTexture",
                        describe_map(out, material, FLY_METAL_MAP, mapped));
    json_object_set_new(
        json, "normalTexture",
        with_number(describe_map(out, material, FLY_NORMAL_MAP, mapped), "scale", material->normal_scale));
    json_object_set_new(json, "emissiveTexture", describe_map(out, material, FLY_EMISSION_MAP, mapped));
    json_object_set_new(json, "emissiveFactor", fly_json_vec3(fly_scale(factors->emission, 1.0f / strength)));
    add_extensions(out, json, material, mapped);
    gltf_write_dulling(json, material);
    extend(out, json, "KHR_materials_emissive_strength", "emissiveStrength", number_unless(strength, 1.0f));
    return remember(out, key, gltf_add(out, "materials", json));
}
