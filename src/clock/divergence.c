/* The first place where the devices' programs differ. It can lie well before the place where they
 * hang: an extra collective on one chip meets the others' next, and only the last is left over. */
#include "clock/diagnosis.h"

static int32_t next_collective(const ts_program *program, int32_t position, int32_t from)
{
    for (; from < program->instructions.count; from++) {
        const ts_instruction *instruction = &program->instructions.items[from];
        if (instruction->opcode == TS_OP_COLLECTIVE && ts_executes(instruction, position) &&
            instruction->collective.exchange->request.groups->slot_of[position] >= 0)
            break;
    }
    return from;
}

static const char *say_unreceived(ts_speaker speaker, const ts_request *own,
                                  const ts_request *other, int32_t index, const int32_t *next)
{
    const int32_t size = own->groups->size;
    for (int32_t slot = 0; slot < own->groups->count * size; slot++) {
        const int32_t member = slot % size, target = own->target_of[member];
        if (target < 0 || target == other->target_of[member])
            continue;
        const int32_t sender = own->groups->positions[slot];
        const int32_t receiver = own->groups->positions[slot - member + target];
        if (next[sender] == index && next[receiver] != index)
            return ts_format(speaker.arena,
                             " The lists differ: %s sends to %s, whose list has no such receive.",
                             ts_say_chip(speaker, sender), ts_say_chip(speaker, receiver));
    }
    return " The lists differ.";
}

/* How two collectives differ, where their names do not show it. */
static const char *say_difference(ts_speaker speaker, int32_t index, int32_t other_index,
                                  const int32_t *next)
{
    const ts_instruction *instructions = speaker.program->instructions.items;
    const ts_exchange *first = instructions[index].collective.exchange;
    const ts_exchange *second = instructions[other_index].collective.exchange;
    const ts_request *a = &first->request, *b = &second->request;
    if (first == second || a->kind != b->kind)
        return "";
    if (a->groups != b->groups)
        return " The groups differ.";
    if (a->dtype != b->dtype || a->elements != b->elements)
        return ts_format(speaker.arena, " The shapes differ: %s of %s against %s of %s.",
                         ts_bytes_label(first->bytes).text, ts_dtype_name(a->dtype),
                         ts_bytes_label(second->bytes).text, ts_dtype_name(b->dtype));
    if (a->kind == TS_PPERMUTE)
        return say_unreceived(speaker, a, b, index, next);
    return " The reduction, root or algorithm differs.";
}

static const char *say_split(ts_speaker speaker, const int32_t *next, int32_t index, int32_t other)
{
    ts_index_list here = {0}, there = {0};
    for (int32_t position = 0; position < speaker.program->machine->device_count; position++)
        if (next[position] == index)
            TS_PUSH(speaker.arena, here) = position;
        else if (next[position] == other)
            TS_PUSH(speaker.arena, there) = position;
    const bool ended = other == speaker.program->instructions.count;
    return ts_format(speaker.arena, "Where %s issue%s %s, %s issue%s %s.%s",
                     ts_say_chips(speaker, here), ts_verb_ending(here), ts_say_step(speaker, index),
                     ts_say_chips(speaker, there), ts_verb_ending(there),
                     ended ? "no further collective" : ts_say_step(speaker, other),
                     ended ? "" : say_difference(speaker, index, other, next));
}

/* Whether a member's next collective, `other`, stands for `index`, which `leader` executes: the
 * same instruction, or the same exchange in another branch of the program. */
static bool stands_for(const ts_program *program, int32_t other, int32_t index, int32_t leader)
{
    const ts_instruction *instructions = program->instructions.items;
    return other == index ||
           (other < program->instructions.count && !ts_executes(&instructions[other], leader) &&
            instructions[other].collective.exchange == instructions[index].collective.exchange);
}

static const char *find_split_group(ts_speaker speaker)
{
    const ts_program *program = speaker.program;
    const int32_t positions = program->machine->device_count;
    int32_t *next = TS_NEW_ARRAY(speaker.arena, int32_t, positions);
    for (int32_t position = 0; position < positions; position++)
        next[position] = next_collective(program, position, 0);
    for (int32_t index = 0; index < program->instructions.count; index++) {
        const ts_instruction *instruction = &program->instructions.items[index];
        for (int32_t leader = 0; leader < positions && instruction->opcode == TS_OP_COLLECTIVE;
             leader++) {
            if (next[leader] != index)
                continue;
            const ts_groups *groups = instruction->collective.exchange->request.groups;
            const int32_t slot = groups->slot_of[leader];
            const int32_t *group = &groups->positions[slot - slot % groups->size];
            for (int32_t i = 0; i < groups->size; i++)
                if (!stands_for(program, next[group[i]], index, leader))
                    return say_split(speaker, next, index, next[group[i]]);
            for (int32_t i = 0; i < groups->size; i++)
                next[group[i]] = next_collective(program, group[i], next[group[i]] + 1);
        }
    }
    return NULL;
}

const char *ts_find_divergence(ts_speaker speaker)
{
    const char *split = find_split_group(speaker);
    const ts_program *program = speaker.program;
    for (int32_t i = 0; !split && i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (ts_is_local(instruction->opcode) || !instruction->only)
            continue;
        const ts_index_list some = ts_marked_positions(speaker, instruction->only);
        if (some.count == 0)
            split = ts_format(speaker.arena, "No chip executes %s.", ts_say_step(speaker, i));
        else if (some.count < program->machine->device_count)
            split = ts_format(speaker.arena, "Only %s execute%s %s.", ts_say_chips(speaker, some),
                              ts_verb_ending(some), ts_say_step(speaker, i));
    }
    return split;
}
