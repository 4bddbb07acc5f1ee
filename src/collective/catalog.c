#include "collective/catalog.h"

static ts_memo memo_in(ts_arena *arena)
{
    return (ts_memo){.arena = arena, .index = ts_map_create(arena)};
}

bool ts_memo_find(const ts_memo *memo, const void *key, size_t key_bytes, const void **item)
{
    const int64_t index = ts_map_find(memo->index, key, key_bytes);
    *item = index < 0 ? NULL : memo->items.items[index];
    return index >= 0;
}

void ts_memo_add(ts_memo *memo, const void *key, size_t key_bytes, const void *item)
{
    *ts_map_slot(memo->index, key, key_bytes) = memo->items.count;
    TS_PUSH(memo->arena, memo->items) = item;
}

ts_catalog *ts_catalog_create(ts_arena *arena, const ts_machine *machine)
{
    ts_catalog *catalog = TS_NEW(arena, ts_catalog);
    *catalog = (ts_catalog){
        .arena = arena,
        .machine = machine,
        .pristine = *machine,
        .groups_by_axes = memo_in(arena),
        .groups_by_positions = memo_in(arena),
        .permutations = memo_in(arena),
        .geometries = memo_in(arena),
        .loads = memo_in(arena),
        .exchanges = memo_in(arena),
    };
    catalog->pristine.slice = machine->slice->pristine;
    return catalog;
}

int32_t ts_catalog_exchange_count(const ts_catalog *catalog)
{
    return catalog->exchanges.items.count;
}
