/* Host memory, needed and free. */
#pragma once
#include "runtime/run.h"
#include "runtime/tiling.h"

/** About the most that this rank will hold, counting once what its devices share. */
double ts_footprint_bytes(ts_arena *arena, const ts_program *program, const ts_tiling *tiling,
                          const ts_run_options *options, int threads);

/** What this host, or the container or batch job on it, can still give. */
double ts_host_free_bytes(void);
