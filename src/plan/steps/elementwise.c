/* Elementwise ops and activations. Floats are computed in f32 and rounded once. */
#include "plan/broadcast.h"
#include "plan/local.h"
#include "plan/step_kind.h"
#include <float.h>
#include <math.h>

/* Ops that are more than one scalar kind. */
enum {
    CAST = TS_SCALAR_KIND_COUNT,
    SQUARE,
    RELU,
    GELU,
    SILU,
    RELU_GRAD, /* From here on they take two operands: x, and the gradient of the result. */
    GELU_GRAD,
    SILU_GRAD,
};

static const double gelu_scale = 0.7978845608028654, gelu_cubic = 0.044715; /* jax.nn.gelu's. */

static int32_t times(ts_formula_builder *f, int32_t a, int32_t b)
{
    return ts_term_binary(f, TS_SCALAR_MULTIPLY, a, b);
}

/* scale * x + offset */
static int32_t affine(ts_formula_builder *f, int32_t x, double scale, double offset)
{
    return ts_term_with(f, TS_SCALAR_ADD, ts_term_with(f, TS_SCALAR_MULTIPLY, x, scale), offset);
}

/* Both GELU, in its tanh form, and SiLU are x * logistic(u). */
static int32_t gate(ts_formula_builder *f, bool gelu, int32_t x)
{
    const int32_t u =
        gelu ? times(f, x, affine(f, times(f, x, x), 2 * gelu_scale * gelu_cubic, 2 * gelu_scale))
             : x;
    return ts_term_unary(f, TS_SCALAR_LOGISTIC, u);
}

/* s * (1 + x * u' * (1 - s)) */
static int32_t gated_slope(ts_formula_builder *f, bool gelu, int32_t x)
{
    const int32_t s = gate(f, gelu, x);
    const int32_t stretched =
        gelu ? times(f, x, affine(f, times(f, x, x), 6 * gelu_scale * gelu_cubic, 2 * gelu_scale))
             : x;
    return times(f, s, ts_term_with(f, TS_SCALAR_ADD, times(f, stretched, affine(f, s, -1, 1)), 1));
}

static int32_t build(ts_formula_builder *f, int op, int32_t x, int32_t y)
{
    switch (op) {
    case CAST:
        return x;
    case SQUARE:
        return times(f, x, x);
    case RELU:
        return ts_term_with(f, TS_SCALAR_MAXIMUM, x, 0);
    case GELU:
    case SILU:
        return times(f, x, gate(f, op == GELU, x));
    case RELU_GRAD: {
        const int32_t zero = ts_term_constant(f, f->terms.items[y].dtype, 0);
        return ts_term_select(f, ts_term_with(f, TS_SCALAR_GREATER, x, 0), y, zero);
    }
    case GELU_GRAD:
    case SILU_GRAD:
        return times(f, y, gated_slope(f, op == GELU_GRAD, x));
    default:
        return ts_scalar_arity((ts_scalar_kind)op) == 1
                   ? ts_term_unary(f, (ts_scalar_kind)op, x)
                   : ts_term_binary(f, (ts_scalar_kind)op, x, y);
    }
}

static bool needs_floats(int op)
{
    if (op >= CAST)
        return op == GELU || op == SILU || op >= GELU_GRAD;
    return op == TS_SCALAR_DIVIDE || !ts_scalar_accepts((ts_scalar_kind)op, TS_INT32);
}

static ts_status lower_elementwise(ts_planner *planner, int op, ts_error *err)
{
    const ts_node *constant = ts_step_key(planner, "value");
    const bool binary = op >= CAST ? op >= RELU_GRAD : ts_scalar_arity((ts_scalar_kind)op) == 2;
    const int count = binary && !constant ? 2 : 1;
    ts_tensor inputs[2], like, result;
    double value = 0;
    TS_TRY(ts_step_inputs(planner, count, count, inputs, NULL, err));
    TS_TRY(ts_read_number(constant, "value", -DBL_MAX, DBL_MAX, &value, err));
    TS_TRY(ts_plan_align(planner, inputs, count, &like, err));
    ts_dtype common =
        ts_promoted(ts_plan_dtype(planner, inputs), ts_plan_dtype(planner, &inputs[count - 1]));
    if (!ts_dtype_is_float(common) &&
        (needs_floats(op) || value != trunc(value) || fabs(value) > INT32_MAX))
        common = TS_F32;
    const ts_dtype wide = op == CAST ? common : ts_sum_dtype(common);
    ts_formula_builder formula = ts_plan_formula(planner, inputs, count);
    const int32_t x = ts_term_convert(&formula, 0, wide);
    const int32_t y = constant ? ts_term_constant(&formula, wide, value)
                      : binary ? ts_term_convert(&formula, 1, wide)
                               : x;
    const int32_t term = build(&formula, op, x, y);
    ts_dtype dtype = formula.terms.items[term].dtype == TS_BOOL ? TS_BOOL : common;
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    TS_TRY(ts_plan_map(planner, &formula, ts_term_convert(&formula, term, dtype), inputs, count,
                       &like, &result, err));
    return ts_step_output(planner, &result, err);
}

#define KEYS "inputs output sharding dtype"

const ts_step_kind ts_elementwise_steps[] = {
    {"add", KEYS " value", lower_elementwise, TS_SCALAR_ADD},
    {"subtract", KEYS " value", lower_elementwise, TS_SCALAR_SUBTRACT},
    {"multiply", KEYS " value", lower_elementwise, TS_SCALAR_MULTIPLY},
    {"divide", KEYS " value", lower_elementwise, TS_SCALAR_DIVIDE},
    {"power", KEYS " value", lower_elementwise, TS_SCALAR_POWER},
    {"maximum", KEYS " value", lower_elementwise, TS_SCALAR_MAXIMUM},
    {"minimum", KEYS " value", lower_elementwise, TS_SCALAR_MINIMUM},
    {"equal", KEYS " value", lower_elementwise, TS_SCALAR_EQUAL},
    {"less", KEYS " value", lower_elementwise, TS_SCALAR_LESS},
    {"greater", KEYS " value", lower_elementwise, TS_SCALAR_GREATER},
    {"negate", KEYS, lower_elementwise, TS_SCALAR_NEGATE},
    {"abs", KEYS, lower_elementwise, TS_SCALAR_ABS},
    {"exp", KEYS, lower_elementwise, TS_SCALAR_EXP},
    {"log", KEYS, lower_elementwise, TS_SCALAR_LOG},
    {"sqrt", KEYS, lower_elementwise, TS_SCALAR_SQRT},
    {"rsqrt", KEYS, lower_elementwise, TS_SCALAR_RSQRT},
    {"sin", KEYS, lower_elementwise, TS_SCALAR_SINE},
    {"cos", KEYS, lower_elementwise, TS_SCALAR_COSINE},
    {"tanh", KEYS, lower_elementwise, TS_SCALAR_TANH},
    {"sigmoid", KEYS, lower_elementwise, TS_SCALAR_LOGISTIC},
    {"cast", KEYS, lower_elementwise, CAST},
    {"square", KEYS, lower_elementwise, SQUARE},
    {"relu", KEYS, lower_elementwise, RELU},
    {"gelu", KEYS, lower_elementwise, GELU},
    {"silu", KEYS, lower_elementwise, SILU},
    {"relu_grad", KEYS, lower_elementwise, RELU_GRAD},
    {"gelu_grad", KEYS, lower_elementwise, GELU_GRAD},
    {"silu_grad", KEYS, lower_elementwise, SILU_GRAD},
    {0},
};
