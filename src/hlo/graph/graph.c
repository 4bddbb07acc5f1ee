#include "hlo/graph/graph.h"
#include "tensor/convert.h"

ts_ref ts_graph_whole(ts_graph_node *node)
{
    return (ts_ref){node, &node->whole, node->dtype, node->dtype};
}

static ts_graph_node *create_node(ts_graph *graph, ts_graph_kind kind, ts_dtype dtype,
                                  const ts_shape *shape)
{
    ts_graph_node *node = TS_NEW(graph->arena, ts_graph_node);
    node->kind = kind;
    node->dtype = dtype;
    node->whole = ts_access_dense(shape);
    node->site = graph->site;
    node->only = graph->only;
    node->value = -1;
    return node;
}

ts_graph_node *ts_graph_add(ts_graph *graph, ts_graph_kind kind, ts_dtype dtype,
                            const ts_shape *shape, const ts_ref *operands, int32_t operand_count)
{
    ts_graph_node *node = create_node(graph, kind, dtype, shape);
    node->operand_count = operand_count;
    node->operands = TS_NEW_ARRAY(graph->arena, ts_ref, operand_count);
    for (int32_t i = 0; i < operand_count; i++)
        node->operands[i] =
            ts_graph_is_elementwise(node) ? operands[i] : ts_graph_dense(graph, operands[i]);
    node->order = graph->nodes.count;
    TS_PUSH(graph->arena, graph->nodes) = node;
    return node;
}

ts_graph_node *ts_graph_add_many(ts_graph *graph, ts_graph_kind kind, const ts_array *types,
                                 int32_t count, const ts_ref *operands, int32_t operand_count)
{
    ts_graph_node *node =
        ts_graph_add(graph, kind, types[0].dtype, &types[0].shape, operands, operand_count);
    const ts_ref first = ts_graph_whole(node);
    ts_graph_node *last = node;
    for (int32_t i = 1; i < count; i++) {
        last->next_result =
            ts_graph_add(graph, TS_GRAPH_RESULT, types[i].dtype, &types[i].shape, &first, 1);
        last = last->next_result;
    }
    return node;
}

ts_ref ts_graph_input(ts_graph *graph, int32_t value, ts_dtype dtype, const ts_shape *shape)
{
    ts_graph_node *node = create_node(graph, TS_GRAPH_INPUT, dtype, shape);
    node->value = value;
    return ts_graph_whole(node);
}

ts_ref ts_graph_constant(ts_graph *graph, const ts_array *array, bool by_position)
{
    ts_graph_node *node = create_node(graph, TS_GRAPH_CONSTANT, array->dtype, &array->shape);
    node->constant = (ts_constant){array->data, by_position, NULL};
    return ts_graph_whole(node);
}

ts_ref ts_graph_filled(ts_graph *graph, ts_dtype dtype, const ts_shape *shape, double value)
{
    if (ts_shape_elements(shape) == 0) {
        const ts_array empty = ts_array_create(graph->arena, dtype, shape);
        return ts_graph_constant(graph, &empty, false);
    }
    const ts_array scalar = ts_array_create(graph->arena, dtype, &(ts_shape){0});
    ts_convert_from_f64(scalar.data, dtype, &value, 1);
    return ts_graph_broadcast(graph, ts_graph_constant(graph, &scalar, false), shape, NULL);
}

/* The operand that a constant predicate picks everywhere, or -1. */
static int picked_operand(ts_ref predicate)
{
    if (!ts_ref_is_splat(predicate) || predicate.node->dtype != TS_BOOL)
        return -1;
    const uint8_t *truth = predicate.node->constant.data;
    return truth[predicate.access->view.offset] ? 1 : 2;
}

