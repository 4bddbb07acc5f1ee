/* The network as the devices use it, with a memory.
 *
 * The network's future depends only on its state and on the work that it is given. So each state
 * that it passes through is kept as a node, with what came of it, and when a state comes round
 * again, as it does layer after layer, the answers are read back and no message is simulated. */
#pragma once
#include "clock/network.h"

typedef struct ts_replay ts_replay;

/** Without `remembers`, everything is simulated. */
ts_replay *ts_replay_create(ts_arena *arena, ts_network *network, bool remembers);

/** Collects work for ts_replay_start. Its ticket comes back in the outcomes. */
void ts_replay_submit(ts_replay *replay, const ts_work *work);

/** Starts the collected work, once the network has been advanced to `now_ps`. */
void ts_replay_start(ts_replay *replay, int64_t now_ps);

/** Goes on to the next outcomes and gives their time, or TS_NEVER if there are none up to and at
 *  `until_ps`. They last until the next call. */
int64_t ts_replay_advance(ts_replay *replay, int64_t until_ps, const ts_outcome_list **outcomes);
