/* Devices that wait for each other, or for something that nobody will do. */
#include "clock/diagnosis.h"
#include <inttypes.h>

typedef struct standstill {
    ts_speaker speaker;
    const ts_walk *walk;
    ts_stuck *stuck;
    ts_index_list *never_coming; /* For each position, those of its awaited that will not come. */
    int64_t *still_coming;       /* For each waiting position, what its semaphore may yet get. */
} standstill;

static const ts_instruction *instruction_at(const standstill *scene, int32_t index)
{
    return &scene->speaker.program->instructions.items[index];
}

/* Whether `peer`, by executing `index`, would give a stuck position what it waits for. */
static bool answers(const standstill *scene, int32_t index, int32_t peer, int32_t position)
{
    const int32_t cursor = scene->walk->cursors[position];
    const ts_instruction *waiting = instruction_at(scene, cursor);
    const ts_instruction *answer = instruction_at(scene, index);
    if (waiting->opcode == TS_OP_COLLECTIVE)
        return answer->opcode == TS_OP_COLLECTIVE &&
               answer->collective.exchange == waiting->collective.exchange;
    const ts_mailboxes *mailboxes = &scene->walk->mailboxes;
    return answer->opcode == (waiting->opcode == TS_OP_SEND ? TS_OP_RECEIVE : TS_OP_SEND) &&
           mailboxes->of[index][peer] == mailboxes->of[cursor][position];
}

static void note_awaited(standstill *scene, int32_t position, int32_t peer)
{
    const ts_program *program = scene->speaker.program;
    TS_PUSH(scene->speaker.arena, scene->stuck[position].waits_for) = peer;
    for (int32_t i = scene->walk->cursors[peer]; i < program->instructions.count; i++)
        if (ts_executes(instruction_at(scene, i), peer) && answers(scene, i, peer, position))
            return;
    TS_PUSH(scene->speaker.arena, scene->never_coming[position]) = peer;
}

/* All who are at one meeting share the lists of the first. */
static void note_meeting(standstill *scene, int32_t position)
{
    const int32_t meeting = ts_walk_meeting(scene->walk, position);
    int32_t count;
    const int32_t *group = ts_walk_company(scene->walk, &position, &count);
    for (int32_t i = 0; i < count; i++)
        if (ts_walk_meeting(scene->walk, group[i]) != meeting)
            note_awaited(scene, position, group[i]);
    for (int32_t i = 0; i < count; i++)
        if (ts_walk_meeting(scene->walk, group[i]) == meeting) {
            scene->stuck[group[i]].waits_for = scene->stuck[position].waits_for;
            scene->never_coming[group[i]] = scene->never_coming[position];
        }
}

static void note_raise(standstill *scene, const ts_instruction *raise, int32_t sender,
                       int32_t position, int32_t semaphore)
{
    const ts_instruction *waiting = ts_walk_next(scene->walk, position);
    if (!waiting || waiting->opcode != TS_OP_WAIT || waiting->transfer->semaphore != semaphore)
        return;
    scene->still_coming[position] = ts_add_capped(
        scene->still_coming[position], ts_transfer_amount(scene->speaker.program, raise));
    ts_index_list *awaited = &scene->stuck[position].waits_for;
    if (awaited->count == 0 || awaited->items[awaited->count - 1] != sender)
        TS_PUSH(scene->speaker.arena, *awaited) = sender;
}

static void note_future_raises(standstill *scene, int32_t sender)
{
    for (int32_t i = scene->walk->cursors[sender]; i < scene->speaker.program->instructions.count;
         i++) {
        const ts_instruction *raise = instruction_at(scene, i);
        if ((raise->opcode != TS_OP_SIGNAL && raise->opcode != TS_OP_REMOTE_COPY) ||
            !ts_executes(raise, sender) || ts_transfer_peer(raise, sender) < 0)
            continue;
        note_raise(scene, raise, sender, ts_transfer_peer(raise, sender),
                   raise->transfer->semaphore);
        if (raise->opcode == TS_OP_REMOTE_COPY)
            note_raise(scene, raise, sender, sender, raise->transfer->sent_semaphore);
    }
}

static int64_t most_possible(const standstill *scene, int32_t position)
{
    const int32_t semaphore = ts_walk_next(scene->walk, position)->transfer->semaphore;
    return ts_add_capped(*ts_walk_semaphore(scene->walk, position, semaphore),
                         scene->still_coming[position]);
}

