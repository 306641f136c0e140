/* The studio round the subject, as a mirror or a pane of glass sees it:
 *
 *     radiance = (uniform light + graded sky + panorama) x what the cards leave of it + softboxes and strips
 *
 * Radiance is in the units of a picture: a perfect mirror shows it as it is. The subject is no part of it, so the
 * caller finds out whether a ray gets away.
 *
 * Nothing is counted twice if every light is shaded by these rules:
 *
 *  - Matte light always comes from the emitters (fly_rig_emitters), with their shadows. A panorama's bright parts are
 *    emitters too. What is left of it, a sky's grade and the cards are in the ambient emitter's `shape`: its power is
 *    multiplied by fly_sky_facing(&shape, normal). A card has no emitter.
 *  - An emitter that `is_in_surround` gives only 1 - s of its highlight, be that a GGX lobe or ambient light's, where
 *    s = fly_surround_share(roughness) for each layer of the material. The other s is the layer's reflectance times the
 *    radiance along the mirror direction, with the blur fly_surround_blur(roughness). From FLY_BLUNT_ROUGHNESS on s is
 *    0, and the surround need not be asked.
 *  - Those are the emitters of ambient light, and of a rig's first FLY_MAX_PANELS boxes, strips, reflectors and cards.
 *    Directional lights, points, spots, rings, and lights that come from no rig, keep their whole lobe and are not seen
 *    here.
 *
 * The formulas are in core/shading/surround_formulas.h, for C and GLSL. Kernels call fly_surround_along. */
#ifndef FLY_RIG_SURROUND_H
#define FLY_RIG_SURROUND_H

#include "core/shading/surround_state.h"

/* Whether a light of the rig is seen in its surround. */
bool fly_rig_light_is_in_surround(const fly_rig *rig, size_t index);

/* The surround at `phase`, in the subject's space. It borrows the rig's panorama. */
void fly_surround_of(fly_surround *surround, const fly_rig *rig, const fly_space *space, float phase);
void fly_surround_to_world(fly_surround *surround, const fly_space *space);

void fly_surround_look(const fly_surround *surround, const fly_ray_block *rays, size_t block_count,
                       fly_color_block *radiance);

/* The emitters of an ambient light, in the subject's space. The ambient one is the last. */
size_t fly_emit_sky(const fly_rig *rig, size_t index, const fly_space *space, float phase, fly_placed_light *emitters);

/* A box, strip, reflector or card, in the subject's space. */
fly_panel fly_panel_of(const fly_rig *rig, size_t index, const fly_space *space, float phase);

#endif
