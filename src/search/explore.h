/* Finding candidates worth timing: all of a small space, or those that a climb reaches. */
#pragma once
#include "search/forecast.h"
#include <stdatomic.h>

typedef struct ts_prospect {
    ts_candidate candidate;
    ts_forecast forecast;
} ts_prospect;

typedef TS_LIST(ts_prospect) ts_prospect_list;

/** The work on one mesh, with an arena of its own. */
typedef struct ts_explorer {
    ts_forecaster forecaster;
    const atomic_bool *interrupted;
    struct ts_map *seen; /* Prospects by signature. */
    ts_prospect_list prospects;
    int32_t best; /* Among them, or -1. */
    int64_t tried_count;
} ts_explorer;

/** Forecasts a candidate and remembers it. Returns whether it is the best so far. */
bool ts_explorer_try(ts_explorer *explorer, const ts_choice *choices);
/** How many algorithms a variable may take; at least 1. */
int ts_algorithm_count(const ts_space *space, const ts_variable *variable);

/** How many candidates there are on a mesh; it stops counting past `most`. */
int64_t ts_count_candidates(ts_arena *arena, const ts_space *space, const ts_mesh *mesh,
                            int64_t most);
void ts_enumerate(ts_explorer *explorer);
/** Improves on the best so far, until no move helps or the forecaster has done so much work. */
void ts_climb(ts_explorer *explorer, int64_t most_work);

typedef struct ts_exploration {
    ts_prospect_list prospects; /* The most promising first. */
    int64_t tried_count;
    bool exhaustive;
} ts_exploration;

/** `effort` scales the work of a climb; 1 is usual. */
ts_exploration ts_explore(ts_arena *arena, const ts_space *space, double effort,
                          const atomic_bool *interrupted, bool show_progress);
