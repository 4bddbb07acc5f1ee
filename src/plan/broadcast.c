#include "plan/broadcast.h"
#include "base/numbers.h"
#include "plan/reshard.h"

ts_status ts_plan_align_to(ts_planner *planner, ts_tensor *input, const ts_tensor *like,
                           ts_error *err)
{
    const int skipped = like->shape.rank - input->shape.rank;
    ts_sharding wanted = {0};
    for (int dim = 0; dim < input->shape.rank; dim++) {
        const int64_t size = input->shape.dims[dim];
        if (skipped < 0 || (size != 1 && size != like->shape.dims[dim + skipped]))
            return ts_bad_input(err, ts_step_where(planner, "inputs"),
                                "%s is %s, which does not broadcast to %s; last dimensions must be "
                                "equal or 1",
                                input->name, ts_shape_text(planner->arena, &input->shape),
                                ts_shape_text(planner->arena, &like->shape));
        if (size != 1)
            wanted.dims[dim] = like->sharding.dims[dim + skipped];
    }
    return ts_plan_fetch(planner, input, &wanted, input, err);
}

static void take_sharding(const ts_tensor *input, ts_tensor *like)
{
    const int skipped = like->shape.rank - input->shape.rank;
    for (int dim = 0; dim < input->shape.rank; dim++) {
        const ts_axes *offered = &input->sharding.dims[dim];
        if (like->sharding.dims[dim + skipped].count == 0 &&
            like->shape.dims[dim + skipped] == input->shape.dims[dim] &&
            !(ts_axes_mask(offered) & ts_sharding_mask(&like->sharding)))
            like->sharding.dims[dim + skipped] = *offered;
    }
}

ts_status ts_plan_align(ts_planner *planner, ts_tensor *inputs, int count, ts_tensor *like,
                        ts_error *err)
{
    const ts_tensor *largest = inputs;
    *like = (ts_tensor){0};
    for (int i = 0; i < count; i++) {
        like->shape.rank = (int)ts_max(like->shape.rank, inputs[i].shape.rank);
        if (ts_shape_elements(&inputs[i].shape) > ts_shape_elements(&largest->shape))
            largest = &inputs[i];
    }
    for (int i = 0; i < count; i++)
        for (int back = 1; back <= inputs[i].shape.rank; back++) {
            int64_t *size = &like->shape.dims[like->shape.rank - back];
            *size = ts_max(*size, inputs[i].shape.dims[inputs[i].shape.rank - back]);
        }
    TS_TRY(ts_check_elements(planner->arena, &like->shape, planner->at.node->where, err));
    take_sharding(largest, like);
    for (int i = 0; i < count; i++)
        take_sharding(&inputs[i], like);
    bool given;
    TS_TRY(ts_step_sharding(planner, &like->shape, &like->sharding, &given, err));
    for (int i = 0; i < count; i++)
        TS_TRY(ts_plan_align_to(planner, &inputs[i], like, err));
    return TS_OK;
}
