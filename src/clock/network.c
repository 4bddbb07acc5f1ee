#include "clock/network.h"
#include "clock/router.h"
#include <math.h>

enum {
    PROGRESS_BITS = 18,
};

ts_network *ts_network_create(ts_arena *arena, const ts_cell *cell, const ts_observer *observer)
{
    const ts_slice *slice = cell->machine->slice;
    ts_network *network = TS_NEW(arena, ts_network);
    *network = (ts_network){
        .arena = arena,
        .cell = cell,
        .slice = slice,
        .observer = observer,
        .queue = ts_queue_create(arena),
        .links = TS_NEW_ARRAY(arena, ts_link_state, slice->link_count),
        .adder_idle_ps = TS_NEW_ARRAY(arena, int64_t, cell->device_count),
        .routers = slice->router.virtual_channels > 0 ? ts_routers_create(arena, slice) : NULL};
    return network;
}

static void schedule_at_place(ts_network *network, int64_t time_ps, ts_network_event kind,
                              int detail, ts_lane_place place)
{
    const int32_t index = TS_TAKE(network->arena, network->places);
    network->places.items[index] = place;
    ts_network_schedule(network, time_ps, kind, detail, index);
}

static void begin_run(ts_network *network, const ts_work *work)
{
    const ts_team *team = work->team;
    ts_arena *arena = network->arena;
    const ts_machine *machine = network->cell->machine;
    const int32_t index = TS_TAKE(arena, network->runs);
    ts_run *run = &network->runs.items[index];
    *run = (ts_run){.team = team,
                    .ticket = work->ticket,
                    .unfinished = team->seat_count,
                    .instructions = work->instructions,
                    .lanes = TS_NEW_ARRAY(arena, ts_lane, team->lane_count),
                    .lanes_left = TS_NEW_ARRAY(arena, int32_t, team->seat_count),
                    .unread = TS_NEW_ARRAY(arena, int32_t, team->channel_count)};
    for (int32_t i = 0; i < team->seat_count; i++) {
        const ts_seat *seat = &team->seats[i];
        run->lanes_left[i] = seat->routine->lane_count;
        for (int32_t lane = 0; lane < seat->routine->lane_count; lane++)
            run->lanes[seat->first_lane + lane].move = seat->routine->lane_start[lane];
        const int core = ts_core_of(machine, network->cell->position_of[seat->device]);
        schedule_at_place(network, network->now_ps, TS_EVENT_SEAT, core,
                          (ts_lane_place){index, i, 0});
    }
}

void ts_network_start(ts_network *network, int64_t now_ps, const ts_work *work)
{
    network->now_ps = now_ps;
    if (work->team) {
        begin_run(network, work);
        return;
    }
    const ts_trip trip =
        ts_trip_begin(network->cell->machine, work->from, work->to, TS_WAY_BALANCED);
    ts_links_launch(network, &(ts_message){.trip = trip,
                                           .bytes = work->bytes,
                                           .run = -1,
                                           .ticket = work->ticket,
                                           .instruction = work->instruction,
                                           .from = work->from,
                                           .to = work->to});
}

static void count_finished(ts_network *network, int32_t index)
{
    ts_run *run = &network->runs.items[index];
    if (--run->unfinished > 0)
        return;
    ts_free(run->lanes);
    ts_free(run->lanes_left);
    ts_free(run->unread);
    run->team = NULL;
    TS_GIVE_BACK(network->arena, network->runs, index);
}

static void send_on_wire(ts_network *network, ts_lane_place place, const ts_move *move)
{
    ts_run *run = &network->runs.items[place.run];
    const ts_seat *seat = &run->team->seats[place.seat];
    const ts_wire *wire = &seat->wires[move->channel];
    if (wire->cut)
        return;
    ts_message message = {
        .trip = wire->trip, .bytes = move->amount, .run = place.run, .wire = wire};
    if (network->observer->hop || network->observer->message) {
        message.instruction = run->instructions[place.seat];
        message.from = network->cell->position_of[seat->device];
        message.to = network->cell->position_of[run->team->seats[wire->seat].device];
    }
    run->unfinished++;
    ts_links_launch(network, &message);
}

static void queue_for_adder(ts_network *network, ts_lane_place place, int32_t device,
                            int64_t work_ps)
{
    const int64_t start_ps = ts_max(network->now_ps, network->adder_idle_ps[device]);
    if (network->slice->faulty)
        work_ps = ts_slowed_ps(network->cell->machine, network->cell->position_of[device], work_ps,
                               ~(uint64_t)start_ps);
    network->adder_idle_ps[device] = ts_after(start_ps, work_ps);
    schedule_at_place(network, network->adder_idle_ps[device], TS_EVENT_LANE, 0, place);
}

