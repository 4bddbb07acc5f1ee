/* Cuts a call's products into blocks, and spreads them over threads. */
#include "mxu/product.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "mxu/flat.h"
#include "mxu/narrow.h"
#include "mxu/sharing.h"
#include "mxu/strassen.h"
#include "mxu/sweep.h"
#include <stdlib.h>
#include <string.h>

enum {
    /* A block's sums stay in the last-level cache. Packing costs 1 / rows + 1 / columns. */
    BLOCK_ROWS = 1024,
    BLOCK_COLUMNS = 1024,
    SMALLEST_SIDE = 64,
    TASK_WORK = 1 << 21,  /* Multiply-adds that are worth waking a thread for. */
    BLOCK_WORK = 1 << 13, /* What starting a block costs, in the same unit. */
};

const char *const ts_precision_names[TS_PRECISION_COUNT] = {"default", "high", "highest"};

typedef struct worker {
    ts_workspace workspace;
    ts_product_check check;
    char apart[TS_LINE_BYTES]; /* From the next thread's. */
} worker;

struct ts_mxu {
    ts_arena *arena;
    const ts_kernel_set *kernels;
    int32_t depth;
    int threads;
    worker *workers;
};

ts_mxu *ts_mxu_with_kernels(ts_arena *arena, int32_t depth, int threads,
                            const ts_kernel_set *kernels)
{
    ts_mxu *mxu = TS_NEW(arena, ts_mxu);
    *mxu = (ts_mxu){arena, kernels, depth, threads, TS_NEW_ARRAY(arena, worker, threads)};
    for (int t = 0; t < threads; t++)
        mxu->workers[t].workspace.staging.arena = ts_arena_create(arena);
    return mxu;
}

ts_status ts_mxu_create(ts_arena *arena, int32_t depth, int threads, ts_mxu **mxu, ts_error *err)
{
    const ts_kernel_set *sets[TS_MAX_KERNEL_SETS];
    const char *names[TS_MAX_KERNEL_SETS];
    const int count = ts_kernel_sets(sets);
    const char *wanted = getenv("TPUSLICE_KERNEL");
    for (int i = 0; i < count; i++) {
        names[i] = sets[i]->name;
        if (!wanted || !*wanted || strcmp(wanted, names[i]) == 0) {
            *mxu = ts_mxu_with_kernels(arena, depth, threads, sets[i]);
            return TS_OK;
        }
    }
    return ts_bad_input(err, TS_NOWHERE,
                        "TPUSLICE_KERNEL is '%s', which this processor cannot run; use %s", wanted,
                        ts_join(arena, names, count, "or"));
}

const char *ts_mxu_kernel_name(const ts_mxu *mxu)
{
    return mxu->kernels->name;
}

/* How one side of a grid is cut: a piece is part of one operand, or several whole ones. */
typedef struct cut {
    int64_t length;   /* Of a piece of an operand. */
    int64_t parts;    /* Of each operand. */
    int32_t operands; /* In a piece. */
    int64_t pieces;
} cut;

static cut cut_side(int64_t size, int32_t operands, int64_t most, int64_t multiple)
{
    cut side = {.length = ts_round_up(ts_divide_up(size, ts_divide_up(size, most)), multiple)};
    side.parts = ts_divide_up(size, side.length);
    const int64_t groups = ts_divide_up(operands, ts_max(1, most / side.length));
    side.operands = (int32_t)ts_divide_up(operands, groups);
    side.pieces = side.parts * ts_divide_up(operands, side.operands);
    return side;
}

typedef struct cut_grid {
    ts_grid grid;
    cut rows, columns;
    int64_t end_block; /* Blocks are numbered through all the grids. */
} cut_grid;

typedef struct call {
    ts_mxu *mxu;
    ts_recipe recipe;
    const ts_product_arrays *arrays;
    ts_sharing sharing;
    cut_grid *grids;
    int64_t blocks, blocks_per_task;
    bool verify;
} call;

