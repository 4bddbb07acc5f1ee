/* Collectives in which each piece goes straight from its holder to the member that needs it. */
#pragma once
#include "collective/algorithm.h"
#include "collective/schedule.h"

/** `window` messages are sent before the first of them is waited for. */
void ts_pairs_build(ts_schedule *schedule, int32_t window);

/** From the time that moving a piece between every pair takes. */
ts_price ts_pairs_price(const ts_exchange *exchange, int32_t pass_steps, double pass_ps);
