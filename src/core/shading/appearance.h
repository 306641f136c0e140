/* The material model and the tone curves, in the common subset of C and GLSL. The includer defines the number type
 * fly_wide, its triple fly_wide3, FLY_INLINE, and fly_three, fly_real, fly_min, fly_max, fly_at_least, fly_clamp,
 * fly_below, fly_root, fly_pow, fly_exp2, fly_log2. */
#ifndef FLY_SHADING_APPEARANCE_H
#define FLY_SHADING_APPEARANCE_H

/* Schlick's weight, (1 - cosine)^5. */
FLY_INLINE fly_wide fly_schlick_weight(fly_wide cosine)
{
    fly_wide rest = fly_at_least(1.0f - cosine, 0.0f), squared = rest * rest;
    return squared * squared * rest;
}

/* Fresnel reflectance of one channel. `edge_on` is 1, or for a non-metal KHR_materials_specular's factor. */
FLY_INLINE fly_wide fly_fresnel(fly_wide head_on, fly_wide edge_on, fly_wide grazing)
{
    return head_on + (edge_on - head_on) * grazing;
}

/* The share of the light that a clearcoat of this strength reflects. Its index of refraction is 1.5, and
 * KHR_materials_clearcoat takes the Fresnel term at the eye's angle alone. */
FLY_INLINE fly_wide fly_clearcoat_share(fly_wide strength, fly_wide nv)
{
    return strength * fly_fresnel(fly_real(0.04f), fly_real(1.0f), fly_schlick_weight(nv));
}

/* A veil's opacity at a cosine to the eye. A slanting ray crosses more of a thin layer, which draws its outline. The
 * path is squared, so that a veil too faint to dim what is behind it still has one. */
FLY_INLINE fly_wide fly_veil_opacity(fly_wide head_on, fly_wide nv)
{
    return 1.0f -
           fly_exp2(fly_at_least(fly_log2(fly_at_least(1.0f - head_on, 1e-4f)) / fly_at_least(nv * nv, 0.1f), -40.0f));
}

#define FLY_LEAST_SHEEN_ROUGHNESS 0.2f /* a narrower lobe lies within the outline's last pixel */

/* pi D V of KHR_materials_sheen: the Charlie distribution (Conty and Kulla, 2017), with the simpler of the two
 * visibility terms that it offers (Ashikhmin and Premoze, 2007).
 *
 *     pi D = (2 + 1 / a) (1 - (n.h)^2)^(1 / 2a) / 2,   V = 1 / (4 (n.l + n.v - n.l n.v)),   a = roughness^2 */
FLY_INLINE fly_wide fly_sheen_lobe(fly_wide nl, fly_wide nv, fly_wide lv, fly_wide roughness)
{
    fly_wide power = 1.0f / (roughness * roughness), sum = nl + nv;
    fly_wide sine2 = fly_at_least(1.0f - sum * sum / fly_at_least(2.0f + 2.0f * lv, 1e-4f), 1e-4f);
    return (2.0f + power) * fly_exp2(fly_at_least(0.5f * power * fly_log2(sine2), -40.0f)) /
           (8.0f * fly_at_least(sum - nl * nv, 1e-3f));
}

FLY_INLINE fly_wide fly_quadratic(fly_wide x, float constant, float slope, float curve)
{
    return constant + x * (slope + x * curve);
}

/* That lobe's integral over all lights, up to 1. It is a fit, within 0.04: see tools/fit_sheen.py. */
FLY_INLINE fly_wide fly_sheen_albedo(fly_wide nv, fly_wide roughness)
{
    fly_wide x = 1.0f / roughness;
    fly_wide exponent =
        fly_quadratic(x, -1.7159f, 1.3905f, -0.2439f) + fly_quadratic(x, 1.7710f, -4.2230f, 1.1050f) * fly_root(nv) +
        fly_quadratic(x, -3.6101f, 5.0463f, -1.6485f) * nv + fly_quadratic(x, 2.4754f, -3.8556f, 0.7332f) * nv * nv;
    return fly_exp2(fly_clamp(exponent, -40.0f, 0.0f));
}

