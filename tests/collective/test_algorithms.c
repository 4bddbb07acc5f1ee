#include "base/units.h"
#include "support/jobs.h"
#include <math.h>
#include <string.h>

static const char *const kinds[] = {"all_gather", "reduce_scatter", "all_reduce",
                                    "all_to_all", "broadcast",      "ppermute"};

typedef struct trial {
    ts_collective_kind kind;
    ts_mesh mesh;
    ts_axes axes;
    int32_t size, length, place; /* `place` is the root or the shift. */
    ts_reduction reduction;
} trial;

/* Element `at` of a position's result, from the rows of all positions' inputs. */
static double reference(const trial *t, const double *input, int32_t position, int32_t at)
{
    const int32_t own = ts_axes_index(&t->mesh, &t->axes, position), piece = t->length / t->size;
    double total = NAN;
    for (int32_t member = 0; member < t->size; member++) {
        const double *row =
            input + (ptrdiff_t)ts_axes_move(&t->mesh, &t->axes, position, member) * t->length;
        if (t->kind == TS_ALL_GATHER && member == at / t->length)
            return row[at % t->length];
        if (t->kind == TS_ALL_TO_ALL && member == at / piece)
            return row[own * piece + at % piece];
        if ((t->kind == TS_BROADCAST && member == t->place) ||
            (t->kind == TS_PPERMUTE && (member + t->place) % t->size == own))
            return row[at];
        if (!ts_kind_reduces(t->kind))
            continue;
        const double part = row[at + (t->kind == TS_REDUCE_SCATTER ? own * piece : 0)];
        total = member == 0                     ? part
                : t->reduction == TS_REDUCE_SUM ? total + part
                : t->reduction == TS_REDUCE_MAX ? fmax(total, part)
                                                : fmin(total, part);
    }
    return total;
}

static const char *random_job(uint64_t *seed, trial *t, const char **algorithm)
{
    *t = (trial){.kind = (ts_collective_kind)test_random(seed, TS_COUNT_OF(kinds)),
                 .mesh = {.axis_count = 3, .names = {"x", "y", "z"}}};
    const int first = test_random(seed, 3), count = 1 + test_random(seed, 3);
    for (int axis = 0; axis < 3; axis++) {
        t->mesh.sizes[axis] = 1 + test_random(seed, 5 - axis);
        if (axis < count)
            ts_axes_append(&t->axes, (first + axis) % 3);
    }
    t->size = ts_axes_size(&t->mesh, &t->axes);
    t->length = (1 + test_random(seed, 37)) *
                (t->kind == TS_REDUCE_SCATTER || t->kind == TS_ALL_TO_ALL ? t->size : 1);
    t->place = test_random(seed, t->size);
    t->reduction = (ts_reduction)test_random(seed, 3);
    const ts_name_list names = ts_algorithms_for(test_arena(), t->kind);
    *algorithm = names.items[test_random(seed, names.count)];
    const char *more = ts_kind_reduces(t->kind)
                           ? TEXT(", reduction: %s", ts_reduction_names[t->reduction])
                       : t->kind >= TS_BROADCAST
                           ? TEXT(", %s: %d", t->kind == TS_PPERMUTE ? "shift" : "root", t->place)
                           : "";
    const char *wiring = test_random(seed, 2) ? "torus" : "mesh";
    return TEXT("topology: %s:%dx%dx%d\n%s\ntensors: {a: {shape: [%d], dtype: int32, sharding: "
                "[[x, y, z]]}}\noutputs: [a, b]\n"
                "steps: [{op: shard_map, inputs: a, out_specs: {b: [[x, y, z]]}, steps: [{op: %s, "
                "inputs: a, output: b, axes: [%s], algorithm: %s%s}]}]",
                wiring, t->mesh.sizes[0], t->mesh.sizes[1], t->mesh.sizes[2],
                test_random(seed, 4) ? "" : "placement: {random: 5}",
                ts_mesh_size(&t->mesh) * t->length, kinds[t->kind],
                ts_axes_text(test_arena(), &t->mesh, &t->axes), *algorithm, more);
}

