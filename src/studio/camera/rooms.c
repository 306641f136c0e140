/* Tells interiors from objects, and finds empty space in them for a camera and for lights. */
#include "core/base/random.h"
#include "core/surface/mesh.h"
#include "core/surface/space.h"
#include "studio/camera/auto_camera.h"
#include "studio/scene/scene.h"

enum { SPHERE_RAYS = 128, DENSE_SPHERE_RAYS = 4096, TRIAL_POSITIONS = 160, HEADINGS = 16 };

/* What surrounds a point. */
typedef struct surroundings {
    float clearance; /* to the nearest surface */
    float enclosure; /* share of directions that meet one */
    float facing;    /* share of those surfaces whose front is seen: few, inside a solid */
} surroundings;

static surroundings sample_surroundings(const fly_tracer *tracer, fly_vec3 place, int count)
{
    g_autofree fly_ray *rays = g_new(fly_ray, (size_t)count);
    g_autofree fly_intersection *intersections = g_new(fly_intersection, (size_t)count);
    for (int i = 0; i < count; i++) {
        rays[i] = (fly_ray){place, fly_spiral_point(i, count), INFINITY};
    }
    fly_tracer_intersect(tracer, rays, (size_t)count, intersections);
    surroundings found = {.clearance = 1.0f};
    for (int i = 0; i < count; i++) {
        found.clearance = fly_minf(found.clearance, intersections[i].distance);
        found.enclosure += intersections[i].distance < INFINITY;
        found.facing += fly_dot(intersections[i].normal, rays[i].direction) < 0.0f;
    }
    found.facing /= fly_maxf(found.enclosure, 1.0f);
    found.enclosure /= (float)count;
    return found;
}

/* Many separate pieces, with most of their area level or upright, and tall enough to stand in if the unit is known. */
static bool is_building(const fly_scene *scene)
{
    const fly_geometry *geometry = &scene->geometry;
    double height = 2 * fly_scene_half_size(scene).y * scene->facts.unit;
    if (geometry->mesh_count < 4 || scene->model.molecule || (scene->model.is_in_metres && height < 1.9)) {
        return false;
    }
    double all = 0, level = 0, upright = 0;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const fly_mesh *mesh = &geometry->meshes[m];
        const size_t count = fly_scene_mesh_is_backdrop(scene, m) ? 0 : mesh->triangle_count;
        for (const uint32_t *corners = mesh->indices; corners < mesh->indices + 3 * count; corners += 3) {
            fly_vec3 first = fly_mesh_vertex(mesh, corners[0]);
            fly_vec3 normal = fly_cross(fly_sub(fly_mesh_vertex(mesh, corners[1]), first),
                                        fly_sub(fly_mesh_vertex(mesh, corners[2]), first));
            float area = fly_length(normal);
            all += area;
            level += fabsf(normal.y) > 0.999f * area ? area : 0.0f;
            upright += fabsf(normal.y) < 0.02f * area ? area : 0.0f;
        }
    }
    return level > 0.12 * all && upright > 0.25 * all && level + upright > 0.6 * all;
}

/* A good indoor view is deep, has nothing right before the lens, and holds many different things. */
static float interest(const fly_tracer *tracer, const fly_camera *camera)
{
    fly_ray rays[FLY_COARSE_RAYS];
    fly_intersection intersections[FLY_COARSE_RAYS];
    float filled = fly_trace_coarse_view(tracer, camera, rays, intersections), nearness = 1e-9f, changes = 1.0f;
    for (int i = 0; i < FLY_COARSE_RAYS; i++) {
        nearness += 1.0f / intersections[i].distance;
        changes += i > 0 && intersections[i].hit.mesh != intersections[i - 1].hit.mesh;
    }
    return filled * filled * filled * changes / nearness;
}

/* A room has its floor at the foot of the model, unlike a vehicle's body, and space to stand in, unlike a cupboard. */
static bool is_standing_room(const fly_tracer *tracer, fly_vec3 place)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    const float half_height = fly_scene_half_size(scene).y;
    const fly_ray rays[2] = {{place, {0.0f, -1.0f, 0.0f}, INFINITY}, {place, {0.0f, 1.0f, 0.0f}, INFINITY}};
    fly_intersection intersections[2];
    fly_tracer_intersect(tracer, rays, 2, intersections);
    const float headroom = intersections[0].distance + intersections[1].distance;
    return place.y - intersections[0].distance < -0.75f * half_height &&
           headroom > (scene->model.is_in_metres ? 1.8f / (float)scene->facts.unit : 0.2f * half_height);
}

