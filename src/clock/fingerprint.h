/* A network's state, in 128 bits. Two states with one fingerprint have the same future. */
#pragma once
#include "clock/network.h"

typedef struct ts_fingerprint {
    uint64_t bits[2];
} ts_fingerprint;

/** Times count from now, and tickets back from `started`. Not for routers or jitter. */
ts_fingerprint ts_network_fingerprint(ts_network *network, int32_t started);

/** What a fingerprint costs, in events that could be simulated instead. */
int64_t ts_network_state_size(const ts_network *network);
