/* Refuses a run that cannot work, before it allocates anything large. */
#include "base/units.h"
#include "runtime/footprint.h"
#include "runtime/host_traffic.h"
#include <math.h>

typedef struct admission {
    ts_arena *arena;
    ts_world *world;
    const ts_program *program;
    const ts_run_options *options;
    double *bytes_on_host; /* At each host's first rank. */
} admission;

static ts_status measure(void *context, ts_error *err)
{
    admission *ask = context;
    const ts_program *program = ask->program;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const ts_step *step = &program->steps.items[instruction->step];
        if (instruction->opcode == TS_OP_COST && instruction->output_count > 0)
            return ts_bad_input(err, step->where,
                                "'%s' has a cost but no values, so it cannot be run; use "
                                "`tpuslice estimate`",
                                step->name);
    }
    ts_tiling tiling;
    TS_TRY(ts_tile_machine(ask->arena, program->machine, ask->world->size, ask->world->rank,
                           &tiling, err));
    ask->bytes_on_host = TS_NEW_ARRAY(ask->arena, double, ask->world->size);
    ask->bytes_on_host[ask->world->first_on_host] = ts_footprint_bytes(
        ask->arena, program, &tiling, ask->options, ts_world_threads(ask->world));
    return TS_OK;
}

ts_status ts_run_admit(ts_arena *arena, ts_world *world, const ts_program *program,
                       const ts_run_options *options, bool *too_large, ts_error *err)
{
    admission ask = {ts_arena_create(arena), world, program, options, NULL};
    *too_large = false;
    TS_TRY(ts_world_attempt(world, measure, &ask, err));
    ts_world_sum_f64(world, ask.bytes_on_host, world->size);
    const double needed = ask.bytes_on_host[world->rank];
    ts_arena_destroy(ask.arena);

    const double available = needed > 0 ? ts_host_free_bytes() : 0;
    ts_status status = TS_OK;
    if (needed > available)
        status = ts_bad_input(err, TS_NOWHERE,
                              "real values need about %s of memory on this host, which has %s "
                              "free; use `tpuslice estimate`, which needs no data, or more hosts",
                              ts_bytes_label((int64_t)fmin(needed, 0x1p62)).text,
                              ts_bytes_label((int64_t)available).text);
    status = ts_world_agree(world, status, err);
    *too_large = status != TS_OK;
    return status;
}
