#include "vpu/check/witness.h"
#include "tensor/convert.h"
#include "vpu/arithmetic.h"
#include "vpu/formula.h"
#include <math.h>

ts_scalar ts_scalar_at(const ts_array *array, int64_t offset)
{
    ts_scalar value = {.integer = 0};
    ts_lanes_load(&value, ts_element_at(array, offset), array->dtype, 1);
    return value;
}

bool ts_scalar_same(ts_scalar a, ts_scalar b, ts_dtype dtype)
{
    if (!ts_dtype_is_float(dtype))
        return a.integer == b.integer;
    return a.real == b.real || (isnan(a.real) && isnan(b.real));
}

bool ts_rounds_to(double exact, double slack, ts_dtype dtype, float stated)
{
    if (isnan(exact))
        return isnan(stated);
    slack = isinf(exact) ? 0 : slack + 0x1p-124; /* Subnormals may be flushed. */
    float ends[2] = {(float)(exact - slack), (float)(exact + slack)}, narrow[2];
    if (dtype != TS_F32) {
        ts_convert(narrow, dtype, ends, TS_F32, 2);
        ts_convert(ends, TS_F32, narrow, dtype, 2);
    }
    /* A dtype with no infinity overflows to NaN. */
    if (isnan(stated))
        return isnan(ends[0]) || isnan(ends[1]);
    return !(isnan(ends[0]) && isnan(ends[1])) && !(stated < ends[0]) && !(stated > ends[1]);
}

