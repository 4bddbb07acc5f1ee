#include "tensor/sharding.h"
#include "base/numbers.h"
#include "base/text.h"
#include <assert.h>
#include <string.h>

int32_t ts_mesh_stride(const ts_mesh *mesh, int axis)
{
    int32_t stride = 1;
    for (int later = axis + 1; later < mesh->axis_count; later++)
        stride *= mesh->sizes[later];
    return stride;
}

int32_t ts_mesh_size(const ts_mesh *mesh)
{
    return ts_mesh_stride(mesh, -1);
}

int32_t ts_mesh_coordinate(const ts_mesh *mesh, int32_t position, int axis)
{
    return position / ts_mesh_stride(mesh, axis) % mesh->sizes[axis];
}

int ts_mesh_find_axis(const ts_mesh *mesh, const char *name)
{
    for (int axis = 0; axis < mesh->axis_count; axis++)
        if (strcmp(mesh->names[axis], name) == 0)
            return axis;
    return -1;
}

void ts_axes_append(ts_axes *axes, int axis)
{
    assert(axes->count < TS_MAX_MESH_AXES);
    axes->axis[axes->count++] = (int8_t)axis;
}

bool ts_axes_equal(const ts_axes *a, const ts_axes *b)
{
    return a->count == b->count && memcmp(a->axis, b->axis, (size_t)a->count) == 0;
}

uint32_t ts_axes_mask(const ts_axes *axes)
{
    uint32_t mask = 0;
    for (int i = 0; i < axes->count; i++)
        mask |= 1U << axes->axis[i];
    return mask;
}

ts_axes ts_axes_from_mask(uint32_t mask)
{
    ts_axes axes = {0};
    for (int axis = 0; axis < TS_MAX_MESH_AXES; axis++)
        if (mask >> axis & 1U)
            ts_axes_append(&axes, axis);
    return axes;
}

int32_t ts_axes_size(const ts_mesh *mesh, const ts_axes *axes)
{
    int32_t size = 1;
    for (int i = 0; i < axes->count; i++)
        size *= mesh->sizes[axes->axis[i]];
    return size;
}

int32_t ts_axes_index(const ts_mesh *mesh, const ts_axes *axes, int32_t position)
{
    int32_t index = 0;
    for (int i = 0; i < axes->count; i++)
        index =
            index * mesh->sizes[axes->axis[i]] + ts_mesh_coordinate(mesh, position, axes->axis[i]);
    return index;
}

int32_t ts_axes_move(const ts_mesh *mesh, const ts_axes *axes, int32_t position, int32_t index)
{
    for (int i = axes->count - 1; i >= 0; i--) {
        const int32_t size = mesh->sizes[axes->axis[i]];
        const int32_t stride = ts_mesh_stride(mesh, axes->axis[i]);
        position += (index % size - position / stride % size) * stride;
        index /= size;
    }
    return position;
}

char *ts_axes_text(ts_arena *arena, const ts_mesh *mesh, const ts_axes *axes)
{
    ts_text text = ts_text_in(arena);
    for (int i = 0; i < axes->count; i++)
        ts_append(&text, "%s%s", i ? ", " : "", mesh->names[axes->axis[i]]);
    return text.chars;
}

bool ts_sharding_equal(const ts_sharding *a, const ts_sharding *b)
{
    bool equal = true;
    for (int d = 0; equal && d < TS_MAX_RANK; d++)
        equal = ts_axes_equal(&a->dims[d], &b->dims[d]);
    return equal;
}

uint32_t ts_sharding_mask(const ts_sharding *sharding)
{
    uint32_t mask = 0;
    for (int d = 0; d < TS_MAX_RANK; d++)
        mask |= ts_axes_mask(&sharding->dims[d]);
    return mask;
}

ts_axes ts_sharding_replica_axes(const ts_mesh *mesh, const ts_sharding *sharding)
{
    return ts_axes_from_mask(((1U << mesh->axis_count) - 1) & ~ts_sharding_mask(sharding));
}

ts_shape ts_shard_shape(const ts_mesh *mesh, const ts_shape *global, const ts_sharding *sharding)
{
    ts_shape shard = *global;
    for (int d = 0; d < shard.rank; d++)
        shard.dims[d] /= ts_axes_size(mesh, &sharding->dims[d]);
    return shard;
}

ts_shape ts_global_shape(const ts_mesh *mesh, const ts_shape *shard, const ts_sharding *sharding)
{
    ts_shape global = *shard;
    for (int d = 0; d < global.rank; d++)
        global.dims[d] = ts_multiply_capped(global.dims[d], ts_axes_size(mesh, &sharding->dims[d]));
    return global;
}

void ts_shard_start(const ts_mesh *mesh, const ts_shape *global, const ts_sharding *sharding,
                    int32_t position, int64_t start[TS_MAX_RANK])
{
    for (int d = 0; d < global->rank; d++) {
        const ts_axes *axes = &sharding->dims[d];
        start[d] = global->dims[d] / ts_axes_size(mesh, axes) * ts_axes_index(mesh, axes, position);
    }
}

char *ts_sharding_text(ts_arena *arena, const ts_mesh *mesh, const ts_sharding *sharding, int rank)
{
    ts_text text = ts_text_in(arena);
    ts_append(&text, "[");
    for (int d = 0; d < rank; d++) {
        const ts_axes *axes = &sharding->dims[d];
        char *names = ts_axes_text(arena, mesh, axes);
        ts_append(&text, axes->count > 1 ? "%s[%s]" : "%s%s", d ? ", " : "",
                  axes->count ? names : "null");
        ts_free(names);
    }
    ts_append(&text, "]");
    return text.chars;
}
