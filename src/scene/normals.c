#include "scene/normals.h"

#include "core/base/random.h"

#include <string.h>

/* A designed part has a crease at any chamfer. In a scan, where few places are sharp, those are noise unless extreme.
 */
#define COS_DESIGNED_CREASE 0.72f /* 44 degrees */
#define COS_SCANNED_CREASE 0.26f  /* 75 degrees */
#define COS_GENTLE 0.93f          /* from a place's mean normal */
#define COS_COPLANAR 0.999999f

enum { LARGEST_FAN = 128 }; /* beyond this, comparing every face with every other would take too long */

uint32_t *fly_shape_twins(const fly_shape *shape)
{
    size_t mask = ((size_t)1 << g_bit_storage(shape->vertex_count * 3 / 2)) - 1;
    g_autofree uint32_t *table = g_new0(uint32_t, mask + 1);
    uint32_t *twins = g_new(uint32_t, shape->vertex_count);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fly_vec3 p = fly_add(shape->positions[v], fly_splat(0.0f)); /* -0 becomes 0 */
        uint32_t bits[3];
        memcpy(bits, &p, sizeof bits);
        uint64_t state = ((uint64_t)bits[0] << 32 | bits[1]) ^ bits[2] * 0x9E3779B97F4A7C15u;
        size_t slot = fly_random_bits(&state) & mask;
        for (; table[slot] && fly_finite(p); slot = (slot + 1) & mask) {
            fly_vec3 other = shape->positions[table[slot] - 1];
            if (other.x == p.x && other.y == p.y && other.z == p.z) {
                break;
            }
        }
        table[slot] = table[slot] ? table[slot] : (uint32_t)v + 1;
        twins[v] = fly_finite(p) ? table[slot] - 1 : (uint32_t)v;
    }
    return twins;
}

void fly_shape_weld(fly_shape *shape)
{
    g_autofree uint32_t *twins = fly_shape_twins(shape);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        shape->indices[i] = twins[shape->indices[i]];
    }
    fly_shape_drop_unused(shape);
}

typedef struct face {
    fly_vec3 normal;
    float weight;
} face;

typedef struct split {
    uint32_t source;
    fly_vec3 normal;
} split;

typedef struct smoother {
    fly_shape *shape;
    face *faces;
    float crease;   /* a cosine */
    GArray *splits; /* vertices to append */
} smoother;

static face face_of(const fly_shape *shape, size_t triangle, float per_size)
{
    const uint32_t *corners = shape->indices + 3 * triangle;
    fly_vec3 origin = shape->positions[corners[0]];
    fly_vec3 area = fly_cross(fly_scale(fly_sub(shape->positions[corners[1]], origin), per_size),
                              fly_scale(fly_sub(shape->positions[corners[2]], origin), per_size));
    fly_vec3 normal = fly_unit_or(area, fly_splat(0.0f));
    return (face){normal, fly_maxf(fly_dot(area, normal), 0.0f)};
}

/* The mean of the faces round a place that lie within an angle of `like`. Either winding counts. */
static fly_vec3 mean_normal(const face *faces, const uint32_t *corners, size_t count, fly_vec3 like, float least_cosine)
{
    fly_vec3 sum = {0};
    for (size_t i = 0; i < count; i++) {
        face other = faces[corners[i] / 3];
        float cosine = fly_dot(other.normal, like);
        sum = fly_along(sum, other.normal, fabsf(cosine) >= least_cosine ? copysignf(other.weight, cosine) : 0.0f);
    }
    return fly_unit_or(sum, like);
}

static bool is_same(fly_vec3 a, fly_vec3 b)
{
    return fabsf(fly_dot(a, b)) > 0.9999f;
}

/* Gives a corner its normal, on a copy of its vertex if that has another already. */
static void set_corner(const smoother *job, uint32_t corner, fly_vec3 normal, guint first_split)
{
    fly_shape *shape = job->shape;
    uint32_t vertex = shape->indices[corner];
    if (fly_length(shape->normals[vertex]) == 0.0f) {
        shape->normals[vertex] = normal;
    }
    if (fly_length(normal) == 0.0f || is_same(shape->normals[vertex], normal)) {
        return;
    }
    guint found = first_split;
    while (found < job->splits->len && !(FLY_AT(job->splits, split, found)->source == vertex &&
                                         is_same(FLY_AT(job->splits, split, found)->normal, normal))) {
        found++;
    }
    if (found == job->splits->len) {
        g_array_append_vals(job->splits, &(split){vertex, normal}, 1);
    }
    shape->indices[corner] = (uint32_t)shape->vertex_count + found;
}

