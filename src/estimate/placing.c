#include "estimate/placing.h"
#include "config/read.h"
#include <string.h>

typedef struct contest {
    ts_placement_choice choice;
    ts_attempt winner;
} contest;

bool ts_job_wants_best_placement(const ts_job *job)
{
    return job->placement && job->placement->kind == TS_NODE_SCALAR &&
           ts_names_match(job->placement->text, "best");
}

static uint32_t axes_crossed(const ts_program *program, const ts_instruction *instruction)
{
    const ts_mesh *mesh = &program->machine->mesh;
    uint32_t crossed = 0;
    for (int32_t position = 0; position < program->machine->device_count && !crossed; position++) {
        const int32_t peer = instruction->transfer->peer_of[position];
        for (int axis = 0; axis < mesh->axis_count && peer >= 0; axis++)
            if (ts_mesh_coordinate(mesh, position, axis) != ts_mesh_coordinate(mesh, peer, axis))
                crossed |= 1U << axis;
    }
    return crossed;
}

/* Returns whether there is any. A message counts for a byte more than it carries. */
static bool measure_traffic(const ts_program *program, double *traffic)
{
    uint32_t all = 0;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        uint32_t axes = 0;
        int64_t bytes = 0;
        if (instruction->opcode == TS_OP_COLLECTIVE) {
            const ts_request *request = &instruction->collective.exchange->request;
            axes = ts_axes_mask(&request->groups->axes);
            bytes = ts_dtype_bytes(request->dtype, request->elements);
            bytes = bytes > 0 ? bytes : instruction->collective.exchange->bytes;
        } else if (instruction->opcode == TS_OP_SEND || instruction->opcode == TS_OP_REMOTE_COPY) {
            const ts_value *value = &program->values.items[instruction->inputs[0]];
            axes = axes_crossed(program, instruction);
            bytes = ts_dtype_bytes(value->dtype, ts_shape_elements(&value->shape));
        } else if (instruction->opcode == TS_OP_SIGNAL) {
            axes = axes_crossed(program, instruction);
        }
        for (int axis = 0; axis < program->machine->mesh.axis_count; axis++)
            traffic[axis] += axes >> axis & 1 ? 1 + (double)bytes : 0;
        all |= axes;
    }
    return all != 0;
}

static int32_t cheapest_by_closed_form(ts_arena *arena, const ts_job *job, ts_machine_list machines,
                                       ts_attempt *cheapest)
{
    int32_t index = 0;
    *cheapest = (ts_attempt){0};
    for (int32_t i = 0; i < machines.count; i++) {
        const ts_attempt attempt =
            ts_attempt_run(arena, job, machines.items[i], job->planner, false);
        if (attempt.usable && (!cheapest->usable || attempt.local_ps + attempt.links_ps <
                                                        cheapest->local_ps + cheapest->links_ps)) {
            *cheapest = attempt;
            index = i;
        }
    }
    return index;
}

/* Of a large job's candidates, only `jax` and the cheapest by closed form are timed, unless both
 * hang. Closed forms know nothing of faults and buffers. */
static void time_candidates(ts_arena *arena, const ts_job *job, ts_machine_list machines,
                            bool small, contest *held)
{
    const bool all = small || job->slice->faulty || job->slice->router.virtual_channels > 0;
    ts_attempt ignored;
    const int32_t favourite = all ? -1 : cheapest_by_closed_form(arena, job, machines, &ignored);
    for (int late = 0; late < 2 && (!held->winner.usable || held->winner.hangs); late++)
        for (int32_t i = 0; i < machines.count; i++) {
            const bool early =
                all || i == favourite || strcmp(machines.items[i]->placement_name, "jax") == 0;
            if (early == late)
                continue;
            const ts_attempt attempt =
                ts_attempt_run(arena, job, machines.items[i], job->planner, true);
            if (ts_attempt_beats(&attempt, &held->winner)) {
                held->winner = attempt;
                held->choice.candidate = i;
            }
        }
}

static void hold_contest(ts_arena *scratch, const ts_job *job, const ts_program *sample, bool timed,
                         contest *held)
{
    *held = (contest){0};
    if (!measure_traffic(sample, held->choice.traffic))
        return;
    const ts_machine_list machines =
        ts_placement_candidates(scratch, job->slice, &job->mesh, held->choice.traffic);
    if (timed)
        time_candidates(scratch, job, machines, ts_program_is_small(sample), held);
    else
        held->choice.candidate = cheapest_by_closed_form(scratch, job, machines, &held->winner);
}

/* The traffic is that of the first placement on which the job can be planned. */
static ts_status plan_sample(ts_arena *scratch, const ts_job *job, ts_program **sample,
                             ts_error *err)
{
    const ts_machine_list machines = ts_placement_candidates(scratch, job->slice, &job->mesh, NULL);
    ts_status status = TS_ERR_INPUT;
    for (int32_t i = 0; i < machines.count && status == TS_ERR_INPUT; i++)
        status = ts_job_plan(scratch, job, machines.items[i], job->planner, sample, err);
    return status;
}

static ts_status choose(ts_arena *arena, const ts_job *job, contest *held, ts_error *err)
{
    ts_arena *scratch = ts_arena_create(arena);
    ts_program *sample = NULL;
    const ts_status status = plan_sample(scratch, job, &sample, err);
    if (status == TS_OK)
        hold_contest(scratch, job, sample, true, held);
    ts_arena_destroy(scratch);
    return status;
}

ts_status ts_placement_choose(ts_arena *arena, const ts_job *job, ts_placement_choice *choice,
                              ts_error *err)
{
    contest held = {.choice.candidate = -1};
    if (ts_job_wants_best_placement(job))
        TS_TRY(choose(arena, job, &held, err));
    *choice = held.choice;
    return TS_OK;
}

ts_status ts_best_placement_attempt(ts_arena *arena, const ts_job *job, const ts_program *as_placed,
                                    bool timed, ts_attempt *attempt, ts_error *err)
{
    contest held = {0};
    if (timed && measure_traffic(as_placed, held.choice.traffic)) {
        TS_TRY(choose(arena, job, &held, err));
    } else {
        ts_arena *scratch = ts_arena_create(arena);
        hold_contest(scratch, job, as_placed, false, &held);
        ts_arena_destroy(scratch);
    }
    *attempt = held.winner;
    return TS_OK;
}

ts_status ts_job_compile_with(ts_arena *arena, const ts_job *job, const ts_placement_choice *choice,
                              const ts_program **program, ts_error *err)
{
    const ts_machine *machine;
    if (choice->candidate < 0) {
        TS_TRY(ts_machine_place(arena, job->slice, &job->mesh, job->placement, &machine, err));
    } else {
        const ts_machine_list machines =
            ts_placement_candidates(arena, job->slice, &job->mesh, choice->traffic);
        ts_machine *best = ts_duplicate(arena, machines.items[choice->candidate], 1, sizeof *best);
        best->placement_name = "best";
        machine = best;
    }
    ts_program *planned;
    TS_TRY(ts_job_plan(arena, job, machine, job->planner, &planned, err));
    *program = planned;
    return TS_OK;
}
