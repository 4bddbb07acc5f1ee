#include "estimate/alternatives.h"
#include "base/numbers.h"
#include "estimate/placing.h"
#include <math.h>

/* Local work and communication each scale by their closed forms, and as much of the shorter one is
 * hidden as before. */
static int64_t scaled_time_ps(const ts_timing *timing, const ts_attempt *own,
                              const ts_attempt *other)
{
    const double links_ps = (double)(timing->exposed_ps + timing->hidden_ps);
    const double local_ps = (double)timing->compute_ps;
    const double other_links_ps =
        own->links_ps > 0 ? links_ps * other->links_ps / own->links_ps : links_ps + other->links_ps;
    const double other_local_ps =
        own->local_ps > 0 ? local_ps * other->local_ps / own->local_ps : other->local_ps;
    const double hidden_share = (double)timing->hidden_ps / fmax(1, fmin(links_ps, local_ps));
    const double ps =
        other_links_ps + other_local_ps - hidden_share * fmin(other_links_ps, other_local_ps);
    return ts_ps_from_seconds(ps * 1e-12);
}

static ts_alternative outcome(const ts_estimate *estimate, const ts_attempt *own,
                              const ts_attempt *other)
{
    if (!other->usable)
        return (ts_alternative){0};
    return (ts_alternative){
        .tried = true,
        .timed = other->timed,
        .hangs = other->hangs,
        .fits = other->fits,
        .time_ps = other->timed
                       ? other->time_ps
                       : ts_max(estimate->bound_ps, scaled_time_ps(&estimate->timing, own, other))};
}

ts_alternatives ts_try_alternatives(ts_arena *arena, const ts_estimate *estimate)
{
    const ts_job *job = estimate->job;
    const ts_program *program = estimate->program;
    const ts_hang *hang = estimate->timing.hang;
    const bool timed = ts_program_is_small(program);
    ts_alternatives found = {0};
    /* Only the clock can tell whether a hang would go, and no placement cures a wrong program. */
    const bool curable =
        hang && (hang->kind == TS_HANG_BUFFER_CYCLE || hang->kind == TS_HANG_NO_LINK);
    if (program->machine->device_count == 1 || (hang && !(curable && timed)))
        return found;
    const ts_attempt own = ts_attempt_of(program);
    ts_attempt other;
    ts_error ignored;
    if (!ts_job_wants_best_placement(job) &&
        ts_best_placement_attempt(arena, job, program, timed, &other, &ignored) == TS_OK)
        found.placement = outcome(estimate, &own, &other);
    if (job->planner != TS_PLANNER_BEST && !hang && program->depends_on_planner) {
        other = ts_attempt_run(arena, job, program->machine, TS_PLANNER_BEST, timed);
        found.planner = outcome(estimate, &own, &other);
    }
    return found;
}
