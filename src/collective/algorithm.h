/* An algorithm: a schedule, and its cost in closed form. Each is a file in algorithms/. */
#pragma once
#include "collective/action.h"
#include "collective/geometry.h"
#include "collective/load.h"

#define TS_KIND(kind) (UINT32_C(1) << (kind))

/** The kinds that are an all-gather, its reverse, or the two together. A barrier is an all-gather
 *  of nothing. */
#define TS_GATHERING_KINDS                                                                         \
    (TS_KIND(TS_ALL_GATHER) | TS_KIND(TS_REDUCE_SCATTER) | TS_KIND(TS_ALL_REDUCE) |                \
     TS_KIND(TS_BARRIER))

typedef struct ts_price {
    double time_ps; /* Without the sync latency. */
    int32_t steps;
    int64_t messages;       /* That a member sends, on average. */
    int64_t received_bytes; /* By the member that gets most. */
    int64_t scratch_elements;
} ts_price;

struct ts_algorithm {
    const char *name;
    uint32_t kinds;
    ts_geometry_maker *geometry; /* May be null. */
    const char *needs;           /* What a group must be, for when it cannot be served. */
    bool (*serves)(const ts_exchange *exchange); /* Null if every group with a geometry will do. */
    /* Neither is called for a group of one. A user's algorithm has no price. */
    ts_schedule_builder *build;
    ts_price (*price)(const ts_pricer *pricer);
    /* For ts_phased_build. */
    bool one_way;
    bool rotated; /* One lane for each rotation of the dimensions. */
};

extern const ts_algorithm ts_bidirectional_ring, ts_bruck, ts_dimension_ring, ts_direct,
    ts_halving_doubling, ts_hierarchical, ts_line, ts_multiport, ts_nearest_holder, ts_pairwise,
    ts_ring, ts_swing, ts_tree;

/** Modelled bytes of a member's buffer, and of its largest piece. */
double ts_buffer_bytes(const ts_exchange *exchange);
double ts_piece_bytes(const ts_exchange *exchange);

/** What the ideal ring brings each member. */
int64_t ts_ideal_received_bytes(const ts_exchange *exchange);

/** ts_combine_ps and ts_copy_ps, unrounded. */
double ts_combine_time_ps(const ts_machine *machine, double bytes);
double ts_copy_time_ps(const ts_machine *machine, double bytes);
