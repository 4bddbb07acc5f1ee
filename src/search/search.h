/* The best way to shard, place and run a job. Forecasts pick the finalists; the clock ranks them.
 */
#pragma once
#include "search/space.h"
#include "search/verdict.h"

typedef struct ts_finalist {
    ts_judged judged;
    const ts_space *space;
    ts_candidate candidate;
    const char *changes; /* To the placement and collective algorithms, in words; may be empty. */
    bool as_written;
} ts_finalist;

typedef TS_LIST(ts_finalist) ts_finalist_list;

typedef struct ts_search_options {
    const ts_node *const *documents; /* The job on each slice; gains are over the first. */
    int32_t document_count;
    double effort;
    const atomic_bool *interrupted;
    bool show_progress;
} ts_search_options;

typedef struct ts_search {
    ts_judged given;
    ts_finalist_list finalists; /* Those that end and fit, fastest first. */
    int64_t forecast_count, timed_count;
    bool exhaustive; /* Every candidate was timed, or bounded above the winner. */
    /* If nothing fits. */
    int64_t least_excess_bytes;
    const char *larger_slice; /* On which something would, or null. */
} ts_search;

ts_status ts_search_run(ts_arena *arena, const ts_search_options *options, ts_search *search,
                        ts_error *err);

/** The job on another slice, with its mesh resized if it does not fit. */
const ts_node *ts_job_refitted(ts_arena *arena, const ts_node *document);
/** The smallest slice of the same generation on which some candidate fits, or null. */
const char *ts_smallest_fitting_slice(ts_arena *arena, const ts_space *space,
                                      const atomic_bool *interrupted);

/** A job file's text, with its paths made absolute so that it works from any folder. */
char *ts_job_text(ts_arena *arena, const ts_node *document);
