#include "cli/report.h"

#include "cli/photometry.h"
#include "cli/units.h"
#include "firefly/local_lights.h"
#include "firefly/studio/contents.h"

static json_t *place_in_file(const cli_job *job, fly_vec3 position)
{
    return fly_json_double3(fly_scene_to_file(job->facts->scene, position));
}

static json_t *describe_texts(const char *const *texts)
{
    json_t *list = json_array();
    for (; *texts; texts++) {
        json_array_append_new(list, fly_json_text(*texts));
    }
    return list;
}

/* A model that has none is drawn as it is. */
static const char *variant_of(const cli_job *job)
{
    return fly_scene_describe(job->facts->scene)->variants[0] ? job->variant : NULL;
}

static json_t *describe_model(const cli_job *job)
{
    const fly_scene_facts *facts = fly_scene_describe(job->facts->scene);
    return json_pack("{so* so* s{sI sI sI} s{so so} so* so so}", "model", fly_json_text(job->model), "variant",
                     fly_json_text(variant_of(job)), "counts", "triangles", (json_int_t)facts->triangle_count, "atoms",
                     (json_int_t)facts->atom_count, "points", (json_int_t)facts->point_count, "bounds", "min",
                     fly_json_double3(facts->low), "max", fly_json_double3(facts->high), "iso",
                     isnan(facts->iso_level) ? NULL : fly_json_float(facts->iso_level), "up",
                     fly_json_vec3(fly_scene_direction_to_file(job->facts->scene, fly_v3(0.0f, 1.0f, 0.0f))), "notes",
                     describe_texts(facts->notes));
}

static json_t *describe_contents(const fly_scene_facts *facts)
{
    json_t *labels = json_array(), *clips = json_array();
    for (const fly_label_facts *label = facts->labels; label < facts->labels + facts->label_count; label++) {
        json_array_append_new(labels, json_pack("{ss sf sI}", "name", label->name, "value", label->value, "voxels",
                                                (json_int_t)label->voxel_count));
    }
    json_t *range =
        isnan(facts->value_range[0]) ? NULL : json_pack("[ff]", facts->value_range[0], facts->value_range[1]);
    for (size_t i = 0; i < facts->clip_count; i++) {
        json_array_append_new(clips, json_pack("{ss so}", "name", facts->clips[i].name, "seconds",
                                               fly_json_float(facts->clips[i].seconds)));
    }
    return json_pack("{so so so* so so so so sI sI}", "names", describe_texts(facts->names), "fields",
                     describe_texts(facts->fields), "range", range, "labels", labels, "assemblies",
                     describe_texts(facts->assemblies), "variants", describe_texts(facts->variants), "clips", clips,
                     "camera_count", (json_int_t)facts->camera_count, "light_count",
                     (json_int_t)(facts->lights ? facts->lights->light_count : 0));
}

/* The director may list its lights in another order, so they are matched by role. */
static json_t *describe_track(const cli_job *job, size_t goal, const fly_light *light)
{
    const fly_rig *solved = job->facts->results[goal].rig;
    json_t *track = json_array();
    for (int frame = 0; frame < job->facts->timing.frame_count; frame++) {
        const fly_export_frame moment =
            fly_job_lights_at(job->pipeline, goal, (double)frame / job->facts->timing.frame_count);
        const fly_light *moved = fly_rig_counterpart(moment.rig, solved, (size_t)(light - solved->lights));
        if (moved) {
            fly_vec3 position = fly_light_place(moved, &moment.space, moment.phase).position;
            position = fly_scale(position, light->type == FLY_LIGHT_DIRECTIONAL ? FLY_SUN_RADII : 1.0f);
            json_array_append_new(track, place_in_file(job, fly_space_to_world(&moment.space, position)));
        }
        fly_rig_destroy(moment.rig);
    }
    return track;
}

