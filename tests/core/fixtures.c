#include "fixtures.h"

#include <stdlib.h>

static fixture *make_empty(bool orthographic)
{
    fixture *model = calloc(1, sizeof *model);
    assert_non_null(model);
    model->mesh = (fly_mesh){.positions = &model->positions[0].x, .indices = model->indices, .material = fly_clay()};
    model->geometry = (fly_geometry){.meshes = &model->mesh, .spheres = model->spheres, .sphere_material = fly_clay()};
    model->camera = (fly_camera){{0, 0, 5}, {0, 0, 0}, {0, 1, 0}, 34, 1, orthographic, {0, 0, 0}};
    return model;
}

static void add_sphere(fixture *model, fly_vec3 center, float radius)
{
    model->spheres[model->geometry.sphere_count++] = (fly_sphere){center, radius};
}

static void join_grid(fixture *model, uint32_t side)
{
    uint32_t *index = model->indices;
    for (uint32_t v = 0; v < side * (side - 1); v++) {
        const uint32_t quad[6] = {v, v + 1, v + side, v + 1, v + side + 1, v + side};
        for (int k = 0; k < 6 && v % side < side - 1; k++) {
            *index++ = quad[k];
        }
    }
    model->mesh.vertex_count = (size_t)side * side;
    model->mesh.triangle_count = (size_t)(index - model->indices) / 3;
    model->geometry.mesh_count = 1;
}

fixture *make_ball(void)
{
    fixture *model = make_empty(true);
    add_sphere(model, fly_splat(0), 1);
    return model;
}

fixture *make_floor(fly_vec3 center, float radius)
{
    fixture *model = make_empty(true);
    for (int v = 0; v < 4; v++) {
        model->positions[v] = fly_v3(v % 2 ? 1 : -1, v / 2 ? 1 : -1, 0);
    }
    join_grid(model, 2);
    add_sphere(model, center, radius);
    return model;
}

static fly_vec3 lump_at(float azimuth, float elevation)
{
    fly_vec3 d = fly_direction(azimuth, elevation);
    return fly_scale(d, 1 + 0.22f * sinf(5 * d.x + 1) * cosf(4 * d.y) + 0.1f * sinf(7 * d.z + 3 * d.y));
}

fixture *make_lumps(void)
{
    enum { SIDE = 40 };
    fixture *model = make_empty(false);
    for (int v = 0; v < SIDE * SIDE; v++) {
        int column = v % SIDE, row = v / SIDE;
        float azimuth = 2 * FLY_PI * (float)column / (SIDE - 1), elevation = 3.1f * ((float)row / (SIDE - 1) - 0.5f);
        fly_vec3 here = model->positions[v] = lump_at(azimuth, elevation);
        model->normals[v] = fly_unit(fly_cross(fly_sub(lump_at(azimuth + 0.01f, elevation), here),
                                               fly_sub(lump_at(azimuth, elevation + 0.01f), here)));
    }
    join_grid(model, SIDE);
    model->mesh.normals = &model->normals[0].x;
    model->mesh.material = (fly_material){.color = {0.7f, 0.5f, 0.4f}, .roughness = 0.5f, .specular = 1};
    return model;
}

fixture *make_cluster(uint64_t seed)
{
    fixture *model = make_empty(false);
    for (int i = 0; i < 24; i++) {
        add_sphere(model, fly_scale(fly_spiral_point(i, 24), 0.4f + 0.5f * fly_random_unit(&seed)), 0.3f);
    }
    return model;
}

void move_and_scale(fixture *model, fly_vec3 offset, float scale)
{
    for (size_t v = 0; v < model->mesh.vertex_count; v++) {
        model->positions[v] = fly_scale(fly_add(model->positions[v], offset), scale);
    }
    for (size_t i = 0; i < model->geometry.sphere_count; i++) {
        model->spheres[i] =
            (fly_sphere){fly_scale(fly_add(model->spheres[i].center, offset), scale), model->spheres[i].radius * scale};
    }
    model->camera.position = fly_scale(fly_add(model->camera.position, offset), scale);
    model->camera.target = fly_scale(fly_add(model->camera.target, offset), scale);
}

