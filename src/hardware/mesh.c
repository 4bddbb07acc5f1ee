/* A job's logical mesh, and lists of its axes. */
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "hardware/assignment.h"
#include <inttypes.h>

static ts_mesh own_axes(const ts_slice *slice)
{
    ts_mesh mesh = {.physical = true};
    const ts_grid grid = ts_grid_of(slice, 1);
    for (int dim = slice->slice_count > 1 ? TS_DIM_SLICE : TS_DIM_X;
         dim < TS_DIM_X + slice->axis_count; dim++) {
        mesh.names[mesh.axis_count] = ts_dim_names[dim];
        mesh.sizes[mesh.axis_count++] = grid.sides[dim];
    }
    return mesh;
}

static ts_status add_axes(ts_arena *arena, const ts_node *map, ts_mesh *mesh, ts_error *err)
{
    if (map->kind != TS_NODE_MAP)
        return ts_bad_input(err, map->where,
                            "mesh must name its axes and sizes, as in {data: 4, model: 2}, not %s",
                            ts_node_label(map).text);
    for (int32_t i = 0; i < map->count; i++) {
        const ts_node *key = map->keys[i];
        int64_t size = 0;
        if (ts_node_is_null(key) || !key->text[0])
            return ts_bad_input(err, key->where, "a mesh axis needs a name other than null");
        if (ts_mesh_find_axis(mesh, key->text) >= 0)
            return ts_bad_input(err, key->where, "the mesh has two axes named '%s'", key->text);
        if (mesh->axis_count == TS_MAX_MESH_AXES)
            return ts_bad_input(err, key->where, "a mesh has at most %d axes", TS_MAX_MESH_AXES);
        const char *what = ts_format(arena, "the size of mesh axis '%s'", key->text);
        TS_TRY(ts_read_integer(map->items[i], what, -1, 2 * (int64_t)TS_MAX_CHIPS, &size, err));
        if (size == 0)
            return ts_bad_input(err, map->items[i]->where,
                                "%s must be at least 1, or -1 for all that is left", what);
        mesh->names[mesh->axis_count] = key->text;
        mesh->sizes[mesh->axis_count++] = (int32_t)size;
    }
    return TS_OK;
}

static char *divisors_text(ts_arena *arena, int32_t number)
{
    TS_LIST(const char *) divisors = {0};
    for (int32_t divisor = 1; divisor <= number; divisor++)
        if (number % divisor == 0)
            TS_PUSH(arena, divisors) = ts_format(arena, "%d", divisor);
    return ts_join(arena, divisors.items, divisors.count, "or");
}

static ts_status fit_sizes(ts_arena *arena, const ts_slice *slice, ts_where where, ts_mesh *mesh,
                           ts_error *err)
{
    const int32_t devices = slice->chip_count * slice->chip->jax_devices;
    int open_axis = -1;
    int64_t size = 1;
    for (int axis = 0; axis < mesh->axis_count; axis++) {
        if (mesh->sizes[axis] < 0 && open_axis >= 0)
            return ts_bad_input(err, where, "only one size in the mesh may be -1");
        if (mesh->sizes[axis] < 0)
            open_axis = axis;
        else
            size = ts_multiply_capped(size, mesh->sizes[axis]);
    }
    if (open_axis >= 0 && devices % size != 0)
        return ts_bad_input(err, where,
                            "the other sizes in the mesh multiply to %" PRId64 ", which does not "
                            "divide the %d devices of %s; make it %s",
                            size, devices, slice->name, divisors_text(arena, devices));
    if (open_axis >= 0)
        mesh->sizes[open_axis] = (int32_t)(devices / size);
    else if (size != slice->chip_count && size != devices)
        return ts_bad_input(err, where,
                            "the mesh has %" PRId64
                            " positions, but %s has %d chip%s%s; make the sizes multiply to "
                            "that, or write -1 for one of them",
                            size, slice->name, slice->chip_count, slice->chip_count > 1 ? "s" : "",
                            devices > slice->chip_count ? ts_format(arena, " or %d cores", devices)
                                                        : "");
    return TS_OK;
}

ts_status ts_read_mesh(ts_arena *arena, const ts_node *node, const ts_slice *slice, ts_mesh *mesh,
                       ts_error *err)
{
    if (ts_node_is_null(node)) {
        *mesh = own_axes(slice);
        return TS_OK;
    }
    const ts_node *parts = ts_read_list(arena, node);
    *mesh = (ts_mesh){0};
    for (int32_t i = 0; i < parts->count; i++)
        TS_TRY(add_axes(arena, parts->items[i], mesh, err));
    if (mesh->axis_count == 0)
        return ts_bad_input(err, node->where, "the mesh needs an axis, as in {x: -1}");
    return fit_sizes(arena, slice, node->where, mesh, err);
}

ts_status ts_read_mesh_axis(ts_arena *arena, const ts_node *node, const ts_mesh *mesh, int *axis,
                            ts_error *err)
{
    const char *name = "";
    TS_TRY(ts_read_text(node, "a mesh axis", &name, err));
    *axis = ts_mesh_find_axis(mesh, name);
    if (*axis < 0)
        return ts_bad_input(err, node->where, "the mesh has no axis %s; %s",
                            ts_node_label(node).text,
                            ts_suggest(arena, name, mesh->names, mesh->axis_count));
    return TS_OK;
}

ts_status ts_read_axes(ts_arena *arena, const ts_node *node, const ts_mesh *mesh, ts_axes *axes,
                       ts_error *err)
{
    if (!node)
        return TS_OK;
    const ts_node *names = ts_read_list(arena, node);
    *axes = (ts_axes){0};
    for (int32_t i = 0; i < names->count; i++) {
        int axis = 0;
        TS_TRY(ts_read_mesh_axis(arena, names->items[i], mesh, &axis, err));
        if (ts_axes_mask(axes) >> axis & 1)
            return ts_bad_input(err, names->items[i]->where, "mesh axis '%s' is named twice",
                                mesh->names[axis]);
        ts_axes_append(axes, axis);
    }
    return TS_OK;
}
