/* The function that runs each kind of op, and what they share. */
#pragma once
#include "vpu/evaluator.h"

/** At least one output has elements. `arena` dies with the call. */
typedef struct ts_vector_call {
    ts_arena *arena;
    const ts_vector_op *op;
    int32_t input_count, output_count;
    const ts_array *inputs;
    const ts_array *outputs;
    int threads;
} ts_vector_call;

void ts_run_map(const ts_vector_call *call);
void ts_run_iota(const ts_vector_call *call);
void ts_run_concatenate(const ts_vector_call *call);
void ts_run_pad(const ts_vector_call *call);
void ts_run_dynamic_slice(const ts_vector_call *call);
void ts_run_dynamic_update(const ts_vector_call *call);
void ts_run_patches(const ts_vector_call *call);
void ts_run_reduce(const ts_vector_call *call);
void ts_run_reduce_window(const ts_vector_call *call);
void ts_run_select_scatter(const ts_vector_call *call);
void ts_run_gather(const ts_vector_call *call);
void ts_run_scatter(const ts_vector_call *call);
void ts_run_sort(const ts_vector_call *call);
void ts_run_top_k(const ts_vector_call *call);

/** The part of an array that a view reads, simplified. */
ts_region ts_view_region(const ts_view *view, const ts_shape *output);

/** Windows over a padded and dilated copy of an array: window p holds the elements of `inside`
 *  moved to element p of `places`. The same two regions describe a plain reduction. */
typedef struct ts_windows {
    ts_region places, inside;
} ts_windows;

/** `counts` has how many windows there are along each dimension. `padded` may be the input. */
ts_windows ts_windows_over(ts_arena *arena, const ts_array *input, const void *fill,
                           const ts_window_dim *window, const int64_t *counts, ts_array *padded);

/** Stores a result, with one NaN for all if `computed`. */
void ts_store_result(const ts_array *output, int64_t first, const void *lanes, bool computed,
                     int64_t count);

/** The same for a computed result, at `offsets`. */
void ts_scatter_result(const ts_array *output, const int64_t *offsets, const void *lanes,
                       int64_t count);

/** An evaluator of the op's formula for each thread. */
ts_evaluator **ts_evaluators_for(const ts_vector_call *call, int32_t input_count, int64_t width);