/* pi D V of glTF's GGX lobe, from the cosines between normal n, light l and eye v:
 *
 *     pi D = a^2 / ((n.h)^2 (a^2 - 1) + 1)^2,   (n.h)^2 = (n.l + n.v)^2 / (2 + 2 l.v),   a = roughness^2
 *     V = 0.5 / (n.l sqrt(a^2 + (1 - a^2) (n.v)^2) + n.v sqrt(a^2 + (1 - a^2) (n.l)^2))
 *
 * The pi makes a white matte surface's value 1. A light of angular radius `spread` widens the lobe as roughness
 * would, which keeps its energy and gives polished metal a highlight of the light's own size. */
FLY_INLINE fly_wide fly_ggx_specular(fly_wide nl, fly_wide nv, fly_wide lv, fly_wide roughness, float spread)
{
    fly_wide a = roughness * roughness;
    fly_wide a2 = fly_clamp(a * a + 0.2f * spread * spread, 1e-4f, 1.0f), rest = 1.0f - a2;
    fly_wide sum = nl + nv, h2 = fly_at_least(2.0f + 2.0f * lv, 1e-4f);
    fly_wide base = h2 - fly_min(sum * sum, h2) * rest;
    fly_wide masking = nl * fly_root(a2 + rest * nv * nv) + nv * fly_root(a2 + rest * nl * nl);
    return 0.5f * a2 * h2 * h2 / (base * base * (masking + 1e-6f));
}

/* One channel of glTF's BRDF, times pi. `diffuse` is what the surface lets in head-on; it lets in less at a slant. */
FLY_INLINE fly_wide fly_reflected(fly_wide diffuse, fly_wide specular, fly_wide edge_on, fly_wide lobe,
                                  fly_wide grazing)
{
    fly_wide slanted = edge_on * grazing; /* Fresnel's term is spread out, so that the channels share its factors */
    return diffuse * (1.0f - slanted) + (specular * (lobe - lobe * grazing) + lobe * slanted);
}

/* The cosine between the eye and the half vector. */
FLY_INLINE fly_wide fly_half_cosine(fly_wide lv)
{
    return fly_root(fly_at_least(0.5f + 0.5f * lv, 0.0f));
}

/* One channel of what the GGX lobe reflects of a uniform environment. */
FLY_INLINE fly_wide fly_specular_albedo(fly_wide specular, fly_wide edge_on, fly_wide nv, fly_wide roughness)
{
    fly_wide gloss = 1.0f - roughness;
    return fly_fresnel(specular, edge_on, fly_schlick_weight(nv) * gloss * gloss);
}

FLY_INLINE fly_wide3 fly_mirrored(fly_wide3 normal, fly_wide3 to_eye)
{
    fly_wide twice = 2.0f * (normal.x * to_eye.x + normal.y * to_eye.y + normal.z * to_eye.z);
    return fly_three(twice * normal.x - to_eye.x, twice * normal.y - to_eye.y, twice * normal.z - to_eye.z);
}

/* One channel under an environment whose value is `facing` for the matte albedo and `mirrored` for the glossy one. What
 * blocks it is lit too and returns half its albedo, over and over: a geometric series that keeps cavities coloured
 * rather than black. */
FLY_INLINE fly_wide fly_graded_ambient(fly_wide matte, fly_wide glossy, fly_wide facing, fly_wide mirrored,
                                       fly_wide open)
{
    fly_wide albedo = matte + glossy;
    return (matte * facing + glossy * mirrored) * open / (fly_at_least(albedo, 1.0f) - 0.5f * albedo * (1.0f - open));
}

/* The same under a uniform one of value 1. */
FLY_INLINE fly_wide fly_ambient(fly_wide albedo, fly_wide open)
{
    return fly_graded_ambient(albedo, fly_real(0.0f), fly_real(1.0f), fly_real(0.0f), open);
}

/* How squarely a hollow faces a light, given that it opens towards the eye. The shares are fitted to Cycles on white
 * clay. For ambient light, l.v is 0. tools/fit_bounce.py fits them, and that in the next function. */
FLY_INLINE fly_wide fly_caught(fly_wide lv)
{
    return fly_at_least(0.3f + 0.5f * lv, 0.0f);
}

/* One channel of what a path tracer adds to a light of value 1. The hollow that hides 1 - open of the sky takes the
 * light in through the rest, and passes it to and fro. */
