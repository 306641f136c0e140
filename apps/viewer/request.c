/* From the UI state to commands, and from the viewer's own command line to the UI state. */
#include "viewer/app.h"

static view_options with_size(view_options options, const view_ui_state *ui)
{
    return view_options_set(options, "resolution", view_format("%d,%d", ui->figure_width, ui->figure_height));
}

/* The report keeps --units in effect, so that the window can tell whether a scale bar is possible. */
view_plan *view_plan_of(const view_ui_state *ui, unsigned unused, fly_error *error)
{
    static const view_option outputs[] = {{"output", "picture.png"}, {"report", "-"}, {NULL, NULL}};
    const view_command command = {ui->is_stage ? CLI_STAGE : CLI_LIGHT, ui->model,
                                  view_options_join(with_size(view_design_options(&ui->design), ui), outputs)};
    return view_plan_create(view_command_prune(command, unused, FLY_STILL), error);
}

static view_options add(view_options options, const char *name, const char *value)
{
    return view_options_insert(options, NULL, name, value);
}

/* Locked lights are pinned where they now stand, as is a key that is held. */
static view_options add_pins(view_options options, const view_app *app, bool holds_key)
{
    const view_lighting *lighting = &app->frame.lighting;
    for (int role = 0; role < FLY_AMBIENT; role++) {
        const view_light *light = lighting->lights;
        while (light < lighting->lights + lighting->count && (int)light->role != role) {
            light++;
        }
        fly_pin pin = app->ui.design.pins[role];
        if (light < lighting->lights + lighting->count) {
            pin = holds_key && role == FLY_KEY && !pin.pinned ? view_angles_of(light->direction)
                  : app->ui.design.is_locked                  ? view_angles_of(view_handle_of(app, lighting, light))
                                                              : pin;
        }
        if (pin.pinned) {
            options =
                add(options, "pin",
                    view_format("%s=%.0f,%.0f", fly_role_names[role], (double)pin.azimuth, (double)pin.elevation));
        }
    }
    return options;
}

static view_options goal_options(const view_app *app, bool holds_key)
{
    static const char *const names[] = {
        [VIEW_CATALOGUE] = "goal", [VIEW_FORMULA] = "energy", [VIEW_PHOTO] = "match", [VIEW_RIG] = "rig"};
    g_autofree view_design *design = g_memdup2(&app->ui.design, sizeof *design);
    design->moves &= !holds_key;
    view_options options = add(NULL, names[design->source],
                               design->source == VIEW_CATALOGUE ? design->name
                               : design->source == VIEW_FORMULA ? design->energy[design->moves]
                                                                : design->file);
    if (design->source == VIEW_PHOTO && design->box[2] > 0) {
        options = add(options, "photo-box",
                      view_format("%g,%g,%g,%g", design->box[0], design->box[1], design->box[2], design->box[3]));
    }
    g_autoptr(GString) settings = g_string_new(NULL);
    fly_goal_destroy(view_design_goal(design, NULL, FLY_MATCH_FIT, settings, NULL));
    g_auto(GStrv) assignments = g_strsplit(settings->str, " ", -1);
    for (char **assignment = assignments; *assignment; assignment++) {
        options = add(options, "set", *assignment);
    }
    return add_pins(options, app, holds_key);
}

/* A command would frame a clip by the pose that it is held in, and not by the first. */
static view_options view_options_at(const view_app *app)
{
    const view_ui_state *ui = &app->ui;
    const bool has_clip = view_options_get(ui->design.options, "animation");
    g_autofree view_design *design = g_memdup2(&ui->design, sizeof *design);
    if (has_clip && !view_design_is_placed(design) && !view_options_next(design->options, "view same-scale")) {
        view_design_place(design, app->frame.placement, app->frame.camera.orthographic);
    }
    view_options options = view_design_options(design);
    if (has_clip && !ui->is_playing) {
        options = add(options, "animation-time", view_format("%.3f", app->frame.seconds));
    }
    if (ui->spot.radius > 0.0f && !view_design_is_plate(design)) {
        options = add(options, "spot",
                      view_format("%.3f,%.3f,%.3f", (double)ui->spot.x, (double)ui->spot.y, (double)ui->spot.radius));
    }
    return view_light_moves(app) ? add(options, "tail", view_format("%.0f", 180.0 * ui->tail)) : options;
}

