/* Checks of the ops in which an output depends on a whole row or window. */
#include "base/hash.h"
#include "base/numbers.h"
#include "tensor/convert.h"
#include "vpu/check/sample.h"
#include "vpu/plain.h"
#include <math.h>
#include <stdlib.h>

typedef struct fold {
    const ts_sample *sample;
    ts_scalar_kind plain;
    double total;
    double spread; /* What bounds the rounding: of a sum, the sum of sizes; else of exponents. */
} fold;

static void fold_real(fold *state, double value)
{
    if (state->plain == TS_SCALAR_ADD) {
        state->total += value;
        state->spread += fabs(value);
    } else if (state->plain == TS_SCALAR_MULTIPLY) {
        state->total *= value;
        state->spread += isnormal(value) ? fabs(log2(fabs(value))) : 0;
    } else if (isnan(value) ||
               (state->plain == TS_SCALAR_MAXIMUM ? value > state->total : value < state->total)) {
        state->total = value;
    }
}

/* Takes in `count` neighbouring elements of each of `sources`. */
static void fold_run(fold *state, const ts_array *sources, int64_t offset, int64_t count)
{
    const ts_sample *sample = state->sample;
    ts_scalar *inputs = sample->formula->inputs;
    if (state->plain != TS_SCALAR_KIND_COUNT && ts_dtype_is_float(sources->dtype)) {
        for (int64_t first = 0; first < count; first += TS_LANES) {
            double values[TS_LANES];
            const int64_t run = ts_min(TS_LANES, count - first);
            ts_convert_to_f64(values, ts_element_at(sources, offset + first), sources->dtype, run);
            for (int64_t i = 0; i < run; i++)
                fold_real(state, values[i]);
        }
        return;
    }
    for (int64_t i = offset; i < offset + count; i++) {
        for (int32_t n = 0; n < sample->output_count; n++)
            inputs[sample->output_count + n] = ts_scalar_at(&sources[n], i);
        if (state->plain == TS_SCALAR_KIND_COUNT)
            ts_witness_accumulate(sample->formula);
        else
            inputs[0].integer = ts_integer_reference(state->plain, sample->outputs->dtype,
                                                     inputs[0].integer, inputs[1].integer, 0);
    }
}

static void fold_dimensions(fold *state)
{
    const ts_sample *sample = state->sample;
    ts_shape kept = sample->inputs->shape, box = kept;
    for (int d = 0; d < kept.rank; d++)
        (sample->op->dim_mask >> d & 1 ? &kept : &box)->dims[d] = 1;
    if (ts_shape_elements(&box) == 0)
        return;
    int64_t start[TS_MAX_RANK] = {0};
    ts_index_of(&kept, sample->offset, start);
    const ts_region region = ts_region_box(&sample->inputs->shape, start, &box);
    ts_run_cursor runs;
    ts_runs_begin(&runs, &region);
    for (int64_t offset; ts_runs_next(&runs, &offset);)
        fold_run(state, sample->inputs, offset, runs.length);
}

static int64_t window_elements(const ts_sample *sample)
{
    int64_t elements = 1;
    for (int d = 0; d < sample->inputs->shape.rank; d++)
        elements *= sample->op->window[d].size;
    return elements;
}

bool ts_check_reduce(const ts_sample *sample)
{
    const ts_array *initials = sample->inputs + sample->output_count;
    ts_scalar *running = sample->formula->inputs;
    for (int32_t n = 0; n < sample->output_count; n++)
        running[n] = ts_scalar_at(&initials[n], 0);
    fold state = {sample, ts_plain_reduction(&sample->op->formula), running->real, 0};
    if (sample->op->kind == TS_VECTOR_REDUCE)
        fold_dimensions(&state);
    else
        for (int64_t step = 0, steps = window_elements(sample); step < steps; step++) {
            const int64_t offset =
                ts_under_window(sample->op->window, &sample->inputs->shape, sample->index, step);
            fold_run(&state, offset < 0 ? initials : sample->inputs, ts_max(offset, 0), 1);
        }
    if (state.plain == TS_SCALAR_KIND_COUNT || !ts_dtype_is_float(sample->outputs->dtype))
        return ts_samples_are(sample, running);
    /* Such a product overflows in some orders and not in others, and HLO allows any order. */
    if (state.plain == TS_SCALAR_MULTIPLY && state.spread > 880)
        return true;
    const double size = fabs(state.total) + (state.plain == TS_SCALAR_ADD ? state.spread : 0);
    return ts_rounds_to(state.total, size * 0x1p-24, sample->outputs->dtype,
                        ts_scalar_at(sample->outputs, sample->offset).real);
}

