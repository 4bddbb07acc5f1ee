/* The products that a step's `algorithm` names. */
#pragma once
#include "plan/product/product.h"

typedef enum ts_product_algorithm {
    TS_PRODUCT_AUTO,
    TS_PRODUCT_GATHER,
    TS_PRODUCT_REDUCE_SCATTER,
    TS_PRODUCT_COLLECTIVE,
    TS_PRODUCT_SUMMA,
    TS_PRODUCT_CANNON,
    TS_PRODUCT_2_5D,
    TS_PRODUCT_3D,
    TS_PRODUCT_ALGORITHM_COUNT,
} ts_product_algorithm;

extern const char *const ts_product_algorithm_names[TS_PRODUCT_ALGORITHM_COUNT];

ts_status ts_read_product_algorithm(ts_planner *planner, int *algorithm, ts_error *err);
ts_status ts_plan_distributed(ts_planner *planner, const ts_sharded_product *task,
                              ts_product_algorithm algorithm, ts_tensor *result, ts_error *err);

/* For the algorithms' own files. These work on local tensors. */

/** SUMMA, Cannon, 2.5D and 3D. */
ts_status ts_plan_on_grid(ts_planner *planner, const ts_sharded_product *task,
                          ts_product_algorithm algorithm, ts_tensor *result, ts_error *err);
ts_status ts_plan_collective_matmul(ts_planner *planner, const ts_sharded_product *task,
                                    ts_tensor *result, ts_error *err);

/** Adds the operands' product to a running sum, whose value is -1 at first, giving `dtype`. */
ts_status ts_plan_accumulate(ts_planner *planner, const ts_sharded_product *task,
                             const ts_tensor operands[2], ts_dtype dtype, ts_tensor *sum,
                             ts_error *err);
/** A ppermute among the devices along some axes. */
ts_status ts_plan_permute(ts_planner *planner, const ts_axes *axes, const int32_t *target_of,
                          const char *reason, const ts_tensor *tensor, ts_tensor *result,
                          ts_error *err);
/** Each device passes the tensor to the one before it. */
ts_status ts_plan_pass_back(ts_planner *planner, const ts_axes *axes, const char *reason,
                            const ts_tensor *tensor, ts_tensor *result, ts_error *err);
