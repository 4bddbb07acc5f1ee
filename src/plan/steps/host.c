/* Steps that only take time: infeed, outfeed and cost. */
#include "base/numbers.h"
#include "plan/step_kind.h"

static ts_status lower_feed(ts_planner *planner, int opcode, ts_error *err)
{
    const ts_chip *chip = planner->job->slice->chip;
    ts_tensor input;
    TS_TRY(ts_step_inputs(planner, 1, 1, &input, NULL, err));
    if (chip->pcie_bytes_per_s == 0)
        return ts_bad_input(err, planner->at.node->where,
                            "%s has no PCIe rate, so %s cannot be timed; give one in its chip file",
                            chip->name, ts_opcode_names[opcode]);
    const ts_tensor fed =
        ts_plan_tensor(planner, ts_plan_dtype(planner, &input), &input.shape, &input.sharding);
    TS_TRY(ts_plan_emit_unary(planner, (ts_instruction){.opcode = (ts_opcode)opcode}, &input, &fed,
                              err));
    return ts_step_key(planner, "output") ? ts_step_output(planner, &fed, err) : TS_OK;
}

static ts_status read_amount(ts_planner *planner, const char *key, double *amount, ts_error *err)
{
    const ts_node *node = ts_step_key(planner, key);
    int64_t size = 0;
    ts_error ignored;
    if (node && ts_node_is_number(node))
        return ts_read_number(node, key, 0, 0x1p62, amount, err);
    if (ts_read_bytes(node, key, &size, &ignored) != TS_OK)
        TS_TRY(ts_read_size(planner, node, key, 0, INT64_C(1) << 62, &size, err));
    *amount = (double)size;
    return TS_OK;
}

static ts_status lower_cost(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    enum {
        MOST_INPUTS = 16
    };
    ts_tensor inputs[MOST_INPUTS], result = {0};
    int32_t values[MOST_INPUTS];
    int count = 0;
    double flops = 0, bytes = 0;
    bool split = false;
    const bool gives = ts_step_key(planner, "output");
    TS_TRY(ts_step_inputs(planner, 0, MOST_INPUTS, inputs, &count, err));
    TS_TRY(read_amount(planner, "flops", &flops, err));
    TS_TRY(read_amount(planner, "bytes", &bytes, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "split"), "split", &split, err));
    if (gives || split)
        TS_TRY(ts_step_likeness(planner, &result, err));
    const ts_axes axes = ts_axes_from_mask(split ? ts_sharding_mask(&result.sharding) : 0);
    const double shards = ts_axes_size(planner->mesh, &axes);
    if (split)
        ts_plan_split_along(planner, ts_axes_mask(&axes));
    for (int i = 0; i < count; i++)
        values[i] = inputs[i].value;
    TS_TRY(ts_plan_emit(
        planner,
        (ts_instruction){.opcode = TS_OP_COST,
                         .input_count = count,
                         .output_count = gives,
                         .inputs = values,
                         .outputs = &result.value,
                         .cost = {.flops = flops / shards, .hbm_bytes = (int64_t)(bytes / shards)}},
        err));
    return gives ? ts_step_output(planner, &result, err) : TS_OK;
}

const ts_step_kind ts_host_steps[] = {
    {"infeed", "inputs output sharding", lower_feed, TS_OP_INFEED},
    {"outfeed", "inputs output", lower_feed, TS_OP_OUTFEED},
    {"cost", "flops bytes split inputs output like shape dtype", lower_cost, 0},
    {0},
};
