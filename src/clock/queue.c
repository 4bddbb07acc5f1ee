#include "clock/queue.h"
#include "base/numbers.h"
#include "clock/pool.h"
#include <string.h>

enum {
    RECENT_BITS = 10,
    SHORT_BATCH = 16,
};

typedef struct queued {
    ts_event event;
    int32_t next;
} queued;

/* Events of one time. A time has several chains if it fell out of `recent` between pushes. */
typedef struct chain {
    int64_t time_ps;
    int64_t serial;
    int32_t first;
} chain;

typedef struct chain_end {
    int64_t time_ps;
    int32_t last;
} chain_end;

struct ts_queue {
    ts_arena *arena;
    TS_POOL(queued) events;
    TS_LIST(chain) heap;
    int64_t serial;
    TS_LIST(ts_event) batch;
    ts_event *merged;
    int32_t merged_capacity;
    chain_end recent[1 << RECENT_BITS];
};

ts_queue *ts_queue_create(ts_arena *arena)
{
    ts_queue *queue = TS_NEW(arena, ts_queue);
    queue->arena = arena;
    for (int i = 0; i < TS_COUNT_OF(queue->recent); i++)
        queue->recent[i].time_ps = -1;
    return queue;
}

static chain_end *recent_end(ts_queue *queue, int64_t time_ps)
{
    return &queue->recent[(uint64_t)time_ps * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
}

static bool comes_before(const chain *a, const chain *b)
{
    return a->time_ps < b->time_ps || (a->time_ps == b->time_ps && a->serial < b->serial);
}

static void heap_insert(ts_queue *queue, chain added)
{
    TS_PUSH(queue->arena, queue->heap) = added;
    chain *heap = queue->heap.items;
    int32_t at = queue->heap.count - 1;
    for (; at > 0 && comes_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static chain heap_remove(ts_queue *queue)
{
    chain *heap = queue->heap.items;
    const int32_t count = --queue->heap.count;
    const chain first = heap[0], moved = heap[count];
    int32_t at = 0;
    for (int32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return first;
}

void ts_queue_push(ts_queue *queue, int64_t time_ps, uint32_t key, int32_t subject)
{
    const int32_t added = TS_TAKE(queue->arena, queue->events);
    queue->events.items[added] = (queued){{key, subject}, -1};
    chain_end *end = recent_end(queue, time_ps);
    if (end->time_ps == time_ps)
        queue->events.items[end->last].next = added;
    else
        heap_insert(queue, (chain){time_ps, queue->serial++, added});
    *end = (chain_end){time_ps, added};
}

int64_t ts_queue_next_ps(const ts_queue *queue)
{
    return queue->heap.count > 0 ? queue->heap.items[0].time_ps : TS_NEVER;
}

static void insertion_sort(ts_event *events, int32_t count)
{
    for (int32_t i = 1; i < count; i++) {
        const ts_event event = events[i];
        int32_t at = i;
        for (; at > 0 && events[at - 1].key > event.key; at--)
            events[at] = events[at - 1];
        events[at] = event;
    }
}

/* Stable, and linear on a batch that is in order already, as most nearly are. */
static void merge_sort(ts_event *events, int32_t count, ts_event *spare)
{
    if (count <= SHORT_BATCH) {
        insertion_sort(events, count);
        return;
    }
    const int32_t half = count / 2;
    merge_sort(events, half, spare);
    merge_sort(events + half, count - half, spare);
    if (events[half - 1].key <= events[half].key)
        return;
    memcpy(spare, events, (size_t)half * sizeof *events);
    for (int32_t left = 0, right = half, out = 0; left < half; out++)
        events[out] =
            right < count && events[right].key < spare[left].key ? events[right++] : spare[left++];
}

/* Takes the earliest chains off the heap, and sorts their events into the batch. */
static void collect_batch(ts_queue *queue, bool keep_events)
{
    const int64_t time_ps = ts_queue_next_ps(queue);
    queue->batch.count = 0;
    while (ts_queue_next_ps(queue) == time_ps)
        for (int32_t at = heap_remove(queue).first; at >= 0; at = queue->events.items[at].next) {
            TS_PUSH(queue->arena, queue->batch) = queue->events.items[at].event;
            if (!keep_events)
                TS_GIVE_BACK(queue->arena, queue->events, at);
        }
    if (queue->merged_capacity < queue->batch.capacity) {
        queue->merged_capacity = queue->batch.capacity;
        queue->merged =
            ts_resize(queue->arena, queue->merged, queue->merged_capacity, sizeof(ts_event));
    }
    merge_sort(queue->batch.items, queue->batch.count, queue->merged);
}

const ts_event *ts_queue_pop(ts_queue *queue, int32_t *count)
{
    chain_end *end = recent_end(queue, ts_queue_next_ps(queue));
    if (end->time_ps == ts_queue_next_ps(queue))
        end->time_ps = -1;
    collect_batch(queue, false);
    *count = queue->batch.count;
    return queue->batch.items;
}

void ts_queue_visit(ts_queue *queue, ts_event_visitor *visitor, void *context)
{
    const int32_t count = queue->heap.count;
    chain *saved = ts_duplicate(queue->arena, queue->heap.items, count, sizeof(chain));
    while (queue->heap.count > 0) {
        const int64_t time_ps = ts_queue_next_ps(queue);
        collect_batch(queue, true);
        for (int32_t i = 0; i < queue->batch.count; i++)
            visitor(context, time_ps, queue->batch.items[i]);
    }
    for (; queue->heap.count < count; queue->heap.count++)
        queue->heap.items[queue->heap.count] = saved[queue->heap.count];
    ts_free(saved);
}