static void cut_grids(call *work, int64_t most_rows, int64_t most_columns)
{
    const ts_product_sizes sizes = work->recipe.sizes;
    work->blocks = 0;
    for (int32_t g = 0; g < work->sharing.grids.count; g++) {
        cut_grid *next = &work->grids[g];
        next->grid = work->sharing.grids.items[g];
        next->rows = cut_side(sizes.m, next->grid.lefts, most_rows, 1);
        next->columns = cut_side(sizes.n, next->grid.rights, most_columns, TS_WIDE_PANEL);
        work->blocks += sizes.batch * next->rows.pieces * next->columns.pieces;
        next->end_block = work->blocks;
    }
}

/* Blocks shrink until the threads get even shares. */
static void plan_blocks(call *work, int threads)
{
    int64_t rows = BLOCK_ROWS, columns = BLOCK_COLUMNS;
    cut_grids(work, rows, columns);
    while (work->blocks % threads != 0 && work->blocks < 8 * (int64_t)threads &&
           rows > SMALLEST_SIDE) {
        if (columns < rows)
            rows /= 2;
        else
            columns /= 2;
        cut_grids(work, rows, columns);
    }
}

static ts_block block_at(const call *work, int64_t number)
{
    int32_t low = 0;
    for (int32_t high = work->sharing.grids.count - 1; low < high;) {
        const int32_t middle = low + (high - low) / 2;
        if (work->grids[middle].end_block <= number)
            low = middle + 1;
        else
            high = middle;
    }
    const cut_grid *from = &work->grids[low];
    const cut rows = from->rows, columns = from->columns;
    number -= low > 0 ? from[-1].end_block : 0;
    const int64_t down = number % rows.pieces, across = number / rows.pieces % columns.pieces;
    const int64_t left = down / rows.parts * rows.operands;
    const int64_t right = across / columns.parts * columns.operands;
    const int64_t row = down % rows.parts * rows.length;
    const int64_t column = across % columns.parts * columns.length;
    return (ts_block){
        .recipe = &work->recipe,
        .arrays = work->arrays,
        .grid = {from->grid.cells + right * from->grid.stride + left,
                 (int32_t)ts_min(rows.operands, from->grid.lefts - left),
                 (int32_t)ts_min(columns.operands, from->grid.rights - right), from->grid.stride},
        .batch = number / rows.pieces / columns.pieces,
        .patch = {row, ts_min(rows.length, work->recipe.sizes.m - row), column,
                  ts_min(columns.length, work->recipe.sizes.n - column)},
    };
}

static int32_t earlier_wrong(int32_t a, int32_t b)
{
    return a < 0 || (b >= 0 && b < a) ? b : a;
}

void ts_block_multiply(ts_block *block, ts_workspace *workspace)
{
    ts_block_make_room(block, workspace);
    if (ts_narrow_suits(block))
        ts_narrow_multiply(block, workspace);
    else if (ts_flat_suits(block))
        ts_flat_multiply(block, workspace);
    else if (ts_strassen_suits(block))
        ts_strassen_multiply(block, workspace);
    else
        ts_sweep_multiply(block, workspace);
}

static void run_blocks(void *context, int64_t task, int thread)
{
    const call *work = context;
    worker *self = &work->mxu->workers[thread];
    const int64_t first = task * work->blocks_per_task;
    for (int64_t b = first; b < ts_min(first + work->blocks_per_task, work->blocks); b++) {
        ts_block block = block_at(work, b);
        ts_block_multiply(&block, &self->workspace);
        if (work->verify) {
            const double start_s = ts_host_seconds();
            const int32_t wrong = ts_block_check(&block, &self->workspace);
            self->check.first_wrong = earlier_wrong(self->check.first_wrong, wrong);
            self->check.host_s += ts_host_seconds() - start_s;
        }
        ts_block_store(&block, &self->workspace);
    }
}

