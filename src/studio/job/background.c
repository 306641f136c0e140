/* The colour behind a subject that is given none. No light can part a near-black edge from a near-black background
 * without burning it, so such a subject stands on white. */
#include "core/energy/settings.h"
#include "core/shading/lab.h"
#include "core/surface/point.h"
#include "studio/job/job.h"
#include "studio/render/cpu/tracer.h"
#include "studio/scene/scene.h"

#define MOST_DARK_SHARE 0.05f
#define MOST_PAPER_SHARE 0.15f

enum { SIDE = 32, VIEWS = 5, SHADES = 3 };

typedef struct outline {
    float length, dark_length, white_length, paper_length; /* in pixels */
} outline;

static fly_vec3 usual_background(void)
{
    fly_vec3 color;
    fly_color_parse(FLY_DEFAULT_BACKGROUND, &color, NULL);
    return color;
}

/* From 0 to 1: the share of the shades that an edge goes through in which this surface looks like the background. */
static float likeness(const fly_material *material, fly_vec3 background)
{
    static const float shades[SHADES] = {0.3f, 0.55f, 1.0f};
    const fly_vec3 background_lab = fly_lab_from_linear(background);
    int alike = 0;
    for (int k = 0; k < SHADES; k++) {
        const fly_vec3 sheen = fly_splat(0.01f); /* even black paint reflects this much at an edge */
        const fly_vec3 shown =
            fly_min3(fly_along(fly_add(material->emission, sheen), material->color, shades[k]), fly_splat(1.0f));
        alike += fly_distance(fly_lab_from_linear(shown), background_lab) < 12.0f;
    }
    return (float)alike / SHADES;
}

/* White that faces the camera right up to its edge, as a label does, is fully lit there and merges with a white page.
 */
static bool is_paper(const fly_material *material, float facing)
{
    const fly_vec3 white = fly_splat(1.0f), lit = fly_min3(fly_add(material->color, material->emission), white);
    return facing > 0.7f && material->metallic < 0.5f && material->transmission < 0.5f &&
           fly_distance(fly_lab_from_linear(lit), fly_lab_from_linear(white)) < 6.0f;
}

/* Its grey values have a pale rim, which these few rays miss. */
static bool is_cut_scan(const fly_scene *scene, const fly_hit *hit)
{
    const fly_part *part = hit->mesh == FLY_SPHERES ? NULL : FLY_AT(scene->parts, fly_part, hit->mesh);
    return part && FLY_AT(scene->model.nodes, fly_node, part->node)->scan &&
           part->material->maps[FLY_COLOR_MAP].texture;
}

static void add_outline(const fly_tracer *tracer, fly_vec3 back, outline *sum)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    const fly_vec3 right = fly_unit(fly_cross(FLY_UP, back)), up = fly_cross(back, right);
    const fly_vec3 half_size = fly_scene_half_size(scene), dark = usual_background();
    const float width = 2.1f * fly_minf(fly_dot(half_size, fly_max3(right, fly_scale(right, -1.0f))), 1.0f);
    const float height = 2.1f * fly_minf(fly_dot(half_size, fly_max3(up, fly_scale(up, -1.0f))), 1.0f);
    fly_ray rays[SIDE * SIDE];
    fly_intersection found[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE;
        const fly_vec3 place = fly_along(fly_scale(right, width * (((float)x + 0.5f) / SIDE - 0.5f)), up,
                                         height * (((float)y + 0.5f) / SIDE - 0.5f));
        rays[i] = (fly_ray){fly_along(place, back, 1.1f), fly_scale(back, -1.0f), INFINITY};
    }
    fly_tracer_intersect(tracer, rays, FLY_COUNT(rays), found);
    for (int i = 0; i < SIDE * SIDE; i++) {
        if (found[i].distance == INFINITY || fly_scene_mesh_is_backdrop(scene, found[i].hit.mesh)) {
            continue;
        }
        const int x = i % SIDE, y = i / SIDE;
        const int open_sides =
            (x == 0 || found[i - 1].distance == INFINITY) + (x == SIDE - 1 || found[i + 1].distance == INFINITY) +
            (y == 0 || found[i - SIDE].distance == INFINITY) + (y == SIDE - 1 || found[i + SIDE].distance == INFINITY);
        if (open_sides > 0 && !is_cut_scan(scene, &found[i].hit)) {
            const fly_point point = fly_geometry_painted(&scene->geometry, &found[i].hit, back);
            const fly_opacity opacity = fly_scene_opacity(scene, &found[i].hit);
            const float length = (float)open_sides * opacity.alpha;
            sum->length += (float)open_sides;
            sum->dark_length += length * fly_maxf(likeness(&point.material, dark), 0.5f * opacity.transmission);
            sum->white_length += length * likeness(&point.material, fly_splat(1.0f));
            sum->paper_length += is_paper(&point.material, fabsf(fly_dot(point.normal, back))) ? length : 0.0f;
        }
    }
}

/* From all round, so that the background stays as it is when the camera moves. */
bool fly_has_dark_outline(const fly_tracer *tracer)
{
    outline sum = {0};
    for (int v = 0; v < VIEWS; v++) {
        add_outline(tracer, fly_direction(fly_radians(22.0f + 360.0f * (float)v / VIEWS), fly_radians(12.0f)), &sum);
    }
    /* A white edge that turns away can be shaded, so it counts for less. */
    return sum.dark_length > fly_maxf(MOST_DARK_SHARE * sum.length, 0.6f * sum.white_length) &&
           sum.paper_length < MOST_PAPER_SHARE * sum.length;
}

fly_vec3 fly_job_background(const fly_job *job)
{
    if (job->is_given_background) {
        return job->given_background;
    }
    if (job->options.format.has_alpha) {
        return usual_background();
    }
    const fly_goal *goal = job->goals->len == 1 ? fly_job_goal_at(job, 0)->goal : NULL;
    if (goal && goal->look && goal->look->has_backdrop && goal->method == FLY_MATCH_FIT) {
        return fly_min3(fly_example_color(goal, goal->look->backdrop, fly_splat(0.0f)), fly_splat(1.0f));
    }
    return job->has_dark_outline && !job->facts.host ? fly_splat(1.0f) : usual_background();
}
