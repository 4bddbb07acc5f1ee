/* The state of one timed execution, shared by the files that drive and read it. */
#pragma once
#include "clock/matching.h"
#include "clock/replay.h"
#include "clock/trail.h"

typedef enum ts_device_state {
    TS_DEVICE_RUNNING,    /* An event will wake it. */
    TS_DEVICE_NEEDS_DATA, /* For the value `awaited`. */
    TS_DEVICE_AT_MEETING, /* For the rest of its group. */
    TS_DEVICE_IN_MEETING, /* For the end of the gathering `awaited`, since nothing may overlap. */
    TS_DEVICE_AT_TRANSFER,
    TS_DEVICE_ENDED, /* It has issued everything. */
} ts_device_state;

typedef struct ts_runner {
    ts_device_state state;
    int32_t awaited;
    int32_t cursor;  /* Its next instruction; in a meeting, the one after the collective. */
    int64_t free_ps; /* It runs ahead of the clock through local instructions, up to here. */
    int64_t compute_ps, hidden_ps;
    int32_t transfers;       /* Under way on it. */
    int64_t compute_mark_ps; /* Its compute time when the first of those began. */
    int64_t received_bytes;  /* In lone messages; collectives are added at the end. */
    ts_trail trail;
} ts_runner;

/** The devices on which a value is still being made by a collective. */
typedef struct ts_pending {
    int32_t count;
    bool *on;
} ts_pending;

/** One issue of a collective by a team, from the first arrival to the last finish. */
typedef struct ts_gathering {
    const ts_team *team; /* Null once it is over. */
    int32_t arrived, finished;
    int32_t *instructions; /* For each seat. */
    int32_t history;       /* Of the last to arrive. */
    int64_t start_ps;
} ts_gathering;

/** A team's gatherings that have not all started. */
typedef struct ts_agenda {
    int32_t earlier; /* How many came before those listed. */
    ts_index_list gatherings;
    int32_t finished;
} ts_agenda;

/** An exchange that the program uses. */
typedef struct ts_venue {
    ts_circuit circuit;
    int32_t *issued; /* By each device. */
} ts_venue;

/** A lone message, on its way. */
typedef struct ts_flight {
    ts_cause cause;
    int32_t from, to; /* Devices. */
    int32_t mailbox;  /* Of a send. */
    int32_t outcomes_left;
} ts_flight;

typedef struct ts_mailbox {
    int32_t sent, landed, taken;
} ts_mailbox;

typedef struct ts_engine {
    ts_arena *arena;
    const ts_program *program;
    const ts_cell *cell;
    const ts_observer *observer; /* Never null. */
    ts_timing *timing;
    bool can_diverge, takes_shortcuts;
    int64_t now_ps;
    ts_queue *queue;
    ts_network *network; /* Only its figures are current, unless `replay` remembers nothing. */
    ts_replay *replay;
    int64_t under_way; /* Gatherings that have started, and flights. */
    ts_runner *devices;
    ts_trails trails;

    ts_venue *venues;   /* For each exchange of the catalog; zeroed if unused. */
    ts_agenda *agendas; /* For each team. */
    int32_t team_count;
    ts_pending *pending; /* For each value. */
    TS_POOL(ts_gathering) gatherings;

    ts_mailboxes mailboxes;
    ts_mailbox *mail;
    int64_t *semaphores; /* At device * semaphore count + semaphore. */
    TS_POOL(ts_flight) flights;
} ts_engine;

/** Runs until nothing is left to happen, the clock is full or the network gives up. */
void ts_engine_run(ts_engine *engine);

/** Ends a device's wait. */
void ts_device_wake(ts_engine *engine, int32_t device, ts_cause cause);

/** Counts a collective or message that begins or ends on a device; `cause` is the latter's. */
void ts_device_transfer_begins(ts_engine *engine, int32_t device);
void ts_device_transfer_ends(ts_engine *engine, int32_t device, ts_cause cause);

/** Notes that a device spent this time on an instruction. */
void ts_engine_record(ts_engine *engine, int32_t instruction, int32_t device, int64_t start_ps,
                      int64_t end_ps);

/* These two issue the instruction at the cursor. They give false if the device now has to wait. */
bool ts_issue_collective(ts_engine *engine, int32_t device);
bool ts_issue_transfer(ts_engine *engine, int32_t device);

void ts_gathering_finished(ts_engine *engine, int32_t gathering, int32_t seat);
void ts_flight_progressed(ts_engine *engine, int32_t flight, bool landed);

/** Fills in the timing's totals, link loads and critical path. */
void ts_engine_tally(ts_arena *arena, ts_engine *engine);

/* The key of an event that wakes a device is its core. Any other starts a gathering, and adds its
 * instruction, so that collectives that start together take the links in program order. */
enum {
    TS_KEY_GATHERING = 2,
};

static inline int64_t *ts_engine_semaphore(const ts_engine *engine, int32_t device,
                                           int32_t semaphore)
{
    return &engine->semaphores[(int64_t)device * engine->program->semaphores.count + semaphore];
}
