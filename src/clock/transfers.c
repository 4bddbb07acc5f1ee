/* Send, receive, remote_copy, signal and wait, in time. */
#include "clock/engine.h"

static const ts_instruction *instruction_at(const ts_engine *engine, int32_t device)
{
    return &engine->program->instructions.items[engine->devices[device].cursor];
}

/* A position, or -1. */
static int32_t peer_at(const ts_engine *engine, int32_t device)
{
    return ts_transfer_peer(instruction_at(engine, device), engine->cell->position_of[device]);
}

static int32_t mailbox_at(const ts_engine *engine, int32_t device)
{
    return engine->mailboxes.of[engine->devices[device].cursor][engine->cell->position_of[device]];
}

/* Whether a device's peer is stuck at the other end of its send or receive. */
static bool peer_waits_in(const ts_engine *engine, int32_t device, ts_opcode opcode)
{
    const int32_t peer = engine->cell->device_of[peer_at(engine, device)];
    return engine->devices[peer].state == TS_DEVICE_AT_TRANSFER &&
           instruction_at(engine, peer)->opcode == opcode &&
           mailbox_at(engine, peer) == mailbox_at(engine, device);
}

static bool can_pass(const ts_engine *engine, int32_t device)
{
    const ts_instruction *instruction = instruction_at(engine, device);
    const ts_transfer *transfer = instruction->transfer;
    if (instruction->opcode == TS_OP_WAIT)
        return *ts_engine_semaphore(engine, device, transfer->semaphore) >= transfer->amount;
    if (instruction->opcode != TS_OP_SEND && instruction->opcode != TS_OP_RECEIVE)
        return true;
    const ts_mailbox *mail = &engine->mail[mailbox_at(engine, device)];
    if (instruction->opcode == TS_OP_RECEIVE)
        return mail->landed > mail->taken;
    return !transfer->rendezvous ||
           (mail->sent == mail->taken && peer_waits_in(engine, device, TS_OP_RECEIVE));
}

/* Adds a message to the loads of its links, and gives the slowest of them. */
static int32_t load_links(ts_engine *engine, const ts_work *message)
{
    const ts_slice *slice = engine->network->slice;
    ts_timing *timing = engine->timing;
    ts_trip trip =
        ts_trip_begin(engine->cell->machine, message->from, message->to, TS_WAY_BALANCED);
    int32_t slowest = trip.link, hops = 0;
    for (; trip.link >= 0; ts_trip_advance(slice, &trip)) {
        int64_t *load = &timing->link_bytes[engine->cell->link_image[trip.link]];
        *load = ts_add_capped(*load, message->bytes);
        if (slice->links[trip.link].bytes_per_s < slice->links[slowest].bytes_per_s)
            slowest = trip.link;
        hops += trip.source != trip.target;
    }
    ts_instruction_timing *own = &timing->instructions[message->instruction];
    own->max_hops = (int32_t)ts_max(own->max_hops, hops);
    own->received_bytes = message->bytes;
    timing->message_count += engine->cell->copies;
    return slowest;
}

static void launch(ts_engine *engine, int32_t device)
{
    const ts_cell *cell = engine->cell;
    const ts_runner *sender = &engine->devices[device];
    const ts_instruction *instruction = instruction_at(engine, device);
    const ts_work message = {.ticket = TS_TAKE(engine->arena, engine->flights),
                             .from = cell->position_of[device],
                             .to = peer_at(engine, device),
                             .bytes = ts_transfer_bytes(engine->program, instruction),
                             .instruction = sender->cursor};
    ts_flight flight = {.cause = {ts_trail_keep(&engine->trails, &sender->trail, sender->cursor),
                                  sender->cursor, load_links(engine, &message), engine->now_ps},
                        .from = device,
                        .to = cell->device_of[message.to],
                        .outcomes_left = 2};
    if (instruction->opcode == TS_OP_SEND) {
        flight.mailbox =
            engine->mailboxes.of[sender->cursor][ts_cell_sender(cell, message.from, message.to)];
        engine->mail[flight.mailbox].sent++;
    }
    engine->flights.items[message.ticket] = flight;
    engine->under_way++;
    ts_device_transfer_begins(engine, flight.to);
    ts_replay_submit(engine->replay, &message);
}

static void wake_if_possible(ts_engine *engine, int32_t device, ts_cause cause)
{
    if (engine->devices[device].state == TS_DEVICE_AT_TRANSFER && can_pass(engine, device))
        ts_device_wake(engine, device, cause);
}

/* A receive that begins to wait is what a rendezvous send has been waiting for. */
static void begin_waiting(ts_engine *engine, int32_t device)
{
    ts_runner *waiter = &engine->devices[device];
    waiter->state = TS_DEVICE_AT_TRANSFER;
    if (instruction_at(engine, device)->opcode != TS_OP_RECEIVE ||
        !peer_waits_in(engine, device, TS_OP_SEND))
        return;
    const int32_t history = ts_trail_keep(&engine->trails, &waiter->trail, waiter->cursor);
    wake_if_possible(engine, engine->cell->device_of[peer_at(engine, device)],
                     (ts_cause){history, -1, -1, 0});
    ts_trail_release(&engine->trails, history);
}

bool ts_issue_transfer(ts_engine *engine, int32_t device)
{
    const ts_instruction *instruction = instruction_at(engine, device);
    if (peer_at(engine, device) < 0) {
        engine->devices[device].cursor++;
        return true;
    }
    if (!can_pass(engine, device)) {
        begin_waiting(engine, device);
        return false;
    }
    if (instruction->opcode == TS_OP_WAIT)
        *ts_engine_semaphore(engine, device, instruction->transfer->semaphore) -=
            instruction->transfer->amount;
    else if (instruction->opcode == TS_OP_RECEIVE)
        engine->mail[mailbox_at(engine, device)].taken++;
    else
        launch(engine, device);
    ts_engine_record(engine, engine->devices[device].cursor++, device, engine->now_ps,
                     engine->now_ps);
    return true;
}

static void raise_semaphore(ts_engine *engine, const ts_instruction *instruction, int32_t device,
                            int32_t semaphore)
{
    if (semaphore < 0)
        return;
    int64_t *value = ts_engine_semaphore(engine, device, semaphore);
    *value = ts_add_capped(*value, ts_transfer_amount(engine->program, instruction));
}

static void land(ts_engine *engine, const ts_flight *flight, const ts_instruction *instruction)
{
    if (instruction->opcode == TS_OP_SEND)
        engine->mail[flight->mailbox].landed++;
    else
        raise_semaphore(engine, instruction, flight->to, instruction->transfer->semaphore);
    ts_runner *receiver = &engine->devices[flight->to];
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
        engine->under_way--;
        TS_GIVE_BACK(engine->arena, engine->flights, flight);
    }
}
