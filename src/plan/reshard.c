#include "plan/reshard.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include <string.h>

ts_status ts_plan_collective(ts_planner *planner, const ts_request *request,
                             ts_collective collective, const char *reason, const ts_tensor *input,
                             const ts_tensor *output, ts_error *err)
{
    const ts_where where = ts_step_where(planner, request->algorithm ? "algorithm" : NULL);
    TS_TRY(ts_exchange_plan(planner->program->catalog, request, where, &collective.exchange, err));
    const ts_instruction instruction = {
        .opcode = TS_OP_COLLECTIVE, .reason = reason, .collective = collective};
    return input ? ts_plan_emit_unary(planner, instruction, input, output, err)
                 : ts_plan_emit(planner, instruction, err);
}

static const char *reason_for(const ts_planner *planner, const ts_tensor *tensor,
                              const ts_moves *moves)
{
    ts_arena *arena = planner->arena;
    const ts_sharding *to = &moves->items[moves->count - 1].after;
    const int rank = tensor->shape.rank;
    uint32_t partial = 0;
    if (planner->job->catalog) /* A search plans thousands of jobs, and prints none. */
        return "";
    for (int i = 0; i < moves->count; i++)
        if (!moves->items[i].local && ts_kind_reduces(moves->items[i].kind))
            partial |= ts_axes_mask(&moves->items[i].axes);
    const ts_axes axes = ts_axes_from_mask(partial);
    const char *wanted = ts_sharding_text(arena, planner->mesh, to, rank);
    if (partial)
        return ts_format(arena, "chips along %s hold partial results for %s",
                         ts_axes_text(arena, planner->mesh, &axes), tensor->name);
    return ts_format(arena, "%s is %s, wanted as %s", tensor->name,
                     ts_sharding_text(arena, planner->mesh, &moves->start, rank), wanted);
}

ts_status ts_plan_moves(ts_planner *planner, const ts_tensor *tensor, const ts_moves *moves,
                        ts_reduction reduction, ts_tensor *result, ts_error *err)
{
    const ts_dtype dtype = ts_plan_dtype(planner, tensor);
    const char *reason = moves->count > 0 ? reason_for(planner, tensor, moves) : NULL;
    ts_tensor now = *tensor;
    for (int i = 0; i < moves->count; i++) {
        const ts_move *move = &moves->items[i];
        ts_tensor next = ts_plan_tensor(planner, dtype, &now.shape, &move->after);
        planner->program->values.items[next.value].name = next.name = now.name;
        if (move->local) {
            ts_sharding *cut = TS_NEW(planner->arena, ts_sharding);
            for (int dim = 0; dim < now.shape.rank; dim++)
                for (int k = (uint8_t)now.sharding.dims[dim].count; k < move->after.dims[dim].count;
                     k++)
                    ts_axes_append(&cut->dims[dim], move->after.dims[dim].axis[k]);
            TS_TRY(ts_plan_emit_unary(
                planner,
                (ts_instruction){.opcode = TS_OP_TAKE_SHARD, .reason = reason, .sharding = cut},
                &now, &next, err));
        } else {
            ts_request request = ts_move_request(planner, dtype, &now.shape, moves, i);
            request.reduction = ts_kind_reduces(move->kind) ? reduction : TS_REDUCE_SUM;
            TS_TRY(ts_plan_collective(planner, &request,
                                      (ts_collective){NULL, move->split_dim, move->concat_dim},
                                      reason, &now, &next, err));
        }
        now = next;
    }
    *result = now;
    return TS_OK;
}

/* XLA calls this an involuntary full rematerialization. */
static void warn_of_detour(const ts_planner *planner, const ts_tensor *tensor,
                           const ts_moves *moves)
{
    const ts_dtype dtype = ts_plan_dtype(planner, tensor);
    int64_t moved_bytes = 0, largest_bytes = 0;
    for (int i = 0; i < moves->count && moves->count > 1; i++) {
        if (moves->items[i].local)
            continue;
        const ts_request request = ts_move_request(planner, dtype, &tensor->shape, moves, i);
        const ts_exchange *exchange;
        ts_error ignored;
        if (ts_exchange_plan(planner->program->catalog, &request, TS_NOWHERE, &exchange,
                             &ignored) != TS_OK)
            return;
        moved_bytes = ts_add_capped(moved_bytes, exchange->received_bytes);
        largest_bytes = ts_max(largest_bytes, exchange->bytes);
    }
    const ts_shape shard =
        ts_shard_shape(planner->mesh, &tensor->shape, &moves->items[moves->count - 1].after);
    const int64_t needed_bytes = ts_dtype_bytes(dtype, ts_shape_elements(&shard));
    if (moved_bytes / 2 >= needed_bytes)
        ts_program_note(
            planner->program, true, planner->at.node->where,
            ts_format(planner->arena,
                      "%s: this brings each chip %s, and holds %s at once, to keep %s; `planner: "
                      "best` moves only what a chip lacks",
                      reason_for(planner, tensor, moves), ts_bytes_label(moved_bytes).text,
                      ts_bytes_label(largest_bytes).text, ts_bytes_label(needed_bytes).text));
}

ts_status ts_plan_reshard(ts_planner *planner, const ts_tensor *tensor, const ts_sharding *to,
                          ts_tensor *result, ts_error *err)
{
    if (ts_sharding_equal(&tensor->sharding, to)) {
        *result = *tensor;
        return TS_OK;
    }
    const struct {
        int32_t value, round;
        ts_sharding from, to;
    } key = {tensor->value, planner->at.round, tensor->sharding, *to};
    const void *known;
    if (ts_memo_find(&planner->resharded, &key, sizeof key, &known)) {
        *result = *(const ts_tensor *)known;
        return TS_OK;
    }
    double time_ps;
    const ts_moves moves =
        ts_plan_seeks_best(planner)
            ? ts_fastest_moves(planner, ts_plan_dtype(planner, tensor), &tensor->shape,
                               &tensor->sharding, 0, to, &time_ps)
            : ts_stepwise_moves(planner, &tensor->shape, &tensor->sharding, to);
    if (planner->kind == TS_PLANNER_XLA_LIKE && !planner->job->catalog)
        warn_of_detour(planner, tensor, &moves);
    TS_TRY(ts_plan_moves(planner, tensor, &moves, TS_REDUCE_SUM, result, err));
    if (!planner->at.only)
        ts_memo_add(&planner->resharded, &key, sizeof key,
                    ts_duplicate(planner->arena, result, 1, sizeof *result));
    return TS_OK;
}

ts_status ts_plan_fetch(ts_planner *planner, const ts_tensor *tensor, const ts_sharding *to,
                        ts_tensor *result, ts_error *err)
{
    planner->at.fetching = true;
    const ts_status status = ts_plan_reshard(planner, tensor, to, result, err);
    planner->at.fetching = false;
    return status;
}
