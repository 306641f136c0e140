#include "core/rig/host.h"

#include "core/base/error.h"
#include "core/base/vec.h"

#define HEADLIGHT_TO_AMBIENT 1.3f /* a rounded subject takes in less of the first */
#define HARD_DEGREES 0.3f
#define FAR_RADII 50.0f
#define LUMENS_PER_WATT 683.0f
#define BLENDER_WORLD 0.0509f
#define GODOT_CLEAR_COLOR 0.0732f /* which lights a scene that has no environment */

enum {
    RASTER = FLY_LACKS_OCCLUSION | FLY_LACKS_AREAS | FLY_LACKS_NEAR_LIGHTS,
    TRACED = FLY_LACKS_SHADOWLESS | FLY_LACKS_PLAIN_LIGHT,
    GLTF = RASTER | FLY_LACKS_AMBIENT | FLY_LACKS_SOFTNESS | FLY_LACKS_CHANGING_COLOR,
};

#define BLENDER_LIMITS "in Blender every light casts shadows, and a ring is a disc"
#define GLTF_LIMITS "glTF has no ambient light (a light from the camera stands in), no area lights and no softness"

/* From each tool's source. The tests of hosts confirm all by rendering, but for Unity. */
static const fly_host hosts[] = {
    {"firefly", FLY_TONE_FIGURE, 0, 1.0f, 1.0f, FLY_INVERSE_SQUARE, ""},
    {"gltf-three", FLY_TONE_SRGB, GLTF | FLY_LACKS_SHADOWS | FLY_LACKS_DIMMING, FLY_PI, FLY_PI, FLY_INVERSE_SQUARE,
     GLTF_LIMITS "; three.js imports lights without shadows"},
    {"gltf-blender", FLY_TONE_AGX, (GLTF & ~FLY_LACKS_OCCLUSION) | TRACED | FLY_LACKS_DECODERS,
     (LUMENS_PER_WATT * FLY_PI), (LUMENS_PER_WATT * FLY_PI), FLY_INVERSE_SQUARE,
     GLTF_LIMITS "; in Blender every light casts shadows"},
    {"gltf-unity", FLY_TONE_SRGB, GLTF | FLY_LACKS_SHADOWS | FLY_LACKS_DECODERS | FLY_LACKS_DIMMING, FLY_PI, FLY_PI,
     FLY_BY_RANGE, GLTF_LIMITS "; Unity imports lights without shadows, and under URP they arrive pi times as strong"},
    {"gltf-godot", FLY_TONE_SRGB, GLTF | FLY_LACKS_SHADOWS | FLY_LACKS_DECODERS, 1.0f, 1.0f, FLY_INVERSE_SQUARE,
     GLTF_LIMITS "; Godot imports lights without shadows"},
    {"hdr", FLY_TONE_SRGB, TRACED | FLY_LACKS_NEAR_LIGHTS, 1.0f, 1.0f, FLY_NO_FALLOFF,
     "an environment's lights are infinitely far, and all cast shadows"},
    {"pymol", FLY_TONE_DISPLAY,
     RASTER | FLY_LACKS_SHADOWLESS | FLY_LACKS_SOFTNESS | FLY_LACKS_CHANGING_COLOR | FLY_LACKS_COLOR |
         FLY_LACKS_STRENGTHS,
     1.0f, 1.0f, FLY_NO_FALLOFF,
     "PyMOL's lights are white, hard, directional and equally strong; it has no ambient occlusion, and shadows only "
     "under ray"},
    {"vtk", FLY_TONE_DISPLAY, RASTER | FLY_LACKS_AMBIENT | FLY_LACKS_SHADOWS | FLY_LACKS_SOFTNESS, 1.0f, 1.0f,
     FLY_NO_FALLOFF, "VTK has no ambient light (a light from the camera stands in), and by default no shadows"},
    {"vtk-shadows", FLY_TONE_DISPLAY, FLY_LACKS_AREAS | FLY_LACKS_NEAR_LIGHTS | FLY_LACKS_SOFTNESS, 1.0f, 1.0f,
     FLY_NO_FALLOFF, "VTK's shadows are hard, and a few lights that cast them stand in for ambient light"},
    {"blender", FLY_TONE_AGX, FLY_LACKS_SHADOWLESS, FLY_PI, (4.0f * FLY_PI * FLY_PI), FLY_INVERSE_SQUARE,
     BLENDER_LIMITS},
    {"eevee", FLY_TONE_AGX, FLY_LACKS_SHADOWLESS | FLY_LACKS_OCCLUSION, FLY_PI, (4.0f * FLY_PI * FLY_PI),
     FLY_INVERSE_SQUARE, BLENDER_LIMITS "; by default Eevee has no ambient occlusion"},
    {"cycles", FLY_TONE_AGX, TRACED, FLY_PI, (4.0f * FLY_PI * FLY_PI), FLY_INVERSE_SQUARE, BLENDER_LIMITS},
    {"three", FLY_TONE_SRGB, RASTER, FLY_PI, FLY_PI, FLY_INVERSE_SQUARE,
     "three.js has no ambient occlusion, and no area lights that cast shadows"},
    {"unity", FLY_TONE_SRGB, RASTER, 1.0f, 1.0f, FLY_BY_RANGE, "Unity has no live area lights or ambient occlusion"},
    {"unity-urp", FLY_TONE_SRGB, RASTER | FLY_LACKS_SECOND_SUN, 1.0f, 1.0f, FLY_INVERSE_SQUARE,
     "Unity has no live area lights or ambient occlusion, and under URP one directional light casts shadows"},
};

