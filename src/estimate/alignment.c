#include "estimate/alignment.h"
#include "base/numbers.h"
#include <math.h>

void ts_route_links(ts_arena *arena, const ts_machine *machine, int32_t from, int32_t to,
                    ts_way way, ts_index_list *links)
{
    const ts_slice *slice = machine->slice;
    const int32_t source = ts_machine_chip(machine, from), target = ts_machine_chip(machine, to);
    if (source == target && from != to) {
        const int32_t link = ts_core_link(slice, source, machine->device_at[from] % 2);
        TS_PUSH(arena, *links) = link;
    }
    for (int32_t node = source; node != target;) {
        const int32_t link = ts_route_next(slice, source, target, way, node);
        TS_PUSH(arena, *links) = link;
        node = slice->links[link].to;
    }
}

ts_axis_alignment ts_align_axis(ts_arena *arena, const ts_machine *machine, int axis)
{
    const int32_t size = machine->mesh.sizes[axis], stride = ts_mesh_stride(&machine->mesh, axis);
    ts_axis_alignment found = {.slowest_bytes_per_s = INFINITY, .ring_closes = true};
    if (size == 1)
        return found;
    ts_arena *scratch = ts_arena_create(arena);
    int32_t *flows = TS_NEW_ARRAY(scratch, int32_t, machine->slice->link_count);
    int32_t fewest_hops = INT32_MAX;
    ts_index_list route = {0};
    for (int32_t position = 0; position < machine->device_count; position++) {
        const bool closing = position / stride % size == size - 1;
        route.count = 0;
        ts_route_links(scratch, machine, position, position + (closing ? 1 - size : 1) * stride,
                       TS_WAY_BALANCED, &route);
        for (int32_t i = 0; i < route.count; i++) {
            const ts_link *link = &machine->slice->links[route.items[i]];
            found.physical_axes |= link->axis >= 0 ? 1U << link->axis : 0;
            found.tiers |= 1U << link->tier;
            found.slowest_bytes_per_s = fmin(found.slowest_bytes_per_s, link->bytes_per_s);
            found.busiest_link_flows =
                (int32_t)ts_max(found.busiest_link_flows, ++flows[route.items[i]]);
        }
        int32_t *most = closing ? &found.closing_hops : &found.max_hops;
        *most = (int32_t)ts_max(*most, route.count);
        if (!closing) {
            fewest_hops = (int32_t)ts_min(fewest_hops, route.count);
            found.mean_hops += route.count;
        }
    }
    found.mean_hops /= (double)machine->device_count * (size - 1) / size;
    found.ring_closes = size == 2 || found.closing_hops <= fewest_hops;
    ts_arena_destroy(scratch);
    return found;
}

/* Stamps tell one group's marks from another's, so that nothing is cleared between groups. */
typedef struct marks {
    int32_t stamp;
    int32_t *on_chip;
    int32_t *on_coordinate[TS_TORUS_AXES];
} marks;

/* Marks the group's chips. A box is every combination of an unbroken run along each axis, the same
 * in each slice that the group reaches. */
static bool mark_box(const ts_machine *machine, const int32_t *members, int32_t size, marks *seen)
{
    const ts_slice *slice = machine->slice;
    int64_t chips = 0, box_chips = 1;
    for (int32_t i = 0; i < size; i++) {
        const int32_t chip = ts_machine_chip(machine, members[i]);
        int32_t coordinates[TS_TORUS_AXES];
        ts_chip_coordinates(slice, chip, coordinates);
        for (int axis = 0; axis < TS_TORUS_AXES; axis++)
            seen->on_coordinate[axis][coordinates[axis]] = seen->stamp;
        chips += seen->on_chip[chip] != seen->stamp;
        seen->on_chip[chip] = seen->stamp;
    }
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        const int32_t side = slice->shape[axis], *stamps = seen->on_coordinate[axis];
        int32_t used = 0, runs = 0;
        for (int32_t at = 0; at < side; at++) {
            const bool follows =
                (at > 0 || slice->wrap[axis]) && stamps[ts_wrap(at - 1, side)] == seen->stamp;
            used += stamps[at] == seen->stamp;
            runs += stamps[at] == seen->stamp && !follows;
        }
        if (runs > 1)
            return false;
        box_chips *= used;
    }
    return box_chips > 0 && chips % box_chips == 0;
}

ts_index_list ts_outside_forwarders(ts_arena *arena, const ts_machine *machine,
                                    const ts_groups *groups)
{
    const ts_slice *slice = machine->slice;
    ts_index_list forwarders = {0}, route = {0};
    if (slice->wiring > TS_WIRING_TWISTED)
        return forwarders;
    ts_arena *scratch = ts_arena_create(arena);
    marks seen = {.on_chip = TS_NEW_ARRAY(scratch, int32_t, slice->node_count)};
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        seen.on_coordinate[axis] = TS_NEW_ARRAY(scratch, int32_t, slice->shape[axis]);
    bool *forwards = TS_NEW_ARRAY(scratch, bool, slice->node_count);
    for (int32_t group = 0; group < groups->count; group++) {
        const int32_t *members = groups->positions + (int64_t)group * groups->size;
        seen.stamp = group + 1;
        if (mark_box(machine, members, groups->size, &seen))
            continue;
        route.count = 0;
        for (int32_t i = 0; i < groups->size; i++)
            ts_route_links(scratch, machine, members[i], members[(i + 1) % groups->size],
                           TS_WAY_BALANCED, &route);
        for (int32_t i = 0; i < route.count; i++) {
            const int32_t node = slice->links[route.items[i]].to;
            forwards[node] |= seen.on_chip[node] != seen.stamp;
        }
    }
    for (int32_t chip = 0; chip < slice->chip_count; chip++)
        if (forwards[chip])
            TS_PUSH(arena, forwarders) = chip;
    ts_arena_destroy(scratch);
    return forwarders;
}
