#include "cli/plan.h"

#include "cli/effects.h"
#include "cli/parse.h"
#include "cli/units.h"
#include "firefly/studio/inspect.h"

#include <string.h>

#define PAGE_INCHES (180 / 25.4)

#define usage(error, ...) fly_fail((error), FLY_ERROR_ARGUMENT, __VA_ARGS__)

const fly_goal_text *cli_find_goal(const char *name, fly_goal_text **owned, fly_error *error)
{
    if (!fly_has_extension(name, ".json")) {
        return fly_catalogue_find(name, error);
    }
    *owned = fly_goal_read(name, error);
    error->code = FLY_ERROR_FILE;
    return *owned;
}

const char *const cli_method_names[] = {"fit", "paper", NULL};

/* An entry switches on a light that the goal leaves out. */
static fly_result light_pinned_roles(const fly_pin pins[FLY_AMBIENT], fly_goal *goal, fly_error *error)
{
    fly_result result = FLY_OK;
    for (int role = (int)fly_goal_get(goal, "lights"); result == FLY_OK && role < FLY_AMBIENT; role++) {
        g_autofree char *entry = g_strconcat(fly_role_names[role], ".elevation", NULL);
        result = pins[role].pinned ? fly_goal_set(goal, entry, pins[role].elevation, error) : FLY_OK;
    }
    return result;
}

static fly_result apply_settings(const cli_plan *plan, fly_goal *goal, fly_error *error)
{
    const cli_request *request = plan->request;
    fly_result result = light_pinned_roles(plan->solver.pins, goal, error);
    if (result == FLY_OK && request->blend.is_given) {
        result = fly_goal_set(goal, "example-blend", (float)request->blend.values.x, error);
    }
    for (char **setting = request->settings; result == FLY_OK && setting && *setting; setting++) {
        result = fly_goal_assign(goal, *setting, error);
    }
    const float stops = fly_goal_get(goal, "exposure") + (float)request->exposure.values.x;
    result = result == FLY_OK ? fly_goal_set(goal, "exposure", stops, error) : result;
    return result == FLY_OK ? fly_goal_check_options(goal, &plan->solver, error) : result;
}

fly_goal *cli_plan_match(const cli_plan *plan, const fly_look *look, fly_error *error)
{
    fly_goal *goal = fly_goal_create_match(look, plan->method, plan->motion, error);
    if (goal && apply_settings(plan, goal, error) != FLY_OK) {
        g_clear_pointer(&goal, fly_goal_destroy);
    }
    return goal;
}

/* The photo is read while the model loads. A plain look stands in until then, so that settings can be checked now. */
static fly_result plan_match(cli_plan *plan, fly_error *error)
{
    static const fly_look plain = {.to_light = {0.0f, 0.0f, 1.0f}, .shade = 0.5f, .lightness = 1.0f, .aspect = 1.0f};
    plan->goals[plan->goal_count++] = (fly_job_goal){"match", cli_plan_match(plan, &plain, error), true};
    return plan->goals[0].goal ? FLY_OK : error->code;
}

static fly_result plan_photo(cli_plan *plan, fly_error *error)
{
    const cli_request *request = plan->request;
    int method = request->method ? fly_find_name(cli_method_names, request->method, "method", error) : 0;
    plan->method = (fly_match_method)MAX(method, 0);
    if (request->photo_box &&
        !(cli_parse_numbers(request->photo_box, 4, plan->photo_box) &&
          MIN(plan->photo_box[0], plan->photo_box[1]) >= 0 && MIN(plan->photo_box[2], plan->photo_box[3]) > 0)) {
        return usage(error, "--photo-box takes X,Y,W,H: left, top, width and height; not \"%s\"", request->photo_box);
    }
    return method < 0 ? FLY_ERROR_ARGUMENT : FLY_OK;
}

static bool has_local_lights(const fly_goal_text *text)
{
    fly_goal *still = fly_goal_create(text, FLY_STILL, NULL);
    const bool has_any = still && fly_goal_get(still, "local-effect") > 0.0f;
    fly_goal_destroy(still);
    return has_any;
}

