/* Ops whose places come from data: gather, scatter and select-and-scatter. */
#include "base/numbers.h"
#include "vpu/formula.h"
#include "vpu/kinds.h"
#include <string.h>

/* Gather and scatter both pair windows of an operand with windows of another array: the result, or
 * the updates. There is one pair for each vector of indices. */
typedef struct pairing {
    const ts_indexing *indexing;
    const ts_array *indices;
    ts_shape operand, window; /* The window has the operand's rank. */
    ts_view operand_view;
    ts_shape batch;                 /* The indices' shape, with 1 for the vectors' dimension. */
    ts_view index_view, other_view; /* Both over `batch`. */
    int64_t component_stride;
    ts_region operand_window, other_window;
} pairing;

static bool lists(const ts_dim_list *list, int dim)
{
    for (int i = 0; i < list->count; i++)
        if (list->dims[i] == dim)
            return true;
    return false;
}

static pairing pair_up(const ts_indexing *indexing, const ts_shape *operand,
                       const ts_array *indices, const ts_shape *other)
{
    pairing pairs = {.indexing = indexing,
                     .indices = indices,
                     .operand = *operand,
                     .window = *operand,
                     .operand_view = ts_view_dense(operand),
                     .batch = indices->shape,
                     .index_view = ts_view_dense(&indices->shape)};
    const ts_view other_dense = ts_view_dense(other);
    ts_view other_window = {0};
    for (int d = 0, next = 0; d < operand->rank; d++) {
        pairs.window.dims[d] = 1;
        if (lists(&indexing->collapsed_dims, d) || lists(&indexing->operand_batch_dims, d))
            continue;
        const int other_dim = indexing->window_dims.dims[next++];
        pairs.window.dims[d] = other->dims[other_dim];
        other_window.strides[d] = other_dense.strides[other_dim];
    }
    for (int d = 0, other_dim = 0; d < pairs.batch.rank; d++) {
        if (d == indexing->index_vector_dim) {
            pairs.batch.dims[d] = 1;
            pairs.component_stride = pairs.index_view.strides[d];
            continue;
        }
        while (lists(&indexing->window_dims, other_dim))
            other_dim++;
        pairs.other_view.strides[d] = other_dense.strides[other_dim++];
    }
    pairs.operand_window = ts_view_region(&pairs.operand_view, &pairs.window);
    pairs.other_window = ts_view_region(&other_window, &pairs.window);
    return pairs;
}

/* Moves both windows to a pair, clamping its start. False if it had to be clamped. */
static bool move_to_pair(pairing *pairs, int64_t number)
{
    const ts_indexing *indexing = pairs->indexing;
    int64_t index[TS_MAX_RANK], vector_offset = 0, operand_offset = 0, other_offset = 0;
    for (int d = pairs->batch.rank - 1; d >= 0; d--) {
        index[d] = number % pairs->batch.dims[d];
        number /= pairs->batch.dims[d];
        vector_offset += index[d] * pairs->index_view.strides[d];
        other_offset += index[d] * pairs->other_view.strides[d];
        for (int k = 0; k < indexing->index_batch_dims.count; k++)
            if (indexing->index_batch_dims.dims[k] == d)
                operand_offset +=
                    index[d] * pairs->operand_view.strides[indexing->operand_batch_dims.dims[k]];
    }
    bool inside = true;
    for (int k = 0; k < indexing->index_map.count; k++) {
        const int d = indexing->index_map.dims[k];
        const int64_t asked =
            ts_read_index(pairs->indices, vector_offset + k * pairs->component_stride);
        const int64_t start =
            ts_max(0, ts_min(asked, pairs->operand.dims[d] - pairs->window.dims[d]));
        inside &= start == asked;
        operand_offset += start * pairs->operand_view.strides[d];
    }
    pairs->operand_window.offset = operand_offset;
    pairs->other_window.offset = other_offset;
    return inside;
}

static bool is_contiguous(const ts_region *region)
{
    return region->rank == 1 && (region->strides[0] == 1 || region->counts[0] == 1);
}

static void copy_window(const ts_array *to, const ts_region *to_window, const ts_array *from,
                        const ts_region *from_window, void *staged)
{
    const size_t bytes = ts_dtype_host_bytes(to->dtype);
    if (is_contiguous(to_window) && is_contiguous(from_window)) {
        memcpy(ts_element_at(to, to_window->offset), ts_element_at(from, from_window->offset),
               (size_t)to_window->counts[0] * bytes);
    } else {
        ts_region_gather(staged, from->data, from_window, bytes);
        ts_region_scatter(to->data, to_window, staged, bytes);
    }
}

void ts_run_gather(const ts_vector_call *call)
{
    const ts_array *operand = &call->inputs[0], *output = &call->outputs[0];
    if (ts_shape_elements(&operand->shape) == 0) {
        memset(output->data, 0, ts_array_host_bytes(output));
        return;
    }
    pairing pairs = pair_up(call->op->indexing, &operand->shape, &call->inputs[1], &output->shape);
    void *staged = ts_resize(call->arena, NULL, ts_shape_elements(&pairs.window),
                             ts_dtype_host_bytes(operand->dtype));
    const int64_t count = ts_shape_elements(&pairs.batch);
    for (int64_t number = 0; number < count; number++) {
        move_to_pair(&pairs, number);
        copy_window(output, &pairs.other_window, operand, &pairs.operand_window, staged);
    }
}

