/* Sharded products and reshards: their values, and the bytes that their plans move. */
#include "support/jobs.h"
#include <math.h>
#include <string.h>

static const char *const meshes[] = {
    "topology: torus:2x2\nmesh: {x: 2, y: 2, z: 1}", "topology: mesh:4x2\nmesh: {x: 4, y: 2, z: 1}",
    "topology: torus:2x2x2\nmesh: {x: 2, y: 2, z: 2}",
    "topology: torus:4x3\nmesh: {x: 2, y: 3, z: 2}\nplacement: {random: 3}"};
static const char one_chip[] = "topology: ring:1\nmesh: {x: 1, y: 1, z: 1}";

static const char *random_spec(uint64_t *seed, int rank)
{
    const char *entries[TS_MAX_RANK] = {"", "", "", ""};
    const int first = test_random(seed, 3), turn = 1 + test_random(seed, 2);
    for (int i = 0; i < 3; i++) {
        const int dim = test_random(seed, rank + 1);
        if (dim < rank)
            entries[dim] = TEXT("%s%c,", entries[dim], "xyz"[(first + i * turn) % 3]);
    }
    const char *spec = "[";
    for (int dim = 0; dim < rank; dim++)
        spec = TEXT("%s[%s],", spec, entries[dim]);
    return TEXT("%s]", spec);
}

/* Integer sums are exact, so every plan must give one chip's checksum. */
static void every_plan_gives_the_same_integers(void **state)
{
    (void)state;
    static const struct {
        const char *equation, *left, *right;
        int ranks[3];
    } forms[] = {{"ij,jk->ik", "[24, 48]", "[48, 72]", {2, 2, 2}},
                 {"bij,bkj->kbi", "[24, 24, 24]", "[24, 48, 24]", {3, 3, 3}},
                 {"bsd,bsf->df", "[24, 24, 24]", "[24, 24, 48]", {3, 3, 2}},
                 {"i,j->ji", "[24]", "[48]", {1, 1, 2}}};
    static const char *const algorithms[] = {"auto",
                                             "auto",
                                             "auto",
                                             "gather",
                                             "reduce_scatter",
                                             "collective_matmul",
                                             "collective_matmul",
                                             "summa",
                                             "cannon",
                                             "2.5d",
                                             "3d"};
    uint64_t seed = 1;
    int served[TS_COUNT_OF(algorithms)] = {0};
    for (int round = 0; round < test_rounds(330); round++) {
        const int f = test_random(&seed, TS_COUNT_OF(forms)), a = round % TS_COUNT_OF(algorithms);
        const char *specs[3];
        for (int i = 0; i < 3; i++)
            specs[i] = random_spec(&seed, forms[f].ranks[i]);
        const char *body =
            TEXT("tensors: {a: {shape: %s, dtype: int8, sharding: %s}, b: {shape: %s, dtype: int8, "
                 "sharding: %s}}\n"
                 "steps: [{op: einsum, equation: '%s', inputs: [a, b], output: c, sharding: %s",
                 forms[f].left, specs[0], forms[f].right, specs[1], forms[f].equation, specs[2]);
        const char *mesh = TEST_PICK(&seed, meshes);
        const char *job = TEXT("%s\nplanner: %s\n%s, algorithm: %s}]", mesh,
                               round % 2 ? "best" : "xla_like", body, algorithms[a]);
        const ts_program *program;
        if (test_compile(test_arena(), job, &program) != TS_OK) {
            assert_contains(test_error()->message, algorithms[a]);
            continue;
        }
        served[a]++;
        const char *want = test_checksum(test_run("%s\n%s}]", one_chip, body), "c");
        expect_that(strcmp(test_checksum(test_run("%s", job), "c"), want) == 0,
                    "wrong product in %s", job);
    }
    for (int a = 0; a < TS_COUNT_OF(algorithms); a++)
        expect_that(served[a] > 0, "%s never ran", algorithms[a]);
}

static void resharding_and_reshaping_keep_every_value(void **state)
{
    (void)state;
    static const char *const shapes[] = {"[576, 24]", "[24, 576]", "[2, 12, 576]", "[48, 3, 96]",
                                         "[13824]"};
    uint64_t seed = 2;
    for (int round = 0; round < test_rounds(150); round++) {
        const char *from = random_spec(&seed, 3), *to = random_spec(&seed, 3),
                   *mesh = TEST_PICK(&seed, meshes);
        const json_t *report =
            test_run("%s\nplanner: %s\ntensors: {a: {shape: [24, 24, 24], sharding: %s}}\n"
                     "steps: [{op: reshard, inputs: a, output: b, sharding: %s},\n"
                     "  {op: reshape, inputs: a, output: c, shape: %s}]\noutputs: [a, b, c]",
                     mesh, round % 2 ? "best" : "xla_like", from, to, TEST_PICK(&seed, shapes));
        assert_string_equal(test_checksum(report, "a"), test_checksum(report, "b"));
        assert_string_equal(test_checksum(report, "a"), test_checksum(report, "c"));
    }
}

