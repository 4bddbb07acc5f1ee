/* Reductions, windows and sorts. */
#include "hlo/ops/op.h"

/* Whether the first `count` operands share a shape, and results of `shape` have their dtypes. */
static ts_status check_columns(const ts_hlo_task *task, int32_t count, const ts_shape *shape)
{
    ts_array *types;
    TS_TRY(ts_hlo_result_types(task, count, &types));
    for (int32_t i = 0; i < count; i++)
        if (types[i].dtype != task->arrays[i].dtype || !ts_shape_equal(&types[i].shape, shape) ||
            !ts_shape_equal(ts_ref_shape(task->arrays[i]), ts_ref_shape(task->arrays[0])))
            return ts_hlo_misfit(task);
    return TS_OK;
}

static ts_status fold(ts_hlo_task *task, ts_vector_op *op, const ts_shape *shape)
{
    const int32_t count = task->count / 2;
    ts_dtype *dtypes = TS_NEW_ARRAY(task->graph->arena, ts_dtype, task->count);
    TS_TRY(check_columns(task, count, shape));
    for (int32_t i = 0; i < count; i++) {
        dtypes[i] = dtypes[count + i] = task->arrays[i].dtype;
        if (task->count % 2 != 0 || !ts_is_scalar_of(task->arrays[count + i], dtypes[i]))
            return ts_hlo_misfit(task);
    }
    TS_TRY(ts_hlo_formula(task, "to_apply", dtypes, task->count, dtypes, count, &op->formula));
    return ts_hlo_give_vector(task, op, count);
}

static ts_status lower_reduce(ts_hlo_task *task)
{
    const ts_shape *input = ts_ref_shape(task->arrays[0]);
    ts_dim_list dims;
    TS_TRY(ts_hlo_dims(task, "dimensions", input->rank, &dims));
    ts_vector_op op = {.kind = TS_VECTOR_REDUCE, .dim_mask = ts_dims_mask(&dims)};
    ts_shape shape = {0};
    for (int dim = 0; dim < input->rank; dim++)
        if (!(op.dim_mask >> dim & 1))
            shape.dims[shape.rank++] = input->dims[dim];
    return fold(task, &op, &shape);
}

static ts_status read_window(const ts_hlo_task *task, ts_vector_op *op, ts_shape *counts)
{
    *counts = *ts_ref_shape(task->arrays[0]);
    ts_window_dim *window = TS_NEW_ARRAY(task->graph->program->arena, ts_window_dim, counts->rank);
    TS_TRY(ts_hlo_window(task, counts->rank, window, NULL));
    for (int dim = 0; dim < counts->rank; dim++)
        counts->dims[dim] = ts_window_count(&window[dim], counts->dims[dim]);
    op->window = window;
    return TS_OK;
}

static ts_status lower_reduce_window(ts_hlo_task *task)
{
    ts_vector_op op = {.kind = TS_VECTOR_REDUCE_WINDOW};
    ts_shape counts;
    TS_TRY(read_window(task, &op, &counts));
    return fold(task, &op, &counts);
}

static ts_status lower_select_and_scatter(ts_hlo_task *task)
{
    const ts_dtype dtype = task->arrays->dtype, pair[] = {dtype, dtype};
    ts_vector_op op = {.kind = TS_VECTOR_SELECT_SCATTER};
    ts_shape counts;
    TS_TRY(read_window(task, &op, &counts));
    TS_TRY(check_columns(task, 1, ts_ref_shape(task->arrays[0])));
    if (!ts_shape_equal(ts_ref_shape(task->arrays[1]), &counts) || task->arrays[1].dtype != dtype ||
        !ts_is_scalar_of(task->arrays[2], dtype))
        return ts_hlo_misfit(task);
    TS_TRY(ts_hlo_formula(task, "select", pair, 2, &(const ts_dtype){TS_BOOL}, 1, &op.chooser));
    TS_TRY(ts_hlo_formula(task, "scatter", pair, 2, pair, 1, &op.formula));
    return ts_hlo_give_vector(task, &op, 1);
}

static ts_status lower_sort(ts_hlo_task *task)
{
    const ts_shape *shape = ts_ref_shape(task->arrays[0]);
    ts_dim_list along;
    TS_TRY(ts_hlo_dims(task, "dimensions", shape->rank, &along));
    TS_TRY(along.count == 1 ? check_columns(task, task->count, shape) : ts_hlo_misfit(task));
    ts_dtype *dtypes = TS_NEW_ARRAY(task->graph->arena, ts_dtype, 2 * (int64_t)task->count);
    for (int32_t i = 0; i < 2 * task->count; i++)
        dtypes[i] = task->arrays[i / 2].dtype;
    ts_vector_op op = {.kind = TS_VECTOR_SORT, .dim = along.dims[0]};
    TS_TRY(ts_hlo_formula(task, "to_apply", dtypes, 2 * task->count, &(const ts_dtype){TS_BOOL}, 1,
                          &op.formula));
    return ts_hlo_give_vector(task, &op, task->count);
}

ts_status ts_hlo_lower_top_k(ts_hlo_task *task)
{
    ts_shape shape = *ts_ref_shape(task->arrays[0]);
    ts_array *types;
    TS_TRY(ts_hlo_result_types(task, 2, &types));
    const int last = shape.rank - 1;
    if (last < 0 || types[0].shape.dims[last] > shape.dims[last])
        return ts_hlo_misfit(task);
    shape.dims[last] = types[0].shape.dims[last];
    if (!ts_shape_equal(&shape, &types[0].shape) || !ts_shape_equal(&shape, &types[1].shape) ||
        types[0].dtype != task->arrays->dtype || types[1].dtype != TS_INT32)
        return ts_hlo_misfit(task);
    const ts_vector_op op = {.kind = TS_VECTOR_TOP_K,
                             .smallest = ts_span_is(ts_hlo_text(task, "largest"), "false")};
    return ts_hlo_give_vector(task, &op, 2);
}

const ts_hlo_kind ts_hlo_fold_ops[] = {
    {"reduce", lower_reduce, TS_ARRAYS_TO_ANY, 2, TS_ANY_COUNT, 0},
    {"reduce-window", lower_reduce_window, TS_ARRAYS_TO_ANY, 2, TS_ANY_COUNT, 0},
    {"select-and-scatter", lower_select_and_scatter, TS_ARRAYS_TO_ARRAY, 3, 3, 0},
    {"sort", lower_sort, TS_ARRAYS_TO_ANY, 1, TS_ANY_COUNT, 0},
    {"topk", ts_hlo_lower_top_k, TS_ARRAYS_TO_ANY, 1, 1, 0},
    {0},
};
