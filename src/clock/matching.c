#include "clock/matching.h"
#include "base/hash.h"
#include <string.h>

bool ts_program_can_diverge(const ts_program *program)
{
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->only || instruction->opcode > TS_OP_COLLECTIVE)
            return true;
    }
    return false;
}

const ts_value *ts_transfer_value(const ts_program *program, const ts_instruction *instruction)
{
    const bool receives = instruction->opcode == TS_OP_RECEIVE;
    return &program->values.items[receives ? instruction->outputs[0] : instruction->inputs[0]];
}

int64_t ts_transfer_bytes(const ts_program *program, const ts_instruction *instruction)
{
    if (instruction->opcode == TS_OP_SIGNAL)
        return 0;
    const ts_value *value = ts_transfer_value(program, instruction);
    return ts_dtype_bytes(value->dtype, ts_shape_elements(&value->shape));
}

int64_t ts_transfer_amount(const ts_program *program, const ts_instruction *instruction)
{
    return instruction->opcode == TS_OP_SIGNAL ? instruction->transfer->amount
                                               : ts_transfer_bytes(program, instruction);
}

typedef struct numbering {
    ts_map *numbers;
    int32_t count;
} numbering;

static int32_t number_for(numbering *known, const void *key, size_t key_bytes)
{
    int64_t *number = ts_map_slot(known->numbers, key, key_bytes);
    if (*number < 0)
        *number = known->count++;
    return (int32_t)*number;
}

static int32_t type_number(numbering *types, const ts_value *value)
{
    int64_t key[TS_MAX_RANK + 2] = {value->dtype, value->shape.rank};
    memcpy(key + 2, value->shape.dims, (size_t)value->shape.rank * sizeof *key);
    return number_for(types, key, sizeof key);
}

ts_mailboxes ts_program_mailboxes(ts_arena *arena, const ts_program *program)
{
    const int32_t positions = program->machine->device_count;
    const int32_t **of = TS_NEW_ARRAY(arena, const int32_t *, program->instructions.count);
    ts_arena *scratch = ts_arena_create(arena);
    numbering types = {ts_map_create(scratch), 0}, peer_lists = {ts_map_create(scratch), 0};
    numbering boxes = {ts_map_create(scratch), 0};
    ts_map *first_alike = ts_map_create(scratch);
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const bool sends = instruction->opcode == TS_OP_SEND;
        if (!sends && instruction->opcode != TS_OP_RECEIVE)
            continue;
        const int32_t *peer_of = instruction->transfer->peer_of;
        const int32_t type = type_number(&types, ts_transfer_value(program, instruction));
        const int32_t key[] = {
            sends, type, number_for(&peer_lists, peer_of, (size_t)positions * sizeof *peer_of)};
        int64_t *first = ts_map_slot(first_alike, key, sizeof key);
        if (*first < 0) {
            *first = i;
            int32_t *mailbox_of = TS_NEW_ARRAY(arena, int32_t, positions);
            for (int32_t at = 0; at < positions; at++) {
                const int32_t box[] = {sends ? at : peer_of[at], sends ? peer_of[at] : at, type};
                mailbox_of[at] = peer_of[at] < 0 ? -1 : number_for(&boxes, box, sizeof box);
            }
            of[i] = mailbox_of;
        }
        of[i] = of[*first];
    }
    ts_arena_destroy(scratch);
    return (ts_mailboxes){boxes.count, of};
}
