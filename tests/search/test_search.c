#include "support/jobs.h"
#include <math.h>
#include <string.h>

static const char product[] =
    "topology: %s\nmesh: %s\n%s\ntensors:\n  a: {shape: [4096, 2048], dtype: bf16, sharding: %s}\n"
    "  b: {shape: [2048, 1024], dtype: bf16, sharding: %s}\n"
    "steps: [{op: matmul, inputs: [a, b], output: c, sharding: %s}]\n";

static const json_t *search(int status, const char *job, const char *options)
{
    return test_report(0, status, "search %s %s", test_write("search.yaml", job), options);
}

static void a_small_job_gets_its_true_optimum(void **state)
{
    (void)state;
    static const char *const specs[] = {
        "[]",     "[p]",      "[q]",      "[null, p]",      "[null, q]",     "[p, q]",
        "[q, p]", "[[p, q]]", "[[q, p]]", "[null, [p, q]]", "[null, [q, p]]"};
    static const char *const algorithms[] = {
        "auto", "gather", "reduce_scatter", "collective_matmul", "summa", "cannon"};
    static const char pinned[] = "[null, [p, q]], pinned: true";
    double best_us = INFINITY;
    for (int at = 0; at < 11 * 11 * 6 * 2; at++) {
        ts_arena *arena = ts_arena_create(test_arena());
        const ts_program *program;
        ts_timing timing;
        const char *job =
            TEXT(product, "v5e-8", "{p: 4, q: 2}", at % 2 ? "placement: best" : "", pinned,
                 specs[at / 2 % 11],
                 TEXT("%s, algorithm: %s", specs[at / 22 % 11], algorithms[at / 242]));
        if (test_compile(arena, job, &program) == TS_OK &&
            ts_clock_run(arena, program, NULL, &timing, test_error()) == TS_OK)
            best_us = fmin(best_us, (double)timing.time_ps / 1e6);
        ts_arena_destroy(arena);
    }
    const json_t *found =
        search(0, TEXT(product, "v5e-8", "{p: 4, q: 2}", "", pinned, "[]", "[]"), "");
    assert_true(ts_get_flag(found, "exhaustive"));
    assert_true(test_number(found, "candidates.0.time_us") <= best_us && isfinite(best_us));
    assert_string_equal(test_text(found, "candidates.0.shardings.0.sharding"), "[null, [p, q]]");
}

static void the_emitted_job_has_the_winner_s_time_and_values_from_any_folder(void **state)
{
    (void)state;
    test_run("topology: ring:1\ntensors: {w: {shape: [64, 64], dtype: int8}}\noutputs: w");
    static const char job[] = "topology: v5e-8\nmesh: {x: 8}\ntensors: {w: {file: out/w.npy, "
                              "sharding: [null, x]}, v: {shape: [4096, 64], dtype: int8}}\n"
                              "steps: [{op: repeat, times: 9, steps: [{op: matmul, inputs: [v, w], "
                              "output: v, dtype: int8}]}]";
    test_shell("mkdir %s", test_path("elsewhere"));
    const json_t *found =
        search(0, job, TEXT("--effort 0.1 --emit %s", test_path("elsewhere/best.yaml")));
    const json_t *ran = test_report(0, 0, "run %s", test_path("elsewhere/best.yaml"));
    assert_near(test_number(ran, "time_us"), test_number(found, "candidates.0.time_us"), 0);
    assert_true(test_number(found, "candidates.0.gain") > 2);
    assert_string_equal(test_checksum(ran, "v"), test_checksum(test_run("%s", job), "v"));
    assert_contains(test_text(found, "jax.3"), "v_spec = PartitionSpec(");
}

static void slices_are_compared(void **state)
{
    (void)state;
    const json_t *found = search(
        0, TEXT(product, "v5e-4", "{p: 2, q: 2}", "pinned: [algorithms]", "[p]", "[]", "[p]"),
        "--topology v5e-4 --topology v6e-16 --top 1");
    assert_string_equal(test_text(found, "candidates.0.topology"), "v6e-16");
    assert_string_equal(test_text(found, "candidates.1.topology"), "v5e-4");
    /* No one axis of this mesh can take the slice's 16 chips. */
    found = search(
        0, "topology: v5e-64\nmesh: {p: 8, q: 8}\ntensors: {w: {shape: [8, 8], sharding: [p, q]}}",
        "--topology v5e-16");
    assert_string_equal(test_text(found, "candidates.0.topology"), "v5e-16");
}

