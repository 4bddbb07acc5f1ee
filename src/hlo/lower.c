/* Walks the entry computation, inlining calls and unrolling loops, and checks each op's type. */
#include "base/numbers.h"
#include "hlo/ops/op.h"

enum {
    MOST_DEPTH = 200,
    MOST_LOWERED_OPS = 3000000,
    KINDS_IN_TABLE = 256,
};

static const ts_hlo_kind *const tables[] = {
    ts_hlo_control_ops, ts_hlo_elementwise_ops, ts_hlo_movement_ops,   ts_hlo_indexed_ops,
    ts_hlo_fold_ops,    ts_hlo_product_ops,     ts_hlo_collective_ops,
};

/* All rounds of a loop share it. */
typedef struct ts_known_op {
    const ts_hlo_kind *kind;
    bool starts; /* It begins an asynchronous op, whose result it carries to its done. */
    ts_site site;
} ts_known_op;

static bool strip_suffix(ts_span *span, const char *suffix)
{
    const int32_t length = (int32_t)strlen(suffix);
    if (span->length <= length ||
        memcmp(span->chars + span->length - length, suffix, (size_t)length) != 0)
        return false;
    span->length -= length;
    return true;
}

static ts_status recognize(ts_hlo_task *task, ts_known_op *known)
{
    const ts_lowering *lowering = task->lowering;
    ts_span opcode = task->op->opcode, begun = opcode;
    known->starts = strip_suffix(&opcode, "-start");
    if (strip_suffix(&begun, "-done"))
        opcode = (ts_span){"copy", 4};
    const int64_t number = ts_map_find(lowering->kind_named, opcode.chars, (size_t)opcode.length);
    if (number < 0)
        return ts_hlo_fail(task, "is not supported; docs/jax.md lists the ops that are");
    known->kind = &tables[number / KINDS_IN_TABLE][number % KINDS_IN_TABLE];
    const ts_span source = ts_hlo_source_name(lowering->module, task->op);
    const bool absolute = source.length > 4 && memcmp(source.chars, "jit(", 4) == 0;
    known->site = (ts_site){.op = known->kind->name,
                            .scope = absolute ? NULL : lowering->scope,
                            .name = source.length > 0 ? source : task->op->name,
                            .where = ts_hlo_where(task),
                            .step = -1};
    return TS_OK;
}

static bool has_type(const ts_hlo_value *value, const ts_hlo_type *type)
{
    if (!type->is_tuple)
        return value->array.node && value->array.dtype == type->dtype &&
               ts_shape_equal(ts_ref_shape(value->array), &type->shape);
    bool equal = !value->array.node && value->count == type->count;
    for (int32_t i = 0; equal && i < type->count; i++)
        equal = has_type(&value->items[i], &type->items[i]);
    return equal;
}

static ts_status check_result(const ts_hlo_task *task)
{
    const ts_ref got = task->result.array;
    if (has_type(&task->result, task->type))
        return TS_OK;
    if (!got.node || task->type->is_tuple)
        return ts_hlo_misfit(task);
    const bool from_job = task->lowering->depth == 1 && ts_span_is(task->op->opcode, "parameter");
    return ts_hlo_fail(task, "is declared as %s, but gets %s%s",
                       ts_hlo_array_text(task->graph->arena, task->type->dtype, &task->type->shape),
                       ts_hlo_array_text(task->graph->arena, got.dtype, ts_ref_shape(got)),
                       from_job ? "; the job's mesh, and its inputs' order, dtypes and shardings, "
                                  "must be those that JAX compiled for"
                                : "");
}

typedef struct frame {
    ts_arena *arena;
    int32_t first_op;
    ts_hlo_value *values; /* For each op. */
    TS_LIST(ts_hlo_value) operands;
    ts_ref_list arrays;
} frame;

static ts_status lower_op(frame *here, ts_hlo_task *task, ts_known_op *known)
{
    const ts_hlo_op *op = task->op;
    if (!known->kind)
        TS_TRY(recognize(task, known));
    const ts_hlo_kind *kind = known->kind;
    if (++task->lowering->lowered_count > MOST_LOWERED_OPS)
        return ts_hlo_fail(task, "is past the limit of %d ops, with loops unrolled",
                           MOST_LOWERED_OPS);
    if (known->starts && strcmp(kind->name, "all-reduce") != 0 && op->type.is_tuple &&
        op->type.count >= 2)
        task->type = &op->type.items[strcmp(kind->name, "copy") != 0];
    bool fits = op->operand_count >= kind->least_operands &&
                op->operand_count <= kind->most_operands &&
                (kind->form != TS_ARRAYS_TO_ARRAY || !task->type->is_tuple);
    here->operands.count = here->arrays.count = 0;
    for (int32_t i = 0; i < op->operand_count; i++) {
        const ts_hlo_value value =
            here->values[task->lowering->module->operands.items[op->first_operand + i] -
                         here->first_op];
        fits = fits && (kind->form == TS_ANY_TO_ANY || value.array.node);
        TS_PUSH(here->arena, here->operands) = value;
        TS_PUSH(here->arena, here->arrays) = value.array;
    }
    if (!fits)
        return ts_hlo_misfit(task);
    task->variant = kind->variant;
    task->count = op->operand_count;
    task->values = here->operands.items;
    task->arrays = here->arrays.items;
    task->graph->site = &known->site;
    TS_TRY(kind->lower(task));
    return check_result(task);
}

