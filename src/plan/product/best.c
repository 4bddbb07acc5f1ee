/* Tries every way to give mesh axes to a product's labels. A rough time picks a few of them, and
 * the closed forms of their collectives pick the winner. */
#include "plan/product/product.h"
#include "program/cost.h"
#include <math.h>
#include <string.h>

enum {
    FINALISTS = 10,
    MOST_LAYOUTS = 50000,
};

typedef struct contest {
    const ts_planner *planner;
    const ts_sharded_product *task;
    double ps_per_byte;
    ts_layout layout;
    int tried, count;
    ts_layout finalists[FINALISTS + 1];
    double rough_ps[FINALISTS + 1];
} contest;

static double compute_ps(const contest *held, const ts_layout *layout)
{
    const ts_sharded_product *task = held->task;
    ts_array arrays[TS_SIDE_COUNT];
    for (ts_side side = 0; side < TS_SIDE_COUNT; side++) {
        const ts_sharding sharding = ts_layout_sharding(task, layout, side);
        arrays[side] = (ts_array){
            .dtype = side == TS_RESULT ? task->dtype : task->operand_dtype,
            .shape = ts_shard_shape(held->planner->mesh, &task->sides[side].shape, &sharding)};
    }
    const ts_product_arrays shapes = {arrays[TS_LEFT], arrays[TS_RIGHT], arrays[TS_RESULT]};
    return (double)ts_product_cost(held->planner->program->machine, task->product, &shapes).time_ps;
}

/* What the worst-off device lacks of its new shard. */
static double lacking_elements(const ts_mesh *mesh, const ts_shape *shape, const ts_sharding *from,
                               const ts_sharding *to)
{
    double wanted = 1, kept = 1;
    for (int dim = 0; dim < shape->rank; dim++) {
        const ts_axes *old = &from->dims[dim], *new = &to->dims[dim];
        const double length = (double)shape->dims[dim] / ts_axes_size(mesh, new);
        wanted *= length;
        kept *= ts_axes_begin_with(new, old)   ? length
                : ts_axes_begin_with(old, new) ? (double)shape->dims[dim] / ts_axes_size(mesh, old)
                                               : 0;
    }
    return wanted - kept;
}

static double rough_bytes(const contest *held)
{
    const ts_sharded_product *task = held->task;
    const ts_mesh *mesh = held->planner->mesh;
    double bytes = 0;
    for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++) {
        const ts_sharding wanted = ts_layout_sharding(task, &held->layout, side);
        bytes +=
            ts_dtype_bits(task->operand_dtype) / 8.0 *
            lacking_elements(mesh, &task->sides[side].shape, &task->sides[side].sharding, &wanted);
    }
    const ts_tensor *result = &task->sides[TS_RESULT];
    ts_sharding made = ts_layout_sharding(task, &held->layout, TS_RESULT);
    const ts_shape shard = ts_shard_shape(mesh, &result->shape, &made);
    const uint32_t across = ts_layout_partial(task, &held->layout);
    const ts_axes all = ts_axes_from_mask(across);
    const ts_axes unwanted = ts_axes_from_mask(across & ~ts_sharding_mask(&result->sharding));
    const ts_shape wanted = ts_shard_shape(mesh, &result->shape, &result->sharding);
    const double lacking = lacking_elements(mesh, &result->shape, &made, &result->sharding);
    const double summed = (double)ts_shape_elements(&shard) * (1 - 1.0 / ts_axes_size(mesh, &all));
    const double regathered =
        ((double)ts_shape_elements(&wanted) - lacking) * (1 - 1.0 / ts_axes_size(mesh, &unwanted));
    return bytes + ts_dtype_bits(task->dtype) / 8.0 * (lacking + summed + regathered);
}

