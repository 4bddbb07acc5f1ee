/* Finds the box that a group forms on the slice's axes, or in its boards, racks and pods. */
#include "collective/geometry.h"
#include <stdlib.h>

/** A device's coordinates, the one with the fastest links first. */
typedef struct ts_place {
    int32_t along[TS_PLACE_AXES];
} ts_place;

/** Core, x, y, z and slice. */
static const ts_place *torus_places(ts_arena *arena, const ts_machine *machine)
{
    const ts_slice *slice = machine->slice;
    ts_place *places = TS_NEW_ARRAY(arena, ts_place, machine->device_count);
    for (int32_t position = 0; position < machine->device_count; position++) {
        const int32_t chip = ts_machine_chip(machine, position);
        int32_t *along = places[position].along;
        along[0] = machine->device_at[position] % machine->devices_per_chip;
        ts_chip_coordinates(slice, chip, along + 1);
        along[TS_PLACE_AXES - 1] = chip / (slice->chip_count / slice->slice_count);
    }
    return places;
}

/** Numbers the things at one tier within the enclosure that holds them, by their first chips. */
static void number_within(ts_arena *arena, const ts_slice *slice, ts_tier tier, ts_place *of_chip)
{
    int32_t *number_of = TS_NEW_ARRAY(arena, int32_t, slice->chip_count); /* Plus 1. */
    int32_t *held_by = TS_NEW_ARRAY(arena, int32_t, slice->chip_count);
    for (int32_t chip = 0; chip < slice->chip_count; chip++) {
        const int32_t thing =
            tier == TS_TIER_C2C ? chip : ts_chip_enclosure(slice, chip, (ts_tier)(tier - 1));
        if (number_of[thing] == 0)
            number_of[thing] =
                ++held_by[tier == TS_TIER_P2P ? 0 : ts_chip_enclosure(slice, chip, tier)];
        of_chip[chip].along[tier] = number_of[thing] - 1;
    }
    ts_free(number_of);
    ts_free(held_by);
}

static const ts_place *tier_places(ts_arena *arena, const ts_machine *machine)
{
    ts_place *of_chip = TS_NEW_ARRAY(arena, ts_place, machine->slice->chip_count);
    for (int tier = TS_TIER_C2C; tier < TS_TIER_COUNT; tier++)
        number_within(arena, machine->slice, (ts_tier)tier, of_chip);
    ts_place *places = TS_NEW_ARRAY(arena, ts_place, machine->device_count);
    for (int32_t position = 0; position < machine->device_count; position++) {
        places[position] = of_chip[ts_machine_chip(machine, position)];
        places[position].along[0] = machine->device_at[position] % machine->devices_per_chip;
    }
    ts_free(of_chip);
    return places;
}

static int compare_keys(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/** The members of the first group that differ from its first only along `axis`, in their order
 *  along it. */
static ts_dimension members_along(ts_arena *arena, const ts_groups *groups, const ts_place *places,
                                  int axis)
{
    TS_LIST(int64_t) keys = {0};
    const ts_place *first = &places[groups->positions[0]];
    TS_PUSH(arena, keys) = (int64_t)first->along[axis] << 32;
    for (int32_t member = 1; member < groups->size; member++) {
        const ts_place *place = &places[groups->positions[member]];
        bool in_line = true;
        for (int other = 0; other < TS_PLACE_AXES; other++)
            in_line &= other == axis || place->along[other] == first->along[other];
        if (in_line)
            TS_PUSH(arena, keys) = (int64_t)place->along[axis] << 32 | member;
    }
    qsort(keys.items, (size_t)keys.count, sizeof *keys.items, compare_keys);
    int32_t *offsets = TS_NEW_ARRAY(arena, int32_t, keys.count);
    for (int32_t c = 0; c < keys.count; c++)
        offsets[c] = (int32_t)(keys.items[c] & INT32_MAX);
    ts_free(keys.items);
    return (ts_dimension){.size = keys.count, .offsets = offsets};
}

/** Whether, in every group, the place along `axis` depends on this dimension alone; on none if it
 *  is -1. */
static bool follows(const ts_geometry *geometry, int dimension, const ts_groups *groups,
                    const ts_place *places, int axis)
{
    for (int32_t member = 0; member < groups->size; member++) {
        const int32_t offset = ts_geometry_offset(geometry, dimension, member);
        for (int32_t first = 0; first < groups->count * groups->size; first += groups->size)
            if (places[groups->positions[first + member]].along[axis] !=
                places[groups->positions[first + offset]].along[axis])
                return false;
    }
    return true;
}

static ts_geometry *find_box(ts_catalog *catalog, const ts_groups *groups, const ts_place *places,
                             bool on_torus)
{
    ts_dimension dimensions[TS_PLACE_AXES];
    for (int axis = 0; axis < TS_PLACE_AXES; axis++) {
        dimensions[axis] = members_along(catalog->arena, groups, places, axis);
        dimensions[axis].rotates = on_torus && axis >= 1 && axis <= TS_TORUS_AXES;
    }
    ts_geometry *geometry = ts_geometry_create(catalog, groups, dimensions, TS_PLACE_AXES);
    if (!geometry || geometry->size != groups->size)
        return NULL;
    int next = 0;
    for (int axis = 0; axis < TS_PLACE_AXES; axis++)
        if (!follows(geometry, dimensions[axis].size > 1 ? next++ : -1, groups, places, axis))
            return NULL;
    geometry->physical = true;
    return geometry;
}

ts_geometry *ts_geometry_tiers(ts_catalog *catalog, const ts_groups *groups)
{
    if (!catalog->tier_places)
        catalog->tier_places = tier_places(catalog->arena, &catalog->pristine);
    return find_box(catalog, groups, catalog->tier_places, false);
}

static ts_geometry *logical_box(ts_catalog *catalog, const ts_groups *groups)
{
    ts_dimension dimensions[TS_MAX_MESH_AXES];
    if (!groups->along_axes) {
        dimensions[0] = ts_dimension_strided(catalog->arena, groups->size, 1);
        return ts_geometry_create(catalog, groups, dimensions, 1);
    }
    int32_t stride = groups->size;
    for (int i = 0; i < groups->axes.count; i++) {
        const int32_t size = catalog->machine->mesh.sizes[groups->axes.axis[i]];
        stride /= size;
        dimensions[i] = ts_dimension_strided(catalog->arena, size, stride);
    }
    return ts_geometry_create(catalog, groups, dimensions, groups->axes.count);
}

ts_geometry *ts_geometry_axes(ts_catalog *catalog, const ts_groups *groups)
{
    const ts_wiring wiring = catalog->pristine.slice->wiring;
    const bool on_torus = wiring == TS_WIRING_TORUS || wiring == TS_WIRING_TWISTED;
    if (on_torus && !catalog->torus_places)
        catalog->torus_places = torus_places(catalog->arena, &catalog->pristine);
    ts_geometry *box = on_torus ? find_box(catalog, groups, catalog->torus_places, true)
                                : ts_geometry_tiers(catalog, groups);
    return box ? box : logical_box(catalog, groups);
}
