/* Light for content that has no surface: a small direct volume renderer draws the candidates itself.
 * With a file name, it writes its picture under the first rig and under the searched one, side by side, as a PGM. */
#include <firefly/firefly.h>

#include <math.h>
#include <stdio.h>

enum { CELLS = 40, SIDE = 160, STEPS = 40, SHADOW_STEPS = 7 };

#define STEP (2.0f / STEPS)
#define EYE 4.0f /* on the Z axis. The view has no perspective, and spans -1 to 1 */

/* Extinction per unit of length. */
static float density[CELLS][CELLS][CELLS];

/* A knobbly ring of smoke. */
static void make_cloud(void)
{
    for (int i = 0; i < CELLS * CELLS * CELLS; i++) {
        int column = i % CELLS, row = i / CELLS % CELLS, slice = i / (CELLS * CELLS);
        float x = 2 * (float)column / (CELLS - 1) - 1, y = 2 * (float)row / (CELLS - 1) - 1,
              z = 2 * (float)slice / (CELLS - 1) - 1;
        float gap = hypotf(hypotf(x, y) - 0.52f, z - 0.4f * x) + 0.09f * sinf(9 * x) * sinf(8 * y + 1) * cosf(7 * z);
        density[slice][row][column] = 120 * fmaxf(0.33f - gap, 0);
    }
}

static float density_at(fly_vec3 p)
{
    const float at[3] = {(p.x + 1) * (CELLS - 1) / 2, (p.y + 1) * (CELLS - 1) / 2, (p.z + 1) * (CELLS - 1) / 2};
    if (!(fabsf(p.x) < 0.99f && fabsf(p.y) < 0.99f && fabsf(p.z) < 0.99f)) {
        return 0;
    }
    int x = (int)at[0], y = (int)at[1], z = (int)at[2];
    float u = at[0] - (float)x, v = at[1] - (float)y, w = at[2] - (float)z, sum = 0;
    for (int k = 0; k < 4; k++) {
        const float *row = &density[z + k / 2][y + k % 2][x];
        sum += (k / 2 ? w : 1 - w) * (k % 2 ? v : 1 - v) * (row[0] + (row[1] - row[0]) * u);
    }
    return sum;
}

/* The green of one light that reaches a point, after the smoke on its way. */
static float arriving(const fly_placed_light *light, fly_vec3 p)
{
    if (light->type == FLY_LIGHT_AMBIENT) {
        return 0.5f * light->power.y;
    }
    float pull = light->type == FLY_LIGHT_DIRECTIONAL ? 0 : 1, depth = 0;
    fly_vec3 to = {light->position.x - pull * p.x, light->position.y - pull * p.y, light->position.z - pull * p.z};
    float squared = to.x * to.x + to.y * to.y + to.z * to.z, per_length = 1 / sqrtf(squared);
    for (int s = 1; s <= SHADOW_STEPS; s++) {
        float t = 0.02f * (float)(s * s) * per_length; /* in steps that grow */
        depth += 0.04f * (float)s * density_at((fly_vec3){p.x + t * to.x, p.y + t * to.y, p.z + t * to.z});
    }
    return light->power.y / squared * expf(-0.5f * depth);
}

/* Single scattering along one pixel's ray. `depth` gets where the smoke has hidden a third of what lies behind. */
static float march(const float place[2], const fly_placed_light *lights, size_t count, float *depth)
{
    float clear = 1, sum = 0;
    *depth = INFINITY;
    for (int s = 0; s < STEPS && clear > 0.03f; s++) {
        fly_vec3 p = {2 * place[0] - 1, 1 - 2 * place[1], 1 - STEP * ((float)s + 0.5f)};
        float extinction = density_at(p), stopped = extinction > 0 ? clear * (1 - expf(-STEP * extinction)) : 0;
        for (size_t i = 0; stopped > 0 && i < count; i++) {
            sum += stopped * arriving(&lights[i], p);
        }
        if (clear >= 0.67f && clear - stopped < 0.67f) {
            *depth = EYE - p.z + STEP * ((clear - 0.67f) / stopped - 0.5f);
        }
        clear -= stopped;
    }
    return sum;
}

