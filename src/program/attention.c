#include "program/attention.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "tensor/convert.h"
#include "tensor/region.h"
#include "vpu/lanes.h"
#include "vpu/softmax.h"
#include <math.h>

enum {
    BLOCK_QUERIES = 128,
    BLOCK_SCORES = 1 << 19, /* Heads are taken together until their scores fill the cache. */
    CHECKED_QUERIES = 2,
};

typedef struct attention_sizes {
    int64_t batch, queries, heads, depth;
    int64_t keys, key_heads, value_depth;
    int64_t group; /* Query heads that share a key head. */
} attention_sizes;

static attention_sizes measure(const ts_array inputs[3])
{
    const int64_t *q = inputs[0].shape.dims, *v = inputs[2].shape.dims;
    return (attention_sizes){q[0], q[1], q[2], q[3], v[1], v[2], v[3], q[2] / v[2]};
}

/* Under a causal mask, the last query sees the last key. */
static int64_t visible_keys(const ts_attention *attention, const attention_sizes *sizes,
                            int64_t query)
{
    return attention->causal ? ts_max(query + 1 + sizes->keys - sizes->queries, 0) : sizes->keys;
}

/* A block of queries on several key heads of one sequence. Arrays are [key head, rows, columns],
 * with a row for each query and each head of its group. */
typedef struct block {
    const ts_attention *attention;
    attention_sizes sizes;
    int64_t sequence, first_head, head_count, first_query, query_count;
    ts_array q, k, v, scores, weights, mixed;
    float *totals;
} block;

/* The block's part of q or of the output. */
static ts_region query_region(const block *part, int64_t depth)
{
    const attention_sizes *sizes = &part->sizes;
    const int64_t token = part->sequence * sizes->queries + part->first_query;
    return (ts_region){(token * sizes->heads + part->first_head * sizes->group) * depth,
                       3,
                       {part->head_count, part->query_count, sizes->group * depth},
                       {sizes->group * depth, sizes->heads * depth, 1}};
}

static void take_keys(const block *part, ts_array *taken, const ts_array *whole, int64_t keys)
{
    const attention_sizes *sizes = &part->sizes;
    const int64_t depth = whole->shape.dims[3];
    const ts_region region = {(part->sequence * sizes->keys * sizes->key_heads + part->first_head) *
                                  depth,
                              3,
                              {part->head_count, keys, depth},
                              {depth, sizes->key_heads * depth, 1}};
    taken->shape = (ts_shape){3, {part->head_count, keys, depth}};
    ts_region_gather(taken->data, whole->data, &region, ts_dtype_host_bytes(whole->dtype));
}

static void weigh_query(void *context, int64_t index, int thread)
{
    (void)thread;
    const block *part = context;
    const int64_t keys = part->scores.shape.dims[2], group = part->sizes.group;
    const int64_t visible =
        visible_keys(part->attention, &part->sizes, part->first_query + index % part->query_count);
    for (int64_t row = index * group; row < (index + 1) * group; row++) {
        float *scores = ts_element_at(&part->scores, row * keys);
        part->totals[row] = ts_softmax_weights(scores, (float)part->attention->scale, visible);
        memset(scores + visible, 0, (size_t)(keys - visible) * sizeof *scores);
        ts_convert(ts_element_at(&part->weights, row * keys), part->weights.dtype, scores, TS_F32,
                   keys);
    }
}

