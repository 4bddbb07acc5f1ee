/* The pod, rack, board and chip format, laid out as a torus that keeps each of them together. */
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "hardware/document.h"
#include <string.h>
#include <strings.h>

static const char *const LEVEL_KEYS[TS_TIER_COUNT] = {NULL, "chips", "boards", "racks", "pods"};

static ts_status read_chip_name(const ts_node *entry, ts_hierarchy *hierarchy, ts_error *err)
{
    const ts_node *name;
    const char *text = "";
    TS_TRY(ts_read_required(entry, "name", "an entry of chips", &name, err));
    TS_TRY(ts_read_text(name, "a chip's name", &text, err));
    if (hierarchy->chip_name && strcasecmp(hierarchy->chip_name->text, text) != 0)
        return ts_bad_input(err, name->where, "a topology has one kind of chip, not both %s and %s",
                            hierarchy->chip_name->text, text);
    hierarchy->chip_name = name;
    return TS_OK;
}

/* `budget` counts chips, and bounds the work that aliases could multiply. */
static ts_status read_level(ts_arena *arena, const ts_node *node, int level, int32_t *budget,
                            ts_hierarchy *hierarchy, ts_error *err)
{
    const char *inner_key = level == TS_TIER_C2C ? "preset_id" : LEVEL_KEYS[level - 1];
    const char *const keys[] = {"count", inner_key, "name", "id", NULL};
    const char *what = ts_format(arena, "an entry of %s", LEVEL_KEYS[level]);
    const ts_node *entries = ts_read_list(arena, node);
    int64_t total = 0;
    for (int32_t i = 0; i < entries->count; i++) {
        const ts_node *entry = entries->items[i], *value;
        int64_t count = 0;
        TS_TRY(ts_read_keys(arena, entry, what, keys, err));
        TS_TRY(ts_read_required(entry, "count", what, &value, err));
        TS_TRY(ts_read_integer(value, "count", 1, TS_MAX_CHIPS, &count, err));
        total += count;
        if (total > TS_MAX_CHIPS || (level == TS_TIER_C2C && --*budget < 0))
            return ts_bad_input(err, value->where, "a topology has at most %d chips", TS_MAX_CHIPS);
        if (level == TS_TIER_C2C) {
            TS_TRY(read_chip_name(entry, hierarchy, err));
            continue;
        }
        TS_TRY(ts_read_required(entry, inner_key, what, &value, err));
        TS_TRY(read_level(arena, value, level - 1, budget, hierarchy, err));
    }
    if (total == 0)
        return ts_bad_input(err, node->where, "%s needs an entry with a count", LEVEL_KEYS[level]);
    if (hierarchy->counts[level] && hierarchy->counts[level] != total)
        return ts_bad_input(err, node->where,
                            "this has %d %s where an earlier entry has %d; a torus needs all alike",
                            (int)total, LEVEL_KEYS[level], hierarchy->counts[level]);
    hierarchy->counts[level] = (int32_t)total;
    return TS_OK;
}

ts_status ts_hierarchy_read(ts_arena *arena, const ts_node *pods, ts_hierarchy *hierarchy,
                            ts_error *err)
{
    int32_t budget = TS_MAX_CHIPS;
    *hierarchy = (ts_hierarchy){0};
    return read_level(arena, pods, TS_TIER_P2P, &budget, hierarchy, err);
}

static int32_t largest_prime_factor(int32_t number)
{
    for (int32_t factor = 2; factor * factor <= number;)
        if (number % factor == 0)
            number /= factor;
        else
            factor++;
    return number;
}

/* The shortest side that can grow by a factor and still divide the shape, if there is one yet. */
static int side_to_grow(const ts_slice *slice, const int32_t block[TS_TORUS_AXES], int32_t factor)
{
    int shortest = 0;
    int32_t least = INT32_MAX;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        if (block[axis] < least &&
            (!slice->axis_count || slice->shape[axis] / block[axis] % factor == 0)) {
            shortest = axis;
            least = block[axis];
        }
    return shortest;
}

ts_status ts_hierarchy_lay_out(const ts_hierarchy *hierarchy, ts_where where, ts_slice *slice,
                               ts_error *err)
{
    int64_t chips = 1;
    for (int level = TS_TIER_C2C; level < TS_TIER_COUNT; level++)
        chips = ts_multiply_capped(chips, hierarchy->counts[level]);
    if (chips > TS_MAX_CHIPS)
        return ts_bad_input(err, where, "a topology has at most %d chips", TS_MAX_CHIPS);
    if (slice->axis_count && chips != ts_chips_per_slice(slice))
        return ts_bad_input(err, where, "pods lists %d chips, but torus.shape has %d", (int)chips,
                            ts_chips_per_slice(slice));

    int32_t block[TS_TORUS_AXES] = {1, 1, 1};
    for (int level = TS_TIER_C2C; level < TS_TIER_COUNT; level++) {
        for (int32_t left = hierarchy->counts[level]; left > 1;) {
            const int32_t factor = largest_prime_factor(left);
            block[side_to_grow(slice, block, factor)] *= factor;
            left /= factor;
        }
        memcpy(slice->blocks.of_tier[level], block, sizeof block);
    }
    memcpy(slice->shape, block, sizeof block);
    if (!slice->axis_count)
        slice->axis_count = 1 + (block[1] > 1) + (block[2] > 1);
    return TS_OK;
}
