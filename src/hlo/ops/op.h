/* Lowering one HLO op into the graph. Each file here gives a table of ops. The text is not trusted:
 * an op checks whatever the graph or the vector unit relies on. */
#pragma once
#include "base/text.h"
#include "hlo/graph/graph.h"
#include "hlo/import.h"
#include "hlo/text/module.h"

typedef struct ts_hlo_value {
    ts_ref array; /* With a null node in a tuple. */
    int32_t count;
    const struct ts_hlo_value *items;
} ts_hlo_value;

typedef struct ts_lowering {
    ts_graph graph;
    const ts_hlo_module *module;
    const ts_hlo_call *call;
    ts_error *err;
    ts_map *kind_named;
    struct ts_known_op *known; /* For each op of the module. */
    const char *scope;
    int depth;
    int64_t lowered_count;
} ts_lowering;

/** The op in hand. */
typedef struct ts_hlo_task {
    ts_lowering *lowering;
    ts_graph *graph;
    const ts_hlo_op *op;
    const ts_hlo_type *type; /* Of its result; for a start, of what its done gives. */
    int variant;
    int32_t count;
    const ts_hlo_value *values;
    const ts_ref *arrays;          /* The same operands, if the op takes only arrays. */
    const ts_hlo_value *arguments; /* Of the computation that it is in. */
    int32_t argument_count;
    ts_hlo_value result;
} ts_hlo_task;

enum {
    TS_ANY_COUNT = INT32_MAX,
};

typedef enum ts_hlo_form {
    TS_ARRAYS_TO_ARRAY,
    TS_ARRAYS_TO_ANY,
    TS_ANY_TO_ANY,
} ts_hlo_form;

typedef struct ts_hlo_kind {
    const char *name;
    ts_status (*lower)(ts_hlo_task *task);
    ts_hlo_form form;
    int32_t least_operands, most_operands;
    int variant;
} ts_hlo_kind;

/** Each ends with a null name. */
extern const ts_hlo_kind ts_hlo_control_ops[], ts_hlo_elementwise_ops[], ts_hlo_movement_ops[],
    ts_hlo_indexed_ops[], ts_hlo_fold_ops[], ts_hlo_product_ops[], ts_hlo_collective_ops[];

/* hlo/lower.c */

ts_status ts_hlo_invoke(ts_lowering *lowering, int32_t computation, const ts_hlo_value *arguments,
                        int32_t count, ts_hlo_value *result);
typedef TS_LIST(ts_ref) ts_ref_list;
void ts_hlo_flatten(ts_arena *arena, const ts_hlo_value *value, ts_ref_list *arrays);

/* hlo/ops/op.c */

ts_where ts_hlo_where(const ts_hlo_task *task);
void ts_hlo_report(const ts_hlo_task *task, const char *format, ...) TS_PRINTF(2);
/** The message follows the op's opcode and name. */
#define ts_hlo_fail(task, ...) (ts_hlo_report(task, __VA_ARGS__), (ts_status)TS_ERR_INPUT)
#define ts_hlo_misfit(task)                                                                        \
    ts_hlo_fail(task, "has attributes, operands and a type that do not fit together")

ts_span ts_hlo_text(const ts_hlo_task *task, const char *key);
/** A scanner over an attribute's value; fails if the op lacks it. */
ts_status ts_hlo_scanner(const ts_hlo_task *task, const char *key, ts_scanner *scan);
/** Leaves the value as it is if the op lacks the attribute. */
ts_status ts_hlo_integer(const ts_hlo_task *task, const char *key, int64_t least, int64_t most,
                         int64_t *value);
/** Distinct dimensions below `rank`; none if the op lacks the attribute. */
ts_status ts_hlo_dims(const ts_hlo_task *task, const char *key, int rank, ts_dim_list *dims);
uint32_t ts_dims_mask(const ts_dim_list *dims);
ts_status ts_hlo_scan_computation(const ts_hlo_task *task, ts_scanner *scan, int32_t *computation);
ts_status ts_hlo_computation_at(const ts_hlo_task *task, const char *key, int32_t *computation);
/** A computation on scalars of these dtypes, whose results must have those. */
ts_status ts_hlo_formula(ts_hlo_task *task, const char *key, const ts_dtype *inputs,
                         int32_t input_count, const ts_dtype *results, int32_t result_count,
                         ts_formula *formula);
/** The `window` attribute over so many dimensions. `reversed` may be null. */
ts_status ts_hlo_window(const ts_hlo_task *task, int rank, ts_window_dim *window,
                        uint32_t *reversed);
/** How many windows fit along a dimension. */
int64_t ts_window_count(const ts_window_dim *window, int64_t size);
/** The result's arrays, as types with no data; fails unless there are `count`. */
ts_status ts_hlo_result_types(const ts_hlo_task *task, int32_t count, ts_array **types);
/** Sets the result: a tuple of these, or just the one if the op's type is an array. */
void ts_hlo_give(ts_hlo_task *task, const ts_ref *arrays, int32_t count);
/** A vector op on the task's operands, into its result types. */
ts_status ts_hlo_give_vector(ts_hlo_task *task, const ts_vector_op *op, int32_t count);

/** The same for an op that only moves the elements of its first operands. If XLA:CPU widened them
 *  from bf16, they move as bf16. */
ts_status ts_hlo_give_moved(ts_hlo_task *task, const ts_vector_op *op, int32_t moved_count);

static inline bool ts_is_scalar_of(ts_ref ref, ts_dtype dtype)
{
    return ts_ref_shape(ref)->rank == 0 && ref.dtype == dtype;
}

static inline bool ts_is_index_dtype(ts_dtype dtype)
{
    return dtype != TS_BOOL && !ts_dtype_is_float(dtype);
}

/* hlo/ops/collectives.c */

/** If the task's dynamic slice cuts an all-reduce among its members, lets a reduce-scatter stand
 *  in for both. */
void ts_hlo_offer_reduce_scatter(ts_hlo_task *task);

/* hlo/ops/replica_groups.c */

ts_status ts_hlo_groups(const ts_hlo_task *task, const ts_groups **groups);

/* hlo/ops/folds.c */

ts_status ts_hlo_lower_top_k(ts_hlo_task *task);
