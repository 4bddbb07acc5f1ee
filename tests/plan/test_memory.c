/* HBM from shapes alone, with the memory and resharding troubles that TPU users have reported. */
#include "support/jobs.h"
#include <string.h>

static const double mib = 1 << 20;

static double peak_mib(const json_t *report)
{
    return test_number(report, "hbm.peak_bytes") / mib;
}

static void donation_and_liveness(void **state)
{
    (void)state;
    static const char job[] =
        "topology: v5e:1x1\ntensors: {x: {shape: [512, 512], donate: %s}, w: {shape: [512, 512]}}\n"
        "steps: [{op: repeat, times: 5, steps: [{op: matmul, inputs: [x, w], output: x}]}]";
    assert_near(peak_mib(test_estimate(job, "false")), 4, 0);
    assert_near(peak_mib(test_estimate(job, "true")), 3, 0);
}

static void remat_trades_time_for_memory_and_prefetch_the_reverse(void **state)
{
    (void)state;
    static const char job[] = "%s jobs/models/fsdp.yaml --set sizes.d=%d --set sizes.batch=%d "
                              "--set steps.0.remat=%s --set prefetch=%d";
    const json_t *plain = test_report(0, 0, job, "estimate", 2048, 65536, "false", 0);
    const json_t *remat = test_report(0, 0, job, "estimate", 2048, 65536, "true", 0);
    const json_t *early = test_report(0, 0, job, "estimate", 2048, 65536, "false", 12);
    assert_true(peak_mib(remat) < 0.8 * peak_mib(plain) &&
                test_number(remat, "compute_us") > 1.1 * test_number(plain, "compute_us"));
    assert_true(peak_mib(early) > peak_mib(plain) &&
                test_number(early, "time_us") < 0.95 * test_number(plain, "time_us"));
    assert_true(json_equal(test_at(test_report(0, 0, job, "run", 64, 64, "false", 0), "outputs"),
                           test_at(test_report(0, 0, job, "run", 64, 64, "true", 12), "outputs")));
}

static void layers_come_from_a_file_in_order(void **state)
{
    (void)state;
    test_run("topology: ring:2\ntensors: {w: {shape: [3, 4, 2]}}\noutputs: [w]");
    const test_values all = test_output("w");
    test_run("topology: ring:2\ntensors: {w: {file: out/w.npy, layers: 3, sharding: [x]}}\n"
             "steps: [{op: repeat, times: 3, reverse: true, steps: [{op: reshard, inputs: w, "
             "output: last}]}]\noutputs: [last, w.2]");
    test_expect_close(test_output("last"), (test_values){8, all.at}, 0, "the first layer");
    test_expect_close(test_output("w.2"), (test_values){8, all.at + 16}, 0, "the last layer");
}

/* jax-ml/jax#21562 */
static void a_reshard_that_replicates_is_named(void **state)
{
    (void)state;
    static const char job[] =
        "topology: torus:4x2\nmesh: {x: 4, y: 2}\nplanner: %s\ntensors: {t: {shape: [16, 16, 16], "
        "sharding: [y, null, x]}}\n"
        "steps: [{op: reshard, inputs: t, output: u, sharding: [null, [x, y]]}]";
    const json_t *report = test_estimate(job, "xla_like");
    assert_near(test_number(report, "ici.max_received_bytes"), 14336, 0);
    assert_contains(
        test_text(report, "warnings.0.text"),
        "t is [y, null, x], wanted as [null, [x, y], null]: this brings each chip 14.0 KiB");
    assert_contains(test_text(report, "warnings.0.text"), "to keep 2.00 KiB");
}

/* young-geng/EasyLM#33 */
static void an_axis_of_size_one_saves_nothing(void **state)
{
    (void)state;
    static const char job[] = "topology: v3-8\nmesh: {data: 1, model: 8}\ntensors: {w: {shape: "
                              "[5120, 20480], layers: 330, sharding: [%s, model]}}";
    const json_t *report = test_estimate(job, "data");
    assert_string_equal(test_text(report, "status"), "out_of_memory");
    assert_contains(test_text(report, "warnings.0.text"), "'data' has size 1");
    assert_near(peak_mib(report), peak_mib(test_estimate(job, "null")), 0);
}

/* AI-Hypercomputer/maxtext#4117 */
static void logits_that_do_not_fit_do_in_pieces(void **state)
{
    (void)state;
    static const char job[] = "topology: v4-8\nmesh: {data: 4}\ntensors:\n  x: {shape: [%d, 4096], "
                              "dtype: bf16, sharding: [data]}\n"
                              "  w: {shape: [4096, 262144/%d], dtype: bf16, layers: %d}\nsteps:\n- "
                              "op: repeat\n  times: %d\n  steps:\n"
                              "  - {op: matmul, inputs: [x, w], output: logits}\n  - {op: softmax, "
                              "inputs: logits, output: p}\n"
                              "  - {op: max, inputs: p, dim: 1, output: top}";
    const json_t *whole = test_estimate(job, 262144, 1, 1, 1);
    assert_string_equal(test_text(whole, "status"), "out_of_memory");
    assert_string_equal(test_text(whole, "hbm.largest.0.name"), "logits");
    assert_string_equal(test_text(test_estimate(job, 262144, 8, 8, 8), "status"), "ok");
    const json_t *near = test_estimate(job, 221184, 1, 1, 1);
    assert_string_equal(test_text(near, "status"), "ok");
    assert_contains(test_text(near, "warnings.0.text"), "within 10%");
}

/* jax-ml/jax#7502 */
static void a_last_dimension_of_four_is_padded(void **state)
{
    (void)state;
    const json_t *report =
        test_run("topology: v5e:1x1\ntensors: {i: {shape: [2048, 1, 128, 128, 4], dtype: int32}}");
    assert_string_equal(test_text(report, "status"), "out_of_memory");
    assert_near(peak_mib(report), 16384, 0);
    assert_contains(test_text(report, "warnings.0.text"),
                    "32 times, from 512 MiB to 16.0 GiB, through dimension 4");
}

static void attention_never_holds_its_scores(void **state)
{
    (void)state;
    assert_near(
        peak_mib(test_estimate("topology: v5e:1x1\ntensors: {q: {shape: [1, 65536, 8, 128]}}\n"
                               "steps: [{op: attention, inputs: [q, q, q], output: a}]")),
        512, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(donation_and_liveness),
        cmocka_unit_test(remat_trades_time_for_memory_and_prefetch_the_reverse),
        cmocka_unit_test(layers_come_from_a_file_in_order),
        cmocka_unit_test(a_reshard_that_replicates_is_named),
        cmocka_unit_test(an_axis_of_size_one_saves_nothing),
        cmocka_unit_test(logits_that_do_not_fit_do_in_pieces),
        cmocka_unit_test(a_last_dimension_of_four_is_padded),
        cmocka_unit_test(attention_never_holds_its_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
