#include "estimate/attempt.h"

enum {
    MOST_SMALL_EVENTS = 200000,
};

bool ts_program_is_small(const ts_program *program)
{
    return ts_program_events(program) <= MOST_SMALL_EVENTS;
}

/* A transfer, as if alone on the first route that it takes. */
static double transfer_ps(const ts_program *program, const ts_instruction *instruction)
{
    const ts_machine *machine = program->machine;
    if (instruction->opcode != TS_OP_SEND && instruction->opcode != TS_OP_REMOTE_COPY)
        return 0;
    const ts_value *value = &program->values.items[instruction->inputs[0]];
    const double bytes = (double)ts_dtype_bytes(value->dtype, ts_shape_elements(&value->shape));
    for (int32_t position = 0; position < machine->device_count; position++) {
        const int32_t peer = instruction->transfer->peer_of[position];
        if (peer < 0 || !ts_executes(instruction, position))
            continue;
        const ts_route_summary route = ts_machine_route(machine, position, peer, TS_WAY_BALANCED);
        return (double)route.latency_ps + 1e12 * bytes / route.slowest_bytes_per_s;
    }
    return 0;
}

ts_attempt ts_attempt_of(const ts_program *program)
{
    ts_attempt attempt = {.usable = true};
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (ts_is_local(instruction->opcode))
            attempt.local_ps += (double)instruction->cost.time_ps;
        else if (instruction->opcode == TS_OP_COLLECTIVE)
            attempt.links_ps += (double)instruction->collective.exchange->cost_ps;
        else
            attempt.links_ps += transfer_ps(program, instruction);
    }
    return attempt;
}

static ts_attempt try_in(ts_arena *scratch, const ts_job *job, const ts_machine *machine,
                         ts_planner_kind planner, bool timed)
{
    ts_error ignored;
    ts_program *program;
    if (ts_job_plan(scratch, job, machine, planner, &program, &ignored) != TS_OK)
        return (ts_attempt){0};
    ts_attempt attempt = ts_attempt_of(program);
    const ts_memory memory = ts_program_memory(scratch, program);
    attempt.fits = memory.peak_bytes <= memory.capacity_bytes;
    if (!timed)
        return attempt;
    ts_timing timing;
    if (ts_clock_run(scratch, program, NULL, &timing, &ignored) != TS_OK)
        return (ts_attempt){0};
    attempt.timed = true;
    attempt.hangs = timing.hang != NULL;
    attempt.time_ps = timing.time_ps;
    return attempt;
}

ts_attempt ts_attempt_run(ts_arena *arena, const ts_job *job, const ts_machine *machine,
                          ts_planner_kind planner, bool timed)
{
    ts_arena *scratch = ts_arena_create(arena);
    const ts_attempt attempt = try_in(scratch, job, machine, planner, timed);
    ts_arena_destroy(scratch);
    return attempt;
}

bool ts_attempt_beats(const ts_attempt *a, const ts_attempt *b)
{
    if (a->usable != b->usable)
        return a->usable;
    return a->hangs != b->hangs ? b->hangs : !a->hangs && a->time_ps < b->time_ps;
}
