/* Remote writes that are unordered with another use of their buffer, under any timing.
 *
 * One device at a time is held back: before each of its steps, all the others run as far as they
 * can. Every copy that they have then issued may have landed, or may still be on its way. It has
 * certainly landed only after a wait that could not have ended without it. This is exact, where
 * vector clocks are not: a counting semaphore does not say whose signal ended a wait. */
#include "clock/diagnosis.h"
#include <inttypes.h>

/* Steps of the walk, over all the devices that are held in turn. */
#define MOST_STEPS INT64_C(2000000000)

/* A remote_copy that may still be writing, or reading, a buffer of the held device. */
typedef struct open_copy {
    int32_t instruction, sender;
    int32_t buffer;
    int32_t semaphore; /* On the held device; raised when it is over. */
    bool writes;
} open_copy;

typedef enum clash_kind {
    CLASH_NONE,
    CLASH_USE,    /* With a step of the held device. */
    CLASH_SOURCE, /* With the reading of one of its own copies. */
    CLASH_WRITE,
    CLASH_END, /* With the reading of the program's outputs. */
} clash_kind;

typedef struct sweep {
    ts_arena *arena;
    ts_walk *walk;
    int32_t held;
    int32_t *buffer_of; /* For each value; aliases share one. */
    TS_LIST(open_copy) open;
    int32_t *writers, *readers; /* For each buffer, how many are open. */
    clash_kind clash;
    open_copy write, other; /* Of the first clash; only `other`'s instruction and sender count. */
} sweep;

static open_copy find_open(const sweep *check, int32_t buffer, bool writes)
{
    const open_copy *copy = check->open.items;
    while (copy->buffer != buffer || copy->writes != writes)
        copy++;
    return *copy;
}

static void note_clash(sweep *check, clash_kind kind, open_copy write, open_copy other)
{
    if (check->clash != CLASH_NONE)
        return;
    check->clash = kind;
    check->write = write;
    check->other = other;
}

static void open_up(sweep *check, open_copy copy)
{
    if (copy.writes && check->writers[copy.buffer] > 0)
        note_clash(check, CLASH_WRITE, find_open(check, copy.buffer, true), copy);
    if (copy.writes && check->readers[copy.buffer] > 0)
        note_clash(check, CLASH_SOURCE, copy, find_open(check, copy.buffer, false));
    (copy.writes ? check->writers : check->readers)[copy.buffer]++;
    TS_PUSH(check->arena, check->open) = copy;
}

static void note_copy(void *context, int32_t sender)
{
    sweep *check = context;
    const ts_instruction *copy = ts_walk_next(check->walk, sender);
    const int32_t index = check->walk->cursors[sender];
    if (check->clash != CLASH_NONE)
        return;
    if (sender == check->held && copy->transfer->sent_semaphore >= 0)
        open_up(check, (open_copy){index, sender, check->buffer_of[copy->inputs[0]],
                                   copy->transfer->sent_semaphore, false});
    if (ts_transfer_peer(copy, sender) == check->held)
        open_up(check, (open_copy){index, sender, check->buffer_of[copy->inputs[1]],
                                   copy->transfer->semaphore, true});
}

/* Closes the copies without which this wait could not end, even with all else that may come. */
static void close_awaited(sweep *check, const ts_transfer *wait)
{
    const ts_program *program = check->walk->program;
    const int64_t slack =
        *ts_walk_semaphore(check->walk, check->held, wait->semaphore) - wait->amount;
    int32_t kept = 0;
    for (int32_t i = 0; i < check->open.count; i++) {
        const open_copy copy = check->open.items[i];
        if (copy.semaphore == wait->semaphore &&
            ts_transfer_bytes(program, &program->instructions.items[copy.instruction]) > slack)
            (copy.writes ? check->writers : check->readers)[copy.buffer]--;
        else
            check->open.items[kept++] = copy;
    }
    check->open.count = kept;
}

static void use(sweep *check, int32_t value, clash_kind kind)
{
    const int32_t buffer = check->buffer_of[value];
    if (check->writers[buffer] > 0)
        note_clash(
            check, kind, find_open(check, buffer, true),
            (open_copy){.instruction = check->walk->cursors[check->held], .sender = check->held});
}

static void check_step(sweep *check, const ts_instruction *step)
{
    const bool idle = step->opcode > TS_OP_COLLECTIVE && ts_transfer_peer(step, check->held) < 0;
    if (idle || step->opcode == TS_OP_ALIAS)
        return;
    if (step->opcode == TS_OP_WAIT)
        close_awaited(check, step->transfer);
    for (int32_t i = 0; i < (step->opcode == TS_OP_REMOTE_COPY ? 1 : step->input_count); i++)
        use(check, step->inputs[i], CLASH_USE);
    for (int32_t i = 0; i < step->output_count; i++)
        use(check, step->outputs[i], CLASH_USE);
}

