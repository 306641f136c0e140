/* For the stage's benchmarks, in a level that is in metres with its floor at 0:
 *
 *     firefly-bench-crowd LEVEL       where a person can stand, as JSON
 *     firefly-bench-crowd LEVEL N     CPU microseconds of an update, with N characters in view and 16 lights */
#define _POSIX_C_SOURCE 200809L

#include "core/base/random.h"
#include "core/base/vec.h"
#include "firefly/firefly.h"
#include "firefly/studio/render.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CELL 0.2

enum { FRAMES = 1200, MOST_ACTORS = 1000, PRACTICALS = 6 };

static bool is_free(const fly_scene *level, fly_rays rays, double x, double z)
{
    enum { AROUND = 8, HEIGHTS = 4, COUNT = AROUND * HEIGHTS + 2 };
    const float metre = 1.0f / (float)fly_scene_describe(level)->unit;
    fly_ray tests[COUNT] = {{fly_scene_from_file(level, (fly_double3){x, 0.2, z}), {0, -1, 0}, 0.35f * metre}};
    tests[1] = (fly_ray){tests[0].origin, {0, 1, 0}, 1.65f * metre};
    for (int i = 0; i < AROUND * HEIGHTS; i++) {
        const int row = i / AROUND;
        tests[i + 2] = (fly_ray){fly_along(tests[0].origin, tests[1].direction, 0.48f * (float)row * metre),
                                 fly_direction(2.0f * FLY_PI * (float)i / AROUND, 0.0f), 0.28f * metre};
    }
    bool blocked[COUNT], is_clear = true;
    rays.test(rays.user, tests, COUNT, blocked);
    for (int i = 1; i < COUNT; i++) {
        is_clear &= !blocked[i];
    }
    return blocked[0] && is_clear;
}

static void print_plan(const fly_scene *level, fly_rays rays)
{
    const fly_scene_facts *facts = fly_scene_describe(level);
    const char *comma = "";
    printf("[");
    for (int z = (int)(facts->low.z / CELL); z < facts->high.z / CELL; z++) {
        for (int x = (int)(facts->low.x / CELL); x < facts->high.x / CELL; x++) {
            if (is_free(level, rays, x * CELL, z * CELL)) {
                printf("%s[%d, %d]", comma, x, z);
                comma = ", ";
            }
        }
    }
    printf("]\n");
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* They mill about in a hall 20 by 3 metres, along the level's X axis, while the camera pans and the tension rises. */
static void time_crowd(const fly_scene *level, fly_rays rays, int count)
{
    static fly_actor actors[MOST_ACTORS];
    static double times[FRAMES];
    const float metre = 1.0f / (float)fly_scene_describe(level)->unit;
    fly_stage_options options = fly_default_stage_options();
    options.budget = 16, options.most_actors = count, options.rays = rays;
    fly_stage *stage = fly_stage_create(&options, NULL);
    fly_placed_light lamps[PRACTICALS];
    for (int i = 0; i < PRACTICALS; i++) {
        lamps[i] = (fly_placed_light){FLY_LIGHT_POINT, true,
                                      fly_scene_from_file(level, (fly_double3){3.5 * i - 9, 2.6, i % 2 - 0.8}),
                                      .power = fly_splat(2.0f * metre * metre)};
    }
    fly_stage_set_practicals(stage, lamps, PRACTICALS, NULL);
    fly_mood mood;
    fly_mood_of_style("natural", &mood, NULL);
    double sum = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        uint64_t random = 1;
        const double seconds = frame / 60.0;
        for (int i = 0; i < count; i++) {
            const double x = 16 * fly_random_unit(&random) - 7, turn = 0.8 * seconds + 6.3 * fly_random_unit(&random);
            const fly_vec3 head = fly_scene_from_file(level, (fly_double3){x + sin(turn), 1.63, cos(turn) - 0.3});
            actors[i] = (fly_actor){{head, 0.11f * metre},
                                    fly_direction((float)turn + 1.57f, 0.0f),
                                    1.75f * metre,
                                    i == 0 ? 1.0f : 0.5f,
                                    NULL,
                                    0.0f};
        }
        const fly_camera camera = {fly_scene_from_file(level, (fly_double3){-10.5, 2.2, -0.3}),
                                   fly_scene_from_file(level, (fly_double3){0, 1.4, sin(seconds)}),
                                   {0, 1, 0},
                                   40,
                                   .aspect = 1.78f};
        mood.values[FLY_TENSION] = (float)frame / FRAMES;
        const double start = microseconds();
        fly_stage_set_mood(stage, &mood, NULL);
        fly_stage_update(stage, &(fly_stage_moment){seconds, camera, actors, (size_t)count, false}, NULL);
        sum += times[frame] = microseconds() - start;
    }
    const double cut = times[0];
    qsort(times, FRAMES, sizeof *times, compare);
    printf("[%.0f, %.0f, %.0f]\n", sum / FRAMES, times[FRAMES * 99 / 100], cut);
    fly_stage_destroy(stage);
}

int main(int argument_count, char **arguments)
{
    fly_error error = {.message = "usage: firefly-bench-crowd LEVEL [N]"};
    fly_scene *level = argument_count > 1 ? fly_scene_load(arguments[1], NULL, &error) : NULL;
    fly_tracer *tracer = level ? fly_tracer_create(level, 2, &error) : NULL;
    if (!tracer) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    if (argument_count > 2) {
        time_crowd(level, fly_tracer_rays(tracer),
                   fly_mini(fly_maxi((int)strtol(arguments[2], NULL, 10), 1), MOST_ACTORS));
    } else {
        print_plan(level, fly_tracer_rays(tracer));
    }
    fly_tracer_destroy(tracer);
    fly_scene_destroy(level);
    return EXIT_SUCCESS;
}
