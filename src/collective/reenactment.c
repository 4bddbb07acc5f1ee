#include "collective/reenactment.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "collective/listing.h"

typedef struct lane {
    const ts_listing *listing;
    int32_t member, number;
    int32_t next_move;
} lane;

typedef struct letter {
    int64_t parcel;
    int32_t step;
} letter;

typedef struct channel {
    ts_loose_end sender;
    TS_LIST(letter) letters;
    int32_t read_count;
    lane *waiter;
} channel;

struct ts_reenactment {
    ts_arena *arena;
    TS_LIST(lane) lanes;
    TS_LIST(lane *) ready;
    ts_map *channel_numbers;
    TS_LIST(channel) channels;
};

/** A built-in lane may send for one step before it has received for the last, to save time. */
static void order_by_step(ts_move_list moves)
{
    for (int32_t i = 1; i < moves.count; i++) {
        const ts_move move = moves.items[i];
        int32_t at = i;
        for (; at > 0 && moves.items[at - 1].step > move.step; at--)
            moves.items[at] = moves.items[at - 1];
        moves.items[at] = move;
    }
}

ts_reenactment *ts_reenactment_create(ts_arena *arena, const ts_exchange *exchange)
{
    ts_reenactment *replay = TS_NEW(arena, ts_reenactment);
    *replay = (ts_reenactment){.arena = arena, .channel_numbers = ts_map_create(arena)};
    for (int32_t member = 0; member < exchange->request.groups->size; member++) {
        const ts_listing *listing = ts_listing_compile(arena, exchange, member);
        for (int32_t number = 0; number < listing->lanes.count; number++) {
            if (!exchange->request.custom)
                order_by_step(listing->lanes.items[number]);
            TS_PUSH(arena, replay->lanes) = (lane){listing, member, number, 0};
        }
    }
    return replay;
}

static channel *channel_for(ts_reenactment *replay, const lane *self, const ts_move *move)
{
    const bool sends = move->kind == TS_ACTION_SEND;
    const int32_t key[] = {sends ? self->member : move->peer, sends ? move->peer : self->member,
                           self->number, move->way};
    int64_t *number = ts_map_slot(replay->channel_numbers, key, sizeof key);
    if (*number < 0) {
        *number = replay->channels.count;
        TS_PUSH(replay->arena, replay->channels) = (channel){.sender = {key[0], key[1], key[2], 0}};
    }
    return &replay->channels.items[*number];
}

/** False if the move has to wait. */
static bool make_move(ts_reenactment *replay, lane *self, const ts_move *move,
                      ts_reenactment_visitor *visitor, void *context)
{
    ts_region region, source;
    ts_listing_region(self->listing, move->region, &region);
    ts_action action = {.kind = (ts_action_kind)move->kind,
                        .lane = self->number,
                        .step = move->step,
                        .peer = move->peer,
                        .way = (ts_way)move->way,
                        .buffer = (ts_buffer_kind)move->buffer,
                        .region = &region,
                        .source_buffer = (ts_buffer_kind)move->source_buffer};
    letter note = {.step = move->step};
    if (ts_action_is_local(action.kind)) {
        ts_listing_region(self->listing, move->source, &source);
        action.source = &source;
        visitor(context, self->member, &action, &note.parcel);
        return true;
    }
    channel *wire = channel_for(replay, self, move);
    if (action.kind == TS_ACTION_SEND) {
        visitor(context, self->member, &action, &note.parcel);
        TS_PUSH(replay->arena, wire->letters) = note;
        if (wire->waiter)
            TS_PUSH(replay->arena, replay->ready) = wire->waiter;
        wire->waiter = NULL;
        return true;
    }
    wire->waiter = wire->read_count == wire->letters.count ? self : NULL;
    if (!wire->waiter)
        visitor(context, self->member, &action, &wire->letters.items[wire->read_count++].parcel);
    return !wire->waiter;
}

static const ts_move *next_move(const lane *self)
{
    const ts_move_list *moves = &self->listing->lanes.items[self->number];
    return self->next_move < moves->count ? &moves->items[self->next_move] : NULL;
}

void ts_reenactment_until(ts_reenactment *replay, int32_t last_step,
                          ts_reenactment_visitor *visitor, void *context)
{
    for (int32_t i = replay->lanes.count - 1; i >= 0; i--)
        TS_PUSH(replay->arena, replay->ready) = &replay->lanes.items[i];
    while (replay->ready.count > 0) {
        lane *self = replay->ready.items[--replay->ready.count];
        for (const ts_move *move = next_move(self);
             move && move->step <= last_step && make_move(replay, self, move, visitor, context);
             move = next_move(self))
            self->next_move++;
    }
}

bool ts_reenactment_find_waiting(const ts_reenactment *replay, ts_loose_end *found)
{
    for (int32_t i = 0; i < replay->lanes.count; i++) {
        const lane *self = &replay->lanes.items[i];
        const ts_move *move = next_move(self);
        if (move) {
            *found = (ts_loose_end){self->member, move->peer, self->number, move->step};
            return true;
        }
    }
    return false;
}

bool ts_reenactment_find_unread(const ts_reenactment *replay, ts_loose_end *found)
{
    for (int32_t i = 0; i < replay->channels.count; i++) {
        const channel *wire = &replay->channels.items[i];
        if (wire->read_count < wire->letters.count) {
            *found = wire->sender;
            found->step = wire->letters.items[wire->read_count].step;
            return true;
        }
    }
    return false;
}
