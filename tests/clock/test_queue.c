/* The event queue against a sorted list. */
#include "base/hash.h"
#include "clock/queue.h"
#include "support/testing.h"
#include <stdlib.h>

enum {
    EVENTS = 6000,
};

typedef struct entry {
    int64_t time_ps;
    ts_event event;
} entry;

/* Subjects count the pushes. */
static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->time_ps != b->time_ps)
        return a->time_ps < b->time_ps ? -1 : 1;
    if (a->event.key != b->event.key)
        return a->event.key < b->event.key ? -1 : 1;
    return a->event.subject - b->event.subject;
}

static void expect_next(void *context, int64_t time_ps, ts_event event)
{
    const entry **next = context;
    assert_int_equal(time_ps, (*next)->time_ps);
    assert_int_equal(event.subject, (*next)->event.subject);
    ++*next;
}

static void expect_sorted_order(uint64_t seed)
{
    ts_queue *queue = ts_queue_create(test_arena());
    entry *entries = TS_NEW_ARRAY(test_arena(), entry, EVENTS);
    const entry *next = entries;
    int64_t now_ps = 0;
    const uint64_t delays = 1 + seed % 5 * seed, scale = UINT64_C(1) << seed * 3 % 40;
    for (int32_t pushed = 0; pushed < EVENTS;) {
        for (uint64_t burst = 1 + ts_next_random(&seed) % 300; burst > 0 && pushed < EVENTS;
             burst--) {
            const int64_t time_ps =
                now_ps + (int64_t)(ts_next_random(&seed) % delays * (scale | 1));
            entries[pushed] = (entry){time_ps, {(uint32_t)(ts_next_random(&seed) % 3), pushed}};
            ts_queue_push(queue, time_ps, entries[pushed].event.key, pushed);
            pushed++;
        }
        entry *waiting = entries + (next - entries);
        qsort(waiting, (size_t)(entries + pushed - waiting), sizeof *entries, compare_entries);
        const entry *seen = next;
        ts_queue_visit(queue, expect_next, &seen);
        assert_ptr_equal(seen, entries + pushed);
        for (int pops = 0; (pops < 3 || pushed == EVENTS) && next < entries + pushed; pops++) {
            int32_t count;
            now_ps = ts_queue_next_ps(queue);
            const ts_event *events = ts_queue_pop(queue, &count);
            for (int32_t i = 0; i < count; i++)
                expect_next(&next, now_ps, events[i]);
            assert_true(ts_queue_next_ps(queue) > now_ps);
        }
    }
    assert_int_equal(ts_queue_next_ps(queue), TS_NEVER);
}

static void events_come_by_time_then_key_then_push(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++)
        expect_sorted_order(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(events_come_by_time_then_key_then_push)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
