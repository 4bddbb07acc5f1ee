/* Elementwise formulas over views of their inputs. */
#include "base/numbers.h"
#include "base/parallel.h"
#include "vpu/kinds.h"
#include <stdlib.h>

enum {
    TASK_ELEMENTS = 32 * TS_LANES,
};

typedef struct map_input {
    ts_array array;
    ts_region region;
} map_input;

typedef struct map_job {
    const ts_vector_call *call;
    int64_t elements;
    map_input *inputs;
    ts_evaluator **evaluators; /* Each thread. */
} map_job;

ts_region ts_view_region(const ts_view *view, const ts_shape *output)
{
    ts_region region = {.offset = view->offset, .rank = output->rank};
    for (int d = 0; d < output->rank; d++) {
        region.counts[d] = output->dims[d];
        region.strides[d] = view->strides[d];
    }
    ts_region_simplify(&region);
    return region;
}

void ts_store_result(const ts_array *output, int64_t first, const void *lanes, bool computed,
                     int64_t count)
{
    if (computed && output->dtype == TS_F32)
        ts_lanes_unify_nan(ts_element_at(output, first), lanes, count);
    else
        ts_lanes_store(ts_element_at(output, first), output->dtype, lanes, count);
}

void ts_scatter_result(const ts_array *output, const int64_t *offsets, const void *lanes,
                       int64_t count)
{
    ts_lanes unified;
    if (output->dtype == TS_F32)
        ts_lanes_unify_nan(unified.reals, lanes, count);
    ts_lanes_scatter(output, offsets, output->dtype == TS_F32 ? &unified : lanes, count);
}

ts_evaluator **ts_evaluators_for(const ts_vector_call *call, int32_t input_count, int64_t width)
{
    ts_evaluator **evaluators = TS_NEW_ARRAY(call->arena, ts_evaluator *, call->threads);
    for (int thread = 0; thread < call->threads; thread++)
        evaluators[thread] =
            ts_evaluator_create(call->arena, &call->op->formula, input_count, width);
    return evaluators;
}

static void map_task(void *context, int64_t index, int thread)
{
    const map_job *job = context;
    const ts_vector_call *call = job->call;
    const ts_formula *formula = &call->op->formula;
    const ts_evaluator *evaluator = job->evaluators[thread];
    const int64_t end = ts_min(job->elements, (index + 1) * TASK_ELEMENTS);
    for (int64_t first = index * TASK_ELEMENTS; first < end; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, end - first);
        for (int32_t n = 0; n < call->input_count; n++)
            if (evaluator->inputs[n])
                ts_lanes_read(evaluator->inputs[n], &job->inputs[n].array, &job->inputs[n].region,
                              first, count);
        ts_evaluator_run(evaluator, count);
        for (int32_t r = 0; r < call->output_count; r++) {
            const ts_scalar_kind kind = formula->terms[formula->results[r]].kind;
            ts_store_result(&call->outputs[r], first, ts_evaluator_result(evaluator, r),
                            kind > TS_SCALAR_BITCAST, count);
        }
    }
}

/* Reading across the rows of a large array a run at a time would miss the cache on each element. */
static void untangle(ts_arena *arena, map_input *input, int64_t elements)
{
    const ts_region *region = &input->region;
    if (elements < TASK_ELEMENTS || llabs(region->strides[region->rank - 1]) < 16)
        return;
    const size_t bytes = ts_dtype_host_bytes(input->array.dtype);
    void *dense = ts_resize(arena, NULL, elements, bytes);
    ts_region_gather(dense, input->array.data, region, bytes);
    input->array.data = dense;
    input->region = ts_region_range(0, elements);
}

void ts_run_map(const ts_vector_call *call)
{
    const ts_formula *formula = &call->op->formula;
    const ts_shape *shape = &call->outputs[0].shape;
    map_job job = {call, ts_shape_elements(shape),
                   ts_resize(call->arena, NULL, call->input_count, sizeof(map_input)), NULL};
    for (int32_t n = 0; n < call->input_count; n++)
        job.inputs[n] = (map_input){call->inputs[n],
                                    call->op->views ? ts_view_region(&call->op->views[n], shape)
                                                    : ts_region_range(0, job.elements)};

    const ts_term *result = &formula->terms[formula->results[0]];
    if (call->output_count == 1 && result->kind == TS_SCALAR_INPUT) {
        const map_input *copied = &job.inputs[result->operands[0]];
        ts_region_gather(call->outputs[0].data, copied->array.data, &copied->region,
                         ts_dtype_host_bytes(result->dtype));
        return;
    }
    for (int32_t n = 0; n < call->input_count; n++)
        untangle(call->arena, &job.inputs[n], job.elements);
    job.evaluators = ts_evaluators_for(call, call->input_count, ts_min(job.elements, TS_LANES));
    ts_parallel_for(call->threads, ts_divide_up(job.elements, TASK_ELEMENTS), map_task, &job);
}
