/* Two small convolutional networks that read the key from a picture, whatever the subject's paint. */
#ifndef FLY_VISION_KEY_NETWORK_H
#define FLY_VISION_KEY_NETWORK_H

#include "photo/face.h"
#include "photo/object.h"

fly_object_key_reader fly_read_object_key;
fly_face_key_reader fly_read_face_key;

#endif
