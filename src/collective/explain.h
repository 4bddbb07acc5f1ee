/* Which member holds which chunk after each step, found by following the schedule itself. */
#pragma once
#include "collective/action.h"

enum {
    TS_MAX_EXPLAINED_MEMBERS = 64,
};

typedef struct ts_explained_message {
    int32_t from, to, lane;
    ts_way way;
    bool combines;
    int64_t bytes;
    TS_LIST(int32_t) chunks;
} ts_explained_message;

typedef struct ts_explained_step {
    TS_LIST(ts_explained_message) messages;
    /* At member * chunk_count + chunk: of how many members it holds that chunk, added up or side by
     * side. What it has handed on and no longer needs is not counted. */
    uint8_t *holdings;
} ts_explained_step;

/** A chunk is a run of DATA that no message splits; in a ppermute, the members' buffers count as
 *  laid end to end. */
typedef struct ts_explanation {
    int32_t chunk_count;
    const int64_t *chunk_starts; /* In elements, and one more for the end. */
    int32_t complete;            /* The holding of a chunk that lacks nothing. */
    int32_t step_count;          /* The first is the start, and has no messages. */
    ts_explained_step *steps;
} ts_explanation;

/** Fails if there is too much to show. Not for a redistribution. */
ts_status ts_exchange_explain(ts_arena *arena, const ts_exchange *exchange,
                              ts_explanation *explanation, ts_error *err);
