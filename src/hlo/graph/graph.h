/* A flat graph of array operations, between HLO and the program.
 *
 * Broadcasts, transposes, slices, reshapes and converts make no node: they change the reference
 * through which a node is read. Small operations on constants are evaluated as they are added.
 * Callers check shapes and dtypes, so nothing here fails. */
#pragma once
#include "hlo/text/scanner.h"
#include "program/program.h"
#include "vpu/formula.h"

typedef struct ts_graph_node ts_graph_node;

/** An array of this shape, read from a node's elements. Dimensions of size 1 have stride 0. */
typedef struct ts_access {
    ts_shape shape;
    ts_view view;
} ts_access;

/** A node's elements, rearranged, converted to `read_as`, and then widened exactly to `dtype`. */
typedef struct ts_ref {
    ts_graph_node *node;
    const ts_access *access;
    ts_dtype read_as, dtype;
} ts_ref;

/** An op of the HLO text, which becomes a step if it leaves an instruction. */
typedef struct ts_site {
    const char *op;
    const char *scope; /* The source name of the calls around it, or null. */
    ts_span name;
    ts_where where;
    int32_t step; /* -1 until then. */
} ts_site;

typedef enum ts_graph_kind {
    TS_GRAPH_INPUT,
    TS_GRAPH_CONSTANT,
    TS_GRAPH_COPY,   /* Lays a reference out densely. */
    TS_GRAPH_SCALAR, /* Elementwise. */
    /* The operands of the rest are dense. */
    TS_GRAPH_VECTOR,
    TS_GRAPH_PRODUCT,
    TS_GRAPH_COLLECTIVE,
    TS_GRAPH_COST,
    TS_GRAPH_REINTERPRET, /* The same bytes as another dtype. */
    TS_GRAPH_RESULT,      /* A further result of its operand. */
    TS_GRAPH_MERGE,       /* Its operands are copies made on disjoint sets of devices. */
} ts_graph_kind;

typedef struct ts_graph_collective {
    ts_request request; /* But for its dtype and size, which follow the node. */
    int dim;
    bool may_narrow; /* XLA:CPU may have widened it from the dtype that its readers convert to. */
} ts_graph_collective;

typedef struct ts_graph_cost {
    double flops;
    int64_t bytes;
    bool has_result;
} ts_graph_cost;

/** What a copy reads instead if it proves to be the only reader of `all_reduce`. */
typedef struct ts_shortcut {
    ts_graph_node *all_reduce;
    ts_ref scattered;
} ts_shortcut;

/** How a node's readers let it be fused; see fuse.c. */
typedef struct ts_fusion {
    ts_graph_node *reader; /* The first instruction to read it. */
    ts_access access;      /* Where that reads it, if it is a formula. */
    bool one_access;       /* It is, and always reads there. */
    bool read_elsewhere;
    bool inlined;         /* Computed in its reader's formula. */
    bool on_chip;         /* Its own instruction on the host, but in its reader's kernel. */
    int32_t position;     /* Instructions go by this, and then by their nodes' order. */
    int32_t member_count; /* Of a formula: the nodes inlined in it, linked in order. */
    ts_graph_node *next_member;
    const ts_view *views; /* Of its operands, from its formula's indices. */
} ts_fusion;

struct ts_graph_node {
    ts_graph_kind kind;
    ts_dtype dtype;
    ts_access whole;
    ts_site *site;
    const bool *only;
    int32_t operand_count;
    ts_ref *operands;
    ts_graph_node *next_result;
    ts_graph_node *merge; /* Of a copy: the node whose value it writes, or null. */
    union {
        ts_constant constant;
        ts_shortcut *shortcut;
        ts_term term; /* Without its operands. */
        const ts_vector_op *vector;
        const ts_product *product;
        ts_graph_collective *collective;
        ts_graph_cost cost;
    };
    bool kept;   /* Live even if nothing reads it. */
    bool stored; /* Never fused into a reader. */
    /* For the passes. */
    int32_t order;
    int32_t uses;
    ts_dtype used_as; /* What every reader converts it to, or else its own dtype. */
    ts_fusion *fusion;
    int32_t term_number;
    int32_t value; /* In the program, or -1. */
};

typedef struct ts_graph {
    ts_arena *arena;                /* Dies after the import. */
    ts_program *program;            /* Its arena holds whatever an instruction will point to. */
    TS_LIST(ts_graph_node *) nodes; /* In order; no inputs or constants. */
    TS_LIST(ts_ref) outputs;        /* Dense. */
    int64_t evaluated_bytes;
    /* For new nodes. */
    ts_site *site;
    const bool *only;
} ts_graph;

static inline const ts_shape *ts_ref_shape(ts_ref ref)
{
    return &ref.access->shape;
}

static inline bool ts_graph_is_elementwise(const ts_graph_node *node)
{
    return node->kind == TS_GRAPH_COPY || node->kind == TS_GRAPH_SCALAR;
}

/* Nodes: graph.c. */

ts_ref ts_graph_whole(ts_graph_node *node);

