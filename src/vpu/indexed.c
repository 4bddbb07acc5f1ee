/* Ops whose places come from data: gather, scatter and select-and-scatter. */
#include "base/numbers.h"
#include "vpu/formula.h"
#include "vpu/kinds.h"
#include <string.h>

enum {
    QUEUE_BUCKETS = 4096,
    SHORTEST_ROW = 16,
};

/* Gather and scatter both pair windows of an operand with windows of another array: the result, or
 * the updates. There is one pair for each vector of indices. */
typedef struct pairing {
    const ts_indexing *indexing;
    const ts_array *indices;
    ts_shape operand, window; /* The window has the operand's rank. */
    ts_view operand_view;
    int64_t count;
    ts_region vectors, operand_batches, other_starts; /* Each has an element for each pair. */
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
                     .operand_view = ts_view_dense(operand)};
    ts_shape batch = indices->shape;
    const ts_view index_view = ts_view_dense(&batch);
    ts_view other_view = {0}, batch_view = {0};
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
    for (int d = 0, other_dim = 0; d < batch.rank; d++) {
        if (d == indexing->index_vector_dim) {
            batch.dims[d] = 1;
            pairs.component_stride = index_view.strides[d];
            continue;
        }
        while (lists(&indexing->window_dims, other_dim))
            other_dim++;
        other_view.strides[d] = other_dense.strides[other_dim++];
    }
    for (int k = 0; k < indexing->index_batch_dims.count; k++)
        batch_view.strides[indexing->index_batch_dims.dims[k]] =
            pairs.operand_view.strides[indexing->operand_batch_dims.dims[k]];
    pairs.count = ts_shape_elements(&batch);
    pairs.vectors = ts_view_region(&index_view, &batch);
    pairs.operand_batches = ts_view_region(&batch_view, &batch);
    pairs.other_starts = ts_view_region(&other_view, &batch);
    pairs.operand_window = ts_view_region(&pairs.operand_view, &pairs.window);
    pairs.other_window = ts_view_region(&other_window, &pairs.window);
    return pairs;
}

/* Where the windows of a run of pairs start. */
typedef struct pair_run {
    int64_t count;
    int64_t in_operand[TS_LANES], in_other[TS_LANES];
    bool clamped[TS_LANES];
} pair_run;

static void locate_pairs(const pairing *pairs, int64_t first, pair_run *run)
{
    const int64_t count = run->count = ts_min(TS_LANES, pairs->count - first);
    ts_region_offsets(run->in_operand, &pairs->operand_batches, first, count);
    ts_region_offsets(run->in_other, &pairs->other_starts, first, count);
    memset(run->clamped, 0, (size_t)count);
    ts_region component = pairs->vectors;
    const bool is_unsigned = pairs->indices->dtype == TS_UINT64;
    for (int k = 0; k < pairs->indexing->index_map.count;
         k++, component.offset += pairs->component_stride) {
        const int d = pairs->indexing->index_map.dims[k];
        const int64_t last = pairs->operand.dims[d] - pairs->window.dims[d];
        ts_lanes read;
        ts_lanes_read(&read, pairs->indices, &component, first, count);
        for (int64_t i = 0; i < count; i++) {
            const int64_t asked =
                is_unsigned && read.integers[i] < 0 ? INT64_MAX : read.integers[i];
            const int64_t start = ts_max(0, ts_min(asked, last));
            run->clamped[i] |= start != asked;
            run->in_operand[i] += start * pairs->operand_view.strides[d];
        }
    }
}

static void move_to_pair(pairing *pairs, const pair_run *run, int64_t index)
{
    pairs->operand_window.offset = run->in_operand[index];
    pairs->other_window.offset = run->in_other[index];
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
    const bool single = ts_shape_elements(&pairs.window) == 1;
    for (int64_t first = 0; first < pairs.count; first += TS_LANES) {
        pair_run run;
        locate_pairs(&pairs, first, &run);
        if (single)
            ts_copy_listed(output, run.in_other, operand, run.in_operand, run.count);
        for (int64_t i = 0; i < run.count && !single; i++) {
            move_to_pair(&pairs, &run, i);
            copy_window(output, &pairs.other_window, operand, &pairs.operand_window, staged);
        }
    }
}

/* Single updates wait here until a run of lanes is full, or one of them needs another's result. */
typedef struct update_queue {
    const ts_vector_call *call;
    const ts_evaluator *combiner;
    const ts_array *updates; /* One for each output. */
    int64_t count;
    int64_t targets[TS_LANES], sources[TS_LANES];
    uint16_t lane_of[QUEUE_BUCKETS]; /* By a hash of the target; stale unless that lane agrees. */
} update_queue;

