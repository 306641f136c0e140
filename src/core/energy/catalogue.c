/* The built-in goals. Equations are those of Stoppel, Erga and Bruckner,
 * "Firefly: Virtual Illumination Drones for Interactive Visualization" (2019), as docs/methods.md reads them. */
#include "core/base/error.h"
#include "core/base/help.h"
#include "core/base/vec.h"
#include "core/energy/product_goal.h"
#include "core/energy/shared_formulas.h"
#include "firefly/goal.h"

/* What makes a picture untrue, each priced beyond what its measure allows: black where the paint is not; an outline
 * that merges with the background or is a white line, and burning; a subject that is
 * far darker than its colours, as metal is with nothing to reflect; and one so pale that its shading is thin. */
#define DEFECTS_WITH(lost_outline)                                                                                     \
    "clipping * max(avg_I(spot.undo * ramp(brightness, 0.145, 0.075) * ramp(albedo, 0.03, 0.12)) - spare, 0)"          \
    " + outline * (" lost_outline "max(outline.burnt - spare, 0) + max(frame.burnt - spare, 0))"                       \
    " + max(0.55 - avg_I(brightness) / (avg_I(albedo^0.45) + 0.01), 0)"                                                \
    " + 3 * max(avg_I(spot.undo * brightness) - 0.77, 0)"
#define DEFECTS DEFECTS_WITH("max(outline.lost - spare, 0) + ")
#define DEFECT_PRICES "clipping=2 outline=4 spare=0.012 "
#define FALSE_EDGES " + edges * max(edges.false - 0.04, 0)"
#define TRUE_COLOR " + color * max(color.error - 5, 0)"

/* color.error is of lightness alone, and misses gloss that greys a dark colour. Such subjects stand on a pale page.
 * Its samples see less glare than the picture has, so the price starts well under the bound of 6. */
#define TRUE_HUE " + color * ramp(background.brightness, 0.2, 0.5) * max(color.difference - 4.8, 0)"

/* A rim must earn its price by saving the outline, which it cannot do against a pale background. */
#define RIM_PRICE " + (rims + 0.3 * ramp(background.brightness, 0.2, 0.5)) * backs.strength"
#define RING_BEHIND                                                                                                    \
    "lights=3 back.shape=ring back.size=55 back.azimuth=180 back.elevation=0 back.distance=20 back.shadows=0 "         \
    "back.strength=0..0.7..4 "

/* Dark gloss and metal show little but what they mirror. They alone get a softbox, and pay for lacking highlights where
 * they curve; and metal for lacking darks. From further behind, the box would burn the outline. */
#define SOFTBOX                                                                                                        \
    "softbox.role=extra softbox.least-mirror=0.3 softbox.shape=box softbox.distance=5 softbox.azimuth=-82..60..82 "    \
    "softbox.elevation=10..35..70 softbox.size=12..24..42 softbox.strength=0.15..0.6..1.8 softbox.feather=0.3 "        \
    "softbox.grade=0.9 "
#define CURVED_MIRROR "material.mirror * min(shape + 0.1, 1.3)"
#define SHINE                                                                                                          \
    " + shine * ramp(avg_I(material.mirror), 0.28, 0.32) * (max(avg_I(" CURVED_MIRROR " * (0.2 + 0.1 * material.metal" \
    " - ramp(brightness - " OWN_BRIGHTNESS " * (1 - 0.5 * material.metal), 0.03, 0.45))), 0) + 2 * " METAL_DARKS ")"

/* Deeper reads darker. Where the small forms hide the large ones, as atoms do a virus's ball, the large ones must be
 * shaded too: brightness rises with the light that would fall on them, by this slope or more. */
#define DEPTH_SAMPLED_RIG " + deep * avg_I(depth.relative * brightness) / gamma"
#define ON_FORM "(form.x * light.x + form.y * light.y + form.z * light.z)"
#define ROUNDNESS                                                                                                      \
    " + round * ramp(avg_I(normal.x * form.x + normal.y * form.y + normal.z * form.z), 0.65, 0.55)"                    \
    " * max(slope - (avg_I(brightness * " ON_FORM ") / avg_I(brightness) - avg_I(" ON_FORM "))"                        \
    " / (avg_I(" ON_FORM "^2) - avg_I(" ON_FORM ")^2 + 0.002), 0)"

