/* A radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990). An event's bucket is given by the highest
 * digit in which its time differs from the last one popped. Popping spreads the first bucket over
 * lower digits, so an event moves a few times, through adjacent memory, and is never compared. */
#include "clock/queue.h"
#include "base/numbers.h"
#include <assert.h>
#include <string.h>

enum {
    DIGIT_BITS = 6,
    DIGIT_VALUES = 1 << DIGIT_BITS,
    DIGITS = (64 + DIGIT_BITS - 1) / DIGIT_BITS,
    PAGE_EVENTS = 31,
    SHORT_BATCH = 16,
};

typedef struct queued {
    int64_t time_ps;
    ts_event event;
} queued;

typedef struct page {
    struct page *next;
    int64_t count;
    queued events[PAGE_EVENTS];
} page;

/* In the order of their pushes. Events of one time are always in one bucket. */
typedef struct bucket {
    page *first, *last;
    int64_t earliest_ps;
} bucket;

struct ts_queue {
    ts_arena *arena;
    int64_t popped_ps, next_ps;
    page *spare_pages;
    TS_LIST(ts_event) batch;
    ts_event *merged;
    int32_t merged_capacity;
    ts_queue *copy;          /* For visits. */
    uint64_t filled[DIGITS]; /* A bit for each bucket that holds events. */
    bucket buckets[DIGITS][DIGIT_VALUES];
};

ts_queue *ts_queue_create(ts_arena *arena)
{
    ts_queue *queue = TS_NEW(arena, ts_queue);
    queue->arena = arena;
    queue->next_ps = TS_NEVER;
    return queue;
}

static page *take_page(ts_queue *queue)
{
    page *taken = queue->spare_pages ? queue->spare_pages : TS_NEW(queue->arena, page);
    queue->spare_pages = taken->next;
    taken->next = NULL;
    taken->count = 0;
    return taken;
}

static inline __attribute__((always_inline)) void file_event(ts_queue *queue, queued added)
{
    const uint64_t differing = (uint64_t)(added.time_ps ^ queue->popped_ps) | 1;
    const unsigned digit = (63U - (unsigned)__builtin_clzll(differing)) / DIGIT_BITS;
    const uint64_t value = (uint64_t)added.time_ps >> digit * DIGIT_BITS & (DIGIT_VALUES - 1);
    bucket *home = &queue->buckets[digit][value];
    if (!(queue->filled[digit] >> value & 1)) {
        queue->filled[digit] |= UINT64_C(1) << value;
        home->first = home->last = take_page(queue);
        home->earliest_ps = added.time_ps;
    } else if (home->last->count == PAGE_EVENTS) {
        home->last->next = take_page(queue);
        home->last = home->last->next;
    }
    home->last->events[home->last->count++] = added;
    home->earliest_ps = ts_min(home->earliest_ps, added.time_ps);
}

void ts_queue_push(ts_queue *queue, int64_t time_ps, uint32_t key, int32_t subject)
{
    assert(time_ps >= queue->popped_ps);
    file_event(queue, (queued){time_ps, {key, subject}});
    queue->next_ps = ts_min(queue->next_ps, time_ps);
}

int64_t ts_queue_next_ps(const ts_queue *queue)
{
    return queue->next_ps;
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

/* The lowest that has events, or DIGITS. */
static int first_digit(const ts_queue *queue)
{
    int digit = 0;
    while (digit < DIGITS && !queue->filled[digit])
        digit++;
    return digit;
}

static const bucket *first_bucket(const ts_queue *queue, int digit)
{
    return &queue->buckets[digit][__builtin_ctzll(queue->filled[digit])];
}

static void spread_first_bucket(ts_queue *queue)
{
    const int digit = first_digit(queue);
    page *at = first_bucket(queue, digit)->first;
    queue->filled[digit] &= queue->filled[digit] - 1;
    while (at) {
        page *next = at->next;
        for (int64_t i = 0; i < at->count; i++) {
            if (at->events[i].time_ps == queue->popped_ps)
                TS_PUSH(queue->arena, queue->batch) = at->events[i].event;
            else
                file_event(queue, at->events[i]);
        }
        at->next = queue->spare_pages;
        queue->spare_pages = at;
        at = next;
    }
}

const ts_event *ts_queue_pop(ts_queue *queue, int32_t *count)
{
    assert(queue->next_ps != TS_NEVER);
    queue->popped_ps = queue->next_ps;
    queue->batch.count = 0;
    spread_first_bucket(queue);
    const int digit = first_digit(queue);
    queue->next_ps = digit < DIGITS ? first_bucket(queue, digit)->earliest_ps : TS_NEVER;
    if (queue->merged_capacity < queue->batch.capacity) {
        queue->merged_capacity = queue->batch.capacity;
        queue->merged =
            ts_resize(queue->arena, queue->merged, queue->merged_capacity, sizeof(ts_event));
    }
    merge_sort(queue->batch.items, queue->batch.count, queue->merged);
    *count = queue->batch.count;
    return queue->batch.items;
}

static void copy_events(ts_queue *to, const ts_queue *from)
{
    to->popped_ps = from->popped_ps;
    to->next_ps = from->next_ps;
    for (int digit = 0; digit < DIGITS; digit++)
        for (uint64_t rest = from->filled[digit]; rest; rest &= rest - 1)
            for (const page *at = from->buckets[digit][__builtin_ctzll(rest)].first; at;
                 at = at->next)
                for (int64_t i = 0; i < at->count; i++)
                    file_event(to, at->events[i]);
}

void ts_queue_visit(ts_queue *queue, ts_event_visitor *visitor, void *context)
{
    if (!queue->copy)
        queue->copy = ts_queue_create(queue->arena);
    copy_events(queue->copy, queue);
    while (queue->copy->next_ps != TS_NEVER) {
        int32_t count;
        const ts_event *events = ts_queue_pop(queue->copy, &count);
        for (int32_t i = 0; i < count; i++)
            visitor(context, queue->copy->popped_ps, events[i]);
    }
}
