/* Data on its way from one device to another. */
#pragma once
#include "base/numbers.h"
#include "hardware/route.h"
#include "runtime/pool.h"

/** The head of a block; the payload follows it. Both cross MPI as they are. */
typedef struct ts_message {
    _Alignas(TS_BLOCK_ALIGNMENT) int32_t from; /* A position, like `to`. */
    int32_t to;
    int32_t lane;
    ts_way way;
    int32_t node; /* The chip that it has reached. */
    int32_t instruction;
    int64_t bytes;
    int64_t due_ps;  /* When it arrives in the model; only for pacing. */
    ts_block *block; /* These two are set anew on each rank. */
    struct ts_message *next;
} ts_message;

_Static_assert(sizeof(ts_message) == TS_BLOCK_ALIGNMENT, "the head is one unit");

typedef struct ts_message_queue {
    ts_message *first, *last;
} ts_message_queue;

/** Head and payload, in units of the alignment. */
static inline int64_t ts_message_units(int64_t payload_bytes)
{
    return 1 + ts_divide_up(payload_bytes, TS_BLOCK_ALIGNMENT);
}

static inline ts_message *ts_message_create(ts_pool *pool, const ts_message *head)
{
    ts_block *block = ts_pool_take(pool, (size_t)ts_message_units(head->bytes) * sizeof *head);
    ts_message *message = (ts_message *)block->data;
    *message = *head;
    message->block = block;
    return message;
}

static inline char *ts_message_payload(ts_message *message)
{
    return (char *)(message + 1);
}

static inline void ts_queue_add(ts_message_queue *queue, ts_message *message)
{
    message->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = message;
    queue->last = message;
}

/** Removes and gives the first message that `wanted` accepts, or null. */
static inline ts_message *ts_queue_take(ts_message_queue *queue,
                                        bool (*wanted)(const ts_message *, const void *context),
                                        const void *context)
{
    ts_message *before = NULL, *message = queue->first;
    for (; message && !wanted(message, context); message = message->next)
        before = message;
    if (!message)
        return NULL;
    *(before ? &before->next : &queue->first) = message->next;
    if (queue->last == message)
        queue->last = before;
    return message;
}
