#include "base/numbers.h"
#include "hlo/ops/op.h"

static ts_status apply(ts_hlo_task *task, ts_term term)
{
    const ts_shape *shape = &task->type->shape;
    const int first = term.kind == TS_SCALAR_SELECT;
    ts_ref operands[3];
    const ts_dtype dtype = task->arrays[first].dtype;
    for (int32_t i = 0; i < task->count; i++) {
        operands[i] = task->arrays[i];
        if (task->count == 3 && ts_ref_shape(operands[i])->rank == 0)
            operands[i] = ts_graph_broadcast(task->graph, operands[i], shape, NULL);
        if (!ts_shape_equal(ts_ref_shape(operands[i]), shape) ||
            operands[i].dtype != (i < first ? TS_BOOL : dtype))
            return ts_hlo_misfit(task);
    }
    if (!ts_scalar_accepts(term.kind, dtype))
        return ts_hlo_fail(task, "is not defined on %s", ts_dtype_name(dtype));
    const bool tests = ts_scalar_is_comparison(term.kind) || term.kind == TS_SCALAR_IS_FINITE;
    term.dtype = term.kind == TS_SCALAR_BITCAST ? task->type->dtype : tests ? TS_BOOL : dtype;
    task->result.array = ts_shape_elements(shape) == 0
                             ? ts_graph_filled(task->graph, term.dtype, shape, 0)
                             : ts_graph_scalar(task->graph, term, operands);
    return TS_OK;
}

static ts_status lower_scalar(ts_hlo_task *task)
{
    return apply(task, (ts_term){.kind = (ts_scalar_kind)task->variant});
}

