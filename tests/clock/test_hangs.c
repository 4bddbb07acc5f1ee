/* Misplacement, hangs and faults, with the cases that TPU users have reported. */
#include "support/jobs.h"
#include <string.h>

static void each_broken_job_is_explained_and_its_fix_works(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"skipped_collective", "wait_cycle|missing_peer", "chip 0"}, /* pytorch/xla#2311 */
        {"one_host", "missing_peer", "hosts 1-3"},                   /* jax-ml/jax#22436 */
        {"ppermute_lists", "missing_peer", "ppermute"},              /* jax-ml/jax#3004 */
        {"semaphore_left", "semaphore_left", "arrived"}, /* vllm-project/tpu-inference#412 */
        {"race", "race", "remote_copy"},
        {"different_orders", "wait_cycle", "all_gather"},
        {"different_groups", "missing_peer", "group"},
        {"different_shapes", "missing_peer", "all_reduce"},
        {"receive_first", "wait_cycle", "recv"},
        {"rendezvous", "wait_cycle", "send"},
        {"no_wraparound", "no_link", "line"},
        {"starved_wait", "starved_wait", "arrived"},
        {"full_buffers", "buffer_cycle", "virtual_channels"}};
    for (int i = 0; i < TS_COUNT_OF(cases); i++) {
        const json_t *report = test_report(0, 3, "estimate jobs/hangs/%s.yaml", cases[i][0]);
        const char *status = test_text(report, "status");
        const json_t *hang = test_at(report, status);
        assert_contains(cases[i][1], test_text(hang, "kind"));
        assert_contains(ts_json_text(test_arena(), hang, 0), cases[i][2]);
        assert_contains(ts_json_text(test_arena(), hang, 0), TEXT("%s.yaml:", cases[i][0]));
        assert_true(json_equal(
            hang, test_at(test_report(i % 3 == 0 ? 4 : 0, 3, "run jobs/hangs/%s.yaml", cases[i][0]),
                          status)));
        assert_true(ts_get_flag(
            test_report(i % 3 == 1 ? 8 : 0, 0, "run jobs/hangs/%s_fixed.yaml", cases[i][0]),
            "verified"));
    }
}

static const char shard_map[] = "tensors: {a: {shape: [devices, %d], sharding: [x]}}\nsteps:\n- "
                                "op: shard_map\n  inputs: a\n  steps:\n%s";

/* sgl-project/sglang-jax#1024 */
static void a_race_is_found_though_timing_hides_it(void **state)
{
    (void)state;
    static const char steps[] =
        "  - {op: buffer, like: a, output: p}\n  - {op: buffer, like: a, output: q}\n  - {op: "
        "barrier}\n"
        "  - {op: remote_copy, inputs: a, into: p, to: {x: 1}, semaphore: s}\n"
        "  - {op: remote_copy, inputs: a, into: q, to: {x: 2}, semaphore: s}\n"
        "  - {op: cost, flops: 1e12}\n  - {op: wait, semaphore: s, like: a, amount: %d}\n"
        "  - {op: add, inputs: [p, q], output: r}\n  - {op: %s}\n";
    const json_t *racy = test_run(
        "topology: ring:4\n%s", TEXT(shard_map, 64, TEXT(steps, 1, "wait, semaphore: s, like: a")));
    assert_string_equal(test_text(racy, "race.kind"), "race");
    assert_string_equal(
        test_text(test_run("topology: ring:4\n%s", TEXT(shard_map, 64, TEXT(steps, 2, "barrier"))),
                  "status"),
        "ok");
}

static void a_remote_copy_delivers_its_values(void **state)
{
    (void)state;
    test_run("topology: ring:4\noutputs: [a, b]\n%s  out_specs: {b: [x]}",
             TEXT(shard_map, 1,
                  "  - {op: buffer, like: a, output: b}\n  - {op: barrier}\n"
                  "  - {op: remote_copy, inputs: a, into: b, to: {x: 1}, semaphore: s}\n  - {op: "
                  "wait, semaphore: s, like: a}\n"));
    const double *a = test_output("a").at;
    test_expect_close(test_output("b"), (test_values){4, (double[]){a[3], a[0], a[1], a[2]}}, 0,
                      "shifted");
}