static json_t *describe_colors(const cli_job *job, const fly_light *light)
{
    json_t *colors = json_array();
    fly_light unit = {.position = {0.0f, 0.0f, 1.0f}, .intensity = 1.0f, .colors = light->colors};
    for (int frame = 0; frame < job->facts->timing.frame_count; frame++) {
        const fly_export_frame moment =
            fly_job_lights_at(job->pipeline, 0, (double)frame / job->facts->timing.frame_count);
        json_array_append_new(colors, fly_json_vec3(fly_light_place(&unit, &job->facts->space, moment.phase).power));
        fly_rig_destroy(moment.rig);
    }
    return colors;
}

/* As --set takes it; NULL for a light that is not the goal's. */
static const char *name_of(const fly_job_result *result, const fly_light *light)
{
    const size_t index = (size_t)(light - result->rig->lights);
    return result->light_names && index < g_strv_length((char **)result->light_names) ? result->light_names[index]
                                                                                      : NULL;
}

static json_t *describe_light(const cli_job *job, size_t goal, const fly_light *light)
{
    json_t *object = json_pack("{ss* ss ss so so}", "name", name_of(&job->facts->results[goal], light), "role",
                               fly_role_names[light->role], "type", fly_light_type_names[light->type], "color",
                               fly_json_vec3(light->color), "intensity", fly_json_float(light->intensity));
    fly_vec3 start = fly_light_place(light, &job->facts->space, 0.0f).position;
    bool is_ambient = light->type == FLY_LIGHT_AMBIENT;
    /* Ambient light comes from everywhere. Its direction is given as the camera's up, so that every light has one. */
    fly_vec3 direction = is_ambient ? job->facts->space.up : fly_space_turn_out(&job->facts->space, start);
    json_object_set_new(object, "to_light", fly_json_vec3(fly_scene_direction_to_file(job->facts->scene, direction)));
    if (light->panorama) {
        json_object_set_new(object, "panorama_turn_degrees", fly_json_float(light->roll_degrees));
    }
    if (is_ambient) {
        return object;
    }
    json_t *track = light->path.count > 0 ? describe_track(job, goal, light) : NULL;
    json_object_update_new(object, json_pack("{ss* so*}", "shape",
                                             light->type == FLY_LIGHT_AREA ? fly_area_names[light->area] : NULL,
                                             "colors", light->colors.count > 0 ? describe_colors(job, light) : NULL));
    json_t *position =
        light->type == FLY_LIGHT_DIRECTIONAL ? NULL : place_in_file(job, fly_space_to_world(&job->facts->space, start));
    json_object_update_new(object, json_pack("{so sb so* so*}", "size_degrees", fly_json_float(light->size_degrees),
                                             "shadows", light->casts_shadows, "position", position, "track", track));
    return object;
}

static json_t *describe_goal(const cli_job *job, size_t goal)
{
    const fly_job_result *result = &job->facts->results[goal];
    json_t *lights = json_array(), *history = job->facts->energy_count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < result->rig->light_count; i++) {
        json_array_append_new(lights, describe_light(job, goal, &result->rig->lights[i]));
    }
    for (size_t i = 0; i < job->facts->energy_count; i++) {
        json_array_append_new(history, fly_json_float(job->facts->energies[i]));
    }
    return json_pack("{so* ss so s{so so so* so*}}", "goal", fly_json_text(job->plan->goals[goal].name), "tone",
                     fly_tone_names[result->rig->tone], "lights", lights, "energy", "start",
                     fly_json_float(result->start_energy), "final", fly_json_float(result->final_energy), "history",
                     history, "on_device", isnan(result->device_energy) ? NULL : fly_json_float(result->device_energy));
}

static json_t *describe_camera(const cli_job *job, const fly_camera *camera)
{
    fly_space axes = {0};
    fly_space_face(&axes, camera, NULL);
    return json_pack("{so so so so sb}", "position", place_in_file(job, camera->position), "target",
                     place_in_file(job, camera->target), "up",
                     fly_json_vec3(fly_scene_direction_to_file(job->facts->scene, axes.up)), "fov_y_degrees",
                     fly_json_float(camera->fov_y_degrees), "orthographic", camera->orthographic);
}

