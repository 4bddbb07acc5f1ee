/* Ops whose indices are values: dynamic slices, gather and scatter. */
#include "base/numbers.h"
#include "hlo/ops/op.h"

static bool has_starts(const ts_hlo_task *task, int32_t first, const ts_shape *part)
{
    const ts_shape *whole = ts_ref_shape(task->arrays[0]);
    bool fits = task->count == first + whole->rank && part->rank == whole->rank &&
                task->arrays->dtype == task->type->dtype;
    for (int dim = 0; fits && dim < whole->rank; dim++) {
        const ts_ref start = task->arrays[first + dim];
        fits = part->dims[dim] <= whole->dims[dim] && ts_is_index_dtype(start.dtype) &&
               ts_ref_shape(start)->rank == 0;
    }
    return fits;
}

static ts_status lower_dynamic_slice(ts_hlo_task *task)
{
    const ts_shape *whole = ts_ref_shape(task->arrays[0]), *part = &task->type->shape;
    if (!has_starts(task, 1, part))
        return ts_hlo_misfit(task);
    int64_t start[TS_MAX_RANK] = {0};
    bool fixed = true;
    for (int dim = 0; dim < whole->rank && fixed; dim++) {
        bool varies = false;
        if (part->dims[dim] == whole->dims[dim])
            continue;
        const int64_t *known = ts_graph_known(task->graph, task->arrays[1 + dim], &varies);
        fixed = known && !varies;
        start[dim] = fixed ? ts_max(0, ts_min(*known, whole->dims[dim] - part->dims[dim])) : 0;
    }
    if (fixed) {
        task->result.array = ts_graph_slice(task->graph, task->arrays[0], start, part);
        return TS_OK;
    }
    TS_TRY(ts_hlo_give_vector(task, &(ts_vector_op){.kind = TS_VECTOR_DYNAMIC_SLICE}, 1));
    ts_hlo_offer_reduce_scatter(task);
    return TS_OK;
}

static ts_status lower_dynamic_update(ts_hlo_task *task)
{
    if (!has_starts(task, 2, ts_ref_shape(task->arrays[1])) ||
        task->arrays[1].dtype != task->type->dtype ||
        !ts_shape_equal(ts_ref_shape(task->arrays[0]), &task->type->shape))
        return ts_hlo_misfit(task);
    return ts_hlo_give_moved(task, &(ts_vector_op){.kind = TS_VECTOR_DYNAMIC_UPDATE}, 2);
}

/* A gather's result and a scatter's updates are both windows, one for each index. */
typedef struct indexed_shapes {
    const ts_shape *operand, *indices, *windows;
} indexed_shapes;

static bool indices_fit(const ts_indexing *how, indexed_shapes shapes)
{
    const int vector_dim = how->index_vector_dim;
    const uint32_t window_mask = ts_dims_mask(&how->window_dims);
    int index_dim = 0;
    for (int dim = 0; dim < shapes.windows->rank; dim++) {
        if (window_mask >> dim & 1)
            continue;
        index_dim += index_dim == vector_dim;
        if (index_dim >= shapes.indices->rank ||
            shapes.windows->dims[dim] != shapes.indices->dims[index_dim++])
            return false;
    }
    index_dim += index_dim == vector_dim && vector_dim < shapes.indices->rank;
    bool fits = index_dim == shapes.indices->rank &&
                how->index_batch_dims.count == how->operand_batch_dims.count &&
                how->index_map.count ==
                    (vector_dim < shapes.indices->rank ? shapes.indices->dims[vector_dim] : 1);
    for (int i = 0; fits && i < how->index_batch_dims.count; i++)
        fits = how->index_batch_dims.dims[i] != vector_dim &&
               shapes.indices->dims[how->index_batch_dims.dims[i]] ==
                   shapes.operand->dims[how->operand_batch_dims.dims[i]];
    return fits;
}

/* Also fills in the slice sizes, which follow from the windows. */
static bool windows_fit(ts_indexing *how, indexed_shapes shapes)
{
    const uint32_t collapsed = ts_dims_mask(&how->collapsed_dims),
                   batch = ts_dims_mask(&how->operand_batch_dims);
    if (batch & (collapsed | ts_dims_mask(&how->index_map)) ||
        how->window_dims.count + how->collapsed_dims.count + how->operand_batch_dims.count !=
            shapes.operand->rank)
        return false;
    for (int dim = 0, next = 0; dim < shapes.operand->rank; dim++) {
        const bool single = (collapsed | batch) >> dim & 1;
        if (!single && next > 0 && how->window_dims.dims[next] < how->window_dims.dims[next - 1])
            return false;
        how->slice_sizes[dim] = single ? 1 : shapes.windows->dims[how->window_dims.dims[next++]];
        if (how->slice_sizes[dim] > shapes.operand->dims[dim])
            return false;
    }
    return true;
}

