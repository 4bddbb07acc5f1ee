/* How much work the modelled vector unit does for an op. */
#include "vpu/formula.h"
#include "vpu/scan.h"
#include <math.h>

/* Assumed: no rate is published for the unit that computes transcendental functions. */
static const double slow_operation = 4;

static double term_operations(const ts_formula *formula, const ts_term *term)
{
    if (ts_scalar_arity(term->kind) == 0 || term->kind == TS_SCALAR_BITCAST)
        return 0;
    /* Narrow floats are widened and packed as they are loaded and stored. */
    if (term->kind == TS_SCALAR_CONVERT)
        return !(ts_dtype_is_float(term->dtype) &&
                 ts_dtype_is_float(formula->terms[term->operands[0]].dtype));
    const bool slow = (term->kind >= TS_SCALAR_EXP && term->kind <= TS_SCALAR_TAN) ||
                      (term->kind >= TS_SCALAR_DIVIDE && term->kind <= TS_SCALAR_ATAN2);
    return slow ? slow_operation : 1;
}

/* At least one, since even a copy passes through the registers. */
static double formula_operations(const ts_formula *formula)
{
    double total = 0;
    for (int32_t t = 0; t < formula->term_count; t++)
        total += term_operations(formula, &formula->terms[t]);
    return fmax(total, 1);
}

static double elements_of(const ts_array *array)
{
    return (double)ts_shape_elements(&array->shape);
}

/* A window that slides by one along a single dimension and is as long as it: a running total, which
 * compilers turn into a scan. */
static double window_steps(const ts_vector_op *op, const ts_shape *input)
{
    double steps = 1;
    for (int d = 0; d < input->rank; d++) {
        const ts_window_dim *window = &op->window[d];
        const bool scan = ts_window_is_scan(window, input->dims[d]);
        steps *= scan ? ceil(log2((double)window->size)) : (double)window->size;
    }
    return steps;
}

/* The stages of a bitonic network. */
static double sort_stages(int64_t length)
{
    const double depth = ceil(log2(fmax((double)length, 2)));
    return depth * (depth + 1) / 2;
}

double ts_vector_operations(const ts_vector_op *op, const ts_vector_arrays *arrays)
{
    const ts_array *inputs = arrays->inputs;
    const double outputs = arrays->output_count > 0 ? elements_of(&arrays->outputs[0]) : 0;
    const double each = formula_operations(&op->formula);
    switch (op->kind) {
    case TS_VECTOR_MAP:
        return outputs * each;
    case TS_VECTOR_DYNAMIC_UPDATE:
        return elements_of(&inputs[1]);
    case TS_VECTOR_REDUCE:
        return elements_of(&inputs[0]) * each;
    case TS_VECTOR_REDUCE_WINDOW:
        return outputs * window_steps(op, &inputs[0].shape) * each;
    case TS_VECTOR_SELECT_SCATTER:
        return elements_of(&inputs[1]) *
               (window_steps(op, &inputs[0].shape) * formula_operations(&op->chooser) + each);
    case TS_VECTOR_SCATTER:
        return elements_of(&inputs[arrays->input_count - 1]) * each;
    case TS_VECTOR_SORT:
        return outputs * sort_stages(inputs[0].shape.dims[op->dim]) *
               (each / 2 + arrays->input_count);
    case TS_VECTOR_TOP_K: {
        const ts_shape *kept = &arrays->outputs[0].shape;
        return elements_of(&inputs[0]) * 2 * sort_stages(kept->dims[kept->rank - 1]);
    }
    default:
        return outputs;
    }
}
