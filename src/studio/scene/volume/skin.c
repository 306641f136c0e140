/* A scan's skin. Noise and thin tissue pit a plain iso-surface, and it goes on inside, round every dark structure. So
 * the values are limited to the range of the skin's edge and blurred, and a morphological closing fills the rest. */
#include "studio/scene/volume/body.h"
#include "studio/scene/volume/filters.h"

enum { FINEST = 320, COARSE = 96 }; /* cells along the longest side, of the skin and of the closing */

#define BLUR 0.8f    /* in the thickest voxels */
#define CLOSING 1.7f /* the closing's blur, in its own cells */
#define SEALED 0.14f /* of the blurred body. This level lies 1.08 sigma outside a flat skin */
#define FILLED 0.9f  /* and this, 1.28 sigma inside what was sealed, so a little under the skin */

static bool is_on_edge(const fly_field *field, size_t cell)
{
    int walls = 0;
    for (int axis = 0; axis < 3; cell /= (size_t)field->size[axis++]) {
        walls += cell % (size_t)field->size[axis] == 0 || (cell + 1) % (size_t)field->size[axis] == 0;
    }
    return walls > 1;
}

/* Leaves 0 where the outer air reaches, and 1 elsewhere. It enters by the grid's edges, since a lung may be open to the
 * middle of a wall. */
static void fill_enclosed(const fly_field *field, float air)
{
    const size_t count = fly_field_count(field);
    const size_t strides[3] = {1, (size_t)field->size[0], (size_t)field->size[0] * (size_t)field->size[1]};
    g_autofree size_t *stack = g_new(size_t, count);
    size_t height = 0;
    for (size_t i = 0; i < count; i++) {
        if (field->values[i] < air && is_on_edge(field, i)) {
            field->values[stack[height++] = i] = NAN;
        }
    }
    while (height > 0) {
        const size_t cell = stack[--height];
        for (int k = 0; k < 6; k++) {
            const size_t length = (size_t)field->size[k / 2], at = cell / strides[k / 2] % length;
            const size_t next = k % 2 ? cell + strides[k / 2] : cell - strides[k / 2];
            if (at != (k % 2 ? length - 1 : 0) && field->values[next] < air) {
                field->values[stack[height++] = next] = NAN;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        field->values[i] = isnan(field->values[i]) ? 0.0f : 1.0f;
    }
}

/* Air between the body and a wall would be sealed in, so the walls round the long axis count as outside. */
static void open_sides(const fly_field *field, int long_axis)
{
    for (size_t i = 0; i < fly_field_count(field); i++) {
        size_t rest = i;
        for (int axis = 0; axis < 3; rest /= (size_t)field->size[axis++]) {
            const size_t at = rest % (size_t)field->size[axis];
            field->values[i] *= (float)(axis == long_axis || (at > 0 && at + 1 < (size_t)field->size[axis]));
        }
    }
}

static void size_for(const float lengths[3], float cell, int size[3])
{
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (int)fly_clampf(roundf(lengths[axis] / cell), 2.0f, FINEST);
    }
}

/* `body` runs from 0 in air to 1. A CT's skin has no pits, so there the closing stays deep, and only fills cavities. */
static void close_pits(const fly_volume *volume, const fly_field *body, const float lengths[3], bool is_ct,
                       fly_workers workers)
{
    int size[3];
    float sigmas[3];
    size_for(lengths, fly_largest(fly_load3(lengths)) / COARSE, size);
    for (int axis = 0; axis < 3; axis++) {
        sigmas[axis] = CLOSING * (float)body->size[axis] / (float)size[axis];
        size[axis] = MIN(size[axis], body->size[axis]);
    }
    g_auto(fly_field) sealed =
        fly_field_resample(body, size, sigmas, (const float[]){is_ct ? 0.5f : 0.0f, 1.0f}, workers);
    fill_enclosed(&sealed, is_ct ? 0.5f + SEALED : SEALED);
    if (is_ct) {
        open_sides(&sealed, fly_volume_long_axis(volume));
    }
    for (int axis = 0; axis < 3; axis++) {
        sigmas[axis] *= (float)size[axis] / (float)body->size[axis];
    }
    g_auto(fly_field) solid = fly_field_resample(&sealed, body->size, sigmas, NULL, workers);
    for (size_t i = 0; i < fly_field_count(body); i++) {
        body->values[i] = fly_maxf(body->values[i], 0.5f + 4.0f * (solid.values[i] - FILLED));
    }
}

fly_result fly_skin_surface(const fly_volume *volume, const fly_field *field, bool is_ct, float air, float level,
                            fly_workers workers, fly_shape *shape, fly_error *error)
{
    float spacings[3], lengths[3], sigmas[3];
    for (int axis = 0; axis < 3; axis++) {
        spacings[axis] = fly_volume_spacing(volume, axis);
        lengths[axis] = spacings[axis] * (float)field->size[axis];
    }
    const float thickest = fly_largest(fly_load3(spacings)), longest = fly_largest(fly_load3(lengths));
    const float thinnest = fly_minf(spacings[0], fly_minf(spacings[1], spacings[2]));
    int size[3];
    size_for(lengths, fly_maxf(fly_maxf(thinnest, thickest / 3.0f), longest / FINEST), size);
    for (int axis = 0; axis < 3; axis++) {
        sigmas[axis] = fly_maxf(0.5f * thickest / spacings[axis], 1.0f) * BLUR;
    }
    const float limits[2] = {air, 2.0f * level - air};
    g_auto(fly_field) body = fly_field_resample(field, size, sigmas, limits, workers);
    for (size_t i = 0; i < fly_field_count(&body); i++) {
        body.values[i] = (body.values[i] - limits[0]) / (limits[1] - limits[0]);
    }
    close_pits(volume, &body, lengths, is_ct, workers);
    g_auto(fly_field) smooth = fly_field_resample(&body, size, (const float[]){BLUR, BLUR, BLUR}, NULL, workers);
    const fly_result result = fly_isosurface(&smooth, 0.5f, workers, shape, error);
    const fly_vec3 step = fly_v3((float)field->size[0] / (float)size[0], (float)field->size[1] / (float)size[1],
                                 (float)field->size[2] / (float)size[2]);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        shape->positions[v] = fly_sub(fly_mul(fly_add(shape->positions[v], fly_splat(0.5f)), step), fly_splat(0.5f));
        shape->normals[v] = fly_mul(shape->normals[v], fly_v3(1.0f / step.x, 1.0f / step.y, 1.0f / step.z));
    }
    return result;
}
