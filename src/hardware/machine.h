/* A logical mesh placed on a slice. Everything above this folder names a device by its position. */
#pragma once
#include "hardware/route.h"
#include "tensor/sharding.h"

typedef struct ts_machine {
    const ts_slice *slice;
    ts_mesh mesh;
    int32_t device_count;
    int32_t devices_per_chip; /* 1, or 2 when the mesh counts cores; they halve the chip's rates. */
    const int32_t *device_at; /* For each position: chip * devices_per_chip + core. */
    const int32_t *position_of; /* The inverse. */
    const char *placement_name;
    const char *placement_note; /* What JAX needs in order to build it, or null. */
} ts_machine;

static inline int32_t ts_machine_chip(const ts_machine *machine, int32_t position)
{
    return machine->device_at[position] / machine->devices_per_chip;
}

/** A job's `mesh`. A null node gives the slice's own axes, named x, y and z, after
 *  one named slice if there are several. */
ts_status ts_read_mesh(ts_arena *arena, const ts_node *node, const ts_slice *slice, ts_mesh *mesh,
                       ts_error *err);

ts_status ts_read_mesh_axis(ts_arena *arena, const ts_node *node, const ts_mesh *mesh, int *axis,
                            ts_error *err);

/** One axis name or a list of them, none twice. */
ts_status ts_read_axes(ts_arena *arena, const ts_node *node, const ts_mesh *mesh, ts_axes *axes,
                       ts_error *err);

/** Places a mesh by a job's `placement`. A null node means `jax`, or, for the mesh that a null
 * `mesh` gave, the slice as it stands. `best` gives the first of ts_placement_candidates, since
 * choosing among them takes the clock. */
ts_status ts_machine_place(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                           const ts_node *placement, const ts_machine **machine, ts_error *err);

typedef TS_LIST(const ts_machine *) ts_machine_list;

/** A few distinct placements that lay each axis on physical rings, splitting or snaking where
 *  needed, most promising first. The `jax` placement is always among them. `traffic` weighs each
 *  mesh axis, and may be null. */
ts_machine_list ts_placement_candidates(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                                        const double *traffic);

/** The route between two positions, the link inside a chip included. */
ts_route_summary ts_machine_route(const ts_machine *machine, int32_t from, int32_t to, ts_way way);
