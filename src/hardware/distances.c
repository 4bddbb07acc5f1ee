#include "hardware/distances.h"
#include "hardware/wiring.h"
#include <stdatomic.h>
#include <stdlib.h>

/* Rows come from malloc, since any thread may be the first to ask and arenas belong to one. */
struct ts_distances {
    int32_t count;
    _Atomic(int32_t *) *rows;
};

static void release_rows(void *resource)
{
    ts_distances *distances = resource;
    for (int32_t chip = 0; chip < distances->count; chip++)
        free(atomic_load(&distances->rows[chip]));
}

ts_distances *ts_distances_create(ts_arena *arena, const ts_slice *slice)
{
    ts_distances *distances = TS_NEW(arena, ts_distances);
    distances->count = slice->chip_count;
    distances->rows = ts_alloc(arena, slice->chip_count, sizeof *distances->rows);
    ts_arena_defer(arena, release_rows, distances);
    return distances;
}

/* Links die in both directions, so a search outwards gives the hops inwards. The hub gets its
 * distance but is not passed. */
static void spread(const ts_slice *slice, int32_t start, int32_t *hops, int32_t *queue)
{
    int32_t count = 0;
    queue[count++] = start;
    for (int32_t done = 0; done < count; done++) {
        const int32_t node = queue[done];
        for (int32_t i = slice->first_link[node]; i < slice->first_link[node + 1]; i++) {
            const ts_link *link = &slice->links[i];
            if (hops[link->to] != TS_UNREACHED || link->dead)
                continue;
            hops[link->to] = hops[node] + 1;
            if (link->to != slice->routing->hub)
                queue[count++] = link->to;
        }
    }
}

static void forget(const ts_slice *slice, int32_t *hops)
{
    for (int32_t node = 0; node < slice->node_count; node++)
        hops[node] = TS_UNREACHED;
}

int32_t ts_first_cut_off(const ts_slice *slice, int32_t *hops, int32_t *queue)
{
    forget(slice, hops);
    for (int32_t chip = 0; chip < slice->chip_count; chip++) {
        if (chip % ts_chips_per_slice(slice) == 0) {
            hops[chip] = 0;
            spread(slice, chip, hops, queue);
        }
        if (hops[chip] == TS_UNREACHED)
            return chip;
    }
    return -1;
}

void ts_search_hops(const ts_slice *slice, int32_t target, int32_t *hops, int32_t *queue)
{
    const int32_t hub = slice->routing->hub;
    forget(slice, hops);
    hops[target] = 0;
    spread(slice, target, hops, queue);
    if (hub >= 0 && hops[hub] != TS_UNREACHED)
        spread(slice, hub, hops, queue);
}

const int32_t *ts_distances_to(const ts_slice *slice, int32_t target)
{
    _Atomic(int32_t *) *slot = &slice->routing->distances->rows[target];
    int32_t *known = atomic_load(slot);
    if (known)
        return known;
    int32_t *hops = malloc((size_t)slice->node_count * sizeof *hops);
    int32_t *queue = malloc((size_t)slice->node_count * sizeof *queue);
    if (!hops || !queue) {
        free(hops);
        free(queue);
        ts_out_of_memory();
    }
    ts_search_hops(slice, target, hops, queue);
    free(queue);
    if (atomic_compare_exchange_strong(slot, &known, hops))
        return hops;
    free(hops);
    return known;
}
