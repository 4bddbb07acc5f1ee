#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "support/testing.h"
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void sizes_stick_instead_of_overflowing(void **state)
{
    (void)state;
    assert_true(ts_multiply_capped(INT64_C(1) << 40, INT64_C(1) << 40) == INT64_MAX);
    assert_true(ts_add_capped(INT64_MAX, 1) == INT64_MAX);
    assert_true(ts_round_up(INT64_MAX - 3, 128) == INT64_MAX);
    assert_true(ts_ps_from_seconds(1e30) == TS_MAX_PS);
    assert_int_equal(ts_wrap(-9, 4), 3);
}

static void figures_carry_readable_units(void **state)
{
    (void)state;
    assert_string_equal(ts_bytes_label(3 << 19).text, "1.50 MiB");
    assert_string_equal(ts_time_label(12300000).text, "12.3 us");
    assert_string_equal(ts_rate_label(45e9).text, "45.0 GB/s");
}

static void a_near_name_is_suggested(void **state)
{
    (void)state;
    const char *const keys[] = {"shape", "sharding", "dtype"};
    assert_contains(ts_suggest(test_arena(), "shardng", keys, 3), "did you mean 'sharding'?");
    assert_contains(ts_suggest(test_arena(), "colour", keys, 3), "shape, sharding or dtype");
}

static void a_map_finds_what_it_was_given(void **state)
{
    (void)state;
    ts_map *map = ts_map_create(test_arena());
    for (int64_t key = 0; key < 5000; key += 2)
        *ts_map_slot(map, &key, sizeof key) = key / 2;
    for (int64_t key = 0; key < 5000; key++)
        assert_int_equal(ts_map_find(map, &key, sizeof key), key % 2 ? -1 : key / 2);
}

static void ask_too_much(void *context, int64_t index, int thread)
{
    ts_arena **arenas = context;
    ts_alloc(arenas[thread], index == 5 ? INT64_MAX : 1, 16);
}

static ts_status fail_on_a_thread(void *context, ts_error *err)
{
    (void)err;
    ts_parallel_for(2, 8, ask_too_much, context);
    return TS_OK;
}

static void a_failed_allocation_on_any_thread_is_an_error(void **state)
{
    (void)state;
    ts_arena *arenas[] = {ts_arena_create(test_arena()), ts_arena_create(test_arena())};
    assert_int_equal(ts_guarded(fail_on_a_thread, arenas, test_error()), TS_ERR_HOST);
    assert_contains(test_error()->message, "memory");
}

static void a_draft_that_is_dropped_leaves_the_earlier_file(void **state)
{
    (void)state;
    const char *path = test_write("kept.txt", "earlier");
    ts_arena *arena = ts_arena_create(test_arena());
    ts_draft *draft;
    assert_ok(ts_draft_begin(arena, path, &draft, test_error()));
    assert_ok(ts_write_at(draft->descriptor, "later", 5, 0, path, test_error()));
    const char *draft_path = ts_format(test_arena(), "%s", draft->draft_path);
    ts_arena_destroy(arena);
    assert_string_equal(test_read(path), "earlier");
    assert_int_not_equal(access(draft_path, F_OK), 0);
}

static void a_replaced_file_keeps_its_links_and_permissions(void **state)
{
    (void)state;
    const char *path = test_write("private.txt", "earlier"), *link = test_path("link.txt");
    assert_int_equal(chmod(path, 0600), 0);
    assert_int_equal(symlink(path, link), 0);
    assert_ok(ts_file_write(test_arena(), link, "later", 5, test_error()));
    struct stat written;
    assert_int_equal(stat(path, &written), 0);
    assert_int_equal(written.st_mode & 0777, 0600);
    assert_string_equal(test_read(path), "later");
}

static void an_endless_file_is_refused_at_the_limit(void **state)
{
    (void)state;
    char *bytes;
    size_t length;
    assert_bad_input(
        ts_file_read(test_arena(), "/dev/zero", 1 << 20, TS_NOWHERE, &bytes, &length, test_error()),
        "over the limit of 1.00 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_stick_instead_of_overflowing),
        cmocka_unit_test(figures_carry_readable_units),
        cmocka_unit_test(a_near_name_is_suggested),
        cmocka_unit_test(a_map_finds_what_it_was_given),
        cmocka_unit_test(a_failed_allocation_on_any_thread_is_an_error),
        cmocka_unit_test(a_draft_that_is_dropped_leaves_the_earlier_file),
        cmocka_unit_test(a_replaced_file_keeps_its_links_and_permissions),
        cmocka_unit_test(an_endless_file_is_refused_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
