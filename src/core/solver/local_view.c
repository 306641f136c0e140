#include "core/solver/local_view.h"

#include "core/energy/terms.h"
#include "core/visibility/lit_side.h"

enum { PARTS = 8 };

bool fly_local_view_prepare(fly_local_view *view, const fly_goal *goal, const float *targets, fly_arena *arena)
{
    const fly_surface *surface = &view->surface;
    if (!fly_program_compile(&view->program, goal, targets, surface, view->response.kernels, arena)) {
        return false;
    }
    view->tape = fly_tape_create(&view->program, fly_picture_size_of(surface), arena);
    view->picture = fly_dense_picture_create(
        &view->response, fly_formula_uses(goal->formula, FLY_TERM_VARIANCE, FLY_TERM_VARIANCE), arena);
    view->plain = fly_shaded_create(surface, arena);
    float **rows[] = {&view->lattice.shares, &view->lattice.irradiances, &view->by_share, &view->by_irradiance,
                      &view->by_incident};
    for (size_t i = 0; i < FLY_COUNT(rows); i++) {
        *rows[i] = fly_arena_reserve(arena, surface->block_count * FLY_BLOCK, sizeof(float));
    }
    return !arena->failed;
}

void fly_local_view_light(fly_local_view *view, const fly_rig *rig, const fly_moments *still)
{
    view->still = *still;
    fly_shaded_copy(
        &view->surface, view->plain,
        fly_response_shade(&view->response, view->lamp_light, rig->lights, rig->light_count, 0.0f, NULL, 0));
    fly_local_view_energy(view, NULL, view->response.workers);
}

static size_t part_start(size_t count, int part)
{
    return count * (size_t)part / PARTS;
}

static void gather_part(void *context, int part, int worker)
{
    (void)worker;
    const fly_local_view *view = context;
    fly_lattice_job job = view->lattice;
    job.runs += part_start(job.run_count, part);
    job.run_count = part_start(job.run_count, part + 1) - part_start(job.run_count, part);
    view->response.kernels->lattice_gather(&job);
}

static void shade_part(void *context, int part, int worker)
{
    (void)worker;
    const fly_local_view *view = context;
    const fly_surface *surface = &view->surface;
    const fly_shading_buffers *shading = &view->response.worker_shading[0];
    const size_t first = part_start(surface->block_count, part), at = first * FLY_BLOCK,
                 count = part_start(surface->block_count, part + 1) - first;
    view->response.kernels->add_local_light(surface->samples + first, surface->emission + first,
                                            view->plain.colors + first, view->lattice.shares + at,
                                            view->lattice.irradiances + at, count, shading->shaded.colors + first);
    view->response.kernels->brightness(view->response.tone, shading->shaded.colors + first, count,
                                       shading->shades + at);
    for (size_t i = at; view->level > 0.0f && i < at + count * FLY_BLOCK; i++) {
        shading->shaded.incident[i] = view->plain.incident[i] * view->lattice.shares[i] + view->lattice.irradiances[i];
    }
}

float fly_local_view_energy(fly_local_view *view, const fly_local_weights *weights, fly_workers workers)
{
    const fly_response *response = &view->response;
    if (weights) {
        view->lattice.weights = (fly_local_weights *)weights;
        fly_workers_run(workers, gather_part, view, PARTS);
    }
    for (size_t i = 0; !weights && i < view->surface.block_count * FLY_BLOCK; i++) {
        view->lattice.shares[i] = 1.0f, view->lattice.irradiances[i] = 0.0f;
    }
    fly_workers_run(workers, shade_part, view, PARTS);
    const float level = view->level > 0.0f ? fly_read_incident(&view->surface, response->kernels,
                                                               response->worker_shading[0].shaded.incident)
                                                     .subject /
                                                 view->level
                                           : 0.0f;
    return fly_tape_record(&view->tape, &view->program, fly_dense_picture_take(&view->picture, level, !weights),
                           &view->still);
}

static void reverse_tone_part(void *context, int part, int worker)
{
    (void)worker;
    const fly_local_view *view = context;
    const fly_surface *surface = &view->surface;
    const fly_shading_buffers *shading = &view->response.worker_shading[0];
    const size_t first = part_start(surface->block_count, part), at = first * FLY_BLOCK;
    view->response.kernels->pull_back_tone(&(fly_tone_pullback){
        .tone = view->response.tone,
        .block_count = part_start(surface->block_count, part + 1) - first,
        .samples = surface->samples + first,
        .emission = surface->emission + first,
        .plain = view->plain.colors + first,
        .colors = shading->shaded.colors + first,
        .shades = shading->shades + at,
        .by_shade = view->picture.by_shade + at,
        .by_gain = view->picture.by_gain + at,
        .by_share = view->by_share + at,
        .by_irradiance = view->by_irradiance + at,
    });
}

void fly_local_view_differentiate(fly_local_view *view, size_t node_count, fly_workers workers)
{
    const fly_surface *surface = &view->surface;
    fly_block_derivatives derivatives;
    fly_tape_reverse(&view->tape, &view->program);
    for (size_t i = 0; i < FLY_COUNT(derivatives); i++) {
        derivatives[i] =
            fly_tape_derivative(&view->tape, fly_picture_offset(surface, (fly_term)(FLY_TERM_BRIGHTNESS + i)));
    }
    fly_dense_picture_reverse(&view->picture, derivatives);
    fly_workers_run(workers, reverse_tone_part, view, PARTS);
    const float *by_level = derivatives[FLY_TERM_INCIDENT_LEVEL - FLY_TERM_BRIGHTNESS];
    if (by_level) {
        fly_incident_gradient(surface, view->response.kernels, view->response.worker_shading[0].shaded.incident,
                              *by_level / view->level, view->by_incident);
        for (size_t i = 0; i < surface->tile_count; i++) {
            view->by_share[i] += view->by_incident[i] * view->plain.incident[i];
            view->by_irradiance[i] += view->by_incident[i];
        }
    }
    fly_lattice_job job = view->lattice;
    job.weights = memset(view->gradient, 0, node_count * sizeof *view->gradient);
    job.shares = view->by_share;
    job.irradiances = view->by_irradiance;
    view->response.kernels->lattice_scatter(&job);
}
