/* The builder behind tpuslice/schedule.h, with what the built-in algorithms use beyond it: strided
 * regions, and a choice of way. */
#pragma once
#include "collective/action.h"

struct ts_schedule {
    const ts_exchange *exchange;
    int32_t member, size;
    int32_t lane, step;
    ts_way way; /* Of the messages that follow. */
    ts_action_visitor *visitor;
    void *context;
};

/** A send or a receive. */
static inline void ts_schedule_message(const ts_schedule *schedule, ts_action_kind kind,
                                       int32_t peer, ts_buffer_kind buffer, const ts_region *region,
                                       int64_t timed_bytes)
{
    const ts_action action = {.kind = kind,
                              .lane = schedule->lane,
                              .step = schedule->step,
                              .peer = peer,
                              .way = schedule->way,
                              .buffer = buffer,
                              .region = region,
                              .timed_bytes = timed_bytes};
    schedule->visitor(schedule->context, &action);
}

/** A send or a receive of `count` pieces from `first` on, timed as if each were the largest. */
void ts_schedule_piece_message(const ts_schedule *schedule, ts_action_kind kind, int32_t peer,
                               ts_buffer_kind buffer, int32_t first, int32_t count);

/** A copy or a combination. */
void ts_schedule_local(const ts_schedule *schedule, ts_action_kind kind,
                       ts_buffer_kind source_buffer, const ts_region *source, ts_buffer_kind buffer,
                       const ts_region *region);

/** Modelled bytes. */
int64_t ts_schedule_bytes(const ts_schedule *schedule, int64_t elements);
