/* Executes a local instruction for all of this rank's devices at once. */
#include "base/hash.h"
#include "base/parallel.h"
#include "base/units.h"
#include "program/attention.h"
#include "runtime/loss.h"
#include <stdatomic.h>

enum {
    ROUND_BYTES = 8 << 20, /* Of outputs. */
};

typedef struct local_work {
    ts_engine *engine;
    const ts_instruction *instruction;
    const ts_part_list *parts;
    ts_units units;
    int32_t first, count; /* The units in hand. */
    ts_array *arrays;     /* For each of them, its inputs and then its outputs. */
    size_t bytes;         /* Of all those. */
    bool in_place;        /* The output takes over the bytes of the first input. */
    int threads_within;
    atomic_int failures;
} local_work;

static ts_vector_arrays arrays_of(const local_work *work, int64_t unit)
{
    const int32_t inputs = work->instruction->input_count;
    const int32_t outputs = work->instruction->output_count;
    const ts_array *first = &work->arrays[(unit - work->first) * (inputs + outputs)];
    return (ts_vector_arrays){inputs, outputs, first, first + inputs};
}

static ts_region shard_region(const local_work *work, int32_t position)
{
    const ts_program *program = work->engine->program;
    const ts_shape *whole = &program->values.items[work->instruction->inputs[0]].shape;
    int64_t start[TS_MAX_RANK];
    ts_shard_start(&program->machine->mesh, whole, work->instruction->sharding, position, start);
    return ts_region_box(whole, start, &program->values.items[work->instruction->outputs[0]].shape);
}

static void find_units(local_work *work)
{
    const ts_instruction *instruction = work->instruction;
    ts_arena *arena = work->engine->wave_arena;
    uintptr_t *key = TS_NEW_ARRAY(arena, uintptr_t, instruction->input_count + 1);
    for (int32_t p = 0; p < work->parts->count; p++) {
        const ts_part *part = &work->parts->items[p];
        if (instruction->opcode == TS_OP_TAKE_SHARD)
            key[0] = (uintptr_t)shard_region(work, part->position).offset;
        for (int32_t i = 0; i < instruction->input_count; i++)
            key[i + 1] =
                (uintptr_t)ts_engine_slot(work->engine, instruction->inputs[i], part->local).data;
        ts_units_add(arena, &work->units, key,
                     (size_t)(instruction->input_count + 1) * sizeof *key);
    }
}

static bool is_in_hand(const local_work *work, int32_t part)
{
    const int32_t unit = work->units.unit_of.items[part];
    return unit >= work->first && unit < work->first + work->count;
}

static void take_units(local_work *work, int32_t first, int32_t count)
{
    const ts_instruction *instruction = work->instruction;
    ts_engine *engine = work->engine;
    work->first = first;
    work->count = count;
    work->bytes = 0;
    for (int32_t i = 0; i < instruction->output_count; i++) {
        const ts_array output = ts_program_array(engine->program, instruction->outputs[i]);
        const ts_batch batch =
            ts_batch_take(engine, work->in_place ? 0 : count, ts_array_host_bytes(&output));
        for (int32_t p = 0; p < work->parts->count; p++) {
            if (!is_in_hand(work, p))
                continue;
            const int32_t local = work->parts->items[p].local;
            const ts_slot slot = work->in_place
                                     ? ts_engine_slot(engine, instruction->inputs[0], local)
                                     : ts_batch_slot(&batch, work->units.unit_of.items[p] - first);
            ts_engine_assign(engine, instruction->outputs[i], local, slot,
                             work->units.leaders.count < work->parts->count);
        }
    }
    const int32_t each = instruction->input_count + instruction->output_count;
    ts_array *array = work->arrays =
        TS_NEW_ARRAY(engine->wave_arena, ts_array, (int64_t)count * each);
    for (int32_t unit = first; unit < first + count; unit++)
        for (int32_t i = 0; i < each; i++, array++) {
            *array = ts_engine_array(engine, ts_instruction_value(instruction, i),
                                     work->parts->items[work->units.leaders.items[unit]].local);
            work->bytes += ts_array_host_bytes(array);
        }
}

