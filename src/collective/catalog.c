#include "collective/catalog.h"

ts_catalog *ts_catalog_create(ts_arena *arena, const ts_machine *machine)
{
    ts_catalog *catalog = TS_NEW(arena, ts_catalog);
    *catalog = (ts_catalog){
        .arena = arena,
        .machine = machine,
        .pristine = *machine,
        .groups_by_axes = {.arena = arena},
        .groups_by_positions = {.arena = arena},
        .permutations = {.arena = arena},
        .geometries = {.arena = arena},
        .loads = {.arena = arena},
        .exchanges = {.arena = arena},
    };
    catalog->pristine.slice = machine->slice->pristine;
    return catalog;
}

int32_t ts_catalog_exchange_count(const ts_catalog *catalog)
{
    return catalog->exchanges.items.count;
}