static bool is_hopeless(const standstill *scene, int32_t position)
{
    const ts_instruction *waiting = ts_walk_next(scene->walk, position);
    if (waiting && waiting->opcode == TS_OP_WAIT)
        return most_possible(scene, position) < waiting->transfer->amount;
    return scene->never_coming[position].count > 0;
}

static void explain_starved_wait(const standstill *scene, int32_t position, ts_hang *hang)
{
    const ts_speaker speaker = scene->speaker;
    const ts_transfer *wait = ts_walk_next(scene->walk, position)->transfer;
    hang->kind = TS_HANG_STARVED_WAIT;
    hang->cause = ts_format(speaker.arena,
                            "On %s, %s needs %" PRId64 ". The semaphore holds %" PRId64
                            ", and all the steps that are left add %" PRId64 ".",
                            ts_say_chip(speaker, position),
                            ts_say_step(speaker, scene->walk->cursors[position]), wait->amount,
                            *ts_walk_semaphore(scene->walk, position, wait->semaphore),
                            scene->still_coming[position]);
    hang->remedy = "Make the waits on each semaphore add up to what raises it: a signal adds its "
                   "amount, and a remote_copy its bytes.";
}

static const char *say_absent(ts_speaker speaker, ts_index_list absent)
{
    const char *hosts = ts_say_whole_hosts(speaker, absent);
    const char *chips = ts_say_chips(speaker, absent);
    return hosts ? ts_format(speaker.arena, "%s (%s)", chips, hosts) : chips;
}

/* A transfer between the same two that is stuck or unread only because its type differs. */
static const char *say_other_type(const standstill *scene, int32_t position, int32_t peer)
{
    const ts_speaker speaker = scene->speaker;
    const ts_opcode wanted =
        ts_walk_next(scene->walk, position)->opcode == TS_OP_SEND ? TS_OP_RECEIVE : TS_OP_SEND;
    for (int32_t i = 0; i < speaker.program->instructions.count; i++) {
        const ts_instruction *other = instruction_at(scene, i);
        if (other->opcode == wanted && ts_executes(other, peer) &&
            ts_transfer_peer(other, peer) == position &&
            (i >= scene->walk->cursors[peer] ||
             scene->walk->letters[scene->walk->mailboxes.of[i][peer]] > 0))
            return ts_format(speaker.arena, " Its %s is of %s.", ts_say_step(speaker, i),
                             ts_say_type(speaker, ts_transfer_value(speaker.program, other)));
    }
    return "";
}

static void explain_missing_peer(const standstill *scene, int32_t position, ts_hang *hang)
{
    const ts_speaker speaker = scene->speaker;
    const int32_t cursor = scene->walk->cursors[position];
    const ts_instruction *waiting = instruction_at(scene, cursor);
    const ts_index_list absent = scene->never_coming[position];
    hang->kind = TS_HANG_MISSING_PEER;
    if (waiting->opcode == TS_OP_COLLECTIVE) {
        const int32_t size = waiting->collective.exchange->request.groups->size;
        hang->cause = ts_format(speaker.arena, "%d of %d members arrived at %s; %s never will.",
                                size - scene->stuck[position].waits_for.count, size,
                                ts_say_step(speaker, cursor), say_absent(speaker, absent));
        hang->remedy = "Every member of a group must issue the same collectives, with the same "
                       "shapes, groups and lists. Take the collective out of `only`.";
        return;
    }
    hang->cause = ts_format(speaker.arena, "On %s, %s of %s has no matching %s left on %s.%s",
                            ts_say_chip(speaker, position), ts_say_step(speaker, cursor),
                            ts_say_type(speaker, ts_transfer_value(speaker.program, waiting)),
                            waiting->opcode == TS_OP_SEND ? "recv" : "send",
                            ts_say_chip(speaker, absent.items[0]),
                            say_other_type(scene, position, absent.items[0]));
    hang->remedy = "Give each recv a send of the same shape and dtype, with `to` and `from` "
                   "opposite, and check who `only` leaves out.";
}

static void list_absent(const standstill *scene, ts_hang *hang)
{
    const int32_t positions = scene->speaker.program->machine->device_count;
    bool *absent = TS_NEW_ARRAY(scene->speaker.arena, bool, positions);
    const int32_t *seen = NULL;
    for (int32_t position = 0; position < positions; position++) {
        const ts_index_list list = scene->never_coming[position];
        for (int32_t i = 0; i < list.count && list.items != seen; i++)
            absent[list.items[i]] = true;
        seen = list.items ? list.items : seen;
    }
    hang->absent = ts_marked_positions(scene->speaker, absent);
}

