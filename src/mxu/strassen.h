/* Large int8 blocks in fewer multiplications, by Strassen's method (1969). Integer sums wrap, so
 * the bits are those of the plain order. Floats would round differently, and never come here. */
#pragma once
#include "mxu/block.h"

bool ts_strassen_suits(const ts_block *block);

/** Fills the block's sums. */
void ts_strassen_multiply(const ts_block *block, ts_workspace *workspace);
