/* Hops to a chip over live links, found by search the first time that they are asked for. */
#pragma once
#include "hardware/slice.h"

enum {
    TS_UNREACHED = -1,
};

typedef struct ts_distances ts_distances;

ts_distances *ts_distances_create(ts_arena *arena, const ts_slice *slice);

/** For each node. Safe from several threads. */
const int32_t *ts_distances_to(const ts_slice *slice, int32_t target);

/** Fills `hops` for each node, using `queue`, which is as long. Traffic inside a slice never goes
 *  through the data-centre network. */
void ts_search_hops(const ts_slice *slice, int32_t target, int32_t *hops, int32_t *queue);

/** A chip that its slice's first chip cannot reach, or -1. The arrays are as above. */
int32_t ts_first_cut_off(const ts_slice *slice, int32_t *hops, int32_t *queue);
