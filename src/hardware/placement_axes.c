/* Placement by an explicit map of mesh axes to physical ones, such as {data: x, model: [y, z]}. */
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "hardware/assignment.h"

typedef struct mapping {
    const ts_grid *grid;
    unsigned dims_of[TS_MAX_MESH_AXES]; /* A bit for each dimension that the axis may use. */
    ts_assignment assignment;
} mapping;

static ts_status read_dims(ts_arena *arena, const ts_node *node, int axis, mapping *map,
                           ts_error *err)
{
    const ts_node *names = ts_read_list(arena, node);
    int8_t *order = map->assignment.shares[axis].order;
    int count = 0;
    for (int32_t i = 0; i < names->count; i++) {
        int dim = 0;
        TS_TRY(ts_read_choice(arena, names->items[i], "physical axis", ts_dim_names, TS_DIM_COUNT,
                              &dim, err));
        if (map->dims_of[axis] >> dim & 1)
            return ts_bad_input(err, names->items[i]->where, "physical axis %s is named twice",
                                ts_dim_names[dim]);
        map->dims_of[axis] |= 1U << dim;
        order[count++] = (int8_t)dim;
    }
    for (int dim = 0; dim < TS_DIM_COUNT; dim++)
        if (!(map->dims_of[axis] >> dim & 1))
            order[count++] = (int8_t)dim;
    return TS_OK;
}

/* Gives out `axis` and those before it. Where axes share a dimension, later ones lie closer. */
static bool solve(ts_arena *arena, const ts_mesh *mesh, int axis, int32_t *tries_left, mapping *map)
{
    if (axis < 0)
        return true;
    ts_grid allowed = *map->grid;
    for (int dim = 0; dim < TS_DIM_COUNT; dim++)
        if (!(map->dims_of[axis] >> dim & 1))
            allowed.sides[dim] = map->assignment.taken[dim];
    const ts_assignment before = map->assignment;
    const ts_split_list splits = ts_assignment_splits(arena, &allowed, &before, mesh->sizes[axis]);
    for (int32_t i = 0; i < splits.count && --*tries_left > 0; i++) {
        ts_assignment_give(&map->assignment, axis, splits.items[i].sizes);
        if (solve(arena, mesh, axis - 1, tries_left, map))
            return true;
        map->assignment = before;
    }
    return false;
}

static char *sizes_text(ts_arena *arena, const char *const *names, const int32_t *sizes, int count)
{
    ts_text text = ts_text_in(arena);
    for (int i = 0; i < count; i++)
        if (sizes[i] > 1)
            ts_append(&text, "%s%s=%d", text.length ? ", " : "", names[i], sizes[i]);
    return text.chars;
}

ts_status ts_mapped_devices(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                            const ts_node *map, int32_t **devices, ts_error *err)
{
    const ts_grid grid = ts_grid_of(slice, ts_mesh_size(mesh) / slice->chip_count);
    mapping read = {.grid = &grid, .assignment = ts_assignment_empty()};
    if (map->kind != TS_NODE_MAP)
        return ts_bad_input(err, map->where,
                            "axes must map mesh axes to physical ones, as in {%s: [x, y]}",
                            mesh->names[0]);
    for (int32_t i = 0; i < map->count; i++) {
        int axis = 0;
        TS_TRY(ts_read_mesh_axis(arena, map->keys[i], mesh, &axis, err));
        TS_TRY(read_dims(arena, map->items[i], axis, &read, err));
    }
    int32_t tries_left = 10000;
    if (!solve(arena, mesh, mesh->axis_count - 1, &tries_left, &read))
        return ts_bad_input(err, map->where,
                            "this map cannot make the mesh (%s) from the physical axes (%s); give "
                            "each mesh axis physical ones that multiply to its size, or let two "
                            "share one",
                            sizes_text(arena, mesh->names, mesh->sizes, mesh->axis_count),
                            sizes_text(arena, ts_dim_names, grid.sides, TS_DIM_COUNT));
    *devices = ts_assignment_devices(arena, &grid, mesh, &read.assignment, false);
    return TS_OK;
}