static void attend(block *part, ts_mxu *mxu, const ts_array inputs[3], const ts_array *output,
                   int threads)
{
    const attention_sizes *sizes = &part->sizes;
    const int64_t rows = part->query_count * sizes->group;
    const int64_t keys =
        ts_max(visible_keys(part->attention, sizes, part->first_query + part->query_count - 1), 1);
    const ts_region queries = query_region(part, sizes->depth);
    ts_region_gather(part->q.data, inputs[0].data, &queries, ts_dtype_host_bytes(part->q.dtype));
    take_keys(part, &part->k, &inputs[1], keys);
    take_keys(part, &part->v, &inputs[2], keys);
    part->q.shape = (ts_shape){3, {part->head_count, rows, sizes->depth}};
    part->scores.shape = part->weights.shape = (ts_shape){3, {part->head_count, rows, keys}};
    part->mixed.shape = (ts_shape){3, {part->head_count, rows, sizes->value_depth}};

    const ts_product score = {{0, 1, 2}, {0, 3, 2}, {0, 1, 3}, part->attention->precision, 0};
    ts_mxu_multiply(mxu, &score, &(ts_product_arrays){part->q, part->k, part->scores}, 1, false);
    ts_parallel_for(ts_shape_elements(&part->scores.shape) > 1 << 16 ? threads : 1,
                    part->head_count * part->query_count, weigh_query, part);
    const ts_product mix = {{0, 1, 2}, {0, 2, 3}, {0, 1, 3}, part->attention->precision, 0};
    ts_mxu_multiply(mxu, &mix, &(ts_product_arrays){part->weights, part->v, part->mixed}, 1, false);

    for (int64_t row = 0; row < part->head_count * rows; row++)
        ts_softmax_divide(ts_element_at(&part->mixed, row * sizes->value_depth), part->totals[row],
                          sizes->value_depth);
    /* q has been used, and has room for the narrowed result. */
    ts_convert(part->q.data, output->dtype, part->mixed.data, TS_F32,
               ts_shape_elements(&part->mixed.shape));
    const ts_region results = query_region(part, sizes->value_depth);
    ts_region_scatter(output->data, &results, part->q.data, ts_dtype_host_bytes(output->dtype));
}

static ts_array room_for(ts_arena *arena, ts_dtype dtype, int64_t elements)
{
    return (ts_array){dtype, .data = ts_resize(arena, NULL, elements, ts_dtype_host_bytes(dtype))};
}

void ts_attention_run(ts_arena *scratch, ts_mxu *mxu, const ts_attention *attention,
                      const ts_array inputs[3], const ts_array *output, int threads)
{
    const attention_sizes sizes = measure(inputs);
    const int64_t queries = ts_min(sizes.queries, BLOCK_QUERIES);
    const int64_t heads =
        ts_min(sizes.key_heads, ts_divide_up(BLOCK_SCORES, queries * sizes.group * sizes.keys));
    const int64_t rows = heads * queries * sizes.group;
    const ts_dtype dtype = inputs[0].dtype;
    ts_arena *arena = ts_arena_create(scratch);
    block part = {.attention = attention,
                  .sizes = sizes,
                  .q = room_for(arena, TS_F32, rows * ts_max(sizes.depth, sizes.value_depth)),
                  .k = room_for(arena, dtype, heads * sizes.keys * sizes.depth),
                  .v = room_for(arena, dtype, heads * sizes.keys * sizes.value_depth),
                  .scores = room_for(arena, TS_F32, rows * sizes.keys),
                  .weights = room_for(arena, dtype, rows * sizes.keys),
                  .mixed = room_for(arena, TS_F32, rows * sizes.value_depth),
                  .totals = TS_NEW_ARRAY(arena, float, rows)};
    part.q.dtype = dtype;
    for (part.sequence = 0; part.sequence < sizes.batch; part.sequence++) {
        for (part.first_head = 0; part.first_head < sizes.key_heads; part.first_head += heads) {
            part.head_count = ts_min(heads, sizes.key_heads - part.first_head);
            for (part.first_query = 0; part.first_query < sizes.queries;
                 part.first_query += queries) {
                part.query_count = ts_min(queries, sizes.queries - part.first_query);
                attend(&part, mxu, inputs, output, threads);
            }
        }
    }
    ts_arena_destroy(arena);
}

static double *widened(ts_arena *arena, const ts_array *array, int64_t row)
{
    const int64_t depth = array->shape.dims[3];
    double *values = TS_NEW_ARRAY(arena, double, depth);
    ts_convert_to_f64(values, ts_element_at(array, row * depth), array->dtype, depth);
    return values;
}

/* One query's scores, and the most that f32 sums and `operand_roundoff` can move any of them. */
typedef struct exact_scores {
    double *values;
    double highest, error;
} exact_scores;

