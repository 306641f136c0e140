// What the camera sees in a pixel, on its way into the G-buffer.
#if !defined(VERTEX) && !defined(SHADOW)
uniform vec4 material_color; // a: metallic
uniform vec4 material_emission;
uniform vec4 material_parameters; // roughness, specular, 1 for the level, and occlusion
uniform vec4 material_reflectance, material_sheen; // a: the sheen's roughness
uniform vec2 material_clearcoat;                   // and its roughness

layout(location = 0) out vec4 out_shape; // normal, and depth: 0 for nothing
layout(location = 1) out vec4 out_color;
layout(location = 2) out vec4 out_parameters;
layout(location = 3) out vec4 out_emission;
layout(location = 4) out vec4 out_transmittance;
layout(location = 5) out vec4 out_sheen;
layout(location = 6) out vec4 out_reflectance; // a: occlusion
layout(location = 7) out vec4 out_clearcoat;   // and its roughness, and its normal on an octahedron

struct Surface {
    vec3 normal, color, emission;
    float metallic, roughness, alpha;
    vec3 transmittance, reflectance, clearcoat_normal;
    float specular, occlusion;
    vec4 sheen;
    vec2 clearcoat;
};

// Before any map.
Surface plain_surface(vec3 normal) {
    return Surface(normal, material_color.rgb, material_emission.rgb, material_color.a, material_parameters.x, 1.0, vec3(0.0), material_reflectance.rgb, normal,
                   material_parameters.y, material_parameters.w, material_sheen, material_clearcoat);
}

void store(Surface surface, vec3 position) {
    out_shape = vec4(surface.normal, dot(position - eye.xyz, eye_ahead.xyz));
    out_color = vec4(sqrt(surface.color), surface.metallic);
    out_parameters = vec4(surface.roughness, 0.25 * surface.specular, material_parameters.z, surface.alpha);
    out_emission = vec4(surface.emission, 1.0);
    out_transmittance = vec4(surface.transmittance, 1.0);
    out_sheen = vec4(sqrt(surface.sheen.rgb), surface.sheen.a);
    out_reflectance = vec4(sqrt(min(surface.reflectance, 1.0) * surface.specular), surface.occlusion);
    vec3 outer = surface.clearcoat_normal / dot(abs(surface.clearcoat_normal), vec3(1.0));
    out_clearcoat = vec4(surface.clearcoat, 0.5 + 0.5 * (outer.z >= 0.0 ? outer.xy : (1.0 - abs(outer.yx)) * (2.0 * step(0.0, outer.xy) - 1.0)));
}
#endif
