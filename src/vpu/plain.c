#include "vpu/plain.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "vpu/arithmetic.h"
#include "vpu/elementary.h"

enum {
    ROW_TOTALS = 16, /* Running totals that share one long row. */
};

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

static void fold_integers(ts_plain plain, int64_t *total, const int64_t *values, int64_t count)
{
    const ts_term term = {.kind = plain.kind, .dtype = plain.dtype};
    ts_lanes next;
    ts_term_apply(&term, term.dtype, &next, (const void *[3]){total, values}, count);
    memcpy(total, &next, (size_t)count * sizeof *total);
}

static double fold_real_row(ts_plain plain, const ts_array *input, const ts_region *row,
                            double total)
{
    const int64_t length = ts_region_elements(row);
    double parts[ROW_TOTALS];
    for (int i = 0; i < ROW_TOTALS; i++)
        parts[i] = real_identity(plain.kind);
    for (int64_t first = 0; first < length; first += TS_LANES) {
        const int64_t count = ts_min(TS_LANES, length - first);
        ts_lanes values;
        ts_lanes_read(&values, input, row, first, count);
        fold_reals(plain.kind, parts, values.reals, count, ROW_TOTALS);
    }
    for (int half = ROW_TOTALS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            parts[i] = combine(plain.kind, parts[i], parts[i + half]);
    return combine(plain.kind, total, parts[0]);
}

static void fold_integer_row(ts_plain plain, const ts_array *input, const ts_region *row,
                             int64_t *total)
{
    const int64_t length = ts_region_elements(row);
    for (int64_t first = 0; first < length; first += TS_LANES) {
        int64_t count = ts_min(TS_LANES, length - first);
        ts_lanes values;
        ts_lanes_read(&values, input, row, first, count);
        for (; count > 1; count -= count / 2)
            fold_integers(plain, values.integers, values.integers + count - count / 2, count / 2);
        fold_integers(plain, total, values.integers, 1);
    }
}

void ts_totals_begin(ts_totals *totals, const ts_array *initial, int64_t count)
{
    ts_lanes one;
    ts_lanes_load(&one, initial->data, initial->dtype, 1);
    if (ts_dtype_is_float(initial->dtype))
        ts_copy_strided(totals, &(double){one.reals[0]}, 0, count, sizeof(double));
    else
        ts_copy_strided(totals, &one, 0, count, sizeof(int64_t));
}

void ts_totals_fold(ts_plain plain, ts_totals *totals, const ts_lanes *values, int64_t count)
{
    if (ts_dtype_is_float(plain.dtype))
        fold_reals(plain.kind, totals->reals, values->reals, count, count);
    else
        fold_integers(plain, totals->integers, values->integers, count);
}

void ts_totals_fold_row(ts_plain plain, ts_totals *totals, int64_t index, const ts_array *input,
                        const ts_region *row)
{
    if (ts_dtype_is_float(plain.dtype))
        totals->reals[index] = fold_real_row(plain, input, row, totals->reals[index]);
    else
        fold_integer_row(plain, input, row, &totals->integers[index]);
}

void ts_totals_read(ts_plain plain, const ts_totals *totals, ts_lanes *to, int64_t count)
{
    if (!ts_dtype_is_float(plain.dtype)) {
        memcpy(to, totals, (size_t)count * sizeof(int64_t));
        return;
    }
    for (int64_t i = 0; i < count; i++)
        to->reals[i] = (float)totals->reals[i];
    ts_lanes_round(to, plain.dtype, count);
}
