/* Typed arrays: strided, quantised, sparse or already decoded. */
#include "studio/io/scalar.h"
#include "studio/scene/gltf/gltf.h"

#define MOST_UNBACKED 1000000 /* elements of an accessor with no data of its own */

typedef struct layout {
    const char *bytes; /* NULL for zeros */
    size_t stride;
    fly_scalar type;
    int width;
} layout;

static bool read_type(gltf_reader *gltf, const json_t *object, fly_scalar *type)
{
    size_t code = gltf_size(object, "componentType");
    *type = (fly_scalar)(code - 5120); /* OpenGL's codes come in the same order */
    return (code >= 5120 && code <= 5126) || gltf_fail(gltf, "an accessor has the unknown componentType %zu", code);
}

static int width_of(const json_t *accessor)
{
    static const char *const names[] = {[1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    for (size_t width = 1; width < FLY_COUNT(names); width++) {
        if (names[width] && g_strcmp0(gltf_text(accessor, "type"), names[width]) == 0) {
            return (int)width;
        }
    }
    return 0;
}

/* Finds `count` elements in the view that `owner` names. */
static bool locate(gltf_reader *gltf, const json_t *owner, size_t count, layout *found)
{
    const json_t *index = json_object_get(owner, "bufferView");
    GBytes *view = gltf_view(gltf, index);
    if (!view) {
        return false;
    }
    size_t element = fly_scalar_size(found->type) * (size_t)found->width, offset = gltf_size(owner, "byteOffset"), size;
    const char *bytes = g_bytes_get_data(view, &size);
    found->stride = MAX(MIN(gltf_size(gltf_item(gltf, "bufferViews", index), "byteStride"), 65536), element);
    if (offset + (count - 1) * found->stride + element > size) {
        return gltf_fail(gltf, "an accessor promises %zu elements, more than its %zu bytes hold", count, size);
    }
    found->bytes = bytes + offset;
    return true;
}

static void convert(const layout *from, size_t source, double range, bool as_integers, const gltf_values *to,
                    size_t target)
{
    size_t size = fly_scalar_size(from->type);
    for (int c = 0; c < to->width; c++) {
        size_t at = target * (size_t)to->width + (size_t)c;
        double value = c >= from->width ? range
                       : from->bytes
                           ? fly_scalar_read(from->bytes + source * from->stride + (size_t)c * size, from->type, false)
                           : 0;
        if (as_integers) {
            ((uint32_t *)to->data)[at] = value >= 0 && value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
        } else {
            ((float *)to->data)[at] = (float)(range > 1 ? MAX(value / range, -1) : value);
        }
    }
}

/* Floats and indices are mostly stored as they are wanted, or nearly. */
static void convert_all(const layout *from, double range, bool as_integers, const gltf_values *to)
{
    const bool is_plain = G_BYTE_ORDER == G_LITTLE_ENDIAN && from->bytes && range == 1 && from->width == to->width &&
                          from->stride == fly_scalar_size(from->type) * (size_t)from->width;
    if (is_plain && from->type == (as_integers ? FLY_U32 : FLY_F32)) {
        memcpy(to->data, from->bytes, to->count * from->stride);
    } else if (is_plain && as_integers && from->type == FLY_U16) {
        for (size_t i = 0; i < to->count * (size_t)to->width; i++) {
            ((uint32_t *)to->data)[i] = (uint32_t)fly_scalar_read(from->bytes + 2 * i, FLY_U16, false);
        }
    } else {
        for (size_t i = 0; i < to->count; i++) {
            convert(from, i, range, as_integers, to, i);
        }
    }
}

static bool apply_sparse(gltf_reader *gltf, const json_t *sparse, layout values, double range, bool as_integers,
                         const gltf_values *to)
{
    size_t count = gltf_size(sparse, "count");
    const json_t *indices = json_object_get(sparse, "indices");
    layout places = {.width = 1};
    if (count > 0 && !(read_type(gltf, indices, &places.type) && locate(gltf, indices, count, &places) &&
                       locate(gltf, json_object_get(sparse, "values"), count, &values))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        double place = fly_scalar_read(places.bytes + i * places.stride, places.type, false);
        if (!(place >= 0 && place < (double)to->count)) {
            return gltf_fail(gltf, "a sparse accessor sets element %.0f of %zu", place, to->count);
        }
        convert(&values, i, range, as_integers, to, (size_t)place);
    }
    return true;
}

static bool find_layout(gltf_reader *gltf, const json_t *accessor, size_t count, layout *found)
{
    if (count == 0 || found->width == 0) {
        return gltf_fail(gltf, "an accessor has no count, or an unknown type");
    }
    if (json_object_get(accessor, "bufferView")) {
        return locate(gltf, accessor, count, found);
    }
    return count <= MOST_UNBACKED + 1000 * gltf_size(json_object_get(accessor, "sparse"), "count") ||
           gltf_fail(gltf, "an accessor promises %zu elements, but has no data", count);
}

bool gltf_is_empty(const gltf_reader *gltf, const json_t *index)
{
    const double number = json_is_number(index) ? json_number_value(index) : -1;
    const json_t *accessors = json_object_get(gltf->root, "accessors");
    return number >= 0 && number < (double)json_array_size(accessors) &&
           gltf_number(json_array_get(accessors, (size_t)number), "count", 1) == 0;
}

gltf_values gltf_accessor(gltf_reader *gltf, const json_t *index, int width, bool as_integers,
                          const gltf_values *decoded)
{
    const json_t *accessor = gltf_item(gltf, "accessors", index);
    layout stored = {.width = width_of(accessor)};
    gltf_values values = {decoded ? decoded->count : gltf_size(accessor, "count"), width ? width : stored.width, NULL};
    if (!accessor || !read_type(gltf, accessor, &stored.type) ||
        (!decoded && !find_layout(gltf, accessor, values.count, &stored)) ||
        fly_check_limit((double)values.count, 3.0 * FLY_MAX_TRIANGLES, "elements in an accessor", gltf->error) !=
            FLY_OK) {
        return values;
    }
    double range =
        json_is_true(json_object_get(accessor, "normalized")) && !as_integers ? fly_scalar_range(stored.type) : 1;
    layout from =
        decoded ? (layout){decoded->data, sizeof(float) * (size_t)decoded->width, FLY_F32, decoded->width} : stored;
    values.data = g_try_malloc_n(values.count, sizeof(float) * (size_t)values.width);
    if (!values.data) {
        fly_no_memory(gltf->error);
        return values;
    }
    convert_all(&from, range, as_integers, &values);
    if (!apply_sparse(gltf, json_object_get(accessor, "sparse"), stored, range, as_integers, &values)) {
        g_clear_pointer(&values.data, g_free);
    }
    return values;
}
