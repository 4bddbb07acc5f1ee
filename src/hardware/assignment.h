/* Placements that give each mesh axis a box of devices. Private to this folder. */
#pragma once
#include "hardware/machine.h"

/** The dimensions along which devices lie. */
typedef enum ts_dim {
    TS_DIM_SLICE,
    TS_DIM_X,
    TS_DIM_Y,
    TS_DIM_Z,
    TS_DIM_CORE,
    TS_DIM_COUNT,
} ts_dim;

extern const char *const ts_dim_names[TS_DIM_COUNT];

typedef struct ts_grid {
    int32_t sides[TS_DIM_COUNT];
    int32_t strides[TS_DIM_COUNT]; /* In device numbers. */
    bool wrap[TS_DIM_COUNT];
} ts_grid;

ts_grid ts_grid_of(const ts_slice *slice, int32_t devices_per_chip);

/** What one mesh axis takes of each dimension: so many devices, so far apart. */
typedef struct ts_share {
    int32_t sizes[TS_DIM_COUNT];
    int32_t gaps[TS_DIM_COUNT];
    int8_t order[TS_DIM_COUNT]; /* The dimensions, the one that varies slowest first. */
} ts_share;

typedef struct ts_assignment {
    ts_share shares[TS_MAX_MESH_AXES];
    int32_t taken[TS_DIM_COUNT]; /* The product of the sizes given out so far. */
} ts_assignment;

ts_assignment ts_assignment_empty(void);

/** An axis that is given a dimension earlier gets the closer devices on it. */
void ts_assignment_give(ts_assignment *assignment, int axis, const int32_t sizes[TS_DIM_COUNT]);

typedef struct ts_split {
    int32_t sizes[TS_DIM_COUNT];
} ts_split;

typedef TS_LIST(ts_split) ts_split_list;

/** Every way to make `size` from what is left, in falling lexicographic order. */
ts_split_list ts_assignment_splits(ts_arena *arena, const ts_grid *grid,
                                   const ts_assignment *assignment, int32_t size);

/** The device at each position. With `as_rings`, an axis winds through its box so that each device
 *  is next to the one before, and the last next to the first where that can be done. */
int32_t *ts_assignment_devices(ts_arena *arena, const ts_grid *grid, const ts_mesh *mesh,
                               const ts_assignment *assignment, bool as_rings);

ts_machine *ts_machine_create(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                              const int32_t *device_at, const char *placement_name);

/** Devices in the order of their numbers. */
int32_t *ts_devices_in_order(ts_arena *arena, int32_t count);

/** As jax.experimental.mesh_utils places them. */
ts_machine *ts_jax_machine(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh);
ts_status ts_jax_orders_check(ts_arena *arena, const ts_node *document, ts_error *err);

/** By a mapping from mesh axes to dimensions. */
ts_status ts_mapped_devices(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                            const ts_node *map, int32_t **devices, ts_error *err);
