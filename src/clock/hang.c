#include "clock/hang.h"

const char *const ts_hang_kind_names[TS_HANG_KIND_COUNT] = {
    [TS_HANG_BUFFER_CYCLE] = "buffer_cycle",
    [TS_HANG_WAIT_CYCLE] = "wait_cycle",
    [TS_HANG_MISSING_PEER] = "missing_peer",
    [TS_HANG_NO_LINK] = "no_link",
    [TS_HANG_STARVED_WAIT] = "starved_wait",
    [TS_HANG_SEMAPHORE_LEFT] = "semaphore_left",
    [TS_HANG_RACE] = "race",
};