/* Combines the outputs' elements at `offsets`, none twice, with the new values already loaded. */
static void combine_at(const ts_vector_call *call, const ts_evaluator *evaluator,
                       const int64_t *offsets, int64_t count)
{
    for (int32_t n = 0; n < call->output_count; n++)
        ts_evaluator_gather(evaluator, n, &call->outputs[n], offsets, count);
    ts_evaluator_run(evaluator, count);
    for (int32_t n = 0; n < call->output_count; n++) {
        const void *result = ts_evaluator_result(evaluator, n);
        ts_lanes unified;
        if (call->outputs[n].dtype == TS_F32) {
            ts_lanes_unify_nan(unified.reals, result, count);
            result = &unified;
        }
        ts_lanes_scatter(&call->outputs[n], offsets, result, count);
    }
}

void ts_run_scatter(const ts_vector_call *call)
{
    const int32_t arrays = call->output_count;
    const ts_array *updates = call->inputs + arrays + 1;
    for (int32_t n = 0; n < arrays; n++)
        if (call->outputs[n].data != call->inputs[n].data)
            memcpy(call->outputs[n].data, call->inputs[n].data,
                   ts_array_host_bytes(&call->outputs[n]));
    if (ts_shape_elements(&updates->shape) == 0)
        return;
    pairing pairs =
        pair_up(call->op->indexing, &call->inputs[0].shape, &call->inputs[arrays], &updates->shape);
    const int64_t size = ts_shape_elements(&pairs.window), count = ts_shape_elements(&pairs.batch);
    int64_t *within = TS_NEW_ARRAY(call->arena, int64_t, size);
    for (int64_t i = 0; i < size; i++)
        within[i] = ts_region_offset(&pairs.operand_window, i);
    const ts_evaluator *evaluator =
        ts_evaluator_create(call->arena, &call->op->formula, 2 * arrays, ts_min(size, TS_LANES));
    for (int64_t number = 0; number < count; number++) {
        if (!move_to_pair(&pairs, number))
            continue;
        for (int64_t first = 0; first < size; first += TS_LANES) {
            const int64_t run = ts_min(TS_LANES, size - first);
            int64_t offsets[TS_LANES];
            for (int64_t i = 0; i < run; i++)
                offsets[i] = pairs.operand_window.offset + within[first + i];
            for (int32_t n = 0; n < arrays; n++)
                if (evaluator->inputs[arrays + n])
                    ts_lanes_read(evaluator->inputs[arrays + n], &updates[n], &pairs.other_window,
                                  first, run);
            combine_at(call, evaluator, offsets, run);
        }
    }
}

/* The offset that each of `count` windows picks, or -1 if it is all padding. `numbers` holds the
 * input's offsets, padded with -1. */
static void choose(const ts_evaluator *chooser, const ts_array *input, const ts_array *numbers,
                   const ts_windows *windows, int64_t first, int64_t count, int64_t *chosen)
{
    ts_region across = windows->places;
    for (int64_t i = 0; i < count; i++)
        chosen[i] = -1;
    for (int64_t step = 0; step < ts_region_elements(&windows->inside); step++) {
        int64_t rivals[TS_LANES], left[TS_LANES], right[TS_LANES];
        across.offset = ts_region_offset(&windows->inside, step);
        ts_lanes_read(rivals, numbers, &across, first, count);
        for (int64_t i = 0; i < count; i++) {
            left[i] = ts_max(chosen[i], 0);
            right[i] = ts_max(rivals[i], 0);
        }
        ts_evaluator_gather(chooser, 0, input, left, count);
        ts_evaluator_gather(chooser, 1, input, right, count);
        ts_evaluator_run(chooser, count);
        const int64_t *stays = ts_evaluator_result(chooser, 0);
        for (int64_t i = 0; i < count; i++)
            if (rivals[i] >= 0 && (chosen[i] < 0 || !stays[i]))
                chosen[i] = rivals[i];
    }
}

void ts_run_select_scatter(const ts_vector_call *call)
{
    const ts_array *input = &call->inputs[0], *source = &call->inputs[1];
    const int64_t elements = ts_shape_elements(&input->shape);
    const int64_t sources = ts_shape_elements(&source->shape), none = -1;
    ts_copy_strided(call->outputs[0].data, call->inputs[2].data, 0, elements,
                    ts_dtype_host_bytes(source->dtype));
    if (sources == 0)
        return;
    ts_array numbers = ts_array_create(call->arena, TS_INT64, &input->shape), padded;
    for (int64_t i = 0; i < elements; i++)
        ((int64_t *)numbers.data)[i] = i;
    const ts_windows windows = ts_windows_over(call->arena, &numbers, &none, call->op->window,
                                               source->shape.dims, &padded);
    const ts_evaluator *chooser =
        ts_evaluator_create(call->arena, &call->op->chooser, 2, ts_min(sources, TS_LANES));
    const ts_evaluator *combiner = ts_evaluator_create(call->arena, &call->op->formula, 2, 1);
    for (int64_t first = 0; first < sources; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, sources - first);
        int64_t chosen[TS_LANES];
        choose(chooser, input, &padded, &windows, first, count, chosen);
        for (int64_t i = 0; i < count; i++) {
            if (chosen[i] < 0)
                continue;
            ts_evaluator_gather(combiner, 1, source, &(int64_t){first + i}, 1);
            combine_at(call, combiner, &chosen[i], 1);
        }
    }
}
