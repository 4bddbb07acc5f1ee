/* Servers whose chips share a switch, on a fat tree with full bisection.
 *
 * Each chip has a port on its rack's leaf switch, and each leaf as many links up as down. The tree
 * above the leaves is one spine for each such link. A message climbs to the spine that matches its
 * target's place in the rack, so that no two targets share a link on the way down. */
#include "base/numbers.h"
#include "hardware/wiring.h"

/* One slice's nodes: servers, then leaves, then spines. */
typedef struct tree {
    int32_t server_chips, leaf_chips;
    int32_t servers, leaves, spines;
    int32_t first_chip, first_server, first_leaf, first_spine;
} tree;

static tree count_tree(const ts_slice *slice)
{
    const int32_t per_leaf = slice->blocks.of_tier[TS_TIER_B2B][1];
    tree made = {.server_chips = slice->shape[0], .servers = slice->shape[1]};
    made.leaf_chips = per_leaf * made.server_chips;
    made.leaves = made.servers > 1 ? (int32_t)ts_divide_up(made.servers, per_leaf) : 0;
    made.spines = made.leaves > 1 ? made.leaf_chips : 0;
    return made;
}

int32_t ts_servers_switch_count(const ts_slice *slice)
{
    const tree counted = count_tree(slice);
    return counted.servers + counted.leaves + counted.spines;
}

static tree tree_around(const ts_slice *slice, int32_t node)
{
    const int32_t switches = slice->routing->switches_per_slice;
    const int32_t index = node < slice->chip_count ? slice->routing->sites[node].slice
                                                   : (node - slice->chip_count) / switches;
    tree made = count_tree(slice);
    made.first_chip = index * ts_chips_per_slice(slice);
    made.first_server = slice->chip_count + index * switches;
    made.first_leaf = made.first_server + made.servers;
    made.first_spine = made.first_leaf + made.leaves;
    return made;
}

void ts_servers_wire_chip(ts_builder *builder, int32_t chip)
{
    const tree net = tree_around(builder->slice, chip);
    const int32_t place = chip - net.first_chip;
    ts_builder_link(builder, chip, net.first_server + place / net.server_chips, TS_TIER_C2C);
    if (net.leaves)
        ts_builder_link(builder, chip, net.first_leaf + place / net.leaf_chips, TS_TIER_B2B);
}

static void link_to_run(ts_builder *builder, int32_t node, int32_t first, int64_t count,
                        ts_tier tier)
{
    for (int32_t i = 0; i < count; i++)
        ts_builder_link(builder, node, first + i, tier);
}

void ts_servers_wire_switch(ts_builder *builder, int32_t node)
{
    const tree net = tree_around(builder->slice, node);
    if (node < net.first_leaf) {
        link_to_run(builder, node, net.first_chip + (node - net.first_server) * net.server_chips,
                    net.server_chips, TS_TIER_C2C);
    } else if (node < net.first_spine) {
        const int32_t first = (node - net.first_leaf) * net.leaf_chips;
        link_to_run(builder, node, net.first_spine, net.spines, TS_TIER_R2R);
        link_to_run(builder, node, net.first_chip + first,
                    ts_min(net.leaf_chips, ts_chips_per_slice(builder->slice) - first),
                    TS_TIER_B2B);
    } else {
        link_to_run(builder, node, net.first_leaf, net.leaves, TS_TIER_R2R);
    }
}

int32_t ts_servers_next(const ts_slice *slice, int32_t target, int32_t node)
{
    const tree net = tree_around(slice, node);
    const int32_t place = target - net.first_chip, first = slice->first_link[node];
    if (node < slice->chip_count)
        return first + (node / net.server_chips != target / net.server_chips);
    if (node < net.first_leaf)
        return first + place % net.server_chips;
    if (node >= net.first_spine)
        return first + place / net.leaf_chips;
    const bool below = place / net.leaf_chips == node - net.first_leaf;
    return first + (below ? net.spines : 0) + place % net.leaf_chips;
}
