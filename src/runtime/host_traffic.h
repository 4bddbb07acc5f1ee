/* What the rest of this folder needs of the world, beyond runtime/world.h. */
#pragma once
#include "runtime/world.h"
#include <mpi.h>

struct ts_world {
    int rank, size;
    int ranks_on_host;
    int first_on_host; /* The lowest rank here, which stands for the host. */
    bool started_mpi;
    bool broken; /* A rank failed in mid-run, so no more can be agreed. */
    MPI_Comm comm;
    /* Called whenever this rank waits, so that it goes on forwarding; true if it did anything. */
    bool (*serve)(void *context);
    void *serve_context;
};

/** This rank's share of its host's cores. */
int ts_world_threads(const ts_world *world);

/** Whether the host has more ranks than cores. */
bool ts_world_is_crowded(const ts_world *world);

/** One turn of a loop that has been waiting since `*idle_since_s`; start that at 0. It sleeps ever
 *  longer, so that waiting ranks leave the cores to working ones. Unwinds on rank 0 once another
 *  rank has given up. */
void ts_world_idle(ts_world *world, double *idle_since_s);

/** For a rank that ran out of memory while others may be waiting for it. Returns only on rank 0,
 *  which reports the failure, and ends the others in ts_world_close. */
void ts_world_give_up(ts_world *world);

/* All collective, and in place. */
void ts_world_barrier(ts_world *world);
void ts_world_sum_u64(ts_world *world, uint64_t *values, int64_t count);
void ts_world_sum_f64(ts_world *world, double *values, int64_t count);
void ts_world_max_f64(ts_world *world, double *values, int64_t count);
