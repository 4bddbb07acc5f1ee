/* Goes through one group's schedules with no time and no data, each receive after its send. */
#pragma once
#include "collective/action.h"

/** What it leaves in `*parcel` at a send, it finds there at the matching receive. */
typedef void ts_reenactment_visitor(void *context, int32_t member, const ts_action *action,
                                    int64_t *parcel);

typedef struct ts_reenactment ts_reenactment;

ts_reenactment *ts_reenactment_create(ts_arena *arena, const ts_exchange *exchange);

/** Goes on until every lane has ended, waits, or has come to a step past `last_step`. */
void ts_reenactment_until(ts_reenactment *replay, int32_t last_step,
                          ts_reenactment_visitor *visitor, void *context);

/** One end of a message that lacks the other. */
typedef struct ts_loose_end {
    int32_t member, peer, lane, step;
} ts_loose_end;

/** After a replay to the end, these find a receive that still waits, and a send that is unread. */
bool ts_reenactment_find_waiting(const ts_reenactment *replay, ts_loose_end *found);
bool ts_reenactment_find_unread(const ts_reenactment *replay, ts_loose_end *found);
