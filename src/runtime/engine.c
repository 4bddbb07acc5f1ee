#include "runtime/engine.h"
#include "base/hash.h"
#include <assert.h>
#include <string.h>

enum {
    SMALLEST_THREADED_BYTES = 256 << 10,
    BATCH_BLOCK_BYTES = 8 << 20, /* Blocks of about one size serve later batches of any size. */
};

void ts_units_add(ts_arena *arena, ts_units *units, const void *key, size_t key_bytes)
{
    if (!units->seen)
        units->seen = ts_map_create(arena);
    int64_t *unit = ts_map_slot(units->seen, key, key_bytes);
    if (*unit < 0) {
        *unit = units->leaders.count;
        TS_PUSH(arena, units->leaders) = units->unit_of.count;
    }
    TS_PUSH(arena, units->unit_of) = (int32_t)*unit;
}

typedef struct held_block {
    ts_pool *pool;
    ts_block *block;
} held_block;

static void let_go(void *resource)
{
    const held_block *held = resource;
    ts_pool_release(held->pool, held->block);
}

ts_batch ts_batch_take(ts_engine *engine, int64_t count, size_t bytes_each)
{
    /* Never zero, so that arrays differ in address, as units' keys assume. */
    const int64_t stride = ts_round_up(ts_max(1, (int64_t)bytes_each), TS_BLOCK_ALIGNMENT);
    const int64_t per_block = ts_max(1, BATCH_BLOCK_BYTES / stride);
    const int64_t blocks = ts_divide_up(count, per_block);
    const ts_batch batch = {TS_NEW_ARRAY(engine->wave_arena, ts_block *, blocks), per_block,
                            (size_t)stride};
    for (int64_t b = 0; b < blocks; b++) {
        held_block *held = TS_NEW(engine->wave_arena, held_block);
        batch.blocks[b] =
            ts_pool_take(engine->pool, (size_t)(ts_min(per_block, count - b * per_block) * stride));
        *held = (held_block){engine->pool, batch.blocks[b]};
        ts_arena_defer(engine->wave_arena, let_go, held);
    }
    return batch;
}

ts_slot ts_engine_slot(const ts_engine *engine, int32_t value, int32_t local)
{
    assert(engine->slots[value] && engine->slots[value][local].data);
    return engine->slots[value][local];
}

ts_array ts_engine_array(const ts_engine *engine, int32_t value, int32_t local)
{
    ts_array array = ts_program_array(engine->program, value);
    array.data = ts_engine_slot(engine, value, local).data;
    return array;
}

void ts_engine_assign(ts_engine *engine, int32_t value, int32_t local, ts_slot slot, bool shared)
{
    if (!engine->slots[value])
        engine->slots[value] = TS_NEW_ARRAY(engine->arena, ts_slot, engine->tiling.local_count);
    if (slot.block) {
        slot.block->references++;
        slot.block->shared |= shared;
    }
    ts_pool_release(engine->pool, engine->slots[value][local].block);
    engine->slots[value][local] = slot;
}

void ts_engine_assign_zeros(ts_engine *engine, int32_t value, int32_t local)
{
    const ts_array array = ts_program_array(engine->program, value);
    const ts_batch zeros = ts_batch_take(engine, 1, ts_array_host_bytes(&array));
    memset(ts_batch_slot(&zeros, 0).data, 0, zeros.stride_bytes);
    ts_engine_assign(engine, value, local, ts_batch_slot(&zeros, 0), false);
}

void ts_engine_forget(ts_engine *engine, int32_t value)
{
    if (!engine->slots[value])
        return;
    for (int32_t local = 0; local < engine->tiling.local_count; local++)
        ts_pool_release(engine->pool, engine->slots[value][local].block);
    ts_free(engine->slots[value]);
    engine->slots[value] = NULL;
}

int ts_engine_threads_for(const ts_engine *engine, size_t bytes)
{
    return bytes < SMALLEST_THREADED_BYTES ? 1 : engine->threads;
}
