/* Passes over a whole planned program. */
#pragma once
#include "plan/planner.h"

/** Computes the results of `remat` steps again for their later readers. */
ts_status ts_rematerialize(ts_planner *planner, ts_error *err);
/** Moves gathers earlier, as `prefetch` asks. The planner's origins are then out of date. */
void ts_prefetch(ts_planner *planner);