static void smooth_place(const smoother *job, const uint32_t *corners, size_t count)
{
    face largest = {0};
    for (size_t i = 0; i < count; i++) {
        largest = job->faces[corners[i] / 3].weight > largest.weight ? job->faces[corners[i] / 3] : largest;
    }
    fly_vec3 mean = mean_normal(job->faces, corners, count, largest.normal, 0.0f);
    bool is_gentle = true;
    for (size_t i = 0; is_gentle && i < count; i++) {
        face own = job->faces[corners[i] / 3];
        is_gentle = own.weight == 0.0f || fabsf(fly_dot(own.normal, mean)) > COS_GENTLE;
    }
    guint first_split = job->splits->len;
    for (size_t i = 0; i < count; i++) {
        fly_vec3 own = job->faces[corners[i] / 3].normal;
        if (is_gentle) {
            job->shape->normals[job->shape->indices[corners[i]]] = mean;
        } else if (count > LARGEST_FAN) {
            set_corner(job, corners[i], own, job->splits->len);
        } else {
            set_corner(job, corners[i], mean_normal(job->faces, corners, count, own, job->crease), first_split);
        }
    }
}

/* Whether much of the area lies in exactly flat runs of triangles, or the mesh is too small to be a scan. */
static bool is_designed(const face *faces, const uint32_t *corners, const uint32_t *starts, size_t place_count)
{
    double flat = 0, all = 0;
    for (size_t v = 0; v < place_count; v++) {
        for (uint32_t i = starts[v]; i + 1 < starts[v + 1]; i++) {
            face own = faces[corners[i] / 3];
            flat += fabsf(fly_dot(own.normal, faces[corners[i + 1] / 3].normal)) > COS_COPLANAR ? own.weight : 0.0f;
            all += own.weight;
        }
    }
    return starts[place_count] < 3 * 5000 || flat > 0.15 * all;
}

static void append_splits(fly_shape *shape, const GArray *splits)
{
    size_t count = shape->vertex_count;
    g_autofree uint32_t *sources = g_new(uint32_t, count + splits->len);
    for (size_t v = 0; v < count + splits->len; v++) {
        sources[v] = v < count ? (uint32_t)v : FLY_AT(splits, split, v - count)->source;
    }
    fly_shape_pick_vertices(shape, sources, count + splits->len);
    for (guint i = 0; i < splits->len; i++) {
        shape->normals[count + i] = FLY_AT(splits, split, i)->normal;
    }
}

static bool has_normals(const fly_shape *shape)
{
    for (size_t v = 0; shape->normals && v < shape->vertex_count; v++) {
        if (fly_length(shape->normals[v]) > 0.0f) {
            return true;
        }
    }
    return false;
}

void fly_shape_ensure_normals(fly_shape *shape)
{
    if (shape->triangle_count == 0 || has_normals(shape)) {
        return;
    }
    g_free(shape->normals);
    shape->normals = g_new0(fly_vec3, shape->vertex_count);
    float size = 1e-37f;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fly_vec3 offset = fly_sub(shape->positions[v], shape->positions[0]);
        size = fly_maxf(fly_largest(fly_max3(offset, fly_scale(offset, -1.0f))), size);
    }
    g_autofree face *faces = g_new(face, shape->triangle_count);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        faces[t] = face_of(shape, t, 1.0f / size);
    }

    /* Corners sorted by place, so that seams in a texture do not show in the shading. */
    size_t corner_count = 3 * shape->triangle_count;
    g_autofree uint32_t *twins = fly_shape_twins(shape), *starts = g_new0(uint32_t, shape->vertex_count + 2);
    g_autofree uint32_t *corners = g_new(uint32_t, corner_count);
    for (size_t c = 0; c < corner_count; c++) {
        starts[twins[shape->indices[c]] + 2]++;
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        starts[v + 2] += starts[v + 1];
    }
    for (size_t c = 0; c < corner_count; c++) {
        corners[starts[twins[shape->indices[c]] + 1]++] = (uint32_t)c;
    }
    g_autoptr(GArray) splits = g_array_new(FALSE, FALSE, sizeof(split));
    smoother job = {shape, faces,
                    is_designed(faces, corners, starts, shape->vertex_count) ? COS_DESIGNED_CREASE : COS_SCANNED_CREASE,
                    splits};
    for (size_t v = 0; v < shape->vertex_count; v++) {
        smooth_place(&job, corners + starts[v], starts[v + 1] - starts[v]);
    }
    append_splits(shape, splits);
}
