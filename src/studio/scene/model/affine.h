/* Transforms in double precision: three rows of four. */
#ifndef FLY_MODEL_AFFINE_H
#define FLY_MODEL_AFFINE_H

#include "core/base/vec.h"
#include "firefly/studio/scene.h"

typedef struct fly_affine {
    double m[3][4];
} fly_affine;

#define FLY_IDENTITY ((fly_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

static inline fly_affine fly_affine_times(const fly_affine *a, const fly_affine *b)
{
    fly_affine product;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) {
            product.m[i][j] = a->m[i][0] * b->m[0][j] + a->m[i][1] * b->m[1][j] + a->m[i][2] * b->m[2][j] +
                              (j == 3 ? a->m[i][3] : 0.0);
        }
    }
    return product;
}

static inline fly_double3 fly_affine_apply(const fly_affine *a, fly_double3 p)
{
    return (fly_double3){a->m[0][0] * p.x + a->m[0][1] * p.y + a->m[0][2] * p.z + a->m[0][3],
                         a->m[1][0] * p.x + a->m[1][1] * p.y + a->m[1][2] * p.z + a->m[1][3],
                         a->m[2][0] * p.x + a->m[2][1] * p.y + a->m[2][2] * p.z + a->m[2][3]};
}

static inline fly_double3 fly_to_double3(fly_vec3 p)
{
    return (fly_double3){p.x, p.y, p.z};
}

static inline fly_vec3 fly_to_vec3(fly_double3 p)
{
    return fly_v3((float)p.x, (float)p.y, (float)p.z);
}

static inline fly_vec3 fly_affine_column(const fly_affine *a, int column)
{
    return fly_to_vec3((fly_double3){a->m[0][column], a->m[1][column], a->m[2][column]});
}

/* Negative if it mirrors. */
static inline double fly_affine_determinant(const fly_affine *a)
{
    const double(*m)[4] = a->m;
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) - m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

/* Not finite if it flattens space. */
static inline fly_affine fly_affine_inverse(const fly_affine *a)
{
    const double(*m)[4] = a->m, determinant = fly_affine_determinant(a);
    fly_affine inverse = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            const int r = (j + 1) % 3, s = (j + 2) % 3, c = (i + 1) % 3, d = (i + 2) % 3;
            inverse.m[i][j] = (m[r][c] * m[s][d] - m[r][d] * m[s][c]) / determinant;
            inverse.m[i][3] -= inverse.m[i][j] * m[j][3];
        }
    }
    return inverse;
}

/* Scales, then rotates by a quaternion (x, y, z, w), then moves. */
static inline fly_affine fly_affine_from_parts(const double t[3], const double q[4], const double s[3])
{
    double x = q[0], y = q[1], z = q[2], w = q[3], norm = x * x + y * y + z * z + w * w, k = norm > 0 ? 2 / norm : 0;
    return (fly_affine){{
        {(1 - k * (y * y + z * z)) * s[0], k * (x * y - z * w) * s[1], k * (x * z + y * w) * s[2], t[0]},
        {k * (x * y + z * w) * s[0], (1 - k * (x * x + z * z)) * s[1], k * (y * z - x * w) * s[2], t[1]},
        {k * (x * z - y * w) * s[0], k * (y * z + x * w) * s[1], (1 - k * (x * x + y * y)) * s[2], t[2]},
    }};
}

/* The rows for fly_transform_normal, scaled so that their cofactors stay within float's range. */
static inline void fly_affine_for_normals(const fly_affine *a, float rows[12])
{
    double largest = 1e-300;
    for (int i = 0; i < 9; i++) {
        largest = fabs(a->m[i / 3][i % 3]) > largest ? fabs(a->m[i / 3][i % 3]) : largest;
    }
    for (int i = 0; i < 12; i++) {
        rows[i] = i % 4 == 3 ? 0.0f : (float)(a->m[i / 4][i % 4] / largest);
    }
}

#endif
