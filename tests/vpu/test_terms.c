/* Each scalar kind on each dtype: against libm and bit-by-bit references, and HLO's corner cases.
 */
#include "base/hash.h"
#include "vpu/arithmetic.h"
#include "vpu/arrays.h"
#include "vpu/check/witness.h"
#include <math.h>

static const double special[] = {0,   -0.0, 1,     -1,    0.5,    -2.5,  2,        3,         -3,
                                 7,   32,   88.5,  -87,   -104,   1e-40, 1e-30,    1e30,      3e38,
                                 128, -128, 255.5, 65504, 0x1p31, 1e-4,  INFINITY, -INFINITY, NAN};
enum {
    SPECIALS = TS_COUNT_OF(special),
};

/* Round 0 pairs every special value with every other; then come any bits, and values near 1. */
static void draw(ts_lanes *lanes, ts_dtype dtype, int round, int operand, uint64_t *state)
{
    ts_lanes stored;
    double values[TS_LANES];
    for (int i = 0; i < TS_LANES; i++) {
        stored.integers[i] = (int64_t)ts_next_random(state);
        values[i] = round == 0
                        ? special[(operand == 0 ? i : i / SPECIALS + operand * i / 800) % SPECIALS]
                        : ldexp((double)stored.integers[i], -59 - test_random(state, 8));
    }
    if (round % 2 == 0 || dtype == TS_BOOL || dtype == TS_INT4)
        ts_convert_from_f64(&stored, dtype, values, TS_LANES);
    ts_lanes_load(lanes, &stored, dtype, TS_LANES);
}

static ts_scalar lane(const ts_lanes *lanes, ts_dtype dtype, int i)
{
    return ts_dtype_is_float(dtype) ? (ts_scalar){.real = lanes->reals[i]}
                                    : (ts_scalar){.integer = lanes->integers[i]};
}

static void expect_term_holds(ts_term term, ts_dtype dtype, int rounds)
{
    uint64_t state = term.kind;
    const ts_dtype first = term.kind == TS_SCALAR_SELECT ? TS_BOOL : dtype;
    for (int round = 0; round < rounds; round++) {
        ts_lanes in[3], out;
        for (int k = 0; k < 3; k++)
            draw(&in[k], k == 0 ? first : dtype, round, k, &state);
        ts_term_apply(&term, dtype, &out, (const void *[3]){in, in + 1, in + 2}, TS_LANES);
        for (int i = 0; i < TS_LANES; i++) {
            const ts_scalar operands[3] = {lane(in, first, i), lane(in + 1, dtype, i),
                                           lane(in + 2, dtype, i)};
            const ts_scalar stated = lane(&out, term.dtype, i);
            expect_that(ts_term_holds(&term, dtype, operands, stated),
                        "kind %d from %s to %s: %.9g and %.9g gave %.9g", term.kind,
                        ts_dtype_name(dtype), ts_dtype_name(term.dtype), operands[0].real,
                        operands[1].real, stated.real);
        }
    }
}

static void every_kind_matches_its_reference(void **state)
{
    (void)state;
    for (ts_dtype dtype = 0; dtype < TS_DTYPE_COUNT; dtype++) {
        for (ts_scalar_kind kind = TS_SCALAR_NEGATE; kind < TS_SCALAR_KIND_COUNT; kind++) {
            if (!ts_scalar_accepts(kind, dtype))
                continue;
            const bool test = ts_scalar_is_comparison(kind) || kind == TS_SCALAR_IS_FINITE;
            expect_term_holds((ts_term){kind, test ? TS_BOOL : dtype, .total_order = false}, dtype,
                              dtype == TS_F32 ? 40 : 3);
            if (ts_scalar_is_comparison(kind))
                expect_term_holds((ts_term){kind, TS_BOOL, .total_order = true}, dtype, 2);
        }
        for (ts_dtype to = 0; to < TS_DTYPE_COUNT; to++) {
            expect_term_holds((ts_term){.kind = TS_SCALAR_CONVERT, .dtype = to}, dtype, 3);
            if (ts_dtype_bits(to) == ts_dtype_bits(dtype) && to != TS_BOOL && dtype != TS_BOOL)
                expect_term_holds((ts_term){.kind = TS_SCALAR_BITCAST, .dtype = to}, dtype, 1);
        }
    }
}

static double result_of(ts_scalar_kind kind, ts_dtype dtype, double a, double b)
{
    const ts_array inputs[] = {array_of(dtype, SCALAR, &a), array_of(dtype, SCALAR, &b)};
    const ts_array output = blank(dtype, SCALAR);
    const ts_vector_op op = {.formula = ts_formula_binary(test_arena(), kind, dtype)};
    ts_vector_run(test_arena(), &op, &(ts_vector_arrays){2, 1, inputs, &output}, 1);
    return *values_of(&output);
}

