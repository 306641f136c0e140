/* Pieces of formula that the catalogue and the matching goals share. */
#ifndef FLY_PHRASES_H
#define FLY_PHRASES_H

#define SMOOTH_PATH " + (1 - alpha) * (max_P(curvature) - 1)" /* Eq. 4 and 9 */
#define AT_GAMMA "abs(avg_I(brightness) - gamma)"

/* Asked for variance or a bright outline, a search would otherwise burn the subject out. */
#define UNBURNT " + burn * avg_I(ramp(brightness, 0.88, 1))"

#endif
