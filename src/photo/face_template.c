#include "photo/face_template.h"

#include "photo/light_estimate.h"

#define MAP_STEP 2.3f

enum { MAP_WIDTH = 35, MAP_HEIGHT = 78 }; /* of half the face */

#define MAP_TOP 60.0f

/* Off the middle line, each has its mirror image. */
typedef struct bump {
    float x, y, width, height, size;
} bump;

/* Fitted to the normals of Lee Perry-Smith's head scan (CC BY 3.0): see tools/fit_face_template.py. */
static const bump forms[] = {
    {1.5f, -0.9f, 30.8f, 12.9f, -43.0f},  /* the hollow across the eyes */
    {30.4f, -3.0f, 10.3f, 6.8f, 14.9f},   /* eyeball */
    {11.8f, -1.5f, 4.0f, 6.7f, -5.9f},    /* its inner corner */
    {14.1f, 9.8f, 34.6f, 12.3f, 15.4f},   /* brow */
    {54.3f, 5.0f, 6.3f, 50.6f, -2.2f},    /* temple */
    {0.0f, -6.7f, 10.9f, 12.0f, 39.6f},   /* bridge of the nose */
    {0.0f, -33.4f, 8.9f, 9.0f, 24.1f},    /* its tip */
    {13.5f, -37.2f, 2.5f, 3.9f, 7.6f},    /* its wings */
    {0.0f, -79.8f, 85.4f, 20.5f, 7.7f},   /* jaw */
    {0.0f, -58.2f, 16.3f, 5.4f, 18.7f},   /* upper lip */
    {0.0f, -57.6f, 16.9f, 3.8f, -9.8f},   /* flattens that */
    {0.0f, -75.8f, 9.9f, 3.9f, 6.5f},     /* lower lip */
    {0.0f, -90.8f, 16.3f, 3.6f, -1.9f},   /* the hollow under it */
    {0.0f, -111.3f, 20.9f, 15.4f, 17.8f}, /* chin */
};

static const bump marks[] = {
    {31, 15, 14, 4, 0.5f},       /* eyebrow */
    {31, -1, 10, 4, 0.65f},      /* eye */
    {9, -43, 4.5f, 2.5f, 0.55f}, /* nostril */
    {0, -69, 19, 6, 0.3f},       /* lips */
    {0, -68, 20, 2, 0.35f},      /* between them */
};

static float sum_of(const bump *bumps, size_t count, float x, float y)
{
    float sum = 0.0f;
    for (const bump *at = bumps; at < bumps + count; at++) {
        float across = (fabsf(x) - at->x) / at->width, up = (y - at->y) / at->height,
              squared = across * across + up * up;
        sum += squared < 14.0f ? at->size * expf(-0.5f * squared) : 0.0f;
    }
    return sum;
}

static float half_width_at(float y)
{
    float down = fly_maxf(-25.0f - y, 0.0f) / 100.0f;
    return 62.0f * (1.0f - 0.3f * down * down);
}

static float height_at(float x, float y)
{
    float across = fly_minf(fabsf(x) / half_width_at(y), 1.0f), up = fly_maxf(y - 15.0f, 0.0f),
          down = fly_maxf(-40.0f - y, 0.0f);
    return 40.0f * (sqrtf(1.0f - across * across) - 1.0f) - fly_maxf(fabsf(x) - half_width_at(y), 0.0f) + 0.05f * y -
           up * up / 250.0f - down * down / 600.0f + sum_of(forms, FLY_COUNT(forms), x, y);
}

static float look_up(fly_grid map, float x, float y)
{
    return fly_grid_between(map, fabsf(x) / MAP_STEP + 0.5f, (MAP_TOP - y) / MAP_STEP + 0.5f);
}