static void random_collectives_match_a_plain_reference(void **state)
{
    (void)state;
    uint64_t seed = 3;
    int ran = 0;
    for (int round = 0; round < test_rounds(400); round++) {
        trial t;
        const char *algorithm, *job = random_job(&seed, &t, &algorithm);
        const ts_program *program;
        if (test_compile(test_arena(), job, &program) != TS_OK) {
            assert_contains(test_error()->message, TEXT("%s cannot serve", algorithm));
            assert_contains(test_error()->message, "; use ");
            continue;
        }
        const json_t *report = test_run("%s", job);
        const test_values input = test_output("a"), want = test_output("b");
        const int32_t each = (int32_t)want.count / ts_mesh_size(&t.mesh);
        for (int32_t at = 0; at < want.count; at++)
            want.at[at] = reference(&t, input.at, at / each, at % each);
        test_expect_close(test_output("b"), want, 0, job);
        const int64_t bound_ps =
            ts_exchange_bound_ps(test_arena(), program->instructions.items->collective.exchange);
        expect_that(test_number(report, "time_us") >= ts_us_from_ps(bound_ps),
                    "under its bound: %s", job);
        ran++;
    }
    assert_true(ran > test_rounds(300));
}

static const json_t *row_on_ideal(const char *kind, const char *shape, const char *bytes,
                                  const char *algorithm)
{
    const char *topology = test_write("ideal.yaml", test_ideal_torus(shape, 45));
    return test_at(test_report(0, 0,
                               "collective %s --topology %s --bytes %s --algorithm %s --estimate",
                               kind, topology, bytes, algorithm),
                   "rows.0");
}

static void dimension_ring_equals_its_formula_plus_additions(void **state)
{
    (void)state;
    for (int side = 4; side <= 16; side *= 2) {
        const double bytes = 64 << 20, share = 1 - pow(side, -3);
        const double links_us = 6 * (side - 1) + 2 * bytes * share / 45e3;
        const json_t *row =
            row_on_ideal("all_reduce", TEXT("%dx%dx%d", side, side, side), "64M", "dimension_ring");
        assert_true(test_number(row, "time_us") > links_us);
        assert_near(test_number(row, "time_us"), links_us, 0.03);
        assert_near(test_number(row, "time_us"), test_number(row, "formula_us"), 1e-4);
    }
}

static void auto_picks_what_the_clock_finds_fastest(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "all_to_all --topology torus:4x4 --bytes 16M", "all_reduce --topology mesh:16 --bytes 16M",
        "all_reduce --topology v4-32 --bytes 1G", "broadcast --topology mesh:8x8 --bytes 1G",
        "broadcast --topology mesh:8x8 --bytes 256K"};
    for (int i = 0; i < TS_COUNT_OF(cases); i++) {
        const double chosen_us =
            test_number(test_report(0, 0, "collective %s --estimate", cases[i]), "rows.0.time_us");
        const json_t *rows = test_at(
            test_report(0, 0, "collective %s --estimate --algorithm all", cases[i]), "rows");
        for (size_t row = 0; row < json_array_size(rows); row++)
            expect_that(chosen_us <= 1.12 * test_number(json_array_get(rows, row), "time_us"),
                        "%s: row %zu is faster", cases[i], row);
    }
}

static void threads_may_share_one_lane(void **state)
{
    (void)state;
    for (int kind = 0; kind < TS_COUNT_OF(kinds); kind++) {
        const test_process done = test_shell("OMP_NUM_THREADS=7 '%s/tpuslice' collective %s "
                                             "--topology torus:2x%d --bytes 456789 --algorithm all",
                                             TS_BINARY_DIR, kinds[kind], 3 + kind % 2);
        expect_that(done.status == 0, "%s%s", done.out, done.err);
    }
}

static void auto_comes_near_the_bound(void **state)
{
    (void)state;
    static const char *const shapes[] = {"4x4x4", "8x8", "4x4x8", "4x8x12"};
    for (int shape = 0; shape < TS_COUNT_OF(shapes); shape++)
        for (int kind = 0; kind <= TS_ALL_TO_ALL; kind++) {
            const json_t *row = row_on_ideal(kinds[kind], shapes[shape], "1G", "auto");
            assert_near(test_number(row, "time_us"), test_number(row, "bound_us"),
                        shape < 2 && kind != TS_REDUCE_SCATTER ? 0.15 : 0.35);
            assert_near(test_number(row, "time_us"), test_number(row, "formula_us"), 0.12);
        }
}

