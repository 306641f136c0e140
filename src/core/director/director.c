/* Decides when to search, and takes in what is found. All of this runs on the host's thread. */
#include "core/base/error.h"
#include "core/base/options.h"
#include "core/director/job_runner.h"
#include "core/director/output.h"
#include "core/surface/space.h"

#include <stdlib.h>

#define CUT_SECONDS 0.25      /* a result that comes so soon after a cut is part of it */
#define SEARCHES_PER_BLEND 12 /* at most. The mixer has a few more places, for urgent ones */

enum { SNAPSHOTS = 3 }; /* the newest, the search's, and one to write */

/* How soon a search is needed. */
typedef enum need {
    NO_SEARCH,
    THOROUGH_SEARCH, /* all is still, but the last one was hurried */
    ROUTINE_SEARCH,  /* something has moved */
    URGENT_SEARCH,   /* a new goal or subject, or a cut */
} need;

struct fly_director {
    fly_director_options options;
    fly_mixer mixer;
    fly_lighting lighting;
    fly_job_runner *job_runner;
    fly_error search_error;

    fly_view_state view, searched_view;
    fly_vec3 spin; /* of the camera, between the last two searches */
    double seconds, phase, cut_seconds, sent_seconds;
    bool has_started, has_found, is_awaiting, is_cancelled;
    need need;

    fly_snapshot snapshots[SNAPSHOTS];
    const fly_snapshot *scene;
    fly_goal *spare_goal; /* the next, or else the last: swapped with the search's, so that an update frees nothing */
    bool has_next_goal, is_scene_new;
    fly_solver_options solver_options;
    size_t lamp_count;
    fly_placed_light lamps[FLY_MAX_LAMPS];
};

static void ask_for(fly_director *director, need wanted)
{
    director->need = wanted > director->need ? wanted : director->need;
}

static void add_opening_sampled_rig(fly_director *director)
{
    const fly_director_options *options = &director->options;
    fly_light lights[] = {
        {.role = FLY_KEY, .position = {-0.45f, 0.5f, 0.75f}, .intensity = 0.7f, .size_degrees = 10.0f},
        {.role = FLY_FILL, .position = {0.0f, 0.0f, 1.0f}, .intensity = 0.15f, .size_degrees = 10.0f},
        {.role = FLY_AMBIENT, .type = FLY_LIGHT_AMBIENT, .intensity = 0.05f},
    };
    lights[0].casts_shadows = options->most_shadows != 0;
    lights[0].color = lights[1].color = lights[2].color = fly_splat(1.0f);
    fly_rig rig = {.light_count = (size_t)(options->most_lights < 0 ? 3 : fly_mini(options->most_lights, 3)),
                   .lights = lights};
    fly_sampled_rig *sampled_rig = &director->job_runner->search_job.sampled_rig;
    fly_sample_rig(sampled_rig, &rig, NULL);
    fly_mixer_add(&director->mixer, sampled_rig, 0.0);
}

static fly_result check_options(const fly_director_options *options, fly_error *error)
{
    if (!(options->loop_seconds > 0.0f && options->blend_seconds >= 0.0f &&
          isfinite(options->loop_seconds + options->blend_seconds))) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the loop must take over 0 seconds, and the blend 0 or more");
    }
    if (options->most_lights == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "most_lights must allow one light, or be negative for no cap");
    }
    return options->cpu_share > 0.0f ? FLY_OK : fly_fail(error, FLY_ERROR_ARGUMENT, "cpu_share must be above 0");
}

fly_director *fly_director_create(const fly_director_options *options, fly_error *error)
{
    fly_director_options taken = fly_default_director_options();
    fly_options_overlay(&taken, sizeof taken, options);
    if (check_options(&taken, error) != FLY_OK) {
        return NULL;
    }
    fly_director *director = calloc(1, sizeof *director);
    if (!director) {
        fly_no_memory(error);
        return NULL;
    }
    director->options = taken;
    director->sent_seconds = -INFINITY;
    fly_goal *goal = fly_goal_create(fly_catalogue_at(0), FLY_MOVING, error);
    bool has_goal = goal && fly_director_set_goal(director, goal, NULL, error) == FLY_OK;
    fly_goal_destroy(goal);
    director->job_runner = has_goal ? fly_job_runner_create(&taken, error) : NULL;
    if (!director->job_runner) {
        fly_director_destroy(director);
        return NULL;
    }
    add_opening_sampled_rig(director);
    return director;
}

void fly_director_destroy(fly_director *director)
{
    if (director) {
        fly_job_runner_destroy(director->job_runner);
        fly_goal_destroy(director->spare_goal);
        for (int i = 0; i < SNAPSHOTS; i++) {
            free(director->snapshots[i].bytes);
        }
        free(director);
    }
}

