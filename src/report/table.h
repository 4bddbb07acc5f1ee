/* Aligned tables. Where one is wider than the screen, its widest text columns wrap. */
#pragma once
#include "report/terminal.h"

typedef struct ts_table ts_table;

ts_table *ts_table_create(ts_arena *arena);

/** Adds columns, before any cell: "step|>bytes|>time", where '>' aligns one to the right. */
void ts_table_columns(ts_table *table, const char *headings);

/** One column whose heading is taken as it is, for headings that users choose. */
void ts_table_column(ts_table *table, const char *heading, bool to_right);

/** The next cell, row by row. */
void ts_table_cell(ts_table *table, const char *format, ...) TS_PRINTF(2);

void ts_table_print(const ts_table *table, FILE *out);

/** RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe before it. */
void ts_table_print_csv(const ts_table *table, FILE *out);