/* Computes only along dimensions in which some operand varies, and broadcasts the result. */
ts_ref ts_graph_scalar(ts_graph *graph, ts_term term, const ts_ref *operands)
{
    const int arity = ts_scalar_arity(term.kind);
    if (term.kind == TS_SCALAR_SELECT && picked_operand(operands[0]) > 0)
        return operands[picked_operand(operands[0])];
    const ts_shape *shape = ts_ref_shape(operands[0]);
    ts_shape varying = {0};
    int dims[TS_MAX_RANK];
    for (int d = 0; d < shape->rank; d++) {
        bool varies = false;
        for (int i = 0; i < arity; i++)
            varies |= operands[i].access->view.strides[d] != 0;
        if (varies) {
            dims[varying.rank] = d;
            varying.dims[varying.rank++] = shape->dims[d];
        }
    }
    ts_graph_node *node =
        ts_graph_add(graph, TS_GRAPH_SCALAR, term.dtype, &varying, operands, arity);
    node->term = term;
    for (int i = 0; i < arity && varying.rank < shape->rank; i++) {
        ts_access *access = TS_NEW(graph->arena, ts_access);
        access->shape = varying;
        access->view.offset = operands[i].access->view.offset;
        for (int d = 0; d < varying.rank; d++)
            access->view.strides[d] = operands[i].access->view.strides[dims[d]];
        node->operands[i].access = access;
    }
    ts_graph_evaluate(graph, node);
    return ts_graph_broadcast(graph, ts_graph_whole(node), shape, dims);
}

ts_ref ts_graph_binary(ts_graph *graph, ts_scalar_kind kind, ts_ref left, ts_ref right)
{
    const ts_dtype dtype = ts_scalar_is_comparison(kind) ? TS_BOOL : left.dtype;
    return ts_graph_scalar(graph, (ts_term){.kind = kind, .dtype = dtype}, (ts_ref[]){left, right});
}

ts_ref ts_graph_select(ts_graph *graph, ts_ref predicate, ts_ref if_true, ts_ref if_false)
{
    return ts_graph_scalar(graph, (ts_term){.kind = TS_SCALAR_SELECT, .dtype = if_true.dtype},
                           (ts_ref[]){predicate, if_true, if_false});
}

void ts_graph_vector(ts_graph *graph, const ts_vector_op *op, const ts_ref *operands,
                     int32_t operand_count, const ts_array *types, int32_t count, ts_ref *results)
{
    if (ts_shape_elements(&types[0].shape) == 0) {
        for (int32_t i = 0; i < count; i++)
            results[i] = ts_graph_filled(graph, types[i].dtype, &types[i].shape, 0);
        return;
    }
    ts_graph_node *node =
        ts_graph_add_many(graph, TS_GRAPH_VECTOR, types, count, operands, operand_count);
    node->vector = ts_duplicate(graph->arena, op, 1, sizeof *op);
    ts_graph_evaluate(graph, node);
    for (; node; node = node->next_result)
        *results++ = ts_graph_whole(node);
}

static bool same_ref(ts_ref a, ts_ref b)
{
    return a.node == b.node && a.read_as == b.read_as && ts_access_equal(a.access, b.access);
}

ts_ref ts_graph_merge(ts_graph *graph, const ts_ref *refs, const bool *const *onlys, int32_t count)
{
    const ts_shape *shape = ts_ref_shape(refs[0]);
    bool same = true, constant = true;
    for (int32_t i = 0; i < count; i++) {
        same &= same_ref(refs[0], refs[i]);
        constant &= refs[i].node->kind == TS_GRAPH_CONSTANT;
    }
    if (same || ts_shape_elements(shape) == 0)
        return refs[0];
    if (constant) {
        /* Selects keep counters known. */
        ts_ref merged = refs[0];
        for (int32_t i = 1; i < count; i++) {
            const ts_array mask = {.dtype = TS_BOOL, .data = (void *)onlys[i]};
            const ts_ref here = ts_graph_constant(graph, &mask, true);
            merged = ts_graph_select(graph, ts_graph_broadcast(graph, here, shape, NULL), refs[i],
                                     merged);
        }
        return merged;
    }
    ts_ref *copies = TS_NEW_ARRAY(graph->arena, ts_ref, count);
    for (int32_t i = 0; i < count; i++) {
        ts_graph_node *copy = ts_graph_add(graph, TS_GRAPH_COPY, refs[i].dtype, shape, &refs[i], 1);
        copy->only = onlys[i];
        copy->stored = true;
        copies[i] = ts_graph_whole(copy);
    }
    ts_graph_node *merge = ts_graph_add(graph, TS_GRAPH_MERGE, refs[0].dtype, shape, copies, count);
    for (int32_t i = 0; i < count; i++)
        copies[i].node->merge = merge;
    return ts_graph_whole(merge);
}
