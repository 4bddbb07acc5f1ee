/* Each side of the block is cut into 2^levels bands. Each of the 7^levels small products takes a
 * signed sum of pieces of each operand, formed as it is packed, and is added to pieces of the
 * result. So the only extra memory is that of one small product. */
#include "mxu/strassen.h"
#include "base/vectorized.h"
#include <string.h>

enum {
    MOST_LEVELS = 2,
    MOST_TERMS = 1 << MOST_LEVELS,
    PRODUCTS = 7,
    SMALLEST_SIDE = 128, /* Of a product that repays the kernel's row and column terms. */
    SMALLEST_BAND = 256, /* Below this, a level's sums cost more than the eighth that it saves. */
    STRETCH = 256,       /* Of depth at a time, so that a panel stays in the first-level cache. */
    ROWS_AHEAD = 4,
};

typedef enum role {
    LEFT,
    RIGHT,
    RESULT,
    ROLE_COUNT
} role;

/* The sign of each quadrant in each of the seven products. */
static const int8_t signs[PRODUCTS][ROLE_COUNT][2][2] = {
    {{{1, 0}, {0, 1}}, {{1, 0}, {0, 1}}, {{1, 0}, {0, 1}}},
    {{{0, 0}, {1, 1}}, {{1, 0}, {0, 0}}, {{0, 0}, {1, -1}}},
    {{{1, 0}, {0, 0}}, {{0, 1}, {0, -1}}, {{0, 1}, {0, 1}}},
    {{{0, 0}, {0, 1}}, {{-1, 0}, {1, 0}}, {{1, 0}, {1, 0}}},
    {{{1, 1}, {0, 0}}, {{0, 0}, {0, 1}}, {{-1, 1}, {0, 0}}},
    {{{-1, 0}, {1, 0}}, {{1, 1}, {0, 0}}, {{0, 0}, {0, 1}}},
    {{{0, 1}, {0, -1}}, {{0, 0}, {1, 1}}, {{1, 0}, {0, 0}}},
};

/* One side of the block: several operands, each cut into the same number of bands. */
typedef struct side {
    int64_t size, operands, bands_each, band;
    int64_t first_band; /* Of those in hand. */
} side;

typedef struct band {
    int32_t operand;
    int64_t start, length; /* Past the end of the side, the length is not positive. */
} band;

typedef struct scheme {
    const ts_block *block;
    int levels;
    side rows, depth, columns;
    ts_halving small;
    char *right;
} scheme;

/* A piece that is smaller than its fellows counts as padded with zeros. */
typedef struct signed_sum {
    int count;
    ts_slab pieces[MOST_TERMS];
    int16_t signs[MOST_TERMS];
} signed_sum;

static side side_of(int64_t size, int64_t operands, int levels, int64_t multiple)
{
    /* The fewest bands of each operand that make whole groups. */
    const int64_t bands = 1 << (levels - ts_min(levels, __builtin_ctzll((uint64_t)operands)));
    return (side){size, operands, bands, ts_round_up(ts_divide_up(size, bands), multiple), 0};
}

static scheme scheme_of(const ts_block *block, int levels)
{
    return (scheme){
        .block = block,
        .levels = levels,
        .rows = side_of(block->patch.rows, block->grid.lefts, levels, 1),
        .depth = side_of(block->recipe->sizes.k, 1, levels, TS_HALVING_MULTIPLE),
        .columns = side_of(block->patch.columns, block->grid.rights, levels, TS_HALVING_WIDTH),
    };
}

static int64_t shortest_band(scheme cut)
{
    return ts_min(cut.rows.band, ts_min(cut.depth.band, cut.columns.band));
}

bool ts_strassen_suits(const ts_block *block)
{
    const ts_recipe *recipe = block->recipe;
    return recipe->kernel.halving && ts_matrix_is_direct(&recipe->left) &&
           ts_matrix_is_direct(&recipe->right) &&
           shortest_band(scheme_of(block, 0)) >= SMALLEST_SIDE;
}

static band band_at(const side *along, int index)
{
    const int64_t number = along->first_band + index;
    const int64_t start = number % along->bands_each * along->band;
    return (band){(int32_t)(number / along->bands_each), start,
                  ts_min(along->band, along->size - start)};
}

