/* Files as people save them, mistakes, limits, and garbage. */
#include "base/file.h"
#include "support/jobs.h"
#include <string.h>

static const char clean[] = "topology: v5e:2x2\nmesh: {y: 2, n: 2}\ntensors:\n  a: {shape: [16, "
                            "16], dtype: bf16, sharding: [y, null]}\n"
                            "  b: {shape: [16, 16], dtype: bf16, sharding: [null, n]}\nsteps:\n- "
                            "{op: matmul, inputs: [a, b], output: c, sharding: [y, n]}\n";

static const char *replaced(const char *old, const char *new)
{
    const char *at = strstr(clean, old);
    expect_that(at, "no '%s' in the job", old);
    return TEXT("%.*s%s%s", (int)(at - clean), clean, new, at + strlen(old));
}

static void other_spellings_give_the_clean_result(void **state)
{
    (void)state;
    static const char *const edits[][2] = {
        {"topology", "\xef\xbb\xbftopology"},
        {"v5e:2x2", "V5LITEPOD-4"},
        {"{y: 2, n: 2}", "[{y: -1}, {n: 2}]"},
        {"bf16", "bfloat16"},
        {"bf16", "BF16"},
        {"y, null", "y, None"},
        {"[y, null]", "[y]"},
        {"[y, null]", "y"},
        {"[y, null]", "[[y], ~]"},
        {"[16, 16]", "16x16"},
        {"[16, 16]", "[8*n, \"16\"]"},
        {"matmul", "MatMul"},
        {"steps:", "# \xe6\xa8\xa1\n\nsteps:   "},
        {"{shape: [16, 16], dtype: bf16, sharding: [y, null]}\n  b: {shape: [16, 16], dtype: bf16,",
         "&a {shape: [16, 16], dtype: bf16, sharding: [y]}\n  b: {<<: *a,"}};
    static const char *const filters[] = {"sed 's/$/\\r/'", "iconv -t UTF-16", "tr '\\n' '\\r'"};
    const char *want = test_checksum(test_run("%s", clean), "c");
    for (int i = 0; i < TS_COUNT_OF(edits); i++)
        assert_string_equal(test_checksum(test_run("%s", replaced(edits[i][0], edits[i][1])), "c"),
                            want);
    for (int i = 0; i < TS_COUNT_OF(filters); i++) {
        test_shell("%s <%s >'%s'", filters[i], test_write("clean.yaml", clean),
                   test_path("my job.yaml"));
        assert_string_equal(
            test_checksum(test_report(0, 0, "run '%s'", test_path("my job.yaml")), "c"), want);
    }
}

static void mistakes_name_their_place_and_remedy(void **state)
{
    (void)state;
    static const char *const edits[][3] = {
        {"steps:", "step:", ":6:1: error: "},
        {"topology: ", "topology:\xc2\xa0", "no-break spaces"},
        {"topology", "```yaml\ntopology", "Markdown"},
        {"sharding: [y, n]", "shardng: [y, n]", "did you mean 'sharding'"},
        {"matmul", "matmull", "did you mean 'matmul'"},
        {"v5e:2x2", "v5e-5", "v5e-4"},
        {"n: 2", "n: 3", "mesh"},
        {"[a, b]", "[a, q]", "no tensor is named 'q'"},
        {"[a, b]", "[a]", "takes 2 `inputs`"},
        {"[16, 16]", "[15, 16]", "make it 14 or 16"},
        {"[16, 16]", "[16, 8]", "sizes 8 and 16"},
        {"[16, 16]", "[16, d]", "'d' in a side of the shape"},
        {"[16, 16]", "[4294967296, 4294967296]", "2^50"},
        {"[16, 16]", "[1, 1, 1, 1, 1, 1, 1, 1, 1]", "at most 8"},
        {"[y, n]}", "[y, y]}", "used twice"},
        {"steps:", "mesh: {}\nsteps:", "mesh"},
        {"dtype: bf16", "dtype: int8, fill: 300", "cannot hold"},
        {"dtype: bf16", "file: none.npy", "none.npy"},
        {"matmul", "all_reduce", "sharding"},
        {"steps:", "sizes: {d: 2*d}\nprefetch: d\nsteps:", "defined by itself"},
        {"- {op",
         "- {op: repeat, times: 99999, steps: [{op: repeat, times: 99999, steps: []}]}\n- {op",
         "fewer rounds"},
        {"[y, n]}", "[y, n], only: {y: 0}}\noutputs: [c]", "skipped the step"},
        {"v5e:2x2", "torus:300x300", "65536"}};
    for (int i = 0; i < TS_COUNT_OF(edits); i++) {
        const char *message = test_refusal("%s", replaced(edits[i][0], edits[i][1]));
        assert_contains(message, "job.yaml:");
        assert_contains(message, edits[i][2]);
    }
}

static void nesting_and_alias_bombs_are_refused(void **state)
{
    (void)state;
    ts_text nested = ts_text_in(test_arena()), bomb = ts_text_in(test_arena());
    ts_append(&bomb, "a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++) {
        ts_append(&nested, "[[[[[[[[[[");
        ts_append(&bomb, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    }
    assert_contains(test_refusal("%s", nested.chars), "nest");
    assert_contains(test_refusal("%s", bomb.chars), "alias");
}

static void garbled_jobs_and_topologies_are_refused_or_run(void **state)
{
    (void)state;
    char *rest = TEXT(
        "%s", test_shell("ls jobs/*.yaml jobs/*/*.yaml topologies/*.yaml | grep -v llama").out);
    uint64_t seed = 8;
    int count = 0, refused = 0;
    for (const char *path; (path = strsep(&rest, "\n")) && *path;) {
        const char *text = test_shell("sed 's/ *#.*//' %s", path).out;
        for (int round = 0; round < test_rounds(12); round++, count++) {
            const char *garbled = test_garble(&seed, text);
            if (*path == 't')
                garbled =
                    TEXT("topology: %s\nmesh: {x: -1}\ntensors: {a: {shape: [devices, 8], dtype: "
                         "int8, sharding: x}}\n"
                         "steps: [{op: einsum, equation: 'ki,kj->ij', inputs: [a, a], output: c}]",
                         test_write("slice.yaml", garbled));
            refused += !test_survives(garbled);
        }
    }
    assert_true(refused > count / 4 && refused < count);
}

static void garbled_npy_files_are_refused_or_read(void **state)
{
    (void)state;
    uint64_t seed = 9;
    int refused = 0;
    for (int round = 0; round < test_rounds(300); round++) {
        char bytes[400] = "\x93NUMPY\1\0\166";
        snprintf(
            bytes + 10, 118, "%-117s",
            test_garble(&seed, "{'descr': '<f4', 'fortran_order': False, 'shape': (4, 2, 8), }"));
        bytes[127] = '\n';
        if (round % 8 == 0)
            bytes[test_random(&seed, 10)] = (char)test_random(&seed, 4);
        assert_ok(ts_file_write(test_arena(), test_path("w.npy"), bytes,
                                round % 5 ? 384 : (size_t)test_random(&seed, 400), test_error()));
        refused += !test_survives(
            "topology: ring:2\ntensors: {w: {file: w.npy, sharding: [x]}}\noutputs: [w]");
    }
    assert_true(refused > test_rounds(100) && refused < test_rounds(300));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_spellings_give_the_clean_result),
        cmocka_unit_test(mistakes_name_their_place_and_remedy),
        cmocka_unit_test(nesting_and_alias_bombs_are_refused),
        cmocka_unit_test(garbled_jobs_and_topologies_are_refused_or_run),
        cmocka_unit_test(garbled_npy_files_are_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