static ts_status lower_compare(ts_hlo_task *task)
{
    static const char *const directions[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
    for (int i = 0; i < TS_COUNT_OF(directions); i++)
        if (ts_span_is(ts_hlo_text(task, "direction"), directions[i]))
            return apply(task, (ts_term){.kind = (ts_scalar_kind)(TS_SCALAR_EQUAL + i),
                                         .total_order =
                                             ts_span_is(ts_hlo_text(task, "type"), "TOTALORDER")});
    return ts_hlo_fail(task, "needs a direction: EQ, NE, LT, LE, GT or GE");
}

static ts_status lower_convert(ts_hlo_task *task)
{
    task->result.array = ts_graph_convert(task->graph, task->arrays[0], task->type->dtype);
    return TS_OK;
}

static ts_status lower_bitcast_convert(ts_hlo_task *task)
{
    const ts_ref input = task->arrays[0];
    const ts_hlo_type *type = task->type;
    if (input.dtype == TS_BOOL || type->dtype == TS_BOOL)
        return ts_hlo_misfit(task);
    if (ts_dtype_bits(input.dtype) == ts_dtype_bits(type->dtype))
        return apply(task, (ts_term){.kind = TS_SCALAR_BITCAST});
    if (input.dtype == TS_INT4 || type->dtype == TS_INT4)
        return ts_hlo_fail(task, "is not supported between int4 and wider types");
    if (ts_dtype_bytes(input.dtype, ts_shape_elements(ts_ref_shape(input))) !=
        ts_dtype_bytes(type->dtype, ts_shape_elements(&type->shape)))
        return ts_hlo_misfit(task);
    task->result.array = ts_graph_whole(
        ts_graph_add(task->graph, TS_GRAPH_REINTERPRET, type->dtype, &type->shape, &input, 1));
    return TS_OK;
}

static ts_status lower_reduce_precision(ts_hlo_task *task)
{
    static const struct {
        int64_t exponent_bits, mantissa_bits;
        ts_dtype dtype;
    } formats[] = {{8, 23, TS_F32}, {8, 7, TS_BF16}, {5, 10, TS_F16}, {5, 2, TS_F8E5M2}};
    int64_t exponent_bits = 0, mantissa_bits = 0;
    TS_TRY(ts_hlo_integer(task, "exponent_bits", 1, 64, &exponent_bits));
    TS_TRY(ts_hlo_integer(task, "mantissa_bits", 0, 64, &mantissa_bits));
    for (int i = 0; i < TS_COUNT_OF(formats); i++)
        if (formats[i].exponent_bits == exponent_bits &&
            formats[i].mantissa_bits == mantissa_bits) {
            const ts_ref rounded = ts_graph_convert(task->graph, task->arrays[0], formats[i].dtype);
            task->result.array = ts_graph_convert(task->graph, rounded, task->arrays->dtype);
            return TS_OK;
        }
    return ts_hlo_fail(task, "is supported only to the precision of f32, bf16, f16 or e5m2");
}

static ts_status lower_map(ts_hlo_task *task)
{
    ts_dtype *dtypes = TS_NEW_ARRAY(task->graph->arena, ts_dtype, task->count);
    for (int32_t i = 0; i < task->count; i++) {
        dtypes[i] = task->arrays[i].dtype;
        if (!ts_shape_equal(ts_ref_shape(task->arrays[i]), &task->type->shape))
            return ts_hlo_misfit(task);
    }
    ts_vector_op op = {.kind = TS_VECTOR_MAP};
    TS_TRY(
        ts_hlo_formula(task, "to_apply", dtypes, task->count, &task->type->dtype, 1, &op.formula));
    return ts_hlo_give_vector(task, &op, 1);
}

#define UNARY(name, kind)                                                                          \
    {                                                                                              \
        name, lower_scalar, TS_ARRAYS_TO_ARRAY, 1, 1, TS_SCALAR_##kind                             \
    }
#define BINARY(name, kind)                                                                         \
    {                                                                                              \
        name, lower_scalar, TS_ARRAYS_TO_ARRAY, 2, 2, TS_SCALAR_##kind                             \
    }

const ts_hlo_kind ts_hlo_elementwise_ops[] = {
    UNARY("negate", NEGATE),
    UNARY("abs", ABS),
    UNARY("sign", SIGN),
    UNARY("floor", FLOOR),
    UNARY("ceil", CEIL),
    UNARY("round-nearest-even", ROUND_EVEN),
    UNARY("round-nearest-afz", ROUND_AWAY),
    UNARY("exponential", EXP),
    UNARY("exponential-minus-one", EXPM1),
    UNARY("log", LOG),
    UNARY("log-plus-one", LOG1P),
    UNARY("logistic", LOGISTIC),
    UNARY("tanh", TANH),
    UNARY("erf", ERF),
    UNARY("sqrt", SQRT),
    UNARY("rsqrt", RSQRT),
    UNARY("cbrt", CBRT),
    UNARY("sine", SINE),
    UNARY("cosine", COSINE),
    UNARY("tan", TAN),
    UNARY("is-finite", IS_FINITE),
    UNARY("not", NOT),
    UNARY("popcnt", POPCOUNT),
    UNARY("count-leading-zeros", LEADING_ZEROS),
    BINARY("add", ADD),
    BINARY("subtract", SUBTRACT),
    BINARY("multiply", MULTIPLY),
    BINARY("divide", DIVIDE),
    BINARY("remainder", REMAINDER),
    BINARY("power", POWER),
    BINARY("atan2", ATAN2),
    BINARY("maximum", MAXIMUM),
    BINARY("minimum", MINIMUM),
    BINARY("and", AND),
    BINARY("or", OR),
    BINARY("xor", XOR),
    BINARY("shift-left", SHIFT_LEFT),
    BINARY("shift-right-logical", SHIFT_RIGHT_LOGICAL),
    BINARY("shift-right-arithmetic", SHIFT_RIGHT_ARITHMETIC),
    {"select", lower_scalar, TS_ARRAYS_TO_ARRAY, 3, 3, TS_SCALAR_SELECT},
    {"clamp", lower_scalar, TS_ARRAYS_TO_ARRAY, 3, 3, TS_SCALAR_CLAMP},
    {"compare", lower_compare, TS_ARRAYS_TO_ARRAY, 2, 2, 0},
    {"convert", lower_convert, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"bitcast-convert", lower_bitcast_convert, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"reduce-precision", lower_reduce_precision, TS_ARRAYS_TO_ARRAY, 1, 1, 0},
    {"map", lower_map, TS_ARRAYS_TO_ARRAY, 1, TS_ANY_COUNT, 0},
    {0},
};
