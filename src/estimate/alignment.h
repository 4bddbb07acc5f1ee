/* How the mesh's axes, and the groups of its collectives, lie on the links. */
#pragma once
#include "clock/hang.h"

/** Measured by sending once from every device to the next one round the axis. */
typedef struct ts_axis_alignment {
    uint32_t physical_axes; /* A bit for each torus axis that those messages travel along. */
    uint32_t tiers;         /* A bit for each tier of link. */
    int32_t max_hops;       /* Between neighbours, leaving out the last and the first. */
    double mean_hops;
    int32_t closing_hops; /* From the last back to the first. */
    bool ring_closes;     /* That is no further than the nearest neighbours are. */
    int32_t busiest_link_flows;
    double slowest_bytes_per_s;
} ts_axis_alignment;

ts_axis_alignment ts_align_axis(ts_arena *arena, const ts_machine *machine, int axis);

/** The chips that forward for groups that form neither a box nor a ring and are outside them, in
 *  order. Empty for all other groups, and off a torus. */
ts_index_list ts_outside_forwarders(ts_arena *arena, const ts_machine *machine,
                                    const ts_groups *groups);

/** The links from one position to another, appended to a list. */
void ts_route_links(ts_arena *arena, const ts_machine *machine, int32_t from, int32_t to,
                    ts_way way, ts_index_list *links);
