#include "hardware/assignment.h"
#include "base/numbers.h"

const char *const ts_dim_names[TS_DIM_COUNT] = {"slice", "x", "y", "z", "core"};

ts_grid ts_grid_of(const ts_slice *slice, int32_t devices_per_chip)
{
    ts_grid grid = {
        .sides = {[TS_DIM_SLICE] = slice->slice_count, [TS_DIM_CORE] = devices_per_chip},
        .strides = {[TS_DIM_CORE] = 1}};
    const int32_t longest =
        (int32_t)ts_max(slice->shape[0], ts_max(slice->shape[1], slice->shape[2]));
    int32_t stride = devices_per_chip;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        grid.sides[TS_DIM_X + axis] = slice->shape[axis];
        grid.strides[TS_DIM_X + axis] = stride;
        /* A twisted short axis wraps into another row. */
        grid.wrap[TS_DIM_X + axis] = slice->wrap[axis] && (slice->wiring != TS_WIRING_TWISTED ||
                                                           slice->shape[axis] == longest);
        stride *= slice->shape[axis];
    }
    grid.strides[TS_DIM_SLICE] = stride;
    return grid;
}

ts_assignment ts_assignment_empty(void)
{
    ts_assignment assignment;
    for (int dim = 0; dim < TS_DIM_COUNT; dim++) {
        assignment.taken[dim] = 1;
        for (int axis = 0; axis < TS_MAX_MESH_AXES; axis++) {
            ts_share *share = &assignment.shares[axis];
            share->sizes[dim] = share->gaps[dim] = 1;
            share->order[dim] = (int8_t)dim;
        }
    }
    return assignment;
}

void ts_assignment_give(ts_assignment *assignment, int axis, const int32_t sizes[TS_DIM_COUNT])
{
    for (int dim = 0; dim < TS_DIM_COUNT; dim++) {
        if (sizes[dim] == 1)
            continue;
        assignment->shares[axis].sizes[dim] = sizes[dim];
        assignment->shares[axis].gaps[dim] = assignment->taken[dim];
        assignment->taken[dim] *= sizes[dim];
    }
}

static void add_splits(ts_arena *arena, const ts_split *room, ts_split split, int dim, int32_t left,
                       ts_split_list *splits)
{
    if (dim == TS_DIM_COUNT) {
        if (left == 1)
            TS_PUSH(arena, *splits) = split;
        return;
    }
    const int32_t most = (int32_t)ts_gcd(room->sizes[dim], left);
    for (int32_t size = most; size >= 1; size--) {
        split.sizes[dim] = size;
        if (most % size == 0)
            add_splits(arena, room, split, dim + 1, left / size, splits);
    }
}

ts_split_list ts_assignment_splits(ts_arena *arena, const ts_grid *grid,
                                   const ts_assignment *assignment, int32_t size)
{
    ts_split room;
    ts_split_list splits = {0};
    for (int dim = 0; dim < TS_DIM_COUNT; dim++)
        room.sizes[dim] = grid->sides[dim] / assignment->taken[dim];
    add_splits(arena, &room, room, 0, size, &splits);
    return splits;
}

/* Offsets in device numbers, in the order of a walk. */
typedef struct walk {
    int32_t count;
    int32_t *offsets;
} walk;

static walk walk_along(ts_arena *arena, const ts_grid *grid, const ts_share *share, int dim)
{
    const walk line = {share->sizes[dim], TS_NEW_ARRAY(arena, int32_t, share->sizes[dim])};
    for (int32_t i = 0; i < line.count; i++)
        line.offsets[i] = i * share->gaps[dim] * grid->strides[dim];
    return line;
}

/* All of `inner` at each step of `outer`, turning back every other time if it `snakes`. */
static walk nest(ts_arena *arena, walk outer, walk inner, bool snakes)
{
    walk both = {0, TS_NEW_ARRAY(arena, int32_t, (int64_t)outer.count * inner.count)};
    for (int32_t i = 0; i < outer.count; i++)
        for (int32_t j = 0; j < inner.count; j++)
            both.offsets[both.count++] =
                outer.offsets[i] + inner.offsets[snakes && i % 2 ? inner.count - 1 - j : j];
    return both;
}

/* Snakes through all but the first column and comes home along that. It closes if the rows are
 * even in number, or the columns wrap. */
static walk comb(ts_arena *arena, walk rows, walk columns)
{
    walk ring = nest(arena, rows, (walk){columns.count - 1, columns.offsets + 1}, true);
    int32_t *offsets = TS_NEW_ARRAY(arena, int32_t, (int64_t)rows.count * columns.count);
    for (int32_t i = 0; i < ring.count; i++)
        offsets[i + 1] = ring.offsets[i];
    for (int32_t row = rows.count - 1; row > 0; row--)
        offsets[++ring.count] = rows.offsets[row];
    return (walk){ring.count + 1, offsets};
}

static walk ring_of_chips(ts_arena *arena, const ts_grid *grid, const ts_share *share)
{
    int lead = TS_DIM_X;
    for (int dim = TS_DIM_Z; dim >= TS_DIM_X; dim--)
        if (grid->wrap[dim] && share->sizes[dim] > 1 &&
            share->sizes[dim] * share->gaps[dim] == grid->sides[dim])
            lead = dim;
    for (int dim = TS_DIM_Z; dim >= TS_DIM_X; dim--)
        if (share->sizes[dim] % 2 == 0)
            lead = dim;
    const walk line = walk_along(arena, grid, share, lead);
    walk rest = {1, TS_NEW(arena, int32_t)};
    for (int dim = TS_DIM_X; dim <= TS_DIM_Z; dim++)
        if (dim != lead)
            rest = nest(arena, rest, walk_along(arena, grid, share, dim), true);
    if (line.count == 1 || rest.count == 1)
        return nest(arena, line, rest, false);
    return line.count % 2 == 0 ? comb(arena, line, rest) : comb(arena, rest, line);
}

static walk walk_share(ts_arena *arena, const ts_grid *grid, const ts_share *share, bool as_ring)
{
    if (as_ring) {
        const walk chips = nest(arena, walk_along(arena, grid, share, TS_DIM_SLICE),
                                ring_of_chips(arena, grid, share), false);
        return nest(arena, chips, walk_along(arena, grid, share, TS_DIM_CORE), false);
    }
    walk box = walk_along(arena, grid, share, share->order[0]);
    for (int i = 1; i < TS_DIM_COUNT; i++)
        box = nest(arena, box, walk_along(arena, grid, share, share->order[i]), false);
    return box;
}

int32_t *ts_assignment_devices(ts_arena *arena, const ts_grid *grid, const ts_mesh *mesh,
                               const ts_assignment *assignment, bool as_rings)
{
    ts_arena *scratch = ts_arena_create(arena);
    walk all = {1, TS_NEW(scratch, int32_t)};
    for (int axis = 0; axis < mesh->axis_count; axis++)
        if (mesh->sizes[axis] > 1)
            all = nest(scratch, all, walk_share(scratch, grid, &assignment->shares[axis], as_rings),
                       false);
    int32_t *devices = ts_duplicate(arena, all.offsets, all.count, sizeof *devices);
    ts_arena_destroy(scratch);
    return devices;
}
