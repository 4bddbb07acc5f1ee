/* Steps that change where values lie, and not the values: reshard, transpose and reshape. */
#include "base/numbers.h"
#include "plan/local.h"
#include "plan/reshard.h"
#include "plan/step_kind.h"

static ts_status lower_reshard(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor x;
    bool given;
    TS_TRY(ts_step_inputs(planner, 1, 1, &x, NULL, err));
    ts_sharding to = x.sharding;
    TS_TRY(ts_step_sharding(planner, &x.shape, &to, &given, err));
    TS_TRY(ts_plan_fetch(planner, &x, &to, &x, err));
    return ts_step_output(planner, &x, err);
}

static ts_status lower_transpose(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor x;
    TS_TRY(ts_step_inputs(planner, 1, 1, &x, NULL, err));
    const ts_node *given = ts_step_key(planner, "perm"),
                  *order = ts_read_list(planner->arena, given);
    const ts_shape shard = ts_plan_shard(planner, &x);
    const ts_view dense = ts_view_dense(&shard);
    const int rank = shard.rank;
    ts_tensor result = x;
    ts_view view = {0};
    uint32_t seen = 0;
    for (int dim = 0; dim < rank && (!given || order->count == rank); dim++) {
        int source = rank - 1 - dim;
        TS_TRY(ts_read_dim(given ? order->items[dim] : NULL, "a dimension in perm", rank, &source,
                           err));
        seen |= 1U << source;
        result.shape.dims[dim] = x.shape.dims[source];
        result.sharding.dims[dim] = x.sharding.dims[source];
        view.strides[dim] = dense.strides[source];
    }
    if (seen != (1U << rank) - 1)
        return ts_bad_input(err, ts_step_where(planner, "perm"),
                            "perm must list each of the %d dimensions once", rank);
    result = ts_plan_tensor(planner, ts_plan_dtype(planner, &x), &result.shape, &result.sharding);
    TS_TRY(ts_plan_view(planner, &x, view, &result, err));
    return ts_step_output(planner, &result, err);
}

/* An axis cuts the flat tensor at some depth: after so many runs. It can stay where the new shape
 * has a dimension whose next cut is at that depth, and divides. Axes that cannot are gathered. */
static void carry_axes(const ts_mesh *mesh, const ts_tensor *x, const ts_shape *shape,
                       ts_sharding *kept, ts_sharding *carried)
{
    for (int dim = 0; dim < x->shape.rank; dim++) {
        const ts_axes *axes = &x->sharding.dims[dim];
        int64_t depth = ts_shape_span(&x->shape, 0, dim);
        for (int i = 0; i < axes->count; i++) {
            const int32_t size = mesh->sizes[axes->axis[i]];
            int to = 0;
            for (; to < shape->rank; to++) {
                const int64_t shards = ts_axes_size(mesh, &carried->dims[to]);
                if (ts_shape_span(shape, 0, to) * shards == depth &&
                    shape->dims[to] % (shards * size) == 0)
                    break;
            }
            if (to == shape->rank)
                break;
            ts_axes_append(&kept->dims[dim], axes->axis[i]);
            ts_axes_append(&carried->dims[to], axes->axis[i]);
            depth *= size;
        }
    }
}

static ts_status lower_reshape(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor x;
    const ts_node *node;
    ts_shape shape = {0};
    TS_TRY(ts_step_inputs(planner, 1, 1, &x, NULL, err));
    TS_TRY(ts_step_required(planner, "shape", &node, err));
    TS_TRY(ts_read_shape(planner, node, &shape, err));
    if (ts_shape_elements(&shape) != ts_shape_elements(&x.shape))
        return ts_bad_input(err, node->where, "%s is %s, which has not as many elements as %s",
                            x.name, ts_shape_text(planner->arena, &x.shape),
                            ts_shape_text(planner->arena, &shape));
    ts_sharding kept = {0}, carried = {0};
    carry_axes(planner->mesh, &x, &shape, &kept, &carried);
    TS_TRY(ts_plan_fetch(planner, &x, &kept, &x, err));
    TS_TRY(ts_plan_alias(planner, &x, &shape, &carried, &x, err));
    return ts_step_output(planner, &x, err);
}

const ts_step_kind ts_layout_steps[] = {
    {"reshard", "inputs output sharding", lower_reshard, 0},
    {"transpose", "inputs output sharding perm", lower_transpose, 0},
    {"reshape", "inputs output sharding shape", lower_reshape, 0},
    {0},
};
