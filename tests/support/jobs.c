#include "support/jobs.h"
#include "api/perform.h"
#include "tensor/convert.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FORMATTED(text, format)                                                                    \
    ts_text text = ts_text_in(test_arena());                                                       \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    ts_append_list(&(text), format, arguments);                                                    \
    va_end(arguments)

static ts_status perform(const char *text, bool runs, json_t **report)
{
    ts_arena *arena = ts_arena_create(test_arena());
    ts_world *world = NULL;
    ts_verdict verdict;
    const ts_job_order order = {.path = test_path("job.yaml"),
                                .run = {.output_dir = test_path("out"), .verify = true}};
    FILE *file = fopen(order.path, "w");
    expect_that(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write the job");
    if (runs)
        assert_ok(ts_world_open(arena, &world, test_error()));
    *report = ts_json_root(test_arena());
    const ts_status status = ts_job_perform(arena, world, &order, *report, &verdict, test_error());
    ts_arena_destroy(arena);
    return status;
}

json_t *test_estimate(const char *format, ...)
{
    FORMATTED(text, format);
    json_t *report;
    expect_that(perform(text.chars, false, &report) == TS_OK, "%s\nin %s", test_error()->message,
                text.chars);
    return report;
}

json_t *test_run(const char *format, ...)
{
    FORMATTED(text, format);
    json_t *report;
    expect_that(perform(text.chars, true, &report) == TS_OK, "%s\nin %s", test_error()->message,
                text.chars);
    expect_that(!ts_get(report, "mismatch"), "wrong values in %s of %s",
                ts_get_text(report, "mismatch.step"), text.chars);
    return report;
}

const char *test_refusal(const char *format, ...)
{
    FORMATTED(text, format);
    json_t *report;
    expect_that(perform(text.chars, true, &report) == TS_ERR_INPUT, "not refused: %s", text.chars);
    return test_error()->message;
}

ts_status test_compile(ts_arena *arena, const char *text, const ts_program **program)
{
    const ts_node *document;
    ts_job *job = TS_NEW(arena, ts_job);
    TS_TRY(
        ts_yaml_parse(arena, text, strlen(text), test_path("job.yaml"), &document, test_error()));
    TS_TRY(ts_job_read(arena, document, job, test_error()));
    return ts_job_compile(arena, job, program, test_error());
}

test_values test_read_npy(const char *path)
{
    ts_npy npy;
    assert_ok(ts_npy_open(path, TS_NOWHERE, &npy, test_error()));
    const ts_array array = ts_array_create(test_arena(), npy.dtype, &npy.shape);
    assert_ok(ts_npy_read(test_arena(), &npy, (int64_t[TS_MAX_RANK]){0}, &array, test_error()));
    test_values values = {ts_shape_elements(&npy.shape), NULL};
    values.at = TS_NEW_ARRAY(test_arena(), double, values.count);
    ts_convert_to_f64(values.at, array.data, array.dtype, values.count);
    return values;
}

test_values test_output(const char *name)
{
    return test_read_npy(test_path(TEXT("out/%s.npy", name)));
}

const char *test_checksum(const json_t *report, const char *name)
{
    return test_text(json_object_get(test_at(report, "outputs"), name), "checksum");
}

void test_expect_close(test_values got, test_values want, double tolerance, const char *what)
{
    expect_that(got.count == want.count, "%s: %d values, not %d", what, (int)got.count,
                (int)want.count);
    for (int64_t i = 0; i < got.count; i++)
        expect_that(fabs(got.at[i] - want.at[i]) <= tolerance * (1 + fabs(want.at[i])),
                    "%s: element %d is %.9g, not %.9g", what, (int)i, got.at[i], want.at[i]);
}

const char *test_ideal_torus(const char *shape, double gb_s)
{
    const char *link = TEXT("{bandwidth_gbps: %g, latency_us: 1}", gb_s);
    return TEXT("{base: v5p, torus: {shape: %s, wrap: true}, interconnect: {links: {c2c: %s, b2b: "
                "%s, r2r: %s}, "
                "comm_params: {network_efficiency: 1, sync_latency_us: 0}}}",
                shape, link, link, link);
}

const char *test_data(const char *name)
{
    return TEXT("%s/tests/data/%s", TS_SOURCE_DIR, name);
}

json_t *test_json_data(const char *name)
{
    return ts_put(ts_json_root(test_arena()), "data", json_load_file(test_data(name), 0, NULL));
}

bool test_csv_row(char **rest, const char **fields, int count)
{
    char *line = strsep(rest, "\n");
    for (int i = 0; i < count; i++)
        fields[i] = strsep(&line, ",");
    return fields[count - 1] != NULL;
}

int test_rounds(int usual)
{
    const char *scale = getenv("TPUSLICE_TEST_SCALE");
    return usual * (scale ? (int)strtol(scale, NULL, 10) : 1);
}

char *test_garble(uint64_t *seed, const char *text)
{
    static const char marks[] = "{}[](),:=-*&!|'\" \n\t\xff";
    char *copy = TEXT("%s", text);
    for (int changes = 1 + test_random(seed, 2); changes > 0 && *copy; changes--) {
        const int32_t length = (int32_t)strlen(copy), at = test_random(seed, length),
                      kind = test_random(seed, 12);
        char *digit = strpbrk(copy + at, "0123456789");
        if (kind == 0)
            copy[at] = '\0';
        else if (kind <= 2)
            copy[at] = marks[test_random(seed, sizeof marks - 1)];
        else if (kind <= 4)
            copy = TEXT("%.*s%.*s%s", at, copy, test_random(seed, 2) * 9,
                        copy + test_random(seed, length), copy + ts_min(length, at + kind));
        else if (kind == 5 && digit)
            copy = TEXT("%.*s%.*s%s", (int)(digit - copy), copy, 1 + test_random(seed, 20),
                        "92233720368547758079", digit);
        else if (digit)
            *digit = (char)('0' + test_random(seed, 10));
    }
    return copy;
}

bool test_survives(const char *job)
{
    ts_arena *arena = ts_arena_create(test_arena());
    const ts_program *program;
    json_t *report;
    ts_status status = test_compile(arena, job, &program);
    if (status == TS_OK && ts_program_events(program) < 1e5) {
        double work = 0;
        for (int32_t i = 0; i < program->values.count; i++)
            work += (double)ts_shape_elements(&program->values.items[i].shape) *
                    program->machine->device_count;
        status = perform(job, work < 4e6, &report);
    }
    ts_arena_destroy(arena);
    expect_that(status == TS_OK ||
                    (status == TS_ERR_INPUT && strstr(test_error()->message, "error: ")),
                "%s", test_error()->message);
    return status == TS_OK;
}
