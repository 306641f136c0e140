/* Where each group's key should be (ELE's Eq. 2, with elevation). The focus's search and one other each try an ensemble
 * a frame. */
#include "stage/state.h"

#define WALL_COST 1.6f
#define SPILL_COST 0.8f
#define LEAD_SECONDS 0.7f /* about how long a search and a glide take */
#define HIDDEN_COST 14.0f
#define HIDDEN_COSINE (-0.7f) /* further behind the head, a key gives no rim that the camera sees */
#define SIDE_COST 6.0f
#define SIDE_COSINE 0.2f /* of a side light to the camera's axis */

enum { CANDIDATES = 12, ITERATIONS = 8, PRACTICALS = 3, NEIGHBOURS = 4, CLEARANCES = 3 };

/* Free distances from the head, in heights. Each that a wall cuts short adds to a direction's cost. */
static const float clearances[CLEARANCES] = {1.3f, 0.75f, 0.35f};

/* What the cost needs to know of a group. */
typedef struct key_problem {
    const fly_stage *stage;
    const fly_group *group;
    const fly_actor *leader;
    fly_vec3 to_camera, facing;
    fly_vec3 normals[FLY_HEAD_SAMPLES]; /* of those that the camera sees */
    float shares[FLY_HEAD_SAMPLES];
    int normal_count, neighbour_count;
    fly_vec3 to_practicals[PRACTICALS]; /* towards the strongest practicals */
    float strengths[PRACTICALS];
    fly_vec3 neighbours[NEIGHBOURS];
} key_problem;

static void find_strongest_practicals(key_problem *problem)
{
    const fly_stage *stage = problem->stage;
    const fly_actor_state *state = &stage->actor_states[problem->group->leader];
    const fly_vec3 place = fly_along(problem->leader->head.center, stage->focus_velocity,
                                     problem->group->leader == stage->focus ? LEAD_SECONDS : 0.0f);
    for (size_t i = 0; i < stage->practical_count; i++) {
        fly_vec3 to_light;
        float strength = fly_luminance(fly_light_on(&stage->practicals[i], place, &to_light)) *
                         (0.01f + state->raw_visibility[FLY_MAX_STAGE_LIGHTS + i]);
        for (int k = 0; stage->practicals[i].type != FLY_LIGHT_AMBIENT && k < PRACTICALS; k++) {
            if (strength > problem->strengths[k]) {
                const float weaker = problem->strengths[k];
                const fly_vec3 other = problem->to_practicals[k];
                problem->strengths[k] = strength, problem->to_practicals[k] = to_light;
                strength = weaker, to_light = other;
            }
        }
    }
}

static key_problem problem_for(const fly_stage *stage, const fly_group *group)
{
    const fly_actor *leader = &stage->now.actors[group->leader];
    key_problem problem = {stage,
                           group,
                           leader,
                           fly_to_camera(stage, leader->head.center),
                           fly_horizontal(leader->facing),
                           .normal_count = 0};
    const fly_head *head_model = fly_head_model_of(stage, group->leader);
    const fly_space axes = fly_head_axes(leader->facing);
    float total = 1e-9f;
    for (const struct fly_head_sample *sample = head_model->samples;
         sample < head_model->samples + FLY_HEAD_SAMPLES - 2; sample += 3) { /* a third of them are enough */
        const fly_vec3 normal = problem.normals[problem.normal_count] = fly_space_turn_out(&axes, sample->normal);
        const float share = sample->area * fly_dot(normal, problem.to_camera) *
                            sqrtf(0.02f + fly_luminance(sample->material.color)) * (1.3f + sample->normal.z);
        problem.shares[problem.normal_count] = share;
        total += fly_maxf(share, 0.0f);
        problem.normal_count += share > 0.0f;
    }
    for (int i = 0; i < problem.normal_count; i++) {
        problem.shares[i] /= total;
    }
    for (int k = 0; k < stage->member_count && problem.neighbour_count < NEIGHBOURS; k++) {
        const fly_vec3 offset = fly_scale(
            fly_sub(stage->now.actors[stage->members[k]].head.center, leader->head.center), 1.0f / leader->height);
        problem.neighbours[problem.neighbour_count] = offset;
        problem.neighbour_count += stage->members[k] != group->leader && fly_dot(offset, offset) < 3.0f;
    }
    find_strongest_practicals(&problem);
    return problem;
}

