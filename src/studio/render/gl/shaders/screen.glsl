// The passes over a whole picture. As in the tracer, the nine pixels of any 3 x 3 square take nine parts of one even
// pattern, and a filter over the same surface puts it together again, so there is no noise.
#ifdef VERTEX
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 1.0, 1.0);
}
#else
uniform int taps;
uniform int stride; // shadows and ambient occlusion are found in one pixel of this many, across and down
#if defined(OCCLUDE) || defined(SHADOWS) || defined(FILTER)
#define PIXEL (ivec2(gl_FragCoord.xy) * stride)
#else
#define PIXEL ivec2(gl_FragCoord.xy)
#endif
#define PLACE ((vec2(PIXEL) + 0.5) / eye_range.zw)

float turn_here() {
    return floor(9.0 * fract((floor(gl_FragCoord.x) + 3.0 * floor(gl_FragCoord.y)) * (4.0 / 9.0) + 0.05));
}

vec2 turned(vec2 v) {
    return vec2(-0.7373689 * v.x - 0.6754903 * v.y, 0.6754903 * v.x - 0.7373689 * v.y);
}

#ifdef OCCLUDE
uniform vec2 step_range; // of a ray's first step and its last
out vec4 result;

// Rays are followed through the depths in a few steps. Each surface is taken to be a few times as thick as the ray has run.
void main() {
    vec4 shape = texelFetch(shapes, PIXEL, 0);
    vec3 origin = position_at(PLACE, shape.w) + shape.xyz * 0.4 * step_range.x;
    float turn = turn_here(), growth = pow(step_range.y / step_range.x, 0.25), blocked = 0.0;
    vec2 round = vec2(cos(0.698 * turn), sin(0.698 * turn));
    for (int ray = 0; ray < (shape.w > 0.0 ? taps : 0); ray++, round = turned(round)) {
        float height = 1.0 - 2.0 * (float(ray) + (mod(2.0 * turn, 9.0) + 0.5) / 9.0) / float(taps);
        vec3 direction = normalize(shape.xyz * 1.05 + vec3(round * sqrt(1.0 - height * height), height).xzy);
        vec4 start = project(origin), course = project(origin + direction) - start;
        float run = step_range.x * pow(growth, fract(0.4 * turn + 0.618 * float(ray))), hit = 0.0;
        for (int k = 0; k < 4; k++, run *= growth) {
            vec4 clip = start + course * run;
            float seen = textureLod(shapes, 0.5 + 0.5 * clip.xy / clip.w, 0.0).w, behind = dot(origin + direction * run - eye.xyz, eye_ahead.xyz) - seen;
            hit = max(hit, float(seen > 0.0 && max(abs(clip.x), abs(clip.y)) < clip.w && behind > 0.05 * run && behind < 3.5 * run + step_range.x));
        }
        blocked += hit;
    }
    result = vec4(1.0 - blocked / float(taps));
}
#endif

#ifdef SHADOWS
out vec4 result;

// Percentage-closer soft shadows (Fernando, 2005). Only what lies within the light's cone counts as blocking it.
float visibility_of(int i, vec3 position, vec3 normal, float turn, vec2 round) {
    Receiver at = receiver_of(i, position, normal, 1.1);
    float spread = lights[i].position.w == DIRECTIONAL ? lights[i].power.w : lights[i].aim.w / at.depth, texel = 1.0 / (map_side * at.scale);
    float weight = 0.0, count = 0.0, clear = 0.0, offset = (turn + 0.5) / 9.0;
    for (int k = 0; k < taps; k++, round = turned(round)) {
        float share = k == 0 ? 0.0 : (float(k) - offset) / float(taps - 1), aside = spread * at.decoder.w * share * share, gap = gap_at(at, round * aside);
        bool blocks = gap * spread > 0.8 * aside && gap > 0.0;
        count += float(blocks);
        weight += blocks ? inversesqrt(gap) : 0.0;
    }
    float gap = count > 0.0 ? count * count / (weight * weight) : 0.0;
    float radius = max(spread * gap * (lights[i].position.w == DIRECTIONAL ? 1.0 : at.depth / max(at.depth - gap, 0.2 * at.depth)), 1.2 * texel);
    for (int k = 0; k < (count > 0.0 ? taps : 0); k++, round = turned(round)) {
        float aside = radius * sqrt((float(k) + offset) / float(taps));
        clear += float(gap_at(at, round * aside) < 0.08 * (aside - texel) / max(spread, 0.05) * float(aside > 2.0 * texel));
    }
    float risen = smoothstep(-1.15, 1.15, dot(normal, normalize(direction_to(i, position))) / max(spread, 1e-3)); // the share above the horizon
    return risen * (count > 0.0 ? clear / float(taps) : 1.0);
}

