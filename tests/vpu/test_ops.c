/* Each kind of vector op: worked examples, and random cases against the checker, which must also
 * catch a spoiled output. */
#include "vpu/arrays.h"
#include <math.h>

#define ARRAYS(...) TS_COUNT_OF(((ts_array[]){__VA_ARGS__})), ((ts_array[]){__VA_ARGS__})

static bool passes(const ts_vector_op *op, const ts_vector_arrays *arrays, int64_t tries)
{
    for (int64_t seed = 0; seed < tries; seed++)
        if (!ts_vector_check(test_arena(), op, arrays, (uint64_t)seed))
            return false;
    return true;
}

static void spoil(const ts_array *array, int64_t first, int64_t end)
{
    double *values = values_of(array);
    for (int64_t i = first; i < end; i++)
        values[i] = fabs(values[i]) >= 1 ? 0 : 3;
    ts_convert_from_f64(array->data, array->dtype, values, ts_shape_elements(&array->shape));
}

/* Runs on three threads and on one, expects the same bits, and tries the checker both ways. */
static void run(ts_vector_op op, int input_count, const ts_array *inputs, int output_count,
                const ts_array *outputs)
{
    const ts_vector_arrays arrays = {input_count, output_count, inputs, outputs};
    const ts_array *last = &outputs[output_count - 1];
    const int64_t count = ts_shape_elements(&last->shape), tries = ts_min(8 * count + 8, 200);
    ts_vector_run(test_arena(), &op, &arrays, 3);
    const void *shared =
        ts_duplicate(test_arena(), last->data, count, ts_dtype_host_bytes(last->dtype));
    expect_that(
        passes(&op, &arrays, count > 999 || ts_vector_operations(&op, &arrays) > 1e5 ? 4 : tries),
        "false alarm on kind %d", op.kind);
    spoil(last, count < 16 ? count / 2 : 0, count < 16 ? ts_min(count / 2 + 1, count) : count / 2);
    expect_that(count == 0 || !passes(&op, &arrays, tries), "a wrong kind %d passed", op.kind);
    ts_vector_run(test_arena(), &op, &arrays, 1);
    assert_memory_equal(shared, last->data, ts_array_host_bytes(last));
}

static void expect_values(const ts_array *array, const double *expected)
{
    const double *values = values_of(array);
    for (int64_t i = 0; i < ts_shape_elements(&array->shape); i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): callers list them all. */
        expect_that(values[i] == expected[i], "element %d is %g, not %g", (int)i, values[i],
                    expected[i]);
}

static ts_formula binary(ts_scalar_kind kind, ts_dtype dtype)
{
    return ts_formula_binary(test_arena(), kind, dtype);
}

static ts_array scalar(ts_dtype dtype, double value)
{
    return array_of(dtype, SCALAR, &value);
}

