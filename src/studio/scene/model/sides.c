#include "studio/scene/model/sides.h"

#include "studio/scene/model/disjoint_sets.h"
#include "studio/scene/model/instances.h"
#include "studio/scene/model/normals.h"

#define LEAST_FILL 0.25 /* of a hull, by its body. Furniture fills less of a room */
#define WIDEST_GAP 0.06 /* between the two, of the hull's diagonal */
#define FLAT 1e-4       /* of area^1.5, of which a ball's volume is 0.094 */

enum { PROBES = 24, MOST_MISSES = 7 };

/* Of the cone from `apex` to a triangle: negative if the triangle faces the apex. */
static double cone_volume(const fly_shape *shape, size_t triangle, fly_vec3 apex, double *area)
{
    const uint32_t *corners = shape->indices + 3 * triangle;
    const fly_vec3 first = shape->positions[corners[0]];
    const fly_vec3 normal =
        fly_cross(fly_sub(shape->positions[corners[1]], first), fly_sub(shape->positions[corners[2]], first));
    *area += fly_length(normal) / 2.0;
    return fly_dot(normal, fly_sub(first, apex)) / 6.0;
}

static fly_vec3 centroid(const fly_shape *shape)
{
    fly_double3 sum = {0};
    const double count = (double)shape->vertex_count;
    for (const fly_vec3 *p = shape->positions; p < shape->positions + shape->vertex_count; p++) {
        sum = (fly_double3){sum.x + p->x, sum.y + p->y, sum.z + p->z};
    }
    return fly_to_vec3((fly_double3){sum.x / count, sum.y / count, sum.z / count});
}

/* Negative if it faces inwards, and 0 if it is flat or has every face both ways. */
static double signed_volume(const fly_shape *shape)
{
    const fly_vec3 apex = centroid(shape);
    double volume = 0, area = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        volume += cone_volume(shape, t, apex, &area);
    }
    return fabs(volume) > FLAT * area * sqrt(area) ? volume : 0;
}

bool fly_shape_split_hull(fly_shape *shape, fly_shape *hull)
{
    const double whole = shape->sides == FLY_ONE_SIDED && shape->triangle_count > 0 ? signed_volume(shape) : 0;
    if (whole >= 0) {
        return false;
    }
    g_autofree uint32_t *pieces = fly_shape_position_remap(shape), *groups = g_new(uint32_t, shape->triangle_count);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        const uint32_t root = fly_sets_find(pieces, shape->indices[i - i % 3]);
        pieces[fly_sets_find(pieces, shape->indices[i])] = root;
    }
    g_autofree double *volumes = g_new0(double, shape->vertex_count);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        groups[t] = fly_sets_find(pieces, shape->indices[3 * t]);
        volumes[groups[t]] += cone_volume(shape, t, shape->positions[groups[t]], &(double){0});
    }
    double outward = 0, inward = 0;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        *(volumes[v] < 0 ? &inward : &outward) += fabs(volumes[v]);
    }
    if (inward == 0 || outward < LEAST_FILL * inward) {
        return false;
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        groups[t] = volumes[groups[t]] < 0;
    }
    fly_shape parts[2];
    fly_shape_partition(shape, groups, parts, 2);
    *shape = parts[0], *hull = parts[1];
    return true;
}

/* The share of one box that lies in another; negative if they do not touch. */
static double share_within(const fly_extent *inner, const fly_extent *outer)
{
    double share = 1;
    for (int k = 0; k < 3; k++) {
        const double common = MIN(inner->high[k], outer->high[k]) - MAX(inner->low[k], outer->low[k]);
        if (common < 0) {
            return -1;
        }
        share *= inner->high[k] > inner->low[k] ? common / (inner->high[k] - inner->low[k]) : 1;
    }
    return share;
}

/* By Cramer's rule. */
static fly_vec3 to_local(const fly_affine *matrix, fly_double3 point)
{
    const double given[3] = {point.x, point.y, point.z}, determinant = fly_affine_determinant(matrix);
    float local[3];
    for (int column = 0; column < 3; column++) {
        fly_affine changed = *matrix;
        for (int row = 0; row < 3; row++) {
            changed.m[row][column] = given[row] - matrix->m[row][3];
        }
        local[column] = (float)(fly_affine_determinant(&changed) / determinant);
    }
    return fly_load3(local);
}

static bool crosses(const fly_shape *shape, fly_vec3 from, fly_vec3 to)
{
    const fly_vec3 step = fly_sub(to, from);
    for (const uint32_t *corners = shape->indices; corners < shape->indices + 3 * shape->triangle_count; corners += 3) {
        const fly_vec3 a = fly_sub(shape->positions[corners[0]], from), b = fly_sub(shape->positions[corners[1]], from),
                       c = fly_sub(shape->positions[corners[2]], from), across = fly_cross(a, b);
        const float u = fly_dot(step, across), v = fly_dot(step, fly_cross(b, c)), w = fly_dot(step, fly_cross(c, a));
        const float along = fly_dot(c, across) / (u + v + w);
        if ((fly_minf(u, fly_minf(v, w)) >= 0.0f || fly_maxf(u, fly_maxf(v, w)) <= 0.0f) && along >= 0.0f &&
            along <= 1.0f) {
            return true;
        }
    }
    return false;
}

