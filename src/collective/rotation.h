/* The start and the end of an all-to-all whose pieces are forwarded by other members.
 *
 * Piece i of SCRATCH is always one that travels i places in all, so every member forwards the same
 * pieces of it. */
#pragma once
#include "collective/schedule.h"

/** DATA to SCRATCH: piece i is for the member i places on. */
void ts_rotate_out(ts_schedule *schedule);

/** SCRATCH to RESULT: piece i is from the member i places back. */
void ts_rotate_in(ts_schedule *schedule);