static double larger(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

static double real_reference(ts_scalar_kind kind, double a, double b, double c)
{
    static double (*const of_one[TS_SCALAR_KIND_COUNT])(double) = {
        [TS_SCALAR_ABS] = fabs,        [TS_SCALAR_FLOOR] = floor,      [TS_SCALAR_CEIL] = ceil,
        [TS_SCALAR_ROUND_EVEN] = rint, [TS_SCALAR_ROUND_AWAY] = round, [TS_SCALAR_EXP] = exp,
        [TS_SCALAR_EXPM1] = expm1,     [TS_SCALAR_LOG] = log,          [TS_SCALAR_LOG1P] = log1p,
        [TS_SCALAR_TANH] = tanh,       [TS_SCALAR_ERF] = erf,          [TS_SCALAR_SQRT] = sqrt,
        [TS_SCALAR_CBRT] = cbrt,       [TS_SCALAR_SINE] = sin,         [TS_SCALAR_COSINE] = cos,
        [TS_SCALAR_TAN] = tan,
    };
    static double (*const of_two[TS_SCALAR_KIND_COUNT])(double, double) = {
        [TS_SCALAR_REMAINDER] = fmod,
        [TS_SCALAR_POWER] = pow,
        [TS_SCALAR_ATAN2] = atan2,
        [TS_SCALAR_MAXIMUM] = larger,
    };
    switch (kind) {
    case TS_SCALAR_NEGATE:
        return -a;
    case TS_SCALAR_SIGN:
        return isnan(a) ? a : (a > 0) - (a < 0);
    case TS_SCALAR_LOGISTIC:
        return 1 / (1 + exp(-a));
    case TS_SCALAR_RSQRT:
        return 1 / sqrt(a);
    case TS_SCALAR_ADD:
        return a + b;
    case TS_SCALAR_SUBTRACT:
        return a - b;
    case TS_SCALAR_MULTIPLY:
        return a * b;
    case TS_SCALAR_DIVIDE:
        return a / b;
    case TS_SCALAR_MINIMUM:
        return -larger(-a, -b);
    case TS_SCALAR_CLAMP:
        return -larger(-larger(a, b), -c);
    default:
        return of_one[kind] ? of_one[kind](a) : of_two[kind](a, b);
    }
}

/* With all three false, the operands are unordered. */
static bool compares(ts_scalar_kind kind, bool below, bool equal, bool above)
{
    const bool answers[] = {equal, !equal, below, below || equal, above, above || equal};
    return answers[kind - TS_SCALAR_EQUAL];
}

static double total_rank(float value)
{
    const double size = ts_bits_of_f32(value) & 0x7fffffffU;
    return signbit(value) ? -1 - size : size;
}

static int64_t fit(uint64_t value, ts_dtype dtype)
{
    if (dtype == TS_BOOL)
        return (int64_t)(value & 1);
    const int spare = 64 - ts_dtype_bits(dtype);
    return ts_dtype_is_signed(dtype) ? (int64_t)(value << spare) >> spare
                                     : (int64_t)(value << spare >> spare);
}

/* Bit operations, a bit at a time. */
static uint64_t bit_reference(ts_scalar_kind kind, int bits, uint64_t a, uint64_t b)
{
    const int places = b < (uint64_t)bits ? (int)b : bits;
    uint64_t result = 0;
    for (int bit = 0; bit < bits; bit++) {
        const uint64_t set = a >> bit & 1;
        if (kind == TS_SCALAR_POPCOUNT)
            result += set;
        else if (kind == TS_SCALAR_LEADING_ZEROS)
            result = set ? 0 : result + 1;
        else if (kind == TS_SCALAR_SHIFT_LEFT)
            result |= bit + places < bits ? set << (bit + places) : 0;
        else if (bit + places < bits)
            result |= (a >> (bit + places) & 1) << bit;
        else if (kind == TS_SCALAR_SHIFT_RIGHT_ARITHMETIC)
            result |= (a >> (bits - 1) & 1) << bit;
    }
    return result;
}

static uint64_t division_reference(ts_scalar_kind kind, bool is_signed, int64_t a, int64_t b)
{
    const bool rest = kind == TS_SCALAR_REMAINDER;
    if (b == 0)
        return (uint64_t)(rest ? a : -1);
    if (!is_signed)
        return rest ? (uint64_t)a % (uint64_t)b : (uint64_t)a / (uint64_t)b;
    if (b == -1)
        return rest ? 0 : -(uint64_t)a;
    return (uint64_t)(rest ? a % b : a / b);
}

static uint64_t power_reference(bool is_signed, int64_t a, int64_t b)
{
    uint64_t result = 1;
    for (int bit = 63; bit >= 0; bit--)
        result *= result * ((uint64_t)b >> bit & 1 ? (uint64_t)a : 1);
    return is_signed && b < 0 && a != 1 && a != -1 ? 0 : result;
}

static bool is_below(int64_t a, int64_t b, ts_dtype dtype)
{
    return ts_dtype_is_signed(dtype) ? a < b : (uint64_t)a < (uint64_t)b;
}

int64_t ts_integer_reference(ts_scalar_kind kind, ts_dtype dtype, int64_t a, int64_t b, int64_t c)
{
    const uint64_t x = (uint64_t)a, y = (uint64_t)b;
    if (ts_scalar_is_comparison(kind))
        return compares(kind, is_below(a, b, dtype), a == b, is_below(b, a, dtype));
    const int64_t most = is_below(a, b, dtype) ? b : a;
    switch (kind) {
    case TS_SCALAR_NEGATE:
        return fit(-x, dtype);
    case TS_SCALAR_ABS:
        return fit(is_below(a, 0, dtype) ? -x : x, dtype);
    case TS_SCALAR_SIGN:
        return is_below(0, a, dtype) - is_below(a, 0, dtype);
    case TS_SCALAR_NOT:
        return fit(~x, dtype);
    case TS_SCALAR_ADD:
        return dtype == TS_BOOL ? most : fit(x + y, dtype);
    case TS_SCALAR_SUBTRACT:
        return fit(x - y, dtype);
    case TS_SCALAR_MULTIPLY:
        return fit(x * y, dtype);
    case TS_SCALAR_DIVIDE:
    case TS_SCALAR_REMAINDER:
        return fit(division_reference(kind, ts_dtype_is_signed(dtype), a, b), dtype);
    case TS_SCALAR_POWER:
        return fit(power_reference(ts_dtype_is_signed(dtype), a, b), dtype);
    case TS_SCALAR_MAXIMUM:
        return most;
    case TS_SCALAR_MINIMUM:
        return most == a ? b : a;
    case TS_SCALAR_CLAMP:
        return is_below(c, most, dtype) ? c : most;
    case TS_SCALAR_AND:
        return a & b;
    case TS_SCALAR_OR:
        return a | b;
    case TS_SCALAR_XOR:
        return a ^ b;
    default:
        return fit(bit_reference(kind, ts_dtype_bits(dtype), x, y), dtype);
    }
}

static int64_t saturate(double value, ts_dtype dtype)
{
    const bool is_signed = ts_dtype_is_signed(dtype);
    const int bits = ts_dtype_bits(dtype) - is_signed;
    const double end = ldexp(1, bits);
    if (value >= end)
        return (int64_t)(UINT64_MAX >> (64 - bits));
    if (is_signed)
        return isnan(value) ? 0 : (int64_t)fmax(value, -end);
    return value > 0 ? (int64_t)(uint64_t)value : 0;
}

static bool conversion_holds(ts_dtype to, ts_dtype from, ts_scalar operand, ts_scalar stated)
{
    const bool real = ts_dtype_is_float(from);
    double value = from == TS_UINT64 ? (double)(uint64_t)operand.integer : (double)operand.integer;
    value = real ? operand.real : value;
    if (ts_dtype_is_float(to))
        return ts_rounds_to(value, fabs(value) * 0x1p-50, to, stated.real);
    if (to == TS_BOOL)
        return stated.integer == (value != 0);
    return stated.integer == (real ? saturate(value, to) : fit((uint64_t)operand.integer, to));
}

static bool bitcast_holds(ts_dtype to, ts_dtype from, ts_scalar operand, ts_scalar stated)
{
    if (ts_dtype_is_float(to) && isnan(stated.real))
        return true; /* Narrow floats do not keep which NaN they are. */
    ts_scalar before = {.integer = 0}, after = {.integer = 0};
    ts_lanes_store(&before, from, &operand, 1);
    ts_lanes_store(&after, to, &stated, 1);
    return before.integer == after.integer;
}

bool ts_term_holds(const ts_term *term, ts_dtype operand_dtype, const ts_scalar operands[3],
                   ts_scalar stated)
{
    const ts_scalar_kind kind = term->kind;
    if (kind == TS_SCALAR_CONVERT)
        return conversion_holds(term->dtype, operand_dtype, operands[0], stated);
    if (kind == TS_SCALAR_BITCAST)
        return bitcast_holds(term->dtype, operand_dtype, operands[0], stated);
    if (kind == TS_SCALAR_SELECT)
        return ts_scalar_same(operands[operands[0].integer ? 1 : 2], stated, term->dtype);
    if (!ts_dtype_is_float(operand_dtype))
        return stated.integer == ts_integer_reference(kind, operand_dtype, operands[0].integer,
                                                      operands[1].integer, operands[2].integer);
    if (kind == TS_SCALAR_IS_FINITE)
        return stated.integer == (isfinite(operands[0].real) != 0);
    if (ts_scalar_is_comparison(kind)) {
        const double a = term->total_order ? total_rank(operands[0].real) : operands[0].real;
        const double b = term->total_order ? total_rank(operands[1].real) : operands[1].real;
        return stated.integer == compares(kind, a < b, a == b, b < a);
    }
    const double exact = real_reference(kind, operands[0].real, operands[1].real, operands[2].real);
    const bool approximated = (kind >= TS_SCALAR_EXP && kind <= TS_SCALAR_TAN) ||
                              kind == TS_SCALAR_POWER || kind == TS_SCALAR_ATAN2;
    return ts_rounds_to(exact, fabs(exact) * (approximated ? 0x1p-21 : 0x1p-50), term->dtype,
                        stated.real);
}

ts_witness ts_witness_create(ts_arena *arena, const ts_formula *formula, int32_t input_count)
{
    ts_scalar *scalars = TS_NEW_ARRAY(arena, ts_scalar, (int64_t)input_count + formula->term_count);
    return (ts_witness){formula, scalars, scalars + input_count, false};
}

void ts_witness_evaluate(ts_witness *witness)
{
    const ts_formula *formula = witness->formula;
    for (int32_t t = 0; t < formula->term_count; t++) {
        const ts_term *term = &formula->terms[t];
        const int arity = ts_scalar_arity(term->kind);
        if (term->kind == TS_SCALAR_INPUT) {
            witness->terms[t] = witness->inputs[term->operands[0]];
        } else if (term->kind == TS_SCALAR_CONSTANT) {
            ts_lanes stored;
            memcpy(&stored, &term->bits, sizeof term->bits);
            ts_lanes_load(&witness->terms[t], &stored, term->dtype, 1);
        } else {
            ts_scalar operands[3];
            for (int k = 0; k < 3; k++)
                operands[k] = witness->terms[term->operands[k < arity ? k : 0]];
            const ts_dtype dtype = formula->terms[term->operands[arity - 1]].dtype;
            ts_term_apply(term, dtype, &witness->terms[t],
                          (const void *[3]){&operands[0], &operands[1], &operands[2]}, 1);
            witness->refuted |= !ts_term_holds(term, dtype, operands, witness->terms[t]);
        }
    }
}

void ts_witness_accumulate(ts_witness *witness)
{
    ts_witness_evaluate(witness);
    for (int32_t r = 0; r < witness->formula->result_count; r++)
        witness->inputs[r] = ts_witness_result(witness, r);
}
