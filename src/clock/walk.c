#include "clock/walk.h"
#include "base/numbers.h"
#include <string.h>

const ts_instruction *ts_walk_next(const ts_walk *walk, int32_t position)
{
    const int32_t cursor = walk->cursors[position];
    return cursor < walk->program->instructions.count ? &walk->program->instructions.items[cursor]
                                                      : NULL;
}

int32_t ts_walk_meeting(const ts_walk *walk, int32_t position)
{
    const ts_instruction *instruction = ts_walk_next(walk, position);
    if (!instruction || instruction->opcode != TS_OP_COLLECTIVE)
        return -1;
    const ts_exchange *exchange = instruction->collective.exchange;
    const int32_t slot = exchange->request.groups->slot_of[position];
    return slot < 0 ? -1
                    : walk->first_meeting[exchange->number] + slot / exchange->request.groups->size;
}

static void wake(ts_walk *walk, int32_t position)
{
    if (!walk->is_woken[position])
        walk->woken[walk->woken_count++] = position;
    walk->is_woken[position] = true;
}

static void move_cursor(ts_walk *walk, int32_t position, int32_t from)
{
    walk->cursors[position] = ts_next_executed(walk->program, position, from);
    const int32_t meeting = ts_walk_meeting(walk, position);
    if (meeting >= 0)
        walk->present[meeting]++;
    wake(walk, position);
    const ts_instruction *next = ts_walk_next(walk, position);
    if (next && next->opcode == TS_OP_RECEIVE && ts_transfer_peer(next, position) >= 0)
        wake(walk, ts_transfer_peer(next, position)); /* It may be at a rendezvous. */
}

void ts_walk_restart(ts_walk *walk)
{
    const int32_t positions = walk->program->machine->device_count;
    memset(walk->present, 0, (size_t)walk->meeting_count * sizeof *walk->present);
    memset(walk->letters, 0, (size_t)walk->mailboxes.count * sizeof *walk->letters);
    memset(walk->semaphores, 0,
           (size_t)positions * (size_t)walk->program->semaphores.count * sizeof *walk->semaphores);
    for (int32_t position = 0; position < positions; position++)
        move_cursor(walk, position, 0);
}

