/* The operands of an elementwise op. */
#pragma once
#include "plan/planner.h"

/** Broadcasts shapes as NumPy does, and reshards the inputs so that their shards broadcast too:
 *  to the step's `sharding`, or else as the largest lies. Fills in the result's shape and sharding.
 */
ts_status ts_plan_align(ts_planner *planner, ts_tensor *inputs, int count, ts_tensor *like,
                        ts_error *err);
/** Reshards one input so that its shards broadcast to those of `like`. */
ts_status ts_plan_align_to(ts_planner *planner, ts_tensor *input, const ts_tensor *like,
                           ts_error *err);
