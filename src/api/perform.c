#include "api/perform.h"
#include "estimate/placing.h"
#include "report/job.h"

typedef struct performance {
    ts_arena *arena;
    const ts_job_order *order;
    bool leads;
    ts_job job;
    ts_placement_choice placement;
    const ts_program *program;
    ts_estimate estimate;
} performance;

static ts_status load(void *context, ts_error *err)
{
    performance *self = context;
    TS_TRY(ts_job_load(self->arena, self->order->path, &self->order->overrides, &self->job, err));
    return self->leads ? ts_placement_choose(self->arena, &self->job, &self->placement, err)
                       : TS_OK;
}

static ts_status plan_and_time(void *context, ts_error *err)
{
    performance *self = context;
    TS_TRY(ts_job_compile_with(self->arena, &self->job, &self->placement, &self->program, err));
    const ts_clock_options options = {.show_progress = self->order->show_progress};
    return self->leads ? ts_estimate_program(self->arena, &self->job, self->program, &options,
                                             &self->estimate, err)
                       : TS_OK;
}

/* A job that is over its HBM is not run, nor one that hangs and is too large for the host. */
static ts_status run(performance *self, ts_world *world, ts_verdict verdict, ts_run_result *result,
                     ts_error *err)
{
    bool too_large = false;
    if (verdict == TS_VERDICT_OUT_OF_HBM)
        return TS_OK;
    if (verdict == TS_VERDICT_HANG) {
        const ts_status status =
            ts_run_admit(self->arena, world, self->program, &self->order->run, &too_large, err);
        if (status != TS_OK)
            return too_large ? TS_OK : status;
    }
    return ts_run_program(self->arena, world, self->program, &self->estimate.timing,
                          &self->order->run, result, err);
}

ts_status ts_job_perform(ts_arena *arena, ts_world *world, const ts_job_order *order,
                         json_t *report, ts_verdict *verdict, ts_error *err)
{
    performance self = {
        .arena = arena, .order = order, .leads = !world || ts_world_rank(world) == 0};
    ts_run_result ran = {0};
    TS_TRY(world ? ts_world_attempt(world, load, &self, err) : load(&self, err));
    if (world)
        ts_world_broadcast(world, &self.placement, sizeof self.placement);
    TS_TRY(world ? ts_world_attempt(world, plan_and_time, &self, err) : plan_and_time(&self, err));
    *verdict = ts_estimate_verdict(&self.estimate);
    if (world) {
        ts_world_broadcast(world, verdict, sizeof *verdict);
        TS_TRY(run(&self, world, *verdict, &ran, err));
    }
    if (*verdict == TS_VERDICT_OK && ran.wrong_count > 0)
        *verdict = TS_VERDICT_WRONG_VALUES;
    if (!self.leads)
        return TS_OK;
    const ts_job_outcome outcome = {&self.estimate, ts_try_alternatives(arena, &self.estimate),
                                    ran.ranks > 0 ? &ran : NULL};
    ts_report_job(arena, report, &outcome);
    return ts_views_make(arena, report, order->views, self.program, &self.estimate.timing,
                         &self.estimate.memory, err);
}
