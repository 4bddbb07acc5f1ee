#include "mxu/narrow.h"
#include "mxu/kernel/flush.h"

enum {
    STRETCH = 4096, /* Long rows stream best from memory. */
};

bool ts_narrow_suits(const ts_block *block)
{
    const ts_dots_kernel *kernel = block->recipe->dots;
    return kernel && block->grid.rights * block->patch.columns <= kernel->most_columns;
}

static const void *pack_columns(ts_workspace *workspace, ts_slab from, ts_dtype dtype)
{
    int64_t width = 1;
    while (width < from.columns)
        width *= 2;
    void *to = ts_reuse(workspace->staging.arena, &workspace->right,
                        width * from.rows * (int64_t)sizeof(float));
    for (int64_t c = 0; c < width; c++)
        for (int64_t k = 0; k < from.rows; k++) {
            const void *row = from.data + k * from.row_bytes;
            if (dtype != TS_INT8)
                ((float *)to)[k * width + c] = c < from.columns ? ts_float_at(row, c, dtype) : 0;
            else if (c < from.columns)
                ((int16_t *)to)[c * from.rows + k] = (int16_t)((const int8_t *)row)[c];
        }
    return to;
}

static void run_stretch(const ts_block *block, ts_workspace *workspace, int32_t right, int term,
                        ts_patch stretch)
{
    const ts_recipe *recipe = block->recipe;
    ts_staging *staging = &workspace->staging;
    const ts_slab columns = ts_block_right(block, right, term, stretch, staging);
    ts_dots dots = {.dtype = recipe->left.used,
                    .right = pack_columns(workspace, columns, recipe->right.used),
                    .depth = recipe->depth,
                    .first = term == 0 && stretch.row == 0};
    for (int32_t left = 0; left < block->grid.lefts; left++)
        for (int64_t row = 0; row < block->patch.rows; row += TS_STAGED_ROWS) {
            dots.sums = ts_slab_rows(ts_block_sums(block, left, right), row, TS_STAGED_ROWS);
            dots.left =
                ts_block_left(block, left, term,
                              (ts_patch){row, dots.sums.rows, stretch.row, stretch.rows}, staging);
            const unsigned mode = ts_begin_flushing(recipe->kernels->flushes);
            recipe->dots->multiply(&dots);
            ts_end_flushing(mode);
        }
}

void ts_narrow_multiply(const ts_block *block, ts_workspace *workspace)
{
    const ts_recipe *recipe = block->recipe;
    const int64_t size = recipe->sizes.k, stretch = ts_round_up(STRETCH, recipe->depth);
    for (int32_t right = 0; right < block->grid.rights; right++)
        for (int term = 0; term < recipe->term_count; term++)
            for (int64_t k = 0; k < size; k += stretch)
                run_stretch(block, workspace, right, term,
                            (ts_patch){k, ts_min(stretch, size - k), 0, block->patch.columns});
}
