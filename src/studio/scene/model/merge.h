/* Several models as one. */
#ifndef FLY_MODEL_MERGE_H
#define FLY_MODEL_MERGE_H

#include "studio/scene/model/model.h"

/* Moves a model's shapes and channels into another, with copies of its nodes under a new one of this name and matrix.
 * Clips of one name become one. The model that is merged keeps its textures and strings, and so must outlive the other.
 */
void fly_model_merge(fly_model *into, fly_model *from, const char *name, const fly_affine *matrix);

/* Notes start with `name`, unless it is NULL. */
void fly_model_merge_notes(const fly_model *into, const fly_model *from, const char *name);

/* Takes over the notes, clips, labels, files and the other lists of facts. */
void fly_model_merge_facts(fly_model *into, const fly_model *from, const char *name);

#endif