static json_t *describe_layout(const cli_job *job)
{
    const fly_job_facts *facts = job->facts;
    const double metres = fly_scene_describe(facts->scene)->metres;
    json_t *views = facts->panels[0].view ? json_array() : NULL;
    for (const fly_job_panel *panel = facts->panels; views && panel < facts->panels + facts->panel_count; panel++) {
        json_array_append_new(views, json_pack("{ss so s[iiii]}", "name", panel->view, "camera",
                                               describe_camera(job, &panel->camera), "box", panel->left, panel->top,
                                               panel->width, panel->height));
    }
    json_t *bar = job->plan->request->scale_bar ? json_pack("{ss sf si}", "label", facts->scale_bar.label, "length",
                                                            facts->scale_bar.length, "pixels", facts->scale_bar.pixels)
                                                : NULL;
    return json_pack("{so* so* so* so*}", "units_per_pixel",
                     facts->units_per_pixel > 0 ? json_real(facts->units_per_pixel) : NULL, "metres_per_unit",
                     metres > 0 ? json_real(metres) : NULL, "scale_bar", bar, "views", views);
}

static json_t *describe_design(const cli_job *job)
{
    static const char *const subject_kinds[] = {"whole", "part", "room"};
    json_t *design = json_pack("{so s{ss so sf}}", "camera", describe_camera(job, &job->facts->view.camera), "subject",
                               "kind", subject_kinds[job->facts->view.geometry.subject.kind], "center",
                               place_in_file(job, job->facts->space.center), "radius",
                               job->facts->space.radius * fly_scene_describe(job->facts->scene)->unit);
    json_object_update_new(design, describe_layout(job));
    json_object_update_new(design, describe_goal(job, 0));
    json_object_set_new(design, "photometry", cli_photometry_describe(job->facts->scene, &job->facts->results[0]));
    json_object_set_new(design, "device", fly_json_text(job->facts->device ? job->facts->device : "cpu"));
    if (job->photo.image) {
        json_object_set_new(design, "example", cli_photo_describe(&job->photo));
    }
    json_t *goals = job->plan->goal_count > 1 ? json_array() : NULL;
    for (size_t i = 0; goals && i < job->plan->goal_count; i++) {
        json_array_append_new(goals, describe_goal(job, i));
    }
    json_object_update_new(design, json_pack("{so* s{sf sf sf sf}}", "goals", goals, "milliseconds", "load",
                                             job->load_milliseconds, "solve", job->facts->solve_milliseconds, "search",
                                             job->facts->search_milliseconds, "render", job->render_milliseconds));
    return design;
}

static json_t *describe_score(const fly_shape_score *shape, const fly_fidelity *fidelity)
{
    return json_pack("{so so so so so so so so so so so}", "hidden_shape", fly_json_float(shape->hidden_shape),
                     "mean_lightness", fly_json_float(shape->mean_lightness), "lost", fly_json_float(shape->lost),
                     "false_edges", fly_json_float(shape->false_edges), "blotches", fly_json_float(shape->blotches),
                     "pulse", fly_json_float(shape->pulse), "worst_frame", fly_json_float(shape->worst_frame),
                     "color_error", fly_json_float(fidelity->color_error), "lost_outline",
                     fly_json_float(fidelity->lost_outline), "burnt_outline", fly_json_float(fidelity->burnt_outline),
                     "burnt", fly_json_float(fidelity->burnt));
}

fly_result cli_write_report(const cli_job *job, const char *path, fly_error *error)
{
    g_autoptr(json_t) root = describe_model(job);
    cli_command command = job->plan->request->command;
    json_object_update_new(root, command == CLI_INFO ? describe_contents(fly_scene_describe(job->facts->scene))
                                                     : describe_design(job));
    if (command == CLI_SCORE) {
        json_object_set_new(root, "score", describe_score(&job->score, &job->fidelity));
    }
    return fly_json_write(root, path, error);
}