static bool hits_sphere(fly_ray ray, fly_sphere sphere)
{
    fly_vec3 to_center = fly_sub(sphere.center, ray.origin);
    float nearest = fly_clampf(fly_dot(to_center, ray.direction), 0, ray.reach);
    return fly_length(fly_along(to_center, ray.direction, -nearest)) < sphere.radius;
}

static bool hits_triangle(fly_ray ray, fly_vec3 a, fly_vec3 b, fly_vec3 c)
{
    fly_vec3 ab = fly_sub(b, a), ac = fly_sub(c, a), from = fly_sub(ray.origin, a);
    fly_vec3 p = fly_cross(ray.direction, ac), q = fly_cross(from, ab);
    float volume = fly_dot(ab, p), u = fly_dot(from, p) / volume, v = fly_dot(ray.direction, q) / volume,
          t = fly_dot(ac, q) / volume;
    return u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < ray.reach;
}

static void test_rays(void *user, const fly_ray *rays, size_t count, bool *blocked)
{
    const fixture *model = user;
    for (size_t r = 0; r < count; r++) {
        blocked[r] = false;
        for (size_t i = 0; !blocked[r] && i < model->geometry.sphere_count; i++) {
            blocked[r] = hits_sphere(rays[r], model->spheres[i]);
        }
        for (const uint32_t *t = model->indices; !blocked[r] && t < model->indices + 3 * model->mesh.triangle_count;
             t += 3) {
            blocked[r] = hits_triangle(rays[r], model->positions[t[0]], model->positions[t[1]], model->positions[t[2]]);
        }
    }
}

fly_rays rays_of(fixture *model)
{
    return (fly_rays){test_rays, model};
}

fly_goal *goal_named(const char *name, fly_motion motion)
{
    fly_goal *goal = fly_goal_create(fly_catalogue_find(name, NULL), motion, NULL);
    assert_non_null(goal);
    return goal;
}

fly_goal *goal_of(const char *energy, const char *settings, fly_motion motion)
{
    fly_error error;
    fly_goal *goal = fly_goal_create(&(fly_goal_text){.energy = energy, .settings = settings}, motion, &error);
    if (!goal) {
        fail_msg("%s: %s", energy, error.message);
    }
    return goal;
}

fly_rig *sun_rig(fly_vec3 direction)
{
    fly_rig *rig = fly_rig_create(1);
    assert_non_null(rig);
    rig->lights[0] = (fly_light){.position = direction, .color = {1, 1, 1}, .intensity = 1, .casts_shadows = true};
    return rig;
}

float energy_of(fixture *model, const char *energy, const fly_rig *rig, bool is_exact)
{
    fly_goal *goal = goal_of(energy, "tiles=4096", FLY_MOVING);
    fly_solver *solver = fly_solver_create(&model->geometry, &model->camera, goal, NULL, NULL);
    fly_rays rays = rays_of(model);
    float value = NAN;
    assert_non_null(solver);
    assert_int_equal(fly_solver_score(solver, rig, is_exact ? &rays : NULL, &value, NULL), FLY_OK);
    fly_solver_destroy(solver);
    fly_goal_destroy(goal);
    return value;
}

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(value - expected) <= tolerance)) {
        print_error("%.7g is not within %g of %.7g\n", value, tolerance, expected);
        _fail(file, line);
    }
}

void assert_same_rig(const fly_rig *a, const fly_rig *b)
{
    assert_int_equal(a->light_count, b->light_count);
    for (size_t i = 0; i < a->light_count; i++) {
        const fly_light *first = &a->lights[i], *second = &b->lights[i];
        assert_true(first->intensity == second->intensity);
        assert_memory_equal(&first->position, &second->position, sizeof(fly_vec3));
        assert_int_equal(first->path.count, second->path.count);
        assert_memory_equal(first->path.values, second->path.values, (size_t)first->path.count * sizeof(fly_vec3));
    }
}
