/* The surface at one place on a triangle or sphere. */
#include "core/surface/point.h"

#include "core/surface/mesh.h"

/* Missing and zero normals give the flat face. */
static inline __attribute__((always_inline)) fly_vec3 given_normal(const fly_facet *face, int corner)
{
    const fly_mesh *mesh = face->mesh;
    fly_vec3 normal = fly_load3(fly_strided(mesh->normals, mesh->normal_stride, face->indices[corner]));
    normal = mesh->transform ? fly_transform_normal(mesh->transform, normal) : normal;
    return fabsf(fly_dot(normal, normal) - 1.0f) < 1e-3f ? normal : fly_unit_or(normal, face->normal);
}

/* The three are turned to the visible side together, since on a coarse mesh one may rightly lean past the face's own
 * plane. One that then points well away was flipped by itself. */
static inline __attribute__((always_inline)) void corner_normals(const fly_facet *face, fly_vec3 normals[3])
{
    float cosines[3];
    for (int k = 0; k < 3; k++) {
        normals[k] = face->mesh->normals ? given_normal(face, k) : face->normal;
        cosines[k] = fly_dot(normals[k], face->normal);
    }
    float side = copysignf(1.0f, cosines[0] + cosines[1] + cosines[2]);
    for (int k = 0; k < 3; k++) {
        normals[k] = fly_scale(normals[k], cosines[k] * side < -0.65f ? -side : side);
    }
}

static inline __attribute__((always_inline)) fly_facet facet_of(const fly_geometry *geometry, const fly_hit *hit,
                                                                fly_vec3 to_eye)
{
    fly_facet face = {.mesh = &geometry->meshes[hit->mesh]};
    face.indices = face.mesh->indices + 3 * (size_t)hit->primitive;
    for (int k = 0; k < 3; k++) {
        face.corners[k] = fly_mesh_vertex(face.mesh, face.indices[k]);
    }
    fly_vec3 area = fly_cross(fly_sub(face.corners[1], face.corners[0]), fly_sub(face.corners[2], face.corners[0]));
    face.normal = fly_unit_or(area, to_eye);
    face.normal = fly_scale(face.normal, copysignf(1.0f, fly_dot(face.normal, to_eye)));
    corner_normals(&face, face.normals);
    return face;
}

static inline fly_vec3 blend_normals(const fly_vec3 normals[3], const fly_hit *hit)
{
    fly_vec3 sum = fly_scale(normals[0], 1.0f - hit->u - hit->v);
    return fly_unit_or(fly_along(fly_along(sum, normals[1], hit->u), normals[2], hit->v), normals[0]);
}

static fly_vec3 sphere_normal(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye)
{
    fly_vec3 outward = fly_unit_or(fly_sub(hit->position, geometry->spheres[hit->primitive].center), to_eye);
    outward = geometry->sphere_normals ? fly_unit_or(geometry->sphere_normals[hit->primitive], outward) : outward;
    return fly_dot(outward, to_eye) < -0.05f ? fly_scale(outward, -1.0f) : outward;
}

fly_vec3 fly_hit_complete(const fly_geometry *geometry, fly_hit *hit, fly_vec3 to_eye)
{
    if (hit->mesh == FLY_SPHERES) {
        return sphere_normal(geometry, hit, to_eye);
    }
    fly_facet face = facet_of(geometry, hit, to_eye);
    fly_vec3 first = fly_sub(face.corners[1], face.corners[0]), second = fly_sub(face.corners[2], face.corners[0]);
    fly_vec3 offset = fly_sub(hit->position, face.corners[0]);
    fly_vec3 across_second = fly_cross(second, face.normal), across_first = fly_cross(face.normal, first);
    float per_area = 1.0f / fly_dot(first, across_second);
    hit->u = fly_clampf(fly_dot(offset, across_second) * per_area, 0.0f, 1.0f);
    hit->v = fly_clampf(fly_dot(offset, across_first) * per_area, 0.0f, 1.0f - hit->u);
    return blend_normals(face.normals, hit);
}

/* A coarse mesh shadows itself in steps along the terminator. Rays therefore start from a blend of the point's
 * projections onto the corners' tangent planes (Hanika, "Hacking the Shadow Terminator", 2021). */
void fly_geometry_next_point(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye, fly_facet *last,
                             fly_point *point)
{
    point->is_hole = false;
    point->clearcoat_normal = fly_splat(0.0f);
    if (hit->mesh == FLY_SPHERES) {
        const fly_sphere sphere = geometry->spheres[hit->primitive];
        point->normal = point->face_normal = sphere_normal(geometry, hit, to_eye);
        point->position = fly_along(sphere.center, fly_unit(fly_sub(hit->position, sphere.center)), sphere.radius);
        /* In a cloud, rays start above the bumps that the neighbouring points make. */
        point->lifted =
            fly_along(point->position, point->normal, geometry->sphere_normals ? 1.2f * sphere.radius : 0.0f);
        point->material = geometry->sphere_material;
        return;
    }
    const fly_mesh *mesh = &geometry->meshes[hit->mesh];
    point->material = mesh->material;
    if (last->mesh != mesh || last->indices != mesh->indices + 3 * (size_t)hit->primitive ||
        fly_dot(last->normal, to_eye) <= 0.0f) {
        *last = facet_of(geometry, hit, to_eye);
    }
    const fly_vec3 *corners = last->corners, *normals = last->normals;
    const float weights[3] = {1.0f - hit->u - hit->v, hit->u, hit->v};
    const fly_vec3 position =
        fly_along(fly_mix(corners[0], corners[1], hit->u), fly_sub(corners[2], corners[0]), hit->v);
    fly_vec3 lifted = position;
    for (int k = 0; k < 3; k++) {
        float below = fly_maxf(fly_dot(fly_sub(corners[k], position), normals[k]), 0.0f);
        lifted = fly_along(lifted, normals[k], weights[k] * below);
    }
    point->normal = blend_normals(normals, hit);
    point->position = position, point->face_normal = last->normal, point->lifted = lifted;
}

fly_point fly_geometry_point(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye)
{
    fly_point point;
    fly_geometry_next_point(geometry, hit, to_eye, &(fly_facet){0}, &point);
    return point;
}

fly_point fly_geometry_painted(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye)
{
    fly_point point = fly_geometry_point(geometry, hit, to_eye);
    if (geometry->paint) {
        geometry->paint(geometry->paint_user, hit, &point);
    }
    return point;
}