static void keep_time(fly_director *director, const fly_moment *now, float step, bool is_cut)
{
    director->phase = fmod(director->phase + (double)step / director->options.loop_seconds, 1.0);
    director->seconds = now->seconds;
    director->lighting.has_snapped = is_cut;
    if (is_cut) {
        director->cut_seconds = now->seconds;
        director->sent_seconds = -INFINITY;
        director->is_cancelled = director->is_awaiting;
        if (director->is_awaiting) {
            fly_job_runner_cancel(director->job_runner);
        }
        fly_mixer_snap(&director->mixer);
        ask_for(director, URGENT_SEARCH);
    }
}

/* A result for another subject is dropped. One that finds the mixer full waits. */
static void receive(fly_director *director, const fly_view_state *former)
{
    fly_search_job *search_job = &director->job_runner->search_job;
    if (!director->is_awaiting || fly_job_runner_is_busy(director->job_runner) ||
        director->mixer.count == FLY_MOST_SAMPLED_RIGS) {
        return;
    }
    director->is_awaiting = false;
    if (director->is_cancelled || search_job->view.subject != director->view.subject) {
        return;
    }
    director->lighting.search_count++;
    director->lighting.search_error = search_job->error.code == FLY_OK ? NULL : &director->search_error;
    if (search_job->error.code != FLY_OK) {
        director->search_error = search_job->error;
        return;
    }
    search_job->sampled_rig.world = fly_transform_sphere(&former->placement, search_job->sampled_rig.local);
    director->mixer.count *= director->has_found; /* the stand-in is not worth anchoring */
    fly_mixer_add(&director->mixer, &search_job->sampled_rig, director->seconds);
    if (!director->has_found || director->seconds - director->cut_seconds <= CUT_SECONDS) {
        fly_mixer_snap(&director->mixer);
        director->lighting.has_snapped = true;
    }
    director->has_found = true;
    director->cut_seconds = -INFINITY;
}

/* The solver holds an anchored light at the middle of its path, so that the others adapt to it. */
static fly_pin pin_of(const fly_mixer *mixer, int id)
{
    fly_vec3 sum = {0};
    for (int k = 0; k < 4; k++) {
        sum = fly_add(sum, fly_mixer_light(mixer, id, 0.25f * (float)k).sample.direction);
    }
    return fly_pin_towards(fly_unit(sum));
}

/* A result is half blended in only after half the blend's time, so a steady orbit is searched that far ahead. Among
 * scenery that might be inside a wall. */
static fly_view_state view_to_search(fly_director *director)
{
    fly_view_state view = director->view;
    fly_vec3 former_spin = director->spin;
    float since = (float)(director->seconds - director->sent_seconds);
    bool is_followed = director->need == ROUTINE_SEARCH && director->has_found && since > 0.0f && since < INFINITY;
    director->spin =
        is_followed ? fly_spin_between(&director->searched_view.camera, &view.camera, since) : fly_splat(0.0f);
    if (fly_mixer_newest(&director->mixer)->kind == FLY_SUBJECT_WHOLE && view.camera.spot.radius == 0.0f) {
        view.camera = fly_camera_ahead(&view.camera, director->mixer.space.center, former_spin, director->spin,
                                       0.55f * director->options.blend_seconds);
    }
    return view;
}

static void send(fly_director *director)
{
    fly_search_job *search_job = &director->job_runner->search_job;
    const fly_snapshot *scene = director->scene;
    search_job->is_surface_stale |= director->has_next_goal || director->is_scene_new ||
                                    (director->lamp_count > 0 && !director->solver_options.lamps_only_suggest);
    if (director->has_next_goal) {
        fly_goal *former = search_job->goal;
        search_job->goal = director->spare_goal;
        director->spare_goal = former;
        director->has_next_goal = false;
    }
    search_job->scene = scene;
    search_job->view = scene->is_gbuffer ? scene->taken : view_to_search(director);
    search_job->view.camera.spot = director->view.camera.spot;
    search_job->has_candidate &= director->need != URGENT_SEARCH;
    search_job->is_incremental = search_job->has_candidate && director->need == ROUTINE_SEARCH;
    search_job->options = director->solver_options;
    search_job->options.lamps =
        memcpy(search_job->lamps, director->lamps, director->lamp_count * sizeof *search_job->lamps);
    search_job->options.lamp_count = director->lamp_count;
    for (int role = 0; role < FLY_AMBIENT; role++) {
        if (director->has_found && director->mixer.anchors[role] != FLY_ADAPTIVE &&
            (float)role < search_job->goal->settings[FLY_SET_LIGHTS]) {
            search_job->options.pins[role] = pin_of(&director->mixer, role == FLY_BACK ? FLY_BACK_ID : role);
        }
    }
    director->searched_view = director->view;
    director->sent_seconds = director->seconds;
    director->need = search_job->is_incremental ? THOROUGH_SEARCH : NO_SEARCH;
    director->is_awaiting = true;
    director->is_cancelled = director->is_scene_new = false;
    fly_job_runner_submit(director->job_runner);
}

