#include "hardware/route.h"
#include "base/hash.h"
#include "hardware/distances.h"
#include "hardware/wiring.h"
#include <math.h>

/* A tie can only arise on the first hop along an axis, where the node still has the source's
 * coordinate; so the source itself is not needed. */
static inline int32_t torus_next(const ts_slice *slice, int32_t target, ts_way way, int32_t node)
{
    const ts_routing *routing = slice->routing;
    const ts_site *here = &routing->sites[node], *there = &routing->sites[target];
    int axis = routing->axis_order[0];
    if (here->at[axis] == there->at[axis])
        axis = routing->axis_order[1];
    if (here->at[axis] == there->at[axis])
        axis = routing->axis_order[2];
    const int32_t ahead = there->at[axis] - here->at[axis];
    bool down = ahead < 0;
    if (slice->wrap[axis]) {
        const int32_t side = slice->shape[axis];
        const int32_t twice_up = 2 * (down ? ahead + side : ahead);
        down = twice_up != side         ? twice_up > side
               : way == TS_WAY_BALANCED ? here->at[axis] & 1
                                        : way == TS_WAY_MINUS;
    }
    return here->link[2 * axis + down];
}

static int32_t slice_of(const ts_slice *slice, int32_t node)
{
    return node < slice->chip_count
               ? slice->routing->sites[node].slice
               : (node - slice->chip_count) / slice->routing->switches_per_slice;
}

/* The route that the wiring gives when no link is dead, or -1 if it leaves that to the search. */
static int32_t planned_next(const ts_slice *slice, int32_t source, int32_t target, ts_way way,
                            int32_t node)
{
    if (node == slice->routing->hub)
        return slice->first_link[node] + target;
    if (slice->slice_count > 1 && slice_of(slice, node) != slice_of(slice, target))
        return node < slice->chip_count
                   ? slice->first_link[node + 1] - (slice->chip->jax_devices == 2 ? 3 : 1)
                   : -1;
    switch (slice->wiring) {
    case TS_WIRING_TORUS:
        return torus_next(slice, target, way, node);
    case TS_WIRING_TWISTED:
        return ts_twist_next(slice, source, target, node);
    case TS_WIRING_SWITCHED:
        return ts_servers_next(slice, target, node);
    default:
        return -1;
    }
}

/* Most traffic on a torus with a dead link goes a short way and misses it: that needs no search. */
static bool is_near_and_clear(const ts_slice *slice, int32_t target, ts_way way, int32_t node)
{
    enum {
        MOST_HOPS_CHECKED = 16
    };
    if (slice->wiring != TS_WIRING_TORUS)
        return false;
    for (int hop = 0; hop < MOST_HOPS_CHECKED && node != target; hop++) {
        const ts_link *link = &slice->links[planned_next(slice, node, target, way, node)];
        if (link->dead)
            return false;
        node = link->to;
    }
    return node == target;
}

static bool leads_closer(const ts_slice *slice, const int32_t *hops, int32_t target,
                         const ts_link *link)
{
    return !link->dead && hops[link->to] == hops[link->from] - 1 &&
           (link->to != slice->routing->hub ||
            slice_of(slice, link->from) != slice_of(slice, target));
}

/* The planned link if it is still on a shortest route, or else one of those that are, chosen by a
 * hash so that flows spread over them. */
static int32_t searched_next(const ts_slice *slice, int32_t source, int32_t target, int32_t node,
                             int32_t planned)
{
    const int32_t *hops = ts_distances_to(slice, target);
    if (planned >= 0 && leads_closer(slice, hops, target, &slice->links[planned]))
        return planned;
    const uint64_t flow = ts_mix((uint64_t)source << 32 | (uint64_t)target);
    uint64_t highest = 0;
    int32_t chosen = -1;
    for (int32_t link = slice->first_link[node]; link < slice->first_link[node + 1]; link++) {
        if (!leads_closer(slice, hops, target, &slice->links[link]))
            continue;
        const uint64_t draw = ts_mix(flow + (uint64_t)link);
        if (draw >= highest) {
            highest = draw;
            chosen = link;
        }
    }
    return chosen;
}

int32_t ts_route_next(const ts_slice *slice, int32_t source, int32_t target, ts_way way,
                      int32_t node)
{
    const ts_routing *routing = slice->routing;
    if (slice->wiring == TS_WIRING_TORUS && routing->hub < 0 && !routing->distances)
        return torus_next(slice, target, way, node);
    const int32_t planned = planned_next(slice, source, target, way, node);
    if (!routing->distances || is_near_and_clear(slice, target, way, node))
        return planned;
    return searched_next(slice, source, target, node, planned);
}

ts_route_summary ts_route_summarize(const ts_slice *slice, int32_t source, int32_t target,
                                    ts_way way)
{
    ts_route_summary route = {.slowest_bytes_per_s = INFINITY};
    for (int32_t node = source; node != target; route.hops++) {
        const ts_link *link = &slice->links[ts_route_next(slice, source, target, way, node)];
        route.latency_ps += link->latency_ps;
        if (link->bytes_per_s < route.slowest_bytes_per_s)
            route.slowest_bytes_per_s = link->bytes_per_s;
        node = link->to;
    }
    return route;
}

int32_t ts_core_link(const ts_slice *slice, int32_t chip, int core)
{
    return slice->chip->jax_devices == 2 ? slice->first_link[chip + 1] - 2 + core : -1;
}
