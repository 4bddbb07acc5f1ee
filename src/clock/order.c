#include "clock/order.h"
#include "clock/walk.h"

/* The earliest instruction that some position can pass, or -1. */
static int32_t earliest_possible(const ts_walk *walk)
{
    int32_t earliest = -1;
    for (int32_t position = 0; position < walk->program->machine->device_count; position++)
        if ((earliest < 0 || walk->cursors[position] < earliest) &&
            ts_walk_can_pass(walk, position))
            earliest = walk->cursors[position];
    return earliest;
}

/* Fills in who passes `instruction` now, and who goes with them at another instruction. */
static void choose_wave(const ts_walk *walk, int32_t instruction, int32_t *instruction_of)
{
    const int32_t positions = walk->program->machine->device_count;
    for (int32_t position = 0; position < positions; position++)
        instruction_of[position] = -1;
    for (int32_t position = 0; position < positions; position++) {
        if (walk->cursors[position] != instruction || instruction_of[position] >= 0 ||
            !ts_walk_can_pass(walk, position))
            continue;
        int32_t count;
        const int32_t *company = ts_walk_company(walk, &position, &count);
        for (int32_t i = 0; i < count; i++)
            instruction_of[company[i]] = walk->cursors[company[i]];
    }
}

ts_wave_list ts_program_waves(ts_arena *arena, const ts_program *program)
{
    ts_wave_list waves = {0};
    if (!ts_program_can_diverge(program)) {
        for (int32_t i = 0; i < program->instructions.count; i++)
            TS_PUSH(arena, waves) = (ts_wave){i, NULL};
        return waves;
    }
    const int32_t positions = program->machine->device_count;
    ts_arena *scratch = ts_arena_create(arena);
    ts_walk walk = ts_walk_create(scratch, program);
    int32_t *instruction_of = TS_NEW_ARRAY(scratch, int32_t, positions);
    for (int32_t next = earliest_possible(&walk); next >= 0; next = earliest_possible(&walk)) {
        choose_wave(&walk, next, instruction_of);
        ts_wave wave = {next, NULL};
        bool whole = true;
        for (int32_t position = 0; position < positions; position++) {
            whole &= instruction_of[position] == ts_wave_instruction(program, &wave, position);
            if (instruction_of[position] >= 0)
                ts_walk_pass(&walk, position);
        }
        if (!whole)
            wave.instruction_of = ts_duplicate(arena, instruction_of, positions, sizeof(int32_t));
        TS_PUSH(arena, waves) = wave;
    }
    ts_arena_destroy(scratch);
    return waves;
}
