/* Fused attention on one device: products on the MXU and softmax on the vector unit, a block of
 * queries at a time, so that the score matrix never exists. */
#pragma once
#include "program/program.h"

/** `inputs` are q, k and v. Temporaries come from `scratch`, and are freed. */
void ts_attention_run(ts_arena *scratch, ts_mxu *mxu, const ts_attention *attention,
                      const ts_array inputs[3], const ts_array *output, int threads);

/** Recomputes a few queries, chosen by `seed`, in float64. */
bool ts_attention_check(ts_arena *scratch, const ts_attention *attention, const ts_array inputs[3],
                        const ts_array *output, uint64_t seed);
