#include "core/surface/material_facts.h"

#include "core/shading/reflectance.h"

#define GLOSSY_ROUGHNESS 0.3f
#define DULL_ROUGHNESS 0.75f

void fly_cover_with_glass(const fly_scan *scan, fly_pixel pixel, fly_point *point)
{
    uint64_t *glass = scan->canvases[0].glass;
    const int index = pixel.y * scan->view.width + pixel.x;
    if (!glass || glass[index] >= scan->pixels[index]) {
        return;
    }
    fly_scan outer = *scan;
    outer.pixels = glass;
    fly_vec3 to_eye, smooth_normal;
    const fly_point pane = fly_scan_point(&outer, pixel.x, pixel.y, &to_eye, &smooth_normal);
    point->clearcoat_normal = pane.normal;
    point->material.clearcoat = 1.0f;
    point->material.clearcoat_roughness = pane.material.roughness;
}

static float gloss_of(float roughness)
{
    return fly_clampf((DULL_ROUGHNESS - roughness) / (DULL_ROUGHNESS - GLOSSY_ROUGHNESS), 0.0f, 1.0f);
}

static float albedo_contrast(const fly_scan *scan, const fly_tile *tile)
{
    float least = INFINITY, most = 0.0f;
    for (size_t k = 0; k < FLY_COUNT(tile->pixels); k++) {
        fly_vec3 to_eye, smooth_normal;
        const fly_point point = fly_scan_point(scan, tile->pixels[k].x, tile->pixels[k].y, &to_eye, &smooth_normal);
        const float lightness = 0.01f * fly_lightness_of(fly_luminance(point.material.color));
        least = fly_minf(least, lightness), most = fly_maxf(most, lightness);
    }
    return most - least;
}

void fly_describe_material(const fly_surface *surface, const fly_scan *scan, const fly_tile *tile,
                           const fly_material *material, size_t index)
{
    const float color = fly_luminance(material->color), plain = 1.0f - material->metallic;
    const float specular = plain * fly_luminance(fly_reflectance_of(material)) + material->metallic * color;
    const float coat = 0.04f * material->clearcoat, diffuse = plain * (1.0f - material->transmission) * color;
    const float base_gloss = specular > 0.0f ? gloss_of(material->roughness) : 0.0f,
                coat_gloss = gloss_of(material->clearcoat_roughness);
    fly_surface_fact(surface, FLY_TERM_GLOSS)[index] = fly_maxf(base_gloss, material->clearcoat * coat_gloss);
    fly_surface_fact(surface, FLY_TERM_METAL)[index] = material->metallic;
    fly_surface_fact(surface, FLY_TERM_GLASS)[index] = plain * material->transmission;
    fly_surface_fact(surface, FLY_TERM_MIRROR)[index] =
        (specular * base_gloss + coat * coat_gloss) / (specular + coat + diffuse + 1e-6f);
    fly_surface_fact(surface, FLY_TERM_ALBEDO_CONTRAST)[index] =
        surface->sampling.with_albedo_contrast ? albedo_contrast(scan, tile) : 0.0f;
}
