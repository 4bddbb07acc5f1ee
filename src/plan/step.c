/* Reads what all steps have in common, and hands each to its op. */
#include "base/numbers.h"
#include "base/text.h"
#include "plan/devices.h"
#include "plan/reshard.h"
#include "plan/scope.h"
#include "plan/step_kind.h"
#include <string.h>

static const ts_step_kind *const tables[] = {
    ts_product_steps,   ts_structure_steps,   ts_host_steps,      ts_collective_steps,
    ts_transfer_steps,  ts_elementwise_steps, ts_reduction_steps, ts_layout_steps,
    ts_attention_steps, ts_convolution_steps, ts_quantize_steps,
};

typedef struct known_step {
    const ts_step_kind *kind;
    int32_t number;
    const char *title;
} known_step;

static ts_status find_kind(ts_arena *arena, const ts_node *op, const ts_step_kind **found,
                           ts_error *err)
{
    const char *name;
    TS_TRY(ts_read_text(op, "op", &name, err));
    for (int table = 0; table < TS_COUNT_OF(tables); table++)
        for (*found = tables[table]; (*found)->name; ++*found)
            if (ts_names_match(name, (*found)->name))
                return TS_OK;
    TS_LIST(const char *) names = {0};
    for (int table = 0; table < TS_COUNT_OF(tables); table++)
        for (const ts_step_kind *kind = tables[table]; kind->name; kind++)
            TS_PUSH(arena, names) = kind->name;
    return ts_bad_input(err, op->where, "there is no op %s; %s", ts_node_label(op).text,
                        ts_suggest(arena, name, names.items, names.count));
}

static ts_status check_keys(ts_arena *arena, const ts_node *step, const ts_step_kind *kind,
                            ts_error *err)
{
    TS_LIST(const char *) keys = {0};
    char *rest = NULL, *words = ts_format(arena, "op %s only prefetch remat pinned", kind->keys);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        TS_PUSH(arena, keys) = word;
    TS_PUSH(arena, keys) = NULL;
    return ts_read_keys(arena, step, ts_format(arena, "a %s step", kind->name), keys.items, err);
}

static ts_status recognize(ts_planner *planner, const ts_node *step, const known_step **known,
                           ts_error *err)
{
    const void *found;
    if (ts_memo_find(&planner->steps, &step, sizeof step, &found)) {
        *known = found;
        return TS_OK;
    }
    if (step->kind != TS_NODE_MAP)
        return ts_bad_input(err, step->where,
                            "a step must be a mapping such as {op: matmul, inputs: [a, b], "
                            "output: c}, not %s",
                            ts_node_label(step).text);
    known_step *entry = TS_NEW(planner->arena, known_step);
    const ts_node *op, *output = ts_node_get(step, "output");
    TS_TRY(ts_read_required(step, "op", "a step", &op, err));
    TS_TRY(find_kind(planner->arena, op, &entry->kind, err));
    TS_TRY(check_keys(planner->arena, step, entry->kind, err));
    const char *name = "";
    if (output)
        TS_TRY(ts_read_name(output, &name, err));
    entry->number = ts_program_add_step(planner->program, entry->kind->name, name, step->where);
    entry->title = ts_format(planner->arena, "%s%s%s", entry->kind->name, *name ? " " : "", name);
    ts_memo_add(&planner->steps, &step, sizeof step, *known = entry);
    return TS_OK;
}

const char *ts_step_title(const ts_planner *planner)
{
    const void *found = NULL;
    return ts_memo_find(&planner->steps, &planner->at.node, sizeof planner->at.node, &found)
               ? ((const known_step *)found)->title
               : "the job";
}

ts_status ts_plan_advance(ts_planner *planner, ts_error *err)
{
    if (++planner->serial > TS_MAX_INSTRUCTIONS)
        return ts_bad_input(err, planner->at.node->where,
                            "the job unrolls to more than %d steps; use fewer rounds",
                            TS_MAX_INSTRUCTIONS);
    return TS_OK;
}

static ts_status lower_step(ts_planner *planner, const ts_node *step, ts_error *err)
{
    const known_step *known;
    TS_TRY(recognize(planner, step, &known, err));
    ts_setting *at = &planner->at;
    at->node = step;
    at->step = known->number;
    int64_t prefetch = at->prefetch;
    int precision = (int)at->precision;
    TS_TRY(ts_read_size(planner, ts_step_key(planner, "prefetch"), "prefetch", 0,
                        TS_MAX_INSTRUCTIONS, &prefetch, err));
    TS_TRY(ts_read_choice(planner->arena, ts_step_key(planner, "precision"), "precision",
                          ts_precision_names, TS_PRECISION_COUNT, &precision, err));
    at->prefetch = (int32_t)prefetch;
    at->precision = (ts_precision)precision;
    TS_TRY(ts_read_bool(ts_step_key(planner, "remat"), "remat", &at->remat, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "pinned"), "pinned", &at->pinned, err));
    TS_TRY(ts_step_restrict(planner, err));
    if (!ts_step_key(planner, "steps"))
        TS_TRY(ts_plan_advance(planner, err));
    return known->kind->lower(planner, known->kind->variant, err);
}

