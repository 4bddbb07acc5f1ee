/* One line on a terminal that says how far long work has come. Silent anywhere else. */
#pragma once
#include <stdbool.h>

typedef struct ts_progress {
    const char *what;
    double started_s, next_s;
    bool wanted, shown;
} ts_progress;

/** Nothing shows unless `wanted`, standard error is a terminal, and the work outlasts a second. */
ts_progress ts_progress_begin(const char *what, bool wanted);

/** Cheap enough to call often, from one thread. `share` is between 0 and 1. */
void ts_progress_update(ts_progress *progress, double share);

/** Erases the line. */
void ts_progress_end(ts_progress *progress);
