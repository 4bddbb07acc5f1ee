#include "runtime/pool.h"
#include "base/numbers.h"
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* Below this, malloc does better: it joins and splits blocks, as messages of many sizes need.
     */
    SMALLEST_KEPT_BYTES = 2 << 20,
    /* Many ranks that each take a few fresh huge pages are slowed by them, in virtual machines. */
    SMALLEST_CROWDED_HUGE_BYTES = 16 << 20,
    SPARE_ALLOWANCE_BYTES = 64 << 20,
    MOST_SPARES_TRIED = 16,
};

struct ts_pool {
    ts_arena *arena;
    bool crowded;
    TS_LIST(ts_block *) spares; /* The newest last. */
    size_t spare_bytes, live_bytes, peak_bytes;
};

ts_pool *ts_pool_create(ts_arena *arena, bool crowded)
{
    ts_pool *pool = TS_NEW(arena, ts_pool);
    /* Its own, so that the blocks outlive whatever is made later and releases them. */
    pool->arena = ts_arena_create(arena);
    pool->crowded = crowded;
    return pool;
}

static ts_block *remove_spare(ts_pool *pool, int32_t index)
{
    ts_block *block = pool->spares.items[index];
    pool->spares.items[index] = pool->spares.items[--pool->spares.count];
    pool->spare_bytes -= block->bytes;
    return block;
}

static ts_block *best_spare(ts_pool *pool, size_t bytes)
{
    int32_t best = -1;
    size_t best_bytes = bytes + bytes / 2;
    const int32_t count = pool->spares.count;
    for (int32_t i = count - 1; i >= 0 && i >= count - MOST_SPARES_TRIED; i--) {
        const size_t size = pool->spares.items[i]->bytes;
        if (size >= bytes && size < best_bytes) {
            best = i;
            best_bytes = size;
        }
    }
    return best < 0 ? NULL : remove_spare(pool, best);
}

static ts_block *fresh_block(ts_pool *pool, size_t bytes)
{
    const bool huge = bytes >= (pool->crowded ? SMALLEST_CROWDED_HUGE_BYTES : HUGE_PAGE_BYTES);
    const size_t alignment = huge ? HUGE_PAGE_BYTES : TS_BLOCK_ALIGNMENT;
    ts_block *block = ts_resize(
        pool->arena, NULL, ts_add_capped((int64_t)bytes, (int64_t)(sizeof *block + alignment)), 1);
    char *after = (char *)(block + 1);
    *block = (ts_block){.data = after + (-(uintptr_t)after & (alignment - 1)), .bytes = bytes};
#ifdef MADV_HUGEPAGE
    if (huge)
        madvise(block->data, bytes - bytes % HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
    return block;
}

ts_block *ts_pool_take(ts_pool *pool, size_t bytes)
{
    ts_block *block = bytes >= SMALLEST_KEPT_BYTES ? best_spare(pool, bytes) : NULL;
    if (!block) {
        /* Spares may raise the peak by a fixed allowance at most. */
        while (pool->spares.count > 0 && pool->live_bytes + pool->spare_bytes + bytes >
                                             pool->peak_bytes + SPARE_ALLOWANCE_BYTES)
            ts_free(remove_spare(pool, 0));
        block = fresh_block(pool, bytes);
    }
    pool->live_bytes += block->bytes;
    if (pool->live_bytes > pool->peak_bytes)
        pool->peak_bytes = pool->live_bytes;
    block->references = 1;
    block->shared = false;
    return block;
}

void ts_pool_release(ts_pool *pool, ts_block *block)
{
    if (!block || --block->references > 0)
        return;
    pool->live_bytes -= block->bytes;
    if (block->bytes < SMALLEST_KEPT_BYTES) {
        ts_free(block);
        return;
    }
    pool->spare_bytes += block->bytes;
    TS_PUSH(pool->arena, pool->spares) = block;
}