static ts_array counting(ts_shape shape)
{
    return array_of(TS_F32, shape, VALUES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
}

static void maps_read_through_views(void **state)
{
    (void)state;
    const ts_array small = blank(TS_F32, SHAPE(3, 2));
    const ts_view views[] = {{0, {1, 3}}, {1, {0, -1}}};
    run((ts_vector_op){.formula = binary(TS_SCALAR_MULTIPLY, TS_F32), .views = views},
        ARRAYS(counting(SHAPE(2, 3)), array_of(TS_F32, SHAPE(2), VALUES(10, 100))), 1, &small);
    expect_values(&small, VALUES(100, 40, 200, 50, 300, 60));

    const ts_array a = random_array(TS_BF16, SHAPE(301, 257), 1),
                   b = random_array(TS_BF16, SHAPE(257), 2);
    const ts_array large = blank(TS_BF16, SHAPE(257, 301));
    const ts_view across[] = {{0, {1, 257}}, {0, {1, 0}}};
    run((ts_vector_op){.formula = binary(TS_SCALAR_MAXIMUM, TS_BF16), .views = across},
        ARRAYS(a, b), 1, &large);
    const double *x = values_of(&a), *y = values_of(&b), *got = values_of(&large);
    for (int i = 0; i < 257 * 301; i++)
        assert_true(got[i] == fmax(x[i % 301 * 257 + i / 301], y[i / 301]));
    run((ts_vector_op){.formula = ts_formula_convert(test_arena(), TS_BF16, TS_BF16),
                       .views = across},
        1, &a, 1, &large);
}

/* These cancel, divide by zero and overflow, and use every register again and again. */
static void random_formulas_raise_no_false_alarm(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int trial = 0; trial < 60; trial++) {
        ts_formula_builder builder = {.arena = test_arena()};
        ts_term_input(&builder, 0, TS_BF16);
        ts_term_input(&builder, 1, TS_F32);
        ts_term_constant(&builder, TS_F32, 1e30);
        int32_t results[2] = {0};
        while (builder.terms.count < 40) {
            const ts_scalar_kind kind =
                (ts_scalar_kind)(TS_SCALAR_NEGATE +
                                 test_random(&seed, TS_SCALAR_AND - TS_SCALAR_NEGATE));
            const ts_dtype dtype = test_random(&seed, 3) ? TS_F32 : TS_BF16;
            const int32_t count = builder.terms.count;
            const int32_t a = ts_term_convert(&builder, test_random(&seed, count), dtype);
            const int32_t b = ts_term_convert(&builder, count - 1, dtype);
            if (ts_scalar_accepts(kind, dtype) && kind != TS_SCALAR_IS_FINITE)
                results[count > 20] = ts_term_binary(&builder, kind, a, b);
        }
        results[1] = ts_term_convert(&builder, results[1], TS_F32);
        run((ts_vector_op){.formula = ts_formula_finish(&builder, results, 2)},
            ARRAYS(random_array(TS_BF16, SHAPE(50), seed),
                   random_array(TS_F32, SHAPE(50), seed + 1)),
            ARRAYS(blank(builder.terms.items[results[0]].dtype, SHAPE(50)),
                   blank(TS_F32, SHAPE(50))));
    }
}

static void elements_move_as_in_hlo(void **state)
{
    (void)state;
    ts_array out = blank(TS_BF16, SHAPE(3, 2));
    run((ts_vector_op){.kind = TS_VECTOR_IOTA}, 0, NULL, 1, &out);
    expect_values(&out, VALUES(0, 0, 1, 1, 2, 2));
    out = blank(TS_F32, SHAPE(2, 3));
    run((ts_vector_op){TS_VECTOR_CONCATENATE, .dim = 1},
        ARRAYS(counting(SHAPE(2, 1)), counting(SHAPE(2, 0)), counting(SHAPE(2, 2))), 1, &out);
    expect_values(&out, VALUES(1, 1, 2, 2, 3, 4));
    const ts_window_dim padding[] = {{.pad_low = 1, .base_dilation = 1},
                                     {.pad_low = -1, .pad_high = -1, .base_dilation = 2}};
    run((ts_vector_op){TS_VECTOR_PAD, .window = padding},
        ARRAYS(counting(SHAPE(1, 3)), scalar(TS_F32, 9)), 1, &out);
    expect_values(&out, VALUES(9, 9, 9, 9, 2, 9));
    run((ts_vector_op){.kind = TS_VECTOR_DYNAMIC_SLICE},
        ARRAYS(counting(SHAPE(3, 4)), scalar(TS_INT32, -5), scalar(TS_UINT64, 1e19)), 1, &out);
    expect_values(&out, VALUES(2, 3, 4, 6, 7, 8));
    run((ts_vector_op){.kind = TS_VECTOR_DYNAMIC_UPDATE},
        ARRAYS(counting(SHAPE(2, 3)), counting(SHAPE(1, 2)), scalar(TS_INT32, 1),
               scalar(TS_INT32, 2)),
        1, &out);
    expect_values(&out, VALUES(1, 2, 3, 4, 1, 2));
    run((ts_vector_op){TS_VECTOR_PATCHES, .window = &(ts_window_dim){3, 2, 1, 0, 1, 1}},
        ARRAYS(counting(SHAPE(4))), 1, &out);
    expect_values(&out, VALUES(0, 1, 2, 2, 3, 4));
}

static void a_small_update_that_is_lost_is_caught(void **state)
{
    (void)state;
    const ts_array stack = blank(TS_F32, SHAPE(100000));
    const ts_vector_arrays undone = {
        3, 1, (ts_array[]){stack, counting(SHAPE(3)), scalar(TS_INT32, 777)}, &stack};
    const ts_vector_op update = {.kind = TS_VECTOR_DYNAMIC_UPDATE};
    assert_false(passes(&update, &undone, 1));
    ts_vector_run(test_arena(), &update, &undone, 1);
    assert_true(passes(&update, &undone, 20));
}

