/* Follows buffers through the program in order. A value lives from the instruction that writes it
 * to the last that reads it, and a collective holds its buffers until its result is first read. */
#include "program/memory.h"
#include "base/hash.h"
#include "base/numbers.h"
#include <stdlib.h>

enum {
    MOST_LISTED = 8,
    MOST_WORK = 50000000, /* Past it, devices that differ count as one that does it all. */
};

/* Indices count instructions from 1; 0 is the start, and one more than the count is the end. */
typedef struct buffer {
    int32_t value, first, last;
    int64_t padded_bytes;
} buffer;

typedef struct ledger {
    ts_arena *arena;
    const ts_program *program;
    int32_t position; /* -1 for a device that executes everything. */
    int32_t *buffer_of, *first_read, *last_read;
    TS_LIST(buffer) buffers;
} ledger;

/* So that sums of many buffers cannot overflow. It is far past any capacity. */
static const int64_t most_buffer_bytes = INT64_C(1) << 56;

static bool executes(const ledger *book, const ts_instruction *instruction)
{
    return book->position < 0 || ts_executes(instruction, book->position);
}

static int64_t padded_bytes(const ts_program *program, int32_t id)
{
    const ts_value *value = &program->values.items[id];
    const ts_chip *chip = program->machine->slice->chip;
    return value->fused
               ? 0
               : ts_min(ts_chip_padded_bytes(chip, value->dtype, &value->shape), most_buffer_bytes);
}

/* Backwards, so that what an alias or a fused op reads lives as long as its result is needed. */
static void find_reads(const ledger *book)
{
    const ts_program *program = book->program;
    const int32_t end = program->instructions.count + 1;
    for (int32_t i = 0; i < program->outputs.count; i++)
        book->last_read[program->outputs.items[i].value] = end;
    for (int32_t i = 0; i < program->inputs.count; i++)
        if (!program->inputs.items[i].donated)
            book->last_read[program->inputs.items[i].tensor.value] = end;
    for (int32_t at = end - 1; at >= 1; at--) {
        const ts_instruction *instruction = &program->instructions.items[at - 1];
        if (!executes(book, instruction))
            continue;
        int32_t until = at;
        if (instruction->output_count > 0) {
            const int32_t output = instruction->outputs[0];
            if (instruction->opcode == TS_OP_ALIAS || program->values.items[output].fused)
                until = (int32_t)ts_max(at, book->last_read[output]);
            else if (instruction->opcode == TS_OP_COLLECTIVE)
                until = (int32_t)ts_max(at, book->first_read[output] - 1);
        }
        for (int32_t k = 0; k < instruction->input_count; k++) {
            const int32_t input = instruction->inputs[k];
            book->last_read[input] = (int32_t)ts_max(book->last_read[input], until);
            book->first_read[input] = at;
        }
    }
}

static void open_buffer(ledger *book, int32_t value, int32_t at)
{
    book->buffer_of[value] = book->buffers.count;
    const buffer opened = {value, at, (int32_t)ts_max(at, book->last_read[value]),
                           padded_bytes(book->program, value)};
    TS_PUSH(book->arena, book->buffers) = opened;
}

static bool works_in_place(const ts_instruction *instruction)
{
    if (instruction->opcode == TS_OP_COLLECTIVE)
        return instruction->collective.exchange->request.kind == TS_ALL_REDUCE;
    return instruction->opcode == TS_OP_VECTOR &&
           (instruction->vector->kind == TS_VECTOR_MAP ||
            instruction->vector->kind == TS_VECTOR_DYNAMIC_UPDATE ||
            instruction->vector->kind == TS_VECTOR_SCATTER);
}