static void print_counts(const fly_scene_facts *facts)
{
    const size_t counts[] = {facts->triangle_count, facts->atom_count, facts->point_count};
    const char *const kinds[] = {"triangle", "atom", "point"};
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t k = 0; k < G_N_ELEMENTS(counts); k++) {
        if (counts[k] > 0) {
            g_string_append_printf(line, "%s%zu %s%s", line->len > 0 ? ", " : "", counts[k], kinds[k],
                                   counts[k] > 1 ? "s" : "");
        }
    }
    cli_say("  %s", line->str);
}

/* Places get the digits that tell apart a 100,000th of the size, however far from the origin they lie. */
static void print_extent(const fly_scene_facts *facts)
{
    const fly_double3 low = facts->low, high = facts->high, size = {high.x - low.x, high.y - low.y, high.z - low.z};
    const double far = fmax(fmax(fabs(low.x), fabs(low.y)), fabs(low.z)) / fmax(fmax(size.x, size.y), size.z);
    const int digits = 5 + (int)fmin(log10(fmax(far, 1)), 10);
    g_autofree char *unit = cli_unit_name(facts->metres);
    cli_say("  size    %.4g x %.4g x %.4g %s", size.x, size.y, size.z, unit);
    cli_say("  bounds  %.*g, %.*g, %.*g  to  %.*g, %.*g, %.*g", digits, low.x, digits, low.y, digits, low.z, digits,
            high.x, digits, high.y, digits, high.z);
}

static const char *kind_of_part(const fly_contents *contents, const char *name)
{
    for (size_t i = 0; contents && i < contents->part_count; i++) {
        const fly_part_kind kind = contents->parts[i].kind;
        if ((kind == FLY_PART_CHAIN || kind == FLY_PART_LIGAND) && strcmp(contents->parts[i].name, name) == 0) {
            return kind == FLY_PART_CHAIN ? "chain" : "ligand";
        }
    }
    return "name";
}

static void print_contents(const fly_scene *scene)
{
    const fly_scene_facts *facts = fly_scene_describe(scene);
    print_counts(facts);
    print_extent(facts);
    if (!isnan(facts->iso_level)) {
        cli_say("  iso     %g", (double)facts->iso_level);
    }
    if (!isnan(facts->value_range[0])) {
        cli_say("  range   %g to %g", facts->value_range[0], facts->value_range[1]);
    }
    for (const fly_label_facts *label = facts->labels; label < facts->labels + facts->label_count; label++) {
        cli_say("  label   %g: %s (%zu voxels)", label->value, label->name, label->voxel_count);
    }
    fly_contents *contents = facts->atom_count > 0 ? fly_contents_create(scene) : NULL;
    for (const char *const *name = facts->names; facts->label_count == 0 && *name; name++) {
        cli_say("  %-7s %s", kind_of_part(contents, *name), *name);
    }
    fly_contents_destroy(contents);
    for (const char *const *field = facts->fields; *field; field++) {
        cli_say("  field   %s", *field);
    }
    for (const char *const *variant = facts->variants; *variant; variant++) {
        cli_say("  variant %s", *variant);
    }
    for (const char *const *assembly = facts->assemblies; *assembly; assembly++) {
        cli_say("  assembly %s", *assembly);
    }
    for (size_t i = 0; i < facts->clip_count; i++) {
        cli_say("  clip    %s (%.2f s)", facts->clips[i].name, (double)facts->clips[i].seconds);
    }
    if (facts->camera_count > 0 || facts->lights) {
        cli_say("  %zu cameras, %zu lights", facts->camera_count, facts->lights ? facts->lights->light_count : 0);
    }
}