static int64_t chosen_by_window(const ts_sample *sample, const int64_t *place)
{
    int64_t chosen = -1;
    for (int64_t step = 0, steps = window_elements(sample); step < steps; step++) {
        const int64_t rival =
            ts_under_window(sample->op->window, &sample->inputs->shape, place, step);
        if (rival >= 0 && chosen >= 0) {
            sample->chooser->inputs[0] = ts_scalar_at(sample->inputs, chosen);
            sample->chooser->inputs[1] = ts_scalar_at(sample->inputs, rival);
            ts_witness_evaluate(sample->chooser);
        }
        if (rival >= 0 && (chosen < 0 || !ts_witness_result(sample->chooser, 0).integer))
            chosen = rival;
    }
    return chosen;
}

bool ts_check_select_scatter(const ts_sample *sample)
{
    /* The box of windows that reach the sample. */
    const ts_array *source = &sample->inputs[1];
    ts_shape near = source->shape;
    int64_t first[TS_MAX_RANK] = {0};
    for (int d = 0; d < near.rank; d++) {
        const ts_window_dim *window = &sample->op->window[d];
        const int64_t at = sample->index[d] * window->base_dilation + window->pad_low;
        first[d] = ts_max(at - (window->size - 1) * window->window_dilation, 0) / window->stride;
        near.dims[d] = ts_max(ts_min(near.dims[d], at / window->stride + 1) - first[d], 0);
    }
    sample->formula->inputs[0] = ts_scalar_at(&sample->inputs[2], 0);
    for (int64_t i = 0; i < ts_shape_elements(&near); i++) {
        int64_t place[TS_MAX_RANK] = {0};
        ts_index_of(&near, i, place);
        for (int d = 0; d < near.rank; d++)
            place[d] += first[d];
        if (chosen_by_window(sample, place) != sample->offset)
            continue;
        sample->formula->inputs[1] = ts_scalar_at(source, ts_offset_of(&source->shape, place));
        ts_witness_accumulate(sample->formula);
    }
    return ts_samples_are(sample, sample->formula->inputs);
}

static uint64_t hash_across(const ts_array *arrays, int32_t count, int64_t offset)
{
    uint64_t hash = 0;
    for (int32_t n = 0; n < count; n++) {
        const ts_scalar value = ts_scalar_at(&arrays[n], offset);
        const bool nan = ts_dtype_is_float(arrays[n].dtype) && isnan(value.real);
        hash = ts_mix(hash + 1 + (nan ? 0 : (uint64_t)value.integer));
    }
    return hash;
}

static bool sorts_before(const ts_sample *sample, int64_t a, int64_t b)
{
    ts_scalar *inputs = sample->formula->inputs;
    for (int32_t n = 0; n < sample->output_count; n++) {
        *inputs++ = ts_scalar_at(&sample->outputs[n], a);
        *inputs++ = ts_scalar_at(&sample->outputs[n], b);
    }
    ts_witness_evaluate(sample->formula);
    return ts_witness_result(sample->formula, 0).integer;
}

/* The sample's row holds what it held, and is in order near the sample. */
bool ts_check_sort(const ts_sample *sample)
{
    const ts_shape *shape = &sample->inputs->shape;
    const int dim = sample->op->dim;
    const int64_t stride = ts_shape_span(shape, dim + 1, shape->rank);
    uint64_t balance = 0;
    for (int64_t i = 0; i < shape->dims[dim]; i++) {
        const int64_t distance = i - sample->index[dim], at = sample->offset + distance * stride;
        balance += hash_across(sample->inputs, sample->input_count, at) -
                   hash_across(sample->outputs, sample->output_count, at);
        if (i > 0 && llabs(distance) < 256 && sorts_before(sample, at, at - stride) &&
            !sorts_before(sample, at - stride, at))
            return false;
    }
    return balance == 0;
}

/* The sample's value is at its index, and as many elements beat it as come before it. */
bool ts_check_top_k(const ts_sample *sample)
{
    const ts_array *input = sample->inputs;
    const int last = input->shape.rank - 1;
    const int64_t length = input->shape.dims[last];
    const int64_t row = sample->offset / sample->outputs->shape.dims[last] * length;
    const int64_t taken = ts_read_index(&sample->outputs[1], sample->offset);
    if (taken < 0 || taken >= length)
        return false;
    ts_term beats = {.dtype = TS_BOOL, .total_order = true};
    ts_scalar operands[3] = {[1] = ts_scalar_at(input, row + taken)};
    int64_t ahead = 0;
    for (int64_t i = 0; i < length; i++) {
        if (sample->op->smallest)
            beats.kind = i < taken ? TS_SCALAR_LESS_EQUAL : TS_SCALAR_LESS;
        else
            beats.kind = i < taken ? TS_SCALAR_GREATER_EQUAL : TS_SCALAR_GREATER;
        operands[0] = ts_scalar_at(input, row + i);
        ahead += ts_term_holds(&beats, input->dtype, operands, (ts_scalar){.integer = 1});
    }
    return ahead == sample->index[last] && ts_sample_is(sample, 0, operands[1]);
}
