/* A member's schedule: the one description of an algorithm, for both the clock and the runtime.
 *
 * A schedule is a few lanes. A lane's actions happen in order. Lanes touch different elements, so
 * they never wait for each other, and compete only for links and the adder. A send takes its data
 * as it is at that moment and never waits. A receive waits for the next message from that peer on
 * the same lane and way. Every group runs the same schedule. */
#pragma once
#include "collective/exchange.h"

typedef enum ts_action_kind {
    TS_ACTION_SEND,
    TS_ACTION_RECEIVE,         /* Overwrites the region. */
    TS_ACTION_RECEIVE_COMBINE, /* Reduces into it. */
    TS_ACTION_COPY,            /* From `source`, on this member. */
    TS_ACTION_COMBINE,
} ts_action_kind;

static inline bool ts_action_is_local(ts_action_kind kind)
{
    return kind == TS_ACTION_COPY || kind == TS_ACTION_COMBINE;
}

static inline bool ts_action_combines(ts_action_kind kind)
{
    return kind == TS_ACTION_RECEIVE_COMBINE || kind == TS_ACTION_COMBINE;
}

typedef struct ts_action {
    ts_action_kind kind;
    int32_t lane; /* From 0. */
    int32_t step; /* The algorithm's round, for explanations. */
    int32_t peer; /* Another member. */
    ts_way way;
    ts_buffer_kind buffer;
    const ts_region *region; /* May be empty. A message's two regions may differ in shape. */
    ts_buffer_kind source_buffer;
    const ts_region *source;
    int64_t timed_bytes; /* The region's; but unequal chunks are all timed as the largest. */
} ts_action;

/** The action and its regions last only for the call. */
typedef void ts_action_visitor(void *context, const ts_action *action);

/** Generates one member's schedule. Safe from several threads. */
void ts_exchange_visit(const ts_exchange *exchange, int32_t member, ts_action_visitor *visitor,
                       void *context);

/** Not 0 only if a member's timed schedule (kinds, lanes, timed bytes, peers, and ways, none of
 * them TS_WAY_BALANCED) follows from its place on so many rings or lines. Any move of the devices
 * that keeps each of those in order then maps schedules onto schedules. Exchanges with the same
 *  kind, geometry and algorithm have the same rings. */
int ts_exchange_ring_count(const ts_exchange *exchange);

/** Fills in the next member after each on one of its rings, or -1 at the end of a line. */
void ts_exchange_ring_order(const ts_exchange *exchange, int ring, int32_t *next_of);
