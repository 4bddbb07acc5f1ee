/* The lower bound on a job's time. Work that several devices repeat is counted once, since another
 * plan could share it out; so each value is followed with the mesh axes along which it differs. */
#include "base/numbers.h"
#include "base/units.h"
#include "program/cost.h"
#include <math.h>
#include <string.h>

enum {
    UNTRACED = -1,
    COMPUTED = -2,
};

typedef struct history {
    uint32_t varies; /* A bit for each mesh axis. */
    int32_t source;  /* The input whose bytes these are, moved at most; or one of the above. */
} history;

typedef struct tally {
    const ts_program *program;
    history *values;
    bool *is_read; /* Whether each input is needed whole. */
    double mxu_s, given_bytes;
    double moved_bytes; /* By this plan. */
} tally;

static uint32_t constant_varies(const ts_program *program, const ts_instruction *instruction)
{
    const ts_mesh *mesh = &program->machine->mesh;
    const ts_array array = ts_program_array(program, instruction->outputs[0]);
    const size_t bytes = ts_array_host_bytes(&array);
    const char *data = instruction->constant.data;
    uint32_t varies = 0;
    for (int axis = 0; axis < mesh->axis_count && instruction->constant.by_position; axis++)
        if (mesh->sizes[axis] > 1 &&
            memcmp(data,
                   data + ts_constant_index(&instruction->constant, ts_mesh_stride(mesh, axis)) *
                              bytes,
                   bytes) != 0)
            varies |= 1U << axis;
    return varies;
}

static uint32_t collective_varies(const ts_request *request, uint32_t before)
{
    const uint32_t axes = ts_axes_mask(&request->groups->axes);
    switch (request->kind) {
    case TS_ALL_GATHER:
    case TS_ALL_REDUCE:
    case TS_BROADCAST:
        return before & ~axes;
    case TS_REDUCE_SCATTER:
    case TS_ALL_TO_ALL:
        return request->groups->along_axes ? before | axes : before;
    case TS_REDISTRIBUTE:
        return ts_sharding_mask(&request->to);
    default:
        return before;
    }
}

/* Whether the outputs are new values, which any plan must write. */
static bool computes(const ts_instruction *instruction)
{
    if (instruction->opcode != TS_OP_VECTOR)
        return instruction->opcode == TS_OP_PRODUCT || instruction->opcode == TS_OP_ATTENTION;
    const ts_vector_op *op = instruction->vector;
    if (op->kind != TS_VECTOR_MAP)
        return op->kind == TS_VECTOR_REDUCE || op->kind == TS_VECTOR_SORT ||
               op->kind == TS_VECTOR_TOP_K;
    bool all_new = true;
    for (int32_t r = 0; r < op->formula.result_count && op->views; r++)
        all_new = all_new && op->formula.terms[op->formula.results[r]].kind > TS_SCALAR_CONSTANT;
    return all_new;
}

/* A view repeats an element only by a stride of zero. */
static bool reads_whole(const ts_program *program, const ts_instruction *instruction, int32_t input)
{
    const ts_view *views = instruction->opcode == TS_OP_VECTOR ? instruction->vector->views : NULL;
    if (!views)
        return true;
    ts_shape distinct = program->values.items[instruction->outputs[0]].shape;
    for (int d = 0; d < distinct.rank; d++)
        distinct.dims[d] =
            views[input].strides[d] == 0 ? ts_min(distinct.dims[d], 1) : distinct.dims[d];
    return ts_shape_elements(&distinct) ==
           ts_shape_elements(&program->values.items[instruction->inputs[input]].shape);
}

static history follow(tally *count, const ts_instruction *instruction)
{
    const bool computed = computes(instruction);
    history made = {0, computed ? COMPUTED : UNTRACED};
    for (int32_t i = 0; i < instruction->input_count; i++) {
        const history input = count->values[instruction->inputs[i]];
        made.varies |= input.varies;
        if (computed && input.source >= 0 && reads_whole(count->program, instruction, i))
            count->is_read[input.source] = true;
    }
    const ts_opcode opcode = instruction->opcode;
    if (instruction->input_count == 1 &&
        (opcode == TS_OP_ALIAS || opcode == TS_OP_TAKE_SHARD || opcode == TS_OP_COLLECTIVE))
        made.source = count->values[instruction->inputs[0]].source;
    if (opcode == TS_OP_TAKE_SHARD)
        made.varies |= ts_sharding_mask(instruction->sharding);
    if (opcode == TS_OP_CONSTANT)
        made.varies = constant_varies(count->program, instruction);
    if (opcode == TS_OP_COLLECTIVE)
        made.varies = collective_varies(&instruction->collective.exchange->request, made.varies);
    if (opcode == TS_OP_COST) /* Its figures are for each device. */
        made.varies = (1U << count->program->machine->mesh.axis_count) - 1;
    return made;
}

static void count_work(tally *count, const ts_instruction *instruction, uint32_t varies)
{
    const ts_machine *machine = count->program->machine;
    const ts_cost *cost = &instruction->cost;
    const ts_axes axes = ts_axes_from_mask(varies);
    const double devices = ts_executing_devices(machine, instruction);
    const double distinct = ts_axes_size(&machine->mesh, &axes) * devices / machine->device_count;
    if (cost->flops > 0)
        count->mxu_s += distinct * cost->flops / cost->peak_flops_per_s;
    if (instruction->opcode == TS_OP_COST)
        count->given_bytes += distinct * (double)cost->hbm_bytes;
    count->moved_bytes += devices * (double)cost->hbm_bytes;
}

static double tensor_bytes(const ts_program *program, const ts_tensor *tensor)
{
    return (double)ts_dtype_bytes(program->values.items[tensor->value].dtype,
                                  ts_shape_elements(&tensor->shape));
}

/* Each input that is needed whole is read once, and each computed output written once. */
static double compulsory_bytes(const tally *count)
{
    const ts_program *program = count->program;
    double bytes = count->given_bytes;
    for (int32_t i = 0; i < program->inputs.count; i++)
        if (count->is_read[i])
            bytes += tensor_bytes(program, &program->inputs.items[i].tensor);
    for (int32_t o = 0; o < program->outputs.count; o++)
        if (count->values[program->outputs.items[o].value].source == COMPUTED)
            bytes += tensor_bytes(program, &program->outputs.items[o]);
    /* Steps that only some devices take may need less. */
    return fmin(bytes, count->moved_bytes);
}

int64_t ts_program_bound_ps(const ts_program *program)
{
    ts_arena *scratch = ts_arena_create(program->arena);
    tally count = {.program = program,
                   .values = TS_NEW_ARRAY(scratch, history, program->values.count),
                   .is_read = TS_NEW_ARRAY(scratch, bool, program->inputs.count)};
    for (int32_t i = 0; i < program->inputs.count; i++) {
        const ts_tensor *tensor = &program->inputs.items[i].tensor;
        count.values[tensor->value] = (history){ts_sharding_mask(&tensor->sharding), i};
    }
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const history made = follow(&count, instruction);
        if (instruction->cost.time_ps > 0)
            count_work(&count, instruction, made.varies);
        for (int32_t o = 0; o < instruction->output_count; o++)
            count.values[instruction->outputs[o]] = made;
    }
    const ts_machine *machine = program->machine;
    const double hbm_s = compulsory_bytes(&count) * machine->devices_per_chip /
                         machine->slice->chip->hbm_bytes_per_s;
    ts_arena_destroy(scratch);
    return ts_ps_from_seconds(fmax(count.mxu_s, hbm_s) / machine->device_count);
}
