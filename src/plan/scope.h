/* What names mean. A name with layers means one tensor for each round of a loop. */
#pragma once
#include "plan/planner.h"

typedef struct ts_binding {
    const char *name;
    int32_t layer_count; /* 0 for a plain name, which has one tensor. */
    ts_tensor *tensors;  /* With value -1 until written. */
} ts_binding;

typedef struct ts_scope {
    ts_map *index;
    TS_LIST(ts_binding) bindings; /* In order of first appearance. */
} ts_scope;

ts_scope *ts_scope_create(ts_arena *arena);
/** Null if there is none. Valid until the next declaration. */
ts_binding *ts_scope_find(const ts_scope *scope, const char *name);
/** Forgets what the name meant. */
ts_binding *ts_scope_declare(ts_arena *arena, ts_scope *scope, const char *name,
                             int32_t layer_count);

ts_status ts_read_name(const ts_node *node, const char **name, ts_error *err);
ts_status ts_plan_look_up(ts_planner *planner, const ts_node *name, ts_tensor *tensor,
                          ts_error *err);
/** Gives a tensor a name. Devices that skip the step keep what the name meant. */
ts_status ts_plan_bind(ts_planner *planner, const ts_node *name, const ts_tensor *tensor,
                       ts_error *err);
