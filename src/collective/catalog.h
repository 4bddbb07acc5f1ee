/* What is remembered about one machine, so that planning an exchange is a few look-ups. */
#pragma once
#include "base/memo.h"
#include "collective/exchange.h"

struct ts_catalog {
    ts_arena *arena;
    const ts_machine *machine;
    ts_machine pristine; /* Schedules and their costs know nothing of faults. */
    ts_memo groups_by_axes, groups_by_positions, permutations, geometries, loads, exchanges;
    double *link_load; /* Working space for load.c. */
    const int32_t *links_in_class;
    const struct ts_place *torus_places, *tier_places; /* Of each position, once asked for. */
};