/* The share of the head that the key shows, which is worth most from well off the camera's axis. */
static float visibility_of(const key_problem *problem, fly_vec3 key)
{
    float lit = 0.0f;
    for (int i = 0; i < problem->normal_count; i++) {
        lit += problem->shares[i] * fly_clampf(2.5f * fly_dot(problem->normals[i], key), 0.0f, 1.0f);
    }
    const float frontal =
        fly_clampf((fly_dot(fly_horizontal(key), fly_horizontal(problem->to_camera)) - 0.55f) / 0.45f, 0.0f, 1.0f);
    return lit * (1.0f - 0.5f * frontal) * (0.9f + 0.1f * fly_dot(key, problem->facing));
}

/* About the angle in radians, but rounded at 0, so that several pulls settle in between. */
static float smooth_angle(fly_vec3 a, fly_vec3 b)
{
    return sqrtf(2.15f - 2.0f * fly_dot(a, b));
}

/* Someone who stands between key and leader would be overexposed, and would shadow the leader. */
static float spill_of(const key_problem *problem, fly_vec3 key)
{
    float spill = 0.0f;
    for (int i = 0; i < problem->neighbour_count; i++) {
        const float along = fly_dot(problem->neighbours[i], key),
                    off = fly_length(fly_along(problem->neighbours[i], key, -along));
        spill += along > 0.0f ? fly_clampf(1.0f - off / 0.45f, 0.0f, 1.0f) * fly_minf(0.4f + along, 1.0f) : 0.0f;
    }
    return spill;
}

static float cost_of(const key_problem *problem, fly_vec3 key)
{
    const float *mood = problem->stage->mood.values;
    const float slack = 0.3f * (1.0f - mood[FLY_REALISM]); /* radians within which the key still seems motivated */
    float practical = problem->strengths[0] > 0.0f ? INFINITY : 0.0f;
    for (int k = 0; k < PRACTICALS && problem->strengths[k] > 0.0f; k++) {
        practical = fly_minf(practical, fly_maxf(fly_distance(key, problem->to_practicals[k]) - slack, 0.0f) +
                                            2.5f * (1.0f - problem->strengths[k] / problem->strengths[0]));
    }
    practical *= problem->strengths[0] / (problem->strengths[0] + 0.002f); /* one behind a wall motivates little */
    const float azimuth =
        atan2f(fly_cross(problem->to_camera, key).y, problem->to_camera.x * key.x + problem->to_camera.z * key.z);
    const float aside = isnan(mood[FLY_MOOD_AZIMUTH])
                            ? 0.0f
                            : remainderf(azimuth - fly_radians(mood[FLY_MOOD_AZIMUTH]), 2.0f * FLY_PI),
                above = asinf(fly_clampf(key.y, -1.0f, 1.0f)) - fly_radians(mood[FLY_MOOD_ELEVATION]);
    return mood[FLY_ANGLE_VISIBILITY] * (1.0f - visibility_of(problem, key)) +
           (problem->group->has_angle ? mood[FLY_ANGLE_CONTINUITY] * (smooth_angle(key, problem->group->key) +
                                                                      smooth_angle(key, problem->group->wanted_key))
                                      : 0.0f) +
           mood[FLY_ANGLE_MOOD] * sqrtf(aside * aside + above * above + 0.05f) +
           mood[FLY_ANGLE_PRACTICALS] * practical + SPILL_COST * spill_of(problem, key) +
           SIDE_COST * mood[FLY_SIDE_LIGHTING] * fabsf(fly_dot(key, problem->to_camera) - SIDE_COSINE) +
           HIDDEN_COST *
               fly_maxf(HIDDEN_COSINE - fly_dot(fly_horizontal(key), fly_horizontal(problem->to_camera)), 0.0f);
}

static void try_ensemble(fly_angle_search *search, const key_problem *problem)
{
    fly_optimizer *optimizer = &search->optimizer;
    fly_ray rays[CANDIDATES];
    bool blocked[CANDIDATES];
    int members[CANDIDATES];
    fly_optimizer_sample(optimizer);
    for (int i = 0; i < CANDIDATES; i++) {
        fly_coordinates point;
        fly_optimizer_member_point(optimizer, i, point, 0);
        rays[i] = (fly_ray){problem->leader->head.center, fly_direction(point[0], point[1]), 0.0f};
        optimizer->members[i].score = (fly_score){cost_of(problem, rays[i].direction), 0.0f};
        members[i] = i;
    }
    size_t count = CANDIDATES;
    for (int r = 0; r < CLEARANCES; r++) { /* only those that were blocked try a shorter distance */
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            rays[i].reach = clearances[r] * problem->leader->height;
        }
        fly_stage_cast(problem->stage, rays, count, blocked);
        for (size_t i = 0; i < count; i++) {
            optimizer->members[members[i]].score.energy += blocked[i] ? WALL_COST * (0.12f + 0.3f * (float)r) : 0.0f;
            rays[left] = rays[i], members[left] = members[i];
            left += blocked[i];
        }
        count = left;
    }
    fly_optimizer_update(optimizer);
}

