#include "core/visibility/dense_picture.h"

#include "core/visibility/lit_side.h"

#define OUTLINE_STEP 0.004f
#define CLEAR_STEP 2.0f /* in L*: a smaller one in the plain picture only partly says which side is lighter */

/* A threshold on the step in L* across a pair, softened into a ramp. */
typedef struct threshold {
    float from, to;
} threshold;

static const threshold false_edge = {FLY_FALSE_EDGE_FROM, FLY_FALSE_EDGE_TO}, blotch = {2.0f, 9.0f};

fly_dense_picture fly_dense_picture_create(const fly_response *response, bool with_variance, fly_arena *arena)
{
    const fly_surface *surface = response->surface;
    const size_t cells = fly_pyramid_size(&surface->pyramid), samples = surface->block_count * FLY_BLOCK;
    fly_dense_picture picture = {.response = response, .with_variance = with_variance};
    picture.lightness = fly_arena_reserve(arena, cells, sizeof(float));
    picture.plain_lightness = fly_arena_reserve(arena, cells, sizeof(float));
    picture.slopes = fly_arena_reserve(arena, surface->tile_count, sizeof(float));
    picture.scenery = fly_arena_reserve(arena, 3 * surface->scenery.count, sizeof(float));
    picture.by_cell = fly_arena_reserve(arena, cells, sizeof(float));
    picture.outline_terms = fly_arena_reserve(arena, 4 * surface->outline.count, sizeof(float));
    picture.by_shade = fly_arena_reserve(arena, samples, sizeof(float));
    picture.by_gain = fly_arena_zeroed(arena, samples, sizeof(float));
    picture.outline_colors = fly_arena_reserve(arena, surface->outline.count / FLY_BLOCK, sizeof(fly_color_block));
    return picture;
}

static float *block(const fly_dense_picture *picture, fly_term term)
{
    return picture->response->worker_shading[0].picture + fly_picture_offset(picture->response->surface, term);
}

static float step_across(const float *lightness, const fly_cell_pair *pair)
{
    return lightness[pair->cells[0]] - lightness[pair->cells[1]];
}

static void push_apart(float *by_cell, const uint32_t cells[2], float by_step)
{
    by_cell[cells[0]] += by_step;
    by_cell[cells[1]] -= by_step;
}

static float share_over(const fly_dense_picture *picture, fly_cell_pairs set, threshold ramp)
{
    float sum = 0.0f;
    for (size_t i = 0; i < set.count; i++) {
        const float step = fabsf(step_across(picture->lightness, &set.pairs[i])) * set.pairs[i].scale;
        sum += set.pairs[i].weight * fly_clampf((step - ramp.from) / (ramp.to - ramp.from), 0.0f, 1.0f);
    }
    return sum;
}

static void reverse_share_over(const fly_dense_picture *picture, fly_cell_pairs set, threshold ramp, float by_share)
{
    for (size_t i = 0; by_share != 0.0f && i < set.count; i++) {
        const fly_cell_pair *pair = &set.pairs[i];
        const float step = step_across(picture->lightness, pair) * pair->scale;
        if (fabsf(step) > ramp.from && fabsf(step) < ramp.to) {
            push_apart(picture->by_cell, pair->cells,
                       copysignf(pair->weight * pair->scale / (ramp.to - ramp.from), step) * by_share);
        }
    }
}

/* How a pair's step departs from the plain picture's: what has been added, and what runs against it. */
typedef struct departure {
    float added, against, plain_sign;
} departure;

static departure departure_of(const fly_dense_picture *picture, const fly_cell_pair *pair)
{
    const float step = step_across(picture->lightness, pair), plain = step_across(picture->plain_lightness, pair);
    const float sign = fly_clampf(plain * (1.0f / CLEAR_STEP), -1.0f, 1.0f);
    return (departure){step - plain, fly_maxf(-step * sign, 0.0f), sign};
}

