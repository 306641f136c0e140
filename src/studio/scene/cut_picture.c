/* The grey values of a scan where a plane cuts it. */
#include "studio/scene/cut.h"
#include "studio/scene/model/color.h"
#include "studio/scene/model/scan.h"
#include "studio/scene/volume/filters.h"
#include "studio/scene/volume/levels.h"
#include "studio/scene/volume/slice_interpolation.h"

enum { TEXELS_PER_VOXEL = 3, LEAST_SIDE = 400, LARGEST_SIDE = 1536 };

#define THICKEST 40.0f    /* slices, in widths of a voxel */
#define STREAK_BLUR 0.17f /* along thick slices, in their spacing: finer noise would be drawn out into streaks */
#define RIM 0.003f        /* of the cap's size */
#define WHITE 0.995       /* the share of the slice that is darker. Vessels and fat would dim all else */

static void find_window(const fly_field *slice, float window[2])
{
    float range[2] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < fly_field_count(slice); i++) {
        range[0] = fly_minf(range[0], slice->values[i]);
        range[1] = fly_maxf(range[1], slice->values[i]);
    }
    window[0] = range[0] < range[1] ? fly_field_quantile(slice, range, 0.02) : range[0] - 1.0f;
    window[1] = range[0] < range[1] ? fly_field_quantile(slice, range, WHITE) : range[0] + 1.0f;
}

/* Where a cap's picture lies. */
typedef struct canvas {
    const fly_cut_plane *plane;
    fly_vec3 low, size; /* in the plane's coordinates */
    fly_affine to_voxels;
} canvas;

static fly_vec3 voxel_at(const canvas *area, fly_vec3 flat)
{
    const fly_cut_plane *plane = area->plane;
    const fly_vec3 place =
        fly_along(fly_along(fly_scale(plane->normal, plane->offset), plane->right, flat.x), plane->up, flat.y);
    const fly_vec3 voxel = fly_to_vec3(fly_affine_apply(&area->to_voxels, fly_to_double3(place)));
    return fly_finite(voxel) ? voxel : fly_splat(0.0f);
}

static fly_vec3 texel_place(const canvas *area, const fly_field *slice, size_t texel)
{
    const size_t x = texel % (size_t)slice->size[0], y = texel / (size_t)slice->size[0];
    return fly_add(area->low, fly_mul(area->size, fly_v3(((float)x + 0.5f) / (float)slice->size[0],
                                                         ((float)y + 0.5f) / (float)slice->size[1], 0.0f)));
}

