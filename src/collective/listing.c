#include "collective/listing.h"

static int32_t pack(ts_listing *listing, const ts_region *region)
{
    const int32_t packed_at = listing->regions.count;
    TS_PUSH(listing->arena, listing->regions) = region->rank;
    TS_PUSH(listing->arena, listing->regions) = region->offset;
    for (int d = 0; d < region->rank; d++) {
        TS_PUSH(listing->arena, listing->regions) = region->counts[d];
        TS_PUSH(listing->arena, listing->regions) = region->strides[d];
    }
    return packed_at;
}

void ts_listing_region(const ts_listing *listing, int32_t packed_at, ts_region *region)
{
    const int64_t *word = &listing->regions.items[packed_at];
    region->rank = (int)*word++;
    region->offset = *word++;
    for (int d = 0; d < region->rank; d++) {
        region->counts[d] = *word++;
        region->strides[d] = *word++;
    }
}

static void add_action(void *context, const ts_action *action)
{
    ts_listing *listing = context;
    ts_move move = {.kind = (uint8_t)action->kind,
                    .way = (uint8_t)action->way,
                    .buffer = (uint8_t)action->buffer,
                    .source_buffer = (uint8_t)action->source_buffer,
                    .peer = action->peer,
                    .step = action->step,
                    .region = pack(listing, action->region)};
    if (ts_action_is_local(action->kind))
        move.source = pack(listing, action->source);
    while (listing->lanes.count <= action->lane)
        TS_PUSH(listing->arena, listing->lanes) = (ts_move_list){0};
    TS_PUSH(listing->arena, listing->lanes.items[action->lane]) = move;
}

ts_listing *ts_listing_compile(ts_arena *arena, const ts_exchange *exchange, int32_t member)
{
    ts_listing *listing = TS_NEW(arena, ts_listing);
    listing->arena = arena;
    ts_exchange_visit(exchange, member, add_action, listing);
    return listing;
}
