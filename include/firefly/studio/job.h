/* One model, from its file to pictures, films and exports: load -> compose -> frame -> solve -> render -> export.
 *
 *     fly_job *job = fly_job_load("bunny.ply", NULL, &error);
 *     fly_job_write(job, "bunny.png", &error);
 *     fly_job_destroy(job);
 *
 * fly_job_write runs whichever steps are still missing; the calls after it run them one by one. One thread at a time
 * may use a job, and callbacks are called on that thread. Nothing is printed. */
#ifndef FIREFLY_STUDIO_JOB_H
#define FIREFLY_STUDIO_JOB_H

#include "firefly/director.h"
#include "firefly/fixtures.h"
#include "firefly/studio/camera.h"
#include "firefly/studio/export.h"
#include "firefly/studio/sheet.h"

#define FLY_DEFAULT_BACKGROUND "#1f2126"

typedef enum fly_job_step { FLY_JOB_IDLE, FLY_JOB_SEARCHING, FLY_JOB_FOLLOWING, FLY_JOB_DRAWING } fly_job_step;

typedef void fly_message_function(void *user, const char *message);

/* The structs that it points to are copied, and may be NULL for the defaults. What those point to must outlive the job.
 */
typedef struct fly_job_options {
    size_t struct_size; /* set by fly_default_job_options, so that fields can be added */
    const fly_scene_options *scene;
    const fly_view_options *view;     /* an aspect of 0 is the picture's. The camera orbits or rocks as it says */
    const fly_solver_options *solver; /* for its seed, iterations, pins and `exact` */

    const char *goal; /* of the catalogue; NULL for the first */
    fly_motion motion;
    int tone;                /* a fly_tone; if negative, the export's, or else the given rig's, or else the scene's */
    bool keeps_scene_lights; /* the file's own lights join the rig */
    const fly_host *tool;    /* that will read a glTF or an environment; NULL for three.js */

    fly_picture_format format;
    /* Linear. If NULL, FLY_DEFAULT_BACKGROUND, or white for a subject with a dark outline; or with alpha, unknown to
     * the solver. */
    const fly_vec3 *background;

    /* Of one loop. Any two give the third, and 0 leaves one open. */
    int frame_count;
    double frame_rate, duration;
    double tail_frames; /* behind a moving key's marker. 0 hides the marker; negative is a fifth of the loop */
    bool holds_pose;    /* the clip stays at the scene options' `time`, and does not play */

    int thread_count;      /* 0 for one for each core */
    bool uses_gpu;         /* score candidates and draw through OpenGL */
    bool records_energies; /* score every iteration with exact rays, for fly_job_facts */

    /* All optional. A warning says that something is wrong; a note, what was inferred or left out. `progress` has a
     * share from 0 to 1, and is called with FLY_JOB_IDLE when a step ends. */
    fly_message_function *warn, *note;
    void (*progress)(void *user, fly_job_step step, double share);
    void *user;

    bool draws_path_map;     /* in a corner, with a moving key's place on its path */
    const char *environment; /* an hdr or exr file, which fly_job_load reads for the solver's `panorama` */
    bool draws_legend;       /* along the foot, if anything is coloured by value */

    bool draws_outline, draws_depth_cue;
    double dpi; /* for pictures' files, and for lettering that can be read in print; or 0 */

    /* Either makes the view orthographic. A bar needs a scene that knows its unit. */
    bool draws_scale_bar;
    bool same_scale;     /* whatever the view */
    double frame_radius; /* with that, one scale for several jobs: the greatest of their fly_job_frame_radius */

    bool is_one_of_a_set; /* whose pictures must match, so the default background does not depend on the subject */
} fly_job_options;

static inline fly_job_options fly_default_job_options(void)
{
#ifdef __cplusplus
    fly_job_options options = {};
#else
    fly_job_options options = {0};
#endif
    options.struct_size = sizeof options;
    options.tone = -1;
    options.format.width = 1280;
    options.format.height = 960;
    options.tail_frames = -1;
    return options;
}

