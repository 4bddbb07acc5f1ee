/* The tile engine's values: their definition, and the same bits however they are computed. */
#include "mxu/cases.h"
#include "support/testing.h"
#include <stdlib.h>

enum {
    LABELS = 5,
};

/* An array's values, and how far a step of each label moves in it. */
typedef struct view {
    double *values;
    int64_t strides[LABELS];
} view;

static view view_of(ts_arena *arena, const ts_array *array, const int8_t *labels, int64_t *sizes)
{
    const int64_t count = ts_shape_elements(&array->shape);
    view seen = {.values = TS_NEW_ARRAY(arena, double, count)};
    ts_convert_to_f64(seen.values, array->data, array->dtype, count);
    for (int d = 0; d < array->shape.rank; d++) {
        seen.strides[labels[d]] = ts_shape_span(&array->shape, d + 1, array->shape.rank);
        sizes[labels[d]] = array->shape.dims[d];
    }
    return seen;
}

static float to_bf16(float value)
{
    return ts_f32_from_bf16(ts_bf16_from_f32(value));
}

/* One element of a result as mxu/kernel/kernel.h defines it, from its row and column. */
static double defined_sum(const product_case *given, const float *row, const float *column,
                          int64_t count)
{
    const ts_dtype dtype = given->arrays.left.dtype;
    const ts_precision precision =
        dtype == TS_F32 ? given->product.precision : TS_PRECISION_HIGHEST;
    double exact = 0;
    float total = 0, pass = 0;
    for (int term = precision == TS_PRECISION_HIGH ? 0 : 2; term < 3; term++)
        for (int64_t k = 0; k < count; k++) {
            float a = row[k], b = column[k];
            if (precision != TS_PRECISION_HIGHEST) {
                a = to_bf16(term == 1 ? a - to_bf16(a) : a);
                b = to_bf16(term == 0 ? b - to_bf16(b) : b);
            }
            exact += (double)a * b;
            pass = fmaf(a, b, pass);
            if ((k + 1) % given->depth == 0 || k + 1 == count) {
                total += pass;
                pass = 0;
            }
        }
    return ts_dtype_is_float(dtype) ? total : exact;
}

/* Adds to two offsets the place of the `index`th element among some labels. */
static void locate(int64_t index, const int8_t *labels, int count, const int64_t *sizes,
                   const view operands[2], int64_t offsets[2])
{
    for (int d = count - 1; d >= 0; d--) {
        const int64_t size = sizes[labels[d]];
        expect_that(size > 0, "a label with no size");
        for (int side = 0; side < 2; side++)
            offsets[side] += index % size * operands[side].strides[labels[d]];
        index /= size;
    }
}

static void expect_the_definition(ts_arena *arena, const product_case *given, uint64_t seed)
{
    const ts_product *product = &given->product;
    const ts_product_arrays *arrays = &given->arrays;
    int64_t sizes[LABELS] = {0}, count = 1;
    const view operands[] = {view_of(arena, &arrays->left, product->left_labels, sizes),
                             view_of(arena, &arrays->right, product->right_labels, sizes)};
    const view result = view_of(arena, &arrays->result, product->result_labels, sizes);
    int8_t summed[LABELS];
    int summed_count = 0;
    for (int d = 0; d < arrays->left.shape.rank; d++)
        if (result.strides[product->left_labels[d]] == 0) {
            summed[summed_count++] = product->left_labels[d];
            count *= arrays->left.shape.dims[d];
        }
    float *row = TS_NEW_ARRAY(arena, float, count), *column = TS_NEW_ARRAY(arena, float, count);
    const int64_t elements = ts_shape_elements(&arrays->result.shape);
    for (int64_t i = elements - 1; i >= 0; i -= 1 + elements / 97) {
        for (int64_t k = 0; k < count; k++) {
            int64_t at[2] = {0, 0};
            locate(i, product->result_labels, arrays->result.shape.rank, sizes, operands, at);
            locate(k, summed, summed_count, sizes, operands, at);
            row[k] = (float)operands[0].values[at[0]];
            column[k] = (float)operands[1].values[at[1]];
        }
        const double want = defined_sum(given, row, column, count);
        expect_that(result.values[i] == want, "seed %d, element %d: %.9g, not %.9g", (int)seed,
                    (int)i, result.values[i], want);
    }
}

static void any_einsum_follows_the_definition(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        ts_arena *arena = ts_arena_create(test_arena());
        const product_case made = random_case(arena, seed, PLAIN);
        assert_true(multiply(arena, &made, fastest_kernels(), 1));
        expect_the_definition(arena, &made, seed);
        ts_arena_destroy(arena);
    }
}

