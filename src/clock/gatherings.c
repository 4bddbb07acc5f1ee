/* A collective as devices see it: they issue it, it starts with the last, and it ends on each. */
#include "clock/engine.h"

static void set_pending(ts_engine *engine, const ts_instruction *instruction, int32_t device,
                        bool pending)
{
    for (int32_t i = 0; i < instruction->output_count; i++) {
        ts_pending *value = &engine->pending[instruction->outputs[i]];
        if (value->count == 0)
            value->on = TS_NEW_ARRAY(engine->arena, bool, engine->cell->device_count);
        value->on[device] = pending;
        value->count += pending ? 1 : -1;
        if (value->count == 0)
            ts_free(value->on);
    }
}

/* The gathering for a team's issue number `issue`, opened if this device is the first there. */
static int32_t gathering_for(ts_engine *engine, const ts_team *team, int32_t issue)
{
    ts_agenda *agenda = &engine->agendas[team->number];
    if (issue - agenda->earlier == agenda->gatherings.count) {
        const int32_t opened = TS_TAKE(engine->arena, engine->gatherings);
        engine->gatherings.items[opened] =
            (ts_gathering){.team = team,
                           .instructions = TS_NEW_ARRAY(engine->arena, int32_t, team->seat_count),
                           .history = -1,
                           .start_ps = -1};
        TS_PUSH(engine->arena, agenda->gatherings) = opened;
    }
    return agenda->gatherings.items[issue - agenda->earlier];
}

static void note_arrival(ts_engine *engine, ts_gathering *gathering, const ts_runner *device)
{
    gathering->arrived++;
    if (gathering->start_ps == engine->now_ps &&
        engine->trails.kept.items[gathering->history].digest <= device->trail.digest)
        return;
    ts_trail_release(&engine->trails, gathering->history);
    gathering->history = ts_trail_keep(&engine->trails, &device->trail, device->cursor);
    gathering->start_ps = engine->now_ps;
}

static void start(ts_engine *engine, int32_t index)
{
    const ts_gathering *gathering = &engine->gatherings.items[index];
    const ts_team *team = gathering->team;
    ts_agenda *agenda = &engine->agendas[team->number];
    if (agenda->gatherings.items[agenda->gatherings.count - 1] == index) {
        agenda->earlier += agenda->gatherings.count;
        agenda->gatherings.count = 0;
    }
    const ts_slice *slice = engine->network->slice;
    int32_t earliest = INT32_MAX;
    for (int32_t seat = 0; seat < team->seat_count; seat++)
        earliest = (int32_t)ts_min(earliest, gathering->instructions[seat]);
    ts_queue_push(engine->queue, ts_after(engine->now_ps, slice->sync_latency_ps),
                  TS_KEY_GATHERING + (uint32_t)earliest, index);
    engine->under_way++;
    for (int32_t seat = 0; seat < team->seat_count; seat++) {
        const int32_t device = team->seats[seat].device;
        ts_device_transfer_begins(engine, device);
        if (!slice->overlap)
            engine->devices[device].state = TS_DEVICE_IN_MEETING;
        else if (engine->can_diverge)
            ts_device_wake(engine, device, (ts_cause){gathering->history, -1, -1, 0});
    }
}

bool ts_issue_collective(ts_engine *engine, int32_t device)
{
    ts_runner *issuer = &engine->devices[device];
    const ts_instruction *instruction = &engine->program->instructions.items[issuer->cursor];
    const ts_venue *venue = &engine->venues[instruction->collective.exchange->number];
    if (venue->circuit.team_of[device] < 0) {
        issuer->cursor++;
        return true;
    }
    const ts_team *team = &venue->circuit.teams[venue->circuit.team_of[device]];
    const int32_t index = gathering_for(engine, team, venue->issued[device]++);
    ts_gathering *gathering = &engine->gatherings.items[index];
    note_arrival(engine, gathering, issuer);
    gathering->instructions[venue->circuit.seat_of[device]] = issuer->cursor++;
    set_pending(engine, instruction, device, true);
    const bool waits = engine->can_diverge || !engine->network->slice->overlap;
    if (waits) {
        issuer->state = TS_DEVICE_AT_MEETING;
        issuer->awaited = index;
    }
    if (gathering->arrived == team->seat_count)
        start(engine, index);
    return !waits;
}

void ts_gathering_finished(ts_engine *engine, int32_t gathering, int32_t seat)
{
    ts_gathering *finished = &engine->gatherings.items[gathering];
    const int32_t device = finished->team->seats[seat].device;
    const ts_cause cause = {finished->history, finished->instructions[seat], -1,
                            finished->start_ps};
    const ts_instruction *instruction = &engine->program->instructions.items[cause.instruction];
    set_pending(engine, instruction, device, false);
    ts_engine_record(engine, cause.instruction, device, cause.start_ps, engine->now_ps);
    ts_device_transfer_ends(engine, device, cause);

    const ts_runner *waiter = &engine->devices[device];
    if ((waiter->state == TS_DEVICE_IN_MEETING && waiter->awaited == gathering) ||
        (waiter->state == TS_DEVICE_NEEDS_DATA && instruction->output_count > 0 &&
         waiter->awaited == instruction->outputs[0]))
        ts_device_wake(engine, device, cause);

    if (++finished->finished < finished->team->seat_count)
        return;
    engine->agendas[finished->team->number].finished++;
    engine->under_way--;
    ts_trail_release(&engine->trails, finished->history);
    ts_free(finished->instructions);
    finished->team = NULL;
    TS_GIVE_BACK(engine->arena, engine->gatherings, gathering);
}
