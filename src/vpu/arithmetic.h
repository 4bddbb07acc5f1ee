/* One term on a run of lanes. */
#pragma once
#include "vpu/op.h"

/** `result` overlaps no operand. `operand_dtype` is that of the last operand. */
void ts_term_apply(const ts_term *term, ts_dtype operand_dtype, void *result,
                   const void *const operands[3], int64_t count);

/** A logical shift of every lane by the same distance, which processors do much faster. */
void ts_shift_evenly(const ts_term *term, uint64_t *restrict out, const uint64_t *a,
                     uint64_t places, int64_t count);
