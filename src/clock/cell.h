/* The part of a machine that is simulated. Where everything repeats along the torus, one cell of
 * the pattern stands for all, and a message that leaves it comes back in as its own image. */
#pragma once
#include "hardware/machine.h"

enum {
    TS_FOLD_AXES = TS_TORUS_AXES + 1, /* The last runs through the slices. */
};

typedef struct ts_sides {
    int32_t along[TS_FOLD_AXES];
} ts_sides;

ts_sides ts_slice_sides(const ts_slice *slice);

/** Within the clock, a `device` is one of the cell's, and a `position` any of the machine's. */
typedef struct ts_cell {
    const ts_machine *machine;
    int32_t device_count;
    int32_t copies;             /* Of the cell in the machine. */
    const int32_t *position_of; /* For each device. */
    const int32_t *device_of;   /* For each position, its image. */
    const int32_t *link_image;  /* For each link. */
    int32_t link_count;
    const int32_t *links; /* Those that are their own images. */
} ts_cell;

/** `period` divides the slice's sides. With the sides themselves, the cell is the whole machine. */
const ts_cell *ts_cell_create(ts_arena *arena, const ts_machine *machine, ts_sides period);

/** The position that lies to the image of `to` as `from` lies to `to`. */
int32_t ts_cell_sender(const ts_cell *cell, int32_t from, int32_t to);

/** The chip that lies to chip 0 as `to` lies to `from`. */
int32_t ts_chip_difference(const ts_slice *slice, int32_t to, int32_t from);

/** Maps of each chip to another, for moving a pattern round the torus. */
int32_t *ts_chips_shifted(ts_arena *arena, const ts_slice *slice, int axis, int32_t distance);

/** Where a map of chips takes a position, and a link; the link is -1 if there is none like it. */
int32_t ts_position_mapped(const ts_machine *machine, const int32_t *chip_map, int32_t position);
int32_t ts_link_mapped(const ts_slice *slice, const int32_t *chip_map, int32_t link);

/** Which of its chip's devices a position is. */
static inline int ts_core_of(const ts_machine *machine, int32_t position)
{
    return machine->device_at[position] & (machine->devices_per_chip - 1);
}

/** The links from one position to another: `for (trip = ts_trip_begin(...); trip.link >= 0;
 *  ts_trip_advance(slice, &trip))`. */
typedef struct ts_trip {
    int32_t source, target; /* Chips. */
    ts_way way;
    int32_t link; /* The next to cross, or -1 at the end. */
} ts_trip;

ts_trip ts_trip_begin(const ts_machine *machine, int32_t from, int32_t to, ts_way way);

static inline void ts_trip_advance(const ts_slice *slice, ts_trip *trip)
{
    const int32_t node = slice->links[trip->link].to;
    trip->link = node == trip->target
                     ? -1
                     : ts_route_next(slice, trip->source, trip->target, trip->way, node);
}
