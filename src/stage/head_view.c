#include "stage/head_view.h"

#include "core/shading/rows.h"

#define USUAL_SHEEN 0.02f /* what skin mirrors of a light near the camera */
#define NEAR_COSINE 0.92f /* between neighbours among a head's directions */
#define OPENNESS 0.82f    /* what the level and others are taken to leave of a light without shadows */
#define LEAST_REGION 0.2f /* of the skin's area */

/* The share of the light from this direction that the character leaves each sample: a blend of the nearest known ones.
 */
static void find_self_shadows(const fly_head_view *view, fly_vec3 to_light, float *clear)
{
    const fly_vec3 own = fly_space_turn_in(&view->axes, to_light);
    float total = 1e-9f, hidden[FLY_VIEW_SAMPLES] = {0};
    for (int k = 0; view->any_hidden && k < FLY_HEAD_DIRECTIONS; k++) {
        const float weight = fly_dot(own, view->directions[k]) - NEAR_COSINE;
        total += fly_maxf(weight, 0.0f);
        for (size_t i = 0; weight > 0.0f && i < view->count; i++) {
            hidden[i] += view->hidden[i] >> k & 1 ? weight : 0.0f;
        }
    }
    for (size_t i = 0; i < FLY_VIEW_SAMPLES; i++) {
        clear[i] = 1.0f - hidden[i] / total;
    }
}

static bool are_alike(fly_vec3 a, fly_vec3 b)
{
    const fly_vec3 difference = fly_sub(a, b), sum = fly_add(a, b);
    return fly_dot(difference, difference) <= 0.0225f * fly_dot(sum, sum);
}

/* Among the samples that no region has. The upper half, which may be hair, counts for less. Returns its area. */
static float find_commonest_color(const fly_head_view *view, const struct fly_head_sample *const *seen, fly_vec3 *color)
{
    float most = 0.0f;
    bool is_counted[FLY_VIEW_SAMPLES] = {0};
    for (size_t trial = 0; trial < view->count; trial++) {
        float area = 0.0f;
        for (size_t i = trial; !is_counted[trial] && view->region_of[trial] < 0 && i < view->count; i++) {
            const bool counts =
                view->region_of[i] < 0 && are_alike(seen[i]->material.color, seen[trial]->material.color);
            area += counts ? view->areas[i] * (seen[i]->place.y < 0.0f ? 1.0f : 0.15f) : 0.0f;
            is_counted[i] |= counts && i > trial;
        }
        *color = area > most ? seen[trial]->material.color : *color;
        most = fly_maxf(area, most);
    }
    return most;
}

/* A colour comes in gradually as its area nears the skin's, so that a turn of the head makes no step. */
static void find_regions(fly_head_view *view, const struct fly_head_sample *const *seen)
{
    float skin_area = 0.0f;
    for (size_t i = 0; i < view->count; i++) {
        view->region_of[i] = FLY_NO_INDEX;
    }
    for (view->region_count = 0; view->region_count < FLY_MAX_REGIONS; view->region_count++) {
        fly_vec3 color = {0}, normal = {0};
        const float area = find_commonest_color(view, seen, &color);
        skin_area = fly_maxf(skin_area, area);
        if (area <= LEAST_REGION * skin_area) {
            return;
        }
        for (size_t i = 0; i < view->count; i++) {
            if (view->region_of[i] < 0 && are_alike(seen[i]->material.color, color)) {
                view->region_of[i] = view->region_count;
                normal =
                    fly_along(normal, fly_rows_get(view->samples[i / FLY_BLOCK].normal, i % FLY_BLOCK), view->areas[i]);
            }
        }
        view->regions[view->region_count] = (struct fly_head_region){
            color, fly_unit(normal), fly_minf((area / skin_area - LEAST_REGION) / (0.9f - LEAST_REGION), 1.0f)};
    }
}

/* Gives the clay each region's sheen, in the proportion that it has to the region's colour. A glancing light would wash
 * out dark skin long before it read as too much on matte clay. */
static void add_sheen(fly_head_view *view, fly_tone tone, const struct fly_head_sample *const *seen)
{
    for (size_t i = 0; i < view->count; i++) {
        const fly_material skin = seen[i]->material;
        const float albedo = fly_luminance(fly_tone_material(tone, skin).color),
                    sheen = skin.specular / fly_maxf(albedo + USUAL_SHEEN, 0.1f);
        fly_sample_block *block = &view->samples[i / FLY_BLOCK];
        fly_rows_set(block->diffuse, i % FLY_BLOCK, fly_splat(1.0f - USUAL_SHEEN * sheen));
        fly_rows_set(block->specular, i % FLY_BLOCK, fly_splat(0.04f * sheen));
        block->edge_on[i % FLY_BLOCK] = sheen;
        block->roughness[i % FLY_BLOCK] = fly_maxf(skin.roughness, 0.5f); /* so few samples would miss a highlight */
    }
}