/* jax-ml/jax#5757 */
static void groups_that_form_no_box_are_warned_of(void **state)
{
    (void)state;
    const json_t *report = test_run(
        "topology: v3-8\nmesh: {x: 8}\nplacement: row_major\n%s",
        TEXT(shard_map, 64,
             "  - {op: all_reduce, inputs: a, output: b, groups: [[0, 1, 2], [3, 4, 5]]}"));
    assert_string_equal(test_text(report, "status"), "ok");
    assert_contains(test_text(report, "warnings.0.text"), "no box or ring");
}

/* jax-ml/jax#3004 */
static void a_partial_permutation_says_who_gets_zeros(void **state)
{
    (void)state;
    const json_t *report = test_run(
        "topology: ring:8\n%s",
        TEXT(shard_map, 4, "  - {op: ppermute, inputs: a, output: b, perm: [[0, 3], [1, 2]]}"));
    assert_near(test_number(report, "collectives.0.max_hops"), 3, 0);
    assert_contains(test_text(report, "notes.0.text"), "chips 0-1, 4-7");
    assert_contains(test_text(report, "notes.0.text"), "0>3 in 3 hops, 1>2 in 1");
}

/* pytorch/xla#8381 and jax-ml/jax#39340 */
static void split_axes_and_slow_links_are_shown(void **state)
{
    (void)state;
    static const char job[] = "topology: %s\nmesh: %s\nplacement: %s\ntensors: {w: {shape: [8192, "
                              "8192], sharding: [f]}}\n"
                              "steps: [{op: reshard, inputs: w, output: v, sharding: []}]";
    const json_t *split = test_estimate(job, "v6e-256", "{d: 64, f: 4}", "jax");
    assert_contains(test_text(split, "notes.0.text"), "16 or 256");
    assert_false(ts_get_flag(split, "alignment.1.ring_closes"));
    const json_t *off =
        test_estimate(job, "tpu7x:2x4x4", "{d: 2, f: 32}", "{axes: {d: [core], f: [x, y, z]}}");
    const json_t *on =
        test_estimate(job, "tpu7x:2x4x4", "{d: 2, f: 32}", "{axes: {d: [x], f: [y, z, core]}}");
    assert_string_equal(test_text(on, "alignment.1.tiers.0"), ts_tier_names[TS_TIER_CORE]);
    assert_string_not_equal(test_text(off, "alignment.1.tiers.0"), ts_tier_names[TS_TIER_CORE]);
    assert_true(test_number(on, "time_us") < test_number(off, "time_us"));
    assert_true(test_number(off, "best.placement.time_us") <= test_number(on, "time_us"));
}

static void best_is_never_slower_than_jax(void **state)
{
    (void)state;
    static const char *const slices[] = {"v5e-16", "v5e-32",    "v4-64",
                                         "v4-128", "v5p:4x4x8", "torus:6x4"};
    static const char job[] = "topology: %s\nmesh: {p: %d, q: -1}\nplacement: %s\ntensors: {a: "
                              "{shape: [1536, 1536], sharding: [p, q]}}\n"
                              "steps: [{op: matmul, inputs: [a, a], output: c}]";
    for (int i = 0; i < 2 * TS_COUNT_OF(slices); i++)
        assert_true(
            test_number(test_estimate(job, slices[i / 2], 2 << i % 2 * 2, "best"), "time_us") <=
            test_number(test_estimate(job, slices[i / 2], 2 << i % 2 * 2, "jax"), "time_us"));
}

/* Along x, logical neighbours lie `gap` hops apart. */
static const json_t *gather_on_routers(const char *shape, int32_t rings, int32_t gap, int channels)
{
    ts_text chips = ts_text_in(test_arena());
    for (int32_t at = 0; at < 8 * rings; at++)
        ts_append(&chips, "%d,", at / 8 * 8 + at * gap % 8);
    return test_estimate("topology: {base: 'torus:%s', interconnect: {router: {virtual_channels: "
                         "%d, buffer_kb: 64},\n"
                         "  comm_params: {allgather_algorithm: ring}}}\nmesh: {d: %d, x: "
                         "8}\nplacement: {chips: [%s]}\n"
                         "tensors: {a: {shape: [1024, 1024], sharding: [x]}, b: {shape: [1024, "
                         "1024], sharding: [null, x]}}\n"
                         "steps: [{op: matmul, inputs: [a, b], output: c, sharding: [null, x]}]",
                         shape, channels, rings, chips.chars);
}

