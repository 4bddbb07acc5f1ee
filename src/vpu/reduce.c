/* Reductions over dimensions and windows. The order of operations follows from the shapes alone. */
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vectorized.h"
#include "vpu/arithmetic.h"
#include "vpu/elementary.h"
#include "vpu/formula.h"
#include "vpu/kinds.h"

enum {
    ROW_TOTALS = 16, /* Running totals that share one long row. */
    TASK_ELEMENTS = 32 * TS_LANES,
};

typedef struct reduce_job {
    const ts_vector_call *call;
    const ts_array *inputs; /* One for each output. */
    const ts_array *initials;
    ts_windows windows;
    int64_t outputs, length, task_outputs;
    ts_scalar_kind plain;
    ts_evaluator **evaluators; /* Each thread; for a formula that is not plain. */
} reduce_job;

/* Floats are totalled in f64. */
typedef union totals {
    _Alignas(64) double reals[TS_LANES];
    int64_t integers[TS_LANES];
} totals;

/* XLA on a CPU wraps bf16 arithmetic in conversions to and from f32. */
static const ts_term *behind_conversion(const ts_formula *formula, int32_t number)
{
    const ts_term *term = &formula->terms[number];
    if (term->kind != TS_SCALAR_CONVERT)
        return term;
    const ts_term *operand = &formula->terms[term->operands[0]];
    const bool widens = term->dtype == TS_F32 && ts_dtype_is_float(operand->dtype);
    const bool narrows = operand->dtype == TS_F32 && operand->kind != TS_SCALAR_INPUT &&
                         ts_dtype_is_float(term->dtype);
    return widens || narrows ? operand : term;
}

ts_scalar_kind ts_plain_reduction(const ts_formula *formula)
{
    const ts_term *term = behind_conversion(formula, formula->results[0]);
    const ts_scalar_kind kind = term->kind;
    const bool any_order = kind == TS_SCALAR_ADD || kind == TS_SCALAR_MULTIPLY ||
                           (kind >= TS_SCALAR_MAXIMUM && kind <= TS_SCALAR_XOR);
    if (formula->result_count != 1 || !any_order)
        return TS_SCALAR_KIND_COUNT;
    const ts_term *left = behind_conversion(formula, term->operands[0]);
    const ts_term *right = behind_conversion(formula, term->operands[1]);
    const bool on_inputs = left->kind == TS_SCALAR_INPUT && right->kind == TS_SCALAR_INPUT &&
                           left->operands[0] != right->operands[0];
    return on_inputs ? kind : TS_SCALAR_KIND_COUNT;
}

TS_INLINE double combine(ts_scalar_kind kind, double total, double value)
{
    if (kind == TS_SCALAR_ADD)
        return total + value;
    if (kind == TS_SCALAR_MULTIPLY)
        return total * value;
    const bool wins = kind == TS_SCALAR_MAXIMUM ? value > total : value < total;
    return (wins | (value != value)) ? value : total;
}

/* Value i joins total i % width. */
TS_INLINE void fold_with(ts_scalar_kind kind, double *restrict total, const float *values,
                         int64_t count, int64_t width)
{
    int64_t first = 0;
    if (width == ROW_TOTALS) {
        double held[ROW_TOTALS];
        memcpy(held, total, sizeof held);
        for (; first + ROW_TOTALS <= count; first += ROW_TOTALS)
#pragma omp simd
            for (int i = 0; i < ROW_TOTALS; i++)
                held[i] = combine(kind, held[i], values[first + i]);
        memcpy(total, held, sizeof held);
    }
    for (int64_t i = 0; i < count - first; i++)
        total[i] = combine(kind, total[i], values[first + i]);
}

TS_VECTORIZED static void fold_reals(ts_scalar_kind kind, double *total, const float *values,
                                     int64_t count, int64_t width)
{
    if (kind == TS_SCALAR_ADD)
        fold_with(TS_SCALAR_ADD, total, values, count, width);
    else if (kind == TS_SCALAR_MULTIPLY)
        fold_with(TS_SCALAR_MULTIPLY, total, values, count, width);
    else if (kind == TS_SCALAR_MAXIMUM)
        fold_with(TS_SCALAR_MAXIMUM, total, values, count, width);
    else
        fold_with(TS_SCALAR_MINIMUM, total, values, count, width);
}

static double real_identity(ts_scalar_kind kind)
{
    if (kind == TS_SCALAR_MAXIMUM || kind == TS_SCALAR_MINIMUM)
        return kind == TS_SCALAR_MAXIMUM ? -INFINITY : INFINITY;
    return kind == TS_SCALAR_ADD ? -0.0 : 1;
}

static void fold_integers(const reduce_job *job, int64_t *total, const int64_t *values,
                          int64_t count)
{
    const ts_term term = {.kind = job->plain, .dtype = job->call->outputs[0].dtype};
    ts_lanes next;
    ts_term_apply(&term, term.dtype, &next, (const void *[3]){total, values}, count);
    memcpy(total, &next, (size_t)count * sizeof *total);
}

