/* Ops that rearrange elements in ways that are known at import. */
#include "base/numbers.h"
#include "hlo/ops/op.h"

static const ts_shape *input_shape(const ts_hlo_task *task)
{
    return ts_ref_shape(task->arrays[0]);
}

static ts_status lower_broadcast(ts_hlo_task *task)
{
    const ts_shape *input = input_shape(task), *shape = &task->type->shape;
    ts_dim_list dims;
    TS_TRY(ts_hlo_dims(task, "dimensions", shape->rank, &dims));
    bool fits = dims.count == input->rank;
    for (int i = 0; fits && i < dims.count; i++)
        fits = input->dims[i] == shape->dims[dims.dims[i]] || input->dims[i] == 1;
    if (!fits)
        return ts_hlo_misfit(task);
    task->result.array = ts_graph_broadcast(task->graph, task->arrays[0], shape, dims.dims);
    return TS_OK;
}

static ts_status lower_transpose(ts_hlo_task *task)
{
    ts_dim_list order;
    TS_TRY(ts_hlo_dims(task, "dimensions", input_shape(task)->rank, &order));
    if (order.count != input_shape(task)->rank)
        return ts_hlo_misfit(task);
    task->result.array = ts_graph_transpose(task->graph, task->arrays[0], order.dims);
    return TS_OK;
}

static ts_status lower_reshape(ts_hlo_task *task)
{
    if (ts_shape_elements(input_shape(task)) != ts_shape_elements(&task->type->shape))
        return ts_hlo_misfit(task);
    task->result.array = ts_graph_reshape(task->graph, task->arrays[0], &task->type->shape);
    return TS_OK;
}

/* A reshape of the elements in the order of their layouts. */
static ts_status lower_bitcast(ts_hlo_task *task)
{
    const ts_hlo_module *module = task->lowering->module;
    const ts_hlo_type *from =
        &module->ops.items[module->operands.items[task->op->first_operand]].type;
    const ts_hlo_type *to = task->type;
    if (from->is_tuple || ts_shape_elements(&from->shape) != ts_shape_elements(&to->shape) ||
        ts_dtype_bits(from->dtype) != ts_dtype_bits(to->dtype))
        return ts_hlo_misfit(task);
    int order[TS_MAX_RANK];
    for (int i = 0; i < from->shape.rank; i++)
        order[i] = (uint8_t)from->minor_to_major[from->shape.rank - 1 - i];
    ts_ref ref = ts_graph_transpose(task->graph, task->arrays[0], order);
    ts_shape stored = {.rank = to->shape.rank};
    for (int i = 0; i < stored.rank; i++) {
        const int dim = (uint8_t)to->minor_to_major[stored.rank - 1 - i];
        stored.dims[i] = to->shape.dims[dim];
        order[dim] = i;
    }
    ref = ts_graph_transpose(task->graph, ts_graph_reshape(task->graph, ref, &stored), order);
    if (to->dtype != ref.dtype && to->dtype != TS_BOOL &&
        ts_scalar_accepts(TS_SCALAR_BITCAST, ref.dtype))
        ref = ts_graph_scalar(task->graph, (ts_term){.kind = TS_SCALAR_BITCAST, .dtype = to->dtype},
                              &ref);
    task->result.array = ref;
    return TS_OK;
}

static ts_status lower_slice(ts_hlo_task *task)
{
    ts_scanner scan;
    ts_access cut = ts_access_dense(input_shape(task));
    TS_TRY(ts_hlo_scanner(task, "slice", &scan));
    TS_TRY(ts_scan_expect(&scan, "{"));
    for (int dim = 0; dim < cut.shape.rank; dim++) {
        int64_t start = 0, limit = 0, stride = 1;
        if (dim > 0)
            TS_TRY(ts_scan_expect(&scan, ","));
        TS_TRY(ts_scan_expect(&scan, "["));
        TS_TRY(ts_scan_integer(&scan, 0, cut.shape.dims[dim], &start));
        TS_TRY(ts_scan_expect(&scan, ":"));
        TS_TRY(ts_scan_integer(&scan, start, cut.shape.dims[dim], &limit));
        if (ts_scan_take(&scan, ":"))
            TS_TRY(ts_scan_integer(&scan, 1, TS_MAX_ELEMENTS, &stride));
        TS_TRY(ts_scan_expect(&scan, "]"));
        cut.shape.dims[dim] = ts_divide_up(limit - start, stride);
        cut.view.offset += start * cut.view.strides[dim];
        cut.view.strides[dim] *= cut.shape.dims[dim] > 1 ? stride : 0;
    }
    task->result.array = ts_graph_view(task->graph, task->arrays[0], &cut.shape, &cut.view);
    return ts_scan_expect(&scan, "}");
}