static void multiply(local_work *work)
{
    ts_engine *engine = work->engine;
    const int32_t count = work->units.leaders.count;
    take_units(work, 0, count);
    ts_product_arrays *products = TS_NEW_ARRAY(engine->wave_arena, ts_product_arrays, count);
    for (int32_t unit = 0; unit < count; unit++) {
        const ts_vector_arrays arrays = arrays_of(work, unit);
        products[unit] = (ts_product_arrays){arrays.inputs[0], arrays.inputs[1], arrays.outputs[0]};
    }
    const ts_product_check check = ts_mxu_multiply(engine->mxu, work->instruction->product,
                                                   products, count, engine->options->verify);
    engine->failures[engine->wave] += check.first_wrong >= 0;
    engine->verify_s += check.host_s;
}

static void compute_unit(void *context, int64_t index, int thread)
{
    const local_work *work = context;
    const int64_t unit = work->first + index;
    const ts_instruction *instruction = work->instruction;
    const ts_vector_arrays arrays = arrays_of(work, unit);
    ts_arena *scratch = work->engine->workers[thread].arena;
    if (instruction->opcode == TS_OP_VECTOR) {
        ts_vector_run(scratch, instruction->vector, &arrays, work->threads_within);
    } else if (instruction->opcode == TS_OP_ATTENTION) {
        ts_attention_run(scratch, work->engine->mxu, instruction->attention, arrays.inputs,
                         arrays.outputs, work->threads_within);
    } else {
        const ts_region region =
            shard_region(work, work->parts->items[work->units.leaders.items[unit]].position);
        ts_region_gather(arrays.outputs->data, arrays.inputs->data, &region,
                         ts_dtype_host_bytes(arrays.inputs->dtype));
    }
}

static void check_unit(void *context, int64_t index, int thread)
{
    local_work *work = context;
    const int64_t unit = work->first + index;
    const ts_instruction *instruction = work->instruction;
    const ts_vector_arrays arrays = arrays_of(work, unit);
    ts_arena *scratch = work->engine->workers[thread].arena;
    const uint64_t seed = ts_mix((uint64_t)work->engine->wave << 32 | (uint64_t)unit);
    const bool right = instruction->opcode == TS_OP_VECTOR
                           ? ts_vector_check(scratch, instruction->vector, &arrays, seed)
                           : ts_attention_check(scratch, instruction->attention, arrays.inputs,
                                                arrays.outputs, seed);
    work->failures += !right;
}

static void compute(local_work *work)
{
    ts_engine *engine = work->engine;
    const ts_opcode opcode = work->instruction->opcode;
    const int32_t count = work->count;
    const int threads = ts_engine_threads_for(engine, work->bytes);
    /* Attention goes through the one MXU, which has threads of its own. */
    const bool across = count >= threads && opcode != TS_OP_ATTENTION;
    work->threads_within = across ? 1 : threads;
    ts_parallel_for(across ? threads : 1, count, compute_unit, work);
    for (int32_t p = 0; p < work->parts->count && work->instruction->loss; p++) {
        if (!is_in_hand(work, p))
            continue;
        const ts_vector_arrays arrays = arrays_of(work, work->units.unit_of.items[p]);
        ts_loss_measure(engine, work->instruction, &arrays);
    }
    if (!engine->options->verify || opcode == TS_OP_TAKE_SHARD)
        return;
    const double start_s = ts_host_seconds();
    ts_parallel_for(threads, count, check_unit, work);
    engine->verify_s += ts_host_seconds() - start_s;
}

static void release_spent_inputs(const local_work *work)
{
    ts_engine *engine = work->engine;
    for (int32_t i = 0; i < work->instruction->input_count; i++) {
        const int32_t value = work->instruction->inputs[i];
        for (int32_t p = 0; p < work->parts->count && engine->last_wave[value] == engine->wave; p++)
            if (is_in_hand(work, p))
                ts_engine_assign(engine, value, work->parts->items[p].local, (ts_slot){0}, false);
    }
}

/* A loop that stacks its results would otherwise copy the whole stack in every round. The array
 * must be needed no more, be held by no other value, and meet only one update. */
