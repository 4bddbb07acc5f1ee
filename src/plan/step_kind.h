/* The ops of a job file. Each file in plan/steps gives a table of them. */
#pragma once
#include "plan/planner.h"

typedef struct ts_step_kind {
    const char *name;
    const char *keys; /* Beyond those that every step has, with spaces between them. */
    ts_status (*lower)(ts_planner *planner, int variant, ts_error *err);
    int variant; /* Tells apart ops that share a function. */
} ts_step_kind;

/** Each ends with a null name. */
extern const ts_step_kind ts_product_steps[], ts_structure_steps[], ts_host_steps[],
    ts_collective_steps[], ts_transfer_steps[], ts_elementwise_steps[], ts_reduction_steps[],
    ts_layout_steps[], ts_attention_steps[], ts_convolution_steps[], ts_quantize_steps[];

/** For ops that mean nothing on global tensors. */
ts_status ts_step_needs_shards(const ts_planner *planner, ts_error *err);
