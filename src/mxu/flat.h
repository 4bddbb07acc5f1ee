/* Blocks of one row: a vector times a matrix, which would not repay packing. */
#pragma once
#include "mxu/block.h"

bool ts_flat_suits(const ts_block *block);

/** Fills the block's sums. */
void ts_flat_multiply(const ts_block *block, ts_workspace *workspace);
