#include "trial/trial.h"
#include "base/numbers.h"
#include "base/progress.h"
#include "base/text.h"
#include <assert.h>
#include <string.h>

typedef struct bench {
    ts_arena *arena;
    ts_world *world;
    const ts_trial *trial;
    ts_trial_result *result;
    ts_catalog *catalog;
    ts_arena *row_arena;
    ts_request request; /* These three are of the row at hand. */
    ts_trial_row row;
    ts_timing timing;
} bench;

ts_status ts_trial_program(ts_arena *arena, ts_catalog *catalog, const ts_exchange *exchange,
                           ts_program **program, ts_error *err)
{
    assert(exchange);
    const ts_request *request = &exchange->request;
    const ts_machine *machine = exchange->machine;
    ts_program *built = *program = ts_program_create(arena, machine);
    built->catalog = catalog;
    const int64_t piece = request->elements / request->groups->size;
    const ts_shape before = {2, {1, request->kind == TS_ALL_GATHER ? piece : request->elements}};
    const ts_shape after = {2, {1, request->kind == TS_REDUCE_SCATTER ? piece : request->elements}};
    const int32_t input = ts_program_add_value(built, "input", request->dtype, &before);
    const int32_t output = ts_program_add_value(built, "output", request->dtype, &after);
    const bool has_data = request->kind != TS_BARRIER;
    /* A new seed each time, so that what an earlier run left in memory cannot pass for right. */
    if (has_data)
        TS_PUSH(arena, built->inputs) = (ts_input){
            .tensor = {.name = "input",
                       .value = input,
                       .shape = {2, {machine->device_count, before.dims[1]}},
                       .sharding.dims = {ts_axes_from_mask((1U << machine->mesh.axis_count) - 1)}},
            .source = TS_SOURCE_RANDOM,
            .seed = (uint64_t)exchange->number,
            .amount = 1,
            .donated = true};
    const ts_instruction instruction = {
        .opcode = TS_OP_COLLECTIVE,
        .step = ts_program_add_step(built, ts_collective_kind_names[request->kind],
                                    exchange->algorithm_name, TS_NOWHERE),
        .input_count = has_data,
        .output_count = has_data,
        .inputs = &input,
        .outputs = &output,
        .collective = {exchange, 1, 1}};
    return ts_program_add(built, &instruction, err);
}

static void summarize(bench *self)
{
    const ts_trial_result *result = self->result;
    const ts_timing *timing = &self->timing;
    ts_trial_row *row = &self->row;
    const ts_trial_row *last =
        result->rows.count ? &result->rows.items[result->rows.count - 1] : row;
    row->bound_ps = last != row && last->exchange->request.elements == self->request.elements
                        ? last->bound_ps
                        : ts_exchange_bound_ps(self->row_arena, row->exchange);
    row->time_ps = timing->time_ps;
    row->hangs = timing->hang != NULL;
    for (int32_t link = 0; link < self->trial->machine->slice->link_count; link++)
        if (timing->link_busy_ps[link] > row->busiest_ps) {
            row->busiest_link = link;
            row->busiest_ps = timing->link_busy_ps[link];
            row->busiest_bytes = timing->link_bytes[link];
        }
}

static ts_status plan_and_time(void *context, ts_error *err)
{
    bench *self = context;
    const ts_where where = {.file = self->request.algorithm ? "--algorithm" : NULL};
    ts_program *program;
    self->row = (ts_trial_row){.busiest_link = -1};
    TS_TRY(ts_exchange_plan(self->catalog, &self->request, where, &self->row.exchange, err));
    TS_TRY(ts_trial_program(self->arena, self->catalog, self->row.exchange, &program, err));
    self->row.program = program;
    if (ts_world_rank(self->world) != 0)
        return TS_OK;
    TS_TRY(ts_clock_run(self->row_arena, program, NULL, &self->timing, err));
    summarize(self);
    return TS_OK;
}

static ts_status run_values(bench *self, ts_error *err)
{
    static const ts_run_options options = {.verify = true, .private_buffers = true};
    const ts_trial *trial = self->trial;
    ts_trial_row *row = &self->row;
    if (trial->estimate || ts_multiply_capped(row->exchange->bytes, trial->machine->device_count) >
                               trial->run_limit_bytes)
        return TS_OK;
    bool too_large;
    const ts_status admitted =
        ts_run_admit(self->row_arena, self->world, row->program, &options, &too_large, err);
    if (admitted != TS_OK)
        return too_large ? TS_OK : admitted;
    ts_run_result run;
    TS_TRY(ts_run_program(self->row_arena, self->world, row->program, &self->timing, &options, &run,
                          err));
    row->ran = true;
    row->wrong_count = run.wrong_count;
    return TS_OK;
}

/** The reason is the error's cause, without its place and its remedy. */
static void leave_out(bench *self, const ts_error *err)
{
    ts_trial_result *result = self->result;
    for (int32_t i = 0; i < result->left_out.count; i++)
        if (result->left_out.items[i].algorithm == self->request.algorithm)
            return;
    const char *cause = strstr(err->message, "error: ") + strlen("error: ");
    TS_PUSH(self->arena, result->left_out) = (ts_left_out){
        self->request.algorithm, ts_substring(self->arena, cause, strcspn(cause, ";"))};
}

static ts_status add_row(bench *self, ts_error *err)
{
    ts_trial_result *result = self->result;
    self->row_arena = ts_arena_create(self->arena);
    const ts_status status = ts_world_attempt(self->world, plan_and_time, self, err);
    if (status == TS_ERR_INPUT && self->trial->every_algorithm && !self->request.custom) {
        leave_out(self, err);
        return TS_OK;
    }
    TS_TRY(status);
    TS_TRY(run_values(self, err));
    if (result->rows.count == 0 || (self->row.hangs && !result->timing.hang)) {
        result->shown = result->rows.count;
        result->timing = self->timing;
    } else {
        ts_arena_destroy(self->row_arena);
    }
    if (self->row.wrong_count > 0)
        result->verdict = TS_VERDICT_WRONG_VALUES;
    else if (self->row.hangs && result->verdict == TS_VERDICT_OK)
        result->verdict = TS_VERDICT_HANG;
    TS_PUSH(self->arena, result->rows) = self->row;
    return TS_OK;
}

ts_status ts_trial_run(ts_arena *arena, ts_world *world, const ts_trial *trial,
                       ts_trial_result *result, ts_error *err)
{
    *result = (ts_trial_result){0};
    bench self = {.arena = arena,
                  .world = world,
                  .trial = trial,
                  .result = result,
                  .catalog = ts_catalog_create(arena, trial->machine),
                  .request = trial->request};
    self.request.groups = ts_groups_along(self.catalog, &trial->axes);
    const int64_t rows = ts_trial_row_count(trial), rows_a_size = rows / trial->sizes.count;
    ts_progress progress = ts_progress_begin("collective", ts_world_rank(world) == 0);
    ts_status status = TS_OK;
    for (int64_t row = 0; row < rows && status == TS_OK; row++) {
        const int64_t algorithm = row % rows_a_size - (trial->custom != NULL);
        self.request.elements = trial->sizes.items[row / rows_a_size];
        self.request.custom = algorithm < 0 ? trial->custom : NULL;
        self.request.algorithm = algorithm < 0 ? NULL : trial->algorithms.items[algorithm];
        status = add_row(&self, err);
        ts_progress_update(&progress, (double)(row + 1) / (double)rows);
    }
    ts_progress_end(&progress);
    /* With no row at all, `err` still says why the last algorithm was left out. */
    return status == TS_OK && result->rows.count == 0 ? TS_ERR_INPUT : status;
}
