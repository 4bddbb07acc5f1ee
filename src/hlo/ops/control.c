/* Parameters, tuples, calls and control flow. Which way a branch goes must be known at import,
 * though it may differ by device. */
#include "base/numbers.h"
#include "config/read.h"
#include "hlo/ops/op.h"

static ts_scanner literal_of(const ts_hlo_task *task)
{
    const ts_span text = task->op->literal;
    return (ts_scanner){&task->lowering->module->source, text.chars, text.chars + text.length,
                        task->lowering->err};
}

static ts_status lower_parameter(ts_hlo_task *task)
{
    ts_scanner scan = literal_of(task);
    int64_t number = 0;
    if (!scan.at)
        return ts_hlo_misfit(task);
    TS_TRY(ts_scan_integer(&scan, 0, task->argument_count - 1, &number));
    task->result = task->arguments[number];
    return TS_OK;
}

static ts_status lower_constant(ts_hlo_task *task)
{
    ts_scanner scan = literal_of(task);
    ts_array literal;
    if (!scan.at)
        return ts_hlo_misfit(task);
    TS_TRY(ts_hlo_scan_literal(task->graph->arena, &scan, task->type, &literal));
    task->result.array = ts_graph_constant(task->graph, &literal, false);
    return TS_OK;
}

static ts_status lower_tuple(ts_hlo_task *task)
{
    task->result.count = task->count;
    task->result.items =
        ts_duplicate(task->graph->arena, task->values, task->count, sizeof *task->values);
    return TS_OK;
}

static ts_status lower_element(ts_hlo_task *task)
{
    int64_t index = -1;
    TS_TRY(ts_hlo_integer(task, "index", 0, task->values->count - 1, &index));
    if (index < 0)
        return ts_hlo_misfit(task);
    task->result = task->values->items[index];
    return TS_OK;
}

static ts_status lower_identity(ts_hlo_task *task)
{
    task->result = task->values[0];
    return TS_OK;
}

/* XLA fuses nothing across a barrier, or from one round of a loop into the next. */
static void store_arrays(const ts_hlo_value *value)
{
    if (value->array.node)
        value->array.node->stored = true;
    for (int32_t i = 0; i < value->count; i++)
        store_arrays(&value->items[i]);
}

static ts_status lower_barrier(ts_hlo_task *task)
{
    store_arrays(task->values);
    return lower_identity(task);
}

static ts_status lower_token(ts_hlo_task *task)
{
    (void)task;
    return TS_OK;
}

static ts_status lower_device_id(ts_hlo_task *task)
{
    const int32_t count = task->graph->program->machine->device_count;
    const bool counts = (task->lowering->module->replicas > 1) == task->variant;
    uint32_t *ids = TS_NEW_ARRAY(task->graph->arena, uint32_t, count);
    for (int32_t position = 0; counts && position < count; position++)
        ids[position] = (uint32_t)position;
    task->result.array = ts_graph_constant(
        task->graph, &(ts_array){.dtype = TS_UINT32, .data = ids}, counts && count > 1);
    return TS_OK;
}

static ts_status lower_call(ts_hlo_task *task)
{
    ts_lowering *lowering = task->lowering;
    const char *outer = lowering->scope;
    const ts_span name = ts_hlo_source_name(lowering->module, task->op);
    int32_t computation;
    TS_TRY(ts_hlo_computation_at(task, task->variant ? "calls" : "to_apply", &computation));
    if (name.length > 0 && !task->variant)
        lowering->scope = ts_substring(task->graph->arena, name.chars, (size_t)name.length);
    TS_TRY(ts_hlo_invoke(lowering, computation, task->values, task->count, &task->result));
    lowering->scope = outer;
    return TS_OK;
}

/* The executing devices whose choice is `wanted`, with any choice past `last` counting as it. */
static const bool *devices_choosing(const ts_hlo_task *task, const int64_t *choices, bool varies,
                                    int64_t wanted, int64_t last, bool *any)
{
    const ts_graph *graph = task->graph;
    const int32_t count = varies ? graph->program->machine->device_count : 1;
    bool *mask = TS_NEW_ARRAY(varies ? graph->program->arena : graph->arena, bool, count),
         all = true;
    *any = false;
    for (int32_t at = 0; at < count; at++) {
        if (varies && graph->only && !graph->only[at])
            continue;
        mask[at] = (choices[at] < 0 ? last : ts_min(choices[at], last)) == wanted;
        *any = *any || mask[at];
        all = all && mask[at];
    }
    if (*any && !all)
        return mask;
    ts_free(mask);
    return graph->only;
}

static ts_status read_choices(const ts_hlo_task *task, const ts_hlo_value *chooser,
                              const int64_t **choices, bool *varies)
{
    const ts_ref ref = chooser->array;
    if (!ref.node || !(ts_is_scalar_of(ref, TS_BOOL) || ts_is_scalar_of(ref, TS_INT32)))
        return ts_hlo_misfit(task);
    *choices = ts_graph_known(task->graph, ref, varies);
    if (!*choices)
        return ts_hlo_fail(task,
                           "depends on the values in a tensor, which is not supported: control "
                           "flow may use only counters, constants and the partition id");
    return TS_OK;
}

