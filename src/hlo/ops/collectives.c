#include "base/numbers.h"
#include "hlo/ops/op.h"

static ts_ref exchange(const ts_hlo_task *task, ts_graph_collective how, ts_ref input,
                       const ts_shape *shape)
{
    ts_graph *graph = task->graph;
    const ts_dtype dtype = input.dtype;
    const bool reduces = ts_kind_reduces(how.request.kind);
    if (ts_shape_elements(shape) == 0)
        return ts_graph_filled(graph, dtype, shape, 0);
    if (how.request.groups->size == 1 && how.request.kind != TS_PPERMUTE)
        return input;
    /* XLA:CPU widens bf16 messages to f32; a TPU does not. */
    if (task->lowering->module->compiled && !reduces && dtype == TS_F32)
        input = ts_graph_convert(graph, input, ts_graph_narrow_dtype(graph, &input, 1));
    if (how.may_narrow)
        input = ts_graph_whole(
            ts_graph_add(graph, TS_GRAPH_COPY, dtype, ts_ref_shape(input), &input, 1));
    ts_graph_node *node = ts_graph_add(graph, TS_GRAPH_COLLECTIVE, input.dtype, shape, &input, 1);
    node->collective = ts_duplicate(graph->arena, &how, 1, sizeof how);
    node->kept = graph->only != task->lowering->call->only; /* Others may be waiting in it. */
    return ts_graph_convert(graph, ts_graph_whole(node), dtype);
}

static ts_status read_reduction(ts_hlo_task *task, ts_graph_collective *how)
{
    const ts_hlo_module *module = task->lowering->module;
    int32_t number;
    TS_TRY(ts_hlo_computation_at(task, "to_apply", &number));
    const ts_hlo_computation *body = &module->computations.items[number];
    const char *name =
        ts_substring(task->graph->arena, body->name.chars, (size_t)body->name.length);
    how->may_narrow = module->compiled && strstr(name, "promoted") && task->arrays->dtype == TS_F32;
    static const char *const opcodes[] = {"add", "maximum", "minimum", "multiply", "or", "and"};
    static const ts_reduction meanings[] = {TS_REDUCE_SUM,     TS_REDUCE_MAX, TS_REDUCE_MIN,
                                            TS_REDUCE_PRODUCT, TS_REDUCE_MAX, TS_REDUCE_MIN};
    int arithmetic = 0, known = 0;
    for (const ts_hlo_op *op = &module->ops.items[body->first_op];
         op < &module->ops.items[body->first_op + body->op_count]; op++) {
        arithmetic += !ts_span_is(op->opcode, "parameter") && !ts_span_is(op->opcode, "convert") &&
                      !ts_span_is(op->opcode, "copy");
        for (int i = 0;
             i < (task->arrays->dtype == TS_BOOL ? TS_COUNT_OF(opcodes) : TS_REDUCTION_COUNT); i++)
            if (ts_span_is(op->opcode, opcodes[i])) {
                how->request.reduction = meanings[i];
                known++;
            }
    }
    return arithmetic == 1 && known == 1
               ? TS_OK
               : ts_hlo_fail(task, "is supported only with a sum, product, maximum or minimum");
}

/* The smallest set of mesh axes along which the pairs repeat, so that reports can name them. */
static void group_pairs(const ts_hlo_task *task, const int32_t *target_of, ts_request *request)
{
    const ts_program *program = task->graph->program;
    const ts_mesh *mesh = &program->machine->mesh;
    uint32_t crossed = 0;
    for (int32_t at = 0; at < program->machine->device_count; at++)
        for (int axis = 0; axis < mesh->axis_count && target_of[at] >= 0; axis++)
            crossed |=
                ts_mesh_coordinate(mesh, at, axis) != ts_mesh_coordinate(mesh, target_of[at], axis)
                    ? 1U << axis
                    : 0;
    for (bool repeats = false; !repeats; crossed = (1U << mesh->axis_count) - 1) {
        const ts_axes axes = ts_axes_from_mask(crossed);
        const ts_groups *groups = request->groups = ts_groups_along(program->catalog, &axes);
        int32_t *targets = TS_NEW_ARRAY(task->graph->arena, int32_t, groups->size);
        repeats = true;
        for (int32_t slot = 0; slot < program->machine->device_count; slot++) {
            const int32_t target = target_of[groups->positions[slot]];
            const int32_t member = target < 0 ? -1 : groups->slot_of[target] % groups->size;
            repeats = repeats && (slot < groups->size || targets[slot % groups->size] == member);
            targets[slot % groups->size] = member;
        }
        request->target_of = targets;
    }
}

