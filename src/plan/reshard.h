/* Emits collectives. A result may be the same variable as the input. */
#pragma once
#include "plan/moves.h"

/** One collective from `input` into `output`, which the caller has made; a barrier has neither.
 *  `collective` gives the dimensions, and `request` all else. */
ts_status ts_plan_collective(ts_planner *planner, const ts_request *request,
                             ts_collective collective, const char *reason, const ts_tensor *input,
                             const ts_tensor *output, ts_error *err);
ts_status ts_plan_moves(ts_planner *planner, const ts_tensor *tensor, const ts_moves *moves,
                        ts_reduction reduction, ts_tensor *result, ts_error *err);
/** The same tensor under another sharding. Within a round of a loop it is moved only once. */
ts_status ts_plan_reshard(ts_planner *planner, const ts_tensor *tensor, const ts_sharding *to,
                          ts_tensor *result, ts_error *err);
/** The same for a step's operand, which `prefetch` may bring early. */
ts_status ts_plan_fetch(ts_planner *planner, const ts_tensor *tensor, const ts_sharding *to,
                        ts_tensor *result, ts_error *err);