void fly_head_view_create(const fly_stage *stage, int actor_index, fly_head_view *view)
{
    const fly_actor *actor = &stage->now.actors[actor_index];
    const fly_head *head_model = fly_head_model_of(stage, actor_index);
    const fly_vec3 to_camera = fly_to_camera(stage, actor->head.center);
    const struct fly_head_sample *seen[FLY_VIEW_SAMPLES];
    size_t count = 0;
    view->any_hidden = 0;
    view->directions = stage->head_directions;
    view->axes = fly_head_axes(actor->facing);
    view->axes.center = actor->head.center;
    for (const struct fly_head_sample *sample = head_model->samples;
         sample < head_model->samples + FLY_HEAD_SAMPLES && count < FLY_VIEW_SAMPLES; sample++) {
        const fly_vec3 normal = fly_space_turn_out(&view->axes, sample->normal),
                       place = fly_along(actor->head.center, fly_space_turn_out(&view->axes, sample->place),
                                         actor->head.radius);
        view->areas[count] = sample->area * fly_dot(normal, fly_to_camera(stage, place));
        if (view->areas[count] > 0.0f) {
            fly_sample_block *block = &view->samples[count / FLY_BLOCK];
            if (count % FLY_BLOCK == 0) {
                *block = stage->clay;
            }
            fly_rows_set(block->position, count % FLY_BLOCK, place);
            fly_rows_set(block->normal, count % FLY_BLOCK, normal);
            fly_rows_set(block->to_eye, count % FLY_BLOCK, to_camera);
            /* Half of the directions lie above its horizon, and those that are hidden are mostly low. */
            block->openness[count % FLY_BLOCK] =
                OPENNESS * (1.0f - (float)__builtin_popcountll(sample->hidden) / (0.55f * FLY_HEAD_DIRECTIONS));
            view->any_hidden |= view->hidden[count] = sample->hidden;
            seen[count++] = sample;
        }
    }
    view->count = count;
    view->block_count = (count + FLY_BLOCK - 1) / FLY_BLOCK;
    float shown[FLY_VIEW_SAMPLES];
    find_self_shadows(view, to_camera, shown);
    for (size_t i = 0; i < count; i++) {
        view->areas[i] *=
            (0.02f + shown[i]) *
            (actor_index == stage->focus ? 0.05f + (float)stage->is_in_sight[seen[i] - head_model->samples] : 1.0f);
    }
    find_regions(view, seen);
    add_sheen(view, stage->options.tone, seen);
}

void fly_stage_prepare_meter(fly_stage *stage)
{
    fly_color_block emission;
    for (size_t i = 0; i < FLY_BLOCK; i++) {
        fly_sample_store(&stage->clay, &emission, i, &(fly_point){.normal = FLY_UP, .material = fly_clay()}, FLY_UP);
    }
    for (int i = 0; i < FLY_HEAD_DIRECTIONS; i++) {
        stage->head_directions[i] = fly_spiral_point(i, FLY_HEAD_DIRECTIONS);
    }
}

void fly_head_view_add_light(const fly_head_view *view, fly_placed_light light, fly_vec3 gain, fly_color_block *sum)
{
    float clear[FLY_VIEW_SAMPLES];
    if (light.casts_shadows) {
        fly_vec3 to_light;
        fly_light_on(&light, view->axes.center, &to_light);
        find_self_shadows(view, to_light, clear);
    }
    light.power = fly_mul(light.power, gain);
    fly_shade(&(fly_shading){view->samples, view->block_count, false, &light, clear, sum, .after = sum});
}

/* A sample counts as far as it lies in the band, so that the reading is continuous. */
void fly_head_view_lit_side(const fly_head_view *view, int region, const float *light, float *weights)
{
    float areas[FLY_VIEW_SAMPLES], total = 1e-9f;
    for (size_t i = 0; i < view->count; i++) {
        total += areas[i] = view->region_of[i] == region ? view->areas[i] : 0.0f;
    }
    for (size_t i = 0; i < view->count; i++) {
        float below = 0.0f;
        for (size_t k = 0; areas[i] > 0.0f && k < view->count; k++) {
            below += light[k] < light[i] || (light[k] == light[i] && k < i) ? areas[k] : 0.0f;
        }
        const float above = below + areas[i];
        weights[i] = fly_maxf(fly_minf(above / total, 0.85f) - fly_maxf(below / total, 0.6f), 0.0f) / 0.25f;
    }
}

fly_vec3 fly_head_view_mean(const fly_head_view *view, const float *weights, const fly_color_block *light)
{
    fly_vec3 sum = {0};
    for (size_t i = 0; i < view->count; i++) {
        sum = fly_along(sum, fly_rows_get(light[i / FLY_BLOCK].rgb, i % FLY_BLOCK), weights[i]);
    }
    return sum;
}
