/* What the molecular viewers mean by their files, where that is not what glTF says. */
#include "studio/scene/gltf/gltf.h"
#include "studio/scene/model/color.h"
#include "studio/scene/model/units.h"

#include <string.h>

static fly_vec3 decoded(const float *shown)
{
    return fly_color_decode((double[]){shown[0], shown[1], shown[2]}, 1);
}

/* An export then converts the model, since the file's own colours would be too pale in other tools as well. */
static void decode_colors(fly_model *model)
{
    for (guint m = FLY_WHITE_MATERIAL + 1; m < model->materials->len; m++) {
        fly_vec3 *color = &FLY_AT(model->materials, fly_model_material, m)->factors.color;
        *color = decoded((float[]){color->x, color->y, color->z});
    }
    for (guint s = 0; s < model->shapes->len; s++) {
        const fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        for (size_t v = 0; shape->colors && v < shape->vertex_count; v++) {
            const fly_vec3 color = decoded(shape->colors[v]);
            memcpy(shape->colors[v], &color, sizeof color);
        }
    }
    model->is_gltf = false;
}

/* Both write angstroms for metres, and ChimeraX writes colours as they are shown. */
void gltf_heed_generator(const gltf_reader *gltf)
{
    const char *generator = gltf_text(json_object_get(gltf->root, "asset"), "generator");
    const bool is_chimerax = generator && g_str_has_prefix(generator, "UCSF ChimeraX");
    if (is_chimerax || (generator && g_str_has_prefix(generator, "Mol* "))) {
        gltf->model->is_in_metres = false;
        gltf->model->metres = FLY_ANGSTROM;
        gltf->model->is_molecular = true;
    }
    if (is_chimerax) {
        decode_colors(gltf->model);
    }
}
