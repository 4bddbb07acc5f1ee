/* A sharded product. Its layout says which mesh axes split each of its labels. */
#pragma once
#include "plan/reshard.h"

enum {
    TS_MAX_LABELS = 2 * TS_MAX_RANK,
};

typedef enum ts_side {
    TS_LEFT,
    TS_RIGHT,
    TS_RESULT,
    TS_SIDE_COUNT,
} ts_side;

typedef struct ts_sharded_product {
    const ts_product *product;
    ts_tensor sides[TS_SIDE_COUNT]; /* The result has no value yet, and the sharding it must get. */
    ts_dtype operand_dtype, dtype;
    int label_count;
    int8_t dim_of[TS_SIDE_COUNT][TS_MAX_LABELS]; /* -1 where a side lacks the label. */
    int64_t sizes[TS_MAX_LABELS];
} ts_sharded_product;

typedef struct ts_layout {
    ts_axes of_label[TS_MAX_LABELS];
} ts_layout;

/** Labels count from 0 with no gaps. The result is replicated until the caller says otherwise. */
ts_sharded_product ts_product_describe(const ts_planner *planner, const ts_product *product,
                                       const ts_tensor operands[2], int result_rank,
                                       ts_dtype dtype);
/** How a side shards a label; by nothing if it lacks it. */
ts_axes ts_label_axes(const ts_sharded_product *task, ts_side side, int label);
ts_sharding ts_layout_sharding(const ts_sharded_product *task, const ts_layout *layout,
                               ts_side side);
/** The axes along which the results are partial sums, as a mask. */
uint32_t ts_layout_partial(const ts_sharded_product *task, const ts_layout *layout);

/** All its axes. */
uint32_t ts_layout_mask(const ts_layout *layout);

/** The result's sharding, carried further by the operands' wherever they agree with it. */
ts_sharding ts_propagated_sharding(const ts_sharded_product *task);
ts_layout ts_xla_layout(const ts_planner *planner, const ts_sharded_product *task);
ts_layout ts_best_layout(ts_planner *planner, const ts_sharded_product *task);

/** Brings both operands into a layout. */
ts_status ts_plan_operands(ts_planner *planner, const ts_sharded_product *task,
                           const ts_layout *layout, ts_tensor operands[2], ts_error *err);
/** The product of two devices' arrays, as a local tensor. */
ts_status ts_plan_local_product(ts_planner *planner, const ts_sharded_product *task,
                                const ts_tensor operands[2], ts_dtype dtype, ts_tensor *result,
                                ts_error *err);
/** From each device's result under a layout to the task's sharding. */
ts_status ts_plan_settle(ts_planner *planner, const ts_sharded_product *task,
                         const ts_layout *layout, const ts_tensor *local, ts_tensor *result,
                         ts_error *err);
/** All three of the above. */
ts_status ts_plan_laid_out(ts_planner *planner, const ts_sharded_product *task,
                           const ts_layout *layout, ts_tensor *result, ts_error *err);
/** By the planner's own choice, or the step's `algorithm`, into the step's `sharding`. */
ts_status ts_plan_product(ts_planner *planner, ts_sharded_product *task, ts_tensor *result,
                          ts_error *err);
