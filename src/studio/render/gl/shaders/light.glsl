// Lights, their depth maps, and the surface buffers that they fall on.
struct Light {
    vec4 position; // w: fly_light_type
    vec4 power;    // w: spread
    vec4 aim;      // w: the radius of a light that is near
    vec4 cone;     // its two cosines; 1 if it is on the cast, and on the level
    ivec4 maps;    // the first and how many; for a candidate, its first row; 1 if its light bounces, plus 2 if it is in the surround
};

// As the Eye that it was drawn from. Its range ends with the room for a shadow's edge, and for the mesh's own error.
struct Map {
    vec4 eye, right, down, ahead, range, shift;
};

layout(std140) uniform Lights {
    Light lights[MOST_LIGHTS];
    Map maps[MOST_MAPS];
};
uniform int light_count, tone;
uniform sampler2DArray depth_maps;
uniform float map_side;
uniform sampler2D shapes, colors, parameters, emissions, transmittances, sheens, reflectances, clearcoats, ambient_occlusion;
uniform bool has_layers, has_surround;
uniform vec3 sky_slope; // with the next, fly_sky_shape
uniform mat3 sky_bend;

#define DIRECTIONAL 0.0
#define SPOT 2.0
#define AMBIENT 3.0

vec3 direction_to(int i, vec3 position) {
    return lights[i].position.w == DIRECTIONAL ? lights[i].position.xyz : lights[i].position.xyz - position;
}

// One of a cube's six, or the first of two if the place lies within it.
int map_for(int i, vec3 position) {
    int first = lights[i].maps.x;
    vec3 offset = position - maps[first].eye.xyz, size = abs(offset);
    if (lights[i].maps.y == 6) {
        int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        return first + 2 * axis + int(offset[axis] < 0.0);
    }
    float bound = 0.93 * maps[first].right.w * (maps[first].eye.w > 0.0 ? dot(offset, maps[first].ahead.xyz) : 1.0);
    return first + int(lights[i].maps.y == 2 && max(abs(dot(offset, maps[first].right.xyz)), abs(dot(offset, maps[first].down.xyz))) > bound);
}

// A place as a depth map has it. Its bias is in texels.
struct Receiver {
    vec3 place;   // in the map, and its layer
    float depth;  // less the bias
    float scale;  // from lengths there to the map's
    vec2 slope;   // of the surface's depth
    vec4 decoder; // near, far, 1 in perspective, and how far to look for what blocks the light
};

Receiver receiver_of(int i, vec3 position, vec3 normal, float bias) {
    int layer = map_for(i, position);
    Map map = maps[layer];
    vec3 offset = position - map.eye.xyz;
    float width = 2.0 * map.right.w * (map.eye.w > 0.0 ? dot(offset, map.ahead.xyz) : 1.0), texel = width / map_side;
    offset += normal * (bias * texel + map.range.w);
    float depth = dot(offset, map.ahead.xyz);
    width = 2.0 * map.right.w * (map.eye.w > 0.0 ? depth : 1.0);
    vec2 slope = vec2(dot(normal, map.right.xyz), dot(normal, map.down.xyz)) / max(-dot(normal, map.eye.w > 0.0 ? offset / depth : map.ahead.xyz), 0.15);
    return Receiver(vec3(0.5 + vec2(dot(offset, map.right.xyz), dot(offset, map.down.xyz)) / width, layer), depth - 0.4 * bias * texel, 1.0 / width, slope,
                    vec4(map.range.xy, map.eye.w, map.range.z));
}

// How far before the surface's own plane something lies, this far aside. Below 0 for nothing.
float gap_at(Receiver at, vec2 aside) {
    float stored = texture(depth_maps, at.place + vec3(aside * at.scale, 0.0)).r, near = at.decoder.x, far = at.decoder.y;
    float depth = at.decoder.z > 0.0 ? near * far / (far - stored * (far - near)) : mix(near, far, stored);
    return stored < 1.0 ? at.depth + min(dot(at.slope, aside), 0.0) - depth : -1.0;
}