ts_walk ts_walk_create(ts_arena *arena, const ts_program *program)
{
    const int32_t positions = program->machine->device_count;
    const int32_t exchanges = ts_catalog_exchange_count(program->catalog);
    ts_walk walk = {.program = program,
                    .mailboxes = ts_program_mailboxes(arena, program),
                    .first_meeting = TS_NEW_ARRAY(arena, int32_t, exchanges),
                    .meeting_count = 1, /* So that 0 can mean an exchange not yet seen. */
                    .cursors = TS_NEW_ARRAY(arena, int32_t, positions),
                    .woken = TS_NEW_ARRAY(arena, int32_t, positions),
                    .is_woken = TS_NEW_ARRAY(arena, bool, positions)};
    for (int32_t i = 0; i < program->instructions.count; i++) {
        if (program->instructions.items[i].opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_exchange *exchange = program->instructions.items[i].collective.exchange;
        if (walk.first_meeting[exchange->number] == 0) {
            walk.first_meeting[exchange->number] = walk.meeting_count;
            walk.meeting_count += exchange->request.groups->count;
        }
    }
    walk.present = TS_NEW_ARRAY(arena, int32_t, walk.meeting_count);
    walk.letters = TS_NEW_ARRAY(arena, int32_t, walk.mailboxes.count);
    walk.semaphores = TS_NEW_ARRAY(arena, int64_t, (int64_t)positions * program->semaphores.count);
    ts_walk_restart(&walk);
    return walk;
}

static int32_t next_mailbox(const ts_walk *walk, int32_t position)
{
    return walk->mailboxes.of[walk->cursors[position]][position];
}

static bool is_awaited(const ts_walk *walk, int32_t mailbox, int32_t receiver)
{
    const ts_instruction *instruction = ts_walk_next(walk, receiver);
    return instruction && instruction->opcode == TS_OP_RECEIVE &&
           next_mailbox(walk, receiver) == mailbox && walk->letters[mailbox] == 0;
}

bool ts_walk_can_pass(const ts_walk *walk, int32_t position)
{
    const ts_instruction *instruction = ts_walk_next(walk, position);
    if (!instruction || ts_is_local(instruction->opcode))
        return instruction != NULL;
    if (instruction->opcode == TS_OP_COLLECTIVE) {
        const int32_t meeting = ts_walk_meeting(walk, position);
        return meeting < 0 ||
               walk->present[meeting] == instruction->collective.exchange->request.groups->size;
    }
    const ts_transfer *transfer = instruction->transfer;
    const int32_t peer = ts_transfer_peer(instruction, position);
    if (peer < 0)
        return true;
    switch (instruction->opcode) {
    case TS_OP_SEND:
        return !transfer->rendezvous || is_awaited(walk, next_mailbox(walk, position), peer);
    case TS_OP_RECEIVE:
        return walk->letters[next_mailbox(walk, position)] > 0;
    case TS_OP_WAIT:
        return *ts_walk_semaphore(walk, position, transfer->semaphore) >= transfer->amount;
    default:
        return true;
    }
}

const int32_t *ts_walk_company(const ts_walk *walk, const int32_t *position, int32_t *count)
{
    *count = 1;
    if (ts_walk_meeting(walk, *position) < 0)
        return position;
    const ts_groups *groups = ts_walk_next(walk, *position)->collective.exchange->request.groups;
    const int32_t slot = groups->slot_of[*position];
    *count = groups->size;
    return &groups->positions[slot - slot % groups->size];
}

static void raise_semaphore(const ts_walk *walk, int32_t position, int32_t semaphore,
                            int64_t amount)
{
    if (semaphore < 0)
        return;
    int64_t *value = ts_walk_semaphore(walk, position, semaphore);
    *value = ts_add_capped(*value, amount);
}

static void pass_transfer(ts_walk *walk, const ts_instruction *instruction, int32_t position)
{
    const ts_transfer *transfer = instruction->transfer;
    const int32_t peer = ts_transfer_peer(instruction, position);
    if (peer < 0)
        return;
    wake(walk, peer);
    if (instruction->opcode == TS_OP_REMOTE_COPY && walk->copying)
        walk->copying(walk->context, position);
    if (instruction->opcode == TS_OP_SEND || instruction->opcode == TS_OP_RECEIVE) {
        walk->letters[next_mailbox(walk, position)] += instruction->opcode == TS_OP_SEND ? 1 : -1;
    } else if (instruction->opcode == TS_OP_WAIT) {
        *ts_walk_semaphore(walk, position, transfer->semaphore) -= transfer->amount;
    } else {
        const int64_t amount = ts_transfer_amount(walk->program, instruction);
        raise_semaphore(walk, peer, transfer->semaphore, amount);
        if (instruction->opcode == TS_OP_REMOTE_COPY)
            raise_semaphore(walk, position, transfer->sent_semaphore, amount);
    }
}

void ts_walk_pass(ts_walk *walk, int32_t position)
{
    const ts_instruction *instruction = ts_walk_next(walk, position);
    const int32_t meeting = ts_walk_meeting(walk, position);
    if (meeting >= 0)
        walk->present[meeting]--;
    else if (instruction->opcode > TS_OP_COLLECTIVE)
        pass_transfer(walk, instruction, position);
    move_cursor(walk, position, walk->cursors[position] + 1);
}

void ts_walk_step(ts_walk *walk, int32_t position)
{
    int32_t count;
    const int32_t *company = ts_walk_company(walk, &position, &count);
    for (int32_t i = 0; i < count; i++)
        ts_walk_pass(walk, company[i]);
}

void ts_walk_settle(ts_walk *walk, int32_t held)
{
    const int32_t held_meeting = held < 0 ? -1 : ts_walk_meeting(walk, held);
    while (walk->woken_count > 0) {
        const int32_t position = walk->woken[--walk->woken_count];
        while (position != held && ts_walk_can_pass(walk, position) &&
               (held_meeting < 0 || ts_walk_meeting(walk, position) != held_meeting))
            ts_walk_step(walk, position);
        walk->is_woken[position] = false;
    }
}
