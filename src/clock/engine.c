#include "clock/engine.h"

static ts_unit unit_of(const ts_instruction *instruction)
{
    if (!ts_is_local(instruction->opcode))
        return TS_UNIT_COLLECTIVE;
    if (instruction->opcode == TS_OP_INFEED || instruction->opcode == TS_OP_OUTFEED)
        return TS_UNIT_PCIE;
    return instruction->cost.mxu_ps > 0 ? TS_UNIT_MXU : TS_UNIT_VECTOR;
}

void ts_engine_record(ts_engine *engine, int32_t instruction, int32_t device, int64_t start_ps,
                      int64_t end_ps)
{
    ts_instruction_timing *timing = &engine->timing->instructions[instruction];
    timing->start_ps = timing->start_ps < 0 ? start_ps : ts_min(timing->start_ps, start_ps);
    timing->end_ps = ts_max(timing->end_ps, end_ps);
    timing->duration_ps = ts_max(timing->duration_ps, end_ps - start_ps);
    if (engine->observer->span && end_ps > start_ps)
        engine->observer->span(
            engine->observer->context,
            &(ts_span_event){instruction, engine->cell->position_of[device],
                             unit_of(&engine->program->instructions.items[instruction]), start_ps,
                             end_ps});
}

/* Moves a device that was idle up to the present, which it then owes to `cause`. */
static void catch_up(ts_engine *engine, ts_runner *device, ts_cause cause)
{
    if (device->free_ps >= engine->now_ps)
        return;
    device->free_ps = engine->now_ps;
    ts_trail_restart(&engine->trails, &device->trail, cause, device->cursor, engine->now_ps);
}

static void wake_at(ts_engine *engine, int32_t device, int64_t time_ps)
{
    const int core = ts_core_of(engine->cell->machine, engine->cell->position_of[device]);
    ts_queue_push(engine->queue, time_ps, (uint32_t)core, device);
}

void ts_device_wake(ts_engine *engine, int32_t device, ts_cause cause)
{
    catch_up(engine, &engine->devices[device], cause);
    engine->devices[device].state = TS_DEVICE_RUNNING;
    wake_at(engine, device, engine->now_ps);
}

static int64_t computed_so_far_ps(const ts_engine *engine, const ts_runner *device)
{
    return device->compute_ps - ts_max(0, device->free_ps - engine->now_ps);
}

void ts_device_transfer_begins(ts_engine *engine, int32_t device)
{
    ts_runner *busy = &engine->devices[device];
    if (busy->transfers++ == 0)
        busy->compute_mark_ps = computed_so_far_ps(engine, busy);
}

void ts_device_transfer_ends(ts_engine *engine, int32_t device, ts_cause cause)
{
    ts_runner *busy = &engine->devices[device];
    if (--busy->transfers == 0)
        busy->hidden_ps += computed_so_far_ps(engine, busy) - busy->compute_mark_ps;
    if (busy->state == TS_DEVICE_ENDED)
        catch_up(engine, busy, cause);
}

/* The first input that a collective has yet to deliver, or -1. */
static int32_t missing_input(const ts_engine *engine, const ts_instruction *instruction,
                             int32_t device)
{
    for (int32_t i = 0; i < instruction->input_count; i++) {
        const ts_pending *pending = &engine->pending[instruction->inputs[i]];
        if (pending->count > 0 && pending->on[device])
            return instruction->inputs[i];
    }
    return -1;
}

static void run_local(ts_engine *engine, int32_t index, const ts_instruction *instruction)
{
    ts_runner *device = &engine->devices[index];
    int64_t duration_ps = instruction->cost.time_ps;
    if (engine->network->slice->faulty)
        duration_ps = ts_slowed_ps(engine->program->machine, engine->cell->position_of[index],
                                   duration_ps, (uint64_t)device->cursor);
    const int64_t end_ps = ts_after(device->free_ps, duration_ps);
    ts_engine_record(engine, device->cursor++, index, device->free_ps, end_ps);
    device->compute_ps += end_ps - device->free_ps;
    device->free_ps = end_ps;
}

static void run_device(ts_engine *engine, int32_t index)
{
    const ts_program *program = engine->program;
    ts_runner *device = &engine->devices[index];
    for (;;) {
        device->cursor =
            ts_next_executed(program, engine->cell->position_of[index], device->cursor);
        if (device->cursor == program->instructions.count) {
            device->state = TS_DEVICE_ENDED;
            return;
        }
        const ts_instruction *instruction = &program->instructions.items[device->cursor];
        device->awaited = missing_input(engine, instruction, index);
        if (device->awaited < 0 && ts_is_local(instruction->opcode)) {
            run_local(engine, index, instruction);
        } else if (device->free_ps > engine->now_ps) {
            wake_at(engine, index, device->free_ps);
            return;
        } else if (device->awaited >= 0) {
            device->state = TS_DEVICE_NEEDS_DATA;
            return;
        } else if (instruction->opcode == TS_OP_COLLECTIVE ? !ts_issue_collective(engine, index)
                                                           : !ts_issue_transfer(engine, index)) {
            return;
        }
    }
}

static void step_devices(ts_engine *engine)
{
    int32_t count;
    const ts_event *events = ts_queue_pop(engine->queue, &count);
    for (int32_t i = 0; i < count; i++) {
        const int32_t subject = events[i].subject;
        if (events[i].key < TS_KEY_GATHERING) {
            run_device(engine, subject);
            continue;
        }
        const ts_gathering *gathering = &engine->gatherings.items[subject];
        ts_replay_submit(engine->replay, &(ts_work){.team = gathering->team,
                                                    .ticket = subject,
                                                    .instructions = gathering->instructions});
    }
    ts_replay_start(engine->replay, engine->now_ps);
}

static void take_outcomes(ts_engine *engine, const ts_outcome_list *outcomes)
{
    for (int32_t i = 0; i < outcomes->count; i++) {
        const ts_outcome outcome = outcomes->items[i];
        if (outcome.kind == TS_OUTCOME_FINISHED)
            ts_gathering_finished(engine, outcome.ticket, outcome.seat);
        else
            ts_flight_progressed(engine, outcome.ticket, outcome.kind == TS_OUTCOME_LANDED);
    }
}

void ts_engine_run(ts_engine *engine)
{
    for (int32_t device = 0; device < engine->cell->device_count; device++)
        wake_at(engine, device, 0);
    while (engine->now_ps < TS_MAX_PS) {
        const int64_t device_ps = ts_queue_next_ps(engine->queue);
        const ts_outcome_list *outcomes;
        const int64_t network_ps = ts_replay_advance(engine->replay, device_ps, &outcomes);
        if (ts_min(device_ps, network_ps) == TS_NEVER || ts_network_gave_up(engine->network))
            return;
        engine->now_ps = ts_min(device_ps, network_ps);
        if (network_ps <= device_ps)
            take_outcomes(engine, outcomes);
        else
            step_devices(engine);
    }
}
