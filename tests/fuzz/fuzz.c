/* libFuzzer's entry. FIREFLY_FUZZ names the target: "formula", "rig", "goal", or a model's extension. */
#include "firefly/firefly.h"
#include "firefly/studio/files.h"
#include "studio/io/source.h"

#include <stdlib.h>
#include <string.h>

static const fly_sphere ball = {{0, 0, 0}, 1};
static const fly_camera camera = {.position = {0, 0, 5}, .up = {0, 1, 0}, .fov_y_degrees = 30, .aspect = 1};

/* Scores a rig, or takes one step of a search. */
static void exercise(const char *energy, const fly_rig *rig)
{
    fly_geometry geometry = {.spheres = &ball, .sphere_count = 1, .sphere_material = fly_clay()};
    fly_goal *goal =
        fly_goal_create(&(fly_goal_text){.energy = energy, .settings = "tiles=16 candidates=8"}, FLY_MOVING, NULL);
    fly_solver *solver = goal ? fly_solver_create(&geometry, &camera, goal, NULL, NULL) : NULL;
    float value;
    if (solver && rig) {
        fly_solver_score(solver, rig, NULL, &value, NULL);
    } else if (solver) {
        fly_solver_step(solver);
    }
    fly_solver_destroy(solver);
    fly_goal_destroy(goal);
}

static void fuzz_formula(const char *text)
{
    static char first[1 << 16], second[1 << 16];
    fly_formula *tree = fly_formula_parse(text, &(fly_error){0});
    if (!tree) {
        return;
    }
    fly_formula_print(tree, first, sizeof first);
    fly_formula *again = fly_formula_parse(first, NULL);
    if (!again || fly_formula_print(again, second, sizeof second) == 0 || strcmp(first, second) != 0) {
        abort();
    }
    exercise(text, NULL);
    fly_formula_destroy(again);
    fly_formula_destroy(tree);
}

static void fuzz_file(const char *target, const char *path)
{
    fly_error error;
    if (strcmp(target, "rig") == 0) {
        fly_rig *rig = fly_rig_read(path, NULL, &error);
        if (rig) {
            exercise("avg_P(avg_I(brightness) + curvature + entropy)", rig);
        }
        fly_rig_destroy(rig);
    } else if (strcmp(target, "goal") == 0) {
        fly_goal_text_destroy(fly_goal_read(path, &error));
    } else {
        fly_scene_destroy(fly_scene_load(path, NULL, &error));
        fly_scene_destroy(fly_scene_load(path, &(fly_scene_options){.clip = "0", .time = 0.3f}, &error));
        fly_scene_destroy(fly_scene_load(path, &(fly_scene_options){.cut = "sagittal"}, &error));
        const bool is_molecule = g_strv_contains((const char *const[]){"gro", "pqr", "mol2", "pdb", NULL}, target);
        const fly_scene_options by_value = {.representations =
                                                is_molecule ? (const char *const[]){"cartoon", NULL} : NULL,
                                            .colors = (const char *const[]){is_molecule ? "radius" : "heat", NULL}};
        fly_scene_destroy(fly_scene_load(path, &by_value, &error));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *target = g_getenv("FIREFLY_FUZZ");
    g_autofree char *text = g_strndup((const char *)data, size), *path = g_strconcat("input.", target, NULL);
    if (strcmp(target, "formula") == 0) {
        fuzz_formula(text ? text : "");
    } else if (fly_write_file(path, data, size, NULL) == FLY_OK) {
        fuzz_file(target, path);
    }
    return 0;
}