static ts_status read_pairs(const ts_hlo_task *task, ts_request *request)
{
    const int32_t count = task->graph->program->machine->device_count;
    int32_t *target_of = TS_NEW_ARRAY(task->graph->arena, int32_t, count);
    bool *reached = TS_NEW_ARRAY(task->graph->arena, bool, count);
    memset(target_of, -1, (size_t)count * sizeof *target_of);
    ts_scanner scan;
    TS_TRY(ts_hlo_scanner(task, "source_target_pairs", &scan));
    TS_TRY(ts_scan_expect(&scan, "{"));
    for (; !ts_scan_take(&scan, "}"); ts_scan_take(&scan, ",")) {
        int64_t pair[TS_MAX_RANK];
        int length;
        TS_TRY(ts_scan_integers(&scan, "{}", 0, count - 1, pair, &length));
        if (length != 2 || target_of[pair[0]] >= 0 || reached[pair[1]])
            return ts_hlo_fail(task, "needs pairs in which no source and no target appears twice");
        target_of[pair[0]] = (int32_t)pair[1];
        reached[pair[1]] = true;
    }
    group_pairs(task, target_of, request);
    ts_free(target_of);
    ts_free(reached);
    return TS_OK;
}

/* Operand i is for member i. */
static ts_status lower_tuple_all_to_all(ts_hlo_task *task, ts_graph_collective how)
{
    ts_graph *graph = task->graph;
    const ts_shape *piece = ts_ref_shape(task->arrays[0]);
    const ts_shape row = {2, {1, ts_shape_elements(piece)}};
    ts_ref *pieces = TS_NEW_ARRAY(graph->arena, ts_ref, task->count), all;
    for (int32_t i = 0; i < task->count; i++)
        if (task->count != how.request.groups->size ||
            task->arrays[i].dtype != task->arrays->dtype ||
            !ts_shape_equal(ts_ref_shape(task->arrays[i]), piece))
            return ts_hlo_misfit(task);
    const ts_array stack = {ts_graph_narrow_dtype(graph, task->arrays, task->count),
                            {2, {task->count, row.dims[1]}},
                            NULL};
    for (int32_t i = 0; i < task->count; i++)
        pieces[i] =
            ts_graph_reshape(graph, ts_graph_convert(graph, task->arrays[i], stack.dtype), &row);
    ts_graph_vector(graph, &(ts_vector_op){.kind = TS_VECTOR_CONCATENATE}, pieces, task->count,
                    &stack, 1, &all);
    all = ts_graph_convert(graph, exchange(task, how, all, &stack.shape), task->arrays->dtype);
    for (int32_t i = 0; i < task->count; i++)
        pieces[i] =
            ts_graph_reshape(graph, ts_graph_slice(graph, all, (int64_t[]){i, 0}, &row), piece);
    ts_hlo_give(task, pieces, task->count);
    return TS_OK;
}

static ts_status lower_collective(ts_hlo_task *task)
{
    const ts_collective_kind kind = (ts_collective_kind)task->variant;
    ts_graph_collective how = {.request.kind = kind};
    ts_dim_list along;
    TS_TRY(kind == TS_PPERMUTE ? read_pairs(task, &how.request)
                               : ts_hlo_groups(task, &how.request.groups));
    TS_TRY(ts_hlo_dims(task, "dimensions", TS_MAX_RANK, &along));
    if (ts_kind_reduces(kind))
        TS_TRY(read_reduction(task, &how));
    if (kind == TS_ALL_TO_ALL && along.count == 0)
        return lower_tuple_all_to_all(task, how);
    const int32_t size = how.request.groups->size;
    ts_ref *results = TS_NEW_ARRAY(task->graph->arena, ts_ref, task->count);
    ts_array *types;
    TS_TRY(ts_hlo_result_types(task, task->count, &types));
    how.dim = along.dims[0];
    for (int32_t i = 0; i < task->count; i++) {
        ts_shape shape = *ts_ref_shape(task->arrays[i]);
        if (ts_kind_has_pieces(kind) &&
            (along.count != 1 || how.dim >= shape.rank ||
             (kind != TS_ALL_GATHER && shape.dims[how.dim] % size != 0)))
            return ts_hlo_misfit(task);
        if (kind == TS_ALL_GATHER)
            shape.dims[how.dim] = ts_multiply_capped(shape.dims[how.dim], size);
        if (kind == TS_REDUCE_SCATTER)
            shape.dims[how.dim] /= size;
        if (!ts_shape_equal(&shape, &types[i].shape))
            return ts_hlo_misfit(task);
        results[i] = exchange(task, how, task->arrays[i], &shape);
    }
    ts_hlo_give(task, results, task->count);
    return TS_OK;
}

