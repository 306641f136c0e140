#include "studio/scene/subject/pieces.h"

#include "studio/scene/model/disjoint_sets.h"
#include "studio/scene/model/normals.h"

#include <stdlib.h>

enum { PROBES = 400, SMALL_MESH = 20000, FEWEST_POINTS = 200, MOST_SMALL_MESHES = 8, CELL_BITS = 21 };

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The diagonals of the boxes that hold the middle half of a shape's vertices, nearly all, and all. */
static void measure_spread(const fly_shape *shape, float diagonals[3])
{
    float sorted[3][PROBES];
    for (size_t i = 0; i < PROBES; i++) {
        const fly_vec3 probe = shape->positions[(2 * i + 1) * shape->vertex_count / 2 / PROBES];
        sorted[0][i] = probe.x, sorted[1][i] = probe.y, sorted[2][i] = probe.z;
    }
    for (int axis = 0; axis < 3; axis++) {
        qsort(sorted[axis], PROBES, sizeof(float), by_value);
    }
    for (int k = 0; k < 2; k++) {
        const int low = k == 0 ? PROBES / 4 : PROBES / 50, high = PROBES - 1 - low;
        diagonals[k] = fly_distance(fly_v3(sorted[0][low], sorted[1][low], sorted[2][low]),
                                    fly_v3(sorted[0][high], sorted[1][high], sorted[2][high]));
    }
    fly_vec3 low = shape->positions[0], high = low;
    for (size_t v = 1; v < shape->vertex_count; v++) {
        low = fly_min3(low, shape->positions[v]);
        high = fly_max3(high, shape->positions[v]);
    }
    diagonals[2] = fly_distance(low, high);
}

/* Union-find, in which a parent always comes before its child. Vertices at one place are joined from the start. */
static uint32_t *label_components(const fly_shape *shape, guint *count)
{
    uint32_t *labels = fly_shape_position_remap(shape);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        fly_sets_join(labels, shape->indices[i], shape->indices[i - i % 3]);
    }
    *count = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        labels[v] = labels[v] == v ? (*count)++ : labels[labels[v]];
    }
    return labels;
}

/* A cloud has no edges to follow, so its pieces are the cells of a grid. */
static uint32_t *label_cells(const fly_shape *shape, float cell, guint *count)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree uint64_t *keys = g_new0(uint64_t, shape->vertex_count);
    uint32_t *labels = g_new(uint32_t, shape->vertex_count);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const float at[3] = {shape->positions[v].x, shape->positions[v].y, shape->positions[v].z};
        for (int axis = 0; axis < 3; axis++) {
            const int64_t index = (int64_t)floorf(fly_clampf(at[axis] / cell, -1e15f, 1e15f));
            keys[v] = (keys[v] << CELL_BITS | keys[v] >> (64 - CELL_BITS)) + (uint64_t)index * 0x9e3779b97f4a7c15u;
        }
        const uint64_t *first = g_hash_table_lookup(numbers, &keys[v]);
        labels[v] = first ? labels[first - keys] : g_hash_table_size(numbers);
        if (!first) {
            g_hash_table_add(numbers, &keys[v]);
        }
    }
    *count = g_hash_table_size(numbers);
    return labels;
}

/* Labelling is slow, so a large shape whose vertices fill its box is taken as one thing. */
static uint32_t *label_pieces(const fly_model *model, const fly_shape *shape, guint *count)
{
    if (shape->bindings || shape->morph_count > 0 ||
        (shape->triangle_count == 0 && shape->vertex_count < FEWEST_POINTS)) {
        return NULL;
    }
    if (shape->triangle_count > 0 && shape->triangle_count <= SMALL_MESH && model->shapes->len <= MOST_SMALL_MESHES) {
        return label_components(shape, count);
    }
    float diagonals[3];
    measure_spread(shape, diagonals);
    const bool is_uneven = diagonals[0] < 0.25f * diagonals[2] || diagonals[1] < 0.7f * diagonals[2];
    return !is_uneven || !(diagonals[0] > 0.0f) ? NULL
           : shape->triangle_count > 0          ? label_components(shape, count)
                                                : label_cells(shape, diagonals[0] / 6.0f, count);
}

/* Cells with far fewer points than the one that a typical point lies in. */
static void mark_sparse(fly_piece *cells, guint count, size_t point_count)
{
    double typical = 0;
    for (guint c = 0; c < count; c++) {
        typical += (double)cells[c].count * (double)cells[c].count / (double)point_count;
    }
    for (guint c = 0; typical > 6 && c < count; c++) {
        cells[c].is_sparse = (double)cells[c].count < MAX(3, typical / 200);
    }
}

