#include "plan/passes.h"

enum {
    MOST_DEPTH = 2000, /* A longer chain of recomputation keeps the value there instead. */
};

/* The newest copy of a value. */
typedef struct copy {
    int32_t maker; /* The original instruction if it may be repeated, or else -1. */
    int32_t value;
    int32_t serial, round; /* Of its last use. */
} copy;

typedef struct rewriting {
    ts_planner *planner;
    const ts_instruction *instructions;
    const ts_origin *origins;
    copy *copies;
    ts_map *gathered; /* Values by the exchange, input and round that made them. */
} rewriting;

static bool is_fresh(const copy *newest, ts_origin now)
{
    return newest->round == now.round && (now.round != 0 || newest->serial >= now.serial - 1);
}

/* A weight that is gathered again for a recomputation serves the rest of that round too. */
static int64_t *gather_slot(const rewriting *pass, const ts_instruction *instruction, int32_t input,
                            int32_t round)
{
    if (instruction->opcode != TS_OP_COLLECTIVE || instruction->only || !instruction->reason ||
        round == 0)
        return NULL;
    const int32_t key[] = {instruction->collective.exchange->number,
                           instruction->collective.split_dim, instruction->collective.concat_dim,
                           input, round};
    return ts_map_slot(pass->gathered, key, sizeof key);
}

static ts_status append(const rewriting *pass, int32_t index, ts_origin now, int depth,
                        ts_error *err)
{
    ts_planner *planner = pass->planner;
    ts_program *program = planner->program;
    const ts_instruction *original = &pass->instructions[index];
    int32_t *values =
        TS_NEW_ARRAY(planner->arena, int32_t, original->input_count + original->output_count);
    for (int32_t i = 0; i < original->input_count; i++) {
        copy *input = &pass->copies[original->inputs[i]];
        if (input->maker >= 0 && !is_fresh(input, now) && depth < MOST_DEPTH)
            TS_TRY(append(pass, input->maker, now, depth + 1, err));
        *input = (copy){input->maker, input->value, now.serial, now.round};
        values[i] = input->value;
    }
    int64_t *gathered =
        gather_slot(pass, original, original->input_count ? values[0] : -1, now.round);
    if (gathered && *gathered >= 0 && !ts_plan_facts(planner, original->outputs[0])->kept) {
        pass->copies[original->outputs[0]] = (copy){pass->origins[index].remat ? index : -1,
                                                    (int32_t)*gathered, now.serial, now.round};
        return TS_OK;
    }
    for (int32_t i = 0; i < original->output_count; i++) {
        const int32_t output = original->outputs[i];
        const ts_value value = program->values.items[output];
        const bool repeatable = pass->origins[index].remat && !ts_plan_facts(planner, output)->kept;
        const int32_t made =
            depth == 0 ? output
                       : ts_program_add_value(program, value.name, value.dtype, &value.shape);
        values[original->input_count + i] = made;
        if (gathered)
            *gathered = made;
        if (repeatable)
            pass->copies[output] = (copy){index, made, now.serial, now.round};
    }
    ts_instruction instruction = *original;
    instruction.inputs = values;
    instruction.outputs = values + original->input_count;
    instruction.recomputed = depth > 0;
    now.early = pass->origins[index].early;
    TS_PUSH(planner->arena, planner->origins) = now;
    return ts_program_add(program, &instruction, err);
}

ts_status ts_rematerialize(ts_planner *planner, ts_error *err)
{
    ts_program *program = planner->program;
    const int32_t count = program->instructions.count;
    bool any = false;
    for (int32_t i = 0; i < count; i++)
        any = any || planner->origins.items[i].remat;
    if (!any)
        return TS_OK;
    const rewriting pass = {planner, program->instructions.items, planner->origins.items,
                            TS_NEW_ARRAY(planner->arena, copy, program->values.count),
                            ts_map_create(planner->arena)};
    for (int32_t value = 0; value < program->values.count; value++)
        pass.copies[value] = (copy){.maker = -1, .value = value};
    for (int32_t i = 0; i < program->outputs.count; i++)
        ts_plan_facts(planner, program->outputs.items[i].value)->kept = true;
    for (int32_t i = 0; i < count; i++)
        if (pass.instructions[i].opcode == TS_OP_REMOTE_COPY)
            ts_plan_facts(planner, pass.instructions[i].inputs[1])->kept = true;
    program->instructions.items = NULL;
    program->instructions.count = program->instructions.capacity = 0;
    planner->origins.items = NULL;
    planner->origins.count = planner->origins.capacity = 0;
    for (int32_t i = 0; i < count; i++)
        TS_TRY(append(&pass, i, pass.origins[i], 0, err));
    return TS_OK;
}