static bool is_rested(const fly_director *director)
{
    const fly_director_options *options = &director->options;
    double cost = director->job_runner->seconds * (double)fly_worker_count(options->workers);
    return director->seconds - director->sent_seconds >=
           fmax((double)options->blend_seconds / SEARCHES_PER_BLEND, cost / options->cpu_share);
}

static void plan(fly_director *director)
{
    const fly_snapshot *scene = director->scene;
    const fly_sphere *local = &fly_mixer_newest(&director->mixer)->local;
    fly_lighting *lighting = &director->lighting;
    bool is_pictured = scene && scene->is_gbuffer;
    bool is_stale =
        !scene || fly_has_drifted(is_pictured ? &scene->taken : &director->searched_view, &director->view, local);
    if (scene && ((is_stale && !is_pictured) ||
                  fly_spot_has_moved(director->searched_view.camera.spot, director->view.camera.spot))) {
        ask_for(director, ROUTINE_SEARCH);
    }
    /* After a cut, or for a new subject, the old G-buffer is of no use. Nor is it worth a thorough search. */
    bool lacks_scene =
        !scene || (is_pictured && is_stale && director->need != ROUTINE_SEARCH && !director->is_scene_new);
    bool may_start = !director->is_awaiting && (director->need == URGENT_SEARCH || is_rested(director));
    /* The host gets one frame's notice, in which to give a new pose. */
    bool was_offered = lighting->is_ready || director->need == URGENT_SEARCH;
    if (may_start && director->need != NO_SEARCH && !lacks_scene && was_offered) {
        send(director);
    }
    lighting->is_searching = director->is_awaiting;
    lighting->is_ready = may_start && !director->is_awaiting;
    lighting->wants_gbuffer = lighting->is_ready && is_stale && (!scene || is_pictured);
    lighting->is_settled =
        !director->is_awaiting && director->need == NO_SEARCH && !is_stale && director->mixer.count == 1;
}

const fly_lighting *fly_director_update(fly_director *director, const fly_moment *now, fly_error *error)
{
    fly_mixer *mixer = &director->mixer;
    fly_view_state view, former = director->view;
    fly_space space = mixer->space;
    if (fly_view_state_at(now, &view, &space, error) != FLY_OK) {
        return NULL;
    }
    bool is_cut = now->is_cut || !director->has_started || now->seconds < director->seconds;
    float step = is_cut ? 0.0f : (float)fmin(now->seconds - director->seconds, 1e9);
    director->has_started = true;
    director->view = view;
    mixer->space = space;
    keep_time(director, now, step, is_cut);
    if (view.subject != former.subject) {
        ask_for(director, URGENT_SEARCH);
    }
    bool had_found = director->has_found;
    receive(director, is_cut ? &view : &former);
    if (!director->has_found || (is_cut && view.subject != fly_mixer_newest(mixer)->subject)) {
        const fly_camera *camera = &view.camera;
        float distance = fly_distance(camera->position, camera->target);
        fly_sphere guess = {camera->target, fly_camera_half_height(camera) * (camera->orthographic ? 1.0f : distance)};
        fly_mixer_guess_subject(mixer, &view, guess);
    }
    fly_mixer_advance(mixer, &view, now->seconds, step, director->options.blend_seconds);
    if (director->has_found && !had_found) {
        fly_mixer_apply_anchors(mixer);
    }
    director->lighting.phase = (float)director->phase;
    fly_output_lights(mixer, &director->lighting);
    plan(director);
    return &director->lighting;
}

bool fly_director_work(fly_director *director, double seconds)
{
    return fly_job_runner_work(director->job_runner, seconds);
}

static fly_snapshot *spare_snapshot(fly_director *director)
{
    fly_snapshot *spare = director->snapshots;
    while (spare == director->scene || (director->is_awaiting && spare == director->job_runner->search_job.scene)) {
        spare++;
    }
    return spare;
}

static fly_result take_snapshot(fly_director *director, const fly_snapshot *snapshot, fly_result result)
{
    if (result == FLY_OK && !(director->scene && fly_snapshots_agree(snapshot, director->scene))) {
        director->scene = snapshot;
        director->is_scene_new = true;
        ask_for(director, ROUTINE_SEARCH);
    }
    return result;
}

