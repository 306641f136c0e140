#include "firefly/studio/photo.h"
#include "photo/analysis.h"
#include "studio/vision/face_search.h"
#include "studio/vision/key_network.h"

fly_result fly_photo_find_look(const fly_photo *photo, fly_look *look, fly_error *error)
{
    return fly_photo_analyze_with(photo, (fly_photo_readers){.find_face = fly_search_for_face}, look, error);
}
