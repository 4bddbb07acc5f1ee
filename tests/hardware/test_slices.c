#include "support/jobs.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void jax_placement_equals_create_device_mesh(void **state)
{
    (void)state;
    const json_t *cases = test_at(test_json_data("device-meshes.json"), "cases");
    int compared = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i), *coords = ts_get(one, "default.coords");
        coords = coords ? coords : ts_get(one, "allow_split.coords");
        if (!coords)
            continue;
        ts_text job = ts_text_in(test_arena());
        ts_append(&job, "topology: %s:%s\nmesh: {", test_text(one, "tpu"),
                  ts_get_joined(test_arena(), one, "physical", "x"));
        for (size_t axis = 0; axis < json_array_size(ts_get(one, "logical")); axis++)
            ts_append(&job, "a%zu: %d,", axis,
                      (int)json_integer_value(json_array_get(ts_get(one, "logical"), axis)));
        const ts_program *program;
        assert_ok(test_compile(test_arena(), TEXT("%s}", job.chars), &program));
        for (int32_t position = 0; position < (int32_t)json_array_size(coords); position++) {
            int32_t at[TS_TORUS_AXES];
            ts_chip_coordinates(program->machine->slice,
                                ts_machine_chip(program->machine, position), at);
            expect_that(strcmp(TEXT("%d,%d,%d", at[0], at[1], at[2]),
                               ts_get_joined(test_arena(), json_array_get(coords, (size_t)position),
                                             NULL, ",")) == 0,
                        "position %d of %s", position, job.chars);
        }
        compared++;
    }
    assert_true(compared > 20);
}

static double figure(const char *topology, const char *path)
{
    return test_number(test_report(0, 0, "topology %s", topology), path);
}

static void published_shapes_and_totals(void **state)
{
    (void)state;
    static const struct {
        const char *topology, *path;
        double value, tolerance;
    } facts[] = {{"ring:4096", "diameter", 2048, 0},
                 {"v4:16x16x16", "diameter", 24, 0},
                 {"v4:16x16x16", "optical_switches", 48, 0},
                 {"v4-64", "diameter", 7, 0},
                 {"v5e-128", "diameter", 15, 0},
                 {"v4:4x4x8:twisted", "mean_hops", 3.4375, 0},
                 {"v4:4x8x8:twisted", "diameter", 6, 0},
                 {"boardfly", "chips", 1152, 0},
                 {"boardfly", "diameter", 7, 0},
                 {"tpu7x-128", "chips", 64, 0},
                 {"v1", "peak_tflops.int8", 92, 0.01},
                 {"h100-8", "peak_tflops.bf16", 989, 0.001},
                 {"v2-512", "totals.pod.peak_tflops.bf16", 11500, 0.03},
                 {"tpu7x-128", "totals.pod.peak_tflops.fp8_e4m3", 42.5e6, 0.01},
                 {"P1-R1-B1-C8", "peak_tflops.bf16", 262.144, 1e-6},
                 {"P2-R2-B2-C4 --path 0 31", "path.level", 4, 0}};
    for (int i = 0; i < TS_COUNT_OF(facts); i++)
        assert_near(figure(facts[i].topology, facts[i].path), facts[i].value, facts[i].tolerance);
    assert_true(figure("v3-2048", "totals.pod.peak_tflops.bf16") > 100e3);
    assert_near(figure("v4-128 --set 'torus.failed_cubes=[0]'", "cubes.used.0"), 1, 0);
}

static void every_preset_and_wiring_gives_the_same_integers(void **state)
{
    (void)state;
    static const char *const slices[] = {
        "ring:1",  "v1",         "v4-8",  "v4:4x4x8:twisted",
        "v5e-8",   "v5p-16",     "v6e-4", "{base: v5e-4, slices: 2}",
        "h100-16", "P2-R2-B2-C4"};
    static const char job[] =
        "topology: %s\nmesh: {x: -1}\ntensors: {a: {shape: [256, 8], dtype: int8, sharding: [x]}}\n"
        "steps: [{op: einsum, equation: 'ki,kj->ij', inputs: [a, a], output: c}]";
    const char *want = test_checksum(test_run(job, slices[0]), "c");
    for (int i = 1; i < TS_COUNT_OF(slices); i++)
        assert_string_equal(test_checksum(test_run(job, slices[i]), "c"), want);
    static const char *const on_ranks[] = {"v4:4x4x8:twisted",
                                           "h100-16",
                                           "v5e-8 --set topology.slices=2",
                                           "tpu7x-8 --set mesh.x=2",
                                           "v2-32",
                                           "v3-32",
                                           "8t:4x2x2",
                                           "8i:16",
                                           "boardfly --set mesh.y=48 --set sizes.n=96"};
    for (int i = 0; i < TS_COUNT_OF(on_ranks); i++)
        assert_true(ts_get_flag(
            test_report(4, 0, "run jobs/matmul.yaml --set sizes.n=128 --topology %s", on_ranks[i]),
            "verified"));
}

static void a_missing_dtype_or_figure_is_an_error(void **state)
{
    (void)state;
    assert_contains(test_refusal("topology: v1\ntensors: {a: {shape: [8, 8], dtype: bf16}}\nsteps: "
                                 "[{op: matmul, inputs: [a, a], output: c}]"),
                    "int8");
    assert_contains(test_refusal("topology: {chip: v4, torus: {shape: [2]}}"), "interconnect");
}

static const json_t *product_on(const char *chip, int m, int k, int n, const char *dtype,
                                const char *more)
{
    return test_at(test_estimate("topology: %s\ntensors: {a: {shape: [%d, %d], dtype: %s}, b: "
                                 "{shape: [%d, %d], dtype: %s}}\n"
                                 "steps: [{op: matmul, inputs: [a, b], output: c%s}]",
                                 chip, m, k, dtype, k, n, dtype, more),
                   "steps.0");
}

