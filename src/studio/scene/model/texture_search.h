/* The pictures that a model names: finding them, and reading each once. */
#ifndef FLY_MODEL_TEXTURE_SEARCH_H
#define FLY_MODEL_TEXTURE_SEARCH_H

#include "studio/scene/model/model.h"

/* fly_find_beside, and then the places where exporters and model shops put textures. Free with g_free. */
char *fly_find_texture(const char *owner, const char *reference);

/* Lists the file of a picture that `owner` names, whether or not it is drawn. */
void fly_list_texture(const char *owner, const char *reference, fly_model *model);

/* The picture that `owner` names, read once however often it is named; or NULL. */
const fly_texture *fly_read_texture_beside(const char *owner, const char *reference, fly_model *model);

/* Takes the picture of a file that has been found and decoded already, for fly_read_texture_beside to give. */
void fly_model_keep_texture(fly_model *model, const char *path, fly_texture *texture);

/* Keeps a decoded texture, or notes the reason that there is none. All such reasons make one warning. */
const fly_texture *fly_model_add_texture(fly_texture *texture, const char *name, const fly_error *cause,
                                         fly_model *model);

/* Writers put normal maps and heights in the same slots. Returns the first kind as it is, and the second as the first.
 */
const fly_texture *fly_as_normal_map(const fly_texture *bumps, fly_model *model);

#endif
