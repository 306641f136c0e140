/* Which commands take an option is in options.c. The rules here are for the rest: the other options, the outputs and
 * the models. A value that asks for what happens anyway, such as --tail 0 for a still light, is no error. */
#include "cli/effects.h"

#include "cli/parse.h"
#include "cli/units.h"
#include "firefly/studio/inspect.h"

#include <string.h>

#define KIND(kind) (1u << (kind))
#define PICTURES (KIND(FLY_JSON) - 1)
#define GLTFS (KIND(FLY_GLB) | KIND(FLY_GLTF))
#define EXPORTS (GLTFS | KIND(FLY_HDR) | KIND(FLY_PML))

/* `names` have no effect if `is_idle`. They are separated by blanks. */
typedef struct rule {
    const char *names;
    bool is_idle;
    const char *reason;
} rule;

/* What a run makes, and what moves in it. */
typedef struct run_facts {
    unsigned kinds; /* of its outputs */
    bool has_numbered_frames, has_loop_output;
    bool key_moves, anything_moves;
    bool keeps_rig; /* a saved rig is applied, and not for its score */
} run_facts;

static void add_output(run_facts *run, const char *name)
{
    fly_file_kind kind;
    if (name && fly_file_kind_of(name, &kind, NULL) == FLY_OK) {
        run->kinds |= KIND(kind);
        run->has_numbered_frames |= strstr(name, "{frame}") != NULL;
    }
}

static run_facts describe_run(const cli_request *request, fly_motion motion)
{
    run_facts run = {.key_moves = motion == FLY_MOVING, .keeps_rig = request->rig && request->command != CLI_SCORE};
    run.anything_moves =
        run.key_moves || cli_moves_camera(request) || (request->animation && !request->animation_time.is_given);
    run.kinds = request->command == CLI_VIEW ? KIND(FLY_PNG) : 0; /* its window is a picture */
    add_output(&run, request->side_by_side);
    for (char **output = request->outputs; output && *output; output++) {
        add_output(&run, *output);
    }
    run.has_loop_output =
        run.has_numbered_frames || run.kinds & (KIND(FLY_MP4) | KIND(FLY_GIF) | KIND(FLY_WEBP) | GLTFS | KIND(FLY_PML));
    return run;
}

static bool has_frames(const cli_request *request, const run_facts *run)
{
    const bool has_track = request->report || (request->tail.values.x > 0 && run->kinds & PICTURES);
    return (request->command == CLI_STAGE && !cli_wants_only_plan(request)) || run->kinds & KIND(FLY_MP4) ||
           (run->has_numbered_frames && request->frames.is_given) || (run->anything_moves && run->has_loop_output) ||
           (run->key_moves && has_track);
}

static bool paints_all(const cli_request *request)
{
    bool has_unnamed = false;
    for (char **color = request->colors; color && *color; color++) {
        has_unnamed |= !strchr(*color, '=');
    }
    return has_unnamed;
}

