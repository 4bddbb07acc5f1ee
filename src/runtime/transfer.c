/* Sends, receives and remote copies. Semaphores carry no data: the order of waves honours them. */
#include "base/hash.h"
#include "runtime/engine.h"
#include "runtime/host_traffic.h"
#include "runtime/pace.h"
#include <assert.h>
#include <string.h>

typedef struct transfer_round {
    ts_engine *engine;
    int32_t awaited;
} transfer_round;

static uint64_t hash_of(const ts_engine *engine, ts_message *message)
{
    if (!engine->options->verify)
        return 0;
    return ts_hash_bytes(ts_message_payload(message), (size_t)message->bytes,
                         (uint64_t)message->from << 32 | (uint64_t)message->to);
}

static void deliver(void *context, ts_message *message)
{
    transfer_round *round = context;
    ts_engine *engine = round->engine;
    engine->imbalances[engine->wave] -= hash_of(engine, message);
    ts_queue_add(&engine->mailboxes[engine->tiling.local_of[message->to]], message);
    round->awaited--;
}

/* Makes a message's payload a device's value. Whoever held the old bytes keeps them. */
static void take_payload(ts_engine *engine, int32_t value, ts_message *message)
{
    ts_pace_message(engine->pace, message);
    const ts_slot slot = {message->block, ts_message_payload(message)};
    ts_engine_assign(engine, value, engine->tiling.local_of[message->to], slot, false);
    ts_pool_release(engine->pool, slot.block);
}

static void send_all(ts_engine *engine, const ts_wave *wave, const ts_part_list *parts)
{
    const ts_instruction *instruction = &engine->program->instructions.items[wave->instruction];
    const int32_t *peer_of = instruction->transfer->peer_of;
    transfer_round round = {.engine = engine};
    for (int32_t from = 0; from < engine->program->machine->device_count; from++)
        round.awaited += ts_wave_instruction(engine->program, wave, from) >= 0 &&
                         peer_of[from] >= 0 && engine->tiling.local_of[peer_of[from]] >= 0;
    ts_transport_begin(engine->transport, deliver, &round);
    for (int32_t p = 0; p < parts->count; p++) {
        const ts_part *part = &parts->items[p];
        if (peer_of[part->position] < 0)
            continue;
        const ts_array array = ts_engine_array(engine, instruction->inputs[0], part->local);
        const ts_message head = {.from = part->position,
                                 .to = peer_of[part->position],
                                 .instruction = wave->instruction,
                                 .bytes = (int64_t)ts_array_host_bytes(&array)};
        ts_message *message = ts_message_create(engine->pool, &head);
        memcpy(ts_message_payload(message), array.data, (size_t)head.bytes);
        engine->imbalances[engine->wave] += hash_of(engine, message);
        ts_pace_stamp(engine->pace, message);
        ts_transport_send(engine->transport, message);
    }
    for (double idle_since_s = 0; round.awaited > 0;)
        ts_world_idle(engine->world, &idle_since_s);
    ts_transport_end(engine->transport);
}

static bool sent_by(const ts_message *message, const void *instruction)
{
    return message->instruction == *(const int32_t *)instruction;
}

static void apply_remote_copies(ts_engine *engine, int32_t instruction)
{
    const int32_t target = engine->program->instructions.items[instruction].inputs[1];
    for (int32_t local = 0; local < engine->tiling.local_count; local++)
        for (ts_message *message;
             (message = ts_queue_take(&engine->mailboxes[local], sent_by, &instruction));)
            take_payload(engine, target, message);
}

typedef struct wanted_send {
    const ts_program *program;
    int32_t from;
    ts_array like;
} wanted_send;

static bool matches(const ts_message *message, const void *context)
{
    const wanted_send *wanted = context;
    const ts_program *program = wanted->program;
    const ts_value *sent =
        &program->values.items[program->instructions.items[message->instruction].inputs[0]];
    return message->from == wanted->from && sent->dtype == wanted->like.dtype &&
           ts_shape_equal(&sent->shape, &wanted->like.shape);
}

static void receive(ts_engine *engine, const ts_part *part)
{
    const int32_t value = part->instruction->outputs[0];
    const wanted_send wanted = {engine->program,
                                part->instruction->transfer->peer_of[part->position],
                                ts_program_array(engine->program, value)};
    if (wanted.from < 0) {
        ts_engine_assign_zeros(engine, value, part->local);
        return;
    }
    ts_message *message = ts_queue_take(&engine->mailboxes[part->local], matches, &wanted);
    assert(message && "a receive was ordered before its send");
    take_payload(engine, value, message);
}

void ts_run_transfer(ts_engine *engine, const ts_part_list *parts)
{
    const ts_wave *wave = &engine->waves.items[engine->wave];
    const ts_opcode opcode = engine->program->instructions.items[wave->instruction].opcode;
    if (opcode == TS_OP_SEND || opcode == TS_OP_REMOTE_COPY)
        send_all(engine, wave, parts);
    if (opcode == TS_OP_REMOTE_COPY)
        apply_remote_copies(engine, wave->instruction);
    for (int32_t p = 0; opcode == TS_OP_RECEIVE && p < parts->count; p++)
        receive(engine, &parts->items[p]);
}
