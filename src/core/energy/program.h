/* A formula compiled to three lists of vector operations, by how often each must run:
 *
 *     setup   once: whatever no light changes
 *     frame   for each picture: whatever one moment decides. It leaves a small record
 *     loop    for each candidate: from its moments' records to the energy
 *
 * A record is a smooth function of where the key is, so the search can cache records and blend them. */
#ifndef FLY_PROGRAM_H
#define FLY_PROGRAM_H

#include "core/energy/settings.h"
#include "core/visibility/response.h"

typedef enum fly_tier { FLY_SETUP, FLY_FRAME, FLY_LOOP, FLY_STAGE_COUNT } fly_tier;

/* Each stage writes to the store of its own number. */
enum { FLY_STORE_PICTURE = FLY_STAGE_COUNT, FLY_STORE_RECORD, FLY_STORE_COUNT };

typedef struct fly_value {
    int store;
    unsigned domain; /* FLY_OVER_*. Over both, it is a row of tiles for each moment */
    size_t offset;   /* in floats */
} fly_value;

typedef struct fly_instruction {
    fly_term term; /* FLY_TERM_NUMBER copies its operand, or fills in `number` if it has none */
    int operand_count;
    float number;
    fly_host_block block;
    fly_value out, operands[3];
} fly_instruction;

typedef struct fly_program {
    const fly_surface *surface;
    const fly_kernels *kernels;
    size_t most_moments;
    fly_instruction *instructions[FLY_STAGE_COUNT];
    size_t counts[FLY_STAGE_COUNT];
    size_t sizes[FLY_STORE_COUNT]; /* in floats */
    float *constants;
    fly_value energy;
} fly_program;

/* The building blocks that compare the lights' intensities. */
typedef struct fly_balance {
    float back_strength, added_share;
} fly_balance;

/* The moments of one candidate. */
typedef struct fly_moments {
    size_t count;
    fly_vec3 keys[FLY_MAX_PATH_SAMPLES];
    float bends[FLY_MAX_PATH_SAMPLES];
    float warmths[FLY_MAX_PATH_SAMPLES];
    fly_balance balance;
    fly_blend records[FLY_MAX_PATH_SAMPLES];
} fly_moments;

/* False without memory. */
bool fly_program_compile(fly_program *program, const fly_goal *goal, const float *targets, const fly_surface *surface,
                         const fly_kernels *kernels, fly_arena *arena);

/* Part of that, after the setup: drops what is only multiplied by 0, such as the terms for metal on a matte subject. */
bool fly_program_prune(fly_program *program, fly_arena *arena);

/* The energy as plain arithmetic on a few single numbers, its measures. */
typedef struct fly_summary {
    size_t measure_count, step_count;
    fly_value *measures;
    const fly_instruction *steps; /* none if the one measure is the energy itself */
} fly_summary;

/* With at most `most` measures. False without memory. */
bool fly_program_summarize(const fly_program *program, bool is_still, size_t most, fly_summary *summary,
                           fly_arena *arena);

/* `scratch` holds sizes[stage] floats. */
void fly_program_setup(const fly_program *program);
void fly_program_record(const fly_program *program, float *picture, fly_vec3 key, float *scratch, float *record);
float fly_program_energy(const fly_program *program, const fly_moments *moments, float *scratch);

/* The measures that fly_program_energy has left in its scratch. */
void fly_summary_read(const fly_program *program, const fly_summary *summary, const float *scratch, float *measures);

/* A block of energies, from a row for each measure. `scratch` is as for fly_program_energy. */
void fly_summary_energies(const fly_program *program, const fly_summary *summary, const float *measures, float *scratch,
                          float *energies);

#endif
