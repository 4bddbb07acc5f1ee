/* One collective along one dimension of a geometry: the parts that whole algorithms are made of. */
#pragma once
#include "collective/algorithm.h"
#include "collective/schedule.h"

/** What a lane works on: a run of elements, repeated in the pieces along some dimensions. Kinds
 *  with no pieces have the one run. */
typedef struct ts_part {
    int64_t offset, count;
    int64_t timed_count; /* The longest that the run is on any member. */
    uint32_t spans;      /* Bit d is set if it repeats along dimension d. */
} ts_part;

typedef enum ts_portion {
    TS_FIRST_HALF = TS_FORWARD,
    TS_SECOND_HALF = TS_BACKWARD,
    TS_WHOLE,
    TS_PORTION_COUNT,
} ts_portion;

/** A part cut into one chunk for each member of this member's ring. */
typedef struct ts_cut {
    ts_schedule *schedule;
    const ts_dimension *dimension;
    int32_t here;       /* This member's coordinate. */
    int32_t ring_start; /* The member of the ring whose offset is 0. */
    ts_part first;      /* The chunk at the start of the part, without any extra element. */
    int64_t piece;      /* Its length, or -1 for a kind with none. */
    int64_t extra;      /* So many chunks have one more element. */
    int64_t timed_bytes[TS_PORTION_COUNT];
    ts_region region; /* Of the chunk last asked for. */
} ts_cut;

void ts_cut_begin(ts_cut *cut, ts_schedule *schedule, ts_part part, int dimension);
ts_part ts_cut_chunk(const ts_cut *cut, int32_t coordinate);

/** Valid until the next call. */
const ts_region *ts_cut_region(ts_cut *cut, int32_t coordinate, ts_portion portion);

/** Sends a chunk to, or receives one from, the member at coordinate `peer`. An empty second half is
 *  left out. */
void ts_cut_message(ts_cut *cut, ts_action_kind kind, int32_t peer, ts_buffer_kind buffer,
                    int32_t chunk, ts_portion portion);

/** How many rounds a ring phase takes. */
int32_t ts_phase_steps(const ts_dimension *dimension, bool one_way);

enum {
    TS_MOST_IN_STEP = 4,
};

/** Each member ends with its own chunk, reduced. Several cuts go through their steps together. */
void ts_phase_reduce_scatter(ts_cut *cuts, int count, bool one_way);

/** Each member begins with its own chunk. Nothing is sent to coordinate `full`, which may be -1. */
void ts_phase_all_gather(ts_cut *cuts, int count, bool one_way, int32_t full);

/** The member at coordinate `source` sends each other its chunk. */
void ts_phase_scatter(ts_cut *cut, int32_t source);

/** Chunk c goes straight to the member at c, and lands in RESULT in the sender's place. */
void ts_phase_all_to_all(ts_cut *cut, ts_buffer_kind from);

/** A step of a ring phase, and the whole of an all-to-all phase, along these dimensions at once. */
ts_load ts_measure_ring_step(const ts_pricer *pricer, uint32_t dimensions, bool one_way);
ts_load ts_measure_all_to_all(const ts_pricer *pricer, uint32_t dimensions);
