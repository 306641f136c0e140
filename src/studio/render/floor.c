/* Where the floor is, and how far the subject stands over it. */
#include "studio/render/floor.h"

#include "core/surface/mesh.h"
#include "studio/scene/scene.h"

#define MARGIN 0.34f /* of the world's unit, which is about the subject's radius */

typedef struct extremes {
    int count;
    const fly_vec3 *directions;
    float distances[FLY_FLOOR_CORNERS];
    fly_vec3 places[FLY_FLOOR_CORNERS];
} extremes;

static inline void extend(extremes *found, fly_vec3 center, float radius)
{
    for (int k = 0; k < found->count; k++) {
        const float distance = fly_dot(center, found->directions[k]) + radius;
        if (distance > found->distances[k]) {
            found->distances[k] = distance;
            found->places[k] = fly_along(center, found->directions[k], radius);
        }
    }
}

/* The farthest place in each direction. What is out of focus stands on the floor too, but backdrops and strays do not.
 */
static extremes find_extremes(const fly_scene *scene, const fly_vec3 *directions, int count)
{
    const fly_geometry *geometry = &scene->geometry;
    extremes found = {.count = count, .directions = directions};
    for (int k = 0; k < count; k++) {
        found.distances[k] = -INFINITY;
    }
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const size_t vertex_count = fly_scene_mesh_is_backdrop(scene, m) ? 0 : geometry->meshes[m].vertex_count;
        for (size_t v = 0; v < vertex_count; v++) {
            extend(&found, fly_mesh_vertex(&geometry->meshes[m], v), 0.0f);
        }
    }
    for (size_t i = 0; i < geometry->sphere_count; i++) {
        extend(&found, geometry->spheres[i].center, geometry->spheres[i].radius);
    }
    return found;
}

fly_floor fly_floor_under(const fly_scene *scene, const fly_camera *camera)
{
    fly_space axes = {0};
    fly_space_face(&axes, camera, NULL);
    const fly_vec3 up = fabsf(axes.right.y) < 0.2f && axes.up.y > -0.01f ? FLY_UP : fly_unit(camera->up);
    const extremes found = find_extremes(scene, (const fly_vec3[]){fly_scale(up, -1.0f), up}, 2);
    const float bottom = fly_dot(found.places[0], up), height = fly_dot(found.places[1], up) - bottom;
    return (fly_floor){fly_scale(up, bottom), up, fly_clampf(0.6f * height, 0.3f * MARGIN, MARGIN)};
}

void fly_floor_outline(const fly_floor *floor, const fly_scene *scene, float widening,
                       fly_vec3 corners[FLY_FLOOR_CORNERS])
{
    fly_vec3 directions[FLY_FLOOR_CORNERS], right, ahead;
    fly_tangents(floor->up, &right, &ahead);
    for (int k = 0; k < FLY_FLOOR_CORNERS; k++) {
        const float angle = 2.0f * FLY_PI * (float)k / FLY_FLOOR_CORNERS;
        directions[k] = fly_along(fly_scale(right, cosf(angle)), ahead, sinf(angle));
    }
    const extremes found = find_extremes(scene, directions, FLY_FLOOR_CORNERS);
    for (int k = 0; k < FLY_FLOOR_CORNERS; k++) {
        const float height = fly_dot(fly_sub(found.places[k], floor->center), floor->up);
        corners[k] = fly_along(fly_along(found.places[k], floor->up, -height), directions[k], widening);
    }
}