static void if_nothing_fits_a_larger_slice_is_named(void **state)
{
    (void)state;
    const json_t *found =
        search(4, "topology: v5e-4\nmesh: {x: -1}\ntensors: {w: {shape: [262144, 131072]}}", "");
    assert_near(test_number(found, "least_excess_bytes"), 16.25 * (1 << 30), 0.001);
    assert_string_equal(test_text(found, "smallest_fitting_slice"), "v5e:4x4");
}

static void a_program_on_shards_keeps_them_and_loses_its_deadlock(void **state)
{
    (void)state;
    const json_t *found = test_report(0, 0, "search jobs/hangs/full_buffers.yaml");
    assert_string_equal(test_text(found, "given.status"), "deadlock");
    assert_string_equal(test_text(found, "candidates.0.label"), "x=8; placement best");
    test_report(0, 3, "search jobs/hangs/receive_first.yaml");
}

static void ctrl_c_prints_the_best_so_far(void **state)
{
    (void)state;
    const test_process done =
        test_shell("timeout --foreground --preserve-status -s INT 2 '%s/tpuslice' search "
                   "jobs/models/llama3_70b_train.yaml --effort 100 --set sizes.layers=8",
                   TS_BINARY_DIR);
    assert_int_equal(done.status, 0);
    assert_contains(done.out, "interrupted");
    assert_contains(done.out, "PartitionSpec");
}

/* The scaling book gives 2550/n tokens a chip, from 459 TFLOP/s and 180 GB/s an axis. The preset
 * sustains about 90% of the first and 96% of the second. */
static void a_sweep_finds_where_fsdp_turns_link_bound(void **state)
{
    (void)state;
    static const char *const slices[] = {"'{base: v5p, torus: {shape: 16x1x1, wrap: true}}'",
                                         "'{base: v5p, torus: {shape: 8x8x1, wrap: true}}'",
                                         "v5p:4x4x4"};
    for (int axes = 1; axes <= 3; axes++) {
        const int tokens = 2550 / axes;
        const char *job = test_write(
            "fsdp.yaml", TEXT("topology: v5p-8\nmesh: {x: -1}\nsizes: {tokens: 1}\ntensors:\n"
                              "  x: {shape: [tokens*devices, 8192], dtype: bf16, sharding: [x]}\n"
                              "  w: {shape: [8192, 32768], dtype: bf16, sharding: [x]}\nsteps: "
                              "[{op: matmul, inputs: [x, w], output: y}]"));
        const json_t *report =
            test_report(0, 0, "sweep %s --set topology=%s --vary 'sizes.tokens=[%d, %d, %d]'", job,
                        slices[axes - 1], tokens / 2, tokens * 8 / 10, tokens * 105 / 100);
        assert_int_equal(json_array_size(test_at(report, "turns")), 1);
        assert_int_equal(ts_get_integer(report, "turns.0.rows.1"), 2);
        assert_string_equal(ts_get_text(report, "turns.0.from"), "links");
        assert_string_equal(ts_get_text(report, "turns.0.to"), "compute");
    }
}

static void a_sweep_s_rows_stand_alone_and_stay_text(void **state)
{
    (void)state;
    const test_process done =
        test_tpuslice(0, "sweep jobs/matmul.yaml --vary 'sizes.n=[64, 65]' --vary "
                         "'steps.0.output=[c, \"=1+1\"]' --set 'outputs=[]' --csv");
    assert_int_equal(done.status, 0);
    assert_contains(done.out, "64,\"'=1+1\",");
    assert_contains(done.out, "65,c,,,,,invalid,");
    assert_int_equal(test_tpuslice(0, "sweep jobs/matmul.yaml --vary 'sizs.n=[64]'").status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_job_gets_its_true_optimum),
        cmocka_unit_test(the_emitted_job_has_the_winner_s_time_and_values_from_any_folder),
        cmocka_unit_test(slices_are_compared),
        cmocka_unit_test(if_nothing_fits_a_larger_slice_is_named),
        cmocka_unit_test(a_program_on_shards_keeps_them_and_loses_its_deadlock),
        cmocka_unit_test(ctrl_c_prints_the_best_so_far),
        cmocka_unit_test(a_sweep_finds_where_fsdp_turns_link_bound),
        cmocka_unit_test(a_sweep_s_rows_stand_alone_and_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
