#include "plan/local.h"
#include "plan/reshard.h"
#include "tensor/convert.h"
#include <math.h>

ts_status ts_plan_vector(ts_planner *planner, ts_vector_op op, const ts_tensor *inputs, int count,
                         const ts_tensor *result, ts_error *err)
{
    int32_t *values = TS_NEW_ARRAY(planner->arena, int32_t, count);
    for (int i = 0; i < count; i++)
        values[i] = inputs[i].value;
    return ts_plan_emit(planner,
                        (ts_instruction){.opcode = TS_OP_VECTOR,
                                         .input_count = count,
                                         .output_count = 1,
                                         .inputs = values,
                                         .outputs = &result->value,
                                         .vector = ts_duplicate(planner->arena, &op, 1, sizeof op)},
                        err);
}

ts_formula_builder ts_plan_formula(ts_planner *planner, const ts_tensor *inputs, int count)
{
    ts_formula_builder formula = {.arena = planner->arena};
    for (int i = 0; i < count; i++)
        ts_term_input(&formula, i, ts_plan_dtype(planner, &inputs[i]));
    return formula;
}

ts_status ts_plan_map(ts_planner *planner, const ts_formula_builder *formula, int32_t term,
                      const ts_tensor *inputs, int count, const ts_tensor *like, ts_tensor *result,
                      ts_error *err)
{
    const ts_tensor made =
        ts_plan_tensor(planner, formula->terms.items[term].dtype, &like->shape, &like->sharding);
    const ts_shape shard = ts_plan_shard(planner, &made);
    ts_view *views = TS_NEW_ARRAY(planner->arena, ts_view, count);
    bool dense = true;
    for (int i = 0; i < count; i++) {
        const ts_shape input = ts_plan_shard(planner, &inputs[i]);
        views[i] = ts_view_broadcast(&input, shard.rank);
        dense = dense && ts_shape_equal(&input, &shard);
    }
    const ts_vector_op op = {.kind = TS_VECTOR_MAP,
                             .formula = ts_formula_finish(formula, &term, 1),
                             .views = dense ? NULL : views};
    TS_TRY(ts_plan_vector(planner, op, inputs, count, &made, err));
    *result = made;
    return TS_OK;
}

ts_status ts_plan_convert(ts_planner *planner, const ts_tensor *tensor, ts_dtype dtype,
                          ts_tensor *result, ts_error *err)
{
    if (ts_plan_dtype(planner, tensor) == dtype) {
        *result = *tensor;
        return TS_OK;
    }
    ts_formula_builder formula = ts_plan_formula(planner, tensor, 1);
    const int32_t term = ts_term_convert(&formula, 0, dtype);
    return ts_plan_map(planner, &formula, term, tensor, 1, tensor, result, err);
}

ts_status ts_plan_alias(ts_planner *planner, const ts_tensor *tensor, const ts_shape *shape,
                        const ts_sharding *sharding, ts_tensor *result, ts_error *err)
{
    const ts_tensor input = *tensor;
    *result = ts_plan_tensor(planner, ts_plan_dtype(planner, &input), shape, sharding);
    return ts_plan_emit_unary(planner, (ts_instruction){.opcode = TS_OP_ALIAS}, &input, result,
                              err);
}

ts_status ts_plan_view(ts_planner *planner, const ts_tensor *tensor, ts_view view,
                       const ts_tensor *result, ts_error *err)
{
    const ts_vector_op op = {.kind = TS_VECTOR_MAP,
                             .formula =
                                 ts_formula_convert(planner->arena, ts_plan_dtype(planner, tensor),
                                                    ts_plan_dtype(planner, result)),
                             .views = ts_duplicate(planner->arena, &view, 1, sizeof view)};
    return ts_plan_vector(planner, op, tensor, 1, result, err);
}

ts_status ts_plan_scalar(ts_planner *planner, ts_dtype dtype, double value, ts_tensor *result,
                         ts_error *err)
{
    uint64_t *bits = TS_NEW(planner->arena, uint64_t);
    ts_convert_from_f64(bits, dtype, &value, 1);
    *result = ts_plan_tensor(planner, dtype, &(ts_shape){0}, NULL);
    return ts_plan_emit(planner,
                        (ts_instruction){.opcode = TS_OP_CONSTANT,
                                         .output_count = 1,
                                         .outputs = &result->value,
                                         .constant = {.data = bits}},
                        err);
}