static void textbook_rooflines(void **state)
{
    (void)state;
    assert_near(test_number(product_on("v5e:1x1", 4096, 4096, 4096, "bf16", ""), "ideal_intensity"),
                1365.3, 1e-4);
    for (int batch = 1; batch <= 512; batch *= 2) {
        const json_t *step = product_on("h100-1", batch, 4096, 4096, "bf16", "");
        assert_string_equal(test_text(step, "bound_by"), batch < 512 ? "memory" : "compute");
        assert_true(batch == 512 || (test_number(step, "ideal_time_us") >= 10 &&
                                     test_number(step, "ideal_time_us") <= 11.3));
    }
    const double written = 2.0 * 4096 * 4096;
    assert_near(
        test_number(product_on("v5e:1x1", 4096, 4096, 4096, "bf16", ", tile: 128"), "hbm_bytes") -
            written,
        4 * (test_number(product_on("v5e:1x1", 4096, 4096, 4096, "bf16", ", tile: 512"),
                         "hbm_bytes") -
             written),
        0);
    const json_t *first = product_on("v1", 1, 600, 600, "int8", "");
    assert_near(test_number(first, "hbm_bytes"), 9 * 256 * 256, 0);
    assert_near(test_number(first, "time_us"), 18, 0.06);
}

static double collective_us(const char *kind, const char *topology, const char *more)
{
    return test_number(
        test_report(0, 0, "collective %s --estimate --topology %s %s", kind, topology, more),
        "rows.0.time_us");
}

static void the_twist_gains_what_was_measured(void **state)
{
    (void)state;
    assert_near(collective_us("all_to_all", "v4:4x4x8", "--bytes 256M") /
                    collective_us("all_to_all", "v4:4x4x8:twisted", "--bytes 256M"),
                1.63, 0.1);
    assert_near(collective_us("all_to_all", "v4:4x8x8", "--bytes 256M") /
                    collective_us("all_to_all", "v4:4x8x8:twisted", "--bytes 256M"),
                1.31, 0.1);
}

enum {
    ID,
    TOPOLOGY,
    OP,
    AXES,
    SIZE,
    DTYPE,
    MEASURED,
    FIELD_COUNT
};

static double modelled_us(const char *const *row)
{
    if (strcmp(row[OP], "matmul") != 0)
        return collective_us(row[OP], row[TOPOLOGY],
                             TEXT("--bytes %s --axes $(echo %s | tr ' ' ,)", row[SIZE], row[AXES]));
    char *rest = TEXT("%s", row[SIZE]);
    const char *sides[4], *specs[3], *axes = *row[AXES] ? row[AXES] : "-- -- --";
    for (int i = 0; i < 4; i++)
        sides[i] = strsep(&rest, "x");
    for (int i = 0; i < 3; i++, axes += 3)
        specs[i] = TEXT("[~, %c, %c]", axes[0] == '-' ? '~' : 'x', axes[1] == '-' ? '~' : 'x');
    const ts_program *program;
    assert_ok(test_compile(test_arena(), TEXT("topology: %s", row[TOPOLOGY]), &program));
    return test_number(
        test_estimate("topology: %s\nmesh: {x: %d}\ntensors:\n  a: {shape: [%s, %s, %s], dtype: "
                      "%s, sharding: %s}\n"
                      "  b: {shape: [%s, %s, %s], dtype: %s, sharding: %s}\nsteps: [{op: matmul, "
                      "inputs: [a, b], output: c, dtype: %s, sharding: %s}]",
                      row[TOPOLOGY], program->machine->slice->chip_count, sides[0], sides[1],
                      sides[2], row[DTYPE], specs[0], sides[0], sides[2], sides[3], row[DTYPE],
                      specs[1], row[DTYPE], specs[2]),
        "time_us");
}

/* Prints the table of docs/accuracy.md, and holds that page to it. */
static void measured_tpu_times_are_matched(void **state)
{
    (void)state;
    char *rest = test_read(test_data("tpu-timings.csv"));
    const char *row[FIELD_COUNT];
    ts_text table = ts_text_in(test_arena());
    int count = 0, within_5 = 0, within_15 = 0;
    for (test_csv_row(&rest, row, FIELD_COUNT); test_csv_row(&rest, row, FIELD_COUNT); count++) {
        const double time_us = modelled_us(row), error = time_us / strtod(row[MEASURED], NULL) - 1;
        within_5 += fabs(error) <= 0.05;
        within_15 += fabs(error) <= 0.15;
        ts_append(&table, "| %s | %s | %s %s%s | %s | %.1f | %.1f | %+.1f%% |\n", row[ID],
                  row[TOPOLOGY], row[OP], *row[DTYPE] ? row[DTYPE] : "over ",
                  *row[DTYPE] ? "" : row[AXES], row[SIZE], strtod(row[MEASURED], NULL), time_us,
                  100 * error);
    }
    fputs(table.chars, stdout);
    assert_true(count > 10 && 2 * within_5 > count && 4 * within_15 >= 3 * count);
    assert_contains(test_read(TS_SOURCE_DIR "/docs/accuracy.md"), table.chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jax_placement_equals_create_device_mesh),
        cmocka_unit_test(published_shapes_and_totals),
        cmocka_unit_test(every_preset_and_wiring_gives_the_same_integers),
        cmocka_unit_test(a_missing_dtype_or_figure_is_an_error),
        cmocka_unit_test(textbook_rooflines),
        cmocka_unit_test(the_twist_gains_what_was_measured),
        cmocka_unit_test(measured_tpu_times_are_matched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
