/* What finding a face and fitting one have in common. */
#include "photo/face.h"

#include <string.h>

#define PIVOT_DEPTH (-5.0f) /* about the mean of the face's points */
#define FAINT 0.05f         /* a relative slope below this counts for less */

void fly_pose_axes(const fly_face_pose *pose, fly_vec3 axes[3])
{
    const fly_vec3 units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int k = 0; k < 3; k++) {
        fly_vec3 nodded = fly_turned(units[k], units[0], pose->values[FLY_POSE_PITCH]);
        axes[k] =
            fly_turned(fly_turned(nodded, units[1], pose->values[FLY_POSE_YAW]), units[2], pose->values[FLY_POSE_ROLL]);
    }
}

void fly_pose_project(const fly_face_pose *pose, const fly_face_template *face, float scale, float *restrict x,
                      float *restrict y)
{
    fly_vec3 axes[3];
    fly_pose_axes(pose, axes);
    const float size = scale * expf(pose->values[FLY_POSE_SIZE]), length = expf(pose->values[FLY_POSE_LENGTH]);
    const float left = scale * pose->values[FLY_POSE_X], top = scale * pose->values[FLY_POSE_Y];
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        float across = face->position[0][i], up = (face->position[1][i] - FLY_FACE_MIDDLE) * length,
              out = face->position[2][i] - PIVOT_DEPTH;
        x[i] = left + size * (axes[0].x * across + axes[1].x * up + axes[2].x * out);
        y[i] = top - size * (axes[0].y * across + axes[1].y * up + axes[2].y * out);
    }
}

void fly_pose_sample(const fly_face_pose *pose, const fly_face_template *face, fly_grid grid, float scale,
                     float *restrict shown, float *restrict weights)
{
    _Alignas(64) float x[FLY_FACE_POINTS], y[FLY_FACE_POINTS];
    fly_vec3 axes[3];
    fly_pose_axes(pose, axes);
    fly_pose_project(pose, face, scale, x, y);
    fly_face_template_light(face, fly_v3(axes[0].z, axes[1].z, axes[2].z), 0.0f, weights);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        const bool is_within =
            (x[i] >= 0.0f) & (y[i] >= 0.0f) & (x[i] <= (float)grid.width) & (y[i] <= (float)grid.height);
        shown[i] = fly_grid_between(grid, x[i], y[i]);
        weights[i] = face->weight[i] * (float)is_within * fly_minf(4.0f * weights[i], 1.0f);
    }
}

/* Skin of any shade is red before green before blue, unless the picture has no colour at all. */
static bool may_be_skin(const fly_working_image *image, int x, int y)
{
    const fly_vec3 color = fly_working_color(image, (float)x + 0.5f, (float)y + 0.5f);
    return !image->has_color || fly_largest(color) < 0.12f ||
           (color.x > 1.05f * color.y && color.x < 2.0f * color.y && color.y > 0.95f * color.z);
}

/* A sitter is seldom at the picture's side, and a few pixels match by chance. */
float fly_pose_prior(const fly_working_image *image, const fly_face_pose *pose)
{
    static const float places[][2] = {{-32, 0}, {32, 0}, {0, -20}, {-20, -58}, {20, -58}, {-28, 25}, {28, 25}, {0, 58}};
    const float x = pose->values[FLY_POSE_X], y = pose->values[FLY_POSE_Y], size = expf(pose->values[FLY_POSE_SIZE]);
    float skin = 0.0f, aside = x / (float)image->grey.width - 0.5f;
    for (size_t i = 0; i < FLY_COUNT(places); i++) {
        skin += may_be_skin(image, (int)(x + size * places[i][0]), (int)(y + size * places[i][1])) ? 1.0f / 6.0f : 0.0f;
    }
    bool is_marked = !image->mask.values || fly_grid_at(image->mask, (int)x, (int)y) > 0.5f;
    return is_marked ? (0.75f + 0.25f * fly_minf(skin, 1.0f)) * (1.0f - 1.3f * aside * aside) *
                           fly_minf(0.72f + 0.7f * size, 1.0f)
                     : 0.0f;
}

void fly_find_slopes(fly_grid shown, const float *restrict weights, float *restrict falling, float *restrict rising)
{
    const int width = shown.width, count = fly_grid_count(shown) - width - 1;
    const float *restrict values = shown.values;
    for (int i = 0; i < count; i++) {
        float down = values[i + width + 1] - values[i], up = values[i + 1] - values[i + width];
        float floor = FAINT * (values[i] + values[i + width + 1] + 0.1f);
        float scale = weights[i] * weights[i + 1] * weights[i + width] * weights[i + width + 1] /
                      sqrtf(down * down + up * up + floor * floor);
        falling[i] = down * scale, rising[i] = up * scale;
    }
    for (int i = width - 1; i < count; i += width) {
        falling[i] = rising[i] = 0.0f;
    }
    memset(falling + count, 0, ((size_t)width + 1) * sizeof *falling);
    memset(rising + count, 0, ((size_t)width + 1) * sizeof *rising);
}
