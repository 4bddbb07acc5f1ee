#include "vpu/formula.h"
#include "tensor/convert.h"

int32_t ts_term_add(ts_formula_builder *builder, ts_term term)
{
    TS_PUSH(builder->arena, builder->terms) = term;
    return builder->terms.count - 1;
}

int32_t ts_term_input(ts_formula_builder *builder, int32_t number, ts_dtype dtype)
{
    return ts_term_add(builder,
                       (ts_term){.kind = TS_SCALAR_INPUT, .dtype = dtype, .operands = {number}});
}

int32_t ts_term_constant(ts_formula_builder *builder, ts_dtype dtype, double value)
{
    union {
        uint64_t bits;
        uint32_t word;
        uint16_t half_word;
        float real;
    } stored = {0};
    ts_convert_from_f64(&stored, dtype, &value, 1);
    return ts_term_add(builder,
                       (ts_term){.kind = TS_SCALAR_CONSTANT, .dtype = dtype, .bits = stored.bits});
}

int32_t ts_term_convert(ts_formula_builder *builder, int32_t term, ts_dtype dtype)
{
    if (builder->terms.items[term].dtype == dtype)
        return term;
    return ts_term_add(builder,
                       (ts_term){.kind = TS_SCALAR_CONVERT, .dtype = dtype, .operands = {term}});
}

int32_t ts_term_unary(ts_formula_builder *builder, ts_scalar_kind kind, int32_t operand)
{
    const ts_dtype dtype =
        kind == TS_SCALAR_IS_FINITE ? TS_BOOL : builder->terms.items[operand].dtype;
    return ts_term_add(builder, (ts_term){.kind = kind, .dtype = dtype, .operands = {operand}});
}

int32_t ts_term_binary(ts_formula_builder *builder, ts_scalar_kind kind, int32_t left,
                       int32_t right)
{
    const ts_dtype dtype =
        ts_scalar_is_comparison(kind) ? TS_BOOL : builder->terms.items[left].dtype;
    return ts_term_add(builder, (ts_term){.kind = kind, .dtype = dtype, .operands = {left, right}});
}

int32_t ts_term_select(ts_formula_builder *builder, int32_t predicate, int32_t if_true,
                       int32_t if_false)
{
    return ts_term_add(builder, (ts_term){.kind = TS_SCALAR_SELECT,
                                          .dtype = builder->terms.items[if_true].dtype,
                                          .operands = {predicate, if_true, if_false}});
}

int32_t ts_term_with(ts_formula_builder *builder, ts_scalar_kind kind, int32_t left, double right)
{
    const int32_t constant = ts_term_constant(builder, builder->terms.items[left].dtype, right);
    return ts_term_binary(builder, kind, left, constant);
}

ts_formula ts_formula_finish(const ts_formula_builder *builder, const int32_t *results,
                             int32_t result_count)
{
    return (ts_formula){builder->terms.count, builder->terms.items, result_count,
                        ts_duplicate(builder->arena, results, result_count, sizeof *results)};
}

ts_formula ts_formula_convert(ts_arena *arena, ts_dtype from, ts_dtype to)
{
    ts_formula_builder builder = {.arena = arena};
    const int32_t result = ts_term_convert(&builder, ts_term_input(&builder, 0, from), to);
    return ts_formula_finish(&builder, &result, 1);
}

ts_formula ts_formula_binary(ts_arena *arena, ts_scalar_kind kind, ts_dtype dtype)
{
    ts_formula_builder builder = {.arena = arena};
    const int32_t left = ts_term_input(&builder, 0, dtype);
    const int32_t result = ts_term_binary(&builder, kind, left, ts_term_input(&builder, 1, dtype));
    return ts_formula_finish(&builder, &result, 1);
}

int ts_scalar_arity(ts_scalar_kind kind)
{
    return (kind >= TS_SCALAR_CONVERT) + (kind >= TS_SCALAR_ADD) + (kind >= TS_SCALAR_SELECT);
}

bool ts_scalar_is_comparison(ts_scalar_kind kind)
{
    return kind >= TS_SCALAR_EQUAL && kind <= TS_SCALAR_GREATER_EQUAL;
}

bool ts_scalar_accepts(ts_scalar_kind kind, ts_dtype operand_dtype)
{
    const bool real = ts_dtype_is_float(operand_dtype);
    if ((kind >= TS_SCALAR_FLOOR && kind <= TS_SCALAR_IS_FINITE) || kind == TS_SCALAR_ATAN2)
        return real;
    switch (kind) {
    case TS_SCALAR_NOT:
    case TS_SCALAR_AND:
    case TS_SCALAR_OR:
    case TS_SCALAR_XOR:
        return !real;
    case TS_SCALAR_POPCOUNT:
    case TS_SCALAR_LEADING_ZEROS:
    case TS_SCALAR_SHIFT_LEFT:
    case TS_SCALAR_SHIFT_RIGHT_LOGICAL:
    case TS_SCALAR_SHIFT_RIGHT_ARITHMETIC:
        return !real && operand_dtype != TS_BOOL;
    case TS_SCALAR_NEGATE:
    case TS_SCALAR_ABS:
    case TS_SCALAR_SIGN:
    case TS_SCALAR_SUBTRACT:
    case TS_SCALAR_DIVIDE:
    case TS_SCALAR_REMAINDER:
    case TS_SCALAR_POWER:
        return operand_dtype != TS_BOOL;
    default:
        return true;
    }
}

ts_view ts_view_dense(const ts_shape *shape)
{
    ts_view view = {0};
    ts_shape_strides(shape, view.strides);
    return view;
}

ts_view ts_view_broadcast(const ts_shape *input, int output_rank)
{
    const ts_view dense = ts_view_dense(input);
    ts_view view = {0};
    for (int d = 0; d < input->rank; d++)
        view.strides[output_rank - input->rank + d] = input->dims[d] == 1 ? 0 : dense.strides[d];
    return view;
}
