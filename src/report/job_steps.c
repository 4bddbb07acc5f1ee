/* Adds instructions up by step, over all rounds of a loop. */
#include "base/hash.h"
#include "base/numbers.h"
#include "report/job.h"
#include <assert.h>
#include <math.h>

typedef struct step_total {
    int32_t first_instruction; /* The first that has FLOPs, if any does. */
    double local_ps, link_ps, limited_ps[TS_LIMITER_COUNT];
    double flops, padded_flops, peak_ps, hbm_bytes, least_bytes, ideal_ps, mxu_cycles;
} step_total;

typedef struct exchange_total {
    int32_t first_instruction, count;
    double time_ps;
    int64_t received_bytes;
    int32_t max_hops;
} exchange_total;

typedef struct totals {
    step_total *steps;
    TS_LIST(int32_t) order; /* Of the steps. */
    TS_LIST(exchange_total) exchanges;
    double model_ps;
} totals;

/* Each array once, and unpadded. */
static double least_bytes(const ts_program *program, const ts_instruction *instruction)
{
    double bytes = 0;
    for (int32_t i = 0; i < instruction->input_count + instruction->output_count; i++) {
        const ts_value *value = &program->values.items[ts_instruction_value(instruction, i)];
        bytes += value->fused
                     ? 0
                     : (double)ts_dtype_bytes(value->dtype, ts_shape_elements(&value->shape));
    }
    return fmin(bytes, (double)instruction->cost.hbm_bytes);
}

static void add_local(const ts_program *program, const ts_instruction *instruction, totals *all)
{
    const ts_machine *machine = program->machine;
    const ts_cost *cost = &instruction->cost;
    step_total *total = &all->steps[instruction->step];
    const double peak_ps = cost->flops > 0 ? 1e12 * cost->flops / cost->peak_flops_per_s : 0;
    const double bytes = least_bytes(program, instruction);
    if (total->flops == 0 && cost->flops > 0)
        total->first_instruction = (int32_t)(instruction - program->instructions.items);
    total->local_ps += (double)cost->time_ps;
    total->limited_ps[ts_cost_limiter(cost)] += (double)cost->time_ps;
    total->flops += cost->flops;
    total->padded_flops += cost->padded_flops;
    total->peak_ps += peak_ps;
    total->hbm_bytes += (double)cost->hbm_bytes;
    total->least_bytes += bytes;
    total->mxu_cycles += (double)cost->mxu_cycles;
    total->ideal_ps += fmax(peak_ps, 1e12 * bytes * machine->devices_per_chip /
                                         machine->slice->chip->hbm_bytes_per_s);
    if (peak_ps > 0 && !instruction->recomputed)
        all->model_ps +=
            peak_ps * ts_executing_share(program, instruction) / (1 + instruction->replicas);
}

static totals add_up(ts_arena *arena, const ts_estimate *estimate)
{
    const ts_program *program = estimate->program;
    totals all = {.steps = TS_NEW_ARRAY(arena, step_total, program->steps.count)};
    bool *seen = TS_NEW_ARRAY(arena, bool, program->steps.count);
    ts_map *exchange_index = ts_map_create(arena);
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const ts_instruction_timing *timing = &estimate->timing.instructions[i];
        if (!seen[instruction->step]) {
            seen[instruction->step] = true;
            all.steps[instruction->step].first_instruction = i;
            TS_PUSH(arena, all.order) = instruction->step;
        }
        if (ts_is_local(instruction->opcode)) {
            add_local(program, instruction, &all);
            continue;
        }
        all.steps[instruction->step].link_ps += (double)ts_max(timing->duration_ps, 0);
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_exchange *exchange = instruction->collective.exchange;
        const int64_t key[] = {instruction->step, exchange->request.kind, exchange->bytes,
                               ts_axes_mask(&exchange->request.groups->axes)};
        int64_t *index = ts_map_slot(exchange_index, key, sizeof key);
        if (*index < 0) {
            *index = all.exchanges.count;
            TS_PUSH(arena, all.exchanges) = (exchange_total){.first_instruction = i};
        }
        assert(all.exchanges.items);
        exchange_total *total = &all.exchanges.items[*index];
        total->count++;
        total->time_ps += (double)ts_max(timing->duration_ps, 0);
        total->received_bytes = ts_max(total->received_bytes, timing->received_bytes);
        total->max_hops = (int32_t)ts_max(total->max_hops, timing->max_hops);
    }
    return all;
}

