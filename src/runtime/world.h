/* The ranks of a launch, and host traffic between them. Without a launcher there is one rank and
 * MPI is never started. "Collective" functions must be called by every rank. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

typedef struct ts_world ts_world;

/** Starts MPI under mpirun or srun, or joins it if the caller has started it. */
ts_status ts_world_open(ts_arena *arena, ts_world **world, ts_error *err);

/** Collective. Ends MPI if ts_world_open started it. */
void ts_world_close(ts_world *world);

/** This process's rank as its launcher gives it, without starting MPI; 0 with no launcher. */
int ts_launcher_rank(void);

int ts_world_rank(const ts_world *world);

/** Collective. If any rank failed, all return the lowest such rank's status and message. */
ts_status ts_world_agree(ts_world *world, ts_status status, ts_error *err);

/** Collective. Runs `body` under ts_guarded, then agrees. `body` must not communicate. */
ts_status ts_world_attempt(ts_world *world, ts_status (*body)(void *context, ts_error *err),
                           void *context, ts_error *err);

/** Collective: from rank 0. */
void ts_world_broadcast(ts_world *world, void *bytes, size_t length);
