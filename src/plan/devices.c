#include "plan/devices.h"
#include "base/numbers.h"
#include "base/text.h"
#include <stdlib.h>
#include <string.h>

/* What a key of `only` counts: a mesh axis, or one of these. */
enum {
    BY_POSITION = -1,
    BY_CHIP = -2,
    BY_HOST = -3,
};

static bool is_keyword(const ts_planner *planner, const ts_node *key, const char *word)
{
    return strcmp(key->text, word) == 0 && ts_mesh_find_axis(planner->mesh, word) < 0;
}

static int32_t number_by(const ts_machine *machine, int counted, int32_t position)
{
    if (counted >= 0)
        return ts_mesh_coordinate(&machine->mesh, position, counted);
    const int32_t chip = ts_machine_chip(machine, position);
    return counted == BY_POSITION ? position
           : counted == BY_CHIP   ? chip
                                  : ts_chip_host(machine->slice, chip);
}

/* A number, a range such as 0-2, or a chip's coordinates. */
static ts_status read_range(ts_planner *planner, const ts_node *node, int counted, int32_t count,
                            int64_t range[2], ts_error *err)
{
    const char *dash =
        node->kind == TS_NODE_SCALAR && node->text[0] ? strchr(node->text + 1, '-') : NULL;
    if (dash && dash[-1] != ' ') {
        const char *ends[] = {ts_substring(planner->arena, node->text, (size_t)(dash - node->text)),
                              dash + 1};
        for (int end = 0; end < 2; end++)
            TS_TRY(ts_read_size(planner, ts_node_scalar(planner->arena, ends[end], node->where),
                                "an end of the range", end ? range[0] : 0, count - 1, &range[end],
                                err));
        return TS_OK;
    }
    int32_t chip = 0;
    if (counted == BY_CHIP)
        TS_TRY(ts_read_chip(planner->job->slice, node, &chip, err));
    range[0] = chip;
    if (counted != BY_CHIP)
        TS_TRY(ts_read_size(planner, node, "a number in `only`", 0, count - 1, &range[0], err));
    range[1] = range[0];
    return TS_OK;
}

static ts_status narrow_by(ts_planner *planner, int counted, const ts_node *numbers, bool *mask,
                           ts_error *err)
{
    const ts_machine *machine = planner->program->machine;
    int32_t count = 0;
    for (int32_t position = 0; position < machine->device_count; position++)
        count = (int32_t)ts_max(count, number_by(machine, counted, position) + 1);
    bool *picked = TS_NEW_ARRAY(planner->arena, bool, count);
    numbers = ts_read_list(planner->arena, numbers);
    for (int32_t i = 0; i < numbers->count; i++) {
        int64_t range[2] = {0};
        TS_TRY(read_range(planner, numbers->items[i], counted, count, range, err));
        memset(picked + range[0], true, (size_t)(range[1] - range[0] + 1));
    }
    for (int32_t position = 0; position < machine->device_count; position++)
        mask[position] = mask[position] && picked[number_by(machine, counted, position)];
    return TS_OK;
}

static bool *copy_mask(const ts_planner *planner, const bool *mask)
{
    const int32_t count = planner->program->machine->device_count;
    bool *copy = TS_NEW_ARRAY(planner->arena, bool, count);
    for (int32_t position = 0; position < count; position++)
        copy[position] = !mask || mask[position];
    return copy;
}

static ts_status narrow(ts_planner *planner, const ts_node *only, bool *mask, ts_error *err)
{
    if (only->kind != TS_NODE_MAP)
        return ts_bad_input(err, only->where,
                            "`only` must be a mapping such as {%s: [0, 1]}, not %s",
                            planner->mesh->names[0], ts_node_label(only).text);
    for (int32_t i = 0; i < only->count; i++) {
        const ts_node *key = only->keys[i];
        if (is_keyword(planner, key, "not")) {
            bool *excluded = copy_mask(planner, NULL);
            TS_TRY(narrow(planner, only->items[i], excluded, err));
            for (int32_t at = 0; at < planner->program->machine->device_count; at++)
                mask[at] = mask[at] && !excluded[at];
            continue;
        }
        int counted = is_keyword(planner, key, "position") ? BY_POSITION
                      : is_keyword(planner, key, "chip")   ? BY_CHIP
                      : is_keyword(planner, key, "host")   ? BY_HOST
                                                           : 0;
        if (counted == 0)
            TS_TRY(ts_read_mesh_axis(planner->arena, key, planner->mesh, &counted, err));
        TS_TRY(narrow_by(planner, counted, only->items[i], mask, err));
    }
    return TS_OK;
}

