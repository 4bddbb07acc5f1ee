/* Host memory for tensors. Fresh pages cost about as much as computing on them, so large blocks
 * are huge pages, and are kept for reuse. For one thread at a time. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

enum {
    TS_BLOCK_ALIGNMENT = 64,
};

typedef struct ts_pool ts_pool;

typedef struct ts_block {
    char *data;
    size_t bytes;
    int32_t references;
    bool shared; /* Some of its bytes have two owners, so nobody may write to it. */
} ts_block;

/** `crowded` says that the host has more ranks than cores. */
ts_pool *ts_pool_create(ts_arena *arena, bool crowded);

/** An aligned block with one reference, holding anything. */
ts_block *ts_pool_take(ts_pool *pool, size_t bytes);

/** Null is allowed. */
void ts_pool_release(ts_pool *pool, ts_block *block);