/** The caller fills in what is particular to the kind. Operands are made dense if need be. */
ts_graph_node *ts_graph_add(ts_graph *graph, ts_graph_kind kind, ts_dtype dtype,
                            const ts_shape *shape, const ts_ref *operands, int32_t operand_count);

/** A node with several results, whose dtypes and shapes are those of `types`. */
ts_graph_node *ts_graph_add_many(ts_graph *graph, ts_graph_kind kind, const ts_array *types,
                                 int32_t count, const ts_ref *operands, int32_t operand_count);

ts_ref ts_graph_input(ts_graph *graph, int32_t value, ts_dtype dtype, const ts_shape *shape);

/** Borrows the data, which holds one such array for each position if `by_position`. */
ts_ref ts_graph_constant(ts_graph *graph, const ts_array *array, bool by_position);
ts_ref ts_graph_filled(ts_graph *graph, ts_dtype dtype, const ts_shape *shape, double value);

/** `term` gives the kind, the result's dtype and the order. The operands share a shape. */
ts_ref ts_graph_scalar(ts_graph *graph, ts_term term, const ts_ref *operands);

/** The same for a kind whose result has its operands' dtype, or is a comparison. */
ts_ref ts_graph_binary(ts_graph *graph, ts_scalar_kind kind, ts_ref left, ts_ref right);
ts_ref ts_graph_select(ts_graph *graph, ts_ref predicate, ts_ref if_true, ts_ref if_false);

/** Copies `op` itself; what it points to must be in the program's arena. */
void ts_graph_vector(ts_graph *graph, const ts_vector_op *op, const ts_ref *operands,
                     int32_t operand_count, const ts_array *types, int32_t count, ts_ref *results);

/** On the devices of onlys[i], the array refs[i]. */
ts_ref ts_graph_merge(ts_graph *graph, const ts_ref *refs, const bool *const *onlys, int32_t count);

/* References: ref.c. */

ts_access ts_access_dense(const ts_shape *shape);
bool ts_access_equal(const ts_access *a, const ts_access *b);

/** `outer` reads the array that `inner` describes. False if no single view does both. */
bool ts_access_compose(const ts_access *outer, const ts_access *inner, ts_view *composed);

/** Whether it is all of its node, unconverted and in order, though perhaps reshaped. */
bool ts_ref_is_dense(ts_ref ref);
ts_ref ts_graph_dense(ts_graph *graph, ts_ref ref);

/** `view` reads `ref` as if it were dense. */
ts_ref ts_graph_view(ts_graph *graph, ts_ref ref, const ts_shape *shape, const ts_view *view);
ts_ref ts_graph_reshape(ts_graph *graph, ts_ref ref, const ts_shape *shape);

/** Dimension d of the result is dimension order[d] of `ref`. */
ts_ref ts_graph_transpose(ts_graph *graph, ts_ref ref, const int *order);

/** Dimension d of `ref` becomes dimension dims[d] of the result. */
ts_ref ts_graph_broadcast(ts_graph *graph, ts_ref ref, const ts_shape *shape, const int *dims);
ts_ref ts_graph_slice(ts_graph *graph, ts_ref ref, const int64_t *start, const ts_shape *shape);
ts_ref ts_graph_reverse(ts_graph *graph, ts_ref ref, uint32_t dim_mask);
ts_ref ts_graph_convert(ts_graph *graph, ts_ref ref, ts_dtype dtype);

/** The narrowest dtype from which all of `refs`, which share a dtype, were widened. */
ts_dtype ts_graph_narrow_dtype(ts_graph *graph, const ts_ref *refs, int32_t count);

/* Constants: evaluate.c. */

/** Turns the newest node, with its further results, into constants if it is small and its operands
 *  are constants. */
void ts_graph_evaluate(ts_graph *graph, ts_graph_node *node);

/** An integer scalar's value at each position, or null if that depends on tensor values. When it
 *  is the same everywhere, there is one value and `*varies` is false. */
const int64_t *ts_graph_known(ts_graph *graph, ts_ref scalar, bool *varies);

/* Formulas: terms.c. */

/** Whether a reference is one number, on every device. */
bool ts_ref_is_splat(ts_ref ref);

/** The term for a reference: a constant if it is a splat, or else its node's `term_number`. */
int32_t ts_ref_term(ts_formula_builder *builder, ts_ref ref);

/** Adds an elementwise node's terms, given those of its operands. */
int32_t ts_graph_node_term(ts_formula_builder *builder, const ts_graph_node *node,
                           const int32_t *operands);

/** Removes the nodes from `first` on, and gives them as a function of `inputs`. False unless all
 *  are elementwise on scalars. */
bool ts_graph_take_formula(ts_graph *graph, int32_t first, const ts_ref *inputs,
                           int32_t input_count, const ts_ref *results, int32_t result_count,
                           ts_formula *formula);

/* From the graph to the program, in this order. */

/** Drops dead nodes and idle copies, takes shortcuts, and stores results as they are read. */
void ts_graph_simplify(ts_graph *graph);

/** Groups nodes into kernels, and leaves in `nodes` those that are instructions, in order. */
void ts_graph_fuse(ts_graph *graph);

/** `values` receives one for each output. */
ts_status ts_graph_emit(ts_graph *graph, int32_t *values, ts_error *err);
