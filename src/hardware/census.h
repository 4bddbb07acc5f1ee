/* What a slice is made of, and how well its wiring joins it. Faults play no part. */
#pragma once
#include "hardware/slice.h"

/** Links are counted once for both directions; rates are for one. */
typedef struct ts_tier_census {
    int32_t links;
    bool optical;
    double bytes_per_s; /* Of the slowest. */
    int64_t latency_ps; /* Of the longest. */
} ts_tier_census;

typedef struct ts_census {
    ts_tier_census tiers[TS_TIER_COUNT];
    int32_t optical_switches; /* -1 where there are some, but their number is not published. */
    int32_t packet_switches;
    int32_t diameter; /* Hops count links, those into and out of a switch too. */
    double mean_hops; /* Over all ordered pairs, a chip with itself included. */

    /* The narrowest cut that halves an axis of one slice. */
    int32_t bisection_links;
    double bisection_bytes_per_s;
} ts_census;

ts_census ts_census_take(ts_arena *arena, const ts_slice *slice);

/** The smallest fat tree with full bisection that gives each chip one port. */
typedef struct ts_fat_tree {
    int32_t switch_ports, levels, switches, links;
} ts_fat_tree;

ts_fat_tree ts_fat_tree_for(const ts_slice *slice);
