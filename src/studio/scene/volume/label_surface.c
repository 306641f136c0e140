/* A region's voxel faces, smoothed by a low-pass filter on the mesh (Taubin, Zhang and Golub 1996). The filter cannot
 * tell a thin part from a stair, so the thickness that it takes is then given back along the normals. */
#include "studio/scene/volume/labels.h"

enum { DEGREE = 14, NORMAL_PASSES = 3, DEPTH_PASSES = 6 };

#define CUTOFF 0.1f   /* of the Laplacian's eigenvalues, 0 to 2: a wave 10 voxels long is halved */
#define REMNANT 0.02f /* of the voxels' own shape, which keeps a thin part's normals defined */
#define FURTHEST 1.0f /* that a vertex moves, in voxels */

typedef struct quad_mesh {
    size_t vertex_count, quad_count;
    uint32_t (*quads)[4];
    float *shares; /* 1 over each vertex's number of quads */
} quad_mesh;

/* Two planes of corners are live at a time. An entry counts only if its vertex lies there, so none is ever cleared. */
static uint32_t vertex_at(const int size[3], const int corner[3], uint32_t *corners, GArray *positions)
{
    size_t row = (size_t)(corner[2] % 2) * ((size_t)size[1] + 1) + (size_t)corner[1];
    uint32_t *entry = corners + row * ((size_t)size[0] + 1) + (size_t)corner[0];
    fly_vec3 place = fly_v3((float)corner[0] - 0.5f, (float)corner[1] - 0.5f, (float)corner[2] - 0.5f);
    const fly_vec3 *known = *entry < positions->len ? FLY_AT(positions, fly_vec3, *entry) : NULL;
    if (!known || known->x != place.x || known->y != place.y || known->z != place.z) {
        *entry = g_array_append_val(positions, place)->len - 1;
    }
    return *entry;
}

static fly_vec3 *join_faces(const int size[3], const GArray *faces, uint32_t *corners, quad_mesh *mesh)
{
    g_autoptr(GArray) positions = g_array_sized_new(FALSE, FALSE, sizeof(fly_vec3), faces->len + 2);
    for (guint f = 0; f < faces->len; f++) {
        const fly_voxel_face *face = FLY_AT(faces, fly_voxel_face, f);
        int row = (int)(face->voxel / (uint32_t)size[0]), x = (int)(face->voxel % (uint32_t)size[0]);
        for (int k = 0; k < 4; k++) {
            int corner[3] = {x, row % size[1], row / size[1]};
            corner[face->axis] += face->is_upper;
            corner[(face->axis + 1) % 3] += k == 1 || k == 2;
            corner[(face->axis + 2) % 3] += k >= 2;
            mesh->quads[f][face->is_upper ? k : 3 - k] = vertex_at(size, corner, corners, positions);
        }
    }
    return g_array_steal(positions, &mesh->vertex_count);
}

/* The surface is closed, so each neighbour of a vertex follows it in one quad. */
static void sum_neighbours(const quad_mesh *mesh, const fly_vec3 *values, fly_vec3 *sums)
{
    memset(sums, 0, mesh->vertex_count * sizeof *sums);
    for (size_t q = 0; q < mesh->quad_count; q++) {
        const uint32_t *quad = mesh->quads[q];
        for (int k = 0; k < 4; k++) {
            sums[quad[k]] = fly_add(sums[quad[k]], values[quad[(k + 1) % 4]]);
        }
    }
}

/* The Chebyshev series, in w = 1 - k, of the Butterworth response 1 / (1 + (k / CUTOFF)^2). It is flat at k = 0, so
 * shapes do not shrink. The weights sum to 1. */
static void find_weights(float weights[DEGREE + 1])
{
    float total = 0.0f;
    for (int n = 0; n <= DEGREE; n++) {
        weights[n] = 0.0f;
        for (int i = 0; i <= DEGREE; i++) {
            float angle = FLY_PI * ((float)i + 0.5f) / (DEGREE + 1), ratio = (1.0f - cosf(angle)) / CUTOFF;
            weights[n] += (n == 0 ? 1.0f : 2.0f) * cosf((float)n * angle) / (1.0f + ratio * ratio);
        }
        total += weights[n];
    }
    for (int n = 0; n <= DEGREE; n++) {
        weights[n] /= total;
    }
}

