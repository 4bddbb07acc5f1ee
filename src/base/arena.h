/* Memory that is freed together, and the one place where a failed allocation is handled.
 *
 * Allocation never returns null: on failure it unwinds to the innermost ts_guarded on this
 * thread, which reports it. Nothing leaks, because arenas own everything. An arena and its
 * children belong to one thread at a time, and a parallel region needs a guard of its own. */
#pragma once
#include "base/error.h"
#include <stddef.h>
#include <stdint.h>

typedef struct ts_arena ts_arena;

/** A child dies with its parent, or earlier. A null parent makes a root, which may be null. */
ts_arena *ts_arena_create(ts_arena *parent);
void ts_arena_destroy(ts_arena *arena);

/** Calls `release(resource)` when the arena dies, newest first: for files and library objects. */
void ts_arena_defer(ts_arena *arena, void (*release)(void *), void *resource);

/** Runs `body`, turning a failed allocation inside it into TS_ERR_HOST. */
ts_status ts_guarded(ts_status (*body)(void *context, ts_error *err), void *context, ts_error *err);

/** Unwinds as a failed allocation does, for memory that came from elsewhere. */
_Noreturn void ts_out_of_memory(void);

/** Zeroed. */
void *ts_alloc(ts_arena *arena, int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

/** Returns the block, perhaps moved. New bytes are not zeroed. A null block is a new one. */
void *ts_resize(ts_arena *arena, void *block, int64_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/** Frees a block before its arena dies. Null is allowed. */
void ts_free(void *block);

void *ts_duplicate(ts_arena *arena, const void *items, int64_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

#define TS_NEW(arena, type) ((type *)ts_alloc(arena, 1, sizeof(type)))
#define TS_NEW_ARRAY(arena, type, count) ((type *)ts_alloc(arena, count, sizeof(type)))

/** A growable array; zeroed means empty. */
#define TS_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        int32_t count;                                                                             \
        int32_t capacity;                                                                          \
    }

void *ts_list_grow(ts_arena *arena, void *items, int32_t *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));

/** The new last item, to assign to: `TS_PUSH(arena, list) = item`. It may move the items, so the
 *  right-hand side must neither read nor change the list. */
#define TS_PUSH(arena, list)                                                                       \
    (*((list).items =                                                                              \
           (list).count < (list).capacity                                                          \
               ? (list).items                                                                      \
               : ts_list_grow(arena, (list).items, &(list).capacity, sizeof *(list).items),        \
       &(list).items[(list).count++]))