ts_status ts_plan_steps(ts_planner *planner, const ts_node *steps, ts_error *err)
{
    const ts_setting outer = planner->at;
    steps = ts_read_list(planner->arena, steps);
    for (int32_t i = 0; i < steps->count; i++) {
        TS_TRY(lower_step(planner, steps->items[i], err));
        planner->at = outer;
    }
    return TS_OK;
}

ts_status ts_step_required(ts_planner *planner, const char *key, const ts_node **value,
                           ts_error *err)
{
    return ts_read_required(planner->at.node, key, ts_step_title(planner), value, err);
}

ts_status ts_step_needs_shards(const ts_planner *planner, ts_error *err)
{
    if (planner->at.per_shard)
        return TS_OK;
    return ts_bad_input(err, planner->at.node->where,
                        "%s works on each chip's shard; put it among the steps of a shard_map, or "
                        "use reshard and let the planner insert collectives",
                        ts_step_title(planner));
}

ts_status ts_step_inputs(ts_planner *planner, int least, int most, ts_tensor *inputs, int *count,
                         ts_error *err)
{
    const ts_node *names = ts_read_list(planner->arena, ts_step_key(planner, "inputs"));
    if (names->count < least || names->count > most)
        return ts_bad_input(err, ts_step_where(planner, "inputs"), "%s takes %s%d `inputs`, not %d",
                            ts_step_title(planner),
                            least == most          ? ""
                            : names->count < least ? "at least "
                                                   : "at most ",
                            names->count < least ? least : most, names->count);
    for (int32_t i = 0; i < names->count; i++)
        TS_TRY(ts_plan_look_up(planner, names->items[i], &inputs[i], err));
    if (count)
        *count = names->count;
    return TS_OK;
}

ts_status ts_step_sharding(ts_planner *planner, const ts_shape *shape, ts_sharding *sharding,
                           bool *given, ts_error *err)
{
    const ts_node *spec = ts_step_key(planner, "sharding");
    *given = spec != NULL;
    if (spec && planner->at.per_shard)
        return ts_bad_input(err, spec->where,
                            "inside shard_map a tensor is one chip's shard and has no sharding; "
                            "give it in out_specs");
    return ts_read_sharding(planner, spec, shape, sharding, err);
}

ts_status ts_step_likeness(ts_planner *planner, ts_tensor *tensor, ts_error *err)
{
    const ts_node *like = ts_step_key(planner, "like"), *shape = ts_step_key(planner, "shape");
    ts_tensor model = {0};
    ts_dtype dtype = TS_F32;
    if (!like == !shape)
        return ts_bad_input(err, planner->at.node->where, "%s needs either `like` or `shape`",
                            ts_step_title(planner));
    if (like) {
        TS_TRY(ts_plan_look_up(planner, like, &model, err));
        dtype = ts_plan_dtype(planner, &model);
    }
    TS_TRY(ts_read_shape(planner, shape, &model.shape, err));
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    bool given;
    TS_TRY(ts_step_sharding(planner, &model.shape, &model.sharding, &given, err));
    *tensor = ts_plan_tensor(planner, dtype, &model.shape, &model.sharding);
    return TS_OK;
}

void ts_plan_note_shardable(ts_planner *planner, ts_shardable shardable)
{
    const void *seen;
    if (!planner->job->survey || planner->at.per_shard ||
        ts_memo_find(&planner->surveyed, &shardable.node, sizeof shardable.node, &seen))
        return;
    ts_memo_add(&planner->surveyed, &shardable.node, sizeof shardable.node, NULL);
    TS_PUSH(planner->arena, planner->job->survey->shardables) = shardable;
}

ts_status ts_step_output(ts_planner *planner, const ts_tensor *result, ts_error *err)
{
    const ts_node *name;
    ts_tensor placed = *result;
    ts_sharding to = result->sharding;
    bool given;
    TS_TRY(ts_step_required(planner, "output", &name, err));
    TS_TRY(ts_check_elements(planner->arena, &result->shape, planner->at.node->where, err));
    TS_TRY(ts_step_sharding(planner, &result->shape, &to, &given, err));
    TS_TRY(ts_plan_reshard(planner, result, &to, &placed, err));
    placed.name = name->text;
    if (given)
        ts_plan_note_shardable(planner, (ts_shardable){TS_SHARDABLE_STEP, planner->at.node, placed,
                                                       planner->at.pinned});
    return ts_plan_bind(planner, name, &placed, err);
}
