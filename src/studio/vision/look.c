#include "firefly/studio/photo.h"
#include "photo/analysis.h"
#include "studio/vision/face_search.h"
#include "studio/vision/key_network.h"

fly_result fly_photo_find_look(const fly_photo *photo, fly_look *look, fly_error *error)
{
    return fly_photo_analyze_with(
        photo, (fly_photo_readers){fly_search_for_face, fly_read_object_key, fly_read_face_key}, look, error);
}