static void print_light(const cli_job *job, const fly_light *light, const char *name)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const bool is_card = light->type == FLY_LIGHT_AREA && light->area == FLY_CARD;
    g_string_printf(line, "  %-8s %-9s %5.3f", name ? name : fly_role_names[light->role],
                    is_card ? "opacity" : "intensity", (double)(is_card ? light->opacity : light->intensity));
    if (light->type != FLY_LIGHT_AMBIENT) {
        fly_vec3 direction = fly_unit(fly_light_place(light, &job->facts->space, 0.0f).position);
        g_string_append_printf(
            line, "  azimuth %4ld  elevation %3ld  %s%s", lrintf(fly_degrees(atan2f(direction.x, direction.z))),
            lrintf(fly_degrees(asinf(fly_clampf(direction.y, -1.0f, 1.0f)))),
            light->type == FLY_LIGHT_AREA ? fly_area_names[light->area] : fly_light_type_names[light->type],
            light->path.count > 0 ? ", at the start of its path" : "");
    }
    if (light->panorama) {
        g_string_append_printf(line, "  the panorama, turned %.0f degrees", (double)light->roll_degrees);
    }
    cli_say("%s", line->str);
}

static void print_result(const cli_job *job, size_t goal)
{
    const cli_request *request = job->plan->request;
    const fly_job_result *result = &job->facts->results[goal];
    const char *name = job->plan->goals[goal].name;
    if (result->photometry) {
        cli_photometry_print(job->facts->scene, result);
    }
    for (size_t i = 0; request->command != CLI_SCORE && !result->photometry && i < result->rig->light_count; i++) {
        print_light(job, &result->rig->lights[i], name_of(result, &result->rig->lights[i]));
    }
    const fly_local_lights *local = result->rig->local;
    if (local) {
        cli_say("  local    %d lights, weighted on a lattice of %d x %d x %d", FLY_LOCAL_LIGHTS, local->size[0],
                local->size[1], local->size[2]);
    }
    if (request->rig || job->plan->goal_count > 1) {
        cli_say("  energy   %.4f (%s)", (double)result->final_energy, name);
    } else if (result->start_energy < result->final_energy) { /* the start broke the goal's limits */
        cli_say("  energy   %.4f (%s, solved in %.1f ms)", (double)result->final_energy, name,
                job->facts->solve_milliseconds);
    } else {
        cli_say("  energy   %.4f, from %.4f (%s, solved in %.1f ms)", (double)result->final_energy,
                (double)result->start_energy, name, job->facts->solve_milliseconds);
    }
}

void cli_print_summary(const cli_job *job)
{
    const cli_request *request = job->plan->request;
    const char *variant = variant_of(job);
    cli_say("%s%s%s", cli_model_label(job->model), variant ? ", variant " : "", variant ? variant : "");
    if (request->command == CLI_INFO) {
        print_contents(job->facts->scene);
        return;
    }
    for (size_t goal = 0; goal < job->plan->goal_count; goal++) {
        print_result(job, goal);
    }
    if (request->command == CLI_SCORE) {
        cli_say("  picture  %.1f%% hidden shape, mean L* %.1f, %.1f%% lost, %.1f%% false edges, %.1f%% blotches",
                100.0 * job->score.hidden_shape, (double)job->score.mean_lightness, 100.0 * job->score.lost,
                100.0 * job->score.false_edges, 100.0 * job->score.blotches);
        if (fly_rig_moves(job->facts->results[0].rig)) {
            cli_say("           a pulse of %.1f L*; the worst frame hides %.1f%%", (double)job->score.pulse,
                    100.0 * job->score.worst_frame);
        }
        cli_say("           colour error %.1f, %.1f%% burnt; of the outline, %.1f%% lost and %.1f%% burnt",
                (double)job->fidelity.color_error, 100.0 * job->fidelity.burnt, 100.0 * job->fidelity.lost_outline,
                100.0 * job->fidelity.burnt_outline);
    }
}
