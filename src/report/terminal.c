#include "report/terminal.h"
#include "base/numbers.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MARGIN_COLUMNS = 11,
};

typedef struct code_range {
    uint32_t first, last;
} code_range;

static bool within(uint32_t code, const code_range *ranges, int count)
{
    for (int i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

/* wcwidth would need the process's locale to be set, which a library must not do. */
static ts_character classify(uint32_t code, int bytes)
{
    static const code_range controls[] = {
        {0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
    static const code_range marks[] = {{0x300, 0x36f}, {0x200b, 0x200f}, {0xfe00, 0xfe0f}};
    static const code_range wide[] = {{0x1100, 0x115f},  {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},
                                      {0xf900, 0xfaff},  {0xff00, 0xff60}, {0x1f300, 0x1faff},
                                      {0x20000, 0x3fffd}};
    const int columns =
        within(code, marks, TS_COUNT_OF(marks)) ? 0 : 1 + within(code, wide, TS_COUNT_OF(wide));
    return (ts_character){bytes, columns, true, !within(code, controls, TS_COUNT_OF(controls))};
}

ts_character ts_character_at(const char *text)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    static const ts_character invalid = {1, 1, false, false};
    const unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return classify(lead, 1);
    if (lead < 0xc0 || lead > 0xf4)
        return invalid;
    const int bytes = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t code = lead & (0x7fU >> bytes);
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return invalid;
        code = code << 6 | ((unsigned char)text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least_code[bytes] || code > 0x10ffff || surrogate ? invalid
                                                                    : classify(code, bytes);
}

int ts_text_columns(const char *text)
{
    int columns = 0;
    for (; *text && columns < INT_MAX / 2; text += ts_character_at(text).bytes)
        columns += ts_character_at(text).columns;
    return columns;
}

/* mpirun gives its ranks a terminal even when its own output goes to a file. */
static bool shows_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(fileno(out)) && !getenv("OMPI_COMM_WORLD_RANK");
}

static const char *break_point(const char *text, int columns)
{
    const char *at = text, *space = NULL;
    for (int used = 0; *at; at += ts_character_at(at).bytes) {
        if (*at == ' ' && at > text)
            space = at;
        used += ts_character_at(at).columns;
        if (used > columns && at > text)
            return space ? space : at;
    }
    return at;
}

int ts_print_part(FILE *out, ts_style style, const char **text, int columns)
{
    static const char *const escapes[] = {"", "\033[1m", "\033[1;32m", "\033[1;33m", "\033[1;31m"};
    const bool coloured = style != TS_STYLE_PLAIN && shows_colour(out);
    const char *end = break_point(*text, columns);
    int used = 0;
    if (coloured)
        fputs(escapes[style], out);
    while (*text < end) {
        const ts_character character = ts_character_at(*text);
        fprintf(out, "%.*s", character.bytes, character.printable ? *text : "?");
        used += character.columns;
        *text += character.bytes;
    }
    if (coloured)
        fputs("\033[0m", out);
    *text += strspn(*text, " ");
    return used;
}

static void print_wrapped(FILE *out, ts_style style, const char *text, int column, int indent)
{
    ts_print_part(out, style, &text, TS_SCREEN_COLUMNS - column);
    while (*text) {
        fprintf(out, "\n%*s", indent, "");
        ts_print_part(out, style, &text, TS_SCREEN_COLUMNS - indent);
    }
    fputc('\n', out);
}

void ts_print_line(FILE *out, ts_style style, const char *text)
{
    print_wrapped(out, style, text, 0, 2);
}

void ts_print_field(FILE *out, ts_style style, const char *label, const char *text)
{
    const int used = ts_print_part(out, style, &label, TS_SCREEN_COLUMNS / 2);
    const int gap = (int)ts_max(1, MARGIN_COLUMNS - used);
    fprintf(out, "%*s", gap, "");
    print_wrapped(out, TS_STYLE_PLAIN, text, used + gap, MARGIN_COLUMNS);
}