static void take_departures(const fly_dense_picture *picture)
{
    const fly_cell_pairs set = picture->response->surface->pyramid.joined;
    float invented = 0.0f, inverted = 0.0f;
    for (size_t i = 0; i < set.count; i++) {
        const departure found = departure_of(picture, &set.pairs[i]);
        invented += set.pairs[i].weight * set.pairs[i].scale * found.added * found.added;
        inverted += set.pairs[i].weight * found.against * found.against;
    }
    *block(picture, FLY_TERM_LOCAL_INVENTED) = invented;
    *block(picture, FLY_TERM_LOCAL_INVERTED) = inverted;
}

static void reverse_departures(const fly_dense_picture *picture, float by_invented, float by_inverted)
{
    const fly_cell_pairs set = picture->response->surface->pyramid.joined;
    for (size_t i = 0; i < set.count; i++) {
        const fly_cell_pair *pair = &set.pairs[i];
        const departure found = departure_of(picture, pair);
        push_apart(picture->by_cell, pair->cells,
                   2.0f * pair->weight *
                       (by_invented * pair->scale * found.added - by_inverted * found.against * found.plain_sign));
    }
}

static float spill(const fly_dense_picture *picture, bool is_plain)
{
    const fly_sample_set set = picture->response->surface->scenery;
    float *lightness = picture->scenery, *plain = lightness + set.count, sum = 0.0f;
    picture->response->kernels->lightness(picture->response->worker_shading[0].shades + set.first, set.count, lightness,
                                          plain + set.count);
    for (size_t i = 0; i < set.count; i++) {
        plain[i] = is_plain ? lightness[i] : plain[i];
        sum += set.weights[i] * (lightness[i] - plain[i]) * (lightness[i] - plain[i]);
    }
    return sum;
}

static void reverse_spill(const fly_dense_picture *picture, float by_spill)
{
    const fly_sample_set set = picture->response->surface->scenery;
    const float *lightness = picture->scenery, *plain = lightness + set.count, *slopes = plain + set.count;
    for (size_t i = 0; i < set.count; i++) {
        picture->by_shade[set.first + i] += by_spill * 2.0f * set.weights[i] * (lightness[i] - plain[i]) * slopes[i];
    }
}

/* Leaves the mean brightness of each cell in `by_cell`, which is free until the way back. */
static const float *mean_shades(const fly_dense_picture *picture)
{
    const fly_surface *surface = picture->response->surface;
    memcpy(picture->by_cell, block(picture, FLY_TERM_BRIGHTNESS), surface->tile_count * sizeof(float));
    fly_pyramid_average(&surface->pyramid, picture->by_cell);
    return picture->by_cell;
}

static void take_variance(const fly_dense_picture *picture)
{
    const fly_surface *surface = picture->response->surface;
    const uint32_t *patches = surface->pyramid.patches;
    const float *means = mean_shades(picture);
    float *squares = picture->lightness, *variance = block(picture, FLY_TERM_VARIANCE);
    for (size_t i = 0; i < surface->tile_count; i++) {
        squares[i] = (means[i] - means[patches[i]]) * (means[i] - means[patches[i]]);
    }
    fly_pyramid_average(&surface->pyramid, squares);
    for (size_t i = 0; i < surface->tile_count; i++) {
        variance[i] = squares[patches[i]];
    }
}

