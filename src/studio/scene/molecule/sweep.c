#include "studio/scene/molecule/sweep.h"

#include "studio/scene/model/polygon.h"

void fly_sweep_init(fly_sweep *sweep, int corner_points)
{
    *sweep = (fly_sweep){g_array_new(FALSE, FALSE, sizeof(fly_vec3)), g_array_new(FALSE, FALSE, sizeof(fly_vec3)),
                         g_array_new(FALSE, FALSE, sizeof(float[4])), g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .corner_points = corner_points};
}

void fly_sweep_finish(fly_sweep *sweep, fly_shape *shape)
{
    shape->vertex_count = sweep->positions->len;
    shape->positions = (fly_vec3 *)g_array_free(sweep->positions, FALSE);
    shape->normals = (fly_vec3 *)g_array_free(sweep->normals, FALSE);
    shape->colors = (float(*)[4])g_array_free(sweep->colors, FALSE);
    fly_shape_take_indices(shape, sweep->indices);
    g_array_unref(sweep->indices);
}

static void add_vertex(fly_sweep *sweep, fly_vec3 position, fly_vec3 normal)
{
    g_array_append_val(sweep->positions, position);
    g_array_append_val(sweep->normals, normal);
    g_array_append_vals(sweep->colors, (float[]){sweep->color.x, sweep->color.y, sweep->color.z, 1.0f}, 1);
}

/* An ellipse's corners meet, and the triangles between them have no area. */
static void add_triangle(fly_sweep *sweep, uint32_t a, uint32_t b, uint32_t c)
{
    const fly_vec3 *p = FLY_AT(sweep->positions, fly_vec3, 0);
    const fly_vec3 across = fly_cross(fly_sub(p[b], p[a]), fly_sub(p[c], p[a]));
    g_array_append_vals(sweep->indices, (uint32_t[]){a, b, c}, fly_dot(across, across) > 1e-12f ? 3 : 0);
}

/* Joins the last `count` vertices to those before them. */
static void join_loops(fly_sweep *sweep, uint32_t count)
{
    const uint32_t first = sweep->positions->len - count, before = first - count;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t next = (k + 1) % count;
        add_triangle(sweep, before + k, before + next, first + next);
        add_triangle(sweep, before + k, first + next, first + k);
    }
}

/* Closes the last `count` vertices with a fan. */
static void fill_loop(fly_sweep *sweep, uint32_t count, fly_vec3 center, fly_vec3 normal, bool is_anticlockwise)
{
    const uint32_t hub = sweep->positions->len, first = hub - count;
    add_vertex(sweep, center, normal);
    for (uint32_t k = 0; k < count; k++) {
        add_triangle(sweep, hub, first + (k + !is_anticlockwise) % count, first + (k + is_anticlockwise) % count);
    }
}

/* The points run anticlockwise about `forward`. `outwards` may be NULL. */
static void outline(const fly_ring *ring, int corner_points, fly_vec3 *points, fly_vec3 *outwards)
{
    const fly_section *section = &ring->section;
    const fly_vec3 side = fly_cross(ring->face, ring->forward);
    for (int k = 0; k < corner_points; k++) {
        const float angle = 0.5f * FLY_PI * (float)k / (float)(corner_points - 1);
        const float c = k == corner_points - 1 ? 0.0f : cosf(angle), s = sinf(angle);
        for (int corner = 0; corner < 4; corner++) {
            const int index = corner * corner_points + (corner % 2 ? corner_points - 1 - k : k);
            const fly_vec3 x = fly_scale(side, corner == 0 || corner == 3 ? 1.0f : -1.0f),
                           y = fly_scale(ring->face, corner < 2 ? 1.0f : -1.0f);
            points[index] = fly_along(fly_along(ring->center, x, section->width - section->corner_width * (1.0f - c)),
                                      y, section->thickness - section->corner_thickness * (1.0f - s));
            if (outwards) {
                outwards[index] = fly_along(fly_scale(x, c * section->corner_thickness), y, s * section->corner_width);
            }
        }
    }
}

