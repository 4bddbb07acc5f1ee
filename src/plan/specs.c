/* PartitionSpecs, with the names that `rules` gives to mesh axes. */
#include "base/numbers.h"
#include "base/text.h"
#include "plan/planner.h"
#include <inttypes.h>

static ts_status append_axis(ts_planner *planner, const ts_node *name, ts_where where,
                             ts_axes *axes, uint32_t *used, ts_error *err)
{
    const ts_mesh *mesh = planner->mesh;
    int axis = name->kind == TS_NODE_SCALAR ? ts_mesh_find_axis(mesh, name->text) : -1;
    if (axis < 0)
        TS_TRY(ts_read_mesh_axis(planner->arena, name, mesh, &axis, err));
    if (*used >> axis & 1)
        return ts_bad_input(err, where, "mesh axis '%s' is used twice here; keep one of them",
                            mesh->names[axis]);
    *used |= 1U << axis;
    ts_axes_append(axes, axis);
    return TS_OK;
}

static ts_status append_entry(ts_planner *planner, const ts_node *entry, bool ruled, ts_axes *axes,
                              uint32_t *used, ts_error *err)
{
    const ts_node *rules = ruled ? ts_node_get(planner->job->document, "rules") : NULL;
    const bool listed = entry->kind == TS_NODE_LIST;
    for (int32_t i = 0; i < (listed ? entry->count : !ts_node_is_null(entry)); i++) {
        const ts_node *name = listed ? entry->items[i] : entry;
        const ts_node *rule = name->kind == TS_NODE_SCALAR ? ts_node_get(rules, name->text) : NULL;
        TS_TRY(rule ? append_entry(planner, rule, false, axes, used, err)
                    : append_axis(planner, name, name->where, axes, used, err));
    }
    return TS_OK;
}

ts_status ts_read_ruled_axes(ts_planner *planner, const ts_node *node, ts_axes *axes, ts_error *err)
{
    uint32_t used = 0;
    if (!node)
        return TS_OK;
    *axes = (ts_axes){0};
    return append_entry(planner, node, true, axes, &used, err);
}

static ts_axes without_unit_axes(ts_planner *planner, const ts_axes *axes, ts_where where)
{
    const ts_mesh *mesh = planner->mesh;
    ts_axes kept = {0};
    for (int i = 0; i < axes->count; i++)
        if (mesh->sizes[axes->axis[i]] > 1)
            ts_axes_append(&kept, axes->axis[i]);
        else if (!planner->job->catalog)
            ts_program_note(planner->program, true, where,
                            ts_format(planner->arena,
                                      "mesh axis '%s' has size 1, so sharding over it has no "
                                      "effect and saves no memory",
                                      mesh->names[axes->axis[i]]));
    return kept;
}

ts_status ts_read_spec(ts_planner *planner, const ts_node *node, int rank, ts_sharding *sharding,
                       ts_error *err)
{
    if (!node)
        return TS_OK;
    const ts_node *entries = ts_read_list(planner->arena, node);
    if (entries->count > rank)
        return ts_bad_input(err, node->where,
                            "the sharding has %d entries, but the tensor has %d dimensions; to "
                            "split one over several axes, write [[x, y]]",
                            entries->count, rank);
    *sharding = (ts_sharding){0};
    uint32_t used = 0;
    for (int dim = 0; dim < entries->count; dim++) {
        ts_axes axes = {0};
        TS_TRY(append_entry(planner, entries->items[dim], true, &axes, &used, err));
        sharding->dims[dim] = without_unit_axes(planner, &axes, node->where);
    }
    return TS_OK;
}

ts_status ts_read_sharding(ts_planner *planner, const ts_node *node, const ts_shape *shape,
                           ts_sharding *sharding, ts_error *err)
{
    TS_TRY(ts_read_spec(planner, node, shape->rank, sharding, err));
    for (int dim = 0; node && dim < shape->rank; dim++) {
        const int64_t size = shape->dims[dim];
        const int32_t ways = ts_axes_size(planner->mesh, &sharding->dims[dim]);
        if (size % ways == 0)
            continue;
        const char *smaller =
            size > ways ? ts_format(planner->arena, "%" PRId64 " or ", size - size % ways) : "";
        return ts_bad_input(err, node->where,
                            "dimension %d of %s has size %" PRId64 ", which the %d shards along %s "
                            "do not divide; make it %s%" PRId64 ", or shard it over other axes",
                            dim, ts_shape_text(planner->arena, shape), size, ways,
                            ts_axes_text(planner->arena, planner->mesh, &sharding->dims[dim]),
                            smaller, ts_round_up(size, ways));
    }
    return TS_OK;
}
