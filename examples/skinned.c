/* Geometry that travels and deforms: a stalk sways as it crosses a floor. No thread is started; the search gets two
 * milliseconds of each frame. */
#include <firefly/firefly.h>

#include <math.h>
#include <stdio.h>

enum { SIDES = 16, RINGS = 12, VERTICES = SIDES * RINGS, TRIANGLES = 2 * SIDES * (RINGS - 1) };

static void join_rings(uint32_t indices[3 * TRIANGLES])
{
    for (uint32_t v = 0; v < VERTICES - SIDES; v++) {
        uint32_t next = v - v % SIDES + (v + 1) % SIDES;
        const uint32_t quad[6] = {v, next, v + SIDES, next, next + SIDES, v + SIDES};
        for (int k = 0; k < 6; k++) {
            *indices++ = quad[k];
        }
    }
}

/* Two bones: the root stays, and the tip turns about the stalk's middle. */
static void skin(fly_vec3 positions[VERTICES], float bend)
{
    for (int v = 0; v < VERTICES; v++) {
        int ring = v / SIDES;
        float weight = (float)ring / (RINGS - 1), angle = 6.2832f * (float)(v % SIDES) / SIDES;
        float radius = 0.3f + 0.08f * cosf(14 * weight), x = radius * cosf(angle), y = 2 * weight - 1;
        fly_vec3 tip = {x * cosf(bend) - y * sinf(bend), x * sinf(bend) + y * cosf(bend), 0};
        positions[v] = (fly_vec3){x + (tip.x - x) * weight, 1 + y + (tip.y - y) * weight, radius * sinf(angle)};
    }
}

int main(void)
{
    static const float floor_corners[] = {-20, 0, -20, 20, 0, -20, -20, 0, 20, 20, 0, 20};
    static const uint32_t floor_indices[] = {0, 2, 1, 1, 2, 3};
    static fly_vec3 positions[VERTICES];
    static uint32_t indices[3 * TRIANGLES];
    join_rings(indices);
    const fly_mesh meshes[] = {
        {.positions = &positions[0].x,
         .vertex_count = VERTICES,
         .indices = indices,
         .triangle_count = TRIANGLES,
         .material = fly_clay()},
        {.positions = floor_corners,
         .vertex_count = 4,
         .indices = floor_indices,
         .triangle_count = 2,
         .is_scenery = true,
         .is_lent = true},
    };

    fly_error error;
    fly_director_options options = fly_default_director_options();
    options.is_stepped = true;
    options.most_lights = 3;
    options.most_shadows = 1;
    fly_director *director = fly_director_create(&options, &error);
    const fly_lighting *lighting = NULL;
    bool is_fine = director != NULL;
    for (int frame = 0; is_fine && (frame < 240 || lighting->search_count < 2); frame++) {
        float seconds = (float)frame / 60, x = 2 * sinf(seconds / 2);
        if (!lighting || lighting->is_ready) {
            skin(positions, 0.6f * sinf(3 * seconds));
            is_fine = fly_director_set_geometry(director, &(fly_geometry){.meshes = meshes, .mesh_count = 2}, &error) ==
                      FLY_OK;
        }
        const float transform[12] = {1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0};
        fly_camera camera = {
            .position = {0, 2, 7}, .target = {x, 1, 0}, .up = {0, 1, 0}, .fov_y_degrees = 30, .aspect = 1.5f};
        lighting =
            is_fine ? fly_director_update(
                          director, &(fly_moment){.seconds = seconds, .camera = camera, .transform = transform}, &error)
                    : NULL;
        is_fine = lighting && !lighting->search_error;
        fly_director_work(director, 0.002);
    }
    if (is_fine) {
        fly_vec3 tail[8];
        fly_director_trail(director, FLY_KEY_ID, 0.2f, tail, 8);
        printf("%zu lights follow the stalk; the key's tail ends at %.1f, %.1f, %.1f\n", lighting->light_count,
               tail[7].x, tail[7].y, tail[7].z);
    } else {
        fprintf(stderr, "%s\n", lighting ? lighting->search_error->message : error.message);
    }
    fly_director_destroy(director);
    return !is_fine;
}
