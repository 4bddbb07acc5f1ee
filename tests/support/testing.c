#include "support/testing.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    LONGEST_COMMAND = 16384,
};

#define FORMAT_INTO(buffer, format)                                                                \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(buffer, sizeof(buffer), format, arguments);                                      \
        va_end(arguments);                                                                         \
    } while (0)

static ts_arena *arena;
static char *scratch_folder;

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void clean_up(void)
{
    if (scratch_folder)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    ts_arena_destroy(arena);
}

ts_arena *test_arena(void)
{
    if (!arena) {
        arena = ts_arena_create(NULL);
        atexit(clean_up);
    }
    return arena;
}

ts_error *test_error(void)
{
    static ts_error err;
    return &err;
}

void test_fail(const char *file, int line, const char *format, ...)
{
    char message[LONGEST_COMMAND];
    FORMAT_INTO(message, format);
    fprintf(stderr, "%s\n", message);
    _fail(file, line);
    abort();
}

void test_contains(const char *file, int line, const char *text, const char *words)
{
    if (!text || !strstr(text, words))
        test_fail(file, line, "'%s' is not in: %s", words, text ? text : "(null)");
}

void test_near(const char *file, int line, double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance * fabs(want)))
        test_fail(file, line, "%.10g is not within %g of %.10g", got, tolerance, want);
}

const char *test_path(const char *name)
{
    if (!scratch_folder)
        scratch_folder = mkdtemp(ts_format(test_arena(), "/tmp/tpuslice-test-XXXXXX"));
    expect_that(scratch_folder, "no scratch folder");
    return ts_format(arena, "%s/%s", scratch_folder, name);
}

const char *test_write(const char *name, const char *text)
{
    const char *path = test_path(name);
    assert_ok(ts_file_write(arena, path, text, strlen(text), test_error()));
    return path;
}

char *test_read(const char *path)
{
    char *text;
    size_t length;
    assert_ok(
        ts_file_read(test_arena(), path, INT32_MAX, TS_NOWHERE, &text, &length, test_error()));
    return text;
}

test_process test_shell(const char *format, ...)
{
    char command[LONGEST_COMMAND];
    FORMAT_INTO(command, format);
    const char *script = test_write("command.sh", command);
    const char *out = test_path("stdout"), *err = test_path("stderr");
    const int status = system(ts_format(
        arena,
        "cd '%s' && . tests/support/mpi_env.sh && timeout -k 5 200 sh %s </dev/null >%s 2>%s",
        TS_SOURCE_DIR, script, out, err));
    return (test_process){WEXITSTATUS(status), test_read(out), test_read(err)};
}

test_process test_tpuslice(int ranks, const char *format, ...)
{
    char words[LONGEST_COMMAND];
    FORMAT_INTO(words, format);
    if (ranks == 0)
        return test_shell("'%s/tpuslice' %s", TS_BINARY_DIR, words);
    /* Open MPI itself leaks. */
    return test_shell("ASAN_OPTIONS=detect_leaks=0 '%s' --oversubscribe -n %d '%s/tpuslice' %s",
                      TS_MPIEXEC, ranks, TS_BINARY_DIR, words);
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *test_report(int ranks, int status, const char *format, ...)
{
    char words[LONGEST_COMMAND];
    FORMAT_INTO(words, format);
    const test_process done = test_tpuslice(ranks, "%s --json", words);
    expect_that(done.status == status, "%s: exit %d, not %d\n%s", words, done.status, status,
                done.err);
    json_t *report = json_loads(done.out, 0, NULL);
    expect_that(report, "%s: not JSON: %s", words, done.out);
    ts_arena_defer(arena, release_json, report);
    return report;
}

json_t *test_at(const json_t *json, const char *path)
{
    const size_t length = strcspn(path, ".");
    const char *key = ts_substring(test_arena(), path, length);
    json_t *found = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10))
                                        : json_object_get(json, key);
    expect_that(found, "the report has no '%s'", path);
    return path[length] ? test_at(found, path + length + 1) : found;
}

double test_number(const json_t *json, const char *path)
{
    const json_t *found = test_at(json, path);
    expect_that(json_is_number(found), "'%s' is no number", path);
    return json_number_value(found);
}

const char *test_text(const json_t *json, const char *path)
{
    const char *text = json_string_value(test_at(json, path));
    expect_that(text, "'%s' is no string", path);
    return text;
}

int32_t test_random(uint64_t *state, int32_t bound)
{
    return (int32_t)(ts_next_random(state) % (uint64_t)bound);
}