static void hold_back(sweep *check)
{
    ts_walk *walk = check->walk;
    ts_walk_restart(walk);
    ts_walk_settle(walk, check->held);
    while (check->clash == CLASH_NONE && ts_walk_next(walk, check->held)) {
        check_step(check, ts_walk_next(walk, check->held));
        ts_walk_step(walk, check->held);
        ts_walk_settle(walk, check->held);
    }
    for (int32_t i = 0; i < walk->program->outputs.count; i++)
        use(check, walk->program->outputs.items[i].value, CLASH_END);
    for (; check->open.count > 0; check->open.count--) {
        const int32_t buffer = check->open.items[check->open.count - 1].buffer;
        check->writers[buffer] = check->readers[buffer] = 0;
    }
}

static int32_t shifted(const ts_mesh *mesh, int axis, int32_t position)
{
    const int32_t stride = ts_mesh_stride(mesh, axis), size = mesh->sizes[axis];
    return position < 0 ? -1
                        : position + (position / stride % size == size - 1 ? 1 - size : 1) * stride;
}

/* Whether turning the mesh by one along an axis changes nothing, so that one device tells for all.
 */
static bool is_uniform_along(const ts_program *program, int axis)
{
    const ts_mesh *mesh = &program->machine->mesh;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *step = &program->instructions.items[i];
        const bool transfers = step->opcode > TS_OP_COLLECTIVE;
        if (step->opcode == TS_OP_COLLECTIVE &&
            !step->collective.exchange->request.groups->along_axes)
            return false;
        for (int32_t at = 0; at < program->machine->device_count && (transfers || step->only);
             at++) {
            const int32_t next = shifted(mesh, axis, at);
            if (ts_executes(step, at) != ts_executes(step, next) ||
                (transfers &&
                 shifted(mesh, axis, ts_transfer_peer(step, at)) != ts_transfer_peer(step, next)))
                return false;
        }
    }
    return true;
}

/* The devices that need holding back: of those that are written to, one of each kind. */
static ts_index_list devices_to_hold(ts_speaker speaker)
{
    const ts_program *program = speaker.program;
    const ts_machine *machine = program->machine;
    bool *written = TS_NEW_ARRAY(speaker.arena, bool, machine->device_count);
    bool any = false;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *step = &program->instructions.items[i];
        for (int32_t at = 0; at < machine->device_count && step->opcode == TS_OP_REMOTE_COPY; at++)
            if (ts_executes(step, at) && ts_transfer_peer(step, at) >= 0)
                any = written[ts_transfer_peer(step, at)] = true;
    }
    for (int axis = 0; any && axis < machine->mesh.axis_count; axis++)
        if (is_uniform_along(program, axis))
            for (int32_t at = 0; at < machine->device_count; at++)
                written[at] &= ts_mesh_coordinate(&machine->mesh, at, axis) == 0;
    return ts_marked_positions(speaker, written);
}

static int32_t *buffers_of_values(ts_arena *arena, const ts_program *program)
{
    int32_t *buffer_of = TS_NEW_ARRAY(arena, int32_t, program->values.count);
    for (int32_t value = 0; value < program->values.count; value++)
        buffer_of[value] = value;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *step = &program->instructions.items[i];
        if (step->opcode == TS_OP_ALIAS)
            buffer_of[step->outputs[0]] = buffer_of[step->inputs[0]];
    }
    return buffer_of;
}

static void add_involved(ts_speaker speaker, int32_t position, int32_t instruction,
                         const char *text, ts_hang *hang)
{
    ts_blocked involved = {.instruction = instruction, .text = text};
    TS_PUSH(speaker.arena, involved.positions) = position;
    TS_PUSH(speaker.arena, hang->blocked) = involved;
}

static void explain_race(ts_speaker speaker, const sweep *check, ts_hang *hang)
{
    const ts_instruction *copy = &speaker.program->instructions.items[check->write.instruction];
    const char *name = speaker.program->values.items[copy->inputs[1]].name;
    const char *write = ts_format(
        speaker.arena, "%s writes '%s' on %s by %s", ts_say_chip(speaker, check->write.sender),
        name, ts_say_chip(speaker, check->held), ts_say_step(speaker, check->write.instruction));
    *hang = (ts_hang){.kind = TS_HANG_RACE, .time_ps = hang->time_ps};
    add_involved(speaker, check->write.sender, check->write.instruction, write, hang);
    const char *other = "the job ends with it as an output";
    if (check->clash != CLASH_END) {
        other =
            ts_format(speaker.arena, "%s %s it in %s", ts_say_chip(speaker, check->other.sender),
                      check->clash == CLASH_WRITE    ? "writes"
                      : check->clash == CLASH_SOURCE ? "may still be reading"
                                                     : "uses",
                      ts_say_step(speaker, check->other.instruction));
        add_involved(speaker, check->other.sender, check->other.instruction, other, hang);
    }
    hang->cause = ts_format(
        speaker.arena, "These are unordered, whatever this run's timing made of them: %s, and %s.",
        write, other);
    hang->remedy = "Before a chip uses a buffer, wait for all the bytes that can reach its "
                   "semaphore. Before a buffer is written again, have its owner signal the writer, "
                   "or put a barrier between them.";
}

