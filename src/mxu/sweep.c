#include "mxu/sweep.h"
#include "base/vectorized.h"
#include "mxu/kernel/flush.h"
#include "tensor/convert.h"
#include <float.h>
#include <math.h>

enum {
    STRETCH_STEPS = 256,
};

/* A block's way through its operands. */
typedef struct sweep {
    const ts_block *block;
    ts_staging *staging;
    int term;
    int64_t k, k_count; /* The stretch. */
    int64_t group_columns;
    bool keeps_left; /* Packed rows are kept for a later group of panels. */
    char *packed_left;
    int64_t packed_row_bytes;
    ts_strip strip;
    bool watches_size; /* The kernel cannot flush; the smallest operands so far follow. */
    float smallest_left, smallest_right;
} sweep;

/* The least magnitude that is not zero, if it is below `smallest`. */
TS_VECTORIZED static float smallest_in(ts_slab slab, ts_dtype dtype, float smallest)
{
    /* Less one, zero wraps round to the largest of all. */
    uint32_t least = ts_bits_of_f32(smallest) - 1;
    for (int64_t r = 0; r < slab.rows; r++) {
        const void *row = slab.data + r * slab.row_bytes;
        for (int64_t c = 0; c < slab.columns; c++) {
            const uint32_t bits = ts_bits_of_f32(ts_float_at(row, c, dtype));
            const uint32_t below = (bits & INT32_MAX) - 1;
            least = below < least ? below : least;
        }
    }
    return ts_f32_from_bits(least + 1);
}

static ts_strip_function *strip_function(const sweep *at)
{
    /* Above this, the last bit of each product, and so of each sum, is a normal number. */
    const bool safe = at->smallest_left >= FLT_MIN && at->smallest_right >= FLT_MIN &&
                      (double)at->smallest_left * at->smallest_right >= 0x1p-78;
    return safe ? at->block->recipe->kernel.multiply : ts_strip_f32_flushing;
}

static void pack_right(sweep *at, int32_t right, int64_t column, int64_t columns)
{
    const ts_recipe *recipe = at->block->recipe;
    const ts_packing *packing = recipe->kernel.packing;
    const int64_t height = ts_matrix_is_direct(&recipe->right) ? at->k_count : TS_STAGED_ROWS;
    ts_panels panels = at->strip.right;
    for (int64_t k = 0; k < at->k_count; k += height) {
        const ts_patch patch = {at->k + k, ts_min(height, at->k_count - k), column, columns};
        const ts_slab slab = ts_block_right(at->block, right, at->term, patch, at->staging);
        panels.data = at->strip.right.data +
                      k / packing->step_elements * panels.width * ts_block_word_bytes(at->block);
        packing->pack_right(panels, slab);
        if (at->watches_size)
            at->smallest_right = smallest_in(slab, packing->operand, at->smallest_right);
    }
}

static void take_left(sweep *at, char *packed, ts_slab rows)
{
    const ts_packing *packing = at->block->recipe->kernel.packing;
    /* Packing f32 only copies it, which repays nothing if the copy is not kept. */
    if (packing == &ts_pack_f32 && !at->keeps_left) {
        at->strip.left = rows.data;
        at->strip.left_row_bytes = rows.row_bytes;
    } else {
        packing->pack_left(packed, at->packed_row_bytes, rows);
    }
    if (at->watches_size)
        at->smallest_left = smallest_in(rows, packing->operand, at->smallest_left);
}

/* A strip of one or two rows leaves the multipliers waiting, so the last two share evenly. */
static int64_t strip_height(int64_t rows_left)
{
    return rows_left >= 2 * (int64_t)TS_STRIP_ROWS ? TS_STRIP_ROWS
           : rows_left > TS_STRIP_ROWS             ? ts_divide_up(rows_left, 2)
                                                   : rows_left;
}

/* Some rows of one left operand times the packed panels. With a `source`, each strip is packed
 * just before its first use. */
static void run_strips(sweep *at, char *packed, const ts_slab *source, ts_slab sums)
{
    const ts_recipe *recipe = at->block->recipe;
    const int64_t packed_bytes = at->packed_row_bytes;
    ts_slab bytes = source ? *source : (ts_slab){packed, packed_bytes, sums.rows, packed_bytes};
    bytes.columns *= source ? (int64_t)ts_dtype_host_bytes(recipe->left.used) : 1;
    const unsigned mode = ts_begin_flushing(recipe->kernels->flushes);
    for (int64_t row = 0, height; row < sums.rows; row += height) {
        height = strip_height(sums.rows - row);
        char *rows = at->keeps_left ? packed + row * packed_bytes : packed;
        at->strip.left = rows;
        at->strip.left_row_bytes = packed_bytes;
        if (source)
            take_left(at, rows, ts_slab_rows(*source, row, height));
        at->strip.sums = ts_slab_rows(sums, row, height);
        at->strip.ahead = ts_slab_rows(bytes, row + height, TS_STRIP_ROWS);
        strip_function(at)(&at->strip);
    }
    ts_end_flushing(mode);
}

