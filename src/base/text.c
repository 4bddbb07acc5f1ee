#include "base/text.h"
#include "base/numbers.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 64,
    MOST_CHOICES_SHOWN = 24,
};

ts_text ts_text_in(ts_arena *arena)
{
    return (ts_text){.arena = arena, .chars = TS_NEW_ARRAY(arena, char, 64), .capacity = 64};
}

void ts_append_list(ts_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t room = text->capacity - text->length;
    const size_t added = (size_t)vsnprintf(text->chars + text->length, room, format, arguments);
    if (added >= room) {
        text->capacity = 2 * text->length + added + 1;
        text->chars = ts_resize(text->arena, text->chars, (int64_t)text->capacity, 1);
        vsnprintf(text->chars + text->length, added + 1, format, again);
    }
    va_end(again);
    text->length += added;
}

void ts_append(ts_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ts_append_list(text, format, arguments);
    va_end(arguments);
}

char *ts_format(ts_arena *arena, const char *format, ...)
{
    ts_text text = ts_text_in(arena);
    va_list arguments;
    va_start(arguments, format);
    ts_append_list(&text, format, arguments);
    va_end(arguments);
    return text.chars;
}

char *ts_substring(ts_arena *arena, const char *text, size_t length)
{
    return memcpy(TS_NEW_ARRAY(arena, char, (int64_t)length + 1), text, length);
}

char *ts_join(ts_arena *arena, const char *const *words, int count, const char *last_word)
{
    ts_text text = ts_text_in(arena);
    for (int i = 0; i < count; i++) {
        if (i > 0 && i == count - 1)
            ts_append(&text, " %s %s", last_word, words[i]);
        else
            ts_append(&text, "%s%s", i > 0 ? ", " : "", words[i]);
    }
    return text.chars;
}

/* Levenshtein distance, ignoring case. */
static int64_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, LONGEST_COMPARED);
    const size_t b_length = strnlen(b, LONGEST_COMPARED);
    int64_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= LONGEST_COMPARED; j++)
        row[j] = (int64_t)j;
    for (size_t i = 0; i < a_length; i++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            const int64_t best = ts_min(diagonal + differ, ts_min(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[b_length];
}

char *ts_suggest(ts_arena *arena, const char *wrong, const char *const *choices, int count)
{
    if (count == 0)
        return ts_format(arena, "there is none to choose from");
    const int64_t length = (int64_t)strnlen(wrong, LONGEST_COMPARED);
    int64_t least = ts_min(length, ts_max(2, length / 3) + 1);
    const char *nearest = NULL;
    for (int i = 0; i < count; i++) {
        const int64_t distance = edit_distance(wrong, choices[i]);
        if (distance < least) {
            least = distance;
            nearest = choices[i];
        }
    }
    if (nearest)
        return ts_format(arena, "did you mean '%s'?", nearest);
    if (count <= MOST_CHOICES_SHOWN)
        return ts_format(arena, "use %s", ts_join(arena, choices, count, "or"));
    return ts_format(arena, "use %s or one of %d others",
                     ts_join(arena, choices, MOST_CHOICES_SHOWN, "or"), count - MOST_CHOICES_SHOWN);
}