FLY_INLINE fly_wide fly_bounced(fly_wide albedo, fly_wide open, fly_wide caught)
{
    fly_wide walls = albedo * (1.0f - open);
    return caught * albedo * walls * open / (1.0f - 0.85f * walls);
}

FLY_INLINE fly_wide fly_luma(fly_wide r, fly_wide g, fly_wide b)
{
    return 0.2126f * r + 0.7152f * g + 0.0722f * b;
}

FLY_INLINE fly_wide fly_srgb_encode(fly_wide x)
{
    return fly_below(x, 0.0031308f, 12.92f * x, 1.055f * fly_pow(x, 1.0f / 2.4f) - 0.055f);
}

FLY_INLINE fly_wide fly_srgb_decode(fly_wide x)
{
    return fly_below(x, 0.04045f, x * (1.0f / 12.92f), fly_pow((x + 0.055f) * (1.0f / 1.055f), 2.4f));
}

FLY_INLINE fly_wide fly_lab_root(fly_wide x)
{
    return fly_below(x, 0.008856f, 7.787f * x + 16.0f / 116.0f, fly_pow(x, 1.0f / 3.0f));
}

/* CIE XYZ of linear sRGB, over that of its white. */
FLY_INLINE fly_wide3 fly_xyz(fly_wide3 color)
{
    return fly_three(0.4339f * color.x + 0.3762f * color.y + 0.1899f * color.z, fly_luma(color.x, color.y, color.z),
                     0.0177f * color.x + 0.1095f * color.y + 0.8728f * color.z);
}

FLY_INLINE fly_wide3 fly_lab_of_roots(fly_wide x, fly_wide y, fly_wide z)
{
    return fly_three(116.0f * y - 16.0f, 500.0f * (x - y), 200.0f * (y - z));
}

FLY_INLINE fly_wide3 fly_lab(fly_wide3 color)
{
    fly_wide3 xyz = fly_xyz(color);
    return fly_lab_of_roots(fly_lab_root(xyz.x), fly_lab_root(xyz.y), fly_lab_root(xyz.z));
}

/* The `figure` curve: the encoded value of a grey of this linear luminance. */
FLY_INLINE fly_wide fly_figure(fly_wide luminance)
{
    return fly_pow(fly_min(luminance, fly_real(1.0f)), 1.0f / 1.4f);
}

/* How much of a colour's distance from its own grey fits under white. */
FLY_INLINE fly_wide fly_saturation_left(fly_wide peak, fly_wide grey)
{
    return fly_below(peak, 1.0f, fly_real(1.0f), (1.0f - grey) / fly_at_least(peak - grey, 1e-6f));
}

/* Khronos PBR Neutral: take this off every channel, and then apply the shoulder. */
FLY_INLINE fly_wide fly_neutral_offset(fly_wide least)
{
    return fly_below(least, 0.08f, least - 6.25f * least * least, fly_real(0.04f));
}

/* One channel of Blender's Filmic, encoded. It is a fit, within 0.015 for greys: see tools/fit_filmic.py. */
FLY_INLINE fly_wide fly_filmic(fly_wide x)
{
    fly_wide odds = fly_pow(x * (1.0f / 0.185f), 0.78f);
    return 1.025f * odds / (1.0f + odds);
}

/* A change of primaries that keeps greys. `rg` is the share of green in the new red. */
FLY_INLINE fly_wide3 fly_mixed(fly_wide3 color, float rg, float rb, float gr, float gb, float br, float bg)
{
    return fly_three(color.x + rg * (color.y - color.x) + rb * (color.z - color.x),
                     color.y + gr * (color.x - color.y) + gb * (color.z - color.y),
                     color.z + br * (color.x - color.z) + bg * (color.y - color.z));
}

FLY_INLINE fly_wide fly_sigmoid(fly_wide x, float middle, float power, float toe, float top)
{
    fly_wide odds = fly_pow(fly_clamp(x * (1.0f / middle), 1e-6f, 1e6f), power);
    return top * fly_pow(odds / (1.0f + odds), toe);
}