static ts_status merge(const ts_hlo_task *task, const ts_hlo_value *values,
                       const bool *const *onlys, int32_t count, ts_hlo_value *merged)
{
    ts_arena *arena = task->graph->arena;
    ts_ref *refs = TS_NEW_ARRAY(arena, ts_ref, count);
    for (int32_t i = 0; i < count; i++) {
        refs[i] = values[i].array;
        if (values[i].count != values->count || !refs[i].node != !refs->node ||
            (refs->node && (refs[i].dtype != refs->dtype ||
                            !ts_shape_equal(ts_ref_shape(refs[i]), ts_ref_shape(*refs)))))
            return ts_hlo_misfit(task);
    }
    if (refs->node) {
        *merged = (ts_hlo_value){.array = ts_graph_merge(task->graph, refs, onlys, count)};
        return TS_OK;
    }
    ts_hlo_value *items = TS_NEW_ARRAY(arena, ts_hlo_value, values->count);
    ts_hlo_value *column = TS_NEW_ARRAY(arena, ts_hlo_value, count);
    for (int32_t item = 0; item < values->count; item++) {
        for (int32_t i = 0; i < count; i++)
            column[i] = values[i].items[item];
        TS_TRY(merge(task, column, onlys, count, &items[item]));
    }
    *merged = (ts_hlo_value){.count = values->count, .items = items};
    return TS_OK;
}

static ts_status invoke_on(const ts_hlo_task *task, const bool *only, int32_t computation,
                           const ts_hlo_value *argument, ts_hlo_value *result)
{
    const bool *outer = task->graph->only;
    task->graph->only = only;
    TS_TRY(ts_hlo_invoke(task->lowering, computation, argument, 1, result));
    task->graph->only = outer;
    return TS_OK;
}

/* Such a loop stays fused: it is how JAX writes, for a CPU, the random numbers that it unrolls for
 * a TPU. */
static bool is_all_elementwise(const ts_graph *graph, int32_t first_node)
{
    for (int32_t n = first_node; n < graph->nodes.count; n++)
        if (!ts_graph_is_elementwise(graph->nodes.items[n]))
            return false;
    return true;
}

static ts_status lower_while(ts_hlo_task *task)
{
    int32_t condition, body;
    TS_TRY(ts_hlo_computation_at(task, "condition", &condition));
    TS_TRY(ts_hlo_computation_at(task, "body", &body));
    for (task->result = task->values[0];;) {
        ts_hlo_value verdict, states[2] = {task->result, task->result};
        const int64_t *choices;
        bool varies, goes_on, stops;
        TS_TRY(ts_hlo_invoke(task->lowering, condition, &task->result, 1, &verdict));
        TS_TRY(read_choices(task, &verdict, &choices, &varies));
        const bool *onlys[] = {devices_choosing(task, choices, varies, 0, 1, &stops),
                               devices_choosing(task, choices, varies, 1, 1, &goes_on)};
        if (!goes_on)
            return TS_OK;
        const int32_t first_node = task->graph->nodes.count;
        TS_TRY(invoke_on(task, onlys[1], body, &states[0], &states[1]));
        if (!is_all_elementwise(task->graph, first_node))
            store_arrays(&states[1]);
        task->result = states[1];
        if (stops)
            TS_TRY(merge(task, states, onlys, 2, &task->result));
    }
}

static ts_status read_branches(const ts_hlo_task *task, int32_t *branches)
{
    if (ts_hlo_text(task, "true_computation").length > 0 && task->count == 3) {
        TS_TRY(ts_hlo_computation_at(task, "true_computation", &branches[0]));
        return ts_hlo_computation_at(task, "false_computation", &branches[1]);
    }
    ts_scanner scan;
    TS_TRY(ts_hlo_scanner(task, "branch_computations", &scan));
    for (int32_t i = 0; i < task->count - 1; i++) {
        TS_TRY(ts_scan_expect(&scan, i == 0 ? "{" : ","));
        TS_TRY(ts_hlo_scan_computation(task, &scan, &branches[i]));
    }
    return ts_scan_expect(&scan, "}");
}

static ts_status lower_conditional(ts_hlo_task *task)
{
    ts_arena *arena = task->graph->arena;
    const int32_t count = task->count - 1;
    int32_t *branches = TS_NEW_ARRAY(arena, int32_t, count), taken = 0;
    const bool **onlys = TS_NEW_ARRAY(arena, const bool *, count);
    ts_hlo_value *results = TS_NEW_ARRAY(arena, ts_hlo_value, count);
    const int64_t *choices;
    bool varies, any;
    TS_TRY(read_branches(task, branches));
    TS_TRY(read_choices(task, task->values, &choices, &varies));
    const bool by_truth = task->values->array.dtype == TS_BOOL; /* True comes first. */
    for (int32_t i = 0; i < count; i++) {
        onlys[taken] =
            devices_choosing(task, choices, varies, by_truth ? 1 - i : i, count - 1, &any);
        if (any)
            TS_TRY(
                invoke_on(task, onlys[taken], branches[i], &task->values[1 + i], &results[taken]));
        taken += any;
    }
    task->result = results[0];
    return taken > 1 ? merge(task, results, onlys, taken, &task->result) : TS_OK;
}