/* The director's key goes on moving while it blends to a still rig. */
bool view_light_moves(const view_app *app)
{
    return app->frame.lighting.key_moves && (app->ui.design.moves || app->ui.design.source == VIEW_RIG);
}

bool view_holds_key(const view_app *app)
{
    return view_light_moves(app) && !app->ui.is_playing && app->ui.design.source != VIEW_RIG;
}

view_command view_command_of(const view_app *app, const char *output)
{
    const view_ui_state *ui = &app->ui;
    if (ui->is_stage) {
        return (view_command){CLI_STAGE, ui->model, with_size(ui->design.options, ui)};
    }
    fly_file_kind kind = FLY_PNG;
    const bool is_picture =
        !output || (fly_file_kind_of(output, &kind, NULL) == FLY_OK && kind <= FLY_TIFF && !strstr(output, "{frame}"));
    const bool holds_key = is_picture && view_holds_key(app);
    return (view_command){view_light_moves(app) && !holds_key ? CLI_FLY : CLI_LIGHT, ui->model,
                          with_size(view_options_join(view_options_at(app), goal_options(app, holds_key)), ui)};
}

view_command view_command_for(const view_app *app, view_command command, const char *output)
{
    fly_file_kind kind = FLY_PNG;
    fly_file_kind_of(output, &kind, NULL);
    if (kind == FLY_JPEG || kind == FLY_MP4) { /* which cannot be transparent */
        command.options = view_options_without(command.options, "no-background");
    }
    command.options = add(command.options, "output", output);
    return view_command_prune(command, app->model ? app->model->unused : 0,
                              command.verb == CLI_FLY ? FLY_MOVING : FLY_STILL);
}

static void take_goal(view_design *design, const cli_plan *plan)
{
    const cli_request *request = plan->request;
    view_design_set_goal(design, request->energy || plan->goal_file ? VIEW_FORMULA : VIEW_CATALOGUE,
                         request->energy   ? &(fly_goal_text){.energy = request->energy}
                         : plan->goal_file ? plan->goal_file
                         : request->goal   ? fly_catalogue_find(request->goal, NULL)
                                           : fly_catalogue_at(0));
    if (request->match || request->rig) {
        view_design_set_file(design, request->rig ? VIEW_RIG : VIEW_PHOTO,
                             request->rig ? request->rig : request->match);
        memcpy(design->box, plan->photo_box, sizeof design->box);
    }
    g_autofree char *settings = request->settings ? g_strjoinv(" ", request->settings) : NULL;
    VIEW_SET_TEXT(design->changes, settings);
    if (request->blend.is_given) {
        view_design_change(design, "example-blend", request->blend.values.x);
    }
    memcpy(design->pins, plan->solver.pins, sizeof design->pins);
}

void view_take_request(view_app *app, const cli_plan *plan)
{
    const cli_request *request = plan->request;
    view_ui_state *ui = &app->ui;
    view_options options = view_options_without(view_options_of(request), VIEW_STATE_OPTIONS " resolution together");
    options = view_options_set(options, "animation", plan->scene.clip);
    ui->is_playing = !request->animation_time.is_given;
    ui->seek_seconds = plan->scene.time;
    ui->spot = plan->view.spot;
    ui->tail = 0.2f;
    ui->dragged = -1;
    ui->design.moves = !view_options_next(options, VIEW_OVERLAY_OPTIONS " view"); /* a draft would not show those */
    take_goal(&ui->design, plan);
    for (char **operand = request->operands; operand && *operand; operand++) {
        if (request->together && ui->model && !fly_is_photo_name(*operand) && !fly_has_extension(*operand, ".json")) {
            options = add(options, "together", *operand);
        } else {
            view_open(app, *operand);
        }
    }
    ui->opening = app->openings = 1;
    ui->design.options = view_options_join(options, view_options_next(options, "environment")
                                                        ? NULL
                                                        : view_options_only(ui->design.options, "environment"));
    app->committed = ui->design;
    view_show(app);
}