static void add_point(fly_face_template *face, fly_grid map, int i)
{
    const int column = i % FLY_FACE_COLUMNS, row = i / FLY_FACE_COLUMNS;
    const float x = FLY_FACE_HALF_WIDTH * ((float)(2 * column + 1) / FLY_FACE_COLUMNS - 1.0f);
    const float y = FLY_FACE_TOP + (FLY_FACE_BOTTOM - FLY_FACE_TOP) * ((float)row + 0.5f) / FLY_FACE_ROWS;
    const float z = look_up(map, x, y);
    fly_vec3 normal = fly_unit(fly_v3(look_up(map, x - MAP_STEP, y) - look_up(map, x + MAP_STEP, y),
                                      look_up(map, x, y - MAP_STEP) - look_up(map, x, y + MAP_STEP), 2.0f * MAP_STEP));
    face->position[0][i] = x, face->position[1][i] = y, face->position[2][i] = z;
    face->normal[0][i] = normal.x, face->normal[1][i] = normal.y, face->normal[2][i] = normal.z;
    face->weight[i] = fabsf(x) < fly_minf(0.87f * half_width_at(y), 45.0f + 0.6f * (FLY_FACE_TOP - y));
    face->albedo[i] = 1.0f - fly_minf(sum_of(marks, FLY_COUNT(marks), x, y), 0.8f);
}

static void find_horizons(fly_face_template *face, fly_grid map, int azimuth_index)
{
    static const float distances[] = {5, 9, 14, 20, 28, 38, 52};
    float angle = 2.0f * FLY_PI * (float)azimuth_index / FLY_FACE_AZIMUTHS, across = cosf(angle), up = sinf(angle);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        float slope = -3.0f;
        for (size_t k = 0; k < FLY_COUNT(distances); k++) {
            float height =
                look_up(map, face->position[0][i] + across * distances[k], face->position[1][i] + up * distances[k]);
            slope = fly_maxf(slope, (height - face->position[2][i]) / distances[k]);
        }
        face->horizons[azimuth_index][i] = slope / sqrtf(1.0f + slope * slope);
    }
}

fly_face_template *fly_face_template_create(fly_arena *arena)
{
    fly_face_template *face = fly_arena_zeroed(arena, 1, sizeof *face);
    fly_grid map = fly_grid_create(MAP_WIDTH, MAP_HEIGHT, arena);
    if (arena->failed) {
        return NULL;
    }
    for (int i = 0; i < MAP_WIDTH * MAP_HEIGHT; i++) {
        int column = i % MAP_WIDTH, row = i / MAP_WIDTH;
        map.values[i] = height_at(MAP_STEP * (float)column, MAP_TOP - MAP_STEP * (float)row);
    }
    for (int i = 0; i < FLY_FACE_POINTS; i++) {
        add_point(face, map, i);
    }
    for (int azimuth_index = 0; azimuth_index < FLY_FACE_AZIMUTHS; azimuth_index++) {
        find_horizons(face, map, azimuth_index);
    }
    return face;
}

fly_vec3 fly_face_direction(int index, int count)
{
    fly_vec3 d = fly_spiral_point(index / 2, count * 4 / 5);
    return fly_v3(fabsf(d.x) * (index % 2 ? -1.0f : 1.0f), d.z, d.y);
}

void fly_face_template_light(const fly_face_template *face, fly_vec3 to_light, float softness, float *restrict lit)
{
    float turn = FLY_FACE_AZIMUTHS * (1.0f + atan2f(to_light.y, to_light.x) / (2.0f * FLY_PI)),
          part = turn - floorf(turn);
    const float *before = face->horizons[(int)turn % FLY_FACE_AZIMUTHS],
                *after = face->horizons[((int)turn + 1) % FLY_FACE_AZIMUTHS];
    const float sharpness = 0.5f / (softness + 0.08f);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        float cosine =
            face->normal[0][i] * to_light.x + face->normal[1][i] * to_light.y + face->normal[2][i] * to_light.z;
        float clear = to_light.z - before[i] - (after[i] - before[i]) * part;
        lit[i] = fly_soft_cosine(cosine, softness) * fly_clampf(0.6f + clear * sharpness, 0.0f, 1.0f);
    }
}

void fly_face_template_draw(const fly_face_template *face, fly_vec3 to_light, float *shown)
{
    fly_face_template_light(face, to_light, 0.3f, shown);
    for (int i = 0; i < FLY_FACE_POINTS; i++) {
        shown[i] = sqrtf(face->albedo[i] * (shown[i] + 0.25f * (0.3f + face->normal[2][i])));
    }
}
