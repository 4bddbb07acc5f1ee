/* The part of a machine that is simulated. Where everything repeats along the torus, one cell of
 * the pattern stands for all, and a message that leaves it comes back in as its own image. */
#pragma once
#include "hardware/machine.h"

/** Within the clock, a `device` is one of the cell's, and a `position` any of the machine's. */
typedef struct ts_cell {
    const ts_machine *machine;
    int32_t device_count;
    int32_t copies;             /* Of the cell in the machine. */
    const int32_t *position_of; /* For each device. */
    const int32_t *device_of;   /* For each position, its image. */
    const int32_t *link_image;  /* For each link. */
} ts_cell;

/** `period` divides the slice's shape. With the shape itself, the cell is the whole machine. */
const ts_cell *ts_cell_create(ts_arena *arena, const ts_machine *machine,
                              const int32_t period[TS_TORUS_AXES]);

/** `position`, moved round the torus as far as it is from `from` to `to`. */
int32_t ts_position_moved(const ts_machine *machine, int32_t position, int32_t from, int32_t to);

/** The link that leaves `chip` as `link` leaves its own chip, or -1. */
int32_t ts_link_like(const ts_slice *slice, int32_t link, int32_t chip);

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