static ts_status read_indexing(const ts_hlo_task *task, const char *const keys[5], ts_ref indices,
                               const ts_shape *windows, const ts_indexing **indexing)
{
    const indexed_shapes shapes = {ts_ref_shape(task->arrays[0]), ts_ref_shape(indices), windows};
    ts_indexing *how = TS_NEW(task->graph->program->arena, ts_indexing);
    int64_t vector_dim = 0;
    TS_TRY(ts_hlo_dims(task, keys[0], windows->rank, &how->window_dims));
    TS_TRY(ts_hlo_dims(task, keys[1], shapes.operand->rank, &how->collapsed_dims));
    TS_TRY(ts_hlo_dims(task, keys[2], shapes.operand->rank, &how->index_map));
    TS_TRY(ts_hlo_dims(task, keys[3], shapes.operand->rank, &how->operand_batch_dims));
    TS_TRY(ts_hlo_dims(task, keys[4], shapes.indices->rank, &how->index_batch_dims));
    TS_TRY(ts_hlo_integer(task, "index_vector_dim", 0, shapes.indices->rank, &vector_dim));
    how->index_vector_dim = (int)vector_dim;
    *indexing = how;
    return ts_is_index_dtype(indices.dtype) && indices_fit(how, shapes) && windows_fit(how, shapes)
               ? TS_OK
               : ts_hlo_misfit(task);
}

static ts_status lower_gather(ts_hlo_task *task)
{
    static const char *const keys[] = {"offset_dims", "collapsed_slice_dims", "start_index_map",
                                       "operand_batching_dims", "start_indices_batching_dims"};
    ts_vector_op op = {.kind = TS_VECTOR_GATHER};
    TS_TRY(read_indexing(task, keys, task->arrays[1], &task->type->shape, &op.indexing));
    return task->arrays->dtype == task->type->dtype ? ts_hlo_give_moved(task, &op, 1)
                                                    : ts_hlo_misfit(task);
}

static ts_status lower_scatter(ts_hlo_task *task)
{
    static const char *const keys[] = {"update_window_dims", "inserted_window_dims",
                                       "scatter_dims_to_operand_dims", "input_batching_dims",
                                       "scatter_indices_batching_dims"};
    const int32_t count = task->count / 2;
    const ts_ref *updates = task->arrays + count + 1;
    ts_vector_op op = {.kind = TS_VECTOR_SCATTER};
    ts_dtype *dtypes = TS_NEW_ARRAY(task->graph->arena, ts_dtype, task->count);
    ts_array *types;
    TS_TRY(ts_hlo_result_types(task, count, &types));
    bool fits = task->count % 2 == 1;
    for (int32_t i = 0; fits && i < count; i++) {
        dtypes[i] = dtypes[count + i] = types[i].dtype;
        fits = task->arrays[i].dtype == dtypes[i] && updates[i].dtype == dtypes[i] &&
               ts_shape_equal(ts_ref_shape(task->arrays[i]), &types->shape) &&
               ts_shape_equal(&types[i].shape, &types->shape) &&
               ts_shape_equal(ts_ref_shape(updates[i]), ts_ref_shape(*updates));
    }
    if (!fits)
        return ts_hlo_misfit(task);
    TS_TRY(read_indexing(task, keys, task->arrays[count], ts_ref_shape(*updates), &op.indexing));
    TS_TRY(ts_hlo_formula(task, "to_apply", dtypes, 2 * count, dtypes, count, &op.formula));
    return ts_hlo_give_vector(task, &op, count);
}

const ts_hlo_kind ts_hlo_indexed_ops[] = {
    {"dynamic-slice", lower_dynamic_slice, TS_ARRAYS_TO_ARRAY, 1, TS_ANY_COUNT, 0},
    {"dynamic-update-slice", lower_dynamic_update, TS_ARRAYS_TO_ARRAY, 2, TS_ANY_COUNT, 0},
    {"gather", lower_gather, TS_ARRAYS_TO_ARRAY, 2, 2, 0},
    {"scatter", lower_scatter, TS_ARRAYS_TO_ANY, 3, TS_ANY_COUNT, 0},
    {0},
};
