/* What the parts of a studio look like along a ray, in the common subset of C and GLSL: include appearance.h first.
 * core/rig/surround.h says how they add up. */
#ifndef FLY_SHADING_SURROUND_FORMULAS_H
#define FLY_SHADING_SURROUND_FORMULAS_H

/* The share of a reflection or refraction that is looked up in the surround. The rest is the emitters' GGX lobe, which
 * has their shadows, and is as good where the blur hides their shape. */
#define FLY_SHARP_ROUGHNESS 0.3f
#define FLY_BLUNT_ROUGHNESS 0.48f

FLY_INLINE fly_wide fly_surround_share(fly_wide roughness)
{
    return fly_clamp((FLY_BLUNT_ROUGHNESS - roughness) * (1.0f / (FLY_BLUNT_ROUGHNESS - FLY_SHARP_ROUGHNESS)), 0.0f,
                     1.0f);
}

/* In radians: a mirror that tilts by GGX's alpha turns the ray by twice that. */
FLY_INLINE fly_wide fly_surround_blur(fly_wide roughness)
{
    return 2.0f * roughness * roughness;
}

/* From -1/2 outside to 1/2 inside one edge of a panel, which lies `edge` to the side of the ray's origin and `depth`
 * ahead of it. The ray runs `aside` and `ahead`. The blur has GGX's distribution of slopes along one axis,
 * x / sqrt(1 + x^2), and the feather is a smoothstep. */
FLY_INLINE fly_wide fly_panel_edge(fly_wide edge, fly_wide depth, fly_wide aside, fly_wide ahead, fly_wide blur,
                                   float feather)
{
    fly_wide inside = edge * ahead - depth * aside;
    fly_wide rough = blur * blur * (depth * depth + edge * edge), soft = feather * feather * ahead * ahead;
    fly_wide width = rough + soft + 1e-12f, x = fly_clamp(inside / fly_root(width), -1.0f, 1.0f);
    fly_wide smoothed = x * (0.75f - 0.25f * x * x), tailed = 0.5f * inside / fly_root(width + inside * inside);
    return smoothed + (tailed - smoothed) * (rough / width);
}

/* How much of a ray's lobe lies between two opposite edges. `origin` is the ray's, from the panel's middle. */
FLY_INLINE fly_wide fly_panel_span(fly_wide origin, fly_wide depth, fly_wide aside, fly_wide ahead, fly_wide blur,
                                   float half_side, float feather)
{
    return fly_at_least(fly_panel_edge(half_side - origin, depth, aside, ahead, blur, feather * half_side) +
                            fly_panel_edge(half_side + origin, depth, -aside, ahead, blur, feather * half_side),
                        0.0f);
}

/* A panel's radiance along a ray, over its mean. Origin and direction are on its axes: x across, y along, and z away
 * from the subject, with the panel at 0. */
FLY_INLINE fly_wide fly_panel_seen(fly_wide3 origin, fly_wide3 direction, fly_wide blur, float half_width,
                                   float half_length, float feather, float grade)
{
    fly_wide depth = fly_at_least(-origin.z, 0.0f);
    fly_wide across = origin.x + direction.x * depth / fly_at_least(direction.z, 1e-3f);
    fly_wide spread = blur * depth * (1.0f / half_width);
    return fly_panel_span(origin.x, depth, direction.x, direction.z, blur, half_width, feather) *
           fly_panel_span(origin.y, depth, direction.y, direction.z, blur, half_length, feather) *
           (1.0f + grade * fly_clamp(across * (1.0f / half_width), -1.0f, 1.0f) / (1.0f + spread * spread));
}

/* A graded sky over its value at the horizon, at the sine `height`. It is straight from there to each pole. */
FLY_INLINE fly_wide fly_sky_seen(fly_wide height, fly_wide blur, float above, float below)
{
    fly_wide kept = 1.0f / (1.0f + blur * blur),
             folded = fly_root((height * height + 0.5f * blur * blur) * kept + 1e-12f);
    return fly_at_least(1.0f + 0.5f * (above - below) * height * kept + 0.5f * (above + below) * folded, 0.0f);
}

/* What a matte surface gets of an ambient emitter, over its power: 1 + n . (slope + bend n). These are the first nine
 * spherical harmonics (Ramamoorthi and Hanrahan, 2001). The caller gives n . slope and n . bend n. */
FLY_INLINE fly_wide fly_sky_matte(fly_wide sloped, fly_wide bent)
{
    return fly_at_least(1.0f + sloped + bent, 0.0f);
}

#endif