static double fold_real_row(const reduce_job *job, const ts_region *row, double total)
{
    double parts[ROW_TOTALS];
    for (int i = 0; i < ROW_TOTALS; i++)
        parts[i] = real_identity(job->plain);
    for (int64_t first = 0; first < job->length; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, job->length - first);
        ts_lanes values;
        ts_lanes_read(&values, job->inputs, row, first, count);
        fold_reals(job->plain, parts, values.reals, count, ROW_TOTALS);
    }
    for (int half = ROW_TOTALS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            parts[i] = combine(job->plain, parts[i], parts[i + half]);
    return combine(job->plain, total, parts[0]);
}

static void fold_integer_row(const reduce_job *job, const ts_region *row, int64_t *total)
{
    for (int64_t first = 0; first < job->length; first += TS_LANES) {
        int64_t count = ts_min(TS_LANES, job->length - first);
        ts_lanes values;
        ts_lanes_read(&values, job->inputs, row, first, count);
        for (; count > 1; count -= count / 2)
            fold_integers(job, values.integers, values.integers + count - count / 2, count / 2);
        fold_integers(job, total, values.integers, 1);
    }
}

/* Lanes run along each window if that is contiguous or the outputs are few, and else across them.
 */
static bool goes_by_rows(const reduce_job *job)
{
    const ts_region *inside = &job->windows.inside;
    const int last = inside->rank - 1;
    return job->length >= 2 * (int64_t)ROW_TOTALS &&
           (job->outputs < 8 || (inside->strides[last] == 1 && inside->counts[last] >= 8));
}

static void fold_plain(const reduce_job *job, totals *total, int64_t first, int64_t count)
{
    const bool real = ts_dtype_is_float(job->inputs->dtype);
    if (goes_by_rows(job)) {
        ts_region row = job->windows.inside;
        for (int64_t i = 0; i < count; i++) {
            row.offset = ts_region_offset(&job->windows.places, first + i);
            if (real)
                total->reals[i] = fold_real_row(job, &row, total->reals[i]);
            else
                fold_integer_row(job, &row, &total->integers[i]);
        }
        return;
    }
    ts_region across = job->windows.places;
    for (int64_t step = 0; step < job->length; step++) {
        ts_lanes values;
        across.offset = ts_region_offset(&job->windows.inside, step);
        ts_lanes_read(&values, job->inputs, &across, first, count);
        if (real)
            fold_reals(job->plain, total->reals, values.reals, count, count);
        else
            fold_integers(job, total->integers, values.integers, count);
    }
}

static void reduce_plain(const reduce_job *job, int64_t first, int64_t count)
{
    const ts_array *output = &job->call->outputs[0];
    totals total;
    ts_lanes lanes;
    ts_lanes_load(&lanes, job->initials->data, job->initials->dtype, 1);
    if (!ts_dtype_is_float(output->dtype)) {
        ts_copy_strided(&total, &lanes, 0, count, sizeof(int64_t));
        fold_plain(job, &total, first, count);
        ts_store_result(output, first, &total, true, count);
        return;
    }
    ts_copy_strided(&total, &(double){lanes.reals[0]}, 0, count, sizeof(double));
    fold_plain(job, &total, first, count);
    for (int64_t i = 0; i < count; i++)
        lanes.reals[i] = (float)total.reals[i];
    ts_lanes_round(&lanes, output->dtype, count);
    ts_store_result(output, first, &lanes, true, count);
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

static void reduce_task(void *context, int64_t index, int thread)
{
    const reduce_job *job = context;
    const int64_t first = index * job->task_outputs;
    const int64_t count = ts_min(job->task_outputs, job->outputs - first);
    if (job->evaluators)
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
    job.task_outputs = ts_min(job.outputs, TS_LANES);
    if (job.plain == TS_SCALAR_KIND_COUNT) {
        job.evaluators = ts_resize(call->arena, NULL, call->threads, sizeof *job.evaluators);
        for (int thread = 0; thread < call->threads; thread++)
            job.evaluators[thread] = ts_evaluator_create(call->arena, &call->op->formula,
                                                         call->input_count, job.task_outputs);
    } else if (goes_by_rows(&job)) {
        job.task_outputs = ts_divide_up(TASK_ELEMENTS, job.length);
    }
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
    ts_array *padded = TS_NEW_ARRAY(call->arena, ts_array, call->output_count);
    ts_windows windows = {0};
    for (int32_t n = 0; n < call->output_count; n++)
        windows = ts_windows_over(call->arena, &call->inputs[n],
                                  call->inputs[call->output_count + n].data, call->op->window,
                                  call->outputs[0].shape.dims, &padded[n]);
    reduce(call, padded, &windows);
}
