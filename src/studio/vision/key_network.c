/* tools/key_network.py trains the networks, and must make the same inputs. */
#include "studio/vision/key_network.h"

#include <string.h>

#define CROP_DEPTH 20.0f     /* behind the template's middle, so that a profile shows its cheek */
#define FACE_HALF_SIDE 86.0f /* millimetres, as are the radii of the oval that is looked at */
#define FACE_HALF_WIDTH 72.0f
#define FACE_HALF_HEIGHT 82.0f

enum { OBJECT_SIDE = 80, FACE_SIDE = 64, INPUTS = 5, OUTPUTS = 5, MOST_CHANNELS = 96 };
enum { FILTERS = 405, WEIGHTS = 208560, MOST_VALUES = OBJECT_SIDE * OBJECT_SIDE * INPUTS };

static const struct {
    int channels, stride;
} layers[] = {{16, 2}, {32, 2}, {32, 1}, {64, 2}, {64, 1}, {96, 2}, {96, 1}};

typedef struct filter {
    float scale, bias;
} filter;

typedef struct network {
    float odds_at_1, odds_slope; /* the logarithm of the odds of a good reading, as a line in that of the doubt */
    filter filters[FILTERS];
    int8_t weights[WEIGHTS + 1]; /* for each filter, by row, column and channel. A string is quicker to compile */
} network;

static const network for_objects = {
#include "studio/vision/object_weights.inc"
};

static const network for_faces = {
#include "studio/vision/face_weights.inc"
};

/* By row, column and channel. */
typedef struct tensor {
    int side, channels;
    float *values;
} tensor;

/* Of a square: where the subject is, its grey over the usual, that grey's logarithm, and two hues. */
static void make_inputs(const fly_working_image *image, fly_box box, int side, float *inputs, fly_arena *arena)
{
    fly_grid mask = fly_grid_resample(image->mask, NULL, box, side, side, arena), rgb[3];
    for (int c = 0; c < 3; c++) {
        rgb[c] = fly_grid_resample(image->rgb[c], &image->mask, box, side, side, arena);
    }
    float squares = 0.0f, count = 0.0f;
    for (int pass = 0; pass < 2 && !arena->failed; pass++) {
        const float level = pass ? sqrtf(squares / fly_maxf(count, 1.0f)) + 1e-3f : 1.0f;
        for (int i = 0; i < side * side; i++) {
            if (mask.values[i] > 0.7f) {
                const fly_vec3 color = fly_scale(fly_v3(rgb[0].values[i], rgb[1].values[i], rgb[2].values[i]),
                                                 1.0f / (mask.values[i] * level));
                const float grey = fly_luminance(color);
                const float values[INPUTS] = {1.0f, fly_minf(grey, 3.0f) - 1.0f, logf(grey + 0.1f),
                                              (color.x - color.y) / (grey + 0.2f), (color.z - color.y) / (grey + 0.2f)};
                memcpy(inputs + (ptrdiff_t)i * INPUTS, values, sizeof values);
                squares += grey * grey, count++;
            }
        }
    }
}

/* A filter's weights lie together in the source. In `taps` a tap's do, so that all filters are summed at once. */
static void unpack(const network *trained, float *taps)
{
    const filter *filters = trained->filters;
    const int8_t *weight = trained->weights;
    for (size_t i = 0, channels = INPUTS; i <= FLY_COUNT(layers); i++) {
        const bool is_last = i == FLY_COUNT(layers);
        const size_t tap_count = is_last ? channels : 9 * channels;
        channels = is_last ? OUTPUTS : (size_t)layers[i].channels;
        for (size_t k = 0; k < channels * tap_count; k++) {
            taps[k % tap_count * channels + k / tap_count] = (float)*weight++ * filters[k / tap_count].scale;
        }
        taps += channels * tap_count, filters += channels;
    }
}

static void add_taps(const float *values, int value_count, const float *restrict taps, int filter_count,
                     float *restrict sums)
{
    for (int k = 0; k < value_count; k++, taps += filter_count) {
        const float value = values[k];
        for (int i = 0; value != 0.0f && i < filter_count; i++) {
            sums[i] += value * taps[i];
        }
    }
}

/* 3 x 3, with zeros beyond the edge, and then a ReLU. */
static void convolve(tensor in, const float *taps, const filter *filters, tensor out)
{
    const int stride = in.side / out.side;
    for (int i = 0; i < out.side * out.side; i++) {
        float sums[MOST_CHANNELS] = {0};
        for (int k = 0; k < 9; k++) {
            const int x = i % out.side * stride + k % 3 - 1, y = i / out.side * stride + k / 3 - 1;
            if (x >= 0 && y >= 0 && x < in.side && y < in.side) {
                add_taps(in.values + (ptrdiff_t)(y * in.side + x) * in.channels, in.channels,
                         taps + (ptrdiff_t)k * in.channels * out.channels, out.channels, sums);
            }
        }
        for (int c = 0; c < out.channels; c++) {
            out.values[i * out.channels + c] = fly_maxf(sums[c] + filters[c].bias, 0.0f);
        }
    }
}

/* Gives a direction; the logarithm of the distance by which that is expected to miss; and for a face, the key's size.
 * Overwrites both buffers. */
