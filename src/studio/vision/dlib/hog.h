/* dlib's face detector: five linear filters over histograms of oriented gradients (Dalal and Triggs; King, "Max-Margin
 * Object Detection"). */
#ifndef FLY_VISION_HOG_H
#define FLY_VISION_HOG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { FLY_HOG_WINDOW = 80 }; /* pixels: the smallest face that is found */

typedef enum fly_hog_filter {
    FLY_HOG_FRONT,
    FLY_HOG_LOOKS_LEFT,
    FLY_HOG_LOOKS_RIGHT,
    FLY_HOG_LEANS_LEFT,
    FLY_HOG_LEANS_RIGHT
} fly_hog_filter;

typedef struct fly_hog_hit {
    float x, y, side; /* the middle and size of a square, in pixels */
    float score;      /* dlib itself accepts from 0 */
    fly_hog_filter filter;
} fly_hog_hit;

/* Searches packed grey pixels. The best hits come first. Returns how many, at most `room`. */
size_t fly_hog_detect(const uint8_t *grey, int width, int height, float least_score, fly_hog_hit *hits, size_t room);

#ifdef __cplusplus
}
#endif

#endif
