/* The spellings of replica_groups: a list, an iota, and axes of a mesh. */
#include "base/numbers.h"
#include "hlo/ops/op.h"

enum {
    MOST_DIMS = 2 * TS_MAX_MESH_AXES,
};

typedef struct id_list {
    TS_LIST(int32_t) ids;
    int32_t group_size;
} id_list;

typedef struct reader {
    ts_scanner scan;
    ts_arena *arena;
    int32_t devices;
} reader;

typedef struct dim_list {
    int count;
    int64_t values[MOST_DIMS];
} dim_list;

static ts_status scan_list(reader *in, const char *close, int64_t least, dim_list *list)
{
    list->count = 0;
    do {
        if (list->count == MOST_DIMS)
            return ts_scan_fail(&in->scan, "these groups have more than %d dimensions", MOST_DIMS);
        TS_TRY(ts_scan_integer(&in->scan, least, in->devices, &list->values[list->count++]));
    } while (ts_scan_take(&in->scan, ","));
    return ts_scan_expect(&in->scan, close);
}

static int64_t product_of(const dim_list *sizes)
{
    int64_t product = 1;
    for (int i = 0; i < sizes->count; i++)
        product = ts_multiply_capped(product, sizes->values[i]);
    return product;
}

/* Lays the ids out as `sizes`, and reads them in the order of the transposed array. */
static ts_status transpose_ids(reader *in, const dim_list *sizes, const dim_list *order,
                               id_list *list)
{
    uint64_t seen = 0;
    for (int i = 0; i < order->count; i++)
        seen |= order->values[i] < sizes->count ? UINT64_C(1) << order->values[i] : 0;
    if (product_of(sizes) != in->devices || order->count != sizes->count ||
        seen != (UINT64_C(1) << sizes->count) - 1)
        return ts_scan_fail(&in->scan, "these groups do not arrange the mesh's %d devices",
                            in->devices);
    int64_t strides[MOST_DIMS], stride = 1;
    for (int i = sizes->count - 1; i >= 0; stride *= sizes->values[i--])
        strides[i] = stride;
    const int32_t *before = list->ids.items;
    *list = (id_list){.group_size = list->group_size};
    for (int32_t index = 0; index < in->devices; index++) {
        int64_t rest = index, source = 0;
        for (int i = order->count - 1; i >= 0; i--) {
            source += rest % sizes->values[order->values[i]] * strides[order->values[i]];
            rest /= sizes->values[order->values[i]];
        }
        TS_PUSH(in->arena, list->ids) = before ? before[source] : (int32_t)source;
    }
    return TS_OK;
}

/* 4,2]T(1,0) */
static ts_status scan_iota(reader *in, id_list *list)
{
    dim_list sizes, order;
    TS_TRY(scan_list(in, "]", 1, &sizes));
    for (order.count = 0; order.count < sizes.count; order.count++)
        order.values[order.count] = order.count;
    if (ts_scan_take(&in->scan, "T("))
        TS_TRY(scan_list(in, ")", 0, &order));
    return transpose_ids(in, &sizes, &order, list);
}

static ts_status scan_ids(reader *in, id_list *list)
{
    do {
        int64_t id = 0;
        TS_TRY(ts_scan_integer(&in->scan, 0, in->devices - 1, &id));
        TS_PUSH(in->arena, list->ids) = (int32_t)id;
    } while (ts_scan_take(&in->scan, ","));
    return TS_OK;
}

static ts_status scan_listed(reader *in, id_list *list)
{
    while (ts_scan_take(&in->scan, "{")) {
        const int32_t before = list->ids.count;
        TS_TRY(scan_ids(in, list));
        if (before > 0 && list->ids.count - before != list->group_size)
            return ts_scan_fail(&in->scan, "groups of different sizes are not supported");
        list->group_size = list->ids.count - before;
        TS_TRY(ts_scan_expect(&in->scan, "}"));
        ts_scan_take(&in->scan, ",");
    }
    return ts_scan_expect(&in->scan, "}");
}

static ts_status scan_axis_name(reader *in, ts_span *name)
{
    TS_TRY(ts_scan_expect(&in->scan, "'"));
    *name = ts_scan_name(&in->scan);
    return ts_scan_expect(&in->scan, "'");
}

typedef struct named_mesh {
    dim_list sizes;
    ts_span names[MOST_DIMS];
} named_mesh;

/* A part of an axis, 'x':(before)size, as a range of the products of the sizes that precede it. */
static ts_status scan_part(reader *in, const named_mesh *mesh, int64_t range[2])
{
    ts_span name;
    TS_TRY(scan_axis_name(in, &name));
    int axis = 0;
    for (range[0] = 1; axis < mesh->sizes.count; range[0] *= mesh->sizes.values[axis++])
        if (mesh->names[axis].length == name.length &&
            memcmp(mesh->names[axis].chars, name.chars, (size_t)name.length) == 0)
            break;
    if (axis == mesh->sizes.count)
        return ts_scan_fail(&in->scan, "'%.*s' is no axis of this mesh", TS_SHOW_SPAN(name));
    int64_t before = 1, size = mesh->sizes.values[axis];
    if (ts_scan_take(&in->scan, ":(")) {
        TS_TRY(ts_scan_integer(&in->scan, 1, size, &before));
        TS_TRY(ts_scan_expect(&in->scan, ")"));
        TS_TRY(ts_scan_integer(&in->scan, 1, size / before, &size));
    }
    range[0] *= before;
    range[1] = range[0] * size;
    return TS_OK;
}

