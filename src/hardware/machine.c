#include "hardware/machine.h"
#include "base/hash.h"
#include "base/text.h"
#include "config/read.h"
#include "hardware/assignment.h"

typedef enum placement_kind {
    JAX,
    BEST,
    ROW_MAJOR,
    RANDOM,
    AXES,
    CHIPS,
    KIND_COUNT,
} placement_kind;

static const char *const KIND_NAMES[KIND_COUNT] = {"jax",    "best", "row_major",
                                                   "random", "axes", "chips"};

ts_machine *ts_machine_create(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                              const int32_t *device_at, const char *placement_name)
{
    const int32_t count = ts_mesh_size(mesh);
    int32_t *position_of = TS_NEW_ARRAY(arena, int32_t, count);
    for (int32_t position = 0; position < count; position++)
        position_of[device_at[position]] = position;
    ts_machine *machine = TS_NEW(arena, ts_machine);
    *machine = (ts_machine){.slice = slice,
                            .mesh = *mesh,
                            .device_count = count,
                            .devices_per_chip = count / slice->chip_count,
                            .device_at = device_at,
                            .position_of = position_of,
                            .placement_name = placement_name};
    return machine;
}

int32_t *ts_devices_in_order(ts_arena *arena, int32_t count)
{
    int32_t *devices = TS_NEW_ARRAY(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        devices[i] = i;
    return devices;
}

static int32_t *devices_as_they_stand(ts_arena *arena, const ts_slice *slice)
{
    const ts_grid grid = ts_grid_of(slice, 1);
    const ts_mesh whole = {.axis_count = 1, .sizes = {slice->chip_count}};
    ts_assignment assignment = ts_assignment_empty();
    ts_assignment_give(&assignment, 0, grid.sides);
    return ts_assignment_devices(arena, &grid, &whole, &assignment, false);
}

static ts_status shuffle(ts_arena *arena, const ts_node *seed, int32_t count, int32_t **devices,
                         ts_error *err)
{
    int64_t number = 0;
    TS_TRY(ts_read_integer(seed, "the seed of a random placement", 0, INT64_MAX, &number, err));
    uint64_t state = (uint64_t)number;
    int32_t *order = ts_devices_in_order(arena, count);
    for (int32_t i = count - 1; i > 0; i--) {
        const uint64_t other = ts_next_random(&state) % (uint64_t)(i + 1);
        const int32_t kept = order[i];
        order[i] = order[other];
        order[other] = kept;
    }
    *devices = order;
    return TS_OK;
}

/* Where the mesh counts cores, each chip is listed twice, core 0 first. */
static ts_status read_chips(ts_arena *arena, const ts_slice *slice, const ts_node *node,
                            int32_t count, int32_t **devices, ts_error *err)
{
    const ts_node *list = ts_read_list(arena, node);
    const int32_t per_chip = count / slice->chip_count;
    if (list->count != count)
        return ts_bad_input(err, node->where, "chips lists %d, but the mesh has %d positions",
                            list->count, count);
    int32_t *uses = TS_NEW_ARRAY(arena, int32_t, slice->chip_count);
    *devices = TS_NEW_ARRAY(arena, int32_t, count);
    for (int32_t position = 0; position < count; position++) {
        int32_t chip = 0;
        TS_TRY(ts_read_chip(slice, list->items[position], &chip, err));
        if (uses[chip] == per_chip)
            return ts_bad_input(err, list->items[position]->where,
                                "chip %d is listed too often; the placement takes each chip %s",
                                chip, per_chip == 1 ? "once" : "twice, once for each core");
        (*devices)[position] = chip * per_chip + uses[chip]++;
    }
    return TS_OK;
}

/* A name, a mapping of one name to its argument, or a bare list of chips. */
static ts_status read_kind(ts_arena *arena, const ts_node *placement, int *kind,
                           const ts_node **argument, ts_error *err)
{
    if (placement->kind == TS_NODE_LIST) {
        *kind = CHIPS;
        *argument = placement;
        return TS_OK;
    }
    const bool has_argument = placement->kind == TS_NODE_MAP && placement->count == 1;
    *argument = has_argument ? placement->items[0] : NULL;
    TS_TRY(ts_read_choice(arena, has_argument ? placement->keys[0] : placement, "placement",
                          KIND_NAMES, KIND_COUNT, kind, err));
    if (has_argument ? *kind < RANDOM : *kind > RANDOM)
        return ts_bad_input(err, placement->where,
                            "write the placement as jax, best, row_major, {random: 7}, "
                            "{axes: {data: [x]}} or {chips: [0, 1]}");
    return TS_OK;
}

ts_status ts_machine_place(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                           const ts_node *placement, const ts_machine **machine, ts_error *err)
{
    const int32_t count = ts_mesh_size(mesh);
    const ts_node *argument = NULL;
    int32_t *devices = NULL;
    int kind = JAX;
    if (count != slice->chip_count && count != slice->chip_count * slice->chip->jax_devices)
        return ts_bad_input(err, TS_NOWHERE, "a mesh of %d positions does not fit %d chips", count,
                            slice->chip_count);
    if (ts_node_is_null(placement) && mesh->physical) {
        *machine =
            ts_machine_create(arena, slice, mesh, devices_as_they_stand(arena, slice), "physical");
        return TS_OK;
    }
    if (!ts_node_is_null(placement))
        TS_TRY(read_kind(arena, placement, &kind, &argument, err));
    switch (kind) {
    case BEST:
        *machine = ts_placement_candidates(arena, slice, mesh, NULL).items[0];
        return TS_OK;
    case ROW_MAJOR:
        devices = ts_devices_in_order(arena, count);
        break;
    case RANDOM:
        TS_TRY(shuffle(arena, argument, count, &devices, err));
        break;
    case AXES:
        TS_TRY(ts_mapped_devices(arena, slice, mesh, argument, &devices, err));
        break;
    case CHIPS:
        TS_TRY(read_chips(arena, slice, argument, count, &devices, err));
        break;
    default:
        *machine = ts_jax_machine(arena, slice, mesh);
        return TS_OK;
    }
    *machine = ts_machine_create(arena, slice, mesh, devices, KIND_NAMES[kind]);
    return TS_OK;
}

ts_route_summary ts_machine_route(const ts_machine *machine, int32_t from, int32_t to, ts_way way)
{
    const ts_slice *slice = machine->slice;
    const int32_t source = ts_machine_chip(machine, from), target = ts_machine_chip(machine, to);
    if (source != target || from == to)
        return ts_route_summarize(slice, source, target, way);
    const ts_link *link = &slice->links[ts_core_link(slice, source, machine->device_at[from] % 2)];
    return (ts_route_summary){1, link->latency_ps, link->bytes_per_s};
}
