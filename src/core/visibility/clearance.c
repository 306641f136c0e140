#include "core/visibility/clearance.h"

#include "core/surface/space.h"

#define START 1.1f
#define LEAST_CLEARANCE 1.6f
#define STEP 1.2f
#define OPEN_SHARE 0.7f /* of the directions that are free at the least clearance */

enum { FEELERS = 48, STEPS = 13 };

static bool is_blocked(const fly_response *response, fly_vec3 from, fly_vec3 to)
{
    const fly_surface *surface = response->surface;
    const fly_ray ray = {from, fly_unit(fly_sub(to, from)), fly_distance(from, to)};
    bool blocked = surface->surroundings && fly_surroundings_block(surface->surroundings, ray);
    if (!surface->surroundings && response->rays.test) {
        const fly_ray in_world = {fly_space_to_world(&surface->space, from),
                                  fly_space_turn_out(&surface->space, ray.direction),
                                  ray.reach * surface->space.radius};
        response->rays.test(response->rays.user, &in_world, 1, &blocked);
    }
    return blocked;
}

/* A wall may pass through the subject's sphere, but the camera's side of that is in the open. */
bool fly_is_walled_off(const fly_response *response, fly_vec3 place)
{
    return is_blocked(response, fly_v3(0.0f, 0.0f, START), place);
}

/* Feelers spread over the quarter of the sphere where keys go: in front, and from a little below upwards. */
static int count_free(const fly_response *response, float distance)
{
    int count = 0;
    for (int i = 0; i < FEELERS; i++) {
        fly_vec3 d = fly_spiral_point(i, 2 * FEELERS);
        d = fly_unit(fly_v3(d.x, d.y - 0.1f, fabsf(d.z) + 0.3f));
        count += !is_blocked(response, fly_scale(d, START), fly_scale(d, distance));
    }
    return count;
}

float fly_clearance(const fly_response *response)
{
    if (response->surface->kind != FLY_SUBJECT_PART) {
        return INFINITY;
    }
    float distance = LEAST_CLEARANCE, needed = OPEN_SHARE * (float)count_free(response, distance);
    for (int step = 0; step < STEPS; step++) {
        if ((float)count_free(response, distance * STEP) < needed) {
            return distance;
        }
        distance *= STEP;
    }
    return INFINITY;
}

float fly_sight_shortfall(const fly_surface *surface, fly_vec3 place, float gap)
{
    const fly_projection *view = &surface->view;
    const fly_vec3 offset = fly_sub(place, view->eye);
    const float depth = fly_maxf(-offset.z, gap), w = view->orthographic ? 1.0f : depth;
    const float pixel = fabsf(fly_view_pixel_size(view, depth)), width = (float)view->width,
                height = (float)view->height;
    const float x = offset.x * view->scale[0] / w + view->offset[0],
                y = offset.y * view->scale[1] / w + view->offset[1];
    const float outside = fly_maxf(fly_maxf(-x, x - width), fly_maxf(-y, y - height)) * pixel + gap;
    float behind = 0.0f;
    for (int i = 0; i < 9; i++) {
        const int across = i % 3 - 1, down = i / 3 - 1;
        const size_t column = (size_t)fly_clampf(x + (float)across * gap / pixel, 0.0f, width - 1.0f),
                     row = (size_t)fly_clampf(y + (float)down * gap / pixel, 0.0f, height - 1.0f);
        behind = fly_maxf(behind, depth + gap - surface->depths[row * (size_t)view->width + column]);
    }
    return behind + fly_maxf(outside, 0.0f) + depth + offset.z;
}
