/* Ops that only put elements in other places. */
#include "base/numbers.h"
#include "base/parallel.h"
#include "vpu/arithmetic.h"
#include "vpu/formula.h"
#include "vpu/kinds.h"
#include <string.h>

void ts_run_iota(const ts_vector_call *call)
{
    const ts_array *output = &call->outputs[0];
    const int64_t length = output->shape.dims[call->op->dim];
    const ts_array line = ts_array_create(call->arena, output->dtype, &(ts_shape){1, {length}});
    const ts_term convert = {.kind = TS_SCALAR_CONVERT, .dtype = output->dtype};
    for (int64_t first = 0; first < length; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, length - first);
        ts_lanes numbers, converted;
        for (int64_t i = 0; i < count; i++)
            numbers.integers[i] = first + i;
        ts_term_apply(&convert, TS_INT64, &converted, (const void *[3]){&numbers}, count);
        ts_lanes_store(ts_element_at(&line, first), line.dtype, &converted, count);
    }
    ts_view view = {0};
    view.strides[call->op->dim] = 1;
    const ts_region region = ts_view_region(&view, &output->shape);
    ts_region_gather(output->data, line.data, &region, ts_dtype_host_bytes(line.dtype));
}

static void write_box(const ts_array *whole, const int64_t *start, const ts_array *box)
{
    if (ts_shape_elements(&box->shape) == 0)
        return;
    const ts_region region = ts_region_box(&whole->shape, start, &box->shape);
    ts_region_scatter(whole->data, &region, box->data, ts_dtype_host_bytes(whole->dtype));
}

void ts_run_concatenate(const ts_vector_call *call)
{
    int64_t start[TS_MAX_RANK] = {0};
    for (int32_t n = 0; n < call->input_count; n++) {
        write_box(&call->outputs[0], start, &call->inputs[n]);
        start[call->op->dim] += call->inputs[n].shape.dims[call->op->dim];
    }
}

/* Element i of the input goes to pad_low + i * base_dilation, if that is inside the output. */
static void pad(ts_arena *arena, const ts_array *output, const ts_array *input, const void *fill,
                const ts_window_dim *window)
{
    const size_t bytes = ts_dtype_host_bytes(output->dtype);
    ts_copy_strided(output->data, fill, 0, ts_shape_elements(&output->shape), bytes);
    ts_view to = ts_view_dense(&output->shape);
    ts_shape kept = input->shape;
    int64_t first[TS_MAX_RANK];
    for (int d = 0; d < kept.rank; d++) {
        const int64_t low = window[d].pad_low, step = window[d].base_dilation;
        first[d] = ts_divide_up(ts_max(-low, 0), step);
        const int64_t end = ts_divide_up(ts_max(output->shape.dims[d] - low, 0), step);
        kept.dims[d] = ts_min(kept.dims[d], end) - first[d];
        if (kept.dims[d] <= 0)
            return;
        to.offset += (low + first[d] * step) * to.strides[d];
        to.strides[d] *= kept.dims[d] > 1 ? step : 1;
    }
    void *values = input->data;
    if (!ts_shape_equal(&kept, &input->shape)) {
        const ts_region box = ts_region_box(&input->shape, first, &kept);
        values = ts_resize(arena, NULL, ts_shape_elements(&kept), bytes);
        ts_region_gather(values, input->data, &box, bytes);
    }
    const ts_region region = ts_view_region(&to, &kept);
    ts_region_scatter(output->data, &region, values, bytes);
}

void ts_run_pad(const ts_vector_call *call)
{
    pad(call->arena, &call->outputs[0], &call->inputs[0], call->inputs[1].data, call->op->window);
}

static void clamp_starts(const ts_array *scalars, const ts_shape *whole, const ts_shape *box,
                         int64_t *start)
{
    for (int d = 0; d < whole->rank; d++)
        start[d] = ts_max(0, ts_min(ts_read_index(&scalars[d], 0), whole->dims[d] - box->dims[d]));
}

