/* The groups of positions that take part in a collective, each set made once. */
#include "collective/catalog.h"
#include <string.h>

/** Every position, with `axes` varying fastest and the other axes in mesh order. */
static int32_t *positions_along(ts_arena *arena, const ts_mesh *mesh, const ts_axes *axes)
{
    const uint32_t all = (UINT32_C(1) << mesh->axis_count) - 1;
    ts_axes order = ts_axes_from_mask(all & ~ts_axes_mask(axes));
    for (int i = 0; i < axes->count; i++)
        ts_axes_append(&order, axes->axis[i]);

    int32_t *positions = TS_NEW_ARRAY(arena, int32_t, ts_mesh_size(mesh));
    int32_t filled = 1;
    for (int i = order.count - 1; i >= 0; i--) {
        const int32_t stride = ts_mesh_stride(mesh, order.axis[i]);
        const int32_t end = filled * mesh->sizes[order.axis[i]];
        for (int32_t slot = filled; slot < end; slot++)
            positions[slot] = positions[slot - filled] + stride;
        filled = end;
    }
    return positions;
}

static int32_t *empty_slots(ts_arena *arena, int32_t device_count)
{
    int32_t *slot_of = TS_NEW_ARRAY(arena, int32_t, device_count);
    return memset(slot_of, -1, (size_t)device_count * sizeof *slot_of);
}

const ts_groups *ts_groups_along(ts_catalog *catalog, const ts_axes *axes)
{
    const ts_machine *machine = catalog->machine;
    ts_axes varying = {0};
    for (int i = 0; i < axes->count; i++)
        if (machine->mesh.sizes[axes->axis[i]] > 1)
            ts_axes_append(&varying, axes->axis[i]);
    const void *known;
    if (ts_memo_find(&catalog->groups_by_axes, &varying, sizeof varying, &known))
        return known;

    const int32_t *positions = positions_along(catalog->arena, &machine->mesh, &varying);
    int32_t *slot_of = empty_slots(catalog->arena, machine->device_count);
    for (int32_t slot = 0; slot < machine->device_count; slot++)
        slot_of[positions[slot]] = slot;
    const int32_t size = ts_axes_size(&machine->mesh, &varying);
    ts_groups *groups = TS_NEW(catalog->arena, ts_groups);
    *groups = (ts_groups){machine->device_count / size, size, positions, slot_of, varying, true};
    ts_memo_add(&catalog->groups_by_axes, &varying, sizeof varying, groups);
    return groups;
}

/** The axes that change inside a group, those that change later in it coming first. */
static ts_axes varying_axes(const ts_mesh *mesh, const ts_groups *groups)
{
    ts_axes minor_first = {0};
    for (int32_t slot = 0; slot < groups->count * groups->size; slot++) {
        const int32_t first = groups->positions[slot - slot % groups->size];
        const uint32_t seen = ts_axes_mask(&minor_first);
        for (int axis = mesh->axis_count - 1; axis >= 0; axis--)
            if (!(seen >> axis & 1) && ts_mesh_coordinate(mesh, groups->positions[slot], axis) !=
                                           ts_mesh_coordinate(mesh, first, axis))
                ts_axes_append(&minor_first, axis);
    }
    ts_axes axes = {0};
    for (int i = minor_first.count - 1; i >= 0; i--)
        ts_axes_append(&axes, minor_first.axis[i]);
    return axes;
}

/** Whether they hold the same groups, in whatever order. */
static bool same_groups(const ts_groups *listed, const ts_groups *along)
{
    if (listed->size != along->size || listed->count != along->count)
        return false;
    for (int32_t slot = 0; slot < listed->count * listed->size; slot++) {
        const int32_t member = slot % listed->size;
        const int32_t first = along->slot_of[listed->positions[slot - member]];
        if (first % along->size != 0 || along->slot_of[listed->positions[slot]] != first + member)
            return false;
    }
    return true;
}

static ts_status index_positions(const ts_groups *groups, int32_t device_count, int32_t *slot_of,
                                 ts_where where, ts_error *err)
{
    for (int64_t slot = 0; slot < (int64_t)groups->count * groups->size; slot++) {
        const int32_t position = groups->positions[slot];
        if (position < 0 || position >= device_count)
            return ts_bad_input(err, where, "a group names device %d; use 0 to %d", position,
                                device_count - 1);
        if (slot_of[position] >= 0)
            return ts_bad_input(err, where, "the groups name device %d twice; list it only once",
                                position);
        slot_of[position] = (int32_t)slot;
    }
    return TS_OK;
}

/** The size, then the groups in the order of their first members, so that equal groups match. */
static int32_t *canonical_key(ts_arena *arena, const ts_groups *groups, int32_t device_count)
{
    int32_t *key = TS_NEW_ARRAY(arena, int32_t, 1 + groups->count * groups->size);
    int32_t *next = key + 1;
    key[0] = groups->size;
    for (int32_t position = 0; position < device_count; position++) {
        const int32_t slot = groups->slot_of[position];
        if (slot >= 0 && slot % groups->size == 0) {
            memcpy(next, groups->positions + slot, (size_t)groups->size * sizeof *key);
            next += groups->size;
        }
    }
    return key;
}

ts_status ts_groups_listed(ts_catalog *catalog, const int32_t *positions, int32_t count,
                           int32_t size, ts_where where, const ts_groups **groups, ts_error *err)
{
    if (count < 1 || size < 1)
        return ts_bad_input(err, where, "a collective has no members; list at least one device");
    const ts_machine *machine = catalog->machine;
    int32_t *slot_of = empty_slots(catalog->arena, machine->device_count);
    ts_groups listed = {.count = count, .size = size, .positions = positions, .slot_of = slot_of};
    TS_TRY(index_positions(&listed, machine->device_count, slot_of, where, err));

    int32_t *key = canonical_key(catalog->arena, &listed, machine->device_count);
    const size_t key_bytes = (size_t)(1 + count * size) * sizeof *key;
    const void *known;
    if (ts_memo_find(&catalog->groups_by_positions, key, key_bytes, &known)) {
        ts_free(key);
        ts_free(slot_of);
        *groups = known;
        return TS_OK;
    }
    listed.positions = key + 1;
    for (int32_t slot = 0; slot < count * size; slot++)
        slot_of[listed.positions[slot]] = slot;
    listed.axes = varying_axes(&machine->mesh, &listed);
    const ts_groups *along = ts_groups_along(catalog, &listed.axes);
    *groups = same_groups(&listed, along) ? along
                                          : ts_duplicate(catalog->arena, &listed, 1, sizeof listed);
    ts_memo_add(&catalog->groups_by_positions, key, key_bytes, *groups);
    return TS_OK;
}
