/* Light from a G-buffer, for a host whose scene has no triangles to give: here, ripples that a shader would draw. */
#include <firefly/firefly.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 192 };

/* Without perspective, the view is 2 wide and the surface about 4 away. Normals are left to the library. */
static void draw_depths(float depths[SIDE * SIDE])
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        float radius = hypotf(2 * ((float)column + 0.5f) / SIDE - 1, 2 * ((float)row + 0.5f) / SIDE - 1);
        depths[i] = radius < 0.95f ? 4 - 0.02f * cosf(30 * radius) : INFINITY;
    }
}

int main(void)
{
    static float depths[SIDE * SIDE];
    fly_moment now = {
        .camera = {.position = {0, 0, 4}, .up = {0, 1, 0}, .fov_y_degrees = 28.07f, .aspect = 1, .orthographic = true}};
    fly_error error;
    fly_director_options options = fly_default_director_options();
    options.is_stepped = true;
    fly_director *director = fly_director_create(&options, &error);
    fly_goal *goal = director ? fly_goal_create(fly_catalogue_find("raking", NULL), FLY_STILL, &error) : NULL;
    bool is_fine = goal && fly_director_set_goal(director, goal, NULL, &error) == FLY_OK;
    fly_goal_destroy(goal);

    const fly_lighting *lighting = NULL;
    for (; is_fine && !(lighting && lighting->is_settled); now.seconds += 1.0 / 60) {
        lighting = fly_director_update(director, &now, &error);
        is_fine = lighting != NULL;
        if (is_fine && lighting->wants_gbuffer) {
            draw_depths(depths);
            fly_gbuffer gbuffer = {.width = SIDE, .height = SIDE, .depths = depths, .material = fly_clay()};
            is_fine = fly_director_set_gbuffer(director, &gbuffer, &now, &error) == FLY_OK;
        }
        fly_director_work(director, 0.004);
    }
    if (is_fine) {
        fly_vec3 shining = lighting->lights[0].direction;
        printf("the key rakes from the %s %s, %.0f degrees over the surface\n", shining.y < 0 ? "upper" : "lower",
               shining.x > 0 ? "left" : "right", asinf(-shining.z) * 57.3f);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    fly_director_destroy(director);
    return !is_fine;
}