typedef struct fly_job fly_job;

/* Reads the model and composes its scene, as fly_scene_load does. `options` may be NULL. Only this call's errors name
 * the model. */
FLY_API fly_job *fly_job_load(const char *path, const fly_job_options *options, fly_error *error);
FLY_API void fly_job_destroy(fly_job *job);

/* Writes a picture, a film (mp4, or gif and webp if anything moves), a rig or an export, as the extension says. It
 * solves first, unless the job has lights that suit. Ignore SIGPIPE while it writes a film. */
FLY_API fly_result fly_job_write(fly_job *job, const char *path, fly_error *error);

/* Takes other options for the same scene, without reading it again; their `scene`, `goal`, `motion` and `thread_count`
 * are not used. The goals and any given rig stay, and the job must be framed and solved anew. On failure nothing has
 * changed. */
FLY_API fly_result fly_job_set_options(fly_job *job, const fly_job_options *options, fly_error *error);

/* What to solve for. Both calls copy their arguments, and drop what has been solved. */

typedef struct fly_job_goal {
    const char *name;
    const fly_goal *goal;
    bool is_match; /* of a photo: it leans towards the file's own lights */
} fly_job_goal;

/* Each of several goals gets a rig, and a cell of the picture; set those before framing. */
FLY_API fly_result fly_job_set_goals(fly_job *job, const fly_job_goal *goals, size_t count, fly_error *error);

/* A rig to use in place of a search, or NULL. The first goal scores it, and adds its `exposure`. */
FLY_API void fly_job_set_rig(fly_job *job, const fly_rig *rig);

/* The steps. */

/* Half the side of a frame that holds the subject from every direction: in metres, or if the file's unit is unknown,
 * in that. It needs no step but the load. */
FLY_API double fly_job_frame_radius(const fly_job *job);

/* Builds the rays' BVH and chooses the camera, once. FLY_ERROR_DEVICE means that `uses_gpu` cannot be met. */
FLY_API fly_result fly_job_frame(fly_job *job, fly_error *error);

/* Frames if need be, and designs a rig for each goal, within the limits of `host` unless that is NULL. For a film or a
 * host, the lights also adapt over the loop to an orbit or a clip. */
FLY_API fly_result fly_job_solve(fly_job *job, const fly_host *host, bool is_for_film, fly_error *error);

/* Takes a rig's local lights out of it, with a note, unless they were made for this subject. A solve does so for a
 * given rig. */
FLY_API fly_result fly_job_check_local_lights(fly_job *job, fly_rig *rig, fly_error *error);

/* Takes the frames from `first_frame`, which is 0 or -FLY_GIF_PALETTE_FRAMES, to below `frame_count`. A picture holds
 * until `add` returns. */
typedef struct fly_frame_sink {
    int first_frame, frame_count;
    fly_result (*add)(void *user, const fly_picture *picture, int frame, fly_error *error);
    void *user;
} fly_frame_sink;

/* These three fail unless the job is solved. */
FLY_API fly_result fly_job_render(fly_job *job, const fly_frame_sink *sink, fly_error *error);
FLY_API fly_result fly_job_score(fly_job *job, fly_shape_score *score, fly_fidelity *fidelity, fly_error *error);

/* Solve for the kind's host first. There is one path; or for FLY_HDR, one for each of as many moments of the loop. */
FLY_API fly_result fly_job_export(fly_job *job, fly_file_kind kind, const char *const *paths, int path_count,
                                  fly_error *error);

/* The host whose limits a kind of file has, or NULL if it is no export. `tool` is as in the options. */
FLY_API const fly_host *fly_export_host(fly_file_kind kind, const fly_host *tool);

/* fly_gltf_write, with a note for each file that it embeds and one that gives its `limits`. `note` may be NULL. */
FLY_API fly_result fly_gltf_write_with_notes(fly_gltf *gltf, const char *path, fly_file_kind kind, const char *limits,
                                             fly_message_function *note, void *user, fly_error *error);

/* Results. */

