#include "mxu/narrow.h"
#include "mxu/kernel/flush.h"
#include "tensor/convert.h"

enum {
    STRETCH = 4096, /* Long rows stream best from memory. */
};

static ts_dots_function *kernel_for(const ts_recipe *recipe)
{
    return recipe->result.used == TS_F32     ? recipe->kernels->float_dots
           : recipe->result.used == TS_INT32 ? recipe->kernels->int8_dots
                                             : NULL;
}

bool ts_narrow_suits(const ts_block *block)
{
    return block->grid.rights * block->patch.columns <= TS_MOST_DOT_COLUMNS &&
           kernel_for(block->recipe);
}

/* Columns that the slab lacks become zeros. */
static void pack_columns(void *to, ts_slab from, ts_dtype dtype)
{
    const int64_t length = from.rows;
    memset(to, 0, (size_t)(TS_MOST_DOT_COLUMNS * length) * sizeof(float));
    for (int64_t c = 0; c < from.columns; c++)
        for (int64_t k = 0; k < length; k++) {
            const void *row = from.data + k * from.row_bytes;
            if (dtype == TS_INT8)
                ((int16_t *)to)[c * length + k] = (int16_t)((const int8_t *)row)[c];
            else
                ((float *)to)[c * length + k] = dtype == TS_F32
                                                    ? ((const float *)row)[c]
                                                    : ts_f32_from_bf16(((const uint16_t *)row)[c]);
        }
}

static void run_stretch(const ts_block *block, ts_workspace *workspace, int32_t right, int term,
                        ts_patch stretch)
{
    const ts_recipe *recipe = block->recipe;
    ts_staging *staging = &workspace->staging;
    void *columns = ts_reuse(staging->arena, &workspace->right,
                             TS_MOST_DOT_COLUMNS * stretch.rows * (int64_t)sizeof(float));
    ts_dots dots = {.dtype = recipe->left.used,
                    .right = columns,
                    .depth = recipe->depth,
                    .first = term == 0 && stretch.row == 0};
    pack_columns(columns, ts_block_right(block, right, term, stretch, staging), dots.dtype);
    for (int32_t left = 0; left < block->grid.lefts; left++)
        for (int64_t row = 0; row < block->patch.rows; row += TS_STAGED_ROWS) {
            dots.sums = ts_slab_rows(ts_block_sums(block, left, right), row, TS_STAGED_ROWS);
            dots.left =
                ts_block_left(block, left, term,
                              (ts_patch){row, dots.sums.rows, stretch.row, stretch.rows}, staging);
            const unsigned mode = ts_begin_flushing(recipe->kernels->flushes);
            kernel_for(recipe)(&dots);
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
