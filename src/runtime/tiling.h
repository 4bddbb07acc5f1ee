/* Which rank plays which chips. */
#pragma once
#include "hardware/machine.h"

typedef struct ts_tiling {
    bool cartesian;              /* Otherwise each rank has a run of consecutive chips. */
    int32_t grid[TS_TORUS_AXES]; /* Blocks along each axis; ranks count with x fastest. */
    const int32_t *rank_of_chip;
    int32_t local_count;      /* This rank's devices. */
    const int32_t *positions; /* Of those, rising. */
    const int32_t *local_of;  /* For each position, its index in `positions`, or -1. */
} ts_tiling;

/** Fails, listing the counts that would do, if so many ranks cannot tile the slice. */
ts_status ts_tile_machine(ts_arena *arena, const ts_machine *machine, int ranks, int rank,
                          ts_tiling *tiling, ts_error *err);