fly_result fly_director_set_geometry(fly_director *director, const fly_geometry *geometry, fly_error *error)
{
    fly_snapshot *spare = spare_snapshot(director);
    return take_snapshot(director, spare, fly_snapshot_geometry(spare, geometry, error));
}

fly_result fly_director_set_gbuffer(fly_director *director, const fly_gbuffer *gbuffer, const fly_moment *taken,
                                    fly_error *error)
{
    fly_snapshot *spare = spare_snapshot(director);
    fly_view_state view;
    fly_result result = fly_view_state_at(taken, &view, &(fly_space){0}, error);
    return take_snapshot(director, spare,
                         result == FLY_OK ? fly_snapshot_gbuffer(spare, gbuffer, &view, error) : result);
}

fly_result fly_director_set_goal(fly_director *director, const fly_goal *goal, const fly_solver_options *options,
                                 fly_error *error)
{
    fly_solver_options taken;
    fly_result result = fly_solver_options_take(&taken, options, goal, error);
    if (result != FLY_OK) {
        return result;
    }
    if (taken.scene_lights || taken.lamp_count > 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a director takes the scene's lights from fly_director_set_lamps");
    }
    if (taken.panorama || fly_goal_is_studio(goal)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "a studio or a panorama is solved once, and cannot adapt live: save it as a rig or an hdr with "
                        "firefly light");
    }
    const fly_template_light *added = &goal->own_template.lights[FLY_STANDARD_LIGHTS];
    added += fly_is_for_mirrors(added) && added->entries[FLY_ROLE].value == FLY_EXTRA; /* it has the headlight's slot */
    if (added < goal->own_template.lights + goal->own_template.count) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "lights that adapt are the six standard ones, so the goal cannot add \"%s\"", added->name);
    }
    taken.workers = director->options.workers;
    taken.most_lights = director->options.most_lights;
    taken.most_shadows = director->options.most_shadows;
    fly_goal *copy = fly_goal_copy(goal, error);
    if (!copy) {
        return FLY_ERROR_MEMORY;
    }
    fly_goal_destroy(director->spare_goal);
    director->spare_goal = copy;
    director->has_next_goal = true;
    director->solver_options = taken;
    ask_for(director, URGENT_SEARCH);
    return FLY_OK;
}

fly_result fly_director_set_lamps(fly_director *director, const fly_placed_light *lamps, size_t count, fly_error *error)
{
    if (count > FLY_MAX_LAMPS) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a director counts at most %d lamps: give it the nearest",
                        FLY_MAX_LAMPS);
    }
    fly_result result = fly_lamps_check(lamps, count, error);
    bool is_same = count == director->lamp_count;
    for (size_t i = 0; result == FLY_OK && i < count; i++) {
        const fly_placed_light *old = &director->lamps[i];
        is_same &= old->type == lamps[i].type && old->casts_shadows == lamps[i].casts_shadows &&
                   fly_distance(old->position, lamps[i].position) + fly_distance(old->power, lamps[i].power) +
                           fly_distance(old->aim, lamps[i].aim) + fabsf(old->cos_outer - lamps[i].cos_outer) ==
                       0.0f;
        director->lamps[i] = lamps[i];
    }
    if (result == FLY_OK && !is_same) {
        director->lamp_count = count;
        ask_for(director, ROUTINE_SEARCH);
    }
    return result;
}

fly_result fly_director_anchor(fly_director *director, fly_role role, fly_anchor anchor, fly_error *error)
{
    if ((unsigned)role >= FLY_ROLE_COUNT || (unsigned)anchor > FLY_FIXED_TO_WORLD) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "unknown role or anchor");
    }
    if (anchor != director->mixer.anchors[role]) {
        director->mixer.anchors[role] = anchor;
        if (director->has_found) {
            fly_mixer_apply_anchors(&director->mixer);
        }
        ask_for(director, URGENT_SEARCH);
    }
    return FLY_OK;
}

bool fly_director_trail(const fly_director *director, int id, float share, fly_vec3 *places, size_t count)
{
    bool is_known = id >= 0 && id < FLY_DIRECTOR_LIGHTS && isfinite(share);
    for (size_t i = 0; is_known && i < count; i++) {
        float phase = director->lighting.phase - (i > 0 ? share * (float)i / (float)(count - 1) : 0.0f);
        fly_mixed_light mixed = fly_mixer_light(&director->mixer, id, phase);
        places[i] = fly_output_position(&director->mixer, &mixed.sample);
    }
    return is_known;
}

fly_rig *fly_director_rig(const fly_director *director, fly_error *error)
{
    fly_rig *rig = fly_output_rig(&director->mixer);
    if (rig) {
        rig->duration = director->options.loop_seconds;
    } else {
        fly_no_memory(error);
    }
    return rig;
}
