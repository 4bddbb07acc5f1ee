/* A slice's parts, distances, peaks and figures as JSON. */
#include "report/topology.h"
#include "base/numbers.h"
#include "base/text.h"
#include "hardware/census.h"
#include "hardware/figures.h"

static int32_t enclosure_count(const ts_slice *slice, ts_tier tier)
{
    return ts_chip_enclosure(slice, slice->chip_count - 1, tier) + 1;
}

static void put_layout(const ts_slice *slice, json_t *report)
{
    static const char *const wirings[] = {"torus", "twisted_torus", "boardfly", "fat_tree"};
    ts_put_text(report, "name", slice->name);
    ts_put_text(report, "chip", slice->chip->name);
    ts_put_text(report, "wiring", wirings[slice->wiring]);
    ts_put_integer(report, "chips", slice->chip_count);
    ts_put_integer(report, "cores", (int64_t)slice->chip_count * slice->chip->cores);
    ts_put_integer(report, "devices", (int64_t)slice->chip_count * slice->chip->jax_devices);
    ts_put_integers(report, "shape", slice->shape, slice->axis_count);
    json_t *wrap = ts_put_array(report, "wrap");
    for (int axis = 0; axis < slice->axis_count; axis++)
        ts_put_flag(wrap, NULL, slice->wrap[axis]);
    ts_put_integer(report, "slices", slice->slice_count);
    ts_put_integer(report, "hosts", ts_chip_host(slice, slice->chip_count - 1) + 1);
    ts_put_integer(report, "boards", enclosure_count(slice, TS_TIER_C2C));
    ts_put_integer(report, "racks", enclosure_count(slice, TS_TIER_B2B));
    ts_put_integer(report, "pods", enclosure_count(slice, TS_TIER_R2R));
}

static void put_cubes(const ts_slice *slice, json_t *report)
{
    const int32_t count = enclosure_count(slice, TS_TIER_B2B) / slice->slice_count;
    json_t *cubes = ts_put_object(report, "cubes");
    ts_put_integer(cubes, "in_pod", slice->cubes.in_pod);
    json_t *used = ts_put_array(cubes, "used");
    for (int32_t rack = 0; rack < count; rack++)
        ts_put_integer(used, NULL, ts_cube_in_pod(slice, rack));
    ts_put_integers(cubes, "failed", slice->cubes.failed, slice->cubes.failed_count);
}

static void put_network(ts_arena *arena, const ts_slice *slice, json_t *report)
{
    const ts_census census = ts_census_take(arena, slice);
    ts_put_integer(report, "diameter", census.diameter);
    ts_put_number(report, "mean_hops", census.mean_hops);
    json_t *bisection = ts_put_object(report, "bisection");
    ts_put_integer(bisection, "links", census.bisection_links);
    ts_put_number(bisection, "gb_s", census.bisection_bytes_per_s / 1e9);

    json_t *tiers = ts_put_object(report, "tiers");
    int64_t copper = 0, optical = 0;
    for (int tier = 0; tier < TS_TIER_COUNT; tier++) {
        const ts_tier_census *counted = &census.tiers[tier];
        if (counted->links == 0)
            continue;
        json_t *row = ts_put_object(tiers, ts_tier_names[tier]);
        ts_put_integer(row, "links", counted->links);
        ts_put_text(row, "medium",
                    tier == TS_TIER_CORE ? "on chip" : (counted->optical ? "optical" : "copper"));
        ts_put_number(row, "gb_s", counted->bytes_per_s / 1e9);
        ts_put_us(row, "latency_us", counted->latency_ps);
        if (tier != TS_TIER_CORE)
            *(counted->optical ? &optical : &copper) += counted->links;
    }
    ts_put_integer(report, "copper_links", copper);
    ts_put_integer(report, "optical_links", optical);
    ts_put(report, "optical_switches",
           census.optical_switches < 0 ? json_null() : json_integer(census.optical_switches));
    ts_put_integer(report, "packet_switches", census.packet_switches);

    const ts_fat_tree tree = ts_fat_tree_for(slice);
    json_t *other = ts_put_object(report, "fat_tree");
    ts_put_integer(other, "switch_ports", tree.switch_ports);
    ts_put_integer(other, "levels", tree.levels);
    ts_put_integer(other, "switches", tree.switches);
    ts_put_integer(other, "links", tree.links);
    ts_put_integer(other, "diameter", 2 * (int64_t)tree.levels);
}

static void put_peaks(const ts_chip *chip, int32_t chips, json_t *parent)
{
    json_t *peaks = ts_put_object(parent, "peak_tflops");
    for (int dtype = TS_DTYPE_COUNT - 1; dtype >= 0; dtype--)
        if (chip->peak_ops_per_s[dtype] > 0)
            ts_put_number(peaks, ts_dtype_name((ts_dtype)dtype),
                          chips * chip->peak_ops_per_s[dtype] / 1e12);
    for (int format = 0; format < TS_OTHER_FORMATS; format++)
        if (chip->other_peak_ops_per_s[format] > 0)
            ts_put_number(peaks, ts_other_format_names[format],
                          chips * chip->other_peak_ops_per_s[format] / 1e12);
}

