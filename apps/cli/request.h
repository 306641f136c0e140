/* What the command line asks for. */
#ifndef FLY_CLI_REQUEST_H
#define FLY_CLI_REQUEST_H

#include "firefly/error.h"
#include "firefly/firefly.h"
#include "firefly/studio/files.h"
#include "firefly/vec.h"

#include <glib.h>

enum { EXIT_USAGE = 2 };

typedef enum cli_command {
    CLI_LIGHT,
    CLI_FLY,
    CLI_VIEW,
    CLI_STAGE,
    CLI_ANALYZE,
    CLI_SCORE,
    CLI_INFO,
    CLI_GOALS,
    CLI_COMMAND_COUNT
} cli_command;

/* Up to three numbers. */
typedef struct cli_numbers {
    bool is_given;
    fly_double3 values;
} cli_numbers;

/* Plain values: each is its type's zero, or NULL, until given. Lists end with NULL. */
typedef struct cli_request {
    cli_command command;
    char **operands;
    bool help, version;
    char **overruled; /* the names of options that take one text, and were given another */

    char **outputs;
    const char *report, *plot, *plan_view, *side_by_side, *tool;

    const char *goal, *energy, *rig, *tone, *scene_lights, *environment;
    char **settings, **pins;
    const char *match, *method, *photo_mask, *photo_box;
    cli_numbers blend, exposure;
    cli_numbers seed, iterations, threads;
    bool exact;
    const char *device;

    const char *up, *base_color_texture, *normal_texture, *assembly, *molecule, *animation;
    char **focus, **hide, **colors, **representations, **variants;
    cli_numbers within, spot, animation_time;
    char **levels, **labels, **opacities;
    const char *cut;
    bool together;
    bool clay, keep_all;

    cli_numbers resolution, camera_position, camera_focal_point, camera_view_up, camera_direction;
    cli_numbers camera_view_angle, camera_azimuth, camera_elevation, camera_zoom, camera_index;
    cli_numbers camera_roll;
    char **views, **units;
    bool same_scale, scale_bar, outline, depth_cue;
    bool camera_orthographic, no_background;
    const char *floor, *background_color;
    cli_numbers dpi, bit_depth;

    cli_numbers duration, frame_rate, frames, tail, rock;
    bool orbit, path_map, legend;
} cli_request;

/* One turn of a batch. */
typedef struct cli_task {
    const char *model;   /* NULL for the generated subject */
    const char *variant; /* or NULL */
} cli_task;

/* A stage is then not played, and needs no camera. */
static inline bool cli_wants_only_plan(const cli_request *request)
{
    return request->plan_view && !request->outputs && !request->side_by_side && !request->report;
}

static inline double cli_number(cli_numbers number, double fallback)
{
    return number.is_given ? number.values.x : fallback;
}

static inline bool cli_is_batch(const cli_request *request)
{
    return request->operands && request->operands[1] && !request->together;
}

static inline bool cli_wants_all_variants(const cli_request *request)
{
    return request->variants && !request->variants[1] && g_str_equal(request->variants[0], "all");
}

static inline bool cli_has_several_variants(const cli_request *request)
{
    return cli_wants_all_variants(request) || (request->variants && request->variants[1]);
}

static inline bool cli_moves_camera(const cli_request *request)
{
    return request->orbit || request->rock.values.x > 0;
}

#endif
