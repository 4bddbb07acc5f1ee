/* Text for a terminal: at most 100 columns, with nothing in a user's names able to control it. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>
#include <stdio.h>

enum {
    TS_SCREEN_COLUMNS = 100,
};

/** Colour shows only on a terminal, and never under NO_COLOR. */
typedef enum ts_style {
    TS_STYLE_PLAIN,
    TS_STYLE_HEADING,
    TS_STYLE_GOOD,
    TS_STYLE_WARNING,
    TS_STYLE_BAD,
} ts_style;

typedef struct ts_character {
    int bytes, columns;
    bool valid;     /* As UTF-8. An invalid one is a single byte. */
    bool printable; /* Otherwise it is shown as '?'. */
} ts_character;

/** Of text that is not empty. */
ts_character ts_character_at(const char *text);
int ts_text_columns(const char *text);

/** Prints as much of `*text` as fits in `columns`, breaking at a space where there is one, and
 *  moves `*text` past it. Returns the columns printed. */
int ts_print_part(FILE *out, ts_style style, const char **text, int columns);

/** A wrapped paragraph. Lines after the first are indented by two. */
void ts_print_line(FILE *out, ts_style style, const char *text);

/** A label in the margin, and wrapped text beside it. The style is the label's. */
void ts_print_field(FILE *out, ts_style style, const char *label, const char *text);
