/* A character's head, as the few samples that the stage meters. */
#include "core/base/error.h"
#include "core/surface/mesh.h"
#include "core/surface/point.h"
#include "core/surface/space.h"
#include "stage/state.h"

#define OUTERMOST 1.7f /* radii: a corner of a box */

enum { MOST_TRIANGLES_TRIED = 512 };

fly_head fly_head_plain(fly_material skin, float body_albedo)
{
    fly_head head_model = {.body_albedo = body_albedo};
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        const fly_vec3 normal = fly_spiral_point(i, FLY_HEAD_SAMPLES);
        head_model.samples[i] = (struct fly_head_sample){normal, normal, 1.0f, skin, 0};
    }
    return head_model;
}

typedef struct head_ray {
    fly_vec3 direction;
    float distance; /* of the outermost hit, in radii; 0 for none */
    fly_hit hit;
} head_ray;

/* Corners are from the head's centre, in its radii. A ray from there meets the triangle if its direction is a sum of
 * the corners with no negative weight. */
static void intersect(head_ray *head_rays, const fly_vec3 corners[3], fly_hit hit)
{
    const fly_vec3 sides[3] = {fly_cross(corners[1], corners[2]), fly_cross(corners[2], corners[0]),
                               fly_cross(corners[0], corners[1])};
    const float volume = fly_dot(corners[0], sides[0]);
    for (head_ray *ray = head_rays; volume != 0.0f && ray < head_rays + FLY_HEAD_SAMPLES; ray++) {
        fly_vec3 weights = fly_scale(fly_v3(fly_dot(ray->direction, sides[0]), fly_dot(ray->direction, sides[1]),
                                            fly_dot(ray->direction, sides[2])),
                                     1.0f / volume);
        float distance = 1.0f / (weights.x + weights.y + weights.z);
        if (fly_largest(fly_scale(weights, -1.0f)) <= 0.0f && distance > ray->distance && distance < OUTERMOST) {
            hit.u = weights.y * distance, hit.v = weights.z * distance;
            ray->distance = distance;
            ray->hit = hit;
        }
    }
}

static fly_hit corners_of(const fly_geometry *geometry, size_t mesh, size_t triangle, fly_vec3 corners[3])
{
    for (size_t k = 0; k < 3; k++) {
        corners[k] = fly_mesh_vertex(&geometry->meshes[mesh], geometry->meshes[mesh].indices[3 * triangle + k]);
    }
    const fly_vec3 middle = fly_scale(fly_add(fly_add(corners[0], corners[1]), corners[2]), 1.0f / 3.0f);
    return (fly_hit){
        (uint32_t)mesh, (uint32_t)triangle, 1.0f / 3.0f, 1.0f / 3.0f, middle, fly_distance(corners[0], middle)};
}

float fly_geometry_albedo(const fly_geometry *geometry)
{
    double albedo = 0.0, total = 0.0;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const size_t stride = 1 + geometry->meshes[m].triangle_count / MOST_TRIANGLES_TRIED;
        for (size_t t = 0; t < geometry->meshes[m].triangle_count; t += stride) {
            fly_vec3 corners[3];
            const fly_hit hit = corners_of(geometry, m, t, corners);
            const fly_vec3 color = fly_geometry_painted(geometry, &hit, FLY_UP).material.color;
            const double area = (double)stride *
                                fly_length(fly_cross(fly_sub(corners[1], corners[0]), fly_sub(corners[2], corners[0])));
            albedo += area * 0.5 * (fly_luminance(color) + fly_largest(color));
            total += area;
        }
    }
    return total > 0.0 ? (float)(albedo / total) : 0.3f;
}