/* Runs a lane until it has to wait. */
static void advance_lane(ts_network *network, ts_lane_place place)
{
    ts_run *run = &network->runs.items[place.run];
    const ts_seat *seat = &run->team->seats[place.seat];
    ts_lane *lane = &run->lanes[seat->first_lane + place.lane];
    for (const ts_move *move = &seat->routine->moves[lane->move]; move->kind != TS_MOVE_END;
         move++) {
        if (move->kind == TS_MOVE_RECEIVE) {
            int32_t *unread = &run->unread[seat->first_channel + move->channel];
            lane->waiting = *unread == 0;
            if (lane->waiting)
                return;
            --*unread;
        }
        lane->move++;
        if (move->kind == TS_MOVE_SEND) {
            send_on_wire(network, place, move);
        } else if (move->amount > 0) {
            queue_for_adder(network, place, seat->device, move->amount);
            return;
        }
    }
    if (--run->lanes_left[place.seat] == 0) {
        TS_PUSH(network->arena, network->outcomes) =
            (ts_outcome){TS_OUTCOME_FINISHED, run->ticket, place.seat};
        count_finished(network, place.run);
    }
}

static void resume(ts_network *network, int32_t index, bool whole_seat)
{
    ts_lane_place place = network->places.items[index];
    TS_GIVE_BACK(network->arena, network->places, index);
    const ts_seat *seat = &network->runs.items[place.run].team->seats[place.seat];
    const int32_t end = whole_seat ? seat->routine->lane_count : place.lane + 1;
    for (; place.lane < end; place.lane++)
        advance_lane(network, place);
}

static void arrive(ts_network *network, int32_t index)
{
    const ts_message *message = &network->messages.items[index];
    const ts_wire *wire = message->wire;
    const int32_t run_index = message->run;
    if (network->observer->message)
        network->observer->message(
            network->observer->context,
            &(ts_message_event){message->instruction, message->from, message->to,
                                wire ? wire->lane : 0, message->trip.way, message->serial,
                                message->bytes, message->sent_ps, network->now_ps});
    TS_GIVE_BACK(network->arena, network->messages, index);
    if (!wire) {
        TS_PUSH(network->arena, network->outcomes) =
            (ts_outcome){TS_OUTCOME_LANDED, message->ticket, 0};
        return;
    }
    if (wire->channel >= 0) {
        const ts_run *run = &network->runs.items[run_index];
        const ts_seat *seat = &run->team->seats[wire->seat];
        run->unread[seat->first_channel + wire->channel]++;
        if (run->lanes[seat->first_lane + wire->lane].waiting)
            advance_lane(network, (ts_lane_place){run_index, wire->seat, wire->lane});
    }
    count_finished(network, run_index);
}

static void handle(ts_network *network, ts_event event)
{
    const ts_network_event kind = event.key >> TS_EVENT_DETAIL_BITS;
    switch (kind) {
    case TS_EVENT_DEPARTURE:
        TS_PUSH(network->arena, network->outcomes) =
            (ts_outcome){TS_OUTCOME_DEPARTED, event.subject, 0};
        break;
    case TS_EVENT_ARRIVAL:
        arrive(network, event.subject);
        break;
    case TS_EVENT_LANE:
    case TS_EVENT_SEAT:
        resume(network, event.subject, kind == TS_EVENT_SEAT);
        break;
    default:
        ts_routers_handle(network, kind, event.subject);
    }
}

static void handle_batch(ts_network *network)
{
    int32_t count;
    const ts_event *events = ts_queue_pop(network->queue, &count);
    int32_t heads = 0; /* Their kind sorts first. */
    while (heads < count && events[heads].key >> TS_EVENT_DETAIL_BITS == TS_EVENT_HEAD)
        heads++;
    ts_links_forward(network, events, heads);
    for (int32_t i = heads; i < count; i++)
        handle(network, events[i]);
    network->events += count;
    if ((network->events ^ (network->events - count)) >> PROGRESS_BITS)
        ts_progress_update(&network->progress,
                           fmin(1, (double)network->events / network->expected_events));
}

bool ts_network_advance(ts_network *network, int64_t until_ps)
{
    network->outcomes.count = 0;
    for (int64_t next_ps = ts_queue_next_ps(network->queue);
         next_ps <= until_ps && next_ps != TS_NEVER && !ts_network_gave_up(network);
         next_ps = ts_queue_next_ps(network->queue)) {
        network->now_ps = next_ps;
        handle_batch(network);
        if (network->outcomes.count > 0)
            until_ps = next_ps;
    }
    return network->outcomes.count > 0;
}
