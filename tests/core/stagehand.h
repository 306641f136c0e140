/* Drives a director that has no thread, in simulated time. */
#ifndef STAGEHAND_H
#define STAGEHAND_H

#include "fixtures.h"

#include <stdlib.h>

#define FRAME (1.0 / 60)

typedef struct stagehand {
    fixture *model;
    fly_director *director;
    fly_moment now;
    const fly_lighting *lighting;
} stagehand;

static inline void set_goal(fly_director *director, const char *name, fly_motion motion, const char *settings)
{
    fly_goal *goal = goal_named(name, motion);
    assert_int_equal(fly_goal_assign(goal, "tiles=96 iterations=12 candidates=16", NULL), FLY_OK);
    assert_int_equal(fly_goal_assign(goal, settings, NULL), FLY_OK);
    assert_int_equal(fly_director_set_goal(director, goal, NULL, NULL), FLY_OK);
    fly_goal_destroy(goal);
}

/* `options` may be NULL. */
static inline stagehand hire(fixture *model, const fly_director_options *options)
{
    fly_director_options stepped = fly_default_director_options();
    stepped.is_stepped = true;
    stagehand hand = {model, fly_director_create(options ? options : &stepped, NULL), {.camera = model->camera}, NULL};
    assert_non_null(hand.director);
    set_goal(hand.director, "even", FLY_MOVING, NULL);
    assert_int_equal(fly_director_set_geometry(hand.director, &model->geometry, NULL), FLY_OK);
    return hand;
}

static inline void dismiss(stagehand *hand)
{
    fly_director_destroy(hand->director);
    free(hand->model);
}

static inline void tick(stagehand *hand, double seconds)
{
    hand->now.seconds += seconds;
    hand->lighting = fly_director_update(hand->director, &hand->now, NULL);
    assert_non_null(hand->lighting);
    hand->now.is_cut = false;
    fly_director_work(hand->director, INFINITY);
}

static inline void settle(stagehand *hand)
{
    for (int frame = 0; frame == 0 || !hand->lighting->is_settled; frame++) {
        assert_true(frame < 1000);
        tick(hand, 0.05);
    }
}

static inline const fly_live_light *light_with(const fly_lighting *lighting, int id)
{
    for (size_t i = 0; i < lighting->light_count; i++) {
        if (lighting->lights[i].id == id) {
            return &lighting->lights[i];
        }
    }
    return NULL;
}

static inline fly_vec3 key_position(const stagehand *hand)
{
    return hand->lighting->lights[0].position;
}

static inline void orbit_to(stagehand *hand, float radians)
{
    hand->now.camera.position = fly_scale(fly_direction(radians, 0), 5);
}

#endif