static bool can_update_in_place(const local_work *work)
{
    const ts_engine *engine = work->engine;
    const ts_instruction *instruction = work->instruction;
    if (instruction->opcode != TS_OP_VECTOR ||
        instruction->vector->kind != TS_VECTOR_DYNAMIC_UPDATE ||
        engine->last_wave[instruction->inputs[0]] != engine->wave ||
        instruction->inputs[1] == instruction->inputs[0])
        return false;
    ts_map *unit_by_data = ts_map_create(engine->wave_arena);
    ts_map *holders_by_block = ts_map_create(engine->wave_arena);
    int64_t other_holders = 0;
    for (int32_t p = 0; p < work->parts->count; p++) {
        const ts_slot slot =
            ts_engine_slot(engine, instruction->inputs[0], work->parts->items[p].local);
        int64_t *unit = ts_map_slot(unit_by_data, &slot.data, sizeof slot.data);
        if (!slot.block || (*unit >= 0 && *unit != work->units.unit_of.items[p]))
            return false;
        *unit = work->units.unit_of.items[p];
        int64_t *holders =
            ts_map_slot(holders_by_block, &(uintptr_t){(uintptr_t)slot.block}, sizeof(uintptr_t));
        if (*holders < 0) {
            *holders = slot.block->references;
            other_holders += *holders;
        }
        other_holders--;
    }
    return other_holders == 0;
}

/* A few units at a time, so that later ones write where the inputs of earlier ones were. */
static void compute_in_rounds(local_work *work)
{
    ts_engine *engine = work->engine;
    const ts_array output = ts_program_array(engine->program, work->instruction->outputs[0]);
    const int64_t count = work->units.leaders.count;
    const int64_t each_round = ts_round_up(
        ts_max(1, ROUND_BYTES / ts_max(1, (int64_t)ts_array_host_bytes(&output))), engine->threads);
    work->in_place = can_update_in_place(work);
    for (int64_t first = 0; first < count; first += each_round) {
        take_units(work, (int32_t)first, (int32_t)ts_min(each_round, count - first));
        compute(work);
        release_spent_inputs(work);
    }
    engine->failures[engine->wave] += (uint64_t)work->failures;
}

/* Devices whose constants are equal get one address, so that what follows from them is shared. */
static void point_to_constants(local_work *work)
{
    ts_engine *engine = work->engine;
    const ts_constant *constant = &work->instruction->constant;
    const int32_t value = work->instruction->outputs[0];
    const ts_array array = ts_program_array(engine->program, value);
    const size_t stride = constant->by_position ? ts_array_host_bytes(&array) : 0;
    char *table = ts_array_host_bytes(&array) > 0 ? (char *)constant->data : "";
    const ts_part *parts = work->parts->items;
    for (int32_t p = 0; p < work->parts->count; p++) {
        ts_units_add(engine->wave_arena, &work->units,
                     table + ts_constant_index(constant, parts[p].position) * stride, stride);
        const ts_part *leader = &parts[work->units.leaders.items[work->units.unit_of.items[p]]];
        const ts_slot slot = {.data =
                                  table + ts_constant_index(constant, leader->position) * stride};
        ts_engine_assign(engine, value, parts[p].local, slot, true);
    }
}

static void pass_through(const local_work *work)
{
    const ts_instruction *instruction = work->instruction;
    for (int32_t p = 0; p < work->parts->count && instruction->output_count > 0; p++) {
        const int32_t local = work->parts->items[p].local;
        ts_engine_assign(work->engine, instruction->outputs[0], local,
                         ts_engine_slot(work->engine, instruction->inputs[0], local), true);
    }
}

void ts_run_local(ts_engine *engine, const ts_part_list *parts)
{
    if (parts->count == 0)
        return;
    local_work work = {.engine = engine, .instruction = parts->items->instruction, .parts = parts};
    switch (work.instruction->opcode) {
    case TS_OP_CONSTANT:
        point_to_constants(&work);
        return;
    case TS_OP_ALIAS:
    case TS_OP_COST:
    case TS_OP_INFEED:
    case TS_OP_OUTFEED:
        pass_through(&work);
        return;
    default:
        find_units(&work);
        if (work.instruction->opcode == TS_OP_PRODUCT)
            multiply(&work);
        else
            compute_in_rounds(&work);
    }
}
