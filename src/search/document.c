/* Writes a candidate's choices into a copy of the job's tree. */
#include "base/text.h"
#include "plan/product/distributed.h"
#include "search/space.h"

typedef struct rewriting {
    ts_arena *arena;
    const ts_space *space;
    const ts_candidate *candidate;
    const ts_node *null, *axis_names[TS_MAX_MESH_AXES];
} rewriting;

static const ts_node *spec_node(const rewriting *pass, const ts_sharding *sharding, int rank)
{
    const ts_node *entries[TS_MAX_RANK];
    for (int dim = 0; dim < rank; dim++) {
        const ts_axes *axes = &sharding->dims[dim];
        const ts_node *names[TS_MAX_MESH_AXES] = {pass->null};
        for (int i = 0; i < axes->count; i++)
            names[i] = pass->axis_names[axes->axis[i]];
        entries[dim] =
            axes->count > 1 ? ts_node_list(pass->arena, names, axes->count, TS_NOWHERE) : names[0];
    }
    return ts_node_list(pass->arena, entries, rank, TS_NOWHERE);
}

static const ts_node *rewrite_variable(const rewriting *pass, const ts_node *node)
{
    for (int32_t i = 0; i < pass->space->variables.count; i++) {
        const ts_variable *variable = &pass->space->variables.items[i];
        const ts_choice *choice = &pass->candidate->choices[i];
        if (variable->given.node != node)
            continue;
        if (variable->free)
            node =
                ts_node_with(pass->arena, node, "sharding",
                             spec_node(pass, &choice->sharding, variable->given.tensor.shape.rank));
        if (choice->algorithm < 0)
            return node;
        const ts_node *name =
            ts_node_scalar(pass->arena, ts_product_algorithm_names[choice->algorithm], TS_NOWHERE);
        return ts_node_with(pass->arena, ts_node_with(pass->arena, node, "grid", NULL), "algorithm",
                            choice->algorithm == TS_PRODUCT_AUTO ? NULL : name);
    }
    return node;
}

static const ts_node *rewrite_under(const rewriting *pass, const ts_node *parent, const char *key)
{
    const ts_node *old = ts_node_get(parent, key);
    if (!old || old->count == 0)
        return parent;
    ts_node *changed = ts_duplicate(pass->arena, old, 1, sizeof *old);
    changed->items = ts_duplicate(pass->arena, old->items, old->count, sizeof *old->items);
    for (int32_t i = 0; i < old->count; i++)
        changed->items[i] = rewrite_under(pass, rewrite_variable(pass, old->items[i]), "steps");
    return ts_node_with(pass->arena, parent, key, changed);
}

const ts_node *ts_candidate_document(ts_arena *arena, const ts_space *space,
                                     const ts_candidate *candidate)
{
    const ts_mesh *mesh = &candidate->mesh;
    rewriting pass = {arena, space, candidate, ts_node_scalar(arena, "null", TS_NOWHERE), {0}};
    const ts_node *document = space->job.document, *sizes = NULL;
    for (int axis = 0; axis < mesh->axis_count; axis++) {
        pass.axis_names[axis] = ts_node_scalar(arena, mesh->names[axis], TS_NOWHERE);
        if (axis < space->machine->mesh.axis_count || mesh->sizes[axis] > 1)
            sizes = ts_node_with(
                arena, sizes, mesh->names[axis],
                ts_node_scalar(arena, ts_format(arena, "%d", mesh->sizes[axis]), TS_NOWHERE));
    }
    if (!ts_mesh_same_sizes(mesh, &space->job.mesh)) {
        document = ts_node_with(arena, document, "mesh", sizes);
        if (space->placement_free)
            document = ts_node_with(arena, document, "placement", NULL);
    }
    return rewrite_under(&pass, rewrite_under(&pass, document, "tensors"), "steps");
}
