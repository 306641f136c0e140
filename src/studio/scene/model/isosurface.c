/* Surface nets (Gibson 1998): a vertex in each cell that the surface crosses, and a quad round each crossed edge. */
#include "studio/scene/model/isosurface.h"

#include "studio/scene/model/polygon.h"
#include "studio/scene/model/ranges.h"

#include <string.h>

enum { GRAIN = 8192 };

typedef struct surface_nets {
    const fly_field *field;
    float level;
    GArray *positions; /* until the vertices are placed, their cells' first corners */
    GArray *indices;   /* until the quads are split, each one's four vertices and two to spare */
    fly_vec3 *normals;
    uint32_t *slices; /* vertex numbers for two layers of cells */
    uint8_t *insides; /* 1 or 0 for two layers of voxels, with a border of 0 all round */
} surface_nets;

/* Above 0 inside. Beyond the walls the field mirrors to outside, which caps the surface half a voxel out. */
static inline float height(const surface_nets *mesher, int x, int y, int z)
{
    const int *size = mesher->field->size;
    if ((unsigned)x < (unsigned)size[0] && (unsigned)y < (unsigned)size[1] && (unsigned)z < (unsigned)size[2]) {
        return *fly_field_at(mesher->field, x, y, z) - mesher->level;
    }
    return -fabsf(
        *fly_field_at(mesher->field, CLAMP(x, 0, size[0] - 1), CLAMP(y, 0, size[1] - 1), CLAMP(z, 0, size[2] - 1)) -
        mesher->level);
}

/* The heights of the 4 x 4 x 4 voxels about a cell, which its corners' gradients need. */
static void gather_heights(const surface_nets *mesher, int x, int y, int z, float heights[4][4][4])
{
    const int *size = mesher->field->size;
    const bool is_within = MIN(x, MIN(y, z)) >= 1 && x + 2 < size[0] && y + 2 < size[1] && z + 2 < size[2];
    for (int k = 0; k < 4; k++) {
        for (int j = 0; j < 4; j++) {
            const float *row = is_within ? fly_field_at(mesher->field, x - 1, y + j - 1, z + k - 1) : NULL;
            for (int i = 0; row && i < 4; i++) {
                heights[k][j][i] = row[i] - mesher->level;
            }
            for (int i = 0; !row && i < 4; i++) {
                heights[k][j][i] = height(mesher, x + i - 1, y + j - 1, z + k - 1);
            }
        }
    }
}

static fly_vec3 corner_place(int corner)
{
    return fly_v3((float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2));
}

static fly_vec3 mean_crossing(const float heights[8])
{
    static const uint8_t edges[12][2] = {{0, 1}, {0, 2}, {0, 4}, {1, 3}, {1, 5}, {2, 3},
                                         {2, 6}, {3, 7}, {4, 5}, {4, 6}, {5, 7}, {6, 7}};
    fly_vec3 sum = {0};
    float crossings = 0.0f;
    for (int e = 0; e < 12; e++) {
        const float from = heights[edges[e][0]], to = heights[edges[e][1]];
        if ((from > 0.0f) != (to > 0.0f)) {
            const float t = fly_clampf(from / (from - to), 0.0f, 1.0f);
            sum = fly_add(sum, fly_mix(corner_place(edges[e][0]), corner_place(edges[e][1]), t));
            crossings++;
        }
    }
    return fly_scale(sum, 1.0f / crossings);
}

static void place_vertices(void *context, size_t first, size_t end)
{
    const surface_nets *mesher = context;
    for (size_t v = first; v < end; v++) {
        fly_vec3 *position = FLY_AT(mesher->positions, fly_vec3, v), normal = {0};
        int cell[3];
        float around[4][4][4], heights[8];
        memcpy(cell, position, sizeof cell);
        gather_heights(mesher, cell[0], cell[1], cell[2], around);
        for (int k = 0; k < 8; k++) {
            heights[k] = around[1 + (k >> 2)][1 + (k >> 1 & 1)][1 + (k & 1)];
        }
        const fly_vec3 at = mean_crossing(heights);
        for (int k = 0; k < 8; k++) {
            const int x = 1 + (k & 1), y = 1 + (k >> 1 & 1), z = 1 + (k >> 2);
            const fly_vec3 downhill =
                fly_v3(around[z][y][x - 1] - around[z][y][x + 1], around[z][y - 1][x] - around[z][y + 1][x],
                       around[z - 1][y][x] - around[z + 1][y][x]);
            const float weight =
                (k & 1 ? at.x : 1.0f - at.x) * (k & 2 ? at.y : 1.0f - at.y) * (k & 4 ? at.z : 1.0f - at.z);
            normal = fly_along(normal, downhill, weight);
        }
        *position = fly_add(at, fly_v3((float)cell[0], (float)cell[1], (float)cell[2]));
        mesher->normals[v] = fly_unit_or(normal, fly_splat(0.0f));
    }
}