static void long_sums_stay_accurate(void **state)
{
    (void)state;
    const ts_array ones = blank(TS_BF16, SHAPE(4096, 64));
    ts_fill_constant(&ones, 1);
    for (uint32_t mask = 1; mask < 4; mask++) {
        const ts_array out = blank(TS_BF16, SHAPE(mask & 1 ? 1 : 4096, mask & 2 ? 1 : 64));
        run((ts_vector_op){TS_VECTOR_REDUCE, binary(TS_SCALAR_ADD, TS_BF16), .dim_mask = mask},
            ARRAYS(ones, scalar(TS_BF16, 0)), 1, &out);
        assert_true(*values_of(&out) * (double)ts_shape_elements(&out.shape) == 4096 * 64);
    }
}

static ts_formula arg_max(void)
{
    ts_formula_builder builder = {.arena = test_arena()};
    for (int n = 0; n < 4; n++)
        ts_term_input(&builder, n, n % 2 ? TS_INT32 : TS_F32);
    const int32_t stays = ts_term_binary(&builder, TS_SCALAR_GREATER_EQUAL, 0, 2);
    const int32_t best = ts_term_select(&builder, stays, 0, 2);
    return ts_formula_finish(&builder, (int32_t[]){best, ts_term_select(&builder, stays, 1, 3)}, 2);
}

static void reductions_take_any_dimensions_and_formula(void **state)
{
    (void)state;
    const ts_array found[] = {blank(TS_F32, SHAPE(2)), blank(TS_INT32, SHAPE(2))};
    run((ts_vector_op){TS_VECTOR_REDUCE, arg_max(), .dim_mask = 2},
        ARRAYS(array_of(TS_F32, SHAPE(2, 3), VALUES(1, 5, 5, 7, 2, 3)),
               array_of(TS_INT32, SHAPE(2, 3), VALUES(0, 1, 2, 0, 1, 2)), scalar(TS_F32, -INFINITY),
               scalar(TS_INT32, -1)),
        2, found);
    expect_values(&found[1], VALUES(1, 0));

    static const ts_scalar_kind kinds[] = {TS_SCALAR_ADD, TS_SCALAR_MAXIMUM, TS_SCALAR_MINIMUM,
                                           TS_SCALAR_MULTIPLY, TS_SCALAR_SUBTRACT};
    static const ts_dtype dtypes[] = {TS_F32, TS_BF16, TS_INT8, TS_UINT64};
    uint64_t seed = 2;
    for (uint32_t trial = 0; trial < 160; trial++) {
        const ts_dtype dtype = dtypes[test_random(&seed, 4)];
        const ts_shape shape =
            SHAPE(test_random(&seed, 4), 1 + test_random(&seed, 5), 1 + test_random(&seed, 50));
        ts_shape kept = {0};
        for (int d = 0; d < 3; d++)
            if (!(trial >> d & 1))
                kept.dims[kept.rank++] = shape.dims[d];
        run((ts_vector_op){TS_VECTOR_REDUCE, binary(kinds[trial % 5], dtype),
                           .dim_mask = trial % 8},
            ARRAYS(random_array(dtype, shape, trial), scalar(dtype, 1)),
            ARRAYS(blank(dtype, kept)));
    }
}

static void long_searches_keep_their_order(void **state)
{
    (void)state;
    enum {
        ROWS = 4,
        LENGTH = 5000
    };
    const ts_array values = random_array(TS_F32, SHAPE(ROWS, LENGTH), 1),
                   places = blank(TS_INT32, SHAPE(ROWS, LENGTH));
    float(*rows)[LENGTH] = values.data;
    for (int i = 0; i < LENGTH; i++) {
        rows[1][i] = (float)i;
        rows[2][i] = floorf(rows[2][i]);
        rows[3][i] = i % 1500 == 700 ? NAN : rows[3][i];
        for (int r = 0; r < ROWS; r++)
            ((int32_t *)places.data)[r * LENGTH + i] = i;
    }
    const ts_array found[] = {blank(TS_F32, SHAPE(ROWS)), blank(TS_INT32, SHAPE(ROWS))};
    run((ts_vector_op){TS_VECTOR_REDUCE, arg_max(), .dim_mask = 2},
        ARRAYS(values, places, scalar(TS_F32, -INFINITY), scalar(TS_INT32, -1)), 2, found);
    for (int r = 0; r < ROWS; r++) {
        int best = 0;
        for (int i = 1; i < LENGTH; i++)
            best = rows[r][best] >= rows[r][i] ? best : i;
        assert_int_equal(((int32_t *)found[1].data)[r], best);
    }
}

