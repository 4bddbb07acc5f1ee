/* The check of a product catches a faulty kernel, and lets hard inputs pass. */
#include "mxu/cases.h"
#include "support/testing.h"
#include "tensor/fill.h"
#include <stdlib.h>

typedef enum fault {
    DROPPED_TILE,
    DOUBLED_TILE,
    ZEROED_RESULT,
    SWAPPED_ROWS,
    ONE_WRONG_ELEMENT,
    FAULT_COUNT,
} fault;

static const ts_dtype dtypes[] = {TS_BF16, TS_F32, TS_INT8};

/* A kernel has no context of its own. */
static struct {
    ts_strip_function *sound;
    fault kind;
    const char *victim; /* The sums to spoil, or null for the first. */
    bool struck;
} sabotage;

static void faulty_strip(const ts_strip *strip)
{
    const bool strikes = !sabotage.struck && strip->last &&
                         (!sabotage.victim || sabotage.victim == strip->sums.data);
    sabotage.struck |= strikes;
    ts_strip changed = *strip;
    if (strikes && sabotage.kind == DROPPED_TILE)
        changed.steps /= 2;
    sabotage.sound(&changed);
    changed.first = false;
    if (strikes && sabotage.kind == DOUBLED_TILE)
        sabotage.sound(&changed);
    uint32_t *row = (uint32_t *)strip->sums.data;
    uint32_t *next = (uint32_t *)(strip->sums.data + strip->sums.row_bytes);
    for (int64_t c = 0; strikes && sabotage.kind == SWAPPED_ROWS && c < strip->sums.columns; c++) {
        const uint32_t kept = row[c];
        row[c] = next[c];
        next[c] = kept;
    }
    if (strikes && sabotage.kind == ONE_WRONG_ELEMENT)
        row[5] ^= 1U << 22;
    for (int64_t r = 0; sabotage.kind == ZEROED_RESULT && r < strip->sums.rows; r++)
        memset(strip->sums.data + r * strip->sums.row_bytes, 0, (size_t)strip->sums.columns * 4);
}

static ts_kernel_set faulty_kernels(ts_dtype dtype, fault kind)
{
    ts_kernel_set set = *fastest_kernels();
    ts_kernel *kernel = dtype == TS_BF16 ? &set.bf16 : dtype == TS_F32 ? &set.f32 : &set.int8;
    sabotage.sound = kernel->multiply;
    sabotage.kind = kind;
    sabotage.victim = NULL;
    sabotage.struck = false;
    kernel->multiply = faulty_strip;
    kernel->halving = NULL;
    set.float_dots = set.int8_dots = NULL;
    set.float_row = NULL;
    return set;
}

static bool catches(const product_case *made, fault kind)
{
    const ts_kernel_set set = faulty_kernels(made->arrays.left.dtype, kind);
    return !multiply(test_arena(), made, &set, 1);
}

static void every_fault_is_caught(void **state)
{
    (void)state;
    static const int64_t shapes[][3] = {{8, 16, 8}, {70, 600, 200}, {12, 8192, 40}};
    for (uint64_t i = 0; i < 9; i++) {
        const int64_t *shape = shapes[i / 3];
        product_case made =
            matmul_case(test_arena(), dtypes[i % 3], shape[0], shape[1], shape[2], i);
        for (fault kind = 0; kind < FAULT_COUNT; kind++)
            expect_that(catches(&made, kind), "case %d: fault %d passed", (int)i, kind);
        made.arrays.result = ts_array_create(test_arena(), TS_BF16, &made.arrays.result.shape);
        assert_true(catches(&made, DROPPED_TILE) && catches(&made, ZEROED_RESULT));
    }
}

static void set_element(const ts_array *array, int64_t index, double value)
{
    char *at = (char *)array->data + index * (int64_t)ts_dtype_host_bytes(array->dtype);
    ts_convert_from_f64(at, array->dtype, &value, 1);
}

