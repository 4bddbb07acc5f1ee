#include "clock/phrases.h"
#include <string.h>

enum {
    MOST_RANGES = 6,
    LONGEST_CYCLE = 10,
};

ts_where ts_instruction_where(const ts_program *program, const ts_instruction *instruction)
{
    const bool has_step = instruction->step >= 0 && instruction->step < program->steps.count;
    return has_step ? program->steps.items[instruction->step].where : TS_NOWHERE;
}

static const char *device_noun(ts_speaker speaker)
{
    return speaker.program->machine->devices_per_chip > 1 ? "device" : "chip";
}

const char *ts_say_chip(ts_speaker speaker, int32_t position)
{
    return ts_format(speaker.arena, "%s %d", device_noun(speaker),
                     speaker.program->machine->device_at[position]);
}

/* `marks` has an unset entry after the last. */
static const char *say_marked(ts_arena *arena, const char *noun, const bool *marks, int32_t count)
{
    ts_text list = ts_text_in(arena);
    int32_t ranges = 0, marked = 0;
    for (int32_t first = 0; first < count; first++) {
        if (!marks[first])
            continue;
        int32_t last = first;
        while (marks[last + 1])
            last++;
        marked += last - first + 1;
        if (ranges++ < MOST_RANGES)
            ts_append(&list, "%s%d", ranges > 1 ? ", " : "", first);
        if (ranges <= MOST_RANGES && last > first)
            ts_append(&list, "-%d", last);
        first = last;
    }
    if (ranges > MOST_RANGES)
        ts_append(&list, ", ... (%d in all)", marked);
    return ts_format(arena, "%s%s %s", noun, marked == 1 ? "" : "s", list.chars);
}

const char *ts_say_chips(ts_speaker speaker, ts_index_list positions)
{
    const ts_machine *machine = speaker.program->machine;
    bool *marks = TS_NEW_ARRAY(speaker.arena, bool, machine->device_count + 1);
    for (int32_t i = 0; i < positions.count; i++)
        marks[machine->device_at[positions.items[i]]] = true;
    const char *text =
        say_marked(speaker.arena, device_noun(speaker), marks, machine->device_count);
    ts_free(marks);
    return text;
}

const char *ts_say_whole_hosts(ts_speaker speaker, ts_index_list positions)
{
    const ts_machine *machine = speaker.program->machine;
    const int32_t chips = machine->slice->chip_count;
    bool *marks = TS_NEW_ARRAY(speaker.arena, bool, chips + 1);
    for (int32_t i = 0; i < positions.count; i++)
        marks[ts_chip_host(machine->slice, ts_machine_chip(machine, positions.items[i]))] = true;
    int32_t devices = 0;
    for (int32_t chip = 0; chip < chips; chip++)
        devices += marks[ts_chip_host(machine->slice, chip)] ? machine->devices_per_chip : 0;
    return devices == positions.count ? say_marked(speaker.arena, "host", marks, chips) : NULL;
}

const char *ts_say_cycle(ts_speaker speaker, ts_index_list numbers)
{
    ts_text text = ts_text_in(speaker.arena);
    for (int32_t i = 0; i < numbers.count && i < LONGEST_CYCLE; i++)
        ts_append(&text, "%d -> ", numbers.items[i]);
    ts_append(&text, "%s%d", numbers.count > LONGEST_CYCLE ? "... -> " : "", numbers.items[0]);
    return text.chars;
}

static const char *say_operation(ts_speaker speaker, const ts_instruction *instruction)
{
    const ts_program *program = speaker.program;
    const char *name = ts_opcode_names[instruction->opcode];
    if (ts_is_local(instruction->opcode))
        return program->steps.count > 0 ? program->steps.items[instruction->step].op : name;
    if (instruction->opcode == TS_OP_COLLECTIVE) {
        const ts_request *request = &instruction->collective.exchange->request;
        name = ts_collective_kind_names[request->kind];
        if (!request->groups->along_axes || request->groups->axes.count == 0)
            return ts_format(speaker.arena, "%s in groups of %d", name, request->groups->size);
        return ts_format(
            speaker.arena, "%s over %s", name,
            ts_axes_text(speaker.arena, &program->machine->mesh, &request->groups->axes));
    }
    if (instruction->opcode == TS_OP_WAIT || instruction->opcode == TS_OP_SIGNAL)
        return ts_format(speaker.arena, "%s on '%s'", name,
                         program->semaphores.items[instruction->transfer->semaphore]);
    return instruction->transfer->rendezvous ? "rendezvous send" : name;
}

const char *ts_say_step(ts_speaker speaker, int32_t instruction)
{
    const ts_instruction *named = &speaker.program->instructions.items[instruction];
    const char *operation = say_operation(speaker, named);
    const ts_where where = ts_instruction_where(speaker.program, named);
    if (!where.file || where.line == 0)
        return operation;
    const char *slash = strrchr(where.file, '/');
    return ts_format(speaker.arena, "%s (%s:%d)", operation, slash ? slash + 1 : where.file,
                     where.line);
}

const char *ts_say_type(ts_speaker speaker, const ts_value *value)
{
    return ts_format(speaker.arena, "%s%s", ts_dtype_name(value->dtype),
                     ts_shape_text(speaker.arena, &value->shape));
}

ts_index_list ts_marked_positions(ts_speaker speaker, const bool *marks)
{
    ts_index_list positions = {0};
    for (int32_t position = 0; position < speaker.program->machine->device_count; position++)
        if (marks[position])
            TS_PUSH(speaker.arena, positions) = position;
    return positions;
}
