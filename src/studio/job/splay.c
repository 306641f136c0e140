#include "studio/job/splay.h"

#include "core/rig/emitters.h"
#include "core/surface/mesh.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"

#include <glib.h>
#include <string.h>

#define WIDEST_SWING (0.7f * FLY_PI)
#define BOUNCED 0.25f /* of the mean light, where there are shadows to fill */
#define LIFT 1e-3f    /* of a shadow ray's start, in the subject's radii */

enum { SIDE = 48, HALVINGS = 10 };

/* What the camera sees of the subject, in the world. */
typedef struct patches {
    const fly_tracer *shadows; /* NULL for a tool that casts none */
    const fly_space *space;
    size_t count;
    fly_vec3 places[SIDE * SIDE], normals[SIDE * SIDE];
    float others[SIDE * SIDE]; /* the light on each without the fill */
} patches;

static void sample(const fly_tracer *tracer, const fly_geometry *geometry, const fly_camera *camera, patches *subject)
{
    const fly_lens lens = fly_lens_of(camera, SIDE, SIDE);
    for (int y = 0; y < SIDE; y++) {
        fly_ray rays[SIDE];
        fly_intersection found[SIDE];
        for (int x = 0; x < SIDE; x++) {
            const float across = ((float)x + 0.5f - 0.5f * SIDE) * (camera->aspect > 0.0f ? camera->aspect : 1.0f);
            rays[x] = fly_lens_ray(&lens, 0.5f * SIDE + across, (float)y + 0.5f);
        }
        fly_tracer_intersect(tracer, rays, SIDE, found);
        for (int x = 0; x < SIDE; x++) {
            if (found[x].distance < INFINITY && fly_hit_is_subject(geometry, &found[x].hit)) {
                const fly_vec3 normal =
                    fly_scale(found[x].normal, -copysignf(1.0f, fly_dot(found[x].normal, rays[x].direction)));
                subject->places[subject->count] =
                    fly_along(found[x].hit.position, normal, LIFT * subject->space->radius);
                subject->normals[subject->count++] = normal;
            }
        }
    }
}

/* `to_light` is in the camera's frame. */
static void add_light(const patches *subject, fly_vec3 to_light, float value, float *sums)
{
    const fly_vec3 way = fly_space_turn_out(subject->space, to_light);
    for (size_t first = 0; first < subject->count; first += SIDE) {
        const size_t count = MIN(SIDE, subject->count - first);
        fly_ray rays[SIDE];
        bool blocked[SIDE] = {0};
        if (subject->shadows) {
            for (size_t i = 0; i < count; i++) {
                rays[i] = (fly_ray){subject->places[first + i], way, INFINITY};
            }
            fly_tracer_occluded(subject->shadows, rays, count, blocked);
        }
        for (size_t i = 0; i < count; i++) {
            sums[first + i] += blocked[i] ? 0.0f : value * fly_maxf(fly_dot(subject->normals[first + i], way), 0.0f);
        }
    }
}

static fly_vec3 swung(fly_vec3 to_light, float angle)
{
    const fly_vec3 aside = fly_unit_or(fly_cross(fly_v3(0.0f, 1.0f, 0.0f), to_light), fly_v3(1.0f, 0.0f, 0.0f));
    return fly_along(fly_scale(to_light, cosf(angle)), aside, sinf(angle));
}

static void add_other_lights(const fly_export_frame *moment, const fly_light *fill, patches *subject)
{
    for (const fly_light *light = moment->rig->lights; light < moment->rig->lights + moment->rig->light_count;
         light++) {
        const fly_placed_light placed = fly_light_place(light, &moment->space, moment->phase);
        fly_vec3 to_light;
        const float value = light == fill ? 0.0f : fly_luminance(fly_light_on(&placed, fly_splat(0.0f), &to_light));
        if (value > 0.0f) {
            add_light(subject, to_light, value, subject->others);
        }
    }
}

/* The cube root, as in L*: light that reaches the dark side counts for more. */
static float lightness_under_pair(const patches *subject, fly_vec3 to_light, float value, float angle)
{
    float lights[SIDE * SIDE], mean = 0.0f, sum = 0.0f;
    memcpy(lights, subject->others, subject->count * sizeof *lights);
    add_light(subject, swung(to_light, -angle), 0.5f * value, lights);
    add_light(subject, swung(to_light, angle), 0.5f * value, lights);
    for (size_t i = 0; subject->shadows && i < subject->count; i++) {
        mean += lights[i] / (float)subject->count;
    }
    for (size_t i = 0; i < subject->count; i++) {
        sum += cbrtf(lights[i] + BOUNCED * mean);
    }
    return sum;
}

static float find_swing(const patches *subject, fly_vec3 to_light, float value, float greatest)
{
    const float wanted = lightness_under_pair(subject, to_light, value, 0.0f);
    float low = 0.0f, high = WIDEST_SWING;
    for (int i = 0; i < HALVINGS; i++) {
        const float middle = 0.5f * (low + high);
        *(lightness_under_pair(subject, to_light, greatest, middle) > wanted ? &low : &high) = middle;
    }
    return low;
}

bool fly_can_splay(const fly_light *light)
{
    return light && light->type == FLY_LIGHT_DIRECTIONAL && light->colors.count > 0;
}

void fly_splay_fill(const fly_tracer *tracer, const fly_geometry *geometry, const fly_export_frame *moment)
{
    fly_rig *rig = moment->rig;
    fly_light *fill = (fly_light *)fly_rig_find(rig, FLY_FILL);
    if (!fill) {
        return;
    }
    fly_vec3 greatest = fill->colors.count > 0 ? fill->colors.values[0] : fill->color;
    for (int k = 1; k < fill->colors.count; k++) {
        greatest = fly_max3(greatest, fill->colors.values[k]);
    }
    patches subject = {.shadows = fill->casts_shadows ? tracer : NULL, .space = &moment->space};
    sample(tracer, geometry, &moment->camera, &subject);
    const fly_placed_light now = fly_light_place(fill, &moment->space, moment->phase);
    add_other_lights(moment, fill, &subject);
    const float swing =
        find_swing(&subject, now.position, fly_luminance(now.power), fly_luminance(greatest) * fill->intensity);
    fill->frame = FLY_FRAME_CAMERA;
    fill->path.count = fill->colors.count = 0;
    fill->color = greatest;
    fill->intensity *= 0.5f;
    memmove(fill + 1, fill, (size_t)(rig->lights + rig->light_count++ - fill) * sizeof *fill);
    fill[0].position = swung(now.position, -swing);
    fill[1].position = swung(now.position, swing);
}
