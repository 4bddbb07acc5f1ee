/* Steps that hold other steps: repeat, shard_map and hlo. */
#include "base/file.h"
#include "base/numbers.h"
#include "hlo/import.h"
#include "plan/reshard.h"
#include "plan/scope.h"
#include "plan/step_kind.h"

/* What a round leaves under a name from before the loop is carried on, and never recomputed. */
static void keep_carried(ts_planner *planner, int32_t names_before)
{
    for (int32_t i = 0; i < names_before; i++) {
        const ts_binding *binding = &planner->at.scope->bindings.items[i];
        if (binding->layer_count == 0 && binding->tensors->value >= 0)
            ts_plan_facts(planner, binding->tensors->value)->kept = true;
    }
}

static ts_status lower_repeat(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    const ts_node *times, *steps,
        *kept = ts_read_list(planner->arena, ts_step_key(planner, "keep"));
    ts_loop loop = {.outer = planner->at.loop};
    bool reverse = false;
    TS_TRY(ts_step_required(planner, "times", &times, err));
    TS_TRY(ts_step_required(planner, "steps", &steps, err));
    TS_TRY(ts_read_rounds(planner, times, "times", 0, &loop.times, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "reverse"), "reverse", &reverse, err));
    for (int32_t i = 0; i < kept->count; i++) {
        const char *name;
        TS_TRY(ts_read_name(kept->items[i], &name, err));
        ts_scope_declare(planner->arena, planner->at.scope, name, loop.times);
    }
    ts_survey *survey = planner->job->survey;
    if (survey)
        survey->longest_loop = (int32_t)ts_max(survey->longest_loop, loop.times);
    const int32_t names_before = planner->at.scope->bindings.count;
    planner->at.loop = &loop;
    ts_status status = TS_OK;
    for (int32_t round = 0; round < loop.times && status == TS_OK; round++) {
        loop.layer = reverse ? loop.times - 1 - round : round;
        planner->at.round = ++planner->rounds;
        const int32_t serial = planner->serial;
        status = ts_plan_steps(planner, steps, err);
        if (status == TS_OK && serial == planner->serial)
            status = ts_plan_advance(planner, err);
        keep_carried(planner, names_before);
    }
    planner->at.loop = loop.outer;
    return status;
}

/* The step's inputs as shards, after `in_specs`: a list in their order, or a mapping by name. */
static ts_status read_shards(ts_planner *planner, const ts_node **names, ts_tensor **shards,
                             ts_error *err)
{
    const ts_node *specs = ts_step_key(planner, "in_specs");
    *names = ts_read_list(planner->arena, ts_step_key(planner, "inputs"));
    const int32_t count = (*names)->count;
    *shards = TS_NEW_ARRAY(planner->arena, ts_tensor, count);
    TS_TRY(ts_step_inputs(planner, count, count, *shards, NULL, err));
    if (specs && specs->kind == TS_NODE_MAP) {
        const char **keys = TS_NEW_ARRAY(planner->arena, const char *, count + 1);
        for (int32_t i = 0; i < count; i++)
            keys[i] = (*names)->items[i]->text;
        TS_TRY(ts_read_keys(planner->arena, specs, "in_specs", keys, err));
    } else if (specs && specs->count != count) {
        return ts_bad_input(err, specs->where,
                            "in_specs needs one sharding for each of the %d inputs", count);
    }
    if (planner->job->survey)
        planner->job->survey->sees_shards = true;
    for (int32_t i = 0; i < count; i++) {
        ts_tensor *tensor = &(*shards)[i];
        ts_sharding wanted = tensor->sharding;
        const ts_node *spec = specs && specs->kind == TS_NODE_LIST
                                  ? specs->items[i]
                                  : ts_node_get(specs, (*names)->items[i]->text);
        TS_TRY(ts_read_sharding(planner, spec, &tensor->shape, &wanted, err));
        TS_TRY(ts_plan_fetch(planner, tensor, &wanted, tensor, err));
        *tensor = ts_plan_local(planner, tensor);
    }
    return TS_OK;
}

static ts_status read_out_specs(ts_planner *planner, const ts_node **specs, ts_error *err)
{
    static const ts_node none = {.kind = TS_NODE_MAP};
    *specs = ts_step_key(planner, "out_specs");
    if (ts_node_is_null(*specs))
        *specs = &none;
    if ((*specs)->kind != TS_NODE_MAP)
        return ts_bad_input(err, (*specs)->where,
                            "out_specs must map each result's name to its sharding, as in "
                            "{y: [%s, null]}",
                            planner->mesh->names[0]);
    return TS_OK;
}

