#include "api/perform.h"
#include "report/job.h"
#include "tpuslice/tpuslice.h"
#include <math.h>
#include <stdlib.h>

struct ts_result {
    ts_arena *arena;
    json_t *report;
    ts_verdict verdict;
};

typedef struct request {
    ts_arena *arena;
    ts_job_order order;
    bool runs;
    ts_result *result;
} request;

static ts_status perform(void *context, ts_error *err)
{
    request *self = context;
    ts_result *result = self->result = TS_NEW(self->arena, ts_result);
    *result = (ts_result){.arena = self->arena, .report = ts_json_root(self->arena)};
    ts_arena *scratch = ts_arena_create(self->arena);
    ts_world *world = NULL;
    if (self->runs)
        TS_TRY(ts_world_open(scratch, &world, err));
    const ts_status status =
        ts_job_perform(scratch, world, &self->order, result->report, &result->verdict, err);
    if (world)
        ts_world_close(world);
    ts_arena_destroy(scratch);
    return status;
}

static ts_status perform_file(const char *path, const ts_job_options *given, bool runs,
                              ts_result **result, ts_error *err)
{
    const ts_job_options options = given ? *given : (ts_job_options){0};
    *result = NULL;
    if (!(options.pace >= 0 && options.pace <= TS_MAX_PACE))
        return ts_bad_input(err, TS_NOWHERE, "pace must be from 0 to %g", TS_MAX_PACE);
    request self = {
        .arena = ts_arena_create(NULL),
        .order = {.path = path,
                  .overrides = {.topology = options.topology, .settings = options.settings},
                  .run = {.output_dir = options.output_dir,
                          .pace = options.pace,
                          .verify = !options.no_verify}},
        .runs = runs};
    if (!self.arena)
        return ts_host_failed(err, "the host is out of memory");
    while (options.settings && options.settings[self.order.overrides.setting_count])
        self.order.overrides.setting_count++;
    const ts_status status = ts_guarded(perform, &self, err);
    if (status == TS_OK)
        *result = self.result;
    else
        ts_arena_destroy(self.arena);
    return status;
}

ts_status ts_estimate_file(const char *path, const ts_job_options *options, ts_result **result,
                           ts_error *err)
{
    return perform_file(path, options, false, result, err);
}

ts_status ts_run_file(const char *path, const ts_job_options *options, ts_result **result,
                      ts_error *err)
{
    return perform_file(path, options, true, result, err);
}

ts_verdict ts_result_verdict(const ts_result *result)
{
    return result->verdict;
}

double ts_result_number(const ts_result *result, const char *path)
{
    const json_t *value = ts_get(result->report, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *ts_result_text(const ts_result *result, const char *path)
{
    return json_string_value(ts_get(result->report, path));
}

typedef struct printing {
    const ts_result *result;
    bool json;
    FILE *out;
} printing;

static ts_status print(void *context, ts_error *err)
{
    const printing *self = context;
    ts_arena *scratch = ts_arena_create(self->result->arena);
    if (self->json)
        fprintf(self->out, "%s\n", ts_json_text(scratch, self->result->report, JSON_INDENT(2)));
    else
        ts_print_job(scratch, self->result->report, self->out);
    ts_arena_destroy(scratch);
    return fflush(self->out) == 0 && !ferror(self->out)
               ? TS_OK
               : ts_host_failed(err, "cannot write the report");
}

ts_status ts_result_print(const ts_result *result, bool json, FILE *out, ts_error *err)
{
    return json_object_size(result->report) == 0
               ? TS_OK
               : ts_guarded(print, &(printing){result, json, out}, err);
}

void ts_result_free(ts_result *result)
{
    if (result)
        ts_arena_destroy(result->arena);
}
