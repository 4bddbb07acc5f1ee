/* A cursor over HLO text. Reading skips the space and comments before a token. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>
#include <string.h>

typedef struct ts_span {
    const char *chars;
    int32_t length;
} ts_span;

/** For "%.*s". A garbled token may be huge, so only its start is shown. */
#define TS_SHOW_SPAN(span) ((span).length < 80 ? (span).length : 80), (span).chars

static inline bool ts_span_is(ts_span span, const char *text)
{
    return strlen(text) == (size_t)span.length && memcmp(span.chars, text, strlen(text)) == 0;
}

typedef struct ts_hlo_source {
    const char *path;
    const char *text; /* A null follows it. */
    const char *end;
} ts_hlo_source;

typedef struct ts_scanner {
    const ts_hlo_source *source;
    const char *at, *end;
    ts_error *err;
} ts_scanner;

/** Counts lines from the start of the file, so it is for errors only. */
ts_where ts_scan_where(const ts_scanner *scan);

#define ts_scan_fail(scan, ...) ts_bad_input((scan)->err, ts_scan_where(scan), __VA_ARGS__)

/** Sets the error "expected WHAT, found ...". */
void ts_scan_report_expected(ts_scanner *scan, const char *what);
#define ts_scan_expected(scan, what) (ts_scan_report_expected(scan, what), TS_ERR_INPUT)

/** The next character, not consumed; a null at the end. */
char ts_scan_peek(ts_scanner *scan);

/** Consumes `text` if it comes next. */
bool ts_scan_take(ts_scanner *scan, const char *text);
ts_status ts_scan_expect(ts_scanner *scan, const char *text);
ts_status ts_scan_expect_end(ts_scanner *scan);

/** A name without its %, or an empty span. */
ts_span ts_scan_name(ts_scanner *scan);

ts_status ts_scan_integer(ts_scanner *scan, int64_t least, int64_t most, int64_t *value);

/** Up to TS_MAX_RANK integers between two brackets, such as "{}". */
ts_status ts_scan_integers(ts_scanner *scan, const char *brackets, int64_t least, int64_t most,
                           int64_t *values, int *count);

/** Text up to a comma, closing bracket or line end that lies outside all brackets and strings. */
ts_status ts_scan_balanced(ts_scanner *scan, ts_span *span);

void ts_scan_skip_line(ts_scanner *scan);
