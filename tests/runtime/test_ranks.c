/* Real launches, and what happens when the host fails under them. */
#include "base/units.h"
#include "support/jobs.h"
#include <string.h>

static const char small[] = "jobs/matmul.yaml --set sizes.n=264 --set 'placement={random: 7}'";

static int count_of(const char *text, const char *words)
{
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

static const char *launch(int ranks)
{
    return TEXT("ASAN_OPTIONS=detect_leaks=0 '%s' --oversubscribe -n %d '%s/tpuslice'", TS_MPIEXEC,
                ranks, TS_BINARY_DIR);
}

static void bits_and_times_are_the_same_on_any_ranks_threads_and_kernel(void **state)
{
    (void)state;
    static const char *const jobs[] = {
        small, "jobs/models/fsdp.yaml --set sizes.d=48 --set sizes.batch=96"};
    for (int job = 0; job < TS_COUNT_OF(jobs); job++) {
        const json_t *alone = test_report(0, 0, "run %s", jobs[job]);
        assert_near(test_number(test_report(0, 0, "estimate %s", jobs[job]), "time_us"),
                    test_number(alone, "time_us"), 0);
        for (int ranks = 2 << job; ranks <= 16; ranks *= 4) {
            const json_t *many = test_report(ranks, 0, "run %s", jobs[job]);
            assert_true(ts_get_integer(many, "ranks") == ranks && ts_get_flag(many, "verified"));
            assert_true(json_equal(test_at(many, "outputs"), test_at(alone, "outputs")));
            assert_near(test_number(many, "time_us"), test_number(alone, "time_us"), 0);
        }
        const test_process plain =
            test_shell("TPUSLICE_KERNEL=portable OMP_NUM_THREADS=1 '%s/tpuslice' run %s",
                       TS_BINARY_DIR, jobs[job]);
        assert_contains(plain.out, test_checksum(alone, job ? "w1.0" : "c"));
    }
}

static void ranks_write_the_file_that_one_process_writes(void **state)
{
    (void)state;
    test_report(0, 0, "run %s --output-dir %s", small, test_path("one"));
    test_report(16, 0, "run %s --output-dir %s", small, test_path("many/new"));
    assert_int_equal(
        test_shell("cmp %s/c.npy %s/c.npy", test_path("one"), test_path("many/new")).status, 0);
}

static void tcp_gives_the_same_checksum(void **state)
{
    (void)state;
    const test_process done = test_shell(
        "OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo %s run %s", launch(8), small);
    assert_contains(done.out, test_checksum(test_report(0, 0, "run %s", small), "c"));
}

static void pace_lets_no_result_come_early(void **state)
{
    (void)state;
    const double factor = 0.3e6 / test_number(test_report(0, 0, "estimate %s", small), "time_us");
    for (int ranks = 0; ranks <= 4; ranks += 4)
        assert_true(
            test_number(test_report(ranks, 0, "run %s --no-verify --pace %f", small, factor),
                        "host.execute_s") >= 0.299);
}

static void expect_one_error(test_process done, int status, const char *words)
{
    expect_that(done.status == status && count_of(done.err, "error: ") == 1, "exit %d with: %s",
                done.status, done.err);
    assert_contains(done.err, words);
}

static void bad_input_is_reported_once(void **state)
{
    (void)state;
    expect_one_error(test_tpuslice(3, "run %s", small), 2, "1, 2, 4, 8 or 16");
    expect_one_error(test_tpuslice(4, "run %s --set steps.0.shardng=x", small), 2,
                     "did you mean 'sharding'");
    expect_one_error(
        test_tpuslice(
            4,
            "run jobs/matmul.yaml --topology v5p:16x16x16 --set sizes.n=1048576 --set mesh.y=64"),
        2, "estimate");
}

static void a_file_missing_on_one_rank_ends_them_all(void **state)
{
    (void)state;
    const char *job = test_write("here.yaml", "topology: ring:2\n");
    expect_one_error(test_shell("%s run %s : -n 1 '%s/tpuslice' run %s", launch(1), job,
                                TS_BINARY_DIR, test_path("gone.yaml")),
                     2, "gone.yaml");
}

static const char *keep_old_output(void)
{
    test_shell("rm -rf %s; mkdir %s; echo old >%s/c.npy", test_path("kept"), test_path("kept"),
               test_path("kept"));
    return test_path("kept");
}

static void expect_old_output(void)
{
    assert_string_equal(test_shell("cd %s; ls -A; cat c.npy", test_path("kept")).out,
                        "c.npy\nold\n");
}

static void a_full_disk_or_closed_pipe_leaves_earlier_outputs(void **state)
{
    (void)state;
    const char *limited = TEXT("sh -c \"ulimit -f 100; exec '%s/tpuslice' run jobs/matmul.yaml "
                               "--set sizes.n=264 --output-dir %s\"",
                               TS_BINARY_DIR, keep_old_output());
    expect_one_error(test_shell("%s", limited), 1, "c.npy");
    expect_old_output();
    expect_one_error(
        test_tpuslice(4, "run %s --output-dir %s/c.npy/under", small, test_path("kept")), 1,
        "c.npy");
    expect_one_error(test_tpuslice(0, "estimate %s --html /dev/full", small), 1, "/dev/full");
    expect_one_error(test_tpuslice(0, "estimate %s >/dev/full", small), 1, "standard output");
    const test_process piped = test_shell(
        "(sleep 0.3; '%s/tpuslice' estimate %s; echo $? >&2) | true", TS_BINARY_DIR, small);
    assert_contains(piped.err, "standard output: Broken pipe\n1\n");
}

static void a_killed_rank_or_ctrl_c_ends_the_run(void **state)
{
    (void)state;
    const char *slow = TEXT("run %s --pace 3e6 --output-dir %s", small, keep_old_output());
    const double start_s = ts_host_seconds();
    assert_int_not_equal(
        test_shell("%s %s & sleep 1.5; kill -9 $(pgrep -n -P $!); wait $!", launch(4), slow).status,
        0);
    assert_int_not_equal(
        test_shell("%s %s & sleep 1.5; kill -INT $!; wait $!", launch(4), slow).status, 0);
    assert_int_equal(
        test_shell("timeout --preserve-status -s INT 0.5 '%s/tpuslice' %s", TS_BINARY_DIR, slow)
            .status,
        130);
    expect_old_output();
    assert_true(ts_host_seconds() - start_s < 40); /* Each would last over a minute. */
}

static void failed_allocation_ends_every_rank(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__ /* Its shadow memory cannot live under a limit. */
    skip();
#endif
    const char *words =
        TEXT("run jobs/matmul.yaml --set sizes.n=4096 --output-dir %s", keep_old_output());
    for (int kib = 10000; kib <= 130000; kib += 20000)
        expect_one_error(test_shell("ulimit -d %d; OMP_NUM_THREADS=1 '%s/tpuslice' %s", kib,
                                    TS_BINARY_DIR, words),
                         1, "out of memory");
    const char *larger = TEXT("%s --set sizes.n=8192", words);
    expect_one_error(test_shell("%s %s : -n 1 sh -c \"ulimit -d 150000; exec '%s/tpuslice' %s\"",
                                launch(1), larger, TS_BINARY_DIR, larger),
                     1, "out of memory");
    expect_old_output();
}

/* Moves MIB of int8 from each chip to the next. */
static const char *shift_job(int chips, int mib)
{
    return test_write(
        "shift.yaml",
        TEXT("topology: ring:%d\nmesh: {x: %d}\n"
             "tensors: {a: {shape: [%d, %d, 1048576], dtype: int8, sharding: [x]}}\n"
             "steps: [{op: shard_map, inputs: a, out_specs: {b: [x]},\n"
             "         steps: [{op: ppermute, inputs: a, output: b, axes: [x], shift: 1}]}]\n",
             chips, chips, chips, mib));
}

static void ranks_run_a_job_that_none_could_hold_alone(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    const char *job = shift_job(16, 32), *limit = "ulimit -d 400000";
    expect_one_error(test_shell("%s; '%s/tpuslice' run %s", limit, TS_BINARY_DIR, job), 1,
                     "out of memory");
    const test_process done = test_shell("%s; %s run %s", limit, launch(16), job);
    assert_contains(done.out, "passed their checks");
    assert_null(strchr(done.out, '\033'));
}

/* It needs 17 GiB of memory, so only the long run of the tests makes it. */
static void a_message_may_pass_2_gib(void **state)
{
    (void)state;
    if (test_rounds(1) == 1)
        skip();
    assert_true(ts_get_flag(test_report(2, 0, "run %s", shift_job(2, 2060)), "verified"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_and_times_are_the_same_on_any_ranks_threads_and_kernel),
        cmocka_unit_test(ranks_write_the_file_that_one_process_writes),
        cmocka_unit_test(tcp_gives_the_same_checksum),
        cmocka_unit_test(pace_lets_no_result_come_early),
        cmocka_unit_test(bad_input_is_reported_once),
        cmocka_unit_test(a_file_missing_on_one_rank_ends_them_all),
        cmocka_unit_test(a_full_disk_or_closed_pipe_leaves_earlier_outputs),
        cmocka_unit_test(a_killed_rank_or_ctrl_c_ends_the_run),
        cmocka_unit_test(failed_allocation_ends_every_rank),
        cmocka_unit_test(ranks_run_a_job_that_none_could_hold_alone),
        cmocka_unit_test(a_message_may_pass_2_gib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