/* A dark colour has less contrast to give, and local lights do not shine on metal. A few large forms would each pull
 * too hard, and smudge what is round them. */
#define DIMNESS "max(albedo, 0.05)^0.4"
#define SHOWN_LOCALLY "avg_I(min(shape, rarest) * (1 - material.metal) * ramp(contrast, ample * " DIMNESS ", 0))"

/* The plain rig must not leave the subject dim, since local lights mostly darken. */
#define NOT_DIM " + 2 * max(0.58 - avg_I(spot.undo * brightness) / avg_I(spot.undo * " DIMNESS "), 0)"

/* Left free, local lights invent shading, and skin turns to pewter. So they pay for departing from the plain picture:
 * in each patch; where the surface does not turn; against the key; and on the scenery. A patch that turns away from
 * the camera looks natural if it darkens, and like a halo if it gets lighter. */
#define FACING "ramp(normal.z, 0.35, 0.8)"
#define NEAR_THE_KEY                                                                                                   \
    " + (1.1 - local.effect) / (local.effect + 0.1) / avg_I(" DIMNESS ")^2"                                            \
    " * (hold * avg_I(spot.undo * ((0.2 + 0.8 * " FACING ") * local.change^2"                                          \
    " + lighter * (7 - 6 * " FACING ") * max(local.change, 0)^2))"                                                     \
    " + invented * local.invented + inverted * local.inverted + spill * local.spill)"

/* A price on black, and on a colour that is washed out, which starts early enough for a gradient to feel it. */
#define CLIPPED                                                                                                        \
    " + clipping * avg_I(spot.undo * (ramp(brightness / " DIMNESS ", 0.2, 0.05) * ramp(albedo, 0.03, 0.12)"            \
    " + ramp(brightness - min(1.1 * albedo^0.45 + 0.02, 0.96), 0, 0.1)))"

/* Viewers expect light from the upper left, and a set of pictures agrees if it comes from there. */
#define UPPER_LEFT " + side * max(light.x + 0.2, 0) + 2 * max(0.55 - light.z, 0)"

#define SHOWN_IN_THE_LOOP "avg_I(shape * ramp(avg_P(ramp(contrast, 2, 9)), 0.5, 0))"
#define SHOWN_AT_ONCE "avg_I(shape * ramp(contrast, 9, 2))"

/* Every frame should do as a still. With the key within 15 degrees of the camera a picture is flat, though its measure
 * is good. Far aside it is flat too, since the fill takes over. */
#define GOOD_STILLS                                                                                                    \
    " + worst * max_P(" SHOWN_AT_ONCE ") + flat * (max(max_P(light.z) - 0.966, 0) + max(0.45 - min_P(light.z), 0) / "  \
    "4)"

/* The eye follows an outline that is lost for only a moment. The search aims under the bound, since its estimate errs.
 */
#define OUTLINE_IN_THE_LOOP " + outline * max(avg_P(outline.lost) - 0.016, 0)"

/* (w - t)^2 - t^2 for a warmth w and its target t, which leaves a white key's energy as it was. */
#define COLORED(target) " + color * avg_P(light.warmth * (light.warmth - 2 * (" target ")))"

/* From -1 to 1, over the path's lowest to highest. */
#define RISE "(light.y - avg_P(light.y)) / (max_P(light.y) - avg_P(light.y) + 0.05)"

/* Eq. 16 to 18. A tile is hidden if it faces away from the light's side of the picture. */
#define ACROSS(vector) "(" vector ".x * light.x + " vector ".y * light.y)"
#define AZIMUTH_ENERGY                                                                                                 \
    "avg_I(tensor.gap * max_P(1 - " ACROSS(                                                                            \
        "tensor") " / sqrt(light.x^2 + light.y^2 + 0.01))) / (avg_I(tensor.gap) + 1e-6)"