void main() {
    vec4 shape = texelFetch(shapes, PIXEL, 0);
    vec3 position = position_at(PLACE, shape.w);
    float turn = turn_here();
    vec2 round = vec2(cos(1.396 * turn), sin(1.396 * turn));
    result = vec4(0.5);
    for (int i = 0; i < (shape.w > 0.0 ? light_count : 0); i++) {
        // A loop, which a software driver leaves when no pixel needs it. It would not skip an if.
        for (bool needs = lights[i].maps.y > 0 && arriving(i, position, shape.xyz) > 0.0; needs; needs = false) {
            float seen = visibility_of(i, position, shape.xyz, turn, round);
            result = mix(result, vec4(seen), equal(ivec4(i), ivec4(0, 1, 2, 3)));
        }
    }
}
#endif

#ifdef FILTER
uniform sampler2D light;
out vec4 result;

// An empty pixel takes the mean of its neighbours, so that it can be blended with them.
void main() {
    vec4 shape = texelFetch(shapes, PIXEL, 0), sum = vec4(0.0);
    float total = 1e-6, slack = 10.0 * float(stride) * eye_down.w / eye_range.w * (eye.w > 0.0 ? shape.w : 1.0);
    for (int k = 0; k < 9; k++) {
        ivec2 cell = ivec2(gl_FragCoord.xy) + ivec2(k % 3 - 1, k / 3 - 1);
        vec4 other = texelFetch(shapes, cell * stride, 0);
        float weight = float(other.w > 0.0 && (shape.w == 0.0 || (abs(other.w - shape.w) < slack && dot(other.xyz, shape.xyz) > 0.6)));
        sum += weight * texelFetch(light, cell, 0);
        total += weight;
    }
    result = sum / total;
}
#endif

#ifdef SHADE
uniform sampler2D visibilities;
uniform vec3 ambient[3]; // on the cast, on the level, and what bounces
uniform bool has_ambient_occlusion, adds_surround;
out vec4 result;

void main() {
    vec2 cell = (vec2(PIXEL) / float(stride) + 0.5) / vec2(textureSize(visibilities, 0));
    vec4 shape = texelFetch(shapes, PIXEL, 0), seen = textureLod(visibilities, cell, 0.0);
    vec3 position = position_at(PLACE, shape.w);
    ShadowLookup lookup = shadow_lookup(PIXEL, position, shape.xyz, has_ambient_occlusion ? textureLod(ambient_occlusion, cell, 0.0).r : 1.0);
    vec3 sum = reflected_ambient(lookup) * (lookup.is_level ? ambient[1] : ambient[0]) + bounced(lookup, 0.0) * ambient[2];
    for (bool needs = adds_surround && lookup.edge_on + lookup.clearcoat > 0.0; needs; needs = false) {
        sum += mirrored(position, lookup);
    }
    for (int i = 0; i < light_count; i++, seen = seen.yzwx) {
        vec3 way = direction_to(i, position);
        for (bool faces = dot(way, shape.xyz) > 0.0; faces; faces = false) {
            sum += reflected(i, position, lookup, seen.x);
        }
        for (bool bounces = lights[i].maps.w % 2 > 0; bounces; bounces = false) {
            sum += bounced(lookup, dot(normalize(way), lookup.to_eye)) * lights[i].power.rgb / dot(way, way);
        }
    }
    result = vec4(sum, 1.0);
}
#endif

#ifdef TONE
uniform sampler2D light;
uniform bool has_emission, is_glass;
layout(location = 0, index = 0) out vec4 result;
layout(location = 0, index = 1) out vec4 kept; // of what is behind

void main() {
    vec3 emission = has_emission ? texelFetch(emissions, PIXEL, 0).rgb : vec3(0.0);
    vec3 color = texelFetch(light, PIXEL, 0).rgb + (has_emission && tone == FLY_TONE_FAITHFUL ? figure_inverse(emission) : emission);
    vec3 transmittance = is_glass ? texelFetch(transmittances, PIXEL, 0).rgb : vec3(0.0);
    kept = vec4(transmittance, fly_luma(transmittance.r, transmittance.g, transmittance.b));
    result = vec4(fly_toned(tone, color) * (is_glass ? texelFetch(parameters, PIXEL, 0).a : 1.0), 1.0 - kept.a);
}
#endif

#ifdef RESOLVE
uniform sampler2D light; // toned, times its alpha
uniform bool has_alpha;
out vec4 result;

void main() {
    vec4 sum = vec4(0.0);
    for (int k = 0; k < taps * taps; k++) {
        sum += texelFetch(light, PIXEL * taps + ivec2(k % taps, k / taps), 0);
    }
    sum /= float(taps * taps);
    float alpha = !has_alpha ? 1.0 : min(max(sum.a, max(sum.r, max(sum.g, sum.b))), 1.0);
    vec3 color = min(sum.rgb / max(alpha, 1e-6), 1.0);
    result = vec4(fly_srgb_encode(color.r), fly_srgb_encode(color.g), fly_srgb_encode(color.b), alpha);
}
#endif
#endif
