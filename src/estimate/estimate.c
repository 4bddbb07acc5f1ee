#include "estimate/estimate.h"
#include "base/numbers.h"
#include "estimate/placing.h"
#include "program/cost.h"

const char *const ts_limiter_names[TS_LIMITER_COUNT] = {"compute", "memory", "links"};

ts_limiter ts_cost_limiter(const ts_cost *cost)
{
    return cost->hbm_ps > ts_max(cost->mxu_ps, cost->vector_ps) ? TS_LIMITER_MEMORY
                                                                : TS_LIMITER_COMPUTE;
}

double ts_executing_share(const ts_program *program, const ts_instruction *instruction)
{
    return (double)ts_executing_devices(program->machine, instruction) /
           program->machine->device_count;
}

double ts_program_events(const ts_program *program)
{
    double events = (double)program->instructions.count * program->machine->device_count;
    for (int32_t i = 0; i < program->instructions.count; i++)
        if (program->instructions.items[i].opcode == TS_OP_COLLECTIVE)
            events += (double)program->instructions.items[i].collective.exchange->message_count;
    return events;
}

static ts_limiter limiter_of(const ts_program *program, const ts_timing *timing)
{
    if (timing->exposed_ps + timing->hidden_ps > timing->compute_ps)
        return TS_LIMITER_LINKS;
    double waiting_ps[TS_LIMITER_COUNT] = {0};
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (ts_is_local(instruction->opcode))
            waiting_ps[ts_cost_limiter(&instruction->cost)] += (double)instruction->cost.time_ps;
    }
    return waiting_ps[TS_LIMITER_MEMORY] > waiting_ps[TS_LIMITER_COMPUTE] ? TS_LIMITER_MEMORY
                                                                          : TS_LIMITER_COMPUTE;
}

ts_status ts_job_compile(ts_arena *arena, const ts_job *job, const ts_program **program,
                         ts_error *err)
{
    ts_placement_choice choice;
    TS_TRY(ts_placement_choose(arena, job, &choice, err));
    return ts_job_compile_with(arena, job, &choice, program, err);
}

ts_status ts_estimate_program(ts_arena *arena, const ts_job *job, const ts_program *program,
                              const ts_clock_options *options, ts_estimate *estimate, ts_error *err)
{
    *estimate = (ts_estimate){.job = job, .program = program};
    TS_TRY(ts_clock_run(arena, program, options, &estimate->timing, err));
    estimate->memory = ts_program_memory(arena, program);
    estimate->bound_ps = ts_program_bound_ps(program);
    estimate->bound_by = limiter_of(program, &estimate->timing);
    return TS_OK;
}

ts_status ts_job_estimate(ts_arena *arena, const ts_job *job, ts_estimate *estimate, ts_error *err)
{
    const ts_program *program;
    TS_TRY(ts_job_compile(arena, job, &program, err));
    return ts_estimate_program(arena, job, program, NULL, estimate, err);
}

ts_verdict ts_estimate_verdict(const ts_estimate *estimate)
{
    if (estimate->timing.hang)
        return TS_VERDICT_HANG;
    return estimate->memory.peak_bytes > estimate->memory.capacity_bytes ? TS_VERDICT_OUT_OF_HBM
                                                                         : TS_VERDICT_OK;
}
