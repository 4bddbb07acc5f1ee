/* Instructions that many ops are made of. A result may be the same variable as an input. */
#pragma once
#include "plan/planner.h"
#include "vpu/formula.h"

/** A vector op into `result`, which the caller has made. The op is copied. */
ts_status ts_plan_vector(ts_planner *planner, ts_vector_op op, const ts_tensor *inputs, int count,
                         const ts_tensor *result, ts_error *err);
/** Term `term` of a formula over inputs whose shards broadcast to those of `like`. */
ts_status ts_plan_map(ts_planner *planner, const ts_formula_builder *formula, int32_t term,
                      const ts_tensor *inputs, int count, const ts_tensor *like, ts_tensor *result,
                      ts_error *err);
/** Starts a formula in which term i is input i. */
ts_formula_builder ts_plan_formula(ts_planner *planner, const ts_tensor *inputs, int count);
/** Adds nothing if the tensor has that dtype. */
ts_status ts_plan_convert(ts_planner *planner, const ts_tensor *tensor, ts_dtype dtype,
                          ts_tensor *result, ts_error *err);
/** The same shards, seen as those of another tensor. */
ts_status ts_plan_alias(ts_planner *planner, const ts_tensor *tensor, const ts_shape *shape,
                        const ts_sharding *sharding, ts_tensor *result, ts_error *err);
/** Copies what `view` reads of each shard into `result`, which the caller has made. */
ts_status ts_plan_view(ts_planner *planner, const ts_tensor *tensor, ts_view view,
                       const ts_tensor *result, ts_error *err);
ts_status ts_plan_scalar(ts_planner *planner, ts_dtype dtype, double value, ts_tensor *result,
                         ts_error *err);
/** Sets every element of `result`, which the caller has made. */
ts_status ts_plan_fill(ts_planner *planner, double value, const ts_tensor *result, ts_error *err);
/** Reduces over the dimensions in `dim_mask`, across devices too, leaving each with size 1. */
ts_status ts_plan_fold(ts_planner *planner, const ts_tensor *tensor, uint32_t dim_mask,
                       ts_reduction reduction, ts_dtype dtype, ts_tensor *result, ts_error *err);
/** Removes dimensions of size 1. */
ts_status ts_plan_squeeze(ts_planner *planner, const ts_tensor *tensor, uint32_t dim_mask,
                          ts_tensor *result, ts_error *err);

/** What two dtypes meet in, as JAX promotes them. */
ts_dtype ts_promoted(ts_dtype a, ts_dtype b);
/** What sums of this dtype are kept in. */
ts_dtype ts_sum_dtype(ts_dtype dtype);
