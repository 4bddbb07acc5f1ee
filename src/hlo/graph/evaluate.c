/* Running small operations on constants at import, so that loop counters, slice starts and
 * anything else made from the partition id are known for every device. */
#include "hlo/graph/graph.h"
#include "tensor/convert.h"

enum {
    MAX_ELEMENTS = 4096,
    MAX_ELEMENTS_BY_POSITION = 64,
    MAX_OPERATIONS = 1 << 16,
    BUDGET_BYTES = 1 << 27, /* Past this, only scalars that all devices share are evaluated. */
};

static ts_array constant_array(const ts_graph_node *node, const ts_shape *shape, int32_t position)
{
    ts_array array = {node->dtype, *shape, (void *)node->constant.data};
    if (node->constant.by_position)
        array.data = (char *)array.data + (size_t)position * ts_array_host_bytes(&array);
    return array;
}

/* All positions in one call, as a first dimension. */
static void run_elementwise(ts_arena *scratch, const ts_graph_node *node, int32_t positions,
                            void *data)
{
    const ts_shape *shape = &node->whole.shape;
    ts_formula_builder builder = {.arena = scratch};
    ts_array inputs[3];
    ts_view views[3];
    int32_t terms[3] = {0}, input_count = 0;
    for (int32_t i = 0; i < node->operand_count; i++) {
        const ts_ref ref = node->operands[i];
        if (!ts_ref_is_splat(ref)) {
            const int64_t elements = ts_shape_elements(&ref.node->whole.shape);
            const bool by_position = ref.node->constant.by_position;
            const ts_shape flat = {1, {by_position ? elements * positions : elements}};
            inputs[input_count] = constant_array(ref.node, &flat, 0);
            views[input_count] = (ts_view){ref.access->view.offset, {by_position ? elements : 0}};
            memcpy(&views[input_count].strides[1], ref.access->view.strides,
                   (size_t)shape->rank * sizeof(int64_t));
            ref.node->term_number = ts_term_input(&builder, input_count++, ref.node->dtype);
        }
        terms[i] = ts_ref_term(&builder, ref);
    }
    const int32_t result = ts_graph_node_term(&builder, node, terms);
    const ts_vector_op op = {
        .kind = TS_VECTOR_MAP, .formula = ts_formula_finish(&builder, &result, 1), .views = views};
    ts_array output = {node->dtype, {shape->rank + 1, {positions}}, data};
    memcpy(&output.shape.dims[1], shape->dims, (size_t)shape->rank * sizeof(int64_t));
    ts_vector_run(scratch, &op, &(ts_vector_arrays){input_count, 1, inputs, &output}, 1);
}

/* False, with nothing done, if it would take too long. */
static bool run_vector(ts_arena *scratch, const ts_graph_node *node, int32_t positions,
                       void *const *data, int32_t result_count)
{
    ts_array *inputs = TS_NEW_ARRAY(scratch, ts_array, node->operand_count);
    ts_array *outputs = TS_NEW_ARRAY(scratch, ts_array, result_count);
    const ts_vector_arrays arrays = {node->operand_count, result_count, inputs, outputs};
    for (int32_t position = 0; position < positions; position++) {
        for (int32_t i = 0; i < node->operand_count; i++)
            inputs[i] =
                constant_array(node->operands[i].node, ts_ref_shape(node->operands[i]), position);
        int32_t r = 0;
        for (const ts_graph_node *result = node; result; result = result->next_result, r++) {
            outputs[r] = (ts_array){result->dtype, result->whole.shape, NULL};
            outputs[r].data = (char *)data[r] + (size_t)position * ts_array_host_bytes(&outputs[r]);
        }
        if (position == 0 && ts_vector_operations(node->vector, &arrays) > MAX_OPERATIONS)
            return false;
        ts_vector_run(scratch, node->vector, &arrays, 1);
    }
    return true;
}

/* How many distinct copies of the result there would be, or 0 if it is left to the devices. */
static int32_t positions_to_evaluate(const ts_graph *graph, const ts_graph_node *node)
{
    bool by_position = false;
    for (int32_t i = 0; i < node->operand_count; i++) {
        if (node->operands[i].node->kind != TS_GRAPH_CONSTANT)
            return 0;
        by_position |= node->operands[i].node->constant.by_position;
    }
    const int64_t elements = ts_shape_elements(&node->whole.shape);
    if (elements > (by_position ? MAX_ELEMENTS_BY_POSITION : MAX_ELEMENTS) ||
        node->whole.shape.rank == TS_MAX_RANK ||
        (graph->evaluated_bytes > BUDGET_BYTES && (by_position || elements > 1)))
        return 0;
    return by_position ? graph->program->machine->device_count : 1;
}

static size_t host_bytes(const ts_graph_node *node)
{
    return ts_array_host_bytes(&(ts_array){node->dtype, node->whole.shape, NULL});
}

static void become_constant(ts_graph *graph, ts_graph_node *node, const char *data,
                            int32_t positions)
{
    const size_t bytes = host_bytes(node);
    node->kind = TS_GRAPH_CONSTANT;
    node->constant.data = data;
    node->constant.by_position = memcmp(data, data + bytes, (size_t)(positions - 1) * bytes) != 0;
    node->operand_count = 0;
    graph->evaluated_bytes += positions * (int64_t)bytes;
    graph->nodes.count--;
}

void ts_graph_evaluate(ts_graph *graph, ts_graph_node *node)
{
    const int32_t positions = positions_to_evaluate(graph, node);
    if (positions == 0)
        return;
    ts_arena *scratch = ts_arena_create(graph->arena);
    TS_LIST(void *) data = {0};
    TS_PUSH(scratch, data) = ts_alloc(graph->arena, positions, host_bytes(node));
    for (const ts_graph_node *result = node->next_result; result; result = result->next_result)
        TS_PUSH(scratch, data) = ts_alloc(graph->arena, positions, host_bytes(result));
    bool done = true;
    if (ts_graph_is_elementwise(node))
        run_elementwise(scratch, node, positions, data.items[0]);
    else
        done = run_vector(scratch, node, positions, data.items, data.count);
    for (int32_t r = 0; done && node; r++, node = node->next_result)
        become_constant(graph, node, data.items[r], positions);
    ts_arena_destroy(scratch);
}

const int64_t *ts_graph_known(ts_graph *graph, ts_ref scalar, bool *varies)
{
    if (scalar.node->kind != TS_GRAPH_CONSTANT)
        return NULL;
    const ts_graph_node *node = ts_graph_dense(graph, scalar).node;
    if (node->kind != TS_GRAPH_CONSTANT)
        return NULL;
    *varies = node->constant.by_position;
    const int32_t count = *varies ? graph->program->machine->device_count : 1;
    int64_t *values = TS_NEW_ARRAY(graph->arena, int64_t, count);
    graph->evaluated_bytes += count * (int64_t)sizeof *values;
    ts_convert(values, TS_INT64, node->constant.data, node->dtype, count);
    for (int32_t i = 0; i < count; i++)
        if (node->dtype == TS_UINT64 && values[i] < 0)
            values[i] = INT64_MAX;
    return values;
}
