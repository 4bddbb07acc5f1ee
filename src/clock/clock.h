/* Virtual time for a priced program: no data and no MPI.
 *
 * A device issues its instructions in order, each once its inputs are there. A local one holds the
 * device. A collective starts when the last member of the group has issued it, pays the sync
 * latency, and runs beside later instructions. Members match by exchange and count: one's kth
 * issue of an exchange meets the others' kth, whichever instructions those are. In a program that
 * differs by device or has transfers, a device waits for that start, which is how such jobs hang.
 */
#pragma once
#include "clock/hang.h"

typedef enum ts_unit {
    TS_UNIT_MXU,
    TS_UNIT_VECTOR,
    TS_UNIT_PCIE,
    TS_UNIT_COLLECTIVE, /* From its start to its end on this device. */
    TS_UNIT_COUNT,
} ts_unit;

typedef struct ts_span_event {
    int32_t instruction, position;
    ts_unit unit;
    int64_t start_ps, end_ps;
} ts_span_event;

typedef struct ts_hop_event {
    int32_t instruction, link;
    int64_t message; /* The same for all its hops, and its ts_message_event. */
    int64_t bytes;
    int64_t start_ps, end_ps; /* While it holds the link. */
} ts_hop_event;

typedef struct ts_message_event {
    int32_t instruction; /* The sender's. */
    int32_t from, to;    /* Positions. */
    int32_t lane;
    ts_way way;
    int64_t message, bytes;
    int64_t sent_ps, arrived_ps;
} ts_message_event;

/** Any callback may be null. Observing simulates every device; `hop` and `message`, every message.
 */
typedef struct ts_observer {
    void *context;
    void (*span)(void *context, const ts_span_event *event);
    void (*hop)(void *context, const ts_hop_event *event);
    void (*message)(void *context, const ts_message_event *event); /* In order of arrival. */
} ts_observer;

typedef struct ts_instruction_timing {
    int64_t start_ps, end_ps; /* The earliest and latest over devices; -1 if it never came. */
    int64_t duration_ps;      /* The longest on one device. */
    int64_t received_bytes;   /* By the device that gets most. */
    int32_t max_hops;
} ts_instruction_timing;

typedef struct ts_path_entry {
    int32_t instruction, position;
    int64_t start_ps, end_ps;
    int32_t link; /* For a transfer, the link that held it up most; otherwise -1. */
} ts_path_entry;

typedef struct ts_timing {
    int64_t time_ps;
    /* On the device that ends last; compute and exposed add up to the time. */
    int64_t compute_ps, exposed_ps, hidden_ps;
    int64_t max_received_bytes; /* Payload addressed to the device that gets most. */
    int32_t max_hops;
    int64_t message_count;
    ts_instruction_timing *instructions;
    int64_t *link_bytes; /* For each link. */
    int64_t *link_busy_ps;
    TS_LIST(ts_path_entry) critical_path; /* In order of time. */
    const ts_hang *hang;                  /* Null if the program ends well. */
    int32_t sound_instructions;           /* Those before the first whose messages are stuck. */
    int32_t simulated_devices;            /* Fewer than all where symmetry allowed. */
    int64_t simulated_events;             /* Of the network; fewer where its states recurred. */
    bool abandoned; /* Past `most_events`; nothing else but the counts then means anything. */
} ts_timing;

typedef struct ts_clock_options {
    const ts_observer *observer;
    bool no_shortcuts;   /* Simulate every device and message; the times are the same. */
    bool show_progress;  /* On a terminal. */
    int64_t most_events; /* If not 0, give up after so many: some 20 million take a host second. */
} ts_clock_options;

/** A hang is a result. Safe from several threads. It fails only past a stated limit on time or
 * messages. */
ts_status ts_clock_run(ts_arena *arena, const ts_program *program, const ts_clock_options *options,
                       ts_timing *timing, ts_error *err);
