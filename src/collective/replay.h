/* Goes through one group's schedules with no time and no data, each receive after its send. */
#pragma once
#include "collective/action.h"

/** What it leaves in `*parcel` at a send, it finds there at the matching receive. */
typedef void ts_replay_visitor(void *context, int32_t member, const ts_action *action,
                               int64_t *parcel);

typedef struct ts_replay ts_replay;

ts_replay *ts_replay_create(ts_arena *arena, const ts_exchange *exchange);

/** Goes on until every lane has ended, waits, or has come to a step past `last_step`. */
void ts_replay_until(ts_replay *replay, int32_t last_step, ts_replay_visitor *visitor,
                     void *context);

/** One end of a message that lacks the other. */
typedef struct ts_loose_end {
    int32_t member, peer, lane, step;
} ts_loose_end;

/** After a replay to the end, these find a receive that still waits, and a send that is unread. */
bool ts_replay_find_waiting(const ts_replay *replay, ts_loose_end *found);
bool ts_replay_find_unread(const ts_replay *replay, ts_loose_end *found);