/* Cuts the devices at the ends of every part, and moves the parts last. */
static ts_status scan_parts(reader *in, const named_mesh *mesh, id_list *list)
{
    int64_t ranges[TS_MAX_MESH_AXES - 1][2];
    int count = 0;
    TS_TRY(ts_scan_expect(&in->scan, "{"));
    for (; count < TS_COUNT_OF(ranges) && !ts_scan_take(&in->scan, "}");
         ts_scan_take(&in->scan, ","))
        TS_TRY(scan_part(in, mesh, ranges[count++]));
    dim_list sizes = {0}, order = {0};
    int dim_of[TS_MAX_MESH_AXES] = {0};
    for (int64_t at = 1, next; at < in->devices && sizes.count < MOST_DIMS; at = next) {
        int part = -1;
        next = in->devices;
        for (int i = 0; i < count; i++) {
            part = ranges[i][0] == at && ranges[i][1] > at ? i : part;
            next = ranges[i][0] > at ? ts_min(next, ranges[i][0]) : next;
        }
        if (part >= 0)
            next = ranges[part][1];
        *(part >= 0 ? &dim_of[part] : &dim_of[TS_MAX_MESH_AXES - 1]) = sizes.count;
        if (part < 0)
            order.values[order.count++] = sizes.count;
        sizes.values[sizes.count++] = next / at;
    }
    int64_t size = 1;
    for (int i = 0; i < count && order.count < MOST_DIMS; i++)
        if (ranges[i][1] > ranges[i][0]) {
            order.values[order.count++] = dim_of[i];
            size = ts_multiply_capped(size, ranges[i][1] / ranges[i][0]);
        }
    list->group_size = (int32_t)ts_min(size, in->devices);
    return transpose_ids(in, &sizes, &order, list);
}

/* 'x'=4,'y'=2], device_ids=([4,2]T(1,0)) {'x'}; the comma makes device_ids an attribute. */
static ts_status scan_mesh(const ts_hlo_task *task, reader *in, id_list *list)
{
    named_mesh mesh = {0};
    do {
        if (mesh.sizes.count == MOST_DIMS)
            return ts_scan_fail(&in->scan, "this mesh has more than %d axes", MOST_DIMS);
        TS_TRY(scan_axis_name(in, &mesh.names[mesh.sizes.count]));
        TS_TRY(ts_scan_expect(&in->scan, "="));
        TS_TRY(ts_scan_integer(&in->scan, 1, in->devices, &mesh.sizes.values[mesh.sizes.count++]));
    } while (ts_scan_take(&in->scan, ","));
    TS_TRY(ts_scan_expect(&in->scan, "]"));
    if (ts_hlo_text(task, "device_ids").length > 0) {
        TS_TRY(ts_hlo_scanner(task, "device_ids", &in->scan));
        TS_TRY(ts_scan_expect(&in->scan, "("));
        TS_TRY(ts_scan_take(&in->scan, "[") ? scan_iota(in, list) : scan_ids(in, list));
        TS_TRY(ts_scan_expect(&in->scan, ")"));
    }
    if (product_of(&mesh.sizes) != in->devices ||
        (list->ids.count > 0 && list->ids.count != in->devices))
        return ts_scan_fail(&in->scan, "this is no mesh of the job's %d devices", in->devices);
    return scan_parts(in, &mesh, list);
}

static ts_status scan_groups(const ts_hlo_task *task, reader *in, id_list *list)
{
    if (ts_scan_take(&in->scan, "mesh["))
        return scan_mesh(task, in, list);
    if (ts_scan_take(&in->scan, "{"))
        return scan_listed(in, list);
    if (!ts_scan_take(&in->scan, "["))
        return ts_scan_expected(&in->scan, "replica groups as a list, an iota or a mesh");
    dim_list shape;
    TS_TRY(scan_list(in, "]", 1, &shape));
    if (shape.count != 2 || product_of(&shape) != in->devices)
        return ts_scan_fail(&in->scan, "these groups do not hold the mesh's %d devices",
                            in->devices);
    list->group_size = (int32_t)shape.values[1];
    TS_TRY(ts_scan_expect(&in->scan, "<=["));
    return scan_iota(in, list);
}

ts_status ts_hlo_groups(const ts_hlo_task *task, const ts_groups **groups)
{
    const ts_program *program = task->graph->program;
    reader in = {.arena = ts_arena_create(task->graph->arena),
                 .devices = program->machine->device_count};
    id_list list = {0};
    if (ts_hlo_text(task, "replica_groups").length > 0) {
        TS_TRY(ts_hlo_scanner(task, "replica_groups", &in.scan));
        TS_TRY(scan_groups(task, &in, &list));
    }
    /* Just replica 0 stands for all its partitions. */
    if (list.ids.count <= 1) {
        const ts_axes all = ts_axes_from_mask((1U << program->machine->mesh.axis_count) - 1);
        *groups = ts_groups_along(program->catalog, &all);
    } else {
        TS_TRY(ts_groups_listed(program->catalog, list.ids.items, list.ids.count / list.group_size,
                                list.group_size, ts_hlo_where(task), groups, task->lowering->err));
    }
    ts_arena_destroy(in.arena);
    return TS_OK;
}