ts_status ts_hlo_invoke(ts_lowering *lowering, int32_t computation, const ts_hlo_value *arguments,
                        int32_t count, ts_hlo_value *result)
{
    const ts_hlo_module *module = lowering->module;
    const ts_hlo_computation *body = &module->computations.items[computation];
    const ts_hlo_op *first = &module->ops.items[body->first_op];
    const ts_where where = {module->source.path, first->line, first->column};
    if (count != body->parameter_count)
        return ts_bad_input(lowering->err, lowering->depth == 0 ? lowering->call->where : where,
                            "'%.*s' has %d parameters, but is given %d inputs",
                            TS_SHOW_SPAN(body->name), body->parameter_count, count);
    if (lowering->depth == MOST_DEPTH)
        return ts_bad_input(lowering->err, where, "calls nest more than %d deep here", MOST_DEPTH);
    ts_site *caller = lowering->graph.site;
    frame here = {.arena = ts_arena_create(lowering->graph.arena), .first_op = body->first_op};
    here.values = TS_NEW_ARRAY(here.arena, ts_hlo_value, body->op_count);
    lowering->depth++;
    for (int32_t i = 0; i < body->op_count; i++) {
        ts_hlo_task task = {.lowering = lowering,
                            .graph = &lowering->graph,
                            .op = first + i,
                            .type = &first[i].type,
                            .arguments = arguments,
                            .argument_count = count};
        TS_TRY(lower_op(&here, &task, &lowering->known[body->first_op + i]));
        here.values[i] = task.result;
    }
    lowering->depth--;
    lowering->graph.site = caller;
    *result = here.values[body->root - body->first_op];
    ts_arena_destroy(here.arena);
    return TS_OK;
}

void ts_hlo_flatten(ts_arena *arena, const ts_hlo_value *value, ts_ref_list *arrays)
{
    if (value->array.node)
        TS_PUSH(arena, *arrays) = value->array;
    for (int32_t i = 0; i < value->count; i++)
        ts_hlo_flatten(arena, &value->items[i], arrays);
}

static ts_status check_devices(const ts_program *program, const ts_hlo_module *module,
                               ts_where where, ts_error *err)
{
    const int64_t devices = (int64_t)module->partitions * module->replicas;
    if (module->partitions > 1 && module->replicas > 1)
        return ts_bad_input(err, where,
                            "%s has both replicas and partitions, which is not supported; use jit "
                            "or shard_map, not pmap around them",
                            module->source.path);
    if (devices > 1 && devices != program->machine->device_count)
        return ts_bad_input(
            err, where,
            "%s was compiled for %d devices, but the mesh has %d; export it for this mesh",
            module->source.path, (int)devices, program->machine->device_count);
    return TS_OK;
}

static ts_status lower_entry(ts_lowering *lowering, const int32_t **outputs, int32_t *output_count)
{
    ts_graph *graph = &lowering->graph;
    const ts_hlo_call *call = lowering->call;
    ts_hlo_value *arguments = TS_NEW_ARRAY(graph->arena, ts_hlo_value, call->input_count), result;
    for (int32_t i = 0; i < call->input_count; i++) {
        const ts_array input = ts_program_array(graph->program, call->inputs[i]);
        arguments[i].array = ts_graph_input(graph, call->inputs[i], input.dtype, &input.shape);
    }
    TS_TRY(ts_hlo_invoke(lowering, lowering->module->entry, arguments, call->input_count, &result));
    ts_ref_list results = {0};
    ts_hlo_flatten(graph->arena, &result, &results);
    for (int32_t i = 0; i < results.count; i++) {
        graph->site = results.items[i].node->site;
        const ts_ref dense = ts_graph_dense(graph, results.items[i]);
        TS_PUSH(graph->arena, graph->outputs) = dense;
    }
    ts_graph_simplify(graph);
    ts_graph_fuse(graph);
    int32_t *values = TS_NEW_ARRAY(graph->program->arena, int32_t, results.count);
    *outputs = values;
    *output_count = results.count;
    return ts_graph_emit(graph, values, lowering->err);
}

ts_status ts_hlo_lower(ts_program *program, const ts_hlo_module *module, const ts_hlo_call *call,
                       const int32_t **outputs, int32_t *output_count, ts_error *err)
{
    TS_TRY(check_devices(program, module, call->where, err));
    ts_arena *arena = ts_arena_create(program->arena);
    ts_site whole = {"hlo", NULL, module->computations.items[module->entry].name, call->where, -1};
    ts_lowering lowering = {
        .graph = {.arena = arena, .program = program, .site = &whole, .only = call->only},
        .module = module,
        .call = call,
        .err = err,
        .kind_named = ts_map_create(arena),
        .known = TS_NEW_ARRAY(arena, ts_known_op, module->ops.count)};
    for (int table = 0; table < TS_COUNT_OF(tables); table++)
        for (int i = 0; tables[table][i].name; i++)
            *ts_map_slot(lowering.kind_named, tables[table][i].name,
                         strlen(tables[table][i].name)) = table * KINDS_IN_TABLE + i;
    const ts_status status = lower_entry(&lowering, outputs, output_count);
    ts_arena_destroy(arena);
    return status;
}
