/* A user's own collective algorithm, beside the built-in ones. */
#include "report/collective.h"

typedef struct request {
    ts_arena *arena;
    const char *name;
    ts_schedule_builder *build;
    const ts_trial_options *options;
    FILE *out;
    ts_verdict verdict;
} request;

static ts_status read_trial(const request *self, ts_trial *trial, ts_error *err)
{
    const ts_slice *slice;
    if (!self->options->kind || !self->options->topology)
        return ts_bad_input(err, TS_NOWHERE, "the options need a kind and a topology");
    TS_TRY(ts_slice_load(self->arena,
                         ts_node_scalar(self->arena, self->options->topology, TS_NOWHERE), &slice,
                         err));
    return ts_trial_read(self->arena, slice, self->options,
                         ts_algorithm_create(self->arena, self->name, self->build), trial, err);
}

static ts_status try_in(request *self, ts_world *world, ts_error *err)
{
    ts_trial trial;
    ts_trial_result result;
    TS_TRY(ts_world_agree(world, read_trial(self, &trial, err), err));
    TS_TRY(ts_trial_run(self->arena, world, &trial, &result, err));
    if (ts_world_rank(world) != 0)
        return TS_OK;
    json_t *report = ts_json_root(self->arena);
    self->verdict = result.verdict;
    ts_report_trial(self->arena, report, &trial, &result);
    if (self->options->explain)
        TS_TRY(ts_report_explanation(self->arena, report, result.rows.items[0].exchange, err));
    if (self->options->json)
        fprintf(self->out, "%s\n", ts_json_text(self->arena, report, JSON_INDENT(2)));
    else
        ts_print_trial(self->arena, report, self->out);
    return fflush(self->out) == 0 ? TS_OK : ts_host_failed(err, "cannot write the report");
}

static ts_status try_schedule(void *context, ts_error *err)
{
    request *self = context;
    ts_world *world;
    TS_TRY(ts_world_open(self->arena, &world, err));
    const ts_status status = try_in(self, world, err);
    ts_world_close(world);
    return status;
}

int ts_schedule_try(const char *name, ts_schedule_builder *build, const ts_trial_options *options,
                    FILE *out, ts_error *err)
{
    request self = {ts_arena_create(NULL), name, build, options, out, TS_VERDICT_OK};
    if (!self.arena)
        return ts_host_failed(err, "the host is out of memory");
    const ts_status status = ts_guarded(try_schedule, &self, err);
    ts_arena_destroy(self.arena);
    return status != TS_OK ? (int)status : (int)self.verdict;
}
