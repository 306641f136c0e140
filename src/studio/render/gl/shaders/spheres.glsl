// Each sphere is one triangle that holds its outline, in which rays find its surface.
#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
#endif
PASSED vec3 offset; // from the centre
flat PASSED vec4 sphere;
flat PASSED int index;
uniform samplerBuffer spheres, sphere_colors, sphere_normals;

#ifdef VERTEX
void main() {
    index = gl_VertexID / 3;
    sphere = texelFetch(spheres, index);
    int corner = gl_VertexID - 3 * index;
    vec3 back = to_eye_from(sphere.xyz), right = normalize(cross(back, eye_down.xyz));
    float near = eye.w * sphere.w / distance(eye.xyz, sphere.xyz), radius = sphere.w * inversesqrt(max(1.0 - near * near, 0.01));
    offset = radius * (corner == 2 ? 2.0 * right : (corner == 0 ? 1.7321 : -1.7321) * cross(right, back) - right);
    gl_Position = project(sphere.xyz + offset);
}
#else
uniform bool has_normals;

void main() {
    vec3 back = to_eye_from(sphere.xyz + offset), nearest = offset - back * dot(offset, back);
    float left = sphere.w * sphere.w - dot(nearest, nearest);
    if (left < 0.0) discard;
    vec3 outwards = nearest + back * sqrt(left);
    vec4 clip = project(sphere.xyz + outwards);
    gl_FragDepth = 0.5 + 0.5 * clip.z / max(clip.w, 1e-9);
#ifndef SHADOW
    vec3 normal = has_normals ? texelFetch(sphere_normals, index).xyz : outwards / sphere.w;
    Surface surface = plain_surface(dot(normal, back) < -0.05 ? -normal : normal);
    surface.color *= texelFetch(sphere_colors, index).rgb;
    store(surface, sphere.xyz + outwards);
#endif
}
#endif
