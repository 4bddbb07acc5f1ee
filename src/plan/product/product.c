#include "plan/product/product.h"
#include "base/numbers.h"
#include "plan/product/distributed.h"
#include <string.h>

static const int8_t *labels_of(const ts_product *product, ts_side side)
{
    return side == TS_LEFT    ? product->left_labels
           : side == TS_RIGHT ? product->right_labels
                              : product->result_labels;
}

ts_sharded_product ts_product_describe(const ts_planner *planner, const ts_product *product,
                                       const ts_tensor operands[2], int result_rank, ts_dtype dtype)
{
    ts_sharded_product task = {.product = product,
                               .sides = {operands[0], operands[1], {.shape.rank = result_rank}},
                               .operand_dtype = ts_plan_dtype(planner, operands),
                               .dtype = dtype};
    memset(task.dim_of, -1, sizeof task.dim_of);
    for (ts_side side = 0; side < TS_SIDE_COUNT; side++) {
        ts_shape *shape = &task.sides[side].shape;
        for (int dim = 0; dim < shape->rank; dim++) {
            const int label = (uint8_t)labels_of(product, side)[dim];
            task.dim_of[side][label] = (int8_t)dim;
            task.label_count = (int)ts_max(task.label_count, label + 1);
            if (side == TS_RESULT)
                shape->dims[dim] = task.sizes[label];
            else
                task.sizes[label] = shape->dims[dim];
        }
    }
    return task;
}

ts_axes ts_label_axes(const ts_sharded_product *task, ts_side side, int label)
{
    return task->dim_of[side][label] < 0
               ? (ts_axes){0}
               : task->sides[side].sharding.dims[task->dim_of[side][label]];
}

ts_sharding ts_layout_sharding(const ts_sharded_product *task, const ts_layout *layout,
                               ts_side side)
{
    ts_sharding sharding = {0};
    for (int label = 0; label < task->label_count; label++)
        if (task->dim_of[side][label] >= 0)
            sharding.dims[task->dim_of[side][label]] = layout->of_label[label];
    return sharding;
}

uint32_t ts_layout_partial(const ts_sharded_product *task, const ts_layout *layout)
{
    uint32_t partial = 0;
    for (int label = 0; label < task->label_count; label++)
        if (task->dim_of[TS_RESULT][label] < 0)
            partial |= ts_axes_mask(&layout->of_label[label]);
    return partial;
}

uint32_t ts_layout_mask(const ts_layout *layout)
{
    uint32_t mask = 0;
    for (int label = 0; label < TS_MAX_LABELS; label++)
        mask |= ts_axes_mask(&layout->of_label[label]);
    return mask;
}

ts_status ts_plan_operands(ts_planner *planner, const ts_sharded_product *task,
                           const ts_layout *layout, ts_tensor operands[2], ts_error *err)
{
    for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++) {
        const ts_sharding wanted = ts_layout_sharding(task, layout, side);
        TS_TRY(ts_plan_fetch(planner, &task->sides[side], &wanted, &operands[side], err));
    }
    return TS_OK;
}

ts_status ts_plan_local_product(ts_planner *planner, const ts_sharded_product *task,
                                const ts_tensor operands[2], ts_dtype dtype, ts_tensor *result,
                                ts_error *err)
{
    const ts_tensor shards[] = {ts_plan_local(planner, &operands[0]),
                                ts_plan_local(planner, &operands[1])};
    const ts_sharded_product local = ts_product_describe(planner, task->product, shards,
                                                         task->sides[TS_RESULT].shape.rank, dtype);
    *result = ts_plan_tensor(planner, dtype, &local.sides[TS_RESULT].shape, NULL);
    return ts_plan_emit(planner,
                        (ts_instruction){.opcode = TS_OP_PRODUCT,
                                         .input_count = 2,
                                         .output_count = 1,
                                         .inputs = (int32_t[]){shards[0].value, shards[1].value},
                                         .outputs = &result->value,
                                         .product = task->product},
                        err);
}

ts_status ts_plan_settle(ts_planner *planner, const ts_sharded_product *task,
                         const ts_layout *layout, const ts_tensor *local, ts_tensor *result,
                         ts_error *err)
{
    const ts_sharding from = ts_layout_sharding(task, layout, TS_RESULT);
    const ts_sharding *to = &task->sides[TS_RESULT].sharding;
    const ts_tensor partial = ts_plan_global(planner, local, &from);
    const uint32_t across = ts_layout_partial(task, layout);
    double time_ps;
    const ts_moves moves =
        ts_plan_seeks_best(planner)
            ? ts_fastest_moves(planner, task->dtype, &partial.shape, &from, across, to, &time_ps)
            : ts_reduction_moves(planner, &partial.shape, &from, across, to,
                                 ts_step_key(planner, "algorithm") != NULL);
    return ts_plan_moves(planner, &partial, &moves, TS_REDUCE_SUM, result, err);
}

ts_status ts_plan_laid_out(ts_planner *planner, const ts_sharded_product *task,
                           const ts_layout *layout, ts_tensor *result, ts_error *err)
{
    ts_tensor operands[2], local;
    ts_plan_split_along(planner, ts_layout_mask(layout));
    TS_TRY(ts_plan_operands(planner, task, layout, operands, err));
    TS_TRY(ts_plan_local_product(planner, task, operands, task->dtype, &local, err));
    return ts_plan_settle(planner, task, layout, &local, result, err);
}

ts_status ts_plan_product(ts_planner *planner, ts_sharded_product *task, ts_tensor *result,
                          ts_error *err)
{
    ts_tensor *wanted = &task->sides[TS_RESULT];
    bool given;
    int algorithm = TS_PRODUCT_AUTO;
    TS_TRY(ts_check_elements(planner->arena, &wanted->shape, planner->at.node->where, err));
    TS_TRY(ts_step_sharding(planner, &wanted->shape, &wanted->sharding, &given, err));
    TS_TRY(ts_read_product_algorithm(planner, &algorithm, err));
    if (!given)
        wanted->sharding = ts_propagated_sharding(task);
    wanted->name = planner->program->steps.items[planner->at.step].name;
    ts_plan_note_shardable(planner, (ts_shardable){TS_SHARDABLE_PRODUCT, planner->at.node, *wanted,
                                                   planner->at.pinned});
    if (algorithm != TS_PRODUCT_AUTO)
        return ts_plan_distributed(planner, task, (ts_product_algorithm)algorithm, result, err);
    const ts_layout layout = !planner->at.per_shard && ts_plan_seeks_best(planner)
                                 ? ts_best_layout(planner, task)
                                 : ts_xla_layout(planner, task);
    return ts_plan_laid_out(planner, task, &layout, result, err);
}
