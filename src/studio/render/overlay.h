/* Draws over a finished picture. */
#ifndef FLY_RENDER_OVERLAY_H
#define FLY_RENDER_OVERLAY_H

#include "core/base/vec.h"
#include "firefly/studio/render.h"

/* The colour is as displayed, and `alpha` above 0. */
static inline void fly_blend_pixel(const fly_picture *picture, int x, int y, fly_vec3 color, float alpha)
{
    fly_picture_format format = picture->format;
    void *pixel = (char *)picture->pixels + ((size_t)y * (size_t)format.width + (size_t)x) * fly_pixel_size(format);
    const float white = format.is_deep ? UINT16_MAX : UINT8_MAX, over[4] = {color.x, color.y, color.z, 1.0f};
    float under[4] = {0.0f, 0.0f, 0.0f, 1.0f};
    int channels = format.has_alpha ? 4 : 3;
    for (int c = 0; c < channels; c++) {
        under[c] = (format.is_deep ? (float)((uint16_t *)pixel)[c] : (float)((uint8_t *)pixel)[c]) / white;
    }
    float covered = alpha + under[3] * (1.0f - alpha);
    for (int c = 0; c < channels; c++) {
        long value = lrintf(white * (c == 3 ? covered : under[c] + (over[c] - under[c]) * alpha / covered));
        if (format.is_deep) {
            ((uint16_t *)pixel)[c] = (uint16_t)value;
        } else {
            ((uint8_t *)pixel)[c] = (uint8_t)value;
        }
    }
}

typedef struct fly_rectangle {
    int left, top, width, height;
} fly_rectangle;

/* The part has the picture's kind of pixel, and lies within it. */
void fly_paste_picture(const fly_picture *picture, const fly_picture *part, int left, int top);

#endif
