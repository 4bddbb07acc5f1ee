#include "base/arena.h"
#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* Each block is its own malloc, so that it can grow, go early, and be watched by sanitizers. */
typedef struct block_header {
    _Alignas(max_align_t) struct block_header *newer;
    struct block_header *older;
    void (*release)(void *payload);
} block_header;

struct ts_arena {
    block_header ring; /* ring.older is the newest block. */
};

typedef struct deferred {
    void (*release)(void *);
    void *resource;
} deferred;

static _Thread_local jmp_buf *innermost_guard;

void ts_out_of_memory(void)
{
    assert(innermost_guard && "out of memory outside ts_guarded");
    longjmp(*innermost_guard, 1);
}

ts_status ts_guarded(ts_status (*body)(void *context, ts_error *err), void *context, ts_error *err)
{
    jmp_buf guard;
    jmp_buf *const outer = innermost_guard;
    if (setjmp(guard)) {
        innermost_guard = outer;
        return ts_host_failed(err, "the host is out of memory; free some, or make the job smaller");
    }
    innermost_guard = &guard;
    const ts_status status = body(context, err);
    innermost_guard = outer;
    return status;
}

static size_t block_bytes(int64_t count, size_t item_bytes)
{
    assert(count >= 0);
    size_t bytes;
    if (__builtin_mul_overflow((size_t)count, item_bytes, &bytes) || bytes > SIZE_MAX / 2)
        ts_out_of_memory();
    return bytes + sizeof(block_header);
}

static void *link_in(block_header *block)
{
    block->newer->older = block;
    block->older->newer = block;
    return block + 1;
}

static void *adopt(ts_arena *arena, block_header *block)
{
    if (!block)
        ts_out_of_memory();
    *block = (block_header){.newer = &arena->ring, .older = arena->ring.older};
    return link_in(block);
}

static block_header *header_of(void *payload)
{
    return (block_header *)payload - 1;
}

void *ts_alloc(ts_arena *arena, int64_t count, size_t item_bytes)
{
    return adopt(arena, calloc(1, block_bytes(count, item_bytes)));
}

void *ts_resize(ts_arena *arena, void *block, int64_t count, size_t item_bytes)
{
    const size_t bytes = block_bytes(count, item_bytes);
    if (!block)
        return adopt(arena, malloc(bytes));
    block_header *moved = realloc(header_of(block), bytes);
    if (!moved)
        ts_out_of_memory();
    return link_in(moved);
}

static void release_block(block_header *unlinked)
{
    if (unlinked->release)
        unlinked->release(unlinked + 1);
    free(unlinked);
}

void ts_free(void *block)
{
    if (!block)
        return;
    block_header *header = header_of(block);
    header->newer->older = header->older;
    header->older->newer = header->newer;
    release_block(header);
}

void *ts_duplicate(ts_arena *arena, const void *items, int64_t count, size_t item_bytes)
{
    void *copy = ts_resize(arena, NULL, count, item_bytes);
    return count > 0 ? memcpy(copy, items, (size_t)count * item_bytes) : copy;
}

void *ts_list_grow(ts_arena *arena, void *items, int32_t *capacity, size_t item_bytes)
{
    if (*capacity > INT32_MAX / 2)
        ts_out_of_memory();
    const int32_t larger = *capacity ? 2 * *capacity : 8;
    items = ts_resize(arena, items, larger, item_bytes);
    *capacity = larger;
    return items;
}

static void free_all_blocks(void *payload)
{
    ts_arena *arena = payload;
    /* A release may free other blocks of the ring, so take the newest afresh each time. */
    while (arena->ring.older != &arena->ring) {
        block_header *newest = arena->ring.older;
        arena->ring.older = newest->older;
        newest->older->newer = &arena->ring;
        release_block(newest);
    }
}

ts_arena *ts_arena_create(ts_arena *parent)
{
    ts_arena *arena;
    if (parent) {
        arena = TS_NEW(parent, ts_arena);
    } else {
        block_header *root = malloc(block_bytes(1, sizeof *arena));
        if (!root)
            return NULL;
        root->newer = root->older = root;
        arena = (ts_arena *)(root + 1);
    }
    header_of(arena)->release = free_all_blocks;
    arena->ring.newer = arena->ring.older = &arena->ring;
    return arena;
}

void ts_arena_destroy(ts_arena *arena)
{
    ts_free(arena);
}

static void run_deferred(void *payload)
{
    const deferred *action = payload;
    action->release(action->resource);
}

void ts_arena_defer(ts_arena *arena, void (*release)(void *), void *resource)
{
    block_header *block = malloc(block_bytes(1, sizeof(deferred)));
    if (!block)
        release(resource);
    *(deferred *)adopt(arena, block) = (deferred){release, resource};
    block->release = run_deferred;
}
