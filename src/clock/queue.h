/* Events in order of time. Many share a time, so they are kept and handed out in batches. */
#pragma once
#include "base/arena.h"

#define TS_NEVER INT64_MAX

typedef struct ts_event {
    uint32_t key; /* Orders the events of a batch; equal keys stay in the order of their pushes. */
    int32_t subject;
} ts_event;

typedef struct ts_queue ts_queue;

ts_queue *ts_queue_create(ts_arena *arena);

/** No earlier than the last time that was popped. */
void ts_queue_push(ts_queue *queue, int64_t time_ps, uint32_t key, int32_t subject);

/** TS_NEVER if the queue is empty. */
int64_t ts_queue_next_ps(const ts_queue *queue);

/** Removes all the events of the earliest time, which last until the next call. What is pushed for
 *  that time meanwhile forms the next batch. */
const ts_event *ts_queue_pop(ts_queue *queue, int32_t *count);

typedef void ts_event_visitor(void *context, int64_t time_ps, ts_event event);

/** Shows every event, in the order in which they would be popped. */
void ts_queue_visit(ts_queue *queue, ts_event_visitor *visitor, void *context);