static void scale(const ts_array *array, double factor, bool positive)
{
    const int64_t count = ts_shape_elements(&array->shape);
    double *values = TS_NEW_ARRAY(test_arena(), double, count);
    ts_convert_to_f64(values, array->data, array->dtype, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = factor * (positive ? fabs(values[i]) : values[i]);
    ts_convert_from_f64(array->data, array->dtype, values, count);
    ts_free(values);
}

static void expect_no_alarm(const product_case *made, const char *inputs)
{
    expect_that(multiply(test_arena(), made, fastest_kernels(), 1), "false alarm on %s %s", inputs,
                ts_dtype_name(made->arrays.left.dtype));
}

/* A check that gave up on such inputs would raise no false alarm either. */
static void expect_a_sound_check(const product_case *made, const char *inputs)
{
    expect_no_alarm(made, inputs);
    expect_that(catches(made, ZEROED_RESULT) && catches(made, DROPPED_TILE),
                "a fault passed on %s %s", inputs, ts_dtype_name(made->arrays.left.dtype));
}

static void constant_and_positive_inputs_pass(void **state)
{
    (void)state;
    for (int d = 0; d < TS_COUNT_OF(dtypes); d++) {
        const product_case made = matmul_case(test_arena(), dtypes[d], 20, 4096, 70, 1);
        scale(&made.arrays.left, 1, true);
        scale(&made.arrays.right, 1, true);
        expect_a_sound_check(&made, "positive");
        ts_fill_constant(&made.arrays.left, 1.1);
        ts_fill_constant(&made.arrays.right, 3.3);
        expect_a_sound_check(&made, "constant");
        ts_fill_constant(&made.arrays.right, 0);
        expect_no_alarm(&made, "zero");
    }
}

static void a_huge_k_passes(void **state)
{
    (void)state;
    for (int d = 0; d < TS_COUNT_OF(dtypes); d++) {
        const product_case made = matmul_case(test_arena(), dtypes[d], 2, 300000, 3, 1);
        expect_no_alarm(&made, "long");
        assert_true(catches(&made, ZEROED_RESULT));
        /* The floats' rounding errors all lean one way, and the integers wrap. */
        ts_fill_constant(&made.arrays.left, 126.1);
        ts_fill_constant(&made.arrays.right, 127.3);
        expect_no_alarm(&made, "long constant");
        assert_true(catches(&made, ZEROED_RESULT));
    }
}

static void infinities_and_nans_pass(void **state)
{
    (void)state;
    static const double specials[] = {INFINITY, -INFINITY, NAN};
    for (int i = 0; i < 12; i++) {
        const product_case made = matmul_case(test_arena(), dtypes[i % 2], 20, 300, 70, 1);
        set_element(i / 2 % 2 ? &made.arrays.left : &made.arrays.right, 5000, specials[i / 4]);
        expect_a_sound_check(&made, "infinite or NaN");
    }
}

static void any_magnitude_passes(void **state)
{
    (void)state;
    for (int exponent = -70; exponent <= 70; exponent += 5)
        for (int d = 0; d < 2; d++) {
            const product_case made = matmul_case(test_arena(), dtypes[d], 8, 200, 40, 1);
            scale(&made.arrays.left, ldexp(1, exponent), false);
            scale(&made.arrays.right, ldexp(1, exponent), false);
            (abs(exponent) <= 55 ? expect_a_sound_check : expect_no_alarm)(&made, "scaled");
        }
}

static void the_wrong_product_is_named(void **state)
{
    (void)state;
    product_case sources[6];
    ts_product_arrays arrays[6];
    for (int i = 0; i < 6; i++) {
        sources[i] = matmul_case(test_arena(), TS_BF16, 12, 200, 64, (uint64_t)i);
        arrays[i] = (ts_product_arrays){sources[i % 3].arrays.left, sources[i / 3].arrays.right,
                                        sources[i].arrays.result};
    }
    for (int i = 0; i < 6; i++) {
        const ts_kernel_set set = faulty_kernels(TS_BF16, DROPPED_TILE);
        sabotage.victim = arrays[i].result.data;
        ts_mxu *mxu = ts_mxu_with_kernels(test_arena(), 128, 1, &set);
        assert_int_equal(ts_mxu_multiply(mxu, &sources->product, arrays, 6, true).first_wrong, i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fault_is_caught),
        cmocka_unit_test(constant_and_positive_inputs_pass),
        cmocka_unit_test(a_huge_k_passes),
        cmocka_unit_test(infinities_and_nans_pass),
        cmocka_unit_test(any_magnitude_passes),
        cmocka_unit_test(the_wrong_product_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