ts_status ts_step_restrict(ts_planner *planner, ts_error *err)
{
    const ts_node *only = ts_step_key(planner, "only");
    const void *key[] = {only, planner->at.only}, *known;
    if (ts_node_is_null(only))
        return TS_OK;
    if (!ts_memo_find(&planner->masks, key, sizeof key, &known)) {
        bool *mask = copy_mask(planner, planner->at.only);
        TS_TRY(narrow(planner, only, mask, err));
        known = memchr(mask, false, (size_t)planner->program->machine->device_count) ? mask : NULL;
        ts_memo_add(&planner->masks, key, sizeof key, known);
    }
    planner->at.only = known;
    return TS_OK;
}

typedef enum move_kind {
    MOVE_ROUND,
    MOVE_ALONG,
    MOVE_TO,
} move_kind;

static ts_status move_peers(ts_planner *planner, const ts_node *moves, move_kind kind,
                            int32_t *peers, ts_error *err)
{
    if (moves->kind != TS_NODE_MAP)
        return ts_bad_input(err, moves->where, "a peer must be a mapping such as {%s: 1}, not %s",
                            planner->mesh->names[0], ts_node_label(moves).text);
    for (int32_t i = 0; i < moves->count; i++) {
        ts_axes axes = {0};
        TS_TRY(ts_read_ruled_axes(planner, moves->keys[i], &axes, err));
        const int32_t size = ts_axes_size(planner->mesh, &axes);
        int64_t amount = 0;
        TS_TRY(ts_read_size(planner, moves->items[i],
                            kind == MOVE_TO ? "a coordinate" : "an offset",
                            kind == MOVE_TO ? 0 : -INT32_MAX,
                            kind == MOVE_TO ? size - 1 : INT32_MAX, &amount, err));
        for (int32_t at = 0; at < planner->program->machine->device_count; at++) {
            if (peers[at] < 0)
                continue;
            const int64_t index =
                amount + (kind == MOVE_TO ? 0 : ts_axes_index(planner->mesh, &axes, peers[at]));
            peers[at] = kind == MOVE_ALONG && (index < 0 || index >= size)
                            ? -1
                            : ts_axes_move(planner->mesh, &axes, peers[at], ts_wrap(index, size));
        }
    }
    return TS_OK;
}

static ts_status fill_peers(ts_planner *planner, const ts_node *node, bool wrap, int32_t *peers,
                            ts_error *err)
{
    const ts_machine *machine = planner->program->machine;
    const ts_node *key = node->kind == TS_NODE_MAP && node->count == 1 ? node->keys[0] : NULL;
    int64_t fixed = 0;
    if (key && is_keyword(planner, key, "at"))
        return move_peers(planner, node->items[0], MOVE_TO, peers, err);
    if (key && is_keyword(planner, key, "chip")) {
        int32_t chip;
        TS_TRY(ts_read_chip(machine->slice, node->items[0], &chip, err));
        fixed = machine->position_of[(int64_t)chip * machine->devices_per_chip];
    } else if (key && is_keyword(planner, key, "position")) {
        TS_TRY(ts_read_size(planner, node->items[0], "a position", 0, machine->device_count - 1,
                            &fixed, err));
    } else {
        return move_peers(planner, node, wrap ? MOVE_ROUND : MOVE_ALONG, peers, err);
    }
    for (int32_t at = 0; at < machine->device_count; at++)
        peers[at] = (int32_t)fixed;
    return TS_OK;
}

ts_status ts_read_peers(ts_planner *planner, const ts_node *node, bool wrap,
                        const int32_t **peer_of, ts_error *err)
{
    const uintptr_t key[] = {(uintptr_t)node, wrap};
    const void *known;
    if (!ts_memo_find(&planner->peers, key, sizeof key, &known)) {
        const int32_t count = planner->program->machine->device_count;
        int32_t *peers = TS_NEW_ARRAY(planner->arena, int32_t, count);
        for (int32_t at = 0; at < count; at++)
            peers[at] = at;
        if (node)
            TS_TRY(fill_peers(planner, node, wrap, peers, err));
        ts_memo_add(&planner->peers, key, sizeof key, known = peers);
    }
    *peer_of = known;
    return TS_OK;
}
