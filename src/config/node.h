/* A YAML document as a tree that remembers where each value was written. */
#pragma once
#include "base/arena.h"
#include "base/units.h"
#include <stdbool.h>

typedef enum ts_node_kind {
    TS_NODE_SCALAR,
    TS_NODE_LIST,
    TS_NODE_MAP,
} ts_node_kind;

/** Immutable once built, so aliases and edited copies share subtrees. */
typedef struct ts_node {
    ts_node_kind kind;
    ts_where where;
    const char *text; /* Of a scalar. */
    bool quoted;      /* A quoted "null" is text. */
    int32_t count;
    const struct ts_node **keys; /* Of a map: scalars, in the file's order, none twice. */
    const struct ts_node **items;
} ts_node;

/** Both resolve aliases and merge keys, and refuse input past the limits in docs/limits.md. */
ts_status ts_yaml_load(ts_arena *arena, const char *path, ts_where named_at, const ts_node **root,
                       ts_error *err);
ts_status ts_yaml_parse(ts_arena *arena, const char *text, size_t bytes, const char *file_name,
                        const ts_node **root, ts_error *err);

/** YAML that loads as the same tree. */
char *ts_yaml_text(ts_arena *arena, const ts_node *root);

/** Null if `map` is null, is no map, or lacks the key. */
const ts_node *ts_node_get(const ts_node *map, const char *key);

/** True for a null pointer, and for an unquoted null, None, ~ or nothing. */
bool ts_node_is_null(const ts_node *node);

/** For an error message: "'a short piece'", "a list", "a mapping" or "nothing". */
ts_label ts_node_label(const ts_node *node);

const ts_node *ts_node_scalar(ts_arena *arena, const char *text, ts_where where);
const ts_node *ts_node_list(ts_arena *arena, const ts_node *const *items, int32_t count,
                            ts_where where);

/** A copy of `map` (which may be null) with a key set, or removed if `value` is null. */
const ts_node *ts_node_with(ts_arena *arena, const ts_node *map, const char *key,
                            const ts_node *value);

/** `base` overlaid with `changes`: maps merge key by key, and anything else is replaced. */
const ts_node *ts_node_merge(ts_arena *arena, const ts_node *base, const ts_node *changes);

/** A copy of `root` with the value at a dotted path replaced. A number in the path indexes a list;
 *  missing maps are created. */
ts_status ts_node_set(ts_arena *arena, const ts_node *root, const char *path, const ts_node *value,
                      const ts_node **changed, ts_error *err);

/** YAML from the command line. Errors about it name `origin`, such as "--mesh", and no line. */
ts_status ts_value_parse(ts_arena *arena, const char *origin, const char *text,
                         const ts_node **value, ts_error *err);

/** Splits the KEY.PATH=YAML_VALUE given to a command-line `option`, such as "--set". */
ts_status ts_setting_parse(ts_arena *arena, const char *option, const char *setting,
                           const char **path, const ts_node **value, ts_error *err);