static void expect_the_same_bits(ts_arena *arena, const product_case *made, uint64_t seed)
{
    const ts_kernel_set *sets[TS_MAX_KERNEL_SETS];
    uint64_t hash = 0;
    for (int s = 0, count = ts_kernel_sets(sets); s < count; s++) {
        expect_that(multiply(arena, made, sets[s], 1 + s % 2), "seed %d: false alarm on %s",
                    (int)seed, sets[s]->name);
        expect_that(s == 0 || result_hash(made) == hash, "seed %d: %s differs", (int)seed,
                    sets[s]->name);
        hash = result_hash(made);
    }
}

static void all_kernels_give_the_same_bits(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 450; seed++) {
        ts_arena *arena = ts_arena_create(test_arena());
        const product_case made = random_case(arena, seed, (flavour)(seed % FLAVOUR_COUNT));
        expect_the_same_bits(arena, &made, seed);
        ts_arena_destroy(arena);
    }
}

static void blocking_changes_no_bits(void **state)
{
    (void)state;
    static const int64_t shapes[][3] = {
        {70, 1100, 1100}, {2100, 300, 70}, {3, 1300, 2200}, {1, 301, 2201}};
    static const ts_dtype dtypes[] = {TS_BF16, TS_F32, TS_INT8};
    for (uint64_t i = 0; i < 12; i++) {
        ts_arena *arena = ts_arena_create(test_arena());
        const int64_t *shape = shapes[i / 3];
        const product_case made =
            matmul_case(arena, dtypes[i % 3], shape[0], shape[1], shape[2], i);
        expect_the_same_bits(arena, &made, i);
        expect_the_definition(arena, &made, i);
        ts_arena_destroy(arena);
    }
}

static void a_few_rows_or_columns_change_no_bits(void **state)
{
    (void)state;
    static const char *const layouts[][3] = {
        {"ab", "bc", "ac"}, {"ba", "bc", "ac"}, {"cb", "ab", "ca"}, {"cb", "ba", "ac"}};
    static const ts_dtype dtypes[] = {TS_BF16, TS_F32, TS_INT8};
    for (uint64_t seed = 0; seed < 216; seed++) {
        ts_arena *arena = ts_arena_create(test_arena());
        uint64_t random = seed;
        const int64_t sizes[] = {1 + pick(&random, 110), 1 + pick(&random, seed % 5 ? 400 : 9000),
                                 pick(&random, 3) ? 1 + pick(&random, 9) : 1};
        product_case made = einsum_case(arena, dtypes[seed % 3], layouts[seed / 3 % 4], sizes);
        const flavour kind = (flavour)(seed / 12 % FLAVOUR_COUNT);
        made.depth = seed % 7 ? 128 : 7;
        made.product.precision = (ts_precision)pick(&random, TS_PRECISION_COUNT);
        fill(&made.arrays.left, &random, kind);
        fill(&made.arrays.right, &random, kind);
        expect_the_same_bits(arena, &made, seed);
        if (kind == PLAIN)
            expect_the_definition(arena, &made, seed);
        ts_arena_destroy(arena);
    }
}

static void shared_operands_change_no_bits(void **state)
{
    (void)state;
    ts_arena *arena = test_arena();
    for (uint64_t seed = 0; seed < 24; seed++) {
        product_case sources[4];
        for (uint64_t i = 0; i < 4; i++)
            sources[i] = matmul_case(arena, seed % 2 ? TS_BF16 : TS_INT8, 37, 300, 70, i);
        ts_product_arrays arrays[16];
        uint64_t random = seed;
        for (int i = 0; i < 16; i++) /* Whole grids first, then any pairs. */
            arrays[i] = (ts_product_arrays){
                sources[seed < 6 ? i % 4 : pick(&random, 4)].arrays.left,
                sources[seed < 6 ? i / 4 : pick(&random, 4)].arrays.right,
                ts_array_create(arena, seed % 3 ? sources->arrays.result.dtype : TS_BF16,
                                &sources->arrays.result.shape)};
        ts_mxu *mxu = ts_mxu_with_kernels(arena, 128, 2, fastest_kernels());
        assert_int_equal(ts_mxu_multiply(mxu, &sources->product, arrays, 16, true).first_wrong, -1);
        for (int i = 0; i < 16; i++) {
            const product_case alone = {sources->product, arrays[i], 128};
            const uint64_t together = result_hash(&alone);
            assert_true(multiply(arena, &alone, fastest_kernels(), 1));
            assert_int_equal(result_hash(&alone), together);
        }
    }
}

