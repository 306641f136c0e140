/* Live light in twenty lines: a camera orbits a water molecule, and the director's own thread keeps up. */
#include <firefly/firefly.h>

#include <math.h>
#include <stdio.h>

int main(void)
{
    const fly_sphere atoms[] = {{{0, 0, 0}, 1.52f}, {{0.76f, 0.59f, 0}, 1.2f}, {{-0.76f, 0.59f, 0}, 1.2f}};
    fly_geometry geometry = {.spheres = atoms, .sphere_count = 3, .sphere_material = fly_clay()};
    fly_error error;
    fly_director *director = fly_director_create(NULL, &error);
    bool is_fine = director && fly_director_set_geometry(director, &geometry, &error) == FLY_OK;
    const fly_lighting *lighting = NULL;
    for (int frame = 0; is_fine && !(lighting && lighting->is_settled); frame++) {
        float angle = fminf((float)frame / 300, 1);
        fly_camera camera = {
            .position = {9 * sinf(angle), 0, 9 * cosf(angle)}, .up = {0, 1, 0}, .fov_y_degrees = 30, .aspect = 1};
        lighting = fly_director_update(director, &(fly_moment){.seconds = frame / 60.0, .camera = camera}, &error);
        is_fine = lighting != NULL; /* an engine would draw with lighting->lights here */
    }
    for (size_t i = 0; is_fine && i < lighting->light_count; i++) {
        const fly_live_light *light = &lighting->lights[i];
        printf("%s light %d: %.2f at the subject\n", fly_role_names[light->role], light->id,
               light->intensity_at_subject);
    }
    fputs(is_fine ? "" : error.message, stderr);
    fly_director_destroy(director);
    return !is_fine;
}
