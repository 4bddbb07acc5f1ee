/* Where JAX's create_device_mesh puts each position, with allow_split_physical_axes where it needs
 * that, and create_hybrid_device_mesh over several slices. */
#include "base/numbers.h"
#include "base/text.h"
#include "hardware/assignment.h"
#include "hardware/document.h"
#include "hardware/figures.h"
#include <string.h>

static const ts_node *orders_of(ts_arena *arena, const ts_node *document)
{
    return ts_read_list(arena, ts_figure_node(document, "generation.jax_orders"));
}

ts_status ts_jax_orders_check(ts_arena *arena, const ts_node *document, ts_error *err)
{
    static const ts_figure_rule rules[] = {
        {"shape", TS_FIGURE_OTHER, true},     {"devices", TS_FIGURE_COUNT, true},
        {"last_axis", TS_FIGURE_COUNT, true}, {"longest_axis", TS_FIGURE_COUNT, true},
        {"order", TS_FIGURE_OTHER, false},    {0}};
    const ts_node *orders = orders_of(arena, document);
    for (int32_t i = 0; i < orders->count; i++) {
        int32_t shape[TS_TORUS_AXES];
        TS_TRY(ts_figures_check(arena, orders->items[i], "an entry of jax_orders", rules, err));
        TS_TRY(
            ts_read_box(arena, ts_node_get(orders->items[i], "shape"), "shape", shape, NULL, err));
        const ts_node *order = ts_read_list(arena, ts_node_get(orders->items[i], "order"));
        bool *seen = TS_NEW_ARRAY(arena, bool, order->count);
        for (int32_t j = 0; j < order->count; j++) {
            int64_t device = 0;
            TS_TRY(ts_read_integer(order->items[j], "a device", 0, order->count - 1, &device, err));
            if (seen[device])
                return ts_bad_input(err, order->items[j]->where, "order has this device twice");
            seen[device] = true;
        }
    }
    return TS_OK;
}

static bool holds(const ts_node *rule, const char *key, int64_t value)
{
    return !ts_node_get(rule, key) || ts_figure_count(rule, key) == value;
}

static bool applies(ts_arena *arena, const ts_node *rule, const ts_slice *slice,
                    const ts_mesh *mesh)
{
    int32_t shape[TS_TORUS_AXES];
    int64_t longest = 1;
    ts_error unused;
    memcpy(shape, slice->shape, sizeof shape);
    for (int axis = 0; axis < mesh->axis_count; axis++)
        longest = ts_max(longest, mesh->sizes[axis]);
    return ts_read_box(arena, ts_node_get(rule, "shape"), "shape", shape, NULL, &unused) == TS_OK &&
           memcmp(shape, slice->shape, sizeof shape) == 0 &&
           holds(rule, "devices", ts_mesh_size(mesh)) && holds(rule, "longest_axis", longest) &&
           holds(rule, "last_axis", mesh->sizes[mesh->axis_count - 1]);
}

/* Small slices have fixed orders, repeated over each run of that many devices. Null if none fits.
 */
static int32_t *in_fixed_order(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh)
{
    const ts_node *rules = orders_of(arena, slice->document);
    const int32_t count = ts_mesh_size(mesh);
    if (count != ts_chips_per_slice(slice) * slice->chip->jax_devices)
        return NULL;
    for (int32_t i = 0; i < rules->count; i++) {
        const ts_node *order = ts_read_list(arena, ts_node_get(rules->items[i], "order"));
        if (!order->count || count % order->count || !applies(arena, rules->items[i], slice, mesh))
            continue;
        int32_t *devices = TS_NEW_ARRAY(arena, int32_t, count);
        for (int32_t at = 0; at < count; at++)
            devices[at] =
                at - at % order->count + ts_figure_count(order->items[at % order->count], "");
        return devices;
    }
    return NULL;
}

typedef struct preference {
    int64_t whole_devices, whole_dims, shared_devices;
} preference;

static preference judge(const ts_grid *grid, const ts_assignment *so_far, const ts_split *split)
{
    preference liked = {1, 0, 1};
    for (int dim = 0; dim < TS_DIM_COUNT; dim++) {
        const int32_t size = split->sizes[dim];
        if (size == grid->sides[dim] && size > 1) {
            liked.whole_devices *= size;
            liked.whole_dims++;
        }
        if (so_far->taken[dim] > 1)
            liked.shared_devices *= size;
    }
    return liked;
}

static bool is_better(preference a, preference b)
{
    if (a.whole_devices != b.whole_devices)
        return a.whole_devices > b.whole_devices;
    return a.whole_dims != b.whole_dims ? a.whole_dims > b.whole_dims
                                        : a.shared_devices > b.shared_devices;
}

/* From the last axis back, each takes as many whole dimensions as it can, and then fills up those
 * that are partly taken. */
