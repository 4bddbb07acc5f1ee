/* Passes that make the graph smaller before it is fused. */
#include "hlo/graph/graph.h"

static bool is_live(const ts_graph_node *node)
{
    return node->uses > 0 || node->kept;
}

static void add_use(ts_ref ref)
{
    ts_graph_node *node = ref.node;
    node->used_as = node->uses == 0 || node->used_as == ref.read_as ? ref.read_as : node->dtype;
    node->uses++;
}

/* Stores a result in the narrower float to which all its readers round it. XLA:CPU computes a bf16
 * program in f32 between converts; this gives back its bf16 buffers and messages. */
static void narrow(ts_graph_node *node)
{
    const ts_dtype dtype = node->used_as;
    if (node->uses == 0 || node->dtype != TS_F32 || dtype == TS_F32 || !ts_dtype_is_float(dtype))
        return;
    if (node->kind == TS_GRAPH_COPY) {
        ts_ref *source = &node->operands[0];
        if (source->read_as == source->node->dtype || source->read_as == dtype)
            source->read_as = source->dtype = dtype;
    } else if (node->kind == TS_GRAPH_COLLECTIVE && node->collective->may_narrow) {
        /* Such a collective reads a copy of its own, which is narrowed next. */
        node->operands[0].read_as = node->operands[0].dtype = dtype;
    } else if (node->kind != TS_GRAPH_SCALAR &&
               (node->kind != TS_GRAPH_PRODUCT || !ts_dtype_is_float(node->operands[0].dtype))) {
        return;
    }
    node->dtype = dtype;
}

static void count_uses(ts_graph *graph, bool narrowing)
{
    for (int32_t n = 0; n < graph->nodes.count; n++)
        graph->nodes.items[n]->uses = 0;
    for (int32_t i = 0; i < graph->outputs.count; i++)
        add_use(graph->outputs.items[i]);
    for (int32_t n = graph->nodes.count - 1; n >= 0; n--) {
        ts_graph_node *node = graph->nodes.items[n];
        if (!is_live(node))
            continue;
        if (narrowing)
            narrow(node);
        for (int32_t i = 0; i < node->operand_count; i++)
            add_use(node->operands[i]);
    }
}

static void take_shortcuts(ts_graph *graph)
{
    for (int32_t n = 0; n < graph->nodes.count; n++) {
        ts_graph_node *node = graph->nodes.items[n];
        if (node->kind == TS_GRAPH_COPY && node->shortcut && node->shortcut->all_reduce->uses == 1)
            node->operands[0] = node->shortcut->scattered;
    }
}

static void bypass_idle_copy(ts_ref *ref)
{
    const ts_graph_node *copy = ref->node;
    if (copy->kind == TS_GRAPH_COPY && !copy->merge && copy->dtype == copy->operands[0].dtype &&
        ts_ref_is_dense(copy->operands[0])) {
        ref->node = copy->operands[0].node;
        ref->node->stored |= copy->stored;
    }
}

void ts_graph_simplify(ts_graph *graph)
{
    count_uses(graph, false);
    take_shortcuts(graph);
    count_uses(graph, true);
    for (int32_t n = 0; n < graph->nodes.count; n++) {
        const ts_graph_node *node = graph->nodes.items[n];
        for (int32_t i = 0; i < node->operand_count; i++)
            bypass_idle_copy(&node->operands[i]);
    }
    for (int32_t i = 0; i < graph->outputs.count; i++)
        bypass_idle_copy(&graph->outputs.items[i]);
    count_uses(graph, false);

    int32_t live_count = 0;
    for (int32_t n = 0; n < graph->nodes.count; n++)
        if (is_live(graph->nodes.items[n]))
            graph->nodes.items[live_count++] = graph->nodes.items[n];
    graph->nodes.count = live_count;
}
