/* The files in tests/data/npy were saved by NumPy and ml_dtypes. Each holds i % 15 - 7 at flat
 * index i of a 2x3x4 array. */
#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "support/testing.h"
#include "tensor/convert.h"
#include "tensor/npy.h"

static const char *sample(const char *name)
{
    return ts_format(test_arena(), TS_SOURCE_DIR "/tests/data/npy/%s", name);
}

static ts_status read_box(const char *path, const int64_t *start, const ts_array *box)
{
    ts_npy npy;
    TS_TRY(ts_npy_open(path, TS_NOWHERE, &npy, test_error()));
    return ts_npy_read(test_arena(), &npy, start, box, test_error());
}

static void expect_inner_box(const char *path, ts_dtype dtype)
{
    const ts_array box = ts_array_create(test_arena(), dtype, &(ts_shape){3, {2, 2, 3}});
    assert_ok(read_box(path, (int64_t[]){0, 1, 1}, &box));
    double values[12];
    ts_convert_to_f64(values, box.data, dtype, 12);
    for (int i = 0; i < 12; i++) {
        const int index = i / 6 * 12 + (i / 3 % 2 + 1) * 4 + i % 3 + 1;
        expect_that(values[i] == index % 15 - 7, "%s: %g at %d", path, values[i], index);
    }
}

static void every_way_of_saving_gives_the_same_values(void **state)
{
    (void)state;
    const char *const names[] = {
        "f32.npy",  "f64_fortran.npy", "f32_big_endian.npy", "f16.npy",
        "bf16.npy", "e5m2.npy",        "version3.npy",       "int64_big_endian_fortran.npy"};
    for (int i = 0; i < TS_COUNT_OF(names); i++) {
        expect_inner_box(sample(names[i]), TS_BF16);
        expect_inner_box(sample(names[i]), TS_INT8);
    }
    expect_inner_box(sample("e4m3.npy"), TS_F8E4M3);
    expect_inner_box(sample("int4.npy"), TS_INT4);
}

static void shards_written_apart_read_back_whole(void **state)
{
    (void)state;
    const ts_shape whole = {3, {2, 3, 4}};
    const ts_array half = ts_array_create(test_arena(), TS_BF16, &(ts_shape){3, {2, 3, 2}});
    const char *path = test_path("written.npy");
    ts_draft *draft;
    assert_ok(ts_draft_begin(test_arena(), path, &draft, test_error()));
    assert_ok(ts_npy_write_header(draft->descriptor, path, TS_BF16, &whole, test_error()));
    for (int64_t column = 2; column >= 0; column -= 2) {
        const int64_t start[] = {0, 0, column};
        assert_ok(read_box(sample("f32.npy"), start, &half));
        assert_ok(ts_npy_write(test_arena(), draft->descriptor, path, &whole, start, &half,
                               test_error()));
    }
    assert_ok(ts_draft_commit(draft, test_error()));
    expect_inner_box(path, TS_F32);
}

static void what_cannot_be_read_is_named(void **state)
{
    (void)state;
    const int64_t origin[3] = {0};
    const ts_array box = ts_array_create(test_arena(), TS_UINT8, &(ts_shape){3, {2, 3, 4}});
    assert_bad_input(read_box(sample("f32.npy"), origin, &box), "holds -7, which uint8 cannot");
    assert_bad_input(read_box(sample("e4m3.npy"), origin, &box), "does not say what its bytes are");
    assert_bad_input(read_box(sample("archive.npz"), origin, &box), ".npz");
    assert_bad_input(read_box(sample("complex.npy"), origin, &box),
                     "neither real numbers nor booleans");
    assert_bad_input(read_box(sample("absent.npy"), origin, &box), "No such file");
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    char *bytes;
    size_t length;
    assert_ok(ts_file_read(test_arena(), sample("bf16.npy"), 1000, TS_NOWHERE, &bytes, &length,
                           test_error()));
    const char *path = test_path("cut.npy");
    for (size_t kept = 0; kept < length; kept++) {
        assert_ok(ts_file_write(test_arena(), path, bytes, kept, test_error()));
        ts_npy npy;
        assert_bad_input(ts_npy_open(path, TS_NOWHERE, &npy, test_error()), "cut.npy");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_values),
        cmocka_unit_test(shards_written_apart_read_back_whole),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(every_truncation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
