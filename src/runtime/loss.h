/* Measures the error that quantize and dequantize steps add. */
#pragma once
#include "runtime/engine.h"

/** The totals outlive the engine, in `arena`. */
void ts_loss_begin(ts_arena *arena, ts_engine *engine);
void ts_loss_measure(ts_engine *engine, const ts_instruction *instruction,
                     const ts_vector_arrays *arrays);
/** Collective. */
const ts_added_error *ts_loss_total(ts_engine *engine);
