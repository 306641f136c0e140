/* The formula and the template of the goal `product`. Its terms are photographers' rules, written as an energy over the
 * surroundings as Bousseau, Chapoulie, Ramamoorthi and Agrawala do in "Optimizing Environment Maps for Material
 * Depiction" (2011). */
#ifndef FLY_ENERGY_PRODUCT_GOAL_H
#define FLY_ENERGY_PRODUCT_GOAL_H

#include "core/energy/shared_formulas.h"

#define PRODUCT_SHAPE "avg_I(shape * ramp(contrast, 16, 2))"

/* Dark gloss shows its form by highlights, which belong where it curves: about a fifth of that. */
#define HIGHLIGHTS                                                                                                     \
    " + shine * max(avg_I(material.gloss * (1 - material.metal) * (1 - material.glass) * ramp(albedo, 0.3, 0.05)"      \
    " * min(shape + 0.1, 1.3) * (0.25 - ramp(brightness - " OWN_BRIGHTNESS ", 0.03, 0.45))), 0)"

/* Polished metal needs darks and lights, with greys between them, and not much white or black. */
#define METAL_SHARE(test) "max(avg_I(material.gloss * material.metal * (" test ")), 0)"
#define METAL_DARKS METAL_SHARE("0.22 - ramp(brightness / " OWN_BRIGHTNESS ", 0.5, 0.15)")
#define METAL_LIGHTS METAL_SHARE("0.28 - ramp(brightness / " OWN_BRIGHTNESS ", 0.6, 0.9)")
#define METAL_WHITES METAL_SHARE("ramp(brightness, 0.88, 0.98) - 0.15")
#define METAL_BLACKS METAL_SHARE("ramp(brightness / " OWN_BRIGHTNESS ", 0.14, 0.04) - 0.04")
#define METAL_GREYS METAL_SHARE("ramp(brightness / " OWN_BRIGHTNESS ", 0.7, 0.9) - 0.35")
#define METAL_RANGE                                                                                                    \
    " + chrome * (" METAL_DARKS " + " METAL_LIGHTS " + " METAL_WHITES " + " METAL_BLACKS " + " METAL_GREYS ")"

/* On a pale page, glass is drawn by the dark that it bends and mirrors. */
#define GLASS_LINES " + glass * max(avg_I(material.glass * (0.25 - ramp(brightness, 0.9, 0.5))), 0)"

/* Paint is brighter where it faces the upper left, by this slope or more, and does not sink to black. */
#define PAINT "(1 - material.mirror) * (1 - material.metal) * (1 - material.glass)"
#define TO_UPPER_LEFT "(0.6 * normal.y - 0.8 * normal.x - avg_I(0.6 * normal.y - 0.8 * normal.x))"
#define MODELLING                                                                                                      \
    " + round * max(avg_I(" PAINT " * " TO_UPPER_LEFT " * (slope * " TO_UPPER_LEFT                                     \
    " + 0.8 - brightness / " OWN_BRIGHTNESS ")), 0)"                                                                   \
    " + clipping * avg_I(" PAINT " * ramp(brightness / " OWN_BRIGHTNESS ", 0.45, 0.1))"

/* White is not grey. */
#define PALE " + pale * max(avg_I(" PAINT " * ramp(albedo, 0.4, 0.7) * (0.85 - brightness / " OWN_BRIGHTNESS ")), 0)"

/* A reflection over print, or over a flat face, hides more than it shows. */
#define GLARE                                                                                                          \
    " + glare * avg_I((albedo.contrast + 0.1 * ramp(shape, 0.3, 0)) * (1 - material.metal) * (1 - material.glass)"     \
    " * ramp(brightness - " OWN_BRIGHTNESS ", 0.03, 0.3))"

#define PRODUCT_FIDELITY                                                                                               \
    " + color * max(color.difference - 3, 0)"                                                                          \
    " + outline * (max(outline.lost - 0.004, 0) + max(outline.burnt - 0.015, 0) + max(frame.burnt - 0.01, 0))"

#define PRODUCT_ENERGY                                                                                                 \
    "avg_P(" PRODUCT_SHAPE HIGHLIGHTS METAL_RANGE GLASS_LINES MODELLING PALE GLARE PRODUCT_FIDELITY ADDED_PRICE ")"

/* A key softbox on the left, a soft fill, a strip behind on either side, a box overhead, a graded sky, and two dark
 * cards. Exposure, tone curve and the key's side are the same for every product. */
#define PRODUCT_SETTINGS                                                                                               \
    "shine=5 chrome=3 pale=3 glass=2 round=6 slope=0.25 clipping=0.5 glare=4 color=0.4 outline=8 added=0.5 "           \
    "floor-shadow=1 tone-curve=neutral lights=5 rival-share=2 tile-samples=1 candidates=32 "                           \
    "key.shape=box key.strength=0.97 key.azimuth=-70..-40..-28 key.elevation=16..30..50 "                              \
    "key.size=30..34..48 key.aspect=0.2..0.7..1 key.feather=0.2 key.grade=0.7 "                                        \
    "fill.shape=box fill.distance=4 fill.azimuth=0..40..80 fill.elevation=-20..5..30 fill.strength=0.03..0.25..0.7 "   \
    "fill.size=25..35..50 fill.aspect=0.7 fill.feather=0.6 "                                                           \
    "back.shape=strip back.distance=4 back.azimuth=60..115..160 back.elevation=-10..15..45 back.strength=0..0.2..1.2 " \
    "back.size=45 back.roll=-90..0..90 back.aspect=0.1..0.2..0.5 back.feather=0.25 back.grade=0.6 "                    \
    "back2.shape=strip back2.distance=4 back2.azimuth=-160..-115..-70 back2.elevation=15 back2.strength=0..0.2..1.2 "  \
    "back2.size=45 back2.aspect=0.2 back2.feather=0.25 back2.grade=-0.6 "                                              \
    "head.shape=box head.distance=4 head.azimuth=180 head.elevation=25..70..90 head.strength=0..0.3..1.5 "             \
    "head.size=42 head.roll=90 head.aspect=0.6 head.feather=0.3 head.grade=0.7 "                                       \
    "ambient.strength=0.12..0.25..1.5 ambient.above=-0.8..0.3..3 ambient.below=-0.3..0.5..4 "                          \
    "left.role=extra left.shape=card left.distance=7 left.azimuth=-160..-110..-60 left.strength=0..0.5..1 "            \
    "left.size=55 left.aspect=0.4 left.feather=0.15 "                                                                  \
    "right.role=extra right.shape=card right.distance=7 right.azimuth=60..110..160 right.strength=left.strength "      \
    "right.size=55 right.aspect=0.4 right.feather=0.15"

#endif