static void run_group(sweep *at, int32_t right, int64_t column)
{
    const ts_block *block = at->block;
    const int64_t rows = block->patch.rows;
    const int64_t columns = ts_min(at->group_columns, block->patch.columns - column);
    const bool packs = right == 0 && column == 0;
    const int64_t height =
        packs && !ts_matrix_is_direct(&block->recipe->left) ? TS_STAGED_ROWS : rows;
    pack_right(at, right, column, columns);
    for (int32_t left = 0; left < block->grid.lefts; left++) {
        ts_slab sums = ts_block_sums(block, left, right);
        sums.data += column * ts_block_word_bytes(block);
        sums.columns = columns;
        for (int64_t row = 0; row < rows; row += height) {
            const ts_patch patch = {row, ts_min(height, rows - row), at->k, at->k_count};
            const ts_slab source =
                packs ? ts_block_left(block, left, at->term, patch, at->staging) : (ts_slab){0};
            const int64_t kept_row = at->keeps_left ? left * rows + row : 0;
            run_strips(at, at->packed_left + kept_row * at->packed_row_bytes,
                       packs ? &source : NULL, ts_slab_rows(sums, row, height));
        }
    }
}

static void run_stretch(sweep *at)
{
    const ts_recipe *recipe = at->block->recipe;
    const int64_t step_elements = recipe->kernel.packing->step_elements;
    ts_strip *strip = &at->strip;
    strip->steps = ts_divide_up(at->k_count, step_elements);
    strip->pass_steps =
        recipe->result.used == TS_F32 ? recipe->depth / step_elements : strip->steps;
    strip->first = at->term == 0 && at->k == 0;
    strip->last = at->term == recipe->term_count - 1 && at->k + at->k_count == recipe->sizes.k;
    for (int32_t right = 0; right < at->block->grid.rights; right++)
        for (int64_t column = 0; column < at->block->patch.columns; column += at->group_columns)
            run_group(at, right, column);
}

/* Even stretches, of whole passes. */
static int64_t stretch_length(const ts_block *block)
{
    const ts_recipe *recipe = block->recipe;
    /* With one panel, the left rows are used once, and long ones stream best from memory. */
    const int64_t width = recipe->kernels->panel_width;
    const int64_t steps = block->grid.rights == 1 && block->patch.columns <= width
                              ? recipe->kernels->cache_bytes / (width * ts_block_word_bytes(block))
                              : STRETCH_STEPS;
    const int64_t step_elements = recipe->kernel.packing->step_elements, k = recipe->sizes.k;
    const int64_t unit = recipe->result.used == TS_F32 ? recipe->depth : TS_LINE_BYTES;
    const int64_t stretches = ts_divide_up(k, steps * step_elements);
    return stretches == 1 ? k : ts_min(k, ts_round_up(ts_divide_up(k, stretches), unit));
}

static sweep begin_sweep(const ts_block *block, int64_t stretch, ts_workspace *workspace)
{
    const ts_recipe *recipe = block->recipe;
    ts_arena *arena = workspace->staging.arena;
    const int64_t steps = ts_divide_up(stretch, recipe->kernel.packing->step_elements);
    const int64_t width = recipe->kernels->panel_width,
                  step_bytes = width * ts_block_word_bytes(block);
    const int64_t panels = ts_divide_up(block->patch.columns, width);
    const int64_t groups = ts_divide_up(panels * steps * step_bytes, recipe->kernels->cache_bytes);
    const int64_t group_panels = ts_divide_up(panels, groups);
    sweep at = {
        .block = block,
        .staging = &workspace->staging,
        .group_columns = group_panels * width,
        .keeps_left = group_panels < panels || block->grid.rights > 1,
        .packed_row_bytes = ts_padded_row_bytes((steps + 1) * ts_block_word_bytes(block)),
        .strip.right = {NULL, (steps | 1) * step_bytes, width},
        .strip.cold =
            block->grid.lefts * block->patch.rows * block->grid.rights * panels * step_bytes >
            recipe->kernels->cache_bytes,
        .watches_size = recipe->result.used == TS_F32 && !recipe->kernels->flushes,
        .smallest_left = INFINITY,
        .smallest_right = INFINITY,
    };
    const int64_t rows = at.keeps_left ? block->grid.lefts * block->patch.rows : TS_STRIP_ROWS;
    at.packed_left = ts_reuse(arena, &workspace->left, rows * at.packed_row_bytes + TS_LINE_BYTES);
    at.strip.right.data =
        ts_reuse(arena, &workspace->right, group_panels * at.strip.right.panel_bytes);
    return at;
}

void ts_sweep_multiply(const ts_block *block, ts_workspace *workspace)
{
    const ts_recipe *recipe = block->recipe;
    const int64_t stretch = stretch_length(block);
    sweep at = begin_sweep(block, stretch, workspace);
    for (at.term = 0; at.term < recipe->term_count; at.term++)
        for (at.k = 0; at.k < recipe->sizes.k; at.k += stretch) {
            at.k_count = ts_min(stretch, recipe->sizes.k - at.k);
            run_stretch(&at);
        }
}
