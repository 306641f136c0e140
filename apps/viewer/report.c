#include "cli/json.h"
#include "viewer/app.h"

fly_pin view_angles_of(fly_vec3 direction)
{
    return (fly_pin){true, fly_degrees(atan2f(direction.x, direction.z)),
                     fly_degrees(asinf(fly_clampf(direction.y, -1.0f, 1.0f)))};
}

static json_t *rounded(float value)
{
    return json_real(round(1e4 * value) / 1e4);
}

static json_t *describe_light(const view_app *app, const view_light *light)
{
    const fly_pin angles = view_angles_of(light->direction);
    json_t *object = json_pack("{ss ss so s[ooo]}", "role", light->name, "type", fly_light_type_names[light->type],
                               "intensity", rounded(light->intensity), "color", rounded(light->color.x),
                               rounded(light->color.y), rounded(light->color.z));
    if (light->type != FLY_LIGHT_AMBIENT) {
        json_object_update_new(object, json_pack("{so so so sb}", "azimuth", rounded(angles.azimuth), "elevation",
                                                 rounded(angles.elevation), "size_degrees",
                                                 rounded(light->size_degrees), "pinned",
                                                 light->role < FLY_AMBIENT && app->ui.design.pins[light->role].pinned));
    }
    return object;
}

char *view_describe(const view_app *app)
{
    const view_frame *frame = &app->frame;
    const view_design *design = &app->ui.design;
    const fly_spot spot = frame->camera.spot;
    const view_lighting *lighting = view_shown_lighting(app);
    json_t *lights = json_array();
    for (size_t i = 0; i < lighting->count; i++) {
        json_array_append_new(lights, describe_light(app, &lighting->lights[i]));
    }
    static const char *const pictures[] = {
        [VIEW_DRAFT] = "draft", [VIEW_RENDERING] = "rendering", [VIEW_FINAL] = "final"};
    const view_model *model = app->model ? app->model : &(view_model){0};
    const char *focus = view_options_get(model->options, "focus");
    const view_placement camera = view_camera_to_file(&frame->world, frame->camera);
    g_autofree char *options = view_options_print(design->options, " ");
    g_autoptr(json_t) root = json_pack(
        "{so so so* so so so s[ooo] sb sb sb sb ss so s{so so so so} so}", "model",
        fly_json_text(model->path ? model->path : ""), "goal", fly_json_text(design->name), "energy",
        design->source == VIEW_FORMULA ? fly_json_text(design->energy[design->moves]) : NULL, "settings",
        fly_json_text(design->changes), "options", fly_json_text(options), "focus", fly_json_text(focus ? focus : ""),
        "spot", rounded(spot.x), rounded(spot.y), rounded(spot.radius), "moving",
        lighting->key_moves || view_holds_key(app), "playing", app->ui.is_playing, "locked", design->is_locked,
        "settled", frame->is_settled && !frame->is_loading && frame->revision == app->revision, "picture",
        pictures[view_final_state_of(app)], "seconds", rounded((float)frame->seconds), "camera", "position",
        fly_json_double3(camera.position), "target", fly_json_double3(camera.target), "up", fly_json_double3(camera.up),
        "fov_y_degrees", rounded(frame->camera.fov_y_degrees), "lights", lights);
    return fly_json_print(root);
}

void view_update_report(view_app *app)
{
    const char *path = app->picture ? app->plan->request->report : NULL;
    g_autofree char *report = path ? view_describe(app) : NULL;
    if (path && g_strcmp0(report, app->report) != 0) {
        if (strcmp(path, "-") == 0) {
            fly_write_file(path, report, strlen(report), NULL);
        } else {
            g_file_set_contents_full(path, report, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
        }
        g_free(app->report);
        app->report = g_steal_pointer(&report);
    }
}
