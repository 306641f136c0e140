/* Makes each region of a label map, in every layer, a named and coloured node. */
#include "studio/scene/volume/labels.h"

#include "studio/scene/model/color.h"

#define LAYER_GAP 0.25f /* in voxels */

typedef struct segment {
    fly_label_entry label;
    size_t voxel_count;
    bool is_exposed; /* it touches the background somewhere */
    fly_shape shape;
} segment;

static void clear_segment(void *data)
{
    fly_shape_clear(&((segment *)data)->shape);
}

static void free_faces(void *faces)
{
    g_array_unref(faces);
}

/* Lists each region's faces, and adds to `areas`. Returns the number of faces, and stops early past `most`. */
static size_t find_faces(const fly_label_map *map, GPtrArray *faces, size_t *areas, size_t most)
{
    const ptrdiff_t strides[3] = {1, map->size[0], (ptrdiff_t)map->size[0] * map->size[1]};
    const uint16_t *numbers = map->numbers;
    size_t count = 0;
    for (int z = 0; z < map->size[2] && count <= most; z++) {
        for (int y = 0; y < map->size[1]; y++) {
            for (int x = 0; x < map->size[0]; x++, numbers++) {
                if (*numbers == map->background) {
                    continue;
                }
                areas[z]++;
                const int at[3] = {x, y, z};
                for (uint8_t axis = 0; axis < 3; axis++) {
                    const bool has_face[2] = {at[axis] == 0 || numbers[-strides[axis]] != *numbers,
                                              at[axis] + 1 == map->size[axis] || numbers[strides[axis]] != *numbers};
                    for (int side = 0; side < 2; side++) {
                        if (has_face[side]) {
                            fly_voxel_face face = {(uint32_t)(numbers - map->numbers), axis, side};
                            g_array_append_val(faces->pdata[*numbers], face);
                            count++;
                        }
                    }
                }
            }
        }
    }
    return count;
}

static bool is_exposed(const fly_volume *volume, const fly_label_map *map, const GArray *faces)
{
    const size_t strides[3] = {1, (size_t)map->size[0], (size_t)map->size[0] * (size_t)map->size[1]};
    bool is_open = false;
    for (guint f = 0; !is_open && f < faces->len; f++) {
        const fly_voxel_face *face = FLY_AT(faces, fly_voxel_face, f);
        size_t stride = strides[face->axis], beyond = face->is_upper ? face->voxel + stride : face->voxel - stride;
        size_t length = (size_t)map->size[face->axis];
        if (face->voxel / stride % length == (face->is_upper ? length - 1 : 0)) {
            return true;
        }
        is_open = map->numbers[beyond] == map->background;
        for (size_t layer = 0; is_open && volume->components == FLY_LAYERS && layer < volume->component_count;
             layer++) {
            is_open = fly_volume_value(volume, beyond, layer) == 0;
        }
    }
    return is_open;
}

typedef struct meshing {
    const fly_volume *volume;
    const fly_label_map *map;
    const GPtrArray *faces;
    segment *segments;  /* for each region but the background */
    uint32_t **corners; /* scratch for each worker, made on first use */
} meshing;

static void mesh_segment(void *context, int item, int worker)
{
    const meshing *state = context;
    const fly_label_map *map = state->map;
    const guint r = (guint)item + ((guint)item >= map->background);
    const fly_region *region = FLY_AT(map->regions, fly_region, r);
    if (!state->corners[worker]) {
        state->corners[worker] = g_new0(uint32_t, 2 * ((size_t)map->size[0] + 1) * ((size_t)map->size[1] + 1));
    }
    segment *made = &state->segments[item];
    *made = (segment){region->label, region->voxel_count, is_exposed(state->volume, map, state->faces->pdata[r]), {0}};
    fly_label_surface(map->size, state->faces->pdata[r], state->corners[worker], &made->shape);
}

static fly_result add_segments(const fly_volume *volume, const fly_label_map *map, size_t *areas, GArray *segments,
                               fly_workers workers, fly_error *error)
{
    size_t room = FLY_MAX_TRIANGLES / 2;
    for (guint s = 0; s < segments->len; s++) {
        room -= FLY_AT(segments, segment, s)->shape.triangle_count / 2;
    }
    g_autoptr(GPtrArray) faces = g_ptr_array_new_with_free_func(free_faces);
    for (guint r = 0; r < map->regions->len; r++) {
        g_ptr_array_add(faces, g_array_new(FALSE, FALSE, sizeof(fly_voxel_face)));
    }
    if (find_faces(map, faces, areas, room) > room) {
        return fly_bad_file(error, "the labels' surfaces are over the limit of %d triangles", FLY_MAX_TRIANGLES);
    }
    const guint first = segments->len, count = map->regions->len - (map->background < map->regions->len);
    const int worker_count = MAX(workers.count, 1);
    g_autofree uint32_t **corners = g_new0(uint32_t *, (size_t)worker_count);
    g_array_set_size(segments, first + count);
    if (count > 0) {
        fly_workers_run(workers, mesh_segment,
                        &(meshing){volume, map, faces, FLY_AT(segments, segment, first), corners}, (int)count);
    }
    for (int worker = 0; worker < worker_count; worker++) {
        g_free(corners[worker]);
    }
    return FLY_OK;
}

static int compare_sizes(const void *a, const void *b)
{
    const segment *first = a, *second = b;
    return (first->voxel_count < second->voxel_count) - (first->voxel_count > second->voxel_count);
}