static void split_quads(void *context, size_t first, size_t end)
{
    const surface_nets *mesher = context;
    for (size_t q = first; q < end; q++) {
        uint32_t ring[4], *triangles = FLY_AT(mesher->indices, uint32_t, 6 * q);
        memcpy(ring, triangles, sizeof ring);
        fly_split_quad(FLY_AT(mesher->positions, fly_vec3, 0), ring, triangles);
    }
}

static uint32_t *vertex_of(const surface_nets *mesher, int x, int y, int z)
{
    const int *size = mesher->field->size;
    return mesher->slices + ((size_t)((z + 1) % 2) * (size_t)(size[1] + 1) + (size_t)(y + 1)) * (size_t)(size[0] + 1) +
           (size_t)(x + 1);
}

/* Round the edge that leaves the cell's first corner along `axis`. */
static void add_quad(surface_nets *mesher, const int cell[3], int axis, bool faces_forward)
{
    uint32_t ring[6] = {0};
    for (int k = 0; k < 4; k++) {
        int at[3] = {cell[0], cell[1], cell[2]};
        at[(axis + 1) % 3] -= k == 1 || k == 2;
        at[(axis + 2) % 3] -= k >= 2;
        ring[faces_forward ? k : 3 - k] = *vertex_of(mesher, at[0], at[1], at[2]);
    }
    g_array_append_vals(mesher->indices, ring, 6);
}

/* It starts at x = -1. */
static uint8_t *inside_row(const surface_nets *mesher, int y, int z)
{
    const int *size = mesher->field->size;
    return mesher->insides + ((size_t)((z + 1) % 2) * ((size_t)size[1] + 2) + (size_t)(y + 1)) * ((size_t)size[0] + 2);
}

static void mark_layer(const surface_nets *mesher, int z)
{
    const int width = mesher->field->size[0];
    const float level = mesher->level;
    for (int y = 0; y < mesher->field->size[1]; y++) {
        uint8_t *restrict row = inside_row(mesher, y, z) + 1;
        if (z == mesher->field->size[2]) {
            memset(row, 0, (size_t)width);
            continue;
        }
        const float *restrict values = fly_field_at(mesher->field, 0, y, z);
        for (int x = 0; x < width; x++) {
            row[x] = values[x] - level > 0.0f;
        }
    }
}

/* `corners` is scratch, and gets a bit for each corner of each cell. */
static void scan_row(surface_nets *mesher, int y, int z, uint8_t *restrict corners)
{
    const uint8_t *a = inside_row(mesher, y, z), *b = inside_row(mesher, y + 1, z), *c = inside_row(mesher, y, z + 1),
                  *d = inside_row(mesher, y + 1, z + 1);
    const int count = mesher->field->size[0] + 1;
    for (int i = 0; i < count; i++) {
        corners[i] = (uint8_t)(a[i] + 2 * a[i + 1] + 4 * b[i] + 8 * b[i + 1] + 16 * c[i] + 32 * c[i + 1] + 64 * d[i] +
                               128 * d[i + 1]);
    }
    for (int i = 0; i < count; i++) {
        uint64_t eight;
        memcpy(&eight, corners + i, sizeof eight);
        if (eight == 0 || eight == UINT64_MAX) {
            i += 7;
        } else if (corners[i] != 0 && corners[i] != UINT8_MAX) {
            const int cell[3] = {i - 1, y, z};
            *vertex_of(mesher, cell[0], y, z) = mesher->positions->len;
            g_array_append_vals(mesher->positions, cell, 1);
            for (int axis = 0; axis < 3; axis++) {
                if ((corners[i] & 1) != (corners[i] >> (1 << axis) & 1)) {
                    add_quad(mesher, cell, axis, corners[i] & 1);
                }
            }
        }
    }
}

fly_result fly_isosurface(const fly_field *field, float level, fly_workers workers, fly_shape *shape, fly_error *error)
{
    G_STATIC_ASSERT(sizeof(fly_vec3) == 3 * sizeof(int));
    const size_t width = (size_t)field->size[0], depth = (size_t)field->size[1];
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint32_t *slices = g_new0(uint32_t, 2 * (width + 1) * (depth + 1));
    g_autofree uint8_t *insides = g_new0(uint8_t, 2 * (width + 2) * (depth + 2)), *corners = g_new0(uint8_t, width + 8);
    surface_nets mesher = {field, level, positions, indices, NULL, slices, insides};
    for (int z = -1; z < field->size[2]; z++) {
        mark_layer(&mesher, z + 1);
        for (int y = -1; y < field->size[1]; y++) {
            scan_row(&mesher, y, z, corners);
        }
        if (indices->len / 3 > FLY_MAX_TRIANGLES) {
            return fly_bad_file(error, "the surface is over the limit of %d triangles", FLY_MAX_TRIANGLES);
        }
    }
    shape->vertex_count = positions->len;
    shape->normals = mesher.normals = g_new(fly_vec3, positions->len);
    fly_run_ranges(workers, place_vertices, &mesher, positions->len, GRAIN);
    fly_run_ranges(workers, split_quads, &mesher, indices->len / 6, GRAIN);
    shape->positions = g_array_steal(positions, NULL);
    fly_shape_take_indices(shape, indices);
    return FLY_OK;
}
