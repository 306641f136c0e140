// What smooth lobes mirror: core/rig/surround.h. Ambient occlusion stands for what the subject hides of it.
#ifndef VERTEX
uniform vec4 panels[5 * MOST_PANELS]; // centre, opacity; across, half width; along, half length; away, feather; radiance, grade
uniform int panel_count;
uniform vec4 sky_parts[4]; // uniform light; the horizon's, above; the zenith, below; the panorama's power, and its width or 0
uniform mat3 panorama_axes;
uniform sampler2D panorama;

vec3 surround_along(vec3 origin, vec3 direction, float blur) {
    vec3 lamps = vec3(0.0), sky = sky_parts[0].rgb + sky_parts[1].rgb * fly_sky_seen(dot(direction, sky_parts[2].xyz), blur, sky_parts[1].w, sky_parts[2].w);
    for (bool needs = sky_parts[3].w > 0.0; needs; needs = false) {
        vec3 turned = direction * panorama_axes;
        vec2 place = vec2(0.5 + atan(turned.z, turned.x) / 6.2831853, acos(clamp(turned.y, -1.0, 1.0)) / 3.1415927);
        sky += sky_parts[3].rgb * textureLod(panorama, place, log2(max(blur * sky_parts[3].w / 6.2831853, 1.0))).rgb;
    }
    for (int i = 0; i < 5 * panel_count; i += 5) {
        mat3 axes = mat3(panels[i + 1].xyz, panels[i + 2].xyz, panels[i + 3].xyz);
        float seen = fly_panel_seen((origin - panels[i].xyz) * axes, direction * axes, blur, panels[i + 1].w, panels[i + 2].w, panels[i + 3].w, panels[i + 4].w);
        lamps += seen * panels[i + 4].rgb;
        sky *= max(1.0 - seen * panels[i].w, 0.0);
    }
    return lamps + sky;
}

vec3 mirrored(vec3 position, ShadowLookup lookup) {
    vec3 sum = vec3(0.0);
    for (int layer = 0; layer < (lookup.clearcoat > 0.0 ? 2 : 1); layer++) {
        float roughness = layer == 0 ? lookup.roughness : lookup.clearcoat_roughness, share = fly_surround_share(roughness);
        for (bool needs = share > 0.0; needs; needs = false) {
            vec3 direction = fly_mirrored(layer == 0 ? lookup.normal : lookup.clearcoat_normal, lookup.to_eye);
            sum += share * (layer == 0 ? specular_albedo(lookup) : vec3(lookup.clearcoat)) * surround_along(position, direction, fly_surround_blur(roughness));
        }
    }
    return sum * lookup.ambient_occlusion;
}
#endif
