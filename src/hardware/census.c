#include "hardware/census.h"
#include "base/numbers.h"
#include "hardware/distances.h"
#include <math.h>

enum {
    USUAL_SWITCH_PORTS = 64,
};

static void count_links(const ts_slice *slice, ts_census *census)
{
    for (int32_t i = 0; i < slice->link_count; i++) {
        const ts_link *link = &slice->links[i];
        ts_tier_census *tier = &census->tiers[link->tier];
        tier->bytes_per_s =
            tier->links++ ? fmin(tier->bytes_per_s, link->bytes_per_s) : link->bytes_per_s;
        tier->latency_ps = ts_max(tier->latency_ps, link->latency_ps);
    }
    for (int tier = 0; tier < TS_TIER_COUNT; tier++)
        census->tiers[tier].links /= 2;
    census->tiers[TS_TIER_R2R].optical = slice->cubes.in_pod || !ts_is_torus(slice);
    census->tiers[TS_TIER_P2P].optical = true;
    census->packet_switches = slice->node_count - slice->chip_count;
}

/* Opposite faces of every cube meet at the same switches, one for each place on a face. */
static int32_t count_optical_switches(const ts_slice *slice, const ts_census *census)
{
    if (slice->wiring == TS_WIRING_BOARDFLY)
        return census->tiers[TS_TIER_R2R].links ? -1 : 0;
    const int32_t *cube = slice->blocks.of_tier[TS_TIER_B2B];
    int32_t switches = 0;
    for (int axis = 0; slice->cubes.in_pod && axis < TS_TORUS_AXES; axis++)
        if (slice->shape[axis] > (slice->wrap[axis] ? 1 : cube[axis]))
            switches += ts_volume(cube) / cube[axis];
    return switches * slice->slice_count;
}

static void measure_torus(const ts_slice *slice, ts_census *census)
{
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        const int32_t side = slice->shape[axis];
        const double square = (double)side * side;
        census->diameter += slice->wrap[axis] ? side / 2 : side - 1;
        census->mean_hops += (slice->wrap[axis] ? floor(square / 4) : (square - 1) / 3) / side;
    }
}

/* Adds the distances from a chip that stands for `alike` chips of the slice. */
static void measure_from(ts_arena *arena, const ts_slice *slice, int32_t chip, int32_t alike,
                         ts_census *census)
{
    const int32_t chips = ts_chips_per_slice(slice);
    int32_t *hops = TS_NEW_ARRAY(arena, int32_t, 2 * (int64_t)slice->node_count);
    int64_t sum = 0;
    ts_search_hops(slice, chip, hops, hops + slice->node_count);
    for (int32_t other = 0; other < chips; other++) {
        census->diameter = (int32_t)ts_max(census->diameter, hops[other]);
        sum += hops[other];
    }
    census->mean_hops += (double)(sum * alike) / chips / chips;
    ts_free(hops);
}

static void measure_distances(ts_arena *arena, const ts_slice *slice, ts_census *census)
{
    const int32_t chips = ts_chips_per_slice(slice);
    const int32_t in_rack = ts_volume(slice->blocks.of_tier[TS_TIER_B2B]);
    if (slice->wiring == TS_WIRING_TORUS) {
        measure_torus(slice, census);
    } else if (slice->wiring == TS_WIRING_TWISTED) {
        measure_from(arena, slice, 0, chips, census);
    } else if (slice->wiring == TS_WIRING_BOARDFLY) {
        for (int32_t chip = 0; chip < in_rack; chip++)
            measure_from(arena, slice, chip, chips / in_rack, census);
    } else {
        measure_from(arena, slice, 0, chips - chips % in_rack, census);
        measure_from(arena, slice, chips - 1, chips % in_rack, census);
    }
    if (slice->slice_count > 1) {
        const int32_t others = slice->slice_count - 1;
        census->diameter = (int32_t)ts_max(census->diameter, 2);
        census->mean_hops = (census->mean_hops + 2.0 * others) / slice->slice_count;
    }
}

static bool in_lower_half(const ts_slice *slice, int32_t chip, int axis)
{
    int32_t at[TS_TORUS_AXES];
    ts_chip_coordinates(slice, chip, at);
    return at[axis] < slice->shape[axis] / 2;
}

/* A switch passes all that it is given, so a cut through one is as wide as the ports on a side. */
static bool crosses(const ts_slice *slice, const ts_link *link, int axis)
{
    if (link->to < slice->chip_count)
        return !in_lower_half(slice, link->to, axis);
    return link->tier == (axis == 0 ? TS_TIER_C2C : TS_TIER_B2B);
}

static void measure_bisection(const ts_slice *slice, ts_census *census)
{
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        int32_t links = 0;
        double bytes_per_s = 0;
        for (int32_t i = 0; i < slice->first_link[ts_chips_per_slice(slice)]; i++) {
            const ts_link *link = &slice->links[i];
            if (!in_lower_half(slice, link->from, axis) || !crosses(slice, link, axis))
                continue;
            links++;
            bytes_per_s += link->bytes_per_s;
        }
        if (links && (!census->bisection_links || bytes_per_s < census->bisection_bytes_per_s)) {
            census->bisection_links = links;
            census->bisection_bytes_per_s = bytes_per_s;
        }
    }
}

ts_census ts_census_take(ts_arena *arena, const ts_slice *slice)
{
    ts_census census = {0};
    slice = slice->pristine;
    count_links(slice, &census);
    census.optical_switches = count_optical_switches(slice, &census);
    measure_distances(arena, slice, &census);
    measure_bisection(slice, &census);
    return census;
}

ts_fat_tree ts_fat_tree_for(const ts_slice *slice)
{
    const int32_t chips = slice->chip_count;
    const int32_t ports = slice->switch_ports ? slice->switch_ports : USUAL_SWITCH_PORTS;
    ts_fat_tree tree = {ports, 1, (int32_t)ts_divide_up(chips, ports), chips};
    /* Below the top level, half of a switch's ports face down. */
    for (int64_t reach = ports; reach < chips; reach *= ports / 2) {
        tree.levels++;
        tree.switches += (int32_t)ts_divide_up(chips, ports / 2);
        tree.links += chips;
    }
    return tree;
}
