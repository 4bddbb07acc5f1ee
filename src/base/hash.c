#include "base/hash.h"
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct entry {
    uint64_t hash;
    const void *key; /* Null in an empty entry. */
    size_t key_bytes;
    int64_t value;
} entry;

struct ts_map {
    ts_arena *arena;
    entry *entries;
    uint64_t mask;
    uint64_t used;
};

uint64_t ts_hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, length, seed);
}

ts_map *ts_map_create(ts_arena *arena)
{
    ts_map *map = TS_NEW(arena, ts_map);
    *map = (ts_map){.arena = arena, .entries = TS_NEW_ARRAY(arena, entry, 16), .mask = 15};
    return map;
}

static entry *probe(const ts_map *map, uint64_t hash, const void *key, size_t key_bytes)
{
    for (uint64_t at = hash;; at++) {
        entry *found = &map->entries[at & map->mask];
        if (!found->key || (found->hash == hash && found->key_bytes == key_bytes &&
                            memcmp(found->key, key, key_bytes) == 0))
            return found;
    }
}

static void double_size(ts_map *map)
{
    entry *old = map->entries;
    const uint64_t old_size = map->mask + 1;
    map->entries = TS_NEW_ARRAY(map->arena, entry, 2 * (int64_t)old_size);
    map->mask = 2 * old_size - 1;
    for (uint64_t i = 0; i < old_size; i++)
        if (old[i].key)
            *probe(map, old[i].hash, old[i].key, old[i].key_bytes) = old[i];
    ts_free(old);
}

int64_t ts_map_find(const ts_map *map, const void *key, size_t key_bytes)
{
    const entry *found = probe(map, ts_hash_bytes(key, key_bytes, 0), key, key_bytes);
    return found->key ? found->value : -1;
}

int64_t *ts_map_slot(ts_map *map, const void *key, size_t key_bytes)
{
    if (2 * map->used > map->mask)
        double_size(map);
    const uint64_t hash = ts_hash_bytes(key, key_bytes, 0);
    entry *found = probe(map, hash, key, key_bytes);
    if (!found->key) {
        *found = (entry){hash, ts_duplicate(map->arena, key, (int64_t)key_bytes, 1), key_bytes, -1};
        map->used++;
    }
    return &found->value;
}