float *fly_dense_picture_take(fly_dense_picture *picture, float level, bool is_plain)
{
    const fly_response *response = picture->response;
    const fly_surface *surface = response->surface;
    const fly_pyramid *pyramid = &surface->pyramid;
    const float *shades = response->worker_shading[0].shades, *lightness = picture->lightness;
    memcpy(block(picture, FLY_TERM_BRIGHTNESS), shades, surface->tile_count * sizeof *shades);
    fly_response_describe(response, response->worker_shading[0].shaded.colors, level, 0);
    if (picture->with_variance) {
        take_variance(picture);
    }
    response->kernels->lightness(shades, surface->tile_count, picture->lightness, picture->slopes);
    fly_pyramid_average(pyramid, picture->lightness);
    if (is_plain) {
        memcpy(picture->plain_lightness, lightness, fly_pyramid_size(pyramid) * sizeof *lightness);
    }
    float *contrast = block(picture, FLY_TERM_CONTRAST), *change = block(picture, FLY_TERM_LOCAL_CHANGE);
    for (size_t i = 0; i < surface->tile_count; i++) {
        contrast[i] = fabsf(lightness[pyramid->shape_pairs[i][0]] - lightness[pyramid->shape_pairs[i][1]]) *
                      surface->pair_scales[i];
        change[i] = lightness[pyramid->patches[i]] - picture->plain_lightness[pyramid->patches[i]];
    }
    take_departures(picture);
    *block(picture, FLY_TERM_FALSE_EDGES) = share_over(picture, pyramid->smooth, false_edge);
    *block(picture, FLY_TERM_LOCAL_BLOTCHES) = share_over(picture, pyramid->flat, blotch);
    *block(picture, FLY_TERM_LOCAL_SPILL) = spill(picture, is_plain);
    return block(picture, FLY_TERM_BRIGHTNESS);
}

#define BY(term) derivatives[FLY_TERM_##term - FLY_TERM_BRIGHTNESS]
#define BY_NUMBER(term) (BY(term) ? *BY(term) : 0.0f)

/* Sets `by_shade` for the tiles, from the blocks that are made of L*. */
static void reverse_lightness(const fly_dense_picture *picture, const fly_block_derivatives derivatives)
{
    const fly_surface *surface = picture->response->surface;
    const fly_pyramid *pyramid = &surface->pyramid;
    const float *lightness = picture->lightness, *by_contrast = BY(CONTRAST), *by_change = BY(LOCAL_CHANGE);
    float *by_cell = memset(picture->by_cell, 0, fly_pyramid_size(pyramid) * sizeof *by_cell);
    for (size_t i = 0; by_contrast && i < surface->tile_count; i++) {
        const uint32_t *cells = pyramid->shape_pairs[i];
        if (cells[0] != cells[1]) {
            push_apart(by_cell, cells,
                       by_contrast[i] * copysignf(surface->pair_scales[i], lightness[cells[0]] - lightness[cells[1]]));
        }
    }
    for (size_t i = 0; by_change && i < surface->tile_count; i++) {
        by_cell[pyramid->patches[i]] += by_change[i];
    }
    reverse_departures(picture, BY_NUMBER(LOCAL_INVENTED), BY_NUMBER(LOCAL_INVERTED));
    reverse_share_over(picture, pyramid->smooth, false_edge, BY_NUMBER(FALSE_EDGES));
    reverse_share_over(picture, pyramid->flat, blotch, BY_NUMBER(LOCAL_BLOTCHES));
    fly_pyramid_distribute(pyramid, by_cell);
    const fly_operand factors[3] = {{by_cell, 1}, {picture->slopes, 1}, {by_cell, 1}};
    picture->response->kernels->map(FLY_TERM_MULTIPLY, picture->by_shade, factors, surface->tile_count);
}

/* The mean's own change drops out, since the deviations from it sum to 0. */
static void reverse_variance(const fly_dense_picture *picture, const float *by_variance)
{
    const fly_surface *surface = picture->response->surface;
    const fly_pyramid *pyramid = &surface->pyramid;
    float *by_square = memset(picture->lightness, 0, fly_pyramid_size(pyramid) * sizeof *by_square);
    for (size_t i = 0; i < surface->tile_count; i++) {
        by_square[pyramid->patches[i]] += by_variance[i];
    }
    fly_pyramid_distribute(pyramid, by_square);
    const float *means = mean_shades(picture);
    for (size_t i = 0; i < surface->tile_count; i++) {
        picture->by_shade[i] += by_square[i] * 2.0f * (means[i] - means[pyramid->patches[i]]);
    }
}

/* Each pair of the outline adds a term of its own, so all of them are differenced at once: first by a factor on the
 * outer sample's colour, and then by the inner one's brightness. */
