/* A logical mesh, and how a tensor is laid over it. A position is a mesh coordinate, numbered in
 * row-major order; one device sits at each. */
#pragma once
#include "tensor/shape.h"

enum {
    TS_MAX_MESH_AXES = 16,
};

typedef struct ts_mesh {
    int axis_count;
    const char *names[TS_MAX_MESH_AXES];
    int32_t sizes[TS_MAX_MESH_AXES];
    bool physical; /* These are the slice's own axes, since no mesh was given. */
} ts_mesh;

/** Mesh axes by number, the major one first. */
typedef struct ts_axes {
    int8_t count;
    int8_t axis[TS_MAX_MESH_AXES];
} ts_axes;

/** JAX's PartitionSpec. Zeroed means replicated. No axis appears twice. */
typedef struct ts_sharding {
    ts_axes dims[TS_MAX_RANK];
} ts_sharding;

int32_t ts_mesh_size(const ts_mesh *mesh);
int32_t ts_mesh_stride(const ts_mesh *mesh, int axis);
int32_t ts_mesh_coordinate(const ts_mesh *mesh, int32_t position, int axis);

/** -1 if there is none. */
int ts_mesh_find_axis(const ts_mesh *mesh, const char *name);

void ts_axes_append(ts_axes *axes, int axis);
bool ts_axes_equal(const ts_axes *a, const ts_axes *b);

/** Bit a is set if axis a is there. */
uint32_t ts_axes_mask(const ts_axes *axes);
ts_axes ts_axes_from_mask(uint32_t mask);
int32_t ts_axes_size(const ts_mesh *mesh, const ts_axes *axes);

/** Where a position comes along these axes taken together, as jax.lax.axis_index gives it. */
int32_t ts_axes_index(const ts_mesh *mesh, const ts_axes *axes, int32_t position);

/** The position that has `index` along these axes and is `position` along the others. */
int32_t ts_axes_move(const ts_mesh *mesh, const ts_axes *axes, int32_t position, int32_t index);

/** "x" or "x, y". */
char *ts_axes_text(ts_arena *arena, const ts_mesh *mesh, const ts_axes *axes);

bool ts_sharding_equal(const ts_sharding *a, const ts_sharding *b);
uint32_t ts_sharding_mask(const ts_sharding *sharding);

/** The axes along which shards are copies of each other. */
ts_axes ts_sharding_replica_axes(const ts_mesh *mesh, const ts_sharding *sharding);

/** Each dimension must divide. */
ts_shape ts_shard_shape(const ts_mesh *mesh, const ts_shape *global, const ts_sharding *sharding);
ts_shape ts_global_shape(const ts_mesh *mesh, const ts_shape *shard, const ts_sharding *sharding);

/** The global index of the first element of a position's shard. */
void ts_shard_start(const ts_mesh *mesh, const ts_shape *global, const ts_sharding *sharding,
                    int32_t position, int64_t start[TS_MAX_RANK]);

/** "[x, null, [y, z]]" */
char *ts_sharding_text(ts_arena *arena, const ts_mesh *mesh, const ts_sharding *sharding, int rank);