static char *find_idle_by_name(const cli_request *request, const run_facts *run, fly_error *error)
{
    const bool is_stage = request->command == CLI_STAGE, draws = run->kinds & PICTURES;
    const bool is_timed = has_frames(request, run), saves_loop = run->anything_moves && run->kinds & KIND(FLY_JSON);
    const bool is_placed = request->camera_position.is_given,
               is_aimed = is_placed || request->camera_direction.is_given;
    const bool takes_file_camera = cli_number(request->camera_index, -1) >= 0;
    const bool tool_counts =
        run->kinds & GLTFS || !(run->kinds & EXPORTS) || (run->kinds & KIND(FLY_HDR) && !request->tone);
    const bool ignores_background = is_stage || (run->keeps_rig && !request->report); /* else the energy reads it */
    const unsigned printable =
        KIND(FLY_PNG) | KIND(FLY_JPEG) | KIND(FLY_TIFF) | (run->anything_moves ? 0 : KIND(FLY_WEBP));
    const rule rules[] = {
        {"pin exact iterations seed scene-lights environment plot", request->rig,
         "--rig applies a rig as it is, with no search"},
        {"goal energy match", run->keeps_rig,
         "--rig applies a rig as it is; firefly score gives its energy for a goal"},
        {"spot", run->keeps_rig && !(run->kinds & EXPORTS) && !request->tool,
         "--rig applies a rig as it is, with no search"},
        {"seed", cli_number(request->iterations, 1) == 0, "--iterations 0 makes no search"},
        {"method blend photo-mask photo-box", request->command != CLI_ANALYZE && !request->match,
         "it needs --match PHOTO"},
        {"environment", run->kinds & (GLTFS | KIND(FLY_PML)) || (request->tool && !(run->kinds & KIND(FLY_HDR))),
         "glTF and PyMOL take no panorama; write an hdr"},
        {"for", !tool_counts, "it is for a glb or gltf output, or for the tone curve of an hdr"},

        {"color texture-base-color texture-normal", request->clay, "--clay makes everything matte white"},
        {"texture-base-color", paints_all(request), "--color with no name paints over it"},
        {"together", !request->operands || !request->operands[1], "it needs several files"},
        {"within", !request->focus, "it needs --focus"},

        {"camera-direction", is_placed && request->camera_focal_point.is_given,
         "the camera's position and focal point settle it"},
        {"camera-index", takes_file_camera && is_aimed,
         "--camera-position and --camera-direction set the file's cameras aside"},
        {"camera-view-angle", request->views || request->same_scale,
         "the view is orthographic, and fitted to the subject"},
        {"units", !request->scale_bar && !request->report && !(request->same_scale && cli_is_batch(request)),
         "it is for --scale-bar, --report, or --same-scale in a batch"},
        {"camera-focal-point", takes_file_camera, "the camera of --camera-index has its own"},

        {"bit-depth",
         !(run->kinds & (cli_number(request->bit_depth, 8) == 8 ? PICTURES : KIND(FLY_PNG) | KIND(FLY_TIFF))),
         "no output is a png or tif"},
        {"dpi", !(run->kinds & printable), "no output is a png, jpg, tif or still webp"},
        {"no-background", !draws && (ignores_background || request->background_color),
         "no output is a picture or a film"},
        {"background-color", !draws && ignores_background, "no output is a picture or a film"},
        {"floor", !draws && g_strcmp0(request->floor, "none") != 0, "no output is a picture or a film"},
        {"set exposure for", cli_wants_only_plan(request), "a plan shows no lighting"},
        {"device", is_stage && !draws && g_strcmp0(request->device, "cpu") != 0, "no output is a picture or a film"},
        {"tail", request->tail.values.x > 0 && !(run->key_moves && draws), "no picture shows a moving light"},
        {"legend outline depth-cue scale-bar", !draws, "no output is a picture or a film"},
        {"path-map", !(run->key_moves && draws), "no picture shows a moving light"},
        {"orbit rock", cli_moves_camera(request) && !run->has_loop_output && !run->key_moves, "no output holds a loop"},
        {"duration frames", !is_timed && !saves_loop, "no output holds a loop, or nothing moves"},
        {"frame-rate", !is_timed && !(saves_loop && request->frames.is_given),
         "no output has frames, or nothing moves"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_auto(GStrv) names = rules[i].is_idle ? g_strsplit(rules[i].names, " ", -1) : NULL;
        for (char **name = names; name && *name; name++) {
            if (cli_is_given(request, *name)) {
                fly_error_set(error, FLY_ERROR_ARGUMENT, "--%s has no effect: %s", *name, rules[i].reason);
                return g_strdup(*name);
            }
        }
    }
    return NULL;
}

static bool is_among(const char *name, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    return g_strv_contains((const char *const *)list, name);
}

/* The viewer switches between still and moving lights, and between goals. */
static const char *why_setting_is_idle(const cli_request *request, const run_facts *run, const char *name)
{
    const bool is_fixed = request->command != CLI_VIEW;
    const rule rules[] = {
        {name, run->keeps_rig && strcmp(name, "exposure") != 0, "--rig applies a rig as it is, with no search"},
        {"sweep bend control-points path-samples speed-range start-cone steady-brightness hollow-light",
         is_fixed && !run->key_moves, "it is for a moving light"},
        {"off-axis directional local-effect local-cells local-steps", is_fixed && run->key_moves,
         "it is for a still light"},
        {"example-blend example-color", is_fixed && !request->match, "it needs --match PHOTO"},
        {"floor-shadow", request->floor, "--floor overrules it"},
        {"iterations", request->iterations.is_given, "--iterations overrules it"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i].is_idle && is_among(name, rules[i].names)) {
            return rules[i].reason;
        }
    }
    return NULL;
}

static char *find_idle_setting(const cli_request *request, const run_facts *run, fly_error *error)
{
    for (char **setting = request->command == CLI_STAGE ? NULL : request->settings; setting && *setting; setting++) {
        char name[128];
        for (const char *text = *setting; fly_next_setting_name(&text, name, sizeof name);) {
            const char *reason = why_setting_is_idle(request, run, name);
            if (reason) {
                fly_error_set(error, FLY_ERROR_ARGUMENT, "--set %s has no effect: %s", name, reason);
                return g_strconcat("set=", name, NULL);
            }
        }
    }
    return NULL;
}