/* Whether most walls round a place have nothing behind them: they were given an inner face and no outer one. */
static bool has_bare_walls(const fly_tracer *tracer, fly_vec3 place)
{
    fly_ray rays[SPHERE_RAYS];
    fly_intersection intersections[SPHERE_RAYS];
    bool is_backed[SPHERE_RAYS];
    int bare = 0;
    for (int i = 0; i < SPHERE_RAYS; i++) {
        rays[i] = (fly_ray){place, fly_spiral_point(i, SPHERE_RAYS), INFINITY};
    }
    fly_tracer_intersect(tracer, rays, SPHERE_RAYS, intersections);
    for (int i = 0; i < SPHERE_RAYS; i++) {
        rays[i].origin = fly_along(place, rays[i].direction, fly_minf(intersections[i].distance, 4.0f) + 1e-4f);
    }
    fly_tracer_occluded(tracer, rays, SPHERE_RAYS, is_backed);
    for (int i = 0; i < SPHERE_RAYS; i++) {
        bare += intersections[i].distance < INFINITY && !is_backed[i];
    }
    return 2 * bare > SPHERE_RAYS;
}

/* Whether much of what an indoor camera sees also shows from one side without, as in a diorama or a glass case. */
static bool is_open_to_view(const fly_tracer *tracer, const fly_camera *within)
{
    enum { STEP = 7, COUNT = FLY_COARSE_RAYS / STEP };
    fly_ray rays[FLY_COARSE_RAYS], outwards[COUNT];
    fly_intersection intersections[FLY_COARSE_RAYS];
    bool is_blocked[COUNT];
    fly_trace_coarse_view(tracer, within, rays, intersections);
    for (int side = 0; side < 2 * HEADINGS; side++) {
        const fly_vec3 back = fly_direction(2.0f * FLY_PI * (float)side / HEADINGS, side < HEADINGS ? 0.2f : 0.8f);
        for (size_t i = 0; i < COUNT; i++) {
            const float distance = 0.99f * fly_minf(intersections[STEP * i].distance, 1.0f);
            outwards[i] =
                (fly_ray){fly_along(rays[STEP * i].origin, rays[STEP * i].direction, distance), back, INFINITY};
        }
        fly_tracer_occluded(tracer, outwards, COUNT, is_blocked);
        int shown = 0;
        for (int i = 0; i < COUNT; i++) {
            shown += !is_blocked[i];
        }
        if (2 * shown > COUNT) {
            return true;
        }
    }
    return false;
}

/* How many different planes a camera sees. */
static guint count_planes(const fly_tracer *tracer, const fly_camera *camera)
{
    fly_ray rays[FLY_COARSE_RAYS];
    fly_intersection intersections[FLY_COARSE_RAYS];
    g_autoptr(GHashTable) planes = g_hash_table_new(g_int64_hash, g_int64_equal);
    int64_t keys[FLY_COARSE_RAYS] = {0};
    fly_trace_coarse_view(tracer, camera, rays, intersections);
    for (int i = 0; i < FLY_COARSE_RAYS; i++) {
        const fly_vec3 normal = intersections[i].normal;
        const float plane[4] = {normal.x, normal.y, normal.z, 8.0f * fly_dot(normal, intersections[i].hit.position)};
        for (int k = 0; k < 4; k++) {
            keys[i] = 1021 * keys[i] + lroundf(fly_clampf(4.0f * plane[k], -500.0f, 500.0f));
        }
        g_hash_table_add(planes, &keys[i]);
    }
    return g_hash_table_size(planes);
}

/* Most of a room's modelling is inside it, and a closed body's outside. */
static bool shows_more_within(const fly_tracer *tracer, const fly_camera *within)
{
    guint most = 6;
    for (int i = 0; i < 8; i++) {
        const fly_vec3 back = fly_direction(0.25f * FLY_PI * ((float)i + 0.3f), 0.3f);
        const fly_camera outside = {fly_scale(back, 3.0f), fly_splat(0.0f), within->up, 30.0f, .aspect = 1.0f};
        const guint count = count_planes(tracer, &outside);
        most = MAX(most, count);
    }
    return 2 * count_planes(tracer, within) > 3 * most;
}

typedef struct standpoint {
    const fly_tracer *tracer;
    fly_camera camera;
    float score;
} standpoint;

/* Turns the camera to its best heading, if it stands in a room. */
static void look_round(void *standpoints, int number, int worker)
{
    (void)worker;
    standpoint *at = (standpoint *)standpoints + number;
    fly_camera trial = at->camera;
    const surroundings around = is_standing_room(at->tracer, trial.position)
                                    ? sample_surroundings(at->tracer, trial.position, SPHERE_RAYS)
                                    : (surroundings){0};
    for (int h = 0; around.enclosure > 0.9f && around.facing > 0.85f && h < HEADINGS; h++) {
        trial.target = fly_along(trial.position, fly_direction(2.0f * FLY_PI * (float)h / HEADINGS, 0.0f), 0.3f);
        const float score = interest(at->tracer, &trial);
        at->camera = score > at->score ? trial : at->camera;
        at->score = fly_maxf(score, at->score);
    }
}