static void a_misplaced_ring_wedges_on_one_channel_in_any_dimension(void **state)
{
    (void)state;
    static const char *const shapes[] = {"8", "8x2", "8x2x2"};
    for (int i = 0; i < TS_COUNT_OF(shapes); i++) {
        const json_t *aligned = gather_on_routers(shapes[i], 1 << i, 1, 1),
                     *slow = gather_on_routers(shapes[i], 1 << i, 3, 2);
        assert_string_equal(test_text(aligned, "status"), "ok");
        assert_string_equal(test_text(slow, "status"), "ok");
        assert_true(test_number(slow, "time_us") > 2 * test_number(aligned, "time_us"));
        assert_near(test_number(slow, "alignment.1.busiest_link_flows"), 3, 0);
        assert_int_equal(
            json_array_size(test_at(gather_on_routers(shapes[i], 1 << i, 3, 1), "deadlock.cycle")),
            8);
    }
}

static void faults_slow_a_job_and_are_named(void **state)
{
    (void)state;
    static const char job[] = "run jobs/models/megatron_mlp.yaml --set 'faults=[%s]'";
    const json_t *sound = test_report(0, 0, job, ""),
                 *chip = test_report(0, 0, job, "{chip: 5, slowdown: 4}");
    const json_t *link = test_report(0, 0, job, "{link: [5, 6], slowdown: 9}"),
                 *dead = test_report(4, 0, job, "{link: [5, 6], dead: true}");
    assert_near(test_number(chip, "straggler.chip"), 5, 0);
    assert_near(test_number(link, "straggler.link.from") + test_number(link, "straggler.link.to"),
                11, 0);
    assert_near(test_number(dead, "ici.max_hops"), 3, 0);
    const json_t *shaken = test_report(0, 0, job, "{jitter: 0.2, seed: 1}"),
                 *faulty[] = {chip, link, dead, shaken};
    for (int i = 0; i < TS_COUNT_OF(faulty); i++) {
        assert_true(test_number(faulty[i], "time_us") > test_number(sound, "time_us"));
        assert_string_equal(test_checksum(faulty[i], "y"), test_checksum(sound, "y"));
    }
    assert_near(test_number(test_report(0, 0, job, "{jitter: 0.2, seed: 1}"), "time_us"),
                test_number(shaken, "time_us"), 0);
    assert_contains(test_refusal("topology: mesh:4\nfaults: [{link: [1, 2], dead: true}]"),
                    "in two");
}

static void a_hang_of_4096_chips_fits_on_one_screen(void **state)
{
    (void)state;
    const char *job = test_write(
        "pod.yaml",
        TEXT("topology: v4:16x16x16\nmesh: {x: 4096}\n%s",
             TEXT(shard_map, 8,
                  "  - {op: all_reduce, inputs: a, output: b, only: {not: {chip: 77}}}")));
    const test_process done = test_tpuslice(0, "estimate %s", job);
    assert_int_equal(done.status, 3);
    assert_contains(done.out, "chip 77");
    assert_true(strlen(done.out) < 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_broken_job_is_explained_and_its_fix_works),
        cmocka_unit_test(a_race_is_found_though_timing_hides_it),
        cmocka_unit_test(a_remote_copy_delivers_its_values),
        cmocka_unit_test(groups_that_form_no_box_are_warned_of),
        cmocka_unit_test(a_partial_permutation_says_who_gets_zeros),
        cmocka_unit_test(split_axes_and_slow_links_are_shown),
        cmocka_unit_test(best_is_never_slower_than_jax),
        cmocka_unit_test(a_misplaced_ring_wedges_on_one_channel_in_any_dimension),
        cmocka_unit_test(faults_slow_a_job_and_are_named),
        cmocka_unit_test(a_hang_of_4096_chips_fits_on_one_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
