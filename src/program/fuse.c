#include "program/fuse.h"

static bool is_map(const ts_instruction *instruction)
{
    return instruction->opcode == TS_OP_VECTOR && instruction->vector->kind == TS_VECTOR_MAP;
}

static bool joins(const ts_program *program, const ts_instruction *maker,
                  const ts_instruction *reader)
{
    const bool reduces = reader->opcode == TS_OP_VECTOR && reader->vector->kind == TS_VECTOR_REDUCE;
    if (maker->only != reader->only || maker->output_count != 1 ||
        !(is_map(maker) || maker->opcode == TS_OP_PRODUCT) || !(is_map(reader) || reduces))
        return false;
    /* A value that is broadcast would be computed many times over. */
    return ts_shape_elements(&program->values.items[maker->outputs[0]].shape) >=
           ts_shape_elements(&program->values.items[reader->outputs[0]].shape);
}

void ts_program_fuse(ts_program *program)
{
    ts_arena *scratch = ts_arena_create(program->arena);
    const int32_t *last_use = ts_program_last_uses(scratch, program);
    const ts_instruction *maker = NULL;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (maker && joins(program, maker, instruction) && last_use[maker->outputs[0]] == i)
            program->values.items[maker->outputs[0]].fused = true;
        bool reads = false;
        for (int32_t k = 0; maker && k < instruction->input_count; k++)
            reads =
                reads || (maker->output_count > 0 && instruction->inputs[k] == maker->outputs[0]);
        const bool passes_by =
            instruction->opcode == TS_OP_CONSTANT || instruction->opcode == TS_OP_COLLECTIVE;
        if (reads || !passes_by)
            maker = instruction;
    }
    ts_arena_destroy(scratch);
}
