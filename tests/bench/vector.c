/* Processor time of the vector unit's commonest ops on one core, and of checking them. */
#include "vpu/arrays.h"
#include <stdio.h>
#include <time.h>

static void measure(const char *name, ts_vector_op op, const ts_array inputs[2], ts_array output)
{
    const ts_vector_arrays arrays = {2, 1, inputs, &output};
    const int64_t elements = ts_shape_elements(&inputs->shape);
    const int64_t rounds = ts_min(50000, 50000000 / elements);
    ts_vector_run(test_arena(), &op, &arrays, 1);
    const clock_t start = clock();
    for (int64_t round = 0; round < rounds; round++)
        ts_vector_run(test_arena(), &op, &arrays, 1);
    const clock_t ran = clock();
    for (int64_t round = 0; round < rounds; round++)
        expect_that(ts_vector_check(test_arena(), &op, &arrays, (uint64_t)round), "wrong values");
    const double ns_per_tick = 1e9 / CLOCKS_PER_SEC / (double)rounds;
    const double check_ns = (double)(clock() - ran) * ns_per_tick;
    const double run_ns = (double)(ran - start) * ns_per_tick;
    printf("%-20s %-5s %10.0f %10.3f %10.0f\n", name, ts_dtype_name(output.dtype), run_ns,
           run_ns / (double)elements, check_ns);
}

static void measure_dtype(ts_dtype dtype)
{
    static const struct {
        const char *name;
        ts_scalar_kind kind;
    } maps[] = {{"add", TS_SCALAR_ADD},           {"divide", TS_SCALAR_DIVIDE},
                {"maximum", TS_SCALAR_MAXIMUM},   {"exp", TS_SCALAR_EXP},
                {"log", TS_SCALAR_LOG},           {"tanh", TS_SCALAR_TANH},
                {"logistic", TS_SCALAR_LOGISTIC}, {"erf", TS_SCALAR_ERF},
                {"sine", TS_SCALAR_SINE},         {"power", TS_SCALAR_POWER}};
    const ts_shape shape = SHAPE(512, 1024);
    const ts_array pair[] = {random_array(dtype, shape, 1), random_array(dtype, shape, 2)};
    for (int i = 0; i < TS_COUNT_OF(maps); i++)
        measure(maps[i].name,
                (ts_vector_op){.formula = ts_formula_binary(test_arena(), maps[i].kind, dtype)},
                pair, blank(dtype, shape));
    const ts_formula add = ts_formula_binary(test_arena(), TS_SCALAR_ADD, dtype);
    const ts_formula larger = ts_formula_binary(test_arena(), TS_SCALAR_MAXIMUM, dtype);
    const ts_view by_row[] = {{0, {1024, 1}}, {0, {1, 0}}},
                  transposed[] = {{0, {1, 512}}, {0, {1024, 1}}};
    measure("add a column", (ts_vector_op){.formula = add, .views = by_row}, pair,
            blank(dtype, shape));
    measure("add a transpose", (ts_vector_op){.formula = add, .views = transposed}, pair,
            blank(dtype, shape));
    const ts_array summed[] = {pair[0], blank(dtype, SCALAR)};
    measure("sum of each row", (ts_vector_op){TS_VECTOR_REDUCE, add, .dim_mask = 2}, summed,
            blank(dtype, SHAPE(512)));
    measure("max of each row", (ts_vector_op){TS_VECTOR_REDUCE, larger, .dim_mask = 2}, summed,
            blank(dtype, SHAPE(512)));
    measure("sum of each column", (ts_vector_op){TS_VECTOR_REDUCE, add, .dim_mask = 1}, summed,
            blank(dtype, SHAPE(1024)));
    const ts_array tiny[] = {random_array(dtype, SHAPE(16), 1), random_array(dtype, SHAPE(16), 2)};
    measure("add 16 elements", (ts_vector_op){.formula = add}, tiny, blank(dtype, SHAPE(16)));
}

int main(void)
{
    printf("%-20s %-5s %10s %10s %10s\n", "op", "dtype", "ns", "ns/element", "check ns");
    measure_dtype(TS_F32);
    measure_dtype(TS_BF16);
    return 0;
}
