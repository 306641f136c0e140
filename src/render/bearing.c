/* The first view of a subject seen from outside. */
#include "core/surface/mesh.h"
#include "render/viewpoint.h"
#include "scene/scene.h"
#include "scene/spread.h"

enum { DIRECTIONS = 300, MOST_MARKS = 96 };

static const fly_vec3 world_up = {0.0f, 1.0f, 0.0f};

/* An axis has no sign of its own; this gives it one that does not depend on rounding. */
static fly_vec3 signed_like(fly_vec3 axis, fly_vec3 like)
{
    return fly_scale(axis, copysignf(1.0f, fly_dot(axis, like)));
}

/* Molecules have no up, so the widest axis lies across the picture. */
static fly_bearing lying_across(fly_vec3 back, fly_vec3 widest)
{
    fly_vec3 right, up;
    fly_tangents(back, &right, &up);
    return (fly_bearing){back, fly_unit_or(fly_cross(back, signed_like(widest, fly_v3(0.9f, 0.3f, 0.2f))), up)};
}

/* Atoms if there are any in the region, since those are the ligand; otherwise vertices. */
static GArray *marks_within(const fly_geometry *geometry, fly_sphere region)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    for (size_t i = 0; i < geometry->sphere_count; i++) {
        fly_vec3 center = geometry->spheres[i].center;
        g_array_append_vals(marks, &center, fly_length(fly_sub(center, region.center)) <= region.radius);
    }
    for (size_t m = 0, has_atoms = marks->len; !has_atoms && m < geometry->mesh_count; m++) {
        for (size_t v = 0; v < geometry->meshes[m].vertex_count; v++) {
            fly_vec3 vertex = fly_mesh_vertex(&geometry->meshes[m], v);
            g_array_append_vals(marks, &vertex, fly_length(fly_sub(vertex, region.center)) <= region.radius);
        }
    }
    return marks;
}

static void find_axes(const GArray *marks, fly_vec3 axes[3], float deviations[3])
{
    fly_spread spread = {0};
    for (guint i = 0; i < marks->len; i++) {
        fly_spread_add(&spread, *FLY_AT(marks, fly_vec3, i));
    }
    fly_spread_axes(&spread, axes, deviations);
}

static float share_seen(const fly_tracer *tracer, const GArray *marks, float tolerance, fly_vec3 back)
{
    fly_ray rays[MOST_MARKS];
    fly_strike strikes[MOST_MARKS];
    size_t count = MIN(marks->len, MOST_MARKS), seen = 0;
    const float distance = 2.0f; /* outside everything */
    for (size_t i = 0; i < count; i++) {
        rays[i] = (fly_ray){fly_along(*FLY_AT(marks, fly_vec3, i * marks->len / count), back, distance),
                            fly_scale(back, -1.0f), INFINITY};
    }
    fly_tracer_strike(tracer, rays, count, strikes);
    for (size_t i = 0; i < count; i++) {
        seen += strikes[i].distance > distance - tolerance;
    }
    return (float)seen / (float)MAX(count, 1);
}

/* The middle of the widest opening: the direction that, with its neighbours, sees most of the part. */
static fly_bearing into_opening(const fly_tracer *tracer, const fly_scene *scene, fly_bearing usual)
{
    fly_sphere region = scene->geometry.subject.region;
    region.radius -= (float)(scene->options.within / scene->facts.unit);
    g_autoptr(GArray) marks = marks_within(&scene->geometry, region);
    fly_vec3 directions[DIRECTIONS], best = usual.back, axes[3];
    float ball = scene->model.molecule ? (float)(0.5 / scene->facts.unit) : 0.0f; /* about an atom's centre */
    float seen[DIRECTIONS], most = 0.0f, deviations[3];
    for (int d = 0; d < DIRECTIONS; d++) {
        directions[d] = fly_spiral_point(d, DIRECTIONS);
        seen[d] = share_seen(tracer, marks, 0.1f * region.radius + ball, directions[d]);
    }
    for (int d = 0; d < DIRECTIONS; d++) {
        float score = 4.0f * seen[d];
        for (int other = 0; other < DIRECTIONS; other++) {
            score += fly_dot(directions[d], directions[other]) > 0.92f ? seen[other] : 0.0f;
        }
        bool is_upright = directions[d].y > -0.1f && directions[d].y < 0.85f;
        score *= scene->model.molecule ? 1.0f : is_upright ? 2.0f + fly_dot(directions[d], usual.back) : 0.0f;
        best = score > most ? directions[d] : best;
        most = fly_maxf(score, most);
    }
    find_axes(marks, axes, deviations);
    return scene->model.molecule ? lying_across(best, axes[0]) : (fly_bearing){best, world_up};
}

static fly_bearing of_molecule(const fly_scene *scene)
{
    g_autoptr(GArray) marks = marks_within(&scene->geometry, (fly_sphere){.radius = INFINITY});
    fly_vec3 axes[3];
    float deviations[3];
    find_axes(marks, axes, deviations);
    return lying_across(signed_like(axes[2], fly_v3(0.2f, 0.3f, 0.9f)), axes[0]);
}

/* How uneven a flat object is, seen from one side. */
static float relief_from(const fly_tracer *tracer, fly_bearing side)
{
    fly_camera camera = {fly_scale(side.back, 2.0f), fly_splat(0.0f), side.up, 36.0f, 1.0f, true, {0.0f, 0.0f, 0.0f}};
    fly_ray rays[FLY_GLANCE_RAYS];
    fly_strike strikes[FLY_GLANCE_RAYS];
    float sum = 0.0f;
    fly_glance(tracer, &camera, rays, strikes);
    for (int i = 0; i < FLY_GLANCE_RAYS; i++) {
        sum += strikes[i].distance < INFINITY ? 1.0f - fabsf(fly_dot(strikes[i].normal, side.back)) : 0.0f;
    }
    return sum;
}

/* Reliefs face-on; low, wide things from above; long things from the side; all else from the front, a little turned. */
static fly_bearing of_object(const fly_tracer *tracer, const fly_scene *scene)
{
    fly_vec3 size = fly_scene_half_size(scene);
    const float thinness[3] = {size.x / fly_minf(size.y, size.z), size.y / fly_minf(size.x, size.z),
                               size.z / fly_minf(size.x, size.y)};
    for (int axis = 0; axis < 3; axis++) {
        if (thinness[axis] < 0.12f) {
            fly_bearing front = {fly_v3(axis == 0, axis == 1, axis == 2),
                                 axis == 1 ? fly_v3(0.0f, 0.0f, -1.0f) : world_up};
            fly_bearing behind = {fly_scale(front.back, -1.0f), front.up};
            return relief_from(tracer, behind) > 3.0f * relief_from(tracer, front) + 0.1f ? behind : front;
        }
    }
    float azimuth = 22.0f + 40.0f * fly_clampf(size.z / size.x - 1.5f, 0.0f, 1.0f);
    float elevation = 10.0f + 32.0f * fly_clampf((0.8f - thinness[1]) / 0.45f, 0.0f, 1.4f);
    return (fly_bearing){fly_direction(fly_radians(azimuth), fly_radians(elevation)), world_up};
}

fly_bearing fly_find_bearing(const fly_tracer *tracer)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    bool has_up = !scene->model.molecule || fly_length(scene->options.up) > 0.0f;
    fly_bearing usual = has_up ? of_object(tracer, scene) : of_molecule(scene);
    return scene->geometry.subject.kind == FLY_SUBJECT_PART ? into_opening(tracer, scene, usual) : usual;
}
