/* What the lowering of a step may use. Each op is a ts_step_kind, listed in plan/step_kinds.c. */
#pragma once
#include "plan/job.h"

typedef struct ts_planner {
    ts_arena *arena;
    const ts_job *job;
    ts_program *program;
    const ts_mesh *mesh;
    ts_planner_kind kind;
    /* Of the step being lowered. */
    int32_t step;
    ts_where where;
    const bool *only;
    ts_precision precision;
    bool per_shard; /* Inside shard_map, where each tensor is a shard and has no sharding. */
    struct ts_scope *scope; /* Names, sizes and rules. */
    struct ts_plan_cache *cache;
} ts_planner;

typedef struct ts_step_kind {
    const char *name;
    const char *const *keys; /* Beyond op, only, prefetch, pinned and remat; ends with a null. */
    ts_status (*lower)(ts_planner *planner, const ts_node *step, ts_error *err);
} ts_step_kind;

/** The step's `inputs`: at least `least` and at most `most`. `count` may be null. */
ts_status ts_step_inputs(ts_planner *planner, const ts_node *step, int least, int most,
                         ts_tensor *inputs, int *count, ts_error *err);

/** A positive size: a number, or a name from `sizes`. A null node leaves it as it was. */
ts_status ts_read_size(ts_planner *planner, const ts_node *node, const char *what, int64_t *size,
                       ts_error *err);
ts_status ts_read_shape(ts_planner *planner, const ts_node *node, ts_shape *shape, ts_error *err);

/** A spec, through `rules`, checked against the shape. A null node leaves it as it was. */
ts_status ts_read_sharding(ts_planner *planner, const ts_node *node, const ts_shape *shape,
                           ts_sharding *sharding, ts_error *err);

/** Reshards a result to the step's `sharding`, if it has one, and names it by its `output`. */
ts_status ts_step_output(ts_planner *planner, const ts_node *step, const ts_tensor *result,
                         ts_error *err);

/** Gives a tensor a name, replacing what had it. */
ts_status ts_plan_bind(ts_planner *planner, const ts_node *name, const ts_tensor *tensor,
                       ts_error *err);

/** A tensor with a new value, named after the step, for an instruction to write. */
ts_tensor ts_plan_tensor(ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                         const ts_sharding *sharding);
ts_dtype ts_plan_dtype(const ts_planner *planner, const ts_tensor *tensor);

/** Appends an instruction under the current step and `only`. */
ts_status ts_plan_emit(ts_planner *planner, const ts_instruction *instruction, ts_error *err);

/** The same tensor under another sharding. `reason` says what needs it so. */
ts_status ts_plan_reshard(ts_planner *planner, const ts_tensor *tensor, const ts_sharding *to,
                          const char *reason, ts_tensor *result, ts_error *err);

/** Reduces partial results across mesh axes, ending in the sharding `to`: by reduce-scatter where
 *  that uses those axes, and by all-reduce elsewhere. */
ts_status ts_plan_reduce(ts_planner *planner, const ts_tensor *partial, const ts_axes *axes,
                         ts_reduction reduction, const ts_sharding *to, ts_tensor *result,
                         ts_error *err);

/** A sharded product with its collectives. With a null `to`, the result's sharding follows from
 *  the operands'. */
ts_status ts_plan_product(ts_planner *planner, const ts_product *product, const ts_tensor *left,
                          const ts_tensor *right, int result_rank, ts_dtype dtype,
                          const ts_sharding *to, ts_tensor *result, ts_error *err);
