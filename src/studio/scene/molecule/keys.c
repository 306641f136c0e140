/* The legend's keys to colours by chain and by element. */
#include "studio/scene/model/color_scale.h"
#include "studio/scene/molecule/depicter.h"

static bool is_listed(const fly_color_scale *key, const char *name)
{
    int c = 0;
    while (c < key->class_count && key->classes[c].name != name) {
        c++;
    }
    return c < key->class_count;
}

/* Each name has the colour of its first atom that is drawn. Returns whether some had other colours. */
static bool list_classes(const fly_depicter *state, const uint8_t *keys, fly_atom_key kind, fly_color_scale *key)
{
    const fly_depiction *out = state->out;
    const char *last = NULL;
    bool varies = false;
    for (size_t i = 0; i < out->count; i++) {
        if (keys[i] != kind || out->styles[i] == FLY_HIDDEN) {
            continue;
        }
        const char *name =
            kind == FLY_ELEMENT_KEY ? fly_element_symbol(out->atoms[i].element) : fly_depicter_residue(state, i)->chain;
        if (name != last && *name && !is_listed(key, name)) {
            fly_color_scale_add_class(key, (fly_color_class){name, out->colors[i]});
        }
        varies |= key->class_count == 1 && fly_distance(out->colors[i], key->classes[0].color) > 0.0f;
        last = name;
    }
    return varies;
}

void fly_keep_keys(const fly_depicter *state, const uint8_t *keys)
{
    fly_model *model = state->molecule->model;
    fly_color_scale chains = {.choice = "chain", .title = "Chain"},
                    elements = {.choice = "element", .title = "Element"};
    /* The colours of a lone chain's copies show the assembly's symmetry, and have no names. */
    const bool varies = list_classes(state, keys, FLY_CHAIN_KEY, &chains);
    if (chains.class_count > 1 || (chains.class_count == 1 && !varies && model->options->colors)) {
        fly_keep_scale(model->scales, &chains);
    }
    list_classes(state, keys, FLY_ELEMENT_KEY, &elements);
    if (elements.class_count > 0) {
        fly_keep_scale(model->scales, &elements);
    }
}
