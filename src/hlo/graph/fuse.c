/* Groups nodes into kernels, from the last node to the first.
 *
 * An elementwise node joins the formula that reads it first, if that reads each of its elements in
 * one way only. If later instructions need it too, it becomes another output of that formula.
 * Nothing is computed twice. A producer that cannot join a formula, but has one reader that XLA
 * would fuse it into, runs just before that reader and stays on the chip. */
#include "hlo/graph/graph.h"
#include <stdlib.h>

enum {
    MAX_FORMULA_NODES = 400,
};

static int compare_places(const ts_graph_node *a, const ts_graph_node *b)
{
    return a->fusion->position != b->fusion->position ? a->fusion->position - b->fusion->position
                                                      : a->order - b->order;
}

static int compare_listed(const void *a, const void *b)
{
    return compare_places(*(ts_graph_node *const *)a, *(ts_graph_node *const *)b);
}

/* `view` is null unless the reader is a formula. */
static void add_reader(ts_graph_node *node, ts_graph_node *reader, const ts_view *view)
{
    ts_fusion *fusion = node->fusion;
    if (!fusion)
        return;
    const ts_access access = {reader->whole.shape, view ? *view : (ts_view){0}};
    if (fusion->reader == reader) {
        fusion->one_access &= ts_access_equal(&fusion->access, &access);
        return;
    }
    fusion->read_elsewhere |= fusion->reader != NULL;
    if (!fusion->reader || compare_places(reader, fusion->reader) < 0) {
        fusion->reader = reader;
        fusion->access = access;
        fusion->one_access = view != NULL;
    }
}

static bool can_inline(const ts_graph_node *node)
{
    const ts_fusion *fusion = node->fusion;
    if (node->stored || !fusion->reader || !fusion->one_access ||
        fusion->reader->fusion->member_count == MAX_FORMULA_NODES)
        return false;
    const ts_access *access = &fusion->access;
    const int64_t elements = ts_shape_elements(&node->whole.shape);
    if (fusion->read_elsewhere)
        return node->only == fusion->reader->only &&
               ts_access_equal(access, &fusion->reader->whole) &&
               ts_shape_elements(&access->shape) == elements;
    /* Under a broadcast it would be computed again for every copy. */
    return node->kind == TS_GRAPH_COPY || ts_shape_elements(&access->shape) <= elements;
}

static bool compose_operands(const ts_graph_node *node, ts_view *views)
{
    for (int32_t i = 0; i < node->operand_count; i++)
        if (!ts_access_compose(&node->fusion->access, node->operands[i].access, &views[i]))
            return false;
    return true;
}

static bool is_vector(const ts_graph_node *node, ts_vector_kind kind)
{
    return node->kind == TS_GRAPH_VECTOR && node->vector->kind == kind;
}

/* Whether each of its elements can be made where it is needed. */
static bool streams(const ts_graph_node *node)
{
    return ts_graph_is_elementwise(node) || is_vector(node, TS_VECTOR_IOTA) ||
           is_vector(node, TS_VECTOR_PATCHES) || is_vector(node, TS_VECTOR_DYNAMIC_SLICE) ||
           is_vector(node, TS_VECTOR_PAD) || is_vector(node, TS_VECTOR_CONCATENATE);
}

static bool can_stay_on_chip(const ts_graph_node *node)
{
    const ts_graph_node *reader = node->fusion->reader;
    if (node->stored || !reader || node->fusion->read_elsewhere || !streams(node))
        return false;
    return streams(reader) || reader->kind == TS_GRAPH_PRODUCT ||
           is_vector(reader, TS_VECTOR_REDUCE) || is_vector(reader, TS_VECTOR_REDUCE_WINDOW);
}

static void place(ts_graph *graph, ts_graph_node *node)
{
    ts_fusion *fusion = node->fusion;
    ts_view *views = NULL;
    if (ts_graph_is_elementwise(node)) {
        fusion->views = views = TS_NEW_ARRAY(graph->arena, ts_view, node->operand_count);
        fusion->inlined = can_inline(node) && compose_operands(node, views);
        for (int32_t i = 0; !fusion->inlined && i < node->operand_count; i++)
            views[i] = node->operands[i].access->view;
    }
    ts_graph_node *instruction = fusion->inlined ? fusion->reader : node;
    if (fusion->inlined) {
        fusion->next_member = instruction->fusion->next_member;
        instruction->fusion->next_member = node;
        instruction->fusion->member_count++;
    } else {
        fusion->on_chip = can_stay_on_chip(node);
        fusion->position = fusion->on_chip ? fusion->reader->fusion->position : node->order;
    }
    for (int32_t i = 0; i < node->operand_count; i++)
        add_reader(node->operands[i].node, instruction, views ? &views[i] : NULL);
}

void ts_graph_fuse(ts_graph *graph)
{
    ts_graph_node **nodes = graph->nodes.items;
    ts_fusion *fusions = TS_NEW_ARRAY(graph->arena, ts_fusion, graph->nodes.count);
    for (int32_t n = 0; n < graph->nodes.count; n++)
        nodes[n]->fusion = &fusions[n];
    for (int32_t i = 0; i < graph->outputs.count; i++)
        if (graph->outputs.items[i].node->fusion)
            graph->outputs.items[i].node->fusion->read_elsewhere = true;
    for (int32_t n = graph->nodes.count - 1; n >= 0; n--)
        place(graph, nodes[n]);

    int32_t count = 0;
    for (int32_t n = 0; n < graph->nodes.count; n++)
        if (!nodes[n]->fusion->inlined && nodes[n]->kind != TS_GRAPH_RESULT &&
            nodes[n]->kind != TS_GRAPH_MERGE)
            nodes[count++] = nodes[n];
    graph->nodes.count = count;
    if (count > 0)
        qsort(nodes, (size_t)count, sizeof *nodes, compare_listed);
}
