/* `placement: best`: the hardware's candidates, judged by the clock. */
#pragma once
#include "estimate/attempt.h"

/** Plain data, so that one rank can choose for all. */
typedef struct ts_placement_choice {
    double traffic[TS_MAX_MESH_AXES]; /* Bytes along each mesh axis. */
    int32_t candidate;                /* -1 where the job's own placement stands. */
} ts_placement_choice;

bool ts_job_wants_best_placement(const ts_job *job);

/** Does nothing unless the job asks for `best`. The choice is never slower than `jax`. */
ts_status ts_placement_choose(ts_arena *arena, const ts_job *job, ts_placement_choice *choice,
                              ts_error *err);

ts_status ts_job_compile_with(ts_arena *arena, const ts_job *job, const ts_placement_choice *choice,
                              const ts_program **program, ts_error *err);

/** What `best` would come to, by closed forms alone unless `timed`. Not usable if the job does not
 *  communicate, so that no placement matters. */
ts_status ts_best_placement_attempt(ts_arena *arena, const ts_job *job, const ts_program *as_placed,
                                    bool timed, ts_attempt *attempt, ts_error *err);