FLY_INLINE fly_wide3 fly_sigmoids(fly_wide3 color, float middle, float power, float toe, float top)
{
    return fly_three(fly_sigmoid(color.x, middle, power, toe, top), fly_sigmoid(color.y, middle, power, toe, top),
                     fly_sigmoid(color.z, middle, power, toe, top));
}

/* Blender's AgX and ACES views are tables or long programs. These three are fits: see tools/fit_views.py. */
FLY_INLINE fly_wide3 fly_agx(fly_wide3 color)
{
    color = fly_mixed(color, 0.3390f, 0.1153f, 0.1496f, 0.1197f, 0.1218f, 0.2029f);
    color = fly_sigmoids(color, 0.4303f, 0.9836f, 1.3700f, 0.9186f);
    return fly_mixed(color, -0.7921f, -0.2336f, -0.3373f, -0.0389f, -0.2905f, -0.3069f);
}

FLY_INLINE fly_wide3 fly_aces_1(fly_wide3 color)
{
    color = fly_mixed(color, 0.3499f, 0.0457f, 0.0796f, 0.0147f, 0.0253f, 0.1377f);
    color = fly_sigmoids(color, 0.6320f, 1.5953f, 1.0268f, 0.9376f);
    return fly_mixed(color, -0.5016f, -0.0519f, -0.1043f, -0.0109f, 0.0067f, -0.0959f);
}

FLY_INLINE fly_wide3 fly_aces_2(fly_wide3 color)
{
    color = fly_mixed(color, 0.5764f, 0.0433f, 0.1251f, 0.0576f, 0.1209f, 0.1970f);
    color = fly_sigmoids(color, 0.4939f, 0.8427f, 2.1088f, 1.1810f);
    return fly_mixed(color, -2.2255f, 0.0434f, -0.4001f, -0.1184f, -0.4069f, 0.0215f);
}

/* Wrensch's polynomial for AgX's contrast, over the 16.5 stops from 10 under middle grey. */
FLY_INLINE fly_wide fly_agx_contrast(fly_wide linear)
{
    fly_wide x = fly_clamp((fly_log2(fly_at_least(linear, 1e-10f)) + 12.47393f) * (1.0f / 16.5f), 0.0f, 1.0f);
    return fly_quadratic(x, -0.00232f, 0.1191f, 0.4298f) +
           x * x * x * (x * fly_quadratic(x, 31.96f, -40.14f, 15.5f) - 6.868f);
}

/* Into Rec. 2020, inset; and back by way of a power of 2.2, where Blender has 2.4. */
FLY_INLINE fly_wide3 fly_agx_three(fly_wide3 color)
{
    color = fly_mixed(color, 0.3738f, 0.0814f, 0.1404f, 0.1054f, 0.0888f, 0.1789f);
    color = fly_three(fly_agx_contrast(color.x), fly_agx_contrast(color.y), fly_agx_contrast(color.z));
    color = fly_mixed(color, -0.1106f, -0.0165f, -0.1413f, -0.0165f, -0.1413f, -0.1106f);
    color = fly_three(fly_pow(color.x, 2.2f), fly_pow(color.y, 2.2f), fly_pow(color.z, 2.2f));
    return fly_mixed(color, -0.5876f, -0.0728f, -0.1246f, -0.0083f, -0.0182f, -0.1006f);
}

/* Hill's fit to the rendering and output transforms of ACES 1, at three.js's exposure. */
FLY_INLINE fly_wide fly_aces_contrast(fly_wide linear)
{
    fly_wide x = fly_clamp(linear * (1.0f / 0.6f), 0.0f, 1e6f);
    return fly_quadratic(x, -0.000090537f, 0.0245786f, 1.0f) / fly_quadratic(x, 0.238081f, 0.432951f, 0.983729f);
}

FLY_INLINE fly_wide3 fly_aces(fly_wide3 color)
{
    color = fly_mixed(color, 0.35458f, 0.04823f, 0.076f, 0.01566f, 0.0284f, 0.13383f);
    color = fly_three(fly_aces_contrast(color.x), fly_aces_contrast(color.y), fly_aces_contrast(color.z));
    return fly_mixed(color, -0.53108f, -0.07367f, -0.10208f, -0.00605f, -0.00327f, -0.07276f);
}

