/* Hands an op to the function for its kind. */
#include "vpu/kinds.h"

/* Waking other threads costs more than they save on fewer elements. */
static const int64_t least_shared_elements = 1 << 16;

void ts_vector_run(ts_arena *scratch, const ts_vector_op *op, const ts_vector_arrays *arrays,
                   int threads)
{
    static void (*const runners[TS_VECTOR_KIND_COUNT])(const ts_vector_call *) = {
        [TS_VECTOR_MAP] = ts_run_map,
        [TS_VECTOR_IOTA] = ts_run_iota,
        [TS_VECTOR_CONCATENATE] = ts_run_concatenate,
        [TS_VECTOR_PAD] = ts_run_pad,
        [TS_VECTOR_DYNAMIC_SLICE] = ts_run_dynamic_slice,
        [TS_VECTOR_DYNAMIC_UPDATE] = ts_run_dynamic_update,
        [TS_VECTOR_REDUCE] = ts_run_reduce,
        [TS_VECTOR_REDUCE_WINDOW] = ts_run_reduce_window,
        [TS_VECTOR_SELECT_SCATTER] = ts_run_select_scatter,
        [TS_VECTOR_GATHER] = ts_run_gather,
        [TS_VECTOR_SCATTER] = ts_run_scatter,
        [TS_VECTOR_SORT] = ts_run_sort,
        [TS_VECTOR_TOP_K] = ts_run_top_k,
        [TS_VECTOR_PATCHES] = ts_run_patches,
    };
    const int64_t written = ts_shape_elements(&arrays->outputs[0].shape);
    if (written == 0)
        return;
    const int64_t read = arrays->input_count > 0 ? ts_shape_elements(&arrays->inputs[0].shape) : 0;
    const bool large = written >= least_shared_elements || read >= least_shared_elements;
    const ts_vector_call call = {.arena = ts_arena_create(scratch),
                                 .op = op,
                                 .input_count = arrays->input_count,
                                 .output_count = arrays->output_count,
                                 .inputs = arrays->inputs,
                                 .outputs = arrays->outputs,
                                 .threads = large && threads > 1 ? threads : 1};
    runners[op->kind](&call);
    ts_arena_destroy(call.arena);
}
