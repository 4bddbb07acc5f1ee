/* Checks a collective from its inputs and outputs alone, gathering nothing. */
#pragma once
#include "runtime/lanes.h"

typedef struct ts_audit {
    ts_engine *engine;
    const ts_exchange *exchange;
    const ts_member *members;
    int32_t count;
    int threads;
    struct ts_reference *reference; /* What a reduction should come to. */
} ts_audit;

/** Both are collective over ranks, and do nothing in a run that is not verified. What they find
 *  goes into the engine's imbalances and failures. */
ts_audit *ts_audit_inputs(ts_engine *engine, const ts_exchange *exchange, const ts_member *members,
                          int32_t count);
void ts_audit_outputs(ts_audit *audit);

/* Moves: hashes of elements and their places, whose sums over all devices must be equal. */
uint64_t ts_hash_departures(const ts_audit *audit);
uint64_t ts_hash_arrivals(const ts_audit *audit);

/* Reductions: projections of the inputs, summed over each group, against those of the outputs. */
struct ts_reference *ts_reference_from_inputs(const ts_audit *audit);
int64_t ts_count_wrong_reductions(const ts_audit *audit);