void ts_run_dynamic_slice(const ts_vector_call *call)
{
    const ts_array *input = &call->inputs[0], *output = &call->outputs[0];
    int64_t start[TS_MAX_RANK] = {0};
    clamp_starts(call->inputs + 1, &input->shape, &output->shape, start);
    const ts_region box = ts_region_box(&input->shape, start, &output->shape);
    ts_region_gather(output->data, input->data, &box, ts_dtype_host_bytes(input->dtype));
}

void ts_run_dynamic_update(const ts_vector_call *call)
{
    const ts_array *output = &call->outputs[0];
    int64_t start[TS_MAX_RANK] = {0};
    clamp_starts(call->inputs + 2, &output->shape, &call->inputs[1].shape, start);
    if (output->data != call->inputs[0].data)
        memcpy(output->data, call->inputs[0].data, ts_array_host_bytes(output));
    write_box(output, start, &call->inputs[1]);
}

ts_windows ts_windows_over(ts_arena *arena, const ts_array *input, const void *fill,
                           const ts_window_dim *window, const int64_t *counts, ts_array *padded)
{
    *padded = *input;
    ts_shape places = input->shape, inside = input->shape, reached = input->shape;
    bool as_it_lies = true;
    for (int d = 0; d < places.rank; d++) {
        places.dims[d] = counts[d];
        inside.dims[d] = window[d].size;
        reached.dims[d] = (counts[d] - 1) * window[d].stride +
                          (window[d].size - 1) * window[d].window_dilation + 1;
        as_it_lies &= window[d].pad_low == 0 && window[d].base_dilation == 1 &&
                      reached.dims[d] <= input->shape.dims[d];
    }
    if (!as_it_lies) {
        padded->shape = reached;
        padded->data =
            ts_resize(arena, NULL, ts_shape_elements(&reached), ts_dtype_host_bytes(input->dtype));
        pad(arena, padded, input, fill, window);
    }
    ts_view between = ts_view_dense(&padded->shape), within = between;
    for (int d = 0; d < places.rank; d++) {
        between.strides[d] *= counts[d] > 1 ? window[d].stride : 1;
        within.strides[d] *= window[d].size > 1 ? window[d].window_dilation : 1;
    }
    return (ts_windows){ts_view_region(&between, &places), ts_view_region(&within, &inside)};
}

typedef struct patch_job {
    const ts_array *output;
    ts_array padded;
    ts_windows windows;
} patch_job;

/* The patches along the last dimension of the places, as one region. */
static void copy_patches(void *context, int64_t line, int thread)
{
    (void)thread;
    const patch_job *job = context;
    const ts_region *places = &job->windows.places, *inside = &job->windows.inside;
    const int64_t count = places->counts[places->rank - 1];
    ts_region region = {.offset = ts_region_offset(places, line * count),
                        .rank = inside->rank + 1,
                        .counts = {count},
                        .strides = {places->strides[places->rank - 1]}};
    memcpy(region.counts + 1, inside->counts, (size_t)inside->rank * sizeof(int64_t));
    memcpy(region.strides + 1, inside->strides, (size_t)inside->rank * sizeof(int64_t));
    ts_region_gather(ts_element_at(job->output, line * ts_region_elements(&region)),
                     job->padded.data, &region, ts_dtype_host_bytes(job->padded.dtype));
}

void ts_run_patches(const ts_vector_call *call)
{
    const int64_t zero = 0;
    patch_job job = {.output = &call->outputs[0]};
    job.windows = ts_windows_over(call->arena, &call->inputs[0], &zero, call->op->window,
                                  job.output->shape.dims, &job.padded);
    const ts_region *places = &job.windows.places;
    ts_parallel_for(call->threads, ts_region_elements(places) / places->counts[places->rank - 1],
                    copy_patches, &job);
}
