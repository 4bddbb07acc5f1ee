/* The geometry of a slice, from its `torus`, `pods`, `boardfly` or `servers` section. */
#include "base/numbers.h"
#include "base/text.h"
#include "hardware/document.h"
#include "hardware/figures.h"
#include <string.h>

enum {
    MOST_IN_A_CLIQUE = 64,
    MOST_IN_A_GROUP = 256,
    MOST_BOARDFLY_CHIPS = 8192,
};

static ts_status read_wrap_rule(ts_arena *arena, const ts_node *rule, ts_slice *slice,
                                ts_error *err)
{
    static const ts_figure_rule rules[] = {
        {"side", TS_FIGURE_COUNT, true}, {"all_multiples_of", TS_FIGURE_COUNT, true}, {0}};
    TS_TRY(ts_figures_check(arena, rule, "torus.wrap", rules, err));
    const int32_t multiple = ts_figure_count(rule, "all_multiples_of");
    bool all = multiple > 0;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        all = all && slice->shape[axis] % multiple == 0;
    for (int axis = 0; axis < slice->axis_count; axis++)
        slice->wrap[axis] = all || slice->shape[axis] == ts_figure_count(rule, "side");
    return TS_OK;
}

static ts_status read_wrap(ts_arena *arena, const ts_node *node, ts_slice *slice, ts_error *err)
{
    if (node && node->kind == TS_NODE_MAP)
        return read_wrap_rule(arena, node, slice, err);
    const bool listed = node && node->kind == TS_NODE_LIST;
    if (listed && node->count != slice->axis_count)
        return ts_bad_input(err, node->where, "torus.wrap has %d entries, but the shape %s has %d",
                            node->count, ts_sides_text(arena, slice->shape, slice->axis_count),
                            slice->axis_count);
    for (int axis = 0; axis < slice->axis_count; axis++) {
        slice->wrap[axis] = true;
        TS_TRY(
            ts_read_bool(listed ? node->items[axis] : node, "torus.wrap", &slice->wrap[axis], err));
    }
    return TS_OK;
}

static ts_status read_twist(ts_arena *arena, const ts_node *node, ts_slice *slice, ts_error *err)
{
    bool twisted = false;
    TS_TRY(ts_read_bool(node, "torus.twisted", &twisted, err));
    if (!twisted)
        return TS_OK;
    int64_t shortest = TS_MAX_CHIPS, longest = 0;
    for (int axis = 0; axis < slice->axis_count; axis++) {
        shortest = ts_min(shortest, slice->shape[axis]);
        longest = ts_max(longest, slice->shape[axis]);
    }
    bool fits = shortest > 1 && longest == 2 * shortest;
    for (int axis = 0; axis < slice->axis_count; axis++)
        fits = fits && slice->wrap[axis] && slice->shape[axis] % shortest == 0;
    if (!fits)
        return ts_bad_input(err, node->where,
                            "%s cannot be twisted: every axis must wrap, with sides of k and 2k "
                            "chips, as in 4x4x8 or 4x8x8",
                            ts_sides_text(arena, slice->shape, slice->axis_count));
    slice->wiring = TS_WIRING_TWISTED;
    return TS_OK;
}

/* A block that is not given is the one that holds it. */
static ts_status read_blocks(ts_arena *arena, const ts_node *torus, ts_slice *slice, ts_error *err)
{
    static const char *const keys[] = {NULL, "board", "rack", "pod"};
    ts_blocks *blocks = &slice->blocks;
    memcpy(blocks->of_tier[TS_TIER_P2P], slice->shape, sizeof slice->shape);
    for (int tier = TS_TIER_R2R; tier >= TS_TIER_C2C; tier--) {
        int32_t *block = blocks->of_tier[tier];
        const int32_t *outer = blocks->of_tier[tier + 1];
        const ts_node *node = ts_node_get(torus, keys[tier]);
        if (!block[0])
            memcpy(block, outer, sizeof slice->shape);
        TS_TRY(
            ts_read_box(arena, node, ts_format(arena, "torus.%s", keys[tier]), block, NULL, err));
        for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
            block[axis] = (int32_t)ts_min(block[axis], outer[axis]);
            if (tier < TS_TIER_R2R && outer[axis] < slice->shape[axis] &&
                outer[axis] % block[axis] != 0)
                return ts_bad_input(err, node ? node->where : torus->where,
                                    "a %s of %s is no whole number of %ss of %s", keys[tier + 1],
                                    ts_sides_text(arena, outer, slice->axis_count), keys[tier],
                                    ts_sides_text(arena, block, slice->axis_count));
        }
    }
    memcpy(blocks->host, blocks->of_tier[TS_TIER_C2C], sizeof blocks->host);
    return ts_read_box(arena, ts_node_get(torus, "host"), "torus.host", blocks->host, NULL, err);
}

