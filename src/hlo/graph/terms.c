/* Elementwise nodes as the terms of a formula. */
#include "hlo/graph/graph.h"

bool ts_ref_is_splat(ts_ref ref)
{
    if (ref.node->kind != TS_GRAPH_CONSTANT || ref.node->constant.by_position ||
        ts_shape_elements(&ref.node->whole.shape) == 0)
        return false;
    for (int d = 0; d < ref.access->shape.rank; d++)
        if (ref.access->view.strides[d] != 0)
            return false;
    return true;
}

int32_t ts_ref_term(ts_formula_builder *builder, ts_ref ref)
{
    int32_t term = ref.node->term_number;
    if (ts_ref_is_splat(ref)) {
        const size_t bytes = ts_dtype_host_bytes(ref.node->dtype);
        const char *data = ref.node->constant.data;
        ts_term constant = {.kind = TS_SCALAR_CONSTANT, .dtype = ref.node->dtype};
        memcpy(&constant.bits, data + (size_t)ref.access->view.offset * bytes, bytes);
        term = ts_term_add(builder, constant);
    }
    return ts_term_convert(builder, ts_term_convert(builder, term, ref.read_as), ref.dtype);
}

int32_t ts_graph_node_term(ts_formula_builder *builder, const ts_graph_node *node,
                           const int32_t *operands)
{
    int32_t result = operands[0];
    if (node->kind == TS_GRAPH_SCALAR) {
        ts_term term = node->term;
        memcpy(term.operands, operands, (size_t)node->operand_count * sizeof *operands);
        result = ts_term_add(builder, term);
    }
    return ts_term_convert(builder, result, node->dtype);
}

static bool is_scalar_term(ts_ref ref)
{
    return ts_ref_is_splat(ref) || ref.node->kind == TS_GRAPH_INPUT ||
           (ts_graph_is_elementwise(ref.node) && ts_shape_elements(&ref.node->whole.shape) == 1);
}

/* Marks what the results depend on. */
static bool mark_terms(ts_graph *graph, int32_t first, const ts_ref *results, int32_t result_count)
{
    bool scalar = true;
    for (int32_t i = 0; i < result_count; i++) {
        scalar &= is_scalar_term(results[i]);
        results[i].node->uses++;
    }
    for (int32_t n = graph->nodes.count - 1; n >= first; n--) {
        const ts_graph_node *node = graph->nodes.items[n];
        for (int32_t i = 0; node->uses > 0 && i < node->operand_count; i++) {
            scalar &= is_scalar_term(node->operands[i]);
            node->operands[i].node->uses++;
        }
    }
    return scalar;
}

bool ts_graph_take_formula(ts_graph *graph, int32_t first, const ts_ref *inputs,
                           int32_t input_count, const ts_ref *results, int32_t result_count,
                           ts_formula *formula)
{
    if (!mark_terms(graph, first, results, result_count))
        return false;
    ts_formula_builder builder = {.arena = graph->program->arena};
    for (int32_t i = 0; i < input_count; i++)
        if (inputs[i].node->uses > 0)
            inputs[i].node->term_number = ts_term_input(&builder, i, inputs[i].dtype);
    for (int32_t n = first; n < graph->nodes.count; n++) {
        ts_graph_node *node = graph->nodes.items[n];
        if (node->uses == 0)
            continue;
        int32_t operands[3] = {0};
        for (int32_t i = 0; i < node->operand_count; i++)
            operands[i] = ts_ref_term(&builder, node->operands[i]);
        node->term_number = ts_graph_node_term(&builder, node, operands);
    }
    int32_t *terms = TS_NEW_ARRAY(graph->arena, int32_t, result_count);
    for (int32_t i = 0; i < result_count; i++)
        terms[i] = ts_ref_term(&builder, results[i]);
    *formula = ts_formula_finish(&builder, terms, result_count);
    graph->nodes.count = first;
    return true;
}