static fly_bounds bounds_round(const fly_stage *stage, fly_vec3 key)
{
    const float wanted = fly_radians(stage->mood.values[FLY_MOOD_ELEVATION]), low = fly_minf(wanted - 0.15f, 0.05f),
                high = fly_maxf(wanted + 0.15f, 1.1f);
    const float azimuth = atan2f(key.x, key.z),
                elevation = fly_clampf(asinf(fly_clampf(key.y, -1.0f, 1.0f)), low, high);
    return (fly_bounds){2, 2, {{azimuth, azimuth - FLY_PI, azimuth + FLY_PI, 0.45f}, {elevation, low, high, 0.2f}}};
}

/* The search is local, so it starts from the last key or the strongest practical, whichever costs less. */
static void begin(const fly_stage *stage, fly_angle_search *search, int index)
{
    const fly_group *group = &stage->groups[index];
    const key_problem problem = problem_for(stage, group);
    const fly_vec3 last = group->has_angle ? group->wanted_key
                                           : fly_direction(atan2f(problem.to_camera.x, problem.to_camera.z) - 0.7f,
                                                           fly_radians(stage->mood.values[FLY_MOOD_ELEVATION]));
    const bool is_drawn =
        problem.strengths[0] > 0.0f && cost_of(&problem, problem.to_practicals[0]) < cost_of(&problem, last);
    const fly_bounds bounds = bounds_round(stage, is_drawn ? problem.to_practicals[0] : last);
    search->group = index;
    fly_optimizer_restart(&search->optimizer, &bounds);
}

/* A group with no angle yet gets its whole search at once. */
static void advance(fly_stage *stage, fly_angle_search *search)
{
    fly_group *group = &stage->groups[search->group];
    const key_problem problem = problem_for(stage, group);
    do {
        try_ensemble(search, &problem);
    } while (!group->has_angle && !fly_optimizer_is_done(&search->optimizer));
    if (fly_optimizer_is_done(&search->optimizer)) {
        fly_coordinates point;
        fly_optimizer_best_point(&search->optimizer, point);
        group->wanted_key = fly_direction(point[0], point[1]);
        group->key = group->has_angle ? group->key : group->wanted_key;
        group->has_angle = true;
        search->group = FLY_NO_INDEX;
    }
}

bool fly_stage_prepare_angles(fly_stage *stage)
{
    const fly_bounds bounds = bounds_round(stage, FLY_UP);
    for (size_t i = 0; i < FLY_COUNT(stage->angle_searches); i++) {
        stage->angle_searches[i].group = FLY_NO_INDEX;
        fly_optimizer_prepare(&stage->angle_searches[i].optimizer, &bounds, CANDIDATES, ITERATIONS, i + 1,
                              &stage->arena);
    }
    return !stage->arena.failed;
}

void fly_stage_choose_angles(fly_stage *stage)
{
    fly_angle_search *of_focus = &stage->angle_searches[0], *of_others = &stage->angle_searches[1];
    const int budget = stage->options.budget,
              focus = stage->focus >= 0 ? stage->actor_states[stage->focus].group : FLY_NO_INDEX;
    for (int g = 0; g < budget; g++) {
        if (stage->groups[g].leader >= 0 && !stage->groups[g].has_angle) {
            begin(stage, of_others, g);
            advance(stage, of_others);
        }
    }
    if (focus >= 0 && of_focus->group != focus) {
        begin(stage, of_focus, focus);
    }
    for (int tried = 0; of_others->group < 0 && tried < budget; tried++) {
        stage->next_group = (stage->next_group + 1) % budget;
        if (stage->groups[stage->next_group].leader >= 0 && stage->next_group != focus) {
            begin(stage, of_others, stage->next_group);
        }
    }
    for (fly_angle_search *search = of_focus; search <= of_others; search++) {
        if (search->group >= 0) {
            advance(stage, search);
        }
    }
}