static fly_result plan_one_goal(cli_plan *plan, const fly_goal_text *text, fly_error *error)
{
    const cli_request *request = plan->request;
    const char *name = text->name ? text->name : request->goal;
    fly_goal *goal = fly_goal_create(text, plan->motion, error);
    plan->goals[plan->goal_count++] = (fly_job_goal){name, goal, false};
    fly_result result = goal ? apply_settings(plan, goal, error) : FLY_ERROR_FORMULA;
    if (result == FLY_ERROR_FORMULA && plan->goal_file) {
        fly_error_prefix(error, "%s", request->goal);
        return FLY_ERROR_FILE;
    }
    if (result != FLY_OK && (result == FLY_ERROR_FORMULA || cli_wants_all_goals(request))) {
        fly_error_prefix(error, "%s", result == FLY_ERROR_FORMULA ? "--energy" : name);
    }
    return result;
}

static fly_result plan_goals(cli_plan *plan, fly_error *error)
{
    const cli_request *request = plan->request;
    plan->motion = request->command == CLI_FLY || request->command == CLI_VIEW ? FLY_MOVING : FLY_STILL;
    if (cli_wants_all_goals(request)) {
        fly_result result = FLY_OK;
        for (int i = 0; result == FLY_OK && i < plan->sheet.count; i++) {
            result = plan_one_goal(plan, fly_catalogue_at((size_t)i), error);
        }
        return result;
    }
    const fly_goal_text *named =
        request->goal ? cli_find_goal(request->goal, &plan->goal_file, error) : fly_catalogue_at(0);
    if (!named) {
        return error->code;
    }
    if (request->command == CLI_FLY && !plan->goal_file && has_local_lights(named)) {
        return usage(error, "this goal's lights stand still: use firefly light, with --orbit or --rock for a film");
    }
    if (request->rig) {
        fly_rig *rig = fly_rig_read(request->rig, NULL, error);
        if (!rig) {
            return FLY_ERROR_FILE;
        }
        plan->motion = fly_rig_moves(rig) ? FLY_MOVING : FLY_STILL;
        fly_rig_destroy(rig);
    }
    return request->match
               ? plan_match(plan, error)
               : plan_one_goal(plan,
                               request->energy ? &(fly_goal_text){.name = "custom", .energy = request->energy} : named,
                               error);
}

static fly_result plan_pin(const char *text, fly_pin pins[FLY_AMBIENT], fly_error *error)
{
    const char *const roles[] = {fly_role_names[FLY_KEY], fly_role_names[FLY_FILL], fly_role_names[FLY_BACK], NULL};
    const char *equals = strchr(text, '=');
    double angles[2];
    if (!equals || !cli_parse_numbers(equals + 1, 2, angles) || fabs(angles[0]) > 360 || fabs(angles[1]) > 90) {
        return usage(error,
                     "--pin takes ROLE=AZ,EL, such as key=-40,30, with the elevation within 90 degrees; not \"%s\"",
                     text);
    }
    g_autofree char *name = g_strndup(text, (gsize)(equals - text));
    int role = fly_find_name(roles, name, "role", error);
    if (role >= 0) {
        pins[role] = (fly_pin){true, (float)angles[0], (float)angles[1]};
    }
    return role < 0 ? FLY_ERROR_ARGUMENT : FLY_OK;
}