static bool add_instance(fly_pieces *pieces, const fly_deformer *deformer, fly_instance instance, bool is_shared)
{
    const fly_shape *shape = FLY_AT(pieces->model->shapes, fly_shape, instance.shape);
    guint count = 1;
    instance.first_piece = pieces->list->len;
    instance.labels = is_shared ? NULL : label_pieces(pieces->model, shape, &count);
    for (guint i = 0; i < count; i++) {
        g_array_append_vals(pieces->list, &(fly_piece){pieces->instances->len, .box = FLY_EMPTY_BOX}, 1);
    }
    g_array_append_val(pieces->instances, instance);
    fly_piece *list = FLY_AT(pieces->list, fly_piece, 0);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const fly_double3 p = fly_deform(deformer, shape, v, NULL);
        if (!isfinite(p.x + p.y + p.z)) {
            return false;
        }
        fly_box_enclose(&list[fly_piece_at(&instance, v)].box, (fly_box){p, p});
        list[fly_piece_at(&instance, v)].count += shape->triangle_count == 0;
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        list[fly_piece_at(&instance, shape->indices[3 * t])].count++;
    }
    if (shape->triangle_count == 0 && instance.labels) {
        mark_sparse(list + instance.first_piece, count, shape->vertex_count);
    }
    return true;
}

void fly_pieces_init(fly_pieces *pieces, fly_model *model)
{
    *pieces = (fly_pieces){model, fly_model_place_nodes(model), g_array_new(FALSE, FALSE, sizeof(fly_instance)),
                           g_array_new(FALSE, FALSE, sizeof(fly_piece))};
    g_autofree guint *uses = fly_model_count_uses(model);
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        g_auto(fly_deformer) deformer;
        fly_deformer_init(&deformer, model, n, pieces->placed, &FLY_IDENTITY);
        for (guint s = node->first_shape; s < node->first_shape + node->shape_count; s++) {
            if (FLY_AT(model->shapes, fly_shape, s)->vertex_count > 0 &&
                !add_instance(pieces, &deformer, (fly_instance){.node = n, .shape = s}, uses[s] > 1)) {
                g_array_set_size(pieces->list, 0);
                return;
            }
        }
    }
}

void fly_pieces_clear(fly_pieces *pieces)
{
    for (guint i = 0; i < pieces->instances->len; i++) {
        g_free(FLY_AT(pieces->instances, fly_instance, i)->labels);
    }
    g_array_unref(pieces->instances);
    g_array_unref(pieces->list);
    g_free(pieces->placed);
}

unsigned fly_instance_roles(const fly_pieces *pieces, guint instance)
{
    unsigned roles = 0;
    for (guint p = FLY_AT(pieces->instances, fly_instance, instance)->first_piece;
         p < pieces->list->len && FLY_AT(pieces->list, fly_piece, p)->instance == instance; p++) {
        roles |= 1u << FLY_AT(pieces->list, fly_piece, p)->role;
    }
    return roles;
}

void fly_pieces_visit(const fly_pieces *pieces, fly_node_role role,
                      void (*visit)(void *user, guint piece, const fly_double3 corners[3]), void *user)
{
    for (guint i = 0; i < pieces->instances->len; i++) {
        const fly_instance *instance = FLY_AT(pieces->instances, fly_instance, i);
        const fly_shape *shape = FLY_AT(pieces->model->shapes, fly_shape, instance->shape);
        const size_t count = fly_instance_roles(pieces, i) & 1u << role ? shape->triangle_count : 0;
        g_auto(fly_deformer) deformer;
        fly_deformer_init(&deformer, pieces->model, instance->node, pieces->placed, &FLY_IDENTITY);
        const int is_mirrored = fly_affine_determinant(&deformer.matrix) < 0;
        for (size_t t = 0; t < count; t++) {
            const uint32_t *at = shape->indices + 3 * t;
            if (FLY_AT(pieces->list, fly_piece, fly_piece_at(instance, at[0]))->role == role) {
                visit(user, fly_piece_at(instance, at[0]),
                      (fly_double3[]){fly_deform(&deformer, shape, at[0], NULL),
                                      fly_deform(&deformer, shape, at[1 + is_mirrored], NULL),
                                      fly_deform(&deformer, shape, at[2 - is_mirrored], NULL)});
            }
        }
    }
}