static ts_status read_torus(ts_arena *arena, const ts_node *document, ts_slice *slice,
                            ts_error *err)
{
    const ts_node *torus = ts_node_get(document, "torus"), *pods = ts_node_get(document, "pods");
    const ts_node *shape = ts_node_get(torus, "shape");
    TS_TRY(ts_read_box(arena, shape, "torus.shape", slice->shape, &slice->axis_count, err));
    if (pods) {
        ts_hierarchy hierarchy;
        TS_TRY(ts_hierarchy_read(arena, pods, &hierarchy, err));
        TS_TRY(ts_hierarchy_lay_out(&hierarchy, (shape ? shape : pods)->where, slice, err));
    } else if (!shape) {
        return ts_bad_input(err, document->where, "a topology needs torus.shape, pods or a base");
    }
    TS_TRY(read_wrap(arena, ts_node_get(torus, "wrap"), slice, err));
    TS_TRY(read_twist(arena, ts_node_get(torus, "twisted"), slice, err));
    TS_TRY(read_blocks(arena, torus, slice, err));

    slice->cubes.in_pod = ts_figure_count(torus, "optical_cubes");
    const ts_node *failed = ts_read_list(arena, ts_node_get(torus, "failed_cubes"));
    for (int32_t i = 0; i < failed->count; i++)
        TS_TRY(ts_cube_fail(arena, failed->items[i], slice, err));
    return TS_OK;
}

static ts_status read_switch_ports(const ts_node *section, ts_slice *slice, ts_error *err)
{
    const ts_node *ports;
    int64_t count = 0;
    TS_TRY(ts_read_required(section, "switch_ports", "servers", &ports, err));
    TS_TRY(ts_read_integer(ports, "servers.switch_ports", ts_max(4, 2 * (int64_t)slice->shape[0]),
                           1024, &count, err));
    slice->switch_ports = (int32_t)count;
    return TS_OK;
}

/* Off the torus, x counts chips on a board or in a server, y those in a group, and z groups. */
static ts_status read_fabric(ts_arena *arena, const ts_node *document, ts_slice *slice,
                             ts_error *err)
{
    const char *key = ts_wiring_section(slice->wiring);
    const ts_node *section = ts_node_get(document, key), *shape;
    const int32_t *sides = slice->shape;
    TS_TRY(ts_read_required(section, "shape", key, &shape, err));
    TS_TRY(ts_read_box(arena, shape, ts_format(arena, "%s.shape", key), slice->shape,
                       &slice->axis_count, err));
    int32_t rack_side = sides[1];
    if (slice->wiring == TS_WIRING_SWITCHED) {
        if (sides[0] > MOST_IN_A_CLIQUE || sides[2] > 1)
            return ts_bad_input(err, shape->where,
                                "servers.shape is [chips in a server (at most %d), servers]",
                                MOST_IN_A_CLIQUE);
        TS_TRY(read_switch_ports(section, slice, err));
        rack_side = (int32_t)ts_min(sides[1], slice->switch_ports / 2 / sides[0]);
    } else if (ts_max(sides[0], ts_max(sides[1], sides[2])) > MOST_IN_A_CLIQUE ||
               sides[0] * sides[1] > MOST_IN_A_GROUP ||
               ts_chips_per_slice(slice) > MOST_BOARDFLY_CHIPS) {
        return ts_bad_input(err, shape->where,
                            "boardfly.shape is [chips on a board, boards in a group, groups], each "
                            "at most %d, with at most %d chips in a group and %d in all",
                            MOST_IN_A_CLIQUE, MOST_IN_A_GROUP, MOST_BOARDFLY_CHIPS);
    }
    slice->blocks = (ts_blocks){.of_tier = {{1, 1, 1},
                                            {sides[0], 1, 1},
                                            {sides[0], rack_side, 1},
                                            {sides[0], sides[1], sides[2]},
                                            {sides[0], sides[1], sides[2]}},
                                .host = {sides[0], 1, 1}};
    return TS_OK;
}

ts_status ts_layout_read(ts_arena *arena, const ts_node *document, ts_slice *slice, ts_error *err)
{
    const int kinds = (ts_node_get(document, "torus") || ts_node_get(document, "pods")) +
                      !!ts_node_get(document, "boardfly") + !!ts_node_get(document, "servers");
    if (kinds > 1)
        return ts_bad_input(err, document->where,
                            "a topology has only one of torus (or pods), boardfly and servers");
    slice->wiring = ts_document_wiring(document);
    slice->blocks = (ts_blocks){.of_tier = {{1, 1, 1}}};
    TS_TRY(slice->wiring == TS_WIRING_TORUS ? read_torus(arena, document, slice, err)
                                            : read_fabric(arena, document, slice, err));
    int64_t slices = 1;
    TS_TRY(ts_read_integer(ts_node_get(document, "slices"), "slices of this size", 1,
                           TS_MAX_CHIPS / ts_chips_per_slice(slice), &slices, err));
    slice->slice_count = (int32_t)slices;
    slice->chip_count = slice->slice_count * ts_chips_per_slice(slice);
    return TS_OK;
}
