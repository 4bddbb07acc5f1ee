/* An order in which the runtime can execute a program, with all devices in step. */
#pragma once
#include "program/program.h"

/** Work of one opcode that needs only earlier waves. A collective's wave holds whole groups of one
 *  exchange. Local and transfer waves are of one instruction. */
typedef struct ts_wave {
    int32_t instruction;
    const int32_t *instruction_of; /* For each position, or -1; null if all that execute
                                      `instruction` do so now. */
} ts_wave;

typedef TS_LIST(ts_wave) ts_wave_list;

/** Program order wherever it works. A program that hangs gives the waves up to the stuck point. */
ts_wave_list ts_program_waves(ts_arena *arena, const ts_program *program);

/** The instruction that a position executes in a wave, or -1. */
static inline int32_t ts_wave_instruction(const ts_program *program, const ts_wave *wave,
                                          int32_t position)
{
    if (wave->instruction_of)
        return wave->instruction_of[position];
    return ts_executes(&program->instructions.items[wave->instruction], position)
               ? wave->instruction
               : -1;
}
