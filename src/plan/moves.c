#include "plan/moves.h"
#include <assert.h>
#include <math.h>
#include <string.h>

typedef struct walk {
    const ts_mesh *mesh;
    const ts_shape *shape;
    const ts_sharding *to;
    ts_sharding now;
    ts_moves moves;
} walk;

static int shared_length(const ts_axes *a, const ts_axes *b)
{
    int length = 0;
    while (length < a->count && length < b->count && a->axis[length] == b->axis[length])
        length++;
    return length;
}

bool ts_axes_begin_with(const ts_axes *axes, const ts_axes *prefix)
{
    return shared_length(axes, prefix) == prefix->count;
}

static void record(walk *way, ts_move move)
{
    assert(way->moves.count < TS_MAX_MOVES);
    move.after = way->now;
    way->moves.items[way->moves.count++] = move;
}

static ts_axes take_last(ts_axes *axes, int count)
{
    ts_axes taken = {0};
    for (int i = axes->count - count; i < axes->count; i++) {
        ts_axes_append(&taken, axes->axis[i]);
        axes->axis[i] = 0;
    }
    axes->count = (int8_t)(axes->count - count);
    return taken;
}

/* Gives a dimension the next axes that it wants, while they are in `allowed`. */
static ts_axes extend(walk *way, int dim, uint32_t allowed)
{
    ts_axes *has = &way->now.dims[dim], added = {0};
    const ts_axes *wants = &way->to->dims[dim];
    while (ts_axes_begin_with(wants, has) && has->count < wants->count &&
           allowed >> wants->axis[has->count] & 1) {
        ts_axes_append(&added, wants->axis[has->count]);
        ts_axes_append(has, wants->axis[has->count]);
    }
    return added;
}

static bool try_slice(walk *way, uint32_t barred)
{
    const uint32_t unused = ~(ts_sharding_mask(&way->now) | barred);
    int added = 0;
    for (int dim = 0; dim < way->shape->rank; dim++)
        added += extend(way, dim, unused).count;
    if (added > 0)
        record(way, (ts_move){.local = true});
    return added > 0;
}

static void redistribute(walk *way, const ts_sharding *to)
{
    way->now = *to;
    record(way, (ts_move){.kind = TS_REDISTRIBUTE});
}

/* Moves the last axes of one dimension to another that wants them next. */
static bool try_all_to_all(walk *way, int from, int dim)
{
    ts_axes *source = &way->now.dims[from], *target = &way->now.dims[dim];
    const ts_axes *wants = &way->to->dims[dim];
    if (from == dim || !ts_axes_begin_with(wants, target))
        return false;
    for (int count = source->count - shared_length(source, &way->to->dims[from]); count > 0;
         count--) {
        if (count > wants->count - target->count ||
            memcmp(source->axis + source->count - count, wants->axis + target->count,
                   (size_t)count) != 0)
            continue;
        const ts_axes axes = take_last(source, count);
        extend(way, dim, ts_axes_mask(&axes));
        record(way, (ts_move){
                        .kind = TS_ALL_TO_ALL, .axes = axes, .split_dim = dim, .concat_dim = from});
        return true;
    }
    return false;
}

/* Appends or removes axes until there are so many shards. */
static bool resize(const ts_mesh *mesh, ts_axes *axes, int32_t shards, uint32_t *used)
{
    while (ts_axes_size(mesh, axes) > shards)
        take_last(axes, 1);
    for (int axis = 0; axis < mesh->axis_count; axis++)
        if (!(*used >> axis & 1) && mesh->sizes[axis] > 1 &&
            shards % (ts_axes_size(mesh, axes) * mesh->sizes[axis]) == 0) {
            ts_axes_append(axes, axis);
            *used |= 1U << axis;
        }
    return ts_axes_size(mesh, axes) == shards;
}

/* Where every dimension gets finer, or every one coarser, a permute puts the shards in the right
 * order and a slice or gather does the rest. */