static float component(fly_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

/* Samples the lines in which the plane meets the slices along `axis`, and interpolates between those. Returns false if
 * they are not far apart, or if the plane lies so flat that they are not neighbours. */
static bool sample_across_slices(const canvas *area, const fly_field *field, int axis, const float spacings[3],
                                 const fly_field *slice)
{
    const fly_vec3 middle = fly_along(area->low, area->size, 0.5f);
    const float at_middle = component(voxel_at(area, middle), axis);
    const fly_vec3 climb =
        fly_v3(component(voxel_at(area, fly_add(middle, fly_v3(1.0f, 0.0f, 0.0f))), axis) - at_middle,
               component(voxel_at(area, fly_add(middle, fly_v3(0.0f, 1.0f, 0.0f))), axis) - at_middle, 0.0f);
    const float gap = 1.0f / fly_length(climb), fine = fly_minf(spacings[(axis + 1) % 3], spacings[(axis + 2) % 3]);
    const float reach = 0.5f * fly_length(area->size), step = fly_maxf(fine, 2.0f * reach / LARGEST_SIDE);
    if (!(spacings[axis] > FLY_THICK_SLICES * step && gap < 1.5f * spacings[axis] && gap < THICKEST * step &&
          reach > step)) {
        return false;
    }
    const fly_vec3 across = fly_scale(climb, gap), along = fly_v3(across.y, -across.x, 0.0f);
    g_auto(fly_field) rows = {{(int)(2.0f * reach / step) + 2, field->size[axis], 1}, NULL};
    rows.values = g_new(float, fly_field_count(&rows));
    for (int y = 0; y < rows.size[1]; y++) {
        for (int x = 0; x < rows.size[0]; x++) {
            const fly_vec3 flat =
                fly_along(fly_along(middle, along, (float)x * step - reach), across, ((float)y - at_middle) * gap);
            *fly_field_at(&rows, x, y, 0) = fly_field_sample(field, voxel_at(area, flat));
        }
    }
    const int steps = (int)fly_clampf(gap / step, 2.0f, 8.0f);
    g_auto(fly_field) calmed = fly_field_resample(
        &rows, rows.size, (const float[]){STREAK_BLUR * gap / step, 0.0f, 0.0f}, NULL, (fly_workers){0});
    g_auto(fly_field) filled = fly_interpolate_slices(&calmed, gap / step, steps);
    for (size_t i = 0; i < fly_field_count(slice); i++) {
        const fly_vec3 offset = fly_sub(texel_place(area, slice, i), middle);
        slice->values[i] = fly_field_sample(&filled, fly_v3((fly_dot(offset, along) + reach) / step,
                                                            (fly_dot(offset, climb) + at_middle) * (float)steps, 0.0f));
    }
    return true;
}

/* How much of each texel lies within the rim. Free it with g_free. */
static float *cover_rim(const canvas *area, const fly_field *slice, const GArray *ends)
{
    float *shares = g_new0(float, fly_field_count(slice));
    const fly_vec3 scale = fly_v3((float)slice->size[0] / area->size.x, (float)slice->size[1] / area->size.y, 0.0f);
    const float reach = RIM * (float)MAX(slice->size[0], slice->size[1]) + 0.5f;
    for (guint i = 0; i + 1 < ends->len; i += 2) {
        const fly_vec3 from = fly_mul(fly_sub(*FLY_AT(ends, fly_vec3, i), area->low), scale),
                       to = fly_mul(fly_sub(*FLY_AT(ends, fly_vec3, i + 1), area->low), scale),
                       along = fly_sub(to, from),
                       last = fly_v3((float)slice->size[0] - 1.0f, (float)slice->size[1] - 1.0f, 0.0f),
                       low = fly_min3(fly_max3(fly_sub(fly_min3(from, to), fly_splat(reach)), fly_splat(0.0f)), last),
                       high = fly_max3(fly_min3(fly_add(fly_max3(from, to), fly_splat(reach)), last), fly_splat(0.0f));
        for (int y = (int)low.y; y <= (int)high.y; y++) {
            for (int x = (int)low.x; x <= (int)high.x; x++) {
                const fly_vec3 offset = fly_sub(fly_v3((float)x + 0.5f, (float)y + 0.5f, 0.0f), from);
                const float t = fly_clampf(fly_dot(offset, along) / (fly_dot(along, along) + 1e-12f), 0.0f, 1.0f);
                float *share = &shares[(size_t)y * (size_t)slice->size[0] + (size_t)x];
                *share = fly_clampf(reach - fly_length(fly_along(offset, along, -t)), *share, 1.0f);
            }
        }
    }
    return shares;
}

void fly_cap_show_scan(fly_scene *scene, const fly_scan *scan, const fly_affine *to_world, const fly_cut_plane *plane,
                       const GArray *ends, fly_shape *cap, fly_model_material *material)
{
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    for (size_t v = 0; v < cap->vertex_count; v++) {
        low = fly_min3(low, cap->positions[v]);
        high = fly_max3(high, cap->positions[v]);
    }
    float spacings[3], texel = INFINITY;
    int thickest = 0;
    for (int axis = 0; axis < 3; axis++) {
        spacings[axis] = fly_length(fly_affine_column(to_world, axis));
        texel = fly_minf(texel, spacings[axis] / TEXELS_PER_VOXEL);
        thickest = spacings[axis] > spacings[thickest] ? axis : thickest;
    }
    const fly_vec3 size = fly_max3(fly_sub(high, low), fly_splat(1e-9f));
    texel = fly_clampf(texel, fly_largest(size) / LARGEST_SIDE, fly_largest(size) / LEAST_SIDE);
    const int width = (int)(size.x / texel) + 1, height = (int)(size.y / texel) + 1;
    g_auto(fly_field) slice = {{width, height, 1}, g_new(float, (size_t)width *(size_t)height)};
    const canvas area = {plane, low, size, fly_affine_inverse(to_world)};
    if (sample_across_slices(&area, &scan->field, thickest, spacings, &slice)) {
        fly_model_note(&scene->model, "the cut crosses thick slices, so its picture is interpolated along their edges");
    } else {
        for (size_t i = 0; i < fly_field_count(&slice); i++) {
            slice.values[i] = fly_field_sample(&scan->field, voxel_at(&area, texel_place(&area, &slice, i)));
        }
    }
    float window[2] = {scan->window[0], scan->window[1]};
    if (window[0] == window[1]) {
        find_window(&slice, window);
    }
    fly_texture *texture = fly_texture_create(width, height);
    if (!texture) {
        g_error("no room for the picture of a cut");
    }
    g_autofree float *rim = cover_rim(&area, &slice, ends);
    const fly_vec3 rim_color = fly_displayed_color(material->factors.color);
    for (size_t i = 0; i < fly_field_count(&slice); i++) {
        const float share = (slice.values[i] - window[0]) / fly_maxf(window[1] - window[0], 1e-30f);
        const fly_vec3 color = fly_scale(fly_mix(fly_splat(fly_clampf(share, 0.0f, 1.0f)), rim_color, rim[i]), 255.0f);
        memcpy(texture->levels[0].texels[i],
               (uint8_t[]){(uint8_t)lrintf(color.x), (uint8_t)lrintf(color.y), (uint8_t)lrintf(color.z), 255}, 4);
    }
    g_ptr_array_add(scene->posed_arrays, texture = fly_texture_complete(texture));
    cap->uvs[0] = g_malloc_n(cap->vertex_count, sizeof *cap->uvs[0]);
    for (size_t v = 0; v < cap->vertex_count; v++) {
        cap->uvs[0][v][0] = (cap->positions[v].x - low.x) / size.x;
        cap->uvs[0][v][1] = (cap->positions[v].y - low.y) / size.y;
    }
    material->factors.color = fly_splat(0.9f);
    material->factors.specular = 0.0f; /* a sheen would lift its blacks */
    material->maps[FLY_COLOR_MAP] = fly_map_of(texture);
    material->maps[FLY_COLOR_MAP].wrap[0] = material->maps[FLY_COLOR_MAP].wrap[1] = FLY_CLAMP;
}
