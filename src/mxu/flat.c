#include "mxu/flat.h"
#include "mxu/kernel/flush.h"

bool ts_flat_suits(const ts_block *block)
{
    const ts_recipe *recipe = block->recipe;
    return block->grid.lefts * block->patch.rows == 1 &&
           block->patch.columns <= TS_MOST_ROW_COLUMNS && recipe->kernels->float_row &&
           recipe->result.used == TS_F32 && ts_matrix_is_direct(&recipe->right);
}

static void run_pass(const ts_block *block, int32_t right, int64_t k, ts_staging *staging)
{
    const ts_recipe *recipe = block->recipe;
    const int64_t length = ts_min(recipe->depth, recipe->sizes.k - k);
    const ts_patch weights = {k, length, 0, block->patch.columns};
    const ts_row_pass pass = {
        .right = ts_block_right(block, right, 0, weights, staging),
        .left = ts_block_left(block, 0, 0, (ts_patch){0, 1, k, length}, staging).data,
        .dtype = recipe->right.used,
        .totals = (float *)ts_block_sums(block, 0, right).data,
        .first = k == 0,
    };
    const unsigned mode = ts_begin_flushing(recipe->kernels->flushes);
    recipe->kernels->float_row(&pass);
    ts_end_flushing(mode);
}

void ts_flat_multiply(const ts_block *block, ts_workspace *workspace)
{
    for (int32_t right = 0; right < block->grid.rights; right++)
        for (int64_t k = 0; k < block->recipe->sizes.k; k += block->recipe->depth)
            run_pass(block, right, k, &workspace->staging);
}
