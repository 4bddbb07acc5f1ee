/* One thread's piece of work: the same patch of several results, whose products share operands. */
#pragma once
#include "mxu/kernel/kernel.h"
#include "mxu/product.h"

/** The terms of a product's operands that are multiplied together. */
typedef struct ts_term_pair {
    ts_part left, right;
} ts_term_pair;

/** What all the products of a call have in common. */
typedef struct ts_recipe {
    ts_product_sizes sizes;
    ts_matrix left, right, result;
    bool swapped; /* The arrays' right operand is on the left, for a transposed result. */
    const ts_kernel_set *kernels;
    ts_kernel kernel;
    const ts_dots_kernel *dots; /* Null if there is none for the dtype. */
    int64_t depth;
    int term_count;
    ts_term_pair terms[3];
} ts_recipe;

ts_recipe ts_recipe_for(const ts_product *product, const ts_product_arrays *shapes,
                        const ts_kernel_set *kernels, int64_t depth);

/** Products that pair each of some left operands with each of some right ones. */
typedef struct ts_grid {
    const int32_t *cells; /* Indices of arrays: left l with right r is at r * stride + l. */
    int32_t lefts, rights, stride;
} ts_grid;

typedef struct ts_block {
    const ts_recipe *recipe;
    const ts_product_arrays *arrays;
    ts_grid grid;
    int64_t batch;
    ts_patch patch;   /* Of each result. */
    char *spare_sums; /* Laid out like the grid's cells; null if sums go in the results. */
} ts_block;

/** A thread's own memory. */
typedef struct ts_workspace {
    ts_staging staging;
    ts_reusable left, right, sums, check;
} ts_workspace;

/** Gives the block spare sums, if it cannot work in its results. */
void ts_block_make_room(ts_block *block, ts_workspace *workspace);

/** Of one sum. */
int64_t ts_block_word_bytes(const ts_block *block);

/** By the fastest method that suits it. Leaves the sums where ts_block_sums finds them. */
void ts_block_multiply(ts_block *block, ts_workspace *workspace);

/** Converts the sums into the results, unless they are there. */
void ts_block_store(const ts_block *block, ts_workspace *workspace);

ts_slab ts_block_sums(const ts_block *block, int32_t left, int32_t right);

/** The block's rows of a left operand, or its columns of a right one: `patch` counts from them. */
ts_slab ts_block_left(const ts_block *block, int32_t left, int term, ts_patch patch,
                      ts_staging *staging);
ts_slab ts_block_right(const ts_block *block, int32_t right, int term, ts_patch patch,
                       ts_staging *staging);

/** The index of the arrays of a product whose sums are wrong, or -1. It reads nothing packed. */
int32_t ts_block_check(const ts_block *block, ts_workspace *workspace);

/** As ts_mxu_create, with these kernels whatever the processor and the environment say. */
ts_mxu *ts_mxu_with_kernels(ts_arena *arena, int32_t depth, int threads,
                            const ts_kernel_set *kernels);
