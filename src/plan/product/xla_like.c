/* The layout that XLA's partitioner would pick, by the rules in docs/planner.md. */
#include "plan/product/product.h"

ts_sharding ts_propagated_sharding(const ts_sharded_product *task)
{
    ts_sharding result = task->sides[TS_RESULT].sharding;
    for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++)
        for (int label = 0; label < task->label_count; label++) {
            if (task->dim_of[TS_RESULT][label] < 0)
                continue;
            ts_axes *has = &result.dims[task->dim_of[TS_RESULT][label]];
            const ts_axes offered = ts_label_axes(task, side, label);
            while (ts_axes_begin_with(&offered, has) && has->count < offered.count &&
                   !(ts_sharding_mask(&result) >> offered.axis[has->count] & 1))
                ts_axes_append(has, offered.axis[has->count]);
        }
    return result;
}

/* Whether an operand already cuts a dimension of the result into as many pieces as it should be. */
static bool follows_an_operand(const ts_mesh *mesh, const ts_sharded_product *task,
                               const ts_layout *layout)
{
    for (int label = 0; label < task->label_count; label++)
        for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++) {
            const ts_axes axes = ts_label_axes(task, side, label);
            if (axes.count > 0 && task->dim_of[TS_RESULT][label] >= 0 &&
                ts_axes_size(mesh, &axes) == ts_axes_size(mesh, &layout->of_label[label]))
                return true;
        }
    return false;
}

static ts_axes contraction_axes(const ts_mesh *mesh, const ts_sharded_product *task, int label,
                                uint32_t result_mask, bool follows)
{
    const ts_axes left = ts_label_axes(task, TS_LEFT, label),
                  right = ts_label_axes(task, TS_RIGHT, label);
    const bool left_free = !(ts_axes_mask(&left) & result_mask);
    const bool right_free = !(ts_axes_mask(&right) & result_mask);
    const int32_t left_shards = ts_axes_size(mesh, &left),
                  right_shards = ts_axes_size(mesh, &right);
    if (left_shards == right_shards) {
        if (ts_axes_equal(&left, &right) || left_free != right_free)
            return left_free ? left : right;
        if (left_free || !follows)
            return ts_shape_elements(&task->sides[TS_LEFT].shape) >=
                           ts_shape_elements(&task->sides[TS_RIGHT].shape)
                       ? left
                       : right;
    }
    /* One operand's split is enough if it takes just the devices that the result leaves over. */
    ts_axes spare = {0};
    for (int axis = 0; axis < mesh->axis_count; axis++)
        if (mesh->sizes[axis] > 1 && !(result_mask >> axis & 1))
            ts_axes_append(&spare, axis);
    const int32_t spare_shards = ts_axes_size(mesh, &spare);
    if (!follows || (left_shards != spare_shards && right_shards != spare_shards))
        return (ts_axes){0};
    return ts_axes_mask(&left) == ts_axes_mask(&spare)    ? left
           : ts_axes_mask(&right) == ts_axes_mask(&spare) ? right
                                                          : spare;
}

ts_layout ts_xla_layout(const ts_planner *planner, const ts_sharded_product *task)
{
    const ts_sharding result = ts_propagated_sharding(task);
    ts_layout layout = {0};
    for (int label = 0; label < task->label_count; label++)
        if (task->dim_of[TS_RESULT][label] >= 0)
            layout.of_label[label] = result.dims[task->dim_of[TS_RESULT][label]];
    const bool follows = follows_an_operand(planner->mesh, task, &layout);
    uint32_t partial = 0;
    for (int label = 0; label < task->label_count; label++) {
        if (task->dim_of[TS_RESULT][label] >= 0)
            continue;
        const ts_axes axes =
            contraction_axes(planner->mesh, task, label, ts_sharding_mask(&result), follows);
        if (!(ts_axes_mask(&axes) & partial))
            layout.of_label[label] = axes;
        partial |= ts_axes_mask(&layout.of_label[label]);
    }
    for (int label = 0; label < task->label_count; label++)
        if (task->dim_of[TS_RESULT][label] >= 0 && ts_axes_mask(&layout.of_label[label]) & partial)
            layout.of_label[label] = (ts_axes){0};
    return layout;
}
