/* Whole collectives that go through a geometry one dimension at a time. */
#pragma once
#include "collective/phase.h"

#define TS_PHASED_KINDS (TS_GATHERING_KINDS | TS_KIND(TS_BROADCAST))

/** A share of the data, and the order in which it takes the dimensions. */
typedef struct ts_lane {
    int8_t order[TS_MAX_DIMENSIONS];
    int64_t start, count; /* Of each piece's elements. */
} ts_lane;

/** Fills in the lanes that have data, and at least one; gives their number. */
int ts_phased_lanes(const ts_exchange *exchange, ts_lane lanes[TS_MAX_DIMENSIONS]);

/** Whether the lanes go from phase to phase together, as one lane of the schedule. Left to drift,
 *  the large messages of one would hold up the small ones of another. */
bool ts_phased_keeps_step(const ts_exchange *exchange, int lane_count);

/** By the algorithm's geometry, `one_way` and `rotated`. */
void ts_phased_build(ts_schedule *schedule);
ts_price ts_phased_price(const ts_pricer *pricer);

/** A broadcast along a geometry of one dimension, in segments that follow each other. */
void ts_pipeline_build(ts_schedule *schedule);
ts_price ts_pipeline_price(const ts_pricer *pricer);