static ts_status lower_reverse(ts_hlo_task *task)
{
    ts_dim_list dims;
    TS_TRY(ts_hlo_dims(task, "dimensions", input_shape(task)->rank, &dims));
    task->result.array = ts_graph_reverse(task->graph, task->arrays[0], ts_dims_mask(&dims));
    return TS_OK;
}

static ts_status lower_concatenate(ts_hlo_task *task)
{
    ts_dim_list along;
    TS_TRY(ts_hlo_dims(task, "dimensions", task->type->shape.rank, &along));
    const int dim = along.dims[0];
    int64_t length = 0;
    bool fits = along.count == 1;
    for (int32_t i = 0; fits && i < task->count; i++) {
        ts_shape shape = *ts_ref_shape(task->arrays[i]);
        length = ts_add_capped(length, shape.dims[dim]);
        shape.dims[dim] = task->type->shape.dims[dim];
        fits = task->arrays[i].dtype == task->type->dtype &&
               ts_shape_equal(&shape, &task->type->shape);
    }
    if (!fits || length != task->type->shape.dims[dim])
        return ts_hlo_misfit(task);
    return ts_hlo_give_moved(task, &(ts_vector_op){.kind = TS_VECTOR_CONCATENATE, .dim = dim},
                             task->count);
}

static ts_status lower_pad(ts_hlo_task *task)
{
    const ts_shape *input = input_shape(task);
    ts_window_dim *window = TS_NEW_ARRAY(task->graph->program->arena, ts_window_dim, input->rank);
    ts_shape padded = *input;
    ts_scanner scan;
    if (input->rank > 0)
        TS_TRY(ts_hlo_scanner(task, "padding", &scan));
    for (int dim = 0; dim < input->rank; dim++) {
        int64_t low = 0, high = 0, interior = 0;
        if (dim > 0)
            TS_TRY(ts_scan_expect(&scan, "x"));
        TS_TRY(ts_scan_integer(&scan, -INT32_MAX, INT32_MAX, &low));
        TS_TRY(ts_scan_expect(&scan, "_"));
        TS_TRY(ts_scan_integer(&scan, -INT32_MAX, INT32_MAX, &high));
        if (ts_scan_take(&scan, "_"))
            TS_TRY(ts_scan_integer(&scan, 0, INT32_MAX, &interior));
        window[dim] = (ts_window_dim){1, 1, low, high, interior + 1, 1};
        padded.dims[dim] = ts_window_count(&window[dim], input->dims[dim]);
    }
    if (!ts_shape_equal(&padded, &task->type->shape) || task->arrays->dtype != task->type->dtype ||
        !ts_is_scalar_of(task->arrays[1], task->type->dtype))
        return ts_hlo_misfit(task);
    return ts_hlo_give_moved(task, &(ts_vector_op){.kind = TS_VECTOR_PAD, .window = window}, 2);
}

/* One line of numbers, broadcast. */
static ts_status lower_iota(ts_hlo_task *task)
{
    const ts_shape *shape = &task->type->shape;
    int64_t dim = -1;
    TS_TRY(ts_hlo_integer(task, "iota_dimension", 0, shape->rank - 1, &dim));
    if (dim < 0)
        return ts_hlo_misfit(task);
    const ts_array line = {task->type->dtype, {1, {shape->dims[dim]}}, NULL};
    ts_ref numbers;
    ts_graph_vector(task->graph, &(ts_vector_op){.kind = TS_VECTOR_IOTA}, NULL, 0, &line, 1,
                    &numbers);
    task->result.array = ts_graph_broadcast(task->graph, numbers, shape, (int[]){(int)dim});
    return TS_OK;
}

const ts_hlo_kind ts_hlo_movement_ops[] = {
    {"broadcast", lower_broadcast, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"transpose", lower_transpose, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"reshape", lower_reshape, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"bitcast", lower_bitcast, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"slice", lower_slice, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"reverse", lower_reverse, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"concatenate", lower_concatenate, TS_ARRAYS_TO_ARRAY, 1, TS_ANY_COUNT, 0},
    {"pad", lower_pad, TS_ARRAYS_TO_ARRAY, 2, 2, 0},
    {"iota", lower_iota, TS_ARRAYS_TO_ARRAY, 0, 0, 0},
    {0},
};