void fly_sweep_add_ring(fly_sweep *sweep, const fly_ring *ring, const fly_ring *ahead, bool is_joined)
{
    fly_vec3 points[4 * FLY_MOST_CORNER_POINTS], next[4 * FLY_MOST_CORNER_POINTS], outwards[4 * FLY_MOST_CORNER_POINTS];
    outline(ring, sweep->corner_points, points, outwards);
    outline(ahead, sweep->corner_points, next, NULL);
    for (int k = 0; k < 4 * sweep->corner_points; k++) {
        const fly_vec3 flat = fly_unit(outwards[k]), along = fly_unit_or(fly_sub(next[k], points[k]), ring->forward);
        /* On the inside of a tight bend the edge runs backwards, and must not turn the normal over. */
        const float slope = fly_dot(along, flat) / fly_maxf(fly_dot(along, ring->forward), 0.3f);
        add_vertex(sweep, points[k], fly_unit(fly_along(flat, ring->forward, -slope)));
    }
    if (is_joined) {
        join_loops(sweep, 4 * (uint32_t)sweep->corner_points);
    }
}

void fly_sweep_add_cap(fly_sweep *sweep, const fly_ring *ring, bool faces_forward)
{
    fly_vec3 points[4 * FLY_MOST_CORNER_POINTS];
    const fly_vec3 normal = fly_scale(ring->forward, faces_forward ? 1.0f : -1.0f);
    outline(ring, sweep->corner_points, points, NULL);
    for (int k = 0; k < 4 * sweep->corner_points; k++) {
        add_vertex(sweep, points[k], normal);
    }
    fill_loop(sweep, 4 * (uint32_t)sweep->corner_points, ring->center, normal, faces_forward);
}

void fly_sweep_add_rod(fly_sweep *sweep, fly_vec3 from, fly_vec3 to, float radius)
{
    fly_ring start = {from, fly_unit(fly_sub(to, from)), .section = {radius, radius, radius, radius}};
    fly_tangents(start.forward, &start.face, &(fly_vec3){0});
    fly_ring end = start;
    end.center = to;
    fly_sweep_add_cap(sweep, &start, false);
    fly_sweep_add_ring(sweep, &start, &start, false);
    fly_sweep_add_ring(sweep, &end, &end, true);
    fly_sweep_add_cap(sweep, &end, true);
}

void fly_sweep_add_plate(fly_sweep *sweep, const fly_vec3 *corners, int count, float radius)
{
    fly_vec3 center = {0}, normal = {0}, edges[FLY_MOST_PLATE_CORNERS];
    for (int k = 0; k < count; k++) {
        center = fly_along(center, corners[k], 1.0f / (float)count);
        normal =
            fly_add(normal, fly_cross(fly_sub(corners[k], corners[0]), fly_sub(corners[(k + 1) % count], corners[0])));
    }
    normal = fly_unit(normal);
    for (int k = 0; k < count; k++) {
        edges[k] = fly_unit(fly_cross(fly_sub(corners[(k + 1) % count], corners[k]), normal));
    }
    const int last = 2 * sweep->corner_points - 2;
    for (int level = 0; level <= last; level++) {
        const float angle = FLY_PI * ((float)level / (float)last - 0.5f);
        for (int k = 0; k < 2 * count; k++) { /* each corner twice, with the normals of its two edges */
            const fly_vec3 before = edges[(k / 2 + count - 1) % count], after = edges[k / 2];
            const fly_vec3 mitre =
                fly_scale(fly_add(before, after), 1.0f / fly_maxf(1.0f + fly_dot(before, after), 0.5f));
            const fly_vec3 rise = fly_scale(normal, sinf(angle));
            add_vertex(sweep, fly_along(corners[k / 2], fly_along(rise, mitre, cosf(angle)), radius),
                       fly_along(rise, k % 2 ? after : before, cosf(angle)));
        }
        if (level > 0) {
            join_loops(sweep, 2 * (uint32_t)count);
        }
        if (level == 0 || level == last) {
            const fly_vec3 out = fly_scale(normal, level == 0 ? -1.0f : 1.0f);
            const guint first = sweep->positions->len - 2 * (guint)count;
            fill_loop(sweep, 2 * (uint32_t)count, fly_along(center, out, radius), out, level > 0);
            for (guint k = 0; level == 0 && k < 2 * (guint)count; k++) { /* the next level joins the last vertices */
                add_vertex(sweep, *FLY_AT(sweep->positions, fly_vec3, first + k), out);
            }
        }
    }
}
