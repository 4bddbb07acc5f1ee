/* A user's own algorithm. The clock and the runtime trust a schedule, so it is checked here first.
 * Its regions are all plain ranges. */
#include "base/numbers.h"
#include "base/text.h"
#include "collective/choose.h"
#include "collective/reenactment.h"
#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LANES = 256,
};

static const char *const buffer_names[TS_BUFFER_KIND_COUNT] = {"DATA", "RESULT", "SCRATCH"};

typedef struct use {
    ts_range range;
    int32_t lane;
    bool writes;
} use;

typedef struct review {
    ts_arena *arena;
    const ts_exchange *exchange;
    int32_t member;
    TS_LIST(use) uses; /* Of the member at hand, as is the next. */
    int64_t received_bytes;
    int64_t messages;
    ts_price price;
    const char *fault; /* The first. */
} review;

const ts_algorithm *ts_algorithm_create(ts_arena *arena, const char *name,
                                        ts_schedule_builder *build)
{
    const ts_algorithm algorithm = {.name = name, .build = build};
    return ts_duplicate(arena, &algorithm, 1, sizeof algorithm);
}

static void object(review *self, const ts_action *action, const char *fault)
{
    if (!self->fault)
        self->fault = ts_format(self->arena, "member %d, in step %d of lane %d, %s", self->member,
                                action->step, action->lane, fault);
}

static void check_range(review *self, const ts_action *action, ts_buffer_kind buffer,
                        const ts_region *region, bool writes)
{
    const ts_exchange *exchange = self->exchange;
    const int64_t sizes[] = {exchange->request.elements, exchange->result_elements,
                             TS_MAX_ELEMENTS};
    const ts_range range = {buffer, region->offset, region->counts[0]};
    if ((unsigned)buffer >= TS_BUFFER_KIND_COUNT)
        object(self, action, "names no buffer; use TS_BUFFER_DATA, RESULT or SCRATCH");
    else if (range.offset < 0 || range.count < 0 || range.offset > sizes[buffer] - range.count)
        object(self, action,
               ts_format(self->arena,
                         "uses %" PRId64 " elements from %" PRId64 " on of %s, which has %" PRId64
                         "; stay inside it",
                         range.count, range.offset, buffer_names[buffer], sizes[buffer]));
    else if (writes && buffer == TS_BUFFER_DATA && ts_kind_has_result(exchange->request.kind))
        object(self, action, "writes to DATA, which is read-only here; use RESULT or SCRATCH");
    else if (range.count > 0)
        TS_PUSH(self->arena, self->uses) = (use){range, action->lane, writes};
    if (!self->fault && buffer == TS_BUFFER_SCRATCH)
        self->price.scratch_elements =
            ts_max(self->price.scratch_elements, range.offset + range.count);
}

static void check_local(review *self, const ts_action *action)
{
    check_range(self, action, action->source_buffer, action->source, false);
    const int64_t count = action->region->counts[0];
    if (action->source->counts[0] != count)
        object(self, action, "copies or combines ranges of different lengths; make them equal");
    if (!self->fault && action->source_buffer == action->buffer &&
        llabs(action->source->offset - action->region->offset) < count)
        object(self, action, "copies or combines ranges that overlap; go through SCRATCH");
}

static void check_action(void *context, const ts_action *action)
{
    review *self = context;
    const int32_t size = self->exchange->request.groups->size;
    if (self->fault)
        return;
    if (action->lane < 0 || action->lane >= MOST_LANES)
        object(self, action, ts_format(self->arena, "is outside lanes 0 to %d", MOST_LANES - 1));
    check_range(self, action, action->buffer, action->region, action->kind != TS_ACTION_SEND);
    self->price.steps = (int32_t)ts_max(self->price.steps, (int64_t)action->step + 1);
    if (ts_action_is_local(action->kind))
        check_local(self, action);
    else if (action->peer < 0 || action->peer >= size || action->peer == self->member)
        object(self, action,
               ts_format(self->arena, "names the peer %d; use another member, from 0 to %d",
                         action->peer, size - 1));
    else if (action->kind != TS_ACTION_SEND)
        self->received_bytes = ts_add_capped(self->received_bytes, action->timed_bytes);
    else if (++self->messages * self->exchange->request.groups->count > TS_MAX_EXCHANGE_MESSAGES)
        object(self, action,
               ts_format(self->arena, "passes the limit of %d messages; use smaller groups",
                         TS_MAX_EXCHANGE_MESSAGES));
}