char *cli_find_idle_option(const cli_request *request, fly_motion motion, fly_error *error)
{
    const run_facts run = describe_run(request, motion);
    char *idle = find_idle_by_name(request, &run, error);
    return idle ? idle : find_idle_setting(request, &run, error);
}

static bool is_volume(const fly_scene_facts *facts)
{
    return !isnan(facts->iso_level) || facts->label_count > 0;
}

static bool has_labels(const fly_scene_facts *facts)
{
    return facts->label_count > 0;
}

static bool is_molecule(const fly_scene_facts *facts)
{
    return facts->atom_count > 0;
}

static bool has_assemblies(const fly_scene_facts *facts)
{
    return facts->assemblies[0];
}

static bool has_scales(const fly_scene_facts *facts)
{
    return facts->scale_count > 0;
}

static bool takes_units(const fly_scene_facts *facts)
{
    return facts->takes_units;
}

static bool knows_unit(const fly_scene_facts *facts)
{
    return facts->metres > 0;
}

static bool has_variants(const fly_scene_facts *facts)
{
    return facts->variants[0];
}

static bool has_lights(const fly_scene_facts *facts)
{
    return facts->lights != NULL;
}

static bool has_camera(const fly_scene_facts *facts)
{
    return facts->camera_count > 0;
}

static bool keeps_lights(const cli_request *request)
{
    return strcmp(request->scene_lights, "keep") == 0;
}

static bool blends_lights(const cli_request *request)
{
    return request->blend.values.x < 1;
}

/* A camera that is fitted to the subject shows the same at any angle, if it has no perspective. */
static bool is_fitted_orthographic(const cli_request *request)
{
    return (request->camera_orthographic || request->scale_bar) && !request->camera_position.is_given;
}

static const struct {
    const char *name;
    bool (*applies)(const cli_request *request); /* NULL if the rule always does */
    bool (*has_effect)(const fly_scene_facts *facts);
    const char *needed; /* what a model must be; NULL for --units, whose message names the file's */
} model_rules[] = {
    {"iso", NULL, is_volume, "a volume"},
    {"label", NULL, has_labels, "a label map"},
    {"representation", NULL, is_molecule, "a molecule"},
    {"molecule", NULL, is_molecule, "a molecule"},
    {"assembly", NULL, has_assemblies, "a molecule with assemblies"},
    {"legend", NULL, has_scales, "coloured by a value, an element or a chain's name, as with --color height"},
    {"units", NULL, takes_units, NULL},
    {"scale-bar", NULL, knows_unit, "in a known unit; name it with --units"},
    {"variant", NULL, has_variants, "a glTF with material variants"},
    {"scene-lights", keeps_lights, has_lights, "a file with lights of its own"},
    {"blend", blends_lights, has_lights, "a file with lights of its own"},
    {"camera-view-angle", is_fitted_orthographic, has_camera, "seen by a camera with perspective or a position"},
};

unsigned cli_model_options(const cli_request *request)
{
    unsigned options = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(model_rules); i++) {
        const bool applies =
            cli_is_given(request, model_rules[i].name) && (!model_rules[i].applies || model_rules[i].applies(request));
        options |= (unsigned)applies << i;
    }
    return options;
}

unsigned cli_options_unused_by(const fly_scene_facts *facts)
{
    unsigned options = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(model_rules); i++) {
        options |= (unsigned)!model_rules[i].has_effect(facts) << i;
    }
    return options;
}

const char *cli_model_option_name(int bit)
{
    return model_rules[bit].name;
}

void cli_refuse_unused_options(unsigned options, bool is_batch, double metres, fly_error *error)
{
    const int first = g_bit_nth_lsf(options, -1);
    const char *needed = model_rules[first].needed;
    g_autofree char *unit = cli_unit_name(metres);
    g_autofree char *reason =
        needed     ? g_strconcat(is_batch ? "none of the models is " : "the model is not ", needed, NULL)
        : is_batch ? g_strdup("each file states its own unit; --units FILE=UNIT overrules one")
                   : g_strdup_printf("the file says that it is in %s; a length, such as 1mm, overrules that", unit);
    fly_error_set(error, FLY_ERROR_ARGUMENT, "--%s has no effect: %s", model_rules[first].name, reason);
}
