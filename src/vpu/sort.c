/* Sorting by a formula, and top-k. */
#include "base/numbers.h"
#include "base/parallel.h"
#include "vpu/elementary.h"
#include "vpu/kinds.h"

/* Two sorted runs that lie side by side in a list of offsets. */
typedef struct merge {
    int64_t left, middle, right, end, written;
} merge;

/* Each lane carries one merge, so the formula is still evaluated on whole runs of lanes. */
static void merge_together(const ts_vector_call *call, const ts_evaluator *less, merge *merges,
                           int64_t count, const int64_t *from, int64_t *to)
{
    for (;;) {
        int64_t lefts[TS_LANES], rights[TS_LANES], open = 0;
        for (int64_t i = 0; i < count; i++) {
            merge m = merges[i];
            if (m.left < m.middle && m.right < m.end) {
                lefts[open] = from[m.left];
                rights[open] = from[m.right];
                merges[open++] = m;
                continue;
            }
            while (m.written < m.end)
                to[m.written++] = from[m.left < m.middle ? m.left++ : m.right++];
        }
        count = open;
        if (count == 0)
            return;
        for (int32_t n = 0; n < call->input_count; n++) {
            ts_evaluator_gather(less, 2 * n, &call->inputs[n], rights, count);
            ts_evaluator_gather(less, 2 * n + 1, &call->inputs[n], lefts, count);
        }
        ts_evaluator_run(less, count);
        const int64_t *right_first = ts_evaluator_result(less, 0);
        for (int64_t i = 0; i < count; i++) {
            to[merges[i].written++] = right_first[i] ? rights[i] : lefts[i];
            merges[i].right += right_first[i];
            merges[i].left += !right_first[i];
        }
    }
}

static void merge_runs(const ts_vector_call *call, const ts_evaluator *less, int64_t run,
                       const int64_t *from, int64_t *to)
{
    const ts_shape *shape = &call->inputs[0].shape;
    const int64_t length = shape->dims[call->op->dim], elements = ts_shape_elements(shape);
    merge merges[TS_LANES];
    int64_t count = 0;
    for (int64_t row = 0; row < elements; row += length) {
        for (int64_t at = row; at < row + length; at += 2 * run) {
            const int64_t middle = ts_min(at + run, row + length);
            merges[count++] = (merge){at, middle, middle, ts_min(middle + run, row + length), at};
            if (count == TS_LANES) {
                merge_together(call, less, merges, count, from, to);
                count = 0;
            }
        }
    }
    merge_together(call, less, merges, count, from, to);
}

void ts_run_sort(const ts_vector_call *call)
{
    const ts_shape *shape = &call->inputs[0].shape;
    const int64_t length = shape->dims[call->op->dim], elements = ts_shape_elements(shape);
    const int64_t inner = ts_shape_span(shape, call->op->dim + 1, shape->rank);
    int64_t *places = TS_NEW_ARRAY(call->arena, int64_t, elements);
    for (int64_t row = 0; row < elements / length; row++) {
        const int64_t start = row / inner * length * inner + row % inner;
        for (int64_t i = 0; i < length; i++)
            places[row * length + i] = start + i * inner;
    }
    int64_t *order = ts_duplicate(call->arena, places, elements, sizeof *places);
    int64_t *spare = TS_NEW_ARRAY(call->arena, int64_t, elements);
    const ts_evaluator *less = ts_evaluator_create(
        call->arena, &call->op->formula, 2 * call->input_count, ts_min(elements, TS_LANES));
    for (int64_t run = 1; run < length; run *= 2) {
        merge_runs(call, less, run, order, spare);
        int64_t *const merged = spare;
        spare = order;
        order = merged;
    }
    for (int32_t n = 0; n < call->input_count; n++) {
        for (int64_t first = 0; first < elements; first += TS_LANES) {
            const int64_t count = ts_min(TS_LANES, elements - first);
            ts_lanes values;
            ts_lanes_gather(&values, &call->inputs[n], order + first, count);
            ts_lanes_scatter(&call->outputs[n], places + first, &values, count);
        }
    }
}

/* The larger key is the better, and then the lower index. */
typedef struct candidate {
    int64_t key, index;
} candidate;

typedef struct top_k_job {
    const ts_vector_call *call;
    int64_t length, k;
    candidate *heaps; /* k for each thread, with the worst at the root. */
} top_k_job;

static bool is_worse(candidate a, candidate b)
{
    return a.key < b.key || (a.key == b.key && a.index > b.index);
}

static void replace_root(candidate *heap, int64_t size, candidate entering)
{
    int64_t at = 0;
    for (int64_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], entering))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entering;
}

static void top_k_row(void *context, int64_t row, int thread)
{
    const top_k_job *job = context;
    const ts_array *input = &job->call->inputs[0], *outputs = job->call->outputs;
    const bool real = ts_dtype_is_float(input->dtype);
    const int64_t flip = (input->dtype == TS_UINT64 ? INT64_MIN : 0) ^ -job->call->op->smallest;
    candidate *heap = job->heaps + thread * job->k;
    for (int64_t i = 0; i < job->k; i++)
        heap[i] = (candidate){INT64_MIN, INT64_MAX};
    for (int64_t first = 0; first < job->length; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, job->length - first);
        ts_lanes values;
        ts_lanes_load(&values, ts_element_at(input, row * job->length + first), input->dtype,
                      count);
        for (int64_t i = 0; i < count; i++) {
            const int64_t key = real ? ts_order_key(values.reals[i]) : values.integers[i];
            const candidate next = {key ^ flip, first + i};
            if (is_worse(heap[0], next))
                replace_root(heap, job->k, next);
        }
    }
    for (int64_t left = job->k - 1; left >= 0; left--) {
        ((int32_t *)outputs[1].data)[row * job->k + left] = (int32_t)heap[0].index;
        memcpy(ts_element_at(&outputs[0], row * job->k + left),
               ts_element_at(input, row * job->length + heap[0].index),
               ts_dtype_host_bytes(input->dtype));
        replace_root(heap, left, heap[left]);
    }
}

void ts_run_top_k(const ts_vector_call *call)
{
    const ts_shape *shape = &call->inputs[0].shape;
    const int last = shape->rank - 1;
    top_k_job job = {call, shape->dims[last], call->outputs[0].shape.dims[last], NULL};
    job.heaps = TS_NEW_ARRAY(call->arena, candidate, job.k * call->threads);
    ts_parallel_for(call->threads, ts_shape_span(shape, 0, last), top_k_row, &job);
}