static bool try_permute(walk *way)
{
    bool finer = true, coarser = true, in_order = true, possible = true;
    ts_sharding between = *way->to;
    uint32_t used = ts_sharding_mask(way->to);
    for (int dim = 0; dim < way->shape->rank; dim++) {
        const int32_t has = ts_axes_size(way->mesh, &way->now.dims[dim]);
        const int32_t wants = ts_axes_size(way->mesh, &way->to->dims[dim]);
        finer = finer && wants % has == 0;
        coarser = coarser && has % wants == 0;
        in_order = in_order && ts_axes_begin_with(&way->now.dims[dim], &way->to->dims[dim]);
        possible = resize(way->mesh, &between.dims[dim], has, &used) && possible;
    }
    if (in_order || !(finer || coarser))
        return false;
    redistribute(way, possible && !ts_sharding_equal(&between, &way->now) ? &between : way->to);
    return true;
}

/* Gathers the last axes of a dimension that are not in `spared`, if they should not be there. */
static bool try_gather(walk *way, uint32_t spared)
{
    for (int dim = 0; dim < way->shape->rank; dim++) {
        ts_axes *has = &way->now.dims[dim];
        const int wrong = has->count - shared_length(has, &way->to->dims[dim]);
        int count = 0;
        while (count < wrong && !(spared >> has->axis[has->count - 1 - count] & 1))
            count++;
        if (count > 0) {
            const ts_axes axes = take_last(has, count);
            record(way, (ts_move){.kind = TS_ALL_GATHER, .axes = axes, .concat_dim = dim});
            return true;
        }
    }
    return false;
}

/* XLA's all-to-all trades between two dimensions. Where several get coarser at once, it gathers
 * what the target has no use for, or else everything, and cuts anew. */
static bool try_replicate(walk *way)
{
    const ts_shape has = ts_shard_shape(way->mesh, way->shape, &way->now);
    const ts_shape wants = ts_shard_shape(way->mesh, way->shape, way->to);
    int coarser = 0;
    for (int dim = 0; dim < has.rank; dim++)
        coarser += wants.dims[dim] > has.dims[dim];
    if (coarser > 1 && !try_gather(way, ts_sharding_mask(way->to)))
        while (try_gather(way, 0))
            continue;
    return coarser > 1;
}

static void finish_stepwise(walk *way)
{
    const int rank = way->shape->rank;
    while (!ts_sharding_equal(&way->now, way->to)) {
        bool moved = try_slice(way, 0) || try_permute(way) || try_replicate(way);
        for (int pair = 0; pair < rank * rank && !moved; pair++)
            moved = try_all_to_all(way, pair / rank, pair % rank);
        if (!moved && !try_gather(way, ts_sharding_mask(way->to)))
            redistribute(way, way->to);
    }
}

static walk begin(const ts_planner *planner, const ts_shape *shape, const ts_sharding *from,
                  const ts_sharding *to)
{
    walk way;
    way.mesh = planner->mesh;
    way.shape = shape;
    way.to = to;
    way.now = way.moves.start = *from;
    way.moves.count = 0;
    return way;
}

ts_moves ts_stepwise_moves(const ts_planner *planner, const ts_shape *shape,
                           const ts_sharding *from, const ts_sharding *to)
{
    return ts_reduction_moves(planner, shape, from, 0, to, false);
}

/* Returns the axes that are left to reduce. */
static uint32_t scatter_into_place(walk *way, uint32_t across, bool eager)
{
    for (bool moved = across != 0; moved;) {
        moved = eager && try_slice(way, across);
        for (int dim = 0; dim < way->shape->rank; dim++) {
            const ts_axes before = way->now.dims[dim], axes = extend(way, dim, across);
            if (axes.count == 0 ||
                (!eager && way->now.dims[dim].count < way->to->dims[dim].count)) {
                way->now.dims[dim] = before;
                continue;
            }
            record(way, (ts_move){.kind = TS_REDUCE_SCATTER, .axes = axes, .split_dim = dim});
            across &= ~ts_axes_mask(&axes);
            moved = true;
        }
    }
    return across;
}

