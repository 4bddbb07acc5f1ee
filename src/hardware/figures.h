/* Nested mappings of figures, checked against a table of dotted paths. */
#pragma once
#include "config/read.h"

typedef enum ts_figure_kind {
    TS_FIGURE_RATE,     /* Above 0. */
    TS_FIGURE_SIZE,     /* Above 0, and small enough to turn into bytes. */
    TS_FIGURE_AMOUNT,   /* 0 or more. */
    TS_FIGURE_SHARE,    /* Above 0, up to 1. */
    TS_FIGURE_FRACTION, /* 0 to 1. */
    TS_FIGURE_COUNT,    /* A whole number from 1. */
    TS_FIGURE_FLAG,
    TS_FIGURE_TEXT,
    TS_FIGURE_OTHER, /* The caller reads it. */
} ts_figure_kind;

typedef struct ts_figure_rule {
    const char *path; /* Null ends a table. Paths that share a beginning are adjacent. */
    ts_figure_kind kind;
    bool optional;
} ts_figure_rule;

/** Fails on an unknown key, a missing figure, or one out of range. `what` names the mapping. */
ts_status ts_figures_check(ts_arena *arena, const ts_node *map, const char *what,
                           const ts_figure_rule *rules, ts_error *err);

/** Null if there is none. */
const ts_node *ts_figure_node(const ts_node *map, const char *path);

/** A number that has been checked; 0 if an optional one is absent. */
double ts_figure(const ts_node *map, const char *path);
int32_t ts_figure_count(const ts_node *map, const char *path);
