/* Lays shards out as an exchange wants them, runs it, and turns its buffers back into values. */
#include "base/parallel.h"
#include "runtime/audit.h"
#include "runtime/pieces.h"
#include <string.h>

typedef struct staging {
    ts_engine *engine;
    const ts_exchange *exchange;
    size_t element_bytes;
    int threads;
    ts_member *members;
    int32_t count;
    ts_units units; /* Members that share their DATA. */
    ts_slot *data;  /* For each unit, as are the next two. */
    ts_batch results;
    ts_slot *outputs;
} staging;

static const ts_member *leader_of(const staging *stage, int64_t unit)
{
    return &stage->members[stage->units.leaders.items[unit]];
}

static bool is_dense(ts_region region)
{
    ts_region_simplify(&region);
    return region.rank == 1 && region.strides[0] == 1;
}

static ts_region as_region(const staging *stage, ts_pieces pieces)
{
    const int64_t size = stage->exchange->request.groups->size;
    return (ts_region){.rank = 3,
                       .counts = {size, pieces.runs, pieces.run_elements},
                       .strides = {pieces.run_elements, size * pieces.run_elements, 1}};
}

/* Where DATA's elements lie in the input, for the kinds that begin with all of it. */
static ts_region input_region(const staging *stage, const ts_member *member)
{
    const ts_request *request = &stage->exchange->request;
    if (request->kind == TS_REDUCE_SCATTER || request->kind == TS_ALL_TO_ALL)
        return as_region(stage, ts_input_pieces(stage->engine->program, member->part.instruction));
    const ts_value *input =
        &stage->engine->program->values.items[member->part.instruction->inputs[0]];
    return ts_region_range(0, ts_shape_elements(&input->shape));
}

/* The input itself serves as DATA if it is laid out right, and is only read or not needed again. */
static bool input_serves(const staging *stage, const ts_member *member)
{
    const ts_collective_kind kind = stage->exchange->request.kind;
    const int32_t input = member->part.instruction->inputs[0];
    const ts_block *block = ts_engine_slot(stage->engine, input, member->part.local).block;
    const bool spare =
        block && !block->shared && stage->engine->last_wave[input] == stage->engine->wave;
    return (ts_kind_has_result(kind) || (ts_kind_reduces(kind) && spare)) &&
           is_dense(input_region(stage, member));
}

static void find_members(staging *stage, const ts_part_list *parts)
{
    ts_engine *engine = stage->engine;
    const ts_request *request = &stage->exchange->request;
    const bool share = (request->kind == TS_ALL_GATHER || request->kind == TS_BROADCAST) &&
                       stage->exchange->in_place && !engine->options->private_buffers;
    stage->members = TS_NEW_ARRAY(engine->wave_arena, ts_member, parts->count);
    for (int32_t p = 0; p < parts->count; p++) {
        const ts_part *part = &parts->items[p];
        const int32_t slot = request->groups->slot_of[part->position];
        if (slot < 0)
            continue;
        const int32_t group = slot / request->groups->size;
        stage->members[stage->count++] =
            (ts_member){.part = *part, .group = group, .index = slot % request->groups->size};
        const uintptr_t key[] = {(uintptr_t)(share ? group : slot), (uintptr_t)part->instruction};
        ts_units_add(engine->wave_arena, &stage->units, key, sizeof key);
    }
}

static void give_buffers(staging *stage)
{
    ts_engine *engine = stage->engine;
    const ts_exchange *exchange = stage->exchange;
    const int32_t units = stage->units.leaders.count;
    bool inputs_serve = true;
    for (int32_t i = 0; i < stage->count; i++)
        inputs_serve = inputs_serve && input_serves(stage, &stage->members[i]);
    const size_t bytes = stage->element_bytes;
    const ts_batch data =
        ts_batch_take(engine, inputs_serve ? 0 : units, (size_t)exchange->request.elements * bytes);
    const ts_batch scratch =
        ts_batch_take(engine, units, (size_t)exchange->scratch_elements * bytes);
    stage->results = ts_batch_take(engine, units, (size_t)exchange->result_elements * bytes);
    stage->data = TS_NEW_ARRAY(engine->wave_arena, ts_slot, units);
    for (int32_t i = 0; i < stage->count; i++) {
        ts_member *member = &stage->members[i];
        const int32_t unit = stage->units.unit_of.items[i];
        stage->data[unit] =
            inputs_serve
                ? ts_engine_slot(engine, member->part.instruction->inputs[0], member->part.local)
                : ts_batch_slot(&data, unit);
        member->buffers[TS_BUFFER_DATA] = stage->data[unit].data;
        member->buffers[TS_BUFFER_RESULT] = ts_batch_slot(&stage->results, unit).data;
        member->buffers[TS_BUFFER_SCRATCH] = ts_batch_slot(&scratch, unit).data;
    }
}

static size_t piece_bytes(const staging *stage)
{
    const ts_request *request = &stage->exchange->request;
    return (size_t)(request->elements / request->groups->size) * stage->element_bytes;
}