static void reduce_whole(walk *way, uint32_t across)
{
    if (across)
        record(way, (ts_move){.kind = TS_ALL_REDUCE, .axes = ts_axes_from_mask(across)});
}

/* Scatters over whichever dimension divides, for a redistribution to put in place. */
static uint32_t scatter_anywhere(walk *way, uint32_t across)
{
    const ts_axes axes = ts_axes_from_mask(across);
    const ts_shape shard = ts_shard_shape(way->mesh, way->shape, &way->now);
    for (int dim = 0; dim < shard.rank && across; dim++)
        if (shard.dims[dim] % ts_axes_size(way->mesh, &axes) == 0) {
            for (int i = 0; i < axes.count; i++)
                ts_axes_append(&way->now.dims[dim], axes.axis[i]);
            record(way, (ts_move){.kind = TS_REDUCE_SCATTER, .axes = axes, .split_dim = dim});
            return 0;
        }
    return across;
}

ts_moves ts_reduction_moves(const ts_planner *planner, const ts_shape *shape,
                            const ts_sharding *from, uint32_t across, const ts_sharding *to,
                            bool eager)
{
    walk way = begin(planner, shape, from, to);
    reduce_whole(&way, scatter_into_place(&way, across, eager));
    finish_stepwise(&way);
    return way.moves;
}

ts_moves ts_fastest_moves(const ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                          const ts_sharding *from, uint32_t across, const ts_sharding *to,
                          double *time_ps)
{
    ts_moves fastest = ts_reduction_moves(planner, shape, from, across, to, true);
    *time_ps = ts_moves_ps(planner, dtype, shape, &fastest);
    const bool plain =
        fastest.count == 0 || (fastest.count == 1 && fastest.items[0].kind != TS_REDISTRIBUTE);
    for (int anywhere = 0; anywhere <= (across != 0) && !plain; anywhere++) {
        walk way = begin(planner, shape, from, to);
        const uint32_t left = scatter_into_place(&way, across, true);
        reduce_whole(&way, anywhere ? scatter_anywhere(&way, left) : left);
        if (!ts_sharding_equal(&way.now, to))
            redistribute(&way, to);
        const double direct_ps = ts_moves_ps(planner, dtype, shape, &way.moves);
        if (direct_ps < *time_ps) {
            *time_ps = direct_ps;
            fastest = way.moves;
        }
    }
    return fastest;
}

ts_request ts_move_request(const ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                           const ts_moves *moves, int index)
{
    const ts_move *move = &moves->items[index];
    const ts_sharding *before = index > 0 ? &move[-1].after : &moves->start;
    const ts_shape data =
        ts_shard_shape(planner->mesh, shape, move->kind == TS_ALL_GATHER ? &move->after : before);
    ts_request request = {.kind = move->kind, .dtype = dtype, .elements = ts_shape_elements(&data)};
    if (move->kind == TS_REDISTRIBUTE) {
        request.shape = *shape;
        request.from = *before;
        request.to = move->after;
    } else {
        request.groups = ts_groups_along(planner->program->catalog, &move->axes);
    }
    return request;
}

double ts_moves_ps(const ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                   const ts_moves *moves)
{
    const ts_machine *machine = planner->program->machine;
    double time_ps = 0;
    for (int i = 0; i < moves->count; i++) {
        if (moves->items[i].local) {
            const ts_shape shard = ts_shard_shape(planner->mesh, shape, &moves->items[i].after);
            time_ps +=
                (double)(machine->slice->chip->launch_ps +
                         ts_copy_ps(machine, ts_dtype_bytes(dtype, ts_shape_elements(&shard))));
            continue;
        }
        const ts_request request = ts_move_request(planner, dtype, shape, moves, i);
        const ts_exchange *exchange;
        ts_error ignored;
        if (ts_exchange_plan(planner->program->catalog, &request, TS_NOWHERE, &exchange,
                             &ignored) != TS_OK)
            return INFINITY;
        time_ps += (double)exchange->cost_ps;
    }
    return time_ps;
}
