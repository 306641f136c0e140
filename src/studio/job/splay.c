#include "studio/job/splay.h"

#include "core/rig/emitters.h"
#include "core/surface/mesh.h"

#include <string.h>

#define WIDEST_SWING (0.7f * FLY_PI)

enum { MOST_TRIANGLES = 2048, BALL_PATCHES = 64, HALVINGS = 12 };

typedef struct patch {
    fly_vec3 normal; /* in the camera's frame */
    float area;      /* in the picture */
    float others;    /* the light on it without the fill */
} patch;

typedef struct patches {
    patch items[MOST_TRIANGLES + BALL_PATCHES];
    size_t count;
} patches;

/* Hidden faces count too. They mostly lie as the visible ones do. */
static void sample_triangles(const fly_geometry *geometry, const fly_space *space, patches *found)
{
    size_t total = 0, next = 0;
    for (const fly_mesh *mesh = geometry->meshes; mesh < geometry->meshes + geometry->mesh_count; mesh++) {
        total += mesh->is_scenery ? 0 : mesh->triangle_count;
    }
    const size_t step = (total / MOST_TRIANGLES + 1) | 1; /* odd, since triangles often come in pairs */
    for (const fly_mesh *mesh = geometry->meshes; mesh < geometry->meshes + geometry->mesh_count; mesh++) {
        const size_t count = mesh->is_scenery ? 0 : mesh->triangle_count;
        for (; next < count; next += step) {
            const uint32_t *corners = mesh->indices + 3 * next;
            const fly_vec3 first = fly_mesh_vertex(mesh, corners[0]);
            const fly_vec3 area =
                fly_space_turn_in(space, fly_cross(fly_sub(fly_mesh_vertex(mesh, corners[1]), first),
                                                   fly_sub(fly_mesh_vertex(mesh, corners[2]), first)));
            found->items[found->count++] =
                (patch){fly_scale(fly_unit(area), copysignf(1.0f, area.z)), 0.25f * (float)step * fabsf(area.z), 0.0f};
        }
        next -= count;
    }
}

/* Evenly over a disc, along Fibonacci's spiral. */
static void sample_spheres(const fly_geometry *geometry, patches *found)
{
    float area = 0.0f;
    for (size_t i = 0; i < geometry->sphere_count; i++) {
        const float radius = fly_sphere_is_scenery(geometry, i) ? 0.0f : geometry->spheres[i].radius;
        area += FLY_PI * radius * radius;
    }
    for (int i = 0; i < BALL_PATCHES; i++) {
        const float squared = ((float)i + 0.5f) / BALL_PATCHES, angle = 2.3999632f * (float)i, out = sqrtf(squared);
        found->items[found->count++] =
            (patch){fly_v3(out * cosf(angle), out * sinf(angle), sqrtf(1.0f - squared)), area / BALL_PATCHES, 0.0f};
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
        for (patch *at = subject->items; value > 0.0f && at < subject->items + subject->count; at++) {
            at->others += value * fly_maxf(fly_dot(at->normal, to_light), 0.0f);
        }
    }
}

/* The cube root, as in L*: light that reaches the dark side counts for more. */
static float lightness_under_pair(const patches *subject, fly_vec3 to_light, float value, float angle)
{
    const fly_vec3 left = swung(to_light, -angle), right = swung(to_light, angle);
    float sum = 0.0f;
    for (const patch *at = subject->items; at < subject->items + subject->count; at++) {
        const float facing = fly_maxf(fly_dot(at->normal, left), 0.0f) + fly_maxf(fly_dot(at->normal, right), 0.0f);
        sum += at->area * cbrtf(at->others + 0.5f * value * facing);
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

void fly_splay_fill(const fly_geometry *geometry, const fly_export_frame *moment)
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
    patches subject;
    subject.count = 0;
    sample_triangles(geometry, &moment->space, &subject);
    sample_spheres(geometry, &subject);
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