static void sizes_need_not_divide_and_ranks_agree(void **state)
{
    (void)state;
    for (int kind = 0; kind < TS_COUNT_OF(kinds); kind++) {
        const json_t *rows =
            test_at(test_report(kind % 2 ? 0 : 6, 0,
                                "collective %s --topology torus:3x2 --bytes 1004 --algorithm all",
                                kinds[kind]),
                    "rows");
        assert_true(json_array_size(rows) > 0);
        for (size_t i = 0; i < json_array_size(rows); i++)
            assert_true(test_number(json_array_get(rows, i), "wrong") == 0);
    }
    assert_true(test_number(test_report(0, 0, "collective barrier --topology mesh:5x3"),
                            "rows.0.time_us") >= 6);
}

static void explain_follows_a_ring(void **state)
{
    (void)state;
    const json_t *report =
        test_report(0, 0, "collective all_gather --topology ring:4 --algorithm ring --explain");
    assert_int_equal(json_array_size(test_at(report, "explain.steps")), 4);
    assert_string_equal(ts_get_joined(test_arena(), report, "explain.steps.1.holdings.1", ""),
                        "1100");
    assert_string_equal(ts_get_joined(test_arena(), report, "explain.steps.2.holdings.1", ""),
                        "1101");
}

typedef enum flaw {
    SOUND,
    DOUBLED,
    MISPLACED,
    UNSENT
} flaw;
static flaw chosen_flaw;

static void all_pairs(ts_schedule *schedule)
{
    const int32_t own = ts_schedule_member(schedule), size = ts_schedule_size(schedule);
    const bool gathers = ts_schedule_kind(schedule) == TS_ALL_GATHER;
    for (int32_t distance = 1; distance < size; distance++) {
        const bool flawed = own == 1 && distance == 2;
        const int32_t to = ts_schedule_peer(schedule, distance),
                      from = ts_schedule_peer(schedule, -distance);
        const int32_t sent = (gathers ? own : to) ^ (flawed && chosen_flaw == MISPLACED);
        const ts_range into = ts_schedule_pieces(schedule, TS_BUFFER_DATA, gathers ? from : own, 1);
        const ts_range spare = {TS_BUFFER_SCRATCH, 0, into.count};
        if (!flawed || chosen_flaw != UNSENT)
            ts_schedule_send(schedule, to, ts_schedule_pieces(schedule, TS_BUFFER_DATA, sent, 1));
        ts_schedule_receive(schedule, from, gathers ? into : spare);
        for (int times = flawed && chosen_flaw == DOUBLED ? 2 : 1; times > 0 && !gathers; times--)
            ts_schedule_combine(schedule, spare, into);
    }
}

static int try_flawed(const char *kind, flaw planted)
{
    const ts_trial_options options = {.kind = kind, .topology = "ring:4", .bytes = "64K"};
    FILE *out = fopen(test_path("table"), "w");
    chosen_flaw = planted;
    const int status = ts_schedule_try("mine", all_pairs, &options, out, test_error());
    fclose(out);
    return status;
}

static void a_doubled_or_misplaced_chunk_is_caught(void **state)
{
    (void)state;
    assert_int_equal(try_flawed("reduce_scatter", SOUND), 0);
    assert_int_equal(try_flawed("all_gather", SOUND), 0);
    assert_int_equal(try_flawed("reduce_scatter", DOUBLED), TS_VERDICT_WRONG_VALUES);
    assert_int_equal(try_flawed("reduce_scatter", MISPLACED), TS_VERDICT_WRONG_VALUES);
    assert_int_equal(try_flawed("all_gather", MISPLACED), TS_VERDICT_WRONG_VALUES);
    assert_int_equal(try_flawed("all_gather", UNSENT), TS_ERR_INPUT);
}

static void the_examples_work(void **state)
{
    (void)state;
    const test_process star = test_shell("'%s/tests/example_star_all_reduce'", TS_BINARY_DIR);
    assert_int_equal(star.status, 0);
    assert_contains(star.out, "1.00 MiB  star");
    assert_contains(test_shell("'%s/tests/example_estimate' jobs/matmul.yaml", TS_BINARY_DIR).out,
                    "planner=best: ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_collectives_match_a_plain_reference),
        cmocka_unit_test(dimension_ring_equals_its_formula_plus_additions),
        cmocka_unit_test(auto_picks_what_the_clock_finds_fastest),
        cmocka_unit_test(threads_may_share_one_lane),
        cmocka_unit_test(auto_comes_near_the_bound),
        cmocka_unit_test(sizes_need_not_divide_and_ranks_agree),
        cmocka_unit_test(explain_follows_a_ring),
        cmocka_unit_test(a_doubled_or_misplaced_chunk_is_caught),
        cmocka_unit_test(the_examples_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
