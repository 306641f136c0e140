/* The setting `hollow-light`: under a mask, a second moving light circles close over the masked surface, in step with
 * the key. It reaches walls that no light from outside does. It takes the headlight's place in the template, with its
 * angles and distance about the mask's middle, and its strength as it arrives there. */
#ifndef FLY_SOLVER_HOLLOW_LIGHT_H
#define FLY_SOLVER_HOLLOW_LIGHT_H

#include "core/energy/template.h"
#include "core/surface/surface.h"

static inline bool fly_surface_is_masked(const fly_surface *surface)
{
    return surface->kind == FLY_SUBJECT_PART || surface->camera.spot.radius > 0.0f;
}

/* Adds it to a template whose headlight is out, and returns the masked surface's middle and spread. If there is no mask
 * or no place for it, the radius is 0. */
fly_sphere fly_hollow_light_add(fly_template *lights, const fly_surface *surface);

/* From a place about the hollow, in its radii, to the subject's space. `width`, the light's aspect, narrows its circle.
 */
static inline fly_vec3 fly_hollow_place(fly_sphere hollow, fly_vec3 place, float width)
{
    return fly_along(hollow.center, fly_mul(place, fly_v3(width, width, 1.0f)), hollow.radius);
}

/* The same for a whole light, whose intensity and size are then as seen from the subject's centre. */
void fly_hollow_light_place(fly_sphere hollow, float width, fly_light *light);

#endif
