/* Chips by number, by coordinates and by what encloses them. */
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "hardware/slice.h"
#include <stdio.h>

void ts_chip_coordinates(const ts_slice *slice, int32_t chip, int32_t coordinates[TS_TORUS_AXES])
{
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        coordinates[axis] = chip % slice->shape[axis];
        chip /= slice->shape[axis];
    }
}

int32_t ts_chip_at(const ts_slice *slice, int32_t slice_index,
                   const int32_t coordinates[TS_TORUS_AXES])
{
    int32_t chip = slice_index;
    for (int axis = TS_TORUS_AXES - 1; axis >= 0; axis--)
        chip = chip * slice->shape[axis] + coordinates[axis];
    return chip;
}

static int32_t block_number(const ts_slice *slice, int32_t chip, const int32_t block[TS_TORUS_AXES])
{
    int32_t at[TS_TORUS_AXES];
    ts_chip_coordinates(slice, chip, at);
    int32_t number = chip / ts_chips_per_slice(slice);
    for (int axis = TS_TORUS_AXES - 1; axis >= 0; axis--)
        number = number * ((slice->shape[axis] - 1) / block[axis] + 1) + at[axis] / block[axis];
    return number;
}

int32_t ts_chip_host(const ts_slice *slice, int32_t chip)
{
    return block_number(slice, chip, slice->blocks.host);
}

int32_t ts_chip_enclosure(const ts_slice *slice, int32_t chip, ts_tier tier)
{
    return block_number(slice, chip, slice->blocks.of_tier[tier]);
}

ts_tier ts_tier_between(const ts_slice *slice, int32_t a, int32_t b)
{
    ts_tier tier = TS_TIER_C2C;
    while (tier < TS_TIER_P2P &&
           ts_chip_enclosure(slice, a, tier) != ts_chip_enclosure(slice, b, tier))
        tier++;
    return tier;
}

char *ts_sides_text(ts_arena *arena, const int32_t *sides, int count)
{
    ts_text text = ts_text_in(arena);
    for (int axis = 0; axis < count; axis++)
        ts_append(&text, "%s%d", axis ? "x" : "", sides[axis]);
    return text.chars;
}

ts_label ts_chip_label(const ts_slice *slice, int32_t chip)
{
    int32_t at[TS_TORUS_AXES + 1];
    ts_chip_coordinates(slice, chip, at);
    at[slice->axis_count] = chip / ts_chips_per_slice(slice);
    ts_label label;
    size_t length = 0;
    for (int i = 0; i < slice->axis_count + (slice->slice_count > 1); i++)
        length += (size_t)snprintf(label.text + length, sizeof label.text - length, "%s%d",
                                   i ? "," : "", at[i]);
    return label;
}

static ts_status read_coordinates(const ts_slice *slice, const ts_node *list, int32_t *chip,
                                  ts_error *err)
{
    static const char *const names[] = {"a chip's x", "a chip's y", "a chip's z"};
    const bool several = slice->slice_count > 1;
    const int axes =
        several && slice->axis_count < TS_TORUS_AXES ? slice->axis_count : TS_TORUS_AXES;
    int32_t at[TS_TORUS_AXES] = {0};
    int64_t value = 0;
    if (list->count < slice->axis_count || list->count > axes + several)
        return ts_bad_input(err, list->where, "a chip is a number, or coordinates such as %s",
                            ts_chip_label(slice, slice->chip_count - 1).text);
    for (int axis = 0; axis < axes && axis < list->count; axis++) {
        TS_TRY(ts_read_integer(list->items[axis], names[axis], 0, slice->shape[axis] - 1, &value,
                               err));
        at[axis] = (int32_t)value;
    }
    value = 0;
    TS_TRY(ts_read_integer(list->count > axes ? list->items[axes] : NULL, "a chip's slice", 0,
                           slice->slice_count - 1, &value, err));
    *chip = ts_chip_at(slice, (int32_t)value, at);
    return TS_OK;
}

ts_status ts_read_chip(const ts_slice *slice, const ts_node *node, int32_t *chip, ts_error *err)
{
    if (!node)
        return TS_OK;
    if (ts_node_is_number(node)) {
        int64_t number = 0;
        TS_TRY(ts_read_integer(node, "a chip's number", 0, slice->chip_count - 1, &number, err));
        *chip = (int32_t)number;
        return TS_OK;
    }
    ts_arena *scratch = ts_arena_create(NULL);
    if (!scratch)
        ts_out_of_memory();
    const ts_status status = read_coordinates(slice, ts_read_sides(scratch, node), chip, err);
    ts_arena_destroy(scratch);
    return status;
}
