/* Filling in a ts_error. */
#pragma once
#include "tpuslice/error.h"

#define TS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/** A place in a user's file. Lines and columns count from 1; a null file means nowhere, and line 0
 *  the whole file or a command-line option. */
typedef struct ts_where {
    const char *file;
    int line;
    int column;
} ts_where;

#define TS_NOWHERE ((ts_where){0})

void ts_error_set(ts_error *err, ts_status status, ts_where where, const char *format, ...)
    TS_PRINTF(4);

/* Macros, so that compilers and analysers see which status comes back. */
#define ts_bad_input(err, where, ...)                                                              \
    (ts_error_set(err, TS_ERR_INPUT, where, __VA_ARGS__), TS_ERR_INPUT)
#define ts_host_failed(err, ...)                                                                   \
    (ts_error_set(err, TS_ERR_HOST, TS_NOWHERE, __VA_ARGS__), TS_ERR_HOST)

/** Returns early on failure. Safe wherever an arena owns all that the function holds. */
#define TS_TRY(call)                                                                               \
    do {                                                                                           \
        const ts_status ts_tried_ = (call);                                                        \
        if (ts_tried_ != TS_OK)                                                                    \
            return ts_tried_;                                                                      \
    } while (0)