static void corner_cases_are_those_of_hlo(void **state)
{
    (void)state;
    static const struct {
        ts_scalar_kind kind;
        ts_dtype dtype;
        double a, b, result;
    } cases[] = {
        {TS_SCALAR_DIVIDE, TS_INT32, 7, 0, -1},
        {TS_SCALAR_DIVIDE, TS_UINT8, 7, 0, 255},
        {TS_SCALAR_DIVIDE, TS_INT32, -7, 2, -3},
        {TS_SCALAR_DIVIDE, TS_INT32, INT32_MIN, -1, INT32_MIN},
        {TS_SCALAR_DIVIDE, TS_INT64, -0x1p63, -1, -0x1p63},
        {TS_SCALAR_REMAINDER, TS_INT32, 7, 0, 7},
        {TS_SCALAR_REMAINDER, TS_INT32, -7, 2, -1},
        {TS_SCALAR_SHIFT_LEFT, TS_INT32, 1, 32, 0},
        {TS_SCALAR_SHIFT_LEFT, TS_INT8, 1, 7, -128},
        {TS_SCALAR_SHIFT_RIGHT_LOGICAL, TS_INT8, -1, 1, 127},
        {TS_SCALAR_SHIFT_RIGHT_ARITHMETIC, TS_INT32, -8, 40, -1},
        {TS_SCALAR_SHIFT_RIGHT_ARITHMETIC, TS_UINT8, 128, 1, 192},
        {TS_SCALAR_POWER, TS_INT32, 2, -1, 0},
        {TS_SCALAR_POWER, TS_INT32, -1, -3, -1},
        {TS_SCALAR_POWER, TS_F32, -2, 3, -8},
        {TS_SCALAR_ADD, TS_INT4, 7, 1, -8},
        {TS_SCALAR_ADD, TS_BOOL, 1, 1, 1},
        {TS_SCALAR_ADD, TS_BF16, 256, 1, 256},
        {TS_SCALAR_LEADING_ZEROS, TS_INT16, 1, 0, 15},
        {TS_SCALAR_ROUND_AWAY, TS_F32, -2.5, 0, -3},
        {TS_SCALAR_ROUND_EVEN, TS_F32, -2.5, 0, -2},
        {TS_SCALAR_EXP, TS_F32, 0, 0, 1},
        {TS_SCALAR_EXP, TS_F32, -INFINITY, 0, 0},
        {TS_SCALAR_TANH, TS_F32, 30, 0, 1},
        {TS_SCALAR_ERF, TS_F32, -30, 0, -1},
    };
    for (int i = 0; i < TS_COUNT_OF(cases); i++)
        expect_that(result_of(cases[i].kind, cases[i].dtype, cases[i].a, cases[i].b) ==
                        cases[i].result,
                    "case %d", i);
    assert_true(isnan(result_of(TS_SCALAR_MAXIMUM, TS_F32, 1, NAN)));
    assert_true(isnan(result_of(TS_SCALAR_MINIMUM, TS_BF16, NAN, 1)));
    assert_false(signbit(result_of(TS_SCALAR_SUBTRACT, TS_F32, INFINITY, INFINITY)));
    assert_true(signbit(result_of(TS_SCALAR_MINIMUM, TS_F32, 0, -0.0)));
}

static void a_wrong_term_is_refuted(void **state)
{
    (void)state;
    const ts_term exponential = {.kind = TS_SCALAR_EXP, .dtype = TS_F32};
    const ts_term sum = {.kind = TS_SCALAR_ADD, .dtype = TS_F32};
    const ts_scalar ones[3] = {{1}, {1}, {1}};
    assert_true(ts_term_holds(&exponential, TS_F32, ones, (ts_scalar){2.7182818F}));
    assert_false(ts_term_holds(&exponential, TS_F32, ones, (ts_scalar){2.718285F}));
    assert_false(ts_term_holds(&exponential, TS_F32, ones, (ts_scalar){NAN}));
    assert_false(ts_term_holds(&sum, TS_F32, ones, (ts_scalar){nextafterf(2, 3)}));
}

/* The vectorised loops against the same code on one lane, which the compiler leaves scalar. */
static void bits_do_not_depend_on_vector_width(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (ts_scalar_kind kind = TS_SCALAR_EXP; kind <= TS_SCALAR_TAN; kind++) {
        const ts_term term = {.kind = kind, .dtype = TS_F32};
        ts_lanes in, wide;
        draw(&in, TS_F32, 2, 0, &seed);
        ts_term_apply(&term, TS_F32, &wide, (const void *[3]){&in}, TS_LANES);
        for (int i = 0; i < TS_LANES; i++) {
            ts_scalar alone;
            ts_term_apply(&term, TS_F32, &alone, (const void *[3]){&in.reals[i]}, 1);
            assert_true(ts_scalar_same(alone, lane(&wide, TS_F32, i), TS_F32));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_matches_its_reference),
        cmocka_unit_test(corner_cases_are_those_of_hlo),
        cmocka_unit_test(a_wrong_term_is_refuted),
        cmocka_unit_test(bits_do_not_depend_on_vector_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
