/* What every test includes: cmocka, an arena, scratch files, and the built command. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/arena.h"
#include <stdbool.h>

/** Lives until the test program ends. */
ts_arena *test_arena(void);

/** For calls whose error only the two macros below read. */
ts_error *test_error(void);

/** Ends the test. Unlike cmocka's fail_msg, analysers know that it does not return. */
_Noreturn void test_fail(const char *file, int line, const char *format, ...) TS_PRINTF(3);

#define expect_that(condition, ...)                                                                \
    ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define assert_ok(call) expect_that((call) == TS_OK, "%s", test_error()->message)
#define assert_bad_input(call, words)                                                              \
    (expect_that((call) == TS_ERR_INPUT, "not refused"),                                           \
     assert_contains(test_error()->message, words))
#define assert_contains(text, words) test_contains(__FILE__, __LINE__, text, words)
#define assert_near(got, want, tolerance) test_near(__FILE__, __LINE__, got, want, tolerance)

void test_contains(const char *file, int line, const char *text, const char *words);

/** `tolerance` is relative to `want`. */
void test_near(const char *file, int line, double got, double want, double tolerance);

/** A path in a scratch folder that is removed at exit. */
const char *test_path(const char *name);

/** Writes a scratch file and gives its path. */
const char *test_write(const char *name, const char *text);
char *test_read(const char *path);

typedef struct test_process {
    int status;
    const char *out, *err;
} test_process;

/** Runs a shell command from the project's root, with a timeout, and with Open MPI kept on shared
 *  memory and loopback. */
test_process test_shell(const char *format, ...) TS_PRINTF(1);

/** Runs `tpuslice ARGUMENTS` likewise: under mpirun, or alone if `ranks` is 0. */
test_process test_tpuslice(int ranks, const char *format, ...) TS_PRINTF(2);

/** The same with --json; fails unless the exit status is `status`. */
json_t *test_report(int ranks, int status, const char *format, ...) TS_PRINTF(3);

/** The value at a dotted path such as "rows.0.time_us"; fails if there is none. */
json_t *test_at(const json_t *json, const char *path);
double test_number(const json_t *json, const char *path);
const char *test_text(const json_t *json, const char *path);

/** A seeded number in [0, bound). */
int32_t test_random(uint64_t *state, int32_t bound);
