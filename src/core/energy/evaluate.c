/* Runs a compiled formula. Each instruction covers a whole row of tiles, so interpreting costs next to nothing. */
#include "core/base/vec.h"
#include "core/energy/program.h"

#include <assert.h>
#include <string.h>

typedef struct machine {
    const fly_program *program;
    float *stores[FLY_STORE_COUNT];
    size_t moment_count; /* 1 outside the loop stage */
    const fly_vec3 *keys;
    const fly_moments *moments;
} machine;

/* Where a value is at one moment: a row of tiles, or one number. */
static float *at_moment(const machine *m, fly_value value, size_t moment)
{
    size_t stride = value.domain & FLY_OVER_IMAGE ? m->program->surface->tile_count : 1;
    return m->stores[value.store] + value.offset + (value.domain & FLY_OVER_PATH ? moment * stride : 0);
}

static size_t moments_in(const machine *m, fly_value value)
{
    return value.domain & FLY_OVER_PATH ? m->moment_count : 1;
}

static fly_blend recorded(const machine *m, fly_value value, size_t moment, float scale)
{
    fly_blend blend = m->moments->records[moment];
    for (int k = 0; k < FLY_CORNERS; k++) {
        blend.rows[k] = (const float *)blend.rows[k] + value.offset;
        blend.weights[k] *= scale;
    }
    return blend;
}

static void run_copy(const machine *m, const fly_instruction *step)
{
    const fly_value from = step->operands[0];
    size_t tile_count = m->program->surface->tile_count;
    for (size_t i = 0; i < moments_in(m, step->out); i++) {
        float *out = at_moment(m, step->out, i);
        if (step->operand_count == 0) {
            *out = step->number;
        } else if (from.store != FLY_STORE_RECORD) {
            memcpy(out, at_moment(m, from, i), (from.domain & FLY_OVER_IMAGE ? tile_count : 1) * sizeof *out);
        } else if (from.domain & FLY_OVER_IMAGE) {
            fly_blend blend = recorded(m, from, i, 1.0f);
            m->program->kernels->blend(FLY_TERM_NUMBER, out, &blend, tile_count);
        } else {
            const fly_blend *blend = &m->moments->records[i];
            float sum = 0.0f;
            for (int k = 0; k < FLY_CORNERS; k++) {
                sum += ((const float *)blend->rows[k])[from.offset] * blend->weights[k];
            }
            *out = sum;
        }
    }
}

static float of_key(const machine *m, fly_term term, size_t moment)
{
    if (term >= FLY_TERM_LIGHT_WARMTH) {
        assert(m->moments); /* these are compiled into the loop's stage alone */
        return term == FLY_TERM_CURVATURE       ? m->moments->bends[moment]
               : term == FLY_TERM_BACK_STRENGTH ? m->moments->balance.back_strength
               : term == FLY_TERM_ADDED_SHARE   ? m->moments->balance.added_share
                                                : m->moments->warmths[moment];
    }
    assert(m->keys); /* nor are these run before there are lights */
    fly_vec3 direction = fly_unit(m->keys[moment]);
    switch (term) {
    case FLY_TERM_LIGHT_X: return direction.x;
    case FLY_TERM_LIGHT_Y: return direction.y;
    case FLY_TERM_LIGHT_Z: return direction.z;
    case FLY_TERM_ELEVATION: return asinf(fly_clampf(direction.y, -1.0f, 1.0f));
    default: return fly_length(m->keys[moment]);
    }
}

static void run_host_block(const machine *m, const fly_host_block *block, float *out)
{
    const fly_surface *surface = m->program->surface;
    assert(m->keys); /* it is compiled into the frame's stage alone */
    fly_tiles tiles = {
        .count = surface->tile_count,
        .weight = surface->tile_weights,
        .brightness = m->stores[FLY_STORE_PICTURE] + fly_picture_offset(surface, FLY_TERM_BRIGHTNESS),
        .albedo = fly_surface_fact(surface, FLY_TERM_ALBEDO),
        .normal = {fly_surface_fact(surface, FLY_TERM_NORMAL_X), fly_surface_fact(surface, FLY_TERM_NORMAL_Y),
                   fly_surface_fact(surface, FLY_TERM_NORMAL_Z)},
        .x = fly_surface_fact(surface, FLY_TERM_POSITION_X),
        .y = fly_surface_fact(surface, FLY_TERM_POSITION_Y),
        .depth = fly_surface_fact(surface, FLY_TERM_DEPTH),
        .key = m->keys[0],
    };
    block->compute(block->user, &tiles, out);
}