static int sign_of(const scheme *cut, int product, role which, int down, int across)
{
    int sign = 1;
    for (int level = 0; level < cut->levels; level++, product /= PRODUCTS)
        sign *= signs[product % PRODUCTS][which][down >> level & 1][across >> level & 1];
    return sign;
}

static ts_slab piece_of(const ts_block *block, role which, band down, band across)
{
    const ts_patch patch = {down.start, down.length, across.start, across.length};
    if (which == LEFT)
        return ts_block_left(block, down.operand, 0, patch, NULL);
    if (which == RIGHT)
        return ts_block_right(block, across.operand, 0, patch, NULL);
    ts_slab sums =
        ts_slab_rows(ts_block_sums(block, down.operand, across.operand), patch.row, patch.rows);
    sums.data += patch.column * (int64_t)sizeof(uint32_t);
    sums.columns = patch.columns;
    return sums;
}

static band stretch_of(band whole, int64_t k, int64_t length)
{
    return (band){0, whole.start + k, ts_min(length, whole.length - k)};
}

/* For an operand, only the stretch of each band of depth that starts at `k`. */
static signed_sum sum_of(const scheme *cut, int product, role which, int64_t k)
{
    const int64_t stretch = cut->small.left.columns;
    signed_sum sum = {0};
    for (int d = 0; d < 1 << cut->levels; d++)
        for (int a = 0; a < 1 << cut->levels; a++) {
            const int sign = sign_of(cut, product, which, d, a);
            if (sign == 0)
                continue;
            const band down = which == RIGHT ? stretch_of(band_at(&cut->depth, d), k, stretch)
                                             : band_at(&cut->rows, d);
            const band across = which == LEFT ? stretch_of(band_at(&cut->depth, a), k, stretch)
                                              : band_at(&cut->columns, a);
            if (down.length > 0 && across.length > 0) {
                sum.signs[sum.count] = (int16_t)sign;
                sum.pieces[sum.count++] = piece_of(cut->block, which, down, across);
            }
        }
    return sum;
}

/* The row of a piece; one that it lacks has no columns. */
TS_INLINED ts_slab row_of(ts_slab piece, int64_t row)
{
    ts_slab_prefetch(ts_slab_rows(piece, ts_min(row + ROWS_AHEAD, piece.rows), 1), 1);
    return row < piece.rows ? ts_slab_rows(piece, row, 1) : (ts_slab){0};
}

TS_INLINED void add_whole_rows(int16_t *restrict to, int64_t length, const signed_sum *sum,
                               const ts_slab *rows, const int count)
{
#pragma omp simd
    for (int64_t c = 0; c < length; c++) {
        int16_t total = 0;
#pragma GCC unroll 4
        for (int t = 0; t < count; t++)
            total = (int16_t)(total + sum->signs[t] * ((const int8_t *)rows[t].data)[c]);
        to[c] = total;
    }
}

TS_INLINED void add_up_row(int16_t *restrict to, int64_t length, const signed_sum *sum, int64_t row)
{
    ts_slab rows[MOST_TERMS];
    int whole = 0;
    for (int t = 0; t < sum->count; t++) {
        rows[t] = row_of(sum->pieces[t], row);
        whole += whole == t && rows[t].columns == length;
    }
    /* One pass takes the leading rows of full length, as nearly all are. */
    whole -= whole == 3;
    if (whole == 4)
        add_whole_rows(to, length, sum, rows, 4);
    else if (whole == 2)
        add_whole_rows(to, length, sum, rows, 2);
    else if (whole == 1)
        add_whole_rows(to, length, sum, rows, 1);
    else
        add_whole_rows(to, length, sum, rows, 0);
    for (int t = whole; t < sum->count; t++)
        for (int64_t c = 0; c < rows[t].columns; c++)
            to[c] = (int16_t)(to[c] + sum->signs[t] * ((const int8_t *)rows[t].data)[c]);
}

TS_VECTORIZED static void pack_left(ts_slab to, const signed_sum *sum)
{
    for (int64_t r = 0; r < to.rows; r++)
        add_up_row((int16_t *)(to.data + r * to.row_bytes), to.columns, sum, r);
}