static void put_units(const ts_chip *chip, json_t *report)
{
    put_peaks(chip, 1, report);
    json_t *vector = ts_put_object(report, "vector_tflops");
    for (int dtype = TS_DTYPE_COUNT - 1; dtype >= 0; dtype--)
        if (chip->peak_ops_per_s[dtype] > 0 || dtype == TS_F32)
            ts_put_number(vector, ts_dtype_name((ts_dtype)dtype),
                          chip->vector_ops_per_s[dtype] / 1e12);
    json_t *mxu = ts_put_object(report, "mxu");
    ts_put_integer(mxu, "count", chip->mxu_count);
    ts_put_integer(mxu, "depth", chip->mxu_depth);
    ts_put_integer(mxu, "width", chip->mxu_width);
}

static void put_total(const ts_chip *chip, const char *name, int32_t chips, json_t *totals)
{
    json_t *total = ts_put_object(totals, name);
    ts_put_integer(total, "chips", chips);
    put_peaks(chip, chips, total);
    ts_put_integer(total, "hbm_bytes", ts_multiply_capped(chips, chip->hbm_bytes));
    ts_put_number(total, "hbm_gb_s", chips * chip->hbm_bytes_per_s / 1e9);
    ts_put_integer(total, "sram_bytes", ts_multiply_capped(chips, chip->installed_sram_bytes));
    ts_put_integer(total, "usable_sram_bytes", ts_multiply_capped(chips, chip->sram_bytes));
}

static void put_totals(const ts_slice *slice, json_t *report)
{
    static const char *const names[] = {"chip", "board", "rack", "pod"};
    json_t *totals = ts_put_object(report, "totals");
    const int32_t pod_chips = ts_figure_count(slice->document, "generation.pod_chips");
    for (int tier = 0; tier <= TS_TIER_R2R; tier++)
        put_total(slice->chip, names[tier],
                  tier == TS_TIER_R2R && pod_chips ? pod_chips
                                                   : ts_volume(slice->blocks.of_tier[tier]),
                  totals);
    put_total(slice->chip, "all", slice->chip_count, totals);
}

/* Keys are the paths that --set takes. */
static void put_figures(ts_arena *arena, const char *path, const ts_node *node, json_t *figures)
{
    bool flag;
    ts_error unused;
    if (node->kind == TS_NODE_MAP)
        for (int32_t i = 0; i < node->count; i++)
            put_figures(arena, ts_format(arena, "%s.%s", path, node->keys[i]->text), node->items[i],
                        figures);
    else if (ts_node_is_number(node))
        ts_put_number(figures, path, ts_figure(node, ""));
    else if (ts_read_bool(node, path, &flag, &unused) == TS_OK)
        ts_put_flag(figures, path, flag);
    else
        ts_put_text(figures, path, node->text);
}

static void put_path(const ts_slice *slice, int32_t from, int32_t to, json_t *path)
{
    const ts_route_summary route = ts_route_summarize(slice, from, to, TS_WAY_BALANCED);
    const ts_tier tier = ts_tier_between(slice, from, to);
    ts_put_integer(path, "from", from);
    ts_put_integer(path, "to", to);
    ts_put_integer(path, "hops", route.hops);
    ts_put_us(path, "latency_us", route.latency_ps);
    ts_put_us(path, "message_latency_us", route.hops ? slice->message_latency_ps : 0);
    ts_put_number(path, "gb_s", route.slowest_bytes_per_s / 1e9);
    ts_put_text(path, "tier", ts_tier_names[tier]);
    ts_put_integer(path, "level", tier);
    json_t *links = ts_put_array(path, "links"), *chips = ts_put_array(path, "chips");
    ts_put_integer(chips, NULL, from);
    for (int32_t node = from; node != to;) {
        const ts_link *link = &slice->links[ts_route_next(slice, from, to, TS_WAY_BALANCED, node)];
        json_t *hop = ts_put_object(links, NULL);
        node = link->to;
        if (node < slice->chip_count)
            ts_put_integer(chips, NULL, node);
        ts_put_text(hop, "to",
                    node < slice->chip_count ? ts_chip_label(slice, node).text : "switch");
        ts_put_text(hop, "tier", ts_tier_names[link->tier]);
        ts_put_flag(hop, "wraps", link->wraps);
        ts_put_us(hop, "latency_us", link->latency_ps);
    }
}

static void put_placement(const ts_machine *machine, json_t *placement)
{
    ts_put_text(placement, "name", machine->placement_name);
    ts_put_text(placement, "note", machine->placement_note);
    json_t *mesh = ts_put_object(placement, "mesh");
    for (int axis = 0; axis < machine->mesh.axis_count; axis++)
        ts_put_integer(mesh, machine->mesh.names[axis], machine->mesh.sizes[axis]);
    ts_put_integer(placement, "devices_per_chip", machine->devices_per_chip);
    ts_put_integers(placement, "devices", machine->device_at, machine->device_count);
}

void ts_report_topology(ts_arena *arena, const ts_topology_view *view, json_t *report)
{
    const ts_slice *slice = view->slice;
    put_layout(slice, report);
    if (slice->cubes.in_pod)
        put_cubes(slice, report);
    put_network(arena, slice, report);
    put_units(slice->chip, report);
    put_totals(slice, report);
    json_t *figures = ts_put_object(report, "figures");
    put_figures(arena, "chip", slice->chip->document, figures);
    put_figures(arena, "interconnect", ts_node_get(slice->document, "interconnect"), figures);
    if (view->has_path)
        put_path(slice, view->path[0], view->path[1], ts_put_object(report, "path"));
    if (view->machine)
        put_placement(view->machine, ts_put_object(report, "placement"));
    ts_draw_topology(arena, view, ts_put_array(report, "drawing"));
}
