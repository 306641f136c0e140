// Triangles, into the surface buffers or (with SHADOW) into a depth map.
#ifdef VERTEX
layout(location = 0) in vec3 given_position;
layout(location = 1) in vec3 given_normal;
layout(location = 2) in vec4 given_color;
layout(location = 3) in vec2 given_uv0;
layout(location = 4) in vec2 given_uv1;
uniform mat3x4 transform;
#define PASSED out
#else
#define PASSED in
#endif

#ifndef SHADOW
PASSED vec3 position, normal;
#endif
#ifdef TEXTURED
PASSED vec4 color, uvs;
#endif

#ifdef VERTEX
void main() {
    vec3 place = vec4(given_position, 1.0) * transform;
    gl_Position = project(place);
#ifndef SHADOW
    position = place;
    vec3 a = transform[0].xyz, b = transform[1].xyz, c = transform[2].xyz;
    normal = given_normal * mat3(cross(b, c), cross(c, a), cross(a, b));
#endif
#ifdef TEXTURED
    color = given_color;
    uvs = vec4(given_uv0, given_uv1);
#endif
}
#else

#ifdef TEXTURED
// In the order of fly_map_slot.
uniform sampler2D maps[14];
uniform vec4 map_rows[28]; // two for each map. The first's w is its set of coordinates, or -1 for no map
uniform vec4 opacity;      // alpha, its cutoff or -1 to blend or -2 for a veil, transmission, and the alpha map's channel
uniform vec4 tint;         // w: the normal map's scale
uniform vec3 layer_maps;   // 1 if it has any, the occlusion map's strength, and the scale of the clearcoat's normal map
#define HAS(slot) (map_rows[2 * slot].w >= 0.0)
#define READ(slot) texture(maps[slot], uv_of(slot))

vec2 uv_of(int slot) {
    vec3 uv = vec3(map_rows[2 * slot].w > 0.5 ? uvs.zw : uvs.xy, 1.0);
    return vec2(dot(map_rows[2 * slot].xyz, uv), dot(map_rows[2 * slot + 1].xyz, uv));
}

// Its alpha, and how much of that is glass.
vec2 opacity_of(vec4 texel_color) {
    float alpha = opacity.x * clamp(color.a, 0.0, 1.0) * (HAS(4) ? READ(4)[int(opacity.w)] : texel_color.a);
    return vec2(opacity.y < 0.0 ? alpha : float(alpha >= opacity.y), opacity.z * (HAS(5) ? READ(5).r : 1.0));
}
#endif

#ifdef SHADOW
void main() {
#ifdef TEXTURED
    vec2 solid = opacity_of(HAS(0) ? READ(0) : vec4(1.0));
    if (solid.x * (1.0 - solid.y) < 0.5) discard;
#endif
}
#else

#ifdef TEXTURED
vec3 decoded(vec3 stored) {
    return vec3(fly_srgb_decode(stored.r), fly_srgb_decode(stored.g), fly_srgb_decode(stored.b));
}

// The map's x follows rising u and its y points up the picture, which is falling v.
vec3 bent(vec3 plain, vec2 uv, vec3 texel, float scale) {
    vec2 across = dFdx(uv), down = dFdy(uv);
    float side = across.x * down.y - across.y * down.x < 0.0 ? -1.0 : 1.0;
    vec3 along_u = side * (dFdx(position) * down.y - dFdy(position) * across.y);
    vec3 along_v = side * (dFdy(position) * across.x - dFdx(position) * down.x);
    vec3 tangent = along_u - plain * dot(along_u, plain), stored = 2.0 * texel - 1.0;
    tangent /= max(length(tangent), 1e-30);
    vec3 bitangent = cross(plain, tangent);
    return normalize(plain * max(stored.z, 0.05) + scale * (tangent * stored.x - bitangent * stored.y * sign(dot(bitangent, along_v))));
}

// Layers of glass are peeled from the back: each lies before the last.
uniform sampler2D last_layer;
uniform int peeling; // 0 for solid things, 1 for the first layer, then 2
#endif

void main() {
    vec3 to_eye = to_eye_from(position), face = normalize(cross(dFdx(position), dFdy(position)));
    float depth_slope = fwidth(gl_FragCoord.z);
    face *= dot(face, to_eye) < 0.0 ? -1.0 : 1.0;
    vec3 shading = dot(normal, normal) > 1e-30 ? normalize(normal) : face;
    Surface surface = plain_surface(dot(shading, face) < 0.0 ? -shading : shading);
#ifdef TEXTURED
    vec4 texel_color = HAS(0) ? READ(0) : vec4(1.0);
    surface.color *= clamp(color.rgb, 0.0, 1.0) * decoded(texel_color.rgb);
    if (HAS(1)) {
        vec4 stored = READ(1);
        surface.roughness *= stored.g;
        surface.metallic *= stored.b;
    }
    for (bool needs = layer_maps.x > 0.0; needs; needs = false) { // a software driver would not skip an if
        if (HAS(6)) surface.occlusion = layer_maps.y * (1.0 - READ(6).r);
        if (HAS(7)) surface.specular *= READ(7).a;
        if (HAS(8)) surface.reflectance *= decoded(READ(8).rgb);
        if (HAS(9)) surface.clearcoat.x *= READ(9).r;
        if (HAS(10)) surface.clearcoat.y *= READ(10).g;
        if (HAS(11)) surface.clearcoat_normal = bent(surface.normal, uv_of(11), READ(11).xyz, layer_maps.z);
        if (HAS(12)) surface.sheen.rgb *= decoded(READ(12).rgb);
        if (HAS(13)) surface.sheen.a *= READ(13).a;
    }
    if (HAS(2)) surface.normal = bent(surface.normal, uv_of(2), READ(2).xyz, tint.w);
    if (HAS(3)) surface.emission *= decoded(READ(3).rgb);
    vec2 solid = opacity_of(texel_color);
    if (opacity.y < -1.5) solid.x = fly_veil_opacity(solid.x, dot(surface.normal, to_eye));
    if (solid.x <= 0.004) discard;
    if (peeling > 0) {
        float bound = texelFetch(last_layer, ivec2(gl_FragCoord.xy), 0).w;
        if (bound > 0.0 ? dot(position - eye.xyz, eye_ahead.xyz) >= bound * 0.99999 : peeling > 1) discard;
        float glass = solid.y * (1.0 - surface.metallic);
        surface.alpha = solid.x;
        surface.transmittance = 1.0 - solid.x + surface.color * tint.rgb * solid.x * glass * (1.0 - surface.specular * fly_fresnel(min(fly_peak_of(surface.reflectance), 1.0), 1.0, fly_schlick_weight(abs(dot(surface.normal, to_eye)))));
        surface.color *= 1.0 - glass;
    }
#endif
    // Of two faces in one place, the front one wins.
    gl_FragDepth = gl_FragCoord.z + (gl_FrontFacing ? 0.0 : 1e-6 + 0.02 * depth_slope);
    store(surface, position);
}
#endif
#endif
