#include "collective/explain.h"
#include "base/numbers.h"
#include "collective/reenactment.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_HOLDINGS = 1000000,
};

/** Consecutive elements that came from consecutive places of the same members' DATA. */
typedef struct stretch {
    int64_t count, origin;
    uint64_t sources;
    bool handed_on;
} stretch;

typedef TS_LIST(stretch) stretch_list;

typedef struct tracing {
    ts_arena *arena, *result_arena;
    const ts_exchange *exchange;
    ts_explanation *explanation;
    ts_explained_step *step; /* Null in the first pass, which only finds the chunks. */
    stretch_list buffers[TS_MAX_EXPLAINED_MEMBERS][TS_BUFFER_KIND_COUNT];
    TS_LIST(stretch_list) parcels;
    TS_LIST(int64_t) cuts;
} tracing;

/** Makes a stretch begin at `offset`, and gives its index. */
static int32_t split_at(ts_arena *arena, stretch_list *list, int64_t offset)
{
    int32_t at = 0;
    for (; at < list->count && offset >= list->items[at].count; at++)
        offset -= list->items[at].count;
    if (offset == 0)
        return at;
    TS_PUSH(arena, *list) = (stretch){0};
    memmove(list->items + at + 1, list->items + at,
            (size_t)(list->count - at - 1) * sizeof(stretch));
    list->items[at].count = offset;
    list->items[at + 1].count -= offset;
    list->items[at + 1].origin += offset;
    return at + 1;
}

static stretch_list take(tracing *self, stretch_list *buffer, const ts_region *region)
{
    const ts_collective_kind kind = self->exchange->request.kind;
    stretch_list parcel = {0};
    ts_run_cursor runs;
    ts_runs_begin(&runs, region);
    for (int64_t offset; ts_runs_next(&runs, &offset);) {
        const int32_t first = split_at(self->arena, buffer, offset);
        const int32_t end = split_at(self->arena, buffer, offset + runs.length);
        for (stretch *part = buffer->items + first; part < buffer->items + end; part++) {
            TS_PUSH(self->arena, parcel) = *part;
            part->handed_on = ts_kind_has_result(kind) || kind == TS_REDUCE_SCATTER ||
                              __builtin_popcountll(part->sources) < self->explanation->complete;
            if (!self->step && part->sources) {
                TS_PUSH(self->arena, self->cuts) = part->origin;
                TS_PUSH(self->arena, self->cuts) = part->origin + part->count;
            }
        }
    }
    return parcel;
}

static void put_stretch(tracing *self, stretch_list *buffer, int64_t offset, stretch part,
                        bool combines)
{
    const int32_t first = split_at(self->arena, buffer, offset);
    const int32_t end = split_at(self->arena, buffer, offset + part.count);
    for (stretch *old = buffer->items + first; old < buffer->items + end; old++) {
        *old =
            (stretch){old->count, part.origin, part.sources | (combines ? old->sources : 0), false};
        part.origin += old->count;
    }
}

static void put(tracing *self, stretch_list *buffer, const ts_region *region, stretch_list *parcel,
                bool combines)
{
    ts_run_cursor runs;
    ts_runs_begin(&runs, region);
    int32_t next = 0;
    for (int64_t offset, done = 0; ts_runs_next(&runs, &offset);) {
        done += runs.length;
        for (const int32_t end = split_at(self->arena, parcel, done); next < end; next++) {
            put_stretch(self, buffer, offset, parcel->items[next], combines);
            offset += parcel->items[next].count;
        }
    }
}

