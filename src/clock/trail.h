/* How a device came to be where it is in time: the makings of the critical path. Devices share
 * their histories, and one that nobody continues is dropped, so few are ever kept. */
#pragma once
#include "clock/clock.h"
#include "clock/pool.h"

/** What ended a wait. */
typedef struct ts_cause {
    int32_t history;     /* Of the device that set it off; -1 at the start of the program. */
    int32_t instruction; /* The transfer that followed that history, or -1. */
    int32_t link;        /* Of a lone message; otherwise -1. */
    int64_t start_ps;
} ts_cause;

/** A wait, and then instructions back to back. */
typedef struct ts_trail {
    ts_cause cause;
    int32_t position;
    int32_t first, end; /* Instructions. */
    int64_t start_ps;
    uint64_t digest; /* Of its times and instructions, to break ties without naming a chip. */
    int32_t holders;
} ts_trail;

typedef struct ts_trails {
    ts_arena *arena;
    TS_POOL(ts_trail) kept;
} ts_trails;

/** Starts a device's trail afresh after a wait. */
void ts_trail_restart(ts_trails *trails, ts_trail *trail, ts_cause cause, int32_t instruction,
                      int64_t now_ps);

/** Keeps a trail up to the instruction `end` as a history, which the caller must release. */
int32_t ts_trail_keep(ts_trails *trails, const ts_trail *trail, int32_t end);
void ts_trail_release(ts_trails *trails, int32_t history);

/** Writes a history as the timing's critical path. */
void ts_trail_unwind(ts_arena *arena, const ts_trails *trails, int32_t history,
                     const ts_program *program, ts_timing *timing);