static void run(const filter *filters, const float *taps, int side, float *inputs, float *spare, float outputs[OUTPUTS])
{
    tensor now = {side, INPUTS, inputs};
    for (size_t i = 0; i < FLY_COUNT(layers); i++) {
        const tensor next = {now.side / layers[i].stride, layers[i].channels, i % 2 ? inputs : spare};
        convolve(now, taps, filters, next);
        taps += (ptrdiff_t)9 * now.channels * next.channels, filters += next.channels;
        now = next;
    }
    float sums[OUTPUTS] = {0};
    for (int i = 0; i < now.side * now.side; i++) {
        add_taps(now.values + (ptrdiff_t)i * now.channels, now.channels, taps, OUTPUTS, sums);
    }
    for (size_t k = 0; k < OUTPUTS; k++) {
        outputs[k] = sums[k] / (float)(now.side * now.side) + filters[k].bias;
    }
}

/* The picture is read as it is and mirrored. Their mean is the key, and their disagreement adds to
 * the network's own doubt. */
static fly_key_reading read_key(const network *trained, int side, const fly_working_image *image, fly_box box,
                                fly_arena *arena)
{
    float *taps = fly_arena_reserve(arena, WEIGHTS, sizeof *taps);
    float(*buffers)[MOST_VALUES] = fly_arena_zeroed(arena, 3, sizeof *buffers);
    fly_key_reading reading = {.to_light = {0.0f, 0.0f, 1.0f}};
    if (arena->failed) {
        return reading;
    }
    unpack(trained, taps);
    make_inputs(image, box, side, buffers[0], arena);
    fly_vec3 found[2];
    float doubt = 0.0f, out[OUTPUTS];
    for (int is_mirrored = 0; is_mirrored < 2; is_mirrored++) {
        for (ptrdiff_t i = 0; i < (ptrdiff_t)side * side; i++) {
            const ptrdiff_t to = is_mirrored ? i + side - 1 - 2 * (i % side) : i;
            memcpy(buffers[1] + to * INPUTS, buffers[0] + i * INPUTS, INPUTS * sizeof(float));
        }
        run(trained->filters, taps, side, buffers[1], buffers[2], out);
        found[is_mirrored] = fly_unit(fly_v3(is_mirrored ? -out[0] : out[0], out[1], out[2]));
        doubt += expf(out[3]);
        reading.softness_degrees += 0.5f * fly_degrees(fly_maxf(out[4], 0.0f));
    }
    reading.to_light = fly_unit(fly_add(found[0], found[1]));
    doubt = 0.5f * (doubt + fly_distance(found[0], found[1]));
    reading.confidence = 1.0f / (1.0f + expf(-trained->odds_at_1 - trained->odds_slope * logf(doubt)));
    return reading;
}

fly_key_reading fly_read_object_key(const fly_working_image *image, fly_arena *arena)
{
    const fly_box box = fly_grid_bounds(image->mask);
    const float side = 1.05f * fly_maxf(box.width, box.height);
    const fly_box square = {box.left + 0.5f * (box.width - side), box.top + 0.5f * (box.height - side), side, side};
    return read_key(&for_objects, OBJECT_SIDE, image, square, arena);
}

/* A fitted pose is never quite right, so three sizes of crop are read. */
fly_key_reading fly_read_face_key(const fly_found_face *found, fly_arena *arena)
{
    const float *pose = found->pose.values, depth = CROP_DEPTH * expf(pose[FLY_POSE_SIZE]);
    fly_vec3 axes[3];
    fly_pose_axes(&found->pose, axes);
    const float x = pose[FLY_POSE_X] - depth * axes[2].x, y = pose[FLY_POSE_Y] + depth * axes[2].y;
    fly_working_image image = found->image;
    fly_key_reading mean = {0};
    for (int step = -1; step <= 1; step++) {
        const float size = expf(pose[FLY_POSE_SIZE] + 0.07f * (float)step), half = FACE_HALF_SIDE * size;
        image.mask = fly_mask_oval(&image, x, y, FACE_HALF_WIDTH * size, FACE_HALF_HEIGHT * size, arena);
        const fly_key_reading one =
            read_key(&for_faces, FACE_SIDE, &image, (fly_box){x - half, y - half, 2.0f * half, 2.0f * half}, arena);
        mean = (fly_key_reading){fly_add(mean.to_light, one.to_light), mean.confidence + one.confidence / 3.0f,
                                 mean.softness_degrees + one.softness_degrees / 3.0f};
    }
    /* A doubtful key is drawn towards the camera, where being wrong costs least. */
    mean.to_light.z += 3.0f * fly_maxf(0.65f - mean.confidence, 0.0f);
    mean.confidence *=
        fly_minf(expf(pose[FLY_POSE_SIZE]) * 2.0f * FACE_HALF_SIDE / FACE_SIDE, 1.0f); /* it has seen no enlargements */
    mean.to_light = fly_unit(mean.to_light);
    /* A key's size shows faintly, so the network hedges towards the usual one. That is undone in part. */
    mean.softness_degrees = fly_clampf(2.0f * mean.softness_degrees - 11.0f, 2.0f, 35.0f);
    return mean;
}