static ts_status publish(ts_planner *planner, const ts_node *specs, int32_t index,
                         const ts_tensor *shard, ts_error *err)
{
    ts_sharding sharding = {0};
    TS_TRY(ts_read_spec(planner, specs->items[index], shard->shape.rank, &sharding, err));
    if (planner->at.per_shard && ts_sharding_mask(&sharding))
        return ts_bad_input(err, specs->items[index]->where,
                            "inside shard_map a tensor has no sharding; write [] here");
    const ts_tensor global = ts_plan_global(planner, shard, &sharding);
    TS_TRY(ts_check_elements(planner->arena, &global.shape, specs->items[index]->where, err));
    return ts_plan_bind(planner, specs->keys[index], &global, err);
}

static ts_status lower_shard_map(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    const ts_node *names, *steps, *specs, *last_output = planner->last_output;
    ts_tensor *shards;
    TS_TRY(ts_step_required(planner, "steps", &steps, err));
    TS_TRY(read_out_specs(planner, &specs, err));
    TS_TRY(read_shards(planner, &names, &shards, err));
    const ts_setting outside = planner->at;
    planner->at.scope = ts_scope_create(planner->arena);
    planner->at.per_shard = true;
    for (int32_t i = 0; i < names->count; i++)
        TS_TRY(ts_plan_bind(planner, names->items[i], &shards[i], err));
    TS_TRY(ts_plan_steps(planner, steps, err));
    shards = TS_NEW_ARRAY(planner->arena, ts_tensor, specs->count);
    for (int32_t i = 0; i < specs->count; i++)
        TS_TRY(ts_plan_look_up(planner, specs->keys[i], &shards[i], err));
    planner->at = outside;
    planner->last_output = last_output;
    for (int32_t i = 0; i < specs->count; i++)
        TS_TRY(publish(planner, specs, i, &shards[i], err));
    return TS_OK;
}

static ts_status load_module(ts_planner *planner, const ts_hlo_module **module, ts_error *err)
{
    const ts_node *file;
    const char *path;
    const void *known;
    TS_TRY(ts_step_required(planner, "file", &file, err));
    TS_TRY(ts_read_text(file, "file", &path, err));
    const bool loaded = ts_memo_find(&planner->modules, &file, sizeof file, &known);
    *module = known;
    if (loaded)
        return TS_OK;
    TS_TRY(ts_hlo_load(planner->arena, ts_path_beside(planner->arena, file->where.file, path),
                       file->where, module, err));
    ts_memo_add(&planner->modules, &file, sizeof file, *module);
    return TS_OK;
}

static ts_status lower_hlo(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    const ts_hlo_module *module;
    const ts_node *names, *specs;
    ts_tensor *shards;
    TS_TRY(load_module(planner, &module, err));
    TS_TRY(read_out_specs(planner, &specs, err));
    TS_TRY(read_shards(planner, &names, &shards, err));
    int32_t *inputs = TS_NEW_ARRAY(planner->arena, int32_t, names->count), output_count = 0;
    for (int32_t i = 0; i < names->count; i++)
        inputs[i] = shards[i].value;
    const ts_hlo_call call = {
        planner->at.node->where, names->count,     inputs,
        planner->at.precision,   planner->at.only, ts_step_key(planner, "custom_calls")};
    const int32_t *outputs;
    TS_TRY(ts_hlo_lower(planner->program, module, &call, &outputs, &output_count, err));
    TS_TRY(ts_plan_adopt(planner, err));
    if (output_count != specs->count)
        return ts_bad_input(
            err, ts_step_where(planner, "out_specs"),
            "the program has %d results, but out_specs names %d; name each, in order", output_count,
            specs->count);
    for (int32_t i = 0; i < output_count; i++) {
        const ts_tensor shard = ts_plan_local(planner, &(ts_tensor){.value = outputs[i]});
        TS_TRY(publish(planner, specs, i, &shard, err));
    }
    return TS_OK;
}

const ts_step_kind ts_structure_steps[] = {
    {"repeat", "times steps keep reverse precision", lower_repeat, 0},
    {"shard_map", "inputs steps in_specs out_specs precision", lower_shard_map, 0},
    {"hlo", "file inputs in_specs out_specs precision custom_calls", lower_hlo, 0},
    {0},
};
