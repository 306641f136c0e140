#include "studio/scene/molecule/site_view.h"

#include "studio/scene/model/covariance.h"

#define BLOCKING 1.5f /* an atom that passes this near to the line of sight hides another */

enum { VIEWS = 400, MOST_ATOMS = 400, MOST_NEIGHBOURS = 8000 };

/* The share of the site's atoms that others hide, each by how squarely. */
static float hidden_share(const GArray *site, const GArray *neighbours, fly_vec3 back)
{
    float sum = 0.0f;
    for (guint i = 0; i < site->len; i++) {
        float cover = 0.0f;
        for (guint k = 0; k < neighbours->len; k++) {
            const fly_vec3 offset = fly_sub(g_array_index(neighbours, fly_vec3, k), g_array_index(site, fly_vec3, i));
            const float along = fly_dot(offset, back), aside = fly_dot(offset, offset) - along * along;
            cover = along > 0.7f ? fly_maxf(cover, 1.0f - aside / (BLOCKING * BLOCKING)) : cover;
        }
        sum += cover;
    }
    return sum / (float)site->len;
}

/* The mean width of the site in the picture, and the direction of its length there. */
static float breadth(const GArray *site, fly_vec3 back, fly_vec3 *length)
{
    fly_covariance spread = {0};
    for (guint i = 0; i < site->len; i++) {
        const fly_vec3 place = g_array_index(site, fly_vec3, i);
        fly_covariance_add(&spread, fly_along(place, back, -fly_dot(place, back)));
    }
    fly_vec3 axes[3];
    float deviations[3];
    fly_covariance_axes(&spread, axes, deviations);
    *length = axes[0];
    return sqrtf((deviations[0] + 0.5f) * (deviations[1] + 0.5f));
}

fly_vec3 fly_up_across_length(const GArray *points, fly_vec3 back)
{
    fly_vec3 length, any;
    breadth(points, back, &length);
    fly_tangents(back, &(fly_vec3){0}, &any);
    return fly_unit_or(fly_cross(back, length), any);
}

void fly_choose_site_view(const GArray *site, const GArray *neighbours, fly_vec3 *back, fly_vec3 *up)
{
    float best = -INFINITY;
    for (int d = 0; d < VIEWS && site->len > 0 && site->len <= MOST_ATOMS && neighbours->len <= MOST_NEIGHBOURS; d++) {
        fly_vec3 direction = fly_spiral_point(d, VIEWS), length;
        const float score = logf(breadth(site, direction, &length)) - 2.0f * hidden_share(site, neighbours, direction);
        if (score > best) {
            best = score;
            *back = direction;
            *up = fly_up_across_length(site, direction);
        }
    }
}
