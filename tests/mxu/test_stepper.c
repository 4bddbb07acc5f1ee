#include "mxu/stepper.h"
#include "support/jobs.h"
#include <stdlib.h>
#include <string.h>

static double *random_matrix(uint64_t *seed, int64_t count)
{
    double *values = TS_NEW_ARRAY(test_arena(), double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = test_random(seed, 19) - 9;
    return values;
}

static void the_closed_form_equals_the_stepper(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (int round = 0; round < test_rounds(600); round++) {
        ts_stepping job = {.array = {.dataflow = (ts_dataflow)(round % 3), .overlap = round % 2},
                           .sizes.batch = 1};
        int64_t *sides[] = {&job.array.rows, &job.array.columns, &job.sizes.m, &job.sizes.k,
                            &job.sizes.n};
        for (int i = 0; i < TS_COUNT_OF(sides); i++)
            *sides[i] = 1 + test_random(&seed, i < 2 ? 6 : 14);
        const int64_t m = job.sizes.m, k = job.sizes.k, n = job.sizes.n;
        job.left = random_matrix(&seed, m * k);
        job.right = random_matrix(&seed, k * n);
        job.result = TS_NEW_ARRAY(test_arena(), double, m *n);
        double *want = TS_NEW_ARRAY(test_arena(), double, m *n);
        for (int64_t at = 0; at < m * n * k; at++)
            want[at / k] += job.left[at / k / n * k + at % k] * job.right[at % k * n + at / k % n];
        ts_sram_accesses sram;
        const ts_systolic_count count = ts_systolic_cycles(&job.array, job.sizes);
        assert_int_equal(ts_systolic_step(test_arena(), &job, &sram), count.cycles);
        assert_memory_equal(&sram, &count.sram, sizeof sram);
        test_expect_close((test_values){m * n, job.result}, (test_values){m * n, want}, 0,
                          TEXT("round %d", round));
    }
}

static void counts_match_scalesim(void **state)
{
    (void)state;
    char *rest = test_read(test_data("scalesim-cycles.csv"));
    const char *row[7];
    int count = 0;
    for (test_csv_row(&rest, row, 7); test_csv_row(&rest, row, 7); count++) {
        const json_t *report =
            test_report(0, 0, "mxu %s %s %s --array %sx%s --dataflow %s --no-overlap", row[3],
                        row[5], row[4], row[1], row[2], row[0]);
        assert_near(test_number(report, "cycles"), strtod(row[6], NULL) + 1, 0);
    }
    assert_true(count > 40);
}

static void two_by_two_ends_four_cycles_after_loading(void **state)
{
    (void)state;
    const json_t *report = test_report(
        0, 0,
        "mxu 2 2 2 --explain --left '[[1, 2], [3, 4]]' --right '[[5, 6], [7, 8]]' --output %s",
        test_path("c.npy"));
    assert_near(test_number(report, "stepped_cycles") - test_number(report, "lost_cycles.load"), 4,
                0);
    test_expect_close(test_read_npy(test_path("c.npy")),
                      (test_values){4, (double[]){19, 22, 43, 50}}, 0, "C");
    assert_contains(test_tpuslice(0, "mxu 2 2 2 --explain --left %s", test_path("c.npy")).out,
                    "19*5>95");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_closed_form_equals_the_stepper),
        cmocka_unit_test(counts_match_scalesim),
        cmocka_unit_test(two_by_two_ends_four_cycles_after_loading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
