/* The program's outputs: checksums, and .npy files that each rank writes its own shards of. All
 * are collective. */
#pragma once
#include "runtime/engine.h"

/** Creates the folder and makes sure that it can be written, before any long work. */
ts_status ts_outputs_prepare(ts_engine *engine, ts_error *err);

const uint64_t *ts_outputs_checksums(ts_arena *arena, ts_engine *engine);

/** No file takes its name until all are whole. */
ts_status ts_outputs_write(ts_arena *arena, ts_engine *engine, const char *const **files,
                           ts_error *err);
