/* Checks of the ops that take an element from, or put it in, a place that can be worked out. */
#include "base/numbers.h"
#include "vpu/check/sample.h"
#include <string.h>

static bool is_copy(const ts_sample *sample, const ts_array *input, const int64_t *index)
{
    const int64_t offset = ts_offset_of(&input->shape, index);
    return offset >= 0 && ts_sample_is(sample, 0, ts_scalar_at(input, offset));
}

bool ts_check_map(const ts_sample *sample)
{
    for (int32_t n = 0; n < sample->input_count; n++) {
        int64_t offset = sample->offset;
        if (sample->op->views) {
            offset = sample->op->views[n].offset;
            for (int d = 0; d < sample->outputs->shape.rank; d++)
                offset += sample->index[d] * sample->op->views[n].strides[d];
        }
        sample->formula->inputs[n] = ts_scalar_at(&sample->inputs[n], offset);
    }
    ts_witness_evaluate(sample->formula);
    bool right = true;
    for (int32_t r = 0; r < sample->output_count; r++)
        right &= ts_sample_is(sample, r, ts_witness_result(sample->formula, r));
    return right;
}

bool ts_check_iota(const ts_sample *sample)
{
    const ts_term term = {.kind = TS_SCALAR_CONVERT, .dtype = sample->outputs->dtype};
    const ts_scalar operands[3] = {{.integer = sample->index[sample->op->dim]}};
    return ts_term_holds(&term, TS_INT64, operands, ts_scalar_at(sample->outputs, sample->offset));
}

bool ts_check_concatenate(const ts_sample *sample)
{
    const int dim = sample->op->dim;
    int64_t index[TS_MAX_RANK];
    memcpy(index, sample->index, sizeof index);
    const ts_array *input = sample->inputs;
    for (; index[dim] >= input->shape.dims[dim]; input++)
        index[dim] -= input->shape.dims[dim];
    return is_copy(sample, input, index);
}

bool ts_check_pad(const ts_sample *sample)
{
    ts_window_dim window[TS_MAX_RANK];
    for (int d = 0; d < sample->inputs->shape.rank; d++) {
        window[d] = sample->op->window[d];
        window[d].size = window[d].stride = 1;
    }
    const int64_t offset = ts_under_window(window, &sample->inputs->shape, sample->index, 0);
    return ts_sample_is(sample, 0, ts_scalar_at(&sample->inputs[offset < 0], ts_max(offset, 0)));
}

bool ts_check_patches(const ts_sample *sample)
{
    const ts_shape *shape = &sample->inputs->shape;
    const int64_t offset =
        ts_under_window(sample->op->window, shape, sample->index, sample->index[shape->rank]);
    return ts_sample_is(
        sample, 0, offset < 0 ? (ts_scalar){.integer = 0} : ts_scalar_at(sample->inputs, offset));
}

static int64_t clamped(int64_t start, int64_t last)
{
    return start < 0 ? 0 : ts_min(start, last);
}

bool ts_check_dynamic_slice(const ts_sample *sample)
{
    const ts_shape *whole = &sample->inputs->shape;
    int64_t index[TS_MAX_RANK] = {0};
    for (int d = 0; d < whole->rank; d++)
        index[d] = sample->index[d] + clamped(ts_read_index(&sample->inputs[1 + d], 0),
                                              whole->dims[d] - sample->outputs->shape.dims[d]);
    return is_copy(sample, sample->inputs, index);
}

static bool is_updated_right(const ts_sample *sample, const int64_t *start)
{
    const ts_shape *part = &sample->inputs[1].shape;
    int64_t index[TS_MAX_RANK] = {0};
    for (int d = 0; d < part->rank; d++)
        index[d] = sample->index[d] - start[d];
    return ts_offset_of(part, index) >= 0 ? is_copy(sample, &sample->inputs[1], index)
                                          : is_copy(sample, &sample->inputs[0], sample->index);
}

/* A sample would seldom fall in a small update, so each brings another that does. */
bool ts_check_dynamic_update(const ts_sample *sample)
{
    const ts_shape *whole = &sample->inputs[0].shape, *part = &sample->inputs[1].shape;
    if (ts_shape_elements(part) == 0)
        return is_copy(sample, &sample->inputs[0], sample->index);
    ts_sample inside = *sample;
    ts_index_of(part, sample->offset % ts_shape_elements(part), inside.index);
    int64_t start[TS_MAX_RANK] = {0};
    for (int d = 0; d < whole->rank; d++) {
        start[d] =
            clamped(ts_read_index(&sample->inputs[2 + d], 0), whole->dims[d] - part->dims[d]);
        inside.index[d] += start[d];
    }
    inside.offset = ts_offset_of(whole, inside.index);
    return is_updated_right(sample, start) && is_updated_right(&inside, start);
}

