/* Conversions, shards, regions, generated values and checksums. */
#include "base/numbers.h"
#include "support/testing.h"
#include "tensor/combine.h"
#include "tensor/convert.h"
#include "tensor/fill.h"
#include "tensor/region.h"
#include "tensor/sharding.h"
#include <math.h>

static double rounded(double value, ts_dtype dtype)
{
    uint64_t bits;
    ts_convert_from_f64(&bits, dtype, &value, 1);
    ts_convert_to_f64(&value, &bits, dtype, 1);
    return value;
}

static double decoded(uint16_t bits, ts_dtype dtype)
{
    double value;
    ts_convert_to_f64(&value, &bits, dtype, 1);
    return value;
}

static void narrow_floats_round_to_nearest_even(void **state)
{
    (void)state;
    const ts_dtype dtypes[] = {TS_F16, TS_F8E4M3, TS_F8E5M2, TS_BF16};
    const double largest[] = {65504, 448, 57344, 0x1.fep127};
    for (int i = 0; i < TS_COUNT_OF(dtypes); i++) {
        uint16_t bits = dtypes[i] == TS_BF16 ? 0x80 : 0; /* bf16 flushes subnormals. */
        for (; isfinite(decoded((uint16_t)(bits + 1), dtypes[i])); bits++) {
            const double low = decoded(bits, dtypes[i]);
            const double high = decoded((uint16_t)(bits + 1), dtypes[i]);
            assert_true(rounded(-low, dtypes[i]) == -low);
            assert_true(rounded(low + (high - low) * 0.25, dtypes[i]) == low);
            assert_true(rounded(low + (high - low) * 0.75, dtypes[i]) == high);
            assert_true(rounded((low + high) / 2, dtypes[i]) == (bits % 2 ? high : low));
        }
        assert_true(decoded(bits, dtypes[i]) == largest[i]);
        assert_true(isnan(rounded(NAN, dtypes[i])));
    }
    assert_true(isinf(rounded(1e6, TS_F16)) && isnan(rounded(1e6, TS_F8E4M3)));
}

static void floats_saturate_as_integers(void **state)
{
    (void)state;
    const float from[] = {-1e20F, -2.9F, NAN, 2.9F, 1e20F};
    int8_t narrow[5];
    int32_t wide[5];
    ts_convert(narrow, TS_INT8, from, TS_F32, 5);
    ts_convert(wide, TS_INT32, from, TS_F32, 5);
    assert_memory_equal(narrow, ((int8_t[]){-128, -2, 0, 2, 127}), sizeof narrow);
    assert_memory_equal(wide, ((int32_t[]){INT32_MIN, -2, 0, 2, INT32_MAX}), sizeof wide);
}

static void combining_is_commutative_to_the_bit(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (ts_dtype dtype = TS_INT8; dtype < TS_DTYPE_COUNT; dtype++)
        for (ts_reduction reduction = 0; reduction < TS_REDUCTION_COUNT; reduction++) {
            _Alignas(8) uint8_t a[4096], b[4096], a_first[4096];
            for (size_t i = 0; i < sizeof a; i++) {
                a_first[i] = a[i] = (uint8_t)test_random(&seed, 256);
                b[i] = (uint8_t)test_random(&seed, 256);
            }
            const int64_t count = (int64_t)(sizeof a / ts_dtype_host_bytes(dtype));
            ts_combine(a_first, b, count, dtype, reduction);
            ts_combine(b, a, count, dtype, reduction);
            assert_memory_equal(a_first, b, sizeof b);
        }
}

static int64_t integer_at(const json_t *list, size_t index)
{
    return json_integer_value(json_array_get(list, index));
}

static ts_sharding sharding_of(const ts_mesh *mesh, const json_t *spec)
{
    ts_sharding sharding = {0};
    for (size_t d = 0; d < json_array_size(spec); d++) {
        const json_t *entry = json_array_get(spec, d);
        for (size_t i = 0; i < json_array_size(entry) + json_is_string(entry); i++) {
            const json_t *name = json_is_string(entry) ? entry : json_array_get(entry, i);
            ts_axes_append(&sharding.dims[d], ts_mesh_find_axis(mesh, json_string_value(name)));
        }
    }
    return sharding;
}