const fly_host *fly_host_find(const char *name, fly_error *error)
{
    const char *names[FLY_COUNT(hosts) + 1] = {0};
    for (size_t i = 0; i < FLY_COUNT(hosts); i++) {
        names[i] = hosts[i].name;
    }
    const int index = fly_find_name(names, name, "host", error);
    return index < 0 ? NULL : &hosts[index];
}

float fly_host_sky(const fly_host *host)
{
    return host == fly_host_find("gltf-blender", NULL) ? BLENDER_WORLD
           : host == fly_host_find("gltf-godot", NULL) ? GODOT_CLEAR_COLOR
                                                       : 0.0f;
}

float fly_host_intensity(const fly_host *host, fly_light_type type, float value, float distance, float range)
{
    if (type == FLY_LIGHT_DIRECTIONAL || type == FLY_LIGHT_AMBIENT) {
        return value * host->unit;
    }
    const float share = distance / range, undone[] = {[FLY_INVERSE_SQUARE] = distance * distance,
                                                      [FLY_INVERSE_DISTANCE] = distance,
                                                      [FLY_BY_RANGE] = 1.0f + 25.0f * share * share,
                                                      [FLY_NO_FALLOFF] = 1.0f};
    return value * host->near_unit * undone[host->falloff];
}

/* Gives every key of the track the mean colour, at its own luminance. A track that then holds still is dropped. */
static void keep_only_strengths(fly_light *light, bool is_white)
{
    fly_track *track = &light->colors;
    fly_vec3 mean = fly_splat(0.0f);
    for (int k = 0; k < track->count; k++) {
        mean = fly_along(mean, track->values[k], 1.0f / (float)track->count);
    }
    const float luminance = fly_maxf(fly_luminance(mean), 1e-30f);
    bool changes = false;
    for (int k = 0; k < track->count; k++) {
        const float gain = fly_luminance(track->values[k]) / luminance;
        changes |= fabsf(gain - 1.0f) > 0.005f;
        track->values[k] = is_white ? fly_splat(gain) : fly_scale(mean, gain);
    }
    light->color = mean;
    track->count = changes ? track->count : 0;
}

