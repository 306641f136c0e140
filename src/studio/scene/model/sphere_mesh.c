#include "studio/scene/model/sphere_mesh.h"

#define VERTICES 2e6 /* for all, unless each then gets too few */

fly_shape fly_sphere_mesh_create(size_t count, uint32_t *rings)
{
    *rings = (uint32_t)CLAMP(sqrt(0.5 * VERTICES / (double)MAX(count, 1)) - 1, 3, 16);
    const size_t vertices = count * 2 * *rings * (*rings + 3);
    fly_shape shape = {.positions = g_new(fly_vec3, vertices + 1), /* Embree reads past the last */
                       .normals = g_new(fly_vec3, vertices + 1),
                       .indices = g_new(uint32_t, 6 * vertices)};
    shape.colors = g_malloc_n(vertices, sizeof *shape.colors);
    return shape;
}

/* Rings run from the lower pole to the cut. Two more, of the cut's rim and its middle, make the disc. */
void fly_sphere_mesh_add(fly_shape *shape, uint32_t rings, fly_sphere sphere, fly_vec3 color, fly_vec3 axis,
                         float height)
{
    const uint32_t sides = 2 * rings, ring_count = rings + (height < 1.0f ? 3 : 1);
    const float span = acosf(fly_clampf(-height, -1.0f, 1.0f));
    fly_vec3 right, up;
    fly_tangents(axis, &right, &up);
    up = fly_cross(axis, right);
    for (uint32_t i = 0; i < ring_count * sides; i++) {
        const uint32_t ring = i / sides, vertex = (uint32_t)shape->vertex_count++;
        const uint32_t next = vertex - i % sides + (i + 1) % sides;
        const float turn = FLY_PI * (float)(i % sides) / (float)rings,
                    rise = span * (float)MIN(ring, rings) / (float)rings;
        const fly_vec3 outwards = fly_along(fly_scale(right, cosf(turn)), up, sinf(turn));
        const fly_vec3 offset =
            fly_along(fly_scale(axis, -cosf(rise)), outwards, ring == rings + 2 ? 0.0f : sinf(rise));
        shape->positions[vertex] = fly_along(sphere.center, offset, sphere.radius);
        shape->normals[vertex] = ring > rings ? axis : offset;
        fly_shape_set_color(shape, vertex, color);
        if (ring > 0 && ring != rings + 1) {
            memcpy(shape->indices + 3 * shape->triangle_count,
                   (uint32_t[]){vertex - sides, next - sides, next, vertex - sides, next, vertex}, 6 * sizeof vertex);
            shape->triangle_count += 2;
        }
    }
}
