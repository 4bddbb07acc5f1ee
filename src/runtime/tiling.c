#include "runtime/tiling.h"
#include "base/text.h"

static ts_status refuse(ts_arena *arena, const ts_slice *slice, int ranks, ts_error *err)
{
    TS_LIST(const char *) counts = {0};
    for (int32_t count = 1; count <= slice->chip_count; count++)
        if (slice->chip_count % count == 0)
            TS_PUSH(arena, counts) = ts_format(arena, "%d", count);
    return ts_bad_input(err, TS_NOWHERE, "%d ranks cannot tile the %d chips of %s; use %s ranks",
                        ranks, slice->chip_count, slice->name,
                        ts_join(arena, counts.items, counts.count, "or"));
}

/* Cutting the longest side each time keeps blocks near cubes, which have the fewest faces. */
static void choose_grid(const ts_slice *slice, int ranks, int32_t grid[TS_TORUS_AXES])
{
    for (int32_t factor = 2; ranks > 1; factor++)
        for (; ranks % factor == 0; ranks /= factor) {
            int longest = 0;
            int32_t longest_side = 0;
            for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
                const int32_t side = slice->shape[axis] / grid[axis];
                if (side % factor == 0 && side >= longest_side) {
                    longest = axis;
                    longest_side = side;
                }
            }
            grid[longest] *= factor;
        }
}

static int32_t block_of(const ts_slice *slice, const int32_t grid[TS_TORUS_AXES], int32_t chip)
{
    int32_t coordinates[TS_TORUS_AXES], block = 0;
    ts_chip_coordinates(slice, chip, coordinates);
    for (int axis = TS_TORUS_AXES - 1; axis >= 0; axis--)
        block = block * grid[axis] + coordinates[axis] / (slice->shape[axis] / grid[axis]);
    return block;
}

ts_status ts_tile_machine(ts_arena *arena, const ts_machine *machine, int ranks, int rank,
                          ts_tiling *tiling, ts_error *err)
{
    const ts_slice *slice = machine->slice;
    if (slice->chip_count % ranks != 0)
        return refuse(arena, slice, ranks, err);
    *tiling = (ts_tiling){.cartesian = slice->wiring == TS_WIRING_TORUS && slice->slice_count == 1,
                          .grid = {1, 1, 1}};
    if (tiling->cartesian)
        choose_grid(slice, ranks, tiling->grid);
    int32_t *rank_of_chip = TS_NEW_ARRAY(arena, int32_t, slice->chip_count);
    for (int32_t chip = 0; chip < slice->chip_count; chip++)
        rank_of_chip[chip] = tiling->cartesian ? block_of(slice, tiling->grid, chip)
                                               : chip / (slice->chip_count / ranks);

    int32_t *positions = TS_NEW_ARRAY(arena, int32_t, machine->device_count / ranks);
    int32_t *local_of = TS_NEW_ARRAY(arena, int32_t, machine->device_count);
    for (int32_t position = 0; position < machine->device_count; position++) {
        const bool here = rank_of_chip[ts_machine_chip(machine, position)] == rank;
        local_of[position] = here ? tiling->local_count : -1;
        if (here)
            positions[tiling->local_count++] = position;
    }
    tiling->rank_of_chip = rank_of_chip;
    tiling->positions = positions;
    tiling->local_of = local_of;
    return TS_OK;
}
