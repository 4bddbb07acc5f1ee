/* Reductions over dimensions and windows. The order of operations follows from the shapes alone. */
#include "base/numbers.h"
#include "base/parallel.h"
#include "vpu/formula.h"
#include "vpu/kinds.h"
#include "vpu/plain.h"
#include "vpu/scan.h"
#include <string.h>

enum {
    SHORTEST_ROW = 32,
    MOST_SEARCHED_ARRAYS = 2,
    MOST_SEARCHED_ROWS = 32,
    TASK_ELEMENTS = 32 * TS_LANES,
};

typedef struct reduce_job {
    const ts_vector_call *call;
    const ts_array *inputs; /* One for each output. */
    const ts_array *initials;
    ts_windows windows;
    int64_t outputs, length, task_outputs;
    ts_scalar_kind plain;
    bool searches;
    ts_evaluator **evaluators; /* Each thread; for a formula that is not plain. */
} reduce_job;

/* Lanes run along each window if that is contiguous or the outputs are few, and else across them.
 */
static bool goes_by_rows(const reduce_job *job)
{
    const ts_region *inside = &job->windows.inside;
    const int last = inside->rank - 1;
    return job->length >= SHORTEST_ROW &&
           (job->outputs < 8 || (inside->strides[last] == 1 && inside->counts[last] >= 8));
}

static void reduce_plain(const reduce_job *job, int64_t first, int64_t count)
{
    const ts_plain plain = {job->plain, job->call->outputs->dtype};
    ts_totals totals;
    ts_lanes lanes;
    ts_totals_begin(&totals, job->initials, count);
    if (goes_by_rows(job)) {
        ts_region row = job->windows.inside;
        for (int64_t i = 0; i < count; i++) {
            row.offset = ts_region_offset(&job->windows.places, first + i);
            ts_totals_fold_row(plain, &totals, i, job->inputs, &row);
        }
    } else {
        ts_region across = job->windows.places;
        for (int64_t step = 0; step < job->length; step++) {
            across.offset = ts_region_offset(&job->windows.inside, step);
            ts_lanes_read(&lanes, job->inputs, &across, first, count);
            ts_totals_fold(plain, &totals, &lanes, count);
        }
    }
    ts_totals_read(plain, &totals, &lanes, count);
    ts_store_result(job->call->outputs, first, &lanes, true, count);
}

/* In row-major order, with the outputs holding the running values. */
static void reduce_by_formula(const reduce_job *job, const ts_evaluator *evaluator, int64_t first,
                              int64_t count)
{
    const ts_array *outputs = job->call->outputs;
    const int32_t arrays = job->call->output_count;
    for (int32_t n = 0; n < arrays; n++)
        ts_copy_strided(ts_element_at(&outputs[n], first), job->initials[n].data, 0, count,
                        ts_dtype_host_bytes(outputs[n].dtype));
    ts_region across = job->windows.places;
    for (int64_t step = 0; step < job->length; step++) {
        across.offset = ts_region_offset(&job->windows.inside, step);
        for (int32_t n = 0; n < arrays; n++) {
            if (evaluator->inputs[n])
                ts_lanes_load(evaluator->inputs[n], ts_element_at(&outputs[n], first),
                              outputs[n].dtype, count);
            if (evaluator->inputs[arrays + n])
                ts_lanes_read(evaluator->inputs[arrays + n], &job->inputs[n], &across, first,
                              count);
        }
        ts_evaluator_run(evaluator, count);
        for (int32_t n = 0; n < arrays; n++)
            ts_store_result(&outputs[n], first, ts_evaluator_result(evaluator, n), true, count);
    }
}

/* The first lane in which a result differs from its running value, or `count`. */
static int64_t first_change(const ts_array *output, const void *running, const void *results,
                            int64_t count)
{
    const size_t bytes = ts_lane_bytes(output->dtype);
    if (memcmp(running, results, (size_t)count * bytes) == 0)
        return count;
    size_t byte = 0;
    while (((const char *)running)[byte] == ((const char *)results)[byte])
        byte++;
    return (int64_t)(byte / bytes);
}

/* One output, with the bits of reduce_by_formula. In a search such as argmax the running values
 * seldom change, so a whole run is tried against them, and the next starts after the first change.
 */