static void fill_data(void *context, int64_t index, int thread)
{
    (void)thread;
    const staging *stage = context;
    const ts_request *request = &stage->exchange->request;
    const ts_member *member = &stage->members[index];
    const char *input =
        ts_engine_slot(stage->engine, member->part.instruction->inputs[0], member->part.local).data;
    char *data = member->buffers[TS_BUFFER_DATA];
    if (request->kind == TS_PPERMUTE)
        memset(member->buffers[TS_BUFFER_RESULT], 0,
               (size_t)request->elements * stage->element_bytes);
    if (data == input || (request->kind == TS_BROADCAST && member->index != request->root))
        return;
    if (request->kind == TS_ALL_GATHER)
        data += (size_t)member->index * piece_bytes(stage);
    const ts_region region = input_region(stage, member);
    ts_region_gather(data, input, &region, stage->element_bytes);
}

static ts_slot finished_buffer(const staging *stage, int64_t unit)
{
    return ts_kind_has_result(stage->exchange->request.kind) ? ts_batch_slot(&stage->results, unit)
                                                             : stage->data[unit];
}

/* Whether the output is more than the finished buffer under another name. */
static bool needs_copy(const staging *stage, const ts_member *member)
{
    const ts_collective_kind kind = stage->exchange->request.kind;
    if (kind != TS_ALL_GATHER && kind != TS_ALL_TO_ALL)
        return kind == TS_REDUCE_SCATTER;
    return ts_output_pieces(stage->engine->program, member->part.instruction).runs > 1;
}

static void copy_output(void *context, int64_t unit, int thread)
{
    (void)thread;
    const staging *stage = context;
    const ts_member *member = leader_of(stage, unit);
    const char *finished = finished_buffer(stage, unit).data;
    char *output = stage->outputs[unit].data;
    if (stage->exchange->request.kind == TS_REDUCE_SCATTER) {
        memcpy(output, finished + (size_t)member->index * piece_bytes(stage), piece_bytes(stage));
    } else if (output != finished) {
        const ts_region region =
            as_region(stage, ts_output_pieces(stage->engine->program, member->part.instruction));
        ts_region_scatter(output, &region, finished, stage->element_bytes);
    }
}

static void assign_outputs(staging *stage)
{
    ts_engine *engine = stage->engine;
    const int32_t units = stage->units.leaders.count;
    stage->outputs = TS_NEW_ARRAY(engine->wave_arena, ts_slot, units);
    ts_batch copies = {0};
    for (int32_t unit = 0; unit < units; unit++) {
        const ts_member *leader = leader_of(stage, unit);
        const ts_array output =
            ts_program_array(engine->program, leader->part.instruction->outputs[0]);
        const bool copied = needs_copy(stage, leader);
        if (copied && !copies.blocks)
            copies = ts_batch_take(engine, units, ts_array_host_bytes(&output));
        stage->outputs[unit] = copied ? ts_batch_slot(&copies, unit) : finished_buffer(stage, unit);
    }
    if (copies.blocks)
        ts_parallel_for(stage->threads, units, copy_output, stage);
    for (int32_t i = 0; i < stage->count; i++) {
        const ts_part *part = &stage->members[i].part;
        ts_engine_assign(engine, part->instruction->outputs[0], part->local,
                         stage->outputs[stage->units.unit_of.items[i]], units < stage->count);
    }
}

/* An all-reduce leaves a group equal, and with one address what follows is computed once. */
static void merge_equal_outputs(const staging *stage)
{
    ts_slot *first =
        TS_NEW_ARRAY(stage->engine->wave_arena, ts_slot, stage->exchange->request.groups->count);
    for (int32_t i = 0; i < stage->count; i++) {
        const ts_member *member = &stage->members[i];
        if (first[member->group].data)
            ts_engine_assign(stage->engine, member->part.instruction->outputs[0],
                             member->part.local, first[member->group], true);
        else
            first[member->group] = stage->outputs[i];
    }
}

void ts_run_collective(ts_engine *engine, const ts_exchange *exchange, const ts_part_list *parts)
{
    staging stage = {.engine = engine,
                     .exchange = exchange,
                     .element_bytes = ts_dtype_host_bytes(exchange->request.dtype),
                     .threads =
                         ts_engine_threads_for(engine, (size_t)(exchange->bytes * parts->count))};
    find_members(&stage, parts);
    if (exchange->request.kind == TS_BARRIER) {
        ts_run_lanes(engine, exchange, stage.members, stage.count);
        return;
    }
    ts_audit *audit = ts_audit_inputs(engine, exchange, stage.members, stage.count);
    give_buffers(&stage);
    ts_parallel_for(stage.threads, stage.count, fill_data, &stage);
    ts_run_lanes(engine, exchange, stage.members, stage.count);
    assign_outputs(&stage);
    ts_audit_outputs(audit);
    if (exchange->request.kind == TS_ALL_REDUCE && !engine->options->private_buffers)
        merge_equal_outputs(&stage);
    for (int32_t p = 0; p < parts->count; p++)
        if (exchange->request.groups->slot_of[parts->items[p].position] < 0)
            ts_engine_assign_zeros(engine, parts->items[p].instruction->outputs[0],
                                   parts->items[p].local);
}
