/* Checks a block's sums C against its operands: C v must equal A (B v), for a random v. The right
 * operands stand side by side as one B, so that each array is read once.
 *
 * Integers must agree exactly, in the sums' modular arithmetic. For floats, no tolerance both is
 * tight and holds for every input, so the projection only finds the row that is furthest off. That
 * row is then recomputed in float64, with a rigorous bound on each element's rounding error. */
#include "base/hash.h"
#include "base/vectorized.h"
#include "mxu/block.h"
#include "tensor/convert.h"
#include <float.h>
#include <math.h>

enum {
    STRETCH = 2048, /* Of K at a time, so that B v stays in the first-level cache. */
    LANES = 32,     /* Independent sums in a float dot product. */
};

static const double ROUNDOFF = 0x1p-24;

/* Vectors are double for floats, and otherwise unsigned integers as wide as the sums. */
static int64_t entry_bytes(const ts_block *block)
{
    return block->recipe->result.used == TS_INT32 ? 4 : 8;
}

/* With no weights, the sum of squares. */
TS_INLINED double float_dot(const void *row, int64_t count, ts_dtype dtype, const double *weights)
{
    double total = 0;
    int64_t i = 0;
    if (count >= LANES) {
        double lanes[LANES] = {0};
        for (; i + LANES <= count; i += LANES)
#pragma omp simd
            for (int l = 0; l < LANES; l++) {
                const double value = ts_float_at(row, i + l, dtype);
                lanes[l] += value * (weights ? weights[i + l] : value);
            }
        for (int l = 0; l < LANES / 4; l++)
            total += (lanes[l] + lanes[l + 8]) + (lanes[l + 16] + lanes[l + 24]);
    }
    for (; i < count; i++)
        total += (double)ts_float_at(row, i, dtype) *
                 (weights ? weights[i] : ts_float_at(row, i, dtype));
    return total;
}

TS_INLINED uint32_t int32_dot(const void *row, int64_t count, ts_dtype dtype,
                              const uint32_t *weights)
{
    uint32_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t value =
            dtype == TS_INT8 ? ((const int8_t *)row)[i] : ((const int32_t *)row)[i];
        total += weights[i] * (uint32_t)value;
    }
    return total;
}

/* totals += slab x weights */
__attribute__((nonnull)) TS_VECTORIZED static void project(void *totals, ts_slab slab,
                                                           ts_dtype dtype, const void *weights)
{
    for (int64_t r = 0; r < slab.rows; r++) {
        const void *row = slab.data + r * slab.row_bytes;
        if (dtype == TS_BF16)
            ((double *)totals)[r] += float_dot(row, slab.columns, TS_BF16, weights);
        else if (dtype == TS_F32)
            ((double *)totals)[r] += float_dot(row, slab.columns, TS_F32, weights);
        else if (dtype == TS_INT8)
            ((uint32_t *)totals)[r] += int32_dot(row, slab.columns, TS_INT8, weights);
        else if (dtype == TS_INT32)
            ((uint32_t *)totals)[r] += int32_dot(row, slab.columns, TS_INT32, weights);
        else
            for (int64_t c = 0; c < slab.columns; c++)
                ((uint64_t *)totals)[r] +=
                    ((const uint64_t *)row)[c] * ((const uint64_t *)weights)[c];
    }
}

TS_VECTORIZED static void add_squares(double *totals, ts_slab sums)
{
    for (int64_t r = 0; r < sums.rows; r++)
        totals[r] += float_dot(sums.data + r * sums.row_bytes, sums.columns, TS_F32, NULL);
}

/* Signs alone would let two equal errors cancel, and an even integer would hide a top bit. */
static void fill_weights(void *weights, int64_t count, ts_dtype sum)
{
    uint64_t state = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = ts_next_random(&state);
        if (sum == TS_F32)
            ((double *)weights)[i] =
                (1 + (double)(uint32_t)bits * 0x1p-32) * ((double)(bits >> 63) - 0.5);
        else if (sum == TS_INT32)
            ((uint32_t *)weights)[i] = (uint32_t)bits | 1U;
        else
            ((uint64_t *)weights)[i] = bits | 1U;
    }
}