/* The result takes over the buffer of an input of its size that nothing else will read. */
static void hand_over(ledger *book, const ts_instruction *instruction, int32_t at)
{
    const int32_t output = instruction->outputs[0];
    const int32_t done = instruction->opcode == TS_OP_COLLECTIVE
                             ? (int32_t)ts_max(at, book->first_read[output] - 1)
                             : at;
    for (int32_t k = 0; k < instruction->input_count; k++) {
        const int32_t index = book->buffer_of[instruction->inputs[k]];
        buffer *input = index < 0 ? NULL : &book->buffers.items[index];
        const ts_view *views =
            instruction->opcode == TS_OP_VECTOR ? instruction->vector->views : NULL;
        const ts_shape *shape = &book->program->values.items[output].shape;
        const bool in_order = !views || shape->rank == 0 || views[k].strides[shape->rank - 1] == 1;
        if (input && in_order && input->last <= done && input->last >= at &&
            input->padded_bytes == padded_bytes(book->program, output) &&
            (instruction->opcode != TS_OP_COLLECTIVE || book->first_read[input->value] == at)) {
            input->last = at - 1;
            return;
        }
    }
}

static void open_buffers(ledger *book)
{
    const ts_program *program = book->program;
    for (int32_t i = 0; i < program->inputs.count; i++) {
        const int32_t value = program->inputs.items[i].tensor.value, read = book->first_read[value];
        /* What is fed in lies on the host until then. */
        if (read == 0 || program->instructions.items[read - 1].opcode != TS_OP_INFEED)
            open_buffer(book, value, 0);
    }
    for (int32_t at = 1; at <= program->instructions.count; at++) {
        const ts_instruction *instruction = &program->instructions.items[at - 1];
        if (!executes(book, instruction) || instruction->output_count == 0 ||
            instruction->opcode == TS_OP_OUTFEED)
            continue;
        const int32_t output = instruction->outputs[0];
        if (instruction->opcode == TS_OP_ALIAS) {
            book->buffer_of[output] = book->buffer_of[instruction->inputs[0]];
            continue;
        }
        if (works_in_place(instruction))
            hand_over(book, instruction, at);
        for (int32_t k = 0; k < instruction->output_count; k++)
            open_buffer(book, instruction->outputs[k], at);
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_exchange *exchange = instruction->collective.exchange;
        const int64_t scratch_bytes =
            ts_dtype_bytes(exchange->request.dtype, exchange->scratch_elements);
        const buffer scratch = {-1, at, (int32_t)ts_max(at, book->first_read[output] - 1),
                                ts_min(scratch_bytes, most_buffer_bytes)};
        TS_PUSH(book->arena, book->buffers) = scratch;
    }
}

static int compare_sizes(const void *first, const void *second)
{
    const buffer *a = first, *b = second;
    if (a->padded_bytes != b->padded_bytes)
        return a->padded_bytes < b->padded_bytes ? 1 : -1;
    return a->value - b->value;
}

int ts_inflated_dim(const ts_chip *chip, const ts_value *value)
{
    const ts_shape padded = ts_chip_padded_shape(chip, value->dtype, &value->shape);
    int worst = -1;
    double most = 1;
    for (int back = 1; back <= value->shape.rank && back <= padded.rank; back++) {
        const int dim = value->shape.rank - back;
        const double growth =
            (double)padded.dims[padded.rank - back] / (double)ts_max(value->shape.dims[dim], 1);
        if (growth > most) {
            most = growth;
            worst = dim;
        }
    }
    return worst;
}

static void list_largest(ts_arena *arena, ledger *book, int32_t peak_at, ts_memory *memory)
{
    const ts_program *program = book->program;
    int32_t live = 0;
    for (int32_t i = 0; i < book->buffers.count; i++) {
        const buffer held = book->buffers.items[i];
        if (held.first <= peak_at && peak_at <= held.last && held.padded_bytes > 0)
            book->buffers.items[live++] = held;
    }
    if (live > 0)
        qsort(book->buffers.items, (size_t)live, sizeof(buffer), compare_sizes);
    memory->largest.count = 0;
    const char *last_name = NULL;
    for (int32_t i = 0; i < live; i++) {
        const buffer *held = &book->buffers.items[i];
        ts_live_buffer entry = {held->value, 1, held->padded_bytes, held->padded_bytes, -1};
        const ts_value *value = held->value < 0 ? NULL : &program->values.items[held->value];
        if (value) {
            entry.bytes = ts_dtype_bytes(value->dtype, ts_shape_elements(&value->shape));
            entry.inflated_dim = ts_inflated_dim(program->machine->slice->chip, value);
        }
        ts_live_buffer *last =
            memory->largest.count ? &memory->largest.items[memory->largest.count - 1] : NULL;
        if (last && value && value->name == last_name && last->padded_bytes == entry.padded_bytes)
            last->count++;
        else if (memory->largest.count < MOST_LISTED)
            TS_PUSH(arena, memory->largest) = entry;
        else
            break;
        last_name = value ? value->name : NULL;
    }
}