static void reverse_outline(const fly_dense_picture *picture, float by_lost, float by_burnt)
{
    const fly_response *response = picture->response;
    const fly_surface *surface = response->surface;
    const fly_shading_buffers *shading = &response->worker_shading[0];
    const size_t first = surface->outline.first, count = surface->outline.count;
    const fly_sample_set set = {0, count, surface->outline.weights, surface->outline.scales};
    const fly_color_block *colors = shading->shaded.colors + first / FLY_BLOCK;
    float *before = picture->outline_terms, *after = before + 2 * count, *shades = picture->by_shade + first, totals[2];
    for (int trial = 0; trial < 3; trial++) {
        const fly_blend raised = fly_blend_of(colors, trial == 1 ? 1.0f + OUTLINE_STEP : 1.0f);
        response->kernels->blend(FLY_TERM_NUMBER, (float *)picture->outline_colors, &raised, 3 * count);
        for (size_t i = count; i < 2 * count; i++) {
            shades[i] = shading->shades[first + i] + (trial == 2 ? OUTLINE_STEP : 0.0f);
        }
        response->kernels->outline(&set, surface->samples + first / FLY_BLOCK, picture->outline_colors, shades,
                                   response->tone, fly_max3(response->background, fly_splat(0.0f)), &totals[0],
                                   &totals[1], trial == 0 ? before : after);
        float *by_sample = trial == 1 ? picture->by_gain + first : shades + count;
        for (size_t i = 0; trial > 0 && i < count; i++) {
            by_sample[i] = set.weights[i] * (1.0f / OUTLINE_STEP) *
                           (by_lost * (after[i] - before[i]) + by_burnt * (after[count + i] - before[count + i]));
        }
    }
}

void fly_dense_picture_reverse(fly_dense_picture *picture, const fly_block_derivatives derivatives)
{
    const fly_response *response = picture->response;
    const fly_surface *surface = response->surface;
    const size_t tiles = surface->tile_count, samples = surface->block_count * FLY_BLOCK;
    const float *shades = response->worker_shading[0].shades;
    float *by_shade = picture->by_shade;
    memset(by_shade + tiles, 0, (samples - tiles) * sizeof *by_shade);
    memset(picture->by_gain + tiles, 0, (samples - tiles) * sizeof *by_shade);
    reverse_lightness(picture, derivatives);
    if (BY(VARIANCE)) {
        reverse_variance(picture, BY(VARIANCE));
    }
    if (BY(BRIGHTNESS)) {
        const fly_blend direct = fly_blend_of(BY(BRIGHTNESS), 1.0f);
        response->kernels->blend(FLY_TERM_ADD, by_shade, &direct, tiles);
    }
    if (BY(IMAGE_VARIANCE)) {
        const float mean = response->kernels->reduce(FLY_TERM_ADD, shades, surface->tile_weights, tiles);
        for (size_t i = 0; i < tiles; i++) {
            by_shade[i] += *BY(IMAGE_VARIANCE) * 2.0f * surface->tile_weights[i] * (shades[i] - mean);
        }
    }
    if ((BY(OUTLINE_LOST) || BY(OUTLINE_BURNT)) && surface->outline.count > 0) {
        reverse_outline(picture, response->background.x >= 0.0f ? BY_NUMBER(OUTLINE_LOST) : 0.0f,
                        BY_NUMBER(OUTLINE_BURNT));
    }
    reverse_spill(picture, BY_NUMBER(LOCAL_SPILL));
    for (size_t i = 0; BY(FRAME_BURNT) && i < samples; i++) {
        const bool is_on_ramp = shades[i] > FLY_BURNT_FROM && shades[i] < FLY_BURNT_TO;
        by_shade[i] +=
            is_on_ramp ? *BY(FRAME_BURNT) * surface->frame_weights[i] / (FLY_BURNT_TO - FLY_BURNT_FROM) : 0.0f;
    }
    if (BY(COLOR_ERROR) && surface->sampling.with_palette) {
        fly_add_color_error_gradient(surface, shades, *BY(COLOR_ERROR), by_shade);
    }
}