static void windows_stride_pad_and_dilate(void **state)
{
    (void)state;
    const ts_array out = blank(TS_F32, SHAPE(4));
    const ts_formula add = binary(TS_SCALAR_ADD, TS_F32),
                     keep = binary(TS_SCALAR_GREATER_EQUAL, TS_F32);
    run((ts_vector_op){TS_VECTOR_REDUCE_WINDOW, add, .window = &(ts_window_dim){4, 1, 3, 0, 1, 1}},
        ARRAYS(counting(SHAPE(4)), scalar(TS_F32, 0)), 1, &out);
    expect_values(&out, VALUES(1, 3, 6, 10));
    run((ts_vector_op){TS_VECTOR_SELECT_SCATTER, add, keep,
                       .window = &(ts_window_dim){2, 1, 0, 0, 1, 1}},
        ARRAYS(array_of(TS_F32, SHAPE(4), VALUES(1, 9, 2, 2)), counting(SHAPE(3)),
               scalar(TS_F32, 0)),
        1, &out);
    expect_values(&out, VALUES(0, 3, 3, 0));

    uint64_t seed = 3;
    for (uint64_t trial = 0; trial < 40; trial++) {
        const ts_array input = random_array(TS_F32, SHAPE(7, 8), trial), zero = scalar(TS_F32, 0);
        ts_window_dim window[2];
        ts_shape counts = input.shape;
        for (int d = 0; d < 2; d++) {
            int64_t picks[6];
            for (int k = 0; k < 6; k++)
                picks[k] = test_random(&seed, k < 4 ? 3 : 2);
            window[d] = (ts_window_dim){1 + picks[0], 1 + picks[1], picks[2] - 1,
                                        picks[3] - 1, 1 + picks[4], 1 + picks[5]};
            counts.dims[d] = ((counts.dims[d] - 1) * window[d].base_dilation + picks[2] + picks[3] -
                              2 - picks[0] * window[d].window_dilation) /
                                 window[d].stride +
                             1;
        }
        run((ts_vector_op){TS_VECTOR_REDUCE_WINDOW, add, .window = window}, ARRAYS(input, zero),
            ARRAYS(blank(TS_F32, counts)));
        run((ts_vector_op){TS_VECTOR_SELECT_SCATTER, add, keep, .window = window},
            ARRAYS(input, random_array(TS_F32, counts, 1), zero),
            ARRAYS(blank(TS_F32, input.shape)));
        counts.dims[counts.rank++] = window[0].size * window[1].size;
        run((ts_vector_op){TS_VECTOR_PATCHES, .window = window}, 1, &input,
            ARRAYS(blank(TS_F32, counts)));
    }
}

static void running_totals_follow_their_windows(void **state)
{
    (void)state;
    static const ts_scalar_kind kinds[] = {TS_SCALAR_ADD, TS_SCALAR_MAXIMUM, TS_SCALAR_MULTIPLY,
                                           TS_SCALAR_SUBTRACT};
    static const ts_dtype dtypes[] = {TS_F32, TS_BF16, TS_INT8};
    uint64_t seed = 4;
    for (uint32_t trial = 0; trial < 144; trial++) {
        const ts_dtype dtype = dtypes[test_random(&seed, 3)];
        const ts_shape shape = SHAPE(3 + test_random(&seed, 3), 3 + test_random(&seed, 60),
                                     3 + test_random(&seed, 20));
        ts_window_dim window[3];
        for (uint32_t d = 0; d < 3; d++) {
            const int64_t rest = d == trial % 3 ? shape.dims[d] - 1 : 0, low = trial / 3 % 2 * rest;
            window[d] = (ts_window_dim){rest + 1, 1, low, rest - low, 1, 1};
        }
        run((ts_vector_op){TS_VECTOR_REDUCE_WINDOW, binary(kinds[trial / 6 % 4], dtype),
                           .window = window},
            ARRAYS(random_array(dtype, shape, trial), scalar(dtype, trial / 24 % 2)),
            ARRAYS(blank(dtype, shape)));
    }
    /* Window by window, this would take a million million additions. */
    const int64_t length = 1 << 20;
    const ts_array ones = blank(TS_F32, SHAPE(length)), totals = blank(TS_F32, SHAPE(length));
    ts_fill_constant(&ones, 1);
    ts_vector_run(test_arena(),
                  &(ts_vector_op){TS_VECTOR_REDUCE_WINDOW, binary(TS_SCALAR_ADD, TS_F32),
                                  .window = &(ts_window_dim){length, 1, length - 1, 0, 1, 1}},
                  &(ts_vector_arrays){2, 1, (ts_array[]){ones, scalar(TS_F32, 0)}, &totals}, 1);
    for (int64_t i = 0; i < length; i++)
        assert_true(((float *)totals.data)[i] == (float)(i + 1));
}

