/* What is remembered about one machine, so that planning an exchange is a few look-ups. */
#pragma once
#include "base/hash.h"
#include "collective/exchange.h"

/** A table of things that are made once for each key. */
typedef struct ts_memo {
    ts_arena *arena;
    ts_map *index;
    TS_LIST(const void *) items;
} ts_memo;

/** False if the key is new. An item may be null. */
bool ts_memo_find(const ts_memo *memo, const void *key, size_t key_bytes, const void **item);
void ts_memo_add(ts_memo *memo, const void *key, size_t key_bytes, const void *item);

struct ts_catalog {
    ts_arena *arena;
    const ts_machine *machine;
    ts_machine pristine; /* Schedules and their costs know nothing of faults. */
    ts_memo groups_by_axes, groups_by_positions, permutations, geometries, loads, exchanges;
    double *link_load; /* Working space for load.c. */
    const int32_t *links_in_class;
    const struct ts_place *torus_places, *tier_places; /* Of each position, once asked for. */
};