/* Against the portable kernels, which multiply in the plain way. */
static void expect_plain_integers(int32_t lefts, int32_t rights, const int64_t size[3],
                                  ts_dtype result, bool extreme)
{
    ts_arena *arena = ts_arena_create(test_arena());
    product_case sources[4];
    for (int i = 0; i < ts_max(lefts, rights); i++) {
        sources[i] = matmul_case(arena, TS_INT8, size[0], size[1], size[2], (uint64_t)i);
        if (extreme) {
            memset(sources[i].arrays.left.data, 0x80, (size_t)(size[0] * size[1]));
            memset(sources[i].arrays.right.data, 0x80, (size_t)(size[1] * size[2]));
        }
    }
    const ts_kernel_set *sets[TS_MAX_KERNEL_SETS];
    const int count = ts_kernel_sets(sets);
    ts_product_arrays arrays[TS_MAX_KERNEL_SETS][16];
    for (int s = 0; s < count; s++) {
        for (int i = 0; i < lefts * rights; i++) {
            arrays[s][i] =
                (ts_product_arrays){sources[i % lefts].arrays.left, sources[i / lefts].arrays.right,
                                    ts_array_create(arena, result, &sources->arrays.result.shape)};
            memset(arrays[s][i].result.data, s + 1, ts_array_host_bytes(&arrays[s][i].result));
        }
        ts_mxu *mxu = ts_mxu_with_kernels(arena, 128, 1, sets[s]);
        assert_int_equal(
            ts_mxu_multiply(mxu, &sources->product, arrays[s], lefts * rights, true).first_wrong,
            -1);
        for (int i = 0; i < lefts * rights; i++)
            assert_memory_equal(arrays[s][i].result.data, arrays[0][i].result.data,
                                ts_array_host_bytes(&arrays[s][i].result));
    }
    ts_arena_destroy(arena);
}

static void large_integer_products_are_exact(void **state)
{
    (void)state;
    expect_plain_integers(1, 1, (int64_t[]){129, 131, 133}, TS_INT32, false);
    expect_plain_integers(1, 1, (int64_t[]){513, 611, 517}, TS_INT8, false);
    expect_plain_integers(3, 1, (int64_t[]){171, 259, 530}, TS_INT32, false);
    expect_plain_integers(2, 4, (int64_t[]){511, 903, 225}, TS_INT32, false);
    expect_plain_integers(2, 2, (int64_t[]){256, 512, 256}, TS_INT32, true);
}

static void a_narrow_result_is_rounded_once(void **state)
{
    (void)state;
    const product_case wide = matmul_case(test_arena(), TS_BF16, 50, 700, 90, 1);
    product_case narrow = wide;
    narrow.arrays.result = ts_array_create(test_arena(), TS_BF16, &wide.arrays.result.shape);
    assert_true(multiply(test_arena(), &wide, fastest_kernels(), 1));
    assert_true(multiply(test_arena(), &narrow, fastest_kernels(), 1));
    for (int i = 0; i < 50 * 90; i++)
        assert_int_equal(((uint16_t *)narrow.arrays.result.data)[i],
                         ts_bf16_from_f32(((float *)wide.arrays.result.data)[i]));
}

static void an_empty_sum_is_zero(void **state)
{
    (void)state;
    const product_case made = matmul_case(test_arena(), TS_F32, 2, 0, 3, 1);
    assert_true(multiply(test_arena(), &made, fastest_kernels(), 1));
    assert_memory_equal(made.arrays.result.data, (float[6]){0}, sizeof(float[6]));
}

static void the_environment_chooses_the_kernel(void **state)
{
    (void)state;
    ts_mxu *mxu;
    setenv("TPUSLICE_KERNEL", "portable", 1);
    assert_ok(ts_mxu_create(test_arena(), 128, 1, &mxu, test_error()));
    assert_string_equal(ts_mxu_kernel_name(mxu), "portable");
    setenv("TPUSLICE_KERNEL", "abacus", 1);
    assert_bad_input(ts_mxu_create(test_arena(), 128, 1, &mxu, test_error()), "portable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_einsum_follows_the_definition),
        cmocka_unit_test(all_kernels_give_the_same_bits),
        cmocka_unit_test(blocking_changes_no_bits),
        cmocka_unit_test(a_few_rows_or_columns_change_no_bits),
        cmocka_unit_test(shared_operands_change_no_bits),
        cmocka_unit_test(large_integer_products_are_exact),
        cmocka_unit_test(a_narrow_result_is_rounded_once),
        cmocka_unit_test(an_empty_sum_is_zero),
        cmocka_unit_test(the_environment_chooses_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