/* The formula, twice the old value plus the new, shows any change of order. */
static void scatters_keep_the_order_of_updates(void **state)
{
    (void)state;
    ts_formula_builder builder = {.arena = test_arena()};
    const int32_t doubled =
        ts_term_with(&builder, TS_SCALAR_SHIFT_LEFT, ts_term_input(&builder, 0, TS_INT32), 1);
    const int32_t sum =
        ts_term_binary(&builder, TS_SCALAR_ADD, doubled, ts_term_input(&builder, 1, TS_INT32));
    static const int64_t cases[][3] = {
        {5, 1, 3000}, {900, 1, 9000}, {50000, 3, 4000}, {40, 1100, 90}};
    uint64_t seed = 6;
    for (int c = 0; c < TS_COUNT_OF(cases); c++) {
        const int64_t rows = cases[c][0], width = cases[c][1], count = cases[c][2];
        const ts_array picks = blank(TS_INT32, SHAPE(count)),
                       out = blank(TS_INT32, SHAPE(rows, width));
        const ts_array updates = random_array(TS_INT32, SHAPE(count, width), 1);
        uint32_t *expected = TS_NEW_ARRAY(test_arena(), uint32_t, rows * width);
        for (int64_t i = 0; i < count; i++) {
            const int64_t row = ((int32_t *)picks.data)[i] = test_random(&seed, (int32_t)rows);
            for (int64_t w = 0; w < width; w++)
                expected[row * width + w] =
                    2 * expected[row * width + w] + ((uint32_t *)updates.data)[i * width + w];
        }
        const ts_indexing by_row = {{1, {1}}, {1, {0}}, {1, {0}}, .index_vector_dim = 1};
        ts_vector_run(test_arena(),
                      &(ts_vector_op){TS_VECTOR_SCATTER, ts_formula_finish(&builder, &sum, 1),
                                      .indexing = &by_row},
                      &(ts_vector_arrays){3, 1, (ts_array[]){out, picks, updates}, &out}, 1);
        assert_memory_equal(out.data, expected, ts_array_host_bytes(&out));
    }
}

static void shifts_by_constants_pass_the_checker(void **state)
{
    (void)state;
    static const ts_dtype dtypes[] = {TS_INT8, TS_UINT8, TS_INT32, TS_UINT32, TS_INT64, TS_UINT64};
    static const double distances[] = {0, 1, 7, 8, 31, 32, 63, 64, -1};
    for (int trial = 0; trial < 6 * 9 * 2; trial++) {
        const ts_dtype dtype = dtypes[trial % 6];
        ts_formula_builder builder = {.arena = test_arena()};
        const int32_t flipped =
            ts_term_unary(&builder, TS_SCALAR_NOT, ts_term_input(&builder, 0, dtype));
        const int32_t result = ts_term_with(
            &builder, trial < 6 * 9 ? TS_SCALAR_SHIFT_LEFT : TS_SCALAR_SHIFT_RIGHT_LOGICAL, flipped,
            distances[trial / 6 % 9]);
        run((ts_vector_op){.formula = ts_formula_finish(&builder, &result, 1)},
            ARRAYS(random_array(dtype, SHAPE(40), 1)), ARRAYS(blank(dtype, SHAPE(40))));
    }
}