static void limit_color(unsigned lacks, fly_light *light)
{
    if (lacks & (FLY_LACKS_CHANGING_COLOR | FLY_LACKS_COLOR) && light->colors.count > 0) {
        keep_only_strengths(light, (lacks & FLY_LACKS_COLOR) != 0);
    }
    if (lacks & FLY_LACKS_COLOR) {
        light->intensity *= fly_luminance(light->color);
        light->color = fly_splat(1.0f);
    }
}

static void limit_kind(unsigned lacks, fly_light *light)
{
    if (lacks & FLY_LACKS_AMBIENT && light->type == FLY_LIGHT_AMBIENT) {
        *light = (fly_light){.role = FLY_EXTRA,
                             .position = {0.0f, 0.0f, 1.0f},
                             .color = light->color,
                             .intensity = HEADLIGHT_TO_AMBIENT * light->intensity};
    }
    /* From afar, a ring is taken for a disc, and a reflector would catch nothing. */
    const bool is_panel = light->area != FLY_RING && light->area != FLY_REFLECTOR;
    if (lacks & (FLY_LACKS_AREAS | (is_panel ? 0 : FLY_LACKS_NEAR_LIGHTS)) && light->type == FLY_LIGHT_AREA) {
        light->type = FLY_LIGHT_POINT;
        light->aspect = light->feather = light->grade = light->opacity = 0.0f;
    }
    if (lacks & FLY_LACKS_AREAS && light->type == FLY_LIGHT_AMBIENT) { /* its mean stands in */
        *light = (fly_light){light->role,
                             light->type,
                             .color = light->color,
                             .colors = light->colors,
                             .reach = light->reach,
                             .bounces = light->bounces,
                             .intensity = light->intensity * (1.0f + 0.25f * (light->above + light->below))};
    }
    if (lacks & FLY_LACKS_NEAR_LIGHTS && light->type == FLY_LIGHT_AREA && light->frame != FLY_FRAME_WORLD) {
        light->position = fly_scale(fly_unit(light->position), FAR_RADII);
        for (int k = 0; k < light->path.count; k++) {
            light->path.values[k] = fly_scale(fly_unit(light->path.values[k]), FAR_RADII);
        }
    }
    if (lacks & FLY_LACKS_NEAR_LIGHTS && light->type == FLY_LIGHT_POINT && light->frame != FLY_FRAME_WORLD) {
        light->type = FLY_LIGHT_DIRECTIONAL;
    }
}

size_t fly_host_limit(unsigned lacks, fly_light *lights, size_t count)
{
    for (fly_light *light = lights; lacks && light < lights + count; light++) {
        limit_color(lacks, light);
        limit_kind(lacks, light);
        light->casts_shadows = light->type != FLY_LIGHT_AMBIENT && !(lacks & FLY_LACKS_SHADOWS) &&
                               (light->casts_shadows || lacks & FLY_LACKS_SHADOWLESS);
        light->casts_shadows &=
            !(lacks & FLY_LACKS_SECOND_SUN) || light->type != FLY_LIGHT_DIRECTIONAL || light->role == FLY_KEY;
        light->size_degrees = lacks & FLY_LACKS_SOFTNESS ? HARD_DEGREES : light->size_degrees;
        light->bounces |= (lacks & FLY_LACKS_PLAIN_LIGHT) != 0;
        light->reach = light->casts_shadows ? 0.0f : lacks & FLY_LACKS_OCCLUSION ? FLY_NO_REACH : light->reach;
    }
    /* A rig has one headlight at most. */
    fly_light *last = lights + (count > 0 ? count - 1 : 0);
    if (lacks & FLY_LACKS_AMBIENT && count > 1 && last->role == FLY_EXTRA && last[-1].role == FLY_EXTRA &&
        last->type == last[-1].type && fly_distance(last->position, last[-1].position) == 0.0f) {
        last[-1].intensity += last->intensity;
        count--;
    }
    return count;
}