static int position_in(const ts_dim_list *list, int dim)
{
    int position = list->count - 1;
    while (position >= 0 && list->dims[position] != dim)
        position--;
    return position;
}

/* For each operand dimension, the window's start, its size, and the dimension of the result or
 * updates that runs along it (or -1). */
typedef struct placed_window {
    int64_t start[TS_MAX_RANK], size[TS_MAX_RANK];
    int along[TS_MAX_RANK];
} placed_window;

/* `index` is into `other`, the result or the updates. */
static placed_window place_window(const ts_indexing *indexing, int operand_rank,
                                  const ts_array *indices, const ts_shape *other,
                                  const int64_t *index)
{
    int64_t vector[TS_MAX_RANK + 1] = {0};
    for (int d = 0, next = 0; d < other->rank; d++) {
        next += next == indexing->index_vector_dim;
        if (position_in(&indexing->window_dims, d) < 0)
            vector[next++] = index[d];
    }
    placed_window window = {0};
    for (int d = 0, next = 0; d < operand_rank; d++) {
        const int component = position_in(&indexing->index_map, d);
        const int batch = position_in(&indexing->operand_batch_dims, d);
        if (component >= 0) {
            vector[indexing->index_vector_dim] = component;
            window.start[d] = ts_read_index(indices, ts_offset_of(&indices->shape, vector));
        } else if (batch >= 0) {
            window.start[d] = vector[indexing->index_batch_dims.dims[batch]];
        }
        const bool flat = batch >= 0 || position_in(&indexing->collapsed_dims, d) >= 0;
        window.along[d] = flat ? -1 : indexing->window_dims.dims[next++];
        window.size[d] = flat ? 1 : other->dims[window.along[d]];
    }
    return window;
}

bool ts_check_gather(const ts_sample *sample)
{
    const ts_shape *operand = &sample->inputs->shape;
    if (ts_shape_elements(operand) == 0)
        return ts_sample_is(sample, 0, (ts_scalar){.integer = 0});
    const placed_window window =
        place_window(sample->op->indexing, operand->rank, &sample->inputs[1],
                     &sample->outputs->shape, sample->index);
    int64_t index[TS_MAX_RANK] = {0};
    for (int d = 0; d < operand->rank; d++)
        index[d] = clamped(window.start[d], operand->dims[d] - window.size[d]) +
                   (window.along[d] < 0 ? 0 : sample->index[window.along[d]]);
    return is_copy(sample, sample->inputs, index);
}

bool ts_check_scatter(const ts_sample *sample)
{
    const ts_indexing *indexing = sample->op->indexing;
    const int32_t arrays = sample->output_count;
    const ts_array *updates = sample->inputs + arrays + 1;
    const ts_shape *operand = &sample->inputs->shape;
    ts_shape corners = updates->shape;
    for (int k = 0; k < indexing->window_dims.count; k++)
        corners.dims[indexing->window_dims.dims[k]] = 1;
    for (int32_t n = 0; n < arrays; n++)
        sample->formula->inputs[n] = ts_scalar_at(&sample->inputs[n], sample->offset);
    for (int64_t corner = 0; corner < ts_shape_elements(&corners); corner++) {
        int64_t index[TS_MAX_RANK] = {0};
        ts_index_of(&corners, corner, index);
        const placed_window window =
            place_window(indexing, operand->rank, &sample->inputs[arrays], &updates->shape, index);
        bool covers = true;
        for (int d = 0; d < operand->rank && covers; d++) {
            const int64_t start = window.start[d];
            covers = start >= 0 && start <= operand->dims[d] - window.size[d] &&
                     sample->index[d] >= start && sample->index[d] - start < window.size[d];
            if (covers && window.along[d] >= 0)
                index[window.along[d]] = sample->index[d] - start;
        }
        if (!covers)
            continue;
        for (int32_t n = 0; n < arrays; n++)
            sample->formula->inputs[arrays + n] =
                ts_scalar_at(&updates[n], ts_offset_of(&updates->shape, index));
        ts_witness_accumulate(sample->formula);
    }
    return ts_samples_are(sample, sample->formula->inputs);
}
