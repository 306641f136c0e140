#include "core/base/vec.h"
#include "core/energy/program.h"
#include "core/energy/terms.h"

typedef struct compiler {
    fly_program *program;
    const fly_goal *goal;
    const float *targets;
} compiler;

static unsigned domain_of(const fly_formula *node)
{
    return (fly_formula_varying(node, FLY_OVER_PATH) ? FLY_OVER_PATH : 0u) |
           (fly_formula_varying(node, FLY_OVER_IMAGE) ? FLY_OVER_IMAGE : 0u);
}

static bool is_of_picture(fly_term term)
{
    return term >= FLY_TERM_BRIGHTNESS && term <= FLY_TERM_ILLUMINATION_CONTRAST;
}

static bool depends_on_light(const fly_formula *node)
{
    return fly_formula_uses(node, FLY_TERM_BRIGHTNESS, FLY_TERM_ILLUMINATION_CONTRAST) ||
           fly_formula_uses(node, FLY_TERM_LIGHT_X, FLY_TERM_CURVATURE);
}

/* Work on tiles is recorded if one moment decides it. Arithmetic on single numbers is not: it is cheap, and blending
 * would round off the corner in something like abs(avg_I(brightness) - gamma). */
static bool is_recorded(const fly_formula *node)
{
    bool needs_whole_path = fly_formula_uses(node, FLY_TERM_PATH_AVG, FLY_TERM_PATH_MAX) ||
                            fly_formula_uses(node, FLY_TERM_LIGHT_WARMTH, FLY_TERM_CURVATURE);
    bool reduces_image = node->term >= FLY_TERM_IMAGE_AVG && node->term <= FLY_TERM_IMAGE_MAX;
    return !needs_whole_path && (reduces_image || is_of_picture(node->term) || (domain_of(node) & FLY_OVER_IMAGE));
}

static fly_value allocate(fly_program *program, int store, unsigned domain)
{
    size_t moments = (domain & FLY_OVER_PATH) && store == FLY_LOOP ? program->most_moments : 1;
    fly_value value = {store, domain, program->sizes[store]};
    program->sizes[store] +=
        fly_round_up(moments * (domain & FLY_OVER_IMAGE ? program->surface->tile_count : 1), FLY_BLOCK);
    return value;
}

static bool does_the_same(const fly_instruction *a, const fly_instruction *b)
{
    bool same = a->term == b->term && a->number == b->number && a->operand_count == b->operand_count &&
                a->term != FLY_TERM_HOST_BLOCK;
    for (int k = 0; same && k < a->operand_count; k++) {
        same = a->operands[k].offset == b->operands[k].offset && a->operands[k].store == b->operands[k].store;
    }
    return same;
}

/* What a formula says twice is worked out once. */
static fly_value emit(fly_program *program, fly_tier stage, fly_instruction instruction, int store, unsigned domain)
{
    for (size_t i = 0; i < program->counts[stage]; i++) {
        const fly_instruction *earlier = &program->instructions[stage][i];
        if (does_the_same(earlier, &instruction) && earlier->out.store == store && earlier->out.domain == domain) {
            return earlier->out;
        }
    }
    instruction.out = allocate(program, store, domain);
    program->instructions[stage][program->counts[stage]++] = instruction;
    return instruction.out;
}

static fly_value emit_copy(fly_program *program, fly_tier stage, fly_value from, int store)
{
    fly_instruction copy = {.term = FLY_TERM_NUMBER, .operand_count = 1, .operands = {from}};
    return emit(program, stage, copy, store, from.domain);
}

static fly_value compile(const compiler *c, const fly_formula *node, fly_tier stage);

static fly_value compile_into(const compiler *c, const fly_formula *node, fly_tier stage, int store)
{
    fly_program *program = c->program;
    const fly_term_info *info = fly_term_describe(node->term);
    fly_instruction instruction = {.term = node->term, .operand_count = info->operand_count, .number = node->number};
    if (node->term == FLY_TERM_PARAMETER) {
        instruction.term = FLY_TERM_NUMBER;
        instruction.number = fly_goal_parameter(c->goal, node->parameter, c->targets);
    } else if (node->term == FLY_TERM_HOST_BLOCK) {
        instruction.block = fly_goal_block(c->goal, node->parameter);
    } else if (is_of_picture(node->term)) {
        fly_value block = {FLY_STORE_PICTURE, info->domain, fly_picture_offset(program->surface, node->term)};
        return store == FLY_STORE_RECORD ? emit_copy(program, stage, block, store) : block;
    }
    for (int i = 0; i < info->operand_count; i++) {
        fly_value operand = compile(c, node->operands[i], stage);
        /* A path reduction of tiles reads the records where they lie; all else needs them blended first. */
        bool reads_records = info->domain == FLY_OVER_PATH && (operand.domain & FLY_OVER_IMAGE);
        bool needs_blend = operand.store == FLY_STORE_RECORD && !reads_records;
        instruction.operands[i] = needs_blend ? emit_copy(program, FLY_LOOP, operand, FLY_LOOP) : operand;
    }
    if (info->kind == FLY_REDUCTION && !(instruction.operands[0].domain & info->domain)) {
        instruction.term = FLY_TERM_NUMBER; /* nothing to reduce */
    } else if (node->term == FLY_TERM_POWER && node->operands[1]->term == FLY_TERM_NUMBER &&
               node->operands[1]->number == 2.0f) {
        instruction.term = FLY_TERM_MULTIPLY;
        instruction.operands[1] = instruction.operands[0];
    }
    return emit(program, stage, instruction, store, domain_of(node));
}

static fly_value compile(const compiler *c, const fly_formula *node, fly_tier stage)
{
    if (!depends_on_light(node)) {
        return compile_into(c, node, FLY_SETUP, FLY_SETUP);
    }
    if (stage == FLY_LOOP && is_recorded(node)) {
        return compile_into(c, node, FLY_FRAME, FLY_STORE_RECORD);
    }
    return compile_into(c, node, stage, (int)stage);
}

bool fly_program_compile(fly_program *program, const fly_goal *goal, const float *targets, const fly_surface *surface,
                         const fly_kernels *kernels, fly_arena *arena)
{
    *program = (fly_program){
        .surface = surface, .kernels = kernels, .most_moments = (size_t)goal->settings[FLY_SET_PATH_SAMPLES]};
    for (int stage = 0; stage < FLY_STAGE_COUNT; stage++) {
        program->instructions[stage] =
            fly_arena_reserve(arena, 2 * fly_formula_size(goal->formula), sizeof(fly_instruction));
    }
    if (arena->failed) {
        return false;
    }
    compiler c = {program, goal, targets};
    program->energy = compile(&c, goal->formula, FLY_LOOP);
    program->constants = fly_arena_zeroed(arena, program->sizes[FLY_SETUP], sizeof(float));
    if (program->constants) {
        fly_program_setup(program);
    }
    return program->constants && fly_program_prune(program, arena);
}
