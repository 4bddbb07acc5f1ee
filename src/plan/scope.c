#include "plan/scope.h"
#include "base/numbers.h"
#include "base/text.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAME_BYTES = 200,
};

ts_scope *ts_scope_create(ts_arena *arena)
{
    ts_scope *scope = TS_NEW(arena, ts_scope);
    scope->index = ts_map_create(arena);
    return scope;
}

ts_binding *ts_scope_find(const ts_scope *scope, const char *name)
{
    const int64_t found = ts_map_find(scope->index, name, strlen(name));
    return found < 0 ? NULL : &scope->bindings.items[found];
}

ts_binding *ts_scope_declare(ts_arena *arena, ts_scope *scope, const char *name,
                             int32_t layer_count)
{
    int64_t *index = ts_map_slot(scope->index, name, strlen(name));
    assert(scope->bindings.items || scope->bindings.count >= scope->bindings.capacity);
    if (*index < 0) {
        *index = scope->bindings.count;
        TS_PUSH(arena, scope->bindings) = (ts_binding){0};
    }
    assert(scope->bindings.items);
    ts_binding *binding = &scope->bindings.items[*index];
    const int64_t count = ts_max(layer_count, 1);
    *binding = (ts_binding){name, layer_count, TS_NEW_ARRAY(arena, ts_tensor, count)};
    for (int32_t layer = 0; layer < count; layer++)
        binding->tensors[layer].value = -1;
    return binding;
}

ts_status ts_read_name(const ts_node *node, const char **name, ts_error *err)
{
    TS_TRY(ts_read_text(node, "a tensor's name", name, err));
    if (!**name || strlen(*name) > MOST_NAME_BYTES)
        return ts_bad_input(err, node->where, "a tensor's name must have 1 to %d bytes",
                            MOST_NAME_BYTES);
    return TS_OK;
}

/* `w.3` */
static ts_status find_numbered(const ts_planner *planner, const ts_node *name, ts_tensor **slot,
                               ts_error *err)
{
    const char *dot = strrchr(name->text, '.');
    if (!dot || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
        return TS_OK;
    const ts_binding *binding = ts_scope_find(
        planner->at.scope, ts_substring(planner->arena, name->text, (size_t)(dot - name->text)));
    if (!binding || binding->layer_count == 0)
        return TS_OK;
    int64_t layer = strtoll(dot + 1, NULL, 10);
    if (binding->layer_count == planner->job->short_rounds)
        layer = ts_min(layer, binding->layer_count - 1);
    if (layer >= binding->layer_count)
        return ts_bad_input(err, name->where, "'%s' has only layers 0 to %d", binding->name,
                            binding->layer_count - 1);
    *slot = &binding->tensors[layer];
    return TS_OK;
}

/* Leaves the slot null if the name is new. */
static ts_status find_slot(const ts_planner *planner, const ts_node *name, ts_tensor **slot,
                           ts_error *err)
{
    const char *text;
    TS_TRY(ts_read_name(name, &text, err));
    const ts_binding *binding = ts_scope_find(planner->at.scope, text);
    *slot = binding ? binding->tensors : NULL;
    if (!binding)
        return find_numbered(planner, name, slot, err);
    if (binding->layer_count == 0)
        return TS_OK;
    for (const ts_loop *loop = planner->at.loop; loop; loop = loop->outer)
        if (loop->times == binding->layer_count) {
            *slot = &binding->tensors[loop->layer];
            return TS_OK;
        }
    return ts_bad_input(
        err, name->where,
        "'%s' has %d layers; use it in a repeat of %d times, or pick one, as in %s.0", text,
        binding->layer_count, binding->layer_count, text);
}

ts_status ts_plan_look_up(ts_planner *planner, const ts_node *name, ts_tensor *tensor,
                          ts_error *err)
{
    ts_tensor *slot;
    TS_TRY(find_slot(planner, name, &slot, err));
    if (slot && slot->value >= 0) {
        *tensor = *slot;
        return TS_OK;
    }
    if (slot)
        return ts_bad_input(err, name->where, "no step has written this layer of '%s' yet",
                            name->text);
    const ts_scope *scope = planner->at.scope;
    const char **names = TS_NEW_ARRAY(planner->arena, const char *, scope->bindings.count);
    for (int32_t i = 0; i < scope->bindings.count; i++)
        names[i] = scope->bindings.items[i].name;
    return ts_bad_input(err, name->where, "no tensor is named '%s'%s; %s", name->text,
                        planner->at.per_shard ? " among this shard_map's inputs and results" : "",
                        scope->bindings.count == 0
                            ? "list it under `tensors`"
                            : ts_suggest(planner->arena, name->text, names, scope->bindings.count));
}

static ts_status merge(ts_planner *planner, const ts_tensor *old, ts_tensor *tensor, ts_error *err)
{
    const int32_t count = planner->program->machine->device_count;
    const bool *holders = ts_plan_facts(planner, old->value)->held_by;
    bool *keepers = TS_NEW_ARRAY(planner->arena, bool, count), any = false;
    for (int32_t position = 0; position < count; position++) {
        keepers[position] = !planner->at.only[position] && (!holders || holders[position]);
        any = any || keepers[position];
    }
    if (!any)
        return TS_OK;
    const ts_dtype dtype = ts_plan_dtype(planner, tensor);
    if (!ts_shape_equal(&old->shape, &tensor->shape) || ts_plan_dtype(planner, old) != dtype ||
        !ts_sharding_equal(&old->sharding, &tensor->sharding)) {
        /* No one value can stand for both, so only this step's devices may read the name. */
        return TS_OK;
    }
    const ts_tensor merged = ts_plan_tensor(planner, dtype, &tensor->shape, &tensor->sharding);
    TS_TRY(
        ts_plan_emit_unary(planner, (ts_instruction){.opcode = TS_OP_ALIAS}, tensor, &merged, err));
    *tensor = merged;
    return ts_plan_emit_unary(planner, (ts_instruction){.opcode = TS_OP_ALIAS, .only = keepers},
                              old, &merged, err);
}

ts_status ts_plan_bind(ts_planner *planner, const ts_node *name, const ts_tensor *tensor,
                       ts_error *err)
{
    ts_tensor *slot, bound = *tensor;
    TS_TRY(find_slot(planner, name, &slot, err));
    if (!slot)
        slot = ts_scope_declare(planner->arena, planner->at.scope, name->text, 0)->tensors;
    if (planner->at.only && slot->value >= 0)
        TS_TRY(merge(planner, slot, &bound, err));
    bound.name = name->text;
    bound.where = name->where;
    *slot = bound;
    planner->last_output = name;
    return TS_OK;
}
