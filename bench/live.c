/* The director's benchmarks. Each prints JSON.
 *
 *     firefly-bench-live recovery MODEL GOAL       after camera turns that cost the carried path 10% or more
 *     firefly-bench-live walk MODEL GOAL CLIP      a walking character under an orbiting camera, in real time
 *     firefly-bench-live steps MODEL GOAL          how finely a director without threads divides its work
 */
#define _POSIX_C_SOURCE 200809L

#include "core/base/vec.h"
#include "firefly/director.h"
#include "firefly/studio/camera.h"
#include "firefly/studio/render.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FRAME (1.0 / 60)
#define ORBIT_DEGREES_PER_SECOND 15.0

enum { TIMED_RUNS = 3, WALK_FRAMES = 1680, SETTLING_FRAMES = 240, SCORED_EVERY = 23 };

typedef struct subject {
    fly_scene *scene;
    fly_tracer *tracer;
    fly_view view;
    fly_goal *goal;
} subject;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static void sleep_until(double seconds)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){(time_t)seconds, (long)(1e9 * fmod(seconds, 1))},
                    NULL);
}

/* Gains are over the paper's circle. A goal of steady brightness starts from a better ring of its own. */
static fly_rig *paper_circle(const subject *model, const fly_camera *camera, fly_solver *solver)
{
    if (fly_goal_get(model->goal, "steady-brightness") == 0.0f) {
        return fly_solver_first_rig(solver, NULL);
    }
    fly_goal *goal = fly_goal_copy(model->goal, NULL);
    fly_goal_assign(goal, "key.azimuth=-30 key.elevation=13.1 start-cone=25", NULL);
    fly_solver_options options = fly_default_solver_options();
    options.iterations = 0;
    fly_rig *rig = fly_solve(fly_scene_geometry(model->scene), camera, goal, &options, NULL);
    fly_goal_destroy(goal);
    return rig;
}

/* Each rig's gain over the paper's circle, with exact rays. Returns a fresh solve's, and frees the rigs. */
static double score(const subject *model, const fly_camera *camera, fly_rig *const *rigs, int count, double *gains)
{
    fly_solver *solver = fly_solver_create(fly_scene_geometry(model->scene), camera, model->goal, NULL, NULL);
    fly_rays rays = fly_tracer_rays(model->tracer);
    while (fly_solver_step(solver)) {
    }
    fly_rig *first = paper_circle(model, camera, solver), *fresh = fly_solver_rig(solver, NULL);
    float start, best, energy;
    fly_solver_score(solver, first, &rays, &start, NULL);
    fly_solver_score(solver, fresh, &rays, &best, NULL);
    for (int i = 0; i < count; i++) {
        fly_solver_score(solver, rigs[i], &rays, &energy, NULL);
        gains[i] = start - energy;
        fly_rig_destroy(rigs[i]);
    }
    fly_rig_destroy(first);
    fly_rig_destroy(fresh);
    fly_solver_destroy(solver);
    return start - best;
}

static fly_director *stepped_director(const subject *model)
{
    fly_director_options options = fly_default_director_options();
    options.is_stepped = true;
    options.blend_seconds = 0.0f;
    fly_director *director = fly_director_create(&options, NULL);
    fly_director_set_goal(director, model->goal, NULL, NULL);
    fly_director_set_geometry(director, &model->view.geometry, NULL);
    return director;
}

/* Returns the seconds that one search took. */
static double search_once(fly_director *director, fly_moment *moment)
{
    while (moment->seconds += 1, !fly_director_update(director, moment, NULL)->is_searching) {
    }
    double start = now();
    fly_director_work(director, INFINITY);
    double seconds = now() - start;
    fly_director_update(director, moment, NULL);
    return seconds;
}

/* A fresh solve is the director's first search at the new view. Both are on one thread, and the fastest run counts. */
static void recover(const subject *model)
{
    static const float turns[][2] = {{0, 45},   {0, -90},   {0, 180},   {90, 135},
                                     {90, 210}, {180, 240}, {225, 315}, {-60, 0}};
    printf("[");
    for (size_t t = 0; t < FLY_COUNT(turns); t++) {
        fly_camera after = fly_camera_orbit(&model->view.camera, turns[t][1]);
        double fresh = INFINITY, hurried = INFINITY, gains[2];
        fly_rig *rigs[2] = {0};
        for (int run = 0; run < TIMED_RUNS; run++) {
            fly_director *director = stepped_director(model), *other = stepped_director(model);
            fly_moment moment = {.camera = fly_camera_orbit(&model->view.camera, turns[t][0])};
            search_once(director, &moment);
            rigs[0] = run == 0 ? fly_director_rig(director, NULL) : rigs[0];
            moment.camera = after;
            hurried = fmin(hurried, search_once(director, &moment));
            rigs[1] = run == 0 ? fly_director_rig(director, NULL) : rigs[1];
            fresh = fmin(fresh, search_once(other, &moment));
            fly_director_destroy(director);
            fly_director_destroy(other);
        }
        double whole = score(model, &after, rigs, 2, gains);
        printf("%s{\"carried\": %g, \"recovered\": %g, \"seconds\": %g, \"fresh_seconds\": %g}", t ? ", " : "",
               gains[0] / whole, gains[1] / whole, hurried, fresh);
    }
    printf("]\n");
}

static fly_camera walk_camera(const subject *model, int frame)
{
    return fly_camera_orbit(&model->view.camera, (float)(frame * FRAME * ORBIT_DEGREES_PER_SECOND));
}

