/* All that happens between devices: messages on links, and the lanes of running collectives.
 * Work goes in with a ticket, and the ticket comes back when the work is done. */
#pragma once
#include "base/numbers.h"
#include "base/progress.h"
#include "base/units.h"
#include "clock/circuit.h"
#include "clock/clock.h"
#include "clock/pool.h"
#include "clock/queue.h"

/** A team's collective, or else a lone message. */
typedef struct ts_work {
    const ts_team *team;
    int32_t ticket;
    int32_t from, to; /* Positions. */
    int64_t bytes;
    /* For observers and diagnoses. The first has one for each seat, until all have finished. */
    const int32_t *instructions;
    int32_t instruction;
} ts_work;

typedef enum ts_outcome_kind {
    TS_OUTCOME_FINISHED, /* A collective, on one seat. */
    TS_OUTCOME_LANDED,   /* A lone message. */
    TS_OUTCOME_DEPARTED, /* A lone message's last byte has left its sender. */
} ts_outcome_kind;

typedef struct ts_outcome {
    ts_outcome_kind kind;
    int32_t ticket, seat;
} ts_outcome;

typedef TS_LIST(ts_outcome) ts_outcome_list;

/* An event's key is its kind and then a detail, such as the port that it came in by. No key holds
 * a chip's number, so ties are broken alike wherever on the torus they arise. */
typedef enum ts_network_event {
    TS_EVENT_HEAD, /* A message's first byte reaches a chip that forwards it. */
    TS_EVENT_DEPARTURE,
    TS_EVENT_ARRIVAL,
    TS_EVENT_LANE, /* A lane has done its work on the adder. */
    TS_EVENT_SEAT, /* A collective begins on one device. */
    TS_EVENT_PACKET,
    TS_EVENT_CREDIT,
    TS_EVENT_LINK_IDLE,
} ts_network_event;

enum {
    TS_EVENT_DETAIL_BITS = 24,
};

typedef struct ts_message {
    ts_trip trip;
    int64_t bytes;
    int64_t tail_ps; /* When its last byte reaches the node that its head is at. */
    int32_t run;     /* -1 for a lone message. */
    int32_t ticket;  /* Of a lone message. */
    const ts_wire *wire;
    /* For observers. */
    int32_t instruction, from, to;
    int64_t serial, sent_ps;
} ts_message;

typedef struct ts_lane {
    int32_t move; /* The next. */
    bool waiting; /* For a message. */
} ts_lane;

/** One team's collective, under way. */
typedef struct ts_run {
    const ts_team *team; /* Null once it is over. */
    int32_t ticket;
    int32_t unfinished; /* Seats, and messages on their way. */
    const int32_t *instructions;
    ts_lane *lanes;
    int32_t *lanes_left; /* For each seat. */
    int32_t *unread;     /* For each receiving channel. */
} ts_run;

/** What a lane or seat event is about. */
typedef struct ts_lane_place {
    int32_t run, seat, lane;
} ts_lane_place;

typedef struct ts_link_state {
    int64_t idle_ps;
    int64_t last_bytes, last_hold_ps; /* Most messages are as long as the one before. */
} ts_link_state;

typedef struct ts_network {
    ts_arena *arena;
    const ts_cell *cell;
    const ts_slice *slice;
    const ts_observer *observer; /* Never null. */
    ts_queue *queue;
    int64_t now_ps;
    ts_outcome_list outcomes; /* Of the last advance. */
    ts_link_state *links;
    int64_t *adder_idle_ps; /* For each device. */
    TS_POOL(ts_message) messages;
    TS_POOL(ts_run) runs;
    TS_POOL(ts_lane_place) places;
    int64_t message_serial;
    struct ts_routers *routers;  /* Null where buffers never fill. */
    int64_t events, most_events; /* It stops for good once it has handled more than the most. */
    ts_progress progress;
    double expected_events;
} ts_network;

ts_network *ts_network_create(ts_arena *arena, const ts_cell *cell, const ts_observer *observer);

void ts_network_start(ts_network *network, int64_t now_ps, const ts_work *work);

/** Stops after the first time that has outcomes; false if there is none up to and at `until_ps`. */
bool ts_network_advance(ts_network *network, int64_t until_ps);

static inline bool ts_network_is_idle(const ts_network *network)
{
    return ts_queue_next_ps(network->queue) == TS_NEVER &&
           network->runs.spare.count == network->runs.count;
}

static inline bool ts_network_gave_up(const ts_network *network)
{
    return network->events > network->most_events;
}

/* Between the network's own files. */

/** A time that is no later than the clock can hold. */
static inline int64_t ts_after(int64_t time_ps, int64_t duration_ps)
{
    return ts_min(time_ps + duration_ps, TS_MAX_PS);
}

static inline void ts_network_schedule(ts_network *network, int64_t time_ps, ts_network_event kind,
                                       int detail, int32_t subject)
{
    ts_queue_push(network->queue, time_ps, kind << TS_EVENT_DETAIL_BITS | (unsigned)detail,
                  subject);
}

/** Puts a message on its way. It ends in a TS_EVENT_ARRIVAL. */
void ts_links_launch(ts_network *network, const ts_message *message);

/** Takes the messages of some TS_EVENT_HEADs over their next links. */
void ts_links_forward(ts_network *network, const ts_event *heads, int32_t count);

typedef struct ts_crossing {
    int64_t head_ps, tail_ps; /* At the far end. */
    int64_t departed_ps;      /* When the tail leaves the near end. */
} ts_crossing;

/** Sends `bytes` of a message over a link as soon as that is idle. */
ts_crossing ts_links_cross(ts_network *network, const ts_message *message, int32_t link,
                           int64_t bytes, int64_t tail_ps);

/** A duration on a position's chip, with its slowdown and with jitter drawn from `draw`. */
int64_t ts_slowed_ps(const ts_machine *machine, int32_t position, int64_t duration_ps,
                     uint64_t draw);