static void enter(contest *held)
{
    const double rough_ps = compute_ps(held, &held->layout) + rough_bytes(held) * held->ps_per_byte;
    int place = held->count;
    for (; place > 0 && rough_ps < held->rough_ps[place - 1]; place--) {
        held->rough_ps[place] = held->rough_ps[place - 1];
        held->finalists[place] = held->finalists[place - 1];
    }
    held->rough_ps[place] = rough_ps;
    held->finalists[place] = held->layout;
    held->count += held->count < FINALISTS;
}

static void enumerate(contest *held, int label, uint32_t used)
{
    const ts_mesh *mesh = held->planner->mesh;
    if (held->tried >= MOST_LAYOUTS)
        return;
    if (label == held->task->label_count) {
        held->tried++;
        enter(held);
        return;
    }
    ts_axes *axes = &held->layout.of_label[label];
    const ts_axes before = *axes;
    enumerate(held, label + 1, used);
    for (int axis = 0; axis < mesh->axis_count; axis++) {
        const int64_t shards = (int64_t)ts_axes_size(mesh, axes) * mesh->sizes[axis];
        if (used >> axis & 1 || mesh->sizes[axis] == 1 || held->task->sizes[label] % shards != 0)
            continue;
        ts_axes_append(axes, axis);
        enumerate(held, label, used | 1U << axis);
        *axes = before;
    }
}

static double closed_form_ps(const contest *held, const ts_layout *layout, double to_beat_ps)
{
    const ts_sharded_product *task = held->task;
    double total_ps = compute_ps(held, layout);
    for (ts_side side = 0; side < TS_SIDE_COUNT && total_ps < to_beat_ps; side++) {
        const ts_tensor *tensor = &task->sides[side];
        const ts_sharding laid = ts_layout_sharding(task, layout, side);
        double time_ps;
        if (side == TS_RESULT)
            ts_fastest_moves(held->planner, task->dtype, &tensor->shape, &laid,
                             ts_layout_partial(task, layout), &tensor->sharding, &time_ps);
        else
            ts_fastest_moves(held->planner, task->operand_dtype, &tensor->shape, &tensor->sharding,
                             0, &laid, &time_ps);
        total_ps += time_ps;
    }
    return total_ps;
}

static ts_layout choose(const ts_planner *planner, const ts_sharded_product *task)
{
    const ts_slice *slice = planner->program->machine->slice->pristine;
    ts_layout best = ts_xla_layout(planner, task);
    if (slice->link_count == 0)
        return best;
    contest held = {
        .planner = planner, .task = task, .ps_per_byte = 0.5e12 / slice->links[0].bytes_per_s};
    enumerate(&held, 0, 0);
    double best_ps = closed_form_ps(&held, &best, INFINITY);
    for (int i = 0; i < held.count; i++) {
        const double time_ps = closed_form_ps(&held, &held.finalists[i], best_ps);
        if (time_ps < best_ps) {
            best_ps = time_ps;
            best = held.finalists[i];
        }
    }
    return best;
}

ts_layout ts_best_layout(ts_planner *planner, const ts_sharded_product *task)
{
    struct {
        int64_t sizes[TS_MAX_LABELS];
        int8_t dim_of[TS_SIDE_COUNT][TS_MAX_LABELS];
        ts_sharding shardings[TS_SIDE_COUNT];
        int32_t operand_dtype, dtype, precision, tile;
    } key = {.operand_dtype = (int32_t)task->operand_dtype,
             .dtype = (int32_t)task->dtype,
             .precision = (int32_t)task->product->precision,
             .tile = task->product->tile};
    memcpy(key.sizes, task->sizes, sizeof key.sizes);
    memcpy(key.dim_of, task->dim_of, sizeof key.dim_of);
    for (ts_side side = 0; side < TS_SIDE_COUNT; side++)
        key.shardings[side] = task->sides[side].sharding;
    const void *known;
    if (ts_memo_find(&planner->layouts, &key, sizeof key, &known))
        return *(const ts_layout *)known;
    const ts_layout best = choose(planner, task);
    ts_memo_add(&planner->layouts, &key, sizeof key,
                ts_duplicate(planner->arena, &best, 1, sizeof best));
    return best;
}