static fly_result plan_search(cli_plan *plan, fly_error *error)
{
    const cli_request *request = plan->request;
    plan->solver = fly_default_solver_options();
    plan->solver.seed = (uint64_t)cli_number(request->seed, (double)plan->solver.seed);
    plan->solver.iterations = (int)cli_number(request->iterations, plan->solver.iterations);
    plan->solver.exact = request->exact;
    plan->job.thread_count = (int)cli_number(request->threads, MIN(g_get_num_processors(), FLY_MAX_THREADS));
    plan->job.keeps_scene_lights = g_strcmp0(request->scene_lights, "keep") == 0;
    plan->job.tone = request->tone ? fly_find_name(fly_tone_names, request->tone, "tone curve", error) : -1;
    if ((request->tone && plan->job.tone < 0) ||
        (request->scene_lights && fly_find_name((const char *const[]){"keep", "off", NULL}, request->scene_lights,
                                                "choice of scene lights", error) < 0)) {
        return FLY_ERROR_ARGUMENT;
    }
    int device = request->device
                     ? fly_find_name((const char *const[]){"cpu", "gpu", NULL}, request->device, "device", error)
                     : 0;
    plan->job.uses_gpu = device == 1;
    if (device < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    if (request->command == CLI_STAGE &&
        fly_play_check_settings((const char *const *)request->settings, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    for (char **pin = request->pins; pin && *pin; pin++) {
        if (plan_pin(*pin, plan->solver.pins, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    plan->job.environment = request->environment;
    return request->command == CLI_INFO || request->command == CLI_ANALYZE || request->command == CLI_STAGE
               ? FLY_OK
               : plan_goals(plan, error);
}

static bool parse_axis(const char *text, fly_vec3 *axis)
{
    const char *letter = text + (*text == '+' || *text == '-');
    int number = g_ascii_toupper(*letter) - 'X';
    double values[3] = {number == 0, number == 1, number == 2};
    bool is_letter = number >= 0 && number < 3 && !letter[1];
    if (!is_letter && !cli_parse_numbers(text, 3, values)) {
        return false;
    }
    *axis = fly_scale(fly_v3((float)values[0], (float)values[1], (float)values[2]),
                      is_letter && *text == '-' ? -1.0f : 1.0f);
    return fly_length(*axis) > 0.0f;
}

static fly_result plan_scene(cli_plan *plan, fly_error *error)
{
    const cli_request *request = plan->request;
    plan->scene = (fly_scene_options){
        .clay = request->clay,
        .base_color_texture = request->base_color_texture,
        .normal_texture = request->normal_texture,
        .clip = request->animation                 ? request->animation
                : request->animation_time.is_given ? "0"
                                                   : NULL,
        .time = (float)request->animation_time.values.x,
        .focus = (const char *const *)request->focus,
        .within = (float)request->within.values.x,
        .hide = (const char *const *)request->hide,
        .colors = (const char *const *)request->colors,
        .representations = (const char *const *)request->representations,
        .variant = request->variants ? request->variants[0] : NULL,
        .assembly = request->assembly,
        .molecule = request->molecule,
        .keeps_all = request->keep_all,
        .others = request->together && request->operands ? (const char *const *)request->operands + 1 : NULL,
        .levels = (const char *const *)request->levels,
        .labels = (const char *const *)request->labels,
        .opacities = (const char *const *)request->opacities,
        .cut = request->cut,
        .units = cli_units_for(request, request->operands ? request->operands[0] : NULL),
    };
    if (request->up && !parse_axis(request->up, &plan->scene.up)) {
        return usage(error, "--up takes an axis such as +Z or -Y, not \"%s\"", request->up);
    }
    return cli_check_units(request, error) == FLY_OK ? fly_scene_options_check(&plan->scene, error)
                                                     : FLY_ERROR_ARGUMENT;
}

static const fly_double3 *if_given(const cli_numbers *numbers)
{
    return numbers->is_given ? &numbers->values : NULL;
}

bool cli_keeps_depth(const cli_request *request, fly_file_kind kind)
{
    bool is_for_print = kind == FLY_TIFF || request->dpi.is_given;
    return (kind == FLY_PNG || kind == FLY_TIFF) && cli_number(request->bit_depth, is_for_print ? 16 : 8) == 16;
}

static int catalogue_size(void)
{
    int count = 0;
    while (count < CLI_MOST_GOALS && fly_catalogue_at((size_t)count)) {
        count++;
    }
    return count;
}

/* No useful spot is a pixel wide or less, so such a radius means shares of the picture. */
static fly_result plan_spot(cli_numbers given, fly_double3 size, fly_spot *spot, fly_error *error)
{
    fly_double3 at = given.values, unit = at.z > 1 ? size : (fly_double3){1, 1, 0};
    *spot = (fly_spot){(float)(at.x / unit.x), (float)(at.y / unit.y), (float)(at.z / unit.y)};
    if (given.is_given && (spot->x > 1.0f || spot->y > 1.0f || spot->radius == 0.0f)) {
        return usage(error, "--spot takes X,Y,R within the picture: all in pixels (of %g x %g), or all from 0 to 1",
                     size.x, size.y);
    }
    return FLY_OK;
}

static int view_count(const cli_request *request)
{
    return fly_view_count((const char *const *)request->views, NULL);
}

/* A plate for print spans a journal's page, unless that is fewer pixels than usual. */
static fly_double3 picture_size(const cli_request *request)
{
    static const fly_double3 usual_sizes[CLI_COMMAND_COUNT] = {
        [CLI_LIGHT] = {1280, 960, 0}, [CLI_FLY] = {960, 720, 0},   [CLI_SCORE] = {FLY_SCORE_SIDE, FLY_SCORE_SIDE, 0},
        [CLI_VIEW] = {960, 720, 0},   [CLI_STAGE] = {640, 360, 0}, [CLI_ANALYZE] = {1, 1, 0},
        [CLI_INFO] = {1, 1, 0}};
    const fly_double3 usual = usual_sizes[request->command];
    const double page = MIN(round(PAGE_INCHES * request->dpi.values.x), FLY_MAX_PICTURE_SIDE);
    return request->resolution.is_given                ? request->resolution.values
           : view_count(request) > 1 && page > usual.x ? (fly_double3){page, round(page * usual.y / usual.x), 0}
                                                       : usual;
}

static fly_result plan_picture(cli_plan *plan, fly_error *error)
{
    const cli_request *request = plan->request;
    const fly_double3 size = picture_size(request);
    fly_picture_format *format = &plan->render.format;
    plan->sheet = fly_sheet_of((int)size.x, (int)size.y, cli_wants_all_goals(request) ? catalogue_size() : 1);
    if (MIN(plan->sheet.cell_width, plan->sheet.cell_height) < 1) {
        return usage(error, "--resolution is that of the whole sheet, and is too small for --goal all");
    }
    *format =
        (fly_picture_format){plan->sheet.cell_width, plan->sheet.cell_height, .has_alpha = request->no_background};
    const int floor = request->floor
                          ? fly_find_name((const char *const[]){"shadow", "none", NULL}, request->floor, "floor", error)
                          : 0;
    if (floor < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    plan->view = (fly_view_options){
        .floor = !request->floor ? FLY_FLOOR_DEFAULT
                 : floor == 0    ? FLY_FLOOR_SHADOW
                                 : FLY_FLOOR_NONE,
        .aspect = (float)((double)format->width / format->height),
        .camera_index = (int)cli_number(request->camera_index, FLY_CAMERA_FILE_OR_AUTOMATIC),
        .position = if_given(&request->camera_position),
        .target = if_given(&request->camera_focal_point),
        .up = if_given(&request->camera_view_up),
        .direction = if_given(&request->camera_direction),
        .fov_y_degrees = (float)request->camera_view_angle.values.x,
        .azimuth_degrees = (float)request->camera_azimuth.values.x,
        .elevation_degrees = (float)request->camera_elevation.values.x,
        .zoom = (float)request->camera_zoom.values.x,
        .orthographic = request->camera_orthographic,
        .is_orbited = request->orbit,
        .rock_degrees = (float)request->rock.values.x,
        .roll_degrees = (float)request->camera_roll.values.x,
        .names = (const char *const *)request->views,
    };
    if (fly_view_count(plan->view.names, error) < 0 ||
        plan_spot(request->spot, size, &plan->view.spot, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    fly_file_kind plot_kind = FLY_PNG;
    const char *chart = request->plot ? request->plot : request->plan_view;
    if (chart && !fly_has_extension(chart, ".svg") &&
        (fly_file_kind_of(chart, &plot_kind, NULL) != FLY_OK || plot_kind >= FLY_MP4)) {
        return usage(error, "--%s writes svg, png, jpg, tif, webp or gif, not %s", request->plot ? "plot" : "plan",
                     chart);
    }
    if (request->side_by_side &&
        (fly_file_kind_of(request->side_by_side, &plot_kind, NULL) != FLY_OK || plot_kind > FLY_MP4 ||
         (plot_kind == FLY_MP4 && strstr(request->side_by_side, "{frame}")))) {
        return usage(error, "--side-by-side writes a picture, numbered frames or a film, not %s",
                     request->side_by_side);
    }
    for (char **output = request->outputs; output && *output; output++) {
        fly_file_kind kind;
        if (fly_file_kind_of(*output, &kind, error) != FLY_OK) {
            fly_error_prefix(error, "%s", *output);
            return FLY_ERROR_ARGUMENT;
        }
        if (format->has_alpha && (kind == FLY_JPEG || kind == FLY_MP4)) {
            return usage(error, "%s cannot be transparent: drop --no-background, or use png, webp or gif", *output);
        }
        if (request->command == CLI_ANALYZE && (kind > FLY_GIF && kind != FLY_JSON)) {
            return usage(error, "%s: firefly analyze writes a still picture, or its report as json", *output);
        }
        if (kind == FLY_JSON && cli_wants_all_goals(request)) {
            return usage(error, "%s: a rig file holds one goal's rig, so it does not go with --goal all", *output);
        }
        if (strstr(*output, "{frame}") && kind >= FLY_MP4 && kind != FLY_HDR) {
            return usage(error, "%s: {frame} is for still pictures", *output);
        }
        format->is_deep |= cli_keeps_depth(request, kind);
    }
    plan->job.format = (fly_picture_format){plan->sheet.width, plan->sheet.height, format->has_alpha, format->is_deep};
    plan->job.background = request->background_color ? &plan->render.background : NULL;
    return fly_color_parse(request->background_color ? request->background_color : FLY_DEFAULT_BACKGROUND,
                           &plan->render.background, error);
}

/* With no export, --for shows what one would look like. */
static fly_result plan_exports(cli_plan *plan, fly_error *error)
{
    static const char *const tools[] = {"three", "blender", "unity", "godot", NULL};
    const cli_request *request = plan->request;
    const int tool = request->tool ? fly_find_name(tools, request->tool, "tool", error) : 0;
    g_autofree char *name = g_strconcat("gltf-", tools[MAX(tool, 0)], NULL);
    plan->job.tool = fly_host_find(name, NULL);
    for (char **output = request->outputs; output && *output; output++) {
        fly_file_kind kind;
        fly_file_kind_of(*output, &kind, NULL);
        const fly_host *host = fly_export_host(kind, plan->job.tool), **slot = plan->hosts;
        if (host && (cli_wants_all_goals(request) || (request->command == CLI_STAGE && host != plan->job.tool))) {
            return usage(error, "%s: %s", *output,
                         request->command == CLI_STAGE
                             ? "a stage exports as glb or gltf"
                             : "an export holds one goal's lights, so it does not go with --goal all");
        }
        while (*slot && *slot != host) {
            slot++;
        }
        *slot = host;
        plan->scene.drops_exported_lights |= host == plan->job.tool;
    }
    plan->scene.drops_exported_lights |= request->match != NULL;
    plan->hosts[0] = !plan->hosts[0] && request->tool ? plan->job.tool : plan->hosts[0];
    return tool < 0 ? FLY_ERROR_ARGUMENT : FLY_OK;
}

static fly_result check_combinations(const cli_request *request, fly_error *error)
{
    /* In a batch of more, a stray picture fails by itself. */
    const bool ends_with_picture = (request->command == CLI_LIGHT || request->command == CLI_FLY) &&
                                   request->operands && g_strv_length(request->operands) == 2 &&
                                   fly_is_photo_name(request->operands[1]);
    const struct {
        bool applies;
        const char *message;
    } conflicts[] = {
        {request->command == CLI_SCORE && !request->rig, "firefly score needs --rig FILE"},
        {request->command == CLI_ANALYZE && !request->operands,
         "name a picture, as in: firefly analyze photo.jpg -o explained.png"},
        {request->command == CLI_STAGE && !request->operands,
         "name a stage file, as in: firefly stage examples/stage.json -o stage.mp4"},
        {request->command == CLI_VIEW && cli_wants_all_goals(request),
         "the viewer shows all goals beside the model, so it takes no --goal all"},
        {request->command == CLI_VIEW && request->variants && request->variants[1],
         "the viewer shows one variant at a time, and lists the others"},
        {ends_with_picture, "a picture is no model: put --match before a photo to match, or -o before an output"},
        {request->orbit && request->rock.is_given, "give --orbit or --rock, not both"},
        {view_count(request) > 1 &&
             (cli_wants_all_goals(request) || request->spot.is_given || request->command == CLI_SCORE),
         "--goal all, --spot and firefly score are for one view, so they do not go with a plate"},
        {(request->views || request->same_scale) &&
             (request->camera_position.is_given || cli_number(request->camera_index, -1) >= 0),
         "--view and --same-scale place the camera, so --camera-position and --camera-index do not go with them"},
        {request->goal && request->energy, "give --goal or --energy, not both"},
        {request->match && (request->goal || request->energy),
         "--match is a goal, so --goal and --energy do not go with it"},
        {cli_wants_all_goals(request) && (request->rig || request->plot || cli_moves_camera(request)),
         "--rig, --plot, --orbit and --rock are for one goal, so they do not go with --goal all"},
        {(int)cli_number(request->bit_depth, 8) % 8 != 0, "--bit-depth takes 8 or 16"},
        {request->frames.is_given && request->duration.is_given && request->frame_rate.is_given &&
             fabs(request->duration.values.x * request->frame_rate.values.x - request->frames.values.x) > 0.5,
         "--frames is not --duration times --frame-rate; give any two"},
        {cli_number(request->duration, 6) * cli_number(request->frame_rate, 30) > 1e6,
         "a film has at most a million frames"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++) {
        if (conflicts[i].applies) {
            return usage(error, "%s", conflicts[i].message);
        }
    }
    return FLY_OK;
}

static void plan_job(cli_plan *plan)
{
    const cli_request *request = plan->request;
    fly_job_options *job = &plan->job;
    *job = fly_default_job_options();
    job->scene = &plan->scene;
    job->view = &plan->view;
    job->solver = &plan->solver;
    job->frame_count = (int)cli_number(request->frames, 0);
    job->frame_rate = cli_number(request->frame_rate, 0);
    job->duration = cli_number(request->duration, 0);
    job->tail_frames = cli_number(request->tail, job->tail_frames);
    job->draws_path_map = request->path_map;
    job->draws_legend = request->legend;
    job->draws_outline = request->outline;
    job->draws_depth_cue = request->depth_cue;
    job->draws_scale_bar = request->scale_bar;
    job->same_scale = request->same_scale;
    job->is_one_of_a_set = cli_is_batch(request) || cli_has_several_variants(request);
    job->dpi = request->dpi.values.x;
    job->holds_pose = request->animation_time.is_given;
    job->records_energies = request->plot != NULL;
}

/* Before any model is read, for each tool that will get the lamps. */
static fly_result check_fixtures(const cli_plan *plan, fly_error *error)
{
    static const char *const idle[] = {"exact", "plot", "spot", "environment"};
    const fly_goal *goal = plan->goal_count > 0 ? plan->goals[0].goal : NULL;
    if (!goal || !fly_goal_installation(goal)) {
        return FLY_OK;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(idle); i++) {
        if (cli_is_given(plan->request, idle[i])) {
            return usage(error, "--%s has no effect: the goal's fixtures have a search of their own", idle[i]);
        }
    }
    if (plan->job.keeps_scene_lights) {
        return usage(error, "--scene-lights keep does not go with fixtures: list those lights among them");
    }
    fly_solver_options options = plan->solver;
    fly_result result = FLY_OK;
    for (size_t i = 0; result == FLY_OK && i < G_N_ELEMENTS(plan->hosts); i++) {
        options.host = plan->hosts[i];
        result = fly_goal_check_options(goal, &options, error);
    }
    return result;
}

fly_result cli_plan_create(cli_plan *plan, const cli_request *request, fly_error *error)
{
    *plan = (cli_plan){.request = request};
    plan_job(plan);
    fly_result result = check_combinations(request, error);
    result = result == FLY_OK ? plan_scene(plan, error) : result;
    result = result == FLY_OK ? plan_photo(plan, error) : result;
    result = result == FLY_OK ? plan_picture(plan, error) : result;
    result = result == FLY_OK ? plan_exports(plan, error) : result;
    result = result == FLY_OK ? plan_search(plan, error) : result;
    result = result == FLY_OK ? check_fixtures(plan, error) : result;
    g_autofree char *idle = result == FLY_OK ? cli_find_idle_option(request, plan->motion, error) : NULL;
    return idle ? FLY_ERROR_ARGUMENT : result;
}

void cli_plan_clear(cli_plan *plan)
{
    for (size_t i = 0; i < plan->goal_count; i++) {
        fly_goal_destroy((fly_goal *)plan->goals[i].goal);
    }
    fly_goal_text_destroy(plan->goal_file);
}