// As a lane of fly_sample_block.
struct ShadowLookup {
    vec3 normal, to_eye, diffuse, specular;
    float edge_on, roughness, ambient_occlusion;
    bool is_level;
    vec3 sheen, clearcoat_normal;
    float sheen_roughness, clearcoat, clearcoat_roughness, occlusion;
};

vec3 figure_inverse(vec3 color) {
    return vec3(fly_figure_inverse(color.r), fly_figure_inverse(color.g), fly_figure_inverse(color.b));
}

ShadowLookup shadow_lookup(ivec2 pixel, vec3 position, vec3 normal, float open) {
    vec4 color = texelFetch(colors, pixel, 0), parameter = texelFetch(parameters, pixel, 0);
    vec3 albedo = tone == FLY_TONE_DISPLAY ? pow(color.rgb, vec3(2.0 / 2.2)) : color.rgb * color.rgb;
    vec3 reflectance = vec3(0.16 * parameter.y);
    float base = 1.0;
    ShadowLookup lookup = ShadowLookup(normal, to_eye_from(position), vec3(0.0), vec3(0.0), 0.0, parameter.x, open, parameter.z > 0.5, vec3(0.0), normal, 1.0, 0.0, 1.0, 0.0);
    for (bool needs = has_layers; needs; needs = false) { // a software driver would not skip an if
        vec4 sheen = texelFetch(sheens, pixel, 0), stored = texelFetch(reflectances, pixel, 0), coat = texelFetch(clearcoats, pixel, 0);
        vec3 outer = vec3(2.0 * coat.zw - 1.0, 1.0 - dot(abs(2.0 * coat.zw - 1.0), vec2(1.0)));
        outer.xy -= max(-outer.z, 0.0) * (2.0 * step(0.0, outer.xy) - 1.0);
        reflectance = stored.rgb * stored.rgb;
        lookup.occlusion = stored.a;
        lookup.clearcoat_normal = normalize(outer);
        lookup.clearcoat = fly_clearcoat_share(coat.x, abs(dot(lookup.clearcoat_normal, lookup.to_eye)));
        lookup.clearcoat_roughness = coat.y;
        lookup.sheen = sheen.rgb * sheen.rgb * (1.0 - lookup.clearcoat);
        lookup.sheen_roughness = max(sheen.a, FLY_LEAST_SHEEN_ROUGHNESS);
        base -= lookup.clearcoat + fly_peak_of(lookup.sheen) * fly_sheen_albedo(max(dot(normal, lookup.to_eye), 0.0), lookup.sheen_roughness);
    }
    if (tone == FLY_TONE_FAITHFUL) {
        albedo = figure_inverse(albedo);
        float sum = albedo.r + albedo.g + albedo.b, sheen = fly_luma(reflectance.r, reflectance.g, reflectance.b) * (1.0 - color.a);
        albedo = vec3(fly_faithful_albedo(albedo.r, sum, sheen), fly_faithful_albedo(albedo.g, sum, sheen), fly_faithful_albedo(albedo.b, sum, sheen));
    }
    lookup.diffuse = base * albedo * (1.0 - color.a) * (1.0 - fly_peak_of(reflectance));
    lookup.specular = base * mix(reflectance, albedo, color.a);
    lookup.edge_on = base * mix(4.0 * parameter.y, 1.0, color.a);
    return lookup;
}

vec3 specular_albedo(ShadowLookup lookup) {
    float nv = max(dot(lookup.normal, lookup.to_eye), 0.0);
    return vec3(fly_specular_albedo(lookup.specular.r, lookup.edge_on, nv, lookup.roughness), fly_specular_albedo(lookup.specular.g, lookup.edge_on, nv, lookup.roughness),
                fly_specular_albedo(lookup.specular.b, lookup.edge_on, nv, lookup.roughness));
}