static void render(void *user, const fly_batch *batch)
{
    *(size_t *)user += batch->rig_count;
    for (size_t rig = 0; rig < batch->rig_count; rig++) {
        size_t first = batch->first_lights[rig];
        for (size_t k = 0; k < batch->place_count; k++) {
            float depth,
                grey = march(batch->places[k], batch->lights + first, batch->first_lights[rig + 1] - first, &depth);
            batch->colors[rig * batch->place_count + k] = (fly_vec3){grey, grey, grey};
        }
    }
}

static bool write_pictures(const char *path, fly_rig *const rigs[2], const fly_space *space)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    fprintf(file, "P5 %d %d 255\n", 4 * SIDE, 2 * SIDE);
    for (int i = 0; i < 8 * SIDE * SIDE; i++) {
        const fly_rig *rig = rigs[i / (2 * SIDE) % 2];
        int column = i % (2 * SIDE), row = i / (4 * SIDE);
        float place[2] = {((float)column + 0.5f) / (2 * SIDE), ((float)row + 0.5f) / (2 * SIDE)}, depth, grey = 0;
        for (size_t k = 0; k < rig->light_count; k++) {
            fly_placed_light light = fly_light_place_in_world(&rig->lights[k], space, 0);
            grey += march(place, &light, 1, &depth);
        }
        fputc((int)(255 * powf(fminf(grey, 1), 1 / 1.4f)), file);
    }
    return fclose(file) == 0;
}

int main(int count, char **arguments)
{
    /* The depths only say where the subject is, and where its shape changes. All light comes from `render`. */
    static float depths[SIDE * SIDE];
    make_cloud();
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        march((float[]){((float)column + 0.5f) / SIDE, ((float)row + 0.5f) / SIDE}, NULL, 0, &depths[i]);
    }
    fly_gbuffer gbuffer = {.width = SIDE, .height = SIDE, .depths = depths, .material = fly_clay()};
    fly_camera camera = {
        .position = {0, 0, EYE}, .up = {0, 1, 0}, .fov_y_degrees = 28.07f, .aspect = 1, .orthographic = true};
    size_t drawn = 0;
    fly_solver_options options = fly_default_solver_options();
    options.renderer = (fly_batch_renderer){render, &drawn};

    fly_error error = {.message = "cannot write the picture"};
    fly_goal *goal = fly_goal_create(fly_catalogue_find("reveal", NULL), FLY_MOVING, &error);
    bool is_set = goal && fly_goal_assign(goal, "tiles=256 lights=2 brightness=0.5", &error) == FLY_OK;
    fly_solver *solver = is_set ? fly_solver_create_from_gbuffer(&gbuffer, &camera, goal, &options, &error) : NULL;
    while (solver && fly_solver_step(solver)) {
    }
    fly_rig *rigs[2] = {solver ? fly_solver_first_rig(solver, &error) : NULL,
                        solver ? fly_solver_rig(solver, &error) : NULL};
    float before, after;
    bool is_fine = rigs[0] && rigs[1] && fly_solver_score(solver, rigs[0], NULL, &before, &error) == FLY_OK &&
                   fly_solver_score(solver, rigs[1], NULL, &after, &error) == FLY_OK &&
                   (count < 2 || write_pictures(arguments[1], rigs, fly_solver_space(solver)));
    if (is_fine) {
        printf("%zu pictures took the energy %s, from %.3f to %.3f\n", drawn, after < before ? "down" : "up", before,
               after);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    fly_rig_destroy(rigs[0]);
    fly_rig_destroy(rigs[1]);
    fly_solver_destroy(solver);
    fly_goal_destroy(goal);
    return !is_fine;
}
