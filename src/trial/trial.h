/* One collective alone on a slice, timed and run by several algorithms at several sizes. */
#pragma once
#include "runtime/run.h"

/** What is to be tried. */
typedef struct ts_trial {
    const ts_machine *machine;
    ts_axes axes;
    ts_request request; /* Without its groups, elements and algorithm. */
    int32_t group_size;
    TS_LIST(int64_t) sizes; /* In elements, rising. */
    const ts_algorithm *custom;
    ts_name_list algorithms; /* A null name is the topology's default. */
    bool every_algorithm;    /* Those that cannot serve are then left out, not errors. */
    bool estimate;
    int64_t run_limit_bytes; /* Over all devices; a larger row is only estimated. */
} ts_trial;

/** `custom` may be null. Errors name the options as the command spells them. */
ts_status ts_trial_read(ts_arena *arena, const ts_slice *slice, const ts_trial_options *options,
                        const ts_algorithm *custom, ts_trial *trial, ts_error *err);

static inline int64_t ts_trial_row_count(const ts_trial *trial)
{
    return (int64_t)trial->sizes.count * (trial->algorithms.count + (trial->custom != NULL));
}

typedef struct ts_trial_row {
    const ts_program *program;
    const ts_exchange *exchange;
    int64_t time_ps, bound_ps;
    bool hangs;
    int32_t busiest_link; /* -1 if no link is used. */
    int64_t busiest_bytes, busiest_ps;
    bool ran; /* With real values. */
    int64_t wrong_count;
} ts_trial_row;

typedef struct ts_left_out {
    const char *algorithm, *reason;
} ts_left_out;

/** Times are there on rank 0 alone. */
typedef struct ts_trial_result {
    TS_LIST(ts_trial_row) rows; /* By size, then algorithm. */
    TS_LIST(ts_left_out) left_out;
    int32_t shown;    /* The first row that hangs, or else the first. */
    ts_timing timing; /* Of that row. */
    ts_verdict verdict;
} ts_trial_result;

/** Collective. */
ts_status ts_trial_run(ts_arena *arena, ts_world *world, const ts_trial *trial,
                       ts_trial_result *result, ts_error *err);

/** The program of one planned exchange, on seeded values that differ on every device. */
ts_status ts_trial_program(ts_arena *arena, ts_catalog *catalog, const ts_exchange *exchange,
                           ts_program **program, ts_error *err);