static void run_block(const machine *m, const fly_instruction *step)
{
    float *out = at_moment(m, step->out, 0);
    if (step->term == FLY_TERM_HOST_BLOCK) {
        run_host_block(m, &step->block, out);
        return;
    }
    if (step->out.domain == FLY_OVER_IMAGE) {
        const fly_surface *surface = m->program->surface;
        memcpy(out, fly_surface_fact(surface, step->term), surface->tile_count * sizeof *out);
        return;
    }
    for (size_t i = 0; i < m->moment_count; i++) {
        out[i] = of_key(m, step->term, i);
    }
}

/* The vectors run along the tiles if the result has any, and otherwise along the moments. */
static void run_map(const machine *m, const fly_instruction *step)
{
    bool has_tiles = step->out.domain & FLY_OVER_IMAGE;
    unsigned along = has_tiles ? FLY_OVER_IMAGE : FLY_OVER_PATH;
    size_t moments = moments_in(m, step->out);
    size_t length = has_tiles ? m->program->surface->tile_count : fly_round_up(moments, FLY_BLOCK);
    for (size_t row = 0; row < (has_tiles ? moments : 1); row++) {
        fly_operand operands[3];
        for (int k = 0; k < 3; k++) {
            fly_value value = step->operands[k < step->operand_count ? k : 0];
            operands[k] = (fly_operand){at_moment(m, value, row), (value.domain & along) != 0};
        }
        m->program->kernels->map(step->term, at_moment(m, step->out, row), operands, length);
    }
}

/* `first` is the reduction's own average, which its minimum and maximum follow. */
static fly_term joining(fly_term reduction, fly_term first)
{
    static const fly_term joins[] = {FLY_TERM_ADD, FLY_TERM_MIN, FLY_TERM_MAX};
    return joins[reduction - first];
}

static void reduce_image(const machine *m, const fly_instruction *step)
{
    const fly_surface *surface = m->program->surface;
    for (size_t i = 0; i < moments_in(m, step->out); i++) {
        *at_moment(m, step->out, i) =
            m->program->kernels->reduce(joining(step->term, FLY_TERM_IMAGE_AVG), at_moment(m, step->operands[0], i),
                                        surface->tile_weights, surface->tile_count);
    }
}

/* Neighbouring moments share most of their nodes, so a mean of records reads each of those once. */
static void average_records(const machine *m, fly_value from, float *out)
{
    enum { RECENT = 2 * FLY_CORNERS };
    const void *rows[FLY_CORNERS * (FLY_MAX_PATH_SAMPLES + 1)];
    float weights[FLY_COUNT(rows)];
    size_t count = 0;
    for (size_t i = 0; i < m->moment_count; i++) {
        const fly_blend blend = recorded(m, from, i, 1.0f / (float)m->moment_count);
        for (int k = 0; k < FLY_CORNERS; k++) {
            size_t place = count;
            for (size_t known = count > RECENT ? count - RECENT : 0; known < count; known++) {
                place = rows[known] == blend.rows[k] ? known : place;
            }
            weights[place] = blend.weights[k] + (place < count ? weights[place] : 0.0f);
            rows[place] = blend.rows[k];
            count += place == count;
        }
    }
    for (size_t first = 0; first < count; first += FLY_CORNERS) {
        fly_blend blend = fly_blend_of(rows[first], weights[first]);
        for (size_t k = 1; k < FLY_CORNERS && first + k < count; k++) {
            blend.rows[k] = rows[first + k], blend.weights[k] = weights[first + k];
        }
        m->program->kernels->blend(first == 0 ? FLY_TERM_NUMBER : FLY_TERM_ADD, out, &blend,
                                   m->program->surface->tile_count);
    }
}

