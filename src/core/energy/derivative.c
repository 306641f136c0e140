/* Each instruction writes a place of its own, so a run leaves all that its derivatives need. They are passed from each
 * result to its operands, last instruction first. A branch that the energy does not feel is never visited. */
#include "core/energy/derivative.h"

#include <string.h>

fly_tape fly_tape_create(const fly_program *program, size_t picture_size, fly_arena *arena)
{
    fly_tape tape = {.values = {program->constants}};
    for (int store = FLY_FRAME; store < FLY_STORE_COUNT; store++) {
        tape.sizes[store] = store == FLY_STORE_PICTURE ? picture_size : program->sizes[store];
        tape.values[store] =
            store == FLY_STORE_PICTURE ? NULL : fly_arena_zeroed(arena, tape.sizes[store], sizeof(float));
        tape.adjoints[store] = fly_arena_reserve(arena, tape.sizes[store], sizeof(float));
        tape.is_reached[store] = fly_arena_reserve(arena, tape.sizes[store] / FLY_BLOCK, sizeof(bool));
    }
    tape.row = fly_arena_reserve(arena, program->surface->tile_count, sizeof(float));
    return tape;
}

float fly_tape_record(fly_tape *tape, const fly_program *program, float *picture, const fly_moments *still)
{
    fly_moments moments = *still;
    moments.count = 1;
    moments.records[0] = fly_blend_of(tape->values[FLY_STORE_RECORD], 1.0f);
    tape->values[FLY_STORE_PICTURE] = picture;
    fly_program_record(program, picture, moments.keys[0], tape->values[FLY_FRAME], tape->values[FLY_STORE_RECORD]);
    return fly_program_energy(program, &moments, tape->values[FLY_LOOP]);
}

static size_t length_of(const fly_program *program, fly_value value)
{
    return value.domain & FLY_OVER_IMAGE ? program->surface->tile_count : FLY_BLOCK;
}

/* Marks a value as reached, and returns whether it was before. */
static bool reach(fly_tape *tape, fly_value value)
{
    bool *flag = &tape->is_reached[value.store][value.offset / FLY_BLOCK];
    const bool was_reached = *flag;
    *flag = true;
    return was_reached;
}

static void add_to_number(fly_tape *tape, fly_value value, float derivative)
{
    float *adjoint = tape->adjoints[value.store] + value.offset;
    if (derivative != 0.0f && !reach(tape, value)) {
        memset(adjoint, 0, FLY_BLOCK * sizeof *adjoint);
    }
    if (derivative != 0.0f) {
        *adjoint += derivative;
    }
}

static void reverse_map(fly_tape *tape, const fly_program *program, const fly_instruction *step, fly_term term)
{
    fly_pullback job = {.by_result = tape->adjoints[step->out.store] + step->out.offset,
                        .count = length_of(program, step->out)};
    for (int k = 0; k < 3; k++) {
        const fly_value value = step->operands[k < step->operand_count ? k : 0];
        job.operands[k] = (fly_operand){tape->values[value.store] + value.offset, (value.domain & FLY_OVER_IMAGE) != 0};
    }
    for (job.operand = 0; job.operand < step->operand_count; job.operand++) {
        const fly_value value = step->operands[job.operand];
        if (value.store == FLY_SETUP) {
            continue;
        }
        const bool is_row = value.domain & FLY_OVER_IMAGE;
        job.by_operand = is_row ? tape->adjoints[value.store] + value.offset : tape->row;
        job.adds = is_row && reach(tape, value);
        program->kernels->pull_back(term, &job);
        float sum = 0.0f;
        for (size_t i = 0; !is_row && i < (step->out.domain & FLY_OVER_IMAGE ? job.count : 1); i++) {
            sum += tape->row[i];
        }
        add_to_number(tape, value, sum);
    }
}

static void reverse_reduction(fly_tape *tape, const fly_program *program, const fly_instruction *step)
{
    const fly_value from = step->operands[0];
    const size_t count = program->surface->tile_count;
    const float *by_result = tape->adjoints[step->out.store] + step->out.offset;
    float *by_tile = tape->adjoints[from.store] + from.offset;
    const bool adds = reach(tape, from);
    if (step->term == FLY_TERM_IMAGE_AVG) {
        const fly_blend weights = fly_blend_of(program->surface->tile_weights, *by_result);
        program->kernels->blend(adds ? FLY_TERM_ADD : FLY_TERM_NUMBER, by_tile, &weights, count);
        return;
    }
    const float *tiles = tape->values[from.store] + from.offset,
                extreme = tape->values[step->out.store][step->out.offset];
    size_t tile = 0;
    while (tile + 1 < count && tiles[tile] != extreme) {
        tile++;
    }
    if (!adds) {
        memset(by_tile, 0, count * sizeof *by_tile);
    }
    by_tile[tile] += *by_result;
}

void fly_tape_reverse(fly_tape *tape, const fly_program *program)
{
    for (int store = FLY_FRAME; store < FLY_STORE_COUNT; store++) {
        memset(tape->is_reached[store], 0, tape->sizes[store] / FLY_BLOCK * sizeof(bool));
    }
    if (program->energy.store != FLY_SETUP) {
        add_to_number(tape, program->energy, 1.0f);
    }
    for (int stage = FLY_LOOP; stage >= FLY_FRAME; stage--) {
        for (size_t i = program->counts[stage]; i-- > 0;) {
            const fly_instruction *step = &program->instructions[stage][i];
            if (step->operand_count == 0 || !tape->is_reached[step->out.store][step->out.offset / FLY_BLOCK]) {
                continue;
            }
            if (step->term >= FLY_TERM_IMAGE_AVG) {
                reverse_reduction(tape, program, step);
            } else {
                /* A copy, and a reduction over one moment, pass the derivative on as a sum does. */
                reverse_map(tape, program, step,
                            step->term >= FLY_TERM_ADD && step->term <= FLY_TERM_RAMP ? step->term : FLY_TERM_ADD);
            }
        }
    }
}
