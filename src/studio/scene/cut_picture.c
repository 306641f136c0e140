/* The grey values of a scan where a plane cuts it. */
#include "studio/scene/cut.h"
#include "studio/scene/model/scan.h"
#include "studio/scene/volume/filters.h"
#include "studio/scene/volume/levels.h"

enum { TEXELS_PER_VOXEL = 3, LARGEST_SIDE = 1536 };

#define WHITE 0.995 /* the share of the slice that is darker. Vessels and fat would dim all else */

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

void fly_cap_show_scan(fly_scene *scene, const fly_scan *scan, const fly_affine *to_world, const fly_cut_plane *plane,
                       fly_shape *cap, fly_model_material *material)
{
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    for (size_t v = 0; v < cap->vertex_count; v++) {
        low = fly_min3(low, cap->positions[v]);
        high = fly_max3(high, cap->positions[v]);
    }
    float texel = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        texel = fly_minf(texel, fly_length(fly_affine_column(to_world, axis)) / TEXELS_PER_VOXEL);
    }
    const fly_vec3 size = fly_max3(fly_sub(high, low), fly_splat(1e-9f));
    texel = fly_maxf(texel, fly_largest(size) / LARGEST_SIDE);
    const int width = (int)(size.x / texel) + 1, height = (int)(size.y / texel) + 1;
    g_auto(fly_field) slice = {{width, height, 1}, g_new(float, (size_t)width *(size_t)height)};
    const fly_affine to_voxels = fly_affine_inverse(to_world);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            fly_vec3 place = fly_scale(plane->normal, plane->offset);
            place = fly_along(place, plane->right, low.x + size.x * ((float)x + 0.5f) / (float)width);
            place = fly_along(place, plane->up, low.y + size.y * ((float)y + 0.5f) / (float)height);
            place = fly_to_vec3(fly_affine_apply(&to_voxels, fly_to_double3(place)));
            *fly_field_at(&slice, x, y, 0) = fly_finite(place) ? fly_field_sample(&scan->field, place) : 0.0f;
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
    for (size_t i = 0; i < fly_field_count(&slice); i++) {
        const float share = (slice.values[i] - window[0]) / fly_maxf(window[1] - window[0], 1e-30f);
        const uint8_t grey = (uint8_t)lrintf(255.0f * fly_clampf(share, 0.0f, 1.0f));
        memcpy(texture->levels[0].texels[i], (uint8_t[]){grey, grey, grey, 255}, 4);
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
