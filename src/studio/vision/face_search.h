/* Finds the main face of a photo: dlib's detector says where, and the face template is posed on a close-up. */
#ifndef FLY_VISION_FACE_SEARCH_H
#define FLY_VISION_FACE_SEARCH_H

#include "photo/face.h"

/* It keeps to the photo's box and mask. False, with `found` unchanged, if there is no face or no memory. */
bool fly_search_for_face(const fly_photo *photo, const fly_face_template *face, fly_found_face *found,
                         fly_arena *arena);

#endif
