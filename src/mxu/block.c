#include "mxu/block.h"

static const ts_product_arrays *cell(const ts_block *block, int32_t left, int32_t right)
{
    return &block->arrays[block->grid.cells[(int64_t)right * block->grid.stride + left]];
}

ts_slab ts_block_left(const ts_block *block, int32_t left, int term, ts_patch patch,
                      ts_staging *staging)
{
    const ts_recipe *recipe = block->recipe;
    const ts_product_arrays *arrays = cell(block, left, 0);
    void *data = recipe->swapped ? arrays->right.data : arrays->left.data;
    patch.row += block->patch.row;
    return ts_matrix_read(&recipe->left, ts_matrix_start(&recipe->left, data, block->batch), patch,
                          recipe->terms[term].left, staging);
}

ts_slab ts_block_right(const ts_block *block, int32_t right, int term, ts_patch patch,
                       ts_staging *staging)
{
    const ts_recipe *recipe = block->recipe;
    const ts_product_arrays *arrays = cell(block, 0, right);
    void *data = recipe->swapped ? arrays->left.data : arrays->right.data;
    patch.column += block->patch.column;
    return ts_matrix_read(&recipe->right, ts_matrix_start(&recipe->right, data, block->batch),
                          patch, recipe->terms[term].right, staging);
}

static char *result_start(const ts_block *block, int32_t left, int32_t right)
{
    return ts_matrix_start(&block->recipe->result, cell(block, left, right)->result.data,
                           block->batch);
}

int64_t ts_block_word_bytes(const ts_block *block)
{
    return (int64_t)ts_dtype_host_bytes(block->recipe->result.used);
}

ts_slab ts_block_sums(const ts_block *block, int32_t left, int32_t right)
{
    const ts_patch patch = block->patch;
    if (!block->spare_sums)
        return ts_matrix_read(&block->recipe->result, result_start(block, left, right), patch,
                              TS_PART_WHOLE, NULL);
    const int64_t row_bytes = ts_padded_row_bytes(patch.columns * ts_block_word_bytes(block));
    const int64_t index = (int64_t)right * block->grid.lefts + left;
    return (ts_slab){block->spare_sums + index * patch.rows * row_bytes, row_bytes, patch.rows,
                     patch.columns};
}

void ts_block_store(const ts_block *block, ts_workspace *workspace)
{
    for (int32_t right = 0; right < block->grid.rights && block->spare_sums; right++)
        for (int32_t left = 0; left < block->grid.lefts; left++) {
            const ts_slab sums = ts_block_sums(block, left, right);
            for (int64_t row = 0; row < sums.rows; row += TS_STAGED_ROWS)
                ts_matrix_write(&block->recipe->result, result_start(block, left, right),
                                block->patch.row + row, block->patch.column,
                                ts_slab_rows(sums, row, TS_STAGED_ROWS), &workspace->staging);
        }
}

void ts_block_make_room(ts_block *block, ts_workspace *workspace)
{
    if (ts_matrix_is_direct(&block->recipe->result))
        return;
    const int64_t rows = (int64_t)block->grid.lefts * block->grid.rights * block->patch.rows;
    const int64_t row_bytes =
        ts_padded_row_bytes(block->patch.columns * ts_block_word_bytes(block));
    block->spare_sums = ts_reuse(workspace->staging.arena, &workspace->sums, rows * row_bytes);
}
