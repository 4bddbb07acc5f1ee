#include "vpu/scan.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "vpu/formula.h"
#include "vpu/plain.h"
#include <string.h>

enum {
    STRIDED_LANES = 128, /* Lines that lie far apart each hold a line of the cache. */
};

/* Each lane walks one line of the array. */
typedef struct scan_job {
    const ts_vector_call *call;
    ts_plain plain;
    ts_evaluator **evaluators; /* Each thread; for a formula that is not plain. */
    ts_region lines;           /* Their first elements. */
    int64_t length, stride, width;
} scan_job;

bool ts_window_is_scan(const ts_window_dim *window, int64_t length)
{
    return window->size > 2 && window->size == length &&
           window->pad_low + window->pad_high == window->size - 1 &&
           (window->pad_low == 0 || window->pad_high == 0);
}

/* The one dimension that is scanned, or -1. */
static int scanned_dim(const ts_window_dim *window, const ts_shape *shape)
{
    int scanned = -1;
    for (int d = 0; d < shape->rank; d++) {
        if (window[d].stride != 1 || window[d].base_dilation != 1 || window[d].window_dilation != 1)
            return -1;
        if (scanned < 0 && ts_window_is_scan(&window[d], shape->dims[d]))
            scanned = d;
        else if (window[d].size != 1 || window[d].pad_low != 0 || window[d].pad_high != 0)
            return -1;
    }
    return scanned;
}

static void fold_by_formula(const ts_evaluator *evaluator, ts_lanes *running,
                            const ts_lanes *values, ts_dtype dtype, int64_t count)
{
    const size_t bytes = (size_t)count * ts_lane_bytes(dtype);
    for (int n = 0; n < 2; n++)
        if (evaluator->inputs[n])
            memcpy(evaluator->inputs[n], n == 0 ? running : values, bytes);
    ts_evaluator_run(evaluator, count);
    memcpy(running, ts_evaluator_result(evaluator, 0), bytes);
}

/* The padding holds the initial value, so it can be skipped only if that changes nothing. */
static bool padding_is_neutral(const ts_vector_call *call, const ts_evaluator *evaluator)
{
    const ts_array *initial = &call->inputs[1];
    ts_lanes once, twice;
    ts_lanes_load(&once, initial->data, initial->dtype, 1);
    ts_lanes_load(&twice, initial->data, initial->dtype, 1);
    fold_by_formula(evaluator, &twice, &once, initial->dtype, 1);
    return memcmp(&once, &twice, ts_lane_bytes(initial->dtype)) == 0;
}

static void scan_lines(void *context, int64_t index, int thread)
{
    const scan_job *job = context;
    const ts_array *input = job->call->inputs, *initial = input + 1, *output = job->call->outputs;
    const int64_t first = index * job->width;
    const int64_t count = ts_min(job->width, ts_region_elements(&job->lines) - first);
    int64_t offsets[TS_LANES] = {0};
    ts_region_offsets(offsets, &job->lines, first, count);
    ts_totals totals;
    ts_lanes running, values;
    ts_totals_begin(&totals, initial, count);
    ts_totals_read(job->plain, &totals, &running, count);
    for (int64_t step = 0; step < job->length; step++) {
        ts_lanes_gather(&values, input, offsets, count);
        if (job->plain.kind == TS_SCALAR_KIND_COUNT) {
            fold_by_formula(job->evaluators[thread], &running, &values, output->dtype, count);
        } else {
            ts_totals_fold(job->plain, &totals, &values, count);
            ts_totals_read(job->plain, &totals, &running, count);
        }
        ts_scatter_result(output, offsets, &running, count);
        for (int64_t i = 0; i < count; i++)
            offsets[i] += job->stride;
    }
}

bool ts_try_scan(const ts_vector_call *call)
{
    const ts_vector_op *op = call->op;
    ts_shape starts = call->inputs->shape;
    const int dim = scanned_dim(op->window, &starts);
    if (dim < 0 || call->output_count != 1)
        return false;
    const ts_view dense = ts_view_dense(&starts);
    scan_job job = {.call = call,
                    .plain = {ts_plain_reduction(&op->formula), call->outputs->dtype},
                    .length = starts.dims[dim],
                    .stride = dense.strides[dim]};
    const bool backwards = op->window[dim].pad_low == 0;
    /* Any other formula must take its operands in the window's order. */
    if (backwards && job.plain.kind == TS_SCALAR_KIND_COUNT)
        return false;
    starts.dims[dim] = 1;
    job.lines = ts_view_region(&dense, &starts);
    const int64_t lines = ts_shape_elements(&starts);
    job.width = ts_min(lines, job.stride < 16 ? STRIDED_LANES : TS_LANES);
    if (backwards) {
        job.lines.offset = (job.length - 1) * job.stride;
        job.stride = -job.stride;
    }
    job.evaluators = ts_evaluators_for(call, 2, job.width);
    if (!padding_is_neutral(call, job.evaluators[0]))
        return false;
    ts_parallel_for(call->threads, ts_divide_up(lines, job.width), scan_lines, &job);
    return true;
}
