/* The tone curves and CIE L*a*b* as the search reads them, for values from 0 to 1. Each power is a short polynomial in
 * the value or its fourth root, which costs a third as much. tools/fit_tones.py fits them. Part of kernel_table.c. */
#ifndef FLY_SHADING_TONE_ESTIMATES_H
#define FLY_SHADING_TONE_ESTIMATES_H

#include "core/shading/wide.h"

#include "core/shading/appearance.h"

FLY_INLINE fly_wide cubic(fly_wide x, float constant, float slope, float curve, float twist)
{
    return (constant + slope * x) + x * x * (curve + twist * x);
}

FLY_INLINE fly_wide fourth_root(fly_wide x)
{
    return fly_root(fly_root(fly_clamp(x, 0.0f, 1.0f)));
}

/* fly_figure, within 1e-4. */
FLY_INLINE fly_wide estimate_figure(fly_wide luminance)
{
    const fly_wide t = fourth_root(luminance);
    return t * t * cubic(t, 0.033309f, 1.142684f, -0.245721f, 0.069794f);
}

/* The same for the 1.5th power of a value, within 2e-4. */
FLY_INLINE fly_wide estimate_figure_of_shown(fly_wide luminance)
{
    const fly_wide t = fourth_root(luminance);
    return t * cubic(t, 0.014488f, 1.128874f, -0.212866f, 0.069703f);
}

/* fly_srgb_encode, within 3e-4. */
FLY_INLINE fly_wide estimate_encoded(fly_wide x)
{
    return fly_min(12.92f * x,
                   fly_at_least(cubic(fourth_root(x), -0.071760f, 0.255793f, 0.952579f, -0.136826f), 0.04045f));
}

/* fly_srgb_decode, within 0.03 L*. */
FLY_INLINE fly_wide estimate_decoded(fly_wide x)
{
    return fly_below(x, 0.04045f, x * (1.0f / 12.92f),
                     0.001055f + x * cubic(x, 0.028354f, 0.559837f, 0.528468f, -0.118231f));
}

/* L* of the grey whose encoded value is x, within 0.03. */
FLY_INLINE fly_wide estimate_lightness(fly_wide x)
{
    return fly_max(x * (8.0f / 0.0922f), -4.327706f + x * cubic(x, 140.195780f, -72.161676f, 54.227935f, -17.962057f));
}

/* fly_lab_root, within 2e-4. */
FLY_INLINE fly_wide estimate_lab_root(fly_wide x)
{
    return fly_below(x, 0.008856f, 7.787f * x + 16.0f / 116.0f,
                     cubic(fourth_root(x), -0.028758f, 0.618116f, 0.521861f, -0.111357f));
}

FLY_INLINE fly_wide3 estimate_lab(fly_wide3 color)
{
    const fly_wide3 xyz = fly_xyz(color);
    return fly_lab_of_roots(estimate_lab_root(xyz.x), estimate_lab_root(xyz.y), estimate_lab_root(xyz.z));
}

#endif
