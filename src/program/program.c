#include "program/program.h"
#include <string.h>

const char *const ts_opcode_names[TS_OPCODE_COUNT] = {
    [TS_OP_PRODUCT] = "product",
    [TS_OP_VECTOR] = "vector",
    [TS_OP_ATTENTION] = "attention",
    [TS_OP_ALIAS] = "alias",
    [TS_OP_TAKE_SHARD] = "slice",
    [TS_OP_CONSTANT] = "constant",
    [TS_OP_COST] = "cost",
    [TS_OP_INFEED] = "infeed",
    [TS_OP_OUTFEED] = "outfeed",
    [TS_OP_COLLECTIVE] = "collective",
    [TS_OP_SEND] = "send",
    [TS_OP_RECEIVE] = "recv",
    [TS_OP_REMOTE_COPY] = "remote_copy",
    [TS_OP_SIGNAL] = "signal",
    [TS_OP_WAIT] = "wait",
};

ts_program *ts_program_create(ts_arena *arena, const ts_machine *machine)
{
    ts_program *program = TS_NEW(arena, ts_program);
    program->arena = arena;
    program->machine = machine;
    program->catalog = ts_catalog_create(arena, machine);
    return program;
}

int32_t ts_program_add_value(ts_program *program, const char *name, ts_dtype dtype,
                             const ts_shape *shape)
{
    /* Copied first, because `shape` may point into the list. */
    const ts_value value = {.name = name, .dtype = dtype, .shape = *shape};
    TS_PUSH(program->arena, program->values) = value;
    return program->values.count - 1;
}

int32_t ts_program_add_step(ts_program *program, const char *op, const char *name, ts_where where)
{
    TS_PUSH(program->arena, program->steps) = (ts_step){op, name, where};
    return program->steps.count - 1;
}

ts_status ts_program_add(ts_program *program, const ts_instruction *instruction, ts_error *err)
{
    if (program->instructions.count == TS_MAX_INSTRUCTIONS)
        return ts_bad_input(err, program->steps.items[instruction->step].where,
                            "the job unrolls to more than %d instructions; use fewer rounds",
                            TS_MAX_INSTRUCTIONS);
    ts_instruction copy = *instruction;
    copy.inputs = ts_duplicate(program->arena, copy.inputs, copy.input_count, sizeof(int32_t));
    copy.outputs = ts_duplicate(program->arena, copy.outputs, copy.output_count, sizeof(int32_t));
    TS_PUSH(program->arena, program->instructions) = copy;
    return TS_OK;
}

void ts_program_note(ts_program *program, bool warning, ts_where where, const char *text)
{
    for (int32_t i = 0; i < program->notes.count; i++)
        if (strcmp(program->notes.items[i].text, text) == 0)
            return;
    TS_PUSH(program->arena, program->notes) = (ts_note){warning, where, text};
}

ts_array ts_program_array(const ts_program *program, int32_t value)
{
    const ts_value *found = &program->values.items[value];
    return (ts_array){.dtype = found->dtype, .shape = found->shape};
}

int32_t *ts_program_last_uses(ts_arena *arena, const ts_program *program)
{
    int32_t *last_use = TS_NEW_ARRAY(arena, int32_t, program->values.count);
    for (int32_t value = 0; value < program->values.count; value++)
        last_use[value] = -1;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        for (int32_t k = 0; k < instruction->input_count; k++)
            last_use[instruction->inputs[k]] = i;
        for (int32_t k = 0; k < instruction->output_count; k++)
            last_use[instruction->outputs[k]] = i;
    }
    for (int32_t i = 0; i < program->outputs.count; i++)
        last_use[program->outputs.items[i].value] = program->instructions.count;
    return last_use;
}

int32_t ts_executing_devices(const ts_machine *machine, const ts_instruction *instruction)
{
    if (!instruction->only)
        return machine->device_count;
    int32_t devices = 0;
    for (int32_t position = 0; position < machine->device_count; position++)
        devices += instruction->only[position];
    return devices;
}