static void search_row(const reduce_job *job, const ts_evaluator *evaluator, int64_t index)
{
    const ts_array *outputs = job->call->outputs;
    const int32_t arrays = job->call->output_count;
    ts_region row = job->windows.inside;
    row.offset = ts_region_offset(&job->windows.places, index);
    union {
        float real;
        int64_t integer;
    } held[MOST_SEARCHED_ARRAYS];
    ts_lanes running[MOST_SEARCHED_ARRAYS];
    for (int32_t n = 0; n < arrays; n++)
        ts_lanes_load(&held[n], job->initials[n].data, outputs[n].dtype, 1);
    for (int64_t first = 0, width = 1; first < job->length;) {
        const int64_t count = ts_min(width, job->length - first);
        for (int32_t n = 0; n < arrays; n++) {
            const size_t bytes = ts_lane_bytes(outputs[n].dtype);
            ts_copy_strided(&running[n], &held[n], 0, count, bytes);
            if (evaluator->inputs[n])
                memcpy(evaluator->inputs[n], &running[n], (size_t)count * bytes);
            if (evaluator->inputs[arrays + n])
                ts_lanes_read(evaluator->inputs[arrays + n], &job->inputs[n], &row, first, count);
        }
        ts_evaluator_run(evaluator, count);
        int64_t same = count;
        for (int32_t n = 0; n < arrays; n++)
            same = first_change(&outputs[n], &running[n], ts_evaluator_result(evaluator, n), same);
        for (int32_t n = 0; n < arrays && same < count; n++) {
            const size_t bytes = ts_lane_bytes(outputs[n].dtype);
            memcpy(&held[n], (const char *)ts_evaluator_result(evaluator, n) + (size_t)same * bytes,
                   bytes);
        }
        first += ts_min(same + 1, count);
        width = ts_min(TS_LANES, same < count ? ts_max(same, width / 2) + 1 : 2 * width);
    }
    for (int32_t n = 0; n < arrays; n++)
        ts_store_result(&outputs[n], index, &held[n], true, 1);
}

/* With many outputs, lanes across them are as good. */
static bool is_long_search(const reduce_job *job)
{
    const ts_formula *formula = &job->call->op->formula;
    bool selects = formula->result_count <= MOST_SEARCHED_ARRAYS;
    for (int32_t r = 0; r < formula->result_count; r++)
        selects = selects && formula->terms[formula->results[r]].kind == TS_SCALAR_SELECT;
    return selects && job->outputs <= MOST_SEARCHED_ROWS && job->length >= TS_LANES;
}

static void reduce_task(void *context, int64_t index, int thread)
{
    const reduce_job *job = context;
    const int64_t first = index * job->task_outputs;
    const int64_t count = ts_min(job->task_outputs, job->outputs - first);
    if (job->searches)
        search_row(job, job->evaluators[thread], first);
    else if (job->evaluators)
        reduce_by_formula(job, job->evaluators[thread], first, count);
    else
        reduce_plain(job, first, count);
}

static void reduce(const ts_vector_call *call, const ts_array *inputs, const ts_windows *windows)
{
    reduce_job job = {.call = call,
                      .inputs = inputs,
                      .initials = call->inputs + call->output_count,
                      .windows = *windows,
                      .outputs = ts_shape_elements(&call->outputs[0].shape),
                      .length = ts_region_elements(&windows->inside),
                      .plain = ts_plain_reduction(&call->op->formula)};
    job.searches = is_long_search(&job);
    job.task_outputs = job.searches ? 1 : ts_min(job.outputs, TS_LANES);
    if (job.plain == TS_SCALAR_KIND_COUNT)
        job.evaluators =
            ts_evaluators_for(call, call->input_count, job.searches ? TS_LANES : job.task_outputs);
    else if (goes_by_rows(&job))
        job.task_outputs = ts_divide_up(TASK_ELEMENTS, job.length);
    ts_parallel_for(call->threads, ts_divide_up(job.outputs, job.task_outputs), reduce_task, &job);
}

void ts_run_reduce(const ts_vector_call *call)
{
    const ts_shape *shape = &call->inputs[0].shape;
    ts_shape kept = *shape, reduced = *shape;
    for (int d = 0; d < shape->rank; d++)
        (call->op->dim_mask >> d & 1 ? &kept : &reduced)->dims[d] = 1;
    const ts_view dense = ts_view_dense(shape);
    reduce(call, call->inputs,
           &(ts_windows){ts_view_region(&dense, &kept), ts_view_region(&dense, &reduced)});
}

void ts_run_reduce_window(const ts_vector_call *call)
{
    if (ts_try_scan(call))
        return;
    ts_array *padded = TS_NEW_ARRAY(call->arena, ts_array, call->output_count);
    ts_windows windows = {0};
    for (int32_t n = 0; n < call->output_count; n++)
        windows = ts_windows_over(call->arena, &call->inputs[n],
                                  call->inputs[call->output_count + n].data, call->op->window,
                                  call->outputs[0].shape.dims, &padded[n]);
    reduce(call, padded, &windows);
}