/* With W the mean over neighbours, the terms are T_0 = x, T_1 = W x and T_n = 2 W T_(n-1) - T_(n-2). */
static fly_vec3 *low_pass(const quad_mesh *mesh, const fly_vec3 *positions)
{
    size_t count = mesh->vertex_count;
    g_autofree fly_vec3 *buffer = g_new0(fly_vec3, 3 * count);
    fly_vec3 *last = buffer, *older = buffer + count, *sums = buffer + 2 * count, *moves = g_new0(fly_vec3, count);
    memcpy(last, positions, count * sizeof *last);
    float weights[DEGREE + 1];
    find_weights(weights);
    for (int n = 1; n <= DEGREE; n++) {
        sum_neighbours(mesh, last, sums);
        for (size_t v = 0; v < count; v++) {
            older[v] = fly_sub(fly_scale(sums[v], (n == 1 ? 1.0f : 2.0f) * mesh->shares[v]), older[v]);
            moves[v] = fly_along(moves[v], fly_sub(older[v], positions[v]), weights[n]);
        }
        fly_vec3 *newest = older;
        older = last;
        last = newest;
    }
    for (size_t v = 0; v < count; v++) {
        moves[v] = fly_along(positions[v], moves[v], 1.0f - REMNANT);
    }
    return moves;
}

/* Blurring the normals hides what is left of the stairs. */
static fly_vec3 *make_normals(const quad_mesh *mesh, const fly_vec3 *p)
{
    fly_vec3 *normals = g_new0(fly_vec3, mesh->vertex_count);
    g_autofree fly_vec3 *sums = g_new(fly_vec3, mesh->vertex_count);
    for (size_t q = 0; q < mesh->quad_count; q++) {
        const uint32_t *quad = mesh->quads[q];
        fly_vec3 area = fly_cross(fly_sub(p[quad[2]], p[quad[0]]), fly_sub(p[quad[3]], p[quad[1]]));
        for (int k = 0; k < 4; k++) {
            normals[quad[k]] = fly_add(normals[quad[k]], area);
        }
    }
    for (int pass = 0; pass < NORMAL_PASSES; pass++) {
        sum_neighbours(mesh, normals, sums);
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            normals[v] = fly_unit_or(fly_along(normals[v], sums[v], 2.0f * mesh->shares[v]), fly_splat(0.0f));
        }
    }
    return normals;
}

/* How far a vertex sank is noise on a stair, which averages out, but is the same all round a thin part. */
static void smooth(const quad_mesh *mesh, fly_vec3 *positions)
{
    g_autofree fly_vec3 *filtered = low_pass(mesh, positions), *normals = make_normals(mesh, filtered);
    g_autofree float *depths = g_new(float, mesh->vertex_count), *sums = g_new(float, mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        depths[v] = fly_dot(fly_sub(positions[v], filtered[v]), normals[v]);
    }
    for (int pass = 0; pass < DEPTH_PASSES; pass++) {
        memset(sums, 0, mesh->vertex_count * sizeof *sums);
        for (size_t q = 0; q < mesh->quad_count; q++) {
            const uint32_t *quad = mesh->quads[q];
            float mean = 0.25f * (depths[quad[0]] + depths[quad[1]] + depths[quad[2]] + depths[quad[3]]);
            for (int k = 0; k < 4; k++) {
                sums[quad[k]] += mean;
            }
        }
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            depths[v] = sums[v] * mesh->shares[v];
        }
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fly_vec3 move = fly_sub(fly_along(filtered[v], normals[v], depths[v]), positions[v]);
        positions[v] = fly_along(positions[v], move, FURTHEST / fly_maxf(fly_length(move), FURTHEST));
    }
}

void fly_label_surface(const int size[3], const GArray *faces, uint32_t *corners, fly_shape *shape)
{
    quad_mesh mesh = {.quad_count = faces->len, .quads = g_malloc_n(faces->len, sizeof *mesh.quads)};
    fly_vec3 *p = shape->positions = join_faces(size, faces, corners, &mesh);
    mesh.shares = g_new0(float, mesh.vertex_count);
    for (size_t i = 0; i < 4 * mesh.quad_count; i++) {
        mesh.shares[mesh.quads[i / 4][i % 4]]++;
    }
    for (size_t v = 0; v < mesh.vertex_count; v++) {
        mesh.shares[v] = 1.0f / mesh.shares[v];
    }
    smooth(&mesh, p);
    shape->normals = make_normals(&mesh, p);
    shape->vertex_count = mesh.vertex_count;
    shape->triangle_count = 2 * mesh.quad_count;
    shape->indices = g_new(uint32_t, 3 * shape->triangle_count);
    for (size_t q = 0; q < mesh.quad_count; q++) {
        fly_split_quad(p, mesh.quads[q], shape->indices + 6 * q);
    }
    g_free(mesh.quads);
    g_free(mesh.shares);
}