static int compare_labels(const void *a, const void *b)
{
    const fly_label_entry *first = &((const segment *)a)->label, *second = &((const segment *)b)->label;
    return first->layer != second->layer ? (first->layer > second->layer) - (first->layer < second->layer)
                                         : (first->value > second->value) - (first->value < second->value);
}

/* Segments of different layers may share a boundary. The smaller is lifted above the larger, so that it is seen. */
static void lift_smaller(GArray *segments)
{
    g_array_sort(segments, compare_sizes);
    for (guint s = 1; s < segments->len; s++) {
        const fly_shape *shape = &FLY_AT(segments, segment, s)->shape;
        float lift = LAYER_GAP * (float)s / (float)(segments->len - 1);
        for (size_t v = 0; v < shape->vertex_count; v++) {
            shape->positions[v] = fly_along(shape->positions[v], shape->normals[v], lift);
        }
    }
}

static void look_up(const fly_volume *volume, fly_label_entry *label)
{
    if (volume->components == FLY_COLOR_CHANNELS) {
        label->has_color = true;
        label->color = fly_color_from_hex((uint32_t)label->value);
    }
    for (guint i = 0; volume->label_table && i < volume->label_table->len; i++) {
        const fly_label_entry *entry = FLY_AT(volume->label_table, fly_label_entry, i);
        if (entry->layer == label->layer && (entry->value == label->value || isnan(entry->value))) {
            *label = (fly_label_entry){label->value, label->layer, entry->name, entry->has_color, entry->color, false};
            return;
        }
    }
}

/* Options find a label by its name, so no two share one. */
static const char *name_of(const fly_volume *volume, const fly_label_entry *label, GHashTable *taken,
                           const fly_model *model)
{
    g_autoptr(GString) name = g_string_new(label->name);
    if (name->len == 0 && volume->components == FLY_COLOR_CHANNELS) {
        g_string_printf(name, "color_%06x", (unsigned)label->value);
    } else if (name->len == 0 && label->layer > 0) {
        g_string_printf(name, "layer_%zu_label_%.0f", label->layer, label->value);
    } else if (name->len == 0) {
        g_string_printf(name, "label_%.0f", label->value);
    }
    gsize length = name->len;
    for (int copy = 2; g_hash_table_contains(taken, fly_model_intern(model, name->str)); copy++) {
        g_string_append_printf(g_string_truncate(name, length), "_%d", copy);
    }
    const char *kept = fly_model_intern(model, name->str);
    g_hash_table_add(taken, (void *)kept);
    return kept;
}

static void add_nodes(const fly_volume *volume, GArray *segments, fly_model *model)
{
    g_autofree fly_label_entry **labels = g_new(fly_label_entry *, segments->len);
    for (guint s = 0; s < segments->len; s++) {
        labels[s] = &FLY_AT(segments, segment, s)->label;
        look_up(volume, labels[s]);
    }
    bool is_plain = segments->len == 1 && !labels[0]->has_color; /* a mask has no other label to be told from */
    fly_color_anatomy(labels, segments->len);
    fly_label_colors(labels, segments->len);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) enclosed = g_string_new(NULL);
    guint enclosed_count = 0;
    for (guint s = 0; s < segments->len; s++) {
        segment *part = FLY_AT(segments, segment, s);
        fly_label_facts facts = {name_of(volume, labels[s], taken, model), labels[s]->value, part->voxel_count};
        g_array_append_val(model->labels, facts);
        fly_volume_add_part(volume, facts.name, is_plain ? NULL : &labels[s]->color, &part->shape, model);
        if (!part->is_exposed && enclosed_count++ < 3) {
            g_string_append_printf(enclosed, "%s%s", enclosed->len > 0 ? ", " : "", facts.name);
        }
    }
    if (enclosed_count > 3) {
        g_string_append_printf(enclosed, " and %u more", enclosed_count - 3);
    }
    if (enclosed_count > 0 && !model->options->hide) {
        fly_model_note(model, "out of sight inside other labels: %s (--hide NAME takes a label away)", enclosed->str);
    }
}

fly_result fly_volume_add_labels(const fly_volume *volume, size_t *areas, fly_model *model, fly_error *error)
{
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(segment));
    g_array_set_clear_func(segments, clear_segment);
    size_t layer_count = volume->components == FLY_LAYERS ? volume->component_count : 1;
    double low = INFINITY, high = -INFINITY;
    for (size_t layer = 0; layer < layer_count; layer++) {
        g_auto(fly_label_map) map;
        fly_result result = fly_label_map_read(volume, layer, &map, error);
        if (result != FLY_OK || !map.regions || (map.regions->len == 1 && layer_count == 1)) {
            return result;
        }
        for (guint r = 0; r < map.regions->len; r++) {
            low = MIN(low, FLY_AT(map.regions, fly_region, r)->label.value);
            high = MAX(high, FLY_AT(map.regions, fly_region, r)->label.value);
        }
        result = add_segments(volume, &map, areas, segments, model->options->workers, error);
        if (result != FLY_OK) {
            return result;
        }
    }
    if (layer_count > 1) {
        lift_smaller(segments);
    }
    g_array_sort(segments, compare_labels);
    add_nodes(volume, segments, model);
    bool is_color = volume->components == FLY_COLOR_CHANNELS;
    model->value_range[0] = is_color ? 0 : low;
    model->value_range[1] = is_color ? 255 : high;
    /* A mask's surface is also its iso-surface. */
    model->iso_level = segments->len == 1 && !is_color ? (float)((low + high) / 2) : NAN;
    return FLY_OK;
}