/* The part of a block under test, and the vectors that testing it takes. */
typedef struct projection {
    const ts_block *block;
    ts_staging *staging;
    int32_t left, left_end, right, right_end;
    char *weights;        /* v: for each column of each right operand. */
    char *middle;         /* A stretch of B v. */
    char *expected, *got; /* For each row of each left operand. */
    double *squares;
} projection;

static void project_stretch(const projection *p, int term, int64_t k, int64_t length)
{
    const ts_block *block = p->block;
    const ts_dtype operand = block->recipe->left.used;
    const int64_t bytes = entry_bytes(block);
    const int64_t rows = block->patch.rows, columns = block->patch.columns;
    memset(p->middle, 0, (size_t)(length * bytes));
    for (int32_t right = p->right; right < p->right_end; right++)
        for (int64_t at = 0; at < length; at += TS_STAGED_ROWS) {
            const ts_patch patch = {k + at, ts_min(TS_STAGED_ROWS, length - at), 0, columns};
            project(p->middle + at * bytes, ts_block_right(block, right, term, patch, p->staging),
                    operand, p->weights + right * columns * bytes);
        }
    for (int32_t left = p->left; left < p->left_end; left++)
        for (int64_t row = 0; row < rows; row += TS_STAGED_ROWS) {
            const ts_patch patch = {row, ts_min(TS_STAGED_ROWS, rows - row), k, length};
            project(p->expected + (left * rows + row) * bytes,
                    ts_block_left(block, left, term, patch, p->staging), operand, p->middle);
        }
}

static void project_sums(const projection *p)
{
    const ts_block *block = p->block;
    const ts_dtype sum = block->recipe->result.used;
    const int64_t bytes = entry_bytes(block), rows = block->patch.rows;
    for (int32_t right = p->right; right < p->right_end; right++)
        for (int32_t left = p->left; left < p->left_end; left++) {
            const ts_slab sums = ts_block_sums(block, left, right);
            project(p->got + left * rows * bytes, sums, sum,
                    p->weights + right * sums.columns * bytes);
            if (sum == TS_F32)
                add_squares(p->squares + left * rows, sums);
        }
}

/* A sum in float64, with the most that f32 arithmetic in the same order can differ from it. */
typedef struct bounded {
    double value, error;
} bounded;

static bounded add_bounded(bounded sum, bounded term)
{
    const double value = sum.value + term.value, inherited = sum.error + term.error;
    const double size = fabs(value) + inherited;
    /* Twice the roundoff covers float64's own. Past the largest f32, nothing is known. */
    return (bounded){value, size < FLT_MAX ? inherited + 2 * ROUNDOFF * size + FLT_MIN : INFINITY};
}

static double flushed_at(ts_slab row, int64_t column, ts_dtype dtype)
{
    const double value = ts_float_at(row.data, column, dtype);
    return fabs(value) < FLT_MIN ? 0 : value;
}

static bool is_within(float got, bounded want)
{
    if (!isfinite(want.value))
        return !isfinite(got);
    return want.error == INFINITY || fabs(got - want.value) <= want.error;
}

static bool row_is_right(const projection *p, int32_t left, int32_t right, int64_t row)
{
    const ts_block *block = p->block;
    const ts_recipe *recipe = block->recipe;
    const ts_dtype dtype = recipe->left.used;
    const int64_t columns = block->patch.columns;
    bounded *totals = TS_NEW_ARRAY(p->staging->arena, bounded, 2 * columns);
    bounded *passes = totals + columns;
    for (int term = 0; term < recipe->term_count; term++)
        for (int64_t k = 0; k < recipe->sizes.k; k++) {
            const double a = flushed_at(
                ts_block_left(block, left, term, (ts_patch){row, 1, k, 1}, p->staging), 0, dtype);
            const ts_slab b =
                ts_block_right(block, right, term, (ts_patch){k, 1, 0, columns}, p->staging);
            for (int64_t c = 0; c < columns; c++)
                passes[c] = add_bounded(passes[c], (bounded){a * flushed_at(b, c, dtype), 0});
            if ((k + 1) % recipe->depth != 0 && k + 1 < recipe->sizes.k)
                continue;
            for (int64_t c = 0; c < columns; c++) {
                totals[c] = add_bounded(totals[c], passes[c]);
                passes[c] = (bounded){0, 0};
            }
        }
    const float *got = (const float *)ts_slab_rows(ts_block_sums(block, left, right), row, 1).data;
    bool all_within = true;
    for (int64_t c = 0; c < columns; c++)
        all_within = all_within && is_within(got[c], totals[c]);
    ts_free(totals);
    return all_within;
}

