/* Typed values from a YAML tree. `what` names the value in the error. A null node leaves the
 * result as it was, so a default is the variable's initial value. */
#pragma once
#include "config/node.h"
#include "tensor/dtype.h"

/** Fails unless the node is a map whose keys are all in `known`, which ends with a null. */
ts_status ts_read_keys(ts_arena *arena, const ts_node *map, const char *what,
                       const char *const *known, ts_error *err);

/** Fails if the key is missing. `what` names the map. */
ts_status ts_read_required(const ts_node *map, const char *key, const char *what,
                           const ts_node **value, ts_error *err);

ts_status ts_read_text(const ts_node *node, const char *what, const char **value, ts_error *err);
ts_status ts_read_bool(const ts_node *node, const char *what, bool *value, ts_error *err);
ts_status ts_read_integer(const ts_node *node, const char *what, int64_t least, int64_t most,
                          int64_t *value, ts_error *err);
ts_status ts_read_number(const ts_node *node, const char *what, double least, double most,
                         double *value, ts_error *err);

/** Whether the node is written as a number: 8, -1, 1_000, 2.5 or 1e3. */
bool ts_node_is_number(const ts_node *node);

/** A count of bytes: 4096, 4K, 4KiB, 1.5G. K, M and G are powers of 1024. */
ts_status ts_read_bytes(const ts_node *node, const char *what, int64_t *bytes, ts_error *err);

/** Ignoring case and the difference between - and _. */
bool ts_names_match(const char *a, const char *b);
/** The index of the name that matches. */
ts_status ts_read_choice(ts_arena *arena, const ts_node *node, const char *what,
                         const char *const *choices, int count, int *index, ts_error *err);

ts_status ts_read_dtype(ts_arena *arena, const ts_node *node, ts_dtype *dtype, ts_error *err);

/** Always gives a list: a lone value counts as a list of one, and null as an empty one. */
const ts_node *ts_read_list(ts_arena *arena, const ts_node *node);

/** Like ts_read_list, but also splits a scalar such as 4x4x8 into its sides. */
const ts_node *ts_read_sides(ts_arena *arena, const ts_node *node);
