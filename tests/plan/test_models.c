/* The ops of models, against formulas in double precision. */
#include "support/jobs.h"
#include <math.h>
#include <string.h>

enum {
    ROWS = 8,
    COLUMNS = 12,
    COUNT = ROWS * COLUMNS
};

typedef double formula(const double *x, const double *y, int at);

/* Every op sees rows and columns that are both split. */
static void check_op(const char *step, formula *exact, int count)
{
    test_run("topology: torus:2x2\nmesh: {p: 2, q: 2}\n"
             "tensors: {x: {shape: [8, 12], sharding: [p, q], scale: 3}, y: {shape: [8, 12], "
             "sharding: [q]}, g: {shape: [12]}}\n"
             "steps: [{output: z, op: %s}]\noutputs: [x, y, z]",
             step);
    const test_values x = test_output("x"), y = test_output("y");
    double want[COUNT];
    for (int at = 0; at < count; at++)
        want[at] = exact(x.at, y.at, at);
    test_expect_close(test_output("z"), (test_values){count, want}, 2e-6, step);
}

static double gelu_of(double x)
{
    return 0.5 * x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

static double silu_of(double x)
{
    return x / (1 + exp(-x));
}

static double slope(double (*function)(double), double x)
{
    return (function(x + 1e-6) - function(x - 1e-6)) / 2e-6;
}

static double row_mean(const double *x, int at, double (*function)(double))
{
    double sum = 0;
    for (int column = 0; column < COLUMNS; column++)
        sum += function(x[at - at % COLUMNS + column]);
    return sum / COLUMNS;
}

static double same(double x)
{
    return x;
}

static double square(double x)
{
    return x * x;
}

#define FORMULA(name, value)                                                                       \
    static double name(const double *x, const double *y, int at)                                   \
    {                                                                                              \
        (void)y;                                                                                   \
        return value;                                                                              \
    }

FORMULA(gelu, gelu_of(x[at]))
FORMULA(silu, silu_of(x[at]))
FORMULA(gelu_grad, slope(gelu_of, x[at]) * y[at])
FORMULA(silu_grad, slope(silu_of, x[at]) * y[at])
FORMULA(relu_grad, x[at] > 0 ? y[at] : 0)
FORMULA(difference, x[at] - y[at])
FORMULA(quarter, x[at] / 4)
FORMULA(softmax, exp(x[at]) / row_mean(x, at, exp) / COLUMNS)
FORMULA(log_softmax, log(softmax(x, y, at)))
FORMULA(rms_norm, x[at] / sqrt(row_mean(x, at, square) + 1e-6) * y[at])
FORMULA(layer_norm, (x[at] - row_mean(x, at, same)) /
                            sqrt(row_mean(x, at, square) - square(row_mean(x, at, same)) + 1e-6) *
                            y[at] +
                        x[at])
FORMULA(mean, row_mean(x, at *COLUMNS, same))
FORMULA(column_max, at + COLUMNS < COUNT ? fmax(x[at], column_max(x, y, at + COLUMNS)) : x[at])
FORMULA(transposed, x[at % ROWS * COLUMNS + at / ROWS])

static void vector_ops_match_their_formulas(void **state)
{
    (void)state;
    check_op("gelu, inputs: x", gelu, COUNT);
    check_op("silu, inputs: x, sharding: [null, p]", silu, COUNT);
    check_op("gelu_grad, inputs: [x, y]", gelu_grad, COUNT);
    check_op("silu_grad, inputs: [x, y]", silu_grad, COUNT);
    check_op("relu_grad, inputs: [x, y]", relu_grad, COUNT);
    check_op("subtract, inputs: [x, y]", difference, COUNT);
    check_op("divide, inputs: x, value: 4", quarter, COUNT);
    check_op("softmax, inputs: x", softmax, COUNT);
    check_op("log_softmax, inputs: x", log_softmax, COUNT);
    check_op("rms_norm, inputs: [x, y]", rms_norm, COUNT);
    check_op("layer_norm, inputs: [x, y, x]", layer_norm, COUNT);
    check_op("mean, inputs: x, dim: -1", mean, ROWS);
    check_op("max, inputs: x, dims: [0], keepdims: true", column_max, COLUMNS);
    check_op("transpose, inputs: x", transposed, COUNT);
}

static void attention_equals_its_unfused_steps(void **state)
{
    (void)state;
    static const char *const specs[] = {"[p, null, q]", "[null, p]", "[null, null, [p, q]]"};
    for (int i = 0; i < TS_COUNT_OF(specs); i++) {
        test_run("topology: torus:2x2\nmesh: {p: 2, q: 2}\nprecision: highest\n"
                 "tensors: {q: {shape: [2, 140, 4, 16], sharding: %s}, k: {shape: [2, 150, 2, "
                 "16]}, v: {shape: [2, 150, 2, 8]}}\n"
                 "steps:\n- {op: attention, inputs: [q, k, v], output: fused}\n"
                 "- {op: reshape, inputs: q, shape: [2, 140, 2, 2, 16], output: q}\n"
                 "- {op: einsum, equation: 'bshge,bthe->bshgt', inputs: [q, k], output: s}\n"
                 "- {op: multiply, inputs: s, value: 0.25, output: s}\n- {op: softmax, inputs: s, "
                 "output: s}\n"
                 "- {op: einsum, equation: 'bshgt,bthe->bshge', inputs: [s, v], output: "
                 "plain}\noutputs: [fused, plain]",
                 specs[i]);
        test_expect_close(test_output("fused"), test_output("plain"), 1e-5, specs[i]);
    }
}

static void causal_attention_with_equal_scores_is_a_running_mean(void **state)
{
    (void)state;
    test_run(
        "topology: ring:1\ntensors: {q: {shape: [1, 300, 1, 128], fill: 0, dtype: bf16}, v: "
        "{shape: [1, 300, 1, 128], dtype: bf16}}\n"
        "steps: [{op: attention, inputs: [q, q, v], output: a, causal: true}]\noutputs: [v, a]");
    const test_values want = test_output("v");
    for (int64_t at = 128; at < want.count; at++) {
        const int64_t before = at / 128;
        want.at[at] = (want.at[at - 128] * (double)before + want.at[at]) / (double)(before + 1);
    }
    test_expect_close(test_output("a"), want, 0.004, "causal");
}

static void convolution_matches_plain_loops_and_reports_its_growth(void **state)
{
    (void)state;
    static const char job[] =
        "topology: torus:2x2\nmesh: {p: 2, q: 2}\ntensors:\n  x: {shape: [2, 6, 6, 4], dtype: "
        "int8, sharding: [p, q]}\n"
        "  w: {shape: [3, 3, 4, 2], dtype: int8, sharding: [null, null, null, q]}\n"
        "steps: [{op: conv2d, inputs: [x, w], output: y, stride: %d}]\noutputs: [x, w, y]";
    assert_contains(test_text(test_run(job, 1), "notes.0.text"), " 9 times");
    test_run(job, 2);
    const test_values x = test_output("x"), w = test_output("w");
    double want[2 * 3 * 3 * 2] = {0};
    for (int at = 0; at < TS_COUNT_OF(want); at++)
        for (int tap = 0; tap < 36; tap++) {
            const int row = at / 6 % 3 * 2 + tap / 12, column = at / 2 % 3 * 2 + tap / 4 % 3;
            if (row < 6 && column < 6)
                want[at] +=
                    x.at[((at / 18 * 6 + row) * 6 + column) * 4 + tap % 4] * w.at[tap * 2 + at % 2];
        }
    test_expect_close(test_output("y"), (test_values){TS_COUNT_OF(want), want}, 0, "conv2d");

    /* Images, filter, patches and result fill whole tiles, and nothing else takes room. */
    const json_t *report = test_run(
        "topology: v5e-1\ntensors: {x: {shape: [1, 8, 8, 128]}, w: {shape: [3, 3, 128, 128]}}\n"
        "steps: [{op: conv2d, inputs: [x, w], output: y}]");
    assert_near(test_number(report, "hbm.peak_bytes"), 4 * 128 * (64 + 9 * 128 + 64 * 9 + 64),
                0.01);
}

static void quantize_reports_the_error_that_it_adds(void **state)
{
    (void)state;
    const json_t *report =
        test_run("topology: ring:4\ntensors: {x: {shape: [64, 64], sharding: [x]}}\n"
                 "steps: [{op: quantize, inputs: x, output: q, scale_output: s, per_dim: 1},\n"
                 "  {op: dequantize, inputs: [q, s], output: y}]\noutputs: [x, y]");
    const test_values x = test_output("x"), y = test_output("y");
    double largest = 0;
    for (int64_t at = 0; at < x.count; at++)
        largest = fmax(largest, fabs(x.at[at] - y.at[at]));
    assert_near(test_number(report, "steps.0.added_error.largest"), largest, 1e-4);
    assert_near(largest, 1.0 / 254, 0.02);
    assert_near(test_number(report, "steps.0.added_error.relative_rms"), 1.0 / 254, 0.05);
}

static void every_shipped_job_runs(void **state)
{
    (void)state;
    char *rest = TEXT("%s", test_shell("ls jobs/*.yaml jobs/*/*.yaml | grep -v hangs/").out);
    int count = 0;
    for (const char *job; (job = strsep(&rest, "\n")) && *job; count++) {
        const bool large = strstr(job, "llama");
        const json_t *report = test_report(0, 0, "%s %s", large ? "estimate" : "run", job);
        expect_that(large || ts_get_flag(report, "verified"), "%s is not verified", job);
        expect_that(test_number(report, "time_us") >= test_number(report, "bound_us"),
                    "%s beats its bound", job);
    }
    assert_true(count > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_ops_match_their_formulas),
        cmocka_unit_test(attention_equals_its_unfused_steps),
        cmocka_unit_test(causal_attention_with_equal_scores_is_a_running_mean),
        cmocka_unit_test(convolution_matches_plain_loops_and_reports_its_growth),
        cmocka_unit_test(quantize_reports_the_error_that_it_adds),
        cmocka_unit_test(every_shipped_job_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
