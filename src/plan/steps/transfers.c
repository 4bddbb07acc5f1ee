/* Sends and receives, and the remote copies and semaphores of Pallas kernels. */
#include "base/numbers.h"
#include "plan/devices.h"
#include "plan/local.h"
#include "plan/scope.h"
#include "plan/step_kind.h"
#include <float.h>
#include <string.h>

static ts_status read_semaphore(ts_planner *planner, const char *key, bool required,
                                int32_t *number, ts_error *err)
{
    ts_program *program = planner->program;
    const ts_node *node = ts_step_key(planner, key);
    const char *name = NULL;
    if (required)
        TS_TRY(ts_step_required(planner, key, &node, err));
    TS_TRY(ts_read_text(node, key, &name, err));
    *number = name ? 0 : -1;
    while (name && *number < program->semaphores.count &&
           strcmp(program->semaphores.items[*number], name) != 0)
        ++*number;
    if (*number == program->semaphores.count)
        TS_PUSH(planner->arena, program->semaphores) = name;
    return TS_OK;
}

static ts_status read_transfer(ts_planner *planner, ts_opcode opcode, ts_transfer *transfer,
                               ts_error *err)
{
    const char *key = opcode == TS_OP_RECEIVE ? "from" : "to";
    const ts_node *peer = ts_step_key(planner, key);
    bool wrap = true;
    transfer->amount = 1;
    if (opcode == TS_OP_SEND || opcode == TS_OP_RECEIVE)
        TS_TRY(ts_step_required(planner, key, &peer, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "wrap"), "wrap", &wrap, err));
    TS_TRY(
        ts_read_bool(ts_step_key(planner, "rendezvous"), "rendezvous", &transfer->rendezvous, err));
    TS_TRY(ts_read_peers(planner, peer, wrap, &transfer->peer_of, err));
    TS_TRY(read_semaphore(planner, "semaphore", opcode >= TS_OP_REMOTE_COPY, &transfer->semaphore,
                          err));
    TS_TRY(read_semaphore(planner, "send_semaphore", false, &transfer->sent_semaphore, err));
    TS_TRY(ts_read_size(planner, ts_step_key(planner, "amount"), "amount", 1, INT64_C(1) << 40,
                        &transfer->amount, err));
    if (opcode != TS_OP_WAIT || !ts_step_key(planner, "like"))
        return TS_OK;
    ts_tensor like;
    TS_TRY(ts_plan_look_up(planner, ts_step_key(planner, "like"), &like, err));
    transfer->amount =
        ts_multiply_capped(transfer->amount, ts_dtype_bytes(ts_plan_dtype(planner, &like),
                                                            ts_shape_elements(&like.shape)));
    return TS_OK;
}

static ts_status read_target(ts_planner *planner, const ts_tensor *source, ts_tensor *target,
                             ts_error *err)
{
    const ts_node *into;
    TS_TRY(ts_step_required(planner, "into", &into, err));
    TS_TRY(ts_plan_look_up(planner, into, target, err));
    if (!ts_shape_equal(&source->shape, &target->shape) ||
        ts_plan_dtype(planner, source) != ts_plan_dtype(planner, target))
        return ts_bad_input(
            err, into->where,
            "'%s' and '%s' differ in shape or dtype; make the buffer with `like: %s`", source->name,
            target->name, source->name);
    return ts_plan_check_held(planner, target->value, NULL, into->where, err);
}

static ts_status lower_transfer(ts_planner *planner, int variant, ts_error *err)
{
    const ts_opcode opcode = (ts_opcode)variant;
    ts_transfer *transfer = TS_NEW(planner->arena, ts_transfer);
    ts_tensor inputs[2] = {0}, received = {0};
    const int input_count = opcode == TS_OP_REMOTE_COPY ? 2 : opcode == TS_OP_SEND;
    TS_TRY(ts_step_needs_shards(planner, err));
    TS_TRY(read_transfer(planner, opcode, transfer, err));
    if (input_count > 0)
        TS_TRY(ts_step_inputs(planner, 1, 1, inputs, NULL, err));
    if (opcode == TS_OP_REMOTE_COPY)
        TS_TRY(read_target(planner, &inputs[0], &inputs[1], err));
    if (opcode == TS_OP_RECEIVE)
        TS_TRY(ts_step_likeness(planner, &received, err));
    TS_TRY(ts_plan_emit(planner,
                        (ts_instruction){.opcode = opcode,
                                         .input_count = input_count,
                                         .output_count = opcode == TS_OP_RECEIVE,
                                         .inputs = (int32_t[]){inputs[0].value, inputs[1].value},
                                         .outputs = &received.value,
                                         .transfer = transfer},
                        err));
    return opcode == TS_OP_RECEIVE ? ts_step_output(planner, &received, err) : TS_OK;
}

static ts_status lower_buffer(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor buffer;
    double fill = 0;
    TS_TRY(ts_step_likeness(planner, &buffer, err));
    TS_TRY(ts_read_number(ts_step_key(planner, "fill"), "fill", -DBL_MAX, DBL_MAX, &fill, err));
    TS_TRY(ts_plan_fill(planner, fill, &buffer, err));
    return ts_step_output(planner, &buffer, err);
}

const ts_step_kind ts_transfer_steps[] = {
    {"send", "inputs to wrap rendezvous", lower_transfer, TS_OP_SEND},
    {"recv", "output from wrap like shape dtype", lower_transfer, TS_OP_RECEIVE},
    {"remote_copy", "inputs into to wrap semaphore send_semaphore", lower_transfer,
     TS_OP_REMOTE_COPY},
    {"signal", "semaphore to wrap amount", lower_transfer, TS_OP_SIGNAL},
    {"wait", "semaphore amount like", lower_transfer, TS_OP_WAIT},
    {"buffer", "output like shape dtype fill sharding", lower_buffer, 0},
    {0},
};
