/* Records that come and go, named by index. */
#pragma once
#include "base/arena.h"

/** Zeroed means empty. */
#define TS_POOL(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        int32_t count;                                                                             \
        int32_t capacity;                                                                          \
        TS_LIST(int32_t) spare;                                                                    \
    }

/** The index of a record to fill in. It may move the others. */
#define TS_TAKE(arena, pool)                                                                       \
    ((pool).spare.count > 0 ? (pool).spare.items[--(pool).spare.count]                             \
                            : ((void)&TS_PUSH(arena, pool), (pool).count - 1))

#define TS_GIVE_BACK(arena, pool, index) (TS_PUSH(arena, (pool).spare) = (index))
