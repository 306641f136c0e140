/* Colour error, the outline and burning, measured on a finished picture (docs/methods.md). */
#include "core/shading/lab.h"
#include "core/surface/mesh.h"
#include "core/surface/point.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"
#include "studio/render/measures/color_error.h"
#include "studio/scene/model/color.h"
#include "studio/scene/scene.h"

#include <string.h>

#define LEAST_COLOR_SHARE 0.05f /* of all surfaces. Rarer colours, as in a texture, are measured together */

enum { OUTLINE_WIDTH = 2, FURTHER_IN = 6 };

typedef struct pixel {
    bool is_surface, is_subject;
    bool has_color; /* an opaque non-metal that does not glow */
    fly_shown_color color;
    fly_vec3 lab; /* of what is shown */
} pixel;

typedef struct frame {
    int width, height;
    pixel *pixels;
} frame;

static fly_vec3 color_at(const fly_picture *picture, size_t index, fly_vec3 background)
{
    const uint8_t *rgba = (const uint8_t *)picture->pixels + index * fly_pixel_size(picture->format);
    return fly_mix(background, fly_color_decode((double[]){rgba[0], rgba[1], rgba[2]}, UINT8_MAX),
                   picture->format.has_alpha ? (float)rgba[3] / UINT8_MAX : 1.0f);
}

static void describe(const fly_scene *scene, const fly_ray *ray, const fly_hit *hit, pixel *sample)
{
    const fly_material material =
        fly_geometry_painted(&scene->geometry, hit, fly_scale(ray->direction, -1.0f)).material;
    const fly_opacity opacity = fly_scene_opacity(scene, hit);
    sample->is_surface = true;
    sample->is_subject = fly_hit_is_subject(&scene->geometry, hit);
    sample->has_color = material.metallic < 0.5f && opacity.alpha == 1.0f && opacity.transmission == 0.0f &&
                        fly_largest(material.emission) == 0.0f && fly_largest(material.sheen) == 0.0f;
    sample->color.base = material.color;
}

static void trace(const fly_tracer *tracer, const fly_camera *camera, const fly_picture *picture, fly_vec3 background,
                  const frame *view)
{
    const fly_lens lens = fly_lens_of(camera, view->width, view->height);
    g_autofree fly_ray *rays = g_new(fly_ray, (size_t)view->width);
    g_autofree fly_intersection *intersections = g_new(fly_intersection, (size_t)view->width);
    for (int y = 0; y < view->height; y++) {
        for (int x = 0; x < view->width; x++) {
            rays[x] = fly_lens_ray(&lens, (float)x + 0.5f, (float)y + 0.5f);
        }
        fly_tracer_intersect(tracer, rays, (size_t)view->width, intersections);
        for (int x = 0; x < view->width; x++) {
            const size_t index = (size_t)y * (size_t)view->width + (size_t)x;
            pixel *sample = &view->pixels[index];
            if (intersections[x].distance < INFINITY) {
                intersections[x].hit.footprint = fly_lens_footprint(&lens, intersections[x].distance);
                describe(fly_tracer_scene(tracer), &rays[x], &intersections[x].hit, sample);
                sample->color.shown = color_at(picture, index, background);
                sample->lab = fly_lab_from_linear(sample->color.shown);
            }
        }
    }
}

/* NULL outside the frame. */
static const pixel *pixel_at(const frame *view, int x, int y)
{
    return x >= 0 && y >= 0 && x < view->width && y < view->height ? &view->pixels[y * view->width + x] : NULL;
}

/* Whether the background is within the outline's width. `inwards` then gets the direction away from it. */
static bool is_on_outline(const frame *view, int x, int y, fly_vec3 *inwards)
{
    bool is_near = false;
    *inwards = fly_splat(0.0f);
    for (int down = -OUTLINE_WIDTH; down <= OUTLINE_WIDTH; down++) {
        for (int right = -OUTLINE_WIDTH; right <= OUTLINE_WIDTH; right++) {
            const pixel *other = pixel_at(view, x + right, y + down);
            if (other && !other->is_surface && right * right + down * down <= OUTLINE_WIDTH * OUTLINE_WIDTH) {
                is_near = true;
                *inwards = fly_sub(*inwards, fly_v3((float)right, (float)down, 0.0f));
            }
        }
    }
    *inwards = fly_unit_or(*inwards, fly_splat(0.0f));
    return is_near;
}

static void measure_outline(const frame *view, fly_vec3 background, fly_fidelity *found)
{
    const fly_vec3 page = fly_lab_from_linear(background);
    double count = 0, lost = 0, burnt = 0;
    for (int y = 0; y < view->height; y++) {
        for (int x = 0; x < view->width; x++) {
            const pixel *sample = pixel_at(view, x, y);
            fly_vec3 inwards;
            if (sample->is_subject && is_on_outline(view, x, y, &inwards)) {
                const pixel *inner =
                    pixel_at(view, x + (int)lrintf(FURTHER_IN * inwards.x), y + (int)lrintf(FURTHER_IN * inwards.y));
                count++;
                lost += fly_distance(sample->lab, page) < 6.0f;
                burnt += sample->lab.x > 90.0f && inner && inner->is_surface && sample->lab.x > inner->lab.x + 25.0f;
            }
        }
    }
    found->lost_outline = (float)(lost / MAX(count, 1));
    found->burnt_outline = (float)(burnt / MAX(count, 1));
}

static int by_base_color(const void *a, const void *b)
{
    return memcmp((const char *)&((const fly_shown_color *)a)->base, (const char *)&((const fly_shown_color *)b)->base,
                  sizeof(fly_vec3));
}

/* Sorts the pixels by colour, and gathers those of the rare colours at the front. */
static float worst_color_error(fly_shown_color *pixels, size_t count, size_t least)
{
    qsort(pixels, count, sizeof *pixels, by_base_color);
    float worst = 0.0f;
    size_t rare = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_base_color(&pixels[first], &pixels[end]) == 0) {
            end++;
        }
        if (end - first >= least) {
            worst = fly_maxf(worst, fly_color_error(pixels + first, end - first));
        } else {
            memmove(pixels + rare, pixels + first, (end - first) * sizeof *pixels);
            rare += end - first;
        }
    }
    return rare >= least ? fly_maxf(worst, fly_color_error(pixels, rare)) : worst;
}

fly_fidelity fly_measure_fidelity(const fly_tracer *tracer, const fly_camera *camera, const fly_picture *picture,
                                  fly_vec3 background)
{
    const size_t size = (size_t)picture->format.width * (size_t)picture->format.height;
    g_autofree pixel *pixels = g_new0(pixel, size);
    g_autofree fly_shown_color *colors = g_new(fly_shown_color, size);
    const frame view = {picture->format.width, picture->format.height, pixels};
    fly_fidelity found = {0};
    trace(tracer, camera, picture, background, &view);
    measure_outline(&view, background, &found);
    size_t surfaces = 0, burnt = 0, colored = 0;
    for (size_t i = 0; i < size; i++) {
        surfaces += pixels[i].is_surface;
        burnt += pixels[i].lab.x > 99.0f;
        if (pixels[i].has_color) {
            colors[colored++] = pixels[i].color;
        }
    }
    found.burnt = (float)burnt / (float)MAX(surfaces, 1);
    found.color_error = worst_color_error(colors, colored, (size_t)(LEAST_COLOR_SHARE * (float)surfaces) + 1);
    return found;
}
