/* What the clock says of one job file, kept without its program. */
#pragma once
#include "estimate/estimate.h"
#include <stdatomic.h>

typedef struct ts_judged {
    const ts_node *document;
    const char *problem; /* Why it cannot be planned, or null. */
    bool judged, races;
    ts_verdict verdict;
    ts_limiter bound_by;
    const char *topology;
    int32_t chips;
    int64_t time_ps, bound_ps, peak_bytes, capacity_bytes;
    uint32_t collective_kinds; /* A bit for each that the job leaves to the topology's default. */
    int64_t work;              /* Grows with the host's time, but the same on every run. */
} ts_judged;

/** Estimates each document, on all cores. Those after the first are left unjudged once
 *  `interrupted` is set. `activity` names the progress line, or is null for none. */
void ts_judge_all(ts_arena *arena, ts_judged *jobs, int32_t count, const atomic_bool *interrupted,
                  const char *activity);

static inline bool ts_is_sound(const ts_judged *job)
{
    return job->judged && !job->problem && job->verdict == TS_VERDICT_OK;
}
