/* fly_photo_analyze, with readers that are too large for the core. The studio has them. */
#ifndef FLY_PHOTO_ANALYSIS_H
#define FLY_PHOTO_ANALYSIS_H

#include "photo/face.h"
#include "photo/object.h"

typedef struct fly_photo_readers {
    /* Replaces `found`, and returns true, if there is a face. */
    bool (*find_face)(const fly_photo *photo, const fly_face_template *face, fly_found_face *found, fly_arena *arena);
    fly_object_key_reader *read_object_key;
    fly_face_key_reader *read_face_key;
} fly_photo_readers;

/* Any reader may be NULL. */
fly_result fly_photo_analyze_with(const fly_photo *photo, fly_photo_readers readers, fly_look *look, fly_error *error);

#endif
