/* Steps that name devices: who executes one, and who its peer is. */
#pragma once
#include "plan/planner.h"

/** Narrows the current `only` by the step's own. */
ts_status ts_step_restrict(ts_planner *planner, ts_error *err);
/** For each position, the one that `node` names, or -1. A null node names the position itself. */
ts_status ts_read_peers(ts_planner *planner, const ts_node *node, bool wrap,
                        const int32_t **peer_of, ts_error *err);