// The share of a lobe that a light gives. The rest is mirrored from the surround.
float lobe_left(bool is_in_surround, float roughness) {
    return has_surround && is_in_surround ? 1.0 - fly_surround_share(roughness) : 1.0;
}

float sky_facing(vec3 normal) {
    return fly_sky_matte(dot(normal, sky_slope), dot(normal, sky_bend * normal));
}

vec3 reflected_ambient(ShadowLookup lookup) {
    vec3 matte = lookup.diffuse, glossy = specular_albedo(lookup) * lobe_left(true, lookup.roughness) + lookup.clearcoat * lobe_left(true, lookup.clearcoat_roughness);
    for (bool needs = has_layers; needs; needs = false) {
        matte += lookup.sheen * fly_sheen_albedo(max(dot(lookup.normal, lookup.to_eye), 0.0), lookup.sheen_roughness);
    }
    float open = min(lookup.ambient_occlusion, 1.0 - lookup.occlusion), facing = sky_facing(lookup.normal), behind = sky_facing(fly_mirrored(lookup.normal, lookup.to_eye));
    return vec3(fly_graded_ambient(matte.r, glossy.r, facing, behind, open), fly_graded_ambient(matte.g, glossy.g, facing, behind, open), fly_graded_ambient(matte.b, glossy.b, facing, behind, open));
}

vec3 bounced(ShadowLookup lookup, float lv) {
    float caught = fly_caught(lv);
    return vec3(fly_bounced(lookup.diffuse.r, lookup.ambient_occlusion, caught), fly_bounced(lookup.diffuse.g, lookup.ambient_occlusion, caught), fly_bounced(lookup.diffuse.b, lookup.ambient_occlusion, caught));
}

// What a white surface shows of it without shadows.
float arriving(int i, vec3 position, vec3 normal) {
    vec3 way = direction_to(i, position), to_light = normalize(way);
    float inside = lights[i].position.w == SPOT ? clamp((-dot(to_light, lights[i].aim.xyz) - lights[i].cone.y) / (lights[i].cone.x - lights[i].cone.y), 0.0, 1.0) : 1.0;
    return inside * inside * max(dot(normal, to_light), 0.0) / dot(way, way);
}

vec3 reflected(int i, vec3 position, ShadowLookup lookup, float visibility) {
    vec3 to_light = normalize(direction_to(i, position));
    float nl = max(dot(lookup.normal, to_light), 0.0), lv = dot(to_light, lookup.to_eye), grazing = fly_schlick_weight(fly_half_cosine(lv));
    float lobe = lobe_left(lights[i].maps.w > 1, lookup.roughness) * fly_ggx_specular(nl, abs(dot(lookup.normal, lookup.to_eye)), lv, lookup.roughness, lights[i].power.w);
    vec3 brdf = vec3(fly_reflected(lookup.diffuse.r, lookup.specular.r, lookup.edge_on, lobe, grazing), fly_reflected(lookup.diffuse.g, lookup.specular.g, lookup.edge_on, lobe, grazing),
                     fly_reflected(lookup.diffuse.b, lookup.specular.b, lookup.edge_on, lobe, grazing));
    for (bool needs = has_layers; needs; needs = false) {
        float outer_nl = max(dot(lookup.clearcoat_normal, to_light), 0.0);
        brdf += lookup.sheen * fly_sheen_lobe(nl, abs(dot(lookup.normal, lookup.to_eye)), lv, lookup.sheen_roughness) +
                lookup.clearcoat * lobe_left(lights[i].maps.w > 1, lookup.clearcoat_roughness) * outer_nl / max(nl, 0.05) * fly_ggx_specular(outer_nl, abs(dot(lookup.clearcoat_normal, lookup.to_eye)), lv, lookup.clearcoat_roughness, lights[i].power.w);
    }
    visibility = (lights[i].maps.y > 0 ? visibility : lookup.ambient_occlusion) * (lookup.is_level ? lights[i].cone.w : lights[i].cone.z);
    return brdf * lights[i].power.rgb * visibility * arriving(i, position, lookup.normal);
}
