#include "studio/scene/upright.h"

#include "core/base/random.h"
#include "core/surface/mesh.h"
#include "studio/scene/subject/tail.h"

enum { HIDDEN_UNITS = 64, FEWEST_TRIANGLES = 50, FEWEST_POINTS = 5000, CELLS = 160, UP = FLY_UPRIGHT / 4 };

static const int16_t units[HIDDEN_UNITS][FLY_SHAPE_FEATURES + 2] = {
#include "studio/scene/subject/upright_weights.inc"
};

/* Walks over the triangles, and drops a point at each step of area if there is room for any. Returns the area. */
static double scatter(const fly_scene *scene, double step, GArray *points)
{
    uint64_t random = 1;
    double area = 0, next = 0.5 * step;
    for (guint m = 0; m < scene->meshes->len; m++) {
        const fly_mesh *mesh = FLY_AT(scene->meshes, fly_mesh, m);
        const fly_vec3 *vertices = (const fly_vec3 *)mesh->positions;
        const size_t count = fly_scene_mesh_is_backdrop(scene, m) ? 0 : mesh->triangle_count;
        for (const uint32_t *corners = mesh->indices; corners < mesh->indices + 3 * count; corners += 3) {
            const fly_vec3 first = vertices[corners[0]];
            const fly_vec3 edges[2] = {fly_sub(vertices[corners[1]], first), fly_sub(vertices[corners[2]], first)};
            area += fly_length(fly_cross(edges[0], edges[1]));
            while (next < area) {
                const float u = fly_random_unit(&random), v = fly_random_unit(&random), fold = (float)(u + v > 1.0f);
                fly_vec3 point = fly_along(fly_along(first, edges[0], fabsf(fold - u)), edges[1], fabsf(fold - v));
                g_array_append_val(points, point);
                next += step;
            }
        }
    }
    return area;
}

/* A scanner's points crowd where it stood, so one is taken from each cell of a grid over the world. */
static void thin_out(const GArray *spheres, GArray *points)
{
    g_autofree bool *is_taken = g_new0(bool, (gsize)CELLS *CELLS *CELLS);
    for (guint i = 0; i < spheres->len; i++) {
        const fly_vec3 point = FLY_AT(spheres, fly_sphere, i)->center;
        bool *cell = &is_taken[fly_world_cell(point, CELLS)];
        g_array_append_vals(points, &point, !*cell);
        *cell = true;
    }
}

static GArray *sample_surface(const fly_scene *scene)
{
    GArray *points = g_array_sized_new(FALSE, FALSE, sizeof(fly_vec3), FLY_SHAPE_POINTS + 1);
    if (scene->spheres->len > scene->facts.triangle_count) {
        thin_out(scene->spheres, points);
    } else if (scene->facts.triangle_count >= FEWEST_TRIANGLES) {
        scatter(scene, scatter(scene, INFINITY, points) / FLY_SHAPE_POINTS, points);
    }
    return points;
}

/* A network with one hidden layer of rectifiers. */
static float score_of(const float features[FLY_SHAPE_FEATURES])
{
    float score = 0.0f;
    for (int u = 0; u < HIDDEN_UNITS; u++) {
        float sum = units[u][FLY_SHAPE_FEATURES];
        for (int f = 0; f < FLY_SHAPE_FEATURES; f++) {
            sum += features[f] * (float)units[u][f];
        }
        score += 1e-6f * fly_maxf(sum, 0.0f) * (float)units[u][FLY_SHAPE_FEATURES + 1];
    }
    return score;
}

static void normalize(float *values, int count)
{
    float sum = 0.0f;
    for (int i = 0; i < count; i++) {
        sum += values[i];
    }
    for (int i = 0; i < count; i++) {
        values[i] /= sum;
    }
}

void fly_estimate_orientation(const fly_scene *scene, float probabilities[FLY_ORIENTATIONS])
{
    g_autoptr(GArray) points = sample_surface(scene);
    float features[FLY_ORIENTATIONS][FLY_SHAPE_FEATURES] = {0};
    if (points->len >= FEWEST_POINTS) {
        fly_shape_features((const fly_vec3 *)points->data, points->len, features);
    }
    for (int o = 0; o < FLY_ORIENTATIONS; o++) {
        probabilities[o] = expf(fly_clampf(score_of(features[o]), -60.0f, 60.0f));
    }
    if (points->len >= FEWEST_POINTS) {
        fly_put_tail_behind((const fly_vec3 *)points->data, points->len, probabilities);
    }
    normalize(probabilities, FLY_ORIENTATIONS);
}

fly_vec3 fly_find_front(const float orientations[FLY_ORIENTATIONS], int top)
{
    for (int o = 4 * top; o < 4 * top + 4; o++) {
        if (orientations[o] > 0.7f) {
            return fly_side_direction(fly_orientation_front(o));
        }
    }
    return fly_splat(0.0f);
}

int fly_find_top(const fly_scene *scene, const float orientations[FLY_ORIENTATIONS], fly_vec3 floor_normal)
{
    float tops[FLY_SIDES] = {0};
    for (int o = 0; o < FLY_ORIENTATIONS; o++) {
        tops[o / 4] += orientations[o] * (fly_dot(fly_side_direction(o / 4), floor_normal) > 0.9f ? 50.0f : 1.0f);
    }
    normalize(tops, FLY_SIDES);
    for (int side = 0; side < FLY_SIDES; side++) {
        /* Most tools have +Y or +Z up, so those need less evidence. */
        const fly_vec3 in_file = fly_scene_direction_to_file(scene, fly_side_direction(side));
        if (tops[side] > fly_maxf(0.5f, (in_file.y + in_file.z > 0.9f ? 5.0f : 8.0f) * tops[UP])) {
            return side;
        }
    }
    return UP;
}
