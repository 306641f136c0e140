/* A carved ball: a gyroid's two interlocking tunnels, cut to a sphere, rounded and finely ribbed. */
#include "studio/scene/formats/formats.h"
#include "studio/scene/model/color.h"
#include "studio/scene/model/isosurface.h"

enum { SIZE = 150 };

static float soft_minimum(float a, float b, float width)
{
    float overlap = fly_maxf(width - fabsf(a - b), 0.0f) / width;
    return fly_minf(a, b) - 0.25f * width * overlap * overlap;
}

/* Above 0 inside. */
static float solid(fly_vec3 p)
{
    float radius = fly_length(p);
    if (radius > 1.06f) {
        return 1.0f - radius;
    }
    fly_vec3 q = fly_v3(0.80f * p.x + 0.36f * p.y - 0.48f * p.z, 0.80f * p.y + 0.60f * p.z,
                        0.60f * p.x - 0.48f * p.y + 0.64f * p.z);
    q = fly_scale(q, 6.4f);
    float gyroid = sinf(q.x) * cosf(q.y) + sinf(q.y) * cosf(q.z) + sinf(q.z) * cosf(q.x);
    float wall = 0.075f - fabsf(gyroid) / 9.0f + 0.0045f * sinf(62.0f * radius);
    return soft_minimum(wall, 1.0f - radius, 0.09f);
}

fly_result fly_generate_model(fly_model *model, fly_error *error)
{
    const float step = 2.1f / (SIZE - 1);
    g_autofree float *values = g_new(float, (size_t)SIZE *SIZE *SIZE);
    fly_field field = {{SIZE, SIZE, SIZE}, values};
    for (int i = 0; i < SIZE * SIZE * SIZE; i++) {
        int x = i % SIZE, y = i / SIZE % SIZE, z = i / (SIZE * SIZE);
        values[i] = solid(fly_along(fly_splat(-1.05f), fly_v3((float)x, (float)y, (float)z), step));
    }
    g_auto(fly_shape) shape = {0};
    fly_result result = fly_isosurface(&field, 0.0f, model->options->workers, &shape, error);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        shape.positions[v] = fly_along(fly_splat(-1.05f), shape.positions[v], step);
    }
    fly_model_material material = fly_default_material();
    material.factors.color = fly_color_from_hex(0xF2C9A0);
    material.factors.roughness = 0.38f;
    shape.material = fly_model_add_material(model, material);
    fly_model_add_object(model, "gyroid", &shape, (fly_double3){0});
    return result;
}