/* The last instruction that raises a position's semaphore, and who executes it. */
static open_copy last_raise(const ts_program *program, int32_t position, int32_t semaphore)
{
    for (int32_t i = program->instructions.count - 1;; i--) {
        const ts_instruction *step = &program->instructions.items[i];
        const bool copies = step->opcode == TS_OP_REMOTE_COPY;
        for (int32_t at = 0; at < program->machine->device_count; at++) {
            if ((!copies && step->opcode != TS_OP_SIGNAL) || !ts_executes(step, at))
                continue;
            const int32_t peer = ts_transfer_peer(step, at);
            if ((peer == position && step->transfer->semaphore == semaphore) ||
                (copies && peer >= 0 && at == position &&
                 step->transfer->sent_semaphore == semaphore))
                return (open_copy){.instruction = i, .sender = at};
        }
    }
}

static bool find_leftover(ts_speaker speaker, const ts_walk *walk, ts_hang *hang)
{
    const ts_program *program = speaker.program;
    for (int32_t semaphore = 0; semaphore < program->semaphores.count; semaphore++) {
        ts_blocked left = {0};
        for (int32_t position = 0; position < program->machine->device_count; position++)
            if (*ts_walk_semaphore(walk, position, semaphore) != 0)
                TS_PUSH(speaker.arena, left.positions) = position;
        if (left.positions.count == 0)
            continue;
        const int32_t first = left.positions.items[0];
        const open_copy raise = last_raise(program, first, semaphore);
        const char *name = program->semaphores.items[semaphore];
        left.instruction = raise.instruction;
        left.text =
            ts_format(speaker.arena, "%s end%s with '%s' above zero",
                      ts_say_chips(speaker, left.positions), ts_verb_ending(left.positions), name);
        TS_PUSH(speaker.arena, hang->blocked) = left;
        hang->kind = TS_HANG_SEMAPHORE_LEFT;
        hang->cause = ts_format(
            speaker.arena,
            "Semaphore '%s' is left at %" PRId64 " on %s: %s from %s is never awaited in full.",
            name, *ts_walk_semaphore(walk, first, semaphore), ts_say_chip(speaker, first),
            ts_say_step(speaker, raise.instruction), ts_say_chip(speaker, raise.sender));
        hang->remedy = "Wait once for every copy and signal, so that each semaphore ends at zero; "
                       "on a TPU the next kernel would find it raised.";
        return true;
    }
    return false;
}

ts_status ts_find_race(ts_speaker speaker, ts_walk *walk, ts_hang *hang, ts_error *err)
{
    const ts_program *program = speaker.program;
    const bool leftover = find_leftover(speaker, walk, hang);
    const ts_index_list held = devices_to_hold(speaker);
    if ((int64_t)held.count * program->machine->device_count * program->instructions.count >
        MOST_STEPS)
        return ts_bad_input(
            err, TS_NOWHERE,
            "remote copies among %d unlike devices over %d instructions are too many "
            "to check for races; use fewer rounds, or try the kernel on a smaller slice",
            held.count, program->instructions.count);
    sweep check = {.arena = ts_arena_create(speaker.arena), .walk = walk};
    check.buffer_of = buffers_of_values(check.arena, program);
    check.writers = TS_NEW_ARRAY(check.arena, int32_t, program->values.count);
    check.readers = TS_NEW_ARRAY(check.arena, int32_t, program->values.count);
    walk->copying = note_copy;
    walk->context = &check;
    for (int32_t i = 0; i < held.count && check.clash == CLASH_NONE; i++) {
        check.held = held.items[i];
        hold_back(&check);
    }
    walk->copying = NULL;
    walk->context = NULL;
    /* A missing wait often causes both; the race is the worse only if something reads the buffer.
     */
    if (check.clash == CLASH_USE || (check.clash != CLASH_NONE && !leftover))
        explain_race(speaker, &check, hang);
    ts_arena_destroy(check.arena);
    return TS_OK;
}
