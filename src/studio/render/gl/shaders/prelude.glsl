#version 330 core
// What appearance.h asks of its includer.
#define fly_wide float
#define fly_wide3 vec3
#define fly_three vec3
#define fly_tone int
#define FLY_TONE_FIGURE 0
#define FLY_TONE_NEUTRAL 1
#define FLY_TONE_FILMIC 3
#define FLY_TONE_DISPLAY 4
#define FLY_TONE_FAITHFUL 5
#define FLY_TONE_AGX 6
#define FLY_TONE_AGX_THREE 7
#define FLY_TONE_ACES 8
#define FLY_TONE_ACES_1 9
#define FLY_TONE_ACES_2 10
#define FLY_INLINE
#define fly_real float
#define fly_min min
#define fly_max max
#define fly_at_least max
#define fly_clamp clamp
#define fly_root sqrt
#define fly_exp2 exp2
#define fly_log2 log2
#define fly_pow(x, power) pow(max(x, 1e-20), power)
#define fly_below(x, bar, under, over) ((x) < (bar) ? (under) : (over))

// From where something is drawn. Rows run from the top down, as in a picture file.
layout(std140) uniform Eye {
    vec4 eye;      // w: 1 in perspective
    vec4 eye_right; // w: half the width, at unit depth in perspective
    vec4 eye_down;  // w: half the height
    vec4 eye_ahead;
    vec4 eye_range; // near, far, and the size in pixels
    vec4 eye_shift; // of the picture's middle from the axis, as those halves are measured
};

vec4 project(vec3 position) {
    vec3 offset = position - eye.xyz;
    float depth = dot(offset, eye_ahead.xyz), near = eye_range.x, far = eye_range.y;
    float z = eye.w > 0.0 ? (depth * (far + near) - 2.0 * far * near) / (far - near) : (2.0 * depth - far - near) / (far - near);
    float w = eye.w > 0.0 ? depth : 1.0;
    return vec4((vec2(dot(offset, eye_right.xyz), dot(offset, eye_down.xyz)) - eye_shift.xy * w) / vec2(eye_right.w, eye_down.w), z, w);
}

// `place` runs from 0 to 1 across and down.
vec3 position_at(vec2 place, float depth) {
    vec2 side = ((2.0 * place - 1.0) * vec2(eye_right.w, eye_down.w) + eye_shift.xy) * (eye.w > 0.0 ? depth : 1.0);
    return eye.xyz + eye_ahead.xyz * depth + eye_right.xyz * side.x + eye_down.xyz * side.y;
}

vec3 to_eye_from(vec3 position) {
    return eye.w > 0.0 ? normalize(eye.xyz - position) : -eye_ahead.xyz;
}
