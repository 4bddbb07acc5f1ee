#include "search/forecast.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "program/memory.h"
#include <math.h>

enum {
    SHORT_ROUNDS = 2, /* A long loop is planned with so many rounds, and with one more. */
    DEVICES_PER_INSTRUCTION =
        16, /* Pricing a new exchange on so many costs about one instruction. */
};

ts_forecaster ts_forecaster_create(ts_arena *arena, const ts_space *space, const ts_mesh *mesh)
{
    ts_forecaster self = {.arena = arena, .space = space, .mesh = *mesh, .machine = space->machine};
    ts_error ignored;
    if (!ts_mesh_same_sizes(mesh, &space->job.mesh) &&
        ts_machine_place(arena, space->job.slice, mesh,
                         space->placement_free ? NULL : space->job.placement, &self.machine,
                         &ignored) != TS_OK)
        self.machine = NULL;
    if (self.machine)
        self.catalog = ts_catalog_create(arena, self.machine);
    return self;
}

/* One device's timeline, on which collectives take their closed forms and queue by mesh axis. */
static void walk(ts_arena *scratch, const ts_program *program, ts_forecast *forecast)
{
    double *ready_ps = TS_NEW_ARRAY(scratch, double, program->values.count);
    double axis_free_ps[TS_MAX_MESH_AXES] = {0}, device_ps = 0;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const ts_exchange *exchange =
            instruction->opcode == TS_OP_COLLECTIVE ? instruction->collective.exchange : NULL;
        for (int32_t k = 0; k < instruction->input_count; k++)
            device_ps = fmax(device_ps, ready_ps[instruction->inputs[k]]);
        double end_ps = device_ps += (double)instruction->cost.time_ps;
        if (exchange) {
            const ts_axes *axes = &exchange->request.groups->axes;
            for (int k = 0; k < axes->count; k++)
                end_ps = fmax(end_ps, axis_free_ps[axes->axis[k]]);
            end_ps += (double)exchange->cost_ps;
            for (int k = 0; k < axes->count; k++)
                axis_free_ps[axes->axis[k]] = end_ps;
            device_ps = program->machine->slice->overlap ? device_ps : end_ps;
        }
        for (int32_t k = 0; k < instruction->output_count; k++)
            ready_ps[instruction->outputs[k]] = end_ps;
        forecast->time_ps = fmax(forecast->time_ps, end_ps);
        forecast->least_ps += instruction->only ? 0 : (double)instruction->cost.time_ps;
        forecast->signature =
            ts_mix(forecast->signature +
                   (uint64_t)(exchange ? -1 - exchange->number : instruction->cost.time_ps));
    }
}

/* A size such as 4*data would make another mesh another problem. */
static bool has_same_shapes(const ts_space *space, const ts_survey *survey)
{
    bool same = survey->shardables.count == space->variables.count;
    for (int32_t i = 0; same && i < space->variables.count; i++)
        same = ts_shape_equal(&survey->shardables.items[i].tensor.shape,
                              &space->variables.items[i].given.tensor.shape);
    return same;
}

static ts_forecast plan_and_walk(ts_forecaster *self, ts_arena *scratch, ts_job job)
{
    ts_survey survey = {0};
    ts_program *program;
    ts_error ignored;
    job.survey = &survey;
    const int32_t exchanges = ts_catalog_exchange_count(self->catalog);
    const ts_status status =
        ts_job_plan(scratch, &job, self->machine, job.planner, &program, &ignored);
    self->work += 10 + program->instructions.count +
                  (int64_t)(ts_catalog_exchange_count(self->catalog) - exchanges) *
                      (10 + self->machine->device_count / DEVICES_PER_INSTRUCTION);
    ts_forecast forecast = {.usable = status == TS_OK && has_same_shapes(self->space, &survey)};
    if (forecast.usable) {
        walk(scratch, program, &forecast);
        forecast.peak_bytes = (double)ts_program_memory(scratch, program).peak_bytes;
    }
    return forecast;
}

ts_forecast ts_forecast_choices(ts_forecaster *forecaster, const ts_choice *choices)
{
    if (!forecaster->machine)
        return (ts_forecast){0};
    const ts_space *space = forecaster->space;
    ts_arena *scratch = ts_arena_create(forecaster->arena);
    ts_job job = space->job;
    job.document =
        ts_candidate_document(scratch, space, &(ts_candidate){forecaster->mesh, choices});
    job.catalog = forecaster->catalog;
    if (space->longest_loop > 2 * SHORT_ROUNDS + 1) {
        job.long_rounds = space->longest_loop;
        job.short_rounds = SHORT_ROUNDS;
    }
    ts_forecast forecast = plan_and_walk(forecaster, scratch, job);
    if (forecast.usable && job.long_rounds) {
        job.short_rounds++;
        const ts_forecast longer = plan_and_walk(forecaster, scratch, job);
        const double more = job.long_rounds - SHORT_ROUNDS;
        forecast.usable = longer.usable;
        forecast.time_ps += more * (longer.time_ps - forecast.time_ps);
        forecast.least_ps += more * (longer.least_ps - forecast.least_ps);
        forecast.peak_bytes += more * (longer.peak_bytes - forecast.peak_bytes);
    }
    ts_arena_destroy(scratch);
    const int64_t capacity_bytes =
        job.slice->chip->hbm_bytes / forecaster->machine->devices_per_chip;
    forecast.excess_bytes = fmax(0, forecast.peak_bytes - (double)capacity_bytes);
    return forecast;
}

bool ts_forecast_beats(const ts_forecast *a, const ts_forecast *b)
{
    if (a->usable != b->usable)
        return a->usable;
    if (a->excess_bytes != b->excess_bytes)
        return a->excess_bytes < b->excess_bytes;
    return a->time_ps != b->time_ps ? a->time_ps < b->time_ps : a->peak_bytes < b->peak_bytes;
}
