/* The links of a mesh, a torus or a twisted torus. */
#include "base/numbers.h"
#include "hardware/wiring.h"

static ts_tier tier_of(const ts_slice *slice, const int32_t from[TS_TORUS_AXES],
                       const int32_t to[TS_TORUS_AXES], bool wraps)
{
    /* Even a lone cube closes its rings through the optical switches. */
    ts_tier tier = wraps && slice->cubes.in_pod ? TS_TIER_R2R : TS_TIER_C2C;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        while (from[axis] != to[axis] && from[axis] / slice->blocks.of_tier[tier][axis] !=
                                             to[axis] / slice->blocks.of_tier[tier][axis])
            tier++;
    return tier;
}

void ts_torus_wire_chip(ts_builder *builder, int32_t chip)
{
    const ts_slice *slice = builder->slice;
    ts_site *site = &builder->routing->sites[chip];
    const int32_t from[TS_TORUS_AXES] = {site->at[0], site->at[1], site->at[2]};
    for (int port = 0; port < TS_TORUS_PORTS; port++) {
        const int axis = port / 2, step = port % 2 ? -1 : 1;
        const int32_t side = slice->shape[axis];
        int32_t to[TS_TORUS_AXES] = {from[0], from[1], from[2]};
        to[axis] += step;
        const bool wraps = to[axis] < 0 || to[axis] == side;
        site->link[port] = -1;
        if (side == 1)
            continue;
        if (wraps && !slice->wrap[axis]) {
            builder->next_port++;
            continue;
        }
        if (wraps && slice->wiring == TS_WIRING_TWISTED)
            ts_twist_wrap(slice, to);
        else if (wraps)
            to[axis] = ts_wrap(to[axis], side);
        site->link[port] = builder->links.count;
        ts_link *link = ts_builder_link(builder, chip, ts_chip_at(slice, site->slice, to),
                                        tier_of(slice, from, to, wraps));
        link->axis = (int8_t)axis;
        link->step = (int8_t)step;
        link->wraps = wraps;
    }
}
