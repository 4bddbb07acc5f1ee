/* Send, receive, remote_copy, signal and wait, in time. */
#include "clock/engine.h"

static const ts_instruction *instruction_at(const ts_engine *engine, int32_t position)
{
    return &engine->program->instructions.items[engine->devices[position].cursor];
}

static int32_t mailbox_at(const ts_engine *engine, int32_t position)
{
    return engine->mailboxes.of[engine->devices[position].cursor][position];
}

static bool waits_in(const ts_engine *engine, int32_t position, ts_opcode opcode, int32_t mailbox)
{
    return engine->devices[position].state == TS_DEVICE_AT_TRANSFER &&
           instruction_at(engine, position)->opcode == opcode &&
           mailbox_at(engine, position) == mailbox;
}

static bool can_pass(const ts_engine *engine, int32_t position, int32_t peer)
{
    const ts_instruction *instruction = instruction_at(engine, position);
    const ts_transfer *transfer = instruction->transfer;
    if (instruction->opcode == TS_OP_WAIT)
        return *ts_engine_semaphore(engine, position, transfer->semaphore) >= transfer->amount;
    if (instruction->opcode != TS_OP_SEND && instruction->opcode != TS_OP_RECEIVE)
        return true;
    const int32_t mailbox = mailbox_at(engine, position);
    const ts_mailbox *mail = &engine->mail[mailbox];
    if (instruction->opcode == TS_OP_RECEIVE)
        return mail->landed > mail->taken;
    return !transfer->rendezvous ||
           (mail->sent == mail->taken && waits_in(engine, peer, TS_OP_RECEIVE, mailbox));
}

/* Adds a message to the loads of its links, and gives the slowest of them. */
static int32_t load_links(ts_engine *engine, const ts_message *message)
{
    const ts_slice *slice = engine->network->slice;
    ts_timing *timing = engine->timing;
    int32_t slowest = message->trip.link, hops = 0;
    for (ts_trip trip = message->trip; trip.link >= 0; ts_trip_advance(slice, &trip)) {
        timing->link_bytes[trip.link] =
            ts_add_capped(timing->link_bytes[trip.link], message->bytes);
        if (slice->links[trip.link].bytes_per_s < slice->links[slowest].bytes_per_s)
            slowest = trip.link;
        hops += trip.source != trip.target;
    }
    ts_instruction_timing *own = &timing->instructions[message->instruction];
    own->max_hops = (int32_t)ts_max(own->max_hops, hops);
    own->received_bytes = message->bytes;
    timing->message_count++;
    return slowest;
}

static void launch(ts_engine *engine, int32_t from, int32_t to)
{
    const ts_device *sender = &engine->devices[from];
    const ts_message message = {
        .trip = ts_trip_begin(engine->program->machine, from, to, TS_WAY_BALANCED),
        .bytes = ts_transfer_bytes(engine->program, instruction_at(engine, from)),
        .ticket = TS_TAKE(engine->arena, engine->flights),
        .instruction = sender->cursor,
        .from = from,
        .to = to};
    const ts_cause cause = {ts_trail_keep(&engine->trails, &sender->trail, sender->cursor),
                            sender->cursor, load_links(engine, &message), engine->now_ps};
    engine->flights.items[message.ticket] = (ts_flight){cause, from, to, 2};
    ts_device_transfer_begins(engine, to);
    ts_network_send(engine->network, engine->now_ps, &message);
}

static void wake_if_possible(ts_engine *engine, int32_t position, ts_cause cause)
{
    if (engine->devices[position].state == TS_DEVICE_AT_TRANSFER &&
        can_pass(engine, position, ts_transfer_peer(instruction_at(engine, position), position)))
        ts_device_wake(engine, position, cause);
}

/* A receive that begins to wait is what a rendezvous send has been waiting for. */
static void begin_waiting(ts_engine *engine, int32_t position, int32_t peer)
{
    ts_device *device = &engine->devices[position];
    device->state = TS_DEVICE_AT_TRANSFER;
    if (instruction_at(engine, position)->opcode != TS_OP_RECEIVE ||
        !waits_in(engine, peer, TS_OP_SEND, mailbox_at(engine, position)))
        return;
    const int32_t history = ts_trail_keep(&engine->trails, &device->trail, device->cursor);
    wake_if_possible(engine, peer, (ts_cause){history, -1, -1, 0});
    ts_trail_release(&engine->trails, history);
}

bool ts_issue_transfer(ts_engine *engine, int32_t device)
{
    const ts_instruction *instruction = instruction_at(engine, device);
    const int32_t peer = ts_transfer_peer(instruction, device);
    if (peer >= 0 && !can_pass(engine, device, peer)) {
        begin_waiting(engine, device, peer);
        return false;
    }
    if (peer >= 0 && instruction->opcode == TS_OP_WAIT) {
        *ts_engine_semaphore(engine, device, instruction->transfer->semaphore) -=
            instruction->transfer->amount;
    } else if (peer >= 0 && instruction->opcode == TS_OP_RECEIVE) {
        engine->mail[mailbox_at(engine, device)].taken++;
    } else if (peer >= 0) {
        if (instruction->opcode == TS_OP_SEND)
            engine->mail[mailbox_at(engine, device)].sent++;
        launch(engine, device, peer);
    }
    ts_engine_record(engine, engine->devices[device].cursor++, device, engine->now_ps,
                     engine->now_ps);
    return true;
}

static void raise_semaphore(ts_engine *engine, const ts_instruction *instruction, int32_t position,
                            int32_t semaphore)
{
    if (semaphore < 0)
        return;
    int64_t *value = ts_engine_semaphore(engine, position, semaphore);
    *value = ts_add_capped(*value, ts_transfer_amount(engine->program, instruction));
}

static void land(ts_engine *engine, const ts_flight *flight, const ts_instruction *instruction)
{
    if (instruction->opcode == TS_OP_SEND)
        engine->mail[engine->mailboxes.of[flight->cause.instruction][flight->from]].landed++;
    else
        raise_semaphore(engine, instruction, flight->to, instruction->transfer->semaphore);
    ts_device *receiver = &engine->devices[flight->to];
    receiver->received_bytes =
        ts_add_capped(receiver->received_bytes, ts_transfer_bytes(engine->program, instruction));
    ts_engine_record(engine, flight->cause.instruction, flight->to, flight->cause.start_ps,
                     engine->now_ps);
    ts_device_transfer_ends(engine, flight->to, flight->cause);
    wake_if_possible(engine, flight->to, flight->cause);
}

void ts_flight_progressed(ts_engine *engine, int32_t flight, bool landed)
{
    ts_flight *moved = &engine->flights.items[flight];
    const ts_instruction *instruction =
        &engine->program->instructions.items[moved->cause.instruction];
    if (landed) {
        land(engine, moved, instruction);
    } else if (instruction->opcode == TS_OP_REMOTE_COPY) {
        raise_semaphore(engine, instruction, moved->from, instruction->transfer->sent_semaphore);
        wake_if_possible(engine, moved->from, moved->cause);
    }
    if (--moved->outcomes_left == 0) {
        ts_trail_release(&engine->trails, moved->cause.history);
        TS_GIVE_BACK(engine->arena, engine->flights, flight);
    }
}
