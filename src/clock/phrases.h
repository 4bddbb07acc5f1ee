/* The words of a diagnosis. */
#pragma once
#include "base/text.h"
#include "clock/hang.h"

typedef struct ts_speaker {
    ts_arena *arena;
    const ts_program *program;
} ts_speaker;

ts_where ts_instruction_where(const ts_program *program, const ts_instruction *instruction);

/** "chip 3", or "device 3" where a chip is two. */
const char *ts_say_chip(ts_speaker speaker, int32_t position);

/** "chips 0-6, 9"; a long list is cut short, and counted. Repeats are allowed. */
const char *ts_say_chips(ts_speaker speaker, ts_index_list positions);

/** "hosts 1-3" if the positions are all that some hosts have; otherwise null. */
const char *ts_say_whole_hosts(ts_speaker speaker, ts_index_list positions);

/** "0 -> 1 -> 2 -> 0", of any numbers; a long cycle is cut short. */
const char *ts_say_cycle(ts_speaker speaker, ts_index_list numbers);

/** "all_reduce over x (job.yaml:12)" */
const char *ts_say_step(ts_speaker speaker, int32_t instruction);

/** "f32[8, 128]" */
const char *ts_say_type(ts_speaker speaker, const ts_value *value);

/** What a verb takes after these positions: "s" after one. */
static inline const char *ts_verb_ending(ts_index_list positions)
{
    return positions.count == 1 ? "s" : "";
}

/** The positions whose mark is set. */
ts_index_list ts_marked_positions(ts_speaker speaker, const bool *marks);
