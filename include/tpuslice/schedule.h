/* Writing a collective algorithm.
 *
 * An algorithm is one function. It is called for each member of a group, and lists what that member
 * sends, receives and adds, in order. The same list is timed on the links and run on real values.
 * The function must depend on its argument alone: it is called many times, from several threads. */
#pragma once
#include "tpuslice/error.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Each member has a DATA buffer. With P members and n elements, and piece i at i * n / P:
 *
 *   kind            DATA at the start            the result
 *   all_gather      n, own piece filled          all of DATA
 *   reduce_scatter  n                            own piece of DATA
 *   all_reduce      n                            all of DATA
 *   broadcast       n, filled on the root        all of DATA
 *   all_to_all      n, piece i is for member i   RESULT: n, piece i is from member i
 *   ppermute        n                            RESULT: n, zeros where nothing is sent
 *   redistribute    the shard of one sharding    RESULT: the shard of another
 *
 * DATA is read-only for the kinds that have a RESULT. */
typedef enum ts_collective_kind {
    TS_ALL_GATHER,
    TS_REDUCE_SCATTER,
    TS_ALL_REDUCE,
    TS_ALL_TO_ALL,
    TS_BROADCAST,
    TS_PPERMUTE,
    TS_BARRIER,
    TS_REDISTRIBUTE, /* Brings each device just what it lacks, from a near holder. */
    TS_COLLECTIVE_KIND_COUNT,
} ts_collective_kind;

typedef enum ts_buffer_kind {
    TS_BUFFER_DATA,
    TS_BUFFER_RESULT,
    TS_BUFFER_SCRATCH, /* As large as the schedule needs. */
    TS_BUFFER_KIND_COUNT,
} ts_buffer_kind;

/** Consecutive elements of a buffer. */
typedef struct ts_range {
    ts_buffer_kind buffer;
    int64_t offset;
    int64_t count;
} ts_range;

/** One member's schedule, while it is being written. */
typedef struct ts_schedule ts_schedule;

typedef void ts_schedule_builder(ts_schedule *schedule);

ts_collective_kind ts_schedule_kind(const ts_schedule *schedule);
int32_t ts_schedule_member(const ts_schedule *schedule);
int32_t ts_schedule_size(const ts_schedule *schedule);
int64_t ts_schedule_elements(const ts_schedule *schedule);

/** The member `distance` places on, counting round the group; backwards if it is negative. */
int32_t ts_schedule_peer(const ts_schedule *schedule, int32_t distance);

/** `count` pieces from piece `first` on. Where P does not divide n, pieces differ by an element. */
ts_range ts_schedule_pieces(const ts_schedule *schedule, ts_buffer_kind buffer, int32_t first,
                            int32_t count);

/** What follows goes in this lane, from step 0; at first it is lane 0. A lane's actions happen in
 *  order. Lanes run side by side, and so none may write an element that another uses. */
void ts_schedule_lane(ts_schedule *schedule, int32_t lane);

/** Ends a round of the algorithm. Rounds are only counted and explained: nothing waits for them. */
void ts_schedule_next_step(ts_schedule *schedule);

/** Takes the elements as they are now, and never waits. */
void ts_schedule_send(ts_schedule *schedule, int32_t peer, ts_range from);

/** Waits for the peer's next message in this lane, and stores it. */
void ts_schedule_receive(ts_schedule *schedule, int32_t peer, ts_range into);

/** The same, but combines it with what is there, by the collective's sum, max or min. */
void ts_schedule_receive_combine(ts_schedule *schedule, int32_t peer, ts_range into);

/** On this member. The two ranges do not overlap. */
void ts_schedule_copy(ts_schedule *schedule, ts_range from, ts_range into);
void ts_schedule_combine(ts_schedule *schedule, ts_range from, ts_range into);

/** The arguments of `tpuslice collective`, written as on its command line. Only the first two are
 *  needed; a null one takes the command's default. */
typedef struct ts_trial_options {
    const char *kind;
    const char *topology;
    const char *bytes, *factor;
    const char *algorithm;
    const char *mesh, *placement, *axes, *faults;
    const char *dtype, *reduction, *root, *shift;
    const char *run_limit;
    bool estimate, explain, json;
} ts_trial_options;

/** Checks, times and runs your algorithm beside the built-in ones that `options` names, and prints
 *  the command's table. It works alone and under mpirun, where every rank calls it.
 *
 *  Returns the command's exit status: 0, a ts_verdict, or a ts_status with its message in `err`. A
 *  schedule that breaks a rule above, or cannot end, is TS_ERR_INPUT. */
int ts_schedule_try(const char *name, ts_schedule_builder *build, const ts_trial_options *options,
                    FILE *out, ts_error *err);
