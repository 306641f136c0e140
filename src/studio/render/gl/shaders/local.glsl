// Local lights. The result's alpha is the weight of the light that is already there.
#ifdef VERTEX
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 1.0, 1.0);
}
#else
uniform sampler3D local_weights; // four slabs along z
uniform vec3 origin, directions[15];
uniform mat3 to_lattice;
uniform float intensity;
uniform int stride;
uniform bool has_ambient_occlusion;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 shape = texelFetch(shapes, pixel, 0);
    vec3 position = position_at((vec2(pixel) + 0.5) / eye_range.zw, shape.w), size = vec3(textureSize(local_weights, 0));
    float open = has_ambient_occlusion ? textureLod(ambient_occlusion, (vec2(pixel) / float(stride) + 0.5) / vec2(textureSize(ambient_occlusion, 0)), 0.0).r : 1.0;
    vec3 place = (clamp(to_lattice * (position - origin), vec3(0.0), size * vec3(1.0, 1.0, 0.25) - 1.0) + 0.5) / size;
    float share = 0.0, irradiance = 0.0;
    for (int slab = 0; slab < 4; slab++) {
        vec4 weights = textureLod(local_weights, place + vec3(0.0, 0.0, 0.25 * float(slab)), 0.0);
        share = slab == 0 ? weights.x : share;
        for (int k = int(slab == 0); k < 4; k++) {
            irradiance += weights[k] * fly_broad_cosine(dot(shape.xyz, directions[4 * slab + k - 1]));
        }
    }
    result = vec4(shadow_lookup(pixel, position, shape.xyz, open).diffuse * (irradiance * open * intensity), share);
}
#endif
