#include "firefly/studio/inspect.h"

#include "core/base/options.h"
#include "core/energy/settings.h"
#include "core/rig/emitters.h"
#include "core/solver/solver.h"
#include "studio/playback/stage_file.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/scene.h"

char *fly_scene_pick(const fly_scene *scene, const fly_tracer *tracer, const fly_camera *camera, int width, int height,
                     float x, float y)
{
    const fly_lens lens = fly_lens_of(camera, width, height);
    const fly_ray ray = fly_lens_ray(&lens, x, y);
    fly_intersection nearest;
    fly_tracer_intersect(tracer, &ray, 1, &nearest);
    return nearest.distance < INFINITY ? fly_scene_name_at(scene, &nearest.hit) : NULL;
}

fly_vec3 fly_incident_light(const fly_placed_light *light, fly_vec3 position, fly_vec3 *to_light)
{
    return fly_light_on(light, position, to_light);
}

static void visit_model_files(const char *path, void (*visit)(void *user, const char *path), void *user)
{
    const fly_scene_options options = {0};
    fly_model model;
    fly_model_init(&model, &options);
    fly_read_model(path, &model, &(fly_error){0});
    visit(user, path);
    for (guint i = 0; i < model.files->len; i++) {
        visit(user, model.files->pdata[i]);
    }
    fly_model_clear(&model);
}

void fly_visit_named_files(const char *path, void (*visit)(void *user, const char *path), void *user)
{
    fly_stage_file script = {0};
    visit_model_files(path, visit, user);
    if (fly_has_extension(path, ".json")) {
        fly_stage_file_read(&script, path, false, &(fly_error){0});
    }
    for (guint i = 1; script.files && i < script.files->len; i++) {
        visit_model_files(script.files->pdata[i], visit, user);
    }
    fly_stage_file_clear(&script);
}

bool fly_next_setting_name(const char **cursor, char *name, size_t size)
{
    fly_assignment next;
    if (!fly_next_assignment(cursor, &next, NULL)) {
        return false;
    }
    g_strlcpy(name, next.name, size);
    return true;
}

fly_result fly_goal_check_options(const fly_goal *goal, const fly_solver_options *options, fly_error *error)
{
    fly_solver_options given = fly_default_solver_options(), checked;
    fly_options_overlay(&given, sizeof given, options);
    given.exact = false; /* it needs the scene's rays */
    if (goal->fixtures) {
        const fly_result result = fly_fixture_options_check(&given, error);
        return result == FLY_OK ? fly_goal_check(goal, error) : result;
    }
    return fly_solver_options_take(&checked, &given, goal, error);
}
