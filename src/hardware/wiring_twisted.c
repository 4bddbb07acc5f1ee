/* The twisted torus: sides of k and 2k, where wrapping round a short axis also moves k along every
 * long one. It looks the same from every chip, so one table of routes from chip 0 serves all. */
#include "base/numbers.h"
#include "hardware/wiring.h"
#include <stdlib.h>

void ts_twist_wrap(const ts_slice *slice, int32_t at[TS_TORUS_AXES])
{
    const int32_t longest = slice->shape[slice->routing->axis_order[0]];
    int32_t shift = 0;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        const int32_t side = slice->shape[axis];
        if (at[axis] >= 0 && at[axis] < side)
            continue;
        at[axis] += at[axis] < 0 ? side : -side;
        shift ^= side < longest ? side : 0;
    }
    for (int axis = 0; shift && axis < TS_TORUS_AXES; axis++)
        if (slice->shape[axis] == longest)
            at[axis] += at[axis] < shift ? shift : -shift;
}

static int32_t length_of(const int16_t move[TS_TORUS_AXES])
{
    return abs(move[0]) + abs(move[1]) + abs(move[2]);
}

typedef struct planner {
    const ts_slice *slice;
    int16_t (*moves)[TS_TORUS_AXES];
    int64_t load[TS_TORUS_PORTS]; /* Flows on one link of each port, when all chips send to all. */
} planner;

static void add_load(planner *plan, const int16_t move[TS_TORUS_AXES], int64_t flows)
{
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        plan->load[2 * axis + (move[axis] < 0)] += flows * abs(move[axis]);
}

/* How much a move would add to the sum of squared loads. */
static int64_t cost_of(const planner *plan, const int16_t move[TS_TORUS_AXES])
{
    int64_t cost = 0;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        cost += abs(move[axis]) * (2 * plan->load[2 * axis + (move[axis] < 0)] + abs(move[axis]));
    return cost;
}

/* Takes a move for the chip that it reaches if it is shorter, or as short and spreads the load. */
static void offer(planner *plan, const int16_t move[TS_TORUS_AXES])
{
    int32_t at[TS_TORUS_AXES] = {move[0], move[1], move[2]};
    ts_twist_wrap(plan->slice, at);
    const int32_t chip = ts_chip_at(plan->slice, 0, at);
    int16_t *kept = plan->moves[chip];
    const int32_t kept_length = length_of(kept);
    if (chip == 0 || (kept_length > 0 && length_of(move) > kept_length))
        return;
    add_load(plan, kept, -1);
    if (length_of(move) != kept_length || cost_of(plan, move) < cost_of(plan, kept))
        for (int axis = 0; axis < TS_TORUS_AXES; axis++)
            kept[axis] = move[axis];
    add_load(plan, kept, 1);
}

void ts_twist_plan_routes(ts_builder *builder)
{
    enum {
        PASSES = 3
    };
    const ts_slice *slice = builder->slice;
    planner plan = {.slice = slice};
    plan.moves = ts_alloc(builder->arena, ts_chips_per_slice(slice), sizeof *plan.moves);
    /* No shortest route takes more than k steps along an axis. */
    const int k = slice->shape[builder->routing->axis_order[0]] / 2;
    const int z_reach = slice->shape[2] > 1 ? k : 0;
    for (int pass = 0; pass < PASSES; pass++)
        for (int z = -z_reach; z <= z_reach; z++)
            for (int y = -k; y <= k; y++)
                for (int x = -k; x <= k; x++)
                    offer(&plan, (int16_t[]){(int16_t)x, (int16_t)y, (int16_t)z});
    builder->routing->moves = plan.moves;
}

static const int16_t *move_between(const ts_slice *slice, int32_t from, int32_t to)
{
    const ts_site *sites = slice->routing->sites;
    int32_t at[TS_TORUS_AXES];
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        at[axis] = sites[to].at[axis] - sites[from].at[axis];
    ts_twist_wrap(slice, at);
    return slice->routing->moves[ts_chip_at(slice, 0, at)];
}

int32_t ts_twist_next(const ts_slice *slice, int32_t source, int32_t target, int32_t node)
{
    const int16_t *move = move_between(slice, source, target);
    /* On a shortest route, the distance from the source is the number of hops taken. */
    int32_t taken = length_of(move_between(slice, source, node));
    for (int i = 0; i < TS_TORUS_AXES; i++) {
        const int axis = slice->routing->axis_order[i];
        taken -= abs(move[axis]);
        if (taken < 0)
            return slice->routing->sites[node].link[2 * axis + (move[axis] < 0)];
    }
    return -1;
}