#define ELEVATION_ENERGY                                                                                               \
    "avg_I(max_P(ramp(" ACROSS("normal") ", 0.05, -0.05) * abs(" ACROSS("normal") " + normal.z * light.z)))"

/* The key stays low over the relief's own plane, and to the upper left, whence viewers expect light. */
#define GRAZING                                                                                                        \
    " + graze * avg_P(max(avg_I(normal.x) * light.x + avg_I(normal.y) * light.y + avg_I(normal.z) * light.z - "        \
    "height, 0))"                                                                                                      \
    " + side * avg_P(max(light.x + 0.3, 0) + max(0.3 - light.y, 0))"

/* From the key to a tile, and to the nearest of them. */
#define TO_TILE                                                                                                        \
    "sqrt((position.x - distance * light.x)^2 + (position.y - distance * light.y)^2 + (depth + distance * light.z)^2)"
#define TO_SURFACE "min_I(" TO_TILE ")"

/* The classic methods say where lights go, and leave exposure to us. */
#define EXPOSED_ALONE "alpha * avg_P(" AT_GAMMA ")" SMOOTH_PATH
#define CLASSIC "distance=10 nearest=7 farthest=14 iterations=40 "
#define CLASSIC_STILL "key.distance=far"

/* A fill at the camera casts no second shadow of the nose. */
#define PORTRAIT                                                                                                       \
    CLASSIC "hold-key=1 lights=2 softness=6 ambient=0.03 fill-azimuth=0 sweep=14 start-cone=8 elevation=-90 "

/* So few candidates at a time are chosen by a surrogate, which needs far fewer in all. */
#define GUIDED " candidates=8 "

