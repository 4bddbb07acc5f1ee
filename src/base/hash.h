/* Hashes, and a table keyed by bytes. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

uint64_t ts_hash_bytes(const void *bytes, size_t length, uint64_t seed);

/** A bijection that spreads every bit: the finaliser of SplitMix64 (Steele, Lea, Flood 2014). */
static inline uint64_t ts_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

#define TS_RANDOM_STEP UINT64_C(0x9e3779b97f4a7c15)

/** The next number of the sequence seeded by `*state`. */
static inline uint64_t ts_next_random(uint64_t *state)
{
    return ts_mix(*state += TS_RANDOM_STEP);
}

typedef struct ts_map ts_map;

ts_map *ts_map_create(ts_arena *arena);

/** The value under a key, or -1. */
int64_t ts_map_find(const ts_map *map, const void *key, size_t key_bytes);

/** Where a key's value lies, valid until the next insertion. A new key is copied and holds -1.
 *  A struct used as a key must have no padding. */
int64_t *ts_map_slot(ts_map *map, const void *key, size_t key_bytes);
