/* A density map round some atoms. Maps are sampled as coarsely as their resolution allows, so a small site is
 * interpolated on a finer grid. */
#include "studio/scene/model/box.h"
#include "studio/scene/volume/contours.h"
#include "studio/scene/volume/filters.h"

#define FINEST 0.2f        /* angstroms between the new samples */
#define MOST_SAMPLES 6.0e6 /* past which they are set further apart, down to the map's own */

/* The box, in the map's voxel numbers, that holds a ball. */
static fly_box box_round(const fly_affine *to_voxels, fly_double3 center, double radius)
{
    const fly_double3 at = fly_affine_apply(to_voxels, center);
    double reach[3];
    for (int i = 0; i < 3; i++) {
        reach[i] = radius * hypot(hypot(to_voxels->m[i][0], to_voxels->m[i][1]), to_voxels->m[i][2]);
    }
    return (fly_box){{at.x - reach[0], at.y - reach[1], at.z - reach[2]},
                     {at.x + reach[0], at.y + reach[1], at.z + reach[2]}};
}

fly_box fly_site_box(const fly_map_site *site, const fly_affine *to_file)
{
    const fly_affine to_voxels = fly_affine_inverse(to_file);
    fly_box box = FLY_EMPTY_BOX;
    for (guint i = 0; i < site->atoms->len; i++) {
        fly_box_enclose(&box,
                        box_round(&to_voxels, *FLY_AT(site->atoms, fly_double3, i), site->radius + FLY_SITE_MARGIN));
    }
    return box;
}

/* Gives each sample near an atom its depth within the site, in angstroms. */
static void find_depths(const fly_map_site *site, const fly_affine *to_file, const fly_field *depths)
{
    const fly_affine to_samples = fly_affine_inverse(to_file);
    for (size_t i = 0; i < fly_field_count(depths); i++) {
        depths->values[i] = -FLY_SITE_MARGIN;
    }
    for (guint i = 0; i < site->atoms->len; i++) {
        const fly_double3 atom = *FLY_AT(site->atoms, fly_double3, i);
        const fly_box box = box_round(&to_samples, atom, site->radius + FLY_SITE_MARGIN);
        const double lows[3] = {box.low.x, box.low.y, box.low.z}, highs[3] = {box.high.x, box.high.y, box.high.z};
        int first[3], end[3];
        for (int axis = 0; axis < 3; axis++) {
            first[axis] = (int)CLAMP(ceil(lows[axis]), 0, depths->size[axis]);
            end[axis] = (int)CLAMP(floor(highs[axis]) + 1, 0, depths->size[axis]);
        }
        for (int z = first[2]; z < end[2]; z++) {
            for (int y = first[1]; y < end[1]; y++) {
                for (int x = first[0]; x < end[0]; x++) {
                    const fly_vec3 offset = fly_offset_in(atom, fly_affine_apply(to_file, (fly_double3){x, y, z}), 1);
                    float *depth = fly_field_at(depths, x, y, z);
                    *depth = fly_maxf(*depth, site->radius - fly_length(offset));
                }
            }
        }
    }
}

fly_result fly_site_surface(const fly_volume *volume, const fly_field *field, const fly_map_site *site, float level,
                            float sign, fly_workers workers, fly_shape *shape, fly_error *error)
{
    const fly_box box = fly_site_box(site, &volume->to_file);
    const double low[3] = {MAX(box.low.x, 0), MAX(box.low.y, 0), MAX(box.low.z, 0)},
                 high[3] = {box.high.x, box.high.y, box.high.z};
    double sides[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = MIN(high[axis], field->size[axis] - 1) - low[axis];
        if (!(sides[axis] >= 1)) {
            return fly_bad_file(error, "the map does not reach the atoms");
        }
    }
    const double roomy = cbrt(sides[0] * sides[1] * sides[2] / MOST_SAMPLES),
                 step = fmin(fmax(FINEST / fly_volume_spacing(volume, 0), fmax(roomy, 0.05)), 1);
    g_auto(fly_field)
        fine = {{(int)(sides[0] / step) + 1, (int)(sides[1] / step) + 1, (int)(sides[2] / step) + 1}, NULL};
    fine.values = g_new0(float, fly_field_count(&fine));
    const fly_affine to_voxels = {{{step, 0, 0, low[0]}, {0, step, 0, low[1]}, {0, 0, step, low[2]}}},
                     to_file = fly_affine_times(&volume->to_file, &to_voxels);
    find_depths(site, &to_file, &fine);
    /* Density that runs on past the site is rounded off, by a smooth minimum. */
    const float scale = 1.0f / fly_maxf(fabsf(level - (float)volume->mean), 1e-30f);
    float *value = fine.values;
    for (int z = 0; z < fine.size[2]; z++) {
        for (int y = 0; y < fine.size[1]; y++) {
            for (int x = 0; x < fine.size[0]; x++, value++) {
                if (*value > -FLY_SITE_MARGIN) {
                    const fly_vec3 place = fly_to_vec3(fly_affine_apply(&to_voxels, (fly_double3){x, y, z}));
                    const float height = sign * (fly_field_sample(field, place) - level) * scale, depth = 2.0f * *value;
                    const float overlap = fly_maxf(0.5f - fabsf(height - depth), 0.0f);
                    *value = fly_minf(height, depth) - 0.5f * overlap * overlap;
                }
            }
        }
    }
    const fly_result result = fly_isosurface(&fine, 0.0f, workers, shape, error);
    if (result == FLY_OK && !volume->is_difference_map) { /* slivers of the neighbours' density */
        fly_shape_drop_dust(shape, site->is_focus ? 0.03 : 0);
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        shape->positions[v] = fly_to_vec3(fly_affine_apply(&to_voxels, fly_to_double3(shape->positions[v])));
    }
    return result;
}
