/* The "local" member of a rig file, as docs/formats.md defines it. */
#include "core/base/error.h"
#include "core/base/json_view.h"
#include "core/rig/local_lights.h"
#include "core/shading/lattice.h"

enum { NODE_NUMBERS = 3 + FLY_BLOCK };

static bool read_triple(const char *array, fly_vec3 *triple)
{
    double xyz[3] = {0};
    const bool is_read = fly_json_view_numbers(array, xyz, 3);
    *triple = fly_v3((float)xyz[0], (float)xyz[1], (float)xyz[2]);
    return is_read;
}

static bool read_triples(const char *object, const char *key, fly_vec3 *triples, int count, fly_error *error)
{
    const char *element = fly_json_view_first(fly_json_view_member(object, key), '[');
    int read = 0;
    while (read < count && read_triple(element, &triples[read])) {
        element = fly_json_view_next(element);
        read++;
    }
    if (read < count || element) {
        fly_error_set(error, FLY_ERROR_FILE, "\"%s\" must be %d lists of three numbers", key, count);
    }
    return read == count && !element;
}

static bool is_whole_under(double value, double limit)
{
    return value >= 0 && value < limit && value == floor(value);
}

static bool read_nodes(const char *nodes, fly_local_lights *local, fly_error *error)
{
    size_t number = 1;
    for (const char *node = fly_json_view_first(nodes, '['); node; node = fly_json_view_next(node), number++) {
        double values[NODE_NUMBERS];
        bool is_right = fly_json_view_numbers(node, values, NODE_NUMBERS);
        for (int k = 0; is_right && k < NODE_NUMBERS; k++) {
            is_right = k < 3 ? is_whole_under(values[k], local->size[k]) : values[k] >= 0 && values[k] <= 1e9;
        }
        if (!is_right) {
            fly_error_set(error, FLY_ERROR_FILE,
                          "node %zu must be three indices within \"size\", and %d weights that are not negative",
                          number, FLY_BLOCK);
            return false;
        }
        fly_local_weights *weights =
            &local->weights[fly_lattice_node(local->size, (int)values[0], (int)values[1], (int)values[2])];
        weights->rig = (float)values[3] / FLY_WEIGHT_STEPS;
        for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
            weights->lights[k] = (float)values[4 + k] / FLY_WEIGHT_STEPS;
        }
    }
    return true;
}

static bool read_members(const char *object, fly_local_lights *local, fly_error *error)
{
    double intensity = 0, spacing = 0;
    const char *nodes = fly_json_view_member(object, "nodes");
    if (!fly_json_view_number(fly_json_view_member(object, "intensity"), &intensity) ||
        !fly_json_view_number(fly_json_view_member(object, "spacing"), &spacing) ||
        !read_triple(fly_json_view_member(object, "origin"), &local->origin) || !nodes || *nodes != '[') {
        fly_error_set(
            error, FLY_ERROR_FILE,
            "it needs numbers for \"intensity\" and \"spacing\", three for \"origin\", and a list of \"nodes\"");
        return false;
    }
    local->intensity = (float)intensity;
    local->spacing = (float)spacing;
    return read_triples(object, "directions", local->directions, FLY_LOCAL_LIGHTS, error) &&
           read_triples(object, "anchors", local->anchors, FLY_LOCAL_ANCHORS, error) &&
           read_triples(object, "axes", local->axes, 3, error) && read_nodes(nodes, local, error);
}

fly_local_lights *fly_local_lights_parse(const char *object, fly_error *error)
{
    static const char *const keys[] = {"intensity", "directions", "anchors", "origin", "axes",
                                       "spacing",   "size",       "nodes",   NULL};
    if (!fly_json_view_check_keys(object, keys, error)) {
        return NULL;
    }
    double given[3] = {0};
    int size[3] = {0};
    const bool has_size = fly_json_view_numbers(fly_json_view_member(object, "size"), given, 3);
    for (int axis = 0; has_size && axis < 3; axis++) {
        size[axis] = is_whole_under(given[axis], FLY_MAX_LATTICE_NODES) ? (int)given[axis] : 0;
    }
    if (!fly_lattice_size_is_valid(size)) {
        fly_error_set(error, FLY_ERROR_FILE, "\"size\" must be three whole numbers from 2, whose product is at most %d",
                      FLY_MAX_LATTICE_NODES);
        return NULL;
    }
    fly_local_lights *local = fly_local_lights_create(size);
    if (!local) {
        fly_no_memory(error);
    } else if (!read_members(object, local, error)) {
        fly_local_lights_destroy(local);
        return NULL;
    }
    return local;
}
