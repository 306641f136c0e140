#include "studio/export/local_lights_json.h"

#include "core/rig/local_lights.h"
#include "core/shading/lattice.h"

static json_t *write_triples(const fly_vec3 *triples, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, fly_json_vec3(triples[i]));
    }
    return list;
}

static bool is_plain(const fly_local_weights *weights)
{
    bool has_light = false;
    for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
        has_light |= weights->lights[k] != 0.0f;
    }
    return !has_light && weights->rig == 1.0f;
}

static json_t *write_nodes(const fly_local_lights *local)
{
    json_t *nodes = json_array();
    const int *size = local->size;
    for (int i = 0; i < (int)fly_lattice_node_count(size); i++) {
        const fly_local_weights *weights = &local->weights[i];
        json_t *node =
            is_plain(weights) ? NULL : json_pack("[iii]", i % size[0], i / size[0] % size[1], i / size[0] / size[1]);
        for (int k = -1; node && k < FLY_LOCAL_LIGHTS; k++) {
            json_array_append_new(
                node, json_integer(llrintf((k < 0 ? weights->rig : weights->lights[k]) * FLY_WEIGHT_STEPS)));
        }
        json_array_append_new(nodes, node);
    }
    return nodes;
}

json_t *fly_local_lights_json(const fly_local_lights *local)
{
    return !local ? NULL
                  : json_pack("{so so so so so so s[iii] so}", "intensity", fly_json_float(local->intensity),
                              "directions", write_triples(local->directions, FLY_LOCAL_LIGHTS), "anchors",
                              write_triples(local->anchors, FLY_LOCAL_ANCHORS), "origin", fly_json_vec3(local->origin),
                              "axes", write_triples(local->axes, 3), "spacing", fly_json_float(local->spacing), "size",
                              local->size[0], local->size[1], local->size[2], "nodes", write_nodes(local));
}
