#include "report/terminal.h"
#include "support/jobs.h"
#include "tpuslice/tpuslice.h"
#include <math.h>
#include <string.h>

static json_t *trace_of(const char *words, const json_t **report)
{
    *report = test_report(0, 0, "%s --trace %s", words, test_path("trace.json"));
    return test_at(ts_put(ts_json_root(test_arena()), "trace",
                          json_load_file(test_path("trace.json"), 0, NULL)),
                   "traceEvents");
}

static void a_trace_ends_with_the_job_and_its_arrows_pair_up(void **state)
{
    (void)state;
    const json_t *report;
    json_t *event,
        *events = trace_of("estimate jobs/products/cannon.yaml --trace-chips 0-1,5", &report);
    size_t i;
    double end_us = 0, starts = 0, finishes = 0;
    json_array_foreach(events, i, event)
    {
        const double process = test_number(event, "pid");
        assert_true(process == 1 || process == 2 || process == 6);
        end_us = fmax(end_us, ts_get_number(event, "ts") + ts_get_number(event, "dur"));
        starts += *test_text(event, "ph") == 's' ? test_number(event, "id") : 0;
        finishes += *test_text(event, "ph") == 'f' ? test_number(event, "id") : 0;
    }
    assert_near(end_us, test_number(report, "time_us"), 1e-6);
    assert_true(starts > 0 && starts == finishes);
}

static void tpu_v1_s_instructions_overlap(void **state)
{
    (void)state;
    static const char *const stages[] = {"Read_Host_Memory", "Read_Weights",
                                         "MatrixMultiply/Convolve", "Activate",
                                         "Write_Host_Memory"};
    const json_t *report;
    json_t *event, *events = trace_of("estimate jobs/hardware/tpu_v1.yaml", &report);
    double busy_us = 0;
    for (int stage = 0; stage < TS_COUNT_OF(stages); stage++) {
        const double before_us = busy_us;
        size_t i;
        json_array_foreach(events, i, event) busy_us +=
            strcmp(test_text(event, "name"), stages[stage]) == 0 ? test_number(event, "dur") : 0;
        expect_that(busy_us > before_us, "no %s", stages[stage]);
    }
    assert_true(busy_us > 1.2 * test_number(report, "time_us"));
}

static void text_fits_the_screen_and_has_no_colour_in_a_pipe(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "run jobs/matmul.yaml --set 'steps.0.output=\"\\e[31m\"' --set 'outputs=[]'",
        "estimate jobs/models/llama3_70b_train.yaml --all",
        "search jobs/models/megatron_mlp.yaml --effort 0.01",
        "sweep jobs/matmul.yaml --vary 'sizes.n=[64, 65]'",
        "topology v5p:16x20x28",
        "collective all_reduce --topology v5e-16 --algorithm all --estimate",
        "mxu 8 8 8 --array 8x8 --explain",
        "--help",
        "run --help",
        "estimate --help",
        "search --help",
        "sweep --help",
        "collective --help",
        "topology --help",
        "mxu --help"};
    for (int i = 0; i < TS_COUNT_OF(commands); i++) {
        const test_process done = test_tpuslice(0, "%s", commands[i]);
        expect_that(done.status == 0 && *done.out && !strchr(done.out, '\033'), "%s: %s",
                    commands[i], done.err);
        char *rest = TEXT("%s", done.out);
        for (const char *line; (line = strsep(&rest, "\n"));)
            expect_that(ts_text_columns(line) <= TS_SCREEN_COLUMNS, "too wide: %s", line);
    }
}

static void colour_shows_on_a_terminal_unless_refused(void **state)
{
    (void)state;
    static const char command[] =
        "TERM=xterm %s script -qec \"'%s/tpuslice' estimate jobs/matmul.yaml\" /dev/null";
    assert_non_null(strchr(test_shell(command, "NO_COLOR=", TS_BINARY_DIR).out, '\033'));
    assert_null(strchr(test_shell(command, "NO_COLOR=1", TS_BINARY_DIR).out, '\033'));
}

static void the_library_gives_the_command_s_report(void **state)
{
    (void)state;
    const ts_job_options options = {.topology = "v6e-16",
                                    .settings = (const char *[]){"sizes.n=64", NULL}};
    const json_t *report =
        test_report(0, 0, "run jobs/matmul.yaml --topology v6e-16 --set sizes.n=64");
    ts_result *result;
    assert_ok(ts_run_file(TS_SOURCE_DIR "/jobs/matmul.yaml", &options, &result, test_error()));
    assert_near(ts_result_number(result, "time_us"), test_number(report, "time_us"), 0);
    assert_string_equal(ts_result_text(result, "outputs.c.checksum"), test_checksum(report, "c"));
    assert_true(isnan(ts_result_number(result, "no.such.key")));
    ts_result_free(result);
    assert_ok(ts_estimate_file(TS_SOURCE_DIR "/jobs/hangs/race.yaml", NULL, &result, test_error()));
    assert_int_equal(ts_result_verdict(result), TS_VERDICT_HANG);
    ts_result_free(result);
    assert_bad_input(ts_estimate_file("no such file", NULL, &result, test_error()), "no such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_ends_with_the_job_and_its_arrows_pair_up),
        cmocka_unit_test(tpu_v1_s_instructions_overlap),
        cmocka_unit_test(text_fits_the_screen_and_has_no_colour_in_a_pipe),
        cmocka_unit_test(colour_shows_on_a_terminal_unless_refused),
        cmocka_unit_test(the_library_gives_the_command_s_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