ts_status ts_plan_fill(ts_planner *planner, double value, const ts_tensor *result, ts_error *err)
{
    ts_tensor scalar;
    TS_TRY(ts_plan_scalar(planner, ts_plan_dtype(planner, result), value, &scalar, err));
    return ts_plan_view(planner, &scalar, (ts_view){0}, result, err);
}

ts_status ts_plan_fold(ts_planner *planner, const ts_tensor *tensor, uint32_t dim_mask,
                       ts_reduction reduction, ts_dtype dtype, ts_tensor *result, ts_error *err)
{
    static const ts_scalar_kind kinds[TS_REDUCTION_COUNT] = {TS_SCALAR_ADD, TS_SCALAR_MAXIMUM,
                                                             TS_SCALAR_MINIMUM, TS_SCALAR_MULTIPLY};
    static const double starts[TS_REDUCTION_COUNT] = {0, -INFINITY, INFINITY, 1};
    ts_tensor inputs[2] = {*tensor}, kept = *tensor, dropped = {0};
    uint32_t across = 0;
    for (int dim = 0; dim < tensor->shape.rank; dim++)
        if (dim_mask >> dim & 1) {
            across |= ts_axes_mask(&tensor->sharding.dims[dim]);
            kept.shape.dims[dim] = 1;
            kept.sharding.dims[dim] = (ts_axes){0};
        } else {
            dropped.sharding.dims[dropped.shape.rank] = tensor->sharding.dims[dim];
            dropped.shape.dims[dropped.shape.rank++] = tensor->shape.dims[dim];
        }
    TS_TRY(ts_plan_scalar(planner, dtype, starts[reduction], &inputs[1], err));
    dropped = ts_plan_tensor(planner, dtype, &dropped.shape, &dropped.sharding);
    const ts_vector_op op = {.kind = TS_VECTOR_REDUCE,
                             .formula = ts_formula_binary(planner->arena, kinds[reduction], dtype),
                             .dim_mask = dim_mask};
    TS_TRY(ts_plan_vector(planner, op, inputs, 2, &dropped, err));
    const ts_moves moves = ts_reduction_moves(planner, &dropped.shape, &dropped.sharding, across,
                                              &dropped.sharding, false);
    TS_TRY(ts_plan_moves(planner, &dropped, &moves, reduction, &dropped, err));
    return ts_plan_alias(planner, &dropped, &kept.shape, &kept.sharding, result, err);
}

ts_status ts_plan_squeeze(ts_planner *planner, const ts_tensor *tensor, uint32_t dim_mask,
                          ts_tensor *result, ts_error *err)
{
    ts_shape shape = {0};
    ts_sharding sharding = {0};
    for (int dim = 0; dim < tensor->shape.rank; dim++)
        if (!(dim_mask >> dim & 1)) {
            sharding.dims[shape.rank] = tensor->sharding.dims[dim];
            shape.dims[shape.rank++] = tensor->shape.dims[dim];
        }
    return ts_plan_alias(planner, tensor, &shape, &sharding, result, err);
}

ts_dtype ts_promoted(ts_dtype a, ts_dtype b)
{
    if (a == b)
        return a;
    if (ts_dtype_is_float(a) != ts_dtype_is_float(b))
        return ts_dtype_is_float(a) ? a : b;
    const ts_dtype wider = a > b ? a : b, other = a > b ? b : a;
    if (ts_dtype_is_float(a))
        return ts_dtype_bits(a) == ts_dtype_bits(b) ? TS_F32 : wider;
    if (ts_dtype_is_signed(other) && !ts_dtype_is_signed(wider))
        return wider == TS_UINT8 ? TS_INT16 : wider == TS_UINT16 ? TS_INT32 : TS_INT64;
    return wider;
}

ts_dtype ts_sum_dtype(ts_dtype dtype)
{
    return ts_dtype_is_float(dtype) ? TS_F32 : ts_dtype_bits(dtype) < 32 ? TS_INT32 : dtype;
}
