/* Appends values and instructions, and keeps track of which devices have written what. */
#include "base/text.h"
#include "plan/planner.h"

ts_tensor ts_plan_tensor(ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                         const ts_sharding *sharding)
{
    const ts_step *step = &planner->program->steps.items[planner->at.step];
    ts_tensor tensor = {.name = step->name, .shape = *shape, .where = step->where};
    if (sharding)
        tensor.sharding = *sharding;
    const ts_shape shard = ts_shard_shape(planner->mesh, shape, &tensor.sharding);
    tensor.value = ts_program_add_value(planner->program, step->name, dtype, &shard);
    return tensor;
}

ts_dtype ts_plan_dtype(const ts_planner *planner, const ts_tensor *tensor)
{
    return planner->program->values.items[tensor->value].dtype;
}

ts_shape ts_plan_shard(const ts_planner *planner, const ts_tensor *tensor)
{
    return planner->program->values.items[tensor->value].shape;
}

ts_tensor ts_plan_local(const ts_planner *planner, const ts_tensor *tensor)
{
    return (ts_tensor){.name = tensor->name,
                       .value = tensor->value,
                       .shape = ts_plan_shard(planner, tensor),
                       .where = tensor->where};
}

ts_tensor ts_plan_global(const ts_planner *planner, const ts_tensor *shard,
                         const ts_sharding *sharding)
{
    ts_tensor global = *shard;
    global.shape = ts_global_shape(planner->mesh, &shard->shape, sharding);
    global.sharding = *sharding;
    return global;
}

ts_value_facts *ts_plan_facts(ts_planner *planner, int32_t value)
{
    while (planner->facts.count <= value)
        TS_PUSH(planner->arena, planner->facts) = (ts_value_facts){0};
    return &planner->facts.items[value];
}

ts_status ts_plan_check_held(ts_planner *planner, int32_t value, const bool *readers,
                             ts_where where, ts_error *err)
{
    const ts_machine *machine = planner->program->machine;
    const bool *holders = ts_plan_facts(planner, value)->held_by;
    if (!holders || holders == readers)
        return TS_OK;
    for (int32_t position = 0; position < machine->device_count; position++)
        if (!holders[position] && (!readers || readers[position]))
            return ts_bad_input(err, where,
                                "chip %d reads '%s', but skipped the step that makes it; give both "
                                "the same `only`, or give the name a value on every chip first",
                                ts_machine_chip(machine, position),
                                planner->program->values.items[value].name);
    return TS_OK;
}

static void note_writers(ts_planner *planner, int32_t value, const bool *writers)
{
    ts_value_facts *facts = ts_plan_facts(planner, value);
    if (facts->written && facts->held_by && writers) {
        const int32_t count = planner->program->machine->device_count;
        bool *both = TS_NEW_ARRAY(planner->arena, bool, count), all = true;
        for (int32_t position = 0; position < count; position++) {
            both[position] = facts->held_by[position] || writers[position];
            all = all && both[position];
        }
        writers = all ? NULL : both;
    }
    facts->held_by = writers;
    facts->written = true;
}

ts_status ts_plan_adopt(ts_planner *planner, ts_error *err)
{
    const ts_setting *at = &planner->at;
    while (planner->origins.count < planner->program->instructions.count) {
        const ts_instruction *added = &planner->program->instructions.items[planner->origins.count];
        /* A remote copy's second input is the peer's. */
        const int32_t read = added->opcode == TS_OP_REMOTE_COPY ? 1 : added->input_count;
        for (int32_t i = 0; i < read; i++)
            TS_TRY(
                ts_plan_check_held(planner, added->inputs[i], added->only, at->node->where, err));
        for (int32_t i = 0; i < added->output_count; i++)
            note_writers(planner, added->outputs[i], added->only);
        const bool movable = !added->only && added->opcode <= TS_OP_COLLECTIVE;
        TS_PUSH(planner->arena, planner->origins) =
            (ts_origin){.serial = planner->serial,
                        .round = at->round,
                        .early = movable && at->fetching ? at->prefetch : 0,
                        .remat = movable && at->remat};
    }
    return TS_OK;
}

void ts_plan_split_along(ts_planner *planner, uint32_t axis_mask)
{
    const ts_axes axes = ts_axes_from_mask(axis_mask);
    if (!planner->at.per_shard)
        planner->at.replicas = ts_mesh_size(planner->mesh) / ts_axes_size(planner->mesh, &axes) - 1;
}

ts_status ts_plan_emit(ts_planner *planner, ts_instruction instruction, ts_error *err)
{
    instruction.step = planner->at.step;
    instruction.replicas = planner->at.replicas;
    if (!instruction.only)
        instruction.only = planner->at.only;
    TS_TRY(ts_program_add(planner->program, &instruction, err));
    return ts_plan_adopt(planner, err);
}

ts_status ts_plan_emit_unary(ts_planner *planner, ts_instruction instruction,
                             const ts_tensor *input, const ts_tensor *output, ts_error *err)
{
    instruction.input_count = instruction.output_count = 1;
    instruction.inputs = &input->value;
    instruction.outputs = &output->value;
    return ts_plan_emit(planner, instruction, err);
}