static void einsum_follows_numpy(void **state)
{
    (void)state;
    static const char job[] =
        "topology: ring:1\ntensors: {a: {shape: %s, dtype: int8}, b: {shape: %s, dtype: int8}}\n"
        "steps: [{op: %s, inputs: [a, b], output: c}]\noutputs: [a, b, c]";
    static const char *const spellings[][3] = {
        {"[2, 3, 5]", "[5, 4]", "matmul"},
        {"[2, 3, 5]", "[1, 5, 4]", "matmul"},
        {"[2, 3, 5]", "[5, 4]", "einsum, equation: '...j, jk'"},
        {"[6, 5]", "[5, 4, 1]", "einsum, equation: 'ij,jkz->ik'"}};
    for (int i = 0; i < TS_COUNT_OF(spellings); i++) {
        test_run(job, spellings[i][0], spellings[i][1], spellings[i][2]);
        const test_values a = test_output("a"), b = test_output("b");
        double want[24] = {0};
        for (int at = 0; at < 24 * 5; at++)
            want[at / 5] += a.at[at / 20 * 5 + at % 5] * b.at[at % 5 * 4 + at / 5 % 4];
        test_expect_close(test_output("c"), (test_values){24, want}, 0, spellings[i][2]);
    }
}

static const char *case_job(const json_t *one, const char *planner)
{
    ts_text sides = ts_text_in(test_arena());
    const char *name;
    json_t *size;
    json_object_foreach(test_at(one, "mesh"), name, size)
        ts_append(&sides, "%s%d", sides.length ? "x" : "", (int)json_integer_value(size));
    static const char *const paths[] = {"mesh",     "shapes.A", "specs.A",
                                        "shapes.B", "specs.B",  "specs.C"};
    const char *parts[TS_COUNT_OF(paths)];
    for (int i = 0; i < TS_COUNT_OF(paths); i++)
        parts[i] = ts_json_text(test_arena(), test_at(one, paths[i]), 0);
    return TEXT("topology: %s\nplanner: %s\nmesh: %s\ntensors: {a: {shape: %s, sharding: %s}, b: "
                "{shape: %s, sharding: %s}}\n"
                "steps: [{op: einsum, inputs: [a, b], output: c, sharding: %s, equation: '%s'}]",
                test_ideal_torus(sides.chars, 0.001), planner, parts[0], parts[1], parts[2],
                parts[3], parts[4], parts[5], test_text(one, "einsum"));
}

static double planned_bytes(const json_t *one, const char *planner)
{
    ts_arena *arena = ts_arena_create(test_arena());
    const ts_program *program;
    ts_timing timing;
    assert_ok(test_compile(arena, case_job(one, planner), &program));
    assert_ok(ts_clock_run(arena, program, NULL, &timing, test_error()));
    ts_arena_destroy(arena);
    return (double)timing.max_received_bytes;
}

static void the_default_follows_xla_and_best_beats_it(void **state)
{
    (void)state;
    const json_t *cases = test_at(test_json_data("sharding-cases.json"), "cases");
    double near = 0, compared = 0, logs = 0, moved = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i);
        const double theirs = test_number(one, "xla_bytes"), best = planned_bytes(one, "best");
        if (!ts_get_flag(one, "xla_gave_up")) {
            compared++;
            near += fabs(planned_bytes(one, "xla_like") - theirs) <= 0.1 * theirs;
        }
        assert_true(theirs > 0 || best == 0);
        logs += best > 0 ? log(best / theirs) : 0;
        moved += best > 0;
    }
    print_message("xla_like is within 10%% on %.0f of %.0f; best moves %.2f of XLA's bytes\n", near,
                  compared, exp(logs / moved));
    assert_true(near >= 0.7 * compared);
    assert_true(exp(logs / moved) <= 0.6);
}

static void what_jax_refuses_is_refused(void **state)
{
    (void)state;
    const json_t *cases = test_at(test_json_data("sharding-cases.json"), "invalid");
    assert_true(json_array_size(cases) > 0);
    for (size_t i = 0; i < json_array_size(cases); i++)
        assert_contains(test_refusal("%s", case_job(json_array_get(cases, i), "xla_like")),
                        "job.yaml:");
}

static void overlap_hides_a_ring_unless_it_is_turned_off(void **state)
{
    (void)state;
    static const char job[] =
        "estimate jobs/products/collective_matmul.yaml --set sizes.n=16384 %s";
    const json_t *ring = test_report(0, 0, job, "");
    const json_t *gather = test_report(0, 0, job, "--set steps.0.algorithm=gather");
    const json_t *serial = test_report(
        0, 0, job, "--set topology.interconnect.comm_params.enable_compute_comm_overlap=false");
    assert_true(test_number(ring, "hidden_communication_us") >
                0.5 * test_number(gather, "compute_us"));
    assert_true(test_number(gather, "hidden_communication_us") == 0 &&
                test_number(serial, "hidden_communication_us") == 0);
    assert_near(test_number(ring, "compute_us") + test_number(ring, "exposed_communication_us"),
                test_number(ring, "time_us"), 1e-9);
    assert_true(test_number(serial, "time_us") > test_number(ring, "time_us"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_gives_the_same_integers),
        cmocka_unit_test(resharding_and_reshaping_keep_every_value),
        cmocka_unit_test(einsum_follows_numpy),
        cmocka_unit_test(the_default_follows_xla_and_best_beats_it),
        cmocka_unit_test(what_jax_refuses_is_refused),
        cmocka_unit_test(overlap_hides_a_ring_unless_it_is_turned_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