static void expect_jax_shards(const json_t *example)
{
    const json_t *names = test_at(example, "mesh.names"), *shards = test_at(example, "shards");
    ts_mesh mesh = {.axis_count = (int)json_array_size(names)};
    for (size_t a = 0; a < json_array_size(names); a++) {
        mesh.names[a] = json_string_value(json_array_get(names, a));
        mesh.sizes[a] = (int32_t)integer_at(test_at(example, "mesh.sizes"), a);
    }
    ts_shape shape = {.rank = (int)json_array_size(test_at(example, "shape"))};
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = integer_at(test_at(example, "shape"), (size_t)d);
    const ts_sharding sharding = sharding_of(&mesh, test_at(example, "spec"));
    const ts_shape shard = ts_shard_shape(&mesh, &shape, &sharding);
    assert_int_equal(json_array_size(shards), ts_mesh_size(&mesh));
    for (int32_t position = 0; position < ts_mesh_size(&mesh); position++) {
        int64_t start[TS_MAX_RANK];
        ts_shard_start(&mesh, &shape, &sharding, position, start);
        const json_t *slices = test_at(json_array_get(shards, (size_t)position), "slices");
        for (int d = 0; d < shape.rank; d++) {
            assert_int_equal(start[d], integer_at(json_array_get(slices, (size_t)d), 0));
            assert_int_equal(start[d] + shard.dims[d],
                             integer_at(json_array_get(slices, (size_t)d), 1));
        }
    }
}

static void shards_lie_where_jax_puts_them(void **state)
{
    (void)state;
    json_t *file = json_load_file(TS_SOURCE_DIR "/tests/data/shard-indices.json", 0, NULL);
    const json_t *cases = test_at(file, "cases");
    assert_true(json_array_size(cases) > 0);
    for (size_t i = 0; i < json_array_size(cases); i++)
        expect_jax_shards(json_array_get(cases, i));
    json_decref(file);
}

static ts_array random_whole(uint64_t *seed, ts_dtype dtype)
{
    ts_shape shape = {.rank = 1 + test_random(seed, 3)};
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = INT64_C(2) * (1 + test_random(seed, 18));
    const ts_array whole = ts_array_create(test_arena(), dtype, &shape);
    ts_fill_random(&whole, &shape, (int64_t[TS_MAX_RANK]){0}, 7, 1);
    return whole;
}

static void values_and_checksums_ignore_the_sharding(void **state)
{
    (void)state;
    const ts_mesh mesh = {.axis_count = 1, .names = {"x"}, .sizes = {2}};
    uint64_t seed = 2;
    for (ts_dtype dtype = 0; dtype < TS_DTYPE_COUNT; dtype++) {
        const ts_array whole = random_whole(&seed, dtype);
        ts_sharding sharding = {0};
        ts_axes_append(&sharding.dims[test_random(&seed, whole.shape.rank)], 0);
        const ts_shape half = ts_shard_shape(&mesh, &whole.shape, &sharding);
        const ts_array made = ts_array_create(test_arena(), dtype, &half);
        const ts_array cut = ts_array_create(test_arena(), dtype, &half);
        uint64_t checksum = 0;
        for (int32_t position = 0; position < 2; position++) {
            int64_t start[TS_MAX_RANK];
            ts_shard_start(&mesh, &whole.shape, &sharding, position, start);
            ts_fill_random(&made, &whole.shape, start, 7, 1);
            const ts_region region = ts_region_box(&whole.shape, start, &half);
            ts_region_gather(cut.data, whole.data, &region, ts_dtype_host_bytes(dtype));
            assert_memory_equal(made.data, cut.data, ts_array_host_bytes(&cut));
            checksum += ts_checksum(&made, &whole.shape, start);
        }
        const int64_t origin[TS_MAX_RANK] = {0};
        assert_true(checksum == ts_checksum(&whole, &whole.shape, origin));
        *(uint8_t *)whole.data ^= 1;
        assert_true(checksum != ts_checksum(&whole, &whole.shape, origin));
    }
}

static void a_transpose_moves_every_element(void **state)
{
    (void)state;
    enum {
        A = 3,
        B = 37,
        C = 70
    };
    static int16_t from[A][B][C], to[C][A][B];
    for (int i = 0; i < A * B * C; i++)
        from[i / (B * C)][i / C % B][i % C] = (int16_t)i;
    ts_array_transpose(to, &(ts_array){TS_INT16, {3, {A, B, C}}, from}, (int[]){2, 0, 1});
    for (int i = 0; i < A * B * C; i++)
        assert_int_equal(to[i % C][i / (B * C)][i / C % B], i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_floats_round_to_nearest_even),
        cmocka_unit_test(floats_saturate_as_integers),
        cmocka_unit_test(combining_is_commutative_to_the_bit),
        cmocka_unit_test(shards_lie_where_jax_puts_them),
        cmocka_unit_test(values_and_checksums_ignore_the_sharding),
        cmocka_unit_test(a_transpose_moves_every_element),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