TS_VECTORIZED static void pack_right(int16_t *restrict to, int64_t depth, int64_t columns,
                                     const signed_sum *sum)
{
    int16_t *even = to + depth * columns, *odd = even + columns;
    for (int64_t k = 0; k < depth; k += 2) {
        add_up_row(even, columns, sum, k);
        add_up_row(odd, columns, sum, k + 1);
        for (int64_t first = 0; first < columns; first += TS_HALVING_WIDTH) {
            int16_t *step = to + first * depth + k * TS_HALVING_WIDTH;
#pragma omp simd
            for (int64_t c = 0; c < TS_HALVING_WIDTH; c++) {
                step[2 * c] = even[first + c];
                step[2 * c + 1] = odd[first + c];
            }
        }
    }
}

TS_VECTORIZED static void hand_out(ts_slab from, const signed_sum *targets)
{
    for (int64_t r = 0; r < from.rows; r++)
        for (int t = 0; t < targets->count; t++) {
            const ts_slab piece = targets->pieces[t];
            if (r >= piece.rows)
                continue;
            ts_slab_prefetch(ts_slab_rows(piece, ts_min(r + 2, piece.rows), 1), sizeof(uint32_t));
            uint32_t *restrict to = (uint32_t *)(piece.data + r * piece.row_bytes);
            const uint32_t *restrict row = (const uint32_t *)(from.data + r * from.row_bytes);
            const uint32_t flip = targets->signs[t] < 0 ? UINT32_MAX : 0;
            for (int64_t c = 0; c < piece.columns; c++)
                to[c] += (row[c] ^ flip) - flip;
        }
}

static void run_small_product(scheme *cut, int product)
{
    ts_halving *small = &cut->small;
    for (int64_t k = 0; k < cut->depth.band; k += STRETCH) {
        small->left.columns = ts_min(STRETCH, cut->depth.band - k);
        small->first = k == 0;
        const signed_sum left = sum_of(cut, product, LEFT, k);
        const signed_sum right = sum_of(cut, product, RIGHT, k);
        pack_left(small->left, &left);
        pack_right((int16_t *)cut->right, small->left.columns, cut->columns.band, &right);
        cut->block->recipe->kernel.halving(small);
    }
    const signed_sum targets = sum_of(cut, product, RESULT, 0);
    hand_out(small->sums, &targets);
}

static void give_memory(scheme *cut, ts_workspace *workspace)
{
    ts_arena *arena = workspace->staging.arena;
    const int64_t rows = cut->rows.band, columns = cut->columns.band;
    const int64_t left_bytes = STRETCH * 2 + TS_LINE_BYTES, sum_bytes = columns * 4 + TS_LINE_BYTES;
    char *left = ts_reuse(arena, &workspace->left, rows * (left_bytes + sum_bytes + 4));
    cut->right = ts_reuse(arena, &workspace->right, (STRETCH + 2) * columns * 2);
    cut->small = (ts_halving){
        .left = {left, left_bytes, rows, 0},
        .right = cut->right,
        .sums = {left + rows * left_bytes, sum_bytes, rows, columns},
        .row_work = (uint32_t *)(left + rows * (left_bytes + sum_bytes)),
    };
}

static void zero_sums(const ts_block *block)
{
    for (int32_t right = 0; right < block->grid.rights; right++)
        for (int32_t left = 0; left < block->grid.lefts; left++) {
            const ts_slab sums = ts_block_sums(block, left, right);
            for (int64_t r = 0; r < sums.rows; r++)
                memset(sums.data + r * sums.row_bytes, 0, (size_t)sums.columns * sizeof(uint32_t));
        }
}

void ts_strassen_multiply(const ts_block *block, ts_workspace *workspace)
{
    int levels = 0, products = 1;
    for (; levels < MOST_LEVELS && shortest_band(scheme_of(block, levels + 1)) >= SMALLEST_BAND;
         levels++)
        products *= PRODUCTS;
    scheme cut = scheme_of(block, levels);
    give_memory(&cut, workspace);
    zero_sums(block);
    side *rows = &cut.rows, *columns = &cut.columns;
    for (; rows->first_band < rows->operands * rows->bands_each; rows->first_band += 1 << levels)
        for (columns->first_band = 0; columns->first_band < columns->operands * columns->bands_each;
             columns->first_band += 1 << levels)
            for (int product = 0; product < products; product++)
                run_small_product(&cut, product);
}
