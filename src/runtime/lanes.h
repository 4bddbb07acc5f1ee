/* Executes an exchange's schedules on real buffers. */
#pragma once
#include "collective/action.h"
#include "runtime/engine.h"

/** A local device in a collective. Members of an in-place exchange may share their DATA. */
typedef struct ts_member {
    ts_part part;
    int32_t group, index;
    char *buffers[TS_BUFFER_KIND_COUNT];
} ts_member;

/** Collective over ranks, even one that has no members. */
void ts_run_lanes(ts_engine *engine, const ts_exchange *exchange, const ts_member *members,
                  int32_t count);