static void follow_device(ts_arena *arena, const ts_program *program, int32_t position,
                          ts_memory *memory)
{
    const int32_t count = program->instructions.count, values = program->values.count;
    ts_arena *scratch = ts_arena_create(arena);
    ledger book = {.arena = scratch,
                   .program = program,
                   .position = position,
                   .buffer_of = TS_NEW_ARRAY(scratch, int32_t, values),
                   .first_read = TS_NEW_ARRAY(scratch, int32_t, values),
                   .last_read = TS_NEW_ARRAY(scratch, int32_t, values)};
    for (int32_t value = 0; value < values; value++)
        book.buffer_of[value] = -1;
    find_reads(&book);
    open_buffers(&book);
    /* Doubles are exact up to 8 PiB, and cannot overflow. */
    double *change = TS_NEW_ARRAY(scratch, double, count + 3), live_bytes = 0;
    for (int32_t i = 0; i < book.buffers.count; i++) {
        change[book.buffers.items[i].first] += (double)book.buffers.items[i].padded_bytes;
        change[book.buffers.items[i].last + 1] -= (double)book.buffers.items[i].padded_bytes;
    }
    int32_t peak_at = -1;
    for (int32_t at = 0; at <= count; at++) {
        live_bytes += change[at];
        const int64_t bytes = live_bytes < 0x1p62 ? (int64_t)live_bytes : INT64_C(1) << 62;
        if (at > 0)
            memory->bytes_during[at - 1] = ts_max(memory->bytes_during[at - 1], bytes);
        if (bytes > memory->peak_bytes) {
            memory->peak_bytes = bytes;
            memory->peak_instruction = (peak_at = at) - 1;
        }
    }
    if (peak_at >= 0)
        list_largest(arena, &book, peak_at, memory);
    ts_arena_destroy(scratch);
}

ts_memory ts_program_memory(ts_arena *arena, const ts_program *program)
{
    const ts_machine *machine = program->machine;
    ts_memory memory = {.capacity_bytes =
                            machine->slice->chip->hbm_bytes / machine->devices_per_chip,
                        .peak_instruction = -1,
                        .bytes_during = TS_NEW_ARRAY(arena, int64_t, program->instructions.count)};
    ts_arena *scratch = ts_arena_create(arena);
    uint64_t *role = NULL;
    ts_map *masks = ts_map_create(scratch), *roles = ts_map_create(scratch);
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const bool *only = program->instructions.items[i].only;
        if (!only || ts_map_find(masks, &only, sizeof only) >= 0)
            continue;
        *ts_map_slot(masks, &only, sizeof only) = i;
        role = role ? role : TS_NEW_ARRAY(scratch, uint64_t, machine->device_count);
        for (int32_t position = 0; position < machine->device_count; position++)
            role[position] = ts_mix(role[position] + 1 + only[position]);
    }
    TS_LIST(int32_t) unlike = {0};
    for (int32_t position = 0; role && position < machine->device_count; position++)
        if (ts_map_find(roles, &role[position], sizeof *role) < 0) {
            *ts_map_slot(roles, &role[position], sizeof *role) = position;
            TS_PUSH(scratch, unlike) = position;
        }
    if (!role || (int64_t)unlike.count * program->instructions.count > MOST_WORK)
        follow_device(arena, program, -1, &memory);
    else
        for (int32_t i = 0; i < unlike.count; i++)
            follow_device(arena, program, unlike.items[i], &memory);
    ts_arena_destroy(scratch);
    return memory;
}