static exact_scores score_exactly(ts_arena *arena, const ts_attention *attention,
                                  const ts_array inputs[3], int64_t row, int64_t first_key,
                                  int64_t keys, double operand_roundoff)
{
    const attention_sizes sizes = measure(inputs);
    const double *query = widened(arena, &inputs[0], row);
    exact_scores scores = {TS_NEW_ARRAY(arena, double, keys), -INFINITY, 0};
    for (int64_t k = 0; k < keys; k++) {
        double *key = widened(arena, &inputs[1], first_key + k * sizes.key_heads);
        double size = 0;
        for (int64_t d = 0; d < sizes.depth; d++) {
            scores.values[k] += query[d] * key[d] * attention->scale;
            size += fabs(query[d] * key[d]);
        }
        ts_free(key);
        scores.highest = fmax(scores.highest, scores.values[k]);
        const double error = size * fabs(attention->scale) *
                             (2 * operand_roundoff + (double)(sizes.depth + 4) * 0x1p-23);
        scores.error = size < 1e38 ? fmax(scores.error, error) : INFINITY;
    }
    return scores;
}

/* A masked value that is not finite still spoils a result, as zero times it is NaN. */
static bool all_finite(const ts_array *array)
{
    double value = 0;
    for (int64_t i = 0; i < ts_shape_elements(&array->shape) && isfinite(value); i++)
        ts_convert_to_f64(&value, ts_element_at(array, i), array->dtype, 1);
    return isfinite(value);
}

static bool query_holds(ts_arena *arena, const ts_attention *attention, const ts_array inputs[3],
                        const ts_array *output, int64_t row)
{
    static const double f32_roundoff[TS_PRECISION_COUNT] = {0x1p-8, 0x1p-15, 0x1p-22};
    const attention_sizes sizes = measure(inputs);
    const int64_t token = row / sizes.heads;
    const int64_t keys = visible_keys(attention, &sizes, token % sizes.queries);
    const int64_t first_key =
        token / sizes.queries * sizes.keys * sizes.key_heads + row % sizes.heads / sizes.group;
    const double rounding = inputs->dtype == TS_F32 ? f32_roundoff[attention->precision] : 0;
    const exact_scores scores =
        score_exactly(arena, attention, inputs, row, first_key, keys, rounding);
    double *exact = TS_NEW_ARRAY(arena, double, sizes.value_depth);
    double *size = TS_NEW_ARRAY(arena, double, sizes.value_depth), total = 0;
    const double relative = expm1(2 * scores.error) + 2 * rounding + (double)(keys + 64) * 0x1p-23 +
                            ts_dtype_roundoff(inputs->dtype) + ts_dtype_roundoff(output->dtype);
    const double underflow =
        ts_dtype_smallest(inputs->dtype) * 2 * ts_dtype_roundoff(inputs->dtype);
    for (int64_t k = 0; k < keys; k++) {
        const double weight = exp(scores.values[k] - scores.highest);
        double *value = widened(arena, &inputs[2], first_key + k * sizes.key_heads);
        for (int64_t d = 0; d < sizes.value_depth; d++) {
            exact[d] += weight * value[d];
            size[d] += (weight * relative + underflow + 0x1p-124) * fabs(value[d]);
        }
        ts_free(value);
        total += weight;
    }
    const double *stated = widened(arena, output, row);
    bool right = true;
    for (int64_t d = 0; d < sizes.value_depth; d++) {
        /* Where an input is not finite, or near overflow, neither is the tolerance. */
        const double tolerance = size[d] / total + ts_dtype_smallest(output->dtype);
        if (size[d] / relative < 1e38 &&
            fabs(exact[d] / total) + tolerance < ts_dtype_largest(output->dtype))
            right &= fabs(stated[d] - exact[d] / total) <= tolerance ||
                     (isnan(stated[d]) && attention->causal && !all_finite(&inputs[2]));
    }
    return right;
}

bool ts_attention_check(ts_arena *scratch, const ts_attention *attention, const ts_array inputs[3],
                        const ts_array *output, uint64_t seed)
{
    ts_arena *arena = ts_arena_create(scratch);
    const uint64_t rows = (uint64_t)ts_shape_span(&output->shape, 0, 3);
    bool right = true;
    for (int i = 0; i < CHECKED_QUERIES; i++)
        right &=
            query_holds(arena, attention, inputs, output, (int64_t)(ts_next_random(&seed) % rows));
    ts_arena_destroy(arena);
    return right;
}
