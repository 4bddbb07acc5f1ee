#include "hardware/wiring.h"
#include "base/numbers.h"
#include "hardware/distances.h"
#include "hardware/figures.h"
#include <math.h>

static void read_tiers(ts_builder *builder)
{
    const ts_slice *slice = builder->slice;
    const ts_node *params = slice->comm_params;
    const ts_node *links = ts_figure_node(slice->document, "interconnect.links");
    const double share =
        ts_figure(params, "network_efficiency") * ts_figure(params, "bandwidth_utilization");
    for (int tier = TS_TIER_C2C; tier < TS_TIER_COUNT; tier++) {
        const ts_node *link = ts_node_get(links, ts_tier_names[tier]);
        const double cable_us = tier == TS_TIER_C2C ? 0 : ts_figure(params, "cable_latency_us");
        builder->bytes_per_s[tier] = 1e9 * ts_figure(link, "bandwidth_gbps") * share;
        builder->latency_ps[tier] =
            llround(TS_PS_PER_US * (ts_figure(link, "latency_us") + cable_us));
    }
    builder->bytes_per_s[TS_TIER_CORE] = slice->chip->core_link_bytes_per_s;
    builder->latency_ps[TS_TIER_CORE] = llround(TS_PS_PER_US * slice->chip->core_link_latency_us);
    builder->switch_ps = llround(TS_PS_PER_US * ts_figure(params, "switch_latency_us"));
}

ts_link *ts_builder_link(ts_builder *builder, int32_t from, int32_t to, ts_tier tier)
{
    const int32_t chips = builder->slice->chip_count;
    /* A tier's latency is from chip to chip, so the links into and out of a switch share it. */
    const int64_t whole_ps = builder->latency_ps[tier];
    const int64_t latency_ps = to >= chips           ? whole_ps / 2 + builder->switch_ps
                               : from >= chips       ? whole_ps - whole_ps / 2
                               : tier == TS_TIER_P2P ? whole_ps + builder->switch_ps
                                                     : whole_ps;
    TS_PUSH(builder->arena, builder->links) = (ts_link){
        .from = from,
        .to = to,
        .tier = tier,
        .axis = -1,
        .port = builder->next_port,
        .latency_ps = ts_max(1, latency_ps),
        .bytes_per_s = builder->bytes_per_s[tier],
    };
    builder->next_port = (int16_t)ts_min(builder->next_port + 1, INT16_MAX);
    return &builder->links.items[builder->links.count - 1];
}

/* A chip's links slow down together if they could carry more than its DMA engines can send. */
static void cap_to_engines(ts_builder *builder, int32_t first)
{
    double total = 0;
    for (int32_t link = first; link < builder->links.count; link++)
        total += builder->links.items[link].bytes_per_s;
    const double most = builder->slice->chip->network_bytes_per_s;
    for (int32_t link = first; total > most && link < builder->links.count; link++)
        builder->links.items[link].bytes_per_s *= most / total;
}

/* Its own network's links, then the one to the hub, then the two between its cores. */
static void wire_chip(ts_builder *builder, int32_t chip)
{
    const ts_slice *slice = builder->slice;
    const int32_t first = builder->links.count;
    if (slice->wiring == TS_WIRING_BOARDFLY)
        ts_boardfly_wire_chip(builder, chip);
    else if (slice->wiring == TS_WIRING_SWITCHED)
        ts_servers_wire_chip(builder, chip);
    else
        ts_torus_wire_chip(builder, chip);
    if (builder->routing->hub >= 0)
        ts_builder_link(builder, chip, builder->routing->hub, TS_TIER_P2P);
    cap_to_engines(builder, first);
    for (int core = 0; slice->chip->jax_devices == 2 && core < 2; core++)
        ts_builder_link(builder, chip, chip, TS_TIER_CORE);
}

static ts_routing *create_routing(ts_arena *arena, ts_slice *slice)
{
    ts_routing *routing = TS_NEW(arena, ts_routing);
    routing->sites = TS_NEW_ARRAY(arena, ts_site, slice->chip_count);
    for (int32_t chip = 0; chip < slice->chip_count; chip++) {
        int32_t at[TS_TORUS_AXES];
        ts_chip_coordinates(slice, chip, at);
        routing->sites[chip] = (ts_site){.at = {(uint16_t)at[0], (uint16_t)at[1], (uint16_t)at[2]},
                                         .slice = (uint16_t)(chip / ts_chips_per_slice(slice))};
    }
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        int earlier = 0;
        for (int other = 0; other < TS_TORUS_AXES; other++)
            earlier += slice->shape[other] + (other < axis) > slice->shape[axis];
        routing->axis_order[earlier] = axis;
    }
    if (slice->wiring == TS_WIRING_SWITCHED)
        routing->switches_per_slice = ts_servers_switch_count(slice);
    slice->node_count = slice->chip_count + slice->slice_count * routing->switches_per_slice;
    routing->hub = slice->slice_count > 1 ? slice->node_count++ : -1;
    return routing;
}

void ts_slice_wire(ts_arena *arena, ts_slice *slice)
{
    ts_routing *routing = create_routing(arena, slice);
    ts_builder builder = {.arena = arena, .slice = slice, .routing = routing};
    builder.links.capacity = TS_TORUS_PORTS * slice->chip_count;
    builder.links.items = ts_resize(arena, NULL, builder.links.capacity, sizeof(ts_link));
    slice->routing = routing;
    read_tiers(&builder);

    int32_t *first_link = TS_NEW_ARRAY(arena, int32_t, slice->node_count + 1);
    for (int32_t node = 0; node < slice->node_count; node++) {
        builder.next_port = 0;
        if (node < slice->chip_count)
            wire_chip(&builder, node);
        else if (node != routing->hub)
            ts_servers_wire_switch(&builder, node);
        else
            for (int32_t chip = 0; chip < slice->chip_count; chip++)
                ts_builder_link(&builder, node, chip, TS_TIER_P2P);
        first_link[node + 1] = builder.links.count;
    }
    slice->first_link = first_link;
    slice->links = builder.links.items;
    slice->link_count = builder.links.count;

    if (slice->wiring == TS_WIRING_TWISTED)
        ts_twist_plan_routes(&builder);
    if (slice->wiring == TS_WIRING_BOARDFLY)
        routing->distances = ts_distances_create(arena, slice);
}
