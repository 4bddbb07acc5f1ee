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

/** Closed forms alone. */
ts_attempt ts_attempt_of(const ts_program *program);

/** Keeps nothing in the arena. Unless `timed`, it gives closed forms alone. */
ts_attempt ts_attempt_run(ts_arena *arena, const ts_job *job, const ts_machine *machine,
                          ts_planner_kind planner, bool timed);

/** Of two timed attempts. One that hangs loses to any that does not. */
bool ts_attempt_beats(const ts_attempt *a, const ts_attempt *b);

/** Whether timing it takes so little that several attempts go unnoticed. */
bool ts_program_is_small(const ts_program *program);