bool fly_find_indoor_camera(const fly_tracer *tracer, fly_camera *camera)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    fly_vec3 size = fly_scene_half_size(scene);
    if (fly_minf(size.x, size.z) < 0.6f * size.y || !is_building(scene)) {
        return false;
    }
    g_autofree standpoint *trials = g_new(standpoint, TRIAL_POSITIONS);
    uint64_t random = 1;
    for (int i = 0; i < TRIAL_POSITIONS; i++) {
        /* Half stand on the middle lines, where a building's long views are. */
        float x = fly_random_unit(&random), y = fly_random_unit(&random), z = fly_random_unit(&random);
        trials[i] = (standpoint){tracer, *camera, 0.0f};
        trials[i].camera.position = fly_mul(
            size, fly_v3(i % 4 == 1 ? 0.0f : 1.8f * x - 0.9f, 0.9f * y - 0.8f, i % 4 == 2 ? 0.0f : 1.8f * z - 0.9f));
    }
    fly_workers_run(scene->options.workers, look_round, trials, TRIAL_POSITIONS);
    float best = 0.0f;
    for (int i = 0; i < TRIAL_POSITIONS; i++) {
        *camera = trials[i].score > best ? trials[i].camera : *camera;
        best = fly_maxf(trials[i].score, best);
    }
    return best > 0.0f && !is_open_to_view(tracer, camera) &&
           (has_bare_walls(tracer, camera->position) || shows_more_within(tracer, camera));
}

static bool is_within_box(const fly_scene *scene, fly_vec3 place)
{
    fly_vec3 size = fly_scene_half_size(scene);
    return fabsf(place.x) < size.x && fabsf(place.y) < size.y && fabsf(place.z) < size.z;
}

/* The share of what the camera sees that a lamp here would light. */
static float share_lit(const fly_tracer *tracer, fly_vec3 lamp, const fly_ray *rays,
                       const fly_intersection *intersections)
{
    fly_ray shadow_rays[FLY_COARSE_RAYS];
    bool blocked[FLY_COARSE_RAYS];
    size_t count = 0, seen = 0, lit = 0;
    for (int i = 0; i < FLY_COARSE_RAYS; i += 7) {
        shadow_rays[count] = fly_ray_towards(lamp, intersections[i].hit.position, false);
        shadow_rays[count].reach *= 0.98f;
        seen += intersections[i].distance < INFINITY;
        count += fly_dot(intersections[i].normal, shadow_rays[count].direction) *
                     fly_dot(intersections[i].normal, rays[i].direction) >
                 0.0f;
    }
    fly_tracer_occluded(tracer, shadow_rays, count, blocked);
    for (size_t i = 0; i < count; i++) {
        lit += !blocked[i];
    }
    return (float)lit / (float)MAX(seen, 1);
}

/* Tries points along the lines of sight. The best has much room, and lights much of the view. */
bool fly_find_room(const fly_tracer *tracer, const fly_camera *camera, fly_sphere *region)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    bool is_inside = is_within_box(scene, camera->position) &&
                     sample_surroundings(tracer, camera->position, SPHERE_RAYS).enclosure > 0.55f;
    if (!is_inside && !is_building(scene)) {
        return false;
    }
    fly_ray rays[FLY_COARSE_RAYS];
    fly_intersection intersections[FLY_COARSE_RAYS];
    float best = 0.0f;
    fly_trace_coarse_view(tracer, camera, rays, intersections);
    for (int i = 0; i < FLY_COARSE_RAYS; i += 5) {
        float part = (float)(i % 7) / 7.0f, share = is_inside ? 0.6f * part : 0.55f + 0.35f * part;
        fly_vec3 place = fly_along(rays[i].origin, rays[i].direction, share * intersections[i].distance);
        if (intersections[i].distance == INFINITY || !is_within_box(scene, place)) {
            continue;
        }
        surroundings around = sample_surroundings(tracer, place, SPHERE_RAYS);
        float lit = share_lit(tracer, place, rays, intersections);
        float score =
            is_inside || (around.enclosure > 0.7f && lit > 0.6f) ? around.clearance * (lit * lit * lit + 1e-6f) : 0.0f;
        region->center = score > best ? place : region->center;
        best = fly_maxf(score, best);
    }
    /* Well short of the walls, where a light would burn a spot. */
    region->radius =
        best > 0.0f ? 0.65f * sample_surroundings(tracer, region->center, DENSE_SPHERE_RAYS).clearance : 0.0f;
    return region->radius > 1e-5f;
}