static int compare_uses(const void *left, const void *right)
{
    const ts_range *a = &((const use *)left)->range, *b = &((const use *)right)->range;
    if (a->buffer != b->buffer)
        return (int)a->buffer - (int)b->buffer;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void check_lanes_apart(review *self)
{
    if (self->uses.count == 0)
        return;
    qsort(self->uses.items, (size_t)self->uses.count, sizeof(use), compare_uses);
    int64_t used_to[TS_BUFFER_KIND_COUNT][MOST_LANES] = {0};
    int64_t written_to[TS_BUFFER_KIND_COUNT][MOST_LANES] = {0};
    int32_t lanes = 0;
    for (int32_t i = 0; i < self->uses.count && !self->fault; i++) {
        const use *next = &self->uses.items[i];
        const ts_range range = next->range;
        int64_t *used = used_to[range.buffer], *written = written_to[range.buffer];
        for (int32_t lane = 0; lane < lanes; lane++)
            if (lane != next->lane && (next->writes ? used : written)[lane] > range.offset)
                self->fault = ts_format(self->arena,
                                        "lanes %d and %d of member %d both use element %" PRId64
                                        " of %s, and one writes it; give each lane its own part",
                                        lane, next->lane, self->member, range.offset,
                                        buffer_names[range.buffer]);
        lanes = (int32_t)ts_max(lanes, next->lane + 1);
        used[next->lane] = ts_max(used[next->lane], range.offset + range.count);
        if (next->writes)
            written[next->lane] = ts_max(written[next->lane], range.offset + range.count);
    }
}

static void check_length(void *context, int32_t member, const ts_action *action, int64_t *parcel)
{
    review *self = context;
    const int64_t count = action->region->counts[0];
    self->member = member;
    if (action->kind == TS_ACTION_SEND)
        *parcel = count;
    else if (!ts_action_is_local(action->kind) && *parcel != count && !self->fault)
        object(self, action,
               ts_format(self->arena,
                         "expects %" PRId64 " elements from member %d, which sent %" PRId64
                         "; make the two ranges equal",
                         count, action->peer, *parcel));
}

static void check_messages(review *self)
{
    ts_reenactment *replay = ts_reenactment_create(self->arena, self->exchange);
    ts_reenactment_until(replay, INT32_MAX, check_length, self);
    ts_loose_end end;
    const bool waits = ts_reenactment_find_waiting(replay, &end);
    if (!waits && !ts_reenactment_find_unread(replay, &end))
        return;
    self->member = end.member;
    object(self, &(ts_action){.lane = end.lane, .step = end.step},
           waits ? ts_format(self->arena,
                             "waits for a message that member %d never gets to send; send before "
                             "you receive, and in the same lane",
                             end.peer)
                 : ts_format(self->arena,
                             "sends a message that member %d never receives; match each send "
                             "with a receive",
                             end.peer));
}

ts_status ts_adopt_custom(ts_catalog *catalog, ts_exchange *exchange, ts_where where, ts_error *err)
{
    const int32_t size = exchange->request.groups->size;
    exchange->algorithm = exchange->request.custom;
    exchange->algorithm_name = exchange->algorithm->name;
    review self = {.arena = ts_arena_create(catalog->arena), .exchange = exchange};
    for (; self.member < size && !self.fault; self.member++) {
        self.received_bytes = self.uses.count = 0;
        ts_exchange_visit(exchange, self.member, check_action, &self);
        check_lanes_apart(&self);
        self.price.received_bytes = ts_max(self.price.received_bytes, self.received_bytes);
    }
    if (!self.fault)
        check_messages(&self);
    self.price.messages = ts_divide_up(self.messages, size);
    ts_exchange_set_price(exchange, self.price);
    const ts_status status =
        self.fault ? ts_bad_input(err, where, "%s: %s", exchange->algorithm_name, self.fault)
                   : TS_OK;
    ts_arena_destroy(self.arena);
    return status;
}