static void gather_clamps_and_scatter_drops(void **state)
{
    (void)state;
    const ts_array picks = array_of(TS_INT32, SHAPE(3), VALUES(1, 7, 1)),
                   out = blank(TS_F32, SHAPE(3, 2));
    const ts_formula add = binary(TS_SCALAR_ADD, TS_F32);
    const ts_indexing rows = {
        {1, {1}}, {1, {0}}, {1, {0}}, .index_vector_dim = 1, .slice_sizes = {1, 2}};
    run((ts_vector_op){TS_VECTOR_GATHER, .indexing = &rows}, ARRAYS(counting(SHAPE(4, 2)), picks),
        1, &out);
    expect_values(&out, VALUES(3, 4, 7, 8, 3, 4));
    run((ts_vector_op){TS_VECTOR_SCATTER, add, .indexing = &rows},
        ARRAYS(counting(SHAPE(3, 2)), picks, counting(SHAPE(3, 2))), 1, &out);
    expect_values(&out, VALUES(1, 2, 9, 12, 5, 6));

    /* A batch dimension, windows before the batch, and index vectors along the first dimension. */
    const ts_indexing boxes = {{2, {0, 2}}, {0}, {2, {2, 1}}, {1, {0}}, {1, {2}}, 0, {1, 2, 3}};
    const ts_array operand = random_array(TS_F32, SHAPE(2, 8, 9), 1),
                   starts = random_array(TS_INT32, SHAPE(2, 9, 2), 2);
    const ts_array pieces = blank(TS_F32, SHAPE(2, 9, 3, 2));
    run((ts_vector_op){TS_VECTOR_GATHER, .indexing = &boxes}, ARRAYS(operand, starts), 1, &pieces);
    run((ts_vector_op){TS_VECTOR_SCATTER, add, .indexing = &boxes}, ARRAYS(operand, starts, pieces),
        ARRAYS(blank(TS_F32, operand.shape)));
}

static void sorts_are_stable_and_top_k_takes_the_first_of_equals(void **state)
{
    (void)state;
    const ts_array keys = array_of(TS_F32, SHAPE(5), VALUES(3, 1, 3, -2, 1));
    const ts_array sorted[] = {blank(TS_F32, SHAPE(5)), blank(TS_F32, SHAPE(5))};
    const ts_vector_op sort = {.kind = TS_VECTOR_SORT, .formula = binary(TS_SCALAR_LESS, TS_F32)};
    run(sort, ARRAYS(keys, counting(SHAPE(5))), 2, sorted);
    expect_values(&sorted[1], VALUES(4, 2, 5, 1, 3));
    run(sort, ARRAYS(array_of(TS_F32, SHAPE(5), VALUES(3, NAN, 1, NAN, 0))), 1, sorted);
    run(sort, ARRAYS(random_array(TS_F32, SHAPE(777, 5), 1)), ARRAYS(blank(TS_F32, SHAPE(777, 5))));
    assert_false(passes(&sort, &(ts_vector_arrays){1, 1, &keys, &keys}, 1));

    const ts_array top[] = {blank(TS_F32, SHAPE(3)), blank(TS_INT32, SHAPE(3))};
    run((ts_vector_op){.kind = TS_VECTOR_TOP_K}, 1, &keys, 2, top);
    expect_values(&top[1], VALUES(0, 2, 1));
    run((ts_vector_op){TS_VECTOR_TOP_K, .smallest = true}, 1, &keys, 2, top);
    expect_values(&top[0], VALUES(-2, 1, 1));
    run((ts_vector_op){.kind = TS_VECTOR_TOP_K}, ARRAYS(random_array(TS_INT8, SHAPE(3, 1100), 1)),
        ARRAYS(blank(TS_INT8, SHAPE(3, 90)), blank(TS_INT32, SHAPE(3, 90))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_read_through_views),
        cmocka_unit_test(random_formulas_raise_no_false_alarm),
        cmocka_unit_test(elements_move_as_in_hlo),
        cmocka_unit_test(a_small_update_that_is_lost_is_caught),
        cmocka_unit_test(long_sums_stay_accurate),
        cmocka_unit_test(reductions_take_any_dimensions_and_formula),
        cmocka_unit_test(long_searches_keep_their_order),
        cmocka_unit_test(windows_stride_pad_and_dilate),
        cmocka_unit_test(running_totals_follow_their_windows),
        cmocka_unit_test(scatters_keep_the_order_of_updates),
        cmocka_unit_test(shifts_by_constants_pass_the_checker),
        cmocka_unit_test(gather_clamps_and_scatter_drops),
        cmocka_unit_test(sorts_are_stable_and_top_k_takes_the_first_of_equals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
