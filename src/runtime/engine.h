/* The state of one rank in a run. `local` numbers the rank's own devices. */
#pragma once
#include "clock/order.h"
#include "runtime/run.h"
#include "runtime/transport.h"

/** One device's array. Devices with equal arrays often point to the same bytes. */
typedef struct ts_slot {
    ts_block *block; /* Null where the program owns the bytes. */
    char *data;
} ts_slot;

typedef struct ts_worker {
    ts_arena *arena;
    ts_pool *pool;
} ts_worker;

typedef struct ts_engine {
    ts_arena *arena;
    ts_arena *wave_arena; /* Emptied after each wave. */
    ts_world *world;
    const ts_program *program;
    const ts_run_options *options;
    ts_tiling tiling;
    int threads;
    ts_worker *workers; /* One a thread. */
    ts_pool *pool;
    ts_mxu *mxu;
    ts_transport *transport;
    struct ts_pace *pace; /* Null unless pacing. */

    ts_wave_list waves;
    int32_t wave;                /* The one in hand. */
    int32_t *last_wave;          /* For each value, the last that names it; -1 for none. */
    ts_slot **slots;             /* For each value: null, or a slot for each local device. */
    ts_message_queue *mailboxes; /* For each local device, sends not yet received. */

    /* For each wave. Summed over the ranks, both are zero if all is right. */
    uint64_t *imbalances; /* Hashes of what was sent, less those of what arrived. */
    uint64_t *failures;
    double verify_s;
    ts_added_error *added_errors; /* For each step; null if none quantizes. */
} ts_engine;

/** A local device's part in the wave in hand. */
typedef struct ts_part {
    int32_t local, position;
    const ts_instruction *instruction;
} ts_part;

typedef TS_LIST(ts_part) ts_part_list;

/** Parts that would compute the same thing form one unit, which is computed once. */
typedef struct ts_units {
    struct ts_map *seen;
    TS_LIST(int32_t) leaders; /* For each unit, its first part. */
    TS_LIST(int32_t) unit_of; /* For each part. */
} ts_units;

/** Adds the next part, to the unit that has this key. */
void ts_units_add(ts_arena *arena, ts_units *units, const void *key, size_t key_bytes);

/** Equal arrays side by side in a few blocks. Each lives while a slot or the wave holds it. */
typedef struct ts_batch {
    ts_block **blocks;
    int64_t arrays_per_block;
    size_t stride_bytes;
} ts_batch;

ts_batch ts_batch_take(ts_engine *engine, int64_t count, size_t bytes_each);

static inline ts_slot ts_batch_slot(const ts_batch *batch, int64_t index)
{
    ts_block *block = batch->blocks[index / batch->arrays_per_block];
    return (ts_slot){block,
                     block->data + (size_t)(index % batch->arrays_per_block) * batch->stride_bytes};
}

ts_slot ts_engine_slot(const ts_engine *engine, int32_t value, int32_t local);
ts_array ts_engine_array(const ts_engine *engine, int32_t value, int32_t local);

/** Gives a device's value these bytes. `shared` says that some other slot has them too. */
void ts_engine_assign(ts_engine *engine, int32_t value, int32_t local, ts_slot slot, bool shared);
void ts_engine_assign_zeros(ts_engine *engine, int32_t value, int32_t local);
void ts_engine_forget(ts_engine *engine, int32_t value);

/** Starting threads costs more than working through a few bytes. */
int ts_engine_threads_for(const ts_engine *engine, size_t bytes);

/* Each kind of work has its own file. */
ts_status ts_load_inputs(ts_engine *engine, ts_error *err);
void ts_run_local(ts_engine *engine, const ts_part_list *parts);
void ts_run_collective(ts_engine *engine, const ts_exchange *exchange, const ts_part_list *parts);
void ts_run_transfer(ts_engine *engine, const ts_part_list *parts);
