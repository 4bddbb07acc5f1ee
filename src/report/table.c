#include "report/table.h"
#include "base/numbers.h"
#include "base/text.h"
#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    GAP_COLUMNS = 2,
    NARROWEST_WRAPPED = 6,
};

struct ts_table {
    ts_arena *arena;
    TS_LIST(bool) to_right;
    TS_LIST(const char *) cells; /* The headings come first. */
};

ts_table *ts_table_create(ts_arena *arena)
{
    ts_table *table = TS_NEW(arena, ts_table);
    table->arena = arena;
    return table;
}

void ts_table_column(ts_table *table, const char *heading, bool to_right)
{
    assert(table->cells.count == table->to_right.count);
    TS_PUSH(table->arena, table->to_right) = to_right;
    ts_table_cell(table, "%s", heading);
}

void ts_table_columns(ts_table *table, const char *headings)
{
    while (*headings) {
        const bool to_right = *headings == '>';
        headings += to_right;
        const size_t length = strcspn(headings, "|");
        ts_table_column(table, ts_substring(table->arena, headings, length), to_right);
        headings += length + (headings[length] == '|');
    }
}

void ts_table_cell(ts_table *table, const char *format, ...)
{
    ts_text text = ts_text_in(table->arena);
    va_list arguments;
    va_start(arguments, format);
    ts_append_list(&text, format, arguments);
    va_end(arguments);
    TS_PUSH(table->arena, table->cells) = text.chars;
}

/* Text columns give way first; -1 if no column can. */
static int32_t column_to_narrow(const ts_table *table, const int *widths)
{
    for (int figures = 0; figures < 2; figures++) {
        int32_t widest = -1;
        for (int32_t column = 0; column < table->to_right.count; column++)
            if (table->to_right.items[column] == figures && widths[column] > NARROWEST_WRAPPED &&
                (widest < 0 || widths[column] > widths[widest]))
                widest = column;
        if (widest >= 0)
            return widest;
    }
    return -1;
}

static int *fitted_widths(const ts_table *table)
{
    const int32_t columns = table->to_right.count;
    int *widths = TS_NEW_ARRAY(table->arena, int, columns);
    int64_t total = GAP_COLUMNS * (int64_t)(columns - 1);
    for (int32_t column = 0; column < columns; column++) {
        for (int32_t i = column; i < table->cells.count; i += columns)
            widths[column] = (int)ts_max(widths[column], ts_text_columns(table->cells.items[i]));
        widths[column] = (int)ts_min(widths[column], TS_SCREEN_COLUMNS);
        total += widths[column];
    }
    for (int32_t column;
         total > TS_SCREEN_COLUMNS && (column = column_to_narrow(table, widths)) >= 0; total--)
        widths[column]--;
    return widths;
}

/* Returns whether any cell has more to print. */
static bool print_line_of(const ts_table *table, const char **cells, const int *widths,
                          ts_style style, FILE *out)
{
    bool more = false;
    int owed = 0; /* Spaces, held back so that no line ends in them. */
    for (int32_t column = 0; column < table->to_right.count; column++) {
        int room = widths[column];
        if (*cells[column]) {
            const int spare = room - ts_text_columns(cells[column]);
            const int lead = table->to_right.items[column] && spare > 0 ? spare : 0;
            fprintf(out, "%*s", owed + lead, "");
            owed = 0;
            room -= lead + ts_print_part(out, style, &cells[column], room);
            more |= *cells[column] != '\0';
        }
        owed += room + GAP_COLUMNS;
    }
    fputc('\n', out);
    return more;
}

void ts_table_print(const ts_table *table, FILE *out)
{
    const int32_t columns = table->to_right.count;
    assert(columns > 0 && table->cells.count % columns == 0);
    const int *widths = fitted_widths(table);
    const char **rest =
        ts_duplicate(table->arena, table->cells.items, table->cells.count, sizeof *rest);
    for (int32_t i = 0; i < table->cells.count; i += columns)
        while (print_line_of(table, rest + i, widths, i ? TS_STYLE_PLAIN : TS_STYLE_HEADING, out))
            continue;
}

static void print_csv_cell(const char *cell, FILE *out)
{
    char *end;
    (void)strtod(cell, &end);
    const char first = cell[strspn(cell, " ")];
    const bool formula = *end && first && strchr("=+-@\t\r", first);
    const bool quoted = formula || strpbrk(cell, ",;\"\r\n");
    fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *cell; cell += ts_character_at(cell).bytes) {
        const ts_character character = ts_character_at(cell);
        fprintf(out, "%s%.*s", *cell == '"' ? "\"" : "", character.bytes,
                character.printable ? cell : "?");
    }
    fputs(quoted ? "\"" : "", out);
}

void ts_table_print_csv(const ts_table *table, FILE *out)
{
    for (int32_t i = 0; i < table->cells.count; i++) {
        print_csv_cell(table->cells.items[i], out);
        fputc((i + 1) % table->to_right.count ? ',' : '\n', out);
    }
}
