#include "hardware/slice.h"
#include "base/text.h"
#include "hardware/assignment.h"
#include "hardware/document.h"
#include "hardware/figures.h"
#include "hardware/wiring.h"
#include <math.h>

const char *const ts_tier_names[TS_TIER_COUNT] = {"core", "c2c", "b2b", "r2r", "p2p"};

static const ts_figure_rule RULES[] = {
    {"name", TS_FIGURE_TEXT, true},
    {"base", TS_FIGURE_OTHER, true},
    {"chip", TS_FIGURE_OTHER, true},
    {"torus.shape", TS_FIGURE_OTHER, true},
    {"torus.wrap", TS_FIGURE_OTHER, true},
    {"torus.twisted", TS_FIGURE_FLAG, true},
    {"torus.board", TS_FIGURE_OTHER, true},
    {"torus.rack", TS_FIGURE_OTHER, true},
    {"torus.pod", TS_FIGURE_OTHER, true},
    {"torus.host", TS_FIGURE_OTHER, true},
    {"torus.optical_cubes", TS_FIGURE_COUNT, true},
    {"torus.failed_cubes", TS_FIGURE_OTHER, true},
    {"pods", TS_FIGURE_OTHER, true},
    {"boardfly.shape", TS_FIGURE_OTHER, true},
    {"servers.shape", TS_FIGURE_OTHER, true},
    {"servers.switch_ports", TS_FIGURE_OTHER, true},
    {"slices", TS_FIGURE_OTHER, true},
    {"generation.pod_chips", TS_FIGURE_COUNT, true},
    {"generation.counted_per_chip", TS_FIGURE_COUNT, true},
    {"generation.shapes", TS_FIGURE_OTHER, true},
    {"generation.jax_orders", TS_FIGURE_OTHER, true},
    {"interconnect.links.c2c.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"interconnect.links.c2c.latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.links.b2b.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"interconnect.links.b2b.latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.links.r2r.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"interconnect.links.r2r.latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.links.p2p.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"interconnect.links.p2p.latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.allgather_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.reducescatter_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.allreduce_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.alltoall_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.broadcast_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.ppermute_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.barrier_algorithm", TS_FIGURE_TEXT, true},
    {"interconnect.comm_params.enable_compute_comm_overlap", TS_FIGURE_FLAG, false},
    {"interconnect.comm_params.network_efficiency", TS_FIGURE_SHARE, false},
    {"interconnect.comm_params.bandwidth_utilization", TS_FIGURE_SHARE, false},
    {"interconnect.comm_params.sync_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.switch_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.cable_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.memory_read_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.memory_write_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.noc_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.comm_params.die_to_die_latency_us", TS_FIGURE_AMOUNT, false},
    {"interconnect.router.virtual_channels", TS_FIGURE_OTHER, true},
    {"interconnect.router.buffer_kb", TS_FIGURE_OTHER, true},
    {0},
};

static ts_status read_chip(ts_arena *arena, ts_slice *slice, ts_error *err)
{
    const ts_node *changes = ts_node_get(slice->document, "chip");
    const ts_node *pods = ts_node_get(slice->document, "pods");
    const ts_node *name = ts_node_get(changes, "name");
    if (pods && !name) {
        ts_hierarchy hierarchy;
        TS_TRY(ts_hierarchy_read(arena, pods, &hierarchy, err));
        name = hierarchy.chip_name;
    } else {
        TS_TRY(ts_read_required(slice->document, "chip", "a topology with no base", &changes, err));
        TS_TRY(ts_read_required(changes, "name", "chip", &name, err));
        changes = ts_node_with(arena, changes, "name", NULL);
    }
    return ts_chip_load(arena, name, changes, &slice->chip, err);
}

static ts_status read_router(const ts_node *router, ts_slice *slice, ts_error *err)
{
    const ts_node *value;
    int64_t channels = 0;
    double buffer_kb = 0;
    if (!router)
        return TS_OK;
    TS_TRY(ts_read_required(router, "virtual_channels", "router", &value, err));
    TS_TRY(ts_read_integer(value, "router.virtual_channels", 1, 8, &channels, err));
    TS_TRY(ts_read_required(router, "buffer_kb", "router", &value, err));
    TS_TRY(ts_read_number(value, "router.buffer_kb", 1, 1e9, &buffer_kb, err));
    slice->router = (ts_router){(int32_t)channels, (int64_t)(1024 * buffer_kb)};
    return TS_OK;
}

static ts_status read_protocol(ts_slice *slice, ts_error *err)
{
    const ts_node *params = ts_figure_node(slice->document, "interconnect.comm_params");
    const double message_us =
        ts_figure(params, "memory_read_latency_us") + ts_figure(params, "noc_latency_us") +
        ts_figure(params, "die_to_die_latency_us") + ts_figure(params, "memory_write_latency_us");
    slice->comm_params = params;
    slice->message_latency_ps = llround(TS_PS_PER_US * message_us);
    slice->sync_latency_ps = llround(TS_PS_PER_US * ts_figure(params, "sync_latency_us"));
    TS_TRY(ts_read_bool(ts_node_get(params, "enable_compute_comm_overlap"),
                        "enable_compute_comm_overlap", &slice->overlap, err));
    return read_router(ts_figure_node(slice->document, "interconnect.router"), slice, err);
}

ts_status ts_slice_load(ts_arena *arena, const ts_node *topology, const ts_slice **slice,
                        ts_error *err)
{
    ts_slice *loaded = TS_NEW(arena, ts_slice);
    TS_TRY(ts_topology_expand(arena, topology, &loaded->document, err));
    TS_TRY(ts_figures_check(arena, loaded->document, "a topology", RULES, err));
    TS_TRY(ts_jax_orders_check(arena, loaded->document, err));
    TS_TRY(ts_layout_read(arena, loaded->document, loaded, err));
    TS_TRY(read_chip(arena, loaded, err));
    TS_TRY(read_protocol(loaded, err));
    ts_slice_wire(arena, loaded);

    const ts_node *name = ts_node_get(loaded->document, "name");
    loaded->name = name ? name->text
                        : ts_format(arena, "%s:%s", loaded->chip->name,
                                    ts_sides_text(arena, loaded->shape, loaded->axis_count));
    loaded->pristine = loaded;
    *slice = loaded;
    return TS_OK;
}
