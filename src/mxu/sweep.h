/* The method for any block: strips of packed rows sweep over packed panels. */
#pragma once
#include "mxu/block.h"

/** Fills the block's sums. */
void ts_sweep_multiply(const ts_block *block, ts_workspace *workspace);