/* Whether one of the bodies lies close before or behind a triangle of the shell. */
static bool is_near_body(const fly_model *model, const GPtrArray *bodies, const fly_shape_instance *shell,
                         size_t triangle)
{
    const fly_shape *shape = FLY_AT(model->shapes, fly_shape, shell->shape);
    fly_vec3 corners[3];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = shape->positions[shape->indices[3 * triangle + k]];
    }
    const fly_vec3 middle = fly_mix(fly_mix(corners[0], corners[1], 0.5f), corners[2], 1.0f / 3.0f);
    const fly_vec3 normal = fly_unit(fly_cross(fly_sub(corners[1], corners[0]), fly_sub(corners[2], corners[0])));
    const double gap =
        WIDEST_GAP * fly_extent_diagonal(&shell->bounds) / cbrt(fabs(fly_affine_determinant(&shell->matrix)));
    const fly_double3 from = fly_affine_apply(&shell->matrix,
                                              fly_to_double3(fly_along(middle, normal, (float)(-gap / 4)))),
                      to = fly_affine_apply(&shell->matrix, fly_to_double3(fly_along(middle, normal, (float)gap)));
    fly_extent probe = FLY_EMPTY_EXTENT;
    fly_extent_enclose(&probe, from);
    fly_extent_enclose(&probe, to);
    for (guint i = 0; i < bodies->len; i++) {
        const fly_shape_instance *body = bodies->pdata[i];
        if (share_within(&body->bounds, &probe) >= 0 &&
            crosses(FLY_AT(model->shapes, fly_shape, body->shape), to_local(&body->matrix, from),
                    to_local(&body->matrix, to))) {
            return true;
        }
    }
    return false;
}

/* A room's furniture comes up to its walls, and a sky dome is far larger than what it holds. Y is up. */
static bool is_backdrop(const fly_extent *shell, const fly_extent *contents)
{
    bool is_clear =
        share_within(contents, shell) > 0.95 && fly_extent_diagonal(contents) > 0.2 * fly_extent_diagonal(shell);
    for (int k = 0; k < 3; k += 2) {
        is_clear &= MIN(contents->low[k] - shell->low[k], shell->high[k] - contents->high[k]) >
                    0.05 * (shell->high[k] - shell->low[k]);
    }
    return is_clear;
}

/* A hull is a slightly larger copy of a body, or is well filled by bodies and mostly lies close to them, or stands
 * round them as a backdrop. Walls and vaults face inwards too, and must go on casting shadows. */
static bool is_hull(const fly_model *model, const GArray *instances, const double *volumes,
                    const fly_shape_instance *shell)
{
    const double room = -volumes[shell->shape] * fabs(fly_affine_determinant(&shell->matrix));
    const size_t triangle_count = FLY_AT(model->shapes, fly_shape, shell->shape)->triangle_count;
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    fly_extent contents = FLY_EMPTY_EXTENT;
    double filled = 0;
    for (guint i = 0; i < instances->len; i++) {
        fly_shape_instance *body = FLY_AT(instances, fly_shape_instance, i);
        const double share = volumes[body->shape] < 0 ? 0 : share_within(&body->bounds, &shell->bounds);
        const double volume =
            share > 0.1 ? volumes[body->shape] * fabs(fly_affine_determinant(&body->matrix)) : INFINITY;
        if (share <= 0.1 ||
            (volume > 1.01 * room && share_within(&shell->bounds, &body->bounds) > 0.9 && share > 0.5)) {
            continue; /* it lies elsewhere, or is the outside of the same walls */
        }
        if (FLY_AT(model->shapes, fly_shape, body->shape)->triangle_count == triangle_count && share > 0.9 &&
            fly_extent_diagonal(&body->bounds) > 0.65 * fly_extent_diagonal(&shell->bounds)) {
            return true;
        }
        filled += share * volume;
        g_ptr_array_add(bodies, body);
        fly_extent_join(&contents, &body->bounds);
    }
    size_t misses = filled >= LEAST_FILL * room ? 0 : PROBES;
    for (size_t i = 0; i < PROBES && misses <= MOST_MISSES; i++) {
        misses += !is_near_body(model, bodies, shell, (2 * i + 1) * triangle_count / (2 * (size_t)PROBES));
    }
    return misses <= MOST_MISSES || is_backdrop(&shell->bounds, &contents);
}

void fly_model_resolve_sides(fly_model *model)
{
    g_autofree double *volumes = g_new0(double, model->shapes->len);
    g_autofree bool *is_inward = g_new0(bool, model->shapes->len);
    size_t drawn = 0, inward = 0;
    for (guint n = 0; n < model->nodes->len; n++) {
        drawn += FLY_AT(model->nodes, fly_node, n)->shape_count;
    }
    for (guint s = 0; s < model->shapes->len; s++) {
        fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        volumes[s] = drawn > 1 && shape->triangle_count > 0 ? signed_volume(shape) : 0;
        inward += is_inward[s] = shape->sides == FLY_ONE_SIDED && volumes[s] < 0;
        shape->sides = drawn > 1 && !is_inward[s] ? shape->sides : FLY_TWO_SIDED;
    }
    g_autoptr(GArray) instances = inward > 0 ? fly_model_list_instances(model) : NULL;
    for (guint i = 0; instances && i < instances->len; i++) {
        const fly_shape_instance *shell = FLY_AT(instances, fly_shape_instance, i);
        if (is_inward[shell->shape] && is_hull(model, instances, volumes, shell)) {
            FLY_AT(model->shapes, fly_shape, shell->shape)->sides = FLY_HULL;
        }
        is_inward[shell->shape] = false; /* its first instance speaks for all */
    }
}
