#include "vpu/check/sample.h"
#include "base/hash.h"
#include "base/numbers.h"

void ts_index_of(const ts_shape *shape, int64_t offset, int64_t index[TS_MAX_RANK])
{
    for (int d = shape->rank - 1; d >= 0; d--) {
        index[d] = offset % shape->dims[d];
        offset /= shape->dims[d];
    }
}

int64_t ts_offset_of(const ts_shape *shape, const int64_t *index)
{
    int64_t offset = 0;
    for (int d = 0; d < shape->rank; d++) {
        if (index[d] < 0 || index[d] >= shape->dims[d])
            return -1;
        offset = offset * shape->dims[d] + index[d];
    }
    return offset;
}

int64_t ts_under_window(const ts_window_dim *window, const ts_shape *input, const int64_t *place,
                        int64_t step)
{
    int64_t index[TS_MAX_RANK] = {0};
    for (int d = input->rank - 1; d >= 0; d--) {
        const int64_t dilated = place[d] * window[d].stride - window[d].pad_low +
                                step % window[d].size * window[d].window_dilation;
        step /= window[d].size;
        index[d] = dilated % window[d].base_dilation ? -1 : dilated / window[d].base_dilation;
    }
    return ts_offset_of(input, index);
}

bool ts_sample_is(const ts_sample *sample, int32_t output, ts_scalar value)
{
    const ts_array *array = &sample->outputs[output];
    return ts_scalar_same(ts_scalar_at(array, sample->offset), value, array->dtype);
}

bool ts_samples_are(const ts_sample *sample, const ts_scalar *values)
{
    bool same = true;
    for (int32_t n = 0; n < sample->output_count; n++)
        same &= ts_sample_is(sample, n, values[n]);
    return same;
}

/* Few enough that checking takes a small share of the op's time. In the kinds from reduce to
 * top-k, but for gather, one sample reads many inputs. */
static int64_t sample_count(ts_vector_kind kind, int64_t outputs)
{
    const bool costly =
        kind >= TS_VECTOR_REDUCE && kind <= TS_VECTOR_TOP_K && kind != TS_VECTOR_GATHER;
    return costly ? ts_min(1 + outputs / 2048, 4) : ts_min(ts_min(outputs, 2 + outputs / 8192), 64);
}

bool ts_vector_check(ts_arena *scratch, const ts_vector_op *op, const ts_vector_arrays *arrays,
                     uint64_t seed)
{
    static bool (*const checkers[TS_VECTOR_KIND_COUNT])(const ts_sample *) = {
        [TS_VECTOR_MAP] = ts_check_map,
        [TS_VECTOR_IOTA] = ts_check_iota,
        [TS_VECTOR_CONCATENATE] = ts_check_concatenate,
        [TS_VECTOR_PAD] = ts_check_pad,
        [TS_VECTOR_DYNAMIC_SLICE] = ts_check_dynamic_slice,
        [TS_VECTOR_DYNAMIC_UPDATE] = ts_check_dynamic_update,
        [TS_VECTOR_REDUCE] = ts_check_reduce,
        [TS_VECTOR_REDUCE_WINDOW] = ts_check_reduce,
        [TS_VECTOR_SELECT_SCATTER] = ts_check_select_scatter,
        [TS_VECTOR_GATHER] = ts_check_gather,
        [TS_VECTOR_SCATTER] = ts_check_scatter,
        [TS_VECTOR_SORT] = ts_check_sort,
        [TS_VECTOR_TOP_K] = ts_check_top_k,
        [TS_VECTOR_PATCHES] = ts_check_patches,
    };
    const ts_shape *shape = &arrays->outputs[0].shape;
    const int64_t elements = ts_shape_elements(shape);
    if (elements == 0)
        return true;
    ts_witness formula = ts_witness_create(scratch, &op->formula, 2 * arrays->input_count);
    ts_witness chooser = ts_witness_create(scratch, &op->chooser, 2);
    ts_sample sample = {op,
                        arrays->input_count,
                        arrays->output_count,
                        arrays->inputs,
                        arrays->outputs,
                        .formula = &formula,
                        .chooser = &chooser};
    /* One sample from each of `count` equal stretches, so that no large part goes unseen. */
    const int64_t count = sample_count(op->kind, elements);
    bool right = true;
    for (int64_t i = 0; i < count && right; i++) {
        const int64_t first = elements * i / count, end = elements * (i + 1) / count;
        sample.offset = first + (int64_t)(ts_next_random(&seed) % (uint64_t)(end - first));
        ts_index_of(shape, sample.offset, sample.index);
        right = checkers[op->kind](&sample);
    }
    ts_free(formula.inputs);
    ts_free(chooser.inputs);
    return right && !formula.refuted && !chooser.refuted;
}
