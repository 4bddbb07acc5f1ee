/* A member's schedule, stored by lane for execution. */
#pragma once
#include "collective/action.h"

typedef struct ts_move {
    uint8_t kind, way, buffer, source_buffer;
    int32_t peer, step;
    int32_t region, source; /* Into the listing's packed regions. */
} ts_move;

typedef TS_LIST(ts_move) ts_move_list;

typedef struct ts_listing {
    ts_arena *arena;
    TS_LIST(ts_move_list) lanes;
    TS_LIST(int64_t) regions; /* Each is a rank, an offset, then counts and strides in pairs. */
} ts_listing;

ts_listing *ts_listing_compile(ts_arena *arena, const ts_exchange *exchange, int32_t member);
void ts_listing_region(const ts_listing *listing, int32_t packed_at, ts_region *region);