/* False if an index is out of range. */
static bool scan(const fly_geometry *geometry, fly_sphere head, head_ray *head_rays)
{
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const fly_mesh *mesh = &geometry->meshes[m];
        if (mesh->triangle_count > 0 &&
            fly_greatest_index(mesh->indices, 3 * mesh->triangle_count) >= mesh->vertex_count) {
            return false;
        }
        for (size_t t = 0; !mesh->see_through && t < mesh->triangle_count; t++) {
            fly_vec3 corners[3];
            fly_hit hit = corners_of(geometry, m, t, corners);
            hit.footprint = 0.05f * head.radius;
            for (size_t k = 0; k < 3; k++) {
                corners[k] = fly_scale(fly_sub(corners[k], head.center), 1.0f / head.radius);
            }
            if (fly_length(corners[0]) <
                OUTERMOST + fly_distance(corners[0], corners[1]) + fly_distance(corners[0], corners[2])) {
                intersect(head_rays, corners, hit);
            }
        }
    }
    return true;
}

static struct fly_head_sample sample_at(const head_ray *ray, const fly_point *point, fly_vec3 facing)
{
    const fly_space axes = fly_head_axes(facing);
    return (struct fly_head_sample){
        fly_space_turn_in(&axes, fly_scale(ray->direction, ray->distance)), fly_space_turn_in(&axes, point->normal),
        ray->distance * ray->distance / fly_maxf(fly_dot(point->normal, ray->direction), 0.4f), point->material, 0};
}

fly_result fly_head_measure(const fly_geometry *geometry, fly_sphere head, fly_vec3 facing, fly_head *head_model,
                            fly_error *error)
{
    if (!(head.radius > 0.0f && isfinite(head.radius) && fly_finite(head.center) && fly_finite(facing))) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a head needs a finite centre and facing, and a radius above 0");
    }
    fly_result result = fly_geometry_check_arrays(geometry, error);
    if (result != FLY_OK) {
        return result;
    }
    head_ray head_rays[FLY_HEAD_SAMPLES] = {0};
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        head_rays[i].direction = fly_spiral_point(i, FLY_HEAD_SAMPLES);
    }
    fly_head found = {.body_albedo = scan(geometry, head, head_rays) ? fly_geometry_albedo(geometry) : NAN};
    float area = 0.0f;
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        if (head_rays[i].distance > 0.0f) {
            head_rays[i].hit.position =
                fly_along(head.center, head_rays[i].direction, head_rays[i].distance * head.radius);
            const fly_point point = fly_geometry_painted(geometry, &head_rays[i].hit, head_rays[i].direction);
            found.samples[i] = sample_at(&head_rays[i], &point, facing);
            area += found.samples[i].area;
        }
    }
    if (!(area > 0.0f && isfinite(area + found.body_albedo))) {
        return fly_fail(error, FLY_ERROR_GEOMETRY,
                        "no triangle lies round the head's centre, or an index or vertex is not valid");
    }
    *head_model = found;
    return FLY_OK;
}

void fly_head_find_shadows(fly_head *head_model, fly_sphere head, fly_vec3 facing, fly_rays rays)
{
    const fly_space axes = fly_head_axes(facing);
    for (struct fly_head_sample *sample = head_model->samples; sample < head_model->samples + FLY_HEAD_SAMPLES;
         sample++) {
        const fly_vec3 origin = fly_along(
            head.center, fly_space_turn_out(&axes, fly_along(sample->place, sample->normal, 0.02f)), head.radius);
        fly_ray tests[FLY_HEAD_DIRECTIONS];
        bool blocked[FLY_HEAD_DIRECTIONS] = {0};
        for (int i = 0; i < FLY_HEAD_DIRECTIONS; i++) {
            tests[i] = (fly_ray){origin, fly_space_turn_out(&axes, fly_spiral_point(i, FLY_HEAD_DIRECTIONS)),
                                 8.0f * head.radius};
        }
        if (rays.test) {
            rays.test(rays.user, tests, FLY_HEAD_DIRECTIONS, blocked);
        }
        sample->hidden = 0;
        for (int i = 0; i < FLY_HEAD_DIRECTIONS; i++) { /* what lies under its own horizon is left to the shading */
            sample->hidden |=
                (uint64_t)(blocked[i] && fly_dot(fly_spiral_point(i, FLY_HEAD_DIRECTIONS), sample->normal) > 0.1f) << i;
        }
    }
}