FLY_INLINE fly_wide fly_peak_of(fly_wide3 color)
{
    return fly_max(color.x, fly_max(color.y, color.z));
}

/* grey + (color scale - grey) kept */
FLY_INLINE fly_wide3 fly_fade_to_grey(fly_wide3 color, fly_wide scale, fly_wide grey, fly_wide kept)
{
    fly_wide base = grey - grey * kept, gain = scale * kept;
    return fly_three(base + color.x * gain, base + color.y * gain, base + color.z * gain);
}

/* The shoulder of Khronos PBR Neutral: compress the peak above the knee, and fade towards white as it is compressed. */
FLY_INLINE fly_wide3 fly_shoulder(fly_wide3 color, float knee)
{
    fly_wide peak = fly_at_least(fly_peak_of(color), 1e-12f);
    float room = 1.0f - knee;
    fly_wide new_peak = fly_below(peak, knee, peak, 1.0f - room * room / fly_at_least(peak + room - knee, room));
    return fly_fade_to_grey(color, new_peak / peak, new_peak, 1.0f / (0.15f * (peak - new_peak) + 1.0f));
}

/* The `faithful` curve is a shoulder, and then `figure` on each channel. A colour is shaded as the value that `figure`
 * turns into it. */
#define FLY_FAITHFUL_KNEE 0.88f

FLY_INLINE fly_wide fly_figure_inverse(fly_wide shown)
{
    return fly_pow(fly_srgb_encode(shown), 1.4f);
}

/* One channel of that, as an albedo. Near white it is dimmed a little, as paper is, so that its lit side stays under
 * the shoulder. A non-metal's sheen lies over its colour, so half of its reflectance is taken off beforehand, as
 * Khronos PBR Neutral takes all of it off afterwards. */
FLY_INLINE fly_wide fly_faithful_albedo(fly_wide value, float channel_sum, float reflectance)
{
    return value * (1.0f - (0.12f / 9.0f) * channel_sum * channel_sum) -
           fly_min(fly_real(0.5f * reflectance), 0.4f * value);
}

FLY_INLINE fly_wide3 fly_toned(fly_tone tone, fly_wide3 color)
{
    if (tone == FLY_TONE_FIGURE) {
        fly_wide luminance = fly_at_least(fly_luma(color.x, color.y, color.z), 1e-12f);
        fly_wide grey = fly_min(fly_srgb_decode(fly_figure(luminance)), fly_real(1.0f)), scale = grey / luminance;
        color = fly_fade_to_grey(color, scale, grey, fly_saturation_left(fly_peak_of(color) * scale, grey));
    } else if (tone == FLY_TONE_NEUTRAL) {
        fly_wide offset = fly_neutral_offset(fly_min(color.x, fly_min(color.y, color.z)));
        color = fly_shoulder(fly_three(color.x - offset, color.y - offset, color.z - offset), 0.76f);
    } else if (tone == FLY_TONE_FAITHFUL) {
        color = fly_shoulder(color, FLY_FAITHFUL_KNEE);
        color = fly_three(fly_srgb_decode(fly_figure(color.x)), fly_srgb_decode(fly_figure(color.y)),
                          fly_srgb_decode(fly_figure(color.z)));
    } else if (tone == FLY_TONE_FILMIC || tone == FLY_TONE_DISPLAY) {
        if (tone == FLY_TONE_FILMIC) {
            color = fly_three(fly_filmic(color.x), fly_filmic(color.y), fly_filmic(color.z));
        }
        color = fly_three(fly_srgb_decode(color.x), fly_srgb_decode(color.y), fly_srgb_decode(color.z));
    } else if (tone == FLY_TONE_AGX) {
        color = fly_agx(color);
    } else if (tone == FLY_TONE_AGX_THREE) {
        color = fly_agx_three(color);
    } else if (tone == FLY_TONE_ACES) {
        color = fly_aces(color);
    } else if (tone == FLY_TONE_ACES_1) {
        color = fly_aces_1(color);
    } else if (tone == FLY_TONE_ACES_2) {
        color = fly_aces_2(color);
    }
    return fly_three(fly_clamp(color.x, 0.0f, 1.0f), fly_clamp(color.y, 0.0f, 1.0f), fly_clamp(color.z, 0.0f, 1.0f));
}

#endif
