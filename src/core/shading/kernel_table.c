/* Compiled once for each FLY_LANES, with that width's instruction set. */
#include "core/shading/derivative_kernels.h"
#include "core/shading/lattice_kernels.h"
#include "core/shading/measure_kernels.h"
#include "core/shading/shading_kernels.h"
#include "core/shading/shadow_kernels.h"
#include "core/shading/surrogate_kernels.h"
#include "core/shading/surround_kernels.h"
#include "core/shading/triangle_kernels.h"

#define JOIN(a, b) a##b
#define TABLE(lanes) JOIN(fly_kernels_, lanes)

const fly_kernels TABLE(FLY_LANES) = {
    .name = FLY_KERNEL_NAME,
    .shade = shade,
    .tone_map = tone_map,
    .brightness = brightness,
    .tiles = tiles,
    .look_around = look_around,
    .false_edges = false_edges,
    .outline = outline,
    .burnt = burnt,
    .map = map,
    .reduce = reduce,
    .blend = blend,
    .interpolate = interpolate,
#if FLY_SEARCHES_LOCAL_LIGHTS
    .pull_back = pull_back,
    .pull_back_tone = pull_back_tone,
    .lightness = lightness,
    .lattice_gather = lattice_gather,
    .lattice_scatter = lattice_scatter,
    .lattice_blur = lattice_blur,
    .add_local_light = add_local_light,
    .adam = adam,
#endif
    .project = project,
    .cast_shadows = cast_shadows,
    .blend_visibility = blend_visibility,
};
