/* What one round of messages asks of the links, with every group sending at once. A round is
 * measured once, whatever the bytes, and closed-form costs are built from the answers. */
#pragma once
#include "collective/catalog.h"

typedef enum ts_effort {
    TS_EFFORT_NONE,    /* No route is walked: only counts are wanted. */
    TS_EFFORT_SAMPLED, /* A few devices' messages, spread evenly over like links: optimistic. */
    TS_EFFORT_EXACT,   /* Every message, unless there are too many. */
} ts_effort;

/** An exchange that is being costed. */
typedef struct ts_pricer {
    ts_catalog *catalog;
    const ts_exchange *exchange;
    ts_effort effort;
} ts_pricer;

/** Latencies include what a message pays once. */
typedef struct ts_load {
    double longest_ps, mean_ps;
    double alone_ps_per_byte;   /* On a route's slowest link; the mean. */
    double busiest_ps_per_byte; /* On the busiest link, for a byte in each message of weight 1. */
} ts_load;

typedef struct ts_tally ts_tally;

/** Counts a message between two members. */
void ts_tally_message(ts_tally *tally, int32_t from, int32_t to, ts_way way, double weight);

typedef struct ts_round {
    /** Tallies one member's share of the round. */
    void (*messages)(ts_tally *tally, const ts_exchange *exchange, int32_t member, int64_t variant);
    int64_t variant;     /* With the groups and the geometry, all that the messages depend on. */
    int64_t fan_out;     /* About how many messages a member has. */
    int64_t most_walked; /* Past so many messages, sample; 0 for the default. */
} ts_round;

ts_load ts_measure(const ts_pricer *pricer, ts_round round);

/** Each member sends to the one `distance` places on. */
ts_load ts_measure_shift(const ts_pricer *pricer, int32_t distance);

/** The time of `steps` rounds, each waiting for the last, whose messages add up to `bytes`. */
double ts_rounds_ps(ts_load load, double steps, double bytes);