static void put_step(ts_arena *arena, json_t *entry, const ts_step *step, const step_total *total)
{
    const ts_limiter limiter =
        total->link_ps > total->local_ps ? TS_LIMITER_LINKS
        : total->limited_ps[TS_LIMITER_MEMORY] > total->limited_ps[TS_LIMITER_COMPUTE]
            ? TS_LIMITER_MEMORY
            : TS_LIMITER_COMPUTE;
    ts_put_text(entry, "op", step->op);
    ts_put_text(entry, "name", step->name);
    ts_put_where(arena, entry, "where", step->where);
    ts_put_integer(entry, "order", total->first_instruction);
    ts_put_number(entry, "time_us", total->local_ps / TS_PS_PER_US);
    ts_put_number(entry, "communication_us", total->link_ps / TS_PS_PER_US);
    ts_put_number(entry, "ideal_time_us", total->ideal_ps / TS_PS_PER_US);
    ts_put_text(entry, "bound_by", ts_limiter_names[limiter]);
    ts_put_number(entry, "flops", total->flops);
    ts_put_number(entry, "hbm_bytes", total->hbm_bytes);
    if (total->flops == 0)
        return;
    ts_put_number(entry, "intensity", total->flops / total->hbm_bytes);
    ts_put_number(entry, "ideal_intensity", total->flops / total->least_bytes);
    ts_put_number(entry, "peak_tflops", total->flops / total->peak_ps);
    ts_put_number(entry, "mxu_cycles", total->mxu_cycles);
    ts_put_number(entry, "mxu_utilization", total->peak_ps / total->local_ps);
    ts_put_number(entry, "padding_waste", 1 - total->flops / total->padded_flops);
}

static void put_exchange(ts_arena *arena, json_t *entry, const ts_program *program,
                         const exchange_total *total, int32_t step_index)
{
    const ts_instruction *instruction = &program->instructions.items[total->first_instruction];
    const ts_exchange *exchange = instruction->collective.exchange;
    ts_put_text(entry, "kind", ts_collective_kind_names[exchange->request.kind]);
    ts_put_axes(entry, "axes", &program->machine->mesh, &exchange->request.groups->axes);
    ts_put_integer(entry, "group_size", exchange->request.groups->size);
    ts_put_text(entry, "algorithm", exchange->algorithm_name);
    ts_put_integer(entry, "bytes", exchange->bytes);
    ts_put_integer(entry, "received_bytes", total->received_bytes);
    ts_put_integer(entry, "max_hops", total->max_hops);
    ts_put_integer(entry, "count", total->count);
    ts_put_number(entry, "time_us", total->time_ps / total->count / TS_PS_PER_US);
    ts_put_text(entry, "reason", instruction->reason);
    ts_put_integer(entry, "step", step_index);
    ts_put_integer(entry, "order", total->first_instruction);
    ts_put_where(arena, entry, "where", program->steps.items[instruction->step].where);
}

void ts_report_steps(ts_arena *arena, json_t *report, const ts_job_outcome *outcome)
{
    const ts_program *program = outcome->estimate->program;
    const totals all = add_up(arena, outcome->estimate);
    int32_t *index_of = TS_NEW_ARRAY(arena, int32_t, program->steps.count);
    json_t *mxu = ts_put_object(report, "mxu"), *steps = ts_put_array(report, "steps");
    step_total sum = {0};
    for (int32_t i = 0; i < all.order.count; i++) {
        const int32_t step = all.order.items[i];
        const step_total *total = &all.steps[step];
        json_t *entry = ts_put_object(steps, NULL);
        index_of[step] = i;
        put_step(arena, entry, &program->steps.items[step], total);
        const ts_added_error *errors = outcome->ran ? outcome->ran->added_errors : NULL;
        if (errors && errors[step].value_squares > 0) {
            json_t *error = ts_put_object(entry, "added_error");
            ts_put_number(error, "largest", errors[step].largest);
            ts_put_number(error, "relative_rms",
                          sqrt(errors[step].squares / errors[step].value_squares));
        }
        sum.flops += total->flops;
        sum.padded_flops += total->padded_flops;
        sum.peak_ps += total->peak_ps;
        sum.local_ps += total->flops > 0 ? total->local_ps : 0;
    }
    ts_put_number(mxu, "flops", sum.flops);
    ts_put_number(mxu, "hbm_gb_s",
                  program->machine->slice->chip->hbm_bytes_per_s / 1e9 /
                      program->machine->devices_per_chip);
    if (sum.flops > 0 && !outcome->estimate->timing.hang) {
        ts_put_number(mxu, "utilization", sum.peak_ps / sum.local_ps);
        ts_put_number(mxu, "padding_waste", 1 - sum.flops / sum.padded_flops);
        ts_put_number(mxu, "model_flops_utilization",
                      all.model_ps / (double)outcome->estimate->timing.time_ps);
    }
    json_t *collectives = ts_put_array(report, "collectives");
    for (const exchange_total *total = all.exchanges.items;
         total && total < all.exchanges.items + all.exchanges.count; total++)
        put_exchange(arena, ts_put_object(collectives, NULL), program, total,
                     index_of[program->instructions.items[total->first_instruction].step]);
}
