/* What is lit, and from where it is seen. World coordinates are the host's own, right-handed, at any scale. */
#ifndef FIREFLY_GEOMETRY_H
#define FIREFLY_GEOMETRY_H

#include "firefly/base.h"

/* glTF's metallic-roughness model and its extensions, in linear RGB. Zero leaves an extension out. */
typedef struct fly_material {
    fly_vec3 color;
    float metallic;
    float roughness;
    float specular; /* scales a non-metal's highlight: 1 as in glTF, 0 for matte */
    fly_vec3 emission;
    fly_vec3 specular_offset; /* glTF's specular colour, less white */
    float ior;                /* the index of refraction; 0 for 1.5 */
    float transmission;       /* the share of a non-metal that is glass */
    float clearcoat, clearcoat_roughness;
    fly_vec3 sheen;
    float sheen_roughness;
    float occlusion; /* the share of ambient light that an occlusion map says is hidden */
} fly_material;

static inline fly_material fly_clay(void)
{
    fly_material clay = {{1.0f, 1.0f, 1.0f}, 0.0f, 1.0f, 0.0f, {0.0f, 0.0f, 0.0f},
                         {0.0f, 0.0f, 0.0f}, 0.0f, 0.0f, 0.0f, 0.0f,
                         {0.0f, 0.0f, 0.0f}, 0.0f, 0.0f};
    return clay;
}

/* Two-sided triangles. Strides are in bytes; 0 means packed. */
typedef struct fly_mesh {
    const float *positions;
    size_t position_stride;
    const float *normals; /* NULL for flat faces */
    size_t normal_stride;
    size_t vertex_count;
    const uint32_t *indices; /* three for each triangle */
    size_t triangle_count;
    const float *transform; /* to the world: three rows of four, or NULL. Instances may share their arrays */
    fly_material material;
    bool see_through; /* glass: lights keep clear of it, but it neither hides nor shadows anything */
    bool is_scenery;  /* not part of the subject: it only hides and shadows */
    bool is_lent;     /* for a director: the arrays outlive it and never change, so it need not copy them */
} fly_mesh;

typedef struct fly_sphere {
    fly_vec3 center;
    float radius;
} fly_sphere;

#define FLY_SPHERES UINT32_MAX

/* A place on the geometry. */
typedef struct fly_hit {
    uint32_t mesh;      /* index, or FLY_SPHERES */
    uint32_t primitive; /* triangle or sphere */
    float u, v;         /* weights of a triangle's second and third corner */
    fly_vec3 position;
    float footprint; /* the width of a pixel there, for filtering textures */
} fly_hit;

/* The surface at a hit, on the side that faces the viewer. */
typedef struct fly_point {
    fly_vec3 position;
    fly_vec3 normal;      /* for shading */
    fly_vec3 face_normal; /* of the flat triangle */
    fly_vec3 lifted;      /* on the curved surface that the normals imply, where shadow rays start */
    fly_material material;
    bool is_hole;              /* `paint` found a cut-out here, so the solver leaves the point out of its means */
    fly_vec3 clearcoat_normal; /* zero if it is `normal` */
} fly_point;

typedef struct fly_ray {
    fly_vec3 origin;
    fly_vec3 direction; /* unit */
    float reach;        /* may be INFINITY */
} fly_ray;

typedef enum fly_subject_kind {
    FLY_SUBJECT_WHOLE, /* all the geometry but the scenery, seen from outside */
    FLY_SUBJECT_PART,  /* as much of that as lies in the region */
    FLY_SUBJECT_ROOM,  /* all that the camera sees from inside. The region is empty space, where the lights go */
} fly_subject_kind;

typedef struct fly_subject {
    fly_subject_kind kind;
    fly_sphere region;
} fly_subject;

/* Borrowed arrays. The callbacks may be called from several workers at once. */
typedef struct fly_geometry {
    const fly_mesh *meshes;
    size_t mesh_count;
    const fly_sphere *spheres;
    size_t sphere_count;
    const fly_vec3 *sphere_normals; /* optional: shades a cloud of points as the surface that it samples */
    fly_material sphere_material;
    fly_subject subject;

    /* Optional: applies textures or per-primitive colours to a point's material and normal. */
    void (*paint)(void *user, const fly_hit *hit, fly_point *point);
    void *paint_user;

    const bool *sphere_is_scenery; /* optional */
} fly_geometry;

/* The host's ray tracer, for exact shadows. */
typedef struct fly_rays {
    void (*test)(void *user, const fly_ray *rays, size_t count, bool *blocked);
    void *user;
} fly_rays;

/* The soft mask: what the viewer attends to. Its weight falls smoothly from 1 at the middle to 0 at the radius. */
typedef struct fly_spot {
    float x, y;   /* 0 to 1 across and down the picture */
    float radius; /* in picture heights; 0 for no mask */
} fly_spot;

typedef struct fly_camera {
    fly_vec3 position, target, up;
    float fov_y_degrees; /* an orthographic view is as tall as this angle spans at the target */
    float aspect;        /* width over height */
    bool orthographic;
    fly_spot spot;
} fly_camera;

/* The soft mask's weight at a place in the picture. */
FLY_API float fly_camera_attention(const fly_camera *camera, float x, float y);

/* The space that rigs live in: origin at the subject's centre, lengths in its radii, X to the camera's right,
 * Y up the picture, Z towards the camera. All members are in world coordinates. */
typedef struct fly_space {
    fly_vec3 center;
    float radius;
    fly_vec3 right, up, back;
} fly_space;

/* Checks the camera and the vertices, and measures the subject: the sphere round it, or else its region. */
FLY_API fly_result fly_space_create(const fly_geometry *geometry, const fly_camera *camera, fly_workers workers,
                                    fly_space *space, fly_error *error);
FLY_API fly_vec3 fly_space_to_world(const fly_space *space, fly_vec3 position);

/* Sets only the axes, from a camera, or says what is wrong with it. */
FLY_API fly_result fly_space_face(fly_space *space, const fly_camera *camera, fly_error *error);

/* Describes a hit as seen from the direction `to_eye`. The material is the mesh's, before `paint`. */
FLY_API fly_point fly_geometry_point(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye);

#endif