static int compare_offsets(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/** ORs into each chunk the members whose data of it is in the list and not handed on. */
static void add_sources(const ts_explanation *explanation, stretch_list list, uint64_t *sources)
{
    const int64_t *starts = explanation->chunk_starts;
    for (int32_t i = 0; i < list.count; i++) {
        const stretch *part = &list.items[i];
        for (int32_t chunk = 0; chunk < explanation->chunk_count && !part->handed_on &&
                                starts[chunk] < part->origin + part->count;
             chunk++)
            if (starts[chunk] >= part->origin)
                sources[chunk] |= part->sources;
    }
}

static void note_message(tracing *self, int32_t member, const ts_action *action,
                         stretch_list parcel)
{
    const int32_t chunk_count = self->explanation->chunk_count;
    ts_explained_message message = {
        .from = action->peer,
        .to = member,
        .lane = action->lane,
        .way = action->way,
        .combines = ts_action_combines(action->kind),
        .bytes = ts_dtype_bytes(self->exchange->request.dtype, ts_region_elements(action->region))};
    for (int32_t i = 0; i < parcel.count; i++)
        parcel.items[i].handed_on = false;
    uint64_t *sources = TS_NEW_ARRAY(self->arena, uint64_t, chunk_count);
    add_sources(self->explanation, parcel, sources);
    for (int32_t chunk = 0; chunk < chunk_count; chunk++)
        if (sources[chunk])
            TS_PUSH(self->result_arena, message.chunks) = chunk;
    ts_free(sources);
    TS_PUSH(self->result_arena, self->step->messages) = message;
}

static void follow(void *context, int32_t member, const ts_action *action, int64_t *ticket)
{
    tracing *self = context;
    stretch_list *buffers = self->buffers[member];
    if (action->kind == TS_ACTION_SEND) {
        const stretch_list parcel = take(self, &buffers[action->buffer], action->region);
        *ticket = self->parcels.count;
        TS_PUSH(self->arena, self->parcels) = parcel;
        return;
    }
    const bool local = ts_action_is_local(action->kind);
    stretch_list parcel = local ? take(self, &buffers[action->source_buffer], action->source)
                                : self->parcels.items[*ticket];
    put(self, &buffers[action->buffer], action->region, &parcel, ts_action_combines(action->kind));
    if (self->step && !local)
        note_message(self, member, action, parcel);
    ts_free(parcel.items);
}

static void note_holdings(tracing *self)
{
    const int32_t size = self->exchange->request.groups->size;
    const int32_t chunk_count = self->explanation->chunk_count;
    uint8_t *holdings = TS_NEW_ARRAY(self->result_arena, uint8_t, (int64_t)size * chunk_count);
    self->step->holdings = holdings;
    for (int32_t member = 0; member < size; member++) {
        uint64_t *sources = TS_NEW_ARRAY(self->arena, uint64_t, chunk_count);
        for (int buffer = 0; buffer < TS_BUFFER_KIND_COUNT; buffer++)
            add_sources(self->explanation, self->buffers[member][buffer], sources);
        for (int32_t chunk = 0; chunk < chunk_count; chunk++)
            *holdings++ = (uint8_t)__builtin_popcountll(sources[chunk]);
        ts_free(sources);
    }
}

static void fill_buffers(tracing *self, int32_t member)
{
    const ts_exchange *exchange = self->exchange;
    const ts_request *request = &exchange->request;
    const int64_t sizes[] = {request->elements, exchange->result_elements,
                             exchange->scratch_elements};
    for (int buffer = 0; buffer < TS_BUFFER_KIND_COUNT; buffer++) {
        self->buffers[member][buffer].count = 0;
        TS_PUSH(self->arena, self->buffers[member][buffer]) = (stretch){.count = sizes[buffer]};
    }
    const int64_t piece = request->elements / request->groups->size;
    const int64_t offset = request->kind == TS_ALL_GATHER ? member * piece : 0;
    const stretch own = {.count = request->kind == TS_ALL_GATHER ? piece : request->elements,
                         .origin =
                             request->kind == TS_PPERMUTE ? member * request->elements : offset,
                         .sources = UINT64_C(1) << member};
    if (request->kind != TS_BROADCAST || member == request->root)
        put_stretch(self, &self->buffers[member][TS_BUFFER_DATA], offset, own, false);
    TS_PUSH(self->arena, self->cuts) = own.origin;
    TS_PUSH(self->arena, self->cuts) = own.origin + own.count;
}

static void trace(tracing *self)
{
    ts_reenactment *replay = ts_reenactment_create(self->arena, self->exchange);
    for (int32_t member = 0; member < self->exchange->request.groups->size; member++)
        fill_buffers(self, member);
    ts_explanation *explanation = self->explanation;
    for (int32_t i = 0; i < explanation->step_count; i++) {
        self->step = explanation->steps ? &explanation->steps[i] : NULL;
        ts_reenactment_until(replay, i - 1, follow, self);
        if (self->step)
            note_holdings(self);
    }
}

static void settle_chunks(tracing *self)
{
    int64_t *cuts = self->cuts.items;
    assert(cuts);
    qsort(cuts, (size_t)self->cuts.count, sizeof *cuts, compare_offsets);
    int32_t last = 0;
    for (int32_t i = 1; i < self->cuts.count; i++)
        if (cuts[i] != cuts[last])
            cuts[++last] = cuts[i];
    self->explanation->chunk_count = last;
    self->explanation->chunk_starts =
        ts_duplicate(self->result_arena, cuts, last + 1, sizeof *cuts);
}

ts_status ts_exchange_explain(ts_arena *arena, const ts_exchange *exchange,
                              ts_explanation *explanation, ts_error *err)
{
    const ts_collective_kind kind = exchange->request.kind;
    const int32_t size = exchange->request.groups->size;
    if (size > TS_MAX_EXPLAINED_MEMBERS)
        return ts_bad_input(err, TS_NOWHERE,
                            "a group of %d is too large to explain, as the limit is %d; use a "
                            "smaller slice, or one axis",
                            size, TS_MAX_EXPLAINED_MEMBERS);
    *explanation =
        (ts_explanation){.complete = ts_kind_reduces(kind) || kind == TS_ALL_TO_ALL ? size : 1,
                         .step_count = exchange->steps + 1};
    tracing *self = TS_NEW(arena, tracing);
    *self = (tracing){.arena = ts_arena_create(arena),
                      .result_arena = arena,
                      .exchange = exchange,
                      .explanation = explanation};
    trace(self);
    settle_chunks(self);
    if ((int64_t)explanation->step_count * explanation->chunk_count * size > MOST_HOLDINGS)
        return ts_bad_input(err, TS_NOWHERE,
                            "%d steps of %d chunks on %d members are too many to explain; use a "
                            "smaller slice, or one axis",
                            exchange->steps, explanation->chunk_count, size);
    explanation->steps = TS_NEW_ARRAY(arena, ts_explained_step, explanation->step_count);
    trace(self);
    ts_arena_destroy(self->arena);
    return TS_OK;
}
