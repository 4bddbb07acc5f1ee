/* Fused attention, split among devices by batch and by heads. */
#include "plan/local.h"
#include "plan/reshard.h"
#include "plan/step_kind.h"
#include <float.h>
#include <math.h>

enum {
    BATCH,
    LENGTH,
    HEADS,
    DEPTH
};

static bool shapes_fit(const ts_shape *q, const ts_shape *k, const ts_shape *v)
{
    return q->rank == 4 && k->rank == 4 && v->rank == 4 && k->dims[BATCH] == q->dims[BATCH] &&
           v->dims[BATCH] == q->dims[BATCH] && k->dims[LENGTH] == v->dims[LENGTH] &&
           k->dims[HEADS] == v->dims[HEADS] && q->dims[HEADS] % k->dims[HEADS] == 0 &&
           k->dims[DEPTH] == q->dims[DEPTH];
}

static ts_status lower_attention(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_arena *arena = planner->arena;
    ts_tensor qkv[3];
    TS_TRY(ts_step_inputs(planner, 3, 3, qkv, NULL, err));
    const ts_dtype dtype = ts_plan_dtype(planner, qkv);
    if (!shapes_fit(&qkv[0].shape, &qkv[1].shape, &qkv[2].shape) || !ts_dtype_is_float(dtype))
        return ts_bad_input(
            err, ts_step_where(planner, "inputs"),
            "attention takes floats q [batch, queries, heads, depth] and k and v "
            "[batch, keys, heads or a divisor of them, depth], not %s %s, %s and %s",
            ts_dtype_name(dtype), ts_shape_text(arena, &qkv[0].shape),
            ts_shape_text(arena, &qkv[1].shape), ts_shape_text(arena, &qkv[2].shape));
    ts_attention *attention = TS_NEW(arena, ts_attention);
    *attention =
        (ts_attention){1 / sqrt((double)qkv[0].shape.dims[DEPTH]), false, planner->at.precision};
    TS_TRY(ts_read_number(ts_step_key(planner, "scale"), "scale", -FLT_MAX, FLT_MAX,
                          &attention->scale, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "causal"), "causal", &attention->causal, err));

    ts_shape shape = qkv[0].shape;
    shape.dims[DEPTH] = qkv[2].shape.dims[DEPTH];
    ts_sharding wanted = qkv[0].sharding, shared = {0};
    bool given;
    TS_TRY(ts_step_sharding(planner, &shape, &wanted, &given, err));
    shared.dims[BATCH] = wanted.dims[BATCH];
    for (int i = 0; i < wanted.dims[HEADS].count; i++) {
        const int axis = (uint8_t)wanted.dims[HEADS].axis[i];
        const int64_t shards =
            (int64_t)ts_axes_size(planner->mesh, &shared.dims[HEADS]) * planner->mesh->sizes[axis];
        if (qkv[1].shape.dims[HEADS] % shards != 0)
            break;
        ts_axes_append(&shared.dims[HEADS], axis);
    }
    ts_sharding queries = shared;
    /* A causal mask depends on where a query lies, so only without one are queries split. */
    if (!attention->causal)
        queries.dims[LENGTH] = wanted.dims[LENGTH];
    int32_t values[3];
    for (int i = 0; i < 3; i++) {
        TS_TRY(ts_plan_convert(planner, &qkv[i], dtype, &qkv[i], err));
        TS_TRY(ts_plan_fetch(planner, &qkv[i], i == 0 ? &queries : &shared, &qkv[i], err));
        values[i] = qkv[i].value;
    }
    ts_plan_split_along(planner, ts_sharding_mask(&queries));
    const ts_tensor result = ts_plan_tensor(planner, dtype, &shape, &queries);
    TS_TRY(ts_plan_emit(planner,
                        (ts_instruction){.opcode = TS_OP_ATTENTION,
                                         .input_count = 3,
                                         .output_count = 1,
                                         .inputs = values,
                                         .outputs = &result.value,
                                         .attention = attention},
                        err));
    return ts_step_output(planner, &result, err);
}

const ts_step_kind ts_attention_steps[] = {
    {"attention", "inputs output sharding causal scale precision", lower_attention, 0},
    {0},
};
