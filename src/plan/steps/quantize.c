/* quantize and dequantize: x is about q * scale. */
#include "plan/broadcast.h"
#include "plan/local.h"
#include "plan/scope.h"
#include "plan/step_kind.h"
#include <float.h>
#include <math.h>

static double largest_level(ts_dtype dtype)
{
    return ts_dtype_is_float(dtype) ? ts_dtype_largest(dtype)
                                    : ldexp(1, ts_dtype_bits(dtype) - 1) - 1;
}

/* The scale that takes the largest magnitude to the largest level. */
static ts_status fit_scale(ts_planner *planner, const ts_tensor *x, ts_dtype dtype,
                           ts_tensor *scale, ts_error *err)
{
    uint32_t mask = (1U << x->shape.rank) - 1;
    int per = -1;
    TS_TRY(ts_read_dim(ts_step_key(planner, "per_dim"), "per_dim", x->shape.rank, &per, err));
    if (ts_step_key(planner, "per_dim"))
        mask &= ~(1U << per);
    ts_formula_builder f = ts_plan_formula(planner, x, 1);
    const int32_t magnitude = ts_term_unary(&f, TS_SCALAR_ABS, ts_term_convert(&f, 0, TS_F32));
    TS_TRY(ts_plan_map(planner, &f, magnitude, x, 1, x, scale, err));
    TS_TRY(ts_plan_fold(planner, scale, mask, TS_REDUCE_MAX, TS_F32, scale, err));
    f = ts_plan_formula(planner, scale, 1);
    const int32_t step = ts_term_with(&f, TS_SCALAR_DIVIDE, 0, largest_level(dtype));
    TS_TRY(ts_plan_map(planner, &f, ts_term_with(&f, TS_SCALAR_MAXIMUM, step, FLT_MIN), scale, 1,
                       scale, scale, err));
    return ts_step_key(planner, "per_dim") ? TS_OK
                                           : ts_plan_squeeze(planner, scale, mask, scale, err);
}

static ts_status read_scale(ts_planner *planner, ts_tensor *scale, ts_error *err)
{
    double value = 1;
    TS_TRY(ts_read_number(ts_step_key(planner, "scale"), "scale", FLT_MIN, FLT_MAX, &value, err));
    return ts_plan_scalar(planner, TS_F32, value, scale, err);
}

static ts_status lower_quantize(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor inputs[2], result;
    ts_dtype dtype = TS_INT8;
    const ts_node *scale_name = ts_step_key(planner, "scale_output");
    TS_TRY(ts_step_inputs(planner, 1, 1, inputs, NULL, err));
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    if (!ts_dtype_is_signed(dtype) || ts_dtype_bits(dtype) > 16)
        return ts_bad_input(
            err, ts_step_where(planner, "dtype"),
            "quantize gives a signed dtype of at most 16 bits, such as int8, int4 or fp8");
    TS_TRY(ts_step_key(planner, "scale") ? read_scale(planner, &inputs[1], err)
                                         : fit_scale(planner, inputs, dtype, &inputs[1], err));
    ts_formula_builder f = ts_plan_formula(planner, inputs, 2);
    int32_t level = ts_term_binary(&f, TS_SCALAR_DIVIDE, ts_term_convert(&f, 0, TS_F32), 1);
    if (!ts_dtype_is_float(dtype))
        level = ts_term_unary(&f, TS_SCALAR_ROUND_EVEN, level);
    level = ts_term_with(&f, TS_SCALAR_MINIMUM, level, largest_level(dtype));
    level = ts_term_with(&f, TS_SCALAR_MAXIMUM, level, -largest_level(dtype));
    TS_TRY(ts_plan_map(planner, &f, ts_term_convert(&f, level, dtype), inputs, 2, inputs, &result,
                       err));
    planner->program->instructions.items[planner->program->instructions.count - 1].loss =
        TS_LOSS_QUANTIZE;
    if (scale_name)
        TS_TRY(ts_plan_bind(planner, scale_name, &inputs[1], err));
    return ts_step_output(planner, &result, err);
}

static ts_status lower_dequantize(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor inputs[2], result;
    ts_dtype dtype = TS_F32;
    const int count = ts_step_key(planner, "scale") ? 1 : 2;
    TS_TRY(ts_step_inputs(planner, count, count, inputs, NULL, err));
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    TS_TRY(count == 1 ? read_scale(planner, &inputs[1], err)
                      : ts_plan_align_to(planner, &inputs[1], inputs, err));
    ts_formula_builder f = ts_plan_formula(planner, inputs, 2);
    const int32_t level = ts_term_convert(&f, 0, TS_F32), scale = ts_term_convert(&f, 1, TS_F32);
    const int32_t value = ts_term_binary(&f, TS_SCALAR_MULTIPLY, level, scale);
    TS_TRY(ts_plan_map(planner, &f, ts_term_convert(&f, value, dtype), inputs, 2, inputs, &result,
                       err));
    planner->program->instructions.items[planner->program->instructions.count - 1].loss =
        TS_LOSS_DEQUANTIZE;
    return ts_step_output(planner, &result, err);
}

const ts_step_kind ts_quantize_steps[] = {
    {"quantize", "inputs output sharding dtype scale scale_output per_dim", lower_quantize, 0},
    {"dequantize", "inputs output sharding dtype scale", lower_dequantize, 0},
    {0},
};
