#include "base/progress.h"
#include "base/units.h"
#include <stdio.h>
#include <unistd.h>

static const double FIRST_AFTER_S = 1, INTERVAL_S = 0.2;

ts_progress ts_progress_begin(const char *what, bool wanted)
{
    const double now_s = ts_host_seconds();
    return (ts_progress){what, now_s, now_s + FIRST_AFTER_S, wanted && isatty(STDERR_FILENO),
                         false};
}

void ts_progress_update(ts_progress *progress, double share)
{
    const double now_s = progress->wanted ? ts_host_seconds() : 0;
    if (!progress->wanted || now_s < progress->next_s)
        return;
    fprintf(stderr, "\r%s: %3.0f%% after %.0f s of host time", progress->what, 100 * share,
            now_s - progress->started_s);
    fflush(stderr);
    progress->next_s = now_s + INTERVAL_S;
    progress->shown = true;
}

void ts_progress_end(ts_progress *progress)
{
    if (!progress->shown)
        return;
    fprintf(stderr, "\r%79s\r", "");
    fflush(stderr);
    progress->shown = false;
}
