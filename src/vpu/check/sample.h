/* One output element, checked from the definition of its op. This shares no addressing with the
 * code that runs the op. */
#pragma once
#include "vpu/check/witness.h"

typedef struct ts_sample {
    const ts_vector_op *op;
    int32_t input_count, output_count;
    const ts_array *inputs;
    const ts_array *outputs;
    ts_witness *formula, *chooser;
    int64_t offset; /* In each output. */
    int64_t index[TS_MAX_RANK];
} ts_sample;

bool ts_check_map(const ts_sample *sample);
bool ts_check_iota(const ts_sample *sample);
bool ts_check_concatenate(const ts_sample *sample);
bool ts_check_pad(const ts_sample *sample);
bool ts_check_dynamic_slice(const ts_sample *sample);
bool ts_check_dynamic_update(const ts_sample *sample);
bool ts_check_patches(const ts_sample *sample);
bool ts_check_gather(const ts_sample *sample);
bool ts_check_scatter(const ts_sample *sample);
bool ts_check_reduce(const ts_sample *sample);
bool ts_check_select_scatter(const ts_sample *sample);
bool ts_check_sort(const ts_sample *sample);
bool ts_check_top_k(const ts_sample *sample);

void ts_index_of(const ts_shape *shape, int64_t offset, int64_t index[TS_MAX_RANK]);

/** -1 if the index is outside the shape. */
int64_t ts_offset_of(const ts_shape *shape, const int64_t *index);

/** The input element under element `step` of the window at `place`, or -1 for padding. */
int64_t ts_under_window(const ts_window_dim *window, const ts_shape *input, const int64_t *place,
                        int64_t step);

/** Whether an output has this value at the sample; and all of them, these values. */
bool ts_sample_is(const ts_sample *sample, int32_t output, ts_scalar value);
bool ts_samples_are(const ts_sample *sample, const ts_scalar *values);
