#include "studio/scene/world.h"

#include "core/surface/mesh.h"
#include "studio/scene/upright.h"

#include <string.h>

void fly_scene_place_world(fly_scene *scene, fly_vec3 up)
{
    fly_vec3 none = fly_splat(0.0f);
    fly_vec3 usual = fabsf(up.z) > 0.9f ? fly_v3(0.0f, -up.z, 0.0f) : fly_v3(0.0f, 0.0f, 1.0f);
    fly_vec3 right = fly_unit_or(fly_cross(up, scene->model.front), none);
    right = fly_length(right) > 0.0f ? right : fly_unit(fly_cross(up, usual));
    const fly_vec3 axes[3] = {fly_scale(right, scene->model.is_left_handed ? -1.0f : 1.0f), up, fly_cross(right, up)};
    fly_double3 middle = fly_box_middle(scene->framed);
    const double center[3] = {middle.x, middle.y, middle.z};
    double unit = fly_box_diagonal(scene->framed) > 0 ? fly_box_diagonal(scene->framed) / 2 : 1;
    scene->to_world = (fly_affine){0};
    for (int i = 0; i < 3; i++) {
        const double axis[3] = {axes[i].x, axes[i].y, axes[i].z};
        for (int j = 0; j < 3; j++) {
            scene->to_world.m[i][j] = axis[j] / unit;
            scene->to_world.m[i][3] -= axis[j] / unit * center[j];
            scene->to_file.m[j][i] = axis[j] * unit;
        }
        scene->to_file.m[i][3] = center[i];
    }
    scene->facts.unit = unit;
    scene->is_placed = true;
}

static void turn_vectors(const float rows[12], void *first, size_t stride, size_t count)
{
    for (size_t i = 0; first && i < count; i++) {
        fly_vec3 *vector = (fly_vec3 *)((char *)first + i * stride);
        *vector = fly_transform_point(rows, *vector);
    }
}

/* The shape is judged in a world that has the given or the usual up, so another one turns all that is in that world. */
void fly_scene_stand_upright(fly_scene *scene, fly_vec3 floor_normal)
{
    if (fly_scene_thinness(scene) < 0.03f) { /* a sheet is seen face-on, whatever its up */
        return;
    }
    float orientations[FLY_ORIENTATIONS];
    fly_estimate_orientation(scene, orientations);
    const int present_top = FLY_UPRIGHT / 4;
    const int top = fly_length(scene->options.up) > 0.0f
                        ? present_top
                        : fly_find_top(scene, orientations, fly_scene_direction_from_file(scene, floor_normal));
    const fly_vec3 front = fly_find_front(orientations, top);
    scene->found_front = fly_length(front) > 0.0f ? fly_scene_direction_to_file(scene, front) : front;
    if (top == present_top) {
        memcpy(scene->front_chances, orientations + FLY_UPRIGHT, sizeof scene->front_chances);
        scene->has_front_chances = true;
        return;
    }
    const fly_vec3 up = fly_scene_direction_to_file(scene, fly_side_direction(top));
    const fly_affine to_file = scene->to_file;
    fly_scene_place_world(scene, fly_v3(roundf(up.x), roundf(up.y), roundf(up.z)));
    const fly_affine turn = fly_affine_times(&scene->to_world, &to_file);
    float rows[12];
    fly_affine_for_normals(&turn, rows);
    for (guint m = 0; m < scene->meshes->len; m++) {
        const fly_mesh *mesh = FLY_AT(scene->meshes, fly_mesh, m);
        turn_vectors(rows, (void *)mesh->positions, sizeof(fly_vec3), mesh->vertex_count);
        turn_vectors(rows, (void *)mesh->normals, sizeof(fly_vec3), mesh->vertex_count);
    }
    turn_vectors(rows, scene->spheres->data, sizeof(fly_sphere), scene->spheres->len);
    turn_vectors(rows, scene->sphere_normals->data, sizeof(fly_vec3), scene->sphere_normals->len);
    fly_model_note(&scene->model, "going by its shape, %c%c is up (--up names another axis)",
                   up.x + up.y + up.z > 0.0f ? '+' : '-',
                   fabsf(up.x) > 0.9f   ? 'X'
                   : fabsf(up.y) > 0.9f ? 'Y'
                                        : 'Z');
}
