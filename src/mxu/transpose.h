/* Transposes by small squares, in the 16-byte registers that every processor has. */
#pragma once
#include "mxu/matrix.h"

/** The rows of `from` become the columns of `to`. Elements are of 1, 2, 4 or 8 bytes. */
void ts_transpose(ts_slab to, ts_slab from, int64_t element_bytes);
