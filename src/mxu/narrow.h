/* Blocks of a few columns, such as a matrix times a vector. */
#pragma once
#include "mxu/block.h"

bool ts_narrow_suits(const ts_block *block);

/** Fills the block's sums. */
void ts_narrow_multiply(const ts_block *block, ts_workspace *workspace);
