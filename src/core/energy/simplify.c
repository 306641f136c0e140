/* Passes over a compiled program. They go backwards from the energy, and mark each value that a kept step reads. */
#include "core/base/vec.h"
#include "core/energy/program.h"

/* A flag for each block of each store. */
typedef struct marks {
    bool *of[FLY_STORE_COUNT];
} marks;

static bool *mark_of(const marks *needed, fly_value value)
{
    return &needed->of[value.store][value.offset / FLY_BLOCK];
}

static bool start_marks(marks *needed, const fly_program *program, fly_arena *arena)
{
    for (int store = 0; store < FLY_STORE_COUNT; store++) {
        const size_t size = store == FLY_STORE_PICTURE ? fly_picture_size_of(program->surface) : program->sizes[store];
        needed->of[store] = fly_arena_zeroed(arena, size / FLY_BLOCK + 1, sizeof(bool));
    }
    if (!arena->failed) {
        *mark_of(needed, program->energy) = true;
    }
    return !arena->failed;
}

static void mark_operands(const marks *needed, const fly_instruction *step)
{
    for (int k = 0; k < step->operand_count; k++) {
        *mark_of(needed, step->operands[k]) = true;
    }
}

static bool is_zero(const fly_program *program, fly_value value)
{
    return value.store == FLY_SETUP && value.domain == 0 && program->constants[value.offset] == 0.0f;
}

bool fly_program_prune(fly_program *program, fly_arena *arena)
{
    marks needed;
    if (!start_marks(&needed, program, arena)) {
        return false;
    }
    for (int stage = FLY_LOOP; stage >= FLY_FRAME; stage--) {
        fly_instruction *end = program->instructions[stage] + program->counts[stage], *kept = end;
        for (size_t i = program->counts[stage]; i-- > 0;) {
            fly_instruction step = program->instructions[stage][i];
            if (step.term == FLY_TERM_MULTIPLY && !(step.out.domain & FLY_OVER_IMAGE) &&
                (is_zero(program, step.operands[0]) || is_zero(program, step.operands[1]))) {
                step = (fly_instruction){.term = FLY_TERM_NUMBER, .out = step.out};
            }
            if (*mark_of(&needed, step.out)) {
                mark_operands(&needed, &step);
                *--kept = step;
            }
        }
        program->instructions[stage] = kept;
        program->counts[stage] = (size_t)(end - kept);
    }
    return true;
}

/* A still has one moment, so its reductions over the path only copy. */
static bool is_arithmetic(const fly_instruction *step, bool is_still)
{
    const unsigned domains = step->out.domain | step->operands[0].domain;
    return step->term >= FLY_TERM_ADD && step->term <= FLY_TERM_PATH_MAX &&
           !(is_still ? domains & FLY_OVER_IMAGE : domains);
}

bool fly_program_summarize(const fly_program *program, bool is_still, size_t most, fly_summary *summary,
                           fly_arena *arena)
{
    const size_t count = program->counts[FLY_LOOP];
    fly_instruction *steps = fly_arena_reserve(arena, count, sizeof *steps);
    *summary = (fly_summary){.measures = fly_arena_reserve(arena, count + 1, sizeof(fly_value))};
    marks needed;
    if (!start_marks(&needed, program, arena)) {
        return false;
    }
    for (size_t i = count; i-- > 0;) {
        const fly_instruction *step = &program->instructions[FLY_LOOP][i];
        if (*mark_of(&needed, step->out) && is_arithmetic(step, is_still)) {
            mark_operands(&needed, step);
            steps[count - ++summary->step_count] = *step;
        } else if (*mark_of(&needed, step->out)) {
            summary->measures[summary->measure_count++] = step->out;
        }
    }
    if (summary->step_count == 0 || summary->measure_count > most) {
        summary->measures[0] = program->energy;
        summary->measure_count = 1, summary->step_count = 0;
    }
    summary->steps = steps + count - summary->step_count;
    return true;
}
