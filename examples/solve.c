/* Designs a moving light for a water molecule, with the core alone. */
#include <firefly/firefly.h>

#include <stdio.h>

int main(void)
{
    const fly_sphere atoms[] = {{{0, 0, 0}, 1.52f}, {{0.76f, 0.59f, 0}, 1.2f}, {{-0.76f, 0.59f, 0}, 1.2f}};
    fly_geometry geometry = {.spheres = atoms, .sphere_count = 3, .sphere_material = fly_clay()};
    fly_camera camera = {.position = {0, 0, 9}, .up = {0, 1, 0}, .fov_y_degrees = 30, .aspect = 1};

    fly_error error;
    fly_space space;
    fly_goal *goal = fly_goal_create(fly_catalogue_find("reveal", NULL), FLY_MOVING, &error);
    fly_rig *rig = goal ? fly_solve(&geometry, &camera, goal, NULL, &error) : NULL;
    fly_goal_destroy(goal);
    if (!rig || fly_space_create(&geometry, &camera, (fly_workers){0}, &space, &error) != FLY_OK) {
        fprintf(stderr, "%s\n", error.message);
        fly_rig_destroy(rig);
        return 1;
    }
    for (int percent = 0; percent < 100; percent += 25) {
        fly_placed_light key = fly_light_place_in_world(fly_rig_find(rig, FLY_KEY), &space, (float)percent / 100);
        printf("at %d%% of the loop the key is at %.1f, %.1f, %.1f\n", percent, key.position.x, key.position.y,
               key.position.z);
    }
    fly_rig_destroy(rig);
    return 0;
}