static void copy_repeat(void *context, int64_t index, int thread)
{
    (void)thread;
    const call *work = context;
    const ts_array *to = &work->arrays[index].result;
    const void *from = work->arrays[work->sharing.same_as[index]].result.data;
    if (to->data != from)
        memcpy(to->data, from, ts_array_host_bytes(to));
}

static ts_product_check run_call(ts_arena *scratch, call *work, int32_t count)
{
    ts_mxu *mxu = work->mxu;
    const ts_product_sizes sizes = work->recipe.sizes;
    /* A thin product takes as long as one with whole strips and panels. */
    const double multiply_adds = (double)count * (double)sizes.batch * (double)sizes.k *
                                 (double)(sizes.m + TS_STRIP_ROWS) *
                                 (double)(sizes.n + TS_NARROW_PANEL);
    const double tasks =
        (multiply_adds + (double)count * (double)sizes.batch * BLOCK_WORK) / TASK_WORK;
    const int threads = tasks < mxu->threads ? (int)ts_max(1, (int64_t)tasks) : mxu->threads;
    work->sharing = ts_find_sharing(scratch, work->arrays, count, work->recipe.swapped);
    work->grids = TS_NEW_ARRAY(scratch, cut_grid, work->sharing.grids.count);
    plan_blocks(work, threads);
    work->blocks_per_task = ts_max(1, (int64_t)((double)work->blocks / (4 * tasks + 1)));
    for (int t = 0; t < threads; t++)
        mxu->workers[t].check = (ts_product_check){.first_wrong = -1};
    const int64_t task_count = ts_divide_up(work->blocks, work->blocks_per_task);
    const int busy = (int)ts_min(threads, task_count);
    ts_parallel_for(busy, task_count, run_blocks, work);
    ts_parallel_for(busy, count, copy_repeat, work);
    ts_product_check check = {.first_wrong = -1};
    for (int t = 0; t < busy; t++) {
        check.first_wrong = earlier_wrong(check.first_wrong, mxu->workers[t].check.first_wrong);
        check.host_s += mxu->workers[t].check.host_s / busy;
    }
    return check;
}

ts_product_check ts_mxu_multiply(ts_mxu *mxu, const ts_product *product,
                                 const ts_product_arrays *arrays, int32_t count, bool verify)
{
    ts_product_check check = {.first_wrong = -1};
    if (count == 0 || ts_shape_elements(&arrays->result.shape) == 0)
        return check;
    if (ts_shape_elements(&arrays->left.shape) == 0) {
        for (int32_t i = 0; i < count; i++)
            memset(arrays[i].result.data, 0, ts_array_host_bytes(&arrays[i].result));
        return check;
    }
    call work = {.mxu = mxu,
                 .recipe = ts_recipe_for(product, arrays, mxu->kernels, mxu->depth),
                 .arrays = arrays,
                 .verify = verify};
    ts_arena *scratch = ts_arena_create(mxu->arena);
    check = run_call(scratch, &work, count);
    ts_arena_destroy(scratch);
    return check;
}

int64_t ts_mxu_scratch_bytes(ts_product_sizes sizes, ts_dtype dtype, int32_t count, int threads)
{
    const int64_t word_bytes = ts_dtype_is_float(dtype) ? 4 : 8;
    const int64_t rows = ts_min(BLOCK_ROWS, ts_multiply_capped(sizes.m, count));
    const int64_t columns = ts_min(BLOCK_COLUMNS, ts_multiply_capped(sizes.n, count));
    /* Sums, and then no more than this many words a row or column for packing and staging. */
    const int64_t line_words = ts_min(sizes.k, 512) + 2 * (int64_t)TS_STAGED_ROWS;
    const int64_t words = rows * columns + (rows + columns + TS_WIDE_PANEL) * line_words;
    /* Few columns take longer stretches, which may be staged twice. */
    const int64_t long_words = 2 * ts_min(rows, TS_STAGED_ROWS) * ts_min(sizes.k, 4096);
    return threads * (words + long_words) * word_bytes + count * (int64_t)(2 * sizeof(cut_grid));
}
