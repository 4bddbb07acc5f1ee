/* Strings in an arena. */
#pragma once
#include "base/arena.h"
#include <stdarg.h>

char *ts_format(ts_arena *arena, const char *format, ...) TS_PRINTF(2);
char *ts_substring(ts_arena *arena, const char *text, size_t length);

/** Text that grows. Start it with ts_text_in; `chars` is always terminated. */
typedef struct ts_text {
    ts_arena *arena;
    char *chars;
    size_t length;
    size_t capacity;
} ts_text;

ts_text ts_text_in(ts_arena *arena);
void ts_append(ts_text *text, const char *format, ...) TS_PRINTF(2);
void ts_append_list(ts_text *text, const char *format, va_list arguments);

/** "a, b or c", with `last_word` "or". */
char *ts_join(ts_arena *arena, const char *const *words, int count, const char *last_word);

/** The remedy for a wrong name: "did you mean 'x'?" if one is close, or else the choices. */
char *ts_suggest(ts_arena *arena, const char *wrong, const char *const *choices, int count);
