/* A job tried on another placement or with another planner. */
#pragma once
#include "estimate/estimate.h"

typedef struct ts_attempt {
    bool usable; /* It could be planned and, if that was asked, timed. */
    bool timed;
    bool hangs, fits;
    int64_t time_ps;
    /* Closed forms, summed as if nothing overlapped. */
    double local_ps, links_ps;
} ts_attempt;

/** Whether to time a program whose closed forms are known. */
typedef bool ts_attempt_filter(const void *context, const ts_program *program,
                               const ts_attempt *attempt);

/** Closed forms alone. */
ts_attempt ts_attempt_of(const ts_program *program);

/** Keeps nothing in the arena. A null filter times every program. */
ts_attempt ts_attempt_run(ts_arena *arena, const ts_job *job, const ts_machine *machine,
                          ts_planner_kind planner, ts_attempt_filter *filter, const void *context);

/** Of two timed attempts. One that hangs loses to any that does not. */
bool ts_attempt_beats(const ts_attempt *a, const ts_attempt *b);

/** Whether timing it takes so little that several attempts go unnoticed. */
bool ts_program_is_small(const ts_program *program);