static void pose(const subject *model, int frame)
{
    fly_scene_pose(model->scene, (float)fmod(frame * FRAME, fly_scene_describe(model->scene)->clip->seconds), NULL);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_times(const char *name, double *times, size_t count)
{
    qsort(times, count, sizeof *times, by_value);
    printf("\"%s\": [%g, %g, %g], ", name, times[count / 2], times[count * 99 / 100], times[count - 1]);
}

/* Processor time of every thread but this one. */
static double background_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* The director's rig is in its own, blended space. Each pose is scored in the space that is measured for it. */
static fly_rig *rig_in_world(const fly_director *director, const fly_space *space)
{
    fly_rig *rig = fly_director_rig(director, NULL);
    for (fly_light *light = rig->lights; light < rig->lights + rig->light_count; light++) {
        fly_space axes = {.radius = 1.0f, .right = space->right, .up = space->up, .back = space->back};
        light->frame = FLY_FRAME_WORLD;
        light->position = fly_space_to_world(light->type == FLY_LIGHT_DIRECTIONAL ? &axes : space, light->position);
        for (int k = 0; k < light->path.count; k++) {
            light->path.values[k] = fly_space_to_world(space, light->path.values[k]);
        }
    }
    return rig;
}

static void idle(fly_director *director, fly_moment moment)
{
    for (; !fly_director_update(director, &moment, NULL)->is_settled; moment.seconds += FRAME) {
        sleep_until(now() + FRAME / 4);
    }
    double before = background_seconds();
    for (int frame = 0; frame < 120; frame++, moment.seconds += FRAME) {
        fly_director_update(director, &moment, NULL);
        sleep_until(now() + FRAME);
    }
    printf("\"idle_seconds\": %g, ", background_seconds() - before);
}

static void walk(subject *model)
{
    static double searching[WALK_FRAMES], starting[WALK_FRAMES], posing[WALK_FRAMES];
    static fly_rig *rigs[WALK_FRAMES];
    size_t searching_count = 0, starting_count = 0, posing_count = 0;
    g_clear_pointer(&model->tracer, fly_tracer_destroy);
    fly_director *director = fly_director_create(NULL, NULL);
    fly_director_set_goal(director, model->goal, NULL, NULL);
    fly_moment moment;
    bool is_ready = true, was_searching = false;
    double start = now(), background = background_seconds();
    for (int frame = 0; frame < WALK_FRAMES; frame++) {
        sleep_until(start + frame * FRAME);
        pose(model, frame);
        moment = (fly_moment){.seconds = frame * FRAME, .camera = walk_camera(model, frame)};
        double before = now();
        if (is_ready) {
            fly_director_set_geometry(director, fly_scene_geometry(model->scene), NULL);
            posing[posing_count++] = now() - before;
            before = now();
        }
        const fly_lighting *lighting = fly_director_update(director, &moment, NULL);
        double took = now() - before;
        if (was_searching || lighting->is_searching) {
            *(was_searching ? &searching[searching_count++] : &starting[starting_count++]) = took;
        }
        is_ready = lighting->is_ready;
        was_searching = lighting->is_searching;
        rigs[frame] =
            frame >= SETTLING_FRAMES && frame % SCORED_EVERY == 0 ? rig_in_world(director, &lighting->space) : NULL;
    }
    printf("{\"cores\": %g, ", (background_seconds() - background) / (now() - start));
    idle(director, moment);
    fly_director_destroy(director);
    print_times("searching", searching, searching_count);
    print_times("starting", starting, starting_count);
    print_times("posing", posing, posing_count);
    printf("\"gains\": [");
    for (int frame = 0, count = 0; frame < WALK_FRAMES; frame++) {
        if (rigs[frame]) {
            double gain;
            fly_camera camera = walk_camera(model, frame);
            pose(model, frame);
            model->tracer = fly_tracer_create(model->scene, 1, NULL);
            double fresh = score(model, &camera, &rigs[frame], 1, &gain);
            g_clear_pointer(&model->tracer, fly_tracer_destroy);
            printf("%s[%g, %g]", count++ ? ", " : "", gain, fresh);
        }
    }
    printf("]}\n");
}

static void time_steps(const subject *model)
{
    static double times[WALK_FRAMES];
    fly_director *director = stepped_director(model);
    for (int frame = 0; frame < WALK_FRAMES; frame++) {
        fly_director_update(director, &(fly_moment){.seconds = frame * FRAME, .camera = walk_camera(model, 10 * frame)},
                            NULL);
        double start = now();
        fly_director_work(director, 0.002);
        times[frame] = now() - start;
    }
    printf("{");
    print_times("steps", times, WALK_FRAMES);
    printf("\"budget\": 0.002}\n");
    fly_director_destroy(director);
}

int main(int count, char **arguments)
{
    fly_error error = {.message = "usage: firefly-bench-live recovery|walk|steps MODEL GOAL [CLIP]"};
    const fly_goal_text *goal = count >= 4 ? fly_catalogue_find(arguments[3], &error) : NULL;
    subject model = {.scene = goal ? fly_scene_load(arguments[2], &(fly_scene_options){.clip = arguments[4]}, &error)
                                   : NULL};
    model.tracer = model.scene ? fly_tracer_create(model.scene, 1, &error) : NULL;
    if (!model.tracer ||
        fly_view_choose(model.tracer, &(fly_view_options){.camera_index = FLY_CAMERA_AUTOMATIC, .is_orbited = true},
                        &model.view, &error) != FLY_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    model.goal = fly_goal_create(goal, FLY_MOVING, NULL);
    if (strcmp(arguments[1], "recovery") == 0) {
        recover(&model);
    } else if (strcmp(arguments[1], "walk") == 0 && arguments[4]) {
        walk(&model);
    } else {
        time_steps(&model);
    }
    fly_goal_destroy(model.goal);
    fly_tracer_destroy(model.tracer);
    fly_scene_destroy(model.scene);
    return 0;
}