static update_queue *create_queue(const ts_vector_call *call, const ts_array *updates)
{
    update_queue *queue = TS_NEW(call->arena, update_queue);
    queue->call = call;
    queue->updates = updates;
    queue->combiner = ts_evaluator_create(call->arena, &call->op->formula, 2 * call->output_count,
                                          ts_min(ts_shape_elements(&updates->shape), TS_LANES));
    return queue;
}

static void apply_updates(update_queue *queue)
{
    const ts_array *outputs = queue->call->outputs;
    const int32_t arrays = queue->call->output_count;
    const int64_t count = queue->count;
    if (count == 0)
        return;
    for (int32_t n = 0; n < arrays; n++) {
        ts_evaluator_gather(queue->combiner, n, &outputs[n], queue->targets, count);
        ts_evaluator_gather(queue->combiner, arrays + n, &queue->updates[n], queue->sources, count);
    }
    ts_evaluator_run(queue->combiner, count);
    for (int32_t n = 0; n < arrays; n++)
        ts_scatter_result(&outputs[n], queue->targets, ts_evaluator_result(queue->combiner, n),
                          count);
    queue->count = 0;
}

static size_t bucket_of(int64_t target)
{
    return (size_t)((uint64_t)target * UINT64_C(0x9e3779b97f4a7c15) >> 32) % QUEUE_BUCKETS;
}

static void queue_update(update_queue *queue, int64_t target, int64_t source)
{
    const size_t bucket = bucket_of(target);
    const int64_t rival = queue->lane_of[bucket];
    if (queue->count == TS_LANES ||
        (rival < queue->count && bucket_of(queue->targets[rival]) == bucket))
        apply_updates(queue);
    queue->lane_of[bucket] = (uint16_t)queue->count;
    queue->targets[queue->count] = target;
    queue->sources[queue->count++] = source;
}

/* A contiguous window of the outputs takes its updates. */
static void update_row(const update_queue *queue, const pairing *pairs)
{
    const ts_evaluator *combiner = queue->combiner;
    const ts_array *outputs = queue->call->outputs;
    const int32_t arrays = queue->call->output_count;
    const ts_region *row = &pairs->operand_window;
    for (int64_t first = 0; first < row->counts[0]; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, row->counts[0] - first);
        for (int32_t n = 0; n < arrays; n++) {
            if (combiner->inputs[n])
                ts_lanes_read(combiner->inputs[n], &outputs[n], row, first, count);
            if (combiner->inputs[arrays + n])
                ts_lanes_read(combiner->inputs[arrays + n], &queue->updates[n],
                              &pairs->other_window, first, count);
        }
        ts_evaluator_run(combiner, count);
        for (int32_t n = 0; n < arrays; n++)
            ts_store_result(&outputs[n], row->offset + first, ts_evaluator_result(combiner, n),
                            true, count);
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
    const int64_t size = ts_shape_elements(&pairs.window);
    const bool by_rows = size >= SHORTEST_ROW && is_contiguous(&pairs.operand_window);
    int64_t *within = TS_NEW_ARRAY(call->arena, int64_t, by_rows ? 0 : 2 * size);
    for (int64_t i = 0; i < size && !by_rows; i++) {
        within[2 * i] = ts_region_offset(&pairs.operand_window, i);
        within[2 * i + 1] = ts_region_offset(&pairs.other_window, i);
    }
    update_queue *queue = create_queue(call, updates);
    for (int64_t first = 0; first < pairs.count; first += TS_LANES) {
        pair_run run;
        locate_pairs(&pairs, first, &run);
        for (int64_t p = 0; p < run.count; p++) {
            if (run.clamped[p])
                continue;
            move_to_pair(&pairs, &run, p);
            if (by_rows)
                update_row(queue, &pairs);
            else
                for (int64_t i = 0; i < size; i++)
                    queue_update(queue, run.in_operand[p] + within[2 * i],
                                 run.in_other[p] + within[2 * i + 1]);
        }
    }
    apply_updates(queue);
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
    update_queue *queue = create_queue(call, source);
    for (int64_t first = 0; first < sources; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, sources - first);
        int64_t chosen[TS_LANES];
        choose(chooser, input, &padded, &windows, first, count, chosen);
        for (int64_t i = 0; i < count; i++)
            if (chosen[i] >= 0)
                queue_update(queue, chosen[i], first + i);
    }
    apply_updates(queue);
}
