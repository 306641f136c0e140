#include "studio/vision/dlib/hog.h"

/* Only dlib's templates are used. Its library would bring BLAS and LAPACK into the start of every command. */
#define DLIB_TEST_FOR_ODR_VIOLATIONS_H_
#include <dlib/assert.h>
#undef DLIB_USE_BLAS
#undef DLIB_USE_LAPACK

#include <dlib/image_processing/object_detector.h>
#include <dlib/image_processing/scan_fhog_pyramid.h>

const char *fly_hog_filters(unsigned long &size); /* written by unpack.cpp */

size_t fly_hog_detect(const uint8_t *grey, int width, int height, float least_score, fly_hog_hit *hits, size_t room)
{
    unsigned long size;
    const char *filters = fly_hog_filters(size);
    std::istringstream stream(std::string(filters, size));
    dlib::object_detector<dlib::scan_fhog_pyramid<dlib::pyramid_down<6>>> detector;
    deserialize(detector, stream);
    dlib::array2d<uint8_t> image(height, width);
    std::copy_n(grey, image.size(), image.begin());
    std::vector<dlib::rect_detection> found;
    detector(image, found, least_score);
    found.resize(std::min(found.size(), room));
    for (const dlib::rect_detection &hit : found) {
        const auto side = static_cast<float>(hit.rect.width());
        *hits++ = {static_cast<float>(hit.rect.left()) + side / 2, static_cast<float>(hit.rect.top()) + side / 2, side,
                   static_cast<float>(hit.detection_confidence), static_cast<fly_hog_filter>(hit.weight_index)};
    }
    return found.size();
}
