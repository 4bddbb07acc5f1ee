/* Seeded products for tests of the tile engine. No cmocka here, so that it cross-compiles. */
#pragma once
#include "base/hash.h"
#include "mxu/block.h"
#include "tensor/convert.h"
#include <math.h>

typedef enum flavour {
    PLAIN,   /* Between -1 and 1, or any int8. */
    TINY,    /* Sums about the smallest normal number. */
    SPECIAL, /* Some zeros of either sign, subnormals, infinities, NaNs and huge values. */
    FLAVOUR_COUNT,
} flavour;

typedef struct product_case {
    ts_product product;
    ts_product_arrays arrays;
    int32_t depth;
} product_case;

static inline int64_t pick(uint64_t *state, int64_t bound)
{
    return (int64_t)(ts_next_random(state) % (uint64_t)bound);
}

static inline double draw(uint64_t *state, ts_dtype dtype, flavour kind)
{
    static const double specials[] = {0, -0.0, 1e-40, -1e-39, INFINITY, -INFINITY, NAN, 3e38};
    if (!ts_dtype_is_float(dtype))
        return (double)(dtype == TS_INT4 ? pick(state, 16) - 8 : pick(state, 256) - 128);
    const double value = (double)pick(state, 1 << 25) * 0x1p-24 - 1;
    if (kind == SPECIAL && pick(state, 200) == 0)
        return specials[pick(state, TS_COUNT_OF(specials))];
    return kind == TINY ? value * 0x1p-62 : value;
}

static inline void fill(const ts_array *array, uint64_t *state, flavour kind)
{
    const size_t bytes = ts_dtype_host_bytes(array->dtype);
    for (size_t at = 0; at < ts_array_host_bytes(array); at += bytes) {
        const double value = draw(state, array->dtype, kind);
        ts_convert_from_f64((char *)array->data + at, array->dtype, &value, 1);
    }
}

/** `letters` label the dimensions, and `sizes` is indexed from 'a'. */
static inline ts_array labelled_array(ts_arena *arena, ts_dtype dtype, const char *letters,
                                      const int64_t *sizes, int8_t *labels)
{
    ts_shape shape = {0};
    for (; letters[shape.rank]; shape.rank++) {
        labels[shape.rank] = (int8_t)(letters[shape.rank] - 'a');
        shape.dims[shape.rank] = sizes[labels[shape.rank]];
    }
    return ts_array_create(arena, dtype, &shape);
}

/** Zeroed arrays, with a result in the dtype of the sums. */
static inline product_case einsum_case(ts_arena *arena, ts_dtype dtype,
                                       const char *const letters[3], const int64_t *sizes)
{
    product_case made = {.product.precision = TS_PRECISION_HIGHEST, .depth = 128};
    made.arrays.left = labelled_array(arena, dtype, letters[0], sizes, made.product.left_labels);
    made.arrays.right = labelled_array(arena, dtype, letters[1], sizes, made.product.right_labels);
    made.arrays.result = labelled_array(arena, ts_dtype_is_float(dtype) ? TS_F32 : TS_INT32,
                                        letters[2], sizes, made.product.result_labels);
    return made;
}

static inline product_case matmul_case(ts_arena *arena, ts_dtype dtype, int64_t m, int64_t k,
                                       int64_t n, uint64_t seed)
{
    const product_case made =
        einsum_case(arena, dtype, (const char *[]){"ab", "bc", "ac"}, (int64_t[]){m, k, n});
    fill(&made.arrays.left, &seed, PLAIN);
    fill(&made.arrays.right, &seed, PLAIN);
    return made;
}

/** Any dtype, precision, depth and layout. Now and then one size is long enough to be blocked. */
static inline product_case random_case(ts_arena *arena, uint64_t seed, flavour kind)
{
    static const ts_dtype dtypes[] = {TS_BF16, TS_BF16, TS_F32, TS_F32,    TS_INT8,
                                      TS_INT8, TS_INT4, TS_F16, TS_F8E4M3, TS_INT16};
    static const char *const layouts[][3] = {
        {"ab", "bc", "ac"},    {"ab", "bc", "ac"},     {"ba", "bc", "ac"}, {"ab", "cb", "ac"},
        {"ab", "bc", "ca"},    {"ba", "cb", "ca"},     {"b", "bc", "c"},   {"ab", "b", "a"},
        {"dab", "dbc", "dac"}, {"adb", "cdb", "dac"},  {"b", "b", ""},     {"a", "c", "ac"},
        {"aeb", "bce", "ac"},  {"eab", "bdc", "aecd"}, {"ad", "dc", "acd"}};
    static const int32_t depths[] = {128, 128, 256, 16, 7};
    int64_t sizes[] = {1 + pick(&seed, 20), 1 + pick(&seed, 150), 1 + pick(&seed, 80),
                       1 + pick(&seed, 3), 1 + pick(&seed, 3)};
    const int64_t stretched = pick(&seed, 12);
    if (stretched < 3) {
        sizes[stretched] = 500 + pick(&seed, 1700);
        sizes[stretched == 1 ? 2 : 1] = 1 + pick(&seed, 24);
    }
    const ts_dtype dtype = dtypes[pick(&seed, TS_COUNT_OF(dtypes))];
    product_case made =
        einsum_case(arena, dtype, layouts[pick(&seed, TS_COUNT_OF(layouts))], sizes);
    made.depth = depths[pick(&seed, TS_COUNT_OF(depths))];
    made.product.precision = (ts_precision)pick(&seed, TS_PRECISION_COUNT);
    fill(&made.arrays.left, &seed, kind);
    fill(&made.arrays.right, &seed, kind);
    return made;
}

/** Whether the check passed. The result is spoilt first, so that every element must be written. */
static inline bool multiply(ts_arena *arena, const product_case *given,
                            const ts_kernel_set *kernels, int threads)
{
    ts_arena *scratch = ts_arena_create(arena);
    memset(given->arrays.result.data, 0x55, ts_array_host_bytes(&given->arrays.result));
    ts_mxu *mxu = ts_mxu_with_kernels(scratch, given->depth, threads, kernels);
    const ts_product_check check = ts_mxu_multiply(mxu, &given->product, &given->arrays, 1, true);
    ts_arena_destroy(scratch);
    return check.first_wrong < 0;
}

static inline uint64_t result_hash(const product_case *given)
{
    const unsigned char *bytes = given->arrays.result.data;
    uint64_t hash = 0;
    for (size_t at = 0; at < ts_array_host_bytes(&given->arrays.result); at++)
        hash = ts_mix(hash + bytes[at] + 1);
    return hash;
}

static inline const ts_kernel_set *fastest_kernels(void)
{
    const ts_kernel_set *sets[TS_MAX_KERNEL_SETS];
    ts_kernel_sets(sets);
    return sets[0];
}