static void reduce_path(const machine *m, const fly_instruction *step)
{
    const fly_value from = step->operands[0];
    fly_term join = joining(step->term, FLY_TERM_PATH_AVG);
    float *out = at_moment(m, step->out, 0), scale = join == FLY_TERM_ADD ? 1.0f / (float)m->moment_count : 1.0f;
    if (!(from.domain & FLY_OVER_IMAGE)) {
        const float *values = at_moment(m, from, 0);
        float total = values[0];
        for (size_t i = 1; i < m->moment_count; i++) {
            total = join == FLY_TERM_ADD   ? total + values[i]
                    : join == FLY_TERM_MIN ? fly_minf(total, values[i])
                                           : fly_maxf(total, values[i]);
        }
        *out = total * scale;
        return;
    }
    if (join == FLY_TERM_ADD && from.store == FLY_STORE_RECORD) {
        average_records(m, from, out);
        return;
    }
    for (size_t i = 0; i < m->moment_count; i++) {
        const float *row = from.store == FLY_STORE_RECORD ? NULL : at_moment(m, from, i);
        fly_blend blend = row ? fly_blend_of(row, scale) : recorded(m, from, i, scale);
        m->program->kernels->blend(i == 0 ? FLY_TERM_NUMBER : join, out, &blend, m->program->surface->tile_count);
    }
}

static void run(const machine *m, fly_tier stage)
{
    for (size_t i = 0; i < m->program->counts[stage]; i++) {
        const fly_instruction *step = &m->program->instructions[stage][i];
        if (step->term == FLY_TERM_NUMBER) {
            run_copy(m, step);
        } else if (step->term <= FLY_TERM_RAMP) {
            run_map(m, step);
        } else if (step->term <= FLY_TERM_PATH_MAX) {
            reduce_path(m, step);
        } else if (step->term <= FLY_TERM_IMAGE_MAX) {
            reduce_image(m, step);
        } else {
            run_block(m, step);
        }
    }
}

void fly_program_setup(const fly_program *program)
{
    machine m = {.program = program, .stores = {program->constants}, .moment_count = 1};
    run(&m, FLY_SETUP);
}

void fly_program_record(const fly_program *program, float *picture, fly_vec3 key, float *scratch, float *record)
{
    machine m = {.program = program, .stores = {program->constants}, .moment_count = 1, .keys = &key};
    m.stores[FLY_FRAME] = scratch;
    m.stores[FLY_STORE_PICTURE] = picture;
    m.stores[FLY_STORE_RECORD] = record;
    run(&m, FLY_FRAME);
}

float fly_program_energy(const fly_program *program, const fly_moments *moments, float *scratch)
{
    machine m = {program, {program->constants}, moments->count, moments->keys, moments};
    m.stores[FLY_LOOP] = scratch;
    run(&m, FLY_LOOP);
    return *at_moment(&m, program->energy, 0);
}

static const float *place_of(const fly_program *program, const float *scratch, fly_value value)
{
    return (value.store == FLY_LOOP ? scratch : program->constants) + value.offset;
}

void fly_summary_read(const fly_program *program, const fly_summary *summary, const float *scratch, float *measures)
{
    for (size_t i = 0; i < summary->measure_count; i++) {
        measures[i] = *place_of(program, scratch, summary->measures[i]);
    }
}

/* Every value has a block to itself, so the vectors can run along the candidates. */
void fly_summary_energies(const fly_program *program, const fly_summary *summary, const float *measures, float *scratch,
                          float *energies)
{
    const size_t size = FLY_BLOCK * sizeof(float);
    for (size_t i = 0; summary->step_count > 0 && i < summary->measure_count; i++) {
        memcpy(scratch + summary->measures[i].offset, measures + i * FLY_BLOCK, size);
    }
    for (const fly_instruction *step = summary->steps; step < summary->steps + summary->step_count; step++) {
        fly_operand operands[3];
        for (int k = 0; k < 3; k++) {
            const fly_value value = step->operands[k < step->operand_count ? k : 0];
            operands[k] = (fly_operand){place_of(program, scratch, value), value.store == FLY_LOOP};
        }
        /* A reduction over one moment is its operand's maximum with itself. */
        program->kernels->map(step->term > FLY_TERM_RAMP ? FLY_TERM_MAX : step->term, scratch + step->out.offset,
                              operands, FLY_BLOCK);
    }
    memcpy(energies, summary->step_count > 0 ? scratch + program->energy.offset : measures, size);
}