/* The groups, each in the order of the slices that its members take; null unless those tile `dim`.
 */
static const ts_groups *order_by_slice(const ts_hlo_task *task, const ts_groups *groups, int dim)
{
    const int64_t length = task->type->shape.dims[dim];
    const int32_t count = groups->count * groups->size;
    bool varies = false;
    const int64_t *starts = ts_graph_known(task->graph, task->arrays[1 + dim], &varies);
    if (!starts || !varies || length * groups->size != ts_ref_shape(task->arrays[0])->dims[dim])
        return NULL;
    int32_t *positions = TS_NEW_ARRAY(task->graph->arena, int32_t, count);
    memset(positions, -1, (size_t)count * sizeof *positions);
    for (int32_t slot = 0; slot < count; slot++) {
        const int64_t start = starts[groups->positions[slot]];
        if (start < 0 || start % length != 0 || start / length >= groups->size)
            return NULL;
        positions[slot - slot % groups->size + start / length] = groups->positions[slot];
    }
    ts_error ignored;
    return ts_groups_listed(task->graph->program->catalog, positions, groups->count, groups->size,
                            TS_NOWHERE, &groups, &ignored) == TS_OK
               ? groups
               : NULL;
}

void ts_hlo_offer_reduce_scatter(ts_hlo_task *task)
{
    ts_graph *graph = task->graph;
    const ts_ref whole = task->arrays[0];
    const ts_shape *shape = ts_ref_shape(whole), *part = &task->type->shape;
    ts_graph_node *all_reduce = whole.node;
    if (all_reduce->kind != TS_GRAPH_COLLECTIVE ||
        all_reduce->collective->request.kind != TS_ALL_REDUCE || all_reduce->only != graph->only ||
        ts_shape_elements(part) == 0 ||
        !ts_ref_is_dense((ts_ref){all_reduce, whole.access, all_reduce->dtype, all_reduce->dtype}))
        return;
    ts_graph_collective how = *all_reduce->collective;
    while (how.dim < shape->rank - 1 && part->dims[how.dim] == shape->dims[how.dim])
        how.dim++;
    if (ts_shape_span(part, how.dim + 1, part->rank) !=
        ts_shape_span(shape, how.dim + 1, shape->rank))
        return;
    how.request.kind = TS_REDUCE_SCATTER;
    how.request.groups = order_by_slice(task, how.request.groups, how.dim);
    if (!how.request.groups)
        return;
    ts_site *own = graph->site;
    graph->site = all_reduce->site;
    const ts_ref scattered =
        exchange(task, how, ts_graph_reshape(graph, all_reduce->operands[0], shape), part);
    scattered.node->kept = false;
    graph->site = own;
    ts_shortcut *shortcut = TS_NEW(graph->arena, ts_shortcut);
    *shortcut = (ts_shortcut){
        all_reduce,
        ts_graph_convert(graph, ts_graph_convert(graph, scattered, whole.read_as), whole.dtype)};
    ts_graph_node *copy =
        ts_graph_add(graph, TS_GRAPH_COPY, whole.dtype, part, &task->result.array, 1);
    copy->shortcut = shortcut;
    task->result.array = ts_graph_whole(copy);
}

const ts_hlo_kind ts_hlo_collective_ops[] = {
    {"all-gather", lower_collective, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, TS_ALL_GATHER},
    {"all-reduce", lower_collective, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, TS_ALL_REDUCE},
    {"reduce-scatter", lower_collective, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, TS_REDUCE_SCATTER},
    {"all-to-all", lower_collective, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, TS_ALL_TO_ALL},
    {"collective-permute", lower_collective, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, TS_PPERMUTE},
    {"collective-broadcast", lower_collective, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, TS_BROADCAST},
    {0},
};
