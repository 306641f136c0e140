/* Pieces of formula that the catalogue and the matching goals share. */
#ifndef FLY_ENERGY_SHARED_FORMULAS_H
#define FLY_ENERGY_SHARED_FORMULAS_H

#define SMOOTH_PATH " + (1 - alpha) * (max_P(curvature) - 1)" /* Eq. 4 and 9 */
#define AT_GAMMA "abs(avg_I(brightness) - gamma)"

/* A moving key's distance sets the exposure. Asked for variance or a bright outline, it would come too near. */
#define UNBURNT " + burn * max(incident.level - 1.1, 0)"
#define METERED " + max(abs(avg_P(incident.level) - 1) - 0.02, 0)"

/* About a tile's brightness if it shows its own colour. */
#define OWN_BRIGHTNESS "(albedo^0.45 + 0.02)"

/* Light is added to a panorama only where it earns this. */
#define ADDED_PRICE " + added * added.share"

#endif
