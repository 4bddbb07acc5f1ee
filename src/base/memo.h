/* A table of things that are made once for each key. */
#pragma once
#include "base/hash.h"
#include <stdbool.h>

/** Start it as {.arena = arena}. */
typedef struct ts_memo {
    ts_arena *arena;
    ts_map *index;
    TS_LIST(const void *) items;
} ts_memo;

/** False if the key is new. An item may be null. */
bool ts_memo_find(const ts_memo *memo, const void *key, size_t key_bytes, const void **item);
void ts_memo_add(ts_memo *memo, const void *key, size_t key_bytes, const void *item);