static ts_assignment assign_by_splitting(ts_arena *arena, const ts_grid *grid, const ts_mesh *mesh)
{
    ts_assignment assignment = ts_assignment_empty();
    for (int axis = mesh->axis_count - 1; axis >= 0; axis--) {
        const ts_split_list splits =
            ts_assignment_splits(arena, grid, &assignment, mesh->sizes[axis]);
        const ts_split *best = &splits.items[0];
        for (int32_t i = 1; i < splits.count; i++)
            if (is_better(judge(grid, &assignment, &splits.items[i]),
                          judge(grid, &assignment, best)))
                best = &splits.items[i];
        ts_assignment_give(&assignment, axis, best->sizes);
    }
    return assignment;
}

/* Of the sets of free dimensions that multiply to `size`, the first of the largest; 0 if none. A
 * dimension of one device counts too, as it does in JAX. Lower dimensions are higher bits. */
static unsigned whole_dims_for(const ts_grid *grid, unsigned free_dims, int32_t size,
                               ts_split *split)
{
    unsigned best = 0;
    for (unsigned set = free_dims; set; set = (set - 1) & free_dims) {
        ts_split tried;
        int32_t product = 1;
        for (int dim = 0; dim < TS_DIM_COUNT; dim++) {
            tried.sizes[dim] = set >> (TS_DIM_CORE - dim) & 1 ? grid->sides[dim] : 1;
            product *= tried.sizes[dim];
        }
        if (product == size && __builtin_popcount(set) > __builtin_popcount(best)) {
            best = set;
            *split = tried;
        }
    }
    return best;
}

static unsigned dims_in_jax(const ts_grid *grid)
{
    enum {
        XYZ = 0xe
    };
    return XYZ | (grid->sides[TS_DIM_CORE] > 1);
}

/* False if some axis cannot be made of whole dimensions. */
static bool assign_whole(const ts_grid *grid, const ts_mesh *mesh, ts_assignment *assignment)
{
    unsigned free_dims = dims_in_jax(grid);
    for (int axis = mesh->axis_count - 1; axis >= 0; axis--) {
        ts_split split;
        const unsigned dims = whole_dims_for(grid, free_dims, mesh->sizes[axis], &split);
        if (!dims && mesh->sizes[axis] > 1)
            return false;
        if (dims)
            ts_assignment_give(assignment, axis, split.sizes);
        free_dims &= ~dims;
    }
    return true;
}

static const char *splitting_note(ts_arena *arena, const ts_grid *grid, int32_t devices)
{
    TS_LIST(const char *) sizes = {0};
    ts_split unused;
    for (int32_t size = 2; size <= devices; size++)
        if (devices % size == 0 && whole_dims_for(grid, dims_in_jax(grid), size, &unused))
            TS_PUSH(arena, sizes) = ts_format(arena, "%d", size);
    return ts_format(arena,
                     "this mesh splits a physical axis, which create_device_mesh does only with "
                     "allow_split_physical_axes=True, and a part of an axis has no closing link; "
                     "whole axes give sizes of %s",
                     ts_join(arena, sizes.items, sizes.count, "or"));
}

static int32_t *place_in_one_slice(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                                   const char **note)
{
    const int32_t count = ts_mesh_size(mesh);
    int32_t *fixed = in_fixed_order(arena, slice, mesh);
    if (fixed)
        return fixed;
    if (!ts_is_torus(slice))
        return ts_devices_in_order(arena, count);
    ts_grid grid = ts_grid_of(slice, count / ts_chips_per_slice(slice));
    grid.sides[TS_DIM_SLICE] = 1;
    ts_assignment assignment = ts_assignment_empty();
    if (!assign_whole(&grid, mesh, &assignment)) {
        assignment = assign_by_splitting(arena, &grid, mesh);
        *note = splitting_note(arena, &grid, count);
    }
    return ts_assignment_devices(arena, &grid, mesh, &assignment, false);
}

/* The slices go to the first axis that they divide, or else to several, from the first on. */
static ts_mesh part_in_one_slice(const ts_mesh *mesh, int32_t slices)
{
    ts_mesh part = *mesh;
    int first = 0;
    while (first < mesh->axis_count && mesh->sizes[first] % slices != 0)
        first++;
    for (int axis = first % mesh->axis_count; axis < mesh->axis_count; axis++) {
        const int32_t across = (int32_t)ts_gcd(slices, mesh->sizes[axis]);
        part.sizes[axis] /= across;
        slices /= across;
    }
    return part;
}

ts_machine *ts_jax_machine(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh)
{
    const char *note = NULL;
    const ts_mesh part = part_in_one_slice(mesh, slice->slice_count);
    const int32_t *inside = place_in_one_slice(arena, slice, &part, &note);
    const int32_t count = ts_mesh_size(mesh);
    int32_t *devices = TS_NEW_ARRAY(arena, int32_t, count);
    for (int32_t position = 0; position < count; position++) {
        int32_t which = 0, within = 0;
        for (int axis = 0; axis < mesh->axis_count; axis++) {
            const int32_t at = ts_mesh_coordinate(mesh, position, axis), size = part.sizes[axis];
            which = which * (mesh->sizes[axis] / size) + at / size;
            within = within * size + at % size;
        }
        devices[position] = which * (count / slice->slice_count) + inside[within];
    }
    ts_machine *machine = ts_machine_create(arena, slice, mesh, devices, "jax");
    machine->placement_note = note;
    return machine;
}
