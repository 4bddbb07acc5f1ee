#include "support/jobs.h"
#include <string.h>

static const char *const programs[] = {"matmul", "ring_matmul", "moe_all_to_all", "conv_layer",
                                       "fsdp_train_step"};

static const char *program_job(const char *name, const json_t *meta, const char *hlo_path)
{
    ts_arena *arena = test_arena();
    ts_text mesh = ts_text_in(arena), tensors = ts_text_in(arena), inputs = ts_text_in(arena),
            specs = ts_text_in(arena), outputs = ts_text_in(arena);
    for (size_t i = 0; i < json_array_size(test_at(meta, "mesh.names")); i++)
        ts_append(&mesh, "%s: %g,", test_text(meta, TEXT("mesh.names.%zu", i)),
                  test_number(meta, TEXT("mesh.sizes.%zu", i)));
    size_t i;
    json_t *each;
    json_array_foreach(test_at(meta, "inputs"), i, each)
    {
        ts_append(&tensors, "%s: {file: '%s', sharding: %s},", test_text(each, "name"),
                  test_data(TEXT("programs/%s/%s", name, test_text(each, "file"))),
                  ts_json_text(arena, test_at(each, "spec"), 0));
        ts_append(&inputs, "%s,", test_text(each, "name"));
    }
    json_array_foreach(test_at(meta, "outputs"), i, each)
    {
        ts_append(&specs, "%s: %s,", test_text(each, "name"),
                  ts_json_text(arena, test_at(each, "spec"), 0));
        ts_append(&outputs, "%s,", test_text(each, "name"));
    }
    return TEXT("topology: v5e-%d\nmesh: {%s}\nprecision: highest\ntensors: {%s}\noutputs: [%s]\n"
                "steps: [{op: hlo, file: '%s', inputs: [%s], out_specs: {%s}}]",
                (int)(ts_get_integer(meta, "mesh.sizes.0") *
                      ts_max(1, ts_get_integer(meta, "mesh.sizes.1"))),
                mesh.chars, tensors.chars, outputs.chars, hlo_path, inputs.chars, specs.chars);
}

static void programs_equal_jax_in_both_forms(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * TS_COUNT_OF(programs); i++) {
        const char *name = programs[i / 2];
        const json_t *meta = test_json_data(TEXT("programs/%s/meta.json", name));
        const char *job = program_job(
            name, meta, test_data(TEXT("programs/%s/%s.hlo", name, i % 2 ? "spmd" : "compiled")));
        test_report(i % 4 == 1 ? 4 : 0, 0, "run %s --output-dir %s",
                    test_write("program.yaml", job), test_path("out"));
        for (size_t k = 0; k < json_array_size(test_at(meta, "outputs")); k++) {
            const json_t *output = json_array_get(test_at(meta, "outputs"), k);
            test_expect_close(
                test_output(test_text(output, "name")),
                test_read_npy(test_data(TEXT("programs/%s/%s", name, test_text(output, "file")))),
                1e-4, name);
        }
    }
}

/* Device p starts with the number p, and `body` ends in a root of one f32. */
static const char *small_job(const char *body, const char *more)
{
    test_write("small.hlo", TEXT("HloModule m, num_partitions=8\nsum {\n a = f32[] parameter(0)\n "
                                 "b = f32[] parameter(1)\n ROOT c = f32[] add(a, b)\n}\n"
                                 "ENTRY main {\n id = u32[] partition-id()\n f = f32[] "
                                 "convert(id)\n p = f32[1] reshape(f)\n %s\n}\n",
                                 body));
    return TEXT("topology: ring:8\nsteps: [{op: hlo, file: small.hlo, out_specs: {y: [x]}%s}]",
                more);
}

static void every_spelling_of_groups_means_the_same(void **state)
{
    (void)state;
    static const char *const spellings[] = {"{{0,2,4,6},{1,3,5,7}}",
                                            "[2,4]<=[4,2]T(1,0)",
                                            "mesh['a'=4,'b'=2] {'a'}",
                                            "mesh['a'=8] {'a':(1)4}",
                                            "mesh['a'=2,'b'=4], device_ids=([4,2]T(1,0)) {'b'}",
                                            "mesh['a'=2,'b'=2,'c'=2] {'a','b'}"};
    for (int i = 0; i < TS_COUNT_OF(spellings); i++) {
        test_run("%s", small_job(TEXT("g = f32[4] all-gather(p), dimensions={0}, "
                                      "replica_groups=%s\n ROOT r = f32[1] slice(g), slice={[1:2]}",
                                      spellings[i]),
                                 ""));
        test_expect_close(test_output("y"), (test_values){8, (double[]){2, 3, 2, 3, 2, 3, 2, 3}}, 0,
                          spellings[i]);
    }
}

static void asynchronous_pairs(void **state)
{
    (void)state;
    test_run("%s", small_job("s = f32[1] all-reduce-start(p), replica_groups=[4,2]<=[8], "
                             "to_apply=sum\n d = f32[1] all-reduce-done(s)\n"
                             " t = (f32[1], f32[1], u32[], u32[]) collective-permute-start(d), "
                             "source_target_pairs={{7,0},{2,2}}\n"
                             " e = f32[1] collective-permute-done(t)\n c = (f32[1], f32[1], u32[]) "
                             "copy-start(e)\n ROOT r = f32[1] copy-done(c)",
                             ""));
    test_expect_close(test_output("y"), (test_values){8, (double[]){13, 0, 5, 0, 0, 0, 0, 0}}, 0,
                      "y");
}

static void what_is_not_supported_is_named_and_a_kernel_can_be_costed(void **state)
{
    (void)state;
    static const char kernel[] =
        "ROOT r = f32[1] custom-call(p), custom_call_target=\"tpu_custom_call\", "
        "metadata={op_name=\"jit(f)/flash\"}";
    assert_contains(test_refusal("%s", small_job("ROOT r = f32[1] cholesky(p)", "")),
                    "small.hlo:11:2: error: cholesky 'r' is not supported");
    assert_contains(test_refusal("%s", small_job(kernel, "")), "custom_calls: {tpu_custom_call:");
    const char *costed =
        small_job(kernel, ", custom_calls: {tpu_custom_call: {flops: 1e12, bytes: 1M}}");
    const json_t *report = test_estimate("%s", costed);
    assert_string_equal(test_text(report, "steps.0.name"), "jit(f)/flash");
    assert_near(test_number(report, "steps.0.flops"), 1e12, 0);
    assert_contains(test_refusal("%s", costed), "estimate");
}

/* Whatever is accepted is run too, so that sanitizers see any shape that was wrongly let through.
 */
static void garbled_text_is_refused_or_runs(void **state)
{
    (void)state;
    uint64_t seed = 7;
    int refused = 0;
    for (int round = 0; round < test_rounds(600); round++) {
        const char *name = TEST_PICK(&seed, programs);
        const char *text =
            test_garble(&seed, test_read(test_data(TEXT("programs/%s/%s.hlo", name,
                                                        round % 2 ? "spmd" : "compiled"))));
        const char *job = program_job(name, test_json_data(TEXT("programs/%s/meta.json", name)),
                                      test_write("garbled.hlo", text));
        refused += !test_survives(job);
    }
    assert_true(refused > test_rounds(200));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_equal_jax_in_both_forms),
        cmocka_unit_test(every_spelling_of_groups_means_the_same),
        cmocka_unit_test(asynchronous_pairs),
        cmocka_unit_test(what_is_not_supported_is_named_and_a_kernel_can_be_costed),
        cmocka_unit_test(garbled_text_is_refused_or_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