typedef struct fly_timing {
    int frame_count;
    double frame_rate, duration;
} fly_timing;

/* Any two give the third. For those that are 0, the rate is 30 and the duration is `default_duration`. */
FLY_API fly_timing fly_timing_complete(fly_timing given, double default_duration);

/* From 0 to 1 over the loop. The frames below 0, for a GIF's palette, lie all over it. */
static inline double fly_frame_phase(fly_timing timing, int frame)
{
    return frame < 0 ? 1 + (double)frame / FLY_GIF_PALETTE_FRAMES : (double)frame / timing.frame_count;
}

/* GIF and WebP hold a still picture if nothing moves. */
static inline bool fly_is_film(fly_file_kind kind, bool moves)
{
    return kind == FLY_MP4 || (moves && (kind == FLY_GIF || kind == FLY_WEBP));
}

typedef struct fly_job_result {
    const fly_rig *rig;
    float start_energy, final_energy; /* with exact rays */
    float device_energy;              /* the final one as the GPU sees it, or NAN */
    const fly_photometry *photometry; /* NULL unless the goal has fixtures */
    /* The goal's names for the rig's first lights, as its settings take them, ended by NULL. NULL for a given rig. */
    const char *const *light_names;
} fly_job_result;

/* One view, and its pixels in the picture; or on a sheet of goals, those of the first cell. */
typedef struct fly_job_panel {
    const char *view; /* its name, or NULL */
    fly_camera camera;
    int left, top, width, height;
} fly_job_panel;

typedef struct fly_job_facts {
    const fly_scene *scene;
    fly_timing timing;
    bool changes_view; /* the camera orbits or rocks, or a clip plays */

    /* Once framed. */
    fly_view view;
    fly_workers workers;
    const char *device; /* the GPU's name, or NULL */

    /* Once solved. */
    const fly_host *host;
    fly_space space;
    bool moves; /* the view or a light */
    size_t result_count;
    const fly_job_result *results; /* for each goal */
    size_t energy_count;
    const float *energies; /* if recorded: the last goal's, at the start and after each iteration */
    double solve_milliseconds, search_milliseconds; /* with and without the preparation */

    /* Once framed. */
    size_t panel_count; /* above 1 for a plate. The first is `view` */
    const fly_job_panel *panels;
    double units_per_pixel;  /* the file's; 0 in perspective */
    fly_scale_bar scale_bar; /* if one is drawn */
} fly_job_facts;

/* They belong to the job, which keeps them up to date. */
FLY_API const fly_job_facts *fly_job_describe(const fly_job *job);

/* A solved goal's lights and camera, at a phase from 0 to below 1. Free its rig with fly_rig_destroy. */
FLY_API fly_export_frame fly_job_lights_at(const fly_job *job, size_t goal, double phase);

/* Those lights may be in another order than the result's. This finds the light of `rig` that has the role of light
 * `index` of `other`, and as many of that role before it; or NULL. */
FLY_API const fly_light *fly_rig_counterpart(const fly_rig *rig, const fly_rig *other, size_t index);

/* For a client with a camera and a clock of its own. The job must be framed, and outlive any solver or director that
 * is given its options. */

/* Sets all that depends on the scene: tone curve, background, workers, the file's lights, and rays where needed. */
FLY_API fly_result fly_job_solver_options(fly_job *job, fly_solver_options *options, fly_error *error);

/* Gives a director the first goal with options from the call above. It counts kept lights once the job is solved. */
FLY_API fly_result fly_job_configure_director(fly_job *job, fly_director *director, const fly_solver_options *options,
                                              fly_error *error);

/* Moves the clip, while no search is running. Geometry taken earlier becomes invalid. */
FLY_API fly_result fly_job_pose(fly_job *job, float seconds, fly_error *error);

/* Of the present pose. The tracer belongs to the job, and holds until the next pose. */
FLY_API fly_geometry fly_job_geometry(const fly_job *job);
FLY_API fly_tracer *fly_job_tracer(fly_job *job, fly_error *error);

#endif
