/* Fixed minimal routes. */
#pragma once
#include "hardware/slice.h"

/** Which way to go when both ways round a ring are equally short. */
typedef enum ts_way {
    TS_WAY_BALANCED, /* By the parity of the source's coordinate. */
    TS_WAY_PLUS,
    TS_WAY_MINUS,
} ts_way;

/** The link that a message from chip `source` to chip `target` takes out of `node`, which lies on
 *  its route and is not the target. Constant time, and safe from several threads. */
int32_t ts_route_next(const ts_slice *slice, int32_t source, int32_t target, ts_way way,
                      int32_t node);

typedef struct ts_route_summary {
    int32_t hops;
    int64_t latency_ps;         /* Of the hops. */
    double slowest_bytes_per_s; /* Infinite with no hops. */
} ts_route_summary;

ts_route_summary ts_route_summarize(const ts_slice *slice, int32_t source, int32_t target,
                                    ts_way way);

/** The link between a chip's two devices, out of core 0 or 1; -1 if it has only one. It begins and
 *  ends at the chip, and is on no route between chips. */
int32_t ts_core_link(const ts_slice *slice, int32_t chip, int core);