static const char *remedy_for_cycle(const standstill *scene, ts_index_list cycle)
{
    const ts_opcode opcode = ts_walk_next(scene->walk, cycle.items[0])->opcode;
    for (int32_t i = 1; i < cycle.count; i++)
        if (ts_walk_next(scene->walk, cycle.items[i])->opcode != opcode)
            return "On one of these chips, move the step that the others wait for ahead of the "
                   "step that it is stuck in.";
    switch (opcode) {
    case TS_OP_COLLECTIVE:
        return "Issue the collectives in the same order on every chip.";
    case TS_OP_RECEIVE:
        return "Put the send before the recv: a send does not wait for its receiver.";
    case TS_OP_SEND:
        return "Drop `rendezvous`, or let every other chip receive before it sends.";
    default:
        return "Put the signal or remote_copy before the wait.";
    }
}

/* With nobody hopeless, each stuck position waits for another that is stuck. */
static void explain_cycle(const standstill *scene, int32_t start, ts_hang *hang)
{
    const ts_speaker speaker = scene->speaker;
    const ts_machine *machine = speaker.program->machine;
    bool *seen = TS_NEW_ARRAY(speaker.arena, bool, machine->device_count);
    for (; !seen[start]; start = scene->stuck[start].waits_for.items[0])
        seen[start] = true;
    ts_index_list devices = {0};
    int32_t at = start;
    do {
        TS_PUSH(speaker.arena, hang->cycle) = at;
        TS_PUSH(speaker.arena, devices) = machine->device_at[at];
        at = scene->stuck[at].waits_for.items[0];
    } while (at != start);
    hang->kind = TS_HANG_WAIT_CYCLE;
    hang->cause = devices.count == 1
                      ? ts_format(speaker.arena, "In %s, %s waits for a later step of its own.",
                                  ts_say_step(speaker, scene->walk->cursors[start]),
                                  ts_say_chip(speaker, start))
                      : ts_format(speaker.arena, "In a cycle of %d, each waits for the next: %s.",
                                  devices.count, ts_say_cycle(speaker, devices));
    hang->remedy = remedy_for_cycle(scene, hang->cycle);
}

static void survey(standstill *scene)
{
    const ts_program *program = scene->speaker.program;
    for (int32_t position = 0; position < program->machine->device_count; position++) {
        const ts_instruction *waiting = ts_walk_next(scene->walk, position);
        scene->stuck[position].instruction = waiting ? scene->walk->cursors[position] : -1;
        if (!waiting)
            continue;
        if (waiting->opcode == TS_OP_SEND || waiting->opcode == TS_OP_RECEIVE)
            note_awaited(scene, position, ts_transfer_peer(waiting, position));
        else if (waiting->opcode == TS_OP_COLLECTIVE && scene->stuck[position].waits_for.count == 0)
            note_meeting(scene, position);
        if (program->semaphores.count > 0)
            note_future_raises(scene, position);
    }
}

bool ts_find_deadlock(ts_speaker speaker, const ts_walk *settled, ts_hang *hang)
{
    const int32_t positions = speaker.program->machine->device_count;
    int32_t first = 0;
    while (first < positions && !ts_walk_next(settled, first))
        first++;
    if (first == positions)
        return false;
    standstill scene = {speaker, settled, TS_NEW_ARRAY(speaker.arena, ts_stuck, positions),
                        TS_NEW_ARRAY(speaker.arena, ts_index_list, positions),
                        TS_NEW_ARRAY(speaker.arena, int64_t, positions)};
    survey(&scene);
    ts_hang_list_blocked(speaker, scene.stuck, hang);
    list_absent(&scene, hang);
    int32_t hopeless = -1;
    for (int32_t position = first; position < positions; position++)
        if (is_hopeless(&scene, position) &&
            (hopeless < 0 || settled->cursors[position] < settled->cursors[hopeless]))
            hopeless = position;
    if (hopeless < 0)
        explain_cycle(&scene, first, hang);
    else if (ts_walk_next(settled, hopeless)->opcode == TS_OP_WAIT)
        explain_starved_wait(&scene, hopeless, hang);
    else
        explain_missing_peer(&scene, hopeless, hang);
    return true;
}