static bool floats_agree(const projection *p)
{
    const int64_t rows = p->block->patch.rows;
    const double *expected = (const double *)p->expected, *got = (const double *)p->got;
    const double tolerance = 8 * ROUNDOFF * sqrt((double)p->block->recipe->sizes.k);
    /* The worst row that can be judged, and the first and last that cannot, because an operand is
     * not finite. */
    int64_t suspects[3] = {-1, -1, -1};
    double worst = 0;
    for (int64_t i = p->left * rows; i < p->left_end * rows; i++) {
        const double off = isfinite(got[i]) ? fabs(got[i] - expected[i]) : INFINITY;
        if (!isfinite(expected[i])) {
            suspects[suspects[1] < 0 ? 1 : 2] = i;
        } else if (off > worst && (off == INFINITY || off > tolerance * sqrt(p->squares[i]))) {
            worst = off;
            suspects[0] = i;
        }
    }
    for (int s = 0; s < TS_COUNT_OF(suspects); s++)
        for (int32_t right = p->right; right < p->right_end && suspects[s] >= 0; right++)
            if (!row_is_right(p, (int32_t)(suspects[s] / rows), right, suspects[s] % rows))
                return false;
    return true;
}

static bool agrees(const projection *p)
{
    const ts_recipe *recipe = p->block->recipe;
    const size_t all_rows = (size_t)(p->block->grid.lefts * p->block->patch.rows);
    const size_t bytes = all_rows * (size_t)entry_bytes(p->block);
    memset(p->expected, 0, bytes);
    memset(p->got, 0, bytes);
    memset(p->squares, 0, all_rows * sizeof *p->squares);
    project_sums(p);
    for (int term = 0; term < recipe->term_count; term++)
        for (int64_t k = 0; k < recipe->sizes.k; k += STRETCH)
            project_stretch(p, term, k, ts_min(STRETCH, recipe->sizes.k - k));
    return recipe->result.used == TS_F32 ? floats_agree(p)
                                         : memcmp(p->expected, p->got, bytes) == 0;
}

static int32_t first_wrong_cell(projection p)
{
    const ts_grid *grid = &p.block->grid;
    int32_t first = -1;
    for (p.right = 0; p.right < grid->rights; p.right++)
        for (p.left = 0; p.left < grid->lefts; p.left++) {
            const int32_t index = grid->cells[(int64_t)p.right * grid->stride + p.left];
            p.left_end = p.left + 1;
            p.right_end = p.right + 1;
            if ((first < 0 || index < first) && !agrees(&p))
                first = index;
        }
    return first < 0 ? grid->cells[0] : first;
}

int32_t ts_block_check(const ts_block *block, ts_workspace *workspace)
{
    const int64_t columns = block->grid.rights * block->patch.columns;
    const int64_t weight_bytes = ts_round_up(columns * 8, TS_LINE_BYTES);
    const int64_t row_bytes = block->grid.lefts * block->patch.rows * 8;
    const int64_t middle_bytes = (int64_t)STRETCH * 8;
    char *memory = ts_reuse(workspace->staging.arena, &workspace->check,
                            middle_bytes + weight_bytes + 3 * row_bytes);
    char *per_row = memory + middle_bytes + weight_bytes;
    const projection whole = {
        .block = block,
        .staging = &workspace->staging,
        .left_end = block->grid.lefts,
        .right_end = block->grid.rights,
        .middle = memory,
        .weights = memory + middle_bytes,
        .expected = per_row,
        .got = per_row + row_bytes,
        .squares = (double *)(per_row + 2 * row_bytes),
    };
    fill_weights(whole.weights, columns, block->recipe->result.used);
    return agrees(&whole) ? -1 : first_wrong_cell(whole);
}