static ts_status lower_costed_call(ts_hlo_task *task, const ts_node *given)
{
    static const char *const keys[] = {"flops", "bytes", NULL};
    ts_graph *graph = task->graph;
    ts_graph_cost cost = {0};
    TS_TRY(ts_read_keys(graph->arena, given, "a custom call's cost", keys, task->lowering->err));
    TS_TRY(ts_read_number(ts_node_get(given, "flops"), "flops", 0, 0x1p62, &cost.flops,
                          task->lowering->err));
    TS_TRY(ts_read_bytes(ts_node_get(given, "bytes"), "bytes", &cost.bytes, task->lowering->err));
    const int32_t count = task->type->is_tuple ? task->type->count : 1;
    ts_array *types, nothing = {.dtype = TS_BOOL};
    TS_TRY(ts_hlo_result_types(task, count, &types));
    ts_ref_list operands = {0}, results = {0};
    for (int32_t i = 0; i < task->count; i++)
        ts_hlo_flatten(graph->arena, &task->values[i], &operands);
    cost.has_result = count > 0;
    ts_graph_node *node = ts_graph_add_many(graph, TS_GRAPH_COST, count > 0 ? types : &nothing,
                                            count, operands.items, operands.count);
    node->cost = cost;
    node->kept = true;
    for (; node && count > 0; node = node->next_result)
        TS_PUSH(graph->arena, results) = ts_graph_whole(node);
    ts_hlo_give(task, results.items, count);
    return TS_OK;
}

static ts_status lower_custom_call(ts_hlo_task *task)
{
    static const char *const markers[] = {"Sharding", "LayoutConstraint",
                                          "annotate_device_placement"};
    const ts_span quoted = ts_hlo_text(task, "custom_call_target");
    if (quoted.length < 2)
        return ts_hlo_misfit(task);
    const char *target =
        ts_substring(task->graph->arena, quoted.chars + 1, (size_t)quoted.length - 2);
    const ts_node *cost = ts_node_get(task->lowering->call->custom_calls, target);
    if (cost)
        return lower_costed_call(task, cost);
    for (int i = 0; i < TS_COUNT_OF(markers); i++)
        if (strcmp(target, markers[i]) == 0 && task->count == 1)
            return lower_identity(task);
    if (strcmp(target, "TopK") == 0 && task->count == 1 && task->values->array.node)
        return ts_hlo_lower_top_k(task);
    return ts_hlo_fail(task,
                       "calls %.60s, which cannot be emulated; for `estimate`, give the step "
                       "`custom_calls: {%.60s: {flops: N, bytes: N}}`",
                       target, target);
}

const ts_hlo_kind ts_hlo_control_ops[] = {
    {"parameter", lower_parameter, TS_ANY_TO_ANY, 0, 0, 0},
    {"constant", lower_constant, TS_ARRAYS_TO_ARRAY, 0, 0, 0},
    {"tuple", lower_tuple, TS_ANY_TO_ANY, 0, TS_ANY_COUNT, 0},
    {"get-tuple-element", lower_element, TS_ANY_TO_ANY, 1, 1, 0},
    {"copy", lower_identity, TS_ANY_TO_ANY, 1, 1, 0},
    {"opt-barrier", lower_barrier, TS_ANY_TO_ANY, 1, 1, 0},
    {"domain", lower_identity, TS_ANY_TO_ANY, 1, 1, 0},
    {"add-dependency", lower_identity, TS_ANY_TO_ANY, 2, 2, 0},
    {"after-all", lower_token, TS_ANY_TO_ANY, 0, TS_ANY_COUNT, 0},
    {"partition-id", lower_device_id, TS_ARRAYS_TO_ARRAY, 0, 0, false},
    {"replica-id", lower_device_id, TS_ARRAYS_TO_ARRAY, 0, 0, true},
    {"call", lower_call, TS_ANY_TO_ANY, 0, TS_ANY_COUNT, false},
    {"fusion", lower_call, TS_ANY_TO_ANY, 0, TS_ANY_COUNT, true},
    {"async", lower_call, TS_ANY_TO_ANY, 0, TS_ANY_COUNT, true},
    {"while", lower_while, TS_ANY_TO_ANY, 1, 1, 0},
    {"conditional", lower_conditional, TS_ANY_TO_ANY, 2, TS_ANY_COUNT, 0},
    {"custom-call", lower_custom_call, TS_ANY_TO_ANY, 0, TS_ANY_COUNT, 0},
    {0},
};