static const fly_goal_text goals[] = {
    {
        .name = "reveal",
        .summary =
            FLY_HELP("The most shape shown: every change of shape gets contrast, for a quarter of the loop or more."),
        .energy = "alpha * (" SHOWN_IN_THE_LOOP GOOD_STILLS OUTLINE_IN_THE_LOOP " + avg_P(" DEFECTS_WITH("") RIM_PRICE
        "))" SMOOTH_PATH,
        .settings = DEFECT_PRICES
        "alpha=0.98 outline=2.4 rims=0.25 worst=1 flat=20 key-to-fill=auto key-to-back=auto ambient=auto "
        "fill-angle=auto "
        "softness=9 rival-share=0.9 distance=16 nearest=12.8 farthest=20 elevation=15.3 sweep=47 path-samples=16 "
        "speed-range=auto candidates=16 iterations=12 tiles=768 tile-samples=1 steady-brightness=1 "
        "hollow-light=1 start-cone=29 " RING_BEHIND
        "back.strength=0..0.2..3 key.azimuth=-25..0..25 key.elevation=8..15.5..22 key.distance=16 "
        "fill.azimuth=0.28*key.azimuth fill.elevation=0.22*key.elevation fill.distance=100 "
        "fill.strength=0.4..0.65..0.75 ambient.strength=0.01..0.015..0.8",
        .still_energy = "avg_P(" SHOWN_AT_ONCE " + " DEFECTS FALSE_EDGES TRUE_COLOR TRUE_HUE RIM_PRICE DEPTH_SAMPLED_RIG
            ROUNDNESS UPPER_LEFT SHINE ADDED_PRICE ")",
        .still_settings = "outline=4 rims=0.1 distance=10 nearest=8 farthest=12.5" GUIDED
                          "iterations=30 hollow-light=0 back.strength=0..0.15..4 fill.distance=far " SOFTBOX
                          "added=0.5 shine=4 edges=5 color=0.3 deep=0.1 round=0.5 slope=0.85 side=0.1 "
                          "off-axis=26 softness=18 tiles=1152 "
                          "key.azimuth=-80..-14..80 key.elevation=10..26..60 key.distance=2.5..12..30 "
                          "fill.azimuth=-30..0..30 fill.elevation=-25..0..15 fill.strength=0.1..0.7..0.9 "
                          "ambient.strength=0.01..0.06..0.8",
    },
    {
        .name = "collage",
        .summary = FLY_HELP("Each part of the surface gets the light that shows it best, in one still picture, after "
                            "Lee, Hao and Varshney."),
        .energy = "alpha * (" SHOWN_IN_THE_LOOP METERED ")" SMOOTH_PATH,
        .settings = "distance=10 nearest=8 farthest=12.5 tiles=768 tile-samples=1 iterations=8",
        /* Colour's price is low: its gradient acts on one band of brightness, and would flatten that into a plateau. */
        .still_energy =
            "avg_P(" SHOWN_LOCALLY NEAR_THE_KEY CLIPPED " + blotches * local.blotches + edges * edges.false"
            " + outline * (max(outline.lost - spare, 0) + max(outline.burnt - spare, 0))" TRUE_COLOR RIM_PRICE
                DEPTH_SAMPLED_RIG UPPER_LEFT NOT_DIM ")",
        .still_settings =
            "local-effect=0.5 ample=15 rarest=4 hold=0.00005 lighter=6 invented=0.01 inverted=0.003 spill=0.02 "
            "blotches=0.08 edges=3 clipping=1 outline=4 spare=0.012 color=0.02 rims=0.3 deep=0.1 side=0.1 softness=18 "
            "rival-share=0.9 off-axis=26" GUIDED "iterations=16 " RING_BEHIND
            "key.azimuth=-60..-22..30 key.elevation=15..28..60 key.distance=2.5..6..30 fill.azimuth=-30..0..30 "
            "fill.elevation=-25..0..15 fill.strength=0.1..0.35..0.6 ambient.strength=0.01..0.1..0.5",
    },
    {
        .name = "soft",
        .summary =
            FLY_HELP("Mostly sky, so that deep reads as dark at every scale, with a broad key from the upper left."),
        .energy = "alpha * avg_P(" SHOWN_AT_ONCE DEPTH_SAMPLED_RIG UPPER_LEFT
                  " + 3 * (outline.lost + frame.burnt))" METERED SMOOTH_PATH,
        .settings =
            "deep=0.5 side=0.5 lights=1 softness=25 ambient=1.7 distance=10 nearest=8 farthest=12.5 elevation=25 "
            "start-azimuth=-40 start-elevation=35 iterations=24 tiles=768 tile-samples=1",
        .still_settings = "key.azimuth=-60..-40..-20 key.elevation=25..35..55 key.distance=far" GUIDED "iterations=10",
    },
    {
        .name = "balanced",
        .summary = FLY_HELP("Keeps the picture's mean brightness steady, and allows strong shadows (Eq. 7)."),
        .energy = "alpha * max_P(abs(avg_I(brightness) - gamma))" SMOOTH_PATH,
        .settings = "iterations=150",
        .still_settings = "key.distance=far" GUIDED "iterations=12",
    },
    {
        .name = "even",
        .summary = FLY_HELP("Keeps every part near one brightness, all the time (Eq. 8)."),
        .energy = "alpha * avg_I(max_P(abs(brightness - gamma)))" SMOOTH_PATH,
        .still_settings = "key.distance=far" GUIDED "iterations=12",
    },
    {
        .name = "detail",
        .summary = FLY_HELP("Gives every part local contrast at some moment, at a steady brightness (Eq. 10)."),
        .energy =
            "alpha * (xi * avg_I(min_P(abs(variance - theta))) + avg_P(avg_I(abs(brightness - gamma))))" SMOOTH_PATH,
        .still_settings =
            "xi=60 off-axis=45 softness=8 fill-angle=auto lights=2 key.distance=far key.azimuth=-60..-40..60 "
            "key.elevation=15..30..55 fill.azimuth=0 fill.elevation=0" GUIDED "iterations=12",
    },
    {
        .name = "dramatic",
        .summary =
            FLY_HELP("Chiaroscuro: a hard key from the right, warmer as it sinks, against a cool fill (Eq. 11)."),
        .energy = "alpha * (avg_P(" AT_GAMMA UNBURNT
                  " - stark * image_variance - side * min(light.x, 0.85) + max(0.1 - light.z, 0))" COLORED(
                      "0.2 - 0.2 * " RISE) ")" SMOOTH_PATH,
        .settings = "burn=1 stark=1 side=0.3 color=0.3 key-to-fill=14 key-to-back=2 ambient=0.03 start-azimuth=55 "
                    "start-elevation=20 "
                    "elevation=15 key-warmth=auto fill-warmth=-0.15 key.strength=0.85",
        .still_settings = "key-to-fill=9 key-to-back=4 fill-angle=auto key.distance=far key.azimuth=25..40..48 "
                          "key.elevation=15..22..30 "
                          "fill.azimuth=-10 fill.elevation=0" GUIDED "iterations=12",
    },
    {
        .name = "threatening",
        .summary = FLY_HELP(
            "A low key from underneath, from steel to ember, with little fill and a strong back light (Eq. 12)."),
        .energy = "alpha * (avg_P(" AT_GAMMA UNBURNT
                  " - stark * image_variance + low * abs(elevation + pi / 3) + max(0.2 - light.z, 0))" COLORED(
                      "0.2 - 0.3 * " RISE) ")" SMOOTH_PATH,
        .settings = "burn=1 stark=1 low=0.3 color=0.3 key-to-fill=8 key-to-back=1 ambient=0.05 start-azimuth=-10 "
                    "start-elevation=-50 "
                    "elevation=-90 key-warmth=auto fill-warmth=-0.3 key.strength=0.7",
        .still_settings = GUIDED "iterations=16",
    },
    {
        .name = "calm",
        .summary = FLY_HELP("A high key, level with the camera, and a fill nearly as strong (Eq. 13)."),
        .energy = "alpha * (avg_P(" AT_GAMMA
                  " + flat * image_variance + level * abs(elevation))" COLORED("0.12 - 0.07 * " RISE) ")" SMOOTH_PATH,
        .settings =
            "flat=2 level=0.3 color=0.3 key-to-fill=1.2 key-to-back=4 ambient=0.3 softness=15 start-elevation=0 "
            "elevation=-90 key-warmth=auto distance=6 nearest=4 farthest=10",
        .still_settings = GUIDED "iterations=16",
    },
    {
        .name = "still-life",
        .summary = FLY_HELP(
            "A photographer's light: from above, across the main folds, just grazing the far sides (Eq. 14 to 19)."),
        .energy = "alpha * (across * " AZIMUTH_ENERGY " + " ELEVATION_ENERGY
                  " + avg_I(max_P(abs(brightness - gamma))) + max_P(" AT_GAMMA UNBURNT ")"
                  " + front * max_P(max(0.45 - light.z, 0)))" SMOOTH_PATH,
        .settings = "across=0.5 front=3 burn=2 softness=10 elevation=20 ambient=0.15 start-azimuth=-15 "
                    "start-elevation=35",
        .still_settings = "key.distance=far" GUIDED "iterations=14",
    },
    {
        .name = "raking",
        .summary = FLY_HELP("For coins and inscriptions: a hard key low over the relief, from the upper left."),
        .energy = "alpha * (" SHOWN_IN_THE_LOOP " + avg_P(" DEFECTS ")" METERED GRAZING ")" SMOOTH_PATH,
        .settings = DEFECT_PRICES
        "alpha=0.98 outline=1 graze=1 height=0.45 side=0.5 ambient=auto "
        "key-to-fill=16 lights=2 softness=4 fill-angle=auto distance=20 nearest=14 farthest=28 "
        "start-azimuth=-60 start-elevation=40 path-samples=16 iterations=48 tiles=1024 tile-samples=1 "
        "ambient.strength=0.02..0.05..0.3",
        .still_energy = "avg_P(" SHOWN_AT_ONCE " + " DEFECTS TRUE_COLOR ")" GRAZING,
        /* A coin's metal returns little of a grazing key, and has no colour to keep, so it may get more. */
        .still_settings = "color=0.3 key.distance=far key.strength=0.8..1..2 tiles=2048" GUIDED "iterations=24",
    },
    {
        .name = "rim",
        .summary = FLY_HELP("Draws the outline with lights from behind, and leaves the front dim but readable."),
        .energy =
            "alpha * avg_P(2 * " AT_GAMMA " - avg_I(brightness * (1 - normal.z)^2) / (avg_I((1 - normal.z)^2) + 1e-6)"
            " + burn * (outline.burnt + 5 * frame.burnt) + max(light.z + 0.45, 0) + max(light.y - 0.6, 0))" SMOOTH_PATH,
        .settings = "burn=2 key-to-fill=12 key-to-back=1 ambient=0.03 fill-angle=auto softness=20 "
                    "start-azimuth=-125 start-elevation=20 distance=8 nearest=5 farthest=12 key.strength=0.6 "
                    "back.azimuth=125 back.elevation=20 back.size=20",
        .still_settings = "key.distance=far fill.azimuth=0 fill.elevation=10" GUIDED "iterations=12",
    },
    {
        .name = "firefly",
        .summary =
            FLY_HELP("The paper's look: a light in plain sight flies close round the subject and into its hollows."),
        .energy = "alpha * (" SHOWN_IN_THE_LOOP " + avg_P(close * abs(" TO_SURFACE " - gap) + burn * frame.burnt)"
                  " + max(0.45 - avg_P(avg_I(spot.undo * brightness)) / (avg_I(spot.undo * albedo^0.45) + 0.01), 0)"
                  " + visit * avg_I(shape * min_P(" TO_TILE ")))" SMOOTH_PATH,
        .settings =
            "alpha=0.99 close=1.5 gap=0.3 burn=3 visit=1 steady-brightness=1 lights=2 softness=4 key-warmth=0.2 "
            "distance=0.9 nearest=0.3 farthest=1.2 start-azimuth=0 start-elevation=8 start-cone=35 elevation=0 "
            "bend=2.9 control-points=12 path-samples=20 tiles=512 tile-samples=1 iterations=90 "
            "fill-warmth=-0.15 fill.azimuth=-15 fill.elevation=20 fill.distance=far fill.strength=2.5 ambient=0.8",
        .still_energy =
            "avg_P(" SHOWN_AT_ONCE " + close * abs(" TO_SURFACE " - gap) + burn * frame.burnt" UPPER_LEFT ")",
        .still_settings = "side=0.3 off-axis=20 start-azimuth=-25 start-elevation=20" GUIDED "iterations=16",
    },
    {
        .name = "product",
        .summary = FLY_HELP("A studio of softboxes and dark cards, placed by what gloss, metal and glass reflect."),
        .energy = "alpha * (" PRODUCT_ENERGY METERED ")" SMOOTH_PATH,
        .settings = PRODUCT_SETTINGS " distance=5 nearest=4.4 farthest=5.6 tiles=256 iterations=12 path-samples=8",
        .still_energy = PRODUCT_ENERGY,
        .still_settings = "key.distance=4 tiles=1024" GUIDED "iterations=72",
    },
    {
        .name = "rembrandt",
        .summary =
            FLY_HELP("A portrait key, high and aside: the nose's shadow closes a triangle of light on one cheek."),
        .energy = EXPOSED_ALONE,
        .settings = PORTRAIT "from-face=short start-azimuth=-55 start-elevation=36 key-to-fill=12",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "loop",
        .summary = FLY_HELP("A portrait key, a little above and aside: the nose casts a small loop of shadow."),
        .energy = EXPOSED_ALONE,
        .settings = PORTRAIT "from-face=short start-azimuth=-32 start-elevation=27 key-to-fill=5",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "butterfly",
        .summary = FLY_HELP("A portrait key, high in front of the face: the nose's shadow lies evenly under it."),
        .energy = EXPOSED_ALONE,
        .settings = PORTRAIT "from-face=on start-azimuth=0 start-elevation=44 key-to-fill=6 fill-elevation=-15",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "split",
        .summary = FLY_HELP("A portrait key, level and from the side: half of the face is lit."),
        .energy = EXPOSED_ALONE,
        .settings = PORTRAIT "from-face=broad start-azimuth=-88 start-elevation=5 key-to-fill=16",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "headlight",
        .summary = FLY_HELP("One light at the camera, as most viewers have."),
        .energy = EXPOSED_ALONE,
        .settings = CLASSIC "lights=1 ambient=0 cast-shadows=0 softness=0 hold-key=1 start-azimuth=0 start-elevation=0",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "three-point",
        .summary =
            FLY_HELP("Key 35 degrees aside and above, fill 90 degrees round from it, and a back light (section 3.5)."),
        .energy = EXPOSED_ALONE,
        .settings = CLASSIC "key-to-fill=3 key-to-back=1.5 ambient=0.05 softness=10 hold-key=1 start-azimuth=-35 "
                            "start-elevation=30 fill-azimuth=55 fill-elevation=5",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "lightkit",
        .summary = FLY_HELP(
            "VTK's five lights, after Halle and Meng. The key's warmth runs from blue (0) through white to amber (1)."),
        .energy = EXPOSED_ALONE " + avg_P(abs(light.warmth - 0.72 * (warmth - 0.5) - 5.1 * (warmth - 0.5)^3))",
        .settings = CLASSIC
        "warmth=0.6 key-warmth=auto fill-warmth=-0.07 back-warmth=0 lights=5 key-to-fill=3 key-to-back=3.5 ambient=0 "
        "cast-shadows=0 softness=0 hold-key=1 start-azimuth=10 start-elevation=50 fill-azimuth=-10 fill-elevation=-75 "
        "back-azimuth=110",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "entropy",
        .summary = FLY_HELP("The one light that spreads brightness most evenly over its range, after Gumhold."),
        .energy = "-alpha * avg_P(entropy)" SMOOTH_PATH,
        .settings = CLASSIC "lights=1 ambient=0.03 elevation=-90",
        .still_settings = CLASSIC_STILL,
    },
    {
        .name = "perceptual",
        .summary = FLY_HELP(
            "Shading gradients, visible edges, a set variance and mean, a flat histogram and light from above, "
            "after Shacked and Lischinski."),
        .energy = "alpha * avg_P(gradients * (1 - avg_I(ramp(sqrt(variance), 0, 0.04))) + edges * avg_I(shape * "
                  "ramp(contrast, 12, 2))"
                  " + abs(sqrt(image_variance) - spread) + " AT_GAMMA
                  " + flat * (1 - entropy) + above * abs(elevation - pi / 4))" SMOOTH_PATH,
        .settings = CLASSIC
        "gradients=0.6 edges=0.7 spread=0.17 flat=0.3 above=0.1 lights=2 fill-angle=auto ambient=0.03 tiles=512",
        .still_settings = CLASSIC_STILL " key-to-fill=auto" GUIDED "iterations=16",
    },
    {
        .name = "wambecke",
        .summary = FLY_HELP(
            "One light across the main folds, just grazing the far sides, after Wambecke et al. (Eq. 14 to 18)."),
        .energy = "alpha * (" AZIMUTH_ENERGY " + " ELEVATION_ENERGY " + avg_P(" AT_GAMMA UNBURNT
                  ") + 3 * max_P(max(0.45 - light.z, 0)))" SMOOTH_PATH,
        .settings = CLASSIC "burn=2 lights=1 ambient=0.08 start-azimuth=-15 start-elevation=35",
        .still_settings = CLASSIC_STILL GUIDED "iterations=14",
    },
};

const fly_goal_text *fly_catalogue_at(size_t index)
{
    return index < FLY_COUNT(goals) ? &goals[index] : NULL;
}

const fly_goal_text *fly_catalogue_find(const char *name, fly_error *error)
{
    const char *names[FLY_COUNT(goals) + 1] = {0};
    for (size_t i = 0; i < FLY_COUNT(goals); i++) {
        names[i] = goals[i].name;
    }
    int index = fly_find_name(names, name, "goal", error);
    return index < 0 ? NULL : &goals[index];
}
