/* How a surface answers a local light (firefly/local_lights.h), in the common subset of C and GLSL. See appearance.h.
 */
#ifndef FLY_SHADING_LOCAL_MODEL_H
#define FLY_SHADING_LOCAL_MODEL_H

#define FLY_LOCAL_SPREAD 0.25f /* the sine of a local light's angular radius */

/* max(cosine, 0), averaged over a broad light as it sets, so that its terminator leaves no crease. */
FLY_INLINE fly_wide fly_broad_cosine(fly_wide cosine)
{
    fly_wide risen = fly_clamp(cosine + FLY_LOCAL_SPREAD, 0.0f, 2.0f * FLY_LOCAL_SPREAD);
    return risen * risen * (0.25f / FLY_LOCAL_SPREAD) + fly_at_least(cosine - FLY_LOCAL_SPREAD, 0.0f);
}

#endif
